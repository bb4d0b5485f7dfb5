//! A link shows elsewhere what was on screen, holds nothing of this machine, and is refused clearly when harmed.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use egui::{Event, Key, Modifiers, OutputCommand};
use memloupe::app::{Addition, Startup, Storage};
use memloupe::backend::{DeviceChoice, SimProfile};
use memloupe::link::{Error, Link, MAX_BYTES, MAX_UNPACKED_BYTES, NotASite, Site};
use memloupe::report::Content;
use memloupe::report::program::ProgramReport;
use memloupe::worker::Target;
use serde_json::{Value, json};

use crate::program_view::type_over;
use crate::support::simulator;
use crate::support::window::Window;

const SITE: &str = "https://example.edu/memloupe/";

fn site() -> Site {
    SITE.parse().unwrap()
}

fn address(view: &str, settings: Value) -> Result<String, Error> {
    Link { view: view.to_owned(), settings, simulator: None }.address(&site())
}

fn following(address: &str) -> Window {
    let mut window = Window::on("Mapping");
    window.0.event(Event::Paste(address.to_owned()));
    window.settle();
    window
}

fn program(window: &Window) -> ProgramReport {
    let Content::Program(report) = window.snapshot().content else { panic!("no program is on screen") };
    *report
}

#[test]
fn a_link_that_is_cut_anywhere_says_so() {
    let whole = address("Layout", json!({ "width": 100, "text": "ünï" })).unwrap();
    assert_eq!(Link::read(&format!("{whole}).\n")).unwrap().settings["text"], "ünï");
    for end in SITE.len() + "#v1".len()..whole.len() {
        assert_eq!(Link::read(&whole[..end]), Err(Error::Truncated), "{}", &whole[..end]);
    }
    let middle = SITE.len() + 12;
    assert_eq!(Link::read(&[&whole[..middle], &whole[middle + 1..]].concat()), Err(Error::Damaged));
    assert_eq!(Link::read(&whole.replace("#v1.", "#v2.")), Err(Error::Newer(2)));
    assert_eq!(Link::read(&format!("{SITE}#chapter-2")), Err(Error::Foreign));
}

