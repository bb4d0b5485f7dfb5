//! One instruction for one thread, with everything that is unusual about it: wraps, tags and what to announce.

use super::driver::{Doubt, Driver};
use super::{Halt, Machine, Result, builtin, plain, tags};
use crate::language::code::{Instruction, Op};
use crate::ledger::event::{Compared, Death, Overrun, Purpose, Used};
use crate::ledger::scalar::{Arith, Compare, Scalar};
use crate::ledger::{Cause, Sort, Tag, Value};

impl Machine {
    /// A register of the running frame.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn register(&self, index: u32) -> Value {
        match &self.grid {
            Some(grid) => {
                grid.warp().registers.get(grid.warp().path.stack.frame.base + index as usize, grid.lane)
            }
            None => self.host.registers[self.host.stack.frame.base + index as usize],
        }
    }

    /// Carries out anything but a step, a jump, a call or a return. Gives what register `a` is to hold.
    pub(super) fn operate(
        &mut self,
        instruction: &Instruction,
        driver: &mut dyn Driver,
    ) -> Result<Option<Value>> {
        let &Instruction { op, a, b, c, d, .. } = instruction;
        let first = self.register(b);
        let result = match op {
            Op::Load(scalar, via) => self.load_via(first.plus(d.into()), scalar, via)?,
            Op::Store(scalar, via) => {
                let is_literal = self.program.routines[self.stack().frame.routine].holds_literal(c);
                return self
                    .store_via(first.plus(d.into()), scalar, via, self.register(c), is_literal)
                    .map(|()| None);
            }
            Op::Native => builtin::call(self, instruction, driver)?,
            Op::Copy(align) => {
                return self
                    .copy_object(first, self.register(c), self.register(d).bits, 1 << align)
                    .map(|()| None);
            }
            Op::Zero => self.zero_object(first, self.register(c).bits).map(|()| Value::ZERO)?,
            Op::Reserve(align) => self.reserve(a, first.bits, 1 << align)?,
            Op::Retire => {
                self.retire(self.register(a));
                return Ok(None);
            }
            Op::Within => {
                self.check_within(first, self.register(c), self.register(d), a.into());
                return Ok(None);
            }
            Op::Offset => {
                let index = self.register(c);
                self.moved_by(first.plus(index.bits.wrapping_mul(d.into())), index, d.into())?
            }
            Op::ToPointer => self.pointer_from(first)?,
            _ => {
                let operand = |index, register| {
                    if index < op.operand_count() { self.register(register) } else { first }
                };
                self.compute(op, [first, operand(1, c), operand(2, d)])?
            }
        };
        Ok(Some(result))
    }

    fn compute(&mut self, op: Op, operands @ [b, c, d]: [Value; 3]) -> Result<Value> {
        if let Some(value) = plain::evaluate(op, operands, self.on_device()) {
            return Ok(value);
        }
        Ok(match op {
            Op::Arith(op, scalar) => self.arith(op, scalar, b, c)?,
            Op::Index(scalar) => {
                let product = self.arith(Arith::Mul, scalar, b, c)?;
                self.arith(Arith::Add, scalar, product, d)?
            }
            Op::Compare(op, scalar) => self.compare(op, scalar, b, c),
            Op::Convert(from, to) => self.convert(from, to, b),
            // A large `unsigned` turns negative.
            Op::Resign(to) => self.wrapped(b.tag, b.bits.into(), to.wrap(b.bits)),
            _ => b,
        })
    }

    /// A result that did not fit. It keeps a tag that already says worse.
    fn wrapped(&mut self, tag: Tag, exact: i128, bits: u64) -> Value {
        let span = self.span();
        Value {
            bits,
            tag: if tag.at_least(Sort::Wrapped) {
                tag
            } else {
                self.ledger.provenance.wrap_tag(span, exact, bits)
            },
        }
    }

    fn arith(&mut self, op: Arith, scalar: Scalar, a: Value, b: Value) -> Result<Value> {
        let shifts_all_out = matches!(op, Arith::Shl | Arith::Shr) && b.bits >= 8 * scalar.bytes();
        let bits = match scalar.apply(op, a.bits, b.bits) {
            // A GPU shifts every bit out, where x86 looks at only the low bits of the count.
            Some(_) if shifts_all_out && self.on_device() => {
                if op == Arith::Shr && scalar.is_signed() {
                    (a.bits as i64 >> 63) as u64
                } else {
                    0
                }
            }
            Some(bits) => bits,
            // A GPU does not trap, and a time that was not measured is not known to be zero.
            None if self.on_device() || !b.tag.is_defined() || b.tag.sort() == Sort::Unmeasured => {
                scalar.wrap(u64::MAX)
            }
            None => return self.die(Death::DivisionByZero, None),
        };
        let tag = match a.tag.max(b.tag) {
            // A memset's pattern is checked against itself.
            tag if op == Arith::Sub && a == b && tag.sort() == Sort::Repeated => Tag::PLAIN,
            tag if scalar.is_float() || tag == Tag::PLAIN => tag,
            _ => tags::of_result(&mut self.ledger.provenance, op, scalar, a, b),
        };
        Ok(scalar
            .overflow(op, a.bits, b.bits)
            .map_or(Value { bits, tag }, |exact| self.wrapped(tag, exact, bits)))
    }

    fn compare(&mut self, op: Compare, scalar: Scalar, a: Value, b: Value) -> Value {
        let (value, other) = if a.tag > b.tag { (a, b) } else { (b, a) };
        if value.tag.sort() == Sort::Repeated {
            self.announce(&Compared {
                value,
                other,
                scalar,
                is_ordered: !matches!(op, Compare::Eq | Compare::Ne),
            });
        }
        let keeps_tag = value.tag.sort() == Sort::Unmeasured || value.tag.at_least(Sort::Unset);
        Value {
            bits: scalar.compare(op, a.bits, b.bits).into(),
            tag: if keeps_tag { value.tag } else { Tag::PLAIN },
        }
    }

    fn convert(&mut self, from: Scalar, to: Scalar, value: Value) -> Value {
        let bits = from.convert(to, value.bits, self.on_device());
        let cuts_blank =
            value.tag.sort() == Sort::Blank && !from.is_float() && to.bytes() < 4 && to != Scalar::Bool;
        match () {
            () if from.narrows(to, value.bits) => {
                self.wrapped(value.tag, i128::from(value.bits as i64), bits)
            }
            () if cuts_blank => {
                Value { bits, tag: self.ledger.provenance.narrowed(value.tag, |bits| to.wrap(bits)) }
            }
            () => Value { bits, tag: value.tag.converted(to) },
        }
    }

    pub(super) fn takes_jump(&mut self, instruction: &Instruction) -> Result<bool> {
        let (test, when) = match instruction.op {
            Op::JumpIf(when) => (self.register(instruction.b), when),
            Op::JumpCompare(op, scalar, when) => {
                (self.compare(op, scalar, self.register(instruction.b), self.register(instruction.c)), when)
            }
            _ => return Ok(true),
        };
        self.rely_on(test, Purpose::Branch)?;
        Ok((test.bits != 0) == when)
    }

    /// The program relies on a value. Gives the mistake that this amounts to, if any.
    pub(super) fn rely_on(&mut self, value: Value, purpose: Purpose) -> Result<Option<Cause>> {
        match value.tag.sort() {
            sort if sort < Sort::Unmeasured => return Ok(None),
            Sort::Unmeasured => {
                if purpose == Purpose::Branch {
                    self.note("The program branches on a timer, whose value here is not a measurement.");
                }
                return Ok(None);
            }
            Sort::NotComputed if purpose == Purpose::Print => return Ok(None),
            Sort::NotComputed => return Halt::NotComputed.now(),
            _ if !value.tag.is_defined() && purpose != Purpose::Print => self.doubt_kernel(),
            _ => {}
        }
        Ok(self.announce(&Used { value, purpose }))
    }

    /// Keeps the running kernel off the card, where it would do what the model cannot follow.
    pub(super) fn doubt_kernel(&mut self) {
        self.grid.iter_mut().for_each(|grid| _ = grid.doubt.get_or_insert(Doubt::Strays));
    }

    /// The pointer that results when an index of `scale`-byte elements has been added.
    pub(super) fn moved_by(&mut self, pointer: Value, index: Value, scale: u64) -> Result<Value> {
        let buffer = pointer.tag.buffer();
        let tag = match index.tag.sort() {
            sort if sort >= Sort::Wrapped => {
                self.rely_on(index, Purpose::Address(buffer)).map(|_| pointer.tag)?
            }
            Sort::Distance => self
                .buffer_of(Value::plain(pointer.bits))
                .map_or(pointer.tag, |id| Tag::pointer(Sort::Pointer, id)),
            Sort::Pitch if let Some(id) = buffer => {
                let span = self.span();
                tags::of_pitched_step(
                    &mut self.ledger.provenance,
                    &self.ledger.buffers[id],
                    pointer,
                    index,
                    scale,
                    span,
                )
            }
            _ => pointer.tag,
        };
        Ok(Value { tag, ..pointer })
    }

    /// An integer cast to a pointer gets its buffer back from its address.
    fn pointer_from(&mut self, integer: Value) -> Result<Value> {
        match self.buffer_of(integer) {
            Some(id) => self.moved_by(Value { tag: Tag::pointer(Sort::Pointer, id), ..integer }, integer, 1),
            None => Ok(integer),
        }
    }

    /// An index that leaves its buffer as well is left to the access that follows.
    fn check_within(&mut self, index: Value, length: Value, pointer: Value, bytes: u64) {
        if index.bits >= length.bits
            && index.tag.max(length.tag).is_defined()
            && let Some(buffer) = pointer.tag.buffer().filter(|&id| self.ledger[id].is_live())
            && let Some(offset) = self.memory[buffer].offset_of(pointer.bits, bytes)
        {
            self.announce(&Overrun { buffer, offset, bytes, index: index.bits as i64, length: length.bits });
        }
    }
}
