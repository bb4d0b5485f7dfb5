//! The real window, on a real X server.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Child, Command};

use crate::support::command::run;
use crate::support::processes::{is_running, signal};
use crate::support::{binary, wait_until};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn xdotool(args: &[&str]) -> String {
    run(Command::new("xdotool").args(args)).stdout.trim().to_owned()
}

/// How many pixels have the dark theme's colour for the first row of data.
fn first_row_pixels(window: &str) -> usize {
    let dump = Command::new("xwd").args(["-id", window, "-silent"]).output().unwrap().stdout;
    let [red, green, blue, _] = memloupe::figure::theme::DARK.data_ramp[0].to_array();
    dump.windows(3).filter(|pixel| *pixel == [blue, green, red]).count()
}

fn children(parent: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).unwrap();
    let lists =
        threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().map(|id| id.parse().unwrap()).collect()
}

fn launch(home: &Path) -> Running {
    let mut command = Command::new(binary());
    for variable in ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        command.env(variable, home);
    }
    Running(
        command.args(["--device", "sim"]).current_dir(home).env_remove("WAYLAND_DISPLAY").spawn().unwrap(),
    )
}

#[test]
#[ignore = "needs a display, xdotool and xwd"]
fn the_window_draws_outlives_its_worker_and_leaves_none_behind() {
    let home = tempfile::tempdir().unwrap();
    let mut app = launch(home.path());
    let mut window = String::new();
    wait_until("the window opens", || {
        assert_eq!(app.0.try_wait().unwrap(), None);
        window = xdotool(&["search", "--onlyvisible", "--pid", &app.0.id().to_string()]);
        !window.is_empty()
    });
    wait_until("the rows are drawn", || first_row_pixels(&window) > 1_000);

    let first = children(app.0.id()).pop().unwrap();
    assert!(signal(first, "KILL"));
    wait_until("another worker starts", || children(app.0.id()).iter().any(|child| *child != first));
    assert!(first_row_pixels(&window) > 1_000);

    let workers = children(app.0.id());
    drop(app);
    wait_until("the workers have gone", || !workers.iter().any(|&worker| is_running(worker)));
}

#[test]
#[ignore = "needs the X client libraries"]
fn a_display_that_does_not_answer_is_explained() {
    let home = tempfile::tempdir().unwrap();
    let mut command = crate::support::command::command();
    run(command.env("DISPLAY", "nonsense").env("HOME", home.path()))
        .assert_refused(3, "cannot show a window");
}
