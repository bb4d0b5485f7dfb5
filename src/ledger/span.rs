//! Places in source files, interned so that every token, instruction and byte can carry one.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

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

/// A line of one of the program's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// As in [`Place`].
    pub file: u32,
    /// Counted from 1; 0 in [`SourceLine::NONE`].
    pub number: u32,
}

impl SourceLine {
    /// For the library's code, and for what concerns the whole program.
    pub const NONE: Self = Self { file: 0, number: 0 };

    pub fn in_first_file(number: u32) -> Self {
        Self { file: 0, number }
    }

    pub fn is_none(self) -> bool {
        self.number == 0
    }

    /// `files` are what [`short_names`] gave.
    pub fn named(self, files: &[String]) -> NamedLine {
        NamedLine { line: self, file: files.get(self.file as usize).filter(|_| self != Self::NONE).cloned() }
    }
}

/// To follow the word "line": `12`, or in a program of several files `12 of util.cu`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NamedLine {
    pub line: SourceLine,
    file: Option<String>,
}

/// A file's name, less its middle if it is long.
pub fn shortened(name: &str) -> String {
    const LONGEST_CHARS: usize = 22;
    let letters: Vec<char> = name.chars().collect();
    let half = LONGEST_CHARS / 2;
    if letters.len() <= LONGEST_CHARS {
        return name.to_owned();
    }
    letters[..half - 1].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}

impl NamedLine {
    /// A sentence with `in main+0x58` in place of each `on line ? of main+0x58`.
    pub fn without_unknown(sentence: &str) -> String {
        sentence.replace("on line ? of ", "in ").replace("line ? of ", "")
    }

    /// For a picture.
    pub fn short(self) -> Self {
        Self { file: self.file.as_deref().map(shortened), ..self }
    }

    /// Where there is little room: `line 12` or `util.cu:12`.
    pub fn label(&self) -> String {
        if self.file.is_some() { self.brief() } else { format!("line {self}") }
    }

    /// In a column of lines: `12` or `util.cu:12`.
    pub fn brief(&self) -> String {
        self.file
            .as_ref()
            .map_or_else(|| self.to_string(), |file| format!("{}:{}", shortened(file), self.line.number))
    }
}

impl fmt::Display for NamedLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line.number {
            // A built program with no debug information has places, but no lines.
            0 if self.file.is_some() => write!(out, "?"),
            number => write!(out, "{number}"),
        }?;
        self.file.iter().try_for_each(|file| write!(out, " of {file}"))
    }
}

/// What to call each file in a sentence: its last part, unless another has the same. Empty for a lone file.
pub fn short_names(names: &[impl AsRef<str>]) -> Vec<String> {
    let last_parts: Vec<&str> = names.iter().filter_map(|name| name.as_ref().rsplit('/').next()).collect();
    let mut uses = HashMap::<&str, usize>::new();
    for part in &last_parts {
        *uses.entry(part).or_default() += 1;
    }
    let is_shared = |part: &str| uses[part] > 1;
    let short =
        names.iter().zip(&last_parts).map(|(name, part)| if is_shared(part) { name.as_ref() } else { part });
    short.filter(|_| names.len() > 1).map(str::to_owned).collect()
}

#[derive(Clone, Debug, Default)]
pub struct Spans {
    places: Vec<Place>,
    known: HashMap<Place, Span>,
    files: Vec<Name>,
    short_names: OnceLock<Vec<String>>,
}

impl Spans {
    /// Names the next file.
    pub fn add_file(&mut self, name: Name) {
        self.files.push(name);
        self.short_names.take();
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

    pub fn line(&self, span: Span) -> SourceLine {
        self.place(span).map_or(SourceLine::NONE, |place| SourceLine { file: place.file, number: place.line })
    }

    pub fn short_names(&self) -> &[String] {
        self.short_names.get_or_init(|| short_names(&self.files))
    }

    pub fn named_line(&self, span: Span) -> NamedLine {
        self.line(span).named(self.short_names())
    }

    pub fn share_a_line(&self, a: Span, b: Span) -> bool {
        self.line(a) == self.line(b)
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
