//! Compares the card's bytes with the model's, allowing for rounding and for the order of threads.

use std::ops::Range;

use super::card::Card;
use crate::backend::{Backend, Result};
use crate::language::Side;
use crate::language::code::Op;
use crate::ledger::scalar::Scalar;
use crate::ledger::{BufferId, ElementKind, Ranges, Sort};
use crate::machine::{Model, Patch};
use crate::memory::Element;
use crate::memory::size::count;
use crate::program::{Agreement, ByteSpan, Note};

/// Ranges this close together are fetched from the card in one copy.
const GAP_BYTES: u64 = 1 << 16;

/// One element in which the two differ.
struct Difference {
    offset: u64,
    /// Fewer than an element's, where only part of one was written.
    bytes: usize,
    model: u64,
    card: u64,
}

#[derive(Default)]
struct Tally {
    elements: u64,
    /// The largest finite value among the model's.
    largest: f64,
    /// The 16-bit float that the elements are, if they are.
    narrow: Option<Element>,
    differences: Vec<Difference>,
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Tally {
    /// An element's value, if it is a float.
    fn float(&self, scalar: Scalar, bits: u64) -> Option<f64> {
        let narrow = self.narrow.map(|element| element.number(&bits.to_le_bytes()));
        narrow.or_else(|| scalar.is_float().then(|| scalar.to_f64(scalar.wrap(bits))))
    }

    fn show(&self, scalar: Scalar, bits: u64) -> String {
        self.narrow
            .map_or_else(|| scalar.show(scalar.wrap(bits)), |element| element.format(&bits.to_le_bytes()))
    }

    /// Whether two floats are close; `None` for integers.
    /// A sum that cancels keeps the rounding error of its terms, so the largest value sets a floor.
    fn is_close(&self, scalar: Scalar, difference: &Difference) -> Option<bool> {
        let model = self.float(scalar, difference.model)?;
        let card = self.float(scalar, difference.card)?;
        let tolerance = match (self.narrow, scalar) {
            (Some(Element::BF16), _) => 1e-1,
            (Some(_), _) => 1e-2,
            (None, Scalar::F32) => 1e-4,
            (None, _) => 1e-9,
        };
        let is_within = (model - card).abs() <= tolerance * (model.abs() + self.largest / 10.0);
        Some(is_within || model.is_nan() && card.is_nan())
    }
}

pub struct Comparer<'a> {
    pub card: &'a mut Card,
    pub backend: &'a mut dyn Backend,
    pub model: Model<'a>,
}

