//! Workers that are killed, hang or lose their parent. `MEMLOUPE_KILLS` sets how many kills the window takes.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use egui::{Key, Modifiers};
use memloupe::labs::{Context, Job, Listed, Order, Outcome, Ping, Tab};
use memloupe::worker::protocol::{ToWorker, write_frame};
use memloupe::worker::{Ending, Failure, Status, Worker};
use serde::{Deserialize, Serialize};

use crate::support::command::command;
use crate::support::processes::{is_running, segfault, signal};
use crate::support::window::Window;
use crate::support::{number_from_environment, simulator, wait_until};

#[derive(Default)]
struct Tally {
    killed: Vec<u32>,
    while_starting: u32,
    while_busy: u32,
}

impl Tally {
    /// Kills the worker's process after a random pause, and waits until that is noticed.
    fn kill(&mut self, worker: &Worker, random: &mut fastrand::Rng) {
        worker.start();
        let id = std::iter::repeat_with(|| worker.process_id()).flatten().next().unwrap();
        std::thread::sleep(Duration::from_micros(1 << random.u8(..14)));
        self.while_starting += u32::from(worker.status() == Status::Starting);
        self.while_busy += u32::from(worker.is_busy());
        assert!(signal(id, ["KILL", "ABRT", "TERM"][random.usize(..3)]));
        wait_until("the kill is noticed", || worker.process_id() != Some(id));
        assert!(!signal(id, "0"), "the process is reaped");
        self.killed.push(id);
    }
}

#[test]
fn the_window_keeps_everything_through_random_kills() {
    let (mut random, mut tally) = (fastrand::Rng::with_seed(7), Tally::default());
    let mut window = Window::on("Layout");
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::D);
    window.enter("Width", "77");
    let before = window.heading();
    while (tally.killed.len() as u64) < number_from_environment("MEMLOUPE_KILLS").unwrap_or(20) {
        // Undo and redo give the worker real jobs.
        window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
        window.0.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        window.0.step();
        let worker = window.0.state().worker();
        let pings: Vec<_> = (0..random.u8(..200)).map(|_| worker.submit(&Ping)).collect();
        let kills = random.usize(1..=2);
        (0..kills).for_each(|_| tally.kill(worker, &mut random));
        // Every job is answered, and a kill costs at most the one that it interrupts.
        assert!(pings.into_iter().filter_map(|ping| ping.wait().err()).count() <= kills);
        worker.open().unwrap();
        assert!(window.0.state().snapshot().is_some());
    }
    let Tally { killed, while_starting, while_busy } = tally;
    println!("{} kills: {while_starting} while starting, {while_busy} with jobs unfinished", killed.len());

    window.enter("Width", "78");
    assert_ne!(window.heading(), before);
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.settle();
    assert_eq!((window.heading(), window.0.state().scenes().len()), (before, 1));
    let last = window.0.state().worker().process_id().unwrap();
    drop(window);
    assert!(!is_running(last));
}

#[test]
fn every_tab_keeps_its_picture_through_kills_during_its_own_work() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut tally = Tally::default();
    let kills_for_each = number_from_environment("MEMLOUPE_KILLS").unwrap_or(16) / Tab::ALL.len() as u64;
    for tab in Tab::ALL {
        let mut window = Window::on(tab.title());
        let before = window.heading();
        for _ in 0..kills_for_each {
            // Pinning has the view fetch its bytes from the worker.
            window.0.key_press_modifiers(Modifiers::COMMAND, Key::D);
            window.0.step();
            tally.kill(window.0.state().worker(), &mut random);
            window.settle();
            window.0.key_press(Key::Escape);
            window.settle();
        }
        assert_eq!(window.heading(), before, "{tab:?}");
        assert_eq!(window.0.state().scenes().len() as u64, kills_for_each, "{tab:?}");
    }
    println!("{} kills over the tabs: {} with jobs unfinished", tally.killed.len(), tally.while_busy);
}

#[test]
fn a_fault_leaves_no_core_file() {
    let worker = Worker::new(simulator());
    let ending_after = |mishap: &dyn Fn(u32)| {
        worker.open().unwrap();
        let id = worker.process_id().unwrap();
        let limits = std::fs::read_to_string(format!("/proc/{id}/limits")).unwrap();
        let core = limits.lines().find_map(|line| line.strip_prefix("Max core file size")).unwrap();
        assert!(core.split_whitespace().take(2).all(|bytes| matches!(bytes, "0" | "1")), "{core}");
        mishap(id);
        wait_until("the end is noticed", || worker.status() == Status::Stopped);
        worker.take_ending().unwrap()
    };
    assert_eq!(ending_after(&segfault), Ending::Segfault);
    let aborted = ending_after(&|id| assert!(signal(id, "ABRT"))).to_string();
    assert!(aborted.contains("SIGABRT") && !aborted.contains("core dumped"), "{aborted}");
}

#[test]
fn a_hung_worker_is_replaced() {
    #[derive(Serialize, Deserialize)]
    struct Impatient;
    impl Listed for Impatient {
        const TAB: Option<Tab> = None;
    }
    impl Job for Impatient {
        const NAME: &'static str = Ping::NAME;
        const ORDER: Order = Order::InTurn;
        const PATIENCE: Duration = Duration::from_millis(100);
        type State = ();
        type Progress = ();
        type Output = ();
        fn run(self, (): &mut (), _: &mut Context<'_, ()>) -> Outcome<()> {
            Ok(())
        }
    }

    let worker = Worker::new(simulator());
    worker.open().unwrap();
    let id = worker.process_id().unwrap();
    assert!(signal(id, "STOP"));
    wait_until("it has stopped", || {
        std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap().contains(") T ")
    });
    assert!(matches!(worker.call(&Impatient), Err(Failure::Ended(Ending::Hung { .. }))));
    assert!(!is_running(id));
    assert_eq!(worker.call(&Ping), Ok(()));
}

#[test]
fn no_worker_outlives_a_killed_parent() {
    use crate::support::rerun;
    if rerun::asked_case().is_some() {
        let worker = Worker::new(simulator());
        worker.open().unwrap();
        rerun::answer(&worker.process_id().unwrap().to_string());
        return drop(std::io::stdin().lines().next());
    }
    let mut parent = rerun::command("kills::no_worker_outlives_a_killed_parent", "parent");
    let mut parent = parent.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(parent.stdout.take().unwrap()).lines().map_while(Result::ok);
    let id = lines.find_map(|line| line.strip_prefix(rerun::MARK)?.parse().ok()).unwrap();
    assert!(is_running(id));
    parent.kill().and_then(|()| parent.wait()).unwrap();
    wait_until("the worker has gone", || !is_running(id));
}

#[test]
fn a_worker_ends_with_its_lease() {
    let mut worker = command().arg("worker").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut silent_link = worker.stdin.take().unwrap();
    write_frame(&mut silent_link, &ToWorker::Lease(Duration::from_millis(10))).unwrap();
    wait_until("the worker has gone", || !is_running(worker.id()));
    assert!(worker.wait().unwrap().success());
}
