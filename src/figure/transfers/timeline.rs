//! Runs as lanes on one time axis: the host's calls, and what each stream did.

use egui::{Align2, Color32, Rangef, Rect, Shape, Stroke, Ui, pos2, vec2};

use crate::figure::chart::{Axis, Scale};
use crate::figure::fonts;
use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::{Palette, palette};
use crate::labs::timing::HostMemory;
use crate::labs::transfers::{Point, Settings, Span, Stage, sentence_case};
use crate::memory::size;
use crate::report::transfers::tone;

const GUTTER: f32 = 68.0;
const TITLE_HEIGHT: f32 = 24.0;
const TALLEST_LANE: f32 = 48.0;

/// Seconds to pixels.
struct TimeAxis {
    pixels: Rangef,
    end_seconds: f64,
    /// Nothing is drawn past this time.
    now_seconds: f64,
}

impl TimeAxis {
    fn x(&self, seconds: f64) -> f32 {
        let share = seconds / self.end_seconds;
        egui::lerp(self.pixels, if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) as f32 })
    }

    /// `None` until it has begun. Even the shortest call shows.
    fn bar(&self, [start, end]: [f64; 2], lane: Rangef) -> Option<Rect> {
        let left = self.x(start);
        let right = (self.x(end.min(self.now_seconds)) - 1.0).max(left + 1.5);
        (start < self.now_seconds)
            .then(|| Rect::from_x_y_ranges(left..=right, lane.shrink((lane.span() * 0.1).min(4.0))))
    }
}

/// During playback, `played` is the share of the time that has passed.
pub fn draw(ui: &Ui, rect: Rect, timelines: &[(HostMemory, Point)], played: Option<f64>) {
    let painter = ui.painter();
    let palette = palette(ui);
    let spans = timelines.iter().flat_map(|(_, point)| &point.spans);
    let end_seconds =
        spans.map(|span| span.card_seconds[1].max(span.host_seconds[1])).fold(1e-9, f64::max) * 1.01;
    let now_seconds = played.map_or(f64::INFINITY, |share| share * end_seconds);
    let axis =
        TimeAxis { pixels: Rangef::new(rect.min.x + GUTTER, rect.max.x - 8.0), end_seconds, now_seconds };
    let all_lanes = timelines.iter().map(|(_, point)| lanes(point)).sum::<u32>();
    let titles = timelines.len() as f32;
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

    let spare = (room.height() - titles * TITLE_HEIGHT - all_lanes as f32 * lane_height) / titles;
    let mut top = room.min.y;
    let mut first_lane = 0;
    let mut bars = Vec::new();
    for (index, (memory, point)) in timelines.iter().enumerate() {
        let colour = palette.tone(tone(Some(*memory)));
        let streams = size::counted(point.x, "stream");
        let title =
            format!("{}, {streams} · {}", sentence_case(memory.name()), size::seconds(point.seconds()));
        top += spare / 2.0;
        let at = pos2(rect.min.x, top + TITLE_HEIGHT - 10.0);
        paint::label(painter, at, Align2::LEFT_CENTER, &title, fonts::strong(13.0), colour, rect.width());
        if timelines[..index].iter().all(|(earlier, _)| earlier != memory) {
            legend(ui, rect.with_min_y(top + 5.0), colour);
        }
        top += TITLE_HEIGHT;
        let lane = |index: u32| {
            Rangef::new(top + index as f32 * lane_height, top + (index + 1) as f32 * lane_height)
        };
        for index in 0..lanes(point) {
            let name = if index == 0 { "Host".to_owned() } else { format!("Stream {index}") };
            let at = pos2(rect.min.x + 4.0, lane(index).center());
            let font = fonts::text(lane_height.clamp(7.0, 12.0).floor());
            paint::label(painter, at, Align2::LEFT_CENTER, &name, font, palette.muted, GUTTER - 6.0);
        }
        for span in
            point.spans.iter().take(3 * lanes(point) as usize).filter(|span| span.stream < lanes(point) - 1)
        {
            let [held, whole] = call(ui, &axis, point, span, [lane(0), lane(span.stream + 1)], colour);
            for (lane, rect) in [(0, held), (span.stream + 1, whole)] {
                let row = (first_lane + lane) as usize;
                bars.extend(rect.map(|rect| (Spot { row, rect }, *memory, span)));
            }
        }
        top += lanes(point) as f32 * lane_height + spare / 2.0;
        first_lane += lanes(point);
    }
    if played.is_some() {
        painter.vline(axis.x(now_seconds), room.min.y + TITLE_HEIGHT..=room.max.y, (1.5, palette.accent));
    }
    explore(ui, room, bars);
}

