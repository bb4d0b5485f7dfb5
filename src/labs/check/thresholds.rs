//! What a script demands of a check.

use serde::{Deserialize, Serialize};

/// A demand that cannot be tested fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thresholds {
    /// Figures by id, each with its least value.
    pub least: Vec<(String, f64)>,
    pub most: Vec<(String, f64)>,
    /// For pinned copies in each direction, of the link's ceiling.
    pub least_share_percent: Option<f64>,
    /// These two replace what the card and the slot allow.
    pub least_width: Option<u32>,
    pub least_generation: Option<u32>,
    /// Warnings fail.
    pub strict: bool,
}
