//! Seeded random C programs print the same here as under gcc.
//!
//! `MEMLOUPE_RANDOM_PROGRAMS` sets how many. Expressions have no side effects, divisors are positive and
//! shifts are in range; signed overflow wraps, as `-fwrapv` makes it.

use std::process::Command;

use fastrand::Rng;
use memloupe::program::ProgramSource;

use crate::support::command::run;
use crate::support::number_from_environment;

const TYPES: [&str; 10] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "_Bool",
];
const OPERATORS: [&str; 14] = ["+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"];
const VARIABLES: usize = 6;

struct Generator {
    random: Rng,
    /// Functions that may be called: those defined so far.
    functions: usize,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn number(&mut self) -> String {
        let value = self.random.u64(..) >> self.random.choice([1, 32, 33, 48, 56, 60, 62]).unwrap();
        let suffix = self.pick(&["", "", "u", "l", "ul"]);
        if self.random.bool() { format!("{value}{suffix}") } else { format!("{value:#x}{suffix}") }
    }

    fn place(&mut self, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 4 } else { 8 }) {
            0 | 1 => format!("v{}", self.random.usize(..VARIABLES)),
            2 => format!("g{}", self.random.usize(..VARIABLES)),
            3 => format!(
                "{}m{}",
                self.pick(&["s.", "p->", "(*pp)->", "t[1]."]),
                self.random.usize(..VARIABLES)
            ),
            4 => format!("a[{} & 1][(unsigned){} % 3]", self.value(depth - 1), self.value(depth - 1)),
            5 => format!("(*(*(a + 1) + ({} & 1)))", self.value(depth - 1)),
            6 => format!("u.bytes[{} & 7]", self.value(depth - 1)),
            _ => "u.whole".to_owned(),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.random.u8(..4) == 0 { self.number() } else { self.place(0) };
        }
        let (a, b) = (self.value(depth - 1), self.value(depth - 1));
        match self.random.u8(..13) {
            0 => format!("({}{a})", self.pick(&["- ", "~", "!", "+ "])),
            1 => format!("(({}){a})", self.pick(&TYPES)),
            2 => format!("({a} {} (({b} & 1023) + 1))", self.pick(&["/", "%"])),
            3 => format!("({a} {} ({b} & 31))", self.pick(&["<<", ">>"])),
            4 => format!("({} ? {a} : {b})", self.value(depth - 1)),
            5 => format!(
                "((long)(({})(short){a} * 0.37f {} (unsigned char){b}))",
                self.pick(&["float", "double"]),
                self.pick(&["+", "-", "*"])
            ),
            6 => format!("(sizeof({a} + {b}) + MIX({a}, 3))"),
            7 => self.place(depth),
            8 => format!("({a} {} {b} {} {})", self.pick(&OPERATORS), self.pick(&OPERATORS), self.value(0)),
            _ => format!("({a} {} {b})", self.pick(&OPERATORS)),
        }
    }

    fn statements(&mut self, depth: u32, count: usize) -> String {
        (0..count).map(|_| self.statement(depth)).collect::<Vec<_>>().join("\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let (place, value) = (self.place(2), self.value(3));
        match self.random.u8(..if depth == 0 { 7 } else { 12 }) {
            0 | 1 => format!("{place} = {value};"),
            2 => format!("{place} {}= {value};", self.pick(&["+", "-", "*", "&", "|", "^"])),
            3 => format!("{place}{};", self.pick(&["++", "--", " >>= 3", " /= 7"])),
            4 => format!("t[{value} & 1] = s; p = &t[{} & 1];", self.value(1)),
            5 if self.functions > 0 => {
                format!("s = f{}(t[0], {value});", self.random.usize(..self.functions))
            }
            5 | 6 => format!(
                "printf(\"%{} %g\\n\", (long){value}, (double){place});",
                self.pick(&["ld", "lx", "+9ld", "-22lu", "#lo"])
            ),
            7 | 8 => format!(
                "if ({value}) {{\n{}\n}} else {{\n{}\n}}",
                self.statements(depth - 1, 2),
                self.statements(depth - 1, 1)
            ),
            9 => format!(
                "for (int i = 0; i < 3; i++) {{\nv0 += i;\nif ({value} & 1) {};\n{}\n}}",
                self.pick(&["break", "continue"]),
                self.statements(depth - 1, 2)
            ),
            10 => format!("{{ int n = 2; do {{\n{}\n}} while (--n); }}", self.statements(depth - 1, 2)),
            _ => {
                let [a, b, c] = [(); 3].map(|()| self.statement(depth - 1));
                format!("switch ({value} & 3) {{\ncase 0: {a}\ndefault: {b} break;\ncase 2: {c}\n}}")
            }
        }
    }

    fn variables(&mut self, prefix: &str) -> String {
        let declare = |index| format!("{} {prefix}{index} = {};", self.pick(&TYPES), self.number());
        (0..VARIABLES).map(declare).collect::<Vec<_>>().join(" ")
    }

    fn body(&mut self, statements: usize) -> String {
        let all: Vec<_> = (0..VARIABLES)
            .map(|n| format!("printf(\"%ld %ld %ld\\n\", (long)v{n}, (long)g{n}, (long)s.m{n});"))
            .collect();
        let locals =
            format!("{}\nstruct S t[2] = {{{{1, 0}}, {{1}}}}, *p = &s, **pp = &p;", self.variables("v"));
        format!("{locals}\n{}\n{}", self.statements(2, statements), all.concat())
    }

    fn program(&mut self) -> String {
        let member = |index| match self.random.u8(..4) {
            0 => format!("{} m{index} : {};", self.pick(&["int", "unsigned"]), self.random.u8(2..32)),
            _ => format!("{} m{index};", self.pick(&TYPES)),
        };
        let members: String = (0..VARIABLES).map(member).collect();
        let mut parts = vec![
            "#include <stdio.h>\n#define MIX(x, n) ((x) * n ^ n)".to_owned(),
            format!("struct S {{ {members} }};\nunion {{ unsigned long whole; unsigned char bytes[8]; }} u;"),
            format!("static {} a[2][3] = {{{{1}}, {{0, 1}}}};\n{}", self.pick(&TYPES), self.variables("g")),
        ];
        for index in 0..2 {
            let (ty, body) = (self.pick(&TYPES), self.body(3));
            parts.push(format!("struct S f{index}(struct S s, {ty} x) {{\nstatic int calls; g0 += x + calls++;\n{body}\nreturn s;\n}}"));
            self.functions += 1;
        }
        parts.push(format!(
            "int main(void) {{\nstruct S s = {{0}};\n{}\nprintf(\"%zu\\n\", sizeof s);\n}}\n",
            self.body(12)
        ));
        parts.join("\n")
    }
}

