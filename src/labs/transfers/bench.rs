//! The job that runs an experiment, and reports its points as they come.

use serde::{Deserialize, Serialize};

use super::{Case, Point, Results, Series, Settings};
use crate::labs::timing::{self, Buffer, HostMemory, Stopwatch, Survey, Transfer};
use crate::labs::{Context, Job, LabError, Order, Outcome};
use crate::memory::size::MIB;

const SECONDS_BETWEEN_REPORTS: f64 = 0.08;

pub(super) type Rig<'a, 'b> = timing::Rig<'a, 'b, Progress>;

/// When cancelled, it answers with what it has.
#[derive(Serialize, Deserialize)]
pub struct Measure(pub Settings);

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
    pub results: Results,
}

impl Job for Measure {
    const NAME: &'static str = "transfers";
    const ORDER: Order = Order::NewestWins;
    const IS_CANCELLABLE: bool = true;
    type State = Stopwatch;
    type Progress = Progress;
    type Output = Results;

    fn run(self, stopwatch: &mut Stopwatch, cx: &mut Context<'_, Progress>) -> Outcome<Results> {
        let settings = self.0;
        settings.validate().map_err(LabError::Refused)?;
        let mut survey = Survey::begin(cx.backend.info());
        let mut rig = Rig::new(cx, stopwatch)?;
        rig.scoped(|rig| {
            let (_, upload) = rig.shrinking(settings.size_bytes.min(16 * MIB), |rig, bytes| {
                Ok(Transfer::new(rig.device(bytes)?, rig.host(HostMemory::Pinned, bytes)?, bytes))
            })?;
            survey.load_link(rig, upload)
        })?;
        rig.notes.clear();
        let results = Results {
            experiment: settings.experiment.clone(),
            machine: survey.machine.clone(),
            ..Results::default()
        };
        let mut bench =
            Bench { rig, expected_points: 0, progress: Progress { done: 0.0, results }, reported_at: 0.0 };
        let complete =
            match (settings.experiment().measure)(&mut bench, &settings.cases(), settings.size_bytes) {
                Ok(()) => true,
                Err(LabError::Cancelled) => false,
                Err(error) => return Err(error),
            };
        Ok(Results { complete, notes: bench.rig.notes.clone(), ..bench.progress.results })
    }
}

/// What an experiment measures with.
pub(super) struct Bench<'a, 'b> {
    pub rig: Rig<'a, 'b>,
    /// How many points there will be, for the progress bar.
    pub expected_points: usize,
    progress: Progress,
    reported_at: f64,
}

impl Bench<'_, '_> {
    pub fn add(&mut self, case: &Case, point: Point) {
        let results = &mut self.progress.results;
        match results.series.iter_mut().find(|series| series.case == *case) {
            Some(series) => series.points.push(point),
            None => results.series.push(Series { case: case.clone(), points: vec![point] }),
        }
        if self.rig.now_seconds() - self.reported_at >= SECONDS_BETWEEN_REPORTS {
            self.progress.done = results.points().count() as f32 / self.expected_points.max(1) as f32;
            self.rig.cx.report(&self.progress);
            self.rig.cx.advance(self.progress.done);
            self.reported_at = self.rig.now_seconds();
        }
    }

    /// Leaves out the cases whose memory this card cannot provide, and says so.
    pub fn supported(&mut self, cases: &[Case]) -> Vec<Case> {
        let can_register = self.rig.backend().info().can_register_host_memory;
        self.keep(cases, "This card cannot register host memory.", |case| {
            can_register || case.memory != Some(HostMemory::Registered)
        })
    }

    /// The cases that pass `test`. If any fail it, `reason` is noted.
    pub fn keep(&mut self, cases: &[Case], reason: &str, test: impl Fn(&Case) -> bool) -> Vec<Case> {
        let kept: Vec<_> = cases.iter().filter(|case| test(case)).cloned().collect();
        if kept.len() < cases.len() {
            self.progress.results.skipped.push(reason.to_owned());
        }
        kept
    }
}

/// One host buffer of each kind of memory that some cases use.
pub(super) struct HostBuffers(Vec<(HostMemory, Buffer)>);

impl HostBuffers {
    pub fn allocate<'c>(
        rig: &mut Rig<'_, '_>,
        cases: impl IntoIterator<Item = &'c Case>,
        bytes: u64,
    ) -> Outcome<Self> {
        let wanted: std::collections::BTreeSet<_> =
            cases.into_iter().filter_map(|case| case.memory).collect();
        wanted
            .into_iter()
            .map(|memory| Ok((memory, rig.host(memory, bytes)?)))
            .collect::<Outcome<_>>()
            .map(Self)
    }

    pub fn of(&self, case: &Case) -> Outcome<Buffer> {
        let found = self.0.iter().find(|(memory, _)| Some(*memory) == case.memory);
        found
            .map(|&(_, buffer)| buffer)
            .ok_or_else(|| LabError::Refused("Choose a kind of host memory.".into()))
    }
}

/// `first`, and its multiples by `factor` while they are below `last`, and then `last`.
pub(super) fn steps(first: u64, factor: u64, last: u64) -> Vec<u64> {
    let below =
        std::iter::successors(Some(first), |step| Some(step * factor)).take_while(|&step| step < last);
    below.chain([last]).collect()
}
