//! No text covers other text, leaves its page or is cut short, in a figure alone or in the whole window.

use egui::epaint::ClippedShape;
use egui::{Pos2, Rect, Shape, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use memloupe::export::PageSize;
use memloupe::labs::transfers::EXPERIMENTS;
use memloupe::report::Content;
use memloupe::report::layout::EXAMPLES;

use super::painted::{Easel, Line, lines};
use crate::support::window::Window;

/// The smallest supported window, a 1920 × 1080 screen at 200 %, and 4K.
const WINDOWS: [Vec2; 3] = [vec2(1024.0, 640.0), vec2(960.0, 540.0), vec2(3840.0, 2160.0)];

pub fn faults(shapes: &[ClippedShape], page: Rect) -> Vec<String> {
    let seen = |line: &Line| line.rect.intersect(line.clip).shrink(0.5);
    let lines: Vec<_> = lines(shapes).into_iter().filter(|line| seen(line).is_positive()).collect();
    let mut faults = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        // Scrolling hides the top or the bottom of a line, but nothing may hide its ends.
        let across = line.clip.intersect(page).x_range().expand(0.5);
        let is_whole = across.contains(line.rect.min.x) && across.contains(line.rect.max.x);
        if !is_whole || (line.clip == page && !page.contains_rect(line.rect)) {
            faults.push(format!("{:?} leaves the page", line.words));
        }
        for above in lines[index + 1..].iter().filter(|above| above.depth != line.depth) {
            let shared = seen(line).intersect(seen(above));
            let hides = |painted: &ClippedShape| matches!(&painted.shape, Shape::Rect(it) if it.fill.a() > 200 && it.rect.contains_rect(shared));
            if shared.is_positive() && !shapes[line.depth..above.depth].iter().any(hides) {
                faults.push(format!("{:?} runs into {:?}", line.words, above.words));
            }
        }
    }
    faults
}

#[track_caller]
pub fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_check_sees_text_that_collides_or_strays() {
    let (name, scene) = super::fixture_scenes().remove(0);
    let page = Rect::from_min_size(Pos2::ZERO, PageSize::Wide.points());
    let mut shapes = Easel::new().draw(&name, &scene, page.size());
    let headline = shapes[lines(&shapes)[0].depth].clone();
    for (by, words) in [(vec2(3.0, 3.0), "runs into"), (vec2(900.0, 0.0), "leaves the page")] {
        shapes.push(headline.clone());
        shapes.last_mut().unwrap().shape.translate(by);
        assert!(faults(&shapes, page).iter().any(|fault| fault.contains(words)));
    }
}

#[test]
fn every_figure_is_legible_on_every_page() {
    let (easel, mut found) = (Easel::new(), Vec::new());
    for (name, scene) in super::fixture_scenes() {
        let has_source_lines = matches!(scene.snapshot.content, Content::Program(_) | Content::Trace(_));
        for size in [PageSize::Wide, PageSize::Classic, PageSize::Column].map(PageSize::points) {
            let shapes = easel.draw(&name, &scene, size);
            let cut = lines(&shapes)
                .into_iter()
                .filter(|line| line.is_cut_short && !has_source_lines)
                .map(|line| format!("{:?} is cut short", line.words));
            let faults = faults(&shapes, Rect::from_min_size(Pos2::ZERO, size));
            found.extend(faults.into_iter().chain(cut).map(|fault| format!("{name} at {size}: {fault}")));
        }
    }
    assert_none(&found);
}

pub fn faults_at_every_size(window: &mut Window) -> Vec<String> {
    let at = |size| {
        window.resize(size);
        let faults = faults(&window.0.output().shapes, window.0.ctx.content_rect());
        faults.into_iter().map(move |fault| format!("at {size}: {fault}"))
    };
    WINDOWS.into_iter().flat_map(at).collect()
}

/// Looks at the window at every size, after each of `clicks`.
fn look_at(tab: &str, clicks: &[&[&str]]) {
    let (mut window, mut found) = (Window::on(tab), Vec::new());
    for &names in clicks {
        for name in names {
            window.0.get_all_by_label(name).last().unwrap().click_accesskit();
            window.settle();
        }
        found
            .extend(faults_at_every_size(&mut window).into_iter().map(|fault| format!("{names:?}, {fault}")));
    }
    assert_none(&found);
}

#[test]
fn layout_is_legible_in_the_window() {
    let small = EXAMPLES.iter().filter(|it| it.settings.width * it.settings.height < 200_000);
    let examples: Vec<_> = small.map(|example| ["Examples", example.name]).collect();
    look_at("Layout", &examples.iter().map(<[_; 2]>::as_slice).collect::<Vec<_>>());
}

#[test]
fn copies_is_legible_in_the_window() {
    look_at(
        "Copies",
        &[&[], &["The other side's pitch", "3D"], &["Pitch below width"], &["Pitch and waste"]],
    );
}

#[test]
fn mapping_is_legible_in_the_window() {
    let many = ["Start again with…", "Every set of flags"];
    look_at(
        "Mapping",
        &[&[], &["Sharing"], &["Access"], &many, &["Map"], &["Start again with…", "Small allocations"]],
    );
}

#[test]
fn transfers_is_legible_in_the_window() {
    let titles: Vec<_> = EXPERIMENTS.iter().map(|experiment| experiment.title).collect();
    look_at("Transfers", &titles.chunks(1).collect::<Vec<_>>());
}

#[test]
fn program_and_device_are_legible_in_the_window() {
    let device =
        [&["Device"][..], &["Memory capabilities"], &["All attributes"], &["Scenes", "Pin this picture"]];
    look_at("Program", &[&[&[][..]], &device[..]].concat());
}

#[test]
fn trace_is_legible_in_the_window() {
    look_at("Trace", &[&[], &["All"], &["Timeline"], &["Lines"], &["Findings"], &["Buffers"], &["Bytes"]]);
}

#[test]
fn extreme_buffers_are_legible_in_the_window() {
    let (mut window, mut found) = (Window::on("Layout"), Vec::new());
    for (label, text) in
        [("Height", "1"), ("Width", "1"), ("Width", "300000"), ("Width", "3"), ("Height", "20000")]
    {
        window.enter(label, text);
        found.extend(
            faults_at_every_size(&mut window).into_iter().map(|fault| format!("{label} {text}, {fault}")),
        );
    }
    assert_none(&found);
}
