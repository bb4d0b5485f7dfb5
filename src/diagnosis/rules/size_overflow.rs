//! A result that wrapped in 32 bits reaches an allocation, a copy or an address.

use super::prelude::*;
use crate::diagnosis::findings::Entry;

#[derive(Clone, Default)]
pub struct SizeOverflow;

impl Rule<'_> for SizeOverflow {
    fn used(&mut self, cx: &mut Context<'_>, &Used { value, purpose }: &Used) -> Option<Cause> {
        let wrap = value.tag.wrap_span()?;
        let what = match purpose {
            Purpose::Size => "size",
            Purpose::Address(_) => "offset",
            Purpose::Branch | Purpose::Print | Purpose::Setting => return None,
        };
        let same_wrap = cx.findings.find(|Entry { finding, .. }| {
            let mut places =
                finding.related.iter().take(1).map(|(span, _)| *span).chain([finding.position.span]);
            finding.code == Code::SizeOverflow && places.any(|span| cx.share_a_line(span, wrap))
        });
        Some(match same_wrap {
            Some(known) => cx.symptom(known),
            None => cx.report(Code::SizeOverflow, None, |cx| describe(cx, what, wrap)),
        })
    }
}

fn describe(cx: &Context<'_>, what: &str, span: Span) -> Draft {
    let numbers = cx.ledger.provenance.wraps.get(&span).map_or([0; 2], |wrap| [wrap.exact, wrap.kept.into()]);
    let [exact, kept] = numbers.map(|number| {
        format!("{}{}", if number < 0 { "-" } else { "" }, count(number.unsigned_abs() as u64))
    });
    let message = format!(
        "This {what} comes from {exact}, which wrapped to {kept} in 32 bits on line {}.",
        cx.line(span)
    );
    let fix = "Keep it in 64 bits all the way: multiply in `size_t`, and store the result in one.";
    Draft::new(message, fix).related(span, "wrapped here")
}
