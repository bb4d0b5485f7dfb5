//! What a trace names, and what it must not.

use memloupe::capture::Capture;
use memloupe::memory::Element;
use memloupe::report::trace::TraceReport;

use super::mock::{findings, line, traced};

#[test]
fn each_mistake_gets_its_cause_on_its_line() {
    for (function, code, words) in [
        ("bad-pitch", "bad-pitch", "rows of 400 B cannot lie 100 B apart"),
        ("wrong-direction", "wrong-direction", "is host memory"),
        ("long-copy", "out-of-bounds", "up to offset 256"),
        ("copy-to-freed", "use-after-free", "`cudaFree` released on line"),
        ("double-free", "double-free", "already released on line"),
        ("wrong-free", "wrong-free", "came from `cudaMalloc`"),
        ("free-of-heap", "wrong-free", "which CUDA did not allocate"),
        ("not-mapped", "not-mapped", "pageable here"),
        ("large-block", "bad-launch", "`idle` never runs: a block has 2,000 threads"),
        ("flat-copy", "pitch-ignored", "runs flat over 9,600 B"),
        ("pageable-argument", "device-deref-host", "Argument 1 of `fill` is 0x"),
        ("freed-argument", "use-after-free", "met an illegal address"),
        ("host-reads-device", "host-deref-device", "The host reads bytes of"),
    ] {
        let run = traced(&["--json"], function);
        let document = run.json();
        assert_eq!(findings(&document), [format!("error {code} {}", line(function))], "{function}");
        assert_eq!(document["findings"][0]["file"], "program.rs");
        assert!(
            document["findings"][0]["message"].as_str().unwrap().contains(words),
            "{}",
            document["findings"]
        );
        assert_eq!(run.status, if function == "host-reads-device" { 139 } else { 1 }, "{function}");
    }
}

#[test]
fn a_pointer_that_a_kernel_may_ignore_is_no_error() {
    let run = traced(&["--json"], "harmless-arguments");
    assert_eq!((run.status, findings(&run.json())), (0, Vec::new()));
    let run = traced(&["--json"], "unused-freed");
    assert_eq!(
        (run.status, findings(&run.json())),
        (0, vec![format!("note use-after-free {}", line("unused-freed"))])
    );
}

#[test]
fn a_fault_points_at_its_launches_and_blames_no_integer() {
    let expected = [
        format!("error crash {}", line("number-like-pointer")),
        format!("note sticky-error {}", line("device")),
    ];
    let document = traced(&["--json"], "number-like-pointer").json();
    assert_eq!(findings(&document), expected);
    let crash = &document["findings"][0];
    assert!(crash["message"].as_str().unwrap().ends_with("newest first: `bad`, `idle`."), "{crash}");
    assert_eq!(crash["related_lines"][0], line("innocent"));

    let document = traced(&["--json", "--bytes"], "number-like-pointer").json();
    assert_eq!(document["findings"][0]["message"], "`bad` faulted with cudaErrorIllegalAddress.");
}

#[test]
fn bytes_show_a_kernel_that_ignores_its_pitch() {
    let document = traced(&["--json", "--bytes"], "dense-kernel").json();
    assert_eq!(findings(&document), [format!("error pitch-ignored {}", line("dense-kernel"))]);
    // 9,600 B run through 18 whole pitches of 512, with 112 B of padding in each.
    let kernel = &document["steps"][2]["buffers"][0];
    assert_eq!([&kernel["changed_bytes"], &kernel["changed_padding_bytes"]], [9600, 2016]);

    let run = traced(&["--json", "--bytes"], "clean");
    assert_eq!(run.json()["findings"].as_array().unwrap().len(), 0);
    assert_eq!(run.json()["steps"][2]["buffers"][0]["changed_padding_bytes"], 0);
    assert_eq!(run.stderr, "first pixel 1.1\n");
}

#[test]
fn padding_that_comes_out_as_data_shows_a_read_that_ignores_the_pitch() {
    let document = traced(&["--json", "--bytes"], "dense-read").json();
    assert_eq!(findings(&document), [format!("error pitch-ignored {}", line("read-pitched"))]);
    let in_padding = (0..24).filter(|row| row * 400 % 512 >= 400).count();
    let message = document["findings"][0]["message"].as_str().unwrap();
    assert!(message.contains(&format!("`read` reads its padding: {in_padding} words")), "{message}");
    for sound in ["whole-pitches", "packed"] {
        assert_eq!(findings(&traced(&["--json", "--bytes"], sound).json()), [""; 0], "{sound}");
    }
}

#[test]
fn bytes_do_not_wait_inside_a_capture() {
    assert_eq!(traced(&["--json", "--bytes"], "other-calls").json()["exit_status"], 0);
}

#[test]
fn running_out_of_memory_is_the_headline_only_if_the_program_gave_up_over_it() {
    let document = traced(&["--json"], "out-of-memory").json();
    assert_eq!(
        document["headline"],
        format!("Line {} of program.rs runs out of memory", line("out-of-memory"))
    );
    let shortage = &document["findings"][0];
    assert_eq!(
        shortage["message"],
        "There was no room for 1 TiB. This process held 4 KiB, and the card has 1 GiB."
    );
    assert_eq!(shortage["related_lines"][0], line("device"));
    let document = traced(&["--json"], "fails-later").json();
    assert!(document["headline"].as_str().unwrap().starts_with("`app` peaks at"), "{}", document["headline"]);
}

#[test]
fn a_release_after_cuda_has_shut_down_is_no_leak() {
    let codes = |function| {
        let findings = traced(&["--json"], function).json()["findings"].as_array().unwrap().clone();
        findings.iter().map(|finding| finding["code"].to_string()).collect::<String>()
    };
    assert_eq!(["leaks", "leaks-array", "releases-late"].map(codes), ["\"leak\"", "\"leak\"", ""]);
}

#[test]
fn bytes_open_as_the_type_that_the_kernel_takes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.loupe");
    let options = ["--bytes", "--view", "bytes", "--step", "1", "--save", file.to_str().unwrap()];
    assert_eq!(traced(&options, "bytes-image").status, 0);
    let capture = Capture::open(&file).unwrap();
    let report = TraceReport::within(&capture.results[0]).unwrap();
    assert_eq!(report.element(report.open_step().unwrap().block), Element::U8);
}

#[test]
fn a_mistake_in_a_helper_names_the_line_that_called_it() {
    let document = traced(&["--json"], "frees-in-a-helper").json();
    let related = document["findings"][0]["related_lines"].as_array().unwrap();
    assert_eq!(related.last().unwrap(), line("frees-in-a-helper"));
    assert!(!related.contains(&(line("frees-in-a-helper") - 1).into()), "{related:?}");
}
