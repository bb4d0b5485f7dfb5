//! What the tests share: running the binary, and driving the window.

pub mod command;
pub mod rerun;
pub mod window;

use std::time::{Duration, Instant};

use memloupe::backend::{DeviceChoice, SimProfile};
use memloupe::worker::Target;

pub const BINARY: &str = env!("CARGO_BIN_EXE_memloupe");

/// The binary under test. `MEMLOUPE_TEST_BINARY` names it when the tests were built on another machine.
pub fn binary() -> std::path::PathBuf {
    std::env::var_os("MEMLOUPE_TEST_BINARY").map_or_else(|| BINARY.into(), Into::into)
}

pub fn target(device: DeviceChoice) -> Target {
    Target { program: binary(), ..Target::local(device) }
}

pub fn simulator() -> Target {
    target(DeviceChoice::Simulator(SimProfile::default()))
}

/// Polls until `is_done`. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
