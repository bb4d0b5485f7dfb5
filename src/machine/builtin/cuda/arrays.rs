//! CUDA arrays: making them, asking about them, and copying to and from them.
//!
//! A `cudaArray_t` is a pointer to a buffer that holds the texels densely, and that no access can follow.

use std::rc::Rc;

use super::allocate::{allocate_array, free_allocation};
use super::members::Members;
use super::transfer::{copy, pitched_end, rows};
use super::{Answer, Call, Function, fail, require};
use crate::backend::{ArrayHandle, ArrayShape, ChannelKind, TexelFormat};
use crate::ledger::event::{Action, NoArray, Purpose, TextureRefused};
use crate::ledger::scalar::Scalar;
use crate::ledger::{
    Allocator, Array, BufferId, Cause, ElementId, ElementKind, End, Releaser, Request, Rows, Shape, Sort,
    Tag, TextureFlaw, Value, array_flaw, status,
};
use crate::machine::Machine;
use crate::machine::builtin::strings::{end, end_at};

const LAYERED: u64 = 1;
const CUBEMAP: u64 = 4;
/// For drawing into, and for memory that is mapped to it later.
const UNSUPPORTED_FLAGS: u64 = 0xe0;
/// With those for surfaces and for gathering, which only limit an array's sides.
const KNOWN_FLAGS: u64 = 0xf;
/// In the order of `cudaChannelFormatKind`.
const KINDS: [ChannelKind; 3] = [ChannelKind::Signed, ChannelKind::Unsigned, ChannelKind::Float];

pub fn function(name: &str) -> Option<Function> {
    Some(match name.trim_end_matches("Async") {
        "cudaMallocArray" => |machine, call| {
            let sides = [call.value(2), call.value(3), Value::ZERO];
            create(machine, call, Allocator::CudaMallocArray, sides, call.bits(4))
        },
        "cudaMalloc3DArray" => |machine, call| {
            let sides = Members::at(machine, call.value(2), call.name())?.three_sizes(machine)?;
            create(machine, call, Allocator::CudaMalloc3DArray, sides, call.bits(3))
        },
        "cudaArrayGetInfo" => |machine, call| {
            let (_, array) = array_at(machine, call.value(3), call.name())?;
            give_format(machine, call.value(0), array.shape.format)?;
            give_all(machine, call.value(1), Scalar::U64, &array.shape.sides)?;
            give_all(machine, call.value(2), Scalar::U32, &[array.flags])
        },
        "cudaGetChannelDesc" => |machine, call| {
            let (_, array) = array_at(machine, call.value(1), call.name())?;
            require(call.bits(0) != 0)?;
            give_format(machine, call.value(0), array.shape.format)
        },
        "cudaMemcpy2DToArray" => |machine, call| {
            let shape = rows(call, 5, 1);
            let to = corner_end(machine, call, 0)?;
            let from = dense_if_one_row(pitched_end(machine, call, 3, shape.rows), &shape);
            copy(machine, call, &to, &from, &shape, call.bits(7), 8)
        },
        "cudaMemcpy2DFromArray" => |machine, call| {
            let shape = rows(call, 5, 1);
            let to = dense_if_one_row(pitched_end(machine, call, 0, shape.rows), &shape);
            let from = corner_end(machine, call, 2)?;
            copy(machine, call, &to, &from, &shape, call.bits(7), 8)
        },
        "cudaMemcpy2DArrayToArray" => |machine, call| {
            let to = corner_end(machine, call, 0)?;
            let from = corner_end(machine, call, 3)?;
            copy(machine, call, &to, &from, &rows(call, 6, 1), call.bits(8), 9)
        },
        "cudaMemcpyToArray" => |machine, call| {
            let to = corner_end(machine, call, 0)?;
            copy(machine, call, &to, &end(machine, call, 3), &Shape::flat(call.size(4)), call.bits(5), 6)
        },
        "cudaMemcpyFromArray" => |machine, call| {
            let from = corner_end(machine, call, 1)?;
            copy(machine, call, &end(machine, call, 0), &from, &Shape::flat(call.size(4)), call.bits(5), 6)
        },
        _ => return None,
    })
}

