//! The kernels of a program that has no `main` to launch them.

use serde::{Deserialize, Serialize};

use super::SourceLine;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kernel {
    /// With its namespaces and, for a template, its parameters: `ops::scale<T>`.
    pub name: String,
    pub line: SourceLine,
    pub parameters: Vec<KernelParameter>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct KernelParameter {
    pub name: String,
    pub type_name: String,
    pub is_pointer: bool,
}

impl Kernel {
    /// Whether a user who typed `name` may mean this one. Its namespaces may be left out.
    pub fn is_called(&self, name: &str) -> bool {
        let [own, given] = [&self.name, name].map(|name| name.split('<').next().unwrap_or_default().trim());
        own.strip_suffix(given.trim_start_matches("::"))
            .is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    }
}
