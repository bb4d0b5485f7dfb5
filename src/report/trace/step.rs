//! One buffer at one step of `--bytes`, made ready for the byte canvas.

use std::sync::{Arc, Mutex, PoisonError};

use super::TraceReport;
use crate::memory::{ByteState, Contents, Element, Geometry, StoredBytes};
use crate::trace::{Action, Block, Finding, Kept, Step, changes};

#[derive(Clone, Debug, Default)]
pub struct Cache(Arc<Mutex<Option<(Kept, Element, Picture)>>>);

/// Bytes that the step changed count as written.
#[derive(Clone, Debug)]
pub struct Picture {
    pub contents: Contents,
    /// The least and the most of the numbers that it shows.
    pub range: [f64; 2],
}

pub struct OpenStep<'a> {
    pub number: usize,
    pub step: &'a Step,
    pub action: &'a Action,
    pub kept: Kept,
    pub block: &'a Block,
    /// The mistake that this step made in this buffer.
    pub finding: Option<&'a Finding>,
}

impl TraceReport {
    pub fn open_step(&self) -> Option<OpenStep<'_>> {
        let trace = &self.trace;
        let index = self.display.step.min(trace.steps.len().checked_sub(1)?);
        let step = &trace.steps[index];
        let kept = *step.buffers.get(self.display.buffer).or(step.buffers.first())?;
        let is_here = |finding: &&Finding| {
            finding.is_error
                && finding.time_ns == step.time_ns
                && finding.bytes.is_some_and(|bytes| bytes.block == kept.block)
        };
        let finding = trace.findings.iter().find(is_here);
        Some(OpenStep {
            number: index + 1,
            step,
            action: &trace.actions[step.action],
            kept,
            block: &trace.blocks[kept.block],
            finding,
        })
    }

    pub fn element(&self, block: &Block) -> Element {
        let row_bytes = block.rows.map_or(block.bytes, |[row_bytes, ..]| row_bytes);
        let fits = |element: &Element| row_bytes.is_multiple_of(element.bytes());
        self.display
            .element
            .into_iter()
            .chain(block.element)
            .chain([Element::F32])
            .find(fits)
            .unwrap_or(Element::U8)
    }

    pub fn picture(&self, open: &OpenStep<'_>) -> Option<Picture> {
        let element = self.element(open.block);
        let mut cached = self.opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., picture)) =
            cached.as_ref().filter(|(kept, own, _)| (*kept, *own) == (open.kept, element))
        {
            return Some(picture.clone());
        }
        let bytes = &self.trace.versions[open.kept.version];
        let geometry = geometry(open.block, element, bytes.len() as u64)?;
        let bytes = &bytes[..geometry.buffer_bytes() as usize];
        let mut is_changed = vec![false; bytes.len()];
        if let Some(earlier) = open.kept.earlier {
            for range in changes(open.block, &self.trace.versions[earlier], bytes) {
                is_changed[range.start as usize..range.end as usize].fill(true);
            }
        }
        let range = range(&geometry, bytes, (open.kept.changed_bytes > 0).then_some(&is_changed));
        let state =
            |offset: usize| if is_changed[offset] { ByteState::Written } else { ByteState::Untouched };
        let picture =
            Picture { contents: Contents::whole(geometry, StoredBytes::new(bytes.to_vec(), state)), range };
        *cached = Some((open.kept, element, picture.clone()));
        Some(picture)
    }
}

/// Of the part that was kept.
fn geometry(block: &Block, element: Element, bytes: u64) -> Option<Geometry> {
    if let Some([row_bytes, pitch, slice_rows, _]) = block.rows.filter(|&[_, pitch, ..]| pitch <= bytes) {
        let rows = Geometry::new(element, row_bytes, pitch, bytes / pitch).ok()?;
        return Some(rows.with_slice_rows(slice_rows).unwrap_or(rows));
    }
    let elements = bytes / element.bytes();
    let width = (elements * 2).isqrt().next_power_of_two().min(elements);
    Geometry::folded(element, elements * element.bytes(), width * element.bytes()).ok()
}

/// Over a sample of the elements, and of the changed ones if there are any.
fn range(geometry: &Geometry, bytes: &[u8], is_changed: Option<&Vec<bool>>) -> [f64; 2] {
    const SAMPLES: u64 = 1 << 16;
    let element = geometry.element();
    let numbers =
        (0..geometry.elements()).step_by((geometry.elements() / SAMPLES) as usize | 1).filter_map(|index| {
            let start = geometry.offset(index / geometry.width(), index % geometry.width() * element.bytes())
                as usize;
            let own = bytes.get(start..start + element.bytes() as usize)?;
            is_changed.is_none_or(|is_changed| is_changed[start]).then(|| element.number(own))
        });
    let ends = numbers.filter(|number| number.is_finite()).map(|number| [number; 2]);
    ends.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]).unwrap_or_default()
}
