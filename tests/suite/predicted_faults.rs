//! Nothing faults a card unless the user asks, on a mock card that logs each fault as a real driver would.
#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use memloupe::app::{Startup, Storage};
use memloupe::backend::DeviceChoice;
use memloupe::labs::XID_WARNING;
use memloupe::report::layout::EXAMPLES;
use serde_json::{Value, json};

use crate::support::command::{Run, command, memloupe, run};
use crate::support::programs::simulated;
use crate::support::window::Window;
use crate::support::{binary, fixture, libcuda, rerun, target, wait_until};

const FAR_OVERRUN: &str = "pitch --width 1024 --height 2048 --kernel pitch-as-elements --beyond neighbour";
const NEAR_OVERRUN: &str = "pitch --kernel pitch-as-elements --beyond neighbour";
/// Two such pitches add up to 0.
const WRAPPING_COPY: &str = "copy --height 3 --to-pitch 0x8000000000000000";

/// A folder with the mock driver, its log, and a mock NVRTC.
struct Card {
    folder: tempfile::TempDir,
    features: &'static str,
}

impl Card {
    fn with(features: &'static str) -> Self {
        static LIBRARY: OnceLock<Vec<u8>> = OnceLock::new();
        static COMPILER: OnceLock<Vec<u8>> = OnceLock::new();
        let library =
            LIBRARY.get_or_init(|| libcuda::build(include_str!("../fixtures/faulting_card.rs"), ""));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("libcuda.so.1"), library).unwrap();
        let compiler =
            COMPILER.get_or_init(|| libcuda::build_library(include_str!("../fixtures/willing_nvrtc.rs")));
        std::fs::write(folder.path().join("nvrtc"), compiler).unwrap();
        Self { folder, features }
    }

    fn log(&self) -> PathBuf {
        self.folder.path().join("xids")
    }

    fn install<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("LD_LIBRARY_PATH", self.folder.path())
            .env("MEMLOUPE_NVRTC", self.folder.path().join("nvrtc"))
            .env("XID_LOG", self.log())
            .env("CARD", self.features)
    }

    fn run(&self, line: &str) -> Run {
        let result = run(self.install(command().args(line.split(' ')).args(["--device", "0"])));
        assert_eq!(result.status, 0, "{line}: {result:?}");
        result
    }

    fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    /// The log's lines since the last call.
    fn take_xids(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.log()).unwrap_or_default();
        std::fs::write(self.log(), "").unwrap();
        log.lines().map(String::from).collect()
    }
}

#[test]
fn a_command_faults_the_card_only_when_asked() {
    let card = Card::with("");
    for (line, tried_field, xid) in [
        ("map --kind pageable", "/buffers/0/gpu_access_tried", "Xid 31"),
        ("pitch --pitch 402", "/kernel_tried", "Xid 13"),
        ("pitch --pitch 402 --beyond neighbour", "/kernel_tried", "Xid 13"),
        (NEAR_OVERRUN, "/kernel_tried", "Xid 31"),
        (FAR_OVERRUN, "/kernel_tried", "Xid 31"),
    ] {
        let shown = card.run(line);
        assert!(shown.stdout.lines().next().unwrap().to_lowercase().contains("predicted"), "{shown:?}");
        assert!(shown.stderr.contains("--try-faults") && shown.stderr.contains(XID_WARNING), "{shown:?}");
        assert_eq!(card.json(line).pointer(tried_field), Some(&json!(false)), "{line}");
        assert_eq!(card.take_xids(), [""; 0], "{line}");

        let tried = card.run(&format!("{line} --try-faults --json"));
        assert_eq!(tried.json().pointer(tried_field), Some(&json!(true)), "{line}");
        assert!(!tried.stdout.to_lowercase().contains("predicted") && tried.stderr.is_empty(), "{tried:?}");
        assert_eq!(card.take_xids(), [xid], "{line}");
    }
}

