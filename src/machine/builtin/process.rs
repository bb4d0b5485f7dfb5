//! Arguments, exits, random numbers and timers.

use super::strings::{literal, text_at};
use super::{BuiltIn, Call};
use crate::ledger::event::{Death, Purpose};
use crate::ledger::scalar::Scalar;
use crate::ledger::{Sort, Tag, Value};
use crate::machine::{Halt, Machine, Result};

pub fn named(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "__exit" => BuiltIn::Host(|_, call| Halt::Exit(call.bits(0) as i32).now()),
        "abort" => BuiltIn::Host(|machine, _| machine.die(Death::Abort, None)),
        "__uncaught" => BuiltIn::Host(uncaught),
        "__assertion_failed" => BuiltIn::Anywhere(assertion_failed),
        "rand" => BuiltIn::Host(|machine, _| Ok(Value::plain(machine.process.random.next().into()))),
        "srand" => BuiltIn::Host(|machine, call| {
            machine.process.random = Random::new(untimed(machine, call.value(0)) as u32);
            Ok(Value::ZERO)
        }),
        "__untimed" => BuiltIn::Host(|machine, call| Ok(Value::plain(untimed(machine, call.value(0))))),
        "__on_device" => BuiltIn::Anywhere(|machine, _| Ok(Value::plain(machine.on_device().into()))),
        "__allocated_bytes" => BuiltIn::Anywhere(|machine, call| {
            let buffer = machine.buffer_of(call.value(0)).map(|id| &machine.ledger[id]);
            let live = buffer.filter(|buffer| buffer.is_live() && buffer.address == call.bits(0));
            Ok(Value::plain(live.map_or(0, |buffer| buffer.bytes)))
        }),
        "__timer" => BuiltIn::Anywhere(|machine, _| Ok(timer(machine))),
        "__argument_count" => {
            BuiltIn::Host(|machine, _| Ok(Value::plain(machine.process.arguments.len() as u64 + 1)))
        }
        "__arguments" => BuiltIn::Host(arguments),
        _ => return None,
    })
}

/// glibc's additive generator, so that `rand` gives what it gives on Linux.
#[derive(Clone)]
pub struct Random {
    state: [u32; 31],
    at: usize,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        let mut word = i64::from(seed.max(1).cast_signed());
        let state = std::array::from_fn(|index| {
            if index > 0 {
                word = (16_807 * word).rem_euclid(2_147_483_647);
            }
            word as u32
        });
        let mut random = Self { state, at: 0 };
        for _ in 0..310 {
            random.next();
        }
        random
    }

    fn next(&mut self) -> u32 {
        let front = (self.at + 3) % 31;
        self.state[front] = self.state[front].wrapping_add(self.state[self.at]);
        self.at = (self.at + 1) % 31;
        self.state[front] >> 1
    }
}

/// A seed from the clock is replaced, so that the run can be repeated and what it draws can be printed.
fn untimed(machine: &mut Machine, seed: Value) -> u64 {
    if seed.tag.sort() != Sort::Unmeasured {
        return seed.bits;
    }
    machine.note("A seed from the clock is replaced by a fixed one.");
    1
}

/// It only ever grows, so that a loop which waits on it ends, and its tag keeps it from being printed.
pub fn timer(machine: &Machine) -> Value {
    let in_turn = machine.grid.as_ref().map_or(0, |grid| grid.warp().work);
    Value { bits: 100 * (machine.work() + in_turn + 1), tag: Tag::new(Sort::Unmeasured, 0) }
}

fn assertion_failed(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let test = text_at(machine, call.value(0), 4096, Purpose::Print)?;
    let line = machine.ledger.named_line(machine.span());
    machine
        .output
        .stderr
        .extend(format!("line {line}: Assertion `{}' failed.\n", String::from_utf8_lossy(&test)).bytes());
    machine.die(Death::FailedAssertion, None)
}

/// Says what g++'s runtime says.
fn uncaught(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let name = String::from_utf8_lossy(&text_at(machine, call.value(0), 4096, Purpose::Print)?).into_owned();
    let mut message = format!("terminate called after throwing an instance of '{name}'\n").into_bytes();
    if call.bits(1) != 0 {
        let what = text_at(machine, call.value(1), 4096, Purpose::Print)?;
        message.extend([b"  what():  ", &what[..], b"\n"].concat());
    }
    machine.output.stderr.extend(message);
    machine.die(Death::Uncaught(name.into()), None)
}

/// Builds `argv`.
fn arguments(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let words: Vec<String> =
        std::iter::once("./program".to_owned()).chain(machine.process.arguments.clone()).collect();
    let pointers = call.site.result_element;
    let letters = machine.ledger.pointee(pointers);
    let table = literal(machine, &vec![0; 8 * (words.len() + 1)], pointers)?;
    for (index, word) in words.iter().enumerate() {
        let text = literal(machine, format!("{word}\0").as_bytes(), letters)?;
        machine.store(table.plus(8 * index as u64), Scalar::U64, text)?;
    }
    Ok(table)
}