/// Reads a `cudaChannelFormatDesc`.
pub fn format(machine: &mut Machine, description: Members) -> Answer<Result<TexelFormat, TextureFlaw>> {
    let mut bits = [0; 4];
    for (offset, channel) in (0..).step_by(4).zip(&mut bits) {
        *channel = description.int(machine, offset)?;
    }
    let kind = KINDS.get(description.int(machine, 16)? as usize);
    let channels = bits.iter().take_while(|&&own| own == bits[0]).count();
    let is_even = channels != 3 && bits[channels..].iter().all(|&own| own == 0);
    Ok(match (kind, bits[0]) {
        (Some(&kind), 8 | 16 | 32) if is_even && (kind != ChannelKind::Float || bits[0] > 8) => {
            Ok(TexelFormat { kind, channel_bytes: bits[0] as u64 / 8, channels: channels as u64 })
        }
        _ => Err(TextureFlaw::Format(bits)),
    })
}

/// Fails a call that was to give an array or a texture through its first argument.
pub fn refuse(machine: &mut Machine, call: &Call<'_>, refusal: &TextureRefused<'_>) -> Answer {
    let cause = machine.announce(refusal);
    give_nothing(machine, call, cause)?;
    fail(match refusal.flaw {
        TextureFlaw::Format(_) => status::INVALID_CHANNEL_DESCRIPTOR,
        TextureFlaw::Filter => status::INVALID_FILTER_SETTING,
        TextureFlaw::Scaling => status::INVALID_NORM_SETTING,
        _ => status::INVALID_VALUE,
    })
}

/// Stores a null handle, whose later use `cause` explains.
pub fn give_nothing(machine: &mut Machine, call: &Call<'_>, cause: Option<Cause>) -> Answer {
    super::give(machine, call, 0, Scalar::U64, Value { bits: 0, tag: Tag::explained_by(cause) })
}

fn create(
    machine: &mut Machine,
    call: &mut Call<'_>,
    by: Allocator,
    sides: [Value; 3],
    flags: u64,
) -> Answer {
    if flags & CUBEMAP != 0 {
        return Ok(machine.problem("Not supported: cubemaps (`cudaArrayCubemap`).")?);
    }
    require(flags & !(KNOWN_FLAGS | UNSUPPORTED_FLAGS) == 0)?;
    if flags & UNSUPPORTED_FLAGS != 0 {
        return Ok(machine.problem("Not supported: arrays that are sparse, mapped later or drawn into.")?);
    }
    let mut cause = None;
    for side in sides {
        cause = machine.rely_on(side, Purpose::Size)?.or(cause);
    }
    let description = Members::at(machine, call.value(1), call.name())?;
    let shape = format(machine, description)?.and_then(|format| {
        let shape =
            ArrayShape { format, sides: sides.map(|side| side.bits), is_layered: flags & LAYERED != 0 };
        array_flaw(&machine.ledger.device, &shape, flags).map_or(Ok(shape), Err)
    });
    let shape = match shape {
        Ok(shape) => shape,
        Err(flaw) => {
            return refuse(machine, call, &TextureRefused { call: call.name(), flaw, texture: None });
        }
    };
    let row_bytes = shape.row_bytes();
    let rows = Rows { row_bytes, pitch_bytes: row_bytes, rows: shape.rows(), slices: shape.slices() };
    call.request = Request::AllocateRows(Rows { pitch_bytes: 0, ..rows });
    let Some(id) = allocate_array(machine, call, by, row_bytes * rows.rows * rows.slices, cause)? else {
        return Ok(());
    };
    machine.ledger[id].rows = Some(rows);
    machine.ledger[id].element = element_of(machine, shape.format);
    machine.memory.follow(id, &machine.ledger[id]);
    let mut real = None;
    if machine.ledger.device.is_card() {
        match machine.ask(call.driver, |backend| Ok([backend.create_array(&shape)?.0, 0])) {
            Ok([handle, _]) => real = Some(ArrayHandle(handle)),
            Err(error) => {
                free_allocation(machine, id, Releaser::CudaFreeArray, call)?;
                give_nothing(machine, call, cause)?;
                return Err(error.into());
            }
        }
    }
    Rc::make_mut(&mut machine.ledger.textures.arrays).insert(id, Array { shape, flags, real });
    Ok(())
}

