//! Whether a copy or memset steps through a pitched buffer by its own pitch.

use super::{Draft, End, Shape};
use crate::memory::size::count;
use crate::program::machine::{Machine, Sort, Tag};
use crate::program::{BufferId, Code, Rows};

impl Machine {
    /// Whether a pitched buffer is walked by its own steps.
    pub(super) fn vet_rows(&mut self, end: &End, shape: &Shape, other: Option<BufferId>) -> Option<usize> {
        let id = end.buffer?;
        let rows = self.memory[id].rows?;
        if let Some(finding) = self.check_stride(end.pointer, id, rows, shape.width.bits) {
            return Some(finding);
        }
        let (code, step) = if shape.is_pitched {
            self.wrong_step(end, shape, rows)?
        } else {
            (Code::PitchIgnored, self.wrong_flat_run(end, shape, rows, other)?)
        };
        let finding = self.report(code, Some(id), |machine| {
            let (row, pitch) = (count(rows.row_bytes), count(rows.pitch_bytes));
            let message =
                format!("{} has rows of {row} B that lie {pitch} B apart, but {step}.", machine.name_of(id));
            let draft =
                Draft::new(message, "Use the 2D or 3D call, and give each side its own pitch in bytes.");
            machine.with_origin(draft.bytes(id, rows.row_bytes as i64, rows.pitch_bytes - rows.row_bytes), id)
        });
        self.memory[id].blame = Some(finding);
        Some(finding)
    }

    fn wrong_step(&mut self, end: &End, shape: &Shape, rows: Rows) -> Option<(Code, String)> {
        let (given, own, id) = (end.pitch.bits, rows.pitch_bytes, end.buffer?);
        let overruns = end.offset.saturating_add(shape.span(end)) > self.memory[id].bytes;
        let stride = self.diagnosis.stride_of(end.pitch);
        let step = format!("this steps by {} B", count(given));
        if stride.is_some_and(|stride| stride.pitch == own && stride.times > 1) && overruns {
            return Some((Code::PitchAsElements, format!("{step}, as if the pitch counted elements")));
        }
        if shape.slices > 1 && rows.slices > 1 && given == own && !end.slice_rows.is_multiple_of(rows.rows) {
            return Some((
                Code::PitchIgnored,
                format!(
                    "its slices of {} rows are taken to have {}",
                    count(rows.rows),
                    count(end.slice_rows)
                ),
            ));
        }
        let touches_padding = || {
            shape
                .row_offsets(end)
                .take(1 << 16)
                .any(|start| (start % own).saturating_add(shape.width.bits) > rows.row_bytes)
        };
        let is_foreign = stride.is_some_and(|stride| stride.pitch != own && stride.pitch == given);
        let starts_astray = end.pointer.tag.sort() == Sort::Pointer && end.offset % own > rows.row_bytes;
        if shape.rows > 1 && given == own && own == rows.row_bytes && stride.is_none() {
            self.pitch_latent(id, rows);
        }
        let is_wrong = shape.total_rows() > 1
            && (is_foreign
                || !given.is_multiple_of(own) && (overruns || touches_padding())
                || stride.is_none() && given > own && overruns);
        (is_wrong || starts_astray).then(|| {
            (Code::PitchIgnored, if is_wrong { step } else { "this starts in the padding".to_owned() })
        })
    }

    fn wrong_flat_run(
        &mut self,
        end: &End,
        shape: &Shape,
        rows: Rows,
        other: Option<BufferId>,
    ) -> Option<String> {
        let (bytes, pitch, id) = (shape.width.bits, rows.pitch_bytes, end.buffer?);
        let (column, knows_pitch) = (end.offset % pitch, shape.width.tag.sort() == Sort::Pitch);
        if let Some(theirs) = other
            .and_then(|other| self.memory[other].rows)
            .filter(|theirs| theirs.pitch_bytes != pitch && bytes > pitch.min(theirs.pitch_bytes))
        {
            return Some(format!(
                "this copies it flat with rows that lie {} B apart",
                count(theirs.pitch_bytes)
            ));
        }
        if pitch == rows.row_bytes {
            if bytes > pitch && !knows_pitch {
                self.pitch_latent(id, rows);
            }
            return None;
        }
        let is_deliberate = knows_pitch
            || bytes >= self.memory[id].bytes
            || end.pointer.tag.sort() == Sort::OwnPitch && bytes <= pitch - column;
        (column.saturating_add(bytes) > rows.row_bytes && !is_deliberate)
            .then(|| format!("this runs flat over {} B, padding included", count(bytes)))
    }

    /// Padding that a flat copy takes along stays known as padding.
    pub fn mark_copied_padding(&mut self, to: &End, from: &End, bytes: u64) {
        let (Some(id), Some(source)) = (to.buffer, from.buffer) else { return };
        let Some(rows) =
            self.memory[source].rows.filter(|_| self.memory[id].rows.is_none() && from.offset == 0)
        else {
            return;
        };
        let (storage, held) = self.memory.storage(id);
        let as_padding = |tag: Tag| {
            if tag.sort() == Sort::Unwritten { Tag::new(Sort::Padding, tag.number()) } else { tag }
        };
        for start in (0..bytes / rows.pitch_bytes).map(|row| to.offset + row * rows.pitch_bytes) {
            storage.retag(start + rows.row_bytes..start + rows.pitch_bytes, as_padding, held);
        }
    }
}
