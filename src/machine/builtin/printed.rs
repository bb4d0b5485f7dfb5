//! What a program has printed. A kernel's text waits for the host to synchronise, as on a card.

use crate::machine::{Machine, Result, limits};
use crate::memory::size;

#[derive(Clone, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// From kernels that the host has not waited for.
    pub from_device: Vec<u8>,
}

impl Output {
    pub(super) fn flush_device(&mut self) {
        self.stdout.append(&mut self.from_device);
    }

    pub fn held_bytes(&self) -> u64 {
        (self.stdout.len() + self.stderr.len() + self.from_device.len()) as u64
    }
}

/// Whether this much more may be printed.
pub fn check_room(machine: &Machine, bytes: usize) -> Result<()> {
    if machine.output.held_bytes() + bytes as u64 > limits::OUTPUT_BYTES as u64 {
        let limit = size::bytes(limits::OUTPUT_BYTES as u64);
        return machine
            .past_limit(format!("The program prints more than the limit of {limit}. Does this loop end?"));
    }
    Ok(())
}
