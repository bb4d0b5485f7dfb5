//! Extracts the device code from the preprocessed program, for NVRTC.
//!
//! It works on tokens, and takes each declaration whose name the kernels lead to. What it gets wrong does not
//! compile, and the program then runs on the simulator.

mod closure;
mod item;
mod text;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use item::Item;

use crate::language::check::{Checked, Closure};
use crate::language::front::Cursor;
use crate::language::front::Kind;
use crate::language::tree::Side;
use crate::language::types::Type;
use crate::ledger::{BufferId, Home, Spans};

/// Namespaces that come from CUDA's own headers.
const CUDA_NAMESPACES: [&str; 2] = ["cooperative_groups", "cuda"];

#[derive(Debug, Default)]
pub struct DeviceSource {
    pub text: String,
    /// Each kernel's routine, and an expression that names it.
    pub kernels: Vec<(usize, String)>,
    pub symbols: Vec<(BufferId, String)>,
}

impl DeviceSource {
    pub fn extract(units: &[Cursor], checked: &Checked, spans: &Spans) -> Self {
        let kernels =
            checked.functions.iter().enumerate().filter(|(_, function)| function.side == Side::Kernel);
        let symbols = checked.globals.iter().enumerate().filter(|(_, global)| global.home == Home::Symbol);
        let mut source = Self {
            text: String::new(),
            kernels: kernels.map(|(routine, kernel)| (routine, text::spelled(&kernel.device_name))).collect(),
            symbols: symbols
                .filter_map(|(index, global)| {
                    Some((BufferId(index as u32), format!("&{}", global.full_name.as_ref()?)))
                })
                .collect(),
        };
        if !source.names().is_empty() {
            source.text = source.write(units, checked, spans);
        }
        source
    }

    /// The expressions whose symbols are wanted: the kernels, then the variables.
    pub fn names(&self) -> Vec<&str> {
        let kernels = self.kernels.iter().map(|(_, name)| &**name);
        kernels.chain(self.symbols.iter().map(|(_, name)| &**name)).collect()
    }

    fn write(&self, units: &[Cursor], checked: &Checked, spans: &Spans) -> String {
        let mut items = item::all_in(units);
        items.retain(Item::serves_device);
        let named = self.kernels.iter().flat_map(|(_, name)| name.split(text::is_separator));
        let mut words: HashSet<&str> =
            named.chain(checked.closures.values().flat_map(Closure::words)).collect();
        let chosen = needed(&items, &mut words);
        let declared: HashSet<&str> =
            chosen.iter().flat_map(|item| &item.sure_names).map(String::as_str).collect();
        let mut out = library(&words.difference(&declared).copied().collect());
        out.push_str("template <int> struct __closure;\n");
        for item in chosen {
            out.extend(item.pack.map(|pack| format!("\n#pragma pack(push, {pack})\n")));
            out.extend(item.namespaces.iter().map(|opening| format!("\n{opening} {{")));
            text::write(&item.tokens, item.has(&["__global__"]) || item.is_implied(), spans, &mut out);
            out.push_str(&"}".repeat(item.namespaces.len()));
            out.extend(item.pack.map(|_| "\n#pragma pack(pop)\n"));
        }
        for (&number, closure) in &checked.closures {
            closure.write(number, spans, &mut out);
        }
        self.check_layouts(checked, &mut out);
        out
    }

    /// Leaving out a class's constructors can change its size. The card must never be given other bytes than it expects.
    fn check_layouts(&self, checked: &Checked, out: &mut String) {
        out.push_str(
            "\ntemplate <class... T> constexpr size_t __bytes_of_all(void (*)(T...)) { return (0 + ... + sizeof(T)); }",
        );
        for (routine, name) in &self.kernels {
            let parameters = &checked.functions[*routine].parameter_types;
            if parameters.iter().any(|ty| matches!(ty, Type::Struct(_))) {
                let bytes: u64 = parameters.iter().filter_map(|ty| checked.types.bytes(ty)).sum();
                let test = format!("__bytes_of_all((decltype(+{name}))nullptr) == {bytes}");
                _ = write!(out, "\nstatic_assert({test}, \"an argument has another size in the model\");");
            }
        }
    }
}

/// The headers and definitions that NVRTC lacks, for the names that are wanted.
fn library(wanted: &HashSet<&str>) -> String {
    let is_wanted = |pattern: &str| match pattern.strip_suffix('*') {
        Some(start) => wanted.iter().any(|word| word.starts_with(start)),
        None => wanted.contains(pattern),
    };
    let entries = include_str!("../library/nvrtc.txt").lines().filter_map(|line| line.split_once(": "));
    let mut out = String::new();
    for (names, definition) in entries.filter(|(names, _)| names.split(' ').any(is_wanted)) {
        if definition.starts_with("typedef") || definition.starts_with("struct") {
            _ = writeln!(out, "#define {names} __own_{names}");
        }
        _ = writeln!(out, "{}", definition.replace("\\n", "\n"));
    }
    out
}

/// The items that `words` lead to. Adds every word in those.
fn needed<'a>(items: &'a [Item], words: &mut HashSet<&'a str>) -> Vec<&'a Item> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        item.names.iter().for_each(|name| by_name.entry(name).or_default().push(index));
    }
    let uses_cudas = |item: &Item| item.used_namespace().is_some_and(|name| CUDA_NAMESPACES.contains(&name));
    let mut queue: Vec<usize> =
        (0..items.len()).filter(|&index| items[index].is_implied() || uses_cudas(&items[index])).collect();
    queue.extend(words.iter().filter_map(|word| by_name.get(word)).flatten());
    let mut is_chosen = vec![false; items.len()];
    while let Some(index) = queue.pop() {
        if std::mem::replace(&mut is_chosen[index], true) {
            continue;
        }
        for token in items[index].tokens.iter().filter(|token| token.kind == Kind::Word) {
            if words.insert(&token.text) {
                queue.extend(by_name.get(&*token.text).into_iter().flatten());
            }
        }
    }
    let mut opened: HashSet<&str> = HashSet::new();
    let mut chosen = Vec::new();
    for (item, is_chosen) in items.iter().zip(is_chosen) {
        if is_chosen || item.used_namespace().is_some_and(|name| opened.contains(name)) {
            opened.extend(item.namespaces.iter().flat_map(|opening| opening.split(' ')));
            chosen.push(item);
        }
    }
    chosen
}
