//! Calls of what the machine has built in, and kernel launches.

use super::Call;
use crate::language::check::prelude::*;
use crate::language::front::ast::Binary;
use crate::language::tree::{self, Site};
use crate::ledger::scalar::Arith;

/// What a pointer pointed at before it was cast to `void *` or the like.
fn element(argument: &Expr) -> Option<Type> {
    let is_reference = matches!(argument.ty, Type::Reference(_));
    let own = argument.ty.pointee().or_else(|| is_reference.then(|| argument.ty.without_reference()));
    let is_vague = |ty: &Type| *ty == Type::Void || ty.pointee() == Some(&Type::Void);
    match (&argument.kind, own) {
        (Kind::Retype(inner), Some(own)) if is_vague(own) => element(inner),
        _ => own.filter(|own| **own != Type::Void).cloned(),
    }
}

/// Whether it multiplies by what could be an element's size written as a number.
fn is_scaled(argument: &ast::Expr) -> bool {
    let ExprKind::Binary(Binary::Arith(Arith::Mul), a, b) = &argument.kind else { return false };
    [a, b].iter().any(|factor| matches!(factor.kind, ExprKind::Number(_, 2 | 4 | 8 | 16)))
}

/// The built-in call whose result this is.
fn site_of(value: &Expr) -> Option<usize> {
    match &value.kind {
        Kind::Native(site, _) => Some(*site),
        Kind::Retype(inner) => site_of(inner),
        Kind::Sequence(parts) => site_of(parts.last()?),
        _ => None,
    }
}

impl Checker {
    /// Whether it is a function of the library that has no body.
    pub fn is_native(&self, id: FunctionId) -> bool {
        let function = &self[id];
        let template = function
            .instance_of
            .as_ref()
            .filter(|_| !function.is_specialized)
            .map_or(id, |&(template, _)| template);
        function.kind == FunctionKind::Free
            && self[function.home].is_library
            && matches!(self[template].definition, Definition::Missing)
    }

    pub fn native(&mut self, name: Name, arguments: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let describe = |argument: &Expr| tree::Argument {
            ty: argument.ty.clone(),
            element: element(argument),
            label: None,
            is_scaled: false,
        };
        self.out.sites.push(Site {
            name,
            arguments: arguments.iter().map(describe).collect(),
            ..Site::default()
        });
        Expr { kind: Kind::Native(self.out.sites.len() - 1, arguments), ty, span }
    }

    /// Tells a built-in call, such as `malloc`, what becomes of its result.
    pub fn describe_result(&mut self, value: &Expr, describe: impl FnOnce(&mut Site)) {
        if let Some(site) = site_of(value) {
            describe(&mut self.out.sites[site]);
        }
    }

    /// Tells a built-in call how the program writes its arguments. The library may have wrapped it under its own name.
    pub fn label_arguments(&mut self, call: &Expr, callee: &ast::Expr, written: &[ast::Expr]) {
        let ExprKind::Name(path) = &callee.kind else { return };
        if self.is_in_library() {
            return;
        }
        self.describe_result(call, |site| {
            if site.name == path.last.name {
                for (argument, written) in site.arguments.iter_mut().zip(written) {
                    argument.label = written.label();
                    argument.is_scaled = is_scaled(written);
                }
            }
        });
    }

    /// A launch is the built-in call `__launch(kernel, grid, block, shared, stream, arguments…)`.
    pub fn launch(
        &mut self,
        kernel: &ast::Expr,
        configuration: &[ast::Expr],
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Value> {
        if matches!(self.body.function.side, Side::Device | Side::Kernel) {
            return unsupported(span, "dynamic parallelism (a launch inside a kernel)");
        }
        let set = match &kernel.kind {
            ExprKind::Name(path) => {
                Some((self.symbol(path)?.functions(), path)).filter(|(set, _)| !set.is_empty())
            }
            _ => None,
        };
        let operands = self.operands(arguments)?;
        let (pointer, signature, arguments) = if let Some((set, path)) = set {
            let overloads = self.overloads(set, path)?;
            let call = Call {
                explicit: overloads.explicit.as_deref(),
                ..Call::new(&overloads.set, &operands, span)
            };
            let choice = self.choose_overload(&call)?;
            let id = self.chosen(choice, &overloads.name, &call)?;
            if self[id].side != Side::Kernel {
                return problem(
                    span,
                    format!("`{}` cannot be launched: it lacks `__global__`.", overloads.name),
                );
            }
            let function = self.function_value(id, span)?;
            (
                self.read(function)?.expr,
                self[id].signature.clone(),
                self.arguments_with_defaults(id, operands, span)?,
            )
        } else {
            let kernel = self.expr(kernel)?;
            let (pointer, signature) = self.function_pointer(kernel, operands.len())?;
            let arguments = self.arguments(&signature, operands, span)?;
            (pointer, signature, arguments)
        };
        // nvcc evaluates the configuration first.
        let mut steps = Vec::new();
        let mut all = Vec::new();
        for part in self.launch_configuration(configuration, span)?.into_iter().rev() {
            all.insert(0, self.keep(part, &mut steps));
        }
        all.insert(0, pointer);
        all.extend(self.pass_all(arguments, &signature)?);
        Ok(Value::void(self.native("__launch".into(), all, Type::Void, span)).after(steps))
    }

    fn launch_configuration(&mut self, written: &[ast::Expr], span: Span) -> Result<Vec<Expr>> {
        let operands = self.operands(written)?;
        let set = self.library_symbol(&["__launch"])?.functions();
        let super::Choice::One(form) = self.choose_overload(&Call::new(&set, &operands, span))? else {
            return problem(
                span,
                "A launch takes `<<<grid, block>>>`, then optionally shared bytes and a stream.",
            );
        };
        let values = self.arguments_with_defaults(form, operands, span)?;
        self.pass_all(values, &self[form].signature.clone())
    }
}
