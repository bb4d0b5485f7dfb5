//! `memloupe run`: runs a CUDA source file and prints its output and findings.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::session::Session;
use super::{Error, Options, Result, output};
use crate::files;
use crate::memory::size::{self, MIB};
use crate::program::{self, Note, RunProgram, Source};
use crate::report::Snapshot;
use crate::report::program::ProgramReport;

/// Enough for the longest source allowed, in UTF-16. Anything longer is refused for its length.
const READ_BYTES: u64 = 16 * MIB;

#[derive(clap::Args)]
pub struct Args {
    /// A CUDA source file, or - for standard input
    file: PathBuf,

    /// Define a macro; it also replaces a numeric #define of the same name
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,

    /// Stop after this many statements [default: 1,000,000,000]
    #[arg(long, value_name = "N", value_parser = size::parse)]
    max_steps: Option<u64>,

    /// Arguments for the program's main
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

fn read(path: &Path) -> Result<(String, Vec<Note>)> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        io::stdin().take(READ_BYTES).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(READ_BYTES).read_to_end(&mut bytes))
    };
    read.map_err(|error| Error::Input(format!("Cannot read {}: {}.", path.display(), files::cause(&error))))?;
    Ok(program::decode(&bytes))
}

impl Args {
    fn source(&self, text: String) -> Source {
        let defines = self.define.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        let defines = defines.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Source { text, defines, arguments: self.arguments.clone(), max_steps: self.max_steps }
    }
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let (text, decoding) = read(&args.file)?;
    let source = args.source(text);
    let session = Session::open(options)?;
    let mut run = session.watch(&RunProgram(source.clone()), |()| {})?;
    run.repairs.splice(..0, decoding);
    let mut report = ProgramReport::new(args.file.display().to_string(), source, run);
    let was_refused = matches!(report.run.ending, program::Ending::Refused(_));
    if (options.stores() || options.export.is_some()) && !was_refused {
        report.moment = session.worker.call(&report.look())?;
    }
    let problem =
        report.run.problem().filter(|_| !report.run.has_errors()).map(|problem| report.locate(problem));
    let origin = session.source().of_run(&report.run);
    let status = output::finish(&Snapshot::new(origin, report), options)?;
    problem.map_or(Ok(status), |problem| Err(Error::Input(problem)))
}
