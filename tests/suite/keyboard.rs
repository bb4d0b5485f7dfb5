//! The window without a pointer: names, the Tab order, the focus ring, undo, and the terms that explain themselves.

use std::collections::{BTreeSet, HashSet};

use egui::accesskit::Action;
use egui::{Key, Modifiers, Rect, Role, Shape, vec2};
use egui_kittest::Node;
use egui_kittest::kittest::{NodeT, Queryable};
use memloupe::figure::glossary;
use memloupe::figure::theme::{DARK, LIGHT};

use crate::support::window::Window;

/// Controls that only the pointer needs, because a key on the shortcut sheet does the same.
const POINTER_ONLY: &[&str] = &["Run to line "];

fn role_and_name(node: &Node<'_>) -> (Role, String) {
    (node.accesskit_node().role(), node.accesskit_node().label().unwrap_or_default())
}

/// What a screen reader says: the role, the group's name and the control's own, less what a picture adds.
fn spoken(node: &Node<'_>) -> String {
    let (role, name) = role_and_name(node);
    assert!(name.chars().any(char::is_alphanumeric), "a {role:?} at {:?} is called {name:?}", node.rect());
    let name = if role == Role::Image { name.split(':').next().unwrap() } else { &name };
    let group = std::iter::successors(node.parent(), NodeT::parent)
        .map(|parent| role_and_name(&parent))
        .find(|(role, _)| *role == Role::Group);
    format!("{role:?} {}/{name}", group.map(|(_, name)| name).unwrap_or_default())
}

fn is_control(node: &Node<'_>) -> bool {
    let (data, (role, name)) = (node.accesskit_node(), role_and_name(node));
    // A scroll bar follows the focus, and a label takes a click only to have its text selected.
    let is_clicked =
        data.data().supports_action(Action::Click) && ![Role::ScrollBar, Role::Label].contains(&role);
    (is_clicked || data.data().supports_action(Action::Focus))
        && !data.is_disabled()
        && !POINTER_ONLY.iter().any(|start| name.starts_with(start))
}

fn focused(window: &Window) -> Option<Node<'_>> {
    window.0.root().children_recursive().find(Node::is_focused)
}

#[track_caller]
fn focused_name(window: &Window) -> String {
    role_and_name(&focused(window).expect("something has the focus")).1
}

fn ring(window: &Window) -> Option<Rect> {
    window.0.output().shapes.iter().find_map(|painted| match &painted.shape {
        Shape::Rect(it) if [DARK.focus, LIGHT.focus].contains(&it.stroke.color) => Some(it.rect),
        _ => None,
    })
}

/// Presses Tab until it comes round, and gives every stop. Each must be in view, inside the ring.
fn tab_stops(window: &mut Window) -> BTreeSet<String> {
    let (mut seen, mut stops) = (HashSet::new(), BTreeSet::new());
    for _ in 0..400 {
        // Tab indents in the editor.
        if focused(window).is_some_and(|node| role_and_name(&node).1 == "Source code") {
            window.press(Key::Escape);
        }
        window.0.key_press(Key::Tab);
        window.0.step();
        if ring(window).is_none() {
            window.0.run_steps(3);
        }
        let Some(node) = focused(window) else { continue };
        if !seen.insert(node.accesskit_node().id()) {
            return stops;
        }
        let (name, screen) = (spoken(&node), window.0.ctx.content_rect());
        let ring = ring(window).unwrap_or_else(|| panic!("{name} has no ring"));
        assert!(ring.intersects(node.rect()) && screen.contains(ring.center()), "{name} is out of view");
        assert!(stops.insert(name.clone()), "two controls are both {name}");
    }
    panic!("Tab never came round: {stops:?}");
}

fn controls(window: &Window) -> BTreeSet<String> {
    window.0.root().children_recursive().filter(is_control).map(|node| spoken(&node)).collect()
}

/// After each of `clicks` in turn, Tab must reach every control.
fn audit(tab: &str, clicks: &[&str]) {
    let mut window = Window::on(tab);
    window.0.set_size(vec2(1024.0, 640.0));
    for click in clicks {
        window.click(click);
        let (all, stops) = (controls(&window), tab_stops(&mut window));
        let missed: Vec<_> = all.difference(&stops).collect();
        assert!(missed.is_empty(), "after {click}, Tab misses {missed:?}");
    }
}

#[test]
fn tab_reaches_all_of_layout() {
    audit("Layout", &["Pitched 3D", "Choose the pitch by hand"]);
}

#[test]
fn tab_reaches_all_of_copies() {
    audit("Copies", &["3D", "Pitch and waste"]);
}

#[test]
fn tab_reaches_all_of_mapping() {
    audit("Mapping", &["Sharing", "Map", "Access"]);
}

