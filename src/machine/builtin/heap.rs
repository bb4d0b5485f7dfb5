//! `malloc`, `new` and their kin.

use super::{BuiltIn, Call};
use crate::ledger::event::{Action, Allocated, Death, HostUse, PastLast, Purpose, Release};
use crate::ledger::scalar::Scalar;
use crate::ledger::{
    Allocator, Buffer, BufferId, Cause, Home, Origin, Released, Releaser, Sort, Tag, Touch, Value, outcome,
};
use crate::machine::{Machine, Result, cost, limits};

const PAGE_BYTES: u64 = 4096;

pub fn named(name: &str) -> Option<BuiltIn> {
    Some(BuiltIn::Anywhere(match name {
        "malloc" => |machine, call| allocate(machine, call, Allocator::Malloc, call.value(0), 16),
        "aligned_alloc" | "memalign" => {
            |machine, call| allocate(machine, call, Allocator::AlignedAlloc, call.value(1), call.bits(0))
        }
        "calloc" => |machine, call| zeroed(machine, call, Allocator::Calloc),
        "realloc" => reallocate,
        "posix_memalign" => aligned_into,
        "__new" => |machine, call| {
            let pointer = allocate(machine, call, Allocator::New, call.value(0), 16)?;
            or_throw(machine, pointer)
        },
        "__new_array" => |machine, call| {
            let pointer = allocate(machine, call, Allocator::NewArray, call.value(0), 16)?;
            or_throw(machine, pointer)
        },
        "__new_or_null" => |machine, call| allocate(machine, call, Allocator::New, call.value(0), 16),
        "__new_array_or_null" => {
            |machine, call| allocate(machine, call, Allocator::NewArray, call.value(0), 16)
        }
        "__new_record" => library_storage,
        "__new_storage" => |machine, call| {
            refuse_replaced_new(machine, call)?;
            library_storage(machine, call)
        },
        "__refuse_replaced_new" => refuse_replaced_new,
        "__past_last" => |machine, _| {
            machine.announce(&PastLast);
            Ok(Value::ZERO)
        },
        "__largest_allocation" => |_, _| Ok(Value::plain(limits::HOST_BYTES)),
        "mmap" => map_pages,
        "munmap" => unmap_pages,
        "free" => |machine, call| release(machine, call.value(0), Releaser::Free),
        "__delete" => |machine, call| release(machine, call.value(0), Releaser::Delete),
        "__delete_array" => |machine, call| release(machine, call.value(0), Releaser::DeleteArray),
        "__delete_storage" => |machine, call| release(machine, call.value(0), Releaser::Container),
        _ => return None,
    }))
}

/// Adds an allocation made at the running place. `cause` is the mistake behind its size.
pub fn add_allocation(machine: &mut Machine, buffer: Buffer, cause: Option<Cause>) -> Result<BufferId> {
    machine.check_buffer_count()?;
    let buffer = Buffer { span: machine.span(), step: machine.host.steps.saturating_sub(1), ..buffer };
    let id = machine.ledger.buffers.add(buffer);
    machine.memory.renew(id, &machine.ledger[id], Tag::pointer(Sort::Unwritten, id));
    machine.charge(cost::CUDA_CALL / 2);
    machine.announce(&Allocated { buffer: id, cause });
    machine.await_callers_name(id);
    Ok(id)
}

/// The null pointer of an allocation that failed, because of `cause` if there is one.
pub fn failed_allocation(machine: &mut Machine, cause: Option<Cause>) -> Value {
    machine.ledger.failed_allocation = machine.span().written();
    Value { bits: 0, tag: Tag::explained_by(cause) }
}

/// The buffer that a release may free or, if there is none, the mistake behind that.
pub fn ask_to_release(
    machine: &mut Machine,
    pointer: Value,
    by: Releaser,
) -> Result<std::result::Result<BufferId, Option<Cause>>> {
    let Some(buffer) = machine.buffer_of(pointer) else {
        return machine.unresolved(pointer, Action::Release(by)).map(Err);
    };
    let release = Release { buffer, pointer, by };
    let cause = machine.announce(&release);
    Ok(if outcome::accepts_release(&machine.ledger, &release) { Ok(buffer) } else { Err(cause) })
}

pub fn free(machine: &mut Machine, id: BufferId, by: Releaser) {
    let released = Released { by, span: machine.span() };
    machine.ledger.buffers.release(id, released);
    machine.memory.follow(id, &machine.ledger[id]);
    // One of the first small buffers keeps its bytes, for the picture.
    if machine.ledger[id].bytes > 1 << 16 || id.0 > 4096 {
        let (storage, usage) = machine.memory.storage(id);
        storage.discard(usage);
    }
}

fn allocate(
    machine: &mut Machine,
    call: &Call<'_>,
    by: Allocator,
    bytes: Value,
    align: u64,
) -> Result<Value> {
    let cause = machine.rely_on(bytes, Purpose::Size)?;
    let (home, most) = if machine.on_device() {
        let (heap_bytes, is_as_on_card) = machine.process.cuda.use_device_heap();
        if !is_as_on_card {
            machine.doubt_kernel();
        }
        (Home::Device, heap_bytes.min(limits::HOST_BYTES))
    } else {
        (Home::Heap, limits::HOST_BYTES)
    };
    if bytes.bits > most || !align.is_power_of_two() || align > 1 << 30 {
        return Ok(failed_allocation(machine, cause));
    }
    let buffer = Buffer {
        address: machine.memory.fresh_address(home, bytes.bits, align),
        bytes: bytes.bits,
        home,
        origin: Origin::Allocation { by, label: call.site.result_label.clone() },
        element: call.site.result_element,
        ..Buffer::default()
    };
    let id = add_allocation(machine, buffer, cause)?;
    Ok(machine.ledger[id].pointer(id))
}

