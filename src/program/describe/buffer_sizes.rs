//! How large each named array and allocation was.

use std::collections::BTreeMap;

use crate::machine::Machine;
use crate::program::{BufferSize, Code, Finding};

/// A variable of this size is a number or a pointer.
const SCALAR_BYTES: u64 = 8;

pub fn buffer_sizes(machine: &Machine, findings: &[Finding]) -> Vec<BufferSize> {
    let overruns: Vec<&Finding> = findings.iter().filter(|own| own.code == Code::OutOfBounds).collect();
    let mut sizes = BTreeMap::new();
    for (id, buffer) in machine.ledger.buffers.iter() {
        let is_listed = buffer.allocator().is_some() || buffer.bytes > SCALAR_BYTES;
        let name = machine.ledger.label(id).filter(|_| is_listed && !buffer.span.is_built_in());
        let Some(name) = name else { continue };
        let size = sizes
            .entry(name)
            .or_insert_with(|| BufferSize { name: name.to_owned(), ..BufferSize::default() });
        size.bytes = size.bytes.max(buffer.bytes);
        // A later variable may have taken the number of the one that was overrun.
        size.is_overrun |= overruns.iter().any(|overrun| {
            overrun.bytes.is_some_and(|span| span.buffer.0 == id.0) && buffer.step <= overrun.step
        });
    }
    sizes.into_values().collect()
}
