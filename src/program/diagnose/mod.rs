//! Turns what the machine and the runtime observe into findings, and folds consequences under their cause.

mod access;
mod copy;
mod lifetime;
mod pitch;
mod rows;
mod taint;
mod width;

use std::collections::{BTreeMap, HashMap};

pub use access::{Access, Reach};
pub use copy::{End, Refusal, Shape};
pub use pitch::Walk;
pub use taint::{Purpose, tag_of_conversion};

use super::machine::{Machine, Origin, Sort, Tag};
use super::tree::Wrap;
use super::types::Type;
use super::{BufferId, ByteSpan, Code, Finding, Frame, Home, Note, Severity};

const MOST_FINDINGS: usize = 100;
const MOST_RELATED: usize = 3;
/// A mistake, and what it leads to in the same buffer.
const CONSEQUENCES: [(Code, Code); 2] =
    [(Code::AlreadyRegistered, Code::WrongFree), (Code::UseAfterFree, Code::DoubleFree)];

/// A finding before it has a place in the run.
pub struct Draft {
    message: String,
    fix: String,
    bytes: Option<ByteSpan>,
    related: Vec<(u32, String)>,
}

impl Draft {
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        let mut message = message.into();
        if let Some(first) = message.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Self { message, fix: fix.into(), bytes: None, related: Vec::new() }
    }

    pub fn bytes(self, buffer: BufferId, offset: i64, bytes: u64) -> Self {
        Self { bytes: Some(ByteSpan { buffer, offset, bytes }), ..self }
    }

    pub fn related(mut self, line: u32, label: impl Into<String>) -> Self {
        self.related.push((line, label.into()));
        self
    }
}

struct Entry {
    finding: Finding,
    buffer: Option<BufferId>,
    /// A later finding turned out to be its cause.
    is_folded: bool,
}

#[derive(Default)]
pub struct Diagnosis {
    entries: Vec<Entry>,
    pub notes: Vec<Note>,
    /// The last frames of functions that lost an allocation.
    pub returned: Vec<Frame>,
    /// How many errors have happened, repeats included.
    pub errors: u64,
    /// The finding that the last of them belongs to.
    pub last_error: Option<usize>,
    /// The finding that kept a copy or a kernel from doing its work, which explains whatever is unwritten since.
    pub lost_work: Option<usize>,
    /// The destination of the transfer under way, when that has a finding.
    pending_excuse: Option<(BufferId, usize)>,

    // What the numbers in tags refer to.
    wraps: BTreeMap<u32, Wrap>,
    strides: Vec<pitch::Stride>,
    /// The last wrong stride that moved a pointer, the element size that it was counted in, and the line.
    last_stride: Option<(pitch::Stride, u64, u32)>,
    fills: Vec<width::Fill>,
    shortfalls: Vec<width::Shortfall>,
    blank_reads: Vec<taint::BlankRead>,
    blank_read_numbers: HashMap<(BufferId, u32, u64), usize>,
}

impl Diagnosis {
    pub fn new(wraps: BTreeMap<u32, Wrap>) -> Self {
        Self { wraps, ..Self::default() }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let kept = self.entries.iter().filter(|entry| !entry.is_folded);
        let mut findings: Vec<Finding> = kept.map(|entry| entry.finding.clone()).collect();
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    pub fn note(&mut self, line: u32, message: &str) {
        if self.notes.len() < MOST_FINDINGS && self.notes.iter().all(|note| note.message != message) {
            self.notes.push(Note { line, message: message.to_owned() });
        }
    }

    fn code_of(&self, finding: usize) -> Code {
        self.entries[finding].finding.code
    }

    fn first(&self, code: Code) -> Option<usize> {
        self.entries.iter().position(|entry| entry.finding.code == code)
    }

    pub fn relate(&mut self, finding: usize, line: u32, label: &str) {
        let finding = &mut self.entries[finding].finding;
        if line > 0
            && line != finding.line
            && finding.related_lines.len() < MOST_RELATED
            && !finding.related_lines.contains(&line)
        {
            finding.related_lines.push(line);
            finding.related_labels.push(label.to_owned());
        }
    }

    fn count(&mut self, finding: usize) -> usize {
        self.entries[finding].finding.count += 1;
        if self.entries[finding].finding.severity == Severity::Error {
            self.errors += 1;
            self.last_error = Some(finding);
        }
        finding
    }
}

/// The tag of nonsense that `finding` accounts for.
pub fn explained(finding: usize) -> Tag {
    Tag::new(Sort::Explained, finding)
}

impl Machine {
    /// Records a mistake on the running line. The same mistake on that line or in that buffer is one finding.
    pub fn report(
        &mut self,
        code: Code,
        buffer: Option<BufferId>,
        draft: impl FnOnce(&Self) -> Draft,
    ) -> usize {
        self.report_on(self.line(), code, buffer, draft)
    }

