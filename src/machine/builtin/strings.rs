//! The parts of `string.h` that work on many bytes at once. The library writes the rest in C.

use super::figures::{Figure, Text};
use super::heap::add_allocation;
use super::printed::check_room;
use super::{BuiltIn, Call};
use crate::backend::CopyKind;
use crate::ledger::event::{CallStart, EmptyFill, Purpose, TransferEnd, Transferred};
use crate::ledger::scalar::Scalar;
use crate::ledger::{Buffer, ElementId, End, Home, Shape, Sort, Supply, Tag, Touch, Transfer, Value};
use crate::machine::access::Landing;
use crate::machine::{Halt, Machine, Result, cost};

/// A long fill stops this often to mind the limits.
const REPEAT_BYTES: u64 = 16 << 20;

pub fn named(name: &str) -> Option<BuiltIn> {
    Some(BuiltIn::Anywhere(match name {
        "memcpy" | "memmove" => |machine, call| copy(machine, call, true),
        "__copy_bytes" => |machine, call| copy(machine, call, false),
        "__repeat_bytes" => repeat,
        "memset" => set,
        "memcmp" => compare,
        "strlen" => |machine, call| {
            Ok(Value::plain(text_at(machine, call.value(0), usize::MAX, Purpose::Branch)?.len() as u64))
        },
        _ => return None,
    }))
}

/// The string at a pointer, up to `most` bytes.
pub fn text_at(machine: &mut Machine, pointer: Value, most: usize, purpose: Purpose) -> Result<Vec<u8>> {
    Ok(text_with_figures(machine, pointer, most, purpose)?.bytes)
}

pub fn text_with_figures(
    machine: &mut Machine,
    pointer: Value,
    most: usize,
    purpose: Purpose,
) -> Result<Text> {
    let mut text = Vec::new();
    let mut figures = Vec::new();
    while text.len() < most {
        let byte = machine.load(pointer.plus(text.len() as u64), Scalar::U8)?;
        if byte.tag == Tag::NOT_COMPUTED {
            return Halt::NotComputed.now();
        }
        if byte.tag.at_least(Sort::Unset) {
            machine.rely_on(byte, purpose)?;
        }
        if byte.bits == 0 {
            break;
        }
        figures.extend(Figure::behind(byte).map(|figure| (text.len(), figure)));
        text.push(byte.bits as u8);
        check_room(machine, text.len())?;
    }
    machine.charge(cost::SLOW_INSTRUCTION * text.len() as u64);
    Ok(Text { bytes: text, figures })
}

/// Stores its bytes one at a time, so that those which fit arrive even if the others do not.
pub fn store_text(machine: &mut Machine, to: Value, text: &Text) -> Result<()> {
    let mut figures = text.figures.iter().peekable();
    for (offset, &byte) in text.bytes.iter().enumerate() {
        let figure = figures.next_if(|(at, _)| *at == offset);
        let byte = figure.map_or(Value::plain(byte.into()), |(_, figure)| figure.digit());
        machine.store(to.plus(offset as u64), Scalar::U8, byte)?;
    }
    machine.charge(cost::SLOW_INSTRUCTION * text.bytes.len() as u64);
    Ok(())
}

/// A new buffer that holds these bytes, and that the program did not ask for.
pub fn literal(machine: &mut Machine, bytes: &[u8], element: Option<ElementId>) -> Result<Value> {
    let length = bytes.len() as u64;
    let address = machine.memory.fresh_address(Home::Literal, length, 16);
    let buffer = Buffer { address, bytes: length, home: Home::Literal, element, ..Buffer::default() };
    let id = add_allocation(machine, buffer, None)?;
    let (storage, usage) = machine.memory.storage(id);
    storage.reset(length, Tag::PLAIN, usage);
    storage.write(0, bytes, usage);
    Ok(machine.ledger[id].pointer(id))
}

/// The end of a copy or memset that an argument gives.
pub fn end(machine: &Machine, call: &Call<'_>, index: usize) -> End {
    end_at(machine, call.value(index), call.element(index))
}

pub fn end_at(machine: &Machine, pointer: Value, element: Option<ElementId>) -> End {
    let buffer = machine.buffer_of(pointer);
    let offset = buffer.map_or(0, |id| machine.ledger[id].offset_of(pointer.bits) as u64);
    End { pointer, element, buffer, offset, ..End::default() }
}

