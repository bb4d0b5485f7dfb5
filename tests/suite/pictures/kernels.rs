//! Every example is legible, on every page and in the window.

use egui::epaint::ClippedShape;
use egui::{Pos2, Rect, Shape};
use memloupe::export::PageSize;
use memloupe::labs::kernels::{EXAMPLES, Settings, find};
use memloupe::program::examples::Counter;
use memloupe::report::closeup::MapColours;
use memloupe::report::kernels::{Display, recording};
use memloupe::report::{Scene, Snapshot};

use super::legibility::{assert_none, faults, faults_at_every_size};
use super::painted::{Easel, lines};
use crate::kernels::report_of;
use crate::support::window::Window;

/// Of the type of the kernel's lines, or 0 if there are none.
fn code_size(shapes: &[ClippedShape]) -> f32 {
    let size = |clipped: &ClippedShape| match &clipped.shape {
        Shape::Text(text) if text.galley.text().ends_with(';') => {
            Some(text.galley.job.sections[0].format.font_id.size)
        }
        _ => None,
    };
    shapes.iter().find_map(size).unwrap_or(0.0)
}

#[test]
fn every_variant_is_legible_on_every_page() {
    let easel = Easel::new();
    let counter = &mut Counter::default();
    let mut found = Vec::new();
    for example in EXAMPLES {
        let lanes = example.variants.iter().map(|variant| (variant.name, None));
        for (variant, colours) in lanes.chain([(example.first_shown, Some(MapColours::Reads))]) {
            let name = format!("{} {variant} {colours:?}", example.name);
            let settings = Settings { variant: variant.to_owned(), ..Settings::of(example) };
            let source = recording(&settings).0;
            let report = report_of(counter, settings, Display { colours, ..Display::default() });
            let scene = Scene::of(Snapshot::new(source, report));
            for size in [PageSize::Wide, PageSize::Classic, PageSize::Column].map(PageSize::points) {
                let shapes = easel.draw(&name, &scene, size);
                let type_size = code_size(&shapes);
                if size.x >= 960.0 && type_size < 12.0 {
                    found.push(format!("{name} at {size}: its code has type of {type_size}"));
                }
                let cut = lines(&shapes).into_iter().filter(|line| line.is_cut_short);
                let cut = cut.map(|line| format!("{:?} is cut short", line.words));
                let faults = faults(&shapes, Rect::from_min_size(Pos2::ZERO, size));
                found.extend(faults.into_iter().chain(cut).map(|fault| format!("{name} at {size}: {fault}")));
            }
        }
    }
    assert_none(&found);
}

#[test]
fn the_fullest_examples_are_legible_in_the_window_and_when_presented() {
    let mut window = Window::on("Kernels");
    let mut found = Vec::new();
    for example in ["transpose", "stride", "reduction"].map(|name| find(name).unwrap()) {
        window.click("Example");
        window.click(example.title);
        for key in [egui::Key::F5, egui::Key::Escape] {
            let faults = faults_at_every_size(&mut window);
            found.extend(faults.into_iter().map(|fault| format!("{} before {key:?}, {fault}", example.name)));
            window.press(key);
        }
    }
    assert_none(&found);
}
