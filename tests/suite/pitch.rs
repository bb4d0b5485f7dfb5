//! The `pitch` command: its answers, refusals, figures, captures and CUDA programs.

use std::path::Path;
use std::process::Command;

use clap::ValueEnum;
use memloupe::backend::sim::Simulator;
use memloupe::capture::Capture;
use memloupe::figure::{Figure, paint, theme};
use memloupe::labs::layout::{self, Pitch, Settings};
use memloupe::labs::run_alone;
use memloupe::report::layout::{ColourBy, LayoutReport};
use memloupe::report::{Content, Report};
use serde_json::{Value, json};

use crate::support::command::{Run, memloupe, run};

fn pitch(arguments: &str) -> Run {
    let mut all = vec!["pitch", "--device", "sim"];
    all.extend(arguments.split_whitespace());
    memloupe(&all)
}

fn pitch_to(arguments: &str, flag: &str, path: &Path) -> Run {
    let mut all = vec!["pitch", "--device", "sim", flag, path.to_str().unwrap()];
    all.extend(arguments.split_whitespace());
    let run = memloupe(&all);
    assert_eq!(run.status, 0, "{run:?}");
    run
}

#[test]
fn json_has_the_promised_counts() {
    for (arguments, expected) in [
        ("--width 100 --height 24 --type f32 --kernel flat", [400, 512, 2016, 100]),
        ("--width 100 --height 24 --type f32", [400, 512, 0, 2400]),
        ("--width 100 --height 24 --type f64 --kernel pitch-as-elements", [800, 1024, 0, 100]),
        ("--width 100 --height 4 --depth 3 --type u16", [200, 512, 0, 1200]),
        // Values wrap at 256, so the misplaced second row holds the right ones by chance.
        ("--width 256 --height 4 --type u8 --kernel flat", [256, 512, 512, 512]),
        ("--width 1k --height 0x10 --type struct:5 --pitch 5200", [5120, 5200, 0, 16384]),
    ] {
        let answer = pitch(&format!("{arguments} --json")).json();
        let fields = ["row_bytes", "pitch_bytes", "padding_bytes_written", "elements_correct"];
        assert_eq!(fields.map(|field| answer[field].clone()), expected.map(Value::from), "{arguments}");
        assert_eq!(answer["source"]["kind"], "simulated");
    }
}

#[test]
fn the_headline_states_the_finding() {
    for (arguments, words) in [
        ("", "pads each row of 400 B to 512 B"),
        ("--kernel flat", "its rows slide into the padding"),
        ("--kernel flat --width 128", "works only because this width needs no padding"),
        ("--kernel flat --height 1", "works only because there is just one row"),
        ("--kernel pitch-as-elements --type u8", "works only because an element is one byte"),
        ("--kernel flat --read-back flat", "Two mistakes cancel"),
        ("--width 1918 --height 8 --type rgb8 --read-back flat --colour image", "130 pixels later"),
        ("--kernel pitch-as-elements", "The guard region catches 7,200 B"),
        ("--kernel pitch-as-elements --beyond neighbour", "silently overwrites its neighbour"),
        ("--pitch 402", "cudaErrorMisalignedAddress"),
        ("--stray-byte 0x600", "row 3, column 0"),
        ("--linear --colour warp", "128 B useful of 160 B fetched: 5 sectors in 2 cache lines"),
    ] {
        let run = pitch(arguments);
        assert!(run.status == 0 && run.stdout.contains(words), "{arguments}: {run:?}");
    }
}

#[test]
fn bad_sizes_are_refused_with_the_cause() {
    for (arguments, words) in [
        ("--width 0", "at least 1"),
        ("--height -3", "negative"),
        ("--width 4G --height 4G --depth 4G", "no card can hold"),
        ("--width 64k --height 64k", "does not fit"),
        ("--type f16", "struct:BYTES"),
        ("--block 64x64", "1,024 threads"),
        ("--select 99", "no row 99"),
    ] {
        pitch(arguments).assert_refused(2, words);
    }
}

#[test]
fn a_small_figure_is_vector_and_a_large_one_is_small() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layout.svg");
    for (arguments, has_image) in [
        ("--kernel flat --colour value", false),
        ("--width 1500 --height 400 --type u8 --colour value", true),
    ] {
        pitch_to(arguments, "--export", &path);
        let svg = std::fs::read_to_string(&path).unwrap();
        roxmltree::Document::parse(&svg).unwrap();
        assert_eq!(svg.contains("<image"), has_image, "{arguments}");
        assert!(svg.len() < 2_000_000, "{arguments}: {} bytes", svg.len());
    }
}

#[test]
fn a_capture_keeps_every_byte_or_says_that_it_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layout.loupe");
    for (height, is_whole) in [(600, true), (33_000, false)] {
        let run = pitch_to(&format!("--width 4 --height {height} --select 500:3 --zoom"), "--save", &path);
        assert_eq!(run.stderr.contains("only its overview"), !is_whole);
        let capture = Capture::open(&path).unwrap();
        let Content::Layout(report) = &capture.first().unwrap().content else { panic!() };
        let value_at = |row: u64| report.seen.device.element_at(row * 512 + 12).map(|(_, bytes)| bytes);
        assert_eq!(value_at(500), Some(2003_f32.to_le_bytes().to_vec()));
        assert_eq!((value_at(1).is_some(), report.is_abridged), (is_whole, !is_whole));
    }
}

