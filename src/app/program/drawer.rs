//! Under the editor: the CUDA calls with their results, the output, and notes on the run.

use egui::{Align2, Color32, Label, Rect, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use unicode_width::UnicodeWidthStr;

use super::Command;
use super::cards::sentence;
use crate::app::controls;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::memory::size;
use crate::program::{Call, Ending, Note, Position, Run, SourceLine};
use crate::report::program::{ProgramReport, agreement, ending_words, sample_words, written_words};
use crate::report::{Tone, text};

const ROW_HEIGHT: f32 = 19.0;
const LONGEST_ROW_CHARS: usize = 300;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Lesson,
    Calls,
    Output,
    Notes,
}

#[derive(Default)]
pub struct Drawer {
    section: Section,
    /// The count of calls that the list was last scrolled to.
    scrolled_to: Option<u64>,
}

impl Drawer {
    /// Fills `ui`. `explanation` is a lesson's, when the picture has no room for it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        report: &ProgramReport,
        explanation: Option<&str>,
        commands: &mut Vec<Command>,
    ) {
        let notes = notes(report);
        let counted = |name: &str, count: u64| {
            if count == 0 { name.to_owned() } else { format!("{name} · {}", size::count(count)) }
        };
        let calls = counted("Calls", report.run.call_count);
        let remarks = counted("Notes", notes.len() as u64);
        let tabs = [
            (Section::Lesson, "Lesson"),
            (Section::Calls, &*calls),
            (Section::Output, "Output"),
            (Section::Notes, &*remarks),
        ];
        let mut section = if self.section == Section::Lesson && explanation.is_none() {
            Section::Calls
        } else {
            self.section
        };
        if controls::segmented(ui, &mut section, &tabs[usize::from(explanation.is_none())..]) {
            self.section = section;
            self.scrolled_to = None;
        }
        let room = paint::claim(ui);
        match section {
            Section::Lesson => paint::within(ui, room, |ui| {
                list("lesson").show(ui, |ui| sentence(ui, explanation.unwrap_or_default(), palette(ui).text));
            }),
            // A tall drawer has room for the last lines of output too.
            Section::Calls if room.height() > 170.0 => {
                let (calls, rest) = room.split_top_bottom_at_y(room.max.y - 3.0 * ROW_HEIGHT - 26.0);
                paint::within(ui, calls, |ui| self.calls(ui, report, commands));
                paint::within(ui, rest, |ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    controls::section(ui, "Printed");
                    output(ui, report);
                });
            }
            Section::Calls => paint::within(ui, room, |ui| self.calls(ui, report, commands)),
            Section::Output => paint::within(ui, room, |ui| output(ui, report)),
            Section::Notes => paint::within(ui, room, |ui| show_notes(ui, &report.run, &notes, commands)),
        }
    }

    fn calls(&mut self, ui: &mut Ui, report: &ProgramReport, commands: &mut Vec<Command>) {
        let run = &report.run;
        // Inside a kernel, its launch is the call that was last made.
        let made = report.moment.thread().map_or(report.moment.state.call_count, |at| at.thread.call + 1);
        let unlisted = run.call_count.saturating_sub(run.calls.len() as u64);
        let last_row = match &run.ending {
            _ if unlisted > 0 => Some((SourceLine::NONE, format!("and {} more", size::count(unlisted)), "")),
            Ending::Crashed { line, cause, .. } => Some((*line, cause.clone(), "fault")),
            Ending::Stopped(problem) => Some((problem.line, problem.message.replace('`', ""), "stopped")),
            _ => run.calls.is_empty().then(|| (SourceLine::NONE, "No CUDA calls".to_owned(), "")),
        };
        let gutter = Gutter::of(ui, run);
        let mut area = list("calls");
        if self.scrolled_to.replace(made) != Some(made) {
            area = area
                .vertical_scroll_offset(((made as f32 + 1.0) * ROW_HEIGHT - ui.available_height()).max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW_HEIGHT, run.calls.len() + usize::from(last_row.is_some()), |ui, rows| {
            for index in rows {
                let at = match (run.calls.get(index), &last_row) {
                    (Some(call), _) => call_row(ui, &gutter, call, index as u64, made, report.hides_answer())
                        .then(|| call.step.saturating_add(1)),
                    (None, Some((line, words, result))) => {
                        let colour = if result.is_empty() { palette(ui).faint } else { palette(ui).mistake };
                        row(ui, &gutter, *line, (words, colour), (result, colour), false)
                            .then_some(run.timeline.count)
                    }
                    (None, None) => None,
                };
                commands.extend(at.map(|step| Command::GoTo(Position::Host(step))));
            }
        });
    }
}

fn list(name: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).min_scrolled_height(0.0)
}

/// The room before the calls, for their lines.
struct Gutter<'a> {
    run: &'a Run,
    width: f32,
}

impl<'a> Gutter<'a> {
    fn of(ui: &Ui, run: &'a Run) -> Self {
        let name_columns =
            |call: &Call| run.file_names.get(call.line.file as usize).map(|name| name.width() + 1);
        let longest = run.calls.iter().filter_map(name_columns).max().unwrap_or(0);
        let names_width = longest as f32 * paint::text_width(ui.painter(), "m", fonts::mono(11.5));
        Self { run, width: 38.0 + names_width.min(ui.available_width() * 0.22) }
    }

