//! The device, its properties and flags, and the last error.

use super::{Call, Function, Outcome, fail, status};
use crate::program::diagnose::Purpose;
use crate::program::machine::{Machine, Result, Value};
use crate::program::scalar::Scalar;
use crate::program::{BufferId, Home, runtime};

/// Mapping is always on, whatever a program asks for.
const MAP_HOST: u32 = 8;
const MAX_DYNAMIC_SHARED_ATTRIBUTE: u64 = 8;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cudaGetLastError" => |machine, _| answer(std::mem::take(&mut machine.runtime.cuda.last_error)),
        "cudaPeekAtLastError" => |machine, _| answer(machine.runtime.cuda.last_error),
        "cudaGetDeviceCount" => |machine, call| machine.give_number(call, 0, Scalar::I32, 1),
        "cudaGetDevice" => |machine, call| machine.give_number(call, 0, Scalar::I32, 0),
        "cudaSetDevice" | "cudaGetDeviceProperties" | "cudaDeviceGetAttribute" => {
            |_, call| answer(if call.bits(0) == 0 { status::SUCCESS } else { status::INVALID_DEVICE })
        }
        "cudaSetDeviceFlags" => |machine, call| {
            call.detail = format!("{:#x}", call.bits(0));
            if call.bits(0) > 0xff {
                return fail(status::INVALID_VALUE);
            }
            machine.runtime.cuda.device_flags = call.bits(0) as u32;
            Ok(())
        },
        "cudaGetDeviceFlags" => |machine, call| {
            machine.give_number(call, 0, Scalar::U32, (machine.runtime.cuda.device_flags | MAP_HOST).into())
        },
        "cudaDriverGetVersion" | "cudaRuntimeGetVersion" => |machine, call| {
            machine.give_number(call, 0, Scalar::I32, machine.driver.info.driver_cuda_version.into())
        },
        "cudaDeviceReset" | "cudaThreadExit" => reset,
        "cudaFuncSetAttribute" => |machine, call| {
            let Some(routine) = machine.routine_at(call.value(0)) else {
                return fail(status::INVALID_DEVICE_FUNCTION);
            };
            if call.bits(1) == MAX_DYNAMIC_SHARED_ATTRIBUTE {
                if call.bits(2)
                    > machine.driver.attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN").unwrap_or(0) as u64
                {
                    return fail(status::INVALID_VALUE);
                }
                machine.runtime.cuda.shared_limits.insert(routine, call.bits(2));
            }
            Ok(())
        },
        // Hints, which change no byte.
        "cudaMemPrefetchAsync"
        | "cudaMemAdvise"
        | "cudaStreamAttachMemAsync"
        | "cudaDeviceSetLimit"
        | "cudaDeviceSetCacheConfig"
        | "cudaDeviceSetSharedMemConfig"
        | "cudaFuncSetCacheConfig"
        | "cudaProfilerStart"
        | "cudaProfilerStop" => |_, _| Ok(()),
        _ => return None,
    })
}

/// Helpers of the library, which are no calls of the runtime.
pub fn query(name: &str) -> Option<runtime::Function> {
    Some(match name {
        "cudaGetErrorName" => |machine, call| text(machine, &status::name(call.bits(0) as u32)),
        "cudaGetErrorString" => |machine, call| text(machine, &status::sentence(call.bits(0) as u32)),
        "device_name" => |machine, _| text(machine, &machine.driver.info.name.clone()),
        "device_bytes" => |machine, _| Ok(Value::plain(machine.driver.total_bytes())),
        "device_attribute" => |machine, call| {
            let name = machine.text_at(call.value(0), 256, Purpose::Branch)?;
            Ok(Value::int(machine.driver.attribute(&String::from_utf8_lossy(&name)).unwrap_or(0)))
        },
        _ => return None,
    })
}

fn answer(status: u32) -> Outcome {
    if status == status::SUCCESS { Ok(()) } else { fail(status) }
}

fn text(machine: &mut Machine, text: &str) -> Result<Value> {
    machine.literal(format!("{text}\0").as_bytes())
}

/// Releases all that the runtime allocated. A fault outlasts it, as only a new process clears one.
fn reset(machine: &mut Machine, call: &mut Call<'_>) -> Outcome {
    if machine.wait_for_device().is_err() {
        return Ok(());
    }
    let is_ours = |home| matches!(home, Home::Device | Home::Pinned | Home::Managed);
    let live = machine
        .memory
        .iter()
        .filter(|(_, block)| block.freed.is_none() && block.allocator().is_some() && is_ours(block.home));
    live.map(|(id, _)| id)
        .collect::<Vec<BufferId>>()
        .into_iter()
        .try_for_each(|id| machine.free_allocation(id, "cudaDeviceReset", call))
}
