//! The job that times an example's kernels on a card, and checks every answer.

use serde::{Deserialize, Serialize};

use super::{Case, Example, Memory, Settings, Speed, Speeds};
use crate::labs::timing::kernels::Call;
use crate::labs::timing::{self, Stopwatch, Survey};
use crate::labs::{Context, Job, LabError, Order, Outcome};

type Rig<'a, 'b> = timing::Rig<'a, 'b, f32>;

const MOST_ROUNDS: usize = 4;
/// A round confirms the best one if it reaches this share of its speed.
const AGREEMENT: f64 = 0.95;

/// Measures every variant. When cancelled, it answers with what it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    pub settings: Settings,
    /// Also at the positions of [`Settings::cases_along_sliders`].
    pub along_sliders: bool,
}

impl Measure {
    pub fn cases(&self) -> Vec<Case> {
        if self.along_sliders { self.settings.cases_along_sliders() } else { self.settings.cases() }
    }
}

impl Job for Measure {
    const NAME: &'static str = "kernels";
    const ORDER: Order = Order::NewestWins;
    const IS_CANCELLABLE: bool = true;
    type State = Stopwatch;
    /// The share that is done.
    type Progress = f32;
    type Output = Speeds;

    fn run(self, stopwatch: &mut Stopwatch, cx: &mut Context<'_, f32>) -> Outcome<Speeds> {
        self.settings.validate().map_err(LabError::Refused)?;
        let example = self.settings.example();
        let survey = Survey::begin(cx.backend.info());
        let mut rig = Rig::new(cx, stopwatch)?;
        let memory = allocate(&mut rig, example)?;
        let cases = self.cases();
        let mut rounds = vec![Rounds::default(); cases.len()];
        let complete = match take_turns(&mut rig, example, &cases, memory, &mut rounds) {
            Ok(()) => true,
            Err(LabError::Cancelled) => false,
            Err(error) => return Err(error),
        };
        let points = rounds.iter().filter_map(Rounds::best).collect();
        Ok(Speeds { machine: survey.machine.clone(), complete, notes: rig.notes.clone(), points })
    }
}

/// The measurements of one case, from the fastest.
#[derive(Clone, Default)]
struct Rounds(Vec<Speed>);

impl Rounds {
    fn add(&mut self, speed: Speed) {
        self.0.push(speed);
        self.0.sort_by(|a, b| b.rate().total_cmp(&a.rate()));
    }

    fn is_confirmed(&self) -> bool {
        matches!(&self.0[..], [best, next, ..] if next.rate() >= AGREEMENT * best.rate())
    }

    fn best(&self) -> Option<Speed> {
        let mut best = self.0.first()?.clone();
        best.timing.noisy |= !self.is_confirmed();
        best.wrong_answers = self.0.iter().map(|speed| speed.wrong_answers).max()?;
        Some(best)
    }
}

/// Goes through the cases again and again, until each one's best speed has been seen twice.
///
/// Other work on the card can outlast all the samples of one case, which then look steady and are slow.
fn take_turns(
    rig: &mut Rig<'_, '_>,
    example: &Example,
    cases: &[Case],
    memory: Memory,
    rounds: &mut [Rounds],
) -> Outcome<()> {
    let mut taken = 0;
    for _ in 0..MOST_ROUNDS {
        for (case, own) in cases.iter().zip(&mut *rounds).filter(|(_, own)| !own.is_confirmed()) {
            own.add(measure(rig, example, case, memory)?);
            taken += 1;
            let done = (taken as f32 / (2 * cases.len()) as f32).min(1.0);
            rig.cx.report(&done);
            rig.cx.advance(done);
        }
    }
    Ok(())
}

fn allocate(rig: &mut Rig<'_, '_>, example: &Example) -> Outcome<Memory> {
    let (bytes, [input, output]) =
        rig.shrinking(example.full_bytes, |rig, bytes| Ok([rig.device(bytes)?, rig.device(bytes)?]))?;
    if bytes < example.full_bytes.min(rig.backend().info().beyond_cache_bytes()) {
        rig.notes
            .push("The buffers are not much larger than the L2 cache, which flatters these kernels.".into());
    }
    Ok(Memory {
        input: input.address,
        output: output.address,
        words: (bytes / 4) as u32,
        counter: rig.counter,
        seed: rig.new_pattern().seed,
        pitch_alignment: rig.backend().info().pitch_alignment,
    })
}

fn measure(rig: &mut Rig<'_, '_>, example: &Example, case: &Case, memory: Memory) -> Outcome<Speed> {
    rig.cx.stop_if_cancelled()?;
    let missing = || LabError::Refused(format!("This build has no kernel for {case:?}."));
    let kernel = example.kernel(case).ok_or_else(missing)?;
    let trial = (example.trial)(case, memory);
    let call = Call(kernel, trial.launch);
    rig.launch(&trial.fill, rig.stream)?;
    let timing = rig.sample(|rig| rig.event_seconds(2, |rig| rig.launch(&call, rig.stream)))?;

    // What the timed launches left must not pass for the answers of this one.
    rig.clear_counter()?;
    rig.cx.backend.set(memory.output, trial.blank, 4 * u64::from(memory.words), rig.stream)?;
    rig.launch(&call, rig.stream)?;
    rig.launch(&trial.check, rig.stream)?;
    Ok(Speed {
        case: case.clone(),
        size: trial.size,
        work: trial.work,
        timing,
        answers_checked: trial.answers,
        wrong_answers: rig.read_counter()?,
    })
}
