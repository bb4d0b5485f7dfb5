//! `printf` and its kin.

use super::figures::Text;
use super::format::{self, Arguments};
use super::printed::check_room;
use super::stream::{self, Flag};
use super::strings::store_text;
use super::{BuiltIn, Call, files};
use crate::ledger::{Tag, Value};
use crate::machine::file_system::Target;
use crate::machine::{Machine, Result, cost};

const STDOUT: u64 = 1;

pub fn named(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "printf" => BuiltIn::Anywhere(|machine, call| print(machine, call, STDOUT, 0)),
        "fprintf" => BuiltIn::Host(print_to_stream),
        "dprintf" => BuiltIn::Host(|machine, call| print(machine, call, call.bits(0), 1)),
        "sprintf" => BuiltIn::Host(|machine, call| print_into(machine, call, u64::MAX, 1)),
        "snprintf" => BuiltIn::Host(|machine, call| print_into(machine, call, call.bits(1), 2)),
        _ => return None,
    })
}

fn formatted(machine: &mut Machine, call: &Call<'_>, format: usize, is_kept: bool) -> Result<Text> {
    let values: Vec<_> =
        (format + 1..call.values.len()).map(|index| (call.value(index), call.scalar(index))).collect();
    let text = format::format(machine, call.value(format), Arguments::new(&values), is_kept)?;
    machine.charge(cost::BUILT_IN * (5 + 10 * values.len() as u64) + text.bytes.len() as u64);
    Ok(text)
}

fn print(machine: &mut Machine, call: &Call<'_>, descriptor: u64, format: usize) -> Result<Value> {
    let text = formatted(machine, call, format, false)?.bytes;
    if machine.on_device() {
        check_room(machine, text.len())?;
        machine.output.from_device.extend(text);
        // A kernel's `printf` counts its arguments instead.
        return Ok(Value::plain(call.values.len() as u64 - 1));
    }
    // On the screen, the words that stand for such a figure are all there is to it. A file may be read back.
    let is_not_computed = call.values.iter().any(|value| value.tag == Tag::NOT_COMPUTED)
        && matches!(machine.files.target(descriptor), Ok(Target::File(_)));
    let count = files::put(machine, descriptor, &text, is_not_computed)?;
    Ok(Value::int((count.bits as i64).max(-1)))
}

fn print_to_stream(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let descriptor = stream::descriptor(machine, call.value(0))?;
    let count = print(machine, call, descriptor, 1)?;
    if (count.bits as i64) < 0 {
        stream::raise(machine, call.value(0), Flag::HasFailed)?;
    }
    Ok(count)
}

fn print_into(machine: &mut Machine, call: &Call<'_>, room: u64, format: usize) -> Result<Value> {
    let mut text = formatted(machine, call, format, true)?;
    let length = text.bytes.len() as u64;
    if room > 0 {
        let kept = (room - 1).min(length) as usize;
        text.bytes.truncate(kept);
        text.bytes.push(0);
        text.figures.retain(|&(at, _)| at < kept);
        store_text(machine, call.value(0), &text)?;
    }
    Ok(Value::plain(length))
}
