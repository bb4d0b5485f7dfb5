//! The host's thread: its registers, its stack and its variables.

mod batch;
mod frames;
pub mod quick;
mod windows;

use super::stack::Stack;
use crate::ledger::{BufferId, Value};
use batch::Batches;
pub use frames::Code;
use windows::Windows;

const STACK_ADDRESS: u64 = 0x7ffd_0000_0000;
/// A library loop makes this many turns between two looks at the limits.
const POLL_TICKS: u64 = 1 << 14;

/// What is put back when a call returns.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Its first entry in the host's `owned`.
    pub first_owned: usize,
    pub next_address: u64,
    pub stack_bytes: u64,
    /// The host's step count on entry.
    pub step: u64,
}

#[derive(Clone)]
pub struct Host {
    pub stack: Stack,
    /// One for each caller.
    pub entries: Vec<Entry>,
    pub registers: Vec<Value>,
    /// The buffers of its variables.
    pub owned: Vec<BufferId>,
    /// Where the model puts the next variable.
    pub next_address: u64,
    /// What a real process would have used of its stack.
    pub stack_bytes: u64,
    /// How many statements it has begun.
    pub steps: u64,
    /// The step before which it next looks at its goal and its limits.
    pub next_check: u64,
    /// Turns of the library's loops.
    pub ticks: u64,
    /// Instructions run, and other work counted as such.
    pub work: u64,
    windows: Windows,
    batches: Batches,
}

impl Host {
    /// About to run routine 0, which has these registers.
    pub fn new(registers: Vec<Value>) -> Self {
        let mut stack = Stack::default();
        stack.frame.top = registers.len();
        Self {
            stack,
            entries: Vec::new(),
            registers,
            owned: Vec::new(),
            next_address: STACK_ADDRESS,
            stack_bytes: 0,
            steps: 0,
            next_check: 0,
            ticks: 0,
            work: 0,
            windows: Windows::default(),
            batches: Batches::default(),
        }
    }
}
