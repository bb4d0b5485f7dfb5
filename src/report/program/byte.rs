//! Words for who wrote a byte.

use super::ProgramReport;
use crate::program::{ByteState, Writer};

pub fn writer_words(report: &ProgramReport, writer: &Writer) -> String {
    match writer.state {
        ByteState::Unwritten => return "Nothing has written it".to_owned(),
        ByteState::NotComputed => return "Not computed: a block that was not run may write it".to_owned(),
        ByteState::Written | ByteState::Tainted => {}
    }
    let when = if writer.line.is_none() {
        "before main".to_owned()
    } else {
        format!("on line {}", report.run.named(writer.line))
    };
    let who = writer.thread.map(|thread| {
        let kernel = report.call(thread.call).map(|call| format!(" in {}", call.name));
        format!(" by {thread}{}", kernel.unwrap_or_default())
    });
    let from = if writer.state == ByteState::Tainted { ", from bytes that nothing wrote" } else { "" };
    format!("Written {when}{}{from}", who.unwrap_or_default())
}
