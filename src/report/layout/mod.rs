//! The Layout view's state: what a run found, and how it is being looked at.

mod coalescing;
mod examples;
mod finding;
mod map;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use examples::{EXAMPLES, Example};

use super::{CudaLines, Heading, Playback, Report, Tone, Viewpoint, text};
use crate::labs::layout::{Beyond, Content, Observation, Pitch, ReadBack, Threads, Writer, source};
use crate::memory::StoredBytes;
use crate::memory::size::{bytes, count};
use crate::program::{AccessKind, LINE_BYTES, Request, SECTOR_BYTES};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayoutReport {
    pub seen: Observation,
    #[serde(default)]
    pub colour_by: ColourBy,
    #[serde(default)]
    pub viewpoint: Viewpoint,
    /// During playback, how many blocks have run.
    #[serde(default)]
    pub blocks_done: Option<u64>,
    /// It was stored with only the overview and the viewed region, because the buffer is too large.
    #[serde(default)]
    pub is_abridged: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ColourBy {
    Value,
    /// The row that the writing thread meant
    #[default]
    Row,
    /// The writing warp, with the sectors and lines of one
    Warp,
    Block,
    Correctness,
    /// The kernel stores a test picture instead of indices, and the bytes are shown as pixels
    Image,
}

impl ColourBy {
    /// What the kernel must store for this colouring to make sense.
    pub const fn content(self) -> Content {
        if matches!(self, Self::Image) { Content::Picture } else { Content::Index }
    }
}

impl LayoutReport {
    pub fn new(seen: Observation, colour_by: ColourBy) -> Self {
        Self { seen, colour_by, viewpoint: Viewpoint::default(), blocks_done: None, is_abridged: false }
    }

    /// The report as it is stored, with every byte if `whole` has them.
    pub fn kept_with(mut self, whole: Option<StoredBytes>) -> Self {
        if let Some(whole) = whole {
            self.seen.device.set_whole(whole);
        }
        self.is_abridged = self.seen.device.stored().is_none() && self.seen.fault.is_none();
        self
    }

    /// When colouring by warp: the selected element's warp, else the first of the second row, where
    /// alignment starts to matter.
    pub fn picked_warp(&self) -> Option<(Writer, Request)> {
        let threads = self.seen.threads();
        let selected = self.viewpoint.selection.and_then(|selection| self.seen.writer(selection.cursor));
        let member = selected.or_else(|| threads.of_element(0, 1)).or_else(|| threads.of_element(0, 0))?;
        let is_shown = self.colour_by == ColourBy::Warp && self.seen.fault.is_none();
        is_shown.then(|| (member, self.request_of(&threads, &member)))
    }

    /// The store of the warp that `member` belongs to.
    fn request_of(&self, threads: &Threads, member: &Writer) -> Request {
        let lane_bytes = self.seen.geometry().element().bytes();
        Request { kind: AccessKind::GlobalStore, lane_bytes, addresses: threads.warp(member, self.seen.base) }
    }

    /// What lies past the end of the buffer.
    pub fn beyond_name(&self) -> &'static str {
        if self.seen.settings.beyond == Beyond::Neighbour { "neighbour" } else { "guard region" }
    }

    /// Adds the figures that only the text has room for.
    fn with_all_figures(&self, mut heading: Heading) -> Heading {
        let seen = &self.seen;
        let geometry = self.seen.geometry();
        let mut figures =
            vec![("Buffer".to_owned(), format!("{} at {}", bytes(geometry.buffer_bytes()), seen.base))];
        if seen.fault.is_none() {
            figures.extend([
                ("Written into padding".to_owned(), exact(seen.counts.padding_bytes_written)),
                (format!("Written into the {}", self.beyond_name()), exact(seen.counts.guard_bytes_written)),
                ("Data never written".to_owned(), exact(seen.data_bytes_unwritten())),
            ]);
        }
        figures.extend(
            seen.first_mistake.map(|offset| ("First mistake".to_owned(), format!("at +{offset:#x}"))),
        );
        figures.extend(self.picked_warp().map(|(member, warp)| (warp_name(&member), warp_cost(&warp))));
        for (label, value) in figures {
            heading = heading.stat(label, value, Tone::Plain);
        }
        heading
    }
}

/// A size to the byte: rows and pitches are compared digit by digit.
fn exact(size: u64) -> String {
    format!("{} B", count(size))
}

/// `Warp 6 of block (2, 0)`.
pub fn warp_name(member: &Writer) -> String {
    format!("Warp {} of block {}", member.warp, block_name(member))
}

pub fn block_name(member: &Writer) -> String {
    match member.block {
        [x, y, 0] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    }
}

/// `128 B useful of 160 B fetched: 5 sectors in 2 lines`.
fn warp_cost(warp: &Request) -> String {
    let pieces = |size, noun| crate::memory::size::counted(warp.pieces(size).len() as u64, noun);
    let useful = count(warp.used_bytes());
    let fetched = count(warp.fetched_bytes());
    format!(
        "{useful} B useful of {fetched} B fetched: {} in {}",
        pieces(SECTOR_BYTES, "sector"),
        pieces(LINE_BYTES, "cache line")
    )
}

