//! How many statements each lane of a warp has begun.

use crate::ledger::LANES;

#[derive(Clone, Default)]
pub struct LaneSteps {
    /// Those that all lanes began together, which is most of them.
    together: u32,
    apart: [u32; LANES],
}

impl LaneSteps {
    #[inline]
    pub fn of(&self, lane: usize) -> u64 {
        self.together.wrapping_add(self.apart[lane]).into()
    }

    /// The `active` lanes begin a statement. Only the counts of `live` lanes matter.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(&mut self, active: u32, live: u32) {
        if active == live {
            self.together = self.together.wrapping_add(1);
        } else {
            self.count_apart(active);
        }
    }

    #[inline(never)]
    fn count_apart(&mut self, active: u32) {
        for (lane, count) in self.apart.iter_mut().enumerate() {
            *count = count.wrapping_add(u32::from(active & 1 << lane != 0));
        }
    }
}
