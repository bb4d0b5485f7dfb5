//! Copies and memsets, in one, two and three dimensions, and the rules by which each makes the host wait.

use super::streams::{self, wait_for_stream};
use super::{Answer, Call, Failure, Function, add_use, fail, give, require};
use crate::backend::CopyKind;
use crate::ledger::event::{
    Action, EmptyFill, Handed, HostUse, NoSymbol, Purpose, TransferEnd, TransferStart, Transferred,
};
use crate::ledger::managed::{Mover, Residence};
use crate::ledger::outcome::{self, Outcome};
use crate::ledger::scalar::Scalar;
use crate::ledger::{
    BufferId, End, Home, Request, Shape, Sort, Supply, Tag, Touch, Touches, Transfer, Value, status,
};
use crate::machine::builtin::strings::{end, end_at};
use crate::machine::driver::CardWork;
use crate::machine::memory::Manner;
use crate::machine::{Machine, cost};
use crate::memory::HostFlags;

/// `cudaHostRegisterReadOnly`.
const READ_ONLY: HostFlags = HostFlags(8);

pub fn function(name: &str) -> Option<Function> {
    Some(match name.trim_end_matches("Async") {
        "cudaMemcpy" => |machine, call| {
            let (to, from) = (end(machine, call, 0), end(machine, call, 1));
            copy(machine, call, &to, &from, &Shape::flat(call.size(2)), call.bits(3), 4)
        },
        "cudaMemcpy2D" => |machine, call| {
            let shape = rows(call, 4, 1);
            let to = pitched_end(machine, call, 0, shape.rows);
            let from = pitched_end(machine, call, 2, shape.rows);
            copy(machine, call, &to, &from, &shape, call.bits(6), 7)
        },
        "cudaMemcpyToSymbol" => |machine, call| {
            let to = if call.bits(2) == 0 { End::default() } else { symbol(machine, call, 0, call.bits(3))? };
            let from = end(machine, call, 1);
            copy(machine, call, &to, &from, &Shape::flat(call.size(2)), call.bits(4), 5)
        },
        "cudaMemcpyFromSymbol" => |machine, call| {
            let to = end(machine, call, 0);
            let from =
                if call.bits(2) == 0 { End::default() } else { symbol(machine, call, 1, call.bits(3))? };
            copy(machine, call, &to, &from, &Shape::flat(call.size(2)), call.bits(4), 5)
        },
        "cudaMemset" => {
            |machine, call| set(machine, call, &end(machine, call, 0), 1, &Shape::flat(call.size(2)), 3)
        }
        "cudaMemset2D" => |machine, call| {
            set(machine, call, &pitched_end(machine, call, 0, call.bits(4)), 2, &rows(call, 3, 1), 5)
        },
        "cudaMemset3D" => |machine, call| {
            set(
                machine,
                call,
                &pitched_end(machine, call, 0, call.bits(2)),
                3,
                &rows(call, 4, call.bits(6)),
                7,
            )
        },
        "cudaGetSymbolAddress" => |machine, call| {
            let pointer = symbol(machine, call, 1, 0)?.pointer;
            give(machine, call, 0, Scalar::U64, pointer)
        },
        "cudaGetSymbolSize" => |machine, call| {
            let bytes = symbol(machine, call, 1, 0)?.buffer.map_or(0, |id| machine.ledger[id].bytes);
            give(machine, call, 0, Scalar::U64, Value { bits: bytes, tag: Tag::new(Sort::Bytes, 0) })
        },
        _ => return None,
    })
}

/// The pitch follows the pointer.
pub fn pitched_end(machine: &Machine, call: &Call<'_>, index: usize, slice_rows: u64) -> End {
    End { pitch: call.value(index + 1), slice_rows, ..end(machine, call, index) }
}

/// The height follows the width.
pub fn rows(call: &Call<'_>, index: usize, slices: u64) -> Shape {
    Shape { width: call.size(index), rows: call.bits(index + 1), slices, is_pitched: true }
}

fn symbol(machine: &mut Machine, call: &Call<'_>, index: usize, offset: u64) -> Answer<End> {
    let given = call.value(index);
    let Some(id) = given.tag.buffer().filter(|&id| {
        matches!(machine.ledger[id].home, Home::Symbol | Home::Managed)
            && machine.ledger[id].address == given.bits
    }) else {
        machine.announce(&NoSymbol { call: call.name(), destination: call.value(0).tag.buffer() });
        return fail(status::INVALID_SYMBOL);
    };
    Ok(end_at(
        machine,
        Value { bits: given.bits.wrapping_add(offset), tag: Tag::pointer(Sort::Alias, id) },
        call.element(index),
    ))
}