#[test]
fn tab_reaches_all_of_transfers() {
    audit("Transfers", &["File…", "Overlap with streams"]);
}

#[test]
fn tab_reaches_all_of_kernels() {
    audit("Kernels", &["Naive", "By reads"]);
}

#[test]
fn tab_reaches_all_of_program() {
    audit("Program", &["Program"]);
}

#[test]
fn tab_reaches_all_of_trace() {
    audit("Trace", &["Overview", "Lines", "Findings"]);
}

#[test]
fn tab_reaches_all_of_device_and_the_scenes() {
    audit("Device", &["HTML report…", "Scenes", "Pin this picture", "Present"]);
}

#[test]
fn tab_reaches_all_of_the_hierarchy_and_the_memory_test() {
    audit("Device", &["Memory hierarchy", "Memory test", "A stuck bit", "Test the simulator", "Present"]);
}

#[test]
fn tab_stays_in_a_dialog_and_returns_to_its_place_after() {
    let mut window = Window::on("Layout");
    window.0.get_by_label("Show all").focus();
    window.settle();
    let outside = controls(&window);
    for (modifiers, key) in [
        (Modifiers::NONE, Key::F1),
        (Modifiers::NONE, Key::Enter),
        (Modifiers::COMMAND, Key::E),
        (Modifiers::COMMAND, Key::O),
        (Modifiers::COMMAND, Key::S),
    ] {
        window.chord(modifiers, key);
        let inside: BTreeSet<_> = controls(&window).difference(&outside).cloned().collect();
        assert!(inside.len() >= 2);
        assert_eq!(tab_stops(&mut window), inside, "in the dialog of {key:?}");
        window.press(Key::Escape);
        assert_eq!(focused_name(&window), "Show all");
    }
}

#[test]
fn tab_goes_through_an_open_menu() {
    for (tab, menu) in [("Device", "File"), ("Device", "Source"), ("Mapping", "Start again with…")] {
        let mut window = Window::on(tab);
        let outside = controls(&window);
        window.0.get_by_label(menu).focus();
        window.settle();
        window.press(Key::Enter);
        let all = controls(&window);
        assert!(all.len() > outside.len());
        assert_eq!(tab_stops(&mut window), all, "with {menu} open");
    }
}

#[test]
fn one_key_goes_from_pane_to_pane() {
    let mut window = Window::on("Transfers");
    window.click("Scenes");
    for first_control in ["Size sweep", "Open as program", "Pin this picture", "File"] {
        window.press(Key::F6);
        assert_eq!(focused_name(&window), first_control);
    }
    window.press(Key::F6);
    window.chord(Modifiers::COMMAND, Key::Num8);
    window.press(Key::F6);
    assert_eq!(focused_name(&window), "Check", "on a new tab it starts at the controls");
}

#[test]
fn the_keyboard_keeps_its_place_after_typing_and_after_escape() {
    let mut window = Window::on("Layout");
    window.enter("Width", "30");
    assert_eq!(focused_name(&window), "Width");
    window.press(Key::Escape);
    window.press(Key::Tab);
    assert_eq!(focused_name(&window), "Height value");
}

fn focus_picture(window: &mut Window, name: &str) {
    let is_it = |node: &Node<'_>| matches!(role_and_name(node), (Role::Image, it) if it.starts_with(name));
    window.0.root().children_recursive().find(is_it).expect(name).focus();
    window.settle();
}

#[test]
fn arrows_read_what_hovering_shows() {
    for (tab, click, picture, words) in [
        ("Transfers", "Size sweep", "Chart of", "median of"),
        ("Transfers", "Overlap with streams", "Timelines", "held the host"),
        ("Device", "Check", "Measured figures", "samples"),
        ("Layout", "Layout", "Device memory", "base + "),
    ] {
        let mut window = Window::on(tab);
        window.click(click);
        focus_picture(&mut window, picture);
        let [first, below, back] = [Key::ArrowRight, Key::ArrowDown, Key::ArrowUp].map(|key| {
            window.press(key);
            focused_name(&window)
        });
        assert!(first.contains(words) && below != first && back != below, "{first}\n{below}\n{back}");
    }
}

#[test]
fn keys_move_and_resize_the_rectangle_of_a_copy() {
    let mut window = Window::on("Copies");
    let rectangle = |window: &Window| match window.snapshot().content {
        memloupe::report::Content::Copy(it) => (it.seen.settings.ends.source.origin, it.seen.settings.extent),
        _ => unreachable!(),
    };
    let ([x, y, z], [width, height, depth]) = rectangle(&window);
    focus_picture(&mut window, "Source");
    window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::ArrowUp);
    window.chord(Modifiers::COMMAND, Key::ArrowRight);
    assert_eq!(rectangle(&window), ([x + 1, y, z], [width, height - 1, depth]));
}

