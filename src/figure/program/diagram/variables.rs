//! The variables of each frame as rows, and how much each matters at this moment.

use crate::figure::program::place::Place;
use crate::memory::size;
use crate::program::{BufferId, Datum, Frame, Home, Pointer, Target, Variable};
use crate::report::program::ProgramReport;

/// Of a deep recursion, `main` and the innermost frames are shown.
const MOST_FRAMES: usize = 6;
const MOST_ROWS_IN_FRAME: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Host,
    /// A GPU thread's function, whose plain variables are registers.
    Device,
    Returned,
}

pub struct FrameRows {
    pub title: String,
    pub standing: Standing,
    pub rows: Vec<Row>,
    pub left_out: usize,
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent facts about one variable")]
pub struct Row {
    pub name: String,
    pub type_name: String,
    pub value: String,
    pub is_unset: bool,
    pub pointer: Option<Pointer>,
    /// The variable's own bytes.
    pub own: Option<BufferId>,
    pub is_array: bool,
    /// Where those lie.
    pub place: Option<Place>,
    /// It was different, or absent, at the moment shown before.
    pub has_changed: bool,
    /// A line of the finding shown names it.
    pub is_named_by_finding: bool,
    /// Rows of low rank are left out first.
    pub rank: u32,
}

impl Row {
    pub fn target(&self) -> Option<BufferId> {
        match self.pointer?.target {
            Target::Buffer { buffer, .. } => Some(buffer),
            _ => None,
        }
    }
}

pub fn frames(report: &ProgramReport) -> Vec<FrameRows> {
    let state = &report.moment.state;
    let finding = report.shown_finding();
    let finding_lines =
        finding.iter().flat_map(|finding| finding.related_lines.iter().chain([&finding.line]));
    let reader = Reader {
        report,
        finding_text: finding_lines.take(4).map(|&line| report.line(line)).collect(),
        next_text: report.line(state.line),
    };
    let mut frames = Vec::new();
    let before = report.previous.as_ref();
    let is_on_gpu =
        |variable: &Variable| reader.place(variable.buffer).is_some_and(|place| place >= Place::Global);
    let (on_gpu, on_host): (Vec<_>, Vec<_>) = state.globals.iter().cloned().partition(is_on_gpu);
    for (title, variables) in [("globals", on_host), ("in GPU memory", on_gpu)] {
        if !variables.is_empty() {
            let earlier = before.map(|before| &*before.globals);
            frames.push(reader.frame(title.to_owned(), Standing::Host, &variables, earlier, 0));
        }
    }
    let skipped = state.frames.len().saturating_sub(MOST_FRAMES);
    for (depth, frame) in state.frames.iter().enumerate().filter(|(depth, _)| !(1..=skipped).contains(depth))
    {
        let between = if depth == skipped + 1 { skipped } else { 0 };
        let standing = if frame.on_device { Standing::Device } else { Standing::Host };
        let bonus = if depth + 1 == state.frames.len() { 3 } else { 0 };
        let earlier = before
            .and_then(|before| before.frames.get(depth))
            .filter(|earlier| earlier.function == frame.function);
        let earlier = earlier.map(|earlier| &*earlier.variables);
        frames.push(reader.frame(title(report, frame, between), standing, &frame.variables, earlier, bonus));
    }
    for frame in state.returned.iter().rev().take(2).rev().filter(|_| !report.hides_answer()) {
        frames.push(reader.frame(
            format!("{} · returned", frame.function),
            Standing::Returned,
            &frame.variables,
            None,
            0,
        ));
    }
    frames
}

fn title(report: &ProgramReport, frame: &Frame, calls_between: usize) -> String {
    match report.moment.thread() {
        Some(at) if frame.on_device => format!("{} · {}", frame.function, at.thread),
        _ if calls_between > 0 => format!("{} · {calls_between} more calls above", frame.function),
        _ => frame.function.clone(),
    }
}

struct Reader<'a> {
    report: &'a ProgramReport,
    finding_text: Vec<&'a str>,
    next_text: &'a str,
}

