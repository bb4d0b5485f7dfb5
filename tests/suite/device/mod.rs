//! The memory hierarchy, the memory test, deep checks and fleets.

mod fleets;
mod hierarchy;
pub mod memtest;
mod memtest_command;
mod pdsh;
mod pictures;
mod views;
