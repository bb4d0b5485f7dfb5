//! Settings that each make one point.

use super::ColourBy;
use crate::labs::layout::{Beyond, Pitch, ReadBack, RowRule, Settings};
use crate::memory::Element;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    pub name: &'static str,
    pub settings: Settings,
    pub colour_by: ColourBy,
}

const fn example(name: &'static str, colour_by: ColourBy, settings: Settings) -> Example {
    Example { name, settings: Settings { content: colour_by.content(), ..settings }, colour_by }
}

const USUAL: Settings = Settings::USUAL;
const FLAT_COPY: Settings = Settings { read_back: ReadBack::Flat, ..USUAL };
const OVERRUN: Settings = Settings { kernel: RowRule::PitchAsElements, beyond: Beyond::Neighbour, ..USUAL };
const BILLION: Settings = Settings { width: 1 << 15, height: 1 << 15, element: Element::U8, ..USUAL };

/// The view opens on the first.
pub const EXAMPLES: [Example; 10] = [
    example("Rows and their padding", ColourBy::Row, USUAL),
    example("A kernel that ignores the pitch", ColourBy::Row, Settings { kernel: RowRule::Flat, ..USUAL }),
    example(
        "A bug that this width hides",
        ColourBy::Row,
        Settings { width: 128, kernel: RowRule::Flat, ..USUAL },
    ),
    example(
        "A slanted image",
        ColourBy::Image,
        Settings { width: 511, height: 288, element: Element::Rgba8, ..FLAT_COPY },
    ),
    example(
        "A sheared 1918 × 1080 image",
        ColourBy::Image,
        Settings { width: 1918, height: 1080, element: Element::Rgb8, ..FLAT_COPY },
    ),
    example(
        "Why pitch exists",
        ColourBy::Warp,
        Settings { pitch: Pitch::Linear, kernel: RowRule::Flat, ..USUAL },
    ),
    example(
        "Slices of a 3D buffer",
        ColourBy::Block,
        Settings { height: 12, depth: Some(3), block: [32, 4], ..USUAL },
    ),
    example("An overrun that nobody notices", ColourBy::Row, OVERRUN),
    example("An overrun that faults", ColourBy::Row, Settings { width: 1024, height: 2048, ..OVERRUN }),
    example("One wrong byte in a billion", ColourBy::Correctness, BILLION.with_stray_byte()),
];
