//! What a mangled name tells: a name for people, and which of a kernel's parameters are pointers.

use cpp_demangle::{DemangleOptions, Symbol};

use crate::memory::Element;

const MOST_NAME_CHARS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// To numbers of this type, if the canvas has it.
    Pointer(Option<Element>),
    Number,
    /// A struct, or whatever a kernel with a plain C name takes.
    Unknown,
}

fn demangled(name: &str, options: DemangleOptions) -> Option<String> {
    Symbol::new(name.strip_prefix("_Z").map(|_| name)?)
        .ok()?
        .demangle_with_options(&options.no_return_type())
        .ok()
}

/// Without parameters and template arguments.
pub fn short_name(name: &str) -> String {
    let Some(full) = demangled(name, DemangleOptions::new().no_params()) else {
        return name.chars().take(MOST_NAME_CHARS).collect();
    };
    let full = full.replace("(anonymous namespace)::", "");
    let mut depth = 0;
    let is_outside = |letter: &char| {
        let was_outside = depth == 0;
        depth += i32::from(*letter == '<') - i32::from(*letter == '>');
        was_outside && depth == 0
    };
    // The function's own name comes last, after its namespaces.
    let letters: Vec<char> = full.chars().filter(is_outside).collect();
    letters[letters.len().saturating_sub(MOST_NAME_CHARS)..].iter().collect()
}

/// Empty when the name does not tell.
pub fn parameters(name: &str) -> Vec<Parameter> {
    let full = demangled(name, DemangleOptions::new()).unwrap_or_default();
    let Some(list) = full.strip_suffix(')') else { return Vec::new() };
    let mut parameters = Vec::new();
    let mut depth = 0;
    let mut end = list.len();
    for (at, letter) in list.char_indices().rev() {
        match letter {
            '(' | ',' if depth == 0 => {
                parameters.insert(0, parameter(list[at + 1..end].trim()));
                end = at;
                if letter == '(' {
                    return parameters;
                }
            }
            ')' | '>' | '}' => depth += 1,
            '(' | '<' | '{' => depth -= 1,
            _ => {}
        }
    }
    Vec::new()
}

fn parameter(spelling: &str) -> Parameter {
    const NUMBER_WORDS: [&str; 9] =
        ["unsigned", "signed", "char", "short", "int", "long", "float", "double", "bool"];
    if let Some(pointee) = spelling.strip_suffix(['*', '&']) {
        Parameter::Pointer(element(pointee.trim_end_matches(" const")))
    } else if spelling.split(' ').all(|word| NUMBER_WORDS.contains(&word)) {
        Parameter::Number
    } else {
        Parameter::Unknown
    }
}

/// A plain `char` tells nothing: it is how kernels step by a pitch.
fn element(spelling: &str) -> Option<Element> {
    Some(match spelling {
        "unsigned char" | "bool" => Element::U8,
        "signed char" => Element::I8,
        "uchar3" => Element::Rgb8,
        "uchar4" => Element::Rgba8,
        "unsigned short" => Element::U16,
        "short" => Element::I16,
        "unsigned int" => Element::U32,
        "int" => Element::I32,
        "unsigned long" | "unsigned long long" => Element::U64,
        "long" | "long long" => Element::I64,
        "__half" => Element::F16,
        "__nv_bfloat16" => Element::BF16,
        "float" => Element::F32,
        "double" => Element::F64,
        "float4" => Element::Float4,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::Parameter::{Number, Pointer, Unknown};
    use super::*;

    #[test]
    fn a_signature_tells_pointers_from_numbers() {
        assert_eq!(
            parameters("_Z4markPKiPim"),
            [Pointer(Some(Element::I32)), Pointer(Some(Element::I32)), Number]
        );
        assert_eq!(parameters("_Z4blurPKhPc"), [Pointer(Some(Element::U8)), Pointer(None)]);
        assert_eq!(parameters("_Z4fill4PairIiPfEPd"), [Unknown, Pointer(Some(Element::F64))]);
        assert_eq!(parameters("_Z5scaleIfEvPT_S0_"), [Pointer(Some(Element::F32)), Number]);
        assert_eq!(parameters("plain_c"), []);
        assert_eq!(["_ZN2at5scaleIfEEvPT_", "plain_c", "i"].map(short_name), ["at::scale", "plain_c", "i"]);
    }
}
