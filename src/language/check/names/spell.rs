//! The names of types and functions, for messages and for linking.

use crate::language::check::Closure;
use crate::language::check::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Short,
    /// With every namespace and class around it.
    Full,
    /// The same, and different for things of which each unit has its own.
    Unique,
}

impl Checker {
    pub fn spell(&self, ty: &Ty) -> String {
        self.spell_around(ty, "", Style::Short)
    }

    pub fn spell_fully(&self, ty: &Ty) -> String {
        self.spell_around(ty, "", Style::Full)
    }

    /// The same in every unit for one type, and different for any other.
    pub fn spell_uniquely(&self, ty: &Ty) -> String {
        self.spell_around(ty, "", Style::Unique)
    }

    pub fn quoted(&self, ty: &Ty) -> String {
        format!("`{}`", self.spell(ty))
    }

    /// C's inside-out spelling of `ty` around `inner`.
    fn spell_around(&self, ty: &Ty, inner: &str, style: Style) -> String {
        let grouped = || if inner.starts_with(['*', '&']) { format!("({inner})") } else { inner.to_owned() };
        let qualifiers = spell_qualifiers(ty.qualifiers);
        let base = match &ty.form {
            Form::Void => "void".to_owned(),
            Form::Null => "decltype(nullptr)".to_owned(),
            Form::Undeduced => "auto".to_owned(),
            Form::Number(number) => number.name().to_owned(),
            &Form::Enum(id) => self.spell_in(self[self[id].scope].parent, &self[id].name, id.0, style),
            &Form::Class(class) => self.spell_class(class, style),
            Form::Pointer(target) => {
                return self.spell_around(target, format!("*{qualifiers}{inner}").trim_end(), style);
            }
            Form::Reference(target, Reference::Lvalue) => {
                return self.spell_around(target, &format!("&{inner}"), style);
            }
            Form::Reference(target, Reference::Rvalue) => {
                return self.spell_around(target, &format!("&&{inner}"), style);
            }
            Form::Array(element, Length::Fixed(length)) => {
                return self.spell_around(element, &format!("{}[{length}]", grouped()), style);
            }
            Form::Array(element, _) => return self.spell_around(element, &format!("{}[]", grouped()), style),
            Form::Function(signature) => {
                let parameters = self.spell_parameters(signature, style);
                return self.spell_around(&signature.result, &format!("{}{parameters}", grouped()), style);
            }
        };
        let gap = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{base}{gap}{inner}")
    }

    fn spell_parameters(&self, signature: &Signature, style: Style) -> String {
        let types = signature.parameters.iter().map(|ty| self.spell_around(ty, "", style));
        let list: Vec<_> = types.chain(signature.variadic.then(|| "...".to_owned())).collect();
        let reference =
            signature.reference.map_or("", |kind| if kind == Reference::Lvalue { "&" } else { "&&" });
        format!("({}) {}{reference}", list.join(", "), spell_qualifiers(signature.qualifiers))
            .trim_end()
            .to_owned()
    }

    fn spell_class(&self, class: ClassId, style: Style) -> String {
        let own = &self[class];
        if style == Style::Short {
            return self.out.types.0[class.0].name.clone();
        }
        if style == Style::Full && own.captured.is_some() {
            return Closure::type_name(class.0);
        }
        let name = self.spell_in(self[own.scope].parent, &own.name, class.0, style);
        name + &own
            .instance_of
            .as_ref()
            .map_or_else(String::new, |(_, arguments)| self.angled(arguments, style))
    }

    /// `number` tells apart things that have no name.
    fn spell_in(&self, scope: Option<ScopeId>, name: &str, number: usize, style: Style) -> String {
        match (scope, style) {
            (Some(scope), Style::Unique) if name.is_empty() => {
                format!("{}#{number}", self.prefix(scope, style))
            }
            (Some(scope), Style::Full | Style::Unique) => format!("{}{name}", self.prefix(scope, style)),
            _ if name.is_empty() => "enum".to_owned(),
            _ => name.to_owned(),
        }
    }

    /// What stands before the name of something in `scope`.
    fn prefix(&self, scope: ScopeId, style: Style) -> String {
        let Some(parent) = self[scope].parent else { return String::new() };
        match &self[scope].kind {
            &ScopeKind::Class(class) => self.spell_class(class, style) + "::",
            ScopeKind::Namespace { name, .. } if !name.is_empty() => {
                format!("{}{name}::", self.prefix(parent, style))
            }
            ScopeKind::Namespace { .. } | ScopeKind::Function(_) | ScopeKind::Block
                if style == Style::Unique =>
            {
                format!("#{}::", scope.0)
            }
            ScopeKind::Function(_) | ScopeKind::Block => String::new(),
            _ => self.prefix(parent, style),
        }
    }

