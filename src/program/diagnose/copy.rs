//! Vets copies and memsets: their pointers, direction, pitches and extent.

use super::{Draft, Purpose};
use crate::backend::CopyKind;
use crate::memory::size::{self, count};
use crate::program::machine::{Machine, Sort, Value};
use crate::program::runtime::status;
use crate::program::types::Type;
use crate::program::{BufferId, Code, Home};

/// One side of a copy.
#[derive(Clone, Default)]
pub struct End {
    /// Its first byte, with any position already added.
    pub pointer: Value,
    pub pitch: Value,
    pub slice_rows: u64,
    /// What the source says that it points at.
    pub element: Option<Type>,
    pub buffer: Option<BufferId>,
    pub offset: u64,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub width: Value,
    pub rows: u64,
    pub slices: u64,
    pub is_pitched: bool,
}

impl Shape {
    pub fn flat(bytes: Value) -> Self {
        Self { width: bytes, rows: 1, slices: 1, is_pitched: false }
    }

    pub fn total_rows(&self) -> u64 {
        self.rows.saturating_mul(self.slices)
    }

    pub fn bytes(&self) -> u64 {
        self.width.bits.saturating_mul(self.total_rows())
    }

    /// From the first byte to the end of the last row. The shape is not empty.
    pub fn span(&self, end: &End) -> u64 {
        let last_row = (self.slices - 1).saturating_mul(end.slice_rows).saturating_add(self.rows - 1);
        last_row.saturating_mul(end.pitch.bits).saturating_add(self.width.bits)
    }

    pub fn row_offsets(&self, end: &End) -> impl Iterator<Item = u64> + use<> {
        let (rows, offset, pitch, slice_rows) = (self.rows, end.offset, end.pitch.bits, end.slice_rows);
        let start = move |z: u64, y| z.saturating_mul(slice_rows).saturating_add(y).saturating_mul(pitch);
        (0..self.slices).flat_map(move |z| (0..rows).map(move |y| offset.saturating_add(start(z, y))))
    }
}

/// The status with which the runtime refuses a call, and the finding that says why.
pub struct Refusal {
    /// `None` when the runtime would let it pass, and do damage that the model does not.
    pub status: Option<u32>,
    pub finding: usize,
}

type Verdict = Result<(), Refusal>;

fn refuse(status: u32, finding: usize) -> Verdict {
    Err(Refusal { status: Some(status), finding })
}

impl Machine {
    pub fn end_at(&self, pointer: Value, element: Option<Type>) -> End {
        let buffer = self.buffer_of(pointer);
        let offset = buffer.map_or(0, |id| self.memory[id].offset_of(pointer.bits) as u64);
        End { pointer, element, buffer, offset, ..End::default() }
    }

    /// Whether an end lies in memory that the driver knows nothing of.
    pub fn is_pageable(&self, end: &End) -> bool {
        end.buffer
            .map(|id| &self.memory[id])
            .is_some_and(|block| block.home.is_pageable() && block.registration_at(end.offset).is_none())
    }

    /// `from` and `kind` are absent for a memset. A transfer that does not pass is not carried out.
    pub fn vet_transfer(&mut self, to: &End, from: Option<(&End, CopyKind)>, shape: &Shape) -> Verdict {
        let ends: Vec<(&End, &str)> =
            from.map(|(from, _)| (from, "reads")).into_iter().chain([(to, "writes")]).collect();
        let noun = if from.is_some() { "copy" } else { "memset" };
        let size_finding =
            [shape.width, to.pitch].into_iter().find_map(|size| self.check_use(size, Purpose::Size));
        for &(end, verb) in &ends {
            self.vet_pointer(end, &format!("the {noun} {verb} {}", size::bytes(shape.bytes())), shape)?;
        }
        if let Some((from, kind)) = from {
            self.vet_table(to, from, shape)?;
            self.vet_direction(to, from, kind)?;
        } else if self.is_pageable(to) {
            return refuse(
                status::INVALID_VALUE,
                self.wrong_direction(to, "`cudaMemset` needs device memory", "Use `memset` for host memory."),
            );
        }
        for &(end, _) in &ends {
            self.vet_pitch(end, shape)?;
        }
        let other = |index: usize| ends.get(1 - index).and_then(|(other, _)| other.buffer);
        let causes: Vec<_> = ends
            .iter()
            .enumerate()
            .map(|(index, (end, _))| self.vet_rows(end, shape, other(index)).or(size_finding))
            .collect();
        self.diagnosis.pending_excuse = to.buffer.zip(causes.iter().copied().flatten().next());
        ends.iter().zip(causes).try_for_each(|(&(end, verb), cause)| {
            self.vet_extent(end, shape, &format!("the {noun} {verb}"), cause)
        })
    }

