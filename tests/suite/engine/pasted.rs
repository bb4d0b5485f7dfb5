//! Text as forums and editors leave it, and what is refused by name.

use memloupe::program::{ProgramSource, decode};

use super::{output, problem, simulate};

const PLAIN: &str = "#include <stdio.h>\n__global__ void k() {\n    __shared__ int s[1];\n    s[0] = 2 - 1;\n    \
                     __syncthreads();\n    printf(\"%d%c\", s[0], '!');\n}\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }\n";

#[test]
fn each_repair_gives_the_same_output_and_a_note() {
    assert_eq!(simulate(ProgramSource::new(PLAIN)).repairs, []);
    let damaged = [
        (PLAIN.replace('\n', "\r\n"), "CRLF"),
        (format!("\u{feff}{PLAIN}"), "byte order mark"),
        (PLAIN.replace("    ", "\u{a0}\u{a0}"), "non-breaking"),
        (PLAIN.replace("\"%d%c\"", "“%d%c”").replace("'!'", "‘!’"), "curly quotes"),
        (PLAIN.replace(" - ", " – "), "dashes"),
        (format!("It doesn't work:\n```cuda\n{PLAIN}```\nIt prints:\n```\nnothing\n```\n"), "Markdown"),
        (PLAIN.replace("#include <stdio.h>", ""), "#include <stdio.h>"),
        (PLAIN.replace(" <stdio.h>", ""), "lost its header"),
        (PLAIN.replace("#include", "include"), "`#include`"),
        (PLAIN.replace("int main() {", "int main() { system(\"PAUSE\");"), "Skipped"),
        (PLAIN.replace("int main", "main"), "int main()"),
        (PLAIN.replace("__", ""), "`__global__`"),
        (PLAIN.replace("__global__", "**global**"), "`__global__`"),
        (PLAIN.replace('<', "&lt;").replace('>', "&gt;"), "HTML"),
        (PLAIN.replace("int main() {", "").replace("; }\n", ";\n"), "in a `main`"),
    ];
    for (text, note) in damaged {
        let run = simulate(ProgramSource::new(&text));
        assert_eq!(run.stdout, "1!", "{text}: {:?}", run.ending);
        assert!(run.repairs.iter().any(|repair| repair.message.contains(note)), "{note}: {:?}", run.repairs);
    }
}

#[test]
fn utf16_is_read_in_the_order_that_its_mark_gives() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(order).collect();
        let (decoded, notes) = decode(&bytes);
        assert_eq!((&*decoded, notes.len()), (PLAIN, 1));
    }
}

#[test]
fn repairs_leave_strings_and_the_programs_own_names_alone() {
    assert_eq!(output("int global = 2, shared = 3; printf(\"“%d” –\", global * shared);"), "“6” –");
}

#[test]
fn a_fragment_is_told_every_name_that_it_lacks() {
    let found =
        problem(ProgramSource::new("cudaMalloc(&image, width * sizeof(float));\nPixel *p = load(image);"));
    assert_eq!(
        found.message,
        "Nothing declares `image` (line 1), `width` (line 1), `Pixel` (line 2), `load` (line 2)."
    );
    let found = problem(ProgramSource::new("Box<int> b(n);\nk<T><<<1, 1>>>((Real)x, Vec{y});"));
    assert_eq!(found.message.matches("(line").count(), 8, "{found}");
    assert!(problem(ProgramSource::new("__global__ void k() {}")).message.contains("no `main`"));
}

#[test]
fn what_is_not_supported_is_refused_by_name_on_its_line() {
    let refused = [
        ("thrust::device_vector<int> v(4);", "Thrust"),
        ("cublasHandle_t handle;", "cuBLAS"),
        ("cudaGraph_t graph;", "CUDA graphs"),
        ("texture<float, 2> picture;", "texture references"),
        ("std::thread worker;", "host threads"),
        ("system(\"ls\");", "processes (`system`). Leave that part out"),
        ("int s = socket(2, 1, 0);", "network"),
        ("std::regex pattern;", "`std::regex`"),
        ("long double x;", "long double"),
        ("asm(\"nop\");", "assembly"),
        ("struct A {}; struct B : virtual A {}; B b;", "virtual inheritance"),
        ("struct A { int n; }; int A::*member = &A::n;", "pointers to members"),
        ("int n = ({ 1; });", "statements inside an expression"),
        ("__global__ void k() { k<<<1, 1>>>(); } k<<<1, 1>>>();", "dynamic parallelism"),
    ];
    for (text, name) in refused {
        let found = problem(ProgramSource::new(format!("int before;\n{text} before++;")));
        assert!(found.line.number == 2 && found.message.contains(name), "{text}: {found}");
    }
}

#[test]
fn a_definition_from_outside_replaces_a_numeric_define() {
    let text = "#define N 4\n#ifndef GAIN\n#define GAIN (0.5f)\n#endif\nprintf(\"%g\", N * GAIN);";
    let defines =
        [("N", "10"), ("GAIN", "2.5")].map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    let run = simulate(ProgramSource { defines, ..ProgramSource::new(text) });
    let listed: Vec<_> =
        run.defines.iter().map(|define| (&*define.name, define.written, define.value)).collect();
    assert_eq!((&*run.stdout, listed), ("25", vec![("N", 4.0, 10.0), ("GAIN", 0.5, 2.5)]));
}
