//! How a declaration starts: its keywords, its attributes and its base type.

use std::sync::Arc;

use super::path::Angles;
use super::{Meaning, Parser, words};
use crate::language::front::ast::{
    Base, CONVERSION, Class, ClassKey, DESTRUCTOR, Declarator, Enum, Expr, ExprKind, Flag, Path, Qualifiers,
    Specifiers, TypeName, TypeOrExpr,
};
use crate::language::front::{Kind, Name, Number, Result, problem, unsupported};
use crate::ledger::Span;

/// The type that words such as `unsigned long` name.
fn number(words: &[Name], span: Span) -> Result<Number> {
    let count = |word: &str| words.iter().filter(|own| ***own == *word).count();
    let is_unsigned = count("unsigned") > 0;
    let is_modifier = |word: &&Name| matches!(&***word, "signed" | "unsigned" | "long" | "short");
    let kinds: Vec<&str> = words.iter().filter(|word| !is_modifier(word)).map(|word| &**word).collect();
    let pick = |signed, unsigned| if is_unsigned { unsigned } else { signed };
    Ok(match (&kinds[..], count("short"), count("long")) {
        (["bool"], 0, 0) => Number::Bool,
        (["wchar_t"], 0, 0) => Number::WideChar,
        (["char16_t"], 0, 0) => Number::Char16,
        (["char32_t"], 0, 0) => Number::Char32,
        (["float"], 0, 0) if words.len() == 1 => Number::Float,
        (["double"], 0, 0) if words.len() == 1 => Number::Double,
        (["double"], 0, 1) => return unsupported(span, "`long double`"),
        (["char"], 0, 0) if words.len() == 1 => Number::Char,
        (["char"], 0, 0) => pick(Number::SignedChar, Number::UnsignedChar),
        ([] | ["int"], 1, 0) => pick(Number::Short, Number::UnsignedShort),
        ([] | ["int"], 0, 0) => pick(Number::Int, Number::Unsigned),
        ([] | ["int"], 0, 1) => pick(Number::Long, Number::UnsignedLong),
        ([] | ["int"], 0, 2) => pick(Number::LongLong, Number::UnsignedLongLong),
        _ => return problem(span, format!("`{}` is not a type.", words.join(" "))),
    })
}

/// Whether it names a function that is written with no result type.
fn names_special_member(path: &Path, own_class: Option<&Name>) -> bool {
    let class = path.outer.last().map(|outer| &outer.name).or(own_class);
    class == Some(&path.last.name) || [DESTRUCTOR, CONVERSION].contains(&&*path.last.name)
}

