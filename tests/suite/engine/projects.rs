//! Programs of several files: includes, units and the preprocessor's own macros.

use memloupe::program::{Ending, ProgramSource, SourceFile};

use super::{output, problem, simulate};

/// The first file and those that end in `.cu` or `.cpp` are units.
pub fn project(files: &[(&str, &str)]) -> ProgramSource {
    let file = |&(name, text): &(&str, &str)| SourceFile {
        name: name.to_owned(),
        text: text.to_owned(),
        is_unit: matches!(name.rsplit('.').next(), Some("cu" | "cpp")),
    };
    ProgramSource {
        file_name: files[0].0.to_owned(),
        other_files: files[1..].iter().map(file).collect(),
        ..ProgramSource::new(files[0].1)
    }
}

#[track_caller]
fn printed(source: ProgramSource) -> String {
    let run = simulate(source);
    assert_eq!(run.ending, Ending::Exited { status: 0 });
    run.stdout
}

#[test]
fn a_quoted_include_is_found_beside_its_includer_and_then_in_the_folders() {
    let main = r#"#include "lib/a.h"
        #include <b.h>
        #include "c.h"
        int main() { printf("%s %s %s %s", FROM_A, ANGLED, C, where()); }"#;
    let source = project(&[
        ("main.cu", main),
        ("lib/a.h", "#include \"b.h\"\nconst char *where() { return __FILE__; }"),
        ("lib/b.h", "#define FROM_A \"beside\""),
        ("b.h", "#error not for angles"),
        ("../include/b.h", "#define ANGLED \"folder\""),
        ("../include/c.h", "#define C \"second\""),
    ]);
    let source = ProgramSource { include_folders: vec!["../include".to_owned()], ..source };
    assert_eq!(printed(source), "beside folder second lib/a.h");
}

#[test]
fn each_unit_has_its_own_macros() {
    let source = project(&[
        ("a.cu", "#include \"f.h\"\n#define MINE 1\nint main() { printf(\"%d\", f()); }"),
        (
            "b.cpp",
            "#include \"f.h\"\n#if !defined(MINE) && !defined(__CUDACC__)\nint f() { return 7; }\n#endif",
        ),
        ("f.h", "#pragma once\nint f();"),
    ]);
    assert_eq!(printed(source), "7");
}

#[test]
fn a_header_is_read_once_when_it_asks_and_else_every_time() {
    let twice = |name: &str| format!("#include \"{name}\"\n#include \"./x/../{name}\"\n");
    let includes = ["once.h", "operator.h", "guard.h", "else.h", "plain.h"].map(twice).concat();
    let main = format!("int main() {{\n{includes}}}");
    let source = project(&[
        ("main.cu", &main),
        ("once.h", "#pragma once\nprintf(\"o\");"),
        ("operator.h", "_Pragma(\"once\") printf(\"_\");"),
        ("guard.h", "#ifndef G\n#define G\nprintf(\"g\");\n#endif"),
        ("else.h", "#ifndef E\n#define E\nprintf(\"1\");\n#else\nprintf(\"2\");\n#endif"),
        ("plain.h", "printf(\"p\");"),
    ]);
    assert_eq!(printed(source), "o_g12pp");
}

#[test]
fn includes_can_be_computed_and_asked_about() {
    let main = r#"#define QUOTE(x) #x
        #define NAME(x) QUOTE(x.h)
        #define ANGLED <stdio.h>
        #include NAME(own)
        #include ANGLED
        #if defined(__has_include) && __has_include("own.h") && __has_include(<vector>) && __has_include(NAME(own))
        #if !__has_include("other.h") && !__has_include(<thrust/sort.h>)
        int main() { printf("%d", OWN); }
        #endif
        #endif"#;
    assert_eq!(printed(project(&[("main.cu", main), ("own.h", "#define OWN 4")])), "4");
}

#[test]
fn an_own_helper_wins_and_a_copy_of_the_toolkit_does_not() {
    let main = "#include \"cuda_runtime.h\"\n#include \"helper_cuda.h\"\nint main() { printf(\"%d\", OWN); }";
    let files =
        [("main.cu", main), ("cuda_runtime.h", "#error vendored"), ("helper_cuda.h", "#define OWN 1")];
    assert_eq!(printed(project(&files)), "1");
}

