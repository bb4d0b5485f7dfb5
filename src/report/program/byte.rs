//! Words for a thread, and for who wrote a byte.

use super::ProgramReport;
use crate::program::{ByteState, ThreadId, Writer};

/// `thread 5 of block (1, 2)`: trailing zeros are left out.
pub fn thread_name(id: ThreadId) -> String {
    let index = |index: [u32; 3]| match index {
        [x, 0, 0] => x.to_string(),
        [x, y, 0] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    };
    format!("thread {} of block {}", index(id.thread), index(id.block))
}

pub fn writer_words(report: &ProgramReport, writer: &Writer) -> String {
    if writer.state == ByteState::Unwritten {
        return "Nothing has written it".to_owned();
    }
    let when = if writer.line == 0 { "before main".to_owned() } else { format!("on line {}", writer.line) };
    let who = writer.thread.map(|thread| {
        let kernel = report.call(thread.call).map(|call| format!(" in {}", call.name));
        format!(" by {}{}", thread_name(thread), kernel.unwrap_or_default())
    });
    let from = if writer.state == ByteState::Tainted { ", from bytes that nothing wrote" } else { "" };
    format!("Written {when}{}{from}", who.unwrap_or_default())
}
