//! Which buffers a kernel may write, worked out from where the pointers that it stores through come from.
//!
//! A buffer that a kernel cannot write has no race, and keeps its bytes when only some blocks are run.

use crate::language::code::Targets;
use crate::language::tree::{Expr, Function, Kind, Side, Site, Stmt};

/// Calls and assignments are followed this many steps. A longer chain may write anything.
const MOST_PASSES: usize = 24;

/// By function.
pub fn of_all(functions: &[Function], sites: &[Site]) -> Vec<Targets> {
    let mut written = vec![Targets::default(); functions.len()];
    let mut locals: Vec<Vec<Targets>> = functions.iter().map(starting_locals).collect();
    for _ in 0..MOST_PASSES {
        let mut has_grown = false;
        for (id, function) in functions.iter().enumerate().filter(|(_, function)| function.side != Side::Host)
        {
            let mut pass = Pass {
                function,
                sites,
                callees: &written,
                locals: &mut locals[id],
                written: Targets::default(),
                has_grown: false,
            };
            function.body.iter().for_each(|statement| pass.statement(statement));
            let Pass { written: found, has_grown: locals_grew, .. } = pass;
            has_grown |= written[id].absorb(&found) | locals_grew;
        }
        if !has_grown {
            return written;
        }
    }
    vec![Targets::anything(); functions.len()]
}

fn starting_locals(function: &Function) -> Vec<Targets> {
    let start = |id| if id < function.incoming { Targets::parameter(id) } else { Targets::default() };
    (0..function.locals.len()).map(start).collect()
}

/// One reading of one function.
struct Pass<'a> {
    function: &'a Function,
    sites: &'a [Site],
    callees: &'a [Targets],
    /// What each local may point at.
    locals: &'a mut [Targets],
    written: Targets,
    has_grown: bool,
}

impl Pass<'_> {
    fn statement(&mut self, statement: &Stmt) {
        if let Stmt::Eval(expr) | Stmt::Branch { test: expr, .. } | Stmt::Return(Some(expr), _) = statement {
            self.visit(expr);
        }
    }

    /// Notes what an expression writes, and gives what its value may point at.
    fn visit(&mut self, expr: &Expr) -> Targets {
        let unknown = || {
            let is_pointer = expr.ty.register().is_some() && expr.ty.arithmetic().is_none();
            if is_pointer { Targets::anything() } else { Targets::default() }
        };
        match &expr.kind {
            Kind::Constant(..)
            | Kind::Function(_)
            | Kind::Coordinate(_)
            | Kind::Address(_)
            | Kind::Goto(_)
            | Kind::Destination
            | Kind::Current => Targets::default(),
            &Kind::GlobalAddress(id) => Targets::global(id),
            &Kind::Local(id) if self.function.locals[id].in_memory => unknown(),
            &Kind::Local(id) => self.locals[id].clone(),
            Kind::Read(inner) if matches!(inner.kind, Kind::Local(_)) => self.visit(inner),
            Kind::Retype(inner) | Kind::Deref(inner, _) => self.visit(inner),
            Kind::Read(inner) | Kind::Negate(inner) | Kind::Convert(inner) => {
                self.visit(inner);
                unknown()
            }
            Kind::Arith(_, a, b) | Kind::Compare(_, a, b) => {
                self.visit(a);
                self.visit(b);
                Targets::default()
            }
            Kind::Offset { pointer, index: other, .. } | Kind::Bounded { pointer, length: other } => {
                self.visit(other);
                self.visit(pointer)
            }
            Kind::Conditional(parts) => {
                let [_, mut yes, no] = parts.each_ref().map(|part| self.visit(part));
                yes.absorb(&no);
                yes
            }
            Kind::Sequence(parts) => parts.iter().fold(Targets::default(), |_, part| self.visit(part)),
            Kind::Assign(place, value) | Kind::Update { place, value, .. } => {
                let targets = self.visit(value);
                if let Kind::Local(id) = place.kind {
                    self.has_grown |= self.locals[id].absorb(&targets);
                    self.visit(place)
                } else {
                    self.write_through(place);
                    unknown()
                }
            }
            Kind::Copy(destination, other) | Kind::Zero(destination, other) => {
                self.visit(other);
                self.write_through(destination)
            }
            Kind::Declare(_, bytes) => bytes.as_ref().map(|bytes| self.visit(bytes)).unwrap_or_default(),
            Kind::Call(callee, arguments) => {
                self.call(callee, arguments);
                unknown()
            }
            Kind::Native(site, arguments) => {
                // Of the built-in functions, only atomics and the likes of `memcpy` write, through their first argument.
                let may_write = &*self.sites[*site].name != "printf";
                for (index, argument) in arguments.iter().enumerate() {
                    if index == 0 && may_write && argument.ty.is_pointer() {
                        self.write_through(argument);
                    } else {
                        self.visit(argument);
                    }
                }
                unknown()
            }
        }
    }

    fn write_through(&mut self, pointer: &Expr) -> Targets {
        let targets = self.visit(pointer);
        self.written.absorb(&targets);
        targets
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr]) {
        let theirs =
            if let Kind::Function(id) = callee.kind { self.callees[id].clone() } else { Targets::anything() };
        for (index, argument) in arguments.iter().enumerate() {
            if theirs.parameters.contains(&index) {
                self.write_through(argument);
            } else {
                self.visit(argument);
            }
        }
        self.written.absorb(&Targets { parameters: [].into(), ..theirs });
    }
}
