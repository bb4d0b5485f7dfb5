//! Capture files from the command line: replay, atomic saves, and refusal of bad files.

use std::path::{Path, PathBuf};

use memloupe::capture::{self, Capture, Problem};
use memloupe::export::{Drawing, Style};
use memloupe::report::Scene;

use crate::support::command::{Run, memloupe};
use crate::support::fixture_captures;

fn on(command: &[&str], file: &Path) -> Run {
    memloupe(&[command, &[file.to_str().unwrap()]].concat())
}

fn saved(folder: &Path) -> PathBuf {
    let file = folder.join("a.loupe");
    assert_eq!(on(&["map", "--device", "sim", "--save"], &file).status, 0);
    file
}

#[test]
fn show_gives_what_the_command_gave() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("odd name é.loupe");
    for command in [
        &["map"][..],
        &["copy"],
        &["waste"],
        &["pitch", "--width", "100", "--height", "24", "--kernel", "flat"],
    ] {
        let command = [command, &["--device", "sim"]].concat();
        let mut live = on(&[&command[..], &["--json", "--save"]].concat(), &file).json();
        let shown = on(&["show", "--json"], &file).json();
        assert_eq!(shown["source"]["kind"], "simulated");
        assert_eq!(shown["source"]["device"], live["source"]["device"]);
        live["source"] = shown["source"].clone();
        assert_eq!(shown, live);

        let without_source = |run: Run| run.stdout.trim_end().rsplit_once('\n').unwrap().0.to_owned();
        assert_eq!(without_source(on(&["show"], &file)), without_source(memloupe(&command)));
    }
}

#[test]
fn every_fixture_opens_and_draws() {
    for file in fixture_captures() {
        let source = &on(&["show", "--json"], &file).json()["source"];
        let is_simulated = source["device"].as_str().unwrap().contains("Simulator");
        assert_eq!(source["kind"], if is_simulated { "simulated" } else { "recorded" });
        for snapshot in Capture::open(&file).unwrap().snapshots() {
            let mark = if snapshot.source.device.contains("Simulator") { "Simulated" } else { "Recorded" };
            assert!(Drawing::of(snapshot, "", Style::default()).svg().contains(mark), "{}", file.display());
        }
    }
}

#[test]
fn scenes_are_listed_picked_and_exported() {
    let folder = tempfile::tempdir().unwrap();
    let file = saved(folder.path());
    let snapshot = Capture::open(&file).unwrap().results.remove(0);
    let scenes = ["First", "Second \x1b[2J"]
        .map(|caption| Scene { caption: caption.into(), ..Scene::of(snapshot.clone()) });
    Capture::new(Vec::new(), scenes.into()).save(&file).unwrap();

    assert!(on(&["show"], &file).stdout.ends_with("1  First\n  2  Second \\u{1b}[2J\n"));
    assert_eq!(on(&["show", "--json"], &file).json()["scenes"][0]["caption"], "First");
    assert!(on(&["show", "--scene", "2"], &file).stdout.contains("Scenes\n  2  Second"));
    assert!(on(&["map", "--device", "sim", "--add-scene"], &file).stderr.starts_with("Added scene 3 to "));
    on(&["show", "--scene", "4"], &file).assert_refused(2, "has 3 scenes");
    let figure = folder.path().join("scene.svg");
    assert_eq!(on(&["show", "--scene", "1", "--export", figure.to_str().unwrap()], &file).status, 0);
    assert!(std::fs::read_to_string(figure).unwrap().contains("First"));
}

#[test]
fn bad_files_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = saved(folder.path());
    let good = std::fs::read(&file).unwrap();
    let with = |at: usize, bytes: &[u8]| [&good[..at], bytes, &good[at + bytes.len()..]].concat();
    let many_maps = [&[0xdd, 0, 0x20, 0, 0][..], &vec![0x80; 1 << 21]].concat();
    let cases = [
        (Vec::new(), "cut short"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (b"{\"a\": 1}".to_vec(), "not a memloupe capture"),
        ([&good[..], b"\n"].concat(), "longer than its header"),
        (with(100, &[!good[100]]), "checksum"),
        (with(8, &[2]), "format version 2"),
        (with(12, &[0xff; 4]), "256 MiB"),
        (with(16, &[0xff; 4]), "256 MiB"),
        (with(16, &[1, 0, 0, 0]), "does not unpack"),
        (capture::pack(&many_maps).unwrap(), "more separate values"),
        (capture::pack(&vec![0x91; 100_000]).unwrap(), "more separate values"),
        (capture::pack(b"\xc6\xff\xff\xff\xff").unwrap(), "malformed"),
        (capture::pack(b"\x81\xa7results\x91\x81\xa7content\x81\xa3new\xc0").unwrap(), "newer one"),
        (capture::pack(b"\x80").unwrap(), "no result"),
    ];
    for (bytes, words) in cases {
        std::fs::write(&file, bytes).unwrap();
        on(&["show"], &file).assert_refused(2, words);
    }
    on(&[], &file).assert_refused(2, "a.loupe");
    on(&["show"], folder.path()).assert_refused(2, "Cannot open");
    on(&["show"], &folder.path().join("none.loupe")).assert_refused(2, "no such file");
    assert!((0..good.len()).all(|length| matches!(Capture::read(&good[..length]), Err(Problem::Truncated))));
}

