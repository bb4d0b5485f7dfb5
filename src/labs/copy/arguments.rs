//! The numbers that the call really gets, once the pitches are known.

use serde::{Deserialize, Serialize};

use super::{Ends, PitchRule, Settings, Side};
use crate::backend::{Backend, CopyKind, FlatCopy, PitchedCopy, PitchedSide, Result};
use crate::memory::{Address, Geometry};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arguments {
    pub pitch_bytes: Ends<u64>,
    pub slice_rows: Ends<u64>,
    pub width_bytes: u64,
    pub direction: CopyKind,
}

/// One argument of the runtime's call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Argument {
    Pitch(Side),
    SliceRows(Side),
    Width,
    Height,
    Depth,
    /// A flat copy's size.
    Count,
    Direction,
}

impl Argument {
    /// As CUDA's reference calls it.
    pub fn name(self, of_3d_call: bool) -> &'static str {
        match (self, of_3d_call) {
            (Self::Pitch(side), false) => side.pick("spitch", "dpitch"),
            (Self::Pitch(side), true) => side.pick("srcPtr.pitch", "dstPtr.pitch"),
            (Self::SliceRows(side), _) => side.pick("srcPtr.ysize", "dstPtr.ysize"),
            (Self::Width, false) => "width",
            (Self::Width, true) => "extent.width",
            (Self::Height, false) => "height",
            (Self::Height, true) => "extent.height",
            (Self::Depth, _) => "extent.depth",
            (Self::Count, _) => "count",
            (Self::Direction, _) => "kind",
        }
    }
}

impl Settings {
    pub fn call_name(&self) -> &'static str {
        match (self.is_flat, self.is_3d) {
            (true, _) => "cudaMemcpy",
            (false, false) => "cudaMemcpy2D",
            (false, true) => "cudaMemcpy3D",
        }
    }

    /// Only `cudaMemcpy3D` takes positions; the other calls get a pointer to the rectangle's corner.
    pub fn has_positions(&self) -> bool {
        self.is_3d && !self.is_flat
    }
}

impl Arguments {
    pub(super) fn new(settings: &Settings, geometry: &Ends<Geometry>) -> Self {
        let pitch_bytes = Ends::from_fn(|side| match settings.ends[side].pitch {
            PitchRule::Own => geometry[side].pitch_bytes(),
            PitchRule::OtherSide => geometry[side.other()].pitch_bytes(),
            PitchRule::Elements => geometry[side].pitch_bytes() / settings.element.bytes(),
            PitchRule::Bytes(bytes) => bytes,
        });
        Self {
            pitch_bytes,
            slice_rows: Ends::from_fn(|side| {
                settings.ends[side].slice_rows.unwrap_or(settings.ends[side].size[1])
            }),
            width_bytes: settings.width_bytes(),
            direction: settings.direction.unwrap_or(settings.right_direction()),
        }
    }

    /// What a flat copy is asked to move.
    fn count_bytes(&self, settings: &Settings) -> u64 {
        self.width_bytes.saturating_mul(settings.rows())
    }

    /// A side of the driver's call, for a buffer at `base`.
    pub(super) fn side(
        &self,
        settings: &Settings,
        side: Side,
        geometry: &Geometry,
        base: Address,
    ) -> PitchedSide {
        let pitch_bytes = self.pitch_bytes[side];
        if settings.has_positions() {
            let [x, y, z] = settings.ends[side].origin;
            let slice_rows = self.slice_rows[side];
            let x_bytes = x * settings.element.bytes();
            PitchedSide { base, pitch_bytes, slice_rows, x_bytes, y, z }
        } else {
            PitchedSide::rows(base + settings.offset(side, geometry, [0; 3]).unwrap_or(0), pitch_bytes)
        }
    }

    /// The offset just past the last byte that the call asks for on a side.
    pub(super) fn reach_bytes(&self, settings: &Settings, side: Side, geometry: &Geometry) -> u64 {
        let at = self.side(settings, side, geometry, Address::NULL);
        if settings.is_flat {
            return at.base.0.saturating_add(self.count_bytes(settings));
        }
        let [_, height, depth] = settings.extent;
        let last_row = (at.z + depth - 1).saturating_mul(at.slice_rows).saturating_add(at.y + height - 1);
        last_row
            .saturating_mul(at.pitch_bytes)
            .saturating_add(at.base.0 + at.x_bytes)
            .saturating_add(self.width_bytes)
    }

    pub(super) fn call(
        &self,
        backend: &mut dyn Backend,
        settings: &Settings,
        sides: Ends<PitchedSide>,
    ) -> Result<()> {
        let to = sides.destination;
        let from = sides.source;
        let kind = self.direction;
        if settings.is_flat {
            return backend.copy(
                &FlatCopy { to: to.base, from: from.base, bytes: self.count_bytes(settings), kind },
                None,
            );
        }
        let rows = settings.extent[1];
        let slices = settings.is_3d.then_some(settings.extent[2]);
        backend.copy_pitched(&PitchedCopy { to, from, row_bytes: self.width_bytes, rows, slices, kind }, None)
    }
}
