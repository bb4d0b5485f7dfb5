//! Device, pinned, managed and registered memory.

use super::streams::{self, wait_for_device};
use super::{Answer, Call, Function, add_use, fail, give, give_number, offer, require};
use crate::backend::DriverError;
use crate::ledger::event::{Action, AliasAsked, Handed, HostUse, Purpose, Register, Unregister};
use crate::ledger::scalar::Scalar;
use crate::ledger::{
    Allocator, Buffer, BufferId, Cause, Home, Origin, Registration, Releaser, Request, Rows, Sort, StreamId,
    Tag, Touch, Touches, Value, status,
};
use crate::machine::builtin::heap;
use crate::machine::{Machine, limits};
use crate::memory::{Address, HostFlags};

const ATTACH_GLOBAL: u64 = 1;
const ATTACH_HOST: u64 = 2;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cudaMalloc" => |machine, call| linear(machine, call, Allocator::CudaMalloc, Home::Device),
        "cudaMallocAsync" => |machine, call| {
            streams::stream(machine, call, 2)?;
            linear(machine, call, Allocator::CudaMallocAsync, Home::Device)
        },
        "cudaMallocManaged" => |machine, call| {
            require(matches!(call.bits(2), ATTACH_GLOBAL | ATTACH_HOST))?;
            linear(machine, call, Allocator::CudaMallocManaged, Home::Managed).and(require(call.bits(1) > 0))
        },
        "cudaMallocHost" => |machine, call| linear(machine, call, Allocator::CudaMallocHost, Home::Pinned),
        "cudaHostAlloc" => |machine, call| linear(machine, call, Allocator::CudaHostAlloc, Home::Pinned),
        "cudaMallocPitch" => |machine, call| pitched(machine, call, Allocator::CudaMallocPitch),
        "cudaMalloc3D" => |machine, call| pitched(machine, call, Allocator::CudaMalloc3D),
        "cudaFree" => |machine, call| release(machine, call, Releaser::CudaFree, None),
        "cudaFreeAsync" => |machine, call| {
            let stream = streams::stream(machine, call, 1)?;
            release(machine, call, Releaser::CudaFree, Some(stream))
        },
        "cudaFreeHost" => |machine, call| release(machine, call, Releaser::CudaFreeHost, None),
        "cudaFreeArray" => |machine, call| release(machine, call, Releaser::CudaFreeArray, None),
        "cudaHostRegister" => register,
        "cudaHostUnregister" => unregister,
        "cudaHostGetDevicePointer" => device_pointer,
        "cudaHostGetFlags" => host_flags,
        "cudaPointerGetAttributes" => attributes,
        "cudaMemGetInfo" => memory_info,
        _ => return None,
    })
}

/// What an allocator is asked for.
#[derive(Clone, Copy)]
struct Order {
    by: Allocator,
    home: Home,
    bytes: u64,
    rows: Option<Rows>,
    flags: HostFlags,
    cause: Option<Cause>,
}

fn linear(machine: &mut Machine, call: &mut Call<'_>, by: Allocator, home: Home) -> Answer {
    let flags = HostFlags(if home == Home::Pinned { call.bits(2) as u32 } else { 0 });
    call.request = Request::Allocate { bytes: call.bits(1), flags };
    let cause = machine.rely_on(call.value(1), Purpose::Size)?;
    allocate(machine, call, Order { by, home, bytes: call.bits(1), rows: None, flags, cause }).map(drop)
}

fn pitched(machine: &mut Machine, call: &mut Call<'_>, by: Allocator) -> Answer {
    let row_bytes = call.bits(2);
    let rows = call.bits(3);
    let slices = if call.values.len() > 4 { call.bits(4) } else { 1 };
    let mut cause = None;
    for &size in &call.values[2..] {
        cause = cause.or(machine.rely_on(size, Purpose::Size)?);
    }
    let pitch_bytes = row_bytes
        .checked_next_multiple_of(machine.ledger.device.info.pitch_alignment.max(1).into())
        .unwrap_or(u64::MAX);
    let bytes = pitch_bytes.saturating_mul(rows).saturating_mul(slices);
    let rows = Rows { row_bytes, pitch_bytes, rows, slices };
    call.request = Request::AllocateRows(Rows { pitch_bytes: 0, ..rows });
    // It is set even if the allocation then fails.
    give_number(machine, call, 1, Scalar::U64, pitch_bytes)?;
    let allocated = allocate(
        machine,
        call,
        Order { by, home: Home::Device, bytes, rows: Some(rows), flags: HostFlags::NONE, cause },
    )?;
    let pitch = allocated.and_then(|id| machine.ledger[id].rows).map_or(0, |rows| rows.pitch_bytes);
    call.request = Request::AllocateRows(Rows { pitch_bytes: pitch, ..rows });
    let tag = if pitch == 0 { Tag::PLAIN } else { machine.ledger.provenance.pitch_tag(pitch) };
    give(machine, call, 1, Scalar::U64, Value { bits: pitch, tag })
}

