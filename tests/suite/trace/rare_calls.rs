//! Calls and answers that few programs meet, as NVIDIA's headers for CUDA 12.0 to 13.5 describe them.

use serde_json::{Value, json};

use super::mock::{findings, line, traced};

fn document(function: &str) -> Value {
    traced(&["--json"], function).json()
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn describing_a_format_is_no_failure_and_an_array_has_its_formats_size() {
    let document = document("other-formats");
    assert_eq!(document["totals"]["failed_calls"], 0);
    assert_eq!(each(&document["buffers"], "bytes"), json!([64 * 64 * 8, 64 * 64 / 2, 64 * 64 * 3 / 2]));
}

#[test]
fn memory_in_one_part_of_a_card_is_the_cards() {
    assert_eq!(document("part-of-a-card")["totals"]["peak_device_bytes"], 2 << 20);
}

#[test]
fn copies_with_attributes_and_batches_of_volumes_are_counted() {
    let totals = &document("newer-copies")["totals"];
    assert_eq!([&totals["copies"], &totals["bytes_to_device"]], [4, 7 + 60 + 4 * 60 + 60]);
}

#[test]
fn bytes_pause_for_a_recapture_and_go_on_after_a_capture_that_failed() {
    let document = traced(&["--json", "--bytes"], "odd-captures").json();
    assert_eq!([&document["exit_status"], &document["totals"]["launches"]], [0, 1]);
    assert_eq!(document["steps"][2]["name"], "fill");
}

#[test]
fn a_leak_of_tensor_memory_is_a_fault_and_the_legacy_stream_is_the_default_one() {
    let document = document("tensor-memory");
    assert_eq!(findings(&document), [format!("error crash {}", line("tensor-memory"))]);
    assert_eq!(document["findings"][0]["message"], "`bad` faulted with cudaErrorTensorMemoryLeak.");
}

#[test]
fn setting_the_date_back_loses_no_times() {
    let document = document("date-set-back");
    let lines = document["lines"].as_array().unwrap();
    let upload = lines.iter().find(|it| it["line"] == line("upload")).unwrap();
    assert_eq!(upload["gb_per_s"], 96.0);
}

#[test]
fn a_range_with_a_wide_name_is_kept_and_does_not_end_the_one_around_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.json");
    traced(&["--perfetto", file.to_str().unwrap()], "wide-name");
    let timeline: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let end = |name: &str| {
        let event = timeline["traceEvents"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        event["ts"].as_f64().unwrap() + event["dur"].as_f64().unwrap()
    };
    assert!(end("é学") < end("image") && end("image") <= end("outer"));
}
