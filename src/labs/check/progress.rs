//! What a check tells while it runs.

use serde::{Deserialize, Serialize};

use crate::labs::timing;

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
}

pub(super) type Rig<'a, 'b> = timing::Rig<'a, 'b, Progress>;
