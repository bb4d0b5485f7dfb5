//! Each figure against its digest in `tests/fixtures/pictures`. After a change that is meant, renew them with
//! `INSTA_UPDATE=always cargo test --test suite snapshots`, and read their diff.

use std::collections::BTreeMap;
use std::fmt::Write;

use egui::epaint::ClippedShape;
use egui::{Rect, Shape};
use memloupe::export::PageSize;

use super::painted::{Easel, lines};

/// Every line of text with its place, then how many shapes of each kind there are and where they lie.
fn digest(shapes: &[ClippedShape]) -> String {
    let mut text = String::new();
    for line in lines(shapes) {
        writeln!(text, "{:.0} {:.0} {}", line.rect.min.x, line.rect.center().y, line.words.trim_end())
            .unwrap();
    }
    let mut kinds = BTreeMap::new();
    for painted in shapes {
        let kind = match &painted.shape {
            Shape::Text(_) | Shape::Noop => continue,
            // Data has too many shades to list, so a colour is only which of its channels leads.
            Shape::Rect(it) => match it.fill.to_array() {
                [red, green, blue, _] if red.max(green).max(blue) - red.min(green).min(blue) < 32 => {
                    "grey boxes"
                }
                [red, green, blue, _] if red >= green.max(blue) => "red boxes",
                [_, green, blue, _] if green >= blue => "green boxes",
                _ => "blue boxes",
            },
            Shape::Circle(_) => "circles",
            Shape::Mesh(_) => "images",
            _ => "lines",
        };
        let (count, bounds) = kinds.entry(kind).or_insert((0, Rect::NOTHING));
        (*count, *bounds) =
            (*count + 1, bounds.union(painted.shape.visual_bounding_rect().intersect(painted.clip_rect)));
    }
    for (kind, (count, Rect { min, max })) in kinds {
        writeln!(text, "{count} {kind} from {:.0} {:.0} to {:.0} {:.0}", min.x, min.y, max.x, max.y).unwrap();
    }
    text
}

#[test]
fn every_figure_is_drawn_as_its_digest_says() {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("../../fixtures/pictures");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _in_force = settings.bind_to_scope();

    let easel = Easel::new();
    for (name, scene) in super::fixture_scenes() {
        let shapes = easel.draw(&name, &scene, PageSize::Wide.points());
        insta::assert_snapshot!(name, digest(&shapes));
    }
}
