//! A slider over a run's steps, with a mark for each call and each finding.

use egui::{
    Color32, EventFilter, Key, Modifiers, Rect, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::steps;
use crate::figure::program::severity_colour;
use crate::figure::theme::palette;
use crate::memory::size;
use crate::program::{Finding, Position, Run, Severity, ThreadId, ThreadStep};
use crate::report::program::ProgramReport;

const KNOB: f32 = 7.0;
/// A pointer this near a mark means the mark.
const SNAP: f32 = 6.0;

/// Gives a long loop only the logarithm of its length, so that it does not squeeze the calls together.
struct Scale {
    /// Steps in order, each with its distance from the start.
    knots: Vec<(u64, f64)>,
}

impl Scale {
    fn new(count: u64, marks: impl Iterator<Item = u64>) -> Self {
        let mut steps: Vec<_> = marks.filter(|&step| step < count).chain([0, count.max(1)]).collect();
        steps.sort_unstable();
        steps.dedup();
        let mut knots = vec![(0, 0.0)];
        for pair in steps.windows(2) {
            knots.push((pair[1], knots[knots.len() - 1].1 + 1.0 + ((pair[1] - pair[0]) as f64).ln()));
        }
        Self { knots }
    }

    fn length(&self) -> f64 {
        self.knots[self.knots.len() - 1].1
    }

    fn segment(&self, is_before: impl Fn(&(u64, f64)) -> bool) -> [(u64, f64); 2] {
        let end = self.knots.partition_point(is_before).clamp(1, self.knots.len() - 1);
        [self.knots[end - 1], self.knots[end]]
    }

    fn share(&self, step: u64) -> f32 {
        let [from, to] = self.segment(|knot| knot.0 < step);
        let within = (step.min(to.0) - from.0) as f64 / (to.0 - from.0) as f64;
        (egui::lerp(from.1..=to.1, within) / self.length()) as f32
    }

    fn step(&self, share: f32) -> u64 {
        let distance = f64::from(share) * self.length();
        let [from, to] = self.segment(|knot| knot.1 < distance);
        let within = ((distance - from.1) / (to.1 - from.1) * (to.0 - from.0) as f64).round() as u64;
        from.0 + within.min(to.0 - from.0)
    }
}

struct Mark {
    step: u64,
    words: String,
    /// `None` for a call.
    severity: Option<Severity>,
}

fn host_marks(report: &ProgramReport) -> Vec<Mark> {
    let run = &report.run;
    let calls = steps::after_calls(run).zip(&run.calls);
    let calls = calls.map(|(step, call)| Mark {
        step,
        words: format!("Line {}: {}", run.named(call.line), call.name),
        severity: None,
    });
    let findings = run.findings.iter().enumerate().rev();
    let findings = findings.map(|(index, finding)| finding_mark(run, finding, run.telling_step(Some(index))));
    calls.chain(findings).collect()
}

fn thread_marks(report: &ProgramReport, thread: ThreadId) -> Vec<Mark> {
    let mark = |finding: &Finding| {
        let at = finding.within_kernel().filter(|at| at.thread == thread)?;
        Some(finding_mark(&report.run, finding, at.step))
    };
    report.run.findings.iter().rev().filter_map(mark).collect()
}

fn finding_mark(run: &Run, finding: &Finding, step: u64) -> Mark {
    let words = format!("Line {}: {}", run.named(finding.line), finding.code.name());
    Mark { step, words, severity: Some(finding.severity) }
}

/// Fills the width. Gives the position that the user moved it to.
pub fn show(ui: &mut Ui, report: &ProgramReport, at: Position) -> Option<Position> {
    let (now, count, marks) = match at {
        Position::Host(step) => (step, report.run.timeline.count, host_marks(report)),
        Position::Thread(at) => {
            // A stored moment may lack its thread's timeline, until a move runs the program.
            let count = report.thread.as_ref().map_or(at.step, |timeline| timeline.count);
            (at.step, count, thread_marks(report, at.thread))
        }
    };
    let now = now.min(count);
    let scale = Scale::new(count, marks.iter().map(|mark| mark.step));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::click_and_drag());
    let travel = rect.x_range().shrink(KNOB);
    let x_of = |step| egui::lerp(travel, scale.share(step));
    let mark_near = |x: f32| {
        let near = marks.iter().rev().filter(|mark| (x_of(mark.step) - x).abs() <= SNAP);
        near.min_by_key(|mark| (x_of(mark.step) - x).abs() as u32)
    };

    let mut wanted = now;
    if let Some(pointer) = response.interact_pointer_pos() {
        let free = || scale.step(egui::remap_clamp(pointer.x, travel, 0.0..=1.0));
        wanted = mark_near(pointer.x).map_or_else(free, |mark| mark.step);
        response.request_focus();
    }
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let keys = [
            (Key::ArrowLeft, now.saturating_sub(1)),
            (Key::ArrowRight, now.saturating_add(1)),
            (Key::Home, 0),
            (Key::End, count),
        ];
        let pressed =
            keys.into_iter().find(|&(key, _)| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        wanted = pressed.map_or(wanted, |(_, step)| step);
    }
    let step = wanted.min(count);
    let colour = if matches!(at, Position::Thread(_)) { palette(ui).device } else { palette(ui).accent };
    paint(ui, rect, &marks, step, x_of, colour);
    response.widget_info(|| WidgetInfo::slider(ui.is_enabled(), step as f64, "Position in the run"));
    if let Some(mark) = response.hover_pos().and_then(|pointer| mark_near(pointer.x)) {
        response.on_hover_text_at_pointer(format!("{} · step {}", mark.words, size::count(mark.step)));
    }
    (step != now).then_some(match at {
        Position::Host(_) => Position::Host(step),
        Position::Thread(at) => Position::Thread(ThreadStep { step, ..at }),
    })
}

fn paint(ui: &Ui, rect: Rect, marks: &[Mark], step: u64, x_of: impl Fn(u64) -> f32, colour: Color32) {
    let painter = ui.painter();
    let palette = palette(ui);
    let track = rect.shrink2(vec2(KNOB, 8.0));
    let knob = pos2(x_of(step), rect.center().y);
    painter.rect_filled(track, 2, palette.line);
    painter.rect_filled(track.with_max_x(knob.x), 2, colour);
    painter.circle(knob, KNOB + 1.0, palette.card, (2.5, colour));
    let mut last_x = f32::NEG_INFINITY;
    for mark in marks {
        let at = pos2(x_of(mark.step), knob.y);
        if let Some(severity) = mark.severity {
            let corners = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|corner| at + corner * 6.0);
            painter.add(Shape::convex_polygon(
                corners.to_vec(),
                severity_colour(palette, severity),
                Stroke::NONE,
            ));
        } else if at.x - last_x >= 4.0 {
            painter.circle_filled(at, if marks.len() > 60 { 1.5 } else { 3.5 }, palette.muted);
            last_x = at.x;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_loop_leaves_room_for_the_calls() {
        let scale = Scale::new(1_000_003, [1, 2, 1_000_002].into_iter());
        assert!(scale.share(2) > 0.1 && scale.share(1_000_002) < 0.95);
        for step in [0, 1, 2, 1_000_003] {
            assert_eq!(scale.step(scale.share(step)), step);
        }
        assert!(scale.step(0.5).abs_diff(500_000) < 50_000);
    }
}
