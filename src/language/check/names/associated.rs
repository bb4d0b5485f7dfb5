//! Argument-dependent lookup: the functions that belong with the types of a call's arguments.

use crate::language::check::prelude::*;

#[derive(Default)]
struct Associated {
    classes: Vec<ClassId>,
    namespaces: Vec<ScopeId>,
}

impl Checker {
    /// Adds them to `set`.
    pub fn add_associated(
        &mut self,
        set: &mut Vec<FunctionId>,
        name: &Name,
        operands: &[Operand],
    ) -> Result<()> {
        let mut associated = Associated::default();
        for value in operands.iter().filter_map(Operand::value) {
            if let Some(class) = value.ty.class() {
                self.try_to_complete(class, value.span())?;
            }
            self.associate(&value.ty, &mut associated);
        }
        // An instance also sees what was declared after its template.
        let horizon = if self.is_in_template(self.context.scope) { u32::MAX } else { self.context.horizon };
        let friends = associated.classes.iter().flat_map(|&class| self[class].hidden_friends.clone());
        let members = associated.namespaces.iter().flat_map(|&scope| self.functions_in(scope, name, horizon));
        for id in friends.filter(|&id| self[id].name == *name).chain(members) {
            // Several units may each have read the one declaration in a header.
            let is_known = |&known: &FunctionId| {
                let is_twin = self[known].span.written() == Some(self[id].span)
                    && self.outwards(self[known].home).last() != self.outwards(self[id].home).last();
                known == id || is_twin
            };
            if !set.iter().any(is_known) {
                set.push(id);
            }
        }
        Ok(())
    }

    fn associate(&self, ty: &Ty, associated: &mut Associated) {
        let scope = match &ty.form {
            Form::Pointer(inner) | Form::Reference(inner, _) | Form::Array(inner, _) => {
                return self.associate(inner, associated);
            }
            &Form::Enum(id) => self[id].scope,
            &Form::Class(class) if !associated.classes.contains(&class) => {
                associated.classes.push(class);
                for base in &self[class].bases {
                    self.associate(&base.class.ty(), associated);
                }
                let arguments =
                    self[class].instance_of.as_ref().map(|(_, arguments)| Argument::flatten(arguments));
                for argument in arguments.unwrap_or_default() {
                    if let Argument::Type(inner) = argument {
                        self.associate(&inner, associated);
                    }
                }
                self[class].scope
            }
            _ => return,
        };
        associated.classes.extend(self[scope].parent.and_then(|outer| self[outer].class()));
        let namespace = self.namespace_around(scope);
        let is_inline = |outer: &ScopeId| {
            self[*outer]
                .directives
                .iter()
                .any(|directive| directive.is_inline && directive.namespace == namespace)
        };
        for namespace in self[namespace].parent.filter(is_inline).into_iter().chain([namespace]) {
            if !associated.namespaces.contains(&namespace) {
                associated.namespaces.push(namespace);
            }
        }
    }
}
