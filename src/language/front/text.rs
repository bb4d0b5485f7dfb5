//! Undoes what editors, mail and forums do to source text. Every line keeps its number.

use std::sync::Arc;

use super::{Remarks, Result, lex, problem};
use crate::ledger::Place;

pub fn repair(source: &str, file: u32, remarks: &mut Remarks) -> Result<String> {
    if source.contains('\0') {
        let start = (file > 0).then(|| Arc::make_mut(&mut remarks.spans).intern(whole_line(file, 1)));
        return problem(
            start,
            "This is not source text: it holds zero bytes. UTF-16 needs a byte order mark.",
        );
    }
    let mut text = source.trim_start_matches('\u{feff}').to_owned();
    if text.len() < source.len() {
        remarks.repair_line(whole_line(file, 1), "Dropped a byte order mark.");
    }
    if text.contains('\r') {
        remarks.repair(None, "Read CRLF or CR line endings as plain ones.");
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if text.contains("&lt;") && !text.contains('<') {
        remarks.repair(None, "Decoded HTML entities such as &lt;.");
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
        text = entities.iter().fold(text, |text, (entity, plain)| text.replace(entity, plain));
    }
    Ok(plain_characters(&without_fences(&text, file, remarks), file, remarks))
}

fn whole_line(file: u32, line: u32) -> Place {
    Place { file, line, column: 0 }
}

/// Blanks Markdown fences, the prose around them and the blocks that are not code.
fn without_fences(text: &str, file: u32, remarks: &mut Remarks) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let mut fences = Vec::new();
    let mut in_comment = false;
    for (index, line) in lines.iter().map(|line| line.trim()).enumerate() {
        if !in_comment && (line.starts_with("```") || line == "~~~") {
            fences.push(index);
        }
        in_comment = (in_comment || line.starts_with("/*")) && !line.contains("*/");
    }
    let Some(&first) = fences.first() else { return text.to_owned() };
    remarks.repair_line(
        whole_line(file, first as u32 + 1),
        "Ignored Markdown fences and the text outside them.",
    );
    let is_code = |block: &[&str]| {
        block
            .iter()
            .any(|line| line.contains(';') || line.starts_with("#include") || line.starts_with("#define"))
    };
    let mut keep = vec![false; lines.len()];
    if fences.len() == 1 && !is_code(&lines[first..]) {
        keep[..first].fill(true);
    }
    for pair in fences.chunks(2) {
        let block = pair[0] + 1..pair.get(1).copied().unwrap_or(lines.len());
        let language = lines[pair[0]].trim().trim_start_matches(['`', '~']).trim().to_lowercase();
        let is_c = ["", "c", "cc", "cu", "cuda", "cpp", "c++", "cxx", "cuda-cpp", "h"].contains(&&*language);
        keep[block.clone()].fill(is_c && is_code(&lines[block]));
    }
    for (line, _) in lines.iter_mut().zip(keep).filter(|(_, keep)| !keep) {
        *line = "";
    }
    lines.join("\n")
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    LineComment,
    BlockComment,
    Quotes { quote: char, curly: bool },
}

/// Straightens typography, except inside comments and properly quoted strings.
fn plain_characters(text: &str, file: u32, remarks: &mut Remarks) -> String {
    let mut out = String::with_capacity(text.len());
    let mut within = Within::Code;
    let mut line = 1;
    let mut previous = ' ';
    let mut raw_until = 0;
    for (at, original) in text.char_indices() {
        if within == Within::Code && at >= raw_until && (previous, original) == ('R', '"') {
            raw_until = lex::raw_string(&text[at..]).map_or(text.len(), |(_, length)| at + length);
        }
        if at < raw_until {
            out.push(original);
            line += u32::from(original == '\n');
            previous = ' ';
            continue;
        }
        let replacement = match within {
            Within::Code => plain(original),
            Within::Quotes { quote, curly: true } => {
                plain(original).filter(|(plain, _)| plain.starts_with(quote))
            }
            _ => None,
        };
        let mut c = original;
        if let Some((plain, message)) = replacement {
            remarks.repair_line(whole_line(file, line), message);
            out.push_str(plain);
            c = plain.chars().next().unwrap_or(' ');
        } else {
            out.push(c);
        }
        line += u32::from(c == '\n');
        let next = match (within, previous, c) {
            (Within::Code, '/', '/') => Within::LineComment,
            (Within::Code, '/', '*') => Within::BlockComment,
            (Within::Code, _, '"' | '\'') => Within::Quotes { quote: c, curly: c != original },
            (Within::Quotes { .. }, '\\', _) => {
                previous = ' ';
                continue;
            }
            (Within::BlockComment, '*', '/') | (Within::LineComment | Within::Quotes { .. }, _, '\n') => {
                Within::Code
            }
            (Within::Quotes { quote, .. }, _, _) if quote == c => Within::Code,
            _ => within,
        };
        previous = if next == within { c } else { ' ' };
        within = next;
    }
    out
}

fn plain(c: char) -> Option<(&'static str, &'static str)> {
    const QUOTES: &str = "Straightened curly quotes.";
    Some(match c {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => {
            (" ", "Read non-breaking spaces as spaces.")
        }
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' | '\u{1a}' => {
            ("", "Dropped invisible characters.")
        }
        '“' | '”' | '„' | '″' => ("\"", QUOTES),
        '‘' | '’' | '′' => ("'", QUOTES),
        '–' | '−' | '‐' | '‑' => ("-", "Read dashes as minus signs."),
        '—' => ("--", "Read a long dash as two minus signs."),
        _ => return None,
    })
}
