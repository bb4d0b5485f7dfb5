//! Streams and events. Work runs at once in the model; the ledger records what is known to have finished.

use super::{Answer, Call, Function, fail, give, give_number, offer, require};
use crate::backend::Stream;
use crate::ledger::event::Action;
use crate::ledger::scalar::{Scalar, float_bits};
use crate::ledger::{Clock, Request, StreamId, Value, status};
use crate::machine::Machine;
use crate::machine::builtin::process;
use crate::memory::size::as_index;

const STREAMS_ADDRESS: u64 = 0x5400_0000_0000;
const EVENTS_ADDRESS: u64 = 0x5410_0000_0000;
const MOST_STREAMS: usize = 4096;
const NON_BLOCKING: u64 = 1;
const DISABLE_TIMING: u64 = 2;
const INTERPROCESS: u64 = 4;
/// An H100's. The least is 0.
const GREATEST_PRIORITY: i64 = -5;

/// A `cudaEvent_t`.
#[derive(Clone)]
pub struct Marker {
    recorded: Option<Clock>,
    pub is_live: bool,
    has_timing: bool,
}

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cudaDeviceSynchronize" | "cudaThreadSynchronize" => |machine, call| {
            call.request = Request::Wait;
            wait_for_device(machine)
        },
        "cudaStreamCreate" | "cudaStreamCreateWithFlags" | "cudaStreamCreateWithPriority" => create_stream,
        "cudaStreamDestroy" => destroy_stream,
        "cudaStreamSynchronize" | "cudaStreamQuery" => |machine, call| {
            call.request = Request::Wait;
            let stream = stream(machine, call, 0)?;
            wait_for_stream(machine, stream)
        },
        "cudaStreamGetFlags" => |machine, call| {
            let stream = stream(machine, call, 0)?;
            give_number(machine, call, 1, Scalar::U32, (!machine.ledger.streams[stream].is_blocking).into())
        },
        "cudaStreamGetPriority" => |machine, call| {
            let stream = stream(machine, call, 0)?;
            give(machine, call, 1, Scalar::I32, Value::int(machine.ledger.streams[stream].priority))
        },
        "cudaDeviceGetStreamPriorityRange" => |machine, call| {
            offer(machine, call, 0, Scalar::I32, 0)?;
            offer(machine, call, 1, Scalar::I32, GREATEST_PRIORITY as u64)
        },
        "cudaStreamWaitEvent" => wait_event,
        "cudaEventCreate" | "cudaEventCreateWithFlags" => create_event,
        "cudaEventDestroy" => |machine, call| {
            event(machine, call, 0)?.is_live = false;
            Ok(())
        },
        "cudaEventRecord" | "cudaEventRecordWithFlags" => record_event,
        "cudaEventSynchronize" | "cudaEventQuery" => |machine, call| {
            call.request = Request::Wait;
            let recorded = event(machine, call, 0)?.recorded.clone();
            wait_until(machine, &recorded.unwrap_or_default())
        },
        "cudaEventElapsedTime" => elapsed_time,
        _ => return None,
    })
}

/// The index behind a handle, which must have been assigned.
fn handle(machine: &mut Machine, call: &Call<'_>, index: usize, first: u64) -> Answer<usize> {
    let handle = call.value(index);
    if !handle.tag.is_defined() {
        machine.unresolved(handle, Action::Handle)?;
        return fail(status::INVALID_HANDLE);
    }
    Ok(as_index(handle.bits.wrapping_sub(first) / 16))
}

/// The stream in an argument; the default one when the call has no such argument.
pub fn stream(machine: &mut Machine, call: &mut Call<'_>, index: usize) -> Answer<StreamId> {
    let stream = match (handle(machine, call, index, STREAMS_ADDRESS)?, call.bits(index)) {
        (_, 0 | 1) => return Ok(StreamId::DEFAULT),
        (_, 2) => StreamId::PER_THREAD,
        (stream, _) => StreamId(stream),
    };
    call.stream = Some(stream);
    if machine.ledger.streams.is_live(stream) { Ok(stream) } else { fail(status::INVALID_HANDLE) }
}

