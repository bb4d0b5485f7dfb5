//! Counts the accesses of an example, by running its file on the model.

use serde::{Deserialize, Serialize};

use super::{
    AccessChoice, Accesses, Closeup, Ending, Examine, Finding, ProgramSource, Run, RunProgram, Session,
    SourceLine,
};
use crate::backend::sim::Simulator;
use crate::labs::kernels::{Case, Settings, Variant};
use crate::labs::{Context, Job, LabError, Order, Outcome, run_alone};

/// Stored in captures: add fields with defaults, and never rename or retype one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// How many floats, particles or the like each launch worked on.
    pub items: u64,
    pub variants: Vec<VariantCounts>,
    /// The rest is of the chosen variant: its kernel's lines, with their numbers.
    pub listing: Vec<(u32, String)>,
    pub closeup: Closeup,
    /// What `run` says of that kernel.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VariantCounts {
    pub case: Case,
    pub accesses: Vec<Accesses>,
}

/// Keeps the last run, so that another variant or warp costs only the replay of one block.
///
/// It needs no worker: it never touches a driver, and runs only the bundled files.
#[derive(Default)]
pub struct Counter {
    session: Session,
    simulator: Simulator,
    last: Option<(ProgramSource, Run)>,
}

impl Counter {
    /// The launch is that of the chosen variant, whatever `choice` says.
    pub fn count(&mut self, settings: &Settings, choice: &AccessChoice) -> Outcome<Counts> {
        settings.validate().map_err(LabError::Refused)?;
        let example = settings.example();
        let source = ProgramSource::new(example.text(&settings.sliders));
        let run = match self.last.take() {
            Some((known, run)) if known == source => run,
            _ => self.run(&source)?,
        };
        let (source, run) = &*self.last.insert((source, run));

        let launches = || (0..).zip(&run.calls).filter(|(_, call)| call.launch.is_some());
        let variants = settings.cases().into_iter().zip(launches()).map(|(case, (_, call))| VariantCounts {
            case,
            accesses: call.accesses.clone().unwrap_or_default(),
        });
        let chosen =
            example.variants.iter().zip(launches()).find(|(variant, _)| variant.name == settings.variant);
        let listing = listing(&source.text, settings.variant());
        let choice = AccessChoice {
            call: chosen.map(|(_, (index, _))| index),
            line: choice.line.or_else(|| key_line(&listing, settings.variant())),
            ..choice.clone()
        };
        let examine = Examine { source: source.clone(), choice };
        let is_listed = |finding: &&Finding| listing.iter().any(|(number, _)| *number == finding.line.number);
        Ok(Counts {
            items: (example.counted_items)(&settings.sliders),
            variants: variants.collect(),
            closeup: run_alone(examine, &mut self.session, &mut self.simulator)?,
            findings: run.findings.iter().filter(is_listed).cloned().collect(),
            listing,
        })
    }

    fn run(&mut self, source: &ProgramSource) -> Outcome<Run> {
        // The same settings then give the same addresses, whatever ran before.
        self.simulator = Simulator::default();
        let job = RunProgram { will_step: true, ..RunProgram::new(source.clone()) };
        let run = run_alone(job, &mut self.session, &mut self.simulator)?;
        match run.ending {
            Ending::Exited { status: 0 } => Ok(run),
            ending => Err(LabError::Refused(format!("The example went wrong on the model: {ending:?}."))),
        }
    }
}

/// [`Counter::count`] as a job, for a page.
#[derive(Serialize, Deserialize)]
pub struct Count {
    pub settings: Settings,
    pub choice: AccessChoice,
}

impl Job for Count {
    const NAME: &'static str = "program.count";
    const ORDER: Order = Order::NewestWins;
    type State = Counter;
    type Progress = ();
    type Output = Counts;

    fn run(self, counter: &mut Counter, _: &mut Context<'_, ()>) -> Outcome<Counts> {
        counter.count(&self.settings, &self.choice)
    }
}

/// The lines between two empty ones that define the variant's kernel.
fn listing(text: &str, variant: &Variant) -> Vec<(u32, String)> {
    let lines: Vec<(u32, String)> = (1..).zip(text.lines().map(str::to_owned)).collect();
    let head = format!("void {}(", variant.kernel);
    let mut paragraphs = lines.split(|(_, line)| line.is_empty());
    paragraphs
        .find(|paragraph| paragraph.iter().any(|(_, line)| line.contains(&head)))
        .unwrap_or_default()
        .to_vec()
}

fn key_line(listing: &[(u32, String)], variant: &Variant) -> Option<SourceLine> {
    let (number, _) = listing.iter().find(|(_, line)| line.contains(variant.key_line))?;
    Some(SourceLine::in_first_file(*number))
}