fn copy(machine: &mut Machine, call: &Call<'_>, may_be_short: bool) -> Result<Value> {
    let bytes = call.size(2);
    machine.rely_on(bytes, Purpose::Size)?;
    machine.announce(&CallStart);
    machine.copy_object(call.value(0), call.value(1), bytes.bits, 1)?;
    let [to, from] = [0, 1].map(|index| end(machine, call, index));
    let fits = |end: &End| {
        end.buffer.is_some_and(|id| machine.memory[id].offset_of(end.pointer.bits, bytes.bits).is_some())
    };
    // A few bytes moved between types is the usual way to read a value's bits.
    if may_be_short && bytes.bits > 16 && fits(&to) && fits(&from) {
        let supply = Supply::Copy(&from, CopyKind::Inferred);
        machine.announce(&Transferred(Transfer {
            to: &to,
            supply,
            shape: &Shape::flat(bytes),
            is_async: false,
        }));
    }
    machine.announce(&TransferEnd { destination: to.buffer, was_refused: false });
    Ok(call.value(0))
}

/// The arguments are where to, the item, its size, and how many copies.
fn repeat(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let [to, item] = [0, 1].map(|index| call.value(index));
    let size = call.bits(2);
    machine.rely_on(call.value(3), Purpose::Size)?;
    let mut bytes = size.saturating_mul(call.bits(3));
    if bytes == 0 {
        return Ok(Value::ZERO);
    }
    if let Landing::Stray(_) = machine.land(to, bytes, 1, Touch::Write)? {
        // The overrun is reported, and the copies that fit are still made.
        let buffer = machine.buffer_of(to).map(|id| &machine.ledger[id]).filter(|buffer| buffer.is_live());
        let room = buffer.map_or(0, |buffer| buffer.bytes.saturating_sub(buffer.offset_of(to.bits) as u64));
        bytes = bytes.min(room / size * size);
    }
    if size <= 16 && is_zero(machine, item, size)? {
        // Whole pages of one byte take no memory.
        machine.zero_object(to, bytes)?;
        return Ok(Value::ZERO);
    }
    let mut done = size.min(bytes);
    machine.copy_object(to, item, done, 1)?;
    while done < bytes {
        let more = done.min(bytes - done).min((REPEAT_BYTES / size).max(1) * size);
        machine.copy_object(to.plus(done), to, more, 1)?;
        done += more;
        if !machine.on_device() {
            machine.poll(call.driver)?;
        }
    }
    Ok(Value::ZERO)
}

fn is_zero(machine: &mut Machine, item: Value, size: u64) -> Result<bool> {
    for offset in 0..size {
        if machine.load(item.plus(offset), Scalar::U8)? != Value::ZERO {
            return Ok(false);
        }
    }
    Ok(true)
}

fn set(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let to = end(machine, call, 0);
    let bytes = call.size(2);
    machine.rely_on(bytes, Purpose::Size)?;
    if bytes.bits == 0 {
        if let Some(buffer) = to.buffer {
            machine.announce(&EmptyFill { buffer, value: call.value(1) });
        }
        return Ok(to.pointer);
    }
    machine.announce(&CallStart);
    if let Landing::Bytes(id, offset) = machine.land(to.pointer, bytes.bits, 1, Touch::Write)? {
        machine.fill_at(id, offset, bytes.bits, call.value(1).low_byte());
        let supply = Supply::Fill(call.value(1));
        machine.announce(&Transferred(Transfer {
            to: &to,
            supply,
            shape: &Shape::flat(bytes),
            is_async: false,
        }));
    }
    machine.announce(&TransferEnd { destination: to.buffer, was_refused: false });
    Ok(to.pointer)
}

fn compare(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    for offset in 0..call.bits(2) {
        let a = machine.load(call.value(0).plus(offset), Scalar::U8)?;
        let b = machine.load(call.value(1).plus(offset), Scalar::U8)?;
        // The padding of two copies of one struct is equally unwritten, and harmless.
        let tag = a.tag.max(b.tag);
        if a.bits != b.bits || matches!(tag.sort(), Sort::Explained | Sort::NotComputed) {
            return Ok(Value {
                bits: a.bits.wrapping_sub(b.bits),
                tag: if tag.is_defined() { Tag::PLAIN } else { tag },
            });
        }
        machine.charge(cost::SLOW_INSTRUCTION);
        if offset % (1 << 16) == 0 && !machine.on_device() {
            machine.poll(call.driver)?;
        }
    }
    Ok(Value::ZERO)
}