/// Every number in a document but those in long arrays, which are the stored bytes.
fn numbers_in(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) | Value::Null => vec![value],
        Value::Object(fields) => fields.values_mut().flat_map(numbers_in).collect(),
        Value::Array(items) if items.len() < 8 => items.iter_mut().flat_map(numbers_in).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_damaged_report_is_refused_or_drawn() {
    let settings = Settings { width: 9, height: 3, pitch: Pitch::Chosen(40), ..Settings::USUAL };
    let seen =
        run_alone(layout::RunLayout(settings), &mut layout::Bench::default(), &mut Simulator::default())
            .unwrap();
    let (mut random, mut drawn) = (fastrand::Rng::with_seed(5), 0);
    let ctx = egui::Context::default();
    theme::install(&ctx);
    for _ in 0..400 {
        let mut report = LayoutReport::new(seen.clone(), ColourBy::value_variants()[random.usize(..6)]);
        report.viewpoint.go_to(seen.geometry(), 50);
        report.viewpoint.is_unrolled = random.bool();
        let mut document = serde_json::to_value(report).unwrap();
        let mut numbers = numbers_in(&mut document);
        for _ in 0..3 {
            let index = random.usize(..numbers.len());
            *numbers[index] = json!([0, 1, 3, 1 << 31, 1 << 41, u64::MAX >> 1, u64::MAX][random.usize(..7)]);
        }
        let Ok(report) = serde_json::from_value::<LayoutReport>(document) else { continue };
        assert!(
            !report.text().is_empty()
                && report.json().is_object()
                && layout::source::program(&report.seen).contains("main")
        );
        let mut output = ctx.run_ui(egui::RawInput::default(), |ui| {
            ctx.clear_animations();
            paint::within(ui, egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(900.0, 400.0)), |ui| {
                report.draw(ui);
            });
        });
        output.textures_delta.clear();
        drawn += 1;
    }
    assert!(drawn > 100, "only {drawn} were readable");
}

/// Settings that between them take every branch of the generated program.
const SPREAD: [&str; 14] = [
    "--kernel flat",
    "--kernel pitch-as-elements --type f64 --width 20 --height 6",
    "--type u8 --width 256 --height 4 --kernel flat --block 7x3",
    "--type u16 --width 33 --height 5 --depth 3 --kernel flat",
    "--type float4 --width 9 --height 3 --depth 2 --kernel pitch-as-elements",
    "--type struct:12 --width 30 --height 7 --pitch 371 --kernel flat",
    "--type rgba8 --width 50 --height 9 --linear --stray-byte 777",
    "--type rgb8 --width 61 --height 20 --colour image --read-back flat",
    "--type f32 --width 40 --height 16 --colour image --kernel flat --read-back flat",
    "--pitch 402",
    "--kernel pitch-as-elements --beyond neighbour",
    "--type rgb8 --width 1918 --height 1080 --colour image --read-back flat",
    "--type float4 --width 512 --height 1024 --kernel pitch-as-elements",
    "--width 1024 --height 2048 --kernel pitch-as-elements --beyond neighbour",
];

/// How many of [`SPREAD`], from its start, are small and write only inside their own allocation.
const SMALL_ONES: usize = 10;

/// Checks that each line that the program printed is a field of the command's JSON.
fn assert_prints_the_same(printed: &str, answer: &Value, arguments: &str) {
    let lines: Vec<_> = printed.lines().filter_map(|line| line.split_once(' ')).collect();
    assert_eq!(lines.len(), if answer["fault"].is_null() { 5 } else { 3 }, "{arguments}: {printed}");
    for (field, value) in lines {
        assert_eq!(
            answer[field],
            serde_json::from_str(value).unwrap_or(json!(value)),
            "{arguments}: {field}"
        );
    }
}

#[test]
fn generated_programs_print_the_same_in_our_interpreter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layout.cu");
    for arguments in &SPREAD[..SMALL_ONES] {
        std::fs::write(&path, pitch(&format!("{arguments} --cuda")).stdout).unwrap();
        let ran = memloupe(&["run", path.to_str().unwrap(), "--device", "sim", "--json"]).json();
        assert_prints_the_same(
            ran["stdout"].as_str().unwrap(),
            &pitch(&format!("{arguments} --json")).json(),
            arguments,
        );
    }
}

#[test]
#[ignore = "needs a card and nvcc"]
fn generated_programs_print_what_the_command_found_on_a_card() {
    let check = |arguments: &str| {
        let folder = tempfile::tempdir().unwrap();
        let on_card = |flag| {
            run(Command::new(crate::support::binary())
                .args(["pitch", "--device", "0", flag])
                .args(arguments.split(' ')))
        };
        std::fs::write(folder.path().join("layout.cu"), on_card("--cuda").stdout).unwrap();
        let built = run(Command::new("nvcc")
            .args(["-O1", "-Werror", "all-warnings", "layout.cu", "-o", "layout"])
            .current_dir(&folder));
        assert_eq!(built.status, 0, "{arguments}: {built:?}");
        let printed = run(&mut Command::new(folder.path().join("layout"))).stdout;
        assert_prints_the_same(&printed, &on_card("--json").json(), arguments);
    };
    std::thread::scope(|scope| {
        for arguments in SPREAD {
            scope.spawn(move || check(arguments));
        }
    });
}

#[test]
fn the_text_points_to_the_line_at_fault() {
    let marked = |flags: &[&str]| {
        let text = memloupe(&[&["pitch", "--device", "sim"], flags].concat()).stdout;
        text.lines().filter(|line| line.starts_with('>')).collect::<String>()
    };
    assert!(marked(&["--read-back", "flat"]).starts_with("> cudaMemcpy(h, d,"));
    assert!(marked(&["--kernel", "flat"]).starts_with("> d[y * 100 + x]"));
    assert_eq!(marked(&[]), "");
}
