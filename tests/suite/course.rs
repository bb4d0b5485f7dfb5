//! The bundled course: its pictures are a card's, its words agree with them, and its exercises can be solved.

use std::collections::BTreeSet;

use egui::{Key, Pos2, Rect};
use memloupe::app::{Startup, Storage};
use memloupe::capture::course::DECKS;
use memloupe::export::{self, PageSize, Style};
use memloupe::program::ProgramSource;
use memloupe::report::{Content, Scene, SourceKind};

use crate::lessons::report_of;
use crate::pictures::legibility::{assert_none, faults, faults_at_every_size};
use crate::pictures::painted::{Easel, lines};
use crate::support::command::memloupe;
use crate::support::simulator;
use crate::support::window::Window;

fn all_scenes() -> Vec<Scene> {
    DECKS.iter().flat_map(|deck| deck.scenes().unwrap()).collect()
}

fn numbers(text: &str) -> BTreeSet<&str> {
    let pieces = text.split(|c: char| !(c.is_ascii_digit() || c == '.' || c == ','));
    pieces.map(|piece| piece.trim_matches(['.', ','])).filter(|piece| !piece.is_empty()).collect()
}

fn presenting(deck: &str) -> Window {
    let mut window = Window::on("Layout");
    for name in ["Scenes", "Course", deck, "Present all"] {
        window.click(name);
    }
    window
}

#[test]
fn every_picture_is_from_a_card_and_every_slide_has_notes() {
    for scene in all_scenes() {
        let source = &scene.snapshot.source;
        let is_from_a_card = source.mark() == SourceKind::Recorded && source.device.starts_with("NVIDIA");
        assert!(is_from_a_card || scene.text_slide().is_some(), "{}: {source}", scene.shown_title());
        assert!(scene.notes.len() > 40, "{}", scene.shown_title());
    }
}

#[test]
fn every_number_said_of_a_picture_is_in_its_recording() {
    let easel = Easel::new();
    let mut found = Vec::new();
    for scene in all_scenes().iter().filter(|scene| scene.text_slide().is_none()) {
        let bare = Scene::of(scene.snapshot.clone());
        let drawn = lines(&easel.draw(&scene.title, &bare, PageSize::Wide.points()));
        let mut recorded: Vec<String> = drawn.into_iter().map(|line| line.words).collect();
        recorded.push(bare.snapshot.text());
        let recorded = recorded.join("\n");
        // What stands between backticks is code, such as an exercise's answer.
        let said = format!("{} {} {}", scene.title, scene.caption, scene.notes);
        let said: String = said.split('`').step_by(2).collect();
        found.extend(
            numbers(&said).difference(&numbers(&recorded)).map(|number| format!("{}: {number}", scene.title)),
        );
    }
    assert_none(&found);
}

#[test]
fn each_deck_ends_in_an_exercise_that_the_answer_in_its_notes_solves() {
    let answers: [&[(&str, &str)]; 4] = [
        &[("(gpuA, b)", "(gpuA, gpuB)")],
        &[("image + blockIdx.x * W", "(float *)((char *)image + blockIdx.x * pitch)")],
        &[("tile[32][32]", "tile[32][33]"), ("    m[y * 32 + x] =", "__syncthreads(); m[y * 32 + x] =")],
        &[("    twice<<<", "cudaStreamSynchronize(up); twice<<<")],
    ];
    for (deck, answer) in DECKS.iter().zip(answers) {
        let Content::Program(last) = deck.scenes().unwrap().pop().unwrap().snapshot.content else {
            panic!("{}", deck.name)
        };
        let exercise = &last.shown_task().unwrap().exercise;
        assert!(last.hides_answer() && !exercise.task.is_empty());
        let mut text = last.source.text.clone();
        for (step, (wrong, right)) in (1..).zip(answer) {
            text = text.replace(wrong, right);
            let mut report = report_of(ProgramSource::new(&text));
            report.judge(exercise);
            assert_eq!(report.exercise.unwrap().is_clean(), step == answer.len(), "{}", deck.name);
        }
    }
}

#[test]
fn a_pitch_that_is_written_in_does_not_solve_the_pitch_exercise() {
    let Content::Program(last) = DECKS[1].scenes().unwrap().pop().unwrap().snapshot.content else { panic!() };
    let text = last.source.text.replace("blockIdx.x * W", "blockIdx.x * 128");
    let mut report = report_of(ProgramSource::new(text));
    report.judge(&last.shown_task().unwrap().exercise);
    let checks = report.exercise.unwrap().checks;
    let unmet: Vec<_> =
        checks.iter().filter(|check| check.is_met != Some(true)).map(|check| &check.words).collect();
    assert_eq!(unmet, ["It has 1 mistake"]);
}

#[test]
fn a_slide_claims_no_agreement_for_a_kernel_that_never_ran_and_no_later_slides_result() {
    let scenes = DECKS[2].scenes().unwrap();
    let text_of = |title: &str| scenes.iter().find(|scene| scene.title == title).unwrap().snapshot.text();
    let race = text_of("Sharing needs a barrier");
    assert!(race.contains("No kernel ran on the card") && !race.contains("agrees"), "{race}");
    let dense = text_of("Neighbours read neighbours");
    assert!(!dense.contains("times as slow") && !dense.contains("it averages"), "{dense}");
    assert!(text_of("A stride wastes most of each sector").contains("times as slow"));
}

