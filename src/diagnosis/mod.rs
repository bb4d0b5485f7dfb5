//! Turns events and the ledger into findings. It does not know how the events were made.
//!
//! Each finding is one file in `rules`, with its own memory. `consequences` traces later damage back to it.

mod code;
mod consequences;
mod context;
pub mod costs;
mod finding;
mod findings;
pub mod framework;
mod pitch;
mod race;
mod rule;
mod rules;
pub mod shortage;
mod waste;
mod words;

pub use code::{Code, Severity};
pub use finding::{ByteSpan, Cure, Finding, RaceStory};

use crate::ledger::event::{Event, Evidence, Observer};
use crate::ledger::{Cause, Ledger, Span};
use context::Context;
use findings::Findings;

#[derive(Clone, Default)]
pub struct Diagnosis {
    findings: Findings,
    rules: rules::Rules,
}

impl Diagnosis {
    /// Errors first, each cause before what followed it.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings.listed()
    }

    pub fn span_of(&self, cause: Cause) -> Span {
        self.findings[cause].position.span
    }
}

impl Observer for Diagnosis {
    fn hear(&mut self, event: Event<'_>, ledger: &Ledger, evidence: &mut dyn Evidence) -> Option<Cause> {
        let cx = &mut Context { ledger, evidence, findings: &mut self.findings };
        let cause = consequences::before_rules(cx, event).or_else(|| self.rules.hear(cx, event));
        consequences::after_rules(cx, event, cause);
        cause
    }

    fn duplicate(&self) -> Box<dyn Observer> {
        Box::new(self.clone())
    }
}
