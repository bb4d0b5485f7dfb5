//! Keywords and attributes.

use super::{Result, Token, unsupported};

/// What a keyword or an attribute says of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Typedef,
    Static,
    Extern,
    Inline,
    Constexpr,
    Virtual,
    Explicit,
    Friend,
    Mutable,
    Global,
    Device,
    Host,
    Shared,
    Constant,
    Managed,
    Packed,
    /// `[[memloupe::container]]`.
    Container,
    /// `extern "C"`.
    PlainC,
    Override,
    Final,
}

/// A word of `unsigned long int` and the like.
pub fn is_number_word(word: &str) -> bool {
    matches!(word, "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned")
        || matches!(word, "wchar_t" | "char16_t" | "char32_t")
}

pub fn starts_base(word: &str) -> bool {
    is_number_word(word)
        || matches!(word, "void" | "auto" | "struct" | "class" | "union" | "enum" | "typename")
        || matches!(word, "decltype" | "typeof" | "__typeof__" | "__underlying_type")
}

pub fn flag(word: &str) -> Option<Flag> {
    Some(match word {
        "typedef" => Flag::Typedef,
        "static" => Flag::Static,
        "extern" => Flag::Extern,
        "inline" | "__inline__" | "__inline" | "__forceinline__" => Flag::Inline,
        "constexpr" => Flag::Constexpr,
        "virtual" => Flag::Virtual,
        "explicit" => Flag::Explicit,
        "friend" => Flag::Friend,
        "mutable" => Flag::Mutable,
        "__global__" => Flag::Global,
        "__device__" => Flag::Device,
        "__host__" => Flag::Host,
        "__shared__" => Flag::Shared,
        "__constant__" => Flag::Constant,
        "__managed__" => Flag::Managed,
        _ => return None,
    })
}

/// Words that change nothing in the model.
pub fn is_ignored(word: &str) -> bool {
    matches!(word, "__noinline__" | "register" | "__restrict__" | "__restrict" | "__grid_constant__")
        || matches!(word, "__extension__" | "__cdecl" | "__stdcall")
}

pub fn is_attribute(word: &str) -> bool {
    matches!(
        word,
        "__attribute__" | "__align__" | "alignas" | "__launch_bounds__" | "__maxnreg__" | "__declspec"
    )
}

/// Whether parentheses after it are its own, and no function's.
pub fn takes_parentheses(word: &str) -> bool {
    is_attribute(word) || matches!(word, "decltype" | "static_assert" | "sizeof")
}

pub fn starts_specifiers(word: &str) -> bool {
    starts_base(word)
        || flag(word).is_some()
        || is_ignored(word)
        || is_attribute(word)
        || matches!(word, "const" | "volatile" | "thread_local")
}

/// The questions about types that the compiler answers.
pub fn is_trait(word: &str) -> bool {
    matches!(word, "__is_same" | "__is_class" | "__is_enum" | "__is_union" | "__is_base_of" | "__is_empty")
        || matches!(word, "__is_constructible" | "__is_trivially_copyable" | "__has_trivial_destructor")
        || matches!(word, "__is_polymorphic" | "__is_abstract" | "__is_trivial" | "__is_convertible")
}

pub fn is_keyword(word: &str) -> bool {
    starts_specifiers(word)
        || matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "goto")
        || matches!(word, "break" | "continue" | "return" | "try" | "catch" | "throw" | "noexcept")
        || matches!(word, "new" | "delete" | "this" | "true" | "false" | "nullptr" | "operator" | "typeid")
        || matches!(word, "sizeof" | "alignof" | "static_assert" | "template" | "namespace" | "using")
        || matches!(word, "static_cast" | "const_cast" | "reinterpret_cast" | "dynamic_cast")
        || matches!(word, "public" | "protected" | "private" | "asm" | "__asm__" | "__asm" | "__int128")
}

/// Refuses the keywords of features that are not supported.
pub fn refuse_keyword(token: &Token) -> Result<()> {
    let feature = match &*token.text {
        "asm" | "__asm__" | "__asm" => "inline assembly",
        "typeid" => "run-time type names",
        "__int128" => "128-bit integers",
        "->*" | ".*" => "pointers to members",
        "concept" | "requires" => "concepts",
        "co_await" | "co_yield" | "co_return" => "coroutines",
        _ => return Ok(()),
    };
    unsupported(token.span, &format!("{feature} (`{}`)", token.text))
}
