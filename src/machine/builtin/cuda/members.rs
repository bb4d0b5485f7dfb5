//! Reads the structs that calls take their arguments from.

use super::{Answer, fail, require};
use crate::ledger::event::{Action, Purpose};
use crate::ledger::scalar::Scalar;
use crate::ledger::{Value, status};
use crate::machine::Machine;

/// A struct in the program's memory.
#[derive(Clone, Copy)]
pub struct Members(Value);

impl Members {
    pub fn at(machine: &mut Machine, pointer: Value, call: &str) -> Answer<Self> {
        if machine.buffer_of(pointer).is_none() {
            machine.unresolved(pointer, Action::Argument(call))?;
            return fail(status::INVALID_VALUE);
        }
        Ok(Self(pointer))
    }

    /// A member that is a struct itself.
    pub fn part(self, offset: u64) -> Self {
        Self(self.0.plus(offset))
    }

    /// A member that the call may have no use for, or that it vets later.
    pub fn unchecked(self, machine: &mut Machine, offset: u64, scalar: Scalar) -> Answer<Value> {
        Ok(machine.load(self.0.plus(offset), scalar)?)
    }

    /// The runtime is taken to refuse whatever a member holds that nothing wrote.
    pub fn value(self, machine: &mut Machine, offset: u64, scalar: Scalar) -> Answer<Value> {
        let value = self.unchecked(machine, offset, scalar)?;
        machine.rely_on(value, if scalar == Scalar::U64 { Purpose::Size } else { Purpose::Setting })?;
        require(value.tag.is_defined())?;
        Ok(value)
    }

    pub fn int(self, machine: &mut Machine, offset: u64) -> Answer<i32> {
        Ok(self.value(machine, offset, Scalar::I32)?.bits as i32)
    }

    pub fn size(self, machine: &mut Machine, offset: u64) -> Answer<Value> {
        self.value(machine, offset, Scalar::U64)
    }

    /// The members of a `cudaExtent` or a `cudaPos`.
    pub fn three_sizes(self, machine: &mut Machine) -> Answer<[Value; 3]> {
        Ok([self.size(machine, 0)?, self.size(machine, 8)?, self.size(machine, 16)?])
    }
}
