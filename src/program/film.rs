//! Stepping through a run, gathered beforehand so that it can be exported as an animation.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    BufferId, FollowThread, Look, Moment, Position, ProgramSource, Run, RunProgram, Session, ThreadId,
    ThreadStep, Timeline,
};
use crate::backend::DeviceInfo;
use crate::labs::{Context, Faults, Job, Order, Outcome};

const MOST_MOMENTS: usize = 61;
/// In a long run, a loop is shown for this many turns.
const TURNS: usize = 2;

/// The host's statements, or those of one thread.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Film {
    pub source: ProgramSource,
    pub thread: Option<ThreadId>,
    /// The buffer whose bytes are wanted.
    pub open: Option<BufferId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reel {
    pub moments: Vec<Moment>,
    pub run: Run,
    pub thread: Option<Timeline>,
    pub device: DeviceInfo,
}

impl Job for Film {
    const NAME: &'static str = "program.film";
    const ORDER: Order = Order::NewestWins;
    type State = Session;
    type Progress = ();
    type Output = Reel;

    fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<Reel> {
        let Self { source, thread, open } = self;
        let run = RunProgram { source: source.clone(), faults: Faults::Predict, will_step: true }
            .run(session, cx)?;
        let follow = |thread| FollowThread { source: source.clone(), thread }.run(session, cx);
        let timeline = thread.map(follow).transpose()?;
        let steps = match &timeline {
            Some(timeline) => telling_steps(timeline, []),
            None => telling_steps(&run.timeline, run.calls.iter().map(|call| call.step.saturating_add(1))),
        };
        let look = |step| {
            let at =
                thread.map_or(Position::Host(step), |thread| Position::Thread(ThreadStep { thread, step }));
            Look { source: source.clone(), at, open, keeps_bytes: false }.run(session, cx)
        };
        let moments = steps.into_iter().map(look).collect::<Outcome<_>>()?;
        Ok(Reel { moments, run, thread: timeline, device: cx.backend.info().clone() })
    }
}

/// Every step of a short timeline. Of a long one, the first turns of each line, `marks`, and the end.
fn telling_steps(timeline: &Timeline, marks: impl IntoIterator<Item = u64>) -> Vec<u64> {
    if timeline.count < MOST_MOMENTS as u64 {
        return (0..=timeline.count).collect();
    }
    let mut visits = BTreeMap::<_, usize>::new();
    let mut chosen = BTreeSet::from([0, timeline.count]);
    for (index, step) in (0..).zip(&timeline.steps) {
        let count = visits.entry(step.line).or_default();
        *count += 1;
        if *count <= TURNS {
            chosen.insert(index);
        }
    }
    chosen.extend(marks);
    let chosen = Vec::from_iter(chosen);
    let count = chosen.len().min(MOST_MOMENTS);
    (0..count).map(|index| chosen[index * (chosen.len() - 1) / (count - 1)]).collect()
}
