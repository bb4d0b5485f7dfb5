//! Written types to real ones, and those to the machine's, with their sizes.

use super::entity::TemplateBody;
use super::prelude::*;
use crate::language::front::ast::{Base, Derived};
use crate::language::types;
use crate::ledger::scalar::{Arith, Scalar};
use crate::memory::size;

impl Checker {
    pub fn resolve(&mut self, written: &ast::TypeName) -> Result<Ty> {
        let base = self.base(written)?;
        self.derive(base, &written.derived, written.span)
    }

    /// The type under all pointers, references, arrays and functions.
    pub fn base(&mut self, written: &ast::TypeName) -> Result<Ty> {
        let span = written.span;
        let ty = self.nested(span, |checker| match &written.base {
            Base::Void | Base::Missing => Ok(Ty::VOID),
            &Base::Number(number) => Ok(Ty::number(number)),
            Base::Auto | Base::DecltypeAuto => Ok(Form::Undeduced.into()),
            Base::Decltype(expr) => checker.decltype(expr),
            Base::Underlying(inner) => checker.underlying_type(inner),
            Base::Class(class) => checker.class_type(class),
            Base::Enum(written) => checker.enum_type(written),
            Base::Named(path) => {
                let symbol = checker.symbol(path)?;
                checker.type_named(symbol, &path.last, path.span)
            }
        })?;
        Ok(ty.with(written.qualifiers))
    }

    /// The type that a name stands for, with the template arguments after it.
    pub fn type_named(&mut self, symbol: Symbol, segment: &ast::Segment, span: Span) -> Result<Ty> {
        let name = &segment.name;
        let template = match (symbol, &segment.arguments) {
            (Symbol::Type(ty), None) => return Ok(ty),
            (Symbol::Type(ty), Some(_)) => self.template_named(&ty, name),
            (Symbol::Template(id), _) if !matches!(self[id].body, TemplateBody::Variable(..)) => Some(id),
            _ => return problem(span, format!("`{name}` is not a type.")),
        };
        let Some(template) = template else { return problem(span, format!("`{name}` is not a template.")) };
        let Some(written) = &segment.arguments else {
            return unsupported(
                span,
                &format!("deducing the arguments of a class template (write `{name}<…>`)"),
            );
        };
        let arguments = self.template_arguments(written)?;
        self.template_type(template, &arguments, span)
    }

    /// Inside an instance, its template's name stands for both.
    pub fn template_named(&self, ty: &Ty, name: &Name) -> Option<TemplateId> {
        let &(template, _) = self[ty.class()?].instance_of.as_ref()?;
        (self[template].name == *name).then_some(template)
    }

    pub fn decltype(&mut self, expr: &ast::Expr) -> Result<Ty> {
        self.unevaluated(|checker| {
            let value = checker.expr(expr)?;
            let declared = match &expr.kind {
                ExprKind::Name(path) => checker.symbol(path)?,
                ExprKind::Member { object, member, is_arrow } => {
                    let object = checker.object(object, *is_arrow)?;
                    checker.member_symbol(&object, member)?
                }
                _ => return Ok(value.as_declared()),
            };
            Ok(match declared {
                Symbol::Object(object) => object.declared.clone(),
                Symbol::Field(_, field) => field.ty.clone(),
                Symbol::Variable(id) => checker.variable_type(id)?,
                _ => value.ty,
            })
        })
    }

