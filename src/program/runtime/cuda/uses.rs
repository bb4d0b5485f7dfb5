//! Which bytes queued work may still be using, and the `missing-sync` finding.

use std::collections::BTreeMap;
use std::ops::Range;

use super::streams::{Turn, stream_number};
use crate::program::diagnose::Draft;
use crate::program::front::Name;
use crate::program::machine::{Machine, Ranges};
use crate::program::{BufferId, Code, Pending};

/// A buffer remembers this many operations that the host has not waited for.
const MOST_USES: usize = 256;

/// What one queued operation does to one buffer.
#[derive(Clone)]
pub struct Use {
    stream: usize,
    tick: u32,
    call: u64,
    line: u32,
    name: Name,
    /// Read, written, and changed atomically.
    touches: [Ranges; 3],
}

impl Use {
    fn writes(&self) -> bool {
        self.touches[1..].iter().any(|ranges| !ranges.is_empty())
    }

    /// Two reads do not clash, and nor do two atomics.
    fn clash(&self, touches: &[Ranges; 3]) -> Option<Range<u64>> {
        let pairs = (0..3).flat_map(|own| (0..3).map(move |theirs| (own, theirs)));
        pairs
            .filter(|&(own, theirs)| own != theirs || own == 1)
            .find_map(|(own, theirs)| self.touches[own].first_overlap(&touches[theirs]))
    }

    fn deed(&self) -> String {
        format!(
            "`{}` on line {} may still be {} them",
            self.name,
            self.line,
            if self.writes() { "writing" } else { "reading" }
        )
    }
}

impl Machine {
    /// Records an operation's use of a buffer. `inner_line` is where a kernel first touched it.
    pub(super) fn add_use(
        &mut self,
        id: BufferId,
        turn: &Turn,
        name: &Name,
        touches: [Ranges; 3],
        inner_line: u32,
    ) {
        let unordered = self.memory[id]
            .uses
            .iter()
            .rev()
            .filter(|earlier| !turn.after.covers(earlier.stream, earlier.tick));
        if let Some((earlier, range)) =
            unordered.into_iter().find_map(|earlier| Some((earlier.clone(), earlier.clash(&touches)?)))
        {
            self.report(Code::MissingSync, Some(id), |machine| {
                let message = format!(
                    "`{name}` in stream {} uses bytes of {} while, in stream {}, {}.",
                    stream_number(turn.stream), machine.name_of(id), stream_number(earlier.stream), earlier.deed(),
                );
                let draft = Draft::new(message, "Put both in one stream, or record an event after the first and `cudaStreamWaitEvent` on it.");
                draft.bytes(id, range.start as i64, range.end - range.start).related(earlier.line, "queued here").related(inner_line, "used here")
            });
        }
        let (line, call) = (self.line(), self.runtime.cuda.call_count);
        let block = &mut self.memory[id];
        if block.uses.is_empty() {
            self.runtime.cuda.streams.busy.push(id);
        }
        block.uses.retain(|earlier| earlier.stream != turn.stream || earlier.touches != touches);
        if block.uses.len() >= MOST_USES {
            block.uses.remove(0);
        }
        block.uses.push(Use {
            stream: turn.stream,
            tick: turn.tick,
            call,
            line,
            name: name.clone(),
            touches,
        });
        block.reopen();
    }

    pub(super) fn retire_uses(&mut self) {
        let streams = &mut self.runtime.cuda.streams;
        streams.busy.retain(|&id| {
            let block = &mut self.memory[id];
            block.uses.retain(|own| !streams.host.covers(own.stream, own.tick));
            block.reopen();
            !block.uses.is_empty()
        });
    }

    /// The host touches bytes of a buffer that has uses.
    pub fn check_host_use(&mut self, id: BufferId, range: Range<u64>, writes: bool) {
        let clash =
            |own: &Use| own.touches[usize::from(!writes)..].iter().find_map(|ranges| ranges.meets(&range));
        let Some((index, overlap)) =
            self.memory[id].uses.iter().enumerate().rev().find_map(|(index, own)| Some((index, clash(own)?)))
        else {
            return;
        };
        self.report(Code::MissingSync, Some(id), |machine| {
            let earlier = &machine.memory[id].uses[index];
            let message = format!("The host {} bytes of {} while {}.", if writes { "changes" } else { "reads" }, machine.name_of(id), earlier.deed());
            let draft = Draft::new(message, "First make the host wait: `cudaStreamSynchronize`, `cudaEventSynchronize` or `cudaDeviceSynchronize`.");
            draft.bytes(id, overlap.start as i64, overlap.end - overlap.start).related(earlier.line, "queued here")
        });
    }

    pub fn pending(&self) -> Vec<Pending> {
        let mut by_call = BTreeMap::new();
        for &id in &self.runtime.cuda.streams.busy {
            for own in &self.memory[id].uses {
                let pending = by_call.entry(own.call).or_insert_with(|| Pending {
                    call: own.call,
                    line: own.line,
                    name: own.name.to_string(),
                    stream: stream_number(own.stream),
                    ..Pending::default()
                });
                if own.writes() { pending.writes.push(id) } else { pending.reads.push(id) }
            }
        }
        by_call.into_values().take(MOST_USES).collect()
    }
}