/// Settles what becomes of a transfer, and says whether to carry it out.
fn passes(machine: &mut Machine, transfer: Transfer<'_>) -> Answer<bool> {
    let Transfer { to, supply, shape, .. } = transfer;
    let cause = machine.rely_on(shape.width, Purpose::Size)?;
    if shape.bytes() == 0 {
        if let (Supply::Fill(value), Some(buffer)) = (supply, to.buffer) {
            machine.announce(&EmptyFill { buffer, value });
        }
        return Ok(false);
    }
    let cause = cause.or(machine.rely_on(to.pitch, Purpose::Size)?);
    let outcome = outcome_of_ends(machine, transfer)?.unwrap_or_else(|| {
        machine.announce(&TransferStart { transfer, cause });
        outcome::of_transfer(&machine.ledger, &transfer)
    });
    if outcome == Outcome::Succeeds {
        machine.charge(cost::EVENT * shape.total_rows());
        return Ok(true);
    }
    machine.announce(&TransferEnd { destination: to.buffer, was_refused: true });
    if let Outcome::Fails(status) = outcome { fail(status) } else { Ok(false) }
}

/// `None` when each end lies in a live buffer.
fn outcome_of_ends(machine: &mut Machine, transfer: Transfer<'_>) -> Answer<Option<Outcome>> {
    let source = transfer.supply.source();
    for end in source.into_iter().chain([transfer.to]) {
        let touch = if transfer.writes(end) { Touch::Write } else { Touch::Read };
        let action = Action::Transfer { is_copy: source.is_some(), touch, bytes: transfer.shape.bytes() };
        let Some(buffer) = end.buffer else {
            machine.unresolved(end.pointer, action)?;
            return Ok(Some(Outcome::Fails(status::INVALID_VALUE)));
        };
        if !machine.ledger[buffer].is_live() {
            machine.announce(&Handed {
                buffer,
                offset: end.offset as i64,
                bytes: transfer.shape.width.bits,
                action,
            });
            return Ok(Some(outcome::of_released_argument(&machine.ledger[buffer])));
        }
    }
    Ok(None)
}

fn is_async(call: &Call<'_>) -> bool {
    call.name().ends_with("Async")
}

fn finish(machine: &mut Machine, transfer: Transfer<'_>) {
    if let Some(id) = transfer.to.buffer.filter(|&id| machine.ledger[id].home == Home::Managed) {
        let bytes = transfer.to.offset..transfer.to.offset + transfer.shape.extent(transfer.to);
        machine.demand_pages(id, &bytes, Mover::Transfer, Residence::Device, Touch::Write);
    }
    machine.announce(&Transferred(transfer));
    machine.announce(&TransferEnd { destination: transfer.to.buffer, was_refused: false });
}