#[test]
fn a_link_is_bounded_both_packed_and_unpacked() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..2 * MAX_BYTES).map(|_| random.alphanumeric()).collect();
    let blank = " ".repeat(MAX_UNPACKED_BYTES as usize);
    assert_eq!(address("Program", noise.clone().into()), Err(Error::TooLarge));
    assert_eq!(address("Program", blank.clone().into()), Err(Error::TooLarge));
    assert_eq!(Link::read(&format!("{SITE}#v1.{noise}.00000000")), Err(Error::TooLarge));

    let by_hand = |json: &str| {
        let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(json.as_bytes()).unwrap();
        let data = URL_SAFE_NO_PAD.encode(packer.finish().unwrap());
        Link::read(&format!("#v1.{data}.{:08x}", crc32fast::hash(data.as_bytes())))
    };
    assert_eq!(by_hand(r#"{"view":"Copies","settings":7}"#).unwrap().settings, 7);
    assert_eq!(by_hand(&blank.repeat(2)), Err(Error::TooLarge));
    assert_eq!(by_hand(&format!(r#"{{"view":"","settings":{}"#, "[".repeat(100_000))), Err(Error::Damaged));
}

#[test]
fn a_site_is_a_web_page_with_no_login() {
    assert_eq!(format!(" {SITE}?open=a.cu#v1.x ").parse(), Ok(site()));
    for bad in ["", "example.edu", "javascript://x", "file:///site/", "https://", "https://a b/"] {
        assert_eq!(bad.parse::<Site>(), Err(NotASite::Malformed), "{bad}");
    }
    assert_eq!("https://ada:secret@example.edu/".parse::<Site>(), Err(NotASite::HasLogin));
}

#[test]
fn every_view_comes_through_a_link() {
    for tab in ["Layout", "Copies", "Transfers", "Kernels", "Program", "Trace", "Device"] {
        let first = Window::on(tab);
        let link = first.0.state().link(&site()).unwrap();
        let second = following(&link);
        assert_eq!(second.heading(), first.heading(), "{tab}");
        assert!(!second.shows("This link"), "{tab}");
    }
}

#[test]
fn a_link_holds_the_settings_and_the_simulator() {
    let device = DeviceChoice::Simulator(SimProfile { pitch_alignment: 64, ..SimProfile::default() });
    let mut first = Window::open(Startup { target: Target { device, ..simulator() }, file: None });
    first.enter("Width", "77");
    assert_ne!(first.heading(), Window::on("Layout").heading());
    assert_eq!(following(&first.0.state().link(&site()).unwrap()).heading(), first.heading());
}

#[test]
fn a_project_travels_whole_and_without_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    file("size.h", "#define SIZE 6\n");
    let text = r#"#include "size.h"
        int main() { int n = 0; if (FILE *f = fopen("n.txt", "r")) fscanf(f, "%d", &n); printf("%d", n * SIZE); }"#;
    let mut first = Window::open(Startup { target: simulator(), file: Some(file("main.cu", text)) });
    first.0.state_mut().add_to_program(Addition::Input(file("n.txt", "7"), None));
    first.settle();
    let link = first.0.state().link(&site()).unwrap();
    let folder_name = folder.path().file_name().unwrap().to_string_lossy().into_owned();
    assert!(!Link::read(&link).unwrap().settings.to_string().contains(&folder_name));
    drop(folder);
    let report = program(&following(&link));
    assert_eq!((report.name.as_str(), report.run.stdout.as_str()), ("main.cu", "42"));
}

/// A link to a program that prints its input, which is `number`.
fn reading(number: &str) -> String {
    let text = r#"int main() { int n = 0; if (FILE *f = fopen("n.txt", "r")) fscanf(f, "%d", &n); printf("%d", n); }"#;
    let document =
        json!({ "origin": { "text": "n.cu" }, "text": text, "project": { "inputs": [{ "path": "n.txt" }] } });
    address("Program", json!({ "document": document, "inputs": [STANDARD.encode(number)] })).unwrap()
}

#[test]
fn a_linked_programs_inputs_outlast_the_window_saved_or_not() {
    let home = tempfile::tempdir().unwrap();
    let start = || {
        Window::with_storage(
            Startup { target: simulator(), file: None },
            Some(Storage::in_folder(home.path())),
        )
    };
    let mut window = start();
    window.0.state_mut().open_link(&reading("7"));
    window.settle();
    let edited = program(&window).source.text.replace(", n);", ", n * 6);");
    type_over(&mut window, &edited);
    drop(window);

    let mut window = start();
    assert_eq!(program(&window).run.stdout, "42");
    let file = home.path().join("mine.cu");
    window.chord(Modifiers::COMMAND, Key::S);
    window.chord(Modifiers::COMMAND, Key::A);
    window.0.event(Event::Text(file.to_str().unwrap().to_owned()));
    window.press(Key::Enter);
    assert!(file.exists());
    drop(window);
    assert_eq!(program(&start()).run.stdout, "42");
}

#[test]
fn undo_brings_back_a_linked_programs_own_inputs() {
    let mut window = following(&reading("7"));
    window.0.state_mut().open_link(&reading("8"));
    window.settle();
    assert_eq!(program(&window).run.stdout, "8");
    window.chord(Modifiers::COMMAND, Key::Z);
    crate::support::wait_until("the first input is read again", || {
        window.0.step();
        program(&window).run.stdout == "7"
    });
}

#[test]
fn a_link_cannot_reach_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let private = folder.path().join("private.h");
    std::fs::write(&private, "int secret;").unwrap();
    let document = json!({
        "origin": { "file": private },
        "text": "#include \"private.h\"\nint main() {}",
        "project": {
            "root": { "folder": folder.path(), "distant": [] },
            "inputs": [{ "path": "in", "file": private }],
        },
    });
    let mut window = following(&address("Program", json!({ "document": document, "inputs": [""] })).unwrap());
    let source = program(&window).source;
    assert!(source.other_files.is_empty() && source.inputs[0].bytes.is_empty());
    window.chord(Modifiers::COMMAND, Key::S);
    assert!(window.shows("Save the program"));
    assert_eq!(std::fs::read_to_string(private).unwrap(), "int secret;");
}

#[test]
fn settings_that_cannot_be_used_are_reported() {
    for (view, words) in [("Layout", "cannot use"), ("Program", "cannot use"), ("Later", "a view that")] {
        assert!(following(&address(view, json!({ "later": 1 })).unwrap()).shows(words), "{view}");
    }
}

#[test]
fn a_new_exercise_is_kept_until_it_is_handed_out() {
    let home = tempfile::tempdir().unwrap();
    let open = || {
        Window::with_storage(
            Startup { target: simulator(), file: None },
            Some(Storage::in_folder(home.path())),
        )
    };
    let mut window = open();
    for control in ["Program", "Lessons and programs", "Make it an exercise…", "Make the exercise"] {
        window.click(control);
    }
    drop(window);
    assert!(program(&open()).exercise.is_some());
}

#[test]
fn the_desktop_asks_for_the_site_once() {
    let home = tempfile::tempdir().unwrap();
    let open = || {
        Window::with_storage(
            Startup { target: simulator(), file: None },
            Some(Storage::in_folder(home.path())),
        )
    };
    let press = |window: &mut Window, modifiers, key| {
        window.0.event(Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers });
        (0..3).find_map(|_| {
            window.0.step();
            window.0.output().platform_output.commands.iter().find_map(|command| match command {
                OutputCommand::CopyText(text) => Some(text.clone()),
                _ => None,
            })
        })
    };
    let copy_link = |window: &mut Window| press(window, Modifiers::COMMAND | Modifiers::SHIFT, Key::L);

    let mut window = open();
    assert_eq!(copy_link(&mut window), None);
    window.settle();
    window.0.event(Event::Text(SITE.to_owned()));
    window.settle();
    let link = press(&mut window, Modifiers::NONE, Key::Enter);
    assert_eq!(link, window.0.state().link(&site()).ok());
    window.settle();
    drop(window);
    assert_eq!(copy_link(&mut open()), link);
}