#[test]
fn an_endless_file_is_read_only_as_far_as_its_header_says() {
    use std::io::Read;
    let file = capture::pack(b"\x80").unwrap();
    assert!(matches!(Capture::read(file.chain(std::io::repeat(0))), Err(Problem::Damaged(_))));
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_leaves_the_old_file_whole() {
    use crate::support::{binary, command::run};
    let folder = tempfile::tempdir().unwrap();
    let file = saved(folder.path());
    let old = std::fs::read(&file).unwrap();
    // Past a file size limit, a write fails if the limit's signal is ignored, and otherwise kills the writer.
    let save_after = |prelude: &str| {
        let script = format!(
            "{prelude} ulimit -c 0; ulimit -f 1; exec \"$0\" map --device sim --size 4k --save \"$1\""
        );
        run(std::process::Command::new("sh").args(["-c", &script]).arg(binary()).arg(&file))
    };
    let full = save_after("trap '' XFSZ;");
    full.assert_refused(2, "Cannot save");
    assert!(full.stdout.contains("Simulated"), "the result is still printed");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(save_after("").status, -1);
    assert_eq!(std::fs::read(&file).unwrap(), old);
}

#[test]
fn a_capture_never_replaces_a_file_of_another_kind() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("a.cu");
    std::fs::write(&source, "int main() {}").unwrap();
    for option in ["--save", "--add-scene"] {
        on(&["map", "--device", "sim", option], &source).assert_refused(2, "is not a");
    }
    assert_eq!(std::fs::read_to_string(source).unwrap(), "int main() {}");
}

#[test]
fn show_reads_one_machines_check_from_json() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("check.json");
    let check = ["check", "--recorded", "--min-bandwidth", "500"];
    let mut report = memloupe(&[&check[..], &["--json"]].concat()).json();
    std::fs::write(&file, report.to_string()).unwrap();
    let shown = on(&["show"], &file);
    assert_eq!((shown.status, shown.stdout), (1, memloupe(&check).stdout));

    let first = report.to_string();
    report["host"] = "another".into();
    std::fs::write(&file, format!("{first}\n{report}")).unwrap();
    on(&["show"], &file).assert_refused(2, "2 machines: use `compare`");
}

#[test]
fn without_a_display_a_file_gets_the_command_that_prints_it() {
    let folder = tempfile::tempdir().unwrap();
    on(&[], &saved(folder.path())).assert_refused(3, "`memloupe show ");
    let program = folder.path().join("a.cu");
    std::fs::write(&program, "int main() {}").unwrap();
    on(&[], &program).assert_refused(3, "`memloupe run ");
}

#[test]
fn a_damaged_report_is_not_called_a_foreign_capture() {
    let folder = tempfile::tempdir().unwrap();
    let (file, report) =
        (folder.path().join("check.json"), memloupe(&["check", "--recorded", "--json"]).stdout);
    std::fs::write(&file, report.replacen("\"samples\": 7", "\"samples\": \"seven\"", 1)).unwrap();
    on(&["show"], &file).assert_refused(2, "a report in it is damaged");
}

#[test]
fn a_timeline_with_times_that_are_not_numbers_draws() {
    const TIME: &[u8] = b"card_seconds\x92\xcb";
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("overlap.loupe");
    memloupe(&["bench", "overlap", "--recorded", "--save", file.to_str().unwrap()]);
    let mut body = capture::unpack(std::fs::File::open(file).unwrap()).unwrap();
    let times: Vec<_> = (0..body.len()).filter(|&at| body[..at].ends_with(TIME)).collect();
    assert!(!times.is_empty());
    for at in times {
        body[at..at + 8].copy_from_slice(&f64::NAN.to_be_bytes());
    }
    let capture = Capture::read(&capture::pack(&body).unwrap()[..]).unwrap();
    assert!(Drawing::of(capture.first().unwrap(), "", Style::default()).svg().contains("Stream 1"));
}