/// The buffer for an array's texels.
pub fn allocate_array(
    machine: &mut Machine,
    call: &mut Call<'_>,
    by: Allocator,
    bytes: u64,
    cause: Option<Cause>,
) -> Answer<Option<BufferId>> {
    allocate(
        machine,
        call,
        Order { by, home: Home::Device, bytes, rows: None, flags: HostFlags::NONE, cause },
    )
}

fn allocate(machine: &mut Machine, call: &mut Call<'_>, order: Order) -> Answer<Option<BufferId>> {
    give(machine, call, 0, Scalar::U64, Value::ZERO)?;
    if order.bytes == 0 {
        let null = Value { bits: 0, tag: Tag::explained_by(order.cause) };
        return give(machine, call, 0, Scalar::U64, null).map(|()| None);
    }
    let (address, pitch_bytes, is_backed) = match place(machine, call, &order) {
        Ok(placed) => placed,
        Err(error) => {
            let null = heap::failed_allocation(machine, order.cause);
            give(machine, call, 0, Scalar::U64, null)?;
            return Err(error.into());
        }
    };
    let Order { by, home, flags, cause, .. } = order;
    let rows = order.rows.map(|rows| Rows { pitch_bytes, ..rows });
    let bytes = rows.map_or(order.bytes, |rows| pitch_bytes * rows.rows * rows.slices);
    let element = machine.ledger.pointee(call.element(0));
    let label = call.site.arguments[0].label.clone().filter(|_| by != Allocator::CudaMalloc3D);
    let origin = Origin::Allocation { by, label };
    let buffer =
        Buffer { address, bytes, home, origin, rows, element, flags, is_backed, ..Buffer::default() };
    let id = heap::add_allocation(machine, buffer, cause)?;
    if home == Home::Managed {
        // Fresh managed pages are zero, and programs count on it.
        machine.fill_at(id, 0, bytes, Value::ZERO);
    }
    machine.process.cuda.device_bytes += if home == Home::Device { bytes } else { 0 };
    give(machine, call, 0, Scalar::U64, machine.ledger[id].pointer(id)).map(|()| Some(id))
}

/// The address and pitch of a new allocation, and whether the backend holds it.
fn place(machine: &mut Machine, call: &mut Call<'_>, order: &Order) -> Result<(u64, u64, bool), DriverError> {
    let &Order { home, bytes, rows, flags, .. } = order;
    let room = if home == Home::Device {
        machine.ledger.device.total_bytes().saturating_sub(machine.process.cuda.device_bytes)
    } else {
        limits::HOST_BYTES
    };
    if bytes > room && !machine.ledger.device.is_card() || bytes > limits::OBJECT_BYTES {
        return Err(DriverError::OUT_OF_MEMORY);
    }
    let answer = machine.ask(call.driver, |backend| match (home, rows) {
        (Home::Managed, _) => Err(DriverError::OUT_OF_MEMORY),
        (Home::Pinned, _) => Ok([backend.alloc_pinned(bytes, flags)?.0, 0]),
        (_, Some(rows)) => backend
            .alloc_pitched(rows.row_bytes, rows.rows * rows.slices, 4)
            .map(|(address, pitch)| [address.0, pitch]),
        (_, None) => Ok([backend.alloc_device(bytes)?.0, 0]),
    });
    match answer {
        Ok([address, pitch]) => Ok((address, pitch, true)),
        // The model needs no memory behind an address, so it can offer more than the simulator has.
        Err(DriverError::OUT_OF_MEMORY) if !machine.ledger.device.is_card() => Ok((
            machine.memory.fresh_address(Home::Device, bytes, 1 << 12),
            rows.map_or(0, |rows| rows.pitch_bytes),
            false,
        )),
        Err(error) => Err(error),
    }
}

