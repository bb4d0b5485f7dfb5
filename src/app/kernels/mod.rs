//! The Kernels tab: its state, when it counts and when it measures.

mod counting;
mod panel;
mod speeds;

use egui::{Rect, Role, Sense, Ui, WidgetInfo};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::counting::{Counting, Question};
use self::speeds::SpeedFeed;
use super::{View, ViewContext};
use crate::figure::kernels::{self as figure, Drawn};
use crate::figure::theme::palette;
use crate::figure::{page, paint};
use crate::labs::kernels::{Example, Settings};
use crate::program::{AccessChoice, SourceLine};
use crate::report::closeup::{Focus, cost_words};
use crate::report::kernels::{Display, KernelsReport};
use crate::report::{Content, Heading, Playback, Report, Snapshot, Source};

/// What the controls hold.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Choices {
    settings: Settings,
    display: Display,
}

impl Choices {
    fn choose_example(&mut self, example: &Example) {
        if self.settings.example != example.name {
            self.settings = Settings::of(example);
            self.choose_line(None);
        }
    }

    fn choose_variant(&mut self, name: &str) {
        if self.settings.variant != name {
            name.clone_into(&mut self.settings.variant);
            self.choose_line(None);
        }
    }

    /// The worst warp and iteration of that line are then shown.
    fn choose_line(&mut self, number: Option<u32>) {
        self.display.choice =
            AccessChoice { line: number.map(SourceLine::in_first_file), ..AccessChoice::default() };
    }
}

#[derive(Default)]
pub struct KernelsView {
    choices: Choices,
    counting: Counting,
    /// What was last counted, whether that worked or not.
    counted: Option<Question>,
    problem: Option<String>,
    feed: SpeedFeed,
    report: Option<KernelsReport>,
}

impl KernelsView {
    fn count(&mut self, cx: &ViewContext<'_>) {
        let wanted = (self.choices.settings.clone(), self.choices.display.wanted());
        if self.counted.as_ref() == Some(&wanted) {
            return self.counting.forget();
        }
        self.choices.display.focus.position = None;
        let Some((answered, counts)) = self.counting.count(cx.worker, wanted) else { return };
        match counts {
            Ok(counts) => {
                self.report =
                    Some(KernelsReport { settings: answered.0.clone(), counts, ..KernelsReport::default() });
                self.problem = None;
            }
            // A stored choice may name a line that this version's example lacks.
            Err(_) if self.choices.display.choice != AccessChoice::default() => {
                self.choices.choose_line(None);
                return self.count(cx);
            }
            Err(sentence) => self.problem = Some(sentence),
        }
        self.counted = Some(answered);
        // The controls may have moved on meanwhile.
        self.count(cx);
    }
}

/// Makes the drawn lines and variants clickable.
fn listen(ui: &Ui, drawn: &Drawn, report: &KernelsReport, choices: &mut Choices) {
    if let Some(lane) = drawn.clicked_lane {
        choices.display.focus.lane = Some(lane);
    }
    let closeup = &report.counts.closeup;
    for &(number, rect) in &drawn.lines {
        let cost = closeup.line_costs.iter().find(|cost| cost.line.number == number).map(cost_words);
        let name = format!("Line {number}: {}", cost.unwrap_or_default());
        if option(ui, rect, ("line", number as usize), &name, number == closeup.line.number) {
            choices.choose_line(Some(number));
        }
    }
    let columns = report.columns();
    for (index, (row, &rect)) in report.rows().iter().zip(&drawn.variants).enumerate() {
        let cells: Vec<_> =
            columns.iter().map(|&(measure, title)| format!("{title} {}", row.words(measure))).collect();
        if option(
            ui,
            rect,
            ("variant", index),
            &format!("{}: {}", row.label, cells.join(", ")),
            row.is_chosen,
        ) {
            choices.choose_variant(row.name);
        }
    }
}

/// Gives whether a painted row was clicked.
fn option(ui: &Ui, rect: Rect, salt: (&str, usize), name: &str, is_chosen: bool) -> bool {
    let response = ui.interact(rect, ui.scope_id().with(salt), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_chosen, name));
    if response.hovered() && !is_chosen {
        ui.painter().rect_filled(rect, 3, palette(ui).text.gamma_multiply(0.06));
    }
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

impl View for KernelsView {
    fn shows_progress(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut ViewContext<'_>) {
        self.count(cx);
        self.feed.update(cx, &self.choices.settings);
        let Some(report) = &mut self.report else { return };
        let speeds = self.feed.speeds(&report.settings);
        if report.speeds != speeds || report.display != self.choices.display {
            report.speeds = speeds;
            report.display = self.choices.display.clone();
            cx.egui.request_repaint();
        }
    }

    fn controls_width(&self, window_width: f32) -> Option<f32> {
        Some((window_width * 0.33).clamp(350.0, 460.0).round())
    }

    fn controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        panel::show(ui, self, cx);
        // The picture is drawn next, and so follows a slider within the same frame.
        self.update(cx);
    }

    fn main_controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        panel::variants(ui, &mut self.choices);
        super::controls::menu(ui, "Show", &mut self.choices.display.colours, &panel::PICTURES);
        for slider in self.choices.settings.example().sliders {
            panel::slider(ui, slider, &mut self.choices);
        }
        self.update(cx);
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        let heading = self.report.as_ref().map(Report::heading);
        page::heading(ui, &Heading::of_last_run(heading, self.problem.as_deref()));
        let Some(report) = &self.report else { return };
        let room = paint::claim(ui);
        let draw = if cx.presenting { figure::with_listing } else { figure::without_listing };
        let drawn = draw(ui, room, report);
        listen(ui, &drawn, report, &mut self.choices);
    }

    fn source(&self) -> Option<Source> {
        self.report.as_ref().map(|report| self.feed.source(&report.settings))
    }

    fn snapshot(&self) -> Option<Snapshot> {
        Some(Snapshot::new(self.source()?, self.report.clone()?))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let Content::Kernels(report) = &snapshot.content else { return false };
        let is_valid = report.settings.validate().is_ok();
        let settings =
            if is_valid { report.settings.clone() } else { Settings::of(report.settings.example()) };
        self.choices = Choices { settings, display: report.display.clone() };
        self.counted = Some((self.choices.settings.clone(), self.choices.display.wanted()));
        self.counting.forget();
        self.feed =
            SpeedFeed::resting(&self.choices.settings, snapshot.source.clone(), report.speeds.clone());
        self.problem = None;
        self.report = Some((**report).clone());
        true
    }

    fn settings(&self) -> Value {
        let mut choices = self.choices.clone();
        choices.display.focus = Focus { position: None, ..choices.display.focus };
        serde_json::to_value(choices).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        if let Some(choices) = Choices::deserialize(settings).ok().filter(|it| it.settings.validate().is_ok())
        {
            self.choices = choices;
        }
    }

    fn playback(&self) -> Option<Playback> {
        self.report.as_ref()?.playback()
    }

    fn seek(&mut self, step: Option<u64>) {
        self.choices.display.focus.position = step;
        self.report.iter_mut().for_each(|report| report.seek(step));
    }
}
