//! Result to picture, once, for the screen and for export.

pub mod canvas;
pub mod chart;
pub mod closeup;
pub mod code;
mod compare;
pub mod copy;
pub mod cuts;
pub mod device;
pub mod fonts;
pub mod glossary;
pub mod hover;
pub mod kernels;
pub mod layout;
pub mod mapping;
pub mod page;
pub mod paint;
pub mod program;
mod text_slide;
pub mod theme;
pub mod trace;
mod transfers;
mod waste;

use crate::report::Content;

/// A report's picture, without its heading or source: [`page`] adds those.
pub trait Figure {
    /// Fills the room that is left in `ui`, whatever its shape, legend included. It reads only `self`.
    fn draw(&self, ui: &mut egui::Ui);
}

pub fn of(content: &Content) -> &dyn Figure {
    match *content {
        Content::Layout(ref report) => &**report,
        Content::Copy(ref report) => &**report,
        Content::Waste(ref report) => &**report,
        Content::Mapping(ref report) => &**report,
        Content::Program(ref report) => &**report,
        Content::Transfers(ref report) => &**report,
        Content::Kernels(ref report) => &**report,
        Content::Trace(ref report) => &**report,
        Content::Device(ref report) => &**report,
        Content::Compare(ref report) => &**report,
        Content::Hierarchy(ref report) => &**report,
        Content::Memtest(ref report) => &**report,
        Content::Text(ref slide) => &**slide,
    }
}
