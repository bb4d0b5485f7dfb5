//! Whether a kernel walks a pitched buffer by its own pitch.
//!
//! A pitch carries a tag into every offset computed from it, and the pointer keeps the verdict. Where that
//! leaves doubt, the shape of the padding that the kernel touched decides when it ends.

use std::collections::BTreeMap;

use super::{Access, Diagnosis, Draft, Purpose};
use crate::memory::size::count;
use crate::program::machine::{Machine, Sort, Tag, Touch, Value};
use crate::program::scalar::Arith;
use crate::program::{BufferId, Code, Rows, ThreadId};

/// A halo or a vector load reaches no further than this beyond a row's ends.
const HALO_BYTES: u64 = 32;
const SLICE_FIX: &str = "Step between rows by `pitch` and between slices by `pitch * height`, both in bytes.";
const ROW_FIX: &str = "Step by the pitch, in bytes: `T *row = (T *)((char *)base + y * pitch);`.";

/// What has been done to a pitch: it was divided by `divisor` and multiplied by `times`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stride {
    pub pitch: u64,
    pub divisor: u64,
    pub times: u64,
}

/// The first access that touched padding.
struct Witness {
    line: u32,
    address_lines: Vec<u32>,
    deed: String,
    thread: Option<ThreadId>,
    offset: u64,
    bytes: u64,
}

#[derive(Default)]
struct Trail {
    witness: Option<Witness>,
    /// For each row whose padding was touched, the first column and the end of the last.
    padding: BTreeMap<u64, (u64, u64)>,
    is_deep: bool,
    end: u64,
}

/// A kernel's accesses to one buffer: those made without its pitch, and those made with it.
#[derive(Default)]
pub struct Walk {
    trails: [Trail; 2],
    /// In a volume: the writes, how many of them another thread had made already, and the first of those.
    writes: u64,
    rewrites: u64,
    rewriter: Option<Witness>,
}

impl Trail {
    fn takes_padding_for_data(&self, rows: Rows, total: u64, uses_pitch: bool) -> bool {
        let Some((&last_row, &first)) = self.padding.last_key_value() else { return false };
        if !uses_pitch {
            let reaches_last_padding = self.end > total - (rows.pitch_bytes - rows.row_bytes);
            let ends_with_row =
                self.end.is_multiple_of(rows.pitch_bytes) && !self.end.is_multiple_of(rows.row_bytes);
            return !reaches_last_padding && !ends_with_row;
        }
        let is_regular = self.padding.values().all(|columns| *columns == first);
        let runs_on =
            first == (rows.row_bytes, rows.pitch_bytes) && (self.end - 1) / rows.pitch_bytes > last_row;
        self.is_deep && (!is_regular || runs_on)
    }
}

impl Diagnosis {
    pub fn stride_tag(&mut self, stride: Stride) -> Tag {
        let number = self.strides.iter().position(|known| *known == stride).unwrap_or(self.strides.len());
        if number == self.strides.len() {
            if number >= 1024 {
                return Tag::PLAIN;
            }
            self.strides.push(stride);
        }
        Tag::new(Sort::Pitch, number)
    }

    pub fn pitch_tag(&mut self, pitch: u64) -> Tag {
        self.stride_tag(Stride { pitch, divisor: 1, times: 1 })
    }

    pub fn stride_of(&self, value: Value) -> Option<Stride> {
        (value.tag.sort() == Sort::Pitch).then(|| self.strides[value.tag.number()])
    }

    pub(super) fn tag_of_stride(&mut self, op: Arith, a: Value, b: Value) -> Tag {
        let (tagged, other) = if a.tag > b.tag { (a, b) } else { (b, a) };
        let stride = self.strides[tagged.tag.number()];
        let is_size = other.tag.sort() == Sort::Bytes && other.bits <= 1024;
        let divisor = match op {
            Arith::Mul if is_size && stride.divisor == other.bits => return self.pitch_tag(stride.pitch),
            Arith::Mul if is_size && stride.divisor == 1 => {
                return self.stride_tag(Stride { times: other.bits, ..stride });
            }
            Arith::Add | Arith::Sub | Arith::Mul | Arith::Shl => return tagged.tag,
            Arith::Div if b.tag.sort() != Sort::Pitch && (is_size || b.bits <= 64) => b.bits,
            Arith::Shr if b.tag == Tag::PLAIN && b.bits <= 6 => 1 << b.bits,
            _ => return Tag::PLAIN,
        };
        match stride.divisor * divisor {
            _ if divisor == stride.times => self.stride_tag(Stride { times: 1, ..stride }),
            divisor @ 1..=4096 => self.stride_tag(Stride { divisor, ..stride }),
            _ => Tag::PLAIN,
        }
    }
}

