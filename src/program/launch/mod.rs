//! Runs a kernel that no `main` launches, by writing that `main`.

mod launcher;

use serde::{Deserialize, Serialize};

use super::{Kernel, KernelParameter, Note, ProgramSource, Run};
use crate::language::{self, Compilation, KernelOutline, Outline, Problem, ProjectFile};
use crate::ledger::Declarations;

/// The file that the written `main` is in.
pub const LAUNCHER_NAME: &str = "(launch).cu";
const MOST_NAMED: usize = 12;

/// How to launch a kernel, as the user typed it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct KernelLaunch {
    /// Its name, with any template arguments.
    pub kernel: String,
    /// `X`, `X,Y` or `X,Y,Z`.
    pub grid: String,
    pub block: String,
    /// Of dynamic shared memory. Empty is none.
    pub shared_bytes: String,
    /// By parameter: a value, or for a pointer `LENGTH` or `LENGTH:ELEMENT`.
    pub arguments: Vec<(String, String)>,
}

impl KernelLaunch {
    /// Says what the buffers hold, since that may decide what the kernel does.
    pub(super) fn note(&self, run: &Run) -> Option<Note> {
        let kernel = &run.kernels[choose(self, &run.kernels).ok()?];
        let is_zeroed =
            |name: &str| self.arguments.iter().any(|(own, value)| own == name && !value.contains(':'));
        let zeroed =
            kernel.parameters.iter().find(|parameter| parameter.is_pointer && is_zeroed(&parameter.name));
        let name = &zeroed.filter(|_| run.launcher.is_some())?.name;
        Some(Note::general(format!(
            "Buffers start as zeros, so what other data would do was not checked. \
             A length such as `{name}=1024:i % 7` gives element `i` a value."
        )))
    }
}

/// A compilation, with what a launch adds to it.
pub(super) struct Prepared {
    pub compilation: Compilation,
    /// Empty for a program that its own `main` runs.
    pub kernels: Vec<Kernel>,
    pub launcher: Option<String>,
}

pub(super) fn compile(source: &ProgramSource) -> Prepared {
    let mut project = source.project();
    let Some(launch) = &source.launch else {
        let compilation = language::compile(&project);
        if !compilation.lacks_main() {
            return Prepared { compilation, kernels: Vec::new(), launcher: None };
        }
        let (mut read, outline) = language::outline(&project);
        let kernels = describe(&outline, &read.declarations);
        let message = if kernels.is_empty() {
            "There is no `main`, and no statement to put in one: add the code that calls these functions."
                .to_owned()
        } else {
            format!("The program has no `main`. {}", listed(&kernels))
        };
        read.program = Err(Problem::new(None, message));
        return Prepared { compilation: read, kernels, launcher: None };
    };
    let (mut read, outline) = language::outline(&project);
    let kernels = describe(&outline, &read.declarations);
    if outline.is_unread {
        return Prepared { compilation: read, kernels, launcher: None };
    }
    let written = choose(launch, &kernels).map_err(|message| Problem::new(None, message)).and_then(|index| {
        let kernel = &outline.kernels[index];
        let has_main = outline.mains.contains(&kernel.unit);
        let text = launcher::write(launch, kernel, project.files[kernel.unit].name, has_main);
        Ok((kernel.unit, text.map_err(|message| Problem::new(kernel.span, message))?))
    });
    match written {
        Ok((unit, text)) => {
            // The launcher includes the kernel's unit, and takes the place of any with a `main`.
            for &file in outline.mains.iter().chain([&unit]) {
                project.files[file].is_unit = false;
            }
            project.files.push(ProjectFile { name: LAUNCHER_NAME, text: &text, is_unit: true });
            Prepared { compilation: language::compile(&project), kernels, launcher: Some(text) }
        }
        Err(problem) => {
            read.program = Err(problem);
            Prepared { compilation: read, kernels, launcher: None }
        }
    }
}

fn describe(outline: &Outline, declarations: &Declarations) -> Vec<Kernel> {
    let kernel = |kernel: &KernelOutline| {
        let template: Vec<&str> =
            kernel.template_parameters.iter().map(|parameter| &*parameter.name).collect();
        let template = if template.is_empty() { String::new() } else { format!("<{}>", template.join(", ")) };
        let parameters = kernel.parameters.iter().map(|parameter| KernelParameter {
            name: parameter.name.clone(),
            type_name: format!("{}{}", parameter.before, parameter.after).trim().to_owned(),
            is_pointer: parameter.indirections > 0,
        });
        Kernel {
            name: launcher::full_name(kernel) + &template,
            line: declarations.spans.line(kernel.span),
            parameters: parameters.collect(),
        }
    };
    outline.kernels.iter().map(kernel).collect()
}

fn listed(kernels: &[Kernel]) -> String {
    let mut names: Vec<String> =
        kernels.iter().take(MOST_NAMED).map(|kernel| format!("`{}`", kernel.name)).collect();
    if kernels.len() > MOST_NAMED {
        names.push(format!("and {} more", kernels.len() - MOST_NAMED));
    }
    match kernels.len() {
        0 => "It has no kernel.".to_owned(),
        1 => format!("Its kernel is {}.", names[0]),
        _ => format!("Its kernels are {}.", names.join(", ")),
    }
}

/// Among kernels of one name, the names of the arguments decide.
fn choose(launch: &KernelLaunch, kernels: &[Kernel]) -> Result<usize, String> {
    let name = launch.kernel.split('<').next().unwrap_or_default().trim();
    let mut called: Vec<usize> = (0..kernels.len()).filter(|&index| kernels[index].is_called(name)).collect();
    let is_exact =
        |index: &usize| kernels[*index].name.split('<').next() == Some(name.trim_start_matches("::"));
    let takes_arguments = |index: &usize| {
        let parameters = &kernels[*index].parameters;
        parameters.len() == launch.arguments.len()
            && launch
                .arguments
                .iter()
                .all(|(name, _)| parameters.iter().any(|parameter| parameter.name == *name))
    };
    for is_better in [&is_exact as &dyn Fn(&usize) -> bool, &takes_arguments] {
        if called.iter().any(is_better) {
            called.retain(is_better);
        }
    }
    match called[..] {
        [] => Err(format!("The program has no kernel `{name}`. {}", listed(kernels))),
        [only] => Ok(only),
        _ => Err(format!(
            "{} kernels are called `{name}`. Give its namespace, or all of its arguments; if those are alike too, write a `main`.",
            called.len()
        )),
    }
}
