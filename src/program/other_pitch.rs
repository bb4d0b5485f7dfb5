//! Settles each `pitch-latent` note by trying: the program runs again, on a simulated card with another pitch.

use std::rc::Rc;
use std::sync::Arc;

use super::lockstep::Live;
use super::running::{run_on, start};
use super::{Code, Finding, ProgramSource, Severity, SourceLine, describe};
use crate::backend::SimProfile;
use crate::labs::{Context, Outcome};
use crate::ledger::{Buffer, BufferId};
use crate::machine::Machine;

/// An error, in terms that hold from one run to the next.
#[derive(PartialEq, Eq)]
struct Fault {
    code: Code,
    line: SourceLine,
    /// The line that made its buffer.
    origin: Option<SourceLine>,
}

/// Takes out of `findings`, which `machine` gave, each such note whose buffer does just as well with another pitch.
pub fn drop_false_alarms(
    findings: &mut Vec<Finding>,
    machine: &Machine,
    source: &ProgramSource,
    cx: &mut Context<'_, ()>,
) -> Outcome<()> {
    let notes = findings.iter().filter(|finding| finding.code == Code::PitchLatent);
    let pitches = notes.filter_map(|note| Some(buffer_of(machine, note)?.rows?.pitch_bytes));
    // No such pitch is a multiple of this, so each of them changes.
    let Some(alignment) = pitches.map(|pitch| 2 << pitch.trailing_zeros().min(30)).max() else {
        return Ok(());
    };
    let profile =
        SimProfile { pitch_alignment: alignment, kernels_reach_pageable: true, ..SimProfile::default() };
    let mut driver = Live::simulating(profile, cx);
    let declarations = Arc::clone(&machine.ledger.declarations);
    let mut other = start(Rc::clone(&machine.program), declarations, driver.device(), source);
    run_on(&mut other, &mut driver, None)?;

    let known = faults(machine, findings);
    let mut new = faults(&other, &describe::findings(&other));
    new.retain(|fault| !known.contains(fault));
    findings.retain(|finding| {
        let origin = origin_of(machine, finding);
        finding.code != Code::PitchLatent
            || new.iter().any(|fault| fault.origin == origin || fault.line == finding.line)
    });
    Ok(())
}

fn buffer_of<'a>(machine: &'a Machine, finding: &Finding) -> Option<&'a Buffer> {
    machine.ledger.buffers.get(BufferId(finding.bytes?.buffer.0))
}

fn origin_of(machine: &Machine, finding: &Finding) -> Option<SourceLine> {
    buffer_of(machine, finding).map(|buffer| machine.ledger.line(buffer.span))
}

fn faults(machine: &Machine, findings: &[Finding]) -> Vec<Fault> {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors
        .map(|error| Fault { code: error.code, line: error.line, origin: origin_of(machine, error) })
        .collect()
}
