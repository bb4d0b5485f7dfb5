//! Starts a command so that every process of it that uses CUDA loads the recorder.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use tempfile::TempDir;

use super::cupti::{self, INSTALL_CUPTI};
use super::format::{BYTES_VARIABLE, CHOSEN_CUPTI_VARIABLE, FOLDER_VARIABLE, FOUND_CUPTI_VARIABLE};
use super::{Ending, Error, Trace, read};
use crate::diagnosis::Code;
use crate::files::{self, Kind};
use crate::platform::foreground;

/// Empty on a system that has no recorder.
const RECORDER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/recorder.so"));
const DRIVER_HOOK: &str = "CUDA_INJECTION64_PATH";
const NVTX_HOOK: &str = "NVTX_INJECTION64_PATH";

pub struct Setup<'a> {
    /// The program, and then its arguments.
    pub command: &'a [OsString],
    pub keeps_bytes: bool,
    /// Where to leave the records. Otherwise they are removed once they are read.
    pub records_folder: Option<&'a Path>,
}

/// A command that is ready to run, and the place for its records.
pub struct Recording {
    pub command: Command,
    /// What to tell the user before a long run is spent for nothing.
    pub warning: Option<String>,
    program: String,
    records_folder: PathBuf,
    has_other_profiler: bool,
    _private: TempDir,
}

impl Recording {
    pub fn prepare(setup: &Setup<'_>) -> Result<Self, Error> {
        if RECORDER.is_empty() {
            return Err(Error::Unavailable(
                "Tracing needs Linux with the GNU C library. Use `--remote HOST`, or open a saved trace."
                    .to_owned(),
            ));
        }
        let Some((program, arguments)) = setup.command.split_first() else {
            return Err(Error::Input("Give a command to trace, as in `python train.py`.".to_owned()));
        };
        let cannot =
            |cause: String| Error::Unavailable(format!("The recorder has no temporary folder: {cause}."));
        let private = tempfile::Builder::new()
            .prefix("memloupe-trace-")
            .tempdir()
            .map_err(|error| cannot(files::cause(&error)))?;
        let library = private.path().join("libmemloupe_recorder.so");
        files::write(&library, Kind::State, RECORDER)
            .map_err(|error| Error::Unavailable(error.to_string()))?;
        let records_folder =
            setup.records_folder.map_or_else(|| Ok(private.path().to_owned()), empty_folder)?;

        let mut command = Command::new(program);
        command.args(arguments);
        let has_other_profiler = is_set(DRIVER_HOOK);
        let found = cupti::find(program);
        let mut warning = None;
        if has_other_profiler {
            warning = Some(other_profiler());
        } else {
            command
                .env(DRIVER_HOOK, &library)
                .env(FOLDER_VARIABLE, &records_folder)
                .env_remove(BYTES_VARIABLE);
            command.env(FOUND_CUPTI_VARIABLE, env::join_paths(&found).unwrap_or_default());
            command.envs(setup.keeps_bytes.then_some((BYTES_VARIABLE, "1")));
            command.envs((!is_set(NVTX_HOOK)).then_some((NVTX_HOOK, &library)));
            if found.is_empty() && !is_set(CHOSEN_CUPTI_VARIABLE) {
                warning = Some(format!(
                    "No CUPTI was found, so tracing works only if the program brings its own. {INSTALL_CUPTI}"
                ));
            }
            if !foreground::can_load_from(private.path()) {
                let folder = env::temp_dir();
                return Err(cannot(format!(
                    "no library can be loaded from {}; set TMPDIR",
                    folder.display()
                )));
            }
        }
        let program = Path::new(program).file_name().unwrap_or(program).to_string_lossy().into_owned();
        Ok(Self { command, warning, program, records_folder, has_other_profiler, _private: private })
    }

    pub fn cannot_start(&self, error: &io::Error) -> Error {
        let program = self.command.get_program().to_string_lossy();
        let is_here = !program.contains('/') && Path::new(&*program).is_file();
        let advice = if is_here {
            format!(" For the one in this folder, write `./{program}`.")
        } else {
            String::new()
        };
        Error::Input(format!("Cannot run `{program}`: {}.{advice}", files::cause(error)))
    }

    /// Once the command has ended.
    pub fn read(self, status: ExitStatus) -> Result<Trace, Error> {
        let mut trace = read::read_files(&read::record_files(&self.records_folder)?, read::MOST_EVENTS)?;
        // Arguments are private, but a script that made calls is named in the trace anyway.
        let mut arguments = self.command.get_args().filter_map(|argument| Path::new(argument).file_name());
        let is_site = |name: &&OsStr| trace.sites.iter().any(|site| site.line > 0 && **name == *site.file);
        trace.program = match arguments.find(is_site) {
            Some(script) => format!("{} {}", self.program, script.display()),
            None => self.program,
        };
        trace.ending = Some(match foreground::fatal_signal(status) {
            Some(signal) => Ending::Signal(signal),
            None => Ending::Exited(status.code().unwrap_or(1) as u8),
        });
        if trace.has_failed() {
            // A program that gives up leaves its memory to the system.
            trace.findings.retain(|finding| finding.code != Code::Leak);
            trace.sort();
        }
        if self.has_other_profiler {
            trace.problem = Some(other_profiler());
        }
        Ok(trace)
    }
}

fn other_profiler() -> String {
    format!("Another profiler has set {DRIVER_HOOK}, so the program runs without being traced.")
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Makes it if need be. Its path is absolute, since the program may change its own folder.
fn empty_folder(folder: &Path) -> Result<PathBuf, Error> {
    let made = std::fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let refusal =
        |cause: &str| Error::Input(format!("Cannot keep records in {}: {cause}.", folder.display()));
    let absolute = made.map_err(|error| refusal(&files::cause(&error)))?;
    if read::record_files(folder)?.is_empty() {
        Ok(absolute)
    } else {
        Err(refusal("it holds those of another run"))
    }
}
