//! Two threads as lanes that run from one barrier to the next, with what each does, and the cure between them.

use egui::emath::TSTransform;
use egui::{Align2, Color32, Painter, Rangef, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::{CureIs, GAP, magnify, syntax};
use crate::figure::theme::{CARD_RADIUS, Palette, palette};
use crate::figure::{fonts, paint};
use crate::program::{Cure, Race, SourceLine, Touch};
use crate::report::program::{Encounter, Party, ProgramReport};
use crate::report::text;

const MARGIN: Vec2 = vec2(14.0, 8.0);
/// The row of labels over the lanes.
const HEAD: f32 = 22.0;
const LOW_LANE: f32 = 32.0;
/// A lane that has room for its statement.
const TALL_LANE: f32 = 50.0;
/// In more room than this, the lanes are enlarged.
const NATURAL_ROOM: Vec2 = vec2(660.0, 400.0);
/// In less height than this, the memory needs all of it, and the source alone tells of the two threads.
const LEAST_ROOM: f32 = 225.0;
const MAX_ZOOM: f32 = 1.5;
const LONGEST_STATEMENT_CHARS: usize = 200;

/// What was drawn.
pub struct Lanes {
    pub encounter: Encounter,
    pub card: Rect,
    /// Each party's box.
    pub boxes: [Rect; 2],
}

/// Takes the top of `room`, if the moment has two threads to show.
pub fn draw(ui: &Ui, room: &mut Rect, report: &ProgramReport, cure: CureIs) -> Option<Lanes> {
    let encounter = report.shown_encounter().filter(|_| room.height() >= LEAST_ROOM)?;
    // Tenths keep the glyph atlas small while a window is resized.
    let zoom = (((room.size() / NATURAL_ROOM).min_elem() * 10.0).floor() / 10.0).clamp(1.0, MAX_ZOOM);
    let lane_height = if room.height() >= 350.0 { TALL_LANE } else { LOW_LANE };
    let size = vec2(room.width() / zoom, 2.0 * MARGIN.y + HEAD + 2.0 * lane_height);
    let small = Rect::from_min_size(room.min, size);
    let transform = TSTransform::new(room.min.to_vec2() * (1.0 - zoom), zoom);
    let boxes = magnify::painting(ui, transform, || Plan::new(ui, small, report, &encounter).paint(cure));
    let card = transform * small;
    room.min.y = (card.max.y + GAP).round().min(room.max.y - 1.0);
    Some(Lanes { encounter, card, boxes: boxes.map(|rect| transform * rect) })
}

struct Plan<'a> {
    painter: &'a Painter,
    palette: &'a Palette,
    report: &'a ProgramReport,
    encounter: &'a Encounter,
    card: Rect,
    /// Where time runs, from left to right. The threads' names lie before it.
    track: Rect,
}

impl<'a> Plan<'a> {
    fn new(ui: &'a Ui, card: Rect, report: &'a ProgramReport, encounter: &'a Encounter) -> Self {
        let painter = ui.painter();
        let inside = card.shrink2(MARGIN);
        let names =
            encounter.parties.iter().flat_map(|party| [party.thread.in_block(), party.thread.block_name()]);
        let widest = names
            .map(|name| paint::text_width(painter, &name.to_string(), fonts::strong(12.0)))
            .fold(0.0, f32::max);
        let corner = inside.min + vec2(widest.min(inside.width() * 0.24) + 14.0, HEAD);
        let track = Rect::from_min_max(corner, inside.max - vec2(2.0, 0.0));
        Self { painter, palette: palette(ui), report, encounter, card, track }
    }

    fn lane(&self, index: usize) -> Rect {
        let (upper, lower) = self.track.split_top_bottom_at_fraction(0.5);
        [upper, lower][index]
    }

    fn paint(&self, cure: CureIs) -> [Rect; 2] {
        self.painter.rect_filled(self.card, CARD_RADIUS, self.palette.card);
        for (index, party) in self.encounter.parties.iter().enumerate() {
            self.name(self.lane(index), party);
        }
        match self.encounter.race {
            Some(race) => self.race(race, cure),
            None => self.divergence(cure),
        }
    }

    /// The thread that is being followed stands out.
    fn name(&self, lane: Rect, party: &Party) {
        let palette = self.palette;
        let followed = self.report.moment.thread().map(|at| at.thread);
        let colour = if followed == Some(party.thread) { palette.accent } else { palette.text };
        let left = self.card.min.x + MARGIN.x;
        let width = lane.min.x - left - 8.0;
        let rows = [
            (&party.thread.in_block().to_string(), fonts::strong(12.0), colour, -7.0),
            (&party.thread.block_name().to_string(), fonts::text(11.0), palette.muted, 7.0),
        ];
        for (words, font, colour, down) in rows {
            let font = paint::fitted(self.painter, words, font, width, 9.0);
            let at = pos2(left, lane.center().y + down);
            paint::label(self.painter, at, Align2::LEFT_CENTER, words, font, colour, width);
        }
    }

