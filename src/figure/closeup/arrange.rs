//! Shares a room among the cards of some maps, by their shapes and by how much each tells.

use egui::{Rect, Vec2, pos2, vec2};

use crate::figure::theme::GAP;
use crate::program::{BufferMap, Space};

const LARGEST_CELL: f32 = 26.0;
/// The longest side of a stretched cell.
const LONGEST_CELL: f32 = 56.0;
/// An array that is this many times as long one way as the other has its cells stretched.
const THIN: f32 = 2.0;
/// What a card needs around its map, for its words and rulers.
const FRAME: Vec2 = vec2(56.0, 84.0);
/// In less, a card's words are cut.
const LEAST_CARD: Vec2 = vec2(150.0, 108.0);
/// More maps than this, which only a damaged capture has, stand side by side.
const MOST_ARRANGED: usize = 6;
const MOST_SHIFTED: usize = 3;

/// Some cards that fill a rectangle.
struct Arrangement {
    wanted: Vec2,
    /// In shares of that rectangle.
    cards: Vec<Rect>,
}

/// A card for each map. Of many maps, the tiles of shared memory keep together, after the others.
pub fn cards(room: Rect, maps: &[BufferMap]) -> Vec<(&BufferMap, Rect)> {
    let mut maps: Vec<&BufferMap> = maps.iter().collect();
    let mut first_cut = None;
    if maps.len() > MOST_SHIFTED {
        maps.sort_by_key(|map| map.space == Space::Shared);
        first_cut = maps.iter().position(|map| map.space == Space::Shared).filter(|&first| first > 0);
    }
    let all: f32 = maps.iter().map(|map| weight(map)).sum();
    let wanted = |map: &BufferMap| {
        let side = (0.4 * room.area().max(0.0) * weight(map) / all).sqrt();
        let aspect = (cells(map).x / cells(map).y).clamp(0.5, 8.0).sqrt();
        (vec2(side * aspect, side / aspect).min(cells(map) * LARGEST_CELL) + FRAME).max(LEAST_CARD)
    };
    let room = room.expand(GAP / 2.0);
    let wanted: Vec<Vec2> = maps.iter().map(|map| wanted(map)).collect();
    let rated = arrangements(&wanted, maps.len(), first_cut).into_iter().map(|own| {
        let cards: Vec<Rect> = own.cards.iter().map(|&card| within(room, card).shrink(GAP / 2.0)).collect();
        (maps.iter().zip(&cards).map(|(map, card)| merit(map, card.size())).sum::<f32>(), cards)
    });
    let best = rated.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, cards)| cards);
    maps.into_iter().zip(best.unwrap_or_default()).collect()
}

/// A tile tells most, and a buffer that is only written least.
fn weight(map: &BufferMap) -> f32 {
    match map.space {
        Space::Shared => 1.6,
        _ if map.reads == 0 => 0.6,
        _ => 1.0,
    }
}

fn cells(map: &BufferMap) -> Vec2 {
    let [rows, columns] = map.size();
    vec2(columns as f32, rows.max(1) as f32)
}

/// The size of a cell of a map that has `free` room. Cells are square, so that a square array looks it.
/// Those of a thin array are stretched across it, to fill the card.
pub fn cell_size(map: &BufferMap, free: Vec2) -> Vec2 {
    let counts = cells(map);
    let most = free.max(Vec2::splat(1.0)) / counts;
    let side = most.min_elem().min(LARGEST_CELL);
    match counts.x / counts.y {
        THIN.. => vec2(most.x.min(LONGEST_CELL), most.y.min(LONGEST_CELL)),
        shape if shape <= 1.0 / THIN => vec2(most.x.min(LONGEST_CELL), most.y.min(LARGEST_CELL)),
        _ => Vec2::splat(side),
    }
}

/// It rises with the size of the map's cells, and falls for a card that is mostly empty or too small.
fn merit(map: &BufferMap, card: Vec2) -> f32 {
    let free = (card - FRAME).max(Vec2::splat(1.0));
    let size = cell_size(map, free);
    let cell = size.min_elem().min(LARGEST_CELL);
    let filled = (cells(map) * size / free).min_elem();
    let lacking = (LEAST_CARD - card).max(Vec2::ZERO).max_elem();
    weight(map) * cell.ln() + 0.6 * filled.ln() - 0.05 * lacking
}

/// The part of `whole` that `shares` names.
fn within(whole: Rect, shares: Rect) -> Rect {
    Rect::from_min_size(whole.min + shares.min.to_vec2() * whole.size(), shares.size() * whole.size())
}

/// Every way to cut a rectangle in two, and its parts again, until each card has one. `count` is of all the cards.
/// `first_cut` fixes how many lie before the first cut.
fn arrangements(wanted: &[Vec2], count: usize, first_cut: Option<usize>) -> Vec<Arrangement> {
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    if wanted.len() == 1 || wanted.len() > MOST_ARRANGED {
        let width = 1.0 / wanted.len() as f32;
        let card = |index: usize| Rect::from_min_size(pos2(index as f32 * width, 0.0), vec2(width, 1.0));
        return vec![Arrangement { wanted: wanted[0], cards: (0..wanted.len()).map(card).collect() }];
    }
    // A few cards also try each cut a little to either side.
    let shifts: &[f32] = if count <= MOST_SHIFTED { &[0.0, -0.16, -0.08, 0.08, 0.16] } else { &[0.0] };
    let mut all = Vec::new();
    for cut in first_cut.map_or(1..wanted.len(), |cut| cut..cut + 1) {
        let seconds = arrangements(&wanted[cut..], count, None);
        for first in arrangements(&wanted[..cut], count, None) {
            for second in &seconds {
                let sum = first.wanted + second.wanted;
                let most = first.wanted.max(second.wanted);
                let joined = |wanted: Vec2, (one, other): (Rect, Rect)| {
                    let firsts = first.cards.iter().map(|&card| within(one, card));
                    let cards = firsts.chain(second.cards.iter().map(|&card| within(other, card))).collect();
                    Arrangement { wanted, cards }
                };
                for shift in shifts {
                    let share =
                        (first.wanted / sum + Vec2::splat(*shift)).clamp(Vec2::splat(0.1), Vec2::splat(0.9));
                    all.push(joined(vec2(sum.x, most.y), whole.split_left_right_at_fraction(share.x)));
                    all.push(joined(vec2(most.x, sum.y), whole.split_top_bottom_at_fraction(share.y)));
                }
            }
        }
    }
    all
}
