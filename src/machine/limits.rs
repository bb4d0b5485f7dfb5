//! The limits that keep any run short. `docs/programs.md` states them.

use crate::language::limits::IN_BROWSER;
pub use crate::language::limits::{HOST_BYTES, OBJECT_BYTES};
use crate::memory::size::{GIB, MIB};

/// Steps in a whole run. The host alone may take half of them, and so may one block.
pub const STEPS: u64 = 400_000_000;
/// A byte's writer is a 32-bit number.
pub const THREADS: u32 = 4_000_000_000;
/// The usual `ulimit -s` on Linux.
pub const HOST_STACK_BYTES: u64 = 8 * MIB;
pub const DEVICE_CALL_DEPTH: usize = 1_000;
/// The variables, temporaries and constants of all frames of a thread.
pub const HOST_REGISTERS: usize = 1 << 24;
pub const DEVICE_REGISTERS: usize = 1 << 16;
pub const CUDA_CALLS: u64 = 1_000_000;
pub const ALLOCATIONS: usize = 2_000_000;
pub const OUTPUT_BYTES: usize = 16 * MIB as usize;
/// Of the files that a program is given and makes, together.
pub const FILE_BYTES: u64 = 128 * MIB;
pub const FILES: usize = 1_000;
/// The usual `ulimit -n` on Linux.
pub const OPEN_FILES: usize = 1_024;
/// What the bytes that a program touches, and the record of who touched them, may take.
pub const TRACKED_BYTES: u64 = if IN_BROWSER { GIB } else { 4 * GIB };