    pub fn derive(&mut self, mut ty: Ty, derived: &[Derived], span: Span) -> Result<Ty> {
        for step in derived {
            let is_allowed = match step {
                Derived::Pointer(_) => !ty.is_reference(),
                Derived::Reference(_) => !ty.is_void(),
                Derived::Array(_) => !matches!(ty.form, Form::Void | Form::Reference(..) | Form::Function(_)),
                Derived::Function(_) => !matches!(ty.form, Form::Array(..) | Form::Function(_)),
            };
            if !is_allowed {
                let what = match step {
                    Derived::Pointer(_) => "pointers to",
                    Derived::Reference(_) => "references to",
                    Derived::Array(_) => "arrays of",
                    Derived::Function(_) => "functions that return",
                };
                return problem(span, format!("There are no {what} {}.", self.quoted(&ty)));
            }
            ty = match step {
                &Derived::Pointer(qualifiers) => ty.pointer().with(qualifiers),
                &Derived::Reference(kind) => ty.reference(kind),
                Derived::Array(None) => ty.array(Length::Unknown),
                Derived::Array(Some(length)) => self.array_of(ty, length, span)?,
                Derived::Function(parameters) => {
                    Form::Function(Arc::new(self.signature(ty, parameters, None)?)).into()
                }
            };
            within_limit(&ty, span)?;
        }
        Ok(ty)
    }

    fn array_of(&mut self, element: Ty, written: &ast::Expr, span: Span) -> Result<Ty> {
        let length = self.expr(written)?;
        let length = self.as_integer(length, "An array's length")?;
        let length = self.folded(length)?;
        let Some(count) = length.expr.bits() else {
            if !self[self.context.scope].is_local() || self.is_unevaluated {
                return problem(span, "Here, an array's length must be known at compile time.");
            }
            let length = self.convert(length.into(), &Ty::SIZE)?;
            let holder = self.temporary(Type::SIZE, span);
            self.run(store(self.local(holder, span), length.expr))?;
            return Ok(element.array(Length::Runtime(holder)));
        };
        if count.saturating_mul(self.out.types.bytes(&self.lower(&element)).unwrap_or(1))
            > limits::OBJECT_BYTES
        {
            let limit = size::bytes(limits::OBJECT_BYTES);
            return past_limit(
                span,
                format!("This array's length is negative, or it is past the limit of {limit}."),
            );
        }
        Ok(element.array(Length::Fixed(count)))
    }

    /// The types that one written parameter stands for, as the function's body sees them.
    pub fn parameter_types(&mut self, parameter: &ast::Parameter) -> Result<Vec<Ty>> {
        let written = &parameter.ty;
        self.expand_if(parameter.is_pack, written.span, |checker| {
            let base = checker.base(written)?;
            if base.form == Form::Undeduced {
                return unsupported(written.span, "`auto` as the type of a function's parameter");
            }
            // The outermost length of an array parameter means nothing.
            let ty = match &written.derived[..] {
                [inner @ .., Derived::Array(_)] => checker.derive(base, inner, written.span)?.pointer(),
                all => checker.derive(base, all, written.span)?,
            };
            if ty.is_void() || ty.varies() {
                return problem(written.span, format!("A parameter cannot be {}.", checker.quoted(&ty)));
            }
            Ok(if matches!(ty.form, Form::Array(..) | Form::Function(_)) { ty.decayed() } else { ty })
        })
    }

    /// `owner` is the class of `this`, which a result type after `->` may use.
    pub fn signature(
        &mut self,
        result: Ty,
        written: &ast::Parameters,
        owner: Option<ClassId>,
    ) -> Result<Signature> {
        let types = self.with_parameters(written, owner, |checker| {
            written.result.as_ref().map_or(Ok(result), |result| checker.resolve(result))
        });
        let (parameters, result) = types?;
        Ok(Signature {
            // A result such as `auto &` is settled as a whole.
            result: if is_undeduced(&result) { Form::Undeduced.into() } else { result },
            parameters: parameters.iter().map(Ty::plain).collect(),
            variadic: written.variadic,
            qualifiers: written.qualifiers,
            reference: written.reference,
        })
    }