/// `kind` is a `cudaMemcpyKind`, and `stream` the index of that argument.
pub fn copy(
    machine: &mut Machine,
    call: &mut Call<'_>,
    to: &End,
    from: &End,
    shape: &Shape,
    kind: u64,
    stream: usize,
) -> Answer {
    const KINDS: [CopyKind; 5] = [
        CopyKind::HostToHost,
        CopyKind::HostToDevice,
        CopyKind::DeviceToHost,
        CopyKind::DeviceToDevice,
        CopyKind::Inferred,
    ];
    let Some(&claimed) = KINDS.get(kind as usize) else {
        return if shape.bytes() == 0 { Ok(()) } else { fail(status::INVALID_DIRECTION) };
    };
    call.request = Request::Copy(*shape, claimed);
    let stream = streams::stream(machine, call, stream)?;
    let is_async = is_async(call);
    let transfer = Transfer { to, supply: Supply::Copy(from, claimed), shape, is_async };
    if shape.bytes() == 0 || contradicts_call(call.name(), &transfer, claimed) {
        // For its finding only.
        if let Err(stop @ Failure::Stop(_)) = passes(machine, transfer) {
            return Err(stop);
        }
        return if shape.bytes() == 0 { Ok(()) } else { fail(status::INVALID_DIRECTION) };
    }
    let home = |end: &End| end.buffer.map_or(Home::Heap, |id| machine.ledger[id].home);
    let (is_upload, completes) = match (home(from), home(to)) {
        // A pageable upload waits for its stream, but not for itself.
        (_, target) if target.is_on_device() && machine.ledger.is_pageable(from) => (true, false),
        (source, target) if source.is_on_device() && target.is_on_device() => (false, false),
        (source, target)
            if [source, target].iter().all(|&home| home == Home::Pinned || home.is_pageable()) =>
        {
            (false, true)
        }
        _ => (false, !is_async || machine.ledger.is_pageable(from) || machine.ledger.is_pageable(to)),
    };
    if machine.ledger.fault.is_some() && (completes || is_upload && !is_async) {
        return wait_for_stream(machine, stream);
    }
    let (true, Some(destination), Some(source)) = (passes(machine, transfer)?, to.buffer, from.buffer) else {
        return if completes { wait_for_stream(machine, stream) } else { Ok(()) };
    };
    require(!machine.ledger[source].home.is_on_device() || !is_read_only(machine, destination, to.offset))?;
    if is_upload && !is_async {
        wait_for_stream(machine, stream)?;
    }
    let turn = machine.ledger.streams.enqueue(stream);
    if is_upload {
        // Its source is staged at once, and is free again when the call returns.
        let range = from.offset..from.offset + shape.extent(from);
        machine.announce(&HostUse { buffer: source, range, touch: Touch::Read });
    } else {
        add_use(
            machine,
            source,
            &turn,
            call.name().into(),
            Touches::only(Touch::Read, shape.ranges(from)),
            None,
        );
    }
    add_use(
        machine,
        destination,
        &turn,
        call.name().into(),
        Touches::only(Touch::Write, shape.ranges(to)),
        None,
    );

    let real = is_async.then(|| machine.ledger.streams[stream].real);
    machine.mirror(call.driver, &CardWork::Transfer(transfer, real))?;
    let stamp = machine.mark(Tag::PLAIN, Manner::Write);
    for (to_offset, from_offset) in shape.row_offsets(to).zip(shape.row_offsets(from)) {
        machine.memory.copy((destination, to_offset), (source, from_offset), shape.width.bits, stamp);
    }
    machine.mirror(call.driver, &CardWork::CompareCopy(destination, &shape.ranges(to)))?;
    finish(machine, transfer);
    if completes { wait_for_stream(machine, stream) } else { Ok(()) }
}

/// Symbols and arrays are on the device, so a copy that calls one host memory is refused whatever its other end is.
fn contradicts_call(call: &str, transfer: &Transfer<'_>, claimed: CopyKind) -> bool {
    let Some([claims_from, claims_to]) = outcome::claimed_on_device(claimed) else { return false };
    let is_from_array = transfer.supply.source().is_some_and(|from| from.corner.is_some());
    !claims_to && (call.contains("ToSymbol") || transfer.to.corner.is_some())
        || !claims_from && (call.contains("FromSymbol") || is_from_array)
}

fn is_read_only(machine: &Machine, id: BufferId, offset: u64) -> bool {
    machine.ledger[id].registration_at(offset).is_some_and(|own| own.flags.contains(READ_ONLY))
}

/// `value` and `stream` are the indices of those arguments.
fn set(
    machine: &mut Machine,
    call: &mut Call<'_>,
    to: &End,
    value: usize,
    shape: &Shape,
    stream: usize,
) -> Answer {
    call.request = Request::Fill(*shape, call.bits(value) as i32);
    let stream = streams::stream(machine, call, stream)?;
    let transfer = Transfer { to, supply: Supply::Fill(call.value(value)), shape, is_async: is_async(call) };
    let (true, Some(id)) = (passes(machine, transfer)?, to.buffer) else { return Ok(()) };
    require(!is_read_only(machine, id, to.offset))?;
    let turn = machine.ledger.streams.enqueue(stream);
    add_use(machine, id, &turn, call.name().into(), Touches::only(Touch::Write, shape.ranges(to)), None);
    for offset in shape.row_offsets(to) {
        machine.fill_at(id, offset, shape.width.bits, call.value(value).low_byte());
    }
    machine.mirror(call.driver, &CardWork::Transfer(transfer, Some(machine.ledger.streams[stream].real)))?;
    finish(machine, transfer);
    // Only a memset of page-locked host memory makes the host wait.
    let waits = !transfer.is_async && !machine.ledger[id].home.is_on_device();
    if waits { wait_for_stream(machine, stream) } else { Ok(()) }
}