/// With a stream, the release takes its turn there.
fn release(machine: &mut Machine, call: &mut Call<'_>, by: Releaser, stream: Option<StreamId>) -> Answer {
    let pointer = call.value(0);
    if pointer.bits == 0 && pointer.tag.is_defined() {
        return Ok(());
    }
    call.request = machine.buffer_of(pointer).map_or(Request::Other, Request::Release);
    let Ok(id) = heap::ask_to_release(machine, pointer, by)? else { return fail(status::INVALID_VALUE) };
    let all = 0..machine.ledger[id].bytes;
    match stream {
        Some(stream) => {
            let turn = machine.ledger.streams.enqueue(stream);
            add_use(
                machine,
                id,
                &turn,
                call.name().into(),
                Touches::only(Touch::Write, [all].into_iter().collect()),
                None,
            );
        }
        // `cudaFree` does not wait for the users of pooled memory.
        None if machine.ledger[id].allocator() == Some(Allocator::CudaMallocAsync) => {
            machine.announce(&HostUse { buffer: id, range: all, touch: Touch::Write });
        }
        None => wait_for_device(machine)?,
    }
    free_allocation(machine, id, by, call)
}

pub fn free_allocation(machine: &mut Machine, id: BufferId, by: Releaser, call: &mut Call<'_>) -> Answer {
    let Buffer { address, bytes, home, is_backed, .. } = machine.ledger[id];
    heap::free(machine, id, by);
    let held = &mut machine.process.cuda.device_bytes;
    *held = held.saturating_sub(if home == Home::Device { bytes } else { 0 });
    if let Some(array) = machine.ledger.textures.arrays.get(&id).and_then(|array| array.real) {
        machine.tell(call.driver, |backend| backend.destroy_array(array))?;
    }
    if is_backed {
        machine.tell(call.driver, |backend| {
            if home == Home::Pinned {
                backend.free_pinned(Address(address))
            } else {
                backend.free_device(Address(address))
            }
        })?;
    }
    Ok(())
}

pub fn unlock(machine: &mut Machine, registration: &Registration, call: &mut Call<'_>) -> Answer {
    let stand_in = Address(registration.stand_in);
    Ok(machine
        .tell(call.driver, |backend| backend.unregister(stand_in).and(backend.free_pageable(stand_in)))?)
}

/// The live buffer that an argument points into and the offset or, if there is none, the mistake behind that.
fn look_up(
    machine: &mut Machine,
    call: &Call<'_>,
    index: usize,
) -> Answer<Result<(BufferId, u64), Option<Cause>>> {
    let pointer = call.value(index);
    let action = Action::Argument(call.name());
    let Some(id) = machine.buffer_of(pointer) else { return Ok(Err(machine.unresolved(pointer, action)?)) };
    let offset = machine.ledger[id].offset_of(pointer.bits);
    if machine.ledger[id].is_live() {
        return Ok(Ok((id, offset as u64)));
    }
    Ok(Err(machine.announce(&Handed { buffer: id, offset, bytes: 1, action })))
}

fn live_buffer(machine: &mut Machine, call: &Call<'_>, index: usize) -> Answer<(BufferId, u64)> {
    look_up(machine, call, index)?.or_else(|_| fail(status::INVALID_VALUE))
}

fn register(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let bytes = call.bits(1);
    let flags = HostFlags(call.bits(2) as u32);
    call.request = Request::Register { bytes };
    machine.rely_on(call.value(1), Purpose::Size)?;
    let (id, offset) = live_buffer(machine, call, 0)?;
    machine.announce(&Register { buffer: id, offset, bytes });
    let buffer = &machine.ledger[id];
    if buffer.home.is_pageable() && buffer.locked_within(&(offset..offset.saturating_add(bytes))).is_some() {
        return fail(status::ALREADY_REGISTERED);
    }
    require(buffer.home.is_pageable() && bytes > 0 && offset <= buffer.bytes && bytes <= limits::HOST_BYTES)?;
    let range = offset..buffer.bytes.min(offset + bytes);
    let [stand_in, stand_in_alias] = machine.ask(call.driver, |backend| {
        let stand_in = backend.alloc_pageable(bytes)?;
        let alias = backend.register(stand_in, bytes, flags).and_then(|()| backend.device_pointer(stand_in));
        alias
            .map(|alias| [stand_in.0, alias.0])
            .or_else(|error| backend.free_pageable(stand_in).and(Err(error)))
    })?;
    let alias = if stand_in == stand_in_alias { call.bits(0) } else { stand_in_alias };
    let span = machine.span();
    machine.ledger[id].registrations.push(Registration {
        range,
        span,
        flags,
        stand_in,
        stand_in_alias,
        alias,
    });
    Ok(())
}

