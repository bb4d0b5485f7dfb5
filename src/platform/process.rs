//! Process handling for the worker: no core files, no orphans, and a private channel.

use std::io::{self, Write};
use std::process::{Command, ExitStatus};

/// Ties a child's life to the calling thread, shields it from the terminal's Ctrl-C, and forbids it a core file.
pub fn bind_to_this_thread(command: &mut Command) {
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        // SAFETY: between fork and exec the closure makes only async-signal-safe calls.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_IGN);
                forbid_core_files();
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
    }
    #[cfg(windows)]
    {
        use std::os::windows::process::CommandExt;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }
}

/// Makes a request to end, or a lost terminal, arrive as Ctrl-C. One that is ignored, as under `nohup`, stays so.
pub fn end_as_if_interrupted() {
    #[cfg(unix)]
    {
        extern "C" fn interrupt(_: libc::c_int) {
            // SAFETY: `raise` is async-signal-safe.
            unsafe { libc::raise(libc::SIGINT) };
        }
        let handler = interrupt as extern "C" fn(libc::c_int) as libc::sighandler_t;
        for signal in [libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: the handler makes only an async-signal-safe call.
            unsafe {
                if libc::signal(signal, handler) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
    }
}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetErrorMode(mode: u32) -> u32;
    fn SetStdHandle(which: u32, handle: std::os::windows::io::RawHandle) -> i32;
}

/// A worker faults on purpose, which must leave no core file and open no crash dialog.
pub fn forbid_core_files() {
    #[cfg(windows)]
    {
        const SEM_NOGPFAULTERRORBOX: u32 = 2;
        SetErrorMode(SEM_NOGPFAULTERRORBOX);
    }
    #[cfg(unix)]
    // Linux ignores a limit of 0 when cores are piped to a crash reporter, but skips the dump at exactly 1.
    for bytes in [1, 0] {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: `limit` is a valid `rlimit` for the length of the call.
        if unsafe { libc::setrlimit(libc::RLIMIT_CORE, &raw const limit) } == 0 {
            break;
        }
    }
}

/// Takes standard output for the caller alone, so that a kernel's `printf` cannot garble the protocol.
pub fn take_stdout() -> io::Result<Box<dyn Write + Send>> {
    #[cfg(unix)]
    {
        use std::os::fd::{AsFd, AsRawFd};
        let private = io::stdout().as_fd().try_clone_to_owned()?;
        let null = std::fs::File::options().write(true).open("/dev/null")?;
        // SAFETY: both descriptors are open, and descriptor 1 stays open afterwards.
        if unsafe { libc::dup2(null.as_raw_fd(), libc::STDOUT_FILENO) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Box::new(std::fs::File::from(private)))
    }
    #[cfg(windows)]
    {
        use std::os::windows::io::{AsHandle, IntoRawHandle};
        const STD_OUTPUT_HANDLE: u32 = -11_i32 as u32;
        let private = io::stdout().as_handle().try_clone_to_owned()?;
        let null = std::fs::File::options().write(true).open("NUL")?;
        // SAFETY: the handle is open, and is given up so that it stays so.
        if unsafe { SetStdHandle(STD_OUTPUT_HANDLE, null.into_raw_handle()) } == 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Box::new(std::fs::File::from(private)))
    }
}

/// Ends the process without running exit handlers, which could wait on a stuck driver.
pub fn exit_now() -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions.
    unsafe {
        libc::_exit(0)
    }
    #[cfg(not(unix))]
    std::process::exit(0)
}

/// Whether a process ended by touching memory that it may not.
pub fn is_memory_fault(status: ExitStatus) -> bool {
    #[cfg(unix)]
    return matches!(
        std::os::unix::process::ExitStatusExt::signal(&status),
        Some(libc::SIGSEGV | libc::SIGBUS)
    );
    #[cfg(not(unix))]
    return status.code() == Some(0xC000_0005_u32 as i32);
}

/// Whether there is a screen to open a window on.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}
