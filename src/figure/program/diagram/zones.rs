//! The cards of the host's, of managed and of the GPU's memory, and how their height is shared among boxes.

use egui::{Align2, Rect, vec2};

use super::blocks::Block;
use super::boxes::{self, PlacedBlock};
use super::parts::{MARGIN, TITLE_HEIGHT, card, more};
use super::{Easel, GAP, Spot, pages, preview};
use crate::figure::program::place::Place;
use crate::figure::{fonts, paint};

const EMPTY_HEIGHT: f32 = 50.0;
const LEAST_BOX: f32 = 22.0;
const BOX_GAP: f32 = 5.0;
/// Under a table, for its arrows.
const ARROW_GAP: f32 = 20.0;
/// On the right, for arrows between boxes that are not neighbours.
const LANE: f32 = 18.0;
const HEADING_HEIGHT: f32 = 16.0;

/// In the order in which they lie, from the top.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Host,
    Managed,
    Gpu,
}

impl Zone {
    const ALL: [Self; 3] = [Self::Host, Self::Managed, Self::Gpu];

    fn of(block: &Block<'_>) -> Self {
        match block.place() {
            Place::Host => Self::Host,
            Place::Managed => Self::Managed,
            Place::Global | Place::Constant | Place::Shared | Place::Local => Self::Gpu,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Host => "Host memory",
            Self::Managed => "Managed memory, with pages by a model",
            Self::Gpu => "GPU memory",
        }
    }
}

/// Whether the pointers in `table` get an arrow each, straight down to the box under it.
pub fn feeds(table: &Block<'_>, under: &Block<'_>) -> bool {
    table.members.len() == 1 && table.points_to(under)
}