    pub fn report_on(
        &mut self,
        line: u32,
        code: Code,
        buffer: Option<BufferId>,
        draft: impl FnOnce(&Self) -> Draft,
    ) -> usize {
        let entries = &self.diagnosis.entries;
        let is_cause = |entry: &Entry| {
            buffer.is_some() && entry.buffer == buffer && CONSEQUENCES.contains(&(entry.finding.code, code))
        };
        if let Some(cause) = entries.iter().position(is_cause) {
            return self.symptom(cause);
        }
        let is_same = |entry: &Entry| {
            entry.finding.code == code
                && (entry.finding.line == line || buffer.is_some() && entry.buffer == buffer)
        };
        if let Some(known) =
            entries.iter().position(is_same).or((entries.len() >= MOST_FINDINGS).then_some(MOST_FINDINGS - 1))
        {
            self.diagnosis.relate(known, line, "and again here");
            return self.diagnosis.count(known);
        }
        let Draft { message, fix, bytes, mut related } = draft(self);
        let finding = Finding {
            code,
            severity: code.severity(),
            line,
            related_lines: Vec::new(),
            related_labels: Vec::new(),
            message,
            fix,
            bytes,
            step: self.step(),
            thread: self.thread_of(self.thread.writer),
            count: 0,
        };
        self.diagnosis.entries.push(Entry { finding, buffer, is_folded: false });
        let index = self.diagnosis.entries.len() - 1;
        if line == self.line() {
            self.add_context(&mut related);
        }
        for (line, label) in &related {
            self.diagnosis.relate(index, *line, label);
        }
        self.diagnosis.count(index)
    }

    /// The launch always gets a place among the related lines, and the caller when there is room.
    fn add_context(&self, related: &mut Vec<(u32, String)>) {
        let own = self.line();
        related.retain(|&(line, _)| line != own && line > 0);
        related.extend(
            self.thread.lines(&self.program).nth(1).map(|caller| (caller, "called from here".to_owned())),
        );
        if let Some(launch) = self.grid.as_ref().and_then(|grid| grid.host.lines(&self.program).next()) {
            related.insert(related.len().min(MOST_RELATED - 1), (launch, "launched here".to_owned()));
        }
    }

    /// Counts what happens now as a consequence of an earlier finding.
    pub fn symptom(&mut self, finding: usize) -> usize {
        self.diagnosis.relate(finding, self.line(), "the damage shows here");
        self.diagnosis.errors += 1;
        self.diagnosis.last_error = Some(finding);
        finding
    }

    /// Whatever a buffer still lacks is the fault of `finding`, and no mistake of its own.
    pub fn excuse(&mut self, id: BufferId, finding: usize) {
        let is_blank = |tag: Tag| !tag.is_defined() && tag.sort() != Sort::Explained;
        self.memory[id].storage.retag_all(|tag| if is_blank(tag) { explained(finding) } else { tag });
    }

    /// Makes `finding` the cause of later accesses outside a buffer, and of what it lacks.
    fn blame(&mut self, id: BufferId, finding: usize) {
        if self.memory[id].blame.replace(finding) != Some(finding) {
            self.excuse(id, finding);
        }
    }

    /// What the source calls a buffer.
    pub fn label(&self, id: BufferId) -> Option<String> {
        let name = match &self.memory[id].origin {
            Origin::Global(index) => self.program.globals[*index].name.to_string(),
            Origin::Local(variable) => self.program.variable(*variable)?.name.to_string(),
            Origin::Allocator { label, .. } => label.clone()?,
            Origin::Nowhere => return None,
        };
        Some(name).filter(|name| !name.is_empty())
    }

    /// The type of a buffer's elements, when the program has shown one.
    pub fn element_of(&self, id: BufferId) -> Option<&Type> {
        match self.memory[id].origin {
            Origin::Local(variable) => self.program.variable(variable).map(|local| local.ty.innermost()),
            _ => self.memory[id].element.as_ref().map(Type::innermost),
        }
    }

    /// A buffer's name for a sentence.
    pub fn name_of(&self, id: BufferId) -> String {
        let block = &self.memory[id];
        match (self.label(id), block.allocator()) {
            (Some(label), _) => format!("`{label}`"),
            (None, Some(allocator)) => format!("the memory from `{allocator}` on line {}", block.line),
            (None, None) if block.home == Home::Literal => "a string literal".to_owned(),
            (None, None) => "a temporary".to_owned(),
        }
    }

    /// Who is acting, for a sentence.
    fn actor(&self) -> String {
        let Some(id) = self.thread_of(self.thread.writer) else { return "the host".to_owned() };
        let spell = |[x, y, z]: [u32; 3]| match (y, z) {
            (0, 0) => x.to_string(),
            (_, 0) => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        };
        format!("thread {} of block {}", spell(id.thread), spell(id.block))
    }

    /// Adds the line that made a buffer.
    fn with_origin(&self, draft: Draft, id: BufferId) -> Draft {
        let block = &self.memory[id];
        draft
            .related(block.line, if block.allocator().is_some() { "allocated here" } else { "declared here" })
    }

    /// The other lines that computed the address in the running access.
    fn address_lines(&self) -> Vec<u32> {
        let frame = &self.thread.frame;
        self.program.routines[frame.routine].address_lines(frame.next.saturating_sub(1))
    }

    fn with_address_lines(&self, draft: Draft) -> Draft {
        self.address_lines()
            .into_iter()
            .take(2)
            .fold(draft, |draft, line| draft.related(line, "the address comes from here"))
    }
}
