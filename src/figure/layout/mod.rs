//! The Layout picture: device memory on a byte canvas, beside what the host gets back.

mod colours;
mod host;
mod reach;
mod warp;

use egui::{Align2, Rect, Ui, vec2};

use self::colours::{Colours, Side};
use super::canvas::{self, Canvas, Colouring, Drawn, Scale};
use super::paint::{self, above, beside};
use super::theme::palette;
use super::{Figure, fonts};
use crate::labs::layout::FetchWhole;
use crate::memory::Geometry;
use crate::memory::size::bytes;
use crate::report::layout::{ColourBy, LayoutReport};

/// The strip over the canvas, which holds its title and, in the window, its toolbar.
pub const TITLE_HEIGHT: f32 = 32.0;

/// A very thin image is stretched to this share of its room, so that it can still be seen.
const LEAST_IMAGE_SHARE: f32 = 0.2;

/// Where each part of the picture goes.
pub struct Places {
    pub device: Rect,
    pub host: Option<Rect>,
    pub warp: Option<Rect>,
    /// For the window's CUDA listing.
    pub code: Option<Rect>,
}

impl Places {
    pub fn new(room: Rect, colour_by: ColourBy, has_code: bool) -> Self {
        let has_warp = colour_by == ColourBy::Warp;
        let is_image = colour_by == ColourBy::Image;
        let (top, bottom) =
            above(room, 1.0 - (room.height() * 0.3).clamp(128.0, 210.0) / room.height().max(256.0));
        let is_wide = room.aspect_ratio() > 1.9;
        let with = |device, cards: Rect, split: fn(Rect, f32) -> (Rect, Rect), code| {
            let (host, warp) = if has_warp { split(cards, 0.42) } else { (cards, Rect::NOTHING) };
            Self { device, host: Some(host), warp: has_warp.then_some(warp), code }
        };
        match (has_code, is_image) {
            (true, true) => {
                // Tall enough for a 16:9 picture with a close-up under it, and no taller.
                let (top, bottom) = above(
                    room,
                    ((room.width() * 0.36 + 56.0) / room.height()).min(top.height() / room.height()),
                );
                let (device, host) = beside(top, 0.56);
                with(device, host, above, Some(bottom))
            }
            (true, false) if !has_warp || room.width() > 1000.0 => {
                let (cards, code) = beside(bottom, if has_warp { 0.56 } else { 0.33 });
                with(top, cards, beside, Some(code))
            }
            (true, false) => {
                // Three cards do not fit, and with this colouring the host's array says the least.
                let (warp, code) = beside(bottom, 0.42);
                Self { device: top, host: None, warp: Some(warp), code: Some(code) }
            }
            (false, _) if is_wide => {
                let (device, cards) = beside(room, if is_image { 0.56 } else { 0.72 });
                with(device, cards, above, None)
            }
            (false, true) => {
                let (device, host) = above(room, 0.56);
                with(device, host, beside, None)
            }
            (false, false) => with(top, bottom, beside, None),
        }
    }
}

impl Figure for LayoutReport {
    fn draw(&self, ui: &mut Ui) {
        let places = Places::new(paint::claim(ui), self.colour_by, false);
        draw_in(ui, self, &places, 18.0);
        title(ui, self, places.device.with_max_y(places.device.min.y + 14.0));
    }
}

/// Draws everything but the title, for which it leaves `title_height` free. Gives the canvas, if there is one.
pub fn draw_in(ui: &Ui, report: &LayoutReport, places: &Places, title_height: f32) -> Option<Drawn> {
    let seen = &report.seen;
    let rect = places.device.with_min_y(places.device.min.y + title_height);
    let drawn = if seen.fault.is_some()
        && seen.settings.kernel.reach_bytes(seen.geometry()) > seen.geometry().buffer_bytes()
    {
        reach::draw(ui, rect, seen);
        None
    } else {
        Some(device(ui, report, rect))
    };
    if let Some(rect) = places.host {
        host::card(ui, report, rect);
    }
    if let Some((rect, (member, warp))) = places.warp.zip(report.picked_warp()) {
        warp::card(ui, rect, seen, &member, &warp);
    }
    drawn
}

