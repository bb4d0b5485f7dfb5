//! What a program may set: the device's flags and limits, and a kernel's attributes.

use std::collections::HashMap;

use super::{Answer, Call, Function, Runtime, fail, give_number, require};
use crate::ledger::scalar::Scalar;
use crate::ledger::{Request, status};
use crate::machine::Machine;
use crate::memory::size::MIB;

/// Mapping is always on, whatever a program asks for.
const MAP_HOST: u64 = 8;
const SCHEDULE_MASK: u64 = 7;
/// Two flags are accepted and forgotten.
const KEPT_FLAGS: u64 = 0x9f;
const HEAP_LIMIT: usize = 2;
const DEFAULT_HEAP_BYTES: u64 = 8 * MIB;
const MAX_DYNAMIC_SHARED: u64 = 8;
const SHARED_CARVEOUT: u64 = 9;

/// All of it goes back to its default at `cudaDeviceReset`.
#[derive(Clone)]
pub struct Settings {
    flags: u64,
    /// By `cudaLimit`: the bytes of a thread's stack, of the buffer for `printf`, and of the heap.
    limits: [u64; 3],
    /// Once a kernel has allocated, the heap's size is settled.
    is_heap_in_use: bool,
    /// The dynamic shared memory that a kernel may have, by routine.
    shared_limits: HashMap<usize, u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            flags: 0,
            limits: [1024, 8_650_752, DEFAULT_HEAP_BYTES],
            is_heap_in_use: false,
            shared_limits: HashMap::new(),
        }
    }
}

impl Settings {
    pub(super) fn shared_limit(&self, routine: usize) -> Option<u64> {
        self.shared_limits.get(&routine).copied()
    }
}

impl Runtime {
    /// A kernel allocates from the device's heap. Gives that heap's bytes, and whether a card's own has as many.
    pub fn use_device_heap(&mut self) -> (u64, bool) {
        self.settings.is_heap_in_use = true;
        let bytes = self.settings.limits[HEAP_LIMIT];
        (bytes, bytes == DEFAULT_HEAP_BYTES)
    }
}

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cudaSetDeviceFlags" => |machine, call| {
            let flags = call.bits(0);
            call.request = Request::SetFlags(flags);
            require(flags <= 0xff && (flags & SCHEDULE_MASK).count_ones() <= 1)?;
            machine.process.cuda.settings.flags = flags & KEPT_FLAGS;
            Ok(())
        },
        "cudaGetDeviceFlags" => |machine, call| {
            give_number(machine, call, 0, Scalar::U32, machine.process.cuda.settings.flags | MAP_HOST)
        },
        "cudaDeviceSetLimit" => |machine, call| {
            let settings = &mut machine.process.cuda.settings;
            let limit = call.bits(0) as usize;
            require(limit < settings.limits.len() && !(limit == HEAP_LIMIT && settings.is_heap_in_use))?;
            settings.limits[limit] = call.bits(1);
            Ok(())
        },
        "cudaDeviceGetLimit" => {
            |machine, call| match machine.process.cuda.settings.limits.get(call.bits(1) as usize) {
                Some(&bytes) => give_number(machine, call, 0, Scalar::U64, bytes),
                None => fail(status::INVALID_VALUE),
            }
        }
        "cudaFuncSetAttribute" => set_attribute,
        "cudaStreamAttachMemAsync"
        | "cudaDeviceSetCacheConfig"
        | "cudaDeviceSetSharedMemConfig"
        | "cudaFuncSetCacheConfig"
        | "cudaFuncSetSharedMemConfig"
        | "cudaProfilerStart"
        | "cudaProfilerStop" => |_, _| Ok(()),
        _ => return None,
    })
}

fn set_attribute(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let Some(routine) = machine.routine_at(call.value(0)) else {
        return fail(status::INVALID_DEVICE_FUNCTION);
    };
    let value = call.bits(2) as i64;
    if call.bits(1) != MAX_DYNAMIC_SHARED {
        return require(call.bits(1) == SHARED_CARVEOUT && (-1..=100).contains(&value));
    }
    let most = machine.ledger.device.attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN").unwrap_or(0);
    require((0..=most - machine.program.static_shared_bytes(routine) as i64).contains(&value))?;
    machine.process.cuda.settings.shared_limits.insert(routine, value as u64);
    Ok(())
}
