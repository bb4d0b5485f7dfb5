//! Describes a machine in the stored types.

mod buffer_sizes;
mod bytes;
mod calls;
mod convert;
mod coverage;
pub mod fields;
mod files;
mod findings;
mod managed;
mod outcome;
mod smaller;
mod state;
pub mod traffic;
mod variables;

pub use bytes::{byte_range, overview};
pub use findings::findings;
pub use outcome::{outcome, problem, reading, refusal, steps};
pub use smaller::smaller_for_refusal;
pub use state::state;

use crate::ledger::{Allocator, BufferId};
use crate::machine::Machine;

/// A buffer's name. The elements of a container take the container's.
pub fn label(machine: &Machine, id: BufferId) -> String {
    if let Some(name) = machine.callers_name(id) {
        return name.to_string();
    }
    let is_container = machine.ledger[id].allocator() == Some(Allocator::Container);
    let named = if is_container { machine.container_of(id) } else { Some(id) };
    named.and_then(|id| machine.ledger.label(id)).unwrap_or_default().to_owned()
}
