//! The headline of a moment: the finding once it has happened, the verdict at the end, and else the step.

use super::{ProgramReport, ShownExercise, sample_words};
use crate::memory::size;
use crate::program::{Agreement, Coverage, Ending, Finding, Problem, Run, Severity, ThreadStep};
use crate::report::{Heading, Tone};

pub fn of(report: &ProgramReport) -> Heading {
    let run = &report.run;
    if let Ending::Refused(problem) = &run.ending {
        if run.awaits_launch() {
            return Heading::new("Say how to launch a kernel", &problem.message);
        }
        return Heading::new(about(run, "The program cannot be run", problem), with_advice(run, problem));
    }
    if let Some(shown) = &report.closeup {
        return shown.heading();
    }
    if let Some(shown) = report.shown_task() {
        return shown.heading();
    }
    if let Some(at) = report.moment.thread() {
        return in_thread(report, at);
    }
    let step = if report.is_at_end() { run.timeline.count } else { report.moment.state.step };
    let telling_step = run.telling_step(report.finding);
    match (report.shown_finding(), &run.ending) {
        (Some(finding), _) => Heading::new(finding.code.title(), &finding.message),
        (None, Ending::Stopped(problem)) if report.is_at_end() && run.gap.is_none() => {
            Heading::new(about(run, "The run was stopped", problem), with_advice(run, problem))
        }
        (None, _) if report.is_at_end() || (step == telling_step && report.finding.is_none()) => {
            report.exercise.as_ref().map_or_else(|| verdict(run), ShownExercise::heading)
        }
        (None, _) => on_host(report),
    }
}

fn about(run: &Run, words: &str, problem: &Problem) -> String {
    if problem.line.is_none() {
        words.to_owned()
    } else {
        format!("{words}: see line {}", run.named(problem.line).short())
    }
}

/// Which size to shrink, for a run that met a limit.
pub fn smaller_words(run: &Run) -> Option<String> {
    let smaller = run.smaller.as_ref()?;
    let names = smaller.listed(|own| format!("`{}`", own.name));
    Some(format!("Try a smaller {names}, such as {}.", smaller.listed(|own| size::count(own.value))))
}

fn with_advice(run: &Run, problem: &Problem) -> String {
    smaller_words(run)
        .map_or_else(|| problem.message.clone(), |advice| format!("{} {advice}", problem.message))
}

