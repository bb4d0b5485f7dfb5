//! The files that a program reads and writes, all of them in memory.

use memloupe::program::{Code, Coverage, InputFile, ProgramSource, Run};

use super::{output, problem, simulate};

/// `O_RDWR | O_CREAT`.
const MAKE: &str = "0102";

fn given(statements: &str, path: &str, bytes: &[u8]) -> Run {
    let inputs = vec![InputFile { path: path.to_owned(), bytes: bytes.into() }];
    let text = format!("__global__ void k() {{}}\nint main() {{ {statements} }}");
    simulate(ProgramSource { inputs, ..ProgramSource::new(text) })
}

fn codes(statements: &str) -> Vec<Code> {
    let run = given(&format!("int f = __file_open(\"in\", 2); {statements}"), "in", &[1; 64]);
    run.findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn what_is_written_can_be_read_back_and_errors_are_linuxs() {
    let text = format!(
        r#"int main() {{
            int f = __file_open("out/a.txt", {MAKE});
            __file_write(f, "hello", 5); __file_seek(f, 1, 0); __file_write(f, "E", 1); __file_close(f);
            __file_rename("out/a.txt", "b");
            f = __file_open("./b", 02002); __file_write(f, "!", 1); __file_seek(f, 0, 0);
            char got[9];
            __file_write(1, got, __file_read(f, got, 9));
            printf(" %d %ld", f, __file_read(f, got, 9));
            printf(" %ld", __file_open("b", 0302));
            printf(" %ld", __file_write(__file_open("b", 0), got, 1));
            printf(" %ld %ld %ld", __file_close(77), __file_seek(f, -1, 0), __file_remove("out/a.txt"));
        }}"#
    );
    assert_eq!(output(&text), "hEllo! 3 0 -17 -9 -9 -22 -2");
    let written = simulate(ProgramSource::new(text)).written_files;
    assert_eq!(written.iter().map(|file| (&*file.path, file.bytes)).collect::<Vec<_>>(), [("b", 6)]);
}

#[test]
fn bytes_from_a_file_count_as_written_and_no_others_do() {
    let read = "int *v = (int *)malloc(128); __file_read(f, v, 128);";
    assert_eq!(codes(&format!("{read} if (v[15]) printf(\"x\"); free(v);")), []);
    assert_eq!(codes(&format!("{read} if (v[16]) printf(\"x\"); free(v);")), [Code::UninitializedRead]);
}

#[test]
fn a_bad_buffer_gives_the_usual_findings() {
    assert_eq!(codes("int v[4]; __file_read(f, v, 64); if (v[0]) printf(\"x\");"), [Code::OutOfBounds]);
    assert_eq!(codes("int v[4] = {}; __file_write(f, v, 64);"), [Code::OutOfBounds]);
    assert_eq!(codes("int *d; cudaMalloc(&d, 64); __file_read(f, d, 64);"), [Code::HostDerefDevice]);
    assert_eq!(codes("int *v = new int[4]; delete[] v; __file_write(f, v, 16);"), [Code::UseAfterFree]);
    let half_set = "int *v = new int[2]; v[0] = 1; __file_write(f, v, 8); delete[] v;";
    assert_eq!(codes(half_set), [Code::UninitializedRead]);
    let padded = "struct P { char c; int i; }; P *p = (P *)malloc(8); p->c = 1; p->i = 2; __file_write(f, p, 8); free(p);";
    assert_eq!(codes(padded), []);
}

#[test]
fn a_program_that_gives_up_for_want_of_a_file_is_not_clean() {
    let launch = "k<<<1, 1>>>(); cudaDeviceSynchronize();";
    let need = "if (__file_open(\"data/x.bin\", 0) < 0) return 0;";
    let early = given(&format!("{need} {launch}"), "other", &[]);
    assert_eq!(early.coverage(), Coverage::None);
    assert!(early.shortfall().unwrap().message.contains("`--file data/x.bin`"));
    assert_eq!(given(&format!("{launch} {need}"), "other", &[]).coverage(), Coverage::Partial);

    let optional = given(&format!("__file_open(\"data/x.bin\", 0); {launch}"), "other", &[]);
    assert_eq!(optional.coverage(), Coverage::Whole);
    assert!(optional.notes[0].message.contains("could not open `data/x.bin`"));
    let found = given(&format!("__file_open(\"x.bin\", 0); {need} {launch}"), "./data/x.bin", &[]);
    assert_eq!((found.coverage(), found.notes), (Coverage::Whole, Vec::new()));
}

#[test]
fn files_meet_their_limits() {
    let far = format!(
        "int f = __file_open(\"a\", {MAKE}); __file_seek(f, 1L << 62, 0); __file_write(f, \"x\", 1);"
    );
    let many = format!(
        "for (int i = 0;; i++) {{ char name[16]; sprintf(name, \"%d\", i); __file_close(__file_open(name, {MAKE})); }}"
    );
    for statements in [far, many] {
        let message = problem(ProgramSource::new(statements)).message;
        assert!(message.contains("128 MiB in 1,000 files"), "{message}");
    }
    let unclosed = format!("int n = 0; while (__file_open(\"a\", {MAKE}) >= 0) n++; printf(\"%d\", n);");
    assert_eq!(output(&unclosed), "1021");
}
