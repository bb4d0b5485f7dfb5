//! Copies of the machine from along a run, so that any moment is a short replay away.
//!
//! Copies share the pages that did not change between them. When they take too much, they are thinned out,
//! least near the moment that was last looked at.

use crate::machine::{Goal, Machine, limits};
use crate::memory::size::GIB;
use crate::platform::IN_BROWSER;

const MOST_BYTES: u64 = if IN_BROWSER { GIB / 4 } else { GIB };

struct Checkpoint {
    machine: Machine,
    /// About how many bytes of pages no later checkpoint shares.
    page_bytes: u64,
    /// The same for the contents of files.
    file_bytes: u64,
}

/// In the order of the run. The first is its start.
pub struct Checkpoints(Vec<Checkpoint>);

impl Checkpoints {
    pub fn new(start: &Machine) -> Self {
        Self(vec![Checkpoint { machine: start.clone(), page_bytes: 0, file_bytes: 0 }])
    }

    /// A copy of the last one that has yet to pass a goal.
    pub fn before(&self, goal: Goal) -> Machine {
        let count = self.0.partition_point(|checkpoint| checkpoint.machine.is_before(goal));
        self.0[count.saturating_sub(1)].machine.clone()
    }

    /// Keeps a copy of a machine at rest, unless that moment is already kept.
    pub fn add(&mut self, machine: &Machine) {
        let index = self.0.partition_point(|checkpoint| checkpoint.machine.work() < machine.work());
        if index == 0 || self.0.get(index).is_some_and(|next| next.machine.work() == machine.work()) {
            return;
        }
        let previous = &mut self.0[index - 1];
        let usage = previous.machine.memory.usage;
        let left_since = machine.memory.usage.left_bytes.saturating_sub(usage.left_bytes);
        previous.page_bytes = left_since.min(usage.held_bytes);
        previous.file_bytes = machine.files.left_bytes.saturating_sub(previous.machine.files.left_bytes);
        // A replay's pages are its own, and shared with no checkpoint after it.
        let is_last = index == self.0.len();
        let page_bytes = if is_last { 0 } else { left_since.min(machine.memory.usage.held_bytes) };
        self.0.insert(index, Checkpoint { machine: machine.clone(), page_bytes, file_bytes: 0 });
        while self.bytes() > MOST_BYTES && self.drop_least_useful(machine.work()) {}
    }

    fn bytes(&self) -> u64 {
        self.0
            .iter()
            .map(|checkpoint| checkpoint.page_bytes + checkpoint.file_bytes + checkpoint.machine.own_bytes())
            .sum()
    }

    /// Drops the one that leaves the smallest gap for its distance from `focus`. Says whether any could go.
    fn drop_least_useful(&mut self, focus: u64) -> bool {
        let work = |index: usize| self.0[index].machine.work();
        let use_of =
            |index: usize| (work(index + 1) - work(index - 1)) as f64 / work(index).abs_diff(focus) as f64;
        let inner = (1..self.0.len() - 1).filter(|&index| work(index) != focus);
        let Some(index) = inner.min_by(|&a, &b| use_of(a).total_cmp(&use_of(b))) else { return false };
        let dropped = self.0.remove(index);
        let previous = &mut self.0[index - 1];
        previous.page_bytes =
            (previous.page_bytes + dropped.page_bytes).min(previous.machine.memory.usage.held_bytes);
        previous.file_bytes = (previous.file_bytes + dropped.file_bytes).min(limits::FILE_BYTES);
        true
    }
}
