//! The window's files: saving and opening captures, settings, and scenes that outlive it.

use std::path::{Path, PathBuf};

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use memloupe::app::{App, Startup, Storage};
use memloupe::capture::Capture;
use memloupe::report::SourceKind;

use crate::support::window::Window;
use crate::support::{fixture_captures, simulator, wait_until};

pub fn start(home: &Path, file: Option<PathBuf>) -> Window {
    Window::with_storage(Startup { target: simulator(), file }, Some(Storage::in_folder(home)))
}

pub fn shortcut(window: &mut Window, key: Key) {
    window.0.key_press_modifiers(Modifiers::COMMAND, key);
    window.settle();
}

/// Answers the dialog that Ctrl and `key` open.
pub fn name_file(window: &mut Window, key: Key, file: &Path) {
    shortcut(window, key);
    assert!(window.0.get_by_label("File name").is_focused());
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.0.event(egui::Event::Text(file.to_str().unwrap().to_owned()));
    window.press(Key::Enter);
}

pub fn pin(window: &mut Window) {
    window.click("Mapping");
    let before = scene_count(window);
    shortcut(window, Key::D);
    // The pin waits for the table of accesses, which has a worker of its own.
    wait_until("the picture is pinned", || {
        window.0.step();
        scene_count(window) > before
    });
    window.settle();
}

pub fn scene_count(window: &Window) -> usize {
    window.0.state().scenes().len()
}

fn unsaved_files(home: &Path) -> Vec<PathBuf> {
    let files = home.join("unsaved").read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|end| end == "loupe")).collect()
}

#[test]
fn a_saved_capture_reopens_with_no_worker() {
    let home = tempfile::tempdir().unwrap();
    let (home, file) = (home.path(), home.path().join("talk.loupe"));
    let mut window = start(home, None);
    pin(&mut window);
    name_file(&mut window, Key::S, &home.join("talk"));
    window.wait_for("Saved");
    let heading = window.heading();
    drop(window);
    assert_eq!(unsaved_files(home), [] as [PathBuf; 0]);

    let window = start(home, Some(file.clone()));
    assert_eq!((window.heading(), window.snapshot().source.kind), (heading, SourceKind::Recorded));
    assert_eq!((scene_count(&window), window.0.state().worker().process_id()), (1, None));

    let mut window = start(home, None);
    for entry in ["File", "Open recent", "talk.loupe"] {
        window.0.get_by_label_contains(entry).click();
        window.settle();
    }
    pin(&mut window);
    shortcut(&mut window, Key::S);
    window.wait_for("Saved");
    assert_eq!(Capture::open(&file).unwrap().scenes.len(), 2);
}

#[test]
fn no_fixture_starts_a_worker() {
    for file in fixture_captures() {
        let mut window = Window::open(Startup { target: simulator(), file: Some(file) });
        for _ in 0..=scene_count(&window) {
            assert_eq!(window.snapshot().source.kind, SourceKind::Recorded);
            shortcut(&mut window, Key::PageDown);
        }
        let worker = window.0.state().worker();
        assert_eq!((worker.process_id(), worker.generation()), (None, 0));
    }
}

#[test]
fn opening_loses_no_unsaved_scene() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }

    let home = tempfile::tempdir().unwrap();
    let (deck, broken) = (home.path().join("deck.loupe"), home.path().join("broken.loupe"));
    let mut window = Window::on("Mapping");
    pin(&mut window);
    Capture::new(Vec::new(), window.0.state().scenes().to_vec()).save(&deck).unwrap();
    std::fs::write(&broken, "x").unwrap();

    name_file(&mut window, Key::O, &broken);
    assert!(window.shows("not a memloupe capture"));
    window.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(deck.clone())));
    window.settle();
    window.click("Keep mine too");
    assert_eq!(scene_count(&window), 2);
    name_file(&mut window, Key::O, &deck);
    window.click("Discard mine");
    assert_eq!(scene_count(&window), 1);
}