fn verdict(run: &Run) -> Heading {
    let errors = run.findings.iter().filter(|finding| finding.severity == Severity::Error).count() as u64;
    let notes = run.findings.len() as u64 - errors;
    if let Some(gap) = run.gap.as_ref().filter(|_| errors == 0) {
        let is_partial = gap.coverage == Coverage::Partial;
        let title = if is_partial { "Only part of the program was checked" } else { "Nothing was checked" };
        return Heading::new(title, with_advice(run, &gap.reason));
    }
    let title = match (&run.ending, errors, notes) {
        (Ending::Crashed { line, .. }, 0, _) => {
            format!("The program ends abnormally on line {}", run.named(*line).short())
        }
        (_, 0, 0) => "No memory mistakes found".to_owned(),
        (_, 0, _) => format!("No memory mistakes found, and {}", size::counted(notes, "note")),
        _ if run.coverage() == Coverage::Whole => {
            format!("{} found", size::counted(errors, "memory mistake"))
        }
        _ => format!("{} in the part that ran", size::counted(errors, "memory mistake")),
    };
    let made = format!(
        "The host runs {} and makes {}.",
        size::counted(run.timeline.count, "statement"),
        size::counted(run.call_count, "CUDA call")
    );
    let sentences = [Some(made), ending_words(run), agreement(run).map(|(words, _)| words)];
    Heading::new(title, sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// How the process ends, when it was run at all.
pub fn ending_words(run: &Run) -> Option<String> {
    match &run.ending {
        Ending::Exited { status } => Some(format!("The program exits with status {status}.")),
        Ending::Crashed { status, line, .. } if line.is_none() => {
            Some(format!("The program dies with status {status}."))
        }
        Ending::Crashed { status, line, cause } => Some(format!(
            "The program dies on line {} with status {status}: {}.",
            run.named(*line),
            cause.trim_end_matches('.')
        )),
        Ending::Stopped(problem) => Some(problem.message.clone()),
        Ending::Refused(_) => None,
    }
}

/// Which files the program wrote, if any.
pub fn written_words(run: &Run) -> Option<String> {
    let (first, others) = run.written_files.split_first()?;
    let others = if others.is_empty() {
        String::new()
    } else {
        format!(" and {}", size::counted(others.len() as u64, "other file"))
    };
    Some(format!(
        "The program wrote `{}` ({}){others}, in memory only.",
        first.path,
        size::bytes(first.bytes)
    ))
}

/// What lockstep with a card showed, if there was any.
pub fn agreement(run: &Run) -> Option<(String, Tone)> {
    let comparison = run.comparison.as_ref()?;
    let compared = format!(
        "{} launched, {} compared",
        size::counted(comparison.kernels_launched, "kernel"),
        size::bytes(comparison.bytes_compared)
    );
    let is_whole = run.coverage() == Coverage::Whole && !run.held_back_a_kernel;
    let (rest, tone) =
        if is_whole { ("", Tone::Good) } else { (" Not all of the program ran there.", Tone::Plain) };
    let agrees = |how: &str| (format!("The card agrees with the model{how} ({compared}).{rest}"), tone);
    Some(match comparison.agreement {
        Agreement::Identical if comparison.kernels_launched == 0 && run.held_back_a_kernel => {
            let bytes = size::bytes(comparison.bytes_compared);
            (
                format!("No kernel ran on the card. Only {bytes} of copies were compared with the model."),
                Tone::Plain,
            )
        }
        Agreement::Identical => agrees(""),
        Agreement::Rounding => agrees(", but for float rounding"),
        Agreement::Order => agrees(", but for the order of its threads"),
        Agreement::Different => {
            let how = comparison
                .difference
                .as_ref()
                .map(|note| format!("Line {}: {}", run.named(note.line), note.message));
            (format!("The card differs from the model. {}", how.unwrap_or_default()), Tone::Warning)
        }
    })
}

fn on_host(report: &ProgramReport) -> Heading {
    let state = &report.moment.state;
    let function = state.frames.last().map_or("main", |frame| &frame.function);
    let detail = match state.call_count.checked_sub(1).map(|index| report.call(index)) {
        None => "No CUDA call has been made yet.".to_owned(),
        Some(None) => format!("{} made so far.", size::counted(state.call_count, "CUDA call")),
        Some(Some(call)) if report.hides_answer() => {
            format!("Line {} called {} ({}).", report.run.named(call.line), call.name, call.detail)
        }
        Some(Some(call)) if call.launch.is_some() => {
            let sample = sample_words(call).map(|words| format!(" Only {words}.")).unwrap_or_default();
            format!(
                "Line {} launched {} ({}): {}.{sample}",
                report.run.named(call.line),
                call.name,
                call.detail,
                call.result
            )
        }
        Some(Some(call)) => {
            format!(
                "On line {}, {}({}) returned {}.",
                report.run.named(call.line),
                call.name,
                call.detail,
                call.result
            )
        }
    };
    Heading::new(format!("Line {} is next, in {function}", report.run.named(state.line).short()), detail)
}

fn in_thread(report: &ProgramReport, at: ThreadStep) -> Heading {
    if let Some(finding) = report.focused_finding().filter(|finding| finding.within_kernel() == Some(at)) {
        return Heading::new(finding.code.title(), &finding.message);
    }
    let has_finished = report.thread.as_ref().is_some_and(|timeline| at.step >= timeline.count);
    let place = if has_finished {
        // It may have faulted.
        if report.hides_answer() || report.run.has_errors() { "runs no further" } else { "has finished" }
            .to_owned()
    } else {
        format!("is at line {}", report.run.named(report.moment.state.line).short())
    };
    let launch = report.call(at.thread.call).map(|call| {
        format!(
            "It is one thread of {} ({}), launched on line {}.",
            call.name,
            call.detail,
            report.run.named(call.line)
        )
    });
    let is_party = |finding: &&Finding| {
        let mut racing = finding.race.iter().flat_map(|race| race.accesses);
        finding.thread == Some(at.thread) || racing.any(|access| access.thread == at.thread)
    };
    let finding = report.outlined_finding().filter(is_party);
    let detail = finding.map(|finding| finding.message.clone()).or(launch).unwrap_or_default();
    Heading::new(format!("T{} {place}", &at.thread.to_string()[1..]), detail)
}
