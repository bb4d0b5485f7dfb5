//! Takes the answer out of a source that is written as the lessons are, with its fix under `#if FIXED`.

use crate::program::ProgramSource;

const SWITCH: &str = "FIXED";

/// An `#if` that is still open.
enum Branch {
    /// It tests the switch, and goes. `is_kept` says whether its present branch stays.
    OfSwitch {
        is_kept: bool,
    },
    Other,
}

/// The program with only its mistake. The error is a sentence.
pub fn without_answer(source: &ProgramSource) -> Result<ProgramSource, String> {
    let mut source = source.clone();
    let mut had_answer = false;
    for text in
        std::iter::once(&mut source.text).chain(source.other_files.iter_mut().map(|file| &mut file.text))
    {
        if text.lines().filter_map(directive).any(|words| is_test(&words) && words.contains(&SWITCH)) {
            *text = mistake_only(text)?;
            had_answer = true;
        }
    }
    source.defines.retain(|(name, _)| !had_answer || name != SWITCH);
    Ok(source)
}

/// The words of a preprocessor line. `!` is one; brackets, `defined` and a closing comment are left out.
fn directive(line: &str) -> Option<Vec<&str>> {
    let rest = line.trim_start().strip_prefix('#')?;
    let code = rest.split("//").next()?.split("/*").next()?;
    let words = code.split([' ', '\t', '(', ')']).flat_map(|word| word.split_inclusive('!'));
    Some(words.filter(|word| !word.is_empty() && *word != "defined").collect())
}

fn is_test(words: &[&str]) -> bool {
    matches!(words.first(), Some(&("if" | "ifdef" | "ifndef" | "elif")))
}

/// The opening comment goes too, since it explains the mistake.
fn mistake_only(text: &str) -> Result<String, String> {
    let mut open = Vec::new();
    let mut kept = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        let words = directive(line).unwrap_or_default();
        let is_of_switch = matches!(open.last(), Some(Branch::OfSwitch { .. }));
        match words[..] {
            ["if" | "ifdef", SWITCH] => open.push(Branch::OfSwitch { is_kept: false }),
            ["if", "!", SWITCH] | ["ifndef", SWITCH] => open.push(Branch::OfSwitch { is_kept: true }),
            ["else"] if let Some(Branch::OfSwitch { is_kept }) = open.last_mut() => *is_kept ^= true,
            ["endif"] if is_of_switch => _ = open.pop(),
            ["define", SWITCH, ..] => {}
            _ if is_test(&words) && (words.contains(&SWITCH) || (is_of_switch && words[0] == "elif")) => {
                return Err(format!(
                    "The answer cannot be taken out of line {number}. Put it under a plain `#if {SWITCH}`, with `#else` or not."
                ));
            }
            _ => {
                match words.first() {
                    Some(&("if" | "ifdef" | "ifndef")) => open.push(Branch::Other),
                    Some(&"endif") => _ = open.pop(),
                    _ => {}
                }
                if !open.iter().any(|branch| matches!(branch, Branch::OfSwitch { is_kept: false })) {
                    kept.extend([line, "\n"]);
                }
            }
        }
    }
    Ok(without_opening_comment(&kept).to_owned())
}

fn without_opening_comment(text: &str) -> &str {
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    loop {
        let end = match rest.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return rest,
        };
        rest = rest.split_once(end).map_or("", |(_, after)| after).trim_start();
    }
}