impl Comparer<'_> {
    pub fn disagree(&mut self, agreement: Agreement, message: String, bytes: Option<ByteSpan>) {
        let comparison = &mut self.card.comparison;
        if agreement > comparison.agreement {
            comparison.agreement = agreement;
            comparison.bytes = bytes;
            comparison.difference = Some(Note { line: self.model.ledger.line(self.model.span), message });
        }
    }

    fn fetch(&mut self, id: BufferId, range: &Range<u64>) -> Result<Option<Vec<u8>>> {
        let Some(address) = self.card.address(self.model.ledger, id, range.start, false) else {
            return Ok(None);
        };
        let mut bytes = vec![0; (range.end - range.start) as usize];
        if self.model.ledger[id].home.is_on_device() {
            self.backend.download(address, &mut bytes)?;
        } else {
            self.backend.cpu_read(address, &mut bytes)?;
        }
        Ok(Some(bytes))
    }

    fn tally(&mut self, id: BufferId, ranges: &Ranges, scalar: Scalar) -> Result<Tally> {
        let element = self.model.ledger.element_of(id).filter(|_| scalar == Scalar::U16);
        let narrow = element.and_then(|element| Element::narrow_float(&element.name));
        let mut tally = Tally { narrow, ..Tally::default() };
        if let Some((start, bytes)) = self.card.downloaded.take() {
            self.tally_span(id, ranges.iter(), start, &bytes, scalar, &mut tally);
            return Ok(tally);
        }
        let all: Vec<Range<u64>> = ranges.iter().collect();
        let is_device = self.model.ledger[id].home.is_on_device();
        for group in all.chunk_by(|a, b| is_device && b.start - a.end <= GAP_BYTES) {
            let span = group[0].start..group[group.len() - 1].end;
            if let Some(bytes) = self.fetch(id, &span)? {
                self.tally_span(id, group.iter().cloned(), span.start, &bytes, scalar, &mut tally);
            }
        }
        Ok(tally)
    }

    /// `card` holds the card's bytes from `start` on. Bytes that the model does not vouch for are skipped.
    fn tally_span(
        &mut self,
        id: BufferId,
        ranges: impl Iterator<Item = Range<u64>>,
        start: u64,
        card: &[u8],
        scalar: Scalar,
        tally: &mut Tally,
    ) {
        let storage = &self.model.memory[id].storage;
        let model = self.card.bytes_of(self.model.ledger, storage, start..start + card.len() as u64);
        let width = scalar.bytes() as usize;
        let mut runs = Vec::new();
        ranges.for_each(|range| storage.tag_runs(range, &mut runs));
        for (run, tag) in runs {
            let is_model_only = tag.buffer().is_some_and(|target| !self.model.ledger[target].is_backed);
            if !tag.is_defined() || tag.sort() == Sort::Unmeasured || is_model_only {
                continue;
            }
            self.card.comparison.bytes_compared += run.end - run.start;
            let within = (run.start - start) as usize..(run.end - start) as usize;
            let pairs = model[within.clone()].chunks(width).zip(card[within].chunks(width));
            for (offset, (model, card)) in (run.start..).step_by(width).zip(pairs) {
                let size = tally.float(scalar, word(model)).unwrap_or(0.0).abs();
                tally.elements += 1;
                tally.largest = if size.is_finite() { tally.largest.max(size) } else { tally.largest };
                if model != card {
                    tally.differences.push(Difference {
                        offset,
                        bytes: card.len(),
                        model: word(model),
                        card: word(card),
                    });
                }
            }
        }
    }

    fn describe(&mut self, agreement: Agreement, id: BufferId, scalar: Scalar, tally: &Tally) {
        let Some(first) = tally
            .differences
            .iter()
            .find(|own| tally.is_close(scalar, own) != Some(true))
            .or(tally.differences.first())
        else {
            return;
        };
        let message = format!(
            "{} of {} values differ in the buffer from line {}: at offset {} the card has {} and the model {}.",
            count(tally.differences.len() as u64),
            count(tally.elements),
            self.model.ledger.named_line(self.model.ledger[id].span),
            count(first.offset),
            tally.show(scalar, first.card),
            tally.show(scalar, first.model),
        );
        self.disagree(
            agreement,
            message,
            Some(ByteSpan { buffer: id.into(), offset: first.offset as i64, bytes: scalar.bytes() }),
        );
    }

    /// Runs after the model's copy. A copy must not differ at all.
    pub fn compare_copy(&mut self, id: BufferId, ranges: &Ranges) -> Result<()> {
        let tally = self.tally(id, ranges, Scalar::U8)?;
        self.describe(Agreement::Different, id, Scalar::U8, &tally);
        Ok(())
    }

    /// Gives the card's bytes where they differ harmlessly, or `None` when they differ in earnest.
    pub fn compare_kernel(
        &mut self,
        id: BufferId,
        ranges: &Ranges,
        depends_on_order: bool,
    ) -> Result<Option<Vec<Patch>>> {
        let element = self.model.ledger.element_of(id);
        let scalar = element.and_then(|element| element.channel).unwrap_or(Scalar::U8);
        let tally = self.tally(id, ranges, scalar)?;
        let differences = &tally.differences;
        let is_close = |own: &Difference| match scalar.bytes() {
            _ if let Some(is_close) = tally.is_close(scalar, own) => is_close,
            // A float among a struct's integers, or an integer that a float was rounded to.
            4 if element.is_some_and(|element| element.kind != ElementKind::Number) => {
                tally.is_close(Scalar::F32, own) == Some(true) || own.model.abs_diff(own.card) == 1
            }
            _ => own.model.abs_diff(own.card) == 1,
        };
        let far = differences.iter().filter(|own| !is_close(own)).count() as u64;
        // A comparison of rounded values can go either way, in a few elements.
        let agreement = match () {
            () if differences.is_empty() => return Ok(Some(Vec::new())),
            () if (tally.narrow.is_some() || self.computes_with_floats()) && far * 1000 <= tally.elements => {
                Agreement::Rounding
            }
            () if depends_on_order => Agreement::Order,
            () => Agreement::Different,
        };
        self.describe(agreement, id, scalar, &tally);
        if agreement == Agreement::Different {
            return Ok(None);
        }
        let runs = differences.chunk_by(|a, b| a.offset + a.bytes as u64 == b.offset);
        let patches = runs.map(|run| {
            let bytes = run.iter().flat_map(|own| own.card.to_le_bytes().into_iter().take(own.bytes));
            Patch { buffer: id, offset: run[0].offset, bytes: bytes.collect() }
        });
        Ok(Some(patches.collect()))
    }

    fn computes_with_floats(&self) -> bool {
        let on_device = self
            .model
            .program
            .routines
            .iter()
            .filter(|routine| routine.side != Side::Host && !routine.span.is_built_in());
        on_device.flat_map(|routine| &routine.instructions).any(|instruction| match instruction.op {
            Op::MulAdd(_) => true,
            Op::Arith(_, scalar) => scalar.is_float(),
            Op::Native => self.model.program.sites[instruction.c as usize]
                .arguments
                .iter()
                .any(|argument| argument.scalar.is_some_and(Scalar::is_float)),
            _ => false,
        })
    }
}
