//! `memloupe run` on projects that lie on a disk.

use std::path::{Path, PathBuf};

use memloupe::capture;
use serde_json::json;

use crate::support::command::{Run, command, run};

pub const MAIN: &str = "#include \"fill.h\"
int main(int argc, char **argv) {
    int *v;
    cudaMalloc(&v, N * sizeof(int));
    fill(v, argc > 1 ? atoi(argv[1]) : N + 1);
    cudaDeviceSynchronize();
    cudaFree(v);
}
";
pub const FILL: &str = "#include <fill.h>

__global__ void set(int *v) {
    v[threadIdx.x] = 1;
}
void fill(int *v, int n) { set<<<1, n>>>(v); }
";
pub const HEADER: &str = "#pragma once\n#define N 8\nvoid fill(int *v, int n);\n";

/// A folder with a name that no capture should hold.
pub struct Folder {
    pub path: PathBuf,
    _keep: tempfile::TempDir,
}

impl Folder {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let keep = tempfile::tempdir().unwrap();
        let folder = Self { path: keep.path().canonicalize().unwrap().join("confidential"), _keep: keep };
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn project() -> Self {
        Self::of(&[("src/main.cu", MAIN), ("src/fill.cu", FILL), ("include/fill.h", HEADER)])
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    /// `~` stands for the folder.
    pub fn memloupe(&self, line: &str) -> Run {
        let words = line.split(' ').map(|word| word.replace('~', self.path.to_str().unwrap()));
        run(command().current_dir(&self.path).args(["--device", "sim"]).args(words))
    }
}

fn body_of(capture: &Path) -> String {
    String::from_utf8_lossy(&capture::unpack(std::fs::File::open(capture).unwrap()).unwrap()).into_owned()
}

#[test]
fn findings_and_calls_name_their_files() {
    let folder = Folder::project();
    let json = folder.memloupe("run src/main.cu src/fill.cu -I include --json").json();
    assert_eq!(json["files"], json!(["src/main.cu", "src/fill.cu", "include/fill.h"]));
    let finding = &json["findings"][0];
    assert_eq!(
        [&finding["code"], &finding["file"], &finding["line"]],
        [&json!("out-of-bounds"), &json!("src/fill.cu"), &json!(4)]
    );
    assert!(finding["related_files"].as_array().unwrap().contains(&json!("src/main.cu")));
    assert_eq!([&json["calls"][0]["file"], &json["launches"][0]["file"]], ["src/main.cu", "src/fill.cu"]);

    let text = folder.memloupe("run src/main.cu src/fill.cu -Iinclude");
    assert!(
        text.status == 1 && text.stdout.contains("src/fill.cu:4") && text.stdout.contains("src/main.cu:4"),
        "{text:?}"
    );
    let all = folder.memloupe("run include/fill.h src/fill.cu src/main.cu ./src/fill.cu -I include -- 8");
    assert_eq!(all.status, 0, "{all:?}");
    folder.memloupe("run src/main.cu data.txt").assert_refused(2, "data.txt is not a source file");
}

#[test]
fn a_sentence_names_the_file_of_each_line() {
    let folder = Folder::of(&[
        ("a.cu", "#include \"drop.h\"\nint main() { int *p; cudaMalloc(&p, 4); drop(p); cudaFree(p); }"),
        ("drop.h", "\n\ninline void drop(int *p) { cudaFree(p); }"),
    ]);
    let json = folder.memloupe("run a.cu --json").json();
    assert!(json["findings"][0]["message"].as_str().unwrap().contains("on line 3 of drop.h"), "{json}");
}

#[test]
fn a_missing_header_is_named_with_the_folder_that_has_it() {
    let folder = Folder::project();
    let refused = folder.memloupe("run src/main.cu src/fill.cu --json");
    refused.assert_refused(2, "`-I include` would find `fill.h`");
    assert!(refused.json()["problem"]["message"].as_str().unwrap().contains("`-I include`"));

    folder.write("src/Fill.h", HEADER);
    if !folder.path.join("src/fill.h").exists() {
        folder.memloupe("run src/main.cu").assert_refused(2, "`fill.h` is called `Fill.h` on this disk");
    }
}

#[test]
fn a_capture_carries_the_files_and_no_folder() {
    let folder = Folder::project();
    let elsewhere =
        Folder::of(&[("private/extra.h", "#include \"../more.h\""), ("more.h", "int extra_marker;")]);
    folder.write("include/fill.h", &format!("{HEADER}#ifdef FIRST\n#include <extra.h>\n#endif\n"));
    folder.write("src/main.cu", &format!("#define FIRST\n{MAIN}"));
    folder.write("data.bin", "the data");
    let distant = elsewhere.path.join("private");
    let line = format!(
        "run ~/src/main.cu ~/src/fill.cu -I ~/include -I {} --file ~/data.bin --save out.loupe -- 9 ~/data.bin",
        distant.display()
    );
    folder.memloupe(&line).assert_refused(1, "main.cu with 4 other source files");
    let body = body_of(&folder.path.join("out.loupe"));
    assert!(body.contains("extra_marker") && body.contains("the data"));
    assert!(!body.contains("confidential") && !body.contains("private"));

    std::fs::remove_dir_all(folder.path.join("src")).unwrap();
    let shown = folder.memloupe("show out.loupe");
    assert!(shown.stdout.contains("fill.cu:4") && shown.stdout.contains("v[threadIdx.x] = 1;"), "{shown:?}");
}

#[test]
fn only_ordinary_source_files_are_included() {
    let includes =
        "#include \"secret.txt\"\n#include \"link.h\"\n#include \"folder.h\"\n#include \"pipe.h\"\n";
    let folder = Folder::of(&[
        ("a.cu", &format!("{includes}#if 0\n#include \"unused.h\"\n#endif\nint main() {{}}")),
        ("secret.txt", "#error read"),
        ("folder.h/inside", ""),
        ("unused.h", ""),
    ]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("secret.txt", folder.path.join("link.h")).unwrap();
        assert!(
            std::process::Command::new("mkfifo").arg(folder.path.join("pipe.h")).status().unwrap().success()
        );
    }
    let json = folder.memloupe("run a.cu --json").json();
    assert_eq!([&json["files"], &json["coverage"]], [&json!(["a.cu"]), &json!("whole")]);
    assert!(!json["repairs"].to_string().contains("-I"), "{json}");

    folder.write("big.cu", "#include \"big.h\"\nint main() {}");
    folder.write("big.h", &" ".repeat(5 << 20));
    folder.memloupe("run big.cu").assert_refused(2, "longer than the limit of 2 MiB");
}

#[test]
fn a_program_reads_only_what_it_is_given_and_writes_only_when_asked() {
    let text = r#"__global__ void k() {}
        int main() {
            char word[8];
            int in = __file_open("data/in.txt", 2);
            if (in < 0) return 0;
            long length = __file_read(in, word, 4) + __file_read(0, word + 4, 4);
            __file_write(in, "!", 1);
            __file_write(__file_open("../../out.txt", 0101), word, length);
            k<<<1, 1>>>();
        }"#;
    let folder = Folder::of(&[("a.cu", text), ("data/in.txt", "abcd"), ("typed", "ef")]);
    folder.memloupe("run a.cu").assert_refused(2, "`--file data/in.txt`");
    folder.memloupe("run a.cu --file data").assert_refused(2, "not an ordinary file");
    folder.memloupe("run a.cu --file data/in.txt").assert_refused(0, "`--save-files DIR`");
    assert_eq!(folder.read("data/in.txt"), "abcd");

    for _ in 0..2 {
        assert_eq!(folder.memloupe("run a.cu --file data/in.txt --stdin typed --save-files saved").status, 0);
    }
    assert_eq!([folder.read("saved/out.txt"), folder.read("saved/data/in.txt")], ["abcdef", "abcd!"]);
    folder.memloupe("run a.cu --file data/in.txt --save-files .").assert_refused(2, "that file exists");
    assert_eq!(folder.read("data/in.txt"), "abcd");
}

#[test]
fn a_kernel_with_no_main_is_listed_with_the_command_that_launches_it() {
    let kernel = "extern \"C\" __global__ void twice(float *x, int n) {\n  x[threadIdx.x] *= 2;\n}\n";
    let folder = Folder::of(&[("k.cu", kernel)]);
    let advice = "memloupe run k.cu --kernel twice --grid X,Y,Z --block X,Y,Z --arg x=LENGTH --arg n=VALUE";
    folder.memloupe("run k.cu").assert_refused(2, advice);
    let launch = "run k.cu --json --kernel twice --grid 1,1,1 --block 32 --arg n=3 --arg";
    assert_eq!(folder.memloupe(&format!("{launch} x=32")).status, 0);
    let finding = &folder.memloupe(&format!("{launch} x=31")).json()["findings"][0];
    assert_eq!(
        [&finding["code"], &finding["file"], &finding["line"]],
        [&json!("out-of-bounds"), &json!("k.cu"), &json!(2)]
    );
}
