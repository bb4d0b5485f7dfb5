//! Two buffers, the rectangle that is meant to be copied, and how the call's arguments are chosen.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::backend::CopyKind;
use crate::memory::{Area, Element, Geometry, MemoryKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Source,
    Destination,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Source, Self::Destination];

    pub fn other(self) -> Self {
        self.pick(Self::Destination, Self::Source)
    }

    pub fn name(self) -> &'static str {
        self.pick("source", "destination")
    }

    pub fn title(self) -> &'static str {
        self.pick("Source", "Destination")
    }

    pub fn pick<T>(self, for_source: T, for_destination: T) -> T {
        if self == Self::Source { for_source } else { for_destination }
    }
}

/// One value for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ends<T> {
    pub source: T,
    pub destination: T,
}

impl<T> Ends<T> {
    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self { source: value(Side::Source), destination: value(Side::Destination) }
    }

    pub fn try_from_fn<E>(mut value: impl FnMut(Side) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self { source: value(Side::Source)?, destination: value(Side::Destination)? })
    }
}

impl<T> Index<Side> for Ends<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        side.pick(&self.source, &self.destination)
    }
}

impl<T> IndexMut<Side> for Ends<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        side.pick(&mut self.source, &mut self.destination)
    }
}

/// What is passed as a side's pitch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PitchRule {
    #[default]
    Own,
    OtherSide,
    /// Its own, counted in elements.
    Elements,
    Bytes(u64),
}

/// What is passed as the width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WidthRule {
    /// The rectangle's, in bytes.
    #[default]
    Rectangle,
    Elements,
    Bytes(u64),
}

/// A buffer and its part in the call. Device buffers get the driver's pitch; host buffers have no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub kind: MemoryKind,
    /// Elements across, rows and slices.
    pub size: [u64; 3],
    /// Where the rectangle starts, in the same units.
    pub origin: [u64; 3],
    #[serde(default)]
    pub pitch: PitchRule,
    /// A 3D copy's `ysize`, when it is not the buffer's own height.
    #[serde(default)]
    pub slice_rows: Option<u64>,
}

impl End {
    pub const KINDS: [MemoryKind; 3] = [MemoryKind::Pageable, MemoryKind::Pinned, MemoryKind::Device];

    pub fn new(kind: MemoryKind, size: [u64; 3], origin: [u64; 3]) -> Self {
        Self { kind, size, origin, pitch: PitchRule::Own, slice_rows: None }
    }

    pub fn is_on_device(&self) -> bool {
        self.kind == MemoryKind::Device
    }

