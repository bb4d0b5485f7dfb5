//! No command loses a file, a scene or a program, and none hands on a folder's name.

use std::fs;
use std::path::Path;

use memloupe::capture::{self, Capture};
use memloupe::files::{self, Kind};

use crate::support::command::{Run, command, memloupe, run};

const PROGRAM: &str = "int main() { printf(\"secret\\n\"); }\n";

/// Each command ends with the option that takes a file, whose usual name follows.
const WRITERS: [(&str, &str); 7] = [
    ("waste --device sim --save", "a.loupe"),
    ("waste --device sim --add-scene", "b.loupe"),
    ("check --recorded --html", "c.html"),
    ("check --recorded --markdown", "d.md"),
    ("waste --device sim --export", "e.svg"),
    ("waste --device sim --scale 0.25 --export", "f.png"),
    ("waste --device sim --export", "g.pdf"),
];

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn run(&self, line: &str) -> Run {
        run(command().current_dir(&self.0).args(line.split(' ')))
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.status, 0, "{line}: {run:?}");
        run
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn deck(&self, name: &str, captions: &[&str]) {
        for caption in captions {
            self.succeed(&format!("waste --device sim --caption {caption} --add-scene {name}"));
        }
    }

    fn captions(&self, name: &str) -> Vec<String> {
        Capture::open(&self.path(name)).unwrap().scenes.into_iter().map(|scene| scene.caption).collect()
    }
}

/// Whether these words stand anywhere in a capture.
pub fn holds(file: &Path, words: &str) -> bool {
    let body = capture::unpack(fs::File::open(file).unwrap()).unwrap();
    String::from_utf8_lossy(&body).contains(words)
}

#[test]
fn only_a_file_of_the_kind_being_written_is_replaced() {
    let folder = Folder::new();
    for (writer, name) in WRITERS {
        folder.write(name, "");
        folder.succeed(&format!("{writer} {name}"));
        folder.succeed(&format!("{writer} {name}"));
    }
    let kinds = WRITERS.map(|(_, name)| (name, folder.read(name)));
    for (writer, name) in WRITERS {
        let extension = Path::new(name).extension();
        for (_, other) in kinds.iter().filter(|(other, _)| Path::new(other).extension() != extension) {
            folder.write(name, other);
            folder.run(&format!("{writer} {name}")).assert_refused(2, "exists and is not");
            assert_eq!(&folder.read(name), other);
        }
    }
}

