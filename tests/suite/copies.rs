//! The `copy` and `waste` commands, and the Copies view.

use egui::vec2;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

use crate::support::command::memloupe;
use crate::support::programs::{check_interpreted, check_on_card, simulated};
use crate::support::window::Window;

#[test]
fn the_command_counts_what_moved_and_names_what_was_refused() {
    for (arguments, expected) in [
        ("", json!({"call": "cudaMemcpy2D", "elements_correct": 2400, "argument_at_fault": null})),
        ("--mistake flat", json!({"elements_correct": 100, "padding_bytes_written": 2016})),
        ("--from device --to pageable --mistake other-pitch", json!({"overrun_bytes_written": 2016})),
        ("--depth 3 --from-origin 90,20,1", json!({"call": "cudaMemcpy3D", "bytes_moved": 320})),
        ("--depth 2 --from-ysize 25", json!({"elements_correct": 2400, "argument_at_fault": "srcPtr.ysize"})),
        (
            "--to-pitch 399",
            json!({
                "driver_error": "CUDA_ERROR_INVALID_VALUE",
                "runtime_error": "cudaErrorInvalidPitchValue",
                "argument_at_fault": "dpitch",
                "bytes_moved": 0,
            }),
        ),
    ] {
        let run = simulated(&format!("copy --json {arguments}"));
        assert_eq!(run.status, 0, "a refusal by the driver is a result");
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(run.json()[field], *value, "{arguments}: {field}");
        }
    }
}

#[test]
fn bad_arguments_are_refused_with_the_cause() {
    for (line, cause) in [
        ("copy --width 0", "at least 1"),
        ("copy --width 1G", "under 16 MiB"),
        ("copy --extent 5", "two or three numbers"),
        ("copy --to-origin 100,0", "x is 100 of 100"),
        ("waste --max-width 9000", "from 1 to 8,192"),
        ("waste --width 50 --max-width 40", "--max-width"),
    ] {
        simulated(line).assert_refused(2, cause);
    }
}

#[test]
fn waste_follows_the_driver() {
    let answer = simulated("waste --json --width 129").json();
    assert_eq!((&answer["marked"]["pitch_bytes"], &answer["pitch_step_bytes"]), (&json!(1024), &json!(512)));
    let csv =
        memloupe(&["waste", "--csv", "--type", "u8", "--max-width", "64", "--device", "sim,pitch=64"]).stdout;
    assert_eq!(csv.lines().nth(48), Some("48,48,64,16,25.0"));
}

const SPREAD: [&str; 10] = [
    "copy --type rgb8 --from-origin 7,3 --to-origin 1,2 --to-size 200,30",
    "copy --mistake width-in-elements --from pinned",
    "copy --mistake other-pitch --from device --to pageable",
    "copy --mistake flat --type struct:12 --width 30",
    "copy --mistake pitch-below-width",
    "copy --mistake direction",
    "copy --width 20 --height 6 --depth 3 --from device --from-origin 2,1,1",
    "copy --width 20 --height 6 --depth 2 --from-ysize 7",
    "copy --width 20 --height 6 --depth 2 --to-ysize 5",
    "waste --type rgb8 --max-width 400",
];

fn assert_prints_the_same(line: &str, printed: &str, answer: &Value) {
    let expected: Vec<_> = if let Some(widths) = answer["widths"].as_array() {
        let rows =
            widths.iter().map(|row| format!("{},{},{}", row["width"], row["row_bytes"], row["pitch_bytes"]));
        ["width,row_bytes,pitch_bytes".to_owned()].into_iter().chain(rows).collect()
    } else {
        let status = format!("status {}", answer["runtime_error"].as_str().unwrap_or("cudaSuccess"));
        let counts = ["bytes_moved", "elements_correct", "padding_bytes_written", "overrun_bytes_written"];
        [status].into_iter().chain(counts.map(|field| format!("{field} {}", answer[field]))).collect()
    };
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected, "{line}");
}

#[test]
fn generated_programs_print_the_same_when_interpreted() {
    check_interpreted(&SPREAD, assert_prints_the_same);
}

#[test]
#[ignore = "needs a card and nvcc"]
fn generated_programs_print_what_the_command_found_on_a_card() {
    check_on_card(&SPREAD, assert_prints_the_same);
}

#[test]
fn each_mistake_is_one_click_away() {
    let mut window = Window::on("Copies");
    for (mistake, words) in [
        ("Width in elements", "Only 64 of each row's 256 bytes"),
        ("The other side's pitch", "past the end of the source"),
        ("A flat copy", "ignores the pitch"),
        ("Pitch below width", "cudaMemcpy2D is refused"),
        ("3D", "cudaMemcpy3D is refused"),
        ("No mistake", "88 rows of 256 B in the right place"),
        ("Pitch and waste", "pitch of 512 B and wastes 21.9 %"),
    ] {
        window.click(mistake);
        assert!(window.heading().title.contains(words), "{mistake}: {:?}", window.heading());
    }
}

#[test]
fn settings_that_cannot_run_keep_the_last_picture() {
    let mut window = Window::on("Copies");
    window.click("Arguments of the call");
    window.enter("dst pitch", "300");
    assert_eq!(window.snapshot().json()["argument_at_fault"], "dpitch");
    window.enter("Height", "1M");
    assert!(window.shows("more than the 65,536 rows"));
    assert_eq!(window.snapshot().json()["extent"], json!([64, 44, 1]));
}

#[test]
fn the_rectangle_is_dragged_and_resized_within_its_buffer() {
    let mut window = Window::on("Copies");
    let [plot, destination] =
        ["Source", "Destination"].map(|side| window.0.get_by_role_and_label(egui::Role::Image, side).rect());
    // Both sides have one scale, and the destination's pitch holds 128 elements.
    let element = vec2((plot.width() / 100.0).min(destination.width() / 128.0), plot.height() / 60.0);
    let mut drag = |from: [f32; 2], to: [f32; 2]| {
        let [from, to] = [from, to].map(|[x, y]| plot.min + element * vec2(x, y));
        window.0.hover_at(from);
        window.0.drag_at(from);
        window.0.hover_at(from.lerp(to, 0.5));
        window.0.hover_at(to);
        window.0.drop_at(to);
        window.settle();
        window.snapshot().json()
    };
    assert_eq!(drag([50.0, 30.0], [42.0, 55.0])["from"]["origin"], json!([10, 16, 0]));
    let answer = drag([73.8, 59.8], [40.8, 35.8]);
    assert_eq!((&answer["extent"], &answer["elements_correct"]), (&json!([31, 20, 1]), &json!(620)));
}

#[test]
fn playback_steps_through_the_rows() {
    let mut window = Window::on("Copies");
    for _ in 0..3 {
        window.click("Next step");
    }
    let memloupe::report::Content::Copy(report) = window.snapshot().content else { panic!("not a copy") };
    let frontiers = memloupe::labs::copy::Side::BOTH.map(|side| report.frontier(side));
    assert_eq!(frontiers, [Some((8 + 2) * 400 + 18 * 4), Some((4 + 2) * 512 + 6 * 4)]);
}