    /// After a transfer that had a finding, what its destination lacks is no further mistake.
    pub fn settle_transfer(&mut self) {
        if let Some((id, finding)) = self.diagnosis.pending_excuse.take() {
            self.excuse(id, finding);
        }
    }

    fn vet_pointer(&mut self, end: &End, deed: &str, shape: &Shape) -> Verdict {
        let Some(id) = end.buffer else {
            return refuse(status::INVALID_VALUE, self.invalid_pointer(end.pointer, deed));
        };
        let block = &self.memory[id];
        if block.freed.is_some() {
            let status = (!block.home.is_pageable()).then_some(status::INVALID_VALUE);
            let finding = self.use_after_free(id, end.offset as i64, shape.width.bits, |_| deed.to_owned());
            return Err(Refusal { status, finding });
        }
        if block.home == Home::Symbol && end.pointer.tag.sort() != Sort::Alias {
            let finding = self.report(Code::InvalidPointer, Some(id), |machine| {
                let message = format!(
                    "{deed} through the name {}, which on the host is not its device address.",
                    machine.name_of(id)
                );
                Draft::new(
                    message,
                    "Use `cudaMemcpyToSymbol`, `cudaMemcpyFromSymbol` or `cudaGetSymbolAddress`.",
                )
                .bytes(id, 0, shape.width.bits)
            });
            return refuse(status::INVALID_VALUE, finding);
        }
        Ok(())
    }

    fn vet_table(&mut self, to: &End, from: &End, shape: &Shape) -> Verdict {
        let Some((table, id)) = [(from, to), (to, from)]
            .into_iter()
            .find(|(end, other)| self.is_mistaken_table(end, other, shape))
            .and_then(|(end, _)| Some((end, end.buffer?)))
        else {
            return Ok(());
        };
        let bytes = self.memory[id].bytes;
        let finding = self.report(Code::PointerTableCopied, Some(id), |machine| {
            let message = format!(
                "{} holds {} B of row pointers, but is copied as if it held {} of rows.",
                machine.name_of(id),
                count(bytes),
                size::bytes(shape.bytes())
            );
            let draft = Draft::new(
                message,
                "Copy each row through its own pointer, or keep all rows in one block and copy that.",
            );
            machine.with_origin(draft.bytes(id, 0, bytes), id)
        });
        let overruns = table.offset.saturating_add(shape.span(table)) > bytes;
        Err(Refusal {
            status: (overruns && !self.is_pageable(table)).then_some(status::INVALID_VALUE),
            finding,
        })
    }

    fn is_mistaken_table(&self, end: &End, other: &End, shape: &Shape) -> bool {
        let Some(block) = end
            .buffer
            .map(|id| &self.memory[id])
            .filter(|block| block.bytes >= 16 && end.offset <= block.bytes - 16)
        else {
            return false;
        };
        let types = &self.program.types;
        let is_row = |ty: &Type| {
            ty.innermost().is_pointer()
                || types.layout(ty).is_some_and(crate::program::types::Layout::is_container)
        };
        let holds_pointer = |offset| block.storage.mark_at(offset).tag.buffer().is_some();
        let is_table =
            match end.element.as_ref().or(block.element.as_ref()).filter(|ty| types.bytes(ty) != Some(1)) {
                Some(element) if is_row(element) => holds_pointer(end.offset),
                Some(Type::Struct(_)) => false,
                _ => holds_pointer(end.offset) && holds_pointer(end.offset + 8),
            };
        let other_element = other.element.as_ref().or_else(|| self.memory[other.buffer?].element.as_ref());
        // Bytes and 64-bit integers are how pointers travel on purpose.
        let wants_rows = other_element
            .and_then(|ty| types.channel(ty))
            .is_some_and(|scalar| scalar.is_float() || matches!(scalar.bytes(), 2 | 4));
        let holds_rows = end.element.as_ref().is_some_and(is_row);
        is_table
            && (wants_rows && holds_rows
                || shape.span(end) / 2 >= block.bytes - end.offset
                || shape.rows > 1 && shape.span(end) > block.bytes)
    }

    fn wrong_direction(&mut self, end: &End, claim: &str, fix: &str) -> usize {
        self.report(Code::WrongDirection, None, |machine| {
            let id = end.buffer.unwrap_or_default();
            let (name, block) = (machine.name_of(id), &machine.memory[id]);
            let side = if block.home.is_on_device() { "device" } else { "host" };
            machine.with_origin(
                Draft::new(format!("{claim}, but {name} is {side} memory."), fix).bytes(id, 0, block.bytes),
                id,
            )
        })
    }

