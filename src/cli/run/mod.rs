//! `memloupe run`: runs a CUDA program and prints its output and findings.

mod closeup;
mod exercise;
pub(super) mod project;
mod solution;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use self::closeup::CloseupArgs;
use self::exercise::ExerciseArgs;
use self::project::Reading;
use super::args::FaultOption;
use super::session::Session;
use super::{Error, Options, Result, output, values};
use crate::memory::size;
use crate::program::lessons::Lesson;
use crate::program::{
    self, Examine, InputFile, KernelLaunch, Position, ProgramSource, ReadWrittenFile, RunProgram,
};
use crate::report::Snapshot;
use crate::report::program::{ProgramReport, ShownCloseup, written_words};
use crate::{export, files};

const KERNEL_HEADING: &str = "A kernel with no main";

#[derive(clap::Args)]
pub struct Args {
    /// The source files, as you would give them to nvcc, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "lesson")]
    sources: Vec<PathBuf>,

    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR", conflicts_with = "lesson")]
    include: Vec<PathBuf>,

    /// Let the program read this file, under the path as given
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,

    /// Give the program this file as its standard input
    #[arg(long, value_name = "PATH")]
    stdin: Option<PathBuf>,

    /// Save the files that the program wrote in this folder; they replace none
    #[arg(long, value_name = "DIR")]
    save_files: Option<PathBuf>,

    /// Run a lesson's mistake instead; `memloupe lessons` lists them
    #[arg(long, value_name = "NAME", value_parser = values::lesson(), hide_possible_values = true, conflicts_with = "sources")]
    lesson: Option<&'static Lesson>,

    /// Run the lesson's fix
    #[arg(long, requires = "lesson", conflicts_with = "sources")]
    fixed: bool,

    /// The step that a figure or a capture shows [default: just after the first finding]
    #[arg(long, value_name = "N", value_parser = size::parse_offset)]
    step: Option<u64>,

    /// List the costliest load or store of each line of the kernels
    #[arg(long)]
    costs: bool,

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

    #[command(flatten)]
    launch: LaunchArgs,

    #[command(flatten)]
    closeup: CloseupArgs,

    #[command(flatten)]
    exercise: ExerciseArgs,
}

#[derive(clap::Args)]
struct LaunchArgs {
    /// Launch this kernel instead of running main; a template is named as in 'scale<float>'
    #[arg(long, value_name = "NAME", help_heading = KERNEL_HEADING)]
    kernel: Option<String>,

    /// The blocks of the launch; Y and Z may be left out
    #[arg(long, value_name = "X,Y,Z", requires = "kernel", help_heading = KERNEL_HEADING)]
    grid: Option<String>,

    /// The threads of a block
    #[arg(long, value_name = "X,Y,Z", requires = "kernel", help_heading = KERNEL_HEADING)]
    block: Option<String>,

    /// Dynamic shared memory for each block
    #[arg(long, value_name = "SIZE", requires = "kernel", help_heading = KERNEL_HEADING)]
    shared_bytes: Option<String>,

    /// A scalar's value, or a pointer's length in elements; they are zero, or with LENGTH:EXPRESSION computed from i
    #[arg(long, value_name = "NAME=VALUE", value_parser = named_value, requires = "kernel", help_heading = KERNEL_HEADING)]
    arg: Vec<(String, String)>,
}

fn named_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("give a parameter's name and its value, as in n=1024")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl LaunchArgs {
    fn launch(&self) -> Option<KernelLaunch> {
        Some(KernelLaunch {
            kernel: self.kernel.clone()?,
            grid: self.grid.clone().unwrap_or_default(),
            block: self.block.clone().unwrap_or_default(),
            shared_bytes: self.shared_bytes.clone().unwrap_or_default(),
            arguments: self.arg.clone(),
        })
    }
}

impl Args {
    /// All but the source files.
    fn source(&self) -> Result<ProgramSource> {
        let defines = self.define.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        let named = self.file.iter().map(|file| (file.to_string_lossy().into_owned(), file));
        let mut inputs = Vec::new();
        for (path, file) in
            named.chain(self.stdin.iter().map(|file| (program::STANDARD_INPUT.to_owned(), file)))
        {
            inputs.push(InputFile::read(path, file, &inputs).map_err(Error::Input)?);
        }
        Ok(ProgramSource {
            defines: defines.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            arguments: self.arguments.clone(),
            inputs,
            launch: self.launch.launch(),
            max_steps: self.max_steps,
            ..ProgramSource::default()
        })
    }
}