#[test]
fn a_copy_whose_reach_wraps_is_kept_from_the_driver() {
    let card = Card::with("");
    let answer = card.json(WRAPPING_COPY);
    assert_eq!(answer["call_tried"], false);
    assert_eq!(answer["driver_error"], "CUDA_ERROR_INVALID_VALUE");
    assert!(answer["headline"].as_str().unwrap().starts_with("Predicted"));
    assert_eq!(card.take_xids(), [""; 0]);

    let tried = run(card.install(command().args(WRAPPING_COPY.split(' ')).arg("--try-faults")));
    assert!(tried.stderr.contains("CUDA_ERROR_ILLEGAL_ADDRESS"), "{tried:?}");
    assert_eq!(card.take_xids(), ["Xid 31"]);
}

#[test]
fn what_cannot_fault_is_still_really_run() {
    let card = Card::with("");
    for line in [
        "pitch --kernel pitch-as-elements",
        "pitch --kernel flat --beyond neighbour",
        "pitch --kernel pitch-as-elements --type u16 --beyond neighbour",
        "pitch --pitch 402 --height 1",
        "pitch --pitch 402 --kernel flat",
    ] {
        assert_eq!(card.json(line)["kernel_tried"], true, "{line}");
    }
    let refused = card.json("copy --to-pitch 4k");
    assert_eq!(refused["call_tried"], true);
    assert_eq!(refused["driver_error"], "CUDA_ERROR_INVALID_VALUE");
    assert_eq!(card.take_xids(), [""; 0]);
}

#[test]
fn mapping_predicts_from_the_attributes_and_tries_the_rest() {
    for (features, pageable_access, untried_kinds) in [
        ("", "fault", vec!["pageable"]),
        ("split-registered", "fault", vec!["pageable"]),
        ("pageable-access", "ok", vec![]),
    ] {
        let card = Card::with(features);
        let answer = card.json("map --flags mapped");
        let buffers = answer["buffers"].as_array().unwrap();
        let untried = buffers.iter().filter(|buffer| buffer["gpu_access_tried"] == false);
        assert_eq!(untried.map(|buffer| &buffer["kind"]).collect::<Vec<_>>(), untried_kinds);
        assert_eq!(buffers[0]["gpu_access"], pageable_access);
        assert_eq!(answer["access"][13]["cpu_fault"], "segmentation fault");
        if features == "split-registered" {
            let registered = &answer["access"][1];
            assert_eq!(registered["gpu_access_by_host_address"], "fault");
            assert_eq!(registered["gpu_access_by_host_address_tried"], false);
            assert_eq!(registered["cpu_access_by_device_address"], "fault");
        }
        assert_eq!(card.take_xids(), [""; 0], "{features}");
    }
}

/// Layouts that are predicted on a card. The first ones are predicted to raise no error.
const PREDICTED_LAYOUTS: [&str; 7] = [
    NEAR_OVERRUN,
    "pitch --kernel pitch-as-elements --beyond neighbour --read-back flat --stray-byte 777",
    "pitch --kernel pitch-as-elements --beyond neighbour --linear --type rgb8 --width 61 --colour image",
    "pitch --kernel pitch-as-elements --beyond neighbour --pitch 100 --type struct:12 --width 7 --depth 3",
    FAR_OVERRUN,
    "pitch --pitch 402",
    "pitch --pitch 402 --beyond neighbour",
];

fn assert_same_outcome(predicted: &Value, tried: &Value, line: &str) {
    assert_eq!([&predicted["kernel_tried"], &tried["kernel_tried"]], [false, true], "{line}");
    let differs_anyway = ["source", "headline", "kernel_tried", "address", "neighbour_address"];
    for (field, value) in tried.as_object().unwrap() {
        assert!(differs_anyway.contains(&field.as_str()) || predicted[field] == *value, "{line}: {field}");
    }
}

#[test]
fn a_prediction_is_what_the_simulator_finds_by_trying() {
    let card = Card::with("");
    for line in PREDICTED_LAYOUTS {
        assert_same_outcome(&card.json(line), &simulated(&format!("{line} --json")).json(), line);
    }
}

