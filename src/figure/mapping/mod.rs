//! The Mapping view's four pictures.

mod access;
mod address_map;
mod pairs;
mod sharing;
mod table;

use egui::{Rect, Ui};

pub use table::facts_card;

use super::theme::GAP;
use super::{Figure, fonts, paint};
use crate::labs::mapping::BufferSpec;
use crate::report::mapping::{MappingReport, Picture};

/// Where the things that can be clicked were drawn.
#[derive(Default)]
pub struct Places {
    /// Buffers, by id.
    pub buffers: Vec<(u32, Rect)>,
    /// The values that the CPU writes.
    pub values: Vec<Rect>,
    /// Free room beside the title over the shared values.
    pub sharing_title: Option<Rect>,
    /// Whether the picture had room for the selected buffer's facts.
    pub has_facts: bool,
}

impl Figure for MappingReport {
    fn draw(&self, ui: &mut Ui) {
        let room = paint::claim(ui);
        draw(ui, room, self, true);
    }
}

/// A slide has no strip that says only that nothing is shared. A window keeps it, so that a click moves nothing.
pub fn draw(ui: &Ui, room: Rect, report: &MappingReport, is_slide: bool) -> Places {
    let mut places = Places::default();
    let buffers: Vec<_> = report.seen.buffers.iter().collect();
    match report.picture {
        Picture::Addresses => {
            let strip_height = (room.height() * 0.3).clamp(158.0, 220.0);
            let (above, strip) = split_off_bottom(room, strip_height);
            let has_strip = above.height() >= pairs::comfortable_height(buffers.len())
                && (report.seen.sharing.is_some() || !is_slide);
            pairs::draw(ui, if has_strip { above } else { room }, report, &buffers, &mut places);
            if has_strip {
                sharing::draw(ui, strip, report, &mut places);
            }
        }
        Picture::Sharing => {
            let (top, mut rest) =
                split_off_bottom(room, room.height() - (room.height() * 0.26).clamp(112.0, 150.0));
            pairs::draw(ui, top, report, report.seen.selected().as_slice(), &mut places);
            places.has_facts = rest.height() > 370.0;
            if places.has_facts {
                let facts;
                (rest, facts) = split_off_bottom(rest, 160.0);
                facts_card(ui, facts, report);
            }
            sharing::draw(ui, rest, report, &mut places);
        }
        Picture::Map => address_map::draw(ui, room, report, &mut places),
        Picture::Access => access::draw(ui, room, report),
    }
    places
}

/// A buffer's letter, kind and flags, with the longest flag abbreviated unless all of it fits `width`.
fn full_name(ui: &Ui, spec: &BufferSpec, width: f32) -> String {
    let name = format!("{} · {}", spec.name(), spec.memory.name());
    let fits = paint::text_width(ui.painter(), &name, fonts::strong(10.0)) <= width;
    if fits { name } else { name.replace("write-combined", "WC") }
}

/// What is left above, and a strip of `height` a gap below it.
fn split_off_bottom(room: Rect, height: f32) -> (Rect, Rect) {
    (room.with_max_y(room.max.y - height - GAP), room.with_min_y(room.max.y - height))
}

/// At most `most` of `items`, including the one at `focus`.
fn window<T>(items: &[T], focus: Option<usize>, most: usize) -> &[T] {
    let most = most.max(1).min(items.len());
    let start = focus.unwrap_or(0).saturating_sub(most / 2).min(items.len() - most);
    &items[start..start + most]
}
