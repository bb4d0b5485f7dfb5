//! The experiment as a complete CUDA program.

use std::fmt::Write;

use super::TransfersReport;
use crate::labs::transfers::CUDA_PRELUDE;

impl TransfersReport {
    pub fn cuda_program(&self) -> String {
        let (settings, experiment) = (&self.settings, self.settings.experiment());
        let constant = |name: &str| name.to_uppercase().replace('-', "_");
        let mut program = format!("// {}\n#define BYTES {}\n", experiment.question, settings.size_bytes);
        for (knob, amount) in experiment.knob.iter().zip(&settings.amounts) {
            writeln!(program, "#define {} {amount}", constant(knob.flag)).ok();
        }
        writeln!(program, "\n{CUDA_PRELUDE}").ok();
        let runs =
            settings.memories.iter().map(|memory| format!("    measure({});\n", constant(memory.name())));
        let runs = if settings.memories.is_empty() { "    measure();\n".to_owned() } else { runs.collect() };
        format!("{program}{}\nint main() {{\n{runs}    return 0;\n}}\n", experiment.cuda)
    }

    /// The lines of the program that are marked as its point.
    pub fn cuda_excerpt(&self) -> String {
        let marked = self.settings.experiment().cuda.lines().filter(|line| line.contains(";  // "));
        marked.map(str::trim).collect::<Vec<_>>().join("\n")
    }
}
