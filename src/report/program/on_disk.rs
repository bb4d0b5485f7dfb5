//! What only the user's own machine can add to a report: where the files lie, and what to type next.

use super::ProgramReport;
use crate::program::{Kernel, Problem};

/// It names folders, so it is never stored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OnDisk {
    /// Of each source file, as the user would type it.
    pub paths: Vec<String>,
    /// Missing headers, each with a sentence on how it would be found.
    pub hints: Vec<(String, String)>,
    /// The command that ran the program, up to its last file or folder.
    pub command: Option<String>,
}

/// As one word for a shell.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

fn launch_flags(kernel: &Kernel, name: &str) -> String {
    let arguments = kernel.parameters.iter().map(|parameter| {
        format!(" --arg {}={}", parameter.name, if parameter.is_pointer { "LENGTH" } else { "VALUE" })
    });
    format!("--kernel {} --grid X,Y,Z --block X,Y,Z{}", shell_word(name), arguments.collect::<String>())
}

impl ProgramReport {
    /// A message, followed by the hint for each missing header that it names.
    pub(super) fn with_hints(&self, message: &str) -> String {
        let named = self.on_disk.hints.iter().filter(|(header, _)| message.contains(&format!("`{header}`")));
        let advice = named.map(|(_, hint)| format!(" {hint}"));
        std::iter::once(message.to_owned()).chain(advice).collect()
    }

    /// A problem's message, followed by what to type to get past it.
    pub(super) fn with_advice(&self, problem: &Problem) -> String {
        let message = self.with_hints(&problem.message);
        let Some(command) = self.on_disk.command.as_ref().filter(|_| self.run.awaits_launch()) else {
            return message;
        };
        let given = self.source.launch.as_ref().map(|launch| &*launch.kernel);
        let chosen = given
            .and_then(|name| Some((self.run.kernels.iter().find(|kernel| kernel.is_called(name))?, name)));
        let (kernel, name) = chosen.unwrap_or((&self.run.kernels[0], &self.run.kernels[0].name));
        let elsewhere = if given.is_none() { " If `main` is in another file, give that too." } else { "" };
        format!("{message}{elsewhere} Launch one with: {command} {}", launch_flags(kernel, name))
    }
}