    fn race(&self, race: Race, cure: CureIs) -> [Rect; 2] {
        let Self { painter, palette, track, .. } = *self;
        // Each block has barriers of its own, so only the kernel's start and end are common to two.
        let barriers = if self.encounter.crosses_blocks() {
            [None; 2]
        } else {
            [race.barrier_before, race.barrier_after]
        };
        let ends = [(Align2::LEFT_CENTER, "kernel starts"), (Align2::RIGHT_CENTER, "kernel ends")];
        for (barrier, (anchor, edge)) in barriers.into_iter().zip(ends) {
            self.boundary(anchor, barrier, edge);
        }
        let (early, late) = track.shrink2(vec2(14.0, 0.0)).split_left_right_at_fraction(0.5);
        let halves = [early.min.x..=early.max.x - 14.0, late.min.x + 14.0..=late.max.x].map(Rangef::from);
        let boxes = [0, 1].map(|index| self.slot(index, halves[index]));

        let slide = Rangef::new(halves[0].min, boxes[1].min.x);
        self.rail(0, track.x_range());
        self.rail(1, Rangef::new(track.min.x, slide.min));
        self.rail(1, Rangef::new(slide.max, track.max.x));
        let y = self.lane(1).center().y;
        let alarm = Stroke::new(1.5, palette.mistake);
        painter.extend(Shape::dashed_line(&[pos2(slide.min, y), pos2(slide.max, y)], alarm, 5.0, 3.0));
        paint::arrowhead(painter, pos2(slide.min, y), -Vec2::X, alarm);
        let danger = if race.cure == Cure::Atomic { "an update is lost" } else { "may come first" };
        self.plate(halves[0].center(), y, danger, palette.mistake, halves[0].span() - 20.0);

        for (rect, party) in boxes.iter().zip(&self.encounter.parties) {
            self.action(*rect, party);
        }
        if cure == CureIs::Shown {
            self.cure(race, boxes, halves[1]);
        }
        boxes
    }

    fn cure(&self, race: Race, boxes: [Rect; 2], free: Rangef) {
        let middle = self.track.center().x;
        let is_changed = |index: usize| match race.cure {
            Cure::SecondBuffer => race.accesses[index].touch == Touch::Write,
            _ => race.accesses[index].touch != Touch::Atomic,
        };
        match race.cure {
            Cure::Barrier | Cure::WarpBarrier | Cure::SecondLaunch => self.gate(middle, self.track.max.y),
            // A fence holds back only the thread that calls it.
            Cure::Fence => self.gate(middle, self.lane(0).max.y),
            Cure::Atomic | Cure::SecondBuffer | Cure::OneWriter => {
                for index in (0..2).filter(|&index| is_changed(index)) {
                    let rect = boxes[index].expand(3.0);
                    let corners = [
                        rect.left_top(),
                        rect.right_top(),
                        rect.right_bottom(),
                        rect.left_bottom(),
                        rect.left_top(),
                    ];
                    self.painter.extend(Shape::dashed_line(&corners, (1.5, self.palette.good), 5.0, 3.0));
                }
                self.cure_label(free.center(), self.lane(0).center().y, free.span());
            }
        }
    }

    /// The missing barrier: a dashed line from its label down to `bottom`.
    fn gate(&self, x: f32, bottom: f32) {
        let ends = [pos2(x, self.track.min.y - 3.0), pos2(x, bottom)];
        self.painter.extend(Shape::dashed_line(&ends, (2.5, self.palette.good), 6.0, 3.0));
        self.cure_label(x, self.head_y(), self.track.width() * 0.6);
    }

    fn cure_label(&self, x: f32, y: f32, width: f32) {
        let Self { painter, palette, .. } = *self;
        let words = format!("+ {}", self.encounter.cure_words());
        let mut job = paint::prose(&words, &fonts::text(12.0), palette.good, width - 14.0);
        job.wrap.max_rows = 1;
        let galley = painter.layout_job(job);
        let x = x.min(self.track.max.x - galley.size().x / 2.0 - 5.0);
        let pill = Rect::from_center_size(pos2(x, y), vec2(galley.size().x + 14.0, 19.0));
        painter.rect_filled(pill, 5, palette.tint(palette.good, 0.16));
        painter.galley(pill.center() - galley.size() / 2.0, galley, palette.good);
    }

