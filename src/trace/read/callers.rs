//! The callers of a process's calls, by the numbers of their stacks.
//!
//! A finding's line may lie in a helper that half the program uses. Then the line that called the helper tells more.

use std::cmp::Reverse;

use super::sites::{Caller, Sites, SourcePlace};
use crate::trace::Finding;

const MOST_OUTER_LINES: usize = 2;

struct Use {
    caller: Caller,
    /// The user's next line further out.
    outer: Option<SourcePlace>,
    calls: u64,
    has_failed: bool,
}

pub struct Callers(Vec<Use>);

impl Default for Callers {
    /// The first stands for no stack.
    fn default() -> Self {
        let mut callers = Self(Vec::new());
        callers.add(Caller::default(), None);
        callers
    }
}

impl Callers {
    pub fn add(&mut self, caller: Caller, outer: Option<SourcePlace>) {
        self.0.push(Use { caller, outer, calls: 0, has_failed: false });
    }

    /// Counts one more call with this stack.
    pub fn of_call(&mut self, stack: u32, has_failed: bool) -> Option<Caller> {
        let known = self.0.get_mut(stack as usize)?;
        known.calls += 1;
        known.has_failed |= has_failed;
        Some(known.caller)
    }

    /// Adds the outer lines of the calls that failed there, or else those that called most often.
    pub fn relate(&self, finding: &mut Finding, sites: &mut Sites<'_>) {
        let mut uses: Vec<&Use> = self.0.iter().filter(|known| known.caller.site == finding.site).collect();
        if finding.cost.is_none() && uses.iter().any(|known| known.has_failed) {
            uses.retain(|known| known.has_failed);
        }
        uses.sort_by_key(|known| Reverse(known.calls));
        let most_calls = uses.first().map_or(0, |known| known.calls);
        let busy = uses.iter().filter(|known| known.calls >= most_calls / 4);
        let mut outers: Vec<&SourcePlace> = Vec::new();
        for outer in busy.filter_map(|known| known.outer.as_ref()) {
            if !outers.contains(&outer) && outers.len() < MOST_OUTER_LINES {
                outers.push(outer);
            }
        }
        for (path, line) in outers {
            let site = sites.site(path, *line);
            if site != finding.site {
                finding.related.push((site, "called from here".to_owned()));
            }
        }
    }
}
