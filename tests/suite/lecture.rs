//! Scenes, presenting, playback, undo and the Export dialog.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use memloupe::report::SourceKind;

use crate::support::command::memloupe;
use crate::support::window::Window;

fn width(window: &Window) -> u64 {
    window.snapshot().json()["row_bytes"].as_u64().unwrap() / 4
}

fn with_scenes(widths: &[&str]) -> Window {
    let mut window = Window::on("Layout");
    window.click("Scenes");
    for width in widths {
        window.enter("Width", width);
        window.click("Pin this picture");
    }
    window
}

fn scene_widths(window: &Window) -> Vec<u64> {
    window
        .0
        .state()
        .scenes()
        .iter()
        .map(|scene| scene.snapshot.json()["row_bytes"].as_u64().unwrap() / 4)
        .collect()
}

pub fn replace_text(window: &mut Window, name: &str, text: &str) {
    window.0.get_by_label(name).focus();
    window.0.run_steps(2);
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.0.event(egui::Event::Text(text.to_owned()));
    window.settle();
}

#[test]
fn settings_undo_and_redo() {
    let mut window = Window::on("Layout");
    window.enter("Width", "30");
    window.enter("Width", "40");
    window.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(width(&window), 30);
    window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(width(&window), 40);
}

#[test]
fn a_refused_number_says_why_and_changes_nothing() {
    let mut window = Window::on("Layout");
    window.enter("Width", "1k");
    for (text, reason) in
        [("-3", "negative"), ("0", "at least 1"), ("99999999999T", "64 bits"), ("wide", "not a number")]
    {
        window.enter("Width", text);
        assert!(window.shows(reason), "{text}");
        assert_eq!(width(&window), 1024);
    }
}

#[test]
fn scenes_reorder_and_come_back_after_removal() {
    let mut window = with_scenes(&["10", "20", "30"]);
    window.click("Move scene 3 up");
    assert_eq!(scene_widths(&window), [10, 30, 20]);
    window.click("Remove scene 1");
    assert_eq!(scene_widths(&window), [30, 20]);
    window.click("Put back the removed scene");
    assert_eq!(scene_widths(&window), [10, 30, 20]);
}

#[test]
fn undo_puts_back_a_whole_deck_and_then_goes_on_to_settings() {
    let mut window = with_scenes(&["10", "20"]);
    window.click("Remove all");
    assert!(scene_widths(&window).is_empty());
    window.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!((scene_widths(&window), width(&window)), (vec![10, 20], 20));
    window.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(width(&window), 10);
}

#[test]
fn an_updated_scene_keeps_its_place_and_its_caption() {
    let mut window = with_scenes(&["10", "20"]);
    window.click("Show scene 1");
    replace_text(&mut window, "Caption of scene 1", "Narrow");
    window.enter("Width", "15");
    window.click("Give scene 1 the picture on screen");
    assert_eq!(scene_widths(&window), [15, 20]);
    assert_eq!(window.0.state().scenes()[0].caption, "Narrow");
}

#[test]
fn the_keyboard_follows_the_scene_that_it_moves() {
    let mut window = with_scenes(&["10", "20", "30"]);
    window.0.get_by_label("Move scene 3 up").focus();
    window.settle();
    window.press(Key::Enter);
    window.press(Key::Enter);
    assert_eq!(scene_widths(&window), [30, 10, 20]);
}

#[test]
fn the_whole_program_opens_in_a_dialog() {
    let mut window = Window::on("Layout");
    window.click("Show all");
    assert!(window.shows("int main("));
    window.press(Key::Escape);
    assert!(!window.shows("int main("));
}

#[test]
fn one_unpadded_row_is_not_blamed_on_there_being_one() {
    let title = |width| {
        let args =
            ["pitch", "--device", "sim", "--kernel", "flat", "--height", "1", "--width", width, "--json"];
        memloupe(&args).json()["headline"].to_string()
    };
    assert!(title("100").contains("just one row") && title("128").contains("needs no padding"));
}

#[test]
fn a_clicker_steps_through_scenes() {
    let mut window = with_scenes(&["10", "20"]);
    window.click("Show scene 1");
    window.press(Key::F5);
    assert!(window.shows("1 / 2") && !window.shows("Pin this picture"));
    for (key, expected) in
        [(Key::PageDown, 20), (Key::ArrowRight, 20), (Key::ArrowLeft, 10), (Key::End, 20), (Key::Home, 10)]
    {
        window.press(key);
        assert_eq!((width(&window), window.snapshot().source.kind), (expected, SourceKind::Recorded));
    }
    window.press(Key::Escape);
    assert!(window.shows("Pin this picture"));
}

#[test]
fn playback_steps_and_plays_to_the_end() {
    let mut window = Window::on("Layout");
    let position = |window: &Window| window.snapshot().content.report().playback().unwrap().position;
    window.click("Next step");
    window.click("Next step");
    assert_eq!(position(&window), Some(1));
    window.0.get_by_label("Play by block").click_accesskit();
    window.wait_for("Pause");
    window.wait_for("Play by block");
    assert_eq!(position(&window), None);
}