fn zeroed(machine: &mut Machine, call: &Call<'_>, by: Allocator) -> Result<Value> {
    let count = call.value(0);
    let size = call.value(1);
    let bytes = Value { bits: count.bits.saturating_mul(size.bits), tag: count.tag.max(size.tag) };
    let pointer = allocate(machine, call, by, bytes, 16)?;
    if let Some(id) = pointer.tag.buffer() {
        machine.fill_at(id, 0, bytes.bits, Value::ZERO);
    }
    Ok(pointer)
}

/// A real library would allocate through the program's version, and in other sizes than this one does.
fn refuse_replaced_new(machine: &mut Machine, _: &mut Call<'_>) -> Result<Value> {
    if machine.program.replaces_new {
        return machine.problem(
            "Not supported: a container or a shared pointer, in a program that replaces the global `operator new`.",
        );
    }
    Ok(Value::ZERO)
}

fn library_storage(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let pointer = zeroed(machine, call, Allocator::Container)?;
    or_throw(machine, pointer)
}

fn reallocate(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let old = call.value(0);
    let new = allocate(machine, call, Allocator::Realloc, call.value(1), 16)?;
    if new.bits != 0 {
        if let Some(id) = machine
            .buffer_of(old)
            .filter(|&id| machine.ledger[id].is_live() && machine.ledger[id].address == old.bits)
        {
            machine.copy_object(new, old, call.bits(1).min(machine.ledger[id].bytes), 1)?;
        }
        release(machine, old, Releaser::Free)?;
    }
    Ok(new)
}

fn aligned_into(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    const NO_MEMORY: i64 = 12;
    let pointer = allocate(machine, call, Allocator::PosixMemalign, call.value(2), call.bits(1))?;
    machine.store(call.value(0), Scalar::U64, pointer)?;
    Ok(Value::int(if pointer.bits == 0 { NO_MEMORY } else { 0 }))
}

/// The arguments are `mmap`'s: a wish for the address, the length, the protection and the flags.
fn map_pages(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    const READ_AND_WRITE: u64 = 3;
    const MAP_ANONYMOUS: u64 = 0x20;
    const MAP_FAILED: i64 = -1;
    if call.bits(3) & MAP_ANONYMOUS == 0 || call.bits(2) != READ_AND_WRITE {
        return machine.problem("Not supported: `mmap` of anything but anonymous memory to read and write.");
    }
    if call.bits(1) == 0 {
        return Ok(Value::int(MAP_FAILED));
    }
    let bytes = Value { bits: call.bits(1).div_ceil(PAGE_BYTES).saturating_mul(PAGE_BYTES), ..call.value(1) };
    let pointer = allocate(machine, call, Allocator::AlignedAlloc, bytes, PAGE_BYTES)?;
    let Some(id) = pointer.tag.buffer() else { return Ok(Value::int(MAP_FAILED)) };
    machine.fill_at(id, 0, bytes.bits, Value::ZERO);
    Ok(pointer)
}

fn unmap_pages(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let mapped = machine.buffer_of(call.value(0)).map(|id| &machine.ledger[id]);
    let is_part = |buffer: &Buffer| {
        buffer.address != call.bits(0) || buffer.bytes.saturating_sub(call.bits(1)) >= PAGE_BYTES
    };
    if mapped.is_some_and(is_part) {
        machine.note(
            "This unmaps a part of a mapping. The model keeps all of it, so a later use is not noticed.",
        );
        return Ok(Value::ZERO);
    }
    release(machine, call.value(0), Releaser::Free)
}

fn or_throw(machine: &mut Machine, pointer: Value) -> Result<Value> {
    // In a kernel, `new` gives null.
    if pointer.bits != 0 || machine.on_device() {
        return Ok(pointer);
    }
    machine.die(Death::Uncaught("std::bad_alloc".into()), pointer.tag.cause())
}

fn release(machine: &mut Machine, pointer: Value, by: Releaser) -> Result<Value> {
    if pointer.bits == 0 && pointer.tag.is_defined() {
        return Ok(Value::ZERO);
    }
    match ask_to_release(machine, pointer, by)? {
        Ok(id) => {
            if !machine.on_device() {
                machine.announce(&HostUse {
                    buffer: id,
                    range: 0..machine.ledger[id].bytes,
                    touch: Touch::Write,
                });
            }
            free(machine, id, by);
        }
        Err(cause) => match machine.buffer_of(pointer).map(|id| &machine.ledger[id]) {
            // `free` and `delete` share one heap, so mixing them up goes unnoticed.
            Some(buffer)
                if buffer.home == Home::Heap && buffer.is_live() && buffer.address == pointer.bits => {}
            Some(buffer) if buffer.home.is_pageable() => return machine.die(Death::CorruptHeap, cause),
            None if pointer.bits == 0 => {}
            _ => return machine.die(Death::SegmentationFault, cause),
        },
    }
    Ok(Value::ZERO)
}
