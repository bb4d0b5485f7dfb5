//! Supervision of the worker process.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use memloupe::labs::{LabError, Ping, Tab, layout};
use memloupe::program::{ProgramSource, RunProgram};
use memloupe::worker::{Failure, Target, Worker};

use crate::support::{simulator, wait_until};

/// A gigabyte, which takes the simulator seconds in a release build.
const LONG: layout::RunLayout =
    layout::RunLayout(layout::Settings { width: 1 << 14, height: 1 << 14, ..layout::Settings::USUAL });

fn wait_for_progress(worker: &Worker) {
    wait_until("the run says how far it is", || {
        worker.activity().is_some_and(|it| it.tab == Some(Tab::Layout) && it.done > Some(0.0))
    });
}

#[test]
fn starts_with_the_first_job() {
    let worker = Worker::new(simulator());
    assert_eq!(worker.process_id(), None);
    assert!(worker.open().unwrap().info.is_simulator());
    assert!(worker.process_id().is_some());
}

#[test]
fn a_missing_binary_is_explained() {
    let worker = Worker::new(Target { program: "/no/such/memloupe".into(), ..simulator() });
    assert!(
        matches!(worker.call(&Ping), Err(Failure::Unavailable(why)) if why.contains("could not be started"))
    );
}

#[test]
fn a_long_job_gives_way_starts_again_and_can_be_cancelled() {
    let worker = Worker::new(simulator());
    let mut long = worker.submit(&LONG);
    wait_for_progress(&worker);
    let process = worker.process_id();
    worker.call(&Ping).unwrap();
    assert!(long.poll().is_none(), "the ping waited for the whole run");
    wait_for_progress(&worker);
    worker.cancel_running();
    assert_eq!(long.wait().err(), Some(LabError::Cancelled.into()));
    assert_eq!((worker.activity(), worker.process_id()), (None, process));
    let usual = worker.call(&layout::RunLayout(layout::Settings::USUAL)).unwrap();
    assert_eq!(usual.counts.elements_correct, 2400);
}

#[test]
fn a_job_with_nothing_to_say_leaves_the_window_asleep() {
    let wakes = Arc::new(AtomicU32::new(0));
    let counter = Arc::clone(&wakes);
    let worker = Worker::waking(simulator(), Arc::new(move || _ = counter.fetch_add(1, Ordering::Relaxed)));
    let text = "int main() { int i = 0; for (;;) i ^= 1; }".to_owned();
    let mut endless = worker.submit(&RunProgram::new(ProgramSource { text, ..ProgramSource::default() }));
    wait_until("it runs", || worker.activity().is_some());
    let before = wakes.load(Ordering::Relaxed);
    // This is five heartbeats. The wake for the job's start may still come, and one for its end.
    endless.wait_for(Duration::from_millis(1300));
    assert!(wakes.load(Ordering::Relaxed) <= before + 2);
}
