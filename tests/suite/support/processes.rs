//! Signalling and watching the processes that a test has started.

use std::process::{Command, Stdio};

/// Gives whether the process was there to receive it.
pub fn signal(id: u32, name: &str) -> bool {
    let mut kill = Command::new("sh");
    kill.args(["-c", &format!("kill -s {name} {id}")]).stderr(Stdio::null()).status().unwrap().success()
}

/// A zombie that waits for its parent does not count.
pub fn is_running(id: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// Rust's stack overflow handler swallows the first such signal that is only sent.
pub fn segfault(id: u32) {
    super::wait_until("the process faults", || !(is_running(id) && signal(id, "SEGV")));
}
