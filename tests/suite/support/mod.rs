//! What the tests share: running the binary, and driving the window.

pub mod command;
#[cfg(target_os = "linux")]
pub mod libcuda;
#[cfg(target_os = "linux")]
pub mod processes;
pub mod programs;
pub mod rerun;
#[cfg(target_os = "linux")]
pub mod sshd;
pub mod window;

use std::time::{Duration, Instant};

use memloupe::backend::{DeviceChoice, SimProfile};
use memloupe::worker::Target;

pub const BINARY: &str = env!("CARGO_BIN_EXE_memloupe");

/// The binary under test. `MEMLOUPE_TEST_BINARY` names it when the tests were built on another machine.
pub fn binary() -> std::path::PathBuf {
    std::env::var_os("MEMLOUPE_TEST_BINARY").map_or_else(|| BINARY.into(), Into::into)
}

/// It has no ssh, so that nothing typed into a window can reach another machine.
pub fn target(device: DeviceChoice) -> Target {
    Target { program: binary(), ssh: "/no/ssh".into(), ..Target::local(device) }
}

pub fn simulator() -> Target {
    target(DeviceChoice::Simulator(SimProfile::default()))
}

pub fn fixture(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", name].iter().collect()
}

/// Every file in `tests/fixtures/captures`.
pub fn fixture_captures() -> Vec<std::path::PathBuf> {
    let folder = std::fs::read_dir(fixture("captures")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

pub fn number_from_environment(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a whole number"))
}

/// Polls until `is_done`. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(2);
    while !is_done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
