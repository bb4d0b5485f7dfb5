//! Text to tokens, by repairing and preprocessing it, and the parser that the checker reads them with.

pub mod ast;
mod condition;
mod cursor;
mod expand;
mod files;
mod fragment;
mod header;
mod lex;
mod literal;
mod mend;
mod number;
mod outline;
pub mod parse;
mod preprocess;
mod sides;
mod sizes;
mod text;
mod units;
pub mod words;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

pub use cursor::Cursor;
pub use header::MissingHeader;
pub use lex::{Kind, Token};
pub use number::Number;
pub use outline::{KernelOutline, Outline, Parameter};
pub use sizes::Size;

use super::library;
pub use super::problem::{Result, past_limit, problem, unsupported};
use super::project::Project;
pub use crate::ledger::Name;
use crate::ledger::{Place, Remark, Span, Spans, status};

/// What the front end has to say even when it fails.
#[derive(Default)]
pub struct Remarks {
    pub spans: Arc<Spans>,
    pub repairs: Vec<Remark>,
    pub sizes: Vec<Size>,
    pub missing_headers: Vec<MissingHeader>,
    /// Those of the library's headers that the program includes.
    pub built_in_headers: HashSet<String>,
}

impl Remarks {
    /// A sentence to follow one about an undeclared name, with its leading space. Empty when no header is missing.
    pub fn cite_missing_headers(&self) -> String {
        const MOST_CITED: usize = 4;
        let mut headers: Vec<&MissingHeader> = self.missing_headers.iter().collect();
        headers.dedup_by(|later, earlier| later.library.is_some() && later.library == earlier.library);
        let cite = |header: &&MissingHeader| format!("`{}` ({})", header.name, header.why());
        let cited: Vec<String> = headers.iter().take(MOST_CITED).map(cite).collect();
        let advice = if headers.iter().any(|header| header.library.is_some()) {
            super::problem::TRY_A_TRACE
        } else {
            ""
        };
        if cited.is_empty() {
            String::new()
        } else {
            format!(" It may come from {}.{advice}", cited.join(" or "))
        }
    }

    /// Records a repair, once for each kind.
    fn repair(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) {
        Remark { span: span.into(), message: message.into() }.add_to(&mut self.repairs);
    }

    /// The same before the text has tokens.
    fn repair_line(&mut self, place: Place, message: &str) {
        if self.repairs.iter().all(|known| known.message != message) {
            let span = Arc::make_mut(&mut self.spans).intern(place);
            self.repair(span, message);
        }
    }
}

/// Each translation unit, at its start.
pub fn read(project: &Project<'_>, remarks: &mut Remarks) -> Result<Vec<Cursor>> {
    let (macros, _) = BASIC_LIBRARY.as_ref().map_err(Clone::clone)?;
    let mut units = units::preprocess(project, macros, remarks)?;
    if let [only] = &mut units[..] {
        for tokens in std::iter::once(&mut only.host).chain(&mut only.device) {
            fragment::wrap_in_main(tokens, remarks)?;
        }
    }
    let start = |unit: &units::UnitTokens| match &unit.device {
        Some(device) => Ok(sides::join(&Cursor::new(device)?, &Cursor::new(&unit.host)?)),
        None => Cursor::new(&unit.host),
    };
    units.iter().map(start).collect()
}

pub fn outline(project: &Project<'_>, remarks: &mut Remarks) -> Result<Outline> {
    let (macros, _) = BASIC_LIBRARY.as_ref().map_err(Clone::clone)?;
    units::outline(project, macros, remarks)
}

pub fn gather<'a>(
    project: &Project<'a>,
    fetch: &'a mut files::Fetch<'a>,
    remarks: &'a mut Remarks,
) -> Result<()> {
    let (macros, _) = BASIC_LIBRARY.as_ref().map_err(Clone::clone)?;
    units::gather(project, fetch, macros, remarks);
    Ok(())
}

/// The macros and tokens that are the same for every program.
static BASIC_LIBRARY: LazyLock<Result<(expand::Macros, Cursor)>> = LazyLock::new(|| {
    let statuses = status::declaration();
    let headers = [&[&*statuses], library::BASIC].concat();
    let (macros, tokens) = preprocess::built_in(&headers, expand::Macros::default())?;
    Ok((macros, Cursor::new(&tokens)?))
});

pub fn basic_library() -> Result<Cursor> {
    Ok(BASIC_LIBRARY.as_ref().map_err(Clone::clone)?.1.clone())
}

pub fn standard_library() -> Result<Cursor> {
    let (macros, _) = BASIC_LIBRARY.as_ref().map_err(Clone::clone)?;
    Cursor::new(&preprocess::built_in(library::STANDARD, macros.clone())?.1)
}
