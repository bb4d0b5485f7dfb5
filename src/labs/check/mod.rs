//! The one-second hardware check: figures, proofs, and verdicts on them.

mod equipment;
mod figures;
mod fleet;
mod limits;
mod link;
mod measure;
mod member;
mod probes;
mod progress;
mod proofs;
mod results;
mod thresholds;
mod verdicts;

pub use figures::{Figure, FigureKind};
pub use fleet::{compare, typical};
pub use measure::Check;
pub use member::{Caution, Member, Soak, Standing};
pub use progress::Progress;
pub use results::{Checkup, Proof, Skipped};
pub use thresholds::Thresholds;

pub use super::{Status, Verdict};