#[test]
fn a_talk_tells_no_lessons_cure_before_fix_is_pressed() {
    let painted = |window: &Window| -> String {
        lines(&window.0.output().shapes).into_iter().map(|line| line.words).collect()
    };
    let mut window = presenting("3. Coalescing, banks and races");
    (0..9).for_each(|_| window.press(Key::PageDown));
    for cure in ["+ __syncthreads", "+ one atomic call"] {
        let slide = painted(&window);
        assert!(slide.contains("Both threads touch"), "{slide}");
        assert!(
            !["Fix:", "belongs here", "make this", cure].iter().any(|words| slide.contains(words)),
            "{slide}"
        );
        window.press(Key::Escape);
        assert!(painted(&window).contains(cure), "{}", painted(&window));
        window.press(Key::F5);
        window.press(Key::PageDown);
    }
}

#[test]
fn every_slide_is_legible_as_a_page() {
    let easel = Easel::new();
    let page = Rect::from_min_size(Pos2::ZERO, PageSize::Wide.points());
    let mut found = Vec::new();
    for (index, scene) in all_scenes().iter().enumerate() {
        let shapes = easel.draw(&index.to_string(), scene, page.size());
        found.extend(faults(&shapes, page).into_iter().map(|fault| format!("{}: {fault}", scene.title)));
    }
    found.extend(export::cut_words(&all_scenes(), Style::default()));
    assert_none(&found);
}

#[test]
fn every_slide_is_presented_as_it_was_recorded_and_is_legible() {
    let mut window = presenting("All four decks");
    let mut found = Vec::new();
    for scene in all_scenes() {
        assert_eq!(window.heading(), scene.snapshot.content.report().heading());
        assert_eq!(window.snapshot().source, scene.snapshot.source);
        assert!(window.shows(&scene.title) && window.shows(&scene.caption), "{}", scene.title);
        window.resize(egui::vec2(1024.0, 640.0));
        found.extend(
            window.shows("More controls").then(|| format!("{}: its controls need two rows", scene.title)),
        );
        found.extend(
            faults_at_every_size(&mut window).into_iter().map(|fault| format!("{}, {fault}", scene.title)),
        );
        window.press(Key::PageDown);
    }
    assert_none(&found);
}

#[test]
fn a_deck_takes_the_place_of_another_but_not_of_your_own_scenes() {
    let mut window = presenting("2. Pitch and copies");
    window.press(Key::Escape);
    let open = |window: &mut Window, deck| {
        window.click("Course");
        window.click(deck);
        window.0.state().scenes().len()
    };
    let [warps, transfers] = [2, 3].map(|deck| DECKS[deck].scenes().unwrap().len());
    assert_eq!(open(&mut window, "3. Coalescing, banks and races"), warps);
    window.click("Add text");
    assert_eq!(open(&mut window, "4. Pinning, mapping and overlap"), warps + 1 + transfers);
}

#[test]
fn leaving_the_talk_at_its_exercise_does_not_show_the_answer() {
    let mut window = presenting("2. Pitch and copies");
    window.press(Key::End);
    window.press(Key::Escape);
    assert!(window.shows("Notes, which may tell") && !window.shows("Notes of scene"));
    window.press(Key::F5);
    window.click("Edit it");
    assert!(window.shows("Source code") && !window.shows("Show scene"));
}

#[test]
fn presses_within_one_frame_all_count() {
    let mut window = presenting("2. Pitch and copies");
    let modifiers = egui::Modifiers::NONE;
    let press =
        egui::Event::Key { key: Key::PageDown, physical_key: None, pressed: true, repeat: false, modifiers };
    window.0.input_mut().events.extend(vec![press; 3]);
    window.settle();
    assert!(window.shows("4 / 13"));
}

#[test]
fn a_stray_click_does_not_undo_the_work_of_the_class() {
    let mut window = presenting("1. Memory spaces and the hierarchy");
    window.press(Key::End);
    window.click("Edit it");
    let solved = crate::program_view::report(&window).source.text.replace("(gpuA, b)", "(gpuA, gpuB)");
    crate::program_view::type_over(&mut window, &solved);
    for key in [Key::F5, Key::PageUp, Key::PageDown] {
        window.press(key);
    }
    assert!(window.shows("Clean: the exercise is solved"));
    for key in [Key::Home, Key::Escape, Key::F5, Key::End] {
        window.press(key);
    }
    assert!(window.shows("1 mistake to find"));
}

#[test]
fn the_offer_stays_until_it_is_answered() {
    let home = tempfile::tempdir().unwrap();
    let storage = Storage {
        settings_file: home.path().join("settings.json"),
        recovery_folder: home.path().join("unsaved"),
    };
    let mut window = Window::with_storage(Startup { target: simulator(), file: None }, Some(storage));
    window.click("Copies");
    window.click("Start the course");
    assert!(window.shows("part 1 of 4"));
    window.press(Key::Escape);
    assert!(!window.shows("Start the course"));
}

#[test]
fn the_command_lists_a_deck_and_saves_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pitch.loupe");
    let run = memloupe(&["course", "pitch", "--save", file.to_str().unwrap()]);
    assert!(run.status == 0 && run.stdout.contains("Why pad at all?"), "{run:?}");
    let saved = memloupe(&["show", file.to_str().unwrap(), "--json"]).json();
    assert_eq!(saved["scenes"].as_array().unwrap().len(), DECKS[1].scenes().unwrap().len());
}