pub fn title(ui: &Ui, report: &LayoutReport, rect: Rect) {
    let painter = ui.painter();
    let palette = palette(ui);
    let (name, ink) = if report.seen.is_predicted {
        ("Predicted bytes", palette.warning)
    } else {
        ("Device memory", palette.device)
    };
    let taken = paint::label(
        painter,
        rect.left_center(),
        Align2::LEFT_CENTER,
        name,
        fonts::strong(12.5),
        ink,
        rect.width(),
    );
    let (note, colour) = if report.is_abridged {
        (
            format!(
                "over {}: only the overview and the viewed region were kept",
                bytes(FetchWhole::MAX_BYTES)
            ),
            palette.warning,
        )
    } else {
        (format!("{} at {}", bytes(report.seen.geometry().buffer_bytes()), report.seen.base), palette.faint)
    };
    let at = taken.right_center() + vec2(10.0, 0.0);
    if rect.max.x - at.x > 90.0 {
        paint::label(painter, at, Align2::LEFT_CENTER, &note, fonts::text(11.5), colour, rect.max.x - at.x);
    }
}

/// The part of `room` and the scale for an image, which must have the shape that it has on the host.
fn with_square_pixels(ui: &Ui, room: Rect, geometry: &Geometry) -> (Rect, Scale) {
    let fit = canvas::fitting_scale(ui, room, *geometry);
    let pixel_bytes = geometry.element().bytes() as f64;
    let side = (fit.points_per_byte * pixel_bytes).min(fit.points_per_row);
    let least = f64::from(LEAST_IMAGE_SHARE);
    let scale = Scale {
        points_per_byte: (side / pixel_bytes).max(least * fit.points_per_byte),
        points_per_row: side.max(least * fit.points_per_row),
    };
    let unused = (fit.points_per_row - scale.points_per_row) * geometry.rows_with_guard() as f64;
    // A low image keeps some height to zoom into.
    let height = (room.height() - unused as f32).max(room.width() * 0.4).min(room.height());
    (Rect::from_center_size(room.center(), vec2(room.width(), height)), scale)
}

fn device(ui: &Ui, report: &LayoutReport, rect: Rect) -> Drawn {
    let seen = &report.seen;
    let palette = palette(ui);
    let legend = colours::legend(report, palette);
    let legend_height = paint::legend_height(ui, rect.width(), &legend);
    let rect = rect.with_max_y(rect.max.y - legend_height);
    let (rect, scale) = if report.colour_by == ColourBy::Image {
        with_square_pixels(ui, rect, seen.geometry())
    } else {
        (rect, Scale::ANY)
    };
    let under = rect.translate(vec2(0.0, rect.height()));

    let beyond = match seen
        .neighbour
        .and_then(|neighbour| neighbour.offset_from(seen.base + seen.geometry().buffer_bytes()))
    {
        None => "guard region".to_owned(),
        Some(0) => "neighbouring allocation, directly behind".to_owned(),
        Some(gap) => format!("neighbouring allocation, {} further on", bytes(gap)),
    };
    let colours = Colours::new(report, palette, Side::Device);
    let colouring =
        Colouring { key: colours.key(), colour: &|cell| colours.of(cell), ringed: colours.ringed() };
    let canvas = Canvas {
        name: "Device memory",
        contents: &seen.device,
        viewpoint: &report.viewpoint,
        colouring,
        beyond: &beyond,
    };
    let drawn = canvas.draw_at(ui, rect, scale, |painter, projection| {
        if let Some((_, warp)) = report.picked_warp() {
            warp::overlay(painter, projection, seen, &warp, palette);
        }
    });
    let unused = drawn.projection.plot.max.y - drawn.projection.taken().max.y;
    paint::legend(ui, under.translate(vec2(0.0, 2.0 - unused)), &legend);
    if let Some(fault) = seen.fault {
        paint::outcome_stamp(ui, drawn.projection.plot, &fault.runtime_name(), seen.is_predicted);
    }
    drawn
}
