//! Describes a lambda that the host makes for a kernel, for the device's source.

use crate::language::check::Closure;
use crate::language::check::prelude::*;
use crate::language::front::Kind as TokenKind;

impl Checker {
    /// Call where the lambda is written, once its class has its members.
    pub(super) fn describe_for_device(&mut self, class: ClassId, lambda: &ast::Lambda) {
        let mut closure = Closure {
            is_mutable: lambda.specifiers.has(Flag::Mutable),
            tokens: lambda.body.tokens()[lambda.after_captures..=lambda.body.closer()].to_vec(),
            ..Closure::default()
        };
        for field in &self[class].fields {
            let is_this = &*field.name == "this";
            let name = if is_this { Closure::OBJECT.into() } else { field.name.clone() };
            closure.members.push((self.spell_fully(&field.ty), name));
            if is_this {
                let address = if field.ty.class().is_some() { "&" } else { "" };
                closure.surroundings.push(format!("auto *{} = {address}{};", Closure::THIS, Closure::OBJECT));
                closure.renamed.insert("this".into(), Closure::THIS.to_owned());
            }
        }
        let has_this = !closure.renamed.is_empty();
        let mut seen: Vec<Name> = self[class].fields.iter().map(|field| field.name.clone()).collect();
        for token in closure.tokens.clone().into_iter().filter(|token| token.kind == TokenKind::Word) {
            if !seen.contains(&token.text) {
                self.bring_into_sight(&token.text, has_this, token.span, &mut closure);
                seen.push(token.text);
            }
        }
        self.out.closures.insert(class.0, closure);
    }

    /// Does nothing for a name that the global scope has as well.
    fn bring_into_sight(&self, name: &Name, has_this: bool, span: Span, closure: &mut Closure) {
        let Ok(Some(entry)) = self.find(name, span) else { return };
        let scope = &self[entry.scope];
        let full_name = self.qualified_name(entry.scope, name);
        let is_in_namespace = matches!(scope.kind, ScopeKind::Namespace { .. });
        if scope.is_library || is_in_namespace && full_name == **name {
            return;
        }
        let declaration = match &entry.symbol {
            Symbol::Type(ty) => format!("using {name} = {};", self.spell_fully(ty)),
            Symbol::Constant(ty, bits) => self.constant_declaration(name, ty, *bits),
            Symbol::Object(object) if let Some((bits, _)) = object.known => {
                self.constant_declaration(name, &object.declared, bits)
            }
            Symbol::Field(..) if has_this => format!("auto &{name} = {}->{name};", Closure::THIS),
            Symbol::Functions(_) | Symbol::Variable(_) if scope.class().is_some() => {
                let needs_object = entry.symbol.functions().iter().any(|&id| self[id].needs_object());
                let words = if needs_object { format!("{}->{name}", Closure::THIS) } else { full_name };
                closure.renamed.insert(name.clone(), words);
                return;
            }
            Symbol::Functions(_) | Symbol::Variable(_) | Symbol::Template(_) if is_in_namespace => {
                format!("using ::{full_name};")
            }
            _ => return,
        };
        closure.surroundings.push(declaration);
    }

    fn constant_declaration(&self, name: &str, ty: &Ty, bits: u64) -> String {
        let scalar = self.scalar_of(ty);
        let value =
            if scalar.is_float() { format!("{:e}", scalar.to_f64(bits)) } else { format!("{bits}ull") };
        let ty = self.spell_fully(&ty.plain());
        format!("constexpr {ty} {name} = ({ty}){value};")
    }
}