/// One file that cannot be saved does not keep the others from being.
fn save_files(session: &Session, report: &ProgramReport, folder: &Path) -> Result<()> {
    let mut failures = Vec::new();
    for file in &report.run.written_files {
        if !file.is_computed {
            failures.push(format!(
                "Did not save {}: blocks that were not run would have written some of it.",
                file.path
            ));
            continue;
        }
        let bytes = session
            .worker
            .call(&ReadWrittenFile { source: report.source.clone(), path: file.path.clone() })?;
        match files::write_within(folder, &file.path, &bytes) {
            Ok(path) => output::wrote(&path),
            Err(error) => failures.push(error.to_string()),
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Error::Input(failures.join("\n"))) }
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let mut source = args.source()?;
    let give_up = |error: Error| args.exercise.give_up(args.sources.first(), error);
    let mut reading = project::read(&mut source, &args.sources, &args.include).map_err(give_up)?;
    let mut name = reading.on_disk.paths.first().cloned().unwrap_or_default();
    if let Some(lesson) = args.lesson {
        name = format!("{}.cu", lesson.name);
        source.text = lesson.text(args.fixed);
    }
    let marked_by = args.exercise.prepare(&mut source, &mut reading)?;
    let Reading { on_disk, notes } = reading;
    let session = Session::open(options)?;
    let is_drawn = options.stores() || options.export.is_some();
    let will_step = is_drawn || args.closeup.is_given();
    let job = RunProgram { source: source.clone(), faults: args.faults.faults(), will_step };
    let mut run = session.watch(&job, |()| {}).map_err(give_up)?;
    run.repairs.splice(..0, notes);
    let mut report =
        ProgramReport { on_disk, lists_costs: args.costs, ..ProgramReport::new(name, source, run) };
    if args.exercise.hands_out() {
        args.exercise.hand_out(&mut report, args.lesson, options.stores());
    } else if let Some(lesson) = args.lesson {
        report = report.teaching(lesson, args.fixed);
    } else if let Some(exercise) = &marked_by {
        report.judge(exercise);
    }
    choose_picture(args, &session, &mut report, is_drawn)?;
    let problem =
        report.run.shortfall().filter(|_| !report.run.has_errors()).map(|problem| report.locate(problem));
    let snapshot = Snapshot::new(session.source().of_run(&report.run), report.clone());
    output::print_and_store(&snapshot, args.exercise.row(&report), options)?;
    export_figure(&session, snapshot.clone(), options)?;
    if let Some(folder) = &args.save_files {
        save_files(&session, &report, folder)?;
    } else if let Some(words) = written_words(&report.run) {
        output::note(&format!("note: {words} `--save-files DIR` saves what it wrote."));
    }
    if report.run.held_back_a_kernel {
        FaultOption::offer();
    }
    let Some(problem) = problem.map(Error::Input) else { return Ok(output::status(&snapshot)) };
    // The report has just given the reason, so a terminal that shows both streams would have it twice.
    let is_on_screen = !options.json && io::stdout().is_terminal() && io::stderr().is_terminal();
    let was_refused = matches!(report.run.ending, program::Ending::Refused(_));
    if is_on_screen && was_refused { Ok(problem.exit_code()) } else { Err(problem) }
}

/// An animation of a program steps through it.
fn export_figure(session: &Session, mut snapshot: Snapshot, options: &Options) -> Result<()> {
    if let Some(film) =
        snapshot.film().filter(|_| options.export.as_deref().is_some_and(export::is_animation))
    {
        snapshot.load_reel(session.worker.call(&film)?);
    }
    output::export(vec![options.scene(snapshot)], options)
}

/// Fetches the request or the moment that the flags ask for, or else the most telling.
fn choose_picture(args: &Args, session: &Session, report: &mut ProgramReport, is_drawn: bool) -> Result<()> {
    let was_refused = matches!(report.run.ending, program::Ending::Refused(_));
    if args.closeup.is_given() && !was_refused {
        match args.closeup.fetch(session, report) {
            Ok(shown) => report.closeup = Some(shown),
            // A mistake that kept the kernel from running matters more.
            Err(error) if report.run.has_errors() => output::note(&format!("note: {error}")),
            Err(error) => return Err(error),
        }
    } else if let Some(choice) = report.finding.and_then(|index| report.run.choice_for(index))
        && is_drawn
        && args.step.is_none()
    {
        let closeup = session.worker.call(&Examine { source: report.source.clone(), choice })?;
        report.closeup = Some(ShownCloseup { is_only_drawn: true, ..ShownCloseup::new(closeup) });
    }
    if args.exercise.hands_out() && report.finding.is_none() && args.step.is_none() {
        report.moment = ProgramReport::task_moment();
    } else if is_drawn && !was_refused {
        let mut look = report.look();
        look.at = args.step.map_or(look.at, Position::Host);
        report.moment = session.worker.call(&look)?;
    }
    Ok(())
}
