//! memloupe makes CUDA memory visible.
//!
//! These modules are internal and change freely. The public surface is the command line, its exit codes
//! and JSON, the finding codes and capture files. `docs/architecture.md` maps the code.

pub mod backend;
pub mod labs;
pub mod memory;
pub mod program;
