//! The child process in which all CUDA work happens, and its supervision.
//!
//! Only a new process clears a sticky error, and a segmentation fault there is a result, not a crash.

mod failure;
mod handle;
mod process;
pub mod protocol;
mod serve;
mod slot;
mod supervisor;
mod survey;

pub use failure::{Ending, Failure};
pub use handle::{Status, Ticket, Worker};
pub use process::Target;
pub use protocol::Opened;
pub use serve::serve;
pub use slot::Slot;
pub use survey::survey_access;
