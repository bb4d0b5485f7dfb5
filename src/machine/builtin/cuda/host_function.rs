//! A host function that takes its turn in a stream.
//!
//! The library calls it at once. What it touches becomes its stream's use of those bytes, as a kernel's would,
//! so whoever else touches them must be ordered with it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Answer, Call, Function, add_use, require, streams};
use crate::ledger::{BufferId, Name, Ranges, Span, Touch, Touches, Turn, Value};
use crate::machine::{Machine, Result, cost};

#[derive(Clone)]
pub struct HostFunction {
    name: Name,
    turn: Turn,
    /// By buffer: where it was first touched, and the bytes for each kind of touch.
    touched: BTreeMap<BufferId, (Span, RangesByTouch)>,
    /// It has written a `volatile` or an atomic, by which the host may learn that it ran.
    has_signalled: bool,
}

type RangesByTouch = [Vec<Range<u64>>; 3];

pub fn function(name: &str) -> Option<Function> {
    matches!(name, "cudaLaunchHostFunc" | "cudaStreamAddCallback").then_some(begin)
}

fn begin(machine: &mut Machine, call: &mut Call<'_>) -> Answer {
    let stream = streams::stream(machine, call, 0)?;
    require(call.bits(1) != 0)?;
    let turn = machine.ledger.streams.enqueue(stream);
    machine.ledger.host_function_follows = Some(turn.after.clone());
    machine.process.cuda.host_function =
        Some(HostFunction { name: call.name().into(), turn, touched: BTreeMap::new(), has_signalled: false });
    machine.charge(machine.ledger.buffers.count() as u64);
    machine.memory.close_to_host();
    Ok(())
}

#[expect(clippy::unnecessary_wraps, reason = "every built-in function has this type")]
pub fn end(machine: &mut Machine, _: &mut Call<'_>) -> Result<Value> {
    let Some(function) = machine.process.cuda.host_function.take() else { return Ok(Value::ZERO) };
    machine.ledger.host_function_follows = None;
    for (id, (first_touch, ranges)) in function.touched {
        let touches = Touches(ranges.map(Ranges::from_iter));
        add_use(machine, id, &function.turn, function.name.clone(), touches, Some(first_touch));
    }
    // The model cannot tell when the host sees the signal, so it takes the function to have finished.
    if function.has_signalled {
        machine.ledger.wait_until(&function.turn.after);
    }
    machine.charge(machine.ledger.buffers.count() as u64);
    for (id, buffer) in machine.ledger.buffers.iter() {
        machine.memory.follow(id, buffer);
    }
    Ok(Value::ZERO)
}

impl Machine {
    /// Records an access of the host, if it is in a host function. Says whether it is.
    pub(in crate::machine) fn touch_in_host_function(
        &mut self,
        id: BufferId,
        range: Range<u64>,
        touch: Touch,
    ) -> bool {
        let span = self.span();
        let Some(function) = &mut self.process.cuda.host_function else { return false };
        function.has_signalled |= touch == Touch::Atomic;
        // The library's own variables, such as `cout`'s, are safe to share.
        if !self.ledger[id].span.is_built_in() {
            let ranges = &mut function.touched.entry(id).or_insert_with(|| (span, Default::default())).1;
            match ranges[touch as usize].last_mut() {
                Some(last) if (last.start..=last.end).contains(&range.start) => {
                    last.end = last.end.max(range.end);
                }
                _ => ranges[touch as usize].push(range),
            }
        }
        self.charge(cost::SLOW_INSTRUCTION);
        true
    }

    /// The host writes a `volatile`.
    pub(in crate::machine) fn signal_from_host_function(&mut self) {
        self.process.cuda.host_function.iter_mut().for_each(|function| function.has_signalled = true);
    }
}
