//! Where a worker runs, and on what.

use std::path::PathBuf;

use super::Remote;
use crate::backend::DeviceChoice;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The memloupe binary on this machine. In a browser, the name of a module on the site.
    pub program: PathBuf,
    /// The ssh client on this machine.
    pub ssh: PathBuf,
    pub device: DeviceChoice,
    /// `None` is this machine.
    pub remote: Option<Remote>,
}

impl Target {
    /// This binary, on this machine.
    pub fn local(device: DeviceChoice) -> Self {
        Self {
            program: std::env::current_exe().unwrap_or_else(|_| "memloupe".into()),
            ssh: std::env::var_os("MEMLOUPE_SSH").map_or_else(|| "ssh".into(), PathBuf::from),
            device,
            remote: None,
        }
    }
}
