//! A run as the terminal shows it: the program's output, then its findings as a compiler would print them.

use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, Config};

use super::{ProgramReport, agreement, ending_words};
use crate::memory::size;
use crate::program::{Coverage, Finding, Note, Problem, Severity, Smaller, SourceLine};
use crate::report::text::{one_line, printable};

/// Longer lines are cut in excerpts.
const LINE_CHARS: usize = 200;

/// The source as it is quoted, and where each line's code lies in each file.
struct Listing {
    files: SimpleFiles<String, String>,
    lines: Vec<Vec<Range<usize>>>,
}

impl Listing {
    fn of(report: &ProgramReport) -> Self {
        let mut listing = Self { files: SimpleFiles::new(), lines: Vec::new() };
        for (file, text) in (0..).zip(report.texts()) {
            listing.add(report.path_of(file), text);
        }
        listing
    }

    fn add(&mut self, name: &str, source: &str) {
        let mut text = String::new();
        let mut lines = Vec::new();
        for line in source.replace("\r\n", "\n").split(['\n', '\r']) {
            let line: String = line
                .replace('\t', "    ")
                .trim_end()
                .chars()
                .filter(|c| !c.is_control())
                .take(LINE_CHARS)
                .collect();
            lines.push(text.len() + line.len() - line.trim_start().len()..text.len() + line.len());
            text.extend([&line, "\n"]);
        }
        self.files.add(one_line(name), text);
        self.lines.push(lines);
    }

    fn label(&self, style: LabelStyle, line: SourceLine) -> Option<Label<usize>> {
        let file = line.file as usize;
        let range = self.lines.get(file)?.get((line.number as usize).checked_sub(1)?)?;
        Some(Label::new(style, file, range.clone()))
    }

    fn render(&self, diagnostic: &Diagnostic<usize>) -> String {
        let config = Config { start_context_lines: 0, end_context_lines: 0, ..Config::default() };
        term::emit_into_string(&config, &self.files, diagnostic)
            .unwrap_or_else(|_| format!("{}\n", diagnostic.message))
    }

    fn finding(&self, finding: &Finding) -> String {
        let diagnostic =
            if finding.severity == Severity::Error { Diagnostic::error() } else { Diagnostic::note() };
        let times =
            if finding.count > 1 { format!("{} times", size::count(finding.count)) } else { String::new() };
        let primary = self.label(LabelStyle::Primary, finding.line).map(|label| label.with_message(times));
        let related = finding.related_lines.iter().zip(&finding.related_labels);
        let related = related
            .filter_map(|(&line, label)| Some(self.label(LabelStyle::Secondary, line)?.with_message(label)));
        let diagnostic = diagnostic.with_code(finding.code.name()).with_message(&finding.message);
        self.render(
            &diagnostic
                .with_labels_iter(primary.into_iter().chain(related))
                .with_note(format!("fix: {}", finding.fix)),
        )
    }

    fn problem(&self, line: SourceLine, message: &str, smaller: Option<&Smaller>) -> String {
        let label = self.label(LabelStyle::Primary, line);
        let advice = smaller.map(|smaller| {
            let names = smaller.listed(|own| format!("`{}`", own.name));
            let flags: Vec<_> = smaller.all().map(|own| format!("-D {}={}", own.name, own.value)).collect();
            format!("fix: Shrink {names}, as with `{}`.", flags.join(" "))
        });
        let diagnostic = Diagnostic::error().with_message(message);
        self.render(&diagnostic.with_labels_iter(label).with_notes_iter(advice))
    }
}

impl ProgramReport {
    /// `file.cu:12: message`.
    pub fn locate(&self, problem: &Problem) -> String {
        self.at_line(problem.line, &self.with_advice(problem))
    }

    fn at_line(&self, line: SourceLine, message: &str) -> String {
        if line.is_none() {
            format!("{}: {message}", self.name)
        } else {
            format!("{}:{}: {message}", self.path_of(line.file), line.number)
        }
    }
}

pub fn of(report: &ProgramReport) -> String {
    let run = &report.run;
    let listing = Listing::of(report);
    let remark =
        |note: &Note| format!("note: {}\n", report.at_line(note.line, &report.with_hints(&note.message)));
    let errors = run.findings.iter().filter(|finding| finding.severity == Severity::Error).count() as u64;
    let tally = if errors == 0 {
        "No errors found".to_owned()
    } else {
        format!("Found {}", size::counted(errors, "error"))
    };
    let verdict = match run.coverage() {
        Coverage::Whole => format!("{tally}. {}", ending_words(run).unwrap_or_default()),
        Coverage::Partial => format!("{tally} in the part that ran. The check is partial."),
        Coverage::None => String::new(),
    };
    let mut parts =
        vec![run.stdout.clone(), run.stderr.lines().flat_map(|line| ["stderr: ", line, "\n"]).collect()];
    parts.push(run.repairs.iter().chain(&run.notes).map(remark).collect());
    parts.extend(run.findings.iter().map(|finding| listing.finding(finding)));
    parts
        .extend(run.shortfall().map(|problem| {
            listing.problem(problem.line, &report.with_advice(problem), run.smaller.as_ref())
        }));
    parts.extend(run.gap.as_ref().and(run.problem()).map(|stop| format!("note: {}", report.locate(stop))));
    parts.extend(report.lists_costs.then(|| report.costs_text()));
    parts.extend(report.closeup.iter().filter(|shown| !shown.is_only_drawn).map(super::ShownCloseup::text));
    parts.push(report.exercise.as_ref().map_or(verdict, |shown| shown.text(run)));
    if let Some((words, _)) = agreement(run) {
        parts.push(words);
    }
    let parts = parts.iter().filter(|part| !part.is_empty()).map(|part| part.trim_end_matches('\n'));
    printable(&(parts.collect::<Vec<_>>().join("\n\n") + "\n"))
}
