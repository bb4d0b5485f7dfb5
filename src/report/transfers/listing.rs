//! The experiment as a complete CUDA program.

use super::TransfersReport;
use crate::labs::transfers::CUDA_PRELUDE;
use crate::memory::size::KIB;

/// The size of the program's buffers while memloupe steps through it.
const STEPPED_BYTES: u64 = 16 * KIB;

impl TransfersReport {
    pub fn cuda_program(&self) -> String {
        let settings = &self.settings;
        let experiment = self.settings.experiment();
        let constant = |name: &str| name.to_uppercase().replace('-', "_");
        let sizes = |bytes: u64, amount: Option<u64>| {
            let knob = experiment.knob.as_ref().zip(amount);
            let knob = knob.map(|(knob, amount)| format!("#define {} {amount}\n", constant(knob.flag)));
            format!("#define BYTES {bytes}\n{}", knob.unwrap_or_default())
        };
        let head = format!(
            "// {}\n#ifdef __MEMLOUPE__  // It follows every thread and byte, so it gets less to do than nvcc.\n\
             {}#else\n{}#endif\n",
            experiment.question,
            sizes(STEPPED_BYTES, experiment.knob.as_ref().map(|knob| knob.stepped)),
            sizes(settings.size_bytes, settings.amounts.first().copied()),
        );
        let runs =
            settings.memories.iter().map(|memory| format!("    measure({});\n", constant(memory.name())));
        let runs = if settings.memories.is_empty() { "    measure();\n".to_owned() } else { runs.collect() };
        format!("{head}\n{CUDA_PRELUDE}\n{}\nint main() {{\n{runs}    return 0;\n}}\n", experiment.cuda)
    }

    /// The lines of the program that are marked as its point.
    pub fn cuda_excerpt(&self) -> String {
        let marked = self.settings.experiment().cuda.lines().filter(|line| line.contains(";  // "));
        marked.map(str::trim).collect::<Vec<_>>().join("\n")
    }
}
