//! Overloaded functions and templates, spread over namespaces, and calls of them.

use super::Generator;

const NAMES: [&str; 3] = ["f", "g", "h"];
/// How each is opened, and how it is named.
const SPACES: [(&str, &str); 7] = [
    ("", "::"),
    ("", "::"),
    ("namespace a {", "a::"),
    ("namespace a { namespace inner {", "a::inner::"),
    ("namespace b {", "b::"),
    ("namespace b { inline namespace v2 {", "b::"),
    ("namespace c {", "c::"),
];

pub struct Function {
    name: String,
    qualifier: &'static str,
    parameters: Vec<String>,
}

impl Generator {
    fn declare_in(&mut self, opening: &str, declaration: &str) {
        self.lines.push(opening.to_owned());
        self.lines.push(declaration.to_owned());
        self.lines.push("}".repeat(opening.matches('{').count()));
    }

    pub fn declare_overloads(&mut self) -> Vec<Function> {
        self.lines.push("namespace a { namespace inner {} } namespace c {}".to_owned());
        let mut functions = Vec::new();
        for id in 0..30 {
            let (opening, qualifier) = SPACES[self.random.usize(..SPACES.len())];
            if id > 5 && self.one_in(8) {
                let using = self.using(&functions);
                self.declare_in(opening, &using);
                continue;
            }
            let name = self.pick(&NAMES);
            let is_template = self.one_in(4);
            let count = if name == "h" { 2 } else { 1 };
            let parameters: Vec<_> = (0..count)
                .map(|index| {
                    if is_template && (index == 0 || self.random.bool()) {
                        self.decorated("T")
                    } else {
                        self.any_type()
                    }
                })
                .collect();
            let head = if is_template { "template <class T> " } else { "" };
            let deduced = if is_template { "Name<T>::print();" } else { "" };
            let named: Vec<_> =
                parameters.iter().zip(["x", "y"]).map(|(ty, name)| format!("{ty} {name}")).collect();
            let named = named.join(", ");
            self.declare_in(
                opening,
                &format!("{head}void {name}({named}) {{ printf(\"{name}{id} \"); {deduced} value(x); }}"),
            );
            functions.push(Function { name: name.to_owned(), qualifier, parameters });
            // It sees only what is declared so far, and from its own namespace.
            if self.one_in(4) {
                let call = self.call_of(&functions, "");
                self.declare_in(opening, &format!("void relay{id}() {{ {call} }}"));
                functions.push(Function { name: format!("relay{id}"), qualifier, parameters: Vec::new() });
            }
        }
        functions
    }

    /// They compete with the built-in operators in `conversion`'s trials.
    pub fn declare_operators(&mut self) {
        for id in 0..self.random.u8(..6) {
            let symbol = self.pick(&["+", "*", "==", "|"]);
            let own = self.pick(&["const C0 &", "const C1 &", "C2", "const C3 &", "a::Plain", "Byte"]);
            let other = self.simple_type();
            self.lines.push(format!(
                "short operator{symbol}({own}, {other}) {{ printf(\"operator{id} \"); return 1; }}"
            ));
        }
    }

    fn using(&mut self, functions: &[Function]) -> String {
        if self.random.bool() {
            return format!("using namespace {};", self.pick(&["a", "a::inner", "b", "c"]));
        }
        let function = &functions[self.random.usize(..functions.len())];
        format!("using {}{};", function.qualifier, function.name)
    }

    /// A call aimed at one of the functions, which another may win.
    fn call_of(&mut self, functions: &[Function], qualifier: &str) -> String {
        let function = &functions[self.random.usize(..functions.len())];
        let arguments: Vec<_> = function.parameters.iter().map(|ty| self.value_near(ty)).collect();
        format!("{}{}({});", qualifier.replace('@', function.qualifier), function.name, arguments.join(", "))
    }

    /// A trial that calls a function.
    pub fn call(&mut self, functions: &[Function]) -> String {
        let usings: Vec<_> = (0..self.random.u8(..3)).map(|_| self.using(functions)).collect();
        let qualifier = self.pick(&["", "@"]);
        format!("{} {}", usings.join(" "), self.call_of(functions, qualifier))
    }
}
