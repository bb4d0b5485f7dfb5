//! Why a source cannot be run, or run to its end.

use crate::ledger::{Name, Span};

#[derive(Clone, Debug)]
pub struct Problem {
    /// `None` when no place in the user's files is to blame.
    pub span: Option<Span>,
    pub message: String,
    pub reason: Reason,
    /// The name in the user's text that nothing declares, if that is all there is to say.
    pub missing_name: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A compiler would refuse the program too.
    Mistake,
    /// A name is not declared.
    Undeclared,
    /// The built-in library lacks a name or an overload, which a real build's libraries may have.
    NotInLibrary,
    Unsupported,
    /// The program is too large.
    Limit,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let span = span.into().and_then(Span::written);
        Self { span, message: message.into(), reason: Reason::Mistake, missing_name: None }
    }

    pub fn limit(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { reason: Reason::Limit, ..Self::new(span, message) }
    }

    pub fn is_limit(&self) -> bool {
        self.reason == Reason::Limit
    }

    /// Whether it only rules out one reading or one overload, so that another may be tried.
    pub fn allows_another_try(&self) -> bool {
        matches!(self.reason, Reason::Mistake | Reason::Undeclared | Reason::NotInLibrary)
    }

    /// Whether the program may be valid, and run without the part that has this problem.
    pub fn may_be_skipped(&self) -> bool {
        matches!(self.reason, Reason::Undeclared | Reason::NotInLibrary | Reason::Unsupported)
    }

    /// A problem inside the library is blamed on the place that uses the library.
    pub fn blamed_on(self, span: Span) -> Self {
        match (self.span, span.written()) {
            (None, Some(span)) if self.is_limit() => Self { span: Some(span), ..self },
            (None, Some(span)) => {
                let message = format!("The library cannot do this: {}", self.message);
                Self { span: Some(span), message, ..self }
            }
            _ => self,
        }
    }
}

pub fn problem<T>(span: impl Into<Option<Span>>, message: impl Into<String>) -> Result<T> {
    Err(Problem::new(span, message))
}

pub fn past_limit<T>(span: impl Into<Option<Span>>, message: impl Into<String>) -> Result<T> {
    Err(Problem::limit(span, message))
}

/// To follow a refusal of what a real build can do.
pub const TRY_A_TRACE: &str = " On a card, `memloupe trace -- ./program` shows the built program.";

/// Refuses a feature by name.
pub fn unsupported<T>(span: Span, what: &str) -> Result<T> {
    Err(Problem { reason: Reason::Unsupported, ..Problem::new(span, format!("Not supported: {what}.")) })
}