    /// How much of the buffer lies from the origin on, along each axis.
    pub fn room(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.size[axis].saturating_sub(self.origin[axis]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub element: Element,
    pub ends: Ends<End>,
    /// The rectangle: elements across, rows and slices.
    pub extent: [u64; 3],
    /// When it is off, every depth counts as 1 and every z as 0.
    pub is_3d: bool,
    /// `cudaMemcpy` in place of the 2D or 3D call.
    pub is_flat: bool,
    pub width: WidthRule,
    /// `None` is the direction that the two kinds call for.
    pub direction: Option<CopyKind>,
}

/// Part of a host picture goes to a corner of a pitched buffer.
impl Default for Settings {
    fn default() -> Self {
        let size = [100, 60, 3];
        let source = End::new(MemoryKind::Pageable, size, [18, 8, 0]);
        let destination = End::new(MemoryKind::Device, size, [6, 4, 1]);
        Self {
            element: Element::F32,
            ends: Ends { source, destination },
            extent: [64, 44, 2],
            is_3d: false,
            is_flat: false,
            width: WidthRule::Rectangle,
            direction: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mistake {
    /// Every argument is right
    #[default]
    None,
    /// The width is given in elements, not bytes
    WidthInElements,
    /// The device buffer's pitch is used for both sides
    OtherPitch,
    /// One flat copy, as if there were no padding
    Flat,
    /// The source's pitch is given in elements, which is less than the width
    PitchBelowWidth,
    /// The direction is the wrong way round
    Direction,
}

impl Settings {
    /// The same with the third dimension taken out, unless the copy is 3D.
    pub fn effective(mut self) -> Self {
        if !self.is_3d {
            self.extent[2] = 1;
            for side in Side::BOTH {
                let end = &mut self.ends[side];
                (end.size[2], end.origin[2], end.slice_rows) = (1, 0, None);
            }
        }
        self
    }

    pub fn right_direction(&self) -> CopyKind {
        match Side::BOTH.map(|side| self.ends[side].is_on_device()) {
            [false, false] => CopyKind::HostToHost,
            [false, true] => CopyKind::HostToDevice,
            [true, false] => CopyKind::DeviceToHost,
            [true, true] => CopyKind::DeviceToDevice,
        }
    }

    /// The same buffers and rectangle, with this mistake in the arguments and no other.
    pub fn with_mistake(mut self, mistake: Mistake) -> Self {
        self.is_flat = false;
        self.width = WidthRule::Rectangle;
        self.direction = None;
        for side in Side::BOTH {
            (self.ends[side].pitch, self.ends[side].slice_rows) = (PitchRule::Own, None);
        }
        let host_side = if self.ends.source.is_on_device() { Side::Destination } else { Side::Source };
        match mistake {
            Mistake::None => {}
            Mistake::WidthInElements => self.width = WidthRule::Elements,
            Mistake::OtherPitch => self.ends[host_side].pitch = PitchRule::OtherSide,
            Mistake::Flat => self.is_flat = true,
            Mistake::PitchBelowWidth => self.ends.source.pitch = PitchRule::Elements,
            Mistake::Direction => {
                self.direction = Some(host_side.pick(CopyKind::DeviceToHost, CopyKind::HostToDevice));
            }
        }
        self
    }

    pub fn row_bytes(&self) -> u64 {
        self.extent[0].saturating_mul(self.element.bytes())
    }

    /// What the call gets as its width.
    pub fn width_bytes(&self) -> u64 {
        match self.width {
            WidthRule::Rectangle => self.row_bytes(),
            WidthRule::Elements => self.extent[0],
            WidthRule::Bytes(bytes) => bytes,
        }
    }

    pub fn rows(&self) -> u64 {
        self.extent[1].saturating_mul(self.extent[2])
    }

    pub fn elements(&self) -> u64 {
        self.extent[0].saturating_mul(self.rows())
    }

    /// The offset of the rectangle's element at `[x, y, z]` in a side's buffer, if it lies inside it.
    pub fn offset(&self, side: Side, geometry: &Geometry, within: [u64; 3]) -> Option<u64> {
        let end = &self.ends[side];
        let [x, y, z] = [0, 1, 2].map(|axis| end.origin[axis].saturating_add(within[axis]));
        let row = z.saturating_mul(end.size[1]).saturating_add(y);
        (x < end.size[0] && y < end.size[1] && z < end.size[2])
            .then(|| geometry.offset(row, x.saturating_mul(self.element.bytes())))
    }

    /// The rectangle in each slice of a side's buffer, as far as it lies inside.
    pub fn areas(&self, side: Side, geometry: &Geometry) -> impl Iterator<Item = Area> {
        let room = self.ends[side].room();
        let [width, height, depth] = [0, 1, 2].map(|axis| self.extent[axis].min(room[axis]));
        (0..depth.min(geometry.slices())).map_while(move |z| {
            let (row, byte) = geometry.locate(self.offset(side, geometry, [0, 0, z])?);
            let right = byte.saturating_add(width.saturating_mul(self.element.bytes()));
            Some(
                Area { bytes: byte..right, rows: row..row.saturating_add(height) }
                    .intersect(&geometry.area()),
            )
        })
    }
}