#[test]
fn the_preprocessor_computes_what_gcc_does() {
    let text = r#"#define SAY(format, ...) printf(format __VA_OPT__(,) __VA_ARGS__)
        #define NOTHING
        #define JOIN(a, ...) a ## __VA_OPT__(0) + 1
        #define HAS_SAY defined(SAY)
        #define V 1
        #pragma push_macro("V")
        #undef V
        #define V 2
        #pragma pop_macro("V")
        #if HAS_SAY && -1 > 0u && (0 && 1 / 0 || 7 % 4 == 3) && (1 ? -8 >> 1 : 0) == -4 && 'a' == 97 && 0xffffffff > -1
        int main() {
            SAY("a"); SAY("b", NOTHING);
            SAY("%d%d%d %d %d %s ", __COUNTER__, __COUNTER__, V, JOIN(2), JOIN(2, x), __DATE__);
            _Pragma("unroll") printf("%s", R"x(“\n)"\
#if)x");
        }
        #endif"#;
    assert_eq!(output(text), "ab011 3 21 Jan  1 1970 “\\n)\"\\\n#if");
}

#[test]
fn the_device_reads_a_header_as_the_device() {
    let header = "__host__ __device__ inline int side() {\n#ifdef __CUDA_ARCH__\nreturn 1;\n#else\nreturn 2;\n#endif\n}";
    let main = r#"#include "side.h"
        __global__ void k() { printf("%d", side()); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d", side()); }"#;
    assert_eq!(printed(project(&[("main.cu", main), ("side.h", header)])), "12");
}

#[test]
fn sizes_and_repairs_reach_into_headers() {
    let source = project(&[
        ("main.cu", "#include \"n.h\"\nint main() { printf(\"%d %d %s\", n, TILE, word); }"),
        ("n.h", "const int n = 64;\r\n#define TILE 8\r\nconst char *word = “hi”;"),
    ]);
    let defines = [("n", "5"), ("TILE", "2")].map(|(name, value)| (name.to_owned(), value.to_owned()));
    let run = simulate(ProgramSource { defines: defines.into(), ..source });
    assert_eq!(run.stdout, "5 2 hi");
    assert_eq!(run.defines.iter().map(|define| &*define.name).collect::<Vec<_>>(), ["TILE", "n"]);
}

#[test]
fn a_missing_header_matters_only_when_a_name_from_it_is_used() {
    let includes = "#include <GL/glut.h>\n#include \"mine.h\"\n";
    assert_eq!(output(&format!("{includes}int main() {{ printf(\"ran\"); }}")), "ran");
    let message = problem(ProgramSource::new(format!("{includes}int main() {{ draw(); }}"))).message;
    assert!(message.contains("`GL/glut.h` (not supported: OpenGL) or `mine.h` (not found)"), "{message}");
}

#[test]
fn includes_meet_their_limits() {
    let cycle =
        project(&[("main.cu", "#include \"a.h\""), ("a.h", "#include \"b.h\""), ("b.h", "#include \"a.h\"")]);
    let message = problem(cycle).message;
    assert!(
        message.contains("200 levels") && message.contains("`a.h` ends up including itself"),
        "{message}"
    );

    let doubling = |level: usize| (format!("{level}.h"), format!("#include \"{}.h\"\n", level + 1).repeat(2));
    let of = |count: usize| {
        let files: Vec<_> = (0..count).map(doubling).collect();
        project(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
    };
    assert!(problem(of(60)).message.contains("limit of 4,000,000 tokens"));
    assert!(problem(of(501)).message.contains("more files than the limit of 500"));

    let half = " ".repeat((1 << 20) + 1);
    assert!(problem(project(&[("a.cu", &half), ("b.cu", &half)])).message.contains("limit of 2 MiB"));
    let unclosed = project(&[("main.cu", "#include \"a.h\"\n#endif"), ("a.h", "#if 1")]);
    assert_eq!(problem(unclosed).message, "This `#if` has no `#endif`.");
}

#[test]
fn the_first_files_sizes_come_before_a_headers() {
    let files =
        [("main.cu", "#include \"helper.h\"\n#define N 64\nint main() {}"), ("helper.h", "#define WAIVED 2")];
    let run = simulate(project(&files));
    assert_eq!(run.defines.iter().map(|define| &*define.name).collect::<Vec<_>>(), ["N", "WAIVED"]);
}