/// The GPU's places are named once it has any besides global memory.
fn has_heading(blocks: &[Block<'_>], index: usize) -> bool {
    let place = blocks[index].place();
    let is_first = index == 0 || blocks[index - 1].place() != place;
    is_first && place >= Place::Global && blocks.last().is_some_and(|last| last.place() > Place::Global)
}

fn gap_under(blocks: &[Block<'_>], index: usize) -> f32 {
    match blocks.get(index + 1) {
        None => 0.0,
        Some(next) if Zone::of(next) != Zone::of(&blocks[index]) => 0.0,
        Some(next) if feeds(&blocks[index], next) => ARROW_GAP,
        Some(next) if next.place() != blocks[index].place() => 2.0,
        Some(_) => BOX_GAP,
    }
}

/// Managed memory has a card only where there is some.
fn zone_height(blocks: &[Block<'_>], heights: &[f32], zone: Zone) -> Option<f32> {
    let own: Vec<usize> = (0..blocks.len()).filter(|&index| Zone::of(&blocks[index]) == zone).collect();
    let heading = |index| if has_heading(blocks, index) { HEADING_HEIGHT } else { 0.0 };
    let boxes: f32 =
        own.iter().map(|&index| heading(index) + heights[index] + gap_under(blocks, index)).sum();
    (zone != Zone::Managed || !own.is_empty()).then_some((TITLE_HEIGHT + boxes + MARGIN).max(EMPTY_HEIGHT))
}

fn total_height(blocks: &[Block<'_>], heights: &[f32]) -> f32 {
    let cards = Zone::ALL.into_iter().filter_map(|zone| zone_height(blocks, heights, zone));
    cards.map(|height| height + GAP).sum::<f32>() - GAP
}

/// With room for a strip of bytes in each box.
pub fn whole_height(mut blocks: Vec<Block<'_>>) -> f32 {
    arrange(&mut blocks);
    total_height(&blocks, &vec![boxes::TWO_ROWS + BOX_GAP; blocks.len()])
}

/// Grows boxes a size at a time, the finding's first, while there is room.
fn heights(easel: &Easel<'_>, blocks: &[Block<'_>], room: f32) -> Vec<f32> {
    let mut heights = vec![LEAST_BOX; blocks.len()];
    let wanted: Vec<_> = blocks.iter().map(|block| boxes::wanted_height(easel, block)).collect();
    // Who may grow, up to what height, and to how many times the height that its bytes want.
    let rounds = [
        (Block::FINDING_RANK, boxes::THREE_ROWS, 1.0),
        (0, boxes::TWO_ROWS, 1.0),
        (0, boxes::THREE_ROWS, 1.0),
        (Block::FINDING_RANK, boxes::THREE_ROWS + 30.0, 1.0),
        (0, boxes::THREE_ROWS + 24.0, 1.0),
        (0, f32::INFINITY, 1.0),
        (0, f32::INFINITY, 2.0),
    ];
    for (least_rank, limit, stretch) in rounds {
        let growth = |index: usize| {
            let height = wanted[index] + (stretch - 1.0) * (wanted[index] - boxes::THREE_ROWS).max(0.0);
            // A managed buffer's pages take as much room again as a strip of bytes.
            let limit = if blocks[index].first.pages.is_some() { limit + pages::HEIGHT / 2.0 } else { limit };
            if blocks[index].rank < least_rank { 0.0 } else { (height.min(limit) - heights[index]).max(0.0) }
        };
        let growth: Vec<_> = (0..blocks.len()).map(growth).collect();
        let left = (room - total_height(blocks, &heights) - 6.0).max(0.0);
        let share = (left / growth.iter().sum::<f32>().max(1.0)).min(1.0);
        for (height, growth) in heights.iter_mut().zip(growth) {
            *height += (growth * share).floor();
        }
    }
    heights
}

pub fn draw<'a>(
    easel: &Easel<'_>,
    mut rect: Rect,
    mut blocks: Vec<Block<'a>>,
    spots: &mut Vec<Spot>,
) -> Vec<PlacedBlock<'a>> {
    arrange(&mut blocks);
    let mut left_out = [0; Zone::ALL.len()];
    while total_height(&blocks, &vec![LEAST_BOX; blocks.len()]) > rect.height() {
        let Some(least) = (0..blocks.len()).min_by_key(|&index| (blocks[index].rank, blocks[index].first.id))
        else {
            break;
        };
        let block = blocks.remove(least);
        // Managed memory loses its card with its last box, so the GPU's card counts for it.
        let zone = if Zone::of(&block) == Zone::Host { Zone::Host } else { Zone::Gpu };
        left_out[zone as usize] += block.members.len();
    }
    let legend = preview::legend(easel, &blocks);
    let legend_height = paint::legend_height(easel.ui, rect.width(), &legend) + 2.0;
    if !legend.is_empty()
        && total_height(&blocks, &vec![boxes::THREE_ROWS; blocks.len()]) + legend_height < rect.height()
    {
        rect.max.y -= legend_height;
        paint::legend(
            easel.ui,
            rect.translate(vec2(4.0, rect.height() + 4.0)).shrink2(vec2(2.0, 0.0)),
            &legend,
        );
    }

    let heights = heights(easel, &blocks, rect.height());
    let cards = card_rects(rect, &blocks, &heights);
    let mut free = Zone::ALL.map(|zone| {
        let Some(rect) = cards[zone as usize] else { return Rect::NOTHING };
        let left_out = left_out[zone as usize];
        let is_empty = left_out == 0 && blocks.iter().all(|block| Zone::of(block) != zone);
        let inside = card(easel, rect, zone.title(), is_empty.then_some("Nothing allocated"));
        if left_out > 0 {
            more(easel, rect.right_top() + vec2(-11.0, TITLE_HEIGHT / 2.0 + 1.0), left_out, spots);
        }
        inside.with_max_x(inside.max.x - if needs_lane(&blocks) { LANE } else { 0.0 })
    });
    let spacing: Vec<_> =
        (0..blocks.len()).map(|index| (has_heading(&blocks, index), gap_under(&blocks, index))).collect();
    let place = |(index, block): (usize, Block<'a>)| {
        let free = &mut free[Zone::of(&block) as usize];
        let (has_heading, gap) = spacing[index];
        if has_heading {
            draw_heading(easel, free.with_max_y(free.min.y + HEADING_HEIGHT), block.place());
            free.min.y += HEADING_HEIGHT;
        }
        let rect = free.with_max_y(free.min.y + heights[index]);
        free.min.y = rect.max.y + gap;
        boxes::draw(easel, rect, block, spots)
    };
    blocks.into_iter().enumerate().map(place).collect()
}

/// By zone.
fn card_rects(rect: Rect, blocks: &[Block<'_>], heights: &[f32]) -> [Option<Rect>; 3] {
    let [host, managed, gpu] = Zone::ALL.map(|zone| zone_height(blocks, heights, zone));
    let between = managed.map_or(GAP, |height| height + 2.0 * GAP);
    let room = rect.height() - between;
    // Halves, where both sides fit in them, keep the cards still while stepping.
    let host_height = (room / 2.0).min(room - gpu.unwrap_or(0.0)).max(host.unwrap_or(0.0));
    let split = rect.min.y + host_height.round();
    [
        Some(rect.with_max_y(split)),
        managed.map(|height| rect.with_min_y(split + GAP).with_max_y(split + GAP + height)),
        Some(rect.with_min_y(split + between)),
    ]
}

fn draw_heading(easel: &Easel<'_>, rect: Rect, place: Place) {
    let Easel { painter, palette, .. } = *easel;
    let at = rect.left_center() + vec2(3.0, -1.0);
    let font = fonts::strong(11.0);
    let name = paint::label(
        painter,
        at,
        Align2::LEFT_CENTER,
        place.name(),
        font,
        place.colour(palette),
        rect.width(),
    );
    let room = rect.max.x - name.max.x - 7.0;
    if paint::text_width(painter, place.reach(), fonts::text(11.0)) <= room {
        let at = name.right_center() + vec2(7.0, 0.0);
        paint::label(painter, at, Align2::LEFT_CENTER, place.reach(), fonts::text(11.0), palette.faint, room);
    }
}

/// Place by place. A host table that points to the next place goes last among the host's boxes, next to its targets.
fn arrange(blocks: &mut [Block<'_>]) {
    blocks.sort_by_key(Block::place);
    let hosts = blocks.partition_point(|block| block.place() == Place::Host);
    let Some(next) = blocks.get(hosts).map(Block::place) else { return };
    let end = blocks.partition_point(|block| block.place() <= next);
    let mut pairs = (0..hosts).flat_map(|table| (hosts..end).map(move |target| (table, target)));
    let has_parent = |target: usize| blocks[hosts..].iter().any(|parent| parent.points_to(&blocks[target]));
    if let Some((table, target)) =
        pairs.find(|&(table, target)| feeds(&blocks[table], &blocks[target]) && !has_parent(target))
    {
        blocks[table..hosts].rotate_left(1);
        blocks[hosts..=target].rotate_right(1);
    }
}

fn needs_lane(blocks: &[Block<'_>]) -> bool {
    blocks.iter().enumerate().any(|(from, table)| {
        let is_far = |(to, target): (usize, &Block<'_>)| {
            to != from && table.points_to(target) && !(to == from + 1 && feeds(table, target))
        };
        blocks.iter().enumerate().any(is_far)
    })
}
