//! The long jobs on the simulator say how far they are, and stop wherever they are cancelled.

use memloupe::backend::Backend;
use memloupe::backend::sim::Simulator;
use memloupe::labs::{self, Caller, Job, LabError, copy, layout};

#[derive(Default)]
struct Listener {
    shares: Vec<f32>,
    cancels_after: Option<usize>,
}

impl Caller for Listener {
    fn progress(&mut self, _: Vec<u8>) {}

    fn is_cancelled(&mut self) -> bool {
        self.cancels_after.is_some_and(|count| self.shares.len() >= count)
    }

    fn advance(&mut self, done: f32) {
        self.shares.push(done);
    }
}

/// Runs `job` whole, then cancelled at its start, middle and end, then whole again, all on one simulator.
fn check<J: Job>(job: &J, least_reports: usize) {
    let (mut jobs, mut simulator) = (labs::Registry::of(&[labs::register]), Simulator::default());
    let job = rmp_serde::to_vec_named(job).unwrap();
    let mut run = |cancels_after| {
        let mut listener = Listener { cancels_after, ..Listener::default() };
        let answer = jobs.run(J::NAME, &job, &mut simulator, &mut listener);
        (answer, listener.shares, simulator.free_bytes().unwrap())
    };
    let (whole, shares, free_bytes) = run(None);
    assert!(shares.len() >= least_reports && shares.is_sorted() && shares.last() > Some(&0.8), "{shares:?}");
    for count in [1, shares.len() / 2, shares.len()] {
        let (answer, told, _) = run(Some(count));
        assert_eq!((answer.err(), told.len()), (Some(LabError::Cancelled), count));
    }
    let (again, _, free_bytes_after) = run(None);
    assert!(again.unwrap().len() == whole.unwrap().len() && free_bytes_after == free_bytes);
}

#[test]
fn a_layout_stops_inside_its_kernels() {
    check(&layout::RunLayout(layout::Settings { width: 512, height: 256, ..layout::Settings::USUAL }), 20);
}

#[test]
fn a_copy_stops_between_its_passes_and_inside_its_trace() {
    check(&copy::RunCopy(copy::Settings::default()), 8);
}
