//! The Layout view and its byte canvas, driven through the whole window.

use egui::{Event, Key, Modifiers, OutputCommand};
use egui_kittest::kittest::Queryable;
use memloupe::labs::layout::{Pitch, RowRule};
use memloupe::memory::Element;
use memloupe::report::layout::{ColourBy, LayoutReport};
use memloupe::report::{Content, SourceKind};

use crate::support::window::Window;

fn open() -> Window {
    let mut window = Window::on("Layout");
    window.click("Width, ignoring the pitch");
    window.wait_for("slide into the padding");
    window
}

fn report(window: &Window) -> LayoutReport {
    let Content::Layout(report) = window.snapshot().content else { panic!("another view is on screen") };
    *report
}

fn canvas(window: &Window) -> egui_kittest::Node<'_> {
    window.0.get_by_label_contains("Device memory")
}

fn go_to(window: &mut Window, place: &str) {
    window.0.get_by_label("Go to").focus();
    window.0.run_steps(2);
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.0.event(Event::Text(place.to_owned()));
    window.press(Key::Enter);
}

#[test]
fn every_control_reaches_the_run() {
    let mut window = open();
    for name in ["Pitched 3D", "struct", "Pitch in bytes (correct)", "Choose the pitch by hand", "Block"] {
        window.click(name);
    }
    for (label, text) in [
        ("Width", "0x20"),
        ("Height", "5"),
        ("Slices", "2"),
        ("Struct size", "6"),
        ("Pitch", "200"),
        ("Block x", "256"),
    ] {
        window.enter(label, text);
    }
    let shown = report(&window);
    let settings = shown.seen.settings;
    assert_eq!((settings.width, settings.height, settings.depth), (32, 5, Some(2)));
    assert_eq!((settings.element, settings.pitch), (Element::Struct(6), Pitch::Chosen(200)));
    assert_eq!(
        (settings.kernel, settings.block, shown.colour_by),
        (RowRule::Pitched, [256, 4], ColourBy::Block)
    );
    assert_eq!(shown.seen.counts.elements_correct, 320);
    window.click("Spoil one byte");
    window.wait_for("One wrong byte in 2,000");
}

#[test]
fn a_user_finds_why_an_image_is_sheared_and_mends_it() {
    let mut window = open();
    for name in ["Pitch in bytes (correct)", "rgb8", "Test image", "Flat copy"] {
        window.click(name);
    }
    window.enter("Width", "1918");
    window.wait_for("each row starts 130 pixels later");
    window.click("2D copy");
    window.wait_for("Elements read back correct: all 46,032");
}

#[test]
fn a_refusal_keeps_the_last_picture() {
    let mut window = open();
    window.enter("Height", "1G");
    window.wait_for("does not fit");
    assert_eq!(report(&window).seen.settings.height, 24);
    window.enter("Height", "10");
    assert!(!window.shows("does not fit"));
}

#[test]
fn a_fault_is_drawn_and_spares_the_main_worker() {
    let mut window = open();
    window.click("Pitch in bytes (correct)");
    window.click("Choose the pitch by hand");
    window.enter("Pitch", "401");
    window.wait_for("cudaErrorMisalignedAddress");
    window.enter("Pitch", "404");
    window.wait_for("padded by hand to 404 B");
    assert_eq!(window.0.state().worker().generation(), 0);
}

#[test]
fn the_keyboard_moves_selects_and_copies() {
    let mut window = open();
    go_to(&mut window, "5:43");
    canvas(&window).focus();
    window.0.run_steps(2);
    window.press(Key::ArrowRight);
    for words in [
        "base + 5 × 512 + 44 × 4",
        "Holds 684.0, expected 544.0",
        "thread (20, 6) of block (2, 0), meant for row 6",
    ] {
        assert!(window.shows(words), "{words}");
    }
    window.0.key_press_modifiers(Modifiers::SHIFT, Key::ArrowRight);
    window.settle();
    window.0.event(Event::Copy);
    window.0.step();
    let copied = OutputCommand::CopyText("00 00 2b 44 00 40 2b 44".to_owned());
    assert!(window.0.output().platform_output.commands.contains(&copied));
    window.press(Key::Num0);
    window.0.run_steps(20);
    assert!(report(&window).viewpoint.is_fitted());
}

#[test]
fn a_pinch_zooms_about_the_pointer() {
    let mut window = open();
    let pointer = canvas(&window).rect().lerp_inside([0.3, 0.22]);
    let element_under_pointer = |window: &mut Window| {
        for pressed in [true, false] {
            let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::NONE);
            window.0.event(Event::PointerButton { pos: pointer, button, pressed, modifiers });
        }
        window.settle();
        report(window).viewpoint.selection.unwrap().cursor / 4
    };
    window.0.event(Event::PointerMoved(pointer));
    let before = element_under_pointer(&mut window);
    window.0.event(Event::Zoom(8.0));
    window.0.run_steps(8);
    assert!(window.shows("Minimap") && !report(&window).viewpoint.is_fitted());
    assert_eq!((before, element_under_pointer(&mut window)), (5 * 128 + 38, before));
}

#[test]
fn zooming_in_fetches_only_the_bytes_in_view() {
    let mut window = open();
    window.click("Pitch in bytes (correct)");
    window.enter("Height", "2000");
    let value_at =
        |window: &Window, row: u64| report(window).seen.device.element_at(row * 512).map(|(_, bytes)| bytes);
    assert_eq!(value_at(&window, 1500), None);
    go_to(&mut window, "1500");
    assert_eq!(value_at(&window, 1500), Some(150_000_f32.to_le_bytes().to_vec()));
    assert_eq!(value_at(&window, 700), None);
}

#[test]
fn a_restored_picture_runs_nothing_until_a_setting_changes() {
    let mut window = open();
    let mut stored = window.snapshot();
    stored.source = stored.source.recorded();
    window.enter("Width", "64");
    window.0.state_mut().restore(&stored);
    for name in ["Correctness", "Unrolled", "Zoom in", "Next step"] {
        window.click(name);
    }
    assert_eq!(
        (window.snapshot().source.kind, report(&window).seen.settings.width),
        (SourceKind::Recorded, 100)
    );
    assert_eq!(report(&window).blocks_done, Some(0));
    window.click("u16");
    assert_eq!(window.snapshot().source.kind, SourceKind::Simulated);
}

#[test]
fn an_idle_window_does_not_repaint() {
    let mut window = open();
    window.click("Unrolled");
    canvas(&window).hover();
    window.0.run_steps(30);
    assert!(!window.0.ctx.has_requested_repaint(), "{:?}", window.0.ctx.repaint_causes());
}

#[test]
fn a_long_run_shows_its_progress_and_can_be_cancelled() {
    let mut window = open();
    window.click("Examples");
    window.0.get_by_label("One wrong byte in a billion").click_accesskit();
    window.wait_for("Progress of Layout");
    window.0.get_by_label("Copies").click_accesskit();
    window.wait_for("cudaMemcpy2D puts");
    window.wait_for("The worker is busy with Layout");
    window.click("Cancel the run");
    window.click("Layout");
    assert!(window.shows("Cancelled") && !window.shows("The worker is busy"));
}
