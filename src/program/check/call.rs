//! Calls and kernel launches.

use super::expression::choose;
use super::function::side;
use super::overload::{Candidate, Operand, Value};
use super::{Checker, LIBRARY, Symbol, number};
use crate::program::front::ast::{self, ExprKind};
use crate::program::front::{Name, Result, problem, unsupported};
use crate::program::scalar::{Arith, Compare, Scalar};
use crate::program::tree::{Argument, Expr, Kind, Side, Site};
use crate::program::types::{Signature, Type};

/// Calls that the checker itself answers, for the library's containers.
pub const FORMS: [&str; 2] = ["__dispose", "__owns_storage"];

/// What a pointer pointed at before it was cast to `void *` or the like.
fn element(argument: &Expr) -> Option<Type> {
    let own = argument
        .ty
        .pointee()
        .or_else(|| matches!(argument.ty, Type::Reference(_)).then(|| argument.ty.without_reference()));
    let is_vague = |ty: &Type| *ty == Type::Void || ty.pointee() == Some(&Type::Void);
    match (&argument.kind, own) {
        (Kind::Retype(inner), Some(own)) if is_vague(own) => element(inner),
        _ => own.filter(|own| **own != Type::Void).cloned(),
    }
}

/// Whether it multiplies by what could be an element's size written as a number.
fn is_scaled(argument: &ast::Expr) -> bool {
    let ExprKind::Binary(ast::Binary::Arith(Arith::Mul), a, b) = &argument.kind else { return false };
    [a, b].iter().any(|factor| matches!(factor.kind, ExprKind::Number(_, 2 | 4 | 8 | 16)))
}

