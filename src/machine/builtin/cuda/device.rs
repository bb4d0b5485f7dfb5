//! The device, its properties and peers, and the last error.

use super::allocate::{free_allocation, unlock};
use super::settings::Settings;
use super::streams::{self, wait_for_device};
use super::{Answer, Call, Function, fail, give_number, host_function, require, textures};
use crate::ledger::event::Purpose;
use crate::ledger::scalar::Scalar;
use crate::ledger::{Allocator, BufferId, Home, Releaser, Request, Tag, Value, status};
use crate::machine::builtin::strings::{literal, text_at};
use crate::machine::{Machine, Result, builtin, cost};

/// The library's `CUDART_VERSION`.
const RUNTIME_VERSION: u64 = 13_000;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cudaGetLastError" => {
            |machine, call| last_error(call, std::mem::take(&mut machine.process.cuda.last_error))
        }
        "cudaPeekAtLastError" => |machine, call| last_error(call, machine.process.cuda.last_error),
        "cudaGetDeviceCount" => |machine, call| give_number(machine, call, 0, Scalar::I32, 1),
        "cudaGetDevice" => |machine, call| give_number(machine, call, 0, Scalar::I32, 0),
        "cudaSetDevice" => |_, call| only_device(call, 0),
        // The library does the rest, and says whether the other arguments are valid.
        "cudaGetDeviceProperties" | "cudaDeviceGetAttribute" | "cudaMemcpyPeer" => {
            |_, call| only_device(call, 0).and(require(call.bits(1) != 0))
        }
        "cudaDeviceCanAccessPeer" => |machine, call| {
            only_device(call, 1).and(only_device(call, 2))?;
            give_number(machine, call, 0, Scalar::I32, 0)
        },
        "cudaDeviceEnablePeerAccess" => |_, call| only_device(call, 0).and(fail(status::PEER_UNSUPPORTED)),
        "cudaDeviceDisablePeerAccess" => |_, call| only_device(call, 0).and(fail(status::PEER_NOT_ENABLED)),
        "cudaRuntimeGetVersion" => {
            |machine, call| give_number(machine, call, 0, Scalar::I32, RUNTIME_VERSION)
        }
        "cudaDriverGetVersion" => |machine, call| {
            give_number(machine, call, 0, Scalar::I32, machine.ledger.device.info.driver_cuda_version.into())
        },
        "cudaDeviceReset" | "cudaThreadExit" => reset,
        _ => return None,
    })
}

/// Helpers of the library, which are no calls of the runtime.
pub fn query(name: &str) -> Option<builtin::Function> {
    Some(match name {
        "cudaGetErrorName" => |machine, call| text(machine, &status::name(call.bits(0) as u32)),
        "cudaGetErrorString" => |machine, call| text(machine, &status::sentence(call.bits(0) as u32)),
        "device_name" => |machine, _| text(machine, &machine.ledger.device.info.name.clone()),
        "device_bytes" => |machine, _| Ok(Value::plain(machine.ledger.device.total_bytes())),
        "kernel_threads" => |machine, call| {
            let bound = machine
                .routine_at(call.value(0))
                .and_then(|kernel| machine.program.routines[kernel].most_threads);
            Ok(Value::plain(
                bound.unwrap_or(u64::MAX).min(machine.ledger.device.info.max_threads_per_block.into()),
            ))
        },
        "kernel_shared_bytes" => |machine, call| Ok(Value::plain(own_shared_bytes(machine, call))),
        "kernel_dynamic_shared_bytes" => |machine, call| {
            let raised = machine
                .routine_at(call.value(0))
                .and_then(|kernel| machine.process.cuda.settings.shared_limit(kernel));
            let usual = u64::from(machine.ledger.device.info.shared_bytes_per_block);
            Ok(Value::plain(raised.unwrap_or(usual.saturating_sub(own_shared_bytes(machine, call)))))
        },
        "not_computed" => |_, _| Ok(Value { bits: 0, tag: Tag::NOT_COMPUTED }),
        "fault_in_flight" => |machine, _| {
            Ok(Value::plain(machine.ledger.fault.map_or(status::SUCCESS, |fault| fault.status).into()))
        },
        "end_host_function" => host_function::end,
        "device_attribute" => |machine, call| {
            let name = text_at(machine, call.value(0), 256, Purpose::Branch)?;
            Ok(Value::int(machine.ledger.device.attribute(&String::from_utf8_lossy(&name)).unwrap_or(0)))
        },
        _ => return None,
    })
}

/// The bytes of the `__shared__` variables of the kernel in the first argument.
fn own_shared_bytes(machine: &Machine, call: &Call<'_>) -> u64 {
    machine.routine_at(call.value(0)).map_or(0, |kernel| machine.program.static_shared_bytes(kernel))
}

fn last_error(call: &mut Call<'_>, status: u32) -> Answer {
    call.request = Request::LastError;
    if status == status::SUCCESS { Ok(()) } else { fail(status) }
}

fn only_device(call: &Call<'_>, index: usize) -> Answer {
    if call.bits(index) == 0 { Ok(()) } else { fail(status::INVALID_DEVICE) }
}

fn text(machine: &mut Machine, text: &str) -> Result<Value> {
    literal(machine, format!("{text}\0").as_bytes(), None)
}

/// Releases all that the runtime holds, but for what `cudaMallocAsync` gave. A fault outlasts it, as only a new process clears one.
fn reset(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    if wait_for_device(machine).is_err() {
        return Ok(());
    }
    machine.process.cuda.settings = Settings::default();
    machine.process.cuda.events.iter_mut().for_each(|event| event.is_live = false);
    for stream in machine.ledger.streams.own() {
        streams::destroy(machine, call, stream)?;
    }
    for handle in machine.ledger.textures.objects.keys().copied().collect::<Vec<_>>() {
        textures::destroy(machine, call, handle)?;
    }
    machine.charge(machine.ledger.buffers.count() as u64 * cost::STEP);
    for id in (0..machine.ledger.buffers.count() as u32).map(BufferId) {
        while let Some(registration) = machine.ledger[id].registrations.pop() {
            unlock(machine, &registration, call)?;
        }
        let buffer = &machine.ledger[id];
        let is_ours = matches!(buffer.home, Home::Device | Home::Pinned | Home::Managed);
        if is_ours
            && buffer.is_live()
            && buffer.allocator().is_some_and(|by| by != Allocator::CudaMallocAsync)
        {
            free_allocation(machine, id, Releaser::CudaDeviceReset, call)?;
        }
    }
    Ok(())
}
