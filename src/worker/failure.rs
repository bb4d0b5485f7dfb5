//! Why a job gave no output.

use crate::backend::DriverError;
use crate::labs::LabError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The job ran, and says so itself.
    #[error(transparent)]
    Lab(#[from] LabError),
    /// No worker could be started on the target. A sentence with the cause and the remedy.
    #[error("{0}")]
    Unavailable(String),
    /// The worker ended while it ran the job.
    #[error(transparent)]
    Ended(#[from] Ending),
}

/// How a worker's life ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ending {
    #[error("The worker process ended with a segmentation fault.")]
    Segfault,
    #[error("The CUDA context is unusable because {0}, and only a new process clears that.")]
    Sticky(DriverError),
    #[error("The worker process gave no sign of life for {seconds} s and was stopped.")]
    Hung { seconds: u64 },
    #[error("The link to {host} dropped.")]
    LinkLost { host: String },
    #[error("The worker process ended ({0}).")]
    Other(String),
}