#[test]
fn the_deck_exports_as_one_pdf() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("talk.pdf");
    let mut window = with_scenes(&["10", "20"]);
    window.click("Export as PDF…");
    replace_text(&mut window, "File name", path.to_str().unwrap());
    window.click("Write the file");
    window.wait_for("Exported");
    let file = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    assert!(file.contains("/Count 2"));
}

#[test]
fn a_figure_exports_with_its_caption() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("one.svg");
    let mut window = with_scenes(&["10"]);
    replace_text(&mut window, "Caption of scene 1", "Rows < pitch");
    window.click("Export");
    replace_text(&mut window, "File name", "/no/such/folder/one.svg");
    window.press(Key::Enter);
    window.wait_for("Cannot write");
    assert!(window.0.get_by_label("File name").is_focused());
    replace_text(&mut window, "File name", path.to_str().unwrap());
    window.click("Write the file");
    window.wait_for("Exported");
    assert!(std::fs::read_to_string(path).unwrap().contains(">Rows &lt; pitch</text>"));
}

#[test]
fn commands_build_a_deck() {
    let folder = tempfile::tempdir().unwrap();
    let deck = folder.path().join("talk.loupe");
    let deck = deck.to_str().unwrap();
    for (command, caption) in [("pitch", "First"), ("map", "Second")] {
        assert_eq!(
            memloupe(&[command, "--device", "sim", "--add-scene", deck, "--caption", caption]).status,
            0
        );
    }
    let scenes = &memloupe(&["show", deck, "--json"]).json()["scenes"];
    assert_eq!((&scenes[0]["caption"], &scenes[0]["pitch_bytes"]), (&"First".into(), &512.into()));
    assert_eq!(
        (&scenes[1]["caption"], &scenes[1]["source"]["kind"]),
        (&"Second".into(), &"simulated".into())
    );

    std::fs::write(deck, "my notes").unwrap();
    memloupe(&["map", "--device", "sim", "--add-scene", deck]).assert_refused(2, "not a memloupe capture");
    assert_eq!(std::fs::read(deck).unwrap(), b"my notes");
}

#[test]
fn the_shortcut_sheet_opens_and_closes() {
    let mut window = Window::on("Layout");
    window.press(Key::F1);
    assert!(window.shows("Blank the screen"));
    window.press(Key::Escape);
    assert!(!window.shows("Blank the screen"));
}

#[test]
fn a_caption_goes_when_its_picture_is_changed_and_returns_on_undo() {
    let mut window = with_scenes(&["10"]);
    replace_text(&mut window, "Caption of scene 1", "Ten across");
    window.click("Scenes");
    assert!(window.shows("Ten across"));
    window.enter("Width", "11");
    assert!(!window.shows("Ten across"));
    window.chord(Modifiers::COMMAND, Key::Z);
    assert!(window.shows("Ten across"));
}

#[test]
fn keys_move_the_scene_on_screen() {
    let mut window = with_scenes(&["10", "20", "30"]);
    for (key, order) in
        [(Key::PageDown, [10, 20, 30]), (Key::PageUp, [10, 30, 20]), (Key::PageUp, [30, 10, 20])]
    {
        window.chord(Modifiers::COMMAND | Modifiers::SHIFT, key);
        assert_eq!(scene_widths(&window), order);
    }
}

fn type_and_enter(window: &mut Window, text: &str) {
    window.0.event(egui::Event::Text(text.to_owned()));
    window.press(Key::Enter);
}

#[test]
fn a_deck_is_captioned_and_pruned_by_keys() {
    let mut window = with_scenes(&["10", "20", "30", "40"]);
    type_and_enter(&mut window, "Wide");
    window.press(Key::F2);
    type_and_enter(&mut window, "st");
    assert_eq!(window.0.state().scenes()[3].caption, "Widest");
    window.chord(Modifiers::COMMAND, Key::Delete);
    assert_eq!((scene_widths(&window), width(&window)), (vec![10, 20, 30], 30));
    window.0.get_by_label("Remove scene 1").focus();
    window.settle();
    window.press(Key::Enter);
    window.press(Key::Enter);
    assert_eq!(scene_widths(&window), [30]);
}

#[test]
fn typing_replaces_only_the_name_of_an_offered_file() {
    let mut window = Window::on("Layout");
    window.chord(Modifiers::COMMAND, Key::E);
    window.0.event(egui::Event::Text("mine".to_owned()));
    window.settle();
    let typed = std::path::PathBuf::from(window.0.get_by_label("File name").value().unwrap());
    assert_eq!(typed, std::env::current_dir().unwrap().join("mine.svg"));
}

#[test]
fn the_list_shows_the_scene_that_a_talk_ended_on() {
    let mut window = Window::on("Layout");
    for name in ["Scenes", "Course", "2. Pitch and copies", "Present all"] {
        window.click(name);
    }
    window.press(Key::End);
    window.press(Key::Escape);
    window.0.run_steps(4);
    let last = window.0.get_by_label(&format!("Show scene {}", window.0.state().scenes().len())).rect();
    assert!(window.0.ctx.content_rect().contains_rect(last), "{last}");
}
