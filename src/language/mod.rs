//! Source text to typed register code: the preprocessor, the parser, names and types.

mod check;
pub mod code;
mod device_source;
mod emit;
mod front;
mod library;
pub mod limits;
mod op;
mod problem;
pub mod project;
pub mod shortcut;
mod tree;
pub mod types;

use std::sync::Arc;

pub use device_source::DeviceSource;
pub use front::{KernelOutline, MissingHeader, Outline, Parameter as KernelParameter, Size};
pub use problem::{Problem, Reason};
pub use project::{Project, ProjectFile};
pub use tree::{Global, Local, Role, Side};

use crate::ledger::{Declarations, Remark};
use code::Program;
use front::Remarks;

/// The front end recurses as deeply as its limits allow, in a debug build too.
const COMPILER_STACK_BYTES: usize = 256 << 20;

/// All that reading a source gives. A source that is refused still has the rest.
pub struct Compilation {
    pub program: Result<Program, Problem>,
    pub declarations: Arc<Declarations>,
    /// What was mended in the text.
    pub repairs: Vec<Remark>,
    pub sizes: Vec<Size>,
}

pub fn compile(project: &Project<'_>) -> Compilation {
    let mut remarks = Remarks::default();
    let mut declarations = Declarations::default();
    let work = || {
        let units = front::read(project, &mut remarks)?;
        let checked = check::check(project, &units, &mut remarks)?;
        let device_source = DeviceSource::extract(&units, &checked, &remarks.spans);
        Ok(emit::emit(checked, device_source, &mut declarations))
    };
    let program = with_large_stack(work);
    declarations.spans = Arc::unwrap_or_clone(remarks.spans);
    Compilation {
        program,
        declarations: Arc::new(declarations),
        repairs: remarks.repairs,
        sizes: remarks.sizes,
    }
}

impl Compilation {
    pub fn lacks_main(&self) -> bool {
        self.program.as_ref().is_ok_and(|program| !program.has_main)
    }
}

/// Only preprocesses, and finds the kernels. The compilation that it gives has no program.
pub fn outline(project: &Project<'_>) -> (Compilation, Outline) {
    let mut remarks = Remarks::default();
    let (problem, outline) = match with_large_stack(|| front::outline(project, &mut remarks)) {
        Ok(outline) => (Problem::new(None, "The program was only read."), outline),
        Err(problem) => (problem, Outline { is_unread: true, ..Outline::default() }),
    };
    let declarations = Declarations { spans: Arc::unwrap_or_clone(remarks.spans), ..Declarations::default() };
    let compilation = Compilation {
        program: Err(problem),
        declarations: Arc::new(declarations),
        repairs: remarks.repairs,
        sizes: remarks.sizes,
    };
    (compilation, outline)
}

/// Follows the includes of `project`'s units, and asks `fetch` once for each name that they may mean.
/// Gives the headers that were not found.
pub fn gather(
    project: &Project<'_>,
    mut fetch: impl FnMut(&str) -> Option<String> + Send,
) -> Vec<MissingHeader> {
    let work = || {
        let mut remarks = Remarks::default();
        front::gather(project, &mut fetch, &mut remarks)?;
        Ok(remarks.missing_headers)
    };
    // Whatever failed here fails again in the compilation, which reports it.
    with_large_stack(work).unwrap_or_default()
}

fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Problem> + Send) -> Result<T, Problem> {
    if limits::IN_BROWSER {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Problem::new(None, format!("The compiler could not start: {error}.")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