#[test]
#[ignore = "needs gcc"]
fn random_programs_print_the_same_as_under_gcc() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..number_from_environment("MEMLOUPE_RANDOM_PROGRAMS").unwrap_or(25) {
        let text = Generator { random: Rng::with_seed(seed), functions: 0 }.program();
        std::fs::write(folder.path().join("p.c"), &text).unwrap();
        let built =
            run(Command::new("gcc").args(["-O0", "-w", "-fwrapv", "p.c", "-o", "p"]).current_dir(&folder));
        assert_eq!(built.status, 0, "seed {seed}: {built:?}");
        let ours =
            super::simulate(ProgramSource { file_name: "p.c".to_owned(), ..ProgramSource::new(&text) });
        assert_eq!((ours.problem(), &ours.findings[..]), (None, &[][..]), "seed {seed}:\n{text}");
        assert_eq!(
            ours.stdout,
            run(&mut Command::new(folder.path().join("p"))).stdout,
            "seed {seed}:\n{text}"
        );
    }
}

#[test]
fn the_keywords_of_c_are_understood() {
    let text = r#"
        #include <stdio.h>
        _Static_assert(sizeof(_Bool) == 1, "one byte");
        struct Wide { _Alignas(16) char first; };
        int add(const int *restrict a, int *const restrict b) { return *a + *b; }
        int main(void) {
            int one = 2, other = 3;
            _Bool flag = 7;
            printf("%d %d %zu", add(&one, &other), flag, _Alignof(struct Wide));
        }"#;
    assert_eq!(super::output(text), "5 1 16");
}