impl Parser<'_> {
    pub fn starts_type(&mut self) -> Result<bool> {
        let token = self.cursor.peek();
        if token.kind == Kind::Word && words::starts_specifiers(&token.text) && !self.starts_decltype_path() {
            return Ok(true);
        }
        Ok(matches!(self.next_meaning()?, Meaning::Type | Meaning::TypeTemplate))
    }

    /// The meaning of the name that comes next. Anything else is a value.
    pub(super) fn next_meaning(&mut self) -> Result<Meaning> {
        if !self.starts_path() || self.is("operator") || words::is_trait(&self.cursor.peek().text) {
            return Ok(Meaning::Value);
        }
        match self.look(|parser| parser.path(Angles::ByMeaning))? {
            Some(path) => self.meaning(&path),
            None => Ok(Meaning::Value),
        }
    }

    /// What the declarators of one declaration share. `own_class` is the class whose members are being read.
    pub fn specifiers(&mut self, own_class: Option<&Name>) -> Result<Declarator> {
        let span = self.cursor.span();
        let mut specifiers = Specifiers::default();
        let mut ty = TypeName::plain(Base::Missing, span);
        let mut number_words = Vec::new();
        loop {
            self.attributes(&mut specifiers)?;
            ty.qualifiers = ty.qualifiers.with(self.qualifiers());
            let word = self.cursor.peek().text.clone();
            let has_base = !matches!(ty.base, Base::Missing);
            if let Some(flag) = words::flag(&word) {
                self.cursor.advance();
                specifiers.set(flag);
                if flag == Flag::Extern && self.cursor.peek().kind == Kind::Text {
                    if self.is("\"C\"") {
                        specifiers.set(Flag::PlainC);
                    }
                    self.cursor.advance();
                }
            } else if self.eat("thread_local") {
                // There is one host thread.
                specifiers.set(Flag::Static);
            } else if words::is_number_word(&word) && !has_base {
                self.cursor.advance();
                number_words.push(word);
            } else if words::is_attribute(&word) {
            } else if has_base || !number_words.is_empty() {
                break;
            } else {
                ty.base = self.base(own_class)?;
                if matches!(ty.base, Base::Missing) {
                    break;
                }
            }
        }
        if !number_words.is_empty() {
            ty.base = Base::Number(number(&number_words, span)?);
        }
        Ok(Declarator { name: None, bindings: Vec::new(), ty, specifiers, is_pack: false, span })
    }

    pub(super) fn qualifiers(&mut self) -> Qualifiers {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            match &*self.cursor.peek().text {
                "const" => qualifiers.is_const = true,
                "volatile" => qualifiers.is_volatile = true,
                word if words::is_ignored(word) => {}
                _ => return qualifiers,
            }
            self.cursor.advance();
        }
    }

    /// The one word or name before the parentheses of `T(…)`.
    pub(super) fn simple_type(&mut self) -> Result<TypeName> {
        let span = self.cursor.span();
        let mut number_words = Vec::new();
        while words::is_number_word(&self.cursor.peek().text) {
            number_words.push(self.cursor.peek().text.clone());
            self.cursor.advance();
        }
        let base = if number_words.is_empty() {
            self.base(None)?
        } else {
            Base::Number(number(&number_words, span)?)
        };
        if matches!(base, Base::Missing) {
            return self.cursor.expected("a value");
        }
        Ok(TypeName::plain(base, span))
    }

    fn base(&mut self, own_class: Option<&Name>) -> Result<Base> {
        if self.starts_path() || self.is("~") {
            return self.named_base(own_class);
        }
        let word = self.cursor.peek().text.clone();
        if !words::starts_base(&word) {
            return Ok(Base::Missing);
        }
        self.cursor.advance();
        Ok(match &*word {
            "void" => Base::Void,
            "auto" => Base::Auto,
            "typename" => Base::Named(Arc::new(self.declared_path()?)),
            "struct" => self.class(ClassKey::Struct)?,
            "class" => self.class(ClassKey::Class)?,
            "union" => self.class(ClassKey::Union)?,
            "enum" => self.enumeration()?,
            "__underlying_type" => Base::Underlying(Arc::new(self.enclosed(Self::type_name)?)),
            _ if self.cursor.ahead(1).is("auto") => {
                self.cursor.skip();
                Base::DecltypeAuto
            }
            _ => Base::Decltype(Arc::new(self.enclosed(Self::expression)?)),
        })
    }

    fn named_base(&mut self, own_class: Option<&Name>) -> Result<Base> {
        let start = self.cursor.at;
        let path = self.declared_path()?;
        let opens_parameters = self.is("(") && !self.cursor.ahead(1).is_any(&["*", "&"]);
        let is_main = path.word().is_some_and(|word| &**word == "main");
        if opens_parameters && (names_special_member(&path, own_class) || is_main) {
            self.cursor.at = start;
            return Ok(Base::Missing);
        }
        if self.meaning(&path)? == Meaning::Value {
            return problem(path.span, format!("`{}` is not a type.", path.spell()));
        }
        Ok(Base::Named(Arc::new(path)))
    }

    fn class(&mut self, key: ClassKey) -> Result<Base> {
        let span = self.cursor.previous().span;
        let mut attributes = Specifiers::default();
        self.attributes(&mut attributes)?;
        let name = self.starts_path().then(|| self.declared_path()).transpose()?;
        if self.cursor.ahead(1).is_any(&["{", ":"]) && self.eat("final") {
            attributes.set(Flag::Final);
        }
        let pack = self.cursor.pack();
        let body = self.cursor.is_any(&["{", ":"]).then(|| self.cursor.clone());
        if body.is_some() {
            self.cursor.skip_to(&["{", ";"]);
            self.skip_braces()?;
            self.attributes(&mut attributes)?;
            if words::starts_base(&self.cursor.peek().text) || self.cursor.is_any(&["template", "__global__"])
            {
                return self.cursor.expected("`;`");
            }
        } else if name.is_none() {
            return self.cursor.expected("a name or `{`");
        }
        Ok(Base::Class(Arc::new(Class { key, name, attributes, body, pack, span })))
    }

    fn enumeration(&mut self) -> Result<Base> {
        let span = self.cursor.previous().span;
        let is_scoped = self.eat("class") || self.eat("struct");
        self.attributes(&mut Specifiers::default())?;
        let name = self.starts_path().then(|| self.declared_path()).transpose()?;
        let has_type = self.is(":") && self.cursor.ahead(1).kind != Kind::Number && self.eat(":");
        let underlying = has_type.then(|| self.specifiers(None)).transpose()?.map(|start| start.ty);
        let body = self.is("{").then(|| self.cursor.clone());
        if body.is_some() || name.is_none() {
            self.skip_braces()?;
        }
        Ok(Base::Enum(Arc::new(Enum { name, is_scoped, underlying, body, span })))
    }

    pub(super) fn skip_braces(&mut self) -> Result<()> {
        if !self.is("{") {
            return self.cursor.expected("`{`");
        }
        self.cursor.skip();
        Ok(())
    }

    pub fn attributes(&mut self, specifiers: &mut Specifiers) -> Result<()> {
        loop {
            if self.is("[") && self.cursor.ahead(1).is("[") {
                if self.cursor.group().iter().any(|token| token.is("no_unique_address")) {
                    return unsupported(self.cursor.span(), "the attribute `no_unique_address`");
                }
                if self.cursor.group().iter().any(|token| token.is("memloupe")) {
                    specifiers.set(Flag::Container);
                }
                self.cursor.skip();
                continue;
            }
            let word = self.cursor.peek().text.clone();
            if !words::is_attribute(&word) {
                return Ok(());
            }
            self.cursor.advance();
            match &*word {
                "__attribute__" => self.enclosed(|parser| {
                    parser.expect("(")?;
                    parser.list(")", |parser| parser.gnu_attribute(specifiers)).map(drop)
                })?,
                "__launch_bounds__" => {
                    specifiers.most_threads = self.arguments()?.into_iter().next().map(Arc::new);
                }
                "alignas" | "__align__" => self.alignment(specifiers)?,
                _ => self.cursor.skip(),
            }
        }
    }

    fn alignment(&mut self, specifiers: &mut Specifiers) -> Result<()> {
        let span = self.cursor.span();
        specifiers.align = Some(Arc::new(match self.enclosed(Self::type_or_expression)? {
            TypeOrExpr::Expr(bytes) => bytes,
            ty @ TypeOrExpr::Type(_) => Expr { kind: ExprKind::AlignOf(Box::new(ty)), span },
        }));
        Ok(())
    }

    fn gnu_attribute(&mut self, specifiers: &mut Specifiers) -> Result<()> {
        let token = self.cursor.peek().clone();
        self.cursor.advance();
        match token.text.trim_matches('_') {
            "packed" => specifiers.set(Flag::Packed),
            "aligned" if self.is("(") => self.alignment(specifiers)?,
            "aligned" => {
                let kind = ExprKind::Number(Number::Int, 16);
                specifiers.align = Some(Arc::new(Expr { kind, span: token.span }));
            }
            name @ ("vector_size" | "constructor" | "destructor" | "cleanup" | "mode" | "alias") => {
                return unsupported(token.span, &format!("the attribute `{name}`"));
            }
            _ => self.cursor.skip_to(&[","]),
        }
        Ok(())
    }
}
