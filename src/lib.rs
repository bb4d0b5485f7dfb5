//! memloupe makes CUDA memory visible.
//!
//! These modules are internal and change freely. The public surface is the command line, its exit codes
//! and JSON, the finding codes and capture files. `docs/architecture.md` maps the code.

pub mod app;
pub mod backend;
pub mod capture;
#[cfg(not(target_family = "wasm"))]
pub mod cli;
pub mod diagnosis;
pub mod export;
pub mod figure;
pub mod files;
pub mod labs;
pub mod language;
pub mod ledger;
pub mod link;
pub mod machine;
pub mod memory;
pub mod msgpack;
pub mod platform;
pub mod program;
pub mod report;
pub mod saved;
pub mod trace;
pub mod worker;
