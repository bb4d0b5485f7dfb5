//! Text to syntax tree: repair, preprocess, parse. It knows no types but their names.

pub mod ast;
mod condition;
mod expand;
mod files;
mod header;
mod lex;
mod literal;
mod mend;
mod outline;
mod parse;
mod preprocess;
mod sides;
mod sizes;
mod text;
mod units;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

pub use header::MissingHeader;
pub use lex::{Kind, Token};
pub use outline::{KernelOutline, Outline, Parameter};
pub use parse::refuse_name;
pub use sizes::Size;
pub use units::UnitTokens;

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
}

impl Remarks {
    /// A sentence to follow one about an undeclared name, with its leading space. Empty when no header is missing.
    pub fn cite_missing_headers(&self) -> String {
        const MOST_CITED: usize = 4;
        let mut headers: Vec<&MissingHeader> = self.missing_headers.iter().collect();
        headers.dedup_by(|later, earlier| later.library.is_some() && later.library == earlier.library);
        let cite = |header: &&MissingHeader| format!("`{}` ({})", header.name, header.why());
        let cited: Vec<String> = headers.iter().take(MOST_CITED).map(cite).collect();
        if cited.is_empty() { String::new() } else { format!(" It may come from {}.", cited.join(" or ")) }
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

/// The headers that every program gets. Their tokens are built in.
const HEADERS: [&str; 4] = [
    include_str!("../library/c.cuh"),
    include_str!("../library/device.cuh"),
    include_str!("../library/runtime.cuh"),
    include_str!("../library/std.cuh"),
];

pub fn read(project: &Project<'_>, remarks: &mut Remarks) -> Result<ast::Unit> {
    let (macros, library) = LIBRARY.as_ref().map_err(Clone::clone)?;
    let units = units::preprocess(project, macros, remarks)?;
    parse_units(&units, library, remarks)
}

pub fn outline(project: &Project<'_>, remarks: &mut Remarks) -> Result<Outline> {
    let (macros, _) = LIBRARY.as_ref().map_err(Clone::clone)?;
    units::outline(project, macros, remarks)
}

pub fn gather<'a>(
    project: &Project<'a>,
    fetch: &'a mut files::Fetch<'a>,
    remarks: &'a mut Remarks,
) -> Result<()> {
    let (macros, _) = LIBRARY.as_ref().map_err(Clone::clone)?;
    units::gather(project, fetch, macros, remarks);
    Ok(())
}

/// The checker takes one unit, so the units are joined, with each header once.
fn parse_units(units: &[UnitTokens], library: &parse::Library, remarks: &mut Remarks) -> Result<ast::Unit> {
    let join = |side: fn(&UnitTokens) -> &Vec<Token>| {
        let mut joined: Vec<Token> = Vec::new();
        for unit in units {
            let seen: HashSet<Span> = joined.iter().filter_map(|token| token.span.written()).collect();
            joined.extend(side(unit).iter().filter(|token| !seen.contains(&token.span)).cloned());
        }
        joined
    };
    let host = parse::unit(join(|unit| &unit.host), library, remarks)?;
    if units.iter().all(|unit| unit.device.is_none()) {
        return Ok(host);
    }
    let device = join(|unit| unit.device.as_ref().unwrap_or(&unit.host));
    Ok(sides::join(host, parse::unit(device, library, remarks)?))
}

/// The library's macros and declarations, which are the same for every program.
static LIBRARY: LazyLock<Result<(expand::Macros, parse::Library)>> = LazyLock::new(|| {
    let headers = [&*status::declaration()].into_iter().chain(HEADERS).collect::<Vec<_>>().join("\n");
    let (macros, tokens) = preprocess::built_in(&headers)?;
    Ok((macros, parse::library(tokens)?))
});

pub fn library() -> Result<&'static [ast::Item]> {
    Ok(&LIBRARY.as_ref().map_err(Clone::clone)?.1.items)
}