impl Report for LayoutReport {
    fn cuda_lines(&self) -> Option<CudaLines> {
        let (text, mistake) = source::excerpt(&self.seen, true);
        CudaLines::excerpt(text, mistake)
    }

    fn heading(&self) -> Heading {
        let Observation { settings, host_elements_correct, fault, .. } = &self.seen;
        let geometry = self.seen.geometry();
        let row = format!(
            "{} × {} B = {}",
            count(geometry.width()),
            geometry.element().bytes(),
            exact(geometry.row_bytes())
        );
        let pitch = match (settings.pitch, settings.depth) {
            (Pitch::Linear, _) => "Pitch: none asked for",
            (Pitch::Driver, None) => "Pitch from the driver",
            (Pitch::Chosen(_), None) => "Pitch chosen by hand",
            (_, Some(_)) => "Pitch · slice pitch",
        };
        let slice_pitch = (settings.depth.is_some() && settings.pitch != Pitch::Linear)
            .then(|| format!(" · {}", bytes(geometry.slice_pitch_bytes())));
        let (correct, tone) = match fault {
            Some(_) => ("none readable".to_owned(), Tone::Mistake),
            None if (*host_elements_correct, geometry.elements()) == (1, 1) => {
                ("1 of 1".to_owned(), Tone::Good)
            }
            None if *host_elements_correct == geometry.elements() => {
                (format!("all {}", count(geometry.elements())), Tone::Good)
            }
            None if *host_elements_correct > geometry.elements() - geometry.elements() / 1000 => (
                format!("all but {}", count(geometry.elements().saturating_sub(*host_elements_correct))),
                Tone::Mistake,
            ),
            None => (
                format!("{} of {}", count(*host_elements_correct), count(geometry.elements())),
                Tone::Mistake,
            ),
        };
        let pitch_tone = if settings.is_misaligned() { Tone::Mistake } else { Tone::Good };
        let copy = if self.seen.is_predicted {
            "Predicted correct elements"
        } else if settings.read_back == ReadBack::Flat {
            "Correct after the flat copy"
        } else {
            "Elements read back correct"
        };
        finding::of(self)
            .stat("Row", row, Tone::Plain)
            .stat(pitch, exact(geometry.pitch_bytes()) + &slice_pitch.unwrap_or_default(), pitch_tone)
            .stat(
                "Padding per row",
                format!("{} · {:.1} %", exact(geometry.padding_bytes()), geometry.waste_percent()),
                Tone::Plain,
            )
            .stat(copy, correct, tone)
    }

    fn text(&self) -> String {
        let heading = self.with_all_figures(self.heading());
        let (code, at_fault) = source::excerpt(&self.seen, true);
        let marked = |line: &str| {
            let is_at_fault = at_fault.is_some_and(|words| line.contains(words));
            format!("{} {line}\n", if is_at_fault { '>' } else { ' ' })
        };
        let map = map::draw(&self.seen.device, self.beyond_name(), self.seen.is_predicted);
        [text::heading(&heading), map, code.lines().map(marked).collect()].join("\n")
    }

    fn json(&self) -> Value {
        let Observation { settings, base, neighbour, fault, counts, .. } = &self.seen;
        let geometry = self.seen.geometry();
        let known = |value: u64| fault.is_none().then_some(value);
        json!({
            "headline": finding::of(self).title,
            "settings": settings,
            "address": base,
            "neighbour_address": neighbour,
            "element_bytes": geometry.element().bytes(),
            "row_bytes": geometry.row_bytes(),
            "pitch_bytes": geometry.pitch_bytes(),
            "slice_pitch_bytes": geometry.slice_pitch_bytes(),
            "padding_bytes_per_row": geometry.padding_bytes(),
            "buffer_bytes": geometry.buffer_bytes(),
            "elements": geometry.elements(),
            "elements_correct": known(counts.elements_correct),
            "host_elements_correct": known(self.seen.host_elements_correct),
            "padding_bytes_written": known(counts.padding_bytes_written),
            "guard_bytes_written": known(counts.guard_bytes_written),
            "data_bytes_unwritten": known(self.seen.data_bytes_unwritten()),
            "bytes_aimed_elsewhere": known(self.seen.bytes_out_of_sight()),
            "first_mistake_offset": self.seen.first_mistake,
            "kernel_tried": !self.seen.is_predicted,
            "fault": fault.map(crate::backend::DriverError::runtime_name),
            "warp": self.picked_warp().map(|(member, warp)| json!({
                "block": member.block,
                "warp": member.warp,
                "useful_bytes": warp.used_bytes(),
                "fetched_bytes": warp.fetched_bytes(),
                "sectors": warp.pieces(SECTOR_BYTES).len(),
                "lines": warp.pieces(LINE_BYTES).len(),
            })),
        })
    }

    fn playback(&self) -> Option<Playback> {
        let playback = Playback {
            unit: "block",
            steps: self.seen.threads().blocks(),
            position: self.blocks_done,
            is_ordered: false,
        };
        self.seen.fault.is_none().then_some(playback)
    }

    fn seek(&mut self, step: Option<u64>) {
        self.blocks_done = step.filter(|&step| step < self.seen.threads().blocks());
    }
}