    /// Each thread stops at a barrier of its own, which the other never reaches.
    fn divergence(&self, cure: CureIs) -> [Rect; 2] {
        let Self { painter, palette, track, .. } = *self;
        self.boundary(Align2::LEFT_CENTER, None, "kernel starts");
        let (early, late) = track.with_max_x(track.max.x - 16.0).split_left_right_at_fraction(0.5);
        let halves = [early, late].map(|half| Rangef::new(half.min.x + 14.0, half.max.x - 6.0));
        let boxes = [0, 1].map(|index| self.slot(index, halves[index]));
        for (index, rect) in boxes.iter().enumerate() {
            self.rail(index, Rangef::new(track.min.x, rect.min.x));
        }
        for (index, party) in self.encounter.parties.iter().enumerate() {
            self.action(boxes[index], party);
            if !party.is_waiting() {
                continue;
            }
            let x = boxes[index].max.x + 5.0;
            let other = self.lane(1 - index);
            painter.vline(x, self.lane(index).y_range(), (3.0, palette.mistake));
            let ends = [pos2(x, other.min.y), pos2(x, other.max.y)];
            painter.extend(Shape::dashed_line(&ends, (1.5, palette.mistake), 3.0, 3.0));
            let words = format!("never comes to {}", self.report.run.named(party.line).label());
            let words =
                if party.line == self.encounter.parties[1 - index].line { "never comes" } else { &words };
            self.plate(
                halves[index].center(),
                other.center().y,
                words,
                palette.mistake,
                halves[index].span(),
            );
        }
        if cure == CureIs::Shown {
            self.gate(track.max.x, track.max.y);
        }
        boxes
    }

    fn head_y(&self) -> f32 {
        self.track.min.y - HEAD / 2.0 - 1.0
    }

    /// A bar across both lanes at one end of the track: the barrier on that line, or else the kernel's `edge`.
    fn boundary(&self, anchor: Align2, barrier: Option<SourceLine>, edge: &str) {
        let Self { painter, palette, track, .. } = *self;
        let x = anchor.pos_in_rect(&track).x;
        let stroke = if barrier.is_some() { (3.0, palette.text) } else { (1.5, palette.faint) };
        painter.vline(x, track.y_range(), stroke);
        let colour = if barrier.is_some() { palette.text } else { palette.muted };
        let words = &barrier.map_or_else(
            || edge.to_owned(),
            |line| format!("barrier, {}", self.report.run.named(line).label()),
        );
        let width = track.width() / 2.0 - 68.0;
        let font = paint::fitted(painter, words, fonts::text(11.5), width, 9.0);
        paint::label(painter, pos2(x, self.head_y()), anchor, words, font, colour, width);
    }

    fn rail(&self, index: usize, across: Rangef) {
        self.painter.hline(across, self.lane(index).center().y, (1.5, self.palette.hatch));
    }

    fn slot(&self, index: usize, across: Rangef) -> Rect {
        Rect::from_x_y_ranges(across, self.lane(index).y_range().shrink(4.5))
    }

    /// Words that lie on a lane and hide it.
    fn plate(&self, x: f32, y: f32, words: &str, colour: Color32, width: f32) {
        let galley = paint::paragraph(self.painter, words, fonts::text(11.5), colour, width, 1);
        let rect = Rect::from_center_size(pos2(x, y), galley.size());
        self.painter.rect_filled(rect.expand2(vec2(5.0, 0.0)), 0, self.palette.card);
        self.painter.galley(rect.min, galley, colour);
    }

    fn action(&self, rect: Rect, party: &Party) {
        let Self { painter, palette, .. } = *self;
        painter.rect(
            rect,
            5,
            palette.tint(palette.mistake, 0.14),
            (1.0, palette.mistake),
            StrokeKind::Inside,
        );
        let inside = rect.shrink2(vec2(8.0, 0.0));
        let has_statement = rect.height() > LOW_LANE;
        let y = inside.center().y - if has_statement { 8.5 } else { 0.0 };
        let leaves_room =
            |words: &String| paint::text_width(painter, words, fonts::text(11.0)) < inside.width() * 0.45;
        let line = Some(self.report.run.named(party.line).label()).filter(leaves_room);
        let line = line.unwrap_or_else(|| format!("line {}", party.line.number));
        let at = pos2(inside.max.x, y);
        let line = painter.text(at, Align2::RIGHT_CENTER, line, fonts::text(11.0), palette.muted);
        let width = line.min.x - inside.min.x - 6.0;
        let fits = |words: &String| paint::text_width(painter, words, fonts::strong(10.0)) < width;
        let action = Some(party.action()).filter(fits).unwrap_or_else(|| party.verb.to_owned());
        let font = paint::fitted(painter, &action, fonts::strong(12.0), width, 9.5);
        paint::label(painter, pos2(inside.min.x, y), Align2::LEFT_CENTER, &action, font, palette.text, width);
        if has_statement {
            let code = self.report.line(party.line).split("//").next().unwrap_or_default().trim();
            let code = text::one_line(&code.chars().take(LONGEST_STATEMENT_CHARS).collect::<String>());
            let size = paint::fitted(painter, &code, fonts::mono(11.0), inside.width(), 9.5).size;
            let mut job = syntax::highlighted(&code, size, None, palette);
            job.wrap = egui::text::TextWrapping::truncate_at_width(inside.width());
            let galley = painter.layout_job(job);
            painter.galley(pos2(inside.min.x, y + 17.0 - galley.size().y / 2.0), galley, palette.text);
        }
    }
}
