//! Supervision of the worker process.

use memloupe::labs::Ping;
use memloupe::worker::{Failure, Target, Worker};

use crate::support::simulator;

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
