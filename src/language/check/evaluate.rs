//! Runs `constexpr` code while checking. Whatever it cannot run is left to the machine.

use std::collections::{BTreeMap, HashMap};

use super::prelude::*;
use crate::language::tree::{Function, Role};
use crate::ledger::scalar::{Compare, Scalar};

/// One evaluation gives up after this many steps, at the cost of a tenth as many expressions.
const MOST_STEPS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Global(usize),
    /// A frame's number, and a local of it. Frame 0 is the function being checked.
    Local(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    Number(u64, History),
    Pointer(Owner, u64),
    Function(usize),
}

const NOTHING: Datum = Datum::Number(0, History::Plain);

/// What an object holds.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub by_offset: BTreeMap<u64, (Scalar, Datum)>,
    /// What is not listed is zero, rather than unknown.
    is_zeroed: bool,
}

impl Cells {
    pub fn zeroed() -> Self {
        Self { is_zeroed: true, ..Self::default() }
    }
}

impl Datum {
    /// `None` for a pointer that outlives what it points at.
    pub fn to_expr(self, ty: Type, span: Span) -> Option<Expr> {
        let kind = match self {
            Self::Number(bits, history) => Kind::Constant(bits, history),
            Self::Function(id) => Kind::Function(id),
            Self::Pointer(Owner::Global(id), offset) => {
                let start = Expr { kind: Kind::GlobalAddress(id), ty: ty.clone(), span };
                return Some(super::constant::displaced(start, offset as i64, ty));
            }
            Self::Pointer(Owner::Local(..), _) => return None,
        };
        Some(Expr { kind, ty, span })
    }
}

enum Stop {
    NotConstant,
    Failed(Problem),
}

type Step<T> = std::result::Result<T, Stop>;

fn known<T>(found: Option<T>) -> Step<T> {
    found.ok_or(Stop::NotConstant)
}

struct Evaluator<'a> {
    checker: &'a mut Checker,
    memory: HashMap<Owner, Cells>,
    /// The one named object that may be written.
    target: Option<Owner>,
    frame: usize,
    frames: usize,
    current: Datum,
    steps: usize,
}

