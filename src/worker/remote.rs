//! A worker on another machine: the same protocol, through the user's own `ssh`.

use std::fmt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::str::FromStr;

use super::Ending;
use super::protocol::VERSION;

/// These win over the user's configuration: the link carries bytes, opens no port, and notices a drop.
const SSH_OPTIONS: [&str; 8] = [
    "RequestTTY=no",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardX11=no",
    "ForwardAgent=no",
    "ConnectTimeout=20",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
];

/// Runs under `sh`, whatever the login shell is, with the program as `$0`. A command's shell often lacks
/// the folders that memloupe installs to. The shell stays, to turn a signal into an exit status: ssh itself
/// reports a signal just as it does a dropped link.
const SCRIPT: &str =
    r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin"; unset CUDA_LAUNCH_BLOCKING; "$0" worker; exit $?"#;

const SSH_FAILED: i32 = 255;
const NOT_EXECUTABLE: i32 = 126;
const NOT_FOUND: i32 = 127;
/// 128 + `SIGSEGV`, and 128 + Linux's `SIGBUS`.
const MEMORY_FAULTS: [i32; 2] = [139, 135];

/// A destination that `ssh` can only read as a destination, even where its configuration hands it to a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("give HOST, USER@HOST, ssh://USER@HOST:PORT or a name from your ssh configuration")]
pub struct NotAHost;

impl FromStr for Host {
    type Err = NotAHost;

    fn from_str(text: &str) -> Result<Self, NotAHost> {
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('-')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+:%[]".contains(c))
        };
        let is_host = text.strip_prefix("ssh://").unwrap_or(text).split('@').all(is_plain);
        is_host.then(|| Self(text.to_owned())).ok_or(NotAHost)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remote {
    pub host: Host,
    /// The memloupe binary there: a name to look for, or a path.
    pub program: String,
}

impl Remote {
    const DEFAULT_PROGRAM: &str = "memloupe";

    pub fn new(host: Host, program: Option<&str>) -> Self {
        let program = program.filter(|program| !program.is_empty()).unwrap_or(Self::DEFAULT_PROGRAM);
        Self { host, program: program.to_owned() }
    }

    pub(super) fn command(&self, ssh: &Path) -> Command {
        // Quoting would keep `~` from expanding, but a login starts in the home folder anyway.
        let program =
            self.program.strip_prefix("~/").map_or(self.program.clone(), |rest| format!("./{rest}"));
        let mut command = Command::new(ssh);
        command.args(SSH_OPTIONS.iter().flat_map(|option| ["-o", option]));
        command.arg("--").arg(&self.host.0).arg(format!("sh -c {} {}", quoted(SCRIPT), quoted(&program)));
        command
    }

    pub(super) fn mismatch(&self, version: &str) -> String {
        let host = &self.host;
        format!(
            "{host} has memloupe {version}, and this is {VERSION}. Install the same version on both machines, \
             or name another binary there with --remote-program."
        )
    }

    pub(super) fn silence(&self, seconds: u64) -> String {
        let host = &self.host;
        format!(
            "No worker answered on {host} within {seconds} s. Check that `ssh {host}` logs in without waiting for input."
        )
    }

    /// Why no worker answered. `words` are the last on ssh's standard error.
    pub(super) fn start_failure(&self, status: ExitStatus, words: &str) -> String {
        let host = &self.host;
        let program = &self.program;
        let said = if words.is_empty() { status.to_string() } else { words.trim_end_matches('.').to_owned() };
        match status.code() {
            Some(NOT_FOUND) => format!(
                "`{program}` was not found on {host}. Install memloupe {VERSION} there, or give its path with \
                 --remote-program."
            ),
            Some(NOT_EXECUTABLE) => format!(
                "`{program}` cannot run on {host} ({said}). Install a memloupe {VERSION} built for that machine."
            ),
            Some(SSH_FAILED) if words.contains("Permission denied") => format!(
                "{host} refused the login ({said}). Check the user name, and that `ssh {host}` works; \
                 `ssh-copy-id {host}` installs your key."
            ),
            Some(SSH_FAILED) if words.contains("Host key verification failed") => format!(
                "ssh does not trust {host}'s key, which is new or has changed. Run `ssh {host}` in a terminal \
                 to check it."
            ),
            Some(SSH_FAILED) => {
                format!("ssh could not reach {host} ({said}). Check that `ssh {host}` works.")
            }
            _ => format!(
                "`{program}` on {host} did not start as a worker ({said}). Check that it is memloupe {VERSION}."
            ),
        }
    }

    /// How a worker that had started ended, where the status says.
    pub(super) fn ending(&self, status: ExitStatus) -> Option<Ending> {
        match status.code() {
            Some(code) if MEMORY_FAULTS.contains(&code) => Some(Ending::Segfault),
            Some(SSH_FAILED) | None => Some(Ending::LinkLost { host: self.host.to_string() }),
            Some(_) => None,
        }
    }
}

/// One word, to a POSIX shell.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_never_an_option_or_shell() {
        for good in ["gpu", "ada@gpu-01.example.org", "ssh://ada@gpu:2222", "::1", "ssh://[fe80::1%eth0]:22"]
        {
            assert!(good.parse::<Host>().is_ok(), "{good}");
        }
        for bad in
            ["", "-V", "ada@-V", "ssh://-V", "a b", "a;b", "$(b)", "`b`", "a|b", "a\nb", "a'", "@", "a/b"]
        {
            assert_eq!(bad.parse::<Host>(), Err(NotAHost), "{bad}");
        }
    }
}
