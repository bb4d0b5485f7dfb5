//! Where a worker runs, and on what.

use std::path::PathBuf;
use std::process::Command;

use super::Remote;
use crate::backend::DeviceChoice;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The memloupe binary on this machine.
    pub program: PathBuf,
    pub device: DeviceChoice,
    /// `None` is this machine.
    pub remote: Option<Remote>,
}

impl Target {
    /// This binary, on this machine.
    pub fn local(device: DeviceChoice) -> Self {
        Self { program: std::env::current_exe().unwrap_or_else(|_| "memloupe".into()), device, remote: None }
    }

    pub(super) fn command(&self) -> Command {
        if let Some(remote) = &self.remote {
            return remote.command();
        }
        let mut command = Command::new(&self.program);
        command.arg("worker");
        command
    }
}