impl Reader<'_> {
    fn place(&self, own: Option<BufferId>) -> Option<Place> {
        Some(Place::of(self.report.moment.buffer(own?)?.home))
    }

    fn frame(
        &self,
        title: String,
        standing: Standing,
        variables: &[Variable],
        earlier: Option<&[Variable]>,
        bonus: u32,
    ) -> FrameRows {
        let mut rows = Vec::new();
        for variable in variables.iter().take(MOST_ROWS_IN_FRAME) {
            let first = rows.len();
            self.add(&mut rows, variable.name.clone(), variable, variable.buffer);
            let is_same = |old: &Variable| old.name == variable.name && old.value == variable.value;
            let has_changed = earlier.is_some_and(|earlier| !earlier.iter().any(is_same));
            rows[first..].iter_mut().for_each(|row| row.has_changed = has_changed);
        }
        let left_out = rows.len().max(variables.len()).saturating_sub(MOST_ROWS_IN_FRAME);
        rows.truncate(MOST_ROWS_IN_FRAME);
        for row in &mut rows {
            row.rank += bonus;
        }
        FrameRows { title, standing, rows, left_out }
    }

    /// A struct that holds pointers takes a row for each member, so that each arrow has its own start.
    fn add(&self, rows: &mut Vec<Row>, name: String, variable: &Variable, mut own: Option<BufferId>) {
        let is_array = matches!(&variable.value, Datum::Parts(parts) if is_array(parts));
        if let Datum::Parts(members) = &variable.value
            && !is_array
            && holds_pointer(&variable.value)
        {
            for member in members {
                self.add(rows, format!("{name}.{}", member.name), member, own.take());
            }
            return;
        }
        let pointer = if let Datum::Pointer(pointer) = variable.value { Some(pointer) } else { None };
        let names = |text: &str| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == variable.name)
        };
        let is_named_by_finding = self.finding_text.iter().any(|text| names(text));
        let leads_somewhere = matches!(pointer, Some(Pointer { target: Target::Buffer { .. }, .. }));
        let weights = [
            (is_named_by_finding, 8),
            (leads_somewhere, 6),
            (names(self.next_text), 4),
            (pointer.is_some(), 2),
            (!is_array, 1),
        ];
        rows.push(Row {
            name,
            type_name: variable.type_name.clone(),
            value: if (is_array && variable.buffer.is_some()) || is_bulky(&variable.value) {
                variable.type_name.clone()
            } else {
                self.words(&variable.value)
            },
            is_unset: is_unset(&variable.value),
            pointer,
            own,
            is_array: is_array && variable.buffer.is_some(),
            place: self.place(own),
            has_changed: false,
            is_named_by_finding,
            rank: weights.iter().filter(|(applies, _)| *applies).map(|(_, weight)| weight).sum(),
        });
    }

    fn words(&self, datum: &Datum) -> String {
        match datum {
            _ if is_unset(datum) => "unset".to_owned(),
            Datum::Text(text) => text.clone(),
            Datum::Pointer(Pointer { target: Target::Null, .. }) => "NULL".to_owned(),
            Datum::Pointer(pointer) => self
                .literal(pointer)
                .or_else(|| self.interior(pointer))
                .unwrap_or_else(|| pointer.address.to_string()),
            Datum::Parts(parts) => {
                let first: Vec<_> = parts.iter().take(6).map(|part| self.words(&part.value)).collect();
                format!("{{{}{}}}", first.join(", "), if parts.len() > 6 { ", …" } else { "" })
            }
            Datum::Unset => String::new(),
        }
    }

    /// `image + 512 B`, for a pointer to anywhere but the start of its buffer.
    fn interior(&self, pointer: &Pointer) -> Option<String> {
        let Target::Buffer { buffer, offset } = pointer.target else { return None };
        let name =
            &self.report.moment.buffer(buffer).filter(|buffer| offset != 0 && !buffer.name.is_empty())?.name;
        Some(format!(
            "{name} {} {} B",
            if offset < 0 { '−' } else { '+' },
            size::count(offset.unsigned_abs())
        ))
    }

    /// The text of a string literal says more than its address.
    fn literal(&self, pointer: &Pointer) -> Option<String> {
        let Target::Buffer { buffer, offset } = pointer.target else { return None };
        let moment = &self.report.moment;
        // The table behind `argv` lies among the literals too, and is no text.
        moment.buffer(buffer).filter(|buffer| buffer.home == Home::Literal && buffer.element_bytes <= 1)?;
        let bytes = moment.preview(buffer)?.head.get(usize::try_from(offset).ok()?..)?;
        Some(format!("\"{}\"", bytes.split(|&byte| byte == 0).next()?.escape_ascii()))
    }
}

fn is_array(parts: &[Variable]) -> bool {
    parts.first().is_some_and(|part| part.name.starts_with('['))
}

/// A struct whose first few members would say nothing.
fn is_bulky(datum: &Datum) -> bool {
    matches!(datum, Datum::Parts(parts) if !is_array(parts) && parts.len() > 6)
}

fn is_unset(datum: &Datum) -> bool {
    match datum {
        Datum::Unset | Datum::Pointer(Pointer { target: Target::Unset, .. }) => true,
        Datum::Parts(parts) => parts.iter().all(|part| is_unset(&part.value)),
        Datum::Text(_) | Datum::Pointer(_) => false,
    }
}

fn holds_pointer(datum: &Datum) -> bool {
    match datum {
        Datum::Pointer(_) => true,
        Datum::Parts(parts) => parts.iter().any(|part| holds_pointer(&part.value)),
        Datum::Unset | Datum::Text(_) => false,
    }
}
