//! Statements in which objects are made, passed, returned, captured, thrown and left behind.

use super::Generator;
use super::types::CLASSES;

impl Generator {
    /// For each class, functions that give one and take one.
    pub fn declare_makers(&mut self) {
        for class in CLASSES {
            let body = self.pick(&[
                "return @();",
                "return {};",
                "@ x; return x;",
                "@ x; if (v_bool) return x; return x;",
                "@ x, y; if (v_bool) return x; return y;",
                "@ x; if (!v_bool) return @(); return x;",
                "@ x, y; return v_bool ? x : y;",
                "const @ x; return x;",
                "return v_@;",
                "C3 x; return x;",
            ]);
            for line in [
                format!("@ make_@() {{ {body} }}"),
                "@ pass_@(@ x) { return x; }".to_owned(),
                "int take_@(@, const @ & = @()) { printf(\"take \"); return 1; }".to_owned(),
            ] {
                self.lines.push(line.replace('@', class));
            }
        }
    }

    /// An expression of a class's type.
    fn object(&mut self, class: &str, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 5 } else { 9 }) {
            0 | 1 => format!("{class}()"),
            2 => format!("make_{class}()"),
            3 => format!("v_{class}"),
            4 => format!("static_cast<{class} &&>(v_{class})"),
            5 => format!("pass_{class}({})", self.object(class, depth - 1)),
            6 => {
                let [yes, no] = [(); 2].map(|()| self.object(class, depth - 1));
                format!("({} ? {yes} : {no})", self.pick(&["v_bool", "!v_bool"]))
            }
            7 => format!("({}, {})", self.number(depth - 1), self.object(class, depth - 1)),
            _ => format!("{class}({})", self.object(class, depth - 1)),
        }
    }

    /// An expression that makes objects on its way to a number, or throws.
    fn number(&mut self, depth: u8) -> String {
        let class = self.pick(&CLASSES);
        match self.random.u8(..8) {
            0 => "fail()".to_owned(),
            1 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.number(depth - 1),
                    self.pick(&["&&", "||"]),
                    self.number(depth - 1)
                )
            }
            _ => format!("take_{class}({})", self.object(class, depth)),
        }
    }

    pub fn block(&mut self, depth: u8) -> String {
        let statements: Vec<_> =
            (0..self.random.u8(1..3)).map(|index| self.statement(depth, index)).collect();
        format!("{{ {} }}", statements.join(" "))
    }

    /// `index` keeps the names in one block apart.
    fn statement(&mut self, depth: u8, index: u8) -> String {
        let class = self.pick(&CLASSES);
        let object = self.object(class, 2);
        let name = format!("x{depth}{index}");
        match self.random.u8(..if depth == 0 { 10 } else { 15 }) {
            0 => format!("{class} {name} = {object};"),
            1 => {
                format!("{} {name} = {object}; printf(\"bound \");", self.pick(&["auto &&", "const auto &"]))
            }
            2 => format!("{class} {name}; {name} = {object};"),
            3 => format!("{class} {name}[2] = {{{object}}};"),
            4 => format!("(void){};", self.number(2)),
            5 => format!("delete new {class}({object});"),
            6 => format!("{class} {name}; {} &base{index} = {name}; base{index}.say();", self.pick(&CLASSES)),
            7 => format!("{class} {name}; [{}]() {{ return {name}; }}();", self.pick(&["=", "&"])),
            8 => format!(
                "struct S{index} {{ {class} a; int b; {class} c; }} {name} = {{{object}, {}}};",
                self.number(0)
            ),
            9 => format!("static {class} {name} = {object};"),
            10 => format!("if ({}) {} else {}", self.number(1), self.block(depth - 1), self.block(depth - 1)),
            11 => {
                let jump = self.pick(&["break", "continue"]);
                format!(
                    "for (int i = 0; i < 2; i++) {{ {class} {name}; if (i) {jump}; {} }}",
                    self.block(depth - 1)
                )
            }
            12 => format!("try {} catch (int) {}", self.block(depth - 1), self.block(depth - 1)),
            13 => {
                let caught = self.pick(&["@", "@ &", "const @ &"]).replace('@', self.pick(&CLASSES));
                let handler = self.block(depth - 1);
                format!(
                    "try {{ throw {object}; }} catch ({caught}) {handler} catch (...) {{ printf(\"other \"); }}"
                )
            }
            _ => format!("{class} {name}; {}", self.block(depth - 1)),
        }
    }
}