impl Machine {
    /// The pointer that results when a tagged index of `scale`-byte elements has been added.
    pub fn moved_by(&mut self, pointer: Value, index: Value, scale: u64) -> Value {
        if index.tag.at_least(Sort::Wrapped) {
            if let (Some(finding), Some(id)) = (self.check_use(index, Purpose::Address), pointer.tag.buffer())
            {
                self.memory[id].blame.get_or_insert(finding);
            }
            return pointer;
        }
        let (Some(stride), Some(id)) = (self.diagnosis.stride_of(index), pointer.tag.buffer()) else {
            return pointer;
        };
        let Some(rows) = self.memory[id].rows else { return pointer };
        let scale = scale * stride.times;
        let sort = match scale {
            // Near the start, the pitch has been multiplied by row 0 and has done no harm.
            _ if (index.bits as i64) < (stride.pitch / stride.divisor) as i64 => Sort::OwnPitch,
            _ if scale > stride.divisor => Sort::ScaledPitch,
            _ if stride.pitch != rows.pitch_bytes => Sort::ForeignPitch,
            _ if scale < stride.divisor => Sort::ShortPitch,
            _ if !stride.pitch.is_multiple_of(stride.divisor) => Sort::TruncatedPitch,
            _ => Sort::OwnPitch,
        };
        if sort > Sort::ShortPitch {
            self.diagnosis.last_stride = Some((stride, scale, self.line()));
        }
        Value { tag: pointer.tag.max(Tag::new(sort, id.0 as usize)), ..pointer }
    }

    /// Reports a pointer that was moved by a wrong stride.
    pub(super) fn check_stride(
        &mut self,
        pointer: Value,
        id: BufferId,
        rows: Rows,
        bytes: u64,
    ) -> Option<usize> {
        let sort = pointer.tag.sort();
        let (stride, scale, line) = self
            .diagnosis
            .last_stride
            .filter(|_| (Sort::TruncatedPitch..=Sort::ScaledPitch).contains(&sort))?;
        let code = if sort == Sort::ScaledPitch { Code::PitchAsElements } else { Code::PitchIgnored };
        let finding = self.report(code, Some(id), |machine| {
            let (name, pitch) = (machine.name_of(id), count(rows.pitch_bytes));
            let step = count(stride.pitch / stride.divisor * scale);
            let message = match sort {
                Sort::ScaledPitch => format!("The pitch of {name} is {pitch} B, but it is counted in {scale}-byte elements, so rows are taken to lie {step} B apart."),
                Sort::ForeignPitch => format!("{name} has a pitch of {pitch} B, but is walked with another buffer's pitch of {} B.", count(stride.pitch)),
                _ => format!("The pitch of {name}, {pitch} B, is not a multiple of {}, so dividing it gives a row step of {step} B.", stride.divisor),
            };
            let fix = if sort == Sort::ForeignPitch { "Keep a pitch for each buffer, and use each with its own." } else { ROW_FIX };
            let draft = Draft::new(message, fix).bytes(id, machine.memory[id].offset_of(pointer.bits), bytes).related(line, "the step is taken here");
            machine.with_origin(machine.with_address_lines(draft), id)
        });
        self.blame(id, finding);
        Some(finding)
    }

    pub(super) fn follow_walk(&mut self, access: Access, id: BufferId, offset: i64, rows: Rows, fits: bool) {
        let uses_pitch = match access.pointer.tag.sort() {
            Sort::OwnPitch => true,
            Sort::Pointer | Sort::ShortPitch | Sort::Plain => false,
            _ => {
                self.check_stride(access.pointer, id, rows, access.bytes);
                return;
            }
        };
        let (offset, pitch) = (offset as u64, rows.pitch_bytes);
        if rows.row_bytes == pitch {
            if fits && offset >= pitch && access.pointer.tag.sort() == Sort::Pointer {
                self.pitch_latent(id, rows);
            }
            return;
        }
        if rows.slices > 1 && fits && access.touch == Touch::Write {
            self.count_write(access, id, offset);
        }
        let (row, column) = (offset / pitch, offset % pitch);
        let trail = &mut self.memory[id].walk.get_or_insert_default().trails[usize::from(uses_pitch)];
        let is_first = trail.witness.is_none();
        if !fits {
            if !uses_pitch
                && is_first
                && column < rows.row_bytes
                && (offset as i64) > 0
                && trail.end + pitch <= offset + 1
            {
                self.overshoots(access, id, rows);
            }
            return;
        }
        trail.end = trail.end.max(offset + access.bytes);
        if column + access.bytes <= rows.row_bytes {
            return;
        }
        let touched = (column.max(rows.row_bytes), pitch.min(column + access.bytes));
        let known = trail.padding.entry(row).or_insert(touched);
        *known = (known.0.min(touched.0), known.1.max(touched.1));
        trail.is_deep |= touched.1 > rows.row_bytes + HALO_BYTES && touched.0 + HALO_BYTES < pitch;
        if is_first {
            let witness = self.witness(access, offset);
            self.memory[id].walk.get_or_insert_default().trails[usize::from(uses_pitch)].witness =
                Some(witness);
        }
    }

    fn witness(&self, access: Access, offset: u64) -> Witness {
        let thread = self.thread_of(self.thread.writer);
        Witness {
            line: self.line(),
            address_lines: self.address_lines(),
            deed: self.deed(access),
            thread,
            offset,
            bytes: access.bytes,
        }
    }

