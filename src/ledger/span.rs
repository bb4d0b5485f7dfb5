//! Places in source files, interned so that every token, instruction and byte can carry one.

use std::collections::HashMap;
use std::sync::Arc;

pub type Name = Arc<str>;

/// Stands for a [`Place`]. Within a file, an earlier token has a smaller span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(u32);

impl Span {
    /// Code that the user did not write: the library, and what the compiler adds.
    pub const BUILT_IN: Self = Self(0);

    #[inline]
    pub fn is_built_in(self) -> bool {
        self == Self::BUILT_IN
    }

    /// Itself, if it lies in the user's files.
    #[inline]
    pub fn written(self) -> Option<Self> {
        (!self.is_built_in()).then_some(self)
    }

    pub(super) fn number(self) -> usize {
        self.0 as usize
    }

    pub(super) fn numbered(number: usize) -> Self {
        Self(number as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Counted from 0, in the order in which the files were read.
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1. 0 is the line as a whole.
    pub column: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Spans {
    places: Vec<Place>,
    known: HashMap<Place, Span>,
    files: Vec<Name>,
}

impl Spans {
    /// Names the next file.
    pub fn add_file(&mut self, name: Name) {
        self.files.push(name);
    }

    pub fn file_name(&self, span: Span) -> Option<&str> {
        self.files.get(self.place(span)?.file as usize).map(|name| &**name)
    }

    pub fn intern(&mut self, place: Place) -> Span {
        *self.known.entry(place).or_insert_with(|| {
            self.places.push(place);
            Span::numbered(self.places.len())
        })
    }

    /// `None` for [`Span::BUILT_IN`].
    pub fn place(&self, span: Span) -> Option<Place> {
        self.places.get(span.number().checked_sub(1)?).copied()
    }

    /// Counted from 1; 0 for [`Span::BUILT_IN`].
    pub fn line(&self, span: Span) -> u32 {
        self.place(span).map_or(0, |place| place.line)
    }

    pub fn share_a_line(&self, a: Span, b: Span) -> bool {
        let line = |span| self.place(span).map(|place| (place.file, place.line));
        line(a) == line(b)
    }
}

/// A sentence about a place, or about the whole program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub span: Option<Span>,
    pub message: String,
}

impl Remark {
    const MOST: usize = 100;

    /// Adds it to a list, once for each sentence.
    pub fn add_to(self, list: &mut Vec<Self>) {
        if list.len() < Self::MOST && list.iter().all(|known| known.message != self.message) {
            list.push(self);
        }
    }
}
