//! The files that a program wrote, and those that it wanted and did not find.

use crate::machine::{FailedOpen, Machine};
use crate::program::{Coverage, Ending, Gap, Note, Problem, Run, WrittenFile};

const MOST_NOTED: usize = 5;

pub fn written(machine: &Machine) -> Vec<WrittenFile> {
    let files = machine.files.named().filter(|(_, contents)| contents.is_written);
    files
        .map(|(path, contents)| WrittenFile {
            path: path.to_owned(),
            bytes: contents.length,
            is_computed: !contents.is_not_computed,
        })
        .collect()
}

fn advice(failed: &FailedOpen) -> String {
    format!("A program sees only the files that it is given, as with `--file {}`.", failed.path)
}

pub fn notes(machine: &Machine) -> impl Iterator<Item = Note> {
    machine.files.failed_opens.iter().take(MOST_NOTED).map(|failed| Note {
        line: machine.ledger.line(failed.span),
        message: format!("The program could not open `{}`. {}", failed.path, advice(failed)),
    })
}

/// A program that lacked a file was checked whole only if it went on to launch a kernel, and ended well.
pub fn gap(machine: &Machine, run: &Run) -> Option<Gap> {
    let failed = machine.files.failed_opens.iter().max_by_key(|failed| failed.call_count)?;
    let later_calls = run.calls.get(failed.call_count as usize..).unwrap_or_default();
    let went_on = later_calls.iter().any(|call| call.launch.is_some() && call.blocks_run > Some(0))
        || machine.ledger.call_count > failed.call_count.max(Run::LISTED_CALLS as u64);
    if went_on && matches!(run.ending, Ending::Exited { status: 0 } | Ending::Stopped(_)) {
        return None;
    }
    let has_begun = !machine.launched.is_empty() || run.has_errors();
    let extent =
        if has_begun { "what it would do with that file was not checked" } else { "no kernel was checked" };
    Some(Gap {
        coverage: if has_begun { Coverage::Partial } else { Coverage::None },
        reason: Problem {
            line: machine.ledger.line(failed.span),
            message: format!("The program could not open `{}`, so {extent}. {}", failed.path, advice(failed)),
        },
    })
}