    fn vet_direction(&mut self, to: &End, from: &End, kind: CopyKind) -> Verdict {
        let claims = match kind {
            CopyKind::HostToHost => [false, false],
            CopyKind::HostToDevice => [false, true],
            CopyKind::DeviceToHost => [true, false],
            CopyKind::DeviceToDevice => [true, true],
            CopyKind::Inferred => return Ok(()),
        };
        let home = |end: &End| end.buffer.map_or(Home::Heap, |id| self.memory[id].home);
        let suits = |end: &End, on_device: bool| {
            home(end) == Home::Managed
                || home(end).is_on_device() == on_device
                || on_device && end.pointer.tag.sort() == Sort::Alias
        };
        let sides = [(from, claims[0], "source"), (to, claims[1], "destination")];
        let Some(&(end, _, role)) = sides.iter().find(|(end, claim, _)| !suits(end, *claim)) else {
            return Ok(());
        };
        let spell = |[from, to]: [bool; 2]| {
            format!(
                "`cudaMemcpy{}To{}`",
                ["Host", "Device"][usize::from(from)],
                ["Host", "Device"][usize::from(to)]
            )
        };
        let fix = format!(
            "Use {}, or swap the pointers: the destination comes first.",
            spell([home(from).is_on_device(), home(to).is_on_device()])
        );
        let is_refused = sides.iter().any(|(end, claim, _)| *claim && self.is_pageable(end));
        let claimed = if home(end).is_on_device() { "host" } else { "device" };
        let finding = self.wrong_direction(
            end,
            &format!("{} says that the {role} is on the {claimed}", spell(claims)),
            &fix,
        );
        if is_refused { refuse(status::INVALID_VALUE, finding) } else { Ok(()) }
    }

    fn vet_pitch(&mut self, end: &End, shape: &Shape) -> Verdict {
        let (pitch, width) = (end.pitch.bits, shape.width.bits);
        let (message, status) = if shape.is_pitched && pitch < width {
            let status = if shape.rows > 1 || shape.slices > 1 {
                status::INVALID_PITCH
            } else {
                status::INVALID_VALUE
            };
            (format!("rows of {} B cannot lie {} B apart", count(width), count(pitch)), status)
        } else if shape.slices > 1 && end.slice_rows < shape.rows {
            (
                format!(
                    "slices of {} rows cannot lie {} rows apart",
                    count(shape.rows),
                    count(end.slice_rows)
                ),
                status::INVALID_PITCH,
            )
        } else {
            return Ok(());
        };
        let id = end.buffer.unwrap_or_default();
        refuse(status, self.report(Code::BadPitch, Some(id), |machine| {
            let fix = "A pitch is in bytes and at least the row's width; a dense array's pitch is `width * sizeof(T)`, and its `ysize` its rows.";
            Draft::new(format!("In {}, {message}.", machine.name_of(id)), fix).bytes(id, end.offset as i64, width)
        }))
    }

    fn vet_extent(&mut self, end: &End, shape: &Shape, deed: &str, cause: Option<usize>) -> Verdict {
        let Some(id) = end.buffer else { return Ok(()) };
        let (block, span) = (&self.memory[id], shape.span(end));
        let locked = block.registration_at(end.offset).map(|registration| registration.range.end);
        let limit = locked.unwrap_or(block.bytes);
        if end.offset <= limit && span <= limit - end.offset {
            return Ok(());
        }
        let finding = match cause.or(block.blame) {
            Some(cause) => self.symptom(cause),
            None => self.report(Code::OutOfBounds, Some(id), |machine| {
                let (name, part) = (
                    machine.name_of(id),
                    if locked.is_some() { "registered part ends at" } else { "size is" },
                );
                let how = if shape.rows > 1 {
                    format!("{} rows, {} B apart, ", count(shape.rows), count(end.pitch.bits))
                } else {
                    String::new()
                };
                let reach = i128::from(end.offset as i64) + i128::from(span);
                let place = if (end.offset as i64) < 0 {
                    "from before the start".to_owned()
                } else {
                    format!("up to offset {}", count(reach as u64))
                };
                let fix = if shape.rows > 1 {
                    "Give each side its own pitch: a dense array's is `width * sizeof(T)`."
                } else {
                    "Make the count, in bytes, fit both allocations."
                };
                let draft = Draft::new(
                    format!("{deed} {how}{place} of {name}, whose {part} {} B.", count(limit)),
                    fix,
                );
                machine.with_origin(
                    draft.bytes(
                        id,
                        limit as i64,
                        (reach - i128::from(limit)).clamp(1, u64::MAX.into()) as u64,
                    ),
                    id,
                )
            }),
        };
        Err(Refusal { status: (!self.is_pageable(end)).then_some(status::INVALID_VALUE), finding })
    }
}
