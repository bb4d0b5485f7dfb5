//! The copy bench in the window: two canvases to explore, each with a rectangle to drag.

use egui::{Rect, Ui};

use super::drag::Drag;
use crate::app::ViewContext;
use crate::app::canvas::Navigator;
use crate::figure::copy::{self as figure, TITLE_HEIGHT};
use crate::figure::hover::Hover;
use crate::labs::copy::{Ends, Observation, Settings, Side};
use crate::memory::size::count;
use crate::memory::{Geometry, Marks, Region};
use crate::report::Tone;
use crate::report::copy::CopyReport;

const TOOLBAR_HEIGHT: f32 = 30.0;
/// A lower picture leaves zooming to the wheel and the keys.
const LEAST_HEIGHT_FOR_TOOLBARS: f32 = 270.0;

#[derive(Default)]
pub struct Bench {
    navigators: Ends<Navigator>,
    drags: Ends<Drag>,
}

impl Bench {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        room: Rect,
        report: &mut CopyReport,
        settings: &mut Settings,
        cx: &mut ViewContext<'_>,
    ) {
        let has_toolbars = !cx.presenting && room.height() >= LEAST_HEIGHT_FOR_TOOLBARS;
        let halves =
            figure::draw(ui, room, report, TITLE_HEIGHT + if has_toolbars { TOOLBAR_HEIGHT } else { 0.0 });
        for side in Side::BOTH {
            let half = &halves[side];
            let navigator = &mut self.navigators[side];
            let seen = &report.seen;
            let (title, toolbar) = half.title.split_top_bottom_at_y(half.title.min.y + TITLE_HEIGHT);
            figure::title(ui, title, report, side);
            let mut viewpoint = report.viewpoints[side];
            if has_toolbars {
                navigator.toolbar(ui, cx, toolbar, &half.drawn, seen.base[side], &mut viewpoint);
            }
            // A drag that holds the rectangle must not also pan the canvas.
            let mut moved = viewpoint;
            let response = navigator
                .interact(ui, cx, &half.drawn, &seen.contents[side], &mut moved, |at| hover(seen, side, at));
            if response.has_focus() {
                super::drag::follow_keys(ui, side, settings);
            }
            let is_dragging =
                self.drags[side].follow(ui, &response, &half.drawn, viewpoint.is_fitted(), side, settings);
            report.viewpoints[side] = if is_dragging { viewpoint } else { moved };
        }
    }
}

fn place(geometry: &Geometry, offset: u64) -> String {
    let (row, byte) = geometry.locate(offset);
    let slice = if geometry.slices() > 1 {
        format!("slice {}, ", row / geometry.slice_rows())
    } else {
        String::new()
    };
    let row_name = format!("{slice}row {}", count(row % geometry.slice_rows()));
    match geometry.region(row, byte) {
        Region::Data => format!("{row_name}, column {}", count(byte / geometry.element().bytes())),
        Region::Padding => format!("the padding after {row_name}"),
        Region::Guard => format!("{} B past the end", count(offset.saturating_sub(geometry.buffer_bytes()))),
    }
}

fn hover(seen: &Observation, side: Side, offset: u64) -> Hover {
    let contents = &seen.contents[side];
    let other = side.other();
    let offset = contents.geometry.element_at(offset).start;
    let (row, byte) = contents.geometry.locate(offset);
    let (marks, bytes) = contents.element_at(offset).unwrap_or_default();
    let journey = match seen.counterpart(side, offset) {
        Some(there) => {
            let verb = side.pick("Went to", "Came from");
            let there = place(&seen.contents[other].geometry, there);
            let tone = if marks.any(Marks::MISTAKEN) { Tone::Mistake } else { Tone::Good };
            (format!("{verb} the {}: {there}", other.name()), tone)
        }
        None => (side.pick("Not read", "Not written").to_owned(), Tone::Plain),
    };
    Hover {
        title: format!("{}: {}", side.title(), place(&contents.geometry, offset)),
        arithmetic: format!(
            "base + {row} × {} + {byte} = {}",
            contents.geometry.pitch_bytes(),
            seen.base[side] + offset
        ),
        lines: vec![(format!("Holds {}", contents.geometry.element().format(&bytes)), Tone::Plain), journey],
    }
}