#[test]
fn a_report_spares_source_and_is_refused_before_anything_runs() {
    let folder = Folder::new();
    folder.write("k.cu", PROGRAM);
    for option in ["--html", "--markdown", "--save", "--add-scene"] {
        let refused = folder.run(&format!("check --recorded {option} k.cu"));
        refused.assert_refused(2, "Cannot write k.cu");
        assert_eq!((refused.stdout.as_str(), folder.read("k.cu")), ("", PROGRAM.into()));
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_be_made_is_refused_before_anything_runs() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    folder.write("file", "");
    fs::create_dir(folder.path("locked")).unwrap();
    fs::set_permissions(folder.path("locked"), fs::Permissions::from_mode(0o555)).unwrap();
    // No folder is locked to root.
    let is_locked = fs::write(folder.path("locked/probe"), "").is_err();
    for (writer, name) in WRITERS.into_iter().chain([("memtest --device sim --size 8k --html", "h.html")]) {
        fs::create_dir(folder.path(name)).unwrap();
        std::os::unix::fs::symlink(format!("missing/{name}"), folder.path(&format!("link-{name}"))).unwrap();
        let mut cases = vec![
            (name.to_owned(), "names a folder"),
            (format!("new-{name}/"), "names a folder"),
            (format!("missing/{name}"), "there is no folder missing"),
            (format!("file/{name}"), "there is no folder file"),
            (format!("link-{name}"), "no such file"),
            (format!("{}{name}", "long".repeat(100)), "too long"),
        ];
        cases.extend(is_locked.then(|| (format!("locked/{name}"), "permission denied")));
        for (path, words) in cases {
            let refused = folder.run(&format!("{writer} {path}"));
            refused.assert_refused(2, words);
            assert_eq!(refused.stdout, "");
        }
    }
}

#[test]
fn an_earlier_report_is_replaced_whatever_its_name() {
    let folder = Folder::new();
    for _ in 0..2 {
        folder.succeed("check --recorded --html page --markdown words.txt");
    }
}

#[test]
fn a_figure_from_another_program_is_of_the_same_kind() {
    let folder = Folder::new();
    folder.write("a.svg", "\u{feff}<?xml version=\"1.0\"?>\r\n<!-- a > b -->\r\n<svg/>");
    folder.succeed("waste --device sim --export a.svg");
}

#[test]
fn numbered_frames_and_manual_pages_are_guarded_too() {
    let folder = Folder::new();
    for (name, line) in [
        ("frame-000.svg", "copy --device sim --export frame-%d.svg"),
        ("pages/memloupe-run.1", "man --into pages"),
    ] {
        folder.write(name, PROGRAM);
        folder.run(line).assert_refused(2, "exists and is not");
        assert_eq!(folder.read(name), PROGRAM.as_bytes());
    }
    folder.succeed("man --into fresh");
    folder.succeed("man --into fresh");
}

#[test]
fn a_read_only_file_is_never_replaced() {
    let folder = Folder::new();
    for (writer, name) in WRITERS {
        folder.write(name, "");
        let mut permissions = folder.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path(name), permissions).unwrap();
        folder.run(&format!("{writer} {name}")).assert_refused(2, "read-only");
        assert_eq!(folder.read(name), b"");
    }
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_stay_links() {
    let folder = Folder::new();
    let link = |name: &str, target: &str| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    folder.write("real/k.cu", PROGRAM);
    link("talk.loupe", "real/talk.loupe");
    folder.deck("talk.loupe", &["made", "added"]);
    assert!(folder.path("talk.loupe").is_symlink());
    assert_eq!(folder.captions("real/talk.loupe"), ["made", "added"]);

    link("report.md", "real/k.cu");
    folder.run("check --recorded --markdown report.md").assert_refused(2, "exists and is not");
    link("circle.md", "circle.md");
    folder.run("check --recorded --markdown circle.md").assert_refused(2, "circle");
    assert!(folder.succeed("check --recorded --markdown /dev/stdout").stdout.contains("### "));
}

#[test]
fn source_with_undecodable_bytes_is_never_written_over() {
    let folder = Folder::new();
    folder.write("k.cu", b"// \xcf\xf0\xe8\xe2\xe5\xf2\n");
    let refusal = files::write(&folder.path("k.cu"), Kind::Source, b"// ?\n").unwrap_err();
    assert!(refusal.to_string().contains("bytes that are not UTF-8"), "{refusal}");
}

#[test]
fn saving_into_a_deck_keeps_its_scenes() {
    let folder = Folder::new();
    folder.deck("talk.loupe", &["one", "two", "two"]);
    assert!(folder.succeed("pitch --device sim --save talk.loupe").stderr.contains("keeps its scenes"));
    folder.succeed("show talk.loupe --scene 2 --save talk.loupe");
    folder.succeed("show talk.loupe --save talk.loupe");
    assert_eq!(folder.captions("talk.loupe"), ["one", "two", "two"]);
    assert_eq!(Capture::open(&folder.path("talk.loupe")).unwrap().results.len(), 1);

    folder.deck("other.loupe", &["own"]);
    folder.succeed("show talk.loupe --scene 1 --save other.loupe");
    assert_eq!(folder.captions("other.loupe"), ["own", "one"]);
}

#[test]
fn a_capture_that_cannot_be_read_is_not_written_over() {
    let folder = Folder::new();
    folder.deck("talk.loupe", &["one"]);
    let mut newer = folder.read("talk.loupe");
    newer[8] = 200;
    folder.write("talk.loupe", &newer);
    folder.run("waste --device sim --save talk.loupe").assert_refused(2, "format version 200");
    assert_eq!(folder.read("talk.loupe"), newer);
}

#[test]
fn a_program_gives_way_only_to_a_new_run_of_itself() {
    let folder = Folder::new();
    for text in ["int main() { /* draft */ }", PROGRAM] {
        folder.write("a.cu", text);
        folder.succeed("run a.cu --device sim --save out.loupe");
    }
    assert!(!holds(&folder.path("out.loupe"), "draft"));
    let saved = folder.succeed("waste --device sim --save out.loupe");
    assert!(saved.stderr.contains("a.cu, is kept as scene 1"), "{saved:?}");
    assert!(holds(&folder.path("out.loupe"), PROGRAM));
}

#[test]
fn scenes_added_at_once_are_all_kept() {
    let folder = Folder::new();
    folder.deck("one.loupe", &["x"]);
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let folder = &folder;
            scope.spawn(move || {
                for turn in 0..10 {
                    folder
                        .succeed(&format!("show one.loupe --caption {writer}{turn} --add-scene talk.loupe"));
                }
            });
        }
    });
    let mut captions = folder.captions("talk.loupe");
    captions.sort();
    assert_eq!(captions, (0..40).map(|number| format!("{number:02}")).collect::<Vec<_>>());
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2, "no lock is left");
}