    pub fn qualified_name(&self, scope: ScopeId, name: &str) -> String {
        self.prefix(scope, Style::Full) + name
    }

    pub fn unique_name(&self, scope: ScopeId, name: &str) -> String {
        self.prefix(scope, Style::Unique) + name
    }

    fn angled(&self, arguments: &[Argument], style: Style) -> String {
        let spell = |argument: Argument| match argument {
            Argument::Type(ty) => self.spell_around(&ty, "", style),
            Argument::Number(ty, bits) => {
                let number = self.scalar_of(&ty).show(bits);
                let is_cast = style != Style::Short && ty.is_enum();
                if is_cast { format!("({}){number}", self.spell_around(&ty, "", style)) } else { number }
            }
            Argument::Function(id) => self.spell_function(id, style),
            Argument::Template(id) => self.spell_in(Some(self[id].home), &self[id].name, id.0, style),
            Argument::Pack(_) => String::new(),
        };
        format!("<{}>", Argument::flatten(arguments).into_iter().map(spell).collect::<Vec<_>>().join(", "))
    }

    pub fn instance_name(&self, template: &str, arguments: &[Argument]) -> String {
        format!("{template}{}", self.angled(arguments, Style::Short))
    }

    fn spell_function(&self, id: FunctionId, style: Style) -> String {
        let function = &self[id];
        let name = match (function.kind, function.owner) {
            (_, Some(class)) if self[class].captured.is_some() && style == Style::Short => {
                return "lambda".to_owned();
            }
            (FunctionKind::Destructor, Some(class)) => format!("~{}", self[class].name),
            (FunctionKind::Conversion, _) => {
                format!("operator {}", self.spell_around(&function.signature.result, "", style))
            }
            _ => function.name.to_string(),
        };
        let prefix = match (style, function.owner) {
            (Style::Short, Some(class)) => self.spell_class(class, style) + "::",
            (Style::Short, None) => String::new(),
            _ => self.prefix(function.home, style),
        };
        let arguments = function.instance_of.as_ref().map(|(_, arguments)| self.angled(arguments, style));
        format!("{prefix}{name}{}", arguments.unwrap_or_default())
    }

    /// As the views show it.
    pub fn function_name(&self, id: FunctionId) -> String {
        self.spell_function(id, Style::Short)
    }

    /// With its parameters, to tell it from its overloads.
    pub fn quoted_function(&self, id: FunctionId) -> String {
        let parameters = if self[id].is_template {
            "<…>".to_owned()
        } else {
            self.spell_parameters(&self[id].signature, Style::Short)
        };
        let is_nested = self[id].owner.is_none() && !self[self[id].home].is_library;
        let namespaces = if is_nested { self.prefix(self[id].home, Style::Full) } else { String::new() };
        format!("`{namespaces}{}{parameters}`", self.function_name(id))
    }

    /// As g++ spells `__PRETTY_FUNCTION__`, for plain cases.
    pub fn pretty_function(&self, id: FunctionId) -> String {
        let signature = &self[id].signature;
        let name = self.spell_function(id, Style::Full) + &self.spell_parameters(signature, Style::Full);
        let has_result = !matches!(self[id].kind, FunctionKind::Constructor | FunctionKind::Destructor);
        let whole = if has_result { format!("{} {name}", self.spell_fully(&signature.result)) } else { name };
        whole.replace(" *", "*").replace(" &", "&")
    }

    /// An expression that names it in the device's source, even among overloads.
    pub fn device_name(&self, id: FunctionId) -> String {
        let name = self.spell_function(id, Style::Full);
        if self.functions_in(self[id].home, &self[id].name, u32::MAX).len() < 2 {
            return name;
        }
        format!("(void (*){}){name}", self.spell_parameters(&self[id].signature, Style::Full))
    }

    /// The same for every unit's declaration of one function. `None` if other units cannot name it.
    pub fn link_name(&self, id: FunctionId) -> Option<String> {
        let function = &self[id];
        if function.has(Flag::Static) && function.owner.is_none() || self[function.home].is_library {
            return None;
        }
        if function.has(Flag::PlainC) {
            return Some(format!(
                "{}{}",
                function.name,
                self.spell_parameters(&function.signature, Style::Unique)
            ));
        }
        Some(
            self.spell_function(id, Style::Unique)
                + &self.spell_parameters(&function.signature, Style::Unique),
        )
    }
}

fn spell_qualifiers(qualifiers: Qualifiers) -> &'static str {
    match (qualifiers.is_const, qualifiers.is_volatile) {
        (true, true) => "const volatile ",
        (true, false) => "const ",
        (false, true) => "volatile ",
        (false, false) => "",
    }
}
