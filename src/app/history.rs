//! Undo and redo of each view's settings.

use std::collections::HashMap;

use serde_json::Value;

use super::View;
use super::tabs::Views;
use crate::labs::Tab;

const MOST_STEPS: usize = 200;

#[derive(Default)]
pub struct History(HashMap<Tab, Trail>);

#[derive(Default)]
struct Trail {
    /// The last entry is the present.
    done: Vec<Value>,
    undone: Vec<Value>,
}

impl History {
    /// Call it while no control is held, so that a whole drag is one step. Gives whether there was a step.
    pub fn observe(&mut self, tab: Tab, views: &Views) -> bool {
        let trail = self.0.entry(tab).or_default();
        let settings = views[tab].settings();
        let has_changed = trail.done.last() != Some(&settings);
        if has_changed {
            trail.done.push(settings);
            trail.done.drain(..trail.done.len().saturating_sub(MOST_STEPS));
            trail.undone.clear();
        }
        has_changed
    }

    pub fn undo(&mut self, tab: Tab, views: &mut Views) {
        self.observe(tab, views);
        if let Some(trail) = self.0.get_mut(&tab).filter(|trail| trail.done.len() > 1) {
            trail.undone.extend(trail.done.pop());
            trail.apply(&mut views[tab]);
        }
    }

    pub fn redo(&mut self, tab: Tab, views: &mut Views) {
        self.observe(tab, views);
        if let Some(trail) = self.0.get_mut(&tab).filter(|trail| !trail.undone.is_empty()) {
            trail.done.extend(trail.undone.pop());
            trail.apply(&mut views[tab]);
        }
    }
}

impl Trail {
    fn apply(&mut self, view: &mut dyn View) {
        if let Some(present) = self.done.last_mut() {
            view.set_settings(present);
            // A view may adjust what it is given, which must not count as a new step.
            *present = view.settings();
        }
    }
}
