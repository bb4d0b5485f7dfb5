//! What tells one card from another of its model, so that a report can be tied to it.

use serde::{Deserialize, Serialize};

/// Each part is `None` where the card does not report it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub uuid: Option<String>,
    /// As printed on the board. Desktop cards have none.
    pub serial: Option<String>,
    pub vbios_version: Option<String>,
}
