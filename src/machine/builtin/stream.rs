//! The program's `FILE`, whose layout `library/c/stdio.cuh` gives.

use crate::ledger::Value;
use crate::ledger::scalar::Scalar;
use crate::machine::{Machine, Result};

/// The offset of each flag.
#[derive(Clone, Copy)]
pub enum Flag {
    HasEnded = 4,
    HasFailed = 5,
}

pub fn descriptor(machine: &mut Machine, file: Value) -> Result<u64> {
    Ok(machine.load(file, Scalar::I32)?.bits)
}

pub fn raise(machine: &mut Machine, file: Value, flag: Flag) -> Result<()> {
    machine.store(file.plus(flag as u64), Scalar::U8, Value::plain(1))
}