impl Checker {
    fn operands<'a>(&mut self, arguments: &'a [ast::Expr]) -> Result<Vec<Operand<'a>>> {
        let operand = |argument: &'a ast::Expr| {
            let value = if let ExprKind::List(_) = argument.kind {
                Value::List(argument)
            } else {
                Value::Checked(self.expr(argument)?)
            };
            Ok(Operand { value, written: Some(argument) })
        };
        arguments.iter().map(operand).collect()
    }

    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], line: u32) -> Result<Expr> {
        let mut operands = self.operands(arguments)?;
        match (&callee.kind, &mut operands[..]) {
            (ExprKind::Name(path), [Operand { value: Value::Checked(object), .. }])
                if FORMS.contains(&&*path.name) =>
            {
                let owns = number(Scalar::Bool, self.out.types.owns_storage(&object.ty).into(), line);
                return if &*path.name == "__dispose" { self.release(object.clone()) } else { Ok(owns) };
            }
            (ExprKind::Name(path), _) if matches!(self.lookup(path), Some(Symbol::Functions(_))) => {
                return self.call_overloaded(path, operands, line);
            }
            (ExprKind::Member(object, method), _) => {
                let object = self.expr(object)?;
                if self.find_member(&object.ty, method).is_none() {
                    let name = format!("__method_{method}");
                    if self.overloads_in(&name, LIBRARY).is_empty() {
                        return unsupported(
                            line,
                            &format!("the method `{method}` of {}", self.type_name(&object.ty)),
                        );
                    }
                    operands.insert(0, object.into());
                    return self.call_overloaded(&library_path(&name), operands, line);
                }
            }
            _ => {}
        }
        let object = self.expr(callee)?;
        if self.out.types.layout(&object.ty).is_some_and(|layout| layout.library_name.is_some()) {
            operands.insert(0, object.into());
            return self.call_overloaded(&library_path("__method_call"), operands, line);
        }
        let (pointer, signature) = self.function_pointer(object, operands.len())?;
        let arguments = self.arguments(&signature, operands, line)?;
        self.finish_call(pointer, arguments, &signature.result, false)
    }

    fn function_pointer(&mut self, callee: Expr, given: usize) -> Result<(Expr, Signature)> {
        let pointer = self.value(callee);
        match pointer.ty.pointee().cloned() {
            Some(Type::Function(signature)) if signature.parameters.len() == given => {
                Ok((pointer, (*signature).clone()))
            }
            _ => problem(
                pointer.line,
                format!("{} cannot be called with {given} arguments.", self.type_name(&pointer.ty)),
            ),
        }
    }

    pub(super) fn call_named(&mut self, path: &ast::Path, arguments: Vec<Expr>, line: u32) -> Result<Expr> {
        self.call_overloaded(path, arguments.into_iter().map(Operand::from).collect(), line)
    }

    pub(super) fn library_call(&mut self, name: &str, arguments: Vec<Expr>, line: u32) -> Result<Expr> {
        self.call_named(&library_path(name), arguments, line)
    }

    pub(super) fn operator_call(&mut self, symbol: &str, arguments: Vec<Expr>, line: u32) -> Result<Expr> {
        self.call_named(&ast::Path::plain(format!("operator{symbol}").into()), arguments, line)
    }

    fn call_overloaded(&mut self, path: &ast::Path, operands: Vec<Operand<'_>>, line: u32) -> Result<Expr> {
        let candidate = self.choose_overload(path, &operands, line)?;
        let source = self.overloads[candidate.overload].source.clone();
        self.check_side(&source, line)?;
        let written: Vec<_> = operands.iter().map(|operand| operand.written).collect();
        let arguments = self.arguments_with_defaults(&candidate, operands, line)?;
        if let (0, "min" | "max", [a, b]) = (source.line, &*source.name, &arguments[..])
            && a.bits().is_some()
            && b.bits().is_some()
        {
            let order = if &*source.name == "min" { Compare::Lt } else { Compare::Gt };
            return Ok(choose(Self::compare(order, b.clone(), a.clone(), line), b.clone(), a.clone(), line));
        }
        if source.body.is_none() && source.line == 0 {
            let call =
                self.native(source.name.clone(), arguments, &written, candidate.signature.result, line);
            return Ok(self.followed(call));
        }
        if source.parameters.variadic {
            return unsupported(line, "functions with variable arguments");
        }
        let id = self.instance_of(&candidate, line)?;
        if let Some(value) = self.evaluate_call(id, &arguments, line)? {
            return Ok(value);
        }
        let result = self.instances[id - 1].signature.result.clone();
        let callee = Expr { kind: Kind::Function(id), ty: Type::Void.pointer(), line };
        self.finish_call(callee, arguments, &result, self.deduces_result(id))
    }

    fn check_side(&self, callee: &ast::Function, line: u32) -> Result<()> {
        let name = &callee.name;
        match (self.body.function.side, side(callee)) {
            (_, Side::Kernel) => {
                problem(line, format!("`{name}` is a kernel: launch it with `<<<grid, block>>>`."))
            }
            (Side::Host, Side::Device) => {
                problem(line, format!("The host cannot call the `__device__` function `{name}`."))
            }
            (Side::Device | Side::Kernel, Side::Host) => {
                problem(line, format!("Device code cannot call `{name}`, which lacks `__device__`."))
            }
            _ => Ok(()),
        }
    }

    fn arguments_with_defaults(
        &mut self,
        candidate: &Candidate,
        mut operands: Vec<Operand<'_>>,
        line: u32,
    ) -> Result<Vec<Expr>> {
        let declared = self.overloads[candidate.overload].defaults.clone();
        for (parameter, ty) in
            declared.parameters.list.iter().zip(&candidate.signature.parameters).skip(operands.len())
        {
            let Some(default) =
                parameter.default.as_ref().filter(|_| self.depth < crate::program::limits::TEMPLATE_DEPTH)
            else {
                return super::template::too_deep(line);
            };
            self.depth += 1;
            let value = self.within(candidate.scope, |checker| checker.converted(default, ty));
            self.depth -= 1;
            operands.push(self.followed(value?).into());
        }
        self.arguments(&candidate.signature, operands, line)
    }

    /// Converts each argument. A struct goes as its address, and the callee copies it.
    fn arguments(
        &mut self,
        signature: &Signature,
        operands: Vec<Operand<'_>>,
        line: u32,
    ) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        for (index, operand) in operands.into_iter().enumerate() {
            let argument = match (operand.value, signature.parameters.get(index)) {
                (Value::Checked(value), Some(ty)) => self.convert(value, ty)?,
                (Value::List(list), Some(ty)) => self.converted(list, ty)?,
                (Value::Checked(value), None) if value.ty.decayed().register().is_some() => {
                    let value = self.value(value);
                    match value.ty.arithmetic() {
                        Some(Scalar::F32) => self.convert_number(value, Scalar::F64),
                        Some(scalar) => self.convert_number(value, scalar.promoted()),
                        None => value,
                    }
                }
                _ => return problem(line, "Only numbers and pointers can be passed through `...`."),
            };
            arguments.push(if let Type::Struct(_) = argument.ty { self.address(argument) } else { argument });
        }
        Ok(arguments)
    }

    fn finish_call(
        &mut self,
        callee: Expr,
        mut arguments: Vec<Expr>,
        result: &Type,
        is_deduced: bool,
    ) -> Result<Expr> {
        let line = callee.line;
        if let Type::Struct(_) = result {
            self.fixed_bytes(result, line)?;
            let destination = self.temporary(result.clone(), line);
            arguments.insert(0, self.address(destination));
            let call =
                Expr { kind: Kind::Call(Box::new(callee), arguments), ty: result.clone().pointer(), line };
            return Ok(call.deref_as(result.clone()));
        }
        if is_deduced {
            arguments.insert(0, Expr::constant(Type::Null, 0, line));
        }
        Ok(self.followed(Expr { kind: Kind::Call(Box::new(callee), arguments), ty: result.clone(), line }))
    }

    fn native(
        &mut self,
        name: Name,
        arguments: Vec<Expr>,
        written: &[Option<&ast::Expr>],
        ty: Type,
        line: u32,
    ) -> Expr {
        let written = written.iter().copied().chain(std::iter::repeat(None));
        let describe = |(argument, written): (&Expr, Option<&ast::Expr>)| Argument {
            ty: argument.ty.clone(),
            element: element(argument),
            label: written.and_then(ast::Expr::label),
            is_scaled: written.is_some_and(is_scaled),
        };
        self.out.sites.push(Site {
            name,
            arguments: arguments.iter().zip(written).map(describe).collect(),
            ..Site::default()
        });
        Expr { kind: Kind::Native(self.out.sites.len() - 1, arguments), ty, line }
    }

    /// A launch is the built-in call `__launch(kernel, grid, block, shared, stream, arguments…)`.
    pub(super) fn launch(
        &mut self,
        kernel: &ast::Expr,
        configuration: &[ast::Expr],
        arguments: &[ast::Expr],
        line: u32,
    ) -> Result<Expr> {
        if matches!(self.body.function.side, Side::Device | Side::Kernel) {
            return unsupported(line, "dynamic parallelism (a launch inside a kernel)");
        }
        let operands = self.operands(arguments)?;

        let (function, arguments) = match &kernel.kind {
            ExprKind::Name(path) if matches!(self.lookup(path), Some(Symbol::Functions(_))) => {
                let candidate = self.choose_overload(path, &operands, line)?;
                if side(&self.overloads[candidate.overload].source) != Side::Kernel {
                    return problem(
                        line,
                        format!("`{}` cannot be launched: it lacks `__global__`.", path.name),
                    );
                }
                let function = Expr {
                    kind: Kind::Function(self.instance_of(&candidate, line)?),
                    ty: Type::Void.pointer(),
                    line,
                };
                (function, self.arguments_with_defaults(&candidate, operands, line)?)
            }
            _ => {
                let kernel = self.expr(kernel)?;
                let (pointer, signature) = self.function_pointer(kernel, operands.len())?;
                (pointer, self.arguments(&signature, operands, line)?)
            }
        };
        let configuration = self.operands(configuration)?;
        let form = self.choose_overload(&library_path("__launch"), &configuration, line).or_else(|_| {
            problem(line, "A launch takes `<<<grid, block>>>`, then optionally shared bytes and a stream.")
        })?;
        let mut all = vec![function];
        all.extend(self.arguments_with_defaults(&form, configuration, line)?);
        all.extend(arguments);
        Ok(self.native("__launch".into(), all, &[], Type::Void, line))
    }
}

fn library_path(name: &str) -> ast::Path {
    ast::Path { in_library: true, ..ast::Path::plain(name.into()) }
}