fn event<'a>(machine: &'a mut Machine, call: &Call<'_>, index: usize) -> Answer<&'a mut Marker> {
    let event = handle(machine, call, index, EVENTS_ADDRESS)?;
    let marker = machine.process.cuda.events.get_mut(event).filter(|marker| marker.is_live);
    marker.map_or_else(|| fail(status::INVALID_HANDLE), Ok)
}

pub fn wait_for_stream(machine: &mut Machine, stream: StreamId) -> Answer {
    wait_until(machine, &machine.ledger.streams.end_of(stream))
}

pub fn wait_for_device(machine: &mut Machine) -> Answer {
    wait_until(machine, &machine.ledger.streams.end_of_all())
}

/// Waiting is also when a kernel's text appears, and its fault.
fn wait_until(machine: &mut Machine, clock: &Clock) -> Answer {
    for id in machine.ledger.wait_until(clock) {
        machine.memory.follow(id, &machine.ledger[id]);
    }
    machine.output.flush_device();
    machine.ledger.fault.as_mut().map_or(Ok(()), |fault| {
        fault.has_surfaced = true;
        fail(fault.status)
    })
}

fn create_stream(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    require(call.bits(1) <= NON_BLOCKING)?;
    let is_blocking = call.bits(1) == 0;
    let priority = (call.bits(2) as i64).clamp(GREATEST_PRIORITY, 0);
    if machine.ledger.streams.next_id().0 >= MOST_STREAMS {
        return Ok(machine.past_limit(format!("The program is past the limit of {MOST_STREAMS} streams."))?);
    }
    let [real, _] = machine.ask(call.driver, |backend| Ok([backend.create_stream(!is_blocking)?.0, 0]))?;
    let stream = machine.ledger.streams.create(is_blocking, priority, Stream(real));
    call.request = Request::CreateStream { is_blocking };
    call.stream = Some(stream);
    give_number(machine, call, 0, Scalar::U64, STREAMS_ADDRESS + 16 * stream.0 as u64)
}

fn destroy_stream(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let stream = stream(machine, call, 0)?;
    if matches!(stream, StreamId::DEFAULT | StreamId::PER_THREAD) {
        return fail(status::INVALID_HANDLE);
    }
    destroy(machine, call, stream)
}

pub fn destroy(machine: &mut Machine, call: &mut Call<'_>, stream: StreamId) -> Answer {
    let real = machine.ledger.streams.destroy(stream);
    Ok(machine.tell(call.driver, |backend| backend.destroy_stream(real))?)
}

fn create_event(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let flags = call.bits(1);
    require(flags < 2 * INTERPROCESS && flags & (INTERPROCESS | DISABLE_TIMING) != INTERPROCESS)?;
    let events = &mut machine.process.cuda.events;
    let handle = EVENTS_ADDRESS + 16 * events.len() as u64;
    events.push(Marker { recorded: None, is_live: true, has_timing: flags & DISABLE_TIMING == 0 });
    give_number(machine, call, 0, Scalar::U64, handle)
}

fn record_event(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    event(machine, call, 0)?;
    let stream = stream(machine, call, 1)?;
    require(call.bits(2) == 0)?;
    let after = machine.ledger.streams.enqueue(stream).after;
    event(machine, call, 0)?.recorded = Some(after);
    Ok(())
}

fn wait_event(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let stream = stream(machine, call, 0)?;
    let recorded = event(machine, call, 1)?.recorded.clone();
    require(call.bits(2) == 0)?;
    machine.ledger.streams.wait(stream, &recorded.unwrap_or_default());
    Ok(())
}

fn elapsed_time(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    // Set even when the call fails, since programs seldom check this one and print it anyway.
    let time = process::timer(machine);
    give(machine, call, 0, Scalar::F32, Value { bits: float_bits(1.0), ..time })?;
    for index in [1, 2] {
        let Marker { recorded: Some(recorded), has_timing: true, .. } = event(machine, call, index)?.clone()
        else {
            return fail(status::INVALID_HANDLE);
        };
        if !machine.ledger.streams.finished.covers_all(&recorded) {
            machine
                .note("On a card this may fail with cudaErrorNotReady: call `cudaEventSynchronize` first.");
        }
    }
    Ok(())
}
