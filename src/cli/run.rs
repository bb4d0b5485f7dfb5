//! `memloupe run`: runs a CUDA source file and prints its output and findings.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::args::FaultOption;
use super::session::Session;
use super::{Error, Options, Result, output, values};
use crate::files;
use crate::memory::size::{self, MIB};
use crate::program::lessons::Lesson;
use crate::program::{self, Note, Position, ProgramSource, RunProgram};
use crate::report::Snapshot;
use crate::report::program::ProgramReport;

/// Enough for the longest source allowed, in UTF-16. Anything longer is refused for its length.
const READ_BYTES: u64 = 16 * MIB;

#[derive(clap::Args)]
pub struct Args {
    /// A CUDA source file, or - for standard input
    #[arg(required_unless_present = "lesson")]
    file: Option<PathBuf>,

    /// Run a lesson's mistake instead; `memloupe lessons` lists them
    #[arg(long, value_name = "NAME", value_parser = values::lesson(), hide_possible_values = true, conflicts_with = "file")]
    lesson: Option<&'static Lesson>,

    /// Run the lesson's fix
    #[arg(long, requires = "lesson", conflicts_with = "file")]
    fixed: bool,

    /// The step that a figure or a capture shows [default: just after the first finding]
    #[arg(long, value_name = "N", value_parser = size::parse_offset)]
    step: Option<u64>,

    /// Define a macro; it also replaces a size of that name, such as `const int n = 1024`
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,

    #[arg(long, value_name = "N", value_parser = size::parse)]
    #[arg(help = format!("Sample or stop at this many steps of work [default: {}]", size::count(program::STEPS)))]
    max_steps: Option<u64>,

    /// Arguments for the program's main
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,

    #[command(flatten)]
    faults: FaultOption,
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
    fn source(&self, text: String) -> ProgramSource {
        let defines = self.define.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        let defines = defines.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        ProgramSource {
            defines,
            arguments: self.arguments.clone(),
            max_steps: self.max_steps,
            ..ProgramSource::new(text)
        }
    }
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let file = args.file.clone().unwrap_or_default();
    let (name, (text, decoding)) = match args.lesson {
        Some(lesson) => (format!("{}.cu", lesson.name), (lesson.text(args.fixed), Vec::new())),
        None => (file.display().to_string(), read(&file)?),
    };
    let source = args.source(text);
    let session = Session::open(options)?;
    let will_step = options.stores() || options.export.is_some();
    let job = RunProgram { source: source.clone(), faults: args.faults.faults(), will_step };
    let mut run = session.watch(&job, |()| {})?;
    run.repairs.splice(..0, decoding);
    let mut report = ProgramReport::new(name, source, run);
    if let Some(lesson) = args.lesson {
        report = report.teaching(lesson, args.fixed);
    }
    let was_refused = matches!(report.run.ending, program::Ending::Refused(_));
    if will_step && !was_refused {
        let mut look = report.look();
        look.at = args.step.map_or(look.at, Position::Host);
        report.moment = session.worker.call(&look)?;
    }
    let problem =
        report.run.shortfall().filter(|_| !report.run.has_errors()).map(|problem| report.locate(problem));
    let origin = session.source().of_run(&report.run);
    let held_back_a_kernel = report.run.held_back_a_kernel;
    let status = output::finish(&Snapshot::new(origin, report), None, options)?;
    if held_back_a_kernel {
        FaultOption::offer();
    }
    problem.map_or(Ok(status), |problem| Err(Error::Input(problem)))
}
