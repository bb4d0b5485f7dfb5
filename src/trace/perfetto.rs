//! A trace in the JSON of Chrome's trace events, which Perfetto opens.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Action, Trace, Track};
use crate::files::TIMELINE_START;

pub fn document(trace: &Trace) -> String {
    let mut text = format!("{TIMELINE_START}\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    let name = |what: &str, process: usize, thread: usize, name: &str| json!({ "ph": "M", "name": what, "pid": process, "tid": thread, "args": { "name": name } });
    write!(text, "{}", name("process_name", 0, 0, "All processes")).ok();
    for process in 0..trace.processes.len() {
        write!(text, ",\n{}", name("process_name", process + 1, 0, &trace.process_name(process))).ok();
    }
    let descriptions: Vec<String> = trace.actions.iter().map(|action| describe(trace, action)).collect();
    for (thread, lane) in (1..).zip(&trace.lanes).filter(|(_, lane)| lane.track != Track::Memory) {
        let process = lane.process + 1;
        write!(text, ",\n{}", name("thread_name", process, thread, &trace.track_name(lane))).ok();
        for bar in lane.bars.all() {
            let [start, length] = [bar.start_ns, bar.end_ns - bar.start_ns].map(Microseconds);
            let description = &descriptions[bar.action];
            write!(text, ",\n{{\"ph\":\"X\",\"pid\":{process},\"tid\":{thread},\"ts\":{start},\"dur\":{length},{description}").ok();
        }
    }
    for level in &trace.overview().levels.all {
        let time = Microseconds(level.time_ns);
        let bytes = level.total_bytes;
        write!(text, ",\n{{\"ph\":\"C\",\"name\":\"GPU memory\",\"pid\":0,\"ts\":{time},\"args\":{{\"bytes\":{bytes}}}}}").ok();
    }
    text + "\n]}\n"
}

/// The rest of an event's object, with its closing brace.
fn describe(trace: &Trace, action: &Action) -> String {
    let site = &trace.sites[action.site];
    let mut details = json!({ "line": site.label(), "source": site.text });
    if action.bytes > 0 {
        details["bytes"] = Value::from(action.bytes);
    }
    json!({ "name": action.name, "cat": action.kind.name(), "args": details }).to_string().split_off(1)
}

/// Of so many nanoseconds.
struct Microseconds(u64);

impl std::fmt::Display for Microseconds {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
