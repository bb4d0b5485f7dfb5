//! Classes that print each step of their objects' lives.

use super::Generator;
use super::types::{CLASSES, NUMBERS};

impl Generator {
    pub fn declare_classes(&mut self) {
        self.declare_enums();
        for (index, name) in CLASSES.into_iter().enumerate() {
            let space = self.pick(&["a", "b", "c"]);
            let earlier = &CLASSES[..index];
            let base = if index > 0 && !self.one_in(3) {
                format!(" : {}", self.pick(earlier))
            } else {
                String::new()
            };
            self.lines.push(format!("namespace {space} {{ struct {name}{base} {{"));
            if index > 0 && self.one_in(4) {
                let member = self.pick(earlier);
                self.lines.push(format!("{member} part;"));
            }
            self.lines.push(format!("{name}() {{ printf(\"{name}() \"); }}"));
            self.declare_conversions(name, earlier);
            self.declare_copying(name);
            let mark = self.pick(&["", "virtual "]);
            if !self.one_in(4) {
                self.lines.push(format!("{mark}~{name}() {{ printf(\"~{name} \"); }}"));
            }
            if index == 0 || self.random.bool() {
                let constness = self.pick(&["", "const", "const"]);
                self.lines.push(format!("{mark}void say() {constness} {{ printf(\"{name}::say \"); }}"));
            }
            self.lines.push(format!("}}; }} using {space}::{name}; NAME({name})"));
        }
    }

    fn declare_conversions(&mut self, name: &str, earlier: &[&'static str]) {
        for _ in 0..self.random.u8(..4) {
            let explicit = self.pick(&["", "", "", "explicit "]);
            let is_class = !earlier.is_empty() && self.one_in(3);
            let other = self.pick(if is_class { earlier } else { &NUMBERS });
            let line = if self.random.bool() {
                let parameter = if is_class { format!("const {other} &") } else { other.to_owned() };
                format!("{explicit}{name}({parameter}) {{ printf(\"{name}({other}) \"); }}")
            } else {
                let constness = self.pick(&["", "const", "const"]);
                let result = if is_class { "{}" } else { "1" };
                let body = format!("printf(\"{name}>{other} \"); return {result};");
                format!("{explicit}operator {other}() {constness} {{ {body} }}")
            };
            self.lines.push(line);
        }
    }

    /// Each of the four is the class's own, defaulted, deleted or left to the compiler.
    fn declare_copying(&mut self, name: &str) {
        if self.one_in(4) {
            return;
        }
        let members = [
            ("copy", format!("{name}(const {name} &)"), ""),
            ("move", format!("{name}({name} &&)"), ""),
            ("=copy", format!("{name} &operator=(const {name} &)"), "return *this;"),
            ("=move", format!("{name} &operator=({name} &&)"), "return *this;"),
        ];
        for (what, head, result) in members {
            match self.random.u8(..20) {
                0 => self.lines.push(format!("{head} = delete;")),
                1..4 => self.lines.push(format!("{head} = default;")),
                4..8 => {}
                _ => self.lines.push(format!("{head} {{ printf(\"{what}{name} \"); {result} }}")),
            }
        }
    }
}
