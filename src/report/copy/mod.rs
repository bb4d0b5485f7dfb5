//! The copy bench's state, with its text, its JSON and its playback.

mod headline;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CudaLines, Heading, Playback, Report, Viewpoint, text};
use crate::labs::copy::{Ends, Observation, Side, source};
use crate::memory::size::count;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyReport {
    pub seen: Observation,
    #[serde(default)]
    pub viewpoints: Ends<Viewpoint>,
    /// Rows copied so far, during playback.
    #[serde(default)]
    pub step: Option<u64>,
}

impl CopyReport {
    pub fn new(seen: Observation) -> Self {
        Self { seen, viewpoints: Ends::default(), step: None }
    }

    /// `Source · pageable · 100 × 60 f32 · pitch 400 B`.
    pub fn describe(&self, side: Side) -> String {
        let settings = &self.seen.settings;
        let geometry = &self.seen.contents[side].geometry;
        let slices = if settings.is_3d { format!(" × {}", geometry.slices()) } else { String::new() };
        let [width, height, pitch] =
            [geometry.width(), geometry.slice_rows(), geometry.pitch_bytes()].map(count);
        let title = side.title();
        let kind = settings.ends[side].kind.name();
        format!("{title} · {kind} · {width} × {height}{slices} {} · pitch {pitch} B", settings.element)
    }

    /// Where on `side` the row that playback has come to starts; `None` when the picture is complete.
    pub fn frontier(&self, side: Side) -> Option<u64> {
        let mut bytes_left = self.step?.saturating_mul(self.seen.arguments.width_bytes);
        self.seen.moves.iter().find_map(|moved| {
            let found = (bytes_left < moved.bytes).then(|| moved.start(side).saturating_add(bytes_left));
            bytes_left = bytes_left.saturating_sub(moved.bytes);
            found
        })
    }
}

impl Report for CopyReport {
    fn cuda_lines(&self) -> Option<CudaLines> {
        CudaLines::excerpt(source::call(&self.seen), Some(source::FAULT_MARK))
    }

    fn heading(&self) -> Heading {
        headline::of(&self.seen)
    }

    fn text(&self) -> String {
        let sides = Side::BOTH.map(|side| format!("  {}\n", self.describe(side))).concat();
        let call = source::call(&self.seen).replace('\n', "\n  ");
        format!("{}\n{sides}\n  {call}", text::heading(&self.heading()))
    }

    fn json(&self) -> Value {
        let seen = &self.seen;
        let settings = self.seen.settings.effective();
        let arguments = &seen.arguments;
        let counts = &seen.counts;
        let buffer = |side| {
            let end = &settings.ends[side];
            let geometry = &seen.contents[side].geometry;
            json!({
                "kind": end.kind,
                "size": end.size,
                "origin": end.origin,
                "row_bytes": geometry.row_bytes(),
                "pitch_bytes": geometry.pitch_bytes(),
                "pitch_argument": (!settings.is_flat).then_some(arguments.pitch_bytes[side]),
                "ysize_argument": settings.has_positions().then_some(arguments.slice_rows[side]),
            })
        };
        let fault = seen.blame.as_ref().filter(|_| !seen.is_exact());
        json!({
            "headline": self.heading().title,
            "call": settings.call_name(),
            "type": settings.element,
            "from": buffer(Side::Source),
            "to": buffer(Side::Destination),
            "extent": settings.extent,
            "width_argument": arguments.width_bytes,
            "direction": arguments.direction,
            "call_tried": !seen.is_predicted,
            "driver_error": seen.refusal.as_ref().map(|refusal| refusal.error.name()),
            "runtime_error": seen.refusal.as_ref().map(|refusal| &refusal.runtime_error),
            "argument_at_fault": fault.map(|blame| blame.argument.name(settings.has_positions())),
            "reason": fault.map(|blame| &blame.reason),
            "bytes_moved": counts.bytes_moved,
            "elements": settings.elements(),
            "elements_correct": counts.elements_correct,
            "padding_bytes_read": counts.padding_bytes.source,
            "padding_bytes_written": counts.padding_bytes.destination,
            "overrun_bytes_read": counts.overrun_bytes.source,
            "overrun_bytes_written": counts.overrun_bytes.destination,
        })
    }

    fn playback(&self) -> Option<Playback> {
        let steps = self.seen.counts.bytes_moved.div_ceil(self.seen.arguments.width_bytes.max(1));
        (steps > 0).then_some(Playback { unit: "row", steps, position: self.step, is_ordered: false })
    }

    fn seek(&mut self, step: Option<u64>) {
        self.step = step;
    }
}