    fn count_write(&mut self, access: Access, id: BufferId, offset: u64) {
        let writer = self.memory[id].storage.mark_at(offset).writer;
        let is_rewrite = writer != self.thread.writer
            && self.launches.last().is_some_and(|launch| writer >= launch.first_writer);
        let is_first = is_rewrite && self.memory[id].walk.as_ref().is_none_or(|walk| walk.rewriter.is_none());
        let witness = is_first.then(|| self.witness(access, offset));
        let walk = self.memory[id].walk.get_or_insert_default();
        (walk.writes, walk.rewrites) = (walk.writes + 1, walk.rewrites + u64::from(is_rewrite));
        walk.rewriter = walk.rewriter.take().or(witness);
    }

    /// A guessed step larger than the pitch misses the padding, and leaves the buffer instead.
    fn overshoots(&mut self, access: Access, id: BufferId, rows: Rows) {
        let finding = self.report(Code::PitchIgnored, Some(id), |machine| {
            let message = format!(
                "{} past the last row of {}, by a step that is not its pitch of {} B.",
                machine.deed(access),
                machine.name_of(id),
                count(rows.pitch_bytes)
            );
            let draft = Draft::new(message, ROW_FIX).bytes(
                id,
                machine.memory[id].offset_of(access.pointer.bits),
                access.bytes,
            );
            machine.with_origin(machine.with_address_lines(draft), id)
        });
        self.blame(id, finding);
    }

    pub(super) fn pitch_latent(&mut self, id: BufferId, rows: Rows) {
        self.report(Code::PitchLatent, Some(id), |machine| {
            let message = format!(
                "{} is walked without its pitch, which works only because rows of {} B need no padding.",
                machine.name_of(id),
                count(rows.row_bytes)
            );
            machine.with_origin(
                Draft::new(message, ROW_FIX).bytes(id, rows.pitch_bytes as i64, rows.row_bytes),
                id,
            )
        });
    }

    /// Judges a kernel that has ended. The host is running again.
    pub fn judge_walk(&mut self, id: BufferId) {
        let (Some(walk), Some(rows)) = (self.memory[id].walk.take(), self.memory[id].rows) else { return };
        if self.memory[id].blame.is_some_and(|cause| self.diagnosis.code_of(cause) != Code::PitchIgnored) {
            return;
        }
        let (total, end) = (self.memory[id].bytes, walk.trails[0].end.max(walk.trails[1].end));
        for (trail, uses_pitch) in walk.trails.into_iter().zip([false, true]) {
            if trail.takes_padding_for_data(rows, total, uses_pitch)
                && let Some(witness) = trail.witness
            {
                let row = count(witness.offset / rows.pitch_bytes);
                self.wrong_walk(id, rows, &witness, &format!("in the padding after row {row}"));
            }
        }
        // A slice step of too few whole rows touches no padding: slices overlap, and the last rows stay out of reach.
        let falls_short = end + rows.pitch_bytes <= total && end > rows.pitch_bytes * rows.rows;
        if let Some(witness) = walk.rewriter.filter(|_| falls_short && walk.rewrites * 10 >= walk.writes) {
            self.wrong_walk(id, rows, &witness, "that another thread wrote, because their slices overlap");
        }
    }

    fn wrong_walk(&mut self, id: BufferId, rows: Rows, witness: &Witness, place: &str) {
        let finding = self.report_on(witness.line, Code::PitchIgnored, Some(id), |machine| {
            let (name, row, pitch) = (machine.name_of(id), count(rows.row_bytes), count(rows.pitch_bytes));
            let message =
                format!("{name} has rows of {row} B that lie {pitch} B apart, but {} {place}.", witness.deed);
            let fix = if rows.slices > 1 { SLICE_FIX } else { ROW_FIX };
            let draft = Draft::new(message, fix).bytes(id, witness.offset as i64, witness.bytes);
            let draft = witness
                .address_lines
                .iter()
                .take(2)
                .fold(draft, |draft, &line| draft.related(line, "the address comes from here"));
            machine.with_origin(draft.related(machine.line(), "launched here"), id)
        });
        let entry = &mut self.diagnosis.entries[finding].finding;
        entry.thread = entry.thread.or(witness.thread);
        self.fold_into(finding, id);
        self.blame(id, finding);
    }

    /// What went wrong with a buffer earlier in this launch followed from the wrong walk.
    fn fold_into(&mut self, cause: usize, id: BufferId) {
        let step = self.step();
        for index in 0..self.diagnosis.entries.len() {
            let entry = &mut self.diagnosis.entries[index];
            let follows =
                matches!(entry.finding.code, Code::UninitializedRead | Code::OutOfBounds | Code::Misaligned);
            if follows && entry.buffer == Some(id) && entry.finding.step == step {
                entry.is_folded = true;
                let line = entry.finding.line;
                self.diagnosis.relate(cause, line, "the damage shows here");
            }
        }
    }
}