#[test]
#[ignore = "needs a card, and faults it"]
fn a_prediction_is_what_trying_finds_on_a_card() {
    let on_card = |line: &str, flags: &[&str]| {
        run(Command::new(binary()).args(line.split(' ')).args(["--device", "0", "--json"]).args(flags)).json()
    };
    for line in PREDICTED_LAYOUTS {
        assert_same_outcome(&on_card(line, &[]), &on_card(line, &["--try-faults"]), line);
    }
    let outcomes = |flags| {
        let rows = on_card("map", flags)["access"].as_array().unwrap().clone();
        let fields = ["cpu_access", "gpu_access", "gpu_fault", "gpu_access_by_host_address"];
        rows.iter().map(|row| fields.map(|field| row[field].clone())).collect::<Vec<_>>()
    };
    assert_eq!(outcomes(&[]), outcomes(&["--try-faults"]));
}

#[test]
fn a_capture_keeps_whether_it_was_tried() {
    let card = Card::with("");
    let shown = |file: PathBuf| memloupe(&["show", "--json", file.to_str().unwrap()]).json();
    let file = card.folder.path().join("predicted.loupe");
    card.run(&format!("map --save {}", file.display()));
    assert_eq!(shown(file)["buffers"][0]["gpu_access_tried"], false);

    assert_eq!(shown(fixture("captures/v1-map.loupe"))["buffers"][0]["gpu_access_tried"], true);
    assert_eq!(shown(fixture("captures/v1-pitch.loupe"))["kernel_tried"], true);
    assert_eq!(shown(fixture("captures/v1-copy.loupe"))["call_tried"], true);
}