/// The host's, and one for each stream.
fn lanes(point: &Point) -> u32 {
    1 + point.x.min(*Settings::STREAMS.end()) as u32
}

/// Paints a call in the host's lane and its work in its stream's. Gives the two bars, as far as they have begun.
fn call(
    ui: &Ui,
    axis: &TimeAxis,
    point: &Point,
    span: &Span,
    [host, stream]: [Rangef; 2],
    colour: Color32,
) -> [Option<Rect>; 2] {
    let palette = palette(ui);
    let held = axis.bar(span.host_seconds, host);
    if let Some(held) = held {
        held_swatch(palette).paint(ui.painter(), held, 2);
        caption(ui, held, &format!("in the {} call", span.stage.name()), palette.text);
    }
    let whole = axis.bar(span.card_seconds, stream);
    let working = axis.bar(point.unshared_seconds(span), stream);
    if let Some(whole) = whole {
        let waiting = [whole.left_center(), working.map_or(whole.right_center(), |bar| bar.left_center())];
        ui.painter().extend(Shape::dashed_line(&waiting, Stroke::new(1.0, palette.faint), 2.0, 3.0));
    }
    if let Some(working) = working {
        stage_bar(ui, working, span.stage, colour);
    }
    [held, whole]
}

/// Solid, hatched and outlined, so that the stages differ without colour. `colour` is the host memory's.
fn stage_swatch(palette: &Palette, stage: Stage, colour: Color32) -> Swatch {
    match stage {
        Stage::Upload => Swatch::Solid(colour),
        Stage::Kernel => Swatch::Hatched {
            fill: palette.tint(palette.device, 0.3),
            lines: palette.tint(palette.device, 0.65),
        },
        Stage::Download => Swatch::Framed { fill: palette.tint(colour, 0.18), border: colour },
    }
}

fn held_swatch(palette: &Palette) -> Swatch {
    Swatch::Solid(palette.tint(palette.muted, 0.55))
}

fn stage_bar(ui: &Ui, bar: Rect, stage: Stage, colour: Color32) {
    let palette = palette(ui);
    stage_swatch(palette, stage, colour).paint(ui.painter(), bar, 3);
    caption(ui, bar, stage.name(), if stage == Stage::Upload { palette.on_accent } else { palette.text });
}

fn caption(ui: &Ui, bar: Rect, words: &str, colour: Color32) {
    let font = fonts::text(11.0);
    if bar.height() >= 13.0 && paint::text_width(ui.painter(), words, font.clone()) + 6.0 < bar.width() {
        ui.painter().text(bar.center(), Align2::CENTER_CENTER, words, font, colour);
    }
}

/// At the top right of `rect`. Each kind of memory has its own, in its own colour.
fn legend(ui: &Ui, rect: Rect, colour: Color32) {
    let palette = palette(ui);
    let entries = [
        (stage_swatch(palette, Stage::Upload, colour), "Upload"),
        (stage_swatch(palette, Stage::Kernel, colour), "Kernel"),
        (stage_swatch(palette, Stage::Download, colour), "Download"),
        (held_swatch(palette), "Host held"),
    ];
    paint::legend(ui, Rect::from_min_size(rect.right_top() - vec2(360.0, 2.0), vec2(360.0, 20.0)), &entries);
}

fn explore(ui: &Ui, area: Rect, mut bars: Vec<(Spot, HostMemory, &Span)>) {
    bars.sort_by_key(|(spot, ..)| (spot.row, spot.rect.min.x as i32));
    let spots: Vec<_> = bars.iter().map(|bar| bar.0).collect();
    Spots { name: "Timelines", area, reach: 3.0, spots: &spots }.explore(ui, |index| {
        let (_, memory, span) = bars[index];
        let [start, end] = span.card_seconds;
        let [start, end, length, held] = [start, end, end - start, span.held_seconds()].map(size::seconds);
        Hover::plain(
            format!("{}, stream {}: {}", sentence_case(memory.name()), span.stream + 1, span.stage.name()),
            format!("Between its events: {start} to {end}, {length}\nThe call held the host for {held}"),
            [],
        )
    });
}