#[test]
fn a_run_is_stored_without_its_folder_and_says_what_goes_in() {
    let folder = Folder::new();
    folder.write("acme-merger/k.cu", PROGRAM);
    for (option, name) in [("--save", "a.loupe"), ("--add-scene", "b.loupe")] {
        let mut command = command();
        command.args(["run", "--device", "sim"]).arg(folder.path("acme-merger/k.cu"));
        let saved = run(command.arg(option).arg(folder.path(name)).args(["--", "token"]));
        assert!(saved.stderr.contains("holds the source of k.cu, with the arguments given"), "{saved:?}");
        assert!(holds(&folder.path(name), "k.cu") && !holds(&folder.path(name), "acme-merger"));
    }
    assert!(!folder.succeed("waste --device sim --save c.loupe").stderr.contains("source"));
}

#[test]
fn a_comparison_is_stored_and_drawn_without_folders() {
    let folder = Folder::new();
    let report = folder.succeed("check --recorded --json").json();
    folder.write("acme-merger/one/check.json", report.to_string());
    let mut slow = report.clone();
    slow["figures"][0]["value"] = 1.into();
    folder.write("acme-merger/two/check.json", slow.to_string());
    let both = "acme-merger/one/check.json acme-merger/two/check.json";
    let cut_short = "acme-merger plans/cut.json";
    folder.write(cut_short, "{\"format_version\": 1,");
    folder.write("hosts.txt", format!("n1: {report}\nn2: bash: /home/acme-merger/memloupe: not found\n"));
    let line = format!("compare {both} hosts.txt --save a.loupe --export a.svg");
    let compared = run(command().current_dir(&folder.0).args(line.split(' ')).arg(cut_short));
    assert!(compared.stdout.contains("acme-merger/two/check.json"));
    assert!(!holds(&folder.path("a.loupe"), "acme"));
    let shown = folder.succeed("show a.loupe").stdout;
    for words in ["check.json (2)", "A report in cut.json is left out", "bash: memloupe: not found"] {
        assert!(shown.contains(words), "{words} in {shown}");
    }
    let figure = String::from_utf8(folder.read("a.svg")).unwrap();
    assert!(figure.contains("check.json (2)") && !figure.contains("acme-"));
}