/// Runs `steps` in a process whose driver is the mock, once on an ordinary card and once on each of `others`.
fn with_the_mock(test: &str, others: &[&'static str], steps: fn()) {
    if rerun::asked_case().is_some() {
        steps();
        return rerun::answer("passed");
    }
    for features in [""].iter().chain(others) {
        let card = Card::with(features);
        let output = card.install(&mut rerun::command(&format!("predicted_faults::{test}"), "")).output();
        assert_eq!(rerun::answer_in(&output.unwrap()), "passed", "{features}");
    }
}

fn xids_so_far() -> usize {
    std::fs::read_to_string(std::env::var_os("XID_LOG").unwrap()).unwrap_or_default().lines().count()
}

fn on_the_card() -> Startup {
    Startup { target: target(DeviceChoice::Card(0)), file: None }
}

fn wait_for_json(window: &mut Window, field: &str, value: impl Into<Value>) {
    let value = value.into();
    wait_until(&format!("{field} is {value}"), || {
        window.settle();
        window.0.state().snapshot().is_some_and(|shown| shown.json().pointer(field) == Some(&value))
    });
}

fn choose_example(window: &mut Window, name: &str) {
    window.click("Examples");
    window.click(name);
}

#[test]
fn no_example_faults_the_card() {
    with_the_mock("no_example_faults_the_card", &[], || {
        let mut window = Window::open(on_the_card());
        // The largest is guarded, and would only keep the mock busy.
        for example in EXAMPLES[1..].iter().filter(|example| example.settings.stray_byte.is_none()) {
            choose_example(&mut window, example.name);
            wait_for_json(&mut window, "/settings", json!(example.settings));
            assert_eq!(window.shows("Try it"), example.name.starts_with("An overrun"), "{}", example.name);
        }
        assert_eq!(xids_so_far(), 0);
    });
}

#[test]
fn trying_a_layout_is_neither_repeated_nor_remembered() {
    with_the_mock("trying_a_layout_is_neither_repeated_nor_remembered", &["exclusive"], || {
        let home = tempfile::tempdir().unwrap();
        let storage = || Storage {
            settings_file: home.path().join("settings.json"),
            recovery_folder: home.path().join("unsaved"),
        };
        let mut window = Window::with_storage(on_the_card(), Some(storage()));
        choose_example(&mut window, "An overrun that faults");
        window.wait_for(XID_WARNING);
        let mut predicted = window.snapshot();
        window.click("Try it");
        wait_for_json(&mut window, "/kernel_tried", true);
        assert!(xids_so_far() == 1 && !window.shows("Try it"));

        let mut tried = window.snapshot();
        for stored in [&mut predicted, &mut tried] {
            stored.source = stored.source.clone().recorded();
            window.0.state_mut().restore(stored);
            window.settle();
            assert!(!window.shows("Try it"));
        }
        window.enter("Height", "2000");
        wait_for_json(&mut window, "/kernel_tried", false);
        window.click("Try it");
        wait_for_json(&mut window, "/kernel_tried", true);
        drop(window);

        let mut window = Window::with_storage(on_the_card(), Some(storage()));
        wait_for_json(&mut window, "/settings/height", 2000);
        assert_eq!(window.snapshot().json()["kernel_tried"], false);
        assert_eq!(xids_so_far(), 2);
    });
}

#[test]
fn mapping_faults_once_for_one_try() {
    with_the_mock("mapping_faults_once_for_one_try", &[], || {
        let mut window = Window::open(on_the_card());
        window.click("Mapping");
        window.wait_for(XID_WARNING);
        assert_eq!(xids_so_far(), 0);
        window.click("Try it");
        wait_for_json(&mut window, "/buffers/0/gpu_access_tried", true);
        window.click("Pageable · malloc");
        window.click("Allocate");
        wait_for_json(&mut window, "/buffers/4/gpu_access_tried", true);

        let mut stored = window.snapshot();
        stored.source = stored.source.recorded();
        window.0.state_mut().restore(&stored);
        window.settle();
        window.click("Free e");
        window.wait_for(XID_WARNING);
        assert_eq!(xids_so_far(), 1);
    });
}

#[test]
fn the_copies_tab_offers_a_far_copy() {
    with_the_mock("the_copies_tab_offers_a_far_copy", &[], || {
        let mut window = Window::open(on_the_card());
        window.click("Copies");
        window.click("Arguments of the call");
        window.enter("dst pitch", "4G");
        window.wait_for(XID_WARNING);
        window.click("Try it");
        wait_for_json(&mut window, "/call_tried", true);
        assert!(!window.shows("Try it"));
    });
}

/// Hands pageable memory to the one kernel that the mock card runs.
const STRAYING_PROGRAM: &str = "#define N 8
__global__ void add_one_late(unsigned *v) { v[threadIdx.x] += 1; }
int main() {
    unsigned host[N] = {0};
    add_one_late<<<1, N>>>(host);
    cudaDeviceSynchronize();
}
";

#[test]
fn trying_a_program_is_neither_repeated_nor_remembered() {
    with_the_mock("trying_a_program_is_neither_repeated_nor_remembered", &["exclusive"], || {
        let home = tempfile::tempdir().unwrap();
        let storage = || Storage {
            settings_file: home.path().join("settings.json"),
            recovery_folder: home.path().join("unsaved"),
        };
        let mut window = Window::with_storage(on_the_card(), Some(storage()));
        window.click("Program");
        window.0.event(egui::Event::Paste(STRAYING_PROGRAM.to_owned()));
        window.wait_for(XID_WARNING);
        assert_eq!(xids_so_far(), 0);
        window.click("Try it");
        wait_for_json(&mut window, "/kernel_held_back", false);
        assert!(xids_so_far() == 1 && !window.shows("Try it"));

        window.click("Go to the start");
        assert_eq!(window.heading().title, "Line 4 is next, in main");
        window.click("Run to the end");
        assert!(xids_so_far() == 1 && !window.shows("Try it"));

        window.enter("N", "4");
        wait_for_json(&mut window, "/kernel_held_back", true);
        window.click("Try it");
        wait_for_json(&mut window, "/kernel_held_back", false);
        drop(window);

        let mut window = Window::with_storage(on_the_card(), Some(storage()));
        wait_for_json(&mut window, "/kernel_held_back", true);
        assert_eq!(xids_so_far(), 2);
    });
}
