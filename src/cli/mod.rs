//! The command line.

mod args;
mod bench;
mod check;
mod compare;
mod copy;
mod error;
mod hierarchy;
mod kernels;
mod knobs;
mod lessons;
mod manual;
mod map;
mod memtest;
mod output;
mod pitch;
mod run;
mod session;
mod show;
mod slides;
mod timed;
mod trace;
mod values;
mod waste;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use args::Options;
use error::{Error, Result};

const AFTER_HELP: &str = "\
Examples:
  memloupe check --html report.html       Check a server, and hand over the report
  memloupe run kernel.cu                  Find the mistake in a program
  memloupe trace -- python train.py       See the memory of any real program
  memloupe pitch --kernel flat            See what ignoring the pitch does
  memloupe bench --recorded               See what transfers cost, with no GPU

Sizes: 4096, 4k, 64 MiB, 1.5GB or 0x1000. k, M, G and KiB, MiB, GiB count in 1,024s; kB, MB, GB in 1,000s.

Exit status: 0 fine; 1 an error finding or a failed check; 2 bad arguments or input; \
3 the card or host is unavailable; 130 interrupted.";

#[derive(Parser)]
#[command(
    name = "memloupe",
    version,
    about = "Makes CUDA memory visible. With no command, opens the window."
)]
#[command(after_help = AFTER_HELP, subcommand_precedence_over_arg = true)]
struct Cli {
    /// A program's source files, or a .loupe capture, to open in the window
    #[arg(value_name = "FILE")]
    files: Vec<std::path::PathBuf>,

    /// Look for the program's headers in this folder too
    #[arg(short = 'I', value_name = "DIR", requires = "files")]
    include: Vec<std::path::PathBuf>,

    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Where a buffer's rows and padding lie, and what a kernel wrote
    Pitch(pitch::Args),
    /// What a 2D or 3D copy really moves, with right or wrong arguments
    Copy(Box<copy::Args>),
    /// The pitch and the waste of every width
    Waste(waste::Args),
    /// Which address works on which side, and where the bytes live
    Map(map::Args),
    /// What moving data costs, by size, memory kind and method
    Bench(bench::Args),
    /// How each warp meets memory, in ready examples, and what that costs on a card
    Kernels(Box<kernels::Args>),
    /// What a CUDA source does to memory, and what is wrong with it
    Run(Box<run::Args>),
    /// What any built program does with memory on a real card, and what that costs
    Trace(Box<trace::Args>),
    /// What this card can do, and whether it reaches it
    Check(check::Args),
    /// The latency and bandwidth of shared memory, L1, L2, device memory and host memory
    Hierarchy(hierarchy::Args),
    /// Whether every free byte of the card holds what is written to it
    ///
    /// With no card it fails. The simulator is tested only with --device sim.
    Memtest(memtest::Args),
    /// Many saved checks or memory tests as one table, with the outliers flagged
    Compare(compare::Args),
    /// List the lessons, or print the source of one
    Lessons(lessons::Args),
    /// List the slides of the bundled course, or export or save its decks
    Course(slides::CourseArgs),
    /// A slide with a title and text, for --add-scene or --export
    Slide(slides::SlideArgs),
    /// Print a capture's results or a saved check, with no GPU
    Show(show::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man {
        /// Write it into this folder instead, with a page for each command
        #[arg(long, value_name = "FOLDER")]
        into: Option<std::path::PathBuf>,
    },
    #[command(hide = true)]
    Worker,
}

/// Every command and option.
pub fn grammar() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        Some(_) if !cli.files.is_empty() => {
            Err(Error::Input("Give either a file to open or a command.".to_owned()))
        }
        Some(command) => dispatch(command, &cli.options),
        None => window::open(&cli.files, &cli.include, &cli.options),
    };
    result.unwrap_or_else(|error| {
        output::note(&format!("error: {error}"));
        error.exit_code()
    })
}

fn dispatch(command: Command, options: &Options) -> Result<ExitCode> {
    output::vet(options)?;
    match command {
        Command::Pitch(args) => pitch::run(&args, options),
        Command::Copy(args) => copy::run(&args, options),
        Command::Waste(args) => waste::run(&args, options),
        Command::Map(args) => map::run(&args, options),
        Command::Bench(args) => bench::run(&args, options),
        Command::Kernels(args) => kernels::run(&args, options),
        Command::Run(args) => run::run(&args, options),
        Command::Trace(args) => trace::run(&args, options),
        Command::Check(args) => check::run(&args, options),
        Command::Hierarchy(args) => hierarchy::run(&args, options),
        Command::Memtest(args) => memtest::run(&args, options),
        Command::Compare(args) => compare::run(&args, options),
        Command::Lessons(args) => lessons::run(&args, options),
        Command::Course(args) => slides::course(&args, options),
        Command::Slide(args) => slides::slide(&args, options),
        Command::Show(args) => show::run(&args, options),
        Command::Completions { shell } => manual::completions(grammar(), shell),
        Command::Man { into: Some(folder) } => manual::write_pages(grammar(), &folder),
        Command::Man { into: None } => manual::print_page(grammar()),
        Command::Worker => crate::worker::serve()
            .map(|()| ExitCode::SUCCESS)
            .map_err(|error| Error::Unavailable(error.to_string())),
    }
}
