//! Completes a student's files with the rest of the exercise, so that they run as it does.

use std::collections::HashSet;
use std::mem;

use super::project::Reading;
use crate::program::exercise::Exercise;
use crate::program::{ProgramSource, SourceFile};

/// Fills in all that the command line leaves open.
pub fn complete(
    source: &mut ProgramSource,
    reading: &mut Reading,
    handed_out: &ProgramSource,
    exercise: &Exercise,
) {
    source.defines.clone_from(&exercise.defines);
    if source.arguments.is_empty() {
        source.arguments.clone_from(&handed_out.arguments);
    }
    if source.inputs.is_empty() {
        source.inputs.clone_from(&handed_out.inputs);
    }
    source.launch = source.launch.take().or_else(|| handed_out.launch.clone());
    source.max_steps = source.max_steps.or(handed_out.max_steps);
    source.include_folders.extend_from_slice(&handed_out.include_folders);
    add_files(source, reading, handed_out.files());
}

/// Adds each handed-out file that none of the student's takes the place of.
fn add_files(source: &mut ProgramSource, reading: &mut Reading, mut missing: Vec<SourceFile>) {
    let (namesakes, renamed): (Vec<_>, Vec<_>) = source
        .files()
        .into_iter()
        .enumerate()
        .filter(|(_, own)| own.is_unit)
        .partition(|(_, own)| missing.iter().any(|file| base_name(file) == base_name(own)));
    let mut header_for_first = None;
    for (index, own) in namesakes.into_iter().chain(renamed) {
        // The first file is a solution, however much of it is new.
        let must_replace = index == 0;
        let Some(replaced) = original_of(&own, &missing, must_replace) else { continue };
        let replaced = missing.remove(replaced);
        // Its includes were written for that file's folder.
        if !replaced.folder().is_empty() {
            source.include_folders.push(replaced.folder().to_owned());
        }
        if index == 0 && !replaced.is_unit {
            header_for_first = Some(replaced.name);
        }
    }
    if let Some(name) = header_for_first
        && let Some(unit) = missing.iter().position(|file| file.is_unit)
    {
        put_first(source, reading, missing.remove(unit), name);
    }
    take_moved_headers(source, &mut missing);
    missing.retain(|file| source.other_files.iter().all(|own| own.name != file.name));
    source.other_files.append(&mut missing);
}

/// A hand-in often has all its files in one folder. The exercise's files must then see the student's headers too.
fn take_moved_headers(source: &ProgramSource, handed_out: &mut [SourceFile]) {
    for own in source.other_files.iter().filter(|own| !own.is_unit) {
        if handed_out.iter().all(|file| file.name != own.name)
            && let Some(original) = handed_out.iter_mut().find(|file| base_name(file) == base_name(own))
        {
            original.text.clone_from(&own.text);
        }
    }
}

fn base_name(file: &SourceFile) -> &str {
    file.name.rsplit('/').next().unwrap_or_default()
}

/// The file with the same name, or else the one that it shares most lines with, since hand-ins get renamed.
fn original_of(own: &SourceFile, candidates: &[SourceFile], must_replace: bool) -> Option<usize> {
    let own_lines: HashSet<&str> = telling_lines(own).collect();
    let likeness = |file: &SourceFile| {
        let shared = telling_lines(file).filter(|line| own_lines.contains(line)).count();
        let is_namesake = base_name(file) == base_name(own);
        let is_mostly_there = 2 * shared > telling_lines(file).count();
        (is_namesake || is_mostly_there || must_replace && file.is_unit).then_some((is_namesake, shared))
    };
    // Of equals, the first.
    let rated =
        candidates.iter().enumerate().rev().filter_map(|(index, file)| Some((index, likeness(file)?)));
    rated.max_by_key(|&(_, likeness)| likeness).map(|(index, _)| index)
}

/// Braces and directives are alike in all files.
fn telling_lines(file: &SourceFile) -> impl Iterator<Item = &str> {
    file.text.lines().map(str::trim).filter(|line| line.len() > 2 && !line.starts_with('#'))
}

/// For a student who hands in only a header: `unit` becomes the first file, and that header the second.
fn put_first(source: &mut ProgramSource, reading: &mut Reading, unit: SourceFile, header_name: String) {
    let text = mem::replace(&mut source.text, unit.text);
    source.other_files.insert(0, SourceFile { name: header_name, text, is_unit: false });
    reading.on_disk.paths.insert(0, unit.name.clone());
    reading.notes.iter_mut().for_each(|note| note.line.file += 1);
    source.file_name = unit.name;
}
