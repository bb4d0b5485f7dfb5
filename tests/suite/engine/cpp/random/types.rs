//! Types, values of them, the conversions between them, and templates specialised on them.
//!
//! Every number is small and not negative, and no pointer is followed, so whatever compiles is defined.

use super::Generator;

pub const NUMBERS: [&str; 13] = [
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "float",
    "double",
    "int",
];
const ENUMS: [&str; 3] = ["a::Plain", "Byte", "b::Scoped"];
pub const CLASSES: [&str; 4] = ["C0", "C1", "C2", "C3"];
const LITERALS: [&str; 15] = [
    "0",
    "1",
    "2u",
    "3L",
    "4ull",
    "300",
    "1.5",
    "2.5f",
    "'c'",
    "true",
    "a::plain",
    "byte",
    "b::Scoped::one",
    "(short)5",
    "(int *)0",
];

/// The variable of a type, or the constant one.
fn variable(ty: &str, is_const: bool) -> String {
    format!("{}_{}", if is_const { "k" } else { "v" }, ty.replace([' ', ':'], ""))
}

impl Generator {
    pub fn declare_enums(&mut self) {
        self.lines.push(
            "namespace a { enum Plain { plain = 2 }; } enum Byte : unsigned char { byte = 3 };".to_owned(),
        );
        self.lines.push("namespace b { enum class Scoped { one = 1 }; }".to_owned());
        let distinct = &NUMBERS[..NUMBERS.len() - 1];
        let names: Vec<_> =
            distinct.iter().chain(&ENUMS).chain(&["void"]).map(|ty| format!("NAME({ty})")).collect();
        self.lines.push(names.join(" "));
    }

    pub fn declare_variables(&mut self) {
        for ty in NUMBERS[..NUMBERS.len() - 1].iter().chain(&ENUMS) {
            let [changing, constant] = [false, true].map(|is_const| variable(ty, is_const));
            self.lines.push(format!("{ty} {changing} = ({ty})1; const {ty} {constant} = ({ty})2;"));
        }
        for ty in CLASSES {
            self.lines.push(format!("{ty} {}; const {ty} {};", variable(ty, false), variable(ty, true)));
        }
    }

    /// A number, an enum or a class.
    pub fn simple_type(&mut self) -> &'static str {
        match self.random.u8(..10) {
            0..5 => self.pick(&NUMBERS),
            5 => self.pick(&ENUMS),
            _ => self.pick(&CLASSES),
        }
    }

    /// A type made from this one.
    pub fn decorated(&mut self, ty: &str) -> String {
        let shape =
            self.pick(&["@", "@", "@", "@", "const @ &", "const @ &", "@ &", "@ &&", "@ *", "const @ *"]);
        shape.replace('@', ty)
    }

    pub fn any_type(&mut self) -> String {
        if self.one_in(25) {
            return self.pick(&["void *", "const void *"]).to_owned();
        }
        let ty = self.simple_type();
        self.decorated(ty)
    }

    pub fn any_value(&mut self) -> String {
        let ty = self.simple_type();
        self.value_near(ty)
    }

    /// A value that most likely converts to this type, or to one made from it.
    pub fn value_near(&mut self, ty: &str) -> String {
        let is_pointer = ty.ends_with('*');
        let bare = ty.trim_start_matches("const ").trim_end_matches([' ', '&', '*']);
        let bare = match bare {
            "void" | "T" | "U" => self.simple_type(),
            _ if self.one_in(8) => self.simple_type(),
            _ if self.one_in(2) => bare,
            _ if CLASSES.contains(&bare) => self.pick(&CLASSES),
            _ => self.pick(&NUMBERS),
        };
        let named = variable(bare, self.one_in(3));
        match self.random.u8(..8) {
            _ if is_pointer != self.one_in(15) => format!("&{named}"),
            0 | 1 if !CLASSES.contains(&bare) => self.pick(&LITERALS).to_owned(),
            0..3 if CLASSES.contains(&bare) => format!("{bare}()"),
            2 => format!("static_cast<{bare}>(1)"),
            3 => format!("static_cast<{bare} &&>({})", variable(bare, false)),
            _ => named,
        }
    }

    /// A trial that initialises, casts or computes, and prints the type and the value that result.
    pub fn conversion(&mut self) -> String {
        let ty = self.any_type();
        let near = self.value_near(&ty);
        let other = self.any_value();
        let number = self.pick(&NUMBERS);
        let another = self.value_near(number);
        let expression = match self.random.u8(..10) {
            0 | 1 => return format!("{ty} x = {near}; value(x);"),
            2 => return format!("typedef {ty} T; T x(({near})); value(x);"),
            3 => return format!("{ty} x{}{{{near}}}; value(x);", self.pick(&["", " = "])),
            4 => return format!("{} x = {near}; Name<decltype(x)>::print();", self.decorated("auto")),
            5 => format!("static_cast<{ty}>({near})"),
            6 | 7 => format!("{} ? {near} : {}", self.pick(&["v_bool", "!v_bool"]), self.value_near(&ty)),
            8 => format!("{other} {} {another}", self.pick(&["+", "*", "==", "<", "&&", "|"])),
            _ => format!("{}{other}", self.pick(&["+", "!"])),
        };
        // A cast to a derived class's reference may give an object that is not there, so nothing is copied.
        format!("show({expression}); value({expression});")
    }

    fn pattern(&mut self) -> String {
        self.pick(&["@", "@", "@ *", "const @", "@ &", "const @ *", "Box<@>", "Box<@ *>"]).to_owned()
    }

    pub fn declare_specialisations(&mut self) {
        self.lines.push("template <class T> struct Box {};".to_owned());
        self.lines.push("template <class A, class B> struct Which { enum { id }; };".to_owned());
        for id in 1..7 {
            let first = self.pattern().replace('@', "T");
            let (parameters, second) = match self.random.u8(..3) {
                0 => ("class T", "T"),
                1 => ("class T", "int"),
                _ => ("class T, class U", "U"),
            };
            let mut sides = [first, self.pattern().replace('@', second)];
            self.random.shuffle(&mut sides);
            let sides = sides.join(", ");
            self.lines
                .push(format!("template <{parameters}> struct Which<{sides}> {{ enum {{ id = {id} }}; }};"));
        }
    }

    /// A trial that prints which specialisation is chosen.
    pub fn specialisation(&mut self) -> String {
        let sides = [(); 2].map(|()| self.pattern().replace('@', self.pick(&["int", "int", "long", "C0"])));
        format!("value(Which<{}>::id);", sides.join(", "))
    }
}
