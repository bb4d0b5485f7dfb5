//! What each kind of work counts for against the limit.
//!
//! The unit is one plain host instruction. The figures follow the model's own running time, so that a limit
//! takes about as long to reach whatever a program does, and yet is reached at the same place on any computer.

/// What `--max-steps` counts: about one host statement.
pub const STEP: u64 = 6;
/// An instruction that needs the whole machine, for the host or for one lane.
pub const SLOW_INSTRUCTION: u64 = 12;
/// A call on the host, and its return.
pub const CALL: u64 = 10;
/// What an operation that has no shortcut takes besides, for the host or for one lane.
pub const RARE_OPERATION: u64 = 2;
/// An instruction for all the lanes of a warp at once.
pub const WARP_INSTRUCTION: u64 = 3;
/// What it takes besides to compute a register lane by lane, or to spare the lanes that are not running.
pub const EACH_LANE: u64 = 4;
/// The same for a division of integers, which has no vector instruction.
pub const DIVISION: u64 = 24;
/// Each run of neighbouring addresses in a warp's access.
pub const RUN: u64 = 13;
/// One lane's load from a variable of its own. A store takes twice as much.
pub const OWN_ACCESS: u64 = 3;
/// Finding the sector or the bank of one lane's access.
pub const COUNTED_LANE: u64 = 2;
/// Comparing one lane's access with earlier ones.
pub const RACE_CHECK: u64 = 14;
/// Starting a warp, or choosing which of its lanes run next.
pub const SWITCH: u64 = 40;
/// Calling a built-in function.
pub const BUILT_IN: u64 = 20;
/// Making a variable's buffer, and ending it.
pub const VARIABLE: u64 = 50;
pub const EVENT: u64 = 60;
pub const CUDA_CALL: u64 = 1_000;
/// Copying or filling this many bytes is one unit.
pub const BYTES_PER_UNIT: u64 = 4;
