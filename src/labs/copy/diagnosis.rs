//! Which argument is at fault. The driver only says that one is, or says nothing at all.

use serde::{Deserialize, Serialize};

use super::{Argument, Arguments, Ends, Settings, Side};
use crate::backend::{CopyKind, DriverError};
use crate::memory::size::count;
use crate::memory::{Geometry, MemoryKind};

const INVALID_PITCH: &str = "cudaErrorInvalidPitchValue";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blame {
    pub argument: Argument,
    /// A clause that starts in lower case: `spitch is 100 B, less than the width of 400 B`.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub error: DriverError,
    /// What the runtime API returns for the same call, which is not always the same number.
    pub runtime_error: String,
}

/// One call, to be judged.
pub(super) struct Case<'a> {
    pub settings: &'a Settings,
    pub arguments: &'a Arguments,
    pub geometry: &'a Ends<Geometry>,
    pub max_pitch_bytes: u64,
}

impl Case<'_> {
    pub fn refusal(&self, error: DriverError) -> (Refusal, Option<Blame>) {
        let is_caught_early = Side::BOTH.into_iter().any(|side| self.overlaps(side));
        let runtime_error = if is_caught_early { INVALID_PITCH.to_owned() } else { error.runtime_name() };
        let blame = either_side(|side| self.bad_pitch(side))
            .or_else(|| either_side(|side| self.bad_direction(side)))
            .or_else(|| either_side(|side| self.outside_slice(side)))
            .or_else(|| either_side(|side| self.overrun(side)));
        (Refusal { error, runtime_error }, blame)
    }

    /// The first argument that differs from what the rectangle needs, in a copy that the driver accepted.
    pub fn suspect(&self) -> Option<Blame> {
        let settings = self.settings;
        let width = self.arguments.width_bytes;
        if width != settings.row_bytes() {
            let unit = if width == settings.extent[0] { ": it counts bytes, not elements" } else { "" };
            let [width, row] = [width, settings.row_bytes()].map(count);
            return Some(self.blame(
                Argument::Width,
                &format!("is {width} where a row of the rectangle has {row} B{unit}"),
            ));
        }
        if settings.is_flat {
            let [source, destination] = Side::BOTH.map(|side| count(self.geometry[side].pitch_bytes()));
            let reason = format!(
                "cudaMemcpy steps {} B a row, where the source's pitch is {source} B and the destination's \
                 {destination} B",
                count(width)
            );
            return Some(Blame { argument: Argument::Count, reason });
        }
        either_side(|side| self.foreign_stride(side))
            .or_else(|| either_side(|side| self.too_large(side)))
            .or_else(|| self.other_direction())
    }

    fn blame(&self, argument: Argument, predicate: &str) -> Blame {
        Blame { argument, reason: format!("{} {predicate}", argument.name(self.settings.has_positions())) }
    }

    /// Whether a side's rows or slices would overlap, which the runtime checks before it calls the driver.
    fn overlaps(&self, side: Side) -> bool {
        let arguments = self.arguments;
        let [_, height, depth] = self.settings.extent;
        let rows_overlap = self.settings.rows() > 1 && arguments.pitch_bytes[side] < arguments.width_bytes;
        let slices_overlap = depth > 1 && arguments.slice_rows[side] < height;
        !self.settings.is_flat && (rows_overlap || slices_overlap)
    }

    fn bad_pitch(&self, side: Side) -> Option<Blame> {
        let pitch = self.arguments.pitch_bytes[side];
        let width = self.arguments.width_bytes;
        let problem = match pitch {
            _ if self.settings.is_flat => return None,
            _ if pitch < width => format!("less than the width of {} B", count(width)),
            _ if pitch > self.max_pitch_bytes => {
                format!("more than the card's limit of {} B", count(self.max_pitch_bytes))
            }
            _ => return None,
        };
        if pitch == self.geometry[side].pitch_bytes() {
            let predicate =
                format!("is {} B, more than the {}'s pitch of {} B", count(width), side.name(), count(pitch));
            return Some(self.blame(Argument::Width, &predicate));
        }
        Some(self.blame(Argument::Pitch(side), &format!("is {} B, {problem}", count(pitch))))
    }

    fn bad_direction(&self, side: Side) -> Option<Blame> {
        let one_way = side.pick(CopyKind::DeviceToHost, CopyKind::HostToDevice);
        let claims_device = [one_way, CopyKind::DeviceToDevice].contains(&self.arguments.direction);
        (claims_device && self.settings.ends[side].kind == MemoryKind::Pageable).then_some(())?;
        Some(self.blame(
            Argument::Direction,
            &format!("puts the {} on the device, but it is pageable host memory", side.name()),
        ))
    }

    fn other_direction(&self) -> Option<Blame> {
        let right = [self.settings.right_direction(), CopyKind::Inferred];
        (!right.contains(&self.arguments.direction)).then_some(())?;
        Some(self.blame(Argument::Direction, "does not match where the buffers lie"))
    }

    /// A 3D copy's box must lie within the pitch and the `ysize` that it was given.
    fn outside_slice(&self, side: Side) -> Option<Blame> {
        let settings = self.settings;
        let arguments = self.arguments;
        let [x, y, _] = settings.ends[side].origin;
        let right = (x * settings.element.bytes()).saturating_add(arguments.width_bytes);
        let is_outside =
            right > arguments.pitch_bytes[side] || y + settings.extent[1] > arguments.slice_rows[side];
        (settings.has_positions() && is_outside).then(|| self.cause_of_excess(side))?
    }

    fn overrun(&self, side: Side) -> Option<Blame> {
        let geometry = &self.geometry[side];
        let excess =
            self.arguments.reach_bytes(self.settings, side, geometry).saturating_sub(geometry.buffer_bytes());
        (excess > 0 && self.settings.ends[side].kind != MemoryKind::Pageable).then_some(())?;
        let effect = format!("the copy would end {} B past the {}", count(excess), side.name());
        if self.settings.is_flat {
            return Some(self.blame(Argument::Count, &format!("is too large: {effect}")));
        }
        let Blame { argument, reason } = self.cause_of_excess(side)?;
        Some(Blame { argument, reason: format!("{reason}, so {effect}") })
    }

    fn cause_of_excess(&self, side: Side) -> Option<Blame> {
        self.foreign_stride(side).or_else(|| self.too_large(side)).or_else(|| self.suspect())
    }

    fn foreign_stride(&self, side: Side) -> Option<Blame> {
        let pitch = self.arguments.pitch_bytes[side];
        let own = self.geometry[side].pitch_bytes();
        let rows = self.arguments.slice_rows[side];
        let own_rows = self.geometry[side].slice_rows();
        if pitch != own {
            let is_others = pitch == self.geometry[side.other()].pitch_bytes();
            let whose =
                if is_others { format!(", the {}'s pitch,", side.other().name()) } else { String::new() };
            let predicate = format!(
                "is {} B{whose} but the {}'s rows lie {} B apart",
                count(pitch),
                side.name(),
                count(own)
            );
            return Some(self.blame(Argument::Pitch(side), &predicate));
        }
        (rows != own_rows).then_some(())?;
        let predicate =
            format!("is {}, but the {}'s slices have {} rows", count(rows), side.name(), count(own_rows));
        Some(self.blame(Argument::SliceRows(side), &predicate))
    }

    fn too_large(&self, side: Side) -> Option<Blame> {
        let extent = self.settings.extent;
        let room = self.settings.ends[side].room();
        let axis = (0..3).rev().find(|&axis| extent[axis] > room[axis])?;
        let (argument, unit) =
            [(Argument::Width, "elements"), (Argument::Height, "rows"), (Argument::Depth, "slices")][axis];
        let [asked, room] = [extent[axis], room[axis]].map(count);
        Some(
            self.blame(
                argument,
                &format!("asks for {asked} {unit} where the {} has {room} left", side.name()),
            ),
        )
    }
}

fn either_side(blame: impl Fn(Side) -> Option<Blame>) -> Option<Blame> {
    Side::BOTH.into_iter().find_map(blame)
}
