//! Results in words: a view's whole state as a value, with its headline, its text and its JSON.

pub mod closeup;
pub mod compare;
pub mod copy;
pub mod device;
mod heading;
pub mod kernels;
pub mod layout;
pub mod mapping;
pub mod program;
mod scene;
mod source;
pub mod text;
pub mod trace;
pub mod transfers;
mod viewpoint;
pub mod waste;

pub use heading::{Heading, Stat, Tone};
pub use scene::{CudaLines, Scene, TextLine, TextSlide};
pub use source::{Source, SourceKind, today};
pub use viewpoint::{Position, Selection, Viewpoint, parse_place};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The `format_version` of every JSON document.
pub const JSON_FORMAT_VERSION: u32 = 1;

/// Everything that one picture shows. Commands print it, exports draw it, scenes and captures store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub source: Source,
    pub content: Content,
}

/// Lists each kind of report once: the enum, and the way to its trait.
macro_rules! contents {
    ($($variant:ident($report:ty),)*) => {
        /// Stored under these names in captures, so a variant is never renamed.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Content {
            $($variant(Box<$report>),)*
        }

        impl Content {
            pub fn report(&self) -> &dyn Report {
                match *self { $(Self::$variant(ref report) => &**report,)* }
            }

            pub fn report_mut(&mut self) -> &mut dyn Report {
                match *self { $(Self::$variant(ref mut report) => &mut **report,)* }
            }
        }

        $(impl From<$report> for Content {
            fn from(report: $report) -> Self {
                Self::$variant(Box::new(report))
            }
        })*
    };
}

contents! {
    Layout(layout::LayoutReport),
    Copy(copy::CopyReport),
    Waste(waste::WasteReport),
    Mapping(mapping::MappingReport),
    Program(program::ProgramReport),
    Transfers(transfers::TransfersReport),
    Kernels(kernels::KernelsReport),
    Trace(trace::TraceReport),
    Device(device::DeviceReport),
    Compare(compare::CompareReport),
    Hierarchy(device::HierarchyReport),
    Memtest(device::MemtestReport),
    Text(TextSlide),
}

/// A view's settings, results and display options, able to describe themselves.
pub trait Report {
    fn heading(&self) -> Heading;
    /// What the command prints. [`text::heading`] starts most of them.
    fn text(&self) -> String;
    /// An object; the snapshot adds `format_version` and `source`.
    fn json(&self) -> Value;

    fn csv(&self) -> Option<String> {
        None
    }

    /// What a slide can show of the same thing in CUDA.
    fn cuda_lines(&self) -> Option<CudaLines> {
        None
    }

    /// Whether the command exits with status 1.
    fn failed(&self) -> bool {
        false
    }

    /// The steps in which the picture can be played back, if it can.
    fn playback(&self) -> Option<Playback> {
        None
    }

    /// Shows the picture after `step` steps, or complete for `None`.
    fn seek(&mut self, _step: Option<u64>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playback {
    /// What one step is: `block` or `row`.
    pub unit: &'static str,
    pub steps: u64,
    /// Steps done so far; `None` when the picture is complete.
    pub position: Option<u64>,
    /// The hardware takes the steps in this order, as it does the turns of a loop.
    pub is_ordered: bool,
}

impl Snapshot {
    pub fn new(source: Source, content: impl Into<Content>) -> Self {
        Self { source, content: content.into() }
    }

    pub fn json(&self) -> Value {
        let source = Source { kind: self.source.mark(), ..self.source.clone() };
        let mut document = json!({ "format_version": JSON_FORMAT_VERSION, "source": source });
        if let (Some(document), Value::Object(fields)) =
            (document.as_object_mut(), self.content.report().json())
        {
            document.extend(fields);
        }
        document
    }

    /// The report's text and its source, safe to write to a terminal.
    pub fn text(&self) -> String {
        if let Content::Text(slide) = &self.content {
            return text::printable(&format!("{}\n", slide.text.trim_end()));
        }
        text::printable(&format!("{}\n\n{}\n", self.content.report().text().trim_end(), self.source))
    }
}
