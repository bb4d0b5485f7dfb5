//! `cudaMemcpy3D`, each of whose ends is pitched memory or an array.

use super::arrays::{array_at, array_end};
use super::members::Members;
use super::transfer::copy;
use super::{Answer, Call, Failure, Function, fail, require};
use crate::ledger::scalar::Scalar;
use crate::ledger::{End, Shape, Sort, Tag, Value, status};
use crate::machine::Machine;
use crate::machine::builtin::strings::end_at;

/// Offsets in a `cudaMemcpy3DParms`.
const SOURCE: u64 = 0;
const DESTINATION: u64 = 64;
const EXTENT: u64 = 128;
const KIND: u64 = 152;
/// Offsets in each of its ends.
const ARRAY: u64 = 0;
const POSITION: u64 = 8;
const POINTER: u64 = 32;
const PITCH: u64 = 40;
const SLICE_ROWS: u64 = 56;

pub fn function(name: &str) -> Option<Function> {
    (name.trim_end_matches("Async") == "cudaMemcpy3D").then_some(copy_volume)
}

fn copy_volume(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let parameters = Members::at(machine, call.value(0), call.name())?;
    let (from, from_texel) = read_end(machine, parameters.part(SOURCE), call.name())?;
    let (to, to_texel) = read_end(machine, parameters.part(DESTINATION), call.name())?;
    require(from_texel.zip(to_texel).is_none_or(|(one, other)| one == other))?;
    let [mut width, rows, slices] = parameters.part(EXTENT).three_sizes(machine)?;
    // With an array at either end, the width counts texels.
    let texel_bytes = from_texel.or(to_texel);
    let least_pitch = width.bits;
    if let Some(bytes) = texel_bytes {
        width = Value { bits: width.bits.saturating_mul(bytes), tag: Tag::new(Sort::Bytes, 0) };
    }
    let shape = Shape { width, rows: rows.bits, slices: slices.bits, is_pitched: true };
    let kind = parameters.int(machine, KIND)? as u64;
    match copy(machine, call, &to, &from, &shape, kind, 1) {
        // The runtime holds a pitch against the count of texels, and leaves the rest to the driver.
        Err(Failure::Status(status::INVALID_PITCH))
            if [&from, &to].iter().any(|end| (least_pitch..width.bits).contains(&end.pitch.bits)) =>
        {
            fail(status::INVALID_VALUE)
        }
        answer => answer,
    }
}

/// For an array, also gives the bytes of a texel.
fn read_end(machine: &mut Machine, members: Members, call: &str) -> Answer<(End, Option<u64>)> {
    let array = members.size(machine, ARRAY)?;
    let pointer = members.unchecked(machine, POINTER, Scalar::U64)?;
    let [x, y, z] = members.part(POSITION).three_sizes(machine)?.map(|value| value.bits);
    if array.bits != 0 {
        require(members.size(machine, POINTER)?.bits == 0)?;
        let (id, array) = array_at(machine, array, call)?;
        let texel_bytes = array.shape.format.bytes();
        return Ok((
            array_end(machine, id, &array.shape, [x.saturating_mul(texel_bytes), y, z]),
            Some(texel_bytes),
        ));
    }
    let pitch = members.unchecked(machine, PITCH, Scalar::U64)?;
    let slice_rows = members.unchecked(machine, SLICE_ROWS, Scalar::U64)?.bits;
    let step = Value { bits: z.wrapping_mul(slice_rows).wrapping_add(y).wrapping_mul(pitch.bits), ..pitch };
    let mut first = pointer.plus(step.bits).plus(x);
    if pitch.tag.sort() == Sort::Pitch {
        first = machine.moved_by(first, step, 1)?;
    }
    Ok((End { pitch, slice_rows, ..end_at(machine, first, None) }, None))
}