impl Checker {
    fn evaluate<T>(
        &mut self,
        target: Option<Owner>,
        run: impl FnOnce(&mut Evaluator<'_>) -> Step<T>,
    ) -> Result<Option<T>> {
        let mut evaluator = Evaluator {
            checker: self,
            memory: HashMap::new(),
            target,
            frame: 0,
            frames: 0,
            current: NOTHING,
            steps: 0,
        };
        let outcome = run(&mut evaluator);
        self.work += evaluator.steps / 10;
        match outcome {
            Ok(found) => Ok(Some(found)),
            Err(Stop::NotConstant) => Ok(None),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// The same value as a constant, a function or the address of a global.
    pub fn evaluate_scalar(&mut self, expr: &Expr) -> Result<Option<Expr>> {
        let datum = self.evaluate(None, |evaluator| evaluator.value(expr))?;
        Ok(datum.and_then(|datum| datum.to_expr(expr.ty.clone(), expr.span)))
    }

    /// What `target` holds after `initialization`.
    pub fn evaluate_object(&mut self, initialization: &Expr, target: Owner) -> Result<Option<Cells>> {
        self.evaluate(Some(target), |evaluator| {
            evaluator.value(initialization)?;
            let cells = evaluator.memory.remove(&target).unwrap_or_default();
            let dangles = |(_, datum): &(Scalar, Datum)| matches!(datum, Datum::Pointer(Owner::Local(..), _));
            known((!cells.by_offset.values().any(dangles)).then_some(cells))
        })
    }
}

impl Evaluator<'_> {
    fn value(&mut self, expr: &Expr) -> Step<Datum> {
        self.steps += 1;
        known((self.steps < MOST_STEPS).then_some(()))?;
        if self.checker.nesting >= limits::TOTAL_NESTING {
            return Err(Stop::Failed(super::nested_too_deeply(expr.span)));
        }
        self.checker.nesting += 1;
        let datum = self.compute(expr);
        self.checker.nesting -= 1;
        datum
    }

    fn compute(&mut self, expr: &Expr) -> Step<Datum> {
        Ok(match &expr.kind {
            &Kind::Constant(bits, history) => Datum::Number(bits, history),
            &Kind::GlobalAddress(id) => Datum::Pointer(Owner::Global(id), 0),
            &Kind::Function(id) => Datum::Function(id),
            &Kind::Local(id) | &Kind::Address(id) => Datum::Pointer(Owner::Local(self.frame, id), 0),
            Kind::Current => self.current,
            Kind::Deref(inner, _) | Kind::Retype(inner) | Kind::Bounded { pointer: inner, .. } => {
                self.value(inner)?
            }
            Kind::Read(place) => {
                let at = self.place(place)?;
                self.load(at, known(place.ty.register())?)?
            }
            Kind::Offset { pointer, index, scale } => {
                let Datum::Pointer(owner, offset) = self.value(pointer)? else {
                    return Err(Stop::NotConstant);
                };
                Datum::Pointer(owner, offset.wrapping_add(self.bits(index)?.wrapping_mul((*scale).into())))
            }
            Kind::Conditional(parts) => {
                let holds = self.bits(&parts[0])? != 0;
                self.value(&parts[if holds { 1 } else { 2 }])?
            }
            Kind::Sequence(parts) => parts.iter().try_fold(NOTHING, |_, part| self.value(part))?,
            Kind::Assign(place, value) => {
                let datum = self.value(value)?;
                let at = self.place(place)?;
                self.store(at, place, datum)?
            }
            Kind::Update { place, value, postfix } => {
                let at = self.place(place)?;
                let old = self.load(at, known(place.ty.register())?)?;
                let outer = std::mem::replace(&mut self.current, old);
                let new = self.value(value)?;
                self.current = outer;
                self.store(at, place, new)?;
                if *postfix { old } else { new }
            }
            Kind::Copy(to, from) => self.copy(to, from, &expr.ty)?,
            Kind::Zero(pointer, bytes) => {
                let (owner, offset) = self.pointer(pointer)?;
                let bytes = self.bits(bytes)?;
                self.cleared(owner, offset, bytes)?.is_zeroed = true;
                NOTHING
            }
            Kind::Declare(_, None) if self.frame > 0 => NOTHING,
            Kind::Call(callee, arguments) => self.call(callee, arguments)?,
            Kind::Negate(_) | Kind::Arith(..) | Kind::Compare(..) | Kind::Convert(_) => {
                self.arithmetic(expr)?
            }
            _ => return Err(Stop::NotConstant),
        })
    }

    fn arithmetic(&mut self, expr: &Expr) -> Step<Datum> {
        let constant = |datum: Datum, like: &Expr| known(datum.to_expr(like.ty.clone(), like.span));
        let folded = match &expr.kind {
            Kind::Negate(inner) => {
                return Ok(Datum::Number(
                    known(expr.ty.arithmetic())?.negate(self.bits(inner)?),
                    History::Plain,
                ));
            }
            Kind::Convert(inner) if inner.ty.arithmetic().is_some() => {
                let value = constant(self.value(inner)?, inner)?;
                self.checker.convert_number(value, known(expr.ty.arithmetic())?)
            }
            Kind::Arith(op, a, b) => {
                let (x, y) = comparable(self.value(a)?, self.value(b)?)?;
                self.checker.arith(*op, constant(x, a)?, constant(y, b)?, expr.span)
            }
            Kind::Compare(op, a, b) => match (self.value(a)?, self.value(b)?) {
                (Datum::Pointer(..) | Datum::Function(_), NOTHING)
                    if matches!(op, Compare::Eq | Compare::Ne) =>
                {
                    return Ok(Datum::Number((*op == Compare::Ne).into(), History::Plain));
                }
                (x, y) => {
                    let (x, y) = comparable(x, y)?;
                    super::constant::compare(*op, constant(x, a)?, constant(y, b)?, expr.span)
                }
            },
            _ => return Err(Stop::NotConstant),
        };
        if let Kind::Constant(bits, history) = folded.kind {
            Ok(Datum::Number(bits, history))
        } else {
            Err(Stop::NotConstant)
        }
    }

    fn bits(&mut self, expr: &Expr) -> Step<u64> {
        if let Datum::Number(bits, _) = self.value(expr)? { Ok(bits) } else { Err(Stop::NotConstant) }
    }

    fn pointer(&mut self, expr: &Expr) -> Step<(Owner, u64)> {
        if let Datum::Pointer(owner, offset) = self.value(expr)? {
            Ok((owner, offset))
        } else {
            Err(Stop::NotConstant)
        }
    }

    fn place(&mut self, place: &Expr) -> Step<(Owner, u64)> {
        known(
            (!matches!(place.kind, Kind::Deref(_, Packing::Bits { .. } | Packing::Volatile))).then_some(()),
        )?;
        self.pointer(place)
    }

    fn cells(&self, owner: Owner) -> Option<&Cells> {
        self.memory.get(&owner).or_else(|| match owner {
            Owner::Global(id) => self.checker.known_globals.get(&id),
            Owner::Local(0, id) => self.checker.body.known_locals.get(&id),
            Owner::Local(..) => None,
        })
    }

    fn load(&self, (owner, offset): (Owner, u64), scalar: Scalar) -> Step<Datum> {
        if let Owner::Global(id) = owner {
            let global = &self.checker.out.globals[id];
            known(self.checker.out.types.bytes(&global.ty).filter(|&bytes| offset < bytes))?;
            if global.role == Role::Text && scalar.bytes() == 1 {
                let byte = global.bytes.get(offset as usize).copied().unwrap_or(0);
                return Ok(Datum::Number(scalar.wrap(byte.into()), History::Plain));
            }
        }
        let cells = known(self.cells(owner))?;
        match cells.by_offset.range(..offset.saturating_add(scalar.bytes())).next_back() {
            Some((&start, &(held, datum))) if start == offset && held == scalar => Ok(datum),
            Some((&start, (held, _))) if start + held.bytes() > offset => Err(Stop::NotConstant),
            _ => known(cells.is_zeroed.then_some(NOTHING)),
        }
    }

    /// An object that may be written, with some of its bytes forgotten.
    fn cleared(&mut self, owner: Owner, offset: u64, bytes: u64) -> Step<&mut Cells> {
        let is_own = match owner {
            Owner::Global(_) => false,
            Owner::Local(0, id) => {
                self.checker.body.function.locals.get(id).is_some_and(|local| local.name.is_empty())
            }
            Owner::Local(..) => true,
        };
        known((is_own || self.target == Some(owner)).then_some(()))?;
        let end = known(offset.checked_add(bytes).filter(|&end| end <= limits::OBJECT_BYTES))?;
        let cells = self.memory.entry(owner).or_default();
        let covered: Vec<u64> = cells.by_offset.range(offset..end).map(|(&start, _)| start).collect();
        for start in covered {
            cells.by_offset.remove(&start);
        }
        Ok(cells)
    }

    fn store(&mut self, (owner, offset): (Owner, u64), place: &Expr, datum: Datum) -> Step<Datum> {
        let scalar = known(place.ty.register())?;
        self.cleared(owner, offset, scalar.bytes())?.by_offset.insert(offset, (scalar, datum));
        Ok(datum)
    }

    fn copy(&mut self, to: &Expr, from: &Expr, pointer: &Type) -> Step<Datum> {
        let bytes = known(pointer.pointee().and_then(|object| self.checker.out.types.bytes(object)))?;
        let (source, start) = self.pointer(from)?;
        let (owner, offset) = self.pointer(to)?;
        let mut copied = Cells::default();
        if matches!(source, Owner::Global(id) if self.checker.out.globals[id].role == Role::Text) {
            for at in 0..bytes {
                copied.by_offset.insert(at, (Scalar::I8, self.load((source, start + at), Scalar::I8)?));
            }
        } else {
            let cells = known(self.cells(source))?;
            let inside = cells.by_offset.range(start..start.saturating_add(bytes));
            copied = Cells { by_offset: inside.map(|(at, cell)| (at - start, *cell)).collect(), ..*cells };
        }
        self.steps += copied.by_offset.len();
        let cells = self.cleared(owner, offset, bytes)?;
        cells.by_offset.extend(copied.by_offset.into_iter().map(|(at, cell)| (at + offset, cell)));
        cells.is_zeroed |= copied.is_zeroed;
        Ok(Datum::Pointer(owner, offset))
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Step<Datum> {
        let Datum::Function(routine) = self.value(callee)? else { return Err(Stop::NotConstant) };
        let function = match self.checker.constexpr_body(routine, callee.span) {
            Err(error) if error.is_limit() => return Err(Stop::Failed(error)),
            found => known(found.ok().flatten())?,
        };
        if self.checker.depth >= limits::TEMPLATE_DEPTH {
            let message =
                format!("`constexpr` calls are nested past the limit of {}.", limits::TEMPLATE_DEPTH);
            return Err(Stop::Failed(Problem::limit(callee.span, message)));
        }
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Step<Vec<_>>>()?;
        self.frames += 1;
        let frame = self.frames;
        for (id, (datum, local)) in values.into_iter().zip(&function.locals).enumerate() {
            let by_offset = [(0, (known(local.ty.register())?, datum))].into();
            self.memory.insert(Owner::Local(frame, id), Cells { by_offset, is_zeroed: false });
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        self.checker.depth += 1;
        let result = self.run(&function);
        self.checker.depth -= 1;
        self.frame = outer;
        for id in 0..function.locals.len() {
            self.memory.remove(&Owner::Local(frame, id));
        }
        result
    }

    fn run(&mut self, function: &Function) -> Step<Datum> {
        let mut next = 0;
        loop {
            let label = match known(function.body.get(next))? {
                Stmt::Eval(expr) => self.value(expr).map(|_| None)?,
                &Stmt::Goto(label) => Some(label),
                Stmt::Branch { test, when, to } => ((self.bits(test)? != 0) == *when).then_some(*to),
                Stmt::Return(value, _) => {
                    return value.as_ref().map_or(Ok(NOTHING), |value| self.value(value));
                }
                _ => None,
            };
            self.steps += 1 + label.map_or(0, |_| function.body.len() / 64);
            known((self.steps < MOST_STEPS).then_some(()))?;
            let is_target = |statement: &Stmt| matches!(statement, Stmt::Label(own) if Some(*own) == label);
            next = if label.is_some() { known(function.body.iter().position(is_target))? } else { next + 1 };
        }
    }
}

/// Two numbers, or the offsets of two pointers into one object.
fn comparable(a: Datum, b: Datum) -> Step<(Datum, Datum)> {
    match (a, b) {
        (Datum::Number(..), Datum::Number(..)) => Ok((a, b)),
        (Datum::Pointer(one, x), Datum::Pointer(other, y)) if one == other => {
            Ok((Datum::Number(x, History::Plain), Datum::Number(y, History::Plain)))
        }
        _ => Err(Stop::NotConstant),
    }
}
