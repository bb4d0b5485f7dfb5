//! Everything that differs between operating systems, and between them and a browser.

#![allow(unsafe_code)]

mod asset;
pub mod background;
#[cfg(target_family = "wasm")]
pub mod browser;
pub mod cpu_cache;
pub mod foreground;
mod free_memory;
mod pages;
#[cfg(not(target_family = "wasm"))]
pub mod process;
pub mod topology;

pub use asset::Asset;
pub use free_memory::available_memory_bytes;
pub use pages::{Pages, zeroed_pages};

pub use crate::bundled;

/// A page has no card, starts no program, and has less memory.
pub const IN_BROWSER: bool = cfg!(target_family = "wasm");
