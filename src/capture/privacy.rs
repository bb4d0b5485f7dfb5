//! Captures and figures are made to be handed on. This keeps folders out of them, and says what else goes in.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use crate::memory::size;
use crate::program::{ProgramSource, STANDARD_INPUT};
use crate::report::compare::CompareReport;
use crate::report::program::{OnDisk, ProgramReport};
use crate::report::trace::TraceReport;
use crate::report::{Content, Snapshot, text};

/// A capture may come from another system, so both count everywhere.
const SEPARATORS: [char; 2] = ['/', '\\'];
const MOST_NAMED: usize = 4;
/// The name of every program that came from standard input.
pub(super) const PIPED: &str = "-";
/// How a comparison's note starts when a file's path comes next.
pub const BEFORE_A_FILE: &str = "A report in ";

/// The snapshot with each file known by its bare name.
pub fn without_folders(snapshot: &Snapshot) -> Cow<'_, Snapshot> {
    if !matches!(snapshot.content, Content::Program(_) | Content::Compare(_)) {
        return Cow::Borrowed(snapshot);
    }
    let mut snapshot = snapshot.clone();
    drop_folders(&mut snapshot);
    Cow::Owned(snapshot)
}

pub(super) fn drop_folders(snapshot: &mut Snapshot) {
    match &mut snapshot.content {
        Content::Program(report) => drop_folders_of_program(report),
        Content::Compare(report) => drop_folders_of_reports(report),
        _ => {}
    }
}

fn drop_folders_of_program(report: &mut ProgramReport) {
    report.name = bare_name(&report.name).into();
    report.on_disk = OnDisk::default();
    for (path, renamed) in rename_absolute_inputs(&mut report.source) {
        for text in [&mut report.run.stdout, &mut report.run.stderr] {
            *text = text.replace(&path, &renamed);
        }
    }
}

/// Renames each file to read that was given by its absolute path, in the program's arguments too.
/// A path that the source itself spells out stays, as the source does. Gives the old names with the new.
pub fn rename_absolute_inputs(source: &mut ProgramSource) -> Vec<(String, String)> {
    let mut renamings = Vec::new();
    for index in 0..source.inputs.len() {
        let path = source.inputs[index].path.clone();
        let is_absolute = path.starts_with(SEPARATORS) || path.contains(":\\");
        if is_absolute && path != STANDARD_INPUT && !source.texts().any(|text| text.contains(&path)) {
            let renamed = format!("given-{}/{}", index + 1, bare_name(&path));
            for argument in &mut source.arguments {
                *argument = argument.replace(&path, &renamed);
            }
            source.inputs[index].path.clone_from(&renamed);
            renamings.push((path, renamed));
        }
    }
    renamings
}

fn bare_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// Reports that only their folders told apart are numbered by their place in the comparison.
fn drop_folders_of_reports(report: &mut CompareReport) {
    let mut uses = HashMap::<String, usize>::new();
    for member in &report.members {
        *uses.entry(bare_name(&member.name).to_owned()).or_default() += 1;
    }
    for (number, member) in (1..).zip(&mut report.members) {
        let bare = bare_name(&member.name);
        let needs_number = bare != member.name && uses[bare] > 1;
        member.name = if needs_number { format!("{bare} ({number})") } else { bare.to_owned() };
    }
    report.notes.iter_mut().for_each(drop_folders_of_note);
}

/// A note names a file, or quotes what a host's shell said, such as where it looked for memloupe.
/// Folders may have spaces in their names, so all goes from where a path starts to the last separator.
fn drop_folders_of_note(note: &mut String) {
    let Some((first, last)) = note.find(SEPARATORS).zip(note.rfind(SEPARATORS)) else { return };
    let start = if note.starts_with(BEFORE_A_FILE) {
        BEFORE_A_FILE.len()
    } else {
        note[..first].rfind(' ').map_or(0, |space| space + 1)
    };
    note.replace_range(start..=last, "");
}

/// What of the user's own programs these snapshots hold, as `the source of a.cu, with its arguments`.
pub fn disclosure<'a>(snapshots: impl IntoIterator<Item = &'a Snapshot>) -> Option<String> {
    let snapshots: Vec<&Snapshot> = snapshots.into_iter().collect();
    let parts: Vec<String> = [of_programs(&snapshots), of_traces(&snapshots)].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("; and "))
}

fn of_traces(snapshots: &[&Snapshot]) -> Option<String> {
    let traces = || snapshots.iter().filter_map(|snapshot| Some(&TraceReport::within(snapshot)?.trace));
    let sites = traces().flat_map(|trace| &trace.sites).filter(|site| !site.text.is_empty());
    let lines = sites.map(|site| (&site.file, site.line)).collect::<BTreeSet<_>>().len() as u64;
    let data_bytes =
        traces().map(|trace| trace.versions.iter().map(|bytes| bytes.len() as u64).sum()).max()?;
    let source = format!("{} of a traced program's source", size::counted(lines, "line"));
    match (lines, data_bytes) {
        (0, 0) => None,
        (_, 0) => Some(source),
        _ => Some(format!("{source}, and {} of the data in its buffers", size::bytes(data_bytes))),
    }
}

fn of_programs(snapshots: &[&Snapshot]) -> Option<String> {
    let mut names = Vec::new();
    let mut inputs = BTreeSet::new();
    let mut has_arguments = false;
    let mut has_defines = false;
    for snapshot in snapshots {
        let Content::Program(report) = &snapshot.content else { continue };
        let name = text::one_line(&bare_name(&report.name).chars().take(60).collect::<String>());
        let name = if name == PIPED { "the piped program".to_owned() } else { name };
        let name = match report.source.other_files.len() as u64 {
            0 => name,
            others => format!("{name} with {}", size::counted(others, "other source file")),
        };
        for input in &report.source.inputs {
            inputs.insert(text::one_line(&bare_name(&input.path).chars().take(60).collect::<String>()));
        }
        if !names.contains(&name) {
            names.push(name);
        }
        has_arguments |= !report.source.arguments.is_empty();
        has_defines |= !report.source.defines.is_empty();
    }
    if names.len() > MOST_NAMED {
        let rest = names.split_off(MOST_NAMED - 1);
        names.push(format!("{} more programs", rest.len()));
    }
    let programs = match names.split_last()? {
        (only, []) => only.clone(),
        (last, others) => format!("{} and {last}", others.join(", ")),
    };
    let extras = match (has_arguments, has_defines) {
        (true, true) => ", with the arguments and -D values given",
        (true, false) => ", with the arguments given",
        (false, true) => ", with the -D values given",
        (false, false) => "",
    };
    let data = match inputs.len() {
        0 => String::new(),
        1..=MOST_NAMED => format!(", and all of the data in {}", Vec::from_iter(inputs).join(", ")),
        count => format!(", and all of the data in {count} files given to read"),
    };
    Some(format!("the source of {programs}{extras}{data}"))
}
