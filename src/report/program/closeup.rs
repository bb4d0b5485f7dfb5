//! The request that a program's picture shows in place of its memory, and what its lines cost.

use serde::{Deserialize, Serialize};

use super::ProgramReport;
use crate::program::{Closeup, LineCost};
use crate::report::closeup::{self, Focus, MapColours, cost_sentence, kind_words, maps};
use crate::report::{Heading, Playback, text};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShownCloseup {
    pub closeup: Closeup,
    pub focus: Focus,
    /// Those of the buffers, which take the lanes' place when the closeup has their maps.
    pub colours: MapColours,
    /// It is there only as a note's picture, so a command's text and JSON leave it out.
    #[serde(skip)]
    pub is_only_drawn: bool,
}

impl ShownCloseup {
    pub fn new(closeup: Closeup) -> Self {
        Self { closeup, ..Self::default() }
    }

    pub fn shows_maps(&self) -> bool {
        self.closeup.reach.is_some()
    }

    pub fn heading(&self) -> Heading {
        if self.shows_maps() {
            maps::heading(&self.closeup, self.colours)
        } else {
            closeup::heading(&self.closeup, self.focus)
        }
    }

    /// Turns do not show on a map.
    pub fn playback(&self) -> Option<Playback> {
        self.focus.playback(&self.closeup).filter(|playback| playback.is_ordered || !self.shows_maps())
    }

    pub fn text(&self) -> String {
        if !self.shows_maps() {
            return closeup::text(&self.closeup, self.focus);
        }
        let row = |map: &crate::program::BufferMap| {
            vec![map.array.declaration(), map.space.name().to_owned(), maps::summary(map).join("; ")]
        };
        let rows: Vec<_> = self.closeup.maps.iter().map(row).collect();
        format!("{}\n{}", text::heading(&self.heading()), text::table(&rows, &[]))
    }
}

impl ProgramReport {
    /// In the order of the lines. Those of the launch on show are its own, and the others their worst launch's.
    pub fn line_costs(&self) -> Vec<LineCost> {
        let own = self.closeup.iter().flat_map(|shown| &shown.closeup.line_costs);
        let mut costs: Vec<LineCost> = own.chain(&self.run.line_costs).copied().collect();
        costs.sort_by_key(|cost| cost.line);
        costs.dedup_by_key(|cost| cost.line);
        costs
    }

    /// The note about the access on show, as an index into the run's findings.
    pub fn closeup_note(&self) -> Option<usize> {
        let closeup = &self.closeup.as_ref().filter(|shown| !shown.shows_maps())?.closeup;
        (0..self.run.findings.len()).find(|&index| {
            let choice = self.run.choice_for(index);
            choice.is_some_and(|choice| {
                choice.line == Some(closeup.line) && choice.kinds.contains(&closeup.kind())
            })
        })
    }

    /// What a cost bar stands for.
    pub fn cost_in_words(&self, cost: &LineCost) -> String {
        let kernel = self.call(cost.call).map_or("", |call| &call.name);
        format!("A {} in `{kernel}`: {}", kind_words(cost.kind), cost_sentence(cost.kind, cost.cost))
    }

    pub(super) fn costs_text(&self) -> String {
        let row = |cost: &LineCost| {
            vec![self.run.named(cost.line).brief(), self.cost_in_words(cost).replace('`', "")]
        };
        let rows: Vec<_> = self.line_costs().iter().map(row).collect();
        if rows.is_empty() {
            return "No kernel loads or stores global, shared or constant memory.".to_owned();
        }
        format!("The costliest access of each line:\n{}", text::table(&rows, &[0]))
    }
}
