//! Seeded random use of the whole window. `MEMLOUPE_UI_ACTIONS` and `MEMLOUPE_UI_SEED` make a longer or
//! another run.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, MouseWheelUnit, Role, TouchPhase, Vec2, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use fastrand::Rng;
use memloupe::app::App;

use crate::support::number_from_environment;
use crate::support::window::Window;

/// Controls that reach outside the window: files, commands, other machines and real cards.
const OFF_LIMITS: &[&str] = &[
    "Browse",
    "the file",
    "File name",
    "Save",
    "Open…",
    "Host",
    "Connect",
    "Look for cards",
    "Command",
    "Record",
];

const TEXTS: &[&str] = &[
    "0",
    "1",
    "3",
    "7",
    "33",
    "100",
    "513",
    "4k",
    "-1",
    "0x10",
    "1.5GB",
    "18446744073709551615",
    "5:44",
    "",
    "é}{",
    "(",
    "\n",
    "/*",
];

const KEYS: &[Key] = &[
    Key::Tab,
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::ArrowUp,
    Key::ArrowDown,
    Key::Home,
    Key::End,
    Key::PageUp,
    Key::PageDown,
    Key::Plus,
    Key::Minus,
    Key::Escape,
    Key::Backspace,
    Key::F5,
    Key::F1,
    Key::F6,
    Key::F7,
    Key::F8,
    Key::F9,
    Key::F10,
    Key::F11,
];

const COMMAND_KEYS: &[Key] = &[
    Key::Z,
    Key::D,
    Key::M,
    Key::P,
    Key::T,
    Key::PageUp,
    Key::PageDown,
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
    Key::Num7,
    Key::Num8,
];

const SIZES: &[Vec2] = &[vec2(500.0, 300.0), vec2(1024.0, 640.0), vec2(1440.0, 900.0), vec2(2560.0, 1440.0)];

/// A real window keeps its pixels when the type grows, where the harness would keep its points.
fn step(harness: &mut Harness<'_, App>, pixels: Vec2) {
    harness.set_size(pixels / harness.ctx.zoom_factor()).step();
}

fn pick<T: Copy>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())]
}

fn is_off_limits(node: &egui_kittest::Node<'_>) -> bool {
    let label = node.accesskit_node().label().unwrap_or_default();
    node.accesskit_node().role() != Role::Label && OFF_LIMITS.iter().any(|words| label.contains(words))
}

/// Uses one control, and gives its name.
fn use_a_control(harness: &Harness<'_, App>, random: &mut Rng) -> Option<String> {
    let is_control = |node: &egui_kittest::Node<'_>| {
        let role = node.accesskit_node().role();
        !is_off_limits(node)
            && matches!(
                role,
                Role::Button
                    | Role::RadioButton
                    | Role::CheckBox
                    | Role::Link
                    | Role::ComboBox
                    | Role::Slider
                    | Role::TextInput
                    | Role::MultilineTextInput
            )
    };
    let control =
        random.choice(harness.root().children_recursive().filter(is_control).collect::<Vec<_>>())?;
    let asks_for_a_file = harness.query_all_by_label("File name").next().is_some();
    match control.accesskit_node().role() {
        // The dialog would take these keys, and write that file.
        Role::TextInput | Role::MultilineTextInput if asks_for_a_file => {}
        Role::TextInput | Role::MultilineTextInput => {
            control.focus();
            harness.event(Event::Text(String::new()));
            harness.event(Event::Text(pick(random, TEXTS).to_owned()));
            harness.key_press(Key::Enter);
        }
        Role::Slider => {
            control.focus();
            harness.key_press_modifiers(
                pick(random, &[Modifiers::NONE, Modifiers::SHIFT]),
                pick(random, &KEYS[1..7]),
            );
        }
        _ => control.click_accesskit(),
    }
    control.accesskit_node().label()
}

fn use_the_pointer(harness: &Harness<'_, App>, random: &mut Rng) {
    let size = harness.ctx.content_rect().size();
    let [from, to] = [(); 2].map(|()| pos2(random.f32() * size.x, random.f32() * size.y));
    harness.hover_at(from);
    let is_near = |node: egui_kittest::Node<'_>| {
        is_off_limits(&node) && node.accesskit_node().has_bounds() && node.rect().expand(40.0).contains(from)
    };
    match random.u8(..3) {
        0 => {
            let delta = vec2(0.0, random.f32() * 1600.0 - 800.0);
            harness.event(Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta,
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers: Modifiers::NONE,
            });
        }
        _ if harness.root().children_recursive().any(is_near) => {}
        kind => {
            let to = if kind == 1 { from } else { to };
            harness.drag_at(from);
            harness.hover_at(to);
            harness.drop_at(to);
        }
    }
}

#[test]
fn every_tab_draws_with_no_room_left() {
    let mut window = Window::on("Layout");
    for size in [vec2(500.0, 300.0), vec2(300.0, 120.0)] {
        window.0.set_size(size);
        for &tab in &COMMAND_KEYS[7..] {
            window.0.key_press_modifiers(Modifiers::COMMAND, tab);
            window.settle();
            assert!(window.0.state().snapshot().is_some());
        }
    }
}

#[test]
fn random_use_never_panics() {
    let mut random = Rng::with_seed(number_from_environment("MEMLOUPE_UI_SEED").unwrap_or(1));
    let mut window = Window::for_any_text();
    let (mut used, mut pixels) = (BTreeSet::new(), vec2(1440.0, 900.0));
    for _ in 0..number_from_environment("MEMLOUPE_UI_ACTIONS").unwrap_or(200) {
        let harness = &mut window.0;
        if harness.query_all_by_label("File name").next().is_some() && random.bool() {
            harness.key_press(Key::Escape);
        }
        match random.u8(..100) {
            0..55 => used.extend(use_a_control(harness, &mut random)),
            55..78 => use_the_pointer(harness, &mut random),
            78..88 => harness.key_press(pick(&mut random, KEYS)),
            88..97 => harness.key_press_modifiers(Modifiers::COMMAND, pick(&mut random, COMMAND_KEYS)),
            #[cfg(target_os = "linux")]
            97 => {
                if let Some(id) = harness.state().worker().process_id() {
                    crate::support::processes::signal(id, "KILL");
                }
            }
            _ => pixels = pick(&mut random, SIZES),
        }
        step(harness, pixels);
        // Slow jobs are left running: acting while one runs is part of the test.
        let since = Instant::now();
        while harness.state().worker().is_busy() && since.elapsed() < Duration::from_millis(40) {
            std::thread::sleep(Duration::from_millis(2));
        }
        step(harness, pixels);
        assert!(!window.shows("panicked"), "a worker panicked");
    }
    println!("used {} different controls", used.len());
    assert!(used.len() > 25, "only {used:?} were reached");
}
