//! Loads and stores of a whole warp, when each lane's is plainly right and in a variable of its own.

use super::warp::Warp;
use crate::ledger::scalar::Scalar;
use crate::ledger::{BufferId, LANES, Value};
use crate::machine::lanes::compute::Placed;
use crate::machine::memory::{Manner, Mark, Memory, Scope};
use crate::machine::race::Order;
use crate::machine::{cost, plain};

/// The buffer and the offset that a lane's pointer leads to.
#[cfg_attr(not(debug_assertions), inline(always))]
fn place(memory: &Memory, warp: &Warp, at: Placed<'_>, lane: usize, bytes: u64) -> Option<(BufferId, u64)> {
    let pointer = warp.registers.get(at.b(), lane).plus(at.instruction.d.into());
    let id = pointer.tag.buffer()?;
    let contents = &memory[id];
    let offset = contents.offset_of(pointer.bits, bytes)?;
    let is_plain = contents.scope == Scope::Private
        && pointer.bits & (bytes - 1) == 0
        && contents.admits_device(pointer.tag, offset, bytes);
    is_plain.then_some((id, offset))
}

pub fn load(memory: &Memory, warp: &mut Warp, at: Placed<'_>, scalar: Scalar) -> Option<()> {
    let mut values = [Value::ZERO; LANES];
    for lane in warp.running_lanes() {
        let (id, offset) = place(memory, warp, at, lane, scalar.bytes())?;
        let (bits, tag) = memory[id].storage.load_quickly(offset, scalar.bytes())?;
        values[lane] = Value { bits: scalar.wrap(bits), tag: plain::loaded(tag, scalar)? };
    }
    warp.registers.set_each(at.a(), &values);
    warp.work += cost::OWN_ACCESS * u64::from(warp.path.lanes.count_ones());
    Some(())
}

pub fn store(
    memory: &mut Memory,
    order: &Order,
    warp: &mut Warp,
    at: Placed<'_>,
    scalar: Scalar,
) -> Option<()> {
    let mut places = [(BufferId::default(), 0); LANES];
    for lane in warp.running_lanes() {
        places[lane] = place(memory, warp, at, lane, scalar.bytes())?;
    }
    for lane in warp.running_lanes() {
        let (id, offset) = places[lane];
        let Value { bits, tag } = warp.registers.get(at.c(), lane);
        let mark = warp.mark(at.instruction, tag, Manner::Write, order);
        let (storage, usage) = memory.storage(id);
        storage.store(
            offset,
            scalar.bytes(),
            bits,
            Mark { writer: mark.writer + lane as u32, ..mark },
            usage,
        );
    }
    warp.work += 2 * cost::OWN_ACCESS * u64::from(warp.path.lanes.count_ones());
    Some(())
}
