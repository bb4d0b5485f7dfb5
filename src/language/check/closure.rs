//! What is kept of a lambda that the host makes for a kernel, so that it can be written out for NVRTC.

use std::collections::HashMap;

use crate::language::front::{Name, Token};

#[derive(Clone, Default)]
pub struct Closure {
    /// Each capture's type and name, in the order of the layout.
    pub members: Vec<(String, Name)>,
    pub is_mutable: bool,
    /// Declarations for the other names that it takes from the function around it.
    pub surroundings: Vec<String>,
    /// What to write for the names that no declaration can bring into sight, such as methods.
    pub renamed: HashMap<Name, String>,
    /// From after the captures to the end of the body.
    pub tokens: Vec<Token>,
}

impl Closure {
    /// The member that holds `this` or `*this`, and the variable that stands for `this`.
    pub const OBJECT: &str = "__object";
    pub const THIS: &str = "__this";

    pub fn type_name(number: usize) -> String {
        format!("__closure<{number}>")
    }
}