#[test]
fn source_in_another_encoding_runs_with_a_note_on_its_line() {
    let folder = Folder::new();
    folder
        .write("k.cu", b"#include <stdio.h>\n// \xcf\xf0\xe8\xe2\xe5\xf2\nint main() { printf(\"ran\"); }\n");
    let run = folder.succeed("run k.cu --device sim --json").json();
    assert_eq!((&run["stdout"], &run["repairs"][0]["line"]), (&"ran".into(), &2.into()));
    assert!(run["repairs"][0]["message"].as_str().unwrap().contains("not UTF-8"));

    folder.write("k.cu", PROGRAM.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.run("run k.cu --device sim").assert_refused(2, "UTF-16 needs a byte order mark");
    folder.run("show k.cu").assert_refused(2, "UTF-16 needs a byte order mark");
}

#[test]
fn what_a_person_wrote_is_no_report() {
    let folder = Folder::new();
    folder.succeed("check --recorded --markdown ours.md --html ours.html");
    let [markdown, html] = ["ours.md", "ours.html"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    for (option, name, text) in [
        ("--markdown", "README.md", "# My project\n".to_owned()),
        ("--markdown", "usage.md", "### Usage\n\nmemloupe check\n".to_owned()),
        ("--markdown", "bug.md", format!("### Our slow node\n\n{markdown}")),
        ("--markdown", "notes.md", format!("{markdown}\nReseat the card.\n")),
        ("--markdown", "log.md", markdown.repeat(2)),
        ("--html", "index.html", "<!DOCTYPE html>\n<html>\n<title>GPU check</title>\n</html>\n".to_owned()),
        ("--html", "part.html", "<p>Mine</p>".to_owned()),
        ("--html", "notes.html", html.replace("</body>", "<p>Reseat the card.</p>\n</body>")),
    ] {
        folder.write(name, &text);
        folder.run(&format!("check --recorded {option} {name}")).assert_refused(2, "as memloupe wrote it");
        assert_eq!(folder.read(name), text.as_bytes());
    }
    folder.write("pages/memloupe.1", ".TH memloupe 1\nOur own notes.\n");
    folder.run("man --into pages").assert_refused(2, "as memloupe wrote it");
}

/// The HTML fixture is without its charts.
#[test]
fn a_report_of_the_first_release_is_replaced_however_it_was_saved() {
    let folder = Folder::new();
    for (option, name) in [("--markdown", "v1-check.md"), ("--html", "v1-check.html")] {
        let text = fs::read_to_string(crate::support::fixture(&format!("reports/{name}"))).unwrap();
        for saved in [format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")), text] {
            folder.write(name, &saved);
            folder.succeed(&format!("check --recorded {option} {name}"));
            assert_ne!(folder.read(name), saved.as_bytes());
        }
    }
}

#[test]
fn one_piped_program_does_not_replace_another() {
    let folder = Folder::new();
    for text in [PROGRAM, "int main() {}"] {
        folder.write("input", text);
        let input = fs::File::open(folder.path("input")).unwrap();
        let line = "run - --device sim --save out.loupe";
        assert_eq!(run(command().current_dir(&folder.0).args(line.split(' ')).stdin(input)).status, 0);
    }
    assert!(holds(&folder.path("out.loupe"), PROGRAM));
}

#[test]
fn a_deep_check_replaces_its_own_reports() {
    let folder = tempfile::tempdir().unwrap();
    for (option, name) in [("--markdown", "a.md"), ("--html", "a.html"), ("--save", "a.loupe")] {
        let file = folder.path().join(name).display().to_string();
        for _ in 0..2 {
            let run = memloupe(&["check", "--recorded", "--deep", option, &file]);
            assert_eq!(run.status, 0, "{}", run.stderr);
        }
    }
}

#[test]
fn frames_that_an_earlier_export_left_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let frames = folder.path().join("f-%d.svg").display().to_string();
    let export = |height| {
        memloupe(&["pitch", "--device", "sim", "--kernel", "flat", "--height", height, "--export", &frames])
            .stderr
    };
    assert!(!export("24").contains("earlier export"));
    assert!(export("8").contains("f-005.svg and any after it are left from an earlier export"));
}
