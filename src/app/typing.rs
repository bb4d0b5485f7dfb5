//! Lays out text that can be edited.
//!
//! egui's cursor counts one glyph for each character, but its shaper gives more for a right-to-left word. So each
//! such letter is laid out by itself, in the order in which it was typed.

use std::ops::Range;
use std::sync::Arc;

use egui::epaint::text::{ByteIndex, ByteRangeExt, LayoutSection};
use egui::text::LayoutJob;
use egui::{Color32, FontId, Galley, TextBuffer, Ui};

/// Unicode's blocks for Hebrew, Arabic and the other scripts that run from the right.
fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefe}')
        || matches!(c, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
}

/// Gives each right-to-left letter a section of its own.
pub fn part_letters(job: &mut LayoutJob) {
    for section in std::mem::take(&mut job.sections) {
        let Range { start, end } = section.byte_range.as_usize();
        let letters = job.text[start..end].match_indices(is_right_to_left);
        let mut edges = vec![start];
        edges.extend(letters.flat_map(|(at, letter)| [start + at, start + at + letter.len()]));
        edges.dedup();
        edges.retain(|&edge| edge == start || edge < end);
        edges.push(end);
        job.sections.extend(edges.windows(2).map(|part| LayoutSection {
            byte_range: ByteIndex(part[0])..ByteIndex(part[1]),
            ..section.clone()
        }));
    }
}

/// For a field of prose with several rows.
pub fn layouter(font: FontId) -> impl FnMut(&Ui, &dyn TextBuffer, f32) -> Arc<Galley> {
    move |ui, text, width| {
        let mut job = LayoutJob::simple(text.as_str().to_owned(), font.clone(), Color32::PLACEHOLDER, width);
        job.keep_trailing_whitespace = true;
        part_letters(&mut job);
        ui.painter().layout_job(job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{fonts, theme};

    #[test]
    fn every_script_has_one_glyph_for_each_character() {
        let pairs = ('\u{80}'..='\u{3100}').chain('\u{fb00}'..='\u{fffd}').chain('\u{10800}'..='\u{10fff}');
        let mut lines: Vec<String> = pairs.step_by(3).map(|c| format!("// {c}{c} x")).collect();
        lines.extend(["שָׁלוֹם עולם", "مرحبا ١٢٣ 4 x", ""].map(str::to_owned));
        let ctx = egui::Context::default();
        theme::install(&ctx);
        let mut output = ctx.run_ui(egui::RawInput::default(), |ui| {
            for line in &lines {
                let galley = layouter(fonts::mono(12.0))(ui, line, f32::INFINITY);
                assert_eq!(galley.rows[0].glyphs.len(), line.chars().count(), "{line:?}");
            }
        });
        output.textures_delta.clear();
    }
}
