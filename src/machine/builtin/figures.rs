//! Figures that the model does not have, in text that the program keeps in memory.
//!
//! Words such as "(not measured)" could overflow a buffer that any real figure fits. So in memory the figure is
//! one digit with a timer's tag, and it becomes the words when it is printed.

use crate::ledger::{BufferId, Sort, Tag, Value};
use crate::machine::Machine;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Figure {
    /// A timer went into it.
    NotMeasured = b'1',
    /// A block that was not run went into it.
    NotComputed = b'2',
}

impl Figure {
    pub fn of(value: Value) -> Option<Self> {
        match value.tag.sort() {
            Sort::Unmeasured => Some(Self::NotMeasured),
            _ => (value.tag == Tag::NOT_COMPUTED).then_some(Self::NotComputed),
        }
    }

    /// The figure that a byte of text stands for.
    pub fn behind(byte: Value) -> Option<Self> {
        let is_it = |figure: &Self| byte.tag.sort() == Sort::Unmeasured && byte.bits as u8 == *figure as u8;
        [Self::NotMeasured, Self::NotComputed].into_iter().find(is_it)
    }

    pub fn words(self) -> &'static [u8] {
        match self {
            Self::NotMeasured => b"(not measured)",
            Self::NotComputed => b"(not computed)",
        }
    }

    pub fn digit(self) -> Value {
        Value { bits: self as u64, tag: Self::NotMeasured.tag() }
    }

    /// For a number that is read back from the text.
    pub fn tag(self) -> Tag {
        match self {
            Self::NotMeasured => Tag::new(Sort::Unmeasured, 0),
            Self::NotComputed => Tag::NOT_COMPUTED,
        }
    }
}

#[derive(Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    /// The bytes that stand for figures, in order.
    pub figures: Vec<(usize, Figure)>,
}

impl Text {
    /// Bytes that were read from a buffer. Only an array of characters holds text.
    pub fn read_from(machine: &Machine, id: BufferId, offset: u64, bytes: Vec<u8>) -> Self {
        let mut runs = Vec::new();
        if machine.ledger.element_of(id).is_none_or(|element| element.bytes == Some(1)) {
            let end = machine.ledger[id].bytes.min(offset + bytes.len() as u64);
            machine.memory[id].storage.tag_runs(offset..end, &mut runs);
        }
        let timed = runs.into_iter().filter(|(_, tag)| tag.sort() == Sort::Unmeasured);
        let places = timed.flat_map(|(run, tag)| run.map(move |at| ((at - offset) as usize, tag)));
        let figure =
            |(at, tag): (usize, Tag)| Some((at, Figure::behind(Value { bits: bytes[at].into(), tag })?));
        Self { figures: places.filter_map(figure).collect(), bytes }
    }

    pub fn spelled_out(self) -> Vec<u8> {
        if self.figures.is_empty() {
            return self.bytes;
        }
        let mut spelled = Vec::new();
        let mut done = 0;
        for (at, figure) in self.figures {
            spelled.extend([&self.bytes[done..at], figure.words()].concat());
            done = at + 1;
        }
        [&spelled, &self.bytes[done..]].concat()
    }
}

/// The tag of a number that is read from this part of a text with these figures.
pub fn tag_within(figures: &[(usize, Figure)], part: std::ops::Range<usize>) -> Tag {
    let inside = figures.iter().filter(|(at, _)| part.contains(at));
    inside.map(|(_, figure)| figure.tag()).max().unwrap_or_default()
}