#[test]
fn unsaved_scenes_survive_a_crash_and_belong_to_one_window() {
    let (home, after_crash) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut window = start(home.path(), None);
    pin(&mut window);
    wait_until("the scene is kept", || !unsaved_files(home.path()).is_empty());
    assert_eq!(scene_count(&start(home.path(), None)), 0);

    // What the disk holds while the window is open is what a crash would leave.
    let folder = after_crash.path().join("unsaved");
    std::fs::create_dir(&folder).unwrap();
    std::fs::copy(&unsaved_files(home.path())[0], folder.join("left.loupe")).unwrap();
    std::fs::write(folder.join("damaged.loupe"), "x").unwrap();
    for _ in 0..2 {
        let window = start(after_crash.path(), None);
        assert!(scene_count(&window) == 1 && window.shows("Brought back 1 unsaved scene"));
    }
}

#[test]
fn a_newcomer_picks_a_tab_by_its_question() {
    let home = tempfile::tempdir().unwrap();
    let mut window = start(home.path(), None);
    window.click("Which tab do I need?");
    window.0.get_by_label_contains("race in my CUDA source").click_accesskit();
    window.settle();
    assert!(matches!(window.snapshot().content, memloupe::report::Content::Program(_)));
    assert!(!window.shows("Keyboard shortcuts"));
}

#[test]
fn settings_persist() {
    let home = tempfile::tempdir().unwrap();
    let mut window = start(home.path(), None);
    window.click("Not now");
    window.click("Mapping");
    let usual = window.heading();
    window.click("Access");
    shortcut(&mut window, Key::T);
    let theme = window.0.ctx.theme();
    let picture = |window: &Window| {
        serde_json::to_value(window.snapshot()).unwrap()["content"]["mapping"]["picture"].take()
    };
    let chosen = picture(&window);
    assert_ne!(window.heading(), usual);
    drop(window);

    // The harness sets a theme of its own.
    let (bare, storage) = (egui::Context::default(), Storage::in_folder(home.path()));
    App::with_storage(&bare, Startup { target: simulator(), file: None }, Some(storage));
    assert_eq!(bare.theme(), theme);
    let window = start(home.path(), None);
    assert_eq!(picture(&window), chosen);
    assert!(!window.shows("Start the course"));
}

#[test]
fn damaged_settings_do_no_harm() {
    let home = tempfile::tempdir().unwrap();
    let usual = start(home.path(), None).heading();
    let odd =
        r#"{"tab": "Gone", "export": {"scale": 1e30}, "views": {"Layout": 7, "Mapping": {"settings": []}}}"#;
    for text in ["", "{\"dark\": tr", "[1]", &"[".repeat(100_000), odd] {
        std::fs::write(home.path().join("settings.json"), text).unwrap();
        assert_eq!(start(home.path(), None).heading().title, usual.title);
    }
}

#[test]
fn one_bad_setting_costs_only_itself_and_the_file_is_kept() {
    let home = tempfile::tempdir().unwrap();
    let text = r#"{"dark": "very", "tab": "Device", "type_scale": 1.5}"#;
    std::fs::write(home.path().join("settings.json"), text).unwrap();
    let window = start(home.path(), None);
    assert!(window.shows("settings.json.damaged") && window.shows("All attributes"));
    assert!((window.0.ctx.zoom_factor() - 1.5).abs() < 0.01);
    drop(window);
    assert_eq!(std::fs::read_to_string(home.path().join("settings.json.damaged")).unwrap(), text);
    let written: serde_json::Value =
        serde_json::from_slice(&std::fs::read(home.path().join("settings.json")).unwrap()).unwrap();
    assert_eq!((&written["format_version"], &written["type_scale"]), (&1.into(), &1.5.into()));
    assert!(Storage::in_folder(home.path()).last_window().0.is_some());
}

#[test]
fn a_home_that_cannot_be_written_only_warns_about_scenes() {
    // Nothing can be made under a file, not even by root.
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut window = start(&file.path().join("home"), None);
    pin(&mut window);
    window.wait_for("unless you save them");
    assert_eq!(scene_count(&window), 1);
}