fn unregister(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let (id, offset) = live_buffer(machine, call, 0)?;
    machine.announce(&Unregister { buffer: id, offset });
    require(machine.ledger[id].home.is_pageable())?;
    let Some(index) = machine.ledger[id].registrations.iter().position(|own| own.range.start == offset)
    else {
        let is_inside = machine.ledger[id].registration_at(offset).is_some();
        return fail(if is_inside { status::INVALID_VALUE } else { status::NOT_REGISTERED });
    };
    wait_for_device(machine)?;
    let registration = machine.ledger[id].registrations.remove(index);
    unlock(machine, &registration, call)
}

/// The address by which kernels reach these bytes, if they can.
fn alias(machine: &Machine, id: BufferId, offset: u64) -> Option<Value> {
    let buffer = &machine.ledger[id];
    let registered =
        buffer.registration_at(offset).map(|own| own.alias.wrapping_add(offset - own.range.start));
    let bits = registered.or((!buffer.home.is_pageable()).then_some(buffer.address.wrapping_add(offset)))?;
    Some(Value { bits, tag: Tag::pointer(Sort::Alias, id) })
}

fn device_pointer(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let cause = match look_up(machine, call, 1)? {
        Ok((id, offset)) => {
            call.request = Request::DevicePointer(id);
            let cause = machine.announce(&AliasAsked { buffer: id, offset });
            if let Some(alias) =
                alias(machine, id, offset).filter(|_| !machine.ledger[id].home.is_on_device())
            {
                require(call.bits(2) == 0)?;
                return give(machine, call, 0, Scalar::U64, alias);
            }
            cause
        }
        Err(cause) => cause,
    };
    give(machine, call, 0, Scalar::U64, Value { bits: 0, tag: Tag::explained_by(cause) })?;
    fail(status::INVALID_VALUE)
}

fn host_flags(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let (id, offset) = live_buffer(machine, call, 1)?;
    let buffer = &machine.ledger[id];
    let pinned = (buffer.home == Home::Pinned && buffer.is_backed).then_some(buffer.address);
    let Some(address) = buffer.registration_at(offset).map(|own| own.stand_in).or(pinned) else {
        return fail(status::INVALID_VALUE);
    };
    let [flags, _] =
        machine.ask(call.driver, |backend| Ok([backend.host_flags(Address(address))?.0.into(), 0]))?;
    give_number(machine, call, 0, Scalar::U32, flags)
}

/// Fills in a `cudaPointerAttributes`: the type, the device, and the two addresses.
fn attributes(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let pointer = call.value(1);
    let holds_it =
        |buffer: &Buffer| buffer.is_live() && (buffer.offset_of(pointer.bits) as u64) < buffer.bytes;
    let found = machine.buffer_of(pointer).filter(|&id| holds_it(&machine.ledger[id]));
    let alias = found.and_then(|id| alias(machine, id, machine.ledger[id].offset_of(pointer.bits) as u64));
    let (kind, device) = match found.filter(|_| alias.is_some()).map(|id| machine.ledger[id].home) {
        None => (0, -2),
        Some(Home::Managed) => (3, 0),
        Some(home) => (1 + i64::from(home.is_on_device()), 0),
    };
    let on_device = if kind == 2 { pointer } else { alias.unwrap_or_default() };
    give(machine, call, 0, Scalar::I32, Value::int(kind))?;
    machine.store(call.value(0).plus(4), Scalar::I32, Value::int(device))?;
    machine.store(call.value(0).plus(8), Scalar::U64, on_device)?;
    Ok(machine.store(call.value(0).plus(16), Scalar::U64, if kind == 2 { Value::ZERO } else { pointer })?)
}

fn memory_info(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let total = machine.ledger.device.total_bytes();
    let free = if machine.ledger.device.is_card() {
        machine.ask(call.driver, |backend| Ok([backend.free_bytes()?, 0]))?[0]
    } else {
        total.saturating_sub(machine.process.cuda.device_bytes)
    };
    offer(machine, call, 0, Scalar::U64, free)?;
    offer(machine, call, 1, Scalar::U64, total)
}