#[test]
fn every_tab_undoes_and_redoes_its_settings() {
    for (tab, click) in [
        ("Layout", "Width, ignoring the pitch"),
        ("Copies", "A flat copy"),
        ("Mapping", "Access"),
        ("Transfers", "Cost of pinning"),
        ("Program", "Fix"),
        ("Device", "All attributes"),
    ] {
        let mut window = Window::on(tab);
        let title = |window: &Window| window.heading().title;
        let before = title(&window);
        window.click(click);
        crate::support::wait_until("the picture changes", || {
            window.0.step();
            title(&window) != before
        });
        let is_chosen =
            |window: &Window| window.0.get_by_label(click).accesskit_node().toggled() == Some(true.into());
        window.chord(Modifiers::COMMAND, Key::Z);
        assert!(!is_chosen(&window), "{tab}");
        window.wait_for(&before.replace('`', ""));
        window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert!(is_chosen(&window), "{tab}");
    }
}

/// The middle of the first letter of `term`, where it is last painted right of the controls.
fn painted_at(window: &Window, term: &str) -> egui::Pos2 {
    let texts = window.0.output().shapes.iter().rev().filter_map(|painted| match &painted.shape {
        Shape::Text(text) if text.pos.x > 290.0 => Some(text),
        _ => None,
    });
    let mut rows =
        texts.flat_map(|text| text.galley.rows.iter().map(move |row| (text.pos + row.pos.to_vec2(), row)));
    let found = rows.find_map(|(corner, row)| {
        let is_term = |glyphs: &[egui::epaint::text::Glyph]| glyphs.iter().map(|it| it.chr).eq(term.chars());
        let glyph = row.glyphs.windows(term.len()).find(|glyphs| is_term(glyphs))?[0];
        Some(corner + glyph.logical_rect().center().to_vec2())
    });
    found.expect(term)
}

#[test]
fn terms_in_every_picture_explain_themselves() {
    for (tab, term) in [
        ("Layout", "Padding"),
        ("Copies", "Padding"),
        ("Mapping", "mapped"),
        ("Transfers", "PCIe"),
        ("Program", "pinned"),
        ("Device", "NUMA"),
    ] {
        let mut window = Window::on(tab);
        let meaning = glossary::meaning(term).unwrap();
        assert!(!window.shows(meaning));
        window.0.hover_at(painted_at(&window, term));
        window.0.run_steps(8);
        assert!(window.shows(meaning), "{term} in {tab}");
    }
}

#[test]
fn the_help_sheet_lists_the_terms() {
    let mut window = Window::on("Device");
    window.press(Key::F1);
    window.click("Terms");
    assert!(window.shows(glossary::meaning("pinned").unwrap()));
}

#[test]
fn shift_tab_goes_back_in_a_dialog_however_few_frames_are_drawn() {
    let mut window = Window::on("Layout");
    window.chord(Modifiers::COMMAND, Key::E);
    assert_eq!(focused_name(&window), "File name");
    window.0.key_press_modifiers(Modifiers::SHIFT, Key::Tab);
    window.0.step();
    assert!(window.0.ctx.has_requested_repaint() || focused_name(&window) == "Browse…");
    window.settle();
    assert_eq!(focused_name(&window), "Browse…");
}

#[test]
fn tab_runs_through_programs_rows_from_left_to_right() {
    let mut window = Window::on("Program");
    for row in
        [["Lessons and programs", "Mistake", "Fix"], ["Go to the start", "Previous CUDA call", "Step back"]]
    {
        window.0.get_by_label(row[0]).focus();
        window.settle();
        for next in &row[1..] {
            window.press(Key::Tab);
            assert_eq!(focused_name(&window), *next);
        }
    }
}

#[test]
fn enter_opens_a_lesson_and_closes_the_menu() {
    let mut window = Window::on("Program");
    window.click("Lessons and programs");
    window.0.get_by_label("Two names for one buffer").focus();
    window.settle();
    window.press(Key::Enter);
    assert_eq!(window.snapshot().json()["findings"][0]["code"], "double-free");
    assert!(!window.shows("New program"));
}

#[test]
fn tab_reaches_all_of_a_warps_request() {
    let mut window = crate::program_view::pasted(include_str!("../programs/closeup/transpose.cu"));
    let all = controls(&window);
    assert!(all.iter().any(|name| name.contains("Cost of line 10")), "{all:?}");
    let stops = tab_stops(&mut window);
    assert_eq!(all.difference(&stops).collect::<Vec<_>>(), [""; 0]);
}
