//! Runs as lanes on one time axis: the host's calls, and what each stream did.

use egui::{Align2, Color32, Rangef, Rect, Sense, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use crate::figure::chart::{Axis, Scale};
use crate::figure::fonts;
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::palette;
use crate::labs::timing::HostMemory;
use crate::labs::transfers::{Point, Settings, Span, Stage, sentence_case};
use crate::memory::size;
use crate::report::transfers::tone;

const GUTTER: f32 = 68.0;
const TITLE_HEIGHT: f32 = 20.0;
const TALLEST_LANE: f32 = 48.0;

/// Seconds to pixels.
struct TimeAxis {
    pixels: Rangef,
    end_seconds: f64,
}

impl TimeAxis {
    fn x(&self, seconds: f64) -> f32 {
        let share = seconds / self.end_seconds;
        egui::lerp(self.pixels, if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) as f32 })
    }

    /// Even the shortest call shows.
    fn bar(&self, [start, end]: [f64; 2], lane: Rangef) -> Rect {
        let (left, right) = (self.x(start), self.x(end));
        Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.5), lane.shrink((lane.span() * 0.1).min(4.0)))
    }
}

pub fn draw(ui: &Ui, rect: Rect, timelines: &[(HostMemory, Point)]) {
    let (painter, palette) = (ui.painter(), palette(ui));
    let spans = timelines.iter().flat_map(|(_, point)| &point.spans);
    let end_seconds =
        spans.map(|span| span.card_seconds[1].max(span.host_seconds[1])).fold(1e-9, f64::max) * 1.01;
    let axis = TimeAxis { pixels: Rangef::new(rect.min.x + GUTTER, rect.max.x - 8.0), end_seconds };
    let lanes = |point: &Point| 1 + point.x.min(*Settings::STREAMS.end()) as u32;
    let (all_lanes, titles) =
        (timelines.iter().map(|(_, point)| lanes(point)).sum::<u32>(), timelines.len() as f32);
    let room = rect.with_max_y(rect.max.y - 20.0);
    let lane_height = ((room.height() - titles * TITLE_HEIGHT) / all_lanes.max(1) as f32).min(TALLEST_LANE);
    if lane_height < 2.0 || axis.pixels.span() < 40.0 {
        return;
    }
    let ticks = Axis::new("", Scale::Linear, size::seconds);
    for tick in ticks.ticks([0.0, end_seconds], axis.pixels.span() / 90.0) {
        let words = if tick > 0.0 { ticks.tick_text(tick) } else { "0".to_owned() };
        painter.vline(axis.x(tick), room.min.y + TITLE_HEIGHT..=room.max.y, (1.0, palette.line));
        painter.text(
            pos2(axis.x(tick), rect.max.y),
            Align2::CENTER_BOTTOM,
            words,
            fonts::mono(11.5),
            palette.faint,
        );
    }
    legend(ui, rect);

    let spare = (room.height() - titles * TITLE_HEIGHT - all_lanes as f32 * lane_height) / titles;
    let mut top = room.min.y;
    for (memory, point) in timelines {
        let colour = palette.tone(tone(Some(*memory)));
        let title = sentence_case(memory.name());
        top += spare / 2.0;
        let at = pos2(rect.min.x, top + TITLE_HEIGHT / 2.0 - 1.0);
        paint::label(painter, at, Align2::LEFT_CENTER, &title, fonts::strong(13.0), colour, rect.width());
        top += TITLE_HEIGHT;
        let lane = |index: u32| {
            Rangef::new(top + index as f32 * lane_height, top + (index + 1) as f32 * lane_height)
        };
        for index in 0..lanes(point) {
            let name = if index == 0 { "Host".to_owned() } else { format!("Stream {index}") };
            let (at, font) = (
                pos2(rect.min.x + 4.0, lane(index).center()),
                fonts::text(lane_height.clamp(7.0, 12.0).floor()),
            );
            paint::label(painter, at, Align2::LEFT_CENTER, &name, font, palette.muted, GUTTER - 6.0);
        }
        for span in
            point.spans.iter().take(3 * lanes(point) as usize).filter(|span| span.stream < lanes(point) - 1)
        {
            let held = axis.bar(span.host_seconds, lane(0));
            painter.rect_filled(held, 2, palette.tint(palette.muted, 0.55));
            caption(ui, held, &format!("in the {} call", span.stage.name()), palette.text);
            let [whole, bar] = [span.card_seconds, point.unshared_seconds(span)]
                .map(|it| axis.bar(it, lane(span.stream + 1)));
            let waiting = [whole.left_center(), bar.left_center()];
            painter.extend(Shape::dashed_line(&waiting, Stroke::new(1.0, palette.faint), 2.0, 3.0));
            stage_bar(ui, bar, span.stage, colour);
            hover(ui, [held, whole], *memory, span);
        }
        top += lanes(point) as f32 * lane_height + spare / 2.0;
    }
}

/// Solid, hatched and outlined, so that the stages differ without colour.
fn stage_bar(ui: &Ui, bar: Rect, stage: Stage, colour: Color32) {
    let (painter, palette) = (ui.painter(), palette(ui));
    match stage {
        Stage::Upload => _ = painter.rect_filled(bar, 3, colour),
        Stage::Kernel => {
            painter.rect_filled(bar, 3, palette.tint(palette.device, 0.3));
            paint::hatch(painter, bar, palette.tint(palette.device, 0.65));
        }
        Stage::Download => {
            painter.rect(bar, 3, palette.tint(colour, 0.18), (1.5, colour), StrokeKind::Inside);
        }
    }
    caption(ui, bar, stage.name(), if stage == Stage::Upload { palette.on_accent } else { palette.text });
}

fn caption(ui: &Ui, bar: Rect, words: &str, colour: Color32) {
    let font = fonts::text(11.0);
    if bar.height() >= 13.0 && paint::text_width(ui.painter(), words, font.clone()) + 6.0 < bar.width() {
        ui.painter().text(bar.center(), Align2::CENTER_CENTER, words, font, colour);
    }
}

fn legend(ui: &Ui, rect: Rect) {
    let palette = palette(ui);
    let kernel = Swatch::Hatched { fill: palette.tint(palette.device, 0.3), lines: palette.device };
    let entries = [
        (Swatch::Solid(palette.text), "Upload"),
        (kernel, "Kernel"),
        (Swatch::Outline(palette.text), "Download"),
        (Swatch::Solid(palette.tint(palette.muted, 0.55)), "Host held"),
    ];
    paint::legend(ui, Rect::from_min_size(rect.right_top() - vec2(360.0, 2.0), vec2(360.0, 20.0)), &entries);
}

fn hover(ui: &Ui, bars: [Rect; 2], memory: HostMemory, span: &Span) {
    for (side, bar) in bars.into_iter().enumerate() {
        let id = ui.scope_id().with((memory.name(), span.stream, span.stage.name(), side));
        ui.interact(bar.expand2(vec2(1.0, 0.0)), id, Sense::hover()).on_hover_ui_at_pointer(|ui| {
            let [start, end] = span.card_seconds;
            ui.strong(format!("Stream {}: {}", span.stream + 1, span.stage.name()));
            let [start, end, length] = [start, end, end - start].map(size::seconds);
            ui.monospace(format!("Between its events: {start} to {end}, {length}"));
            ui.monospace(format!("The call held the host for {}", size::seconds(span.held_seconds())));
        });
    }
}