    /// The line, less the start of its file's name if that does not fit.
    fn words(&self, ui: &Ui, line: SourceLine) -> String {
        let whole = self.run.named(line).brief();
        let room = ((self.width - 4.0) / paint::text_width(ui.painter(), "m", fonts::mono(11.5))) as usize;
        if whole.width() < room || self.run.file_names.is_empty() {
            return whole;
        }
        let mut endings = whole.char_indices().map(|(start, _)| &whole[start..]);
        let end = endings.find(|end| end.width() + 2 <= room).unwrap_or_default();
        format!("…{}", end.rsplit('…').next().unwrap_or_default())
    }
}

/// Calls still to come are faint. An exercise `hides_result`.
fn call_row(
    ui: &mut Ui,
    gutter: &Gutter<'_>,
    call: &Call,
    index: u64,
    made: u64,
    hides_result: bool,
) -> bool {
    let palette = palette(ui);
    let (ink, verdict) = match (index < made, hides_result || call.result == "cudaSuccess") {
        (true, true) => (palette.text, palette.muted),
        (true, false) => (palette.mistake, palette.mistake),
        (false, true) => (palette.faint, palette.faint),
        (false, false) => (palette.faint, palette.mistake),
    };
    let brackets = if call.launch.is_some() { ["<<<", ">>>"] } else { ["(", ")"] };
    let words = format!("{}{}{}{}", call.name, brackets[0], call.detail, brackets[1]);
    let sample = sample_words(call).filter(|_| call.result == "cudaSuccess");
    let answer = if hides_result { "" } else { &call.result };
    let result = sample.as_deref().map_or((answer, verdict), |words| (words, palette.warning));
    row(ui, gutter, call.line, (&words, ink), result, index + 1 == made)
}

/// Gives whether it was clicked.
fn row(
    ui: &mut Ui,
    gutter: &Gutter<'_>,
    line: SourceLine,
    words: (&str, Color32),
    result: (&str, Color32),
    is_latest: bool,
) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let painter = ui.painter();
    let palette = palette(ui);
    let font = fonts::mono(11.5);
    if is_latest || response.hovered() {
        painter.rect_filled(rect, 4, palette.raised);
    }
    let inside = Rect::from_min_max(rect.min + vec2(gutter.width, 0.0), rect.max - vec2(10.0, 0.0));
    if !line.is_none() {
        painter.text(
            inside.left_center() - vec2(10.0, 0.0),
            Align2::RIGHT_CENTER,
            gutter.words(ui, line),
            font.clone(),
            palette.faint,
        );
    }
    let taken = paint::label(
        painter,
        inside.right_center(),
        Align2::RIGHT_CENTER,
        result.0,
        font.clone(),
        result.1,
        inside.width() * 0.6,
    );
    paint::label(
        painter,
        inside.left_center(),
        Align2::LEFT_CENTER,
        words.0,
        font,
        words.1,
        taken.min.x - inside.min.x - 8.0,
    );
    let line = gutter.run.named(line);
    let whole = format!("{} {}", words.0, result.0);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Line {line}: {whole}")));
    response.on_hover_text(format!("Line {line}: {whole}")).clicked()
}

/// What has not been printed yet is faint.
fn output(ui: &mut Ui, report: &ProgramReport) {
    let run = &report.run;
    let palette = palette(ui);
    let mut start = 0;
    let printed = run.stdout.split_inclusive('\n').map(|line| {
        let is_printed = start < report.moment.state.stdout_bytes || report.shown_task().is_some();
        start += line.len();
        (line, if is_printed { palette.text } else { palette.faint })
    });
    let complaints = run.stderr.lines().map(|line| (line, palette.warning));
    let count = run.stdout.lines().count() + run.stderr.lines().count();
    if count == 0 {
        return controls::hint(ui, "Nothing");
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = ScrollArea::both().id_salt("output").auto_shrink(false).min_scrolled_height(0.0);
    area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| {
        for (line, colour) in printed.chain(complaints).take(rows.end).skip(rows.start) {
            let line: String = line.trim_end().chars().take(LONGEST_ROW_CHARS).collect();
            let words =
                RichText::new(text::printable(&line)).font(fonts::mono(12.0)).line_height(Some(ROW_HEIGHT));
            ui.add(Label::new(words.color(colour)).extend().selectable(true));
        }
    });
}

fn notes(report: &ProgramReport) -> Vec<(Note, Tone)> {
    let run = &report.run;
    let card = agreement(run).map(|(message, tone)| (Note::general(message), tone));
    let is_odd = run.ending != Ending::Exited { status: 0 };
    let ending = ending_words(run).filter(|_| is_odd).map(|message| (Note::general(message), Tone::Plain));
    let written = written_words(run)
        .map(|words| (Note::general(format!("{words} The Files menu saves it.")), Tone::Plain));
    let remarks = run.repairs.iter().chain(&run.notes).take(200).map(|note| (note.clone(), Tone::Plain));
    let gap = run.gap.iter().map(|gap| Note { line: gap.reason.line, message: gap.reason.message.clone() });
    gap.map(|note| (note, Tone::Warning)).chain(card).chain(ending).chain(written).chain(remarks).collect()
}

fn show_notes(ui: &mut Ui, run: &Run, notes: &[(Note, Tone)], commands: &mut Vec<Command>) {
    if notes.is_empty() {
        return controls::hint(ui, "The source needed no repairs.");
    }
    list("notes").show(ui, |ui| {
        for (note, tone) in notes {
            ui.horizontal_wrapped(|ui| {
                if !note.line.is_none()
                    && ui
                        .link(RichText::new(format!("Line {}", run.named(note.line).short())).size(12.0))
                        .clicked()
                {
                    commands.push(Command::Reveal(note.line));
                }
                ui.label(paint::prose(
                    &note.message,
                    &fonts::text(12.0),
                    palette(ui).tone(*tone),
                    ui.available_width(),
                ));
            });
        }
    });
}
