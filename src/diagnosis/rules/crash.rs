//! The program or a kernel dies, and no other finding explains it.

use super::prelude::*;
use crate::diagnosis::Severity;

#[derive(Clone, Default)]
pub struct Crash;

impl Rule<'_> for Crash {
    fn died(&mut self, cx: &mut Context<'_>, Died { death, cause }: &Died) -> Option<Cause> {
        // A program's own check is there to notice the damage of an earlier mistake.
        let is_own_check = matches!(death, Death::FailedAssertion | Death::Abort | Death::Trap);
        let earlier = || {
            cx.findings
                .find(|entry| entry.finding.code.severity() == Severity::Error)
                .filter(|_| is_own_check)
        };
        if let Some(cause) = cause.or_else(earlier) {
            let cause = cx.findings.root(cause);
            cx.findings.relate(cx.ledger, cause, cx.span(), "the program dies here");
            return Some(cause);
        }
        Some(cx.report(Code::Crash, None, |cx| describe(cx, death)))
    }
}

fn describe(cx: &Context<'_>, death: &Death) -> Draft {
    let victim = if cx.position().thread.is_some() { "kernel" } else { "program" };
    let (action, fix) = match death {
        Death::DivisionByZero => ("divides an integer by zero".to_owned(), "Test the divisor first."),
        Death::FailedAssertion => ("fails an assertion".to_owned(), "Find why its condition is false here."),
        Death::WriteToLiteral(_) => {
            ("writes to a string literal".to_owned(), "Copy it to an array first: `char text[] = \"…\";`.")
        }
        Death::Abort | Death::Trap => (format!("calls {death}"), "Find why the program gives up here."),
        Death::Uncaught(name) if &**name != "std::bad_alloc" => {
            (format!("meets {death}"), "Find why it is thrown here, or catch it.")
        }
        _ => (format!("meets {death}"), "Check the sizes and indices that this line is given."),
    };
    let draft = Draft::new(format!("{} {action}, which ends the {victim}.", cx.actor()), fix);
    let draft = draft.related(cx.ledger.failed_allocation, "this allocation failed");
    if let &Death::WriteToLiteral(id) = death {
        draft.whole(cx.ledger, id).related(cx.ledger[id].span, "the literal")
    } else {
        draft
    }
}
