//! How tags pass through arithmetic, and what it means when a tagged value is used.

use super::{Diagnosis, Draft, explained};
use crate::memory::size::count;
use crate::program::machine::{Machine, Sort, Tag, Value};
use crate::program::scalar::{Arith, Scalar};
use crate::program::tree::Wrap;
use crate::program::{BufferId, Code, Home};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Branch,
    Print,
    Address,
    /// The size of an allocation or a copy.
    Size,
}

/// The first load of unwritten memory from one buffer on one line.
#[derive(Clone, Copy)]
pub struct BlankRead {
    /// The bits of the value that nothing wrote. A mask or a shift can drop them all.
    blank_bits: u64,
    /// Where the bytes were first allocated.
    origin: BufferId,
    is_padding: bool,
    /// Where they were read, and the copy that brought them there.
    holder: BufferId,
    offset: u64,
    bytes: u64,
    line: u32,
    copied_on: u32,
}

/// Only a 32- or 64-bit integer can go on to be a size or a stride.
pub fn tag_of_conversion(tag: Tag, to: Scalar) -> Tag {
    let is_size = matches!(to, Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64);
    match tag.sort() {
        Sort::Repeated if to.bytes() == 1 => Tag::PLAIN,
        sort if is_size || sort == Sort::Unmeasured || sort >= Sort::Repeated => tag,
        _ => Tag::PLAIN,
    }
}

impl Diagnosis {
    fn blank_tag(&mut self, read: BlankRead) -> Tag {
        let next = self.blank_reads.len();
        let number =
            *self.blank_read_numbers.entry((read.origin, read.line, read.blank_bits)).or_insert(next);
        if number == next {
            self.blank_reads.push(read);
        }
        Tag::new(Sort::Blank, number)
    }

    /// The tag of a partly written word after a mask or a shift has moved its bits.
    pub fn narrowed(&mut self, tag: Tag, change: impl FnOnce(u64) -> u64) -> Tag {
        let read = self.blank_reads[tag.number()];
        match change(read.blank_bits) {
            0 => Tag::PLAIN,
            _ if read.blank_bits == u64::MAX => tag,
            blank_bits => self.blank_tag(BlankRead { blank_bits, ..read }),
        }
    }

    /// For integer arithmetic.
    pub fn tag_of_result(&mut self, op: Arith, a: Value, b: Value) -> Tag {
        let tag = a.tag.max(b.tag);
        let is_zero = |value: Value| value.bits == 0 && value.tag.is_defined();
        let is_additive = matches!(op, Arith::Add | Arith::Sub | Arith::Mul | Arith::Shl);
        // Rounding up to a multiple keeps a size a size; reducing to a range, as a hash is, does not.
        let rounds = |other: Value| match op {
            Arith::Div => other.bits <= 4096,
            Arith::And => (!other.bits as u32) < 4096,
            _ => false,
        };
        let keeps = match tag.sort() {
            Sort::Pitch => return self.tag_of_stride(op, a, b),
            Sort::Bytes => is_additive || b.tag == Tag::PLAIN && rounds(b),
            Sort::Wrapped if op == Arith::Sub => a.tag.min(b.tag).sort() != Sort::Wrapped,
            Sort::Wrapped => is_additive || b.tag != tag && rounds(b),
            Sort::Repeated => is_additive && op != Arith::Shl || matches!(op, Arith::Div | Arith::Rem),
            Sort::Unmeasured => true,
            Sort::Blank if op == Arith::And && a.tag.min(b.tag).is_defined() => {
                return self.narrowed(tag, |bits| bits & if a.tag == tag { b.bits } else { a.bits });
            }
            Sort::Blank if op == Arith::Shr && b.tag.is_defined() => {
                return self.narrowed(tag, |bits| (bits as i64 >> (b.bits & 63)) as u64);
            }
            Sort::Blank if op == Arith::Shl && b.tag.is_defined() => {
                return self.narrowed(tag, |bits| bits << (b.bits & 63));
            }
            sort => {
                sort >= Sort::Unset && !(matches!(op, Arith::Mul | Arith::And) && (is_zero(a) || is_zero(b)))
            }
        };
        if keeps { tag } else { Tag::PLAIN }
    }

    pub fn tag_of_comparison(&self, scalar: Scalar, a: Value, b: Value) -> Tag {
        let (tagged, other) = if a.tag > b.tag { (a, b) } else { (b, a) };
        match tagged.tag.sort() {
            Sort::Wrapped => Tag::PLAIN,
            Sort::Repeated if self.fills[tagged.tag.number()].is_expected(scalar, other.bits) => Tag::PLAIN,
            _ => tagged.tag,
        }
    }
}

impl Machine {
    pub fn wrapped(&mut self, exact: i128, kept: u64) -> Tag {
        let line = self.line();
        self.diagnosis.wraps.insert(line, Wrap { exact, kept: kept as i64 });
        Tag::new(Sort::Wrapped, line as usize)
    }

