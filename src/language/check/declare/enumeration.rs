//! Enums.

use crate::language::check::entity::Enum;
use crate::language::check::prelude::*;
use crate::language::types::Enumeration;

impl Checker {
    /// What `enum Name`, with or without a body, stands for.
    pub fn enum_type(&mut self, written: &ast::Enum) -> Result<Ty> {
        let only_names_it = written.body.is_none() && written.underlying.is_none() && !written.is_scoped;
        if let Some(path) = written.name.as_ref().filter(|_| only_names_it) {
            let symbol = self.look_up_type(path)?.map_or_else(|| self.symbol(path), Ok)?;
            return self.type_named(symbol, &path.last, path.span);
        }
        let id = self.declare_enum(written)?;
        if let Some(body) = written.body.clone() {
            if self[id].values.is_some() {
                return problem(written.span, format!("`{}` is defined twice.", self[id].name));
            }
            let context = Context { scope: self[id].scope, ..self.context };
            self.within(context, |checker| checker.reading(body, |checker| checker.enumerators(id)))?;
        }
        Ok(Form::Enum(id).into())
    }

    fn declare_enum(&mut self, written: &ast::Enum) -> Result<EnumId> {
        let name = written.name.as_ref().map(|path| path.last.name.clone()).unwrap_or_default();
        let home = self.declaring_scope();
        if let Some(Symbol::Type(Ty { form: Form::Enum(id), .. })) =
            self[home].tags.get(&name).map(|entry| &entry.symbol)
        {
            return Ok(*id);
        }
        let underlying = written.underlying.as_ref().map(|ty| self.resolve(ty)).transpose()?;
        let Some(number) =
            underlying.as_ref().map_or(Some(Number::Int), Ty::arithmetic).filter(|number| !number.is_float())
        else {
            return problem(written.span, "An enum's type must be an integer.");
        };
        let id = EnumId(self.enums.len());
        let scope = self.new_scope(self.context.scope, ScopeKind::Enum);
        let is_fixed = underlying.is_some() || written.is_scoped;
        self.enums.push(Enum {
            name: name.clone(),
            scope,
            number,
            is_fixed,
            is_scoped: written.is_scoped,
            values: None,
        });
        if !name.is_empty() {
            self.bind_tag(home, &name, Form::Enum(id).into());
        }
        Ok(id)
    }

    /// Until the `}`, the enumerators are plain integers.
    fn enumerators(&mut self, id: EnumId) -> Result<()> {
        self.expect("{")?;
        let span = self.cursor().span();
        let mut next = 0;
        let mut values = Vec::new();
        while !self.eat("}") {
            let span = self.cursor().span();
            let name = self.cursor().name()?;
            self.parse(|parser| parser.attributes(&mut ast::Specifiers::default()))?;
            if self.eat("=") {
                let value = self.parse(|parser| parser.conditional())?;
                next = self.integer_constant(&value)?;
            }
            if !self[id].is_fixed && self[id].number.scalar().wrap(next) != next {
                self[id].number = if u32::try_from(next).is_ok() { Number::Unsigned } else { Number::Long };
            }
            let number = self[id].number;
            let bits = number.scalar().wrap(next);
            self.charge(1, span)?;
            self.bind_new(self[id].scope, &name, Symbol::Constant(Ty::number(number), bits), span)?;
            values.push((bits, name));
            next = next.wrapping_add(1);
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        let outer = self[self[id].scope].parent.unwrap_or_default();
        for (bits, name) in &values {
            let symbol = Symbol::Constant(Form::Enum(id).into(), *bits);
            self.bind(name, symbol.clone());
            if !self[id].is_scoped {
                self.bind_new(outer, name, symbol, span)?;
            }
        }
        self[id].values = Some(Arc::new(Enumeration { name: self[id].name.clone(), values }));
        Ok(())
    }

    /// C programs know an enum by the `typedef` beside it, so the views show that name.
    pub fn alias_enum(&mut self, id: EnumId, name: &Name) {
        let own = &mut self[id];
        if own.name.is_empty() {
            own.name = name.clone();
        }
        let renamed =
            |known: Arc<Enumeration>| Enumeration { name: name.clone(), values: known.values.clone() };
        own.values = own.values.take().map(renamed).map(Arc::new);
    }

    /// The names of a type's values, if it is an enum.
    pub fn enumeration(&self, ty: &Ty) -> Option<Arc<Enumeration>> {
        if let Form::Enum(id) = ty.form { self[id].values.clone() } else { None }
    }

    /// g++ gives an enum with no stated type and no negative value an unsigned one.
    pub fn underlying_type(&mut self, written: &ast::TypeName) -> Result<Ty> {
        let Form::Enum(id) = self.resolve(written)?.form else {
            return problem(written.span, "This is not an enum.");
        };
        let own = &self[id];
        let is_signed = own.values.iter().flat_map(|known| &known.values).any(|&(bits, _)| (bits as i64) < 0);
        Ok(Ty::number(if own.is_fixed || is_signed || own.number != Number::Int {
            own.number
        } else {
            Number::Unsigned
        }))
    }
}
