//! Calls: which function is meant, how its arguments convert, and the code that passes them.

mod built_in;
mod convert;
mod inline;
mod invoke;
mod native;
mod overload;
mod rank;
mod user;

pub use built_in::takes_beside;
pub use invoke::Order;
pub use overload::{Call, Choice};
pub use rank::Route;

use super::names::scope::BuiltIn;
use super::prelude::*;
use super::tried;
use crate::language::front::ast::DESTRUCTOR;

impl Checker {
    pub fn call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], span: Span) -> Result<Value> {
        let result = match &callee.kind {
            ExprKind::Name(path) => self.call_by_name(path, arguments, span)?,
            ExprKind::Member { object, member, is_arrow } => {
                let object = self.object(object, *is_arrow)?;
                self.call_member(object, member, arguments, span)?
            }
            _ => {
                let callee = self.operand(callee)?;
                let operands = self.operands(arguments)?;
                self.call_operand(callee, operands, span)?
            }
        };
        self.label_arguments(&result.expr, callee, arguments);
        Ok(result)
    }

    fn call_by_name(&mut self, path: &ast::Path, arguments: &[ast::Expr], span: Span) -> Result<Value> {
        let name = &path.last.name;
        let mut set = match self.look_up(path)?.map(|entry| entry.symbol) {
            Some(symbol @ Symbol::Functions(_)) => symbol.functions(),
            None if !path.is_qualified() => Vec::new(),
            _ => {
                let symbol = self.symbol(path)?;
                let operands = self.operands(arguments)?;
                return self.call_symbol(symbol, path, operands, span);
            }
        };
        let operands = self.operands(arguments);
        let owner = set.iter().find_map(|&id| self[id].owner);
        if let (Ok(operands), false) = (&operands, path.is_qualified() || owner.is_some()) {
            self.add_associated(&mut set, name, operands)?;
        }
        if set.is_empty()
            && operands.iter().flatten().filter_map(Operand::value).any(|value| value.ty.pointee().is_some())
        {
            // A vector's iterators are pointers here. With g++ they are classes of `std`, and lead to its algorithms.
            set = tried(self.library_symbol(&["std", name]))?
                .map(|symbol| symbol.functions())
                .unwrap_or_default();
        }
        if set.is_empty() {
            return self.undeclared(None, name, path.span);
        }
        let mut operands = operands?;
        let needs_object = set.iter().any(|&id| self[id].needs_object());
        let object = owner
            .filter(|_| needs_object)
            .map(|class| self.implicit_object(class, span))
            .transpose()?
            .flatten();
        let has_object = object.is_some();
        operands.splice(0..0, object.map(Operand::Value));
        let overloads = self.overloads(set, path)?;
        let call = Call {
            explicit: overloads.explicit.as_deref(),
            has_object,
            ..Call::new(&overloads.set, &operands, span)
        };
        self.call_one_of(name, &call, if path.is_qualified() { Order::NotVirtual } else { Order::Usual })
    }

    /// A name that is no function's.
    fn call_symbol(
        &mut self,
        symbol: Symbol,
        path: &ast::Path,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Result<Value> {
        match (&symbol, operands.len()) {
            (Symbol::BuiltIn(BuiltIn::AddressOf), 1) => {
                let object = self.lone_value(operands.remove(0))?;
                self.pointer_to(object, span)
            }
            (Symbol::BuiltIn(BuiltIn::Within), 3) => {
                let length = self.convert(operands.remove(2), &Ty::SIZE)?;
                let index = self.lone_value(operands.remove(1))?;
                let array = self.lone_value(operands.remove(0))?;
                self.element(array, index, Some(length.expr), span)
            }
            (Symbol::Type(_), _) => {
                let ty = self.type_named(symbol, &path.last, span)?;
                self.construction(&ty, Init::Direct(operands), span)
            }
            _ => {
                let callee = self.named(symbol, path)?;
                self.call_operand(callee, operands, span)
            }
        }
    }

    fn call_member(
        &mut self,
        object: Value,
        member: &ast::Path,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Value> {
        if &*member.last.name == DESTRUCTOR {
            self.require_complete(&object.ty, span)?;
            let mut steps = Vec::new();
            let object = self.pinned(object, &mut steps)?;
            return Ok(Value::void(self.destroy(object, !member.is_qualified())?).after(steps));
        }
        let symbol = self.member_symbol(&object, member)?;
        let operands = self.operands(arguments)?;
        if !matches!(symbol, Symbol::Functions(_)) {
            let callee = self.member_value(object, symbol, member)?;
            return self.call_operand(callee.into(), operands, span);
        }
        let mut overloads = self.overloads(symbol.functions(), member)?;
        if let Some(target) = &member.last.target {
            let ty = self.resolve(target)?;
            overloads.set.retain(|&id| self[id].signature.result == ty);
        }
        let operands = [vec![object.into()], operands].concat();
        let call = Call {
            explicit: overloads.explicit.as_deref(),
            has_object: true,
            ..Call::new(&overloads.set, &operands, span)
        };
        self.call_one_of(
            &overloads.name,
            &call,
            if member.is_qualified() { Order::NotVirtual } else { Order::Usual },
        )
    }

    fn call_operand(&mut self, callee: Operand, operands: Vec<Operand>, span: Span) -> Result<Value> {
        if let Operand::Functions(overloads) = &callee {
            let call = Call {
                explicit: overloads.explicit.as_deref(),
                ..Call::new(&overloads.set, &operands, span)
            };
            return self.call_one_of(&overloads.name, &call, Order::Usual);
        }
        let mut callee = self.lone_value(callee)?;
        if let Some(class) = callee.ty.class() {
            let name = "operator()".into();
            if let Some(entry) = self.member(class, &name, span)? {
                let set = entry.symbol.functions();
                let operands = [vec![callee.into()], operands].concat();
                return self.call_one_of(
                    &name,
                    &Call { has_object: true, ..Call::new(&set, &operands, span) },
                    Order::Usual,
                );
            }
            callee = self.without_class(callee)?;
        }
        let (pointer, signature) = self.function_pointer(callee, operands.len())?;
        let arguments = self.arguments(&signature, operands, span)?;
        let arguments = self.pass_all(arguments, &signature)?;
        self.body.may_throw = true;
        self.finish_call(pointer, arguments, &signature.result, span)
    }

    fn function_pointer(&mut self, callee: Value, given: usize) -> Result<(Expr, Arc<Signature>)> {
        let pointer = self.read(callee)?;
        match pointer.ty.pointee().and_then(Ty::signature) {
            Some(signature) if signature.parameters.len() == given => Ok((pointer.expr, signature.clone())),
            Some(_) => problem(
                pointer.span(),
                format!("{} cannot be called with {given} arguments.", self.quoted(&pointer.ty)),
            ),
            None => problem(pointer.span(), format!("{} is not a function.", self.quoted(&pointer.ty))),
        }
    }

    pub fn call_one_of(&mut self, name: &Name, call: &Call<'_>, order: Order) -> Result<Value> {
        let choice = self.choose_overload(call)?;
        let id = self.chosen(choice, name, call)?;
        self.call_chosen(id, call.operands.to_vec(), call.has_object, order, call.span)
    }

    pub fn library_call(&mut self, name: &str, arguments: Vec<Value>, span: Span) -> Result<Value> {
        let set = self.library_symbol(&[name])?.functions();
        let operands: Vec<_> = arguments.into_iter().map(Operand::Value).collect();
        self.call_one_of(&name.into(), &Call::new(&set, &operands, span), Order::Usual)
    }

    /// `object.name()` if its class has such a member, or else `name(object)`.
    pub fn call_member_or_free(
        &mut self,
        name: &str,
        explicit: Option<&[Argument]>,
        object: Value,
        span: Span,
    ) -> Result<Value> {
        let name = name.into();
        let member = object.ty.class().map(|class| self.member(class, &name, span)).transpose()?.flatten();
        let mut set = member.map(|entry| entry.symbol.functions()).unwrap_or_default();
        let operands = [object.into()];
        if set.is_empty() {
            self.add_associated(&mut set, &name, &operands)?;
        }
        self.call_one_of(
            &name,
            &Call { explicit, has_object: true, ..Call::new(&set, &operands, span) },
            Order::Usual,
        )
    }
}
