//! `memloupe trace`: the real recorder against a mock CUDA, made-up records, and recordings from a real card.

#[cfg(target_os = "linux")]
mod command;
mod made_up;
#[cfg(target_os = "linux")]
mod mistakes;
#[cfg(target_os = "linux")]
pub mod mock;
mod places;
#[cfg(target_os = "linux")]
mod rare_calls;
mod real;
mod script;
mod view;
