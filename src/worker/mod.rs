//! The child process in which all CUDA work happens, and its supervision. In a browser it is a Web Worker.
//!
//! Only a new process clears a sticky error, and a segmentation fault there is a result, not a crash.

mod failure;
mod handle;
pub mod protocol;
mod queue;
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page starts no ssh"))]
mod remote;
mod serve;
mod slot;
mod supervisor;
mod survey;
mod target;
mod transport;

pub use failure::{Ending, Failure};
pub use handle::{Status, Ticket, Worker};
pub use protocol::Opened;
pub use queue::Activity;
pub use remote::{Host, Remote};
#[cfg(target_family = "wasm")]
pub use serve::messages::{engine, labs, serve_frame};
#[cfg(not(target_family = "wasm"))]
pub use serve::pipes::serve;
pub use slot::Slot;
pub use survey::{Survey, survey_access};
pub use target::Target;