    /// Resolves parameters, and then checks something that may mention them but is not run.
    pub fn with_parameters<T>(
        &mut self,
        written: &ast::Parameters,
        owner: Option<ClassId>,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Ty>, T)> {
        self.scoped(ScopeKind::Template, |checker| {
            let mut all = Vec::new();
            for parameter in &written.list {
                let types = checker.parameter_types(parameter)?;
                let stand_in = |ty: &Ty| Object::new(None, checker.stand_in(ty, true), ty.clone());
                let objects = types.iter().map(stand_in).collect();
                checker.bind_parameter(parameter, objects);
                all.extend(types);
            }
            if let Some(class) = owner {
                let ty = class.ty().with(written.qualifiers).pointer();
                let value = checker.stand_in(&ty, false);
                checker.bind(&"this".into(), Symbol::Object(Arc::new(Object::new(None, value, ty))));
            }
            Ok((all, checker.unevaluated(check)?))
        })
    }

    pub fn lower(&self, ty: &Ty) -> Type {
        match &ty.form {
            Form::Void | Form::Undeduced => Type::Void,
            Form::Null => Type::Null,
            Form::Number(_) | Form::Enum(_) => Type::Scalar(self.scalar_of(ty)),
            Form::Class(class) => Type::Struct(class.0),
            Form::Pointer(target) => self.lower(target).pointer(),
            Form::Reference(target, _) => Type::Reference(Arc::new(self.lower(target))),
            Form::Array(element, length) => Type::Array(Arc::new(self.lower(element)), *length),
            Form::Function(signature) => Type::Function(Arc::new(types::Signature {
                result: self.lower(&signature.result),
                parameters: signature.parameters.iter().map(|ty| self.lower(ty)).collect(),
                variadic: signature.variadic,
            })),
        }
    }

    /// How a register holds a scalar.
    pub fn scalar_of(&self, ty: &Ty) -> Scalar {
        match ty.form {
            Form::Number(number) => number.scalar(),
            Form::Enum(id) => self[id].number.scalar(),
            _ => Scalar::U64,
        }
    }

    pub fn fixed_bytes(&mut self, ty: &Ty, span: Span) -> Result<u64> {
        self.require_complete(ty, span)?;
        match self.out.types.bytes(&self.lower(ty)) {
            Some(bytes) if bytes > limits::OBJECT_BYTES => past_limit(
                span,
                format!("{} is past the limit of {}.", self.quoted(ty), size::bytes(limits::OBJECT_BYTES)),
            ),
            Some(bytes) => Ok(bytes),
            None => problem(span, format!("The size of {} is not known here.", self.quoted(ty))),
        }
    }

    pub fn align_of(&mut self, ty: &Ty, span: Span) -> Result<u64> {
        self.require_complete(ty, span)?;
        Ok(self.out.types.align(&self.lower(ty)))
    }

    pub fn size_of(&mut self, ty: &Ty, span: Span) -> Result<Expr> {
        let (element, length) = match &ty.form {
            Form::Array(_, Length::Runtime(id)) if *id >= self.body.function.locals.len() => {
                return unsupported(span, "an array of varying length outside the function that declares it");
            }
            Form::Array(element, Length::Runtime(id)) => (element, self.load(self.local(*id, span))),
            Form::Array(element, Length::Fixed(length)) => {
                (element, Expr::constant(Type::SIZE, *length, span))
            }
            _ => {
                let bytes = if ty.is_void() { 1 } else { self.fixed_bytes(ty, span)? };
                return Ok(Expr { kind: Kind::Constant(bytes, History::Bytes), ty: Type::SIZE, span });
            }
        };
        let element = self.size_of(element, span)?;
        Ok(self.arith(Arith::Mul, length, element, span))
    }
}

fn is_undeduced(ty: &Ty) -> bool {
    match &ty.form {
        Form::Pointer(inner) | Form::Reference(inner, _) => is_undeduced(inner),
        form => *form == Form::Undeduced,
    }
}

pub fn within_limit(ty: &Ty, span: Span) -> Result<()> {
    if ty.complexity() > limits::TYPE_PARTS {
        return past_limit(
            span,
            format!("This type has more parts than the limit of {}.", limits::TYPE_PARTS),
        );
    }
    Ok(())
}
