//! Pass, warn or fail, with the evidence and the likely cause.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// This machine does not tell. It counts as neither good nor bad.
    #[default]
    Unknown,
    Pass,
    Warn,
    Fail,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub id: String,
    pub status: Status,
    /// The finding in a few words.
    pub title: String,
    pub evidence: String,
    /// The likely cause of a warning or a failure.
    pub cause: Option<String>,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Fail => "fail",
        }
    }
}

impl Verdict {
    pub(super) fn new(
        id: &str,
        status: Status,
        title: impl Into<String>,
        evidence: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), status, title: title.into(), evidence: evidence.into(), cause: None }
    }

    pub(super) fn because(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }
}