/// A type of the program's that a texel could be drawn as.
fn element_of(machine: &Machine, format: TexelFormat) -> Option<ElementId> {
    let kind = if format.channels == 1 { ElementKind::Number } else { ElementKind::Struct };
    let mut elements = machine.ledger.declarations.elements.iter();
    let found = elements.position(|element| {
        element.kind == kind
            && element.bytes == Some(format.bytes())
            && element.channel == Some(Scalar::of_channel(format))
    });
    found.map(ElementId)
}

/// The array that a handle names, released or not.
pub fn array_at(machine: &mut Machine, handle: Value, call: &str) -> Answer<(BufferId, Array)> {
    let Some(id) = machine.buffer_of(handle) else {
        machine.unresolved(handle, Action::Argument(call))?;
        return fail(status::INVALID_HANDLE);
    };
    if let Some(&array) = machine.ledger.textures.arrays.get(&id) {
        return Ok((id, array));
    }
    machine.announce(&NoArray { call, buffer: id });
    fail(status::INVALID_HANDLE)
}

/// Stores numbers one after another, unless the pointer is null.
fn give_all(machine: &mut Machine, to: Value, scalar: Scalar, numbers: &[u64]) -> Answer {
    for (index, &number) in (0..).zip(numbers).filter(|_| to != Value::ZERO) {
        machine.store(to.plus(index * scalar.bytes()), scalar, Value::plain(number))?;
    }
    Ok(())
}

fn give_format(machine: &mut Machine, to: Value, format: TexelFormat) -> Answer {
    let [x, y, z, w] =
        [0, 1, 2, 3].map(|channel| u64::from(channel < format.channels) * 8 * format.channel_bytes);
    give_all(machine, to, Scalar::I32, &[x, y, z, w, format.kind as u64])
}

/// A copy's end at a corner of an array, whose first coordinate counts bytes.
pub fn array_end(machine: &mut Machine, id: BufferId, shape: &ArrayShape, corner: [u64; 3]) -> End {
    let [x, y, z] = corner;
    let row = z.saturating_mul(shape.rows()).saturating_add(y);
    let offset = row.saturating_mul(shape.row_bytes()).saturating_add(x).min(u64::from(u32::MAX) << 6);
    let pointer = Value { bits: machine.ledger[id].address + offset, tag: Tag::pointer(Sort::OwnPitch, id) };
    let pitch =
        Value { bits: shape.row_bytes(), tag: machine.ledger.provenance.pitch_tag(shape.row_bytes()) };
    End { pitch, slice_rows: shape.rows(), corner: Some(corner), ..end_at(machine, pointer, None) }
}

/// The two coordinates follow the array.
fn corner_end(machine: &mut Machine, call: &Call<'_>, index: usize) -> Answer<End> {
    let (id, array) = array_at(machine, call.value(index), call.name())?;
    Ok(array_end(machine, id, &array.shape, [call.bits(index + 1), call.bits(index + 2), 0]))
}

/// A single row may come without a pitch.
fn dense_if_one_row(end: End, shape: &Shape) -> End {
    if shape.rows == 1 && end.pitch == Value::ZERO { End { pitch: shape.width, ..end } } else { end }
}