    /// The tag of a value loaded from bytes whose tag belongs in memory only.
    #[cold]
    pub fn tag_of_load(&mut self, tag: Tag, holder: BufferId, offset: u64, scalar: Scalar) -> Tag {
        match tag.sort() {
            Sort::Filled if scalar.bytes() == 1 => Tag::PLAIN,
            Sort::Filled => Tag::new(Sort::Repeated, tag.number()),
            Sort::LeftOut => explained(self.use_left_out(tag.number(), holder)),
            sort => {
                let (storage, bytes) = (&self.memory[holder].storage, scalar.bytes());
                let is_blank = |byte: &u64| !storage.mark_at(offset + byte).tag.is_defined();
                let blank_bits =
                    (0..bytes).filter(is_blank).fold(0u64, |bits, byte| bits | 0xff << (8 * byte));
                let blank_bits = if blank_bits.count_ones() == 8 * bytes as u32 {
                    u64::MAX
                } else {
                    scalar.wrap(blank_bits)
                };
                let (origin, is_padding, copied_on) =
                    (BufferId(tag.number() as u32), sort == Sort::Padding, storage.mark_at(offset).line);
                self.diagnosis.blank_tag(BlankRead {
                    blank_bits,
                    origin,
                    is_padding,
                    holder,
                    offset,
                    bytes,
                    line: self.line(),
                    copied_on,
                })
            }
        }
    }

    /// Gives the finding that the value's use amounts to, if any.
    #[cold]
    pub fn check_use(&mut self, value: Value, purpose: Purpose) -> Option<usize> {
        let number = value.tag.number();
        if !value.tag.is_defined() && purpose != Purpose::Print {
            self.distrust_kernel();
        }
        Some(match value.tag.sort() {
            Sort::Unmeasured if purpose == Purpose::Branch => {
                self.diagnosis.note(
                    self.line(),
                    "The program branches on a timer, whose value here is not a measurement.",
                );
                return None;
            }
            Sort::Wrapped if matches!(purpose, Purpose::Address | Purpose::Size) => {
                self.size_overflow(number as u32, purpose)
            }
            // Moved as a word, but printed as the byte that it was set to.
            Sort::Repeated
                if purpose == Purpose::Print && self.diagnosis.fills[number].is_byte(value.bits) =>
            {
                return None;
            }
            Sort::Repeated => self.use_repeated(number),
            Sort::Unset | Sort::Blank if let Some(cause) = self.diagnosis.lost_work => self.symptom(cause),
            Sort::Unset => self.use_unset(number, purpose),
            Sort::Blank => self.use_blank(number, purpose),
            Sort::Explained => self.symptom(number),
            _ => return None,
        })
    }

    fn size_overflow(&mut self, line: u32, purpose: Purpose) -> usize {
        let entries = &self.diagnosis.entries;
        let shares_cause = |finding: &crate::program::Finding| {
            finding.line == line || finding.related_lines.first() == Some(&line)
        };
        if let Some(known) = entries
            .iter()
            .position(|entry| entry.finding.code == Code::SizeOverflow && shares_cause(&entry.finding))
        {
            return self.symptom(known);
        }
        self.report(Code::SizeOverflow, None, |machine| {
            let Wrap { exact, kept } =
                machine.diagnosis.wraps.get(&line).copied().unwrap_or(Wrap { exact: 0, kept: 0 });
            let spell = |number: i128| {
                format!("{}{}", if number < 0 { "-" } else { "" }, count(number.unsigned_abs() as u64))
            };
            let what = if purpose == Purpose::Size { "size" } else { "offset" };
            let message = format!(
                "This {what} comes from {}, which wrapped to {} in 32 bits on line {line}.",
                spell(exact),
                spell(kept.into())
            );
            Draft::new(
                message,
                "Compute it in 64 bits: cast the first factor to `size_t`, and keep the result in one.",
            )
            .related(line, "wrapped here")
        })
    }

    fn uses(&self, purpose: Purpose) -> String {
        let verb = match purpose {
            Purpose::Branch => "branches on",
            Purpose::Print => "prints",
            Purpose::Address => "makes an address from",
            Purpose::Size => "takes a size from",
        };
        format!("{} {verb}", self.actor())
    }

    fn use_unset(&mut self, variable: usize, purpose: Purpose) -> usize {
        self.report(Code::UninitializedRead, None, |machine| {
            let local = machine.program.variable(variable).filter(|local| !local.name.is_empty());
            let (message, fix) = match local {
                Some(local) => (
                    format!("a value from `{}` that nothing wrote", local.name),
                    "Give it a value before this use.",
                ),
                None => (
                    "the result of a function that ended without `return`".to_owned(),
                    "Return a value on every path.",
                ),
            };
            Draft::new(format!("{} {message}.", machine.uses(purpose)), fix)
                .related(local.map_or(0, |local| local.line), "declared here")
        })
    }

    fn use_blank(&mut self, number: usize, purpose: Purpose) -> usize {
        let BlankRead { origin, is_padding, holder, offset, bytes, line, copied_on, .. } =
            self.diagnosis.blank_reads[number];
        if let Some(cause) = self.memory[origin].blame {
            return self.symptom(cause);
        }
        self.report(
            if is_padding { Code::PitchIgnored } else { Code::UninitializedRead },
            Some(origin),
            |machine| {
                let (uses, name) = (machine.uses(purpose), machine.name_of(origin));
                let place =
                    if holder == origin { format!("offset {} of {name}", count(offset)) } else { name };
                let (message, fix) = match machine.memory[origin].home {
                    _ if is_padding => (
                        format!("{uses} padding that was copied from {place}."),
                        "Step through the copy by the pitch, or copy with `cudaMemcpy2D`.",
                    ),
                    Home::Shared => (
                        format!("{uses} a value from {place}, which no thread had written yet."),
                        "Write every element, then `__syncthreads()` before reading.",
                    ),
                    _ => (
                        format!("{uses} a value from {place}, which nothing wrote."),
                        "Make sure that a kernel, a copy or a memset covers these bytes first.",
                    ),
                };
                let draft =
                    Draft::new(message, fix).bytes(holder, offset as i64, bytes).related(line, "read here");
                machine.with_origin(draft.related(copied_on, "copied here"), origin)
            },
        )
    }
}
