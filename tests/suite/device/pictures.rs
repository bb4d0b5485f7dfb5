//! The hierarchy and the memory test stay legible on every page, in every state.

use egui::{Pos2, Rect, vec2};
use memloupe::export::{Drawing, PageSize, Style};
use memloupe::labs::memtest::{Plant, PlantKind};
use memloupe::memory::size::{GIB, MIB};
use memloupe::report::device::hierarchy::{self, Display, HierarchyReport, Part};
use memloupe::report::device::memtest::{self, MemtestReport};
use memloupe::report::{Content, Report, Scene, Snapshot, Source};

use super::hierarchy::staircase;
use crate::pictures::legibility::{assert_none, faults};
use crate::pictures::painted::{Easel, lines};

fn states() -> Vec<(String, Content)> {
    let recorded = hierarchy::recording().1;
    let mut states = Vec::new();
    for part in [Part::Both, Part::Machine, Part::Staircases] {
        for in_cycles in [false, true] {
            let report = HierarchyReport { display: Display { part, in_cycles }, ..recorded.clone() };
            states.push((format!("{part:?}, in cycles: {in_cycles}"), report.into()));
        }
    }
    let ramp = staircase(GIB, |bytes| (bytes as f64).powf(0.3));
    states.push(("a ramp".into(), HierarchyReport::of(ramp).into()));
    states.push(("a flat line".into(), HierarchyReport::of(staircase(MIB, |_| 400.0)).into()));
    states.push(("no points".into(), HierarchyReport::default().into()));

    let mut passed = memtest::recording().1;
    states.push(("a pass".into(), passed.clone().into()));
    passed.seek(Some(40));
    states.push(("mid-run".into(), passed.into()));
    states.push(("no test".into(), MemtestReport::default().into()));
    let mut failed = MemtestReport::of(super::memtest::simulated(&PlantKind::ALL.map(Plant::of)));
    for word in 0..failed.results.words.len() {
        failed.display.word = word;
        states.push((format!("wrong word {word}"), failed.clone().into()));
    }
    states
}

#[test]
fn no_words_collide_or_are_cut_short() {
    let easel = Easel::new();
    let mut found = Vec::new();
    for (name, content) in states() {
        let scene = Scene::of(Snapshot::new(Source::simulator(), content));
        let pages = [PageSize::Wide, PageSize::Classic, PageSize::Column].map(PageSize::points);
        // What windows of 1440 × 900 and 1920 × 1080 leave for the picture.
        for size in pages.into_iter().chain([vec2(1155.0, 850.0), vec2(1635.0, 1030.0)]) {
            let shapes = easel.draw(&name, &scene, size);
            let cut = lines(&shapes).into_iter().filter(|line| line.is_cut_short).map(|line| line.words);
            let faults = faults(&shapes, Rect::from_min_size(Pos2::ZERO, size)).into_iter().chain(cut);
            found.extend(faults.map(|fault| format!("{name} at {size}: {fault}")));
        }
    }
    assert_none(&found);
}

#[test]
fn a_slide_of_the_hierarchy_has_every_levels_figures() {
    let (source, report) = hierarchy::recording();
    let levels = report.results.levels();
    let svg = Drawing::of(&Snapshot::new(source, report), "", Style::default()).svg();
    for speed in levels.iter().map(|level| level.speed.as_ref().unwrap()) {
        for words in [Display::default().latency_text(speed), hierarchy::bandwidth(speed.gb_per_s)] {
            assert!(svg.contains(&format!(">{words}")), "{words}");
        }
    }
}

#[test]
fn the_words_on_bandwidth_give_the_figure_at_the_charts_arrow() {
    let (source, report) = hierarchy::recording();
    let detail = report.heading().detail;
    let (before, _) = detail.split_once("-fold from device memory to host RAM").unwrap();
    let times = before.rsplit(' ').next().unwrap();
    let svg = Drawing::of(
        &Snapshot::new(source, report),
        "",
        Style { page: PageSize::Classic, ..Style::default() },
    )
    .svg();
    assert!(svg.contains(&format!(">{times}×<")), "{detail}");
}
