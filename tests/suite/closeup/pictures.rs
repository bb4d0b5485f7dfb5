//! The figures of requests are legible, and stand any stored values.

use egui::{Pos2, Rect};
use memloupe::export::PageSize;
use memloupe::program::{
    AccessChoice, AccessKind, Accesses, Closeup, ProgramSource, Reach, SourceLine, examine,
};
use memloupe::report::closeup::{Focus, MapColours, Plays};
use memloupe::report::program::{ProgramReport, ShownCloseup, access_counts};
use memloupe::report::{Scene, Snapshot, Source, SourceKind};
use serde_json::Value;

use super::{SHAPES, TRANSPOSE, marked};
use crate::pictures::legibility::{assert_none, faults};
use crate::pictures::painted::{Easel, lines};

fn scene(report: &ProgramReport, shown: ShownCloseup) -> Scene {
    let source = Source { kind: SourceKind::Simulated, device: "test".to_owned(), date: None };
    let report = ProgramReport { closeup: Some(shown), ..report.clone() };
    Scene::of(Snapshot::new(source, report))
}

/// The worst request of every line, and the maps of every launch.
fn everything(text: &str) -> (ProgramReport, Vec<Closeup>) {
    let source = ProgramSource::new(text);
    let (run, _) = examine(&source, &[]).unwrap();
    let of_lines =
        run.line_costs.iter().map(|cost| AccessChoice { line: Some(cost.line), ..AccessChoice::default() });
    let of_launches = run.launches().map(|call| AccessChoice {
        call: Some(call),
        maps: Some(Reach::Block),
        ..AccessChoice::default()
    });
    let (run, closeups) = examine(&source, &of_lines.chain(of_launches).collect::<Vec<_>>()).unwrap();
    (ProgramReport::new("test.cu", source, run), closeups)
}

#[test]
fn every_request_is_legible_on_every_page() {
    let easel = Easel::new();
    let mut found = Vec::new();
    for (report, closeups) in [TRANSPOSE, SHAPES].map(everything) {
        for closeup in closeups {
            for (page, colours, position) in [
                (PageSize::Wide, MapColours::Reads, None),
                (PageSize::Classic, MapColours::Warp, Some(1)),
                (PageSize::Column, MapColours::Bank, None),
            ] {
                let focus = Focus { position, plays: Plays::Iterations, lane: None };
                let shown = ShownCloseup { focus, colours, ..ShownCloseup::new(closeup.clone()) };
                let shapes = easel.draw("closeup", &scene(&report, shown), page.points());
                let faults = faults(&shapes, Rect::from_min_size(Pos2::ZERO, page.points()));
                found.extend(
                    faults
                        .into_iter()
                        .map(|fault| format!("line {} on {page:?}: {fault}", closeup.line.number)),
                );
            }
        }
    }
    assert_none(&found);
}

#[test]
fn a_conflict_is_drawn_beside_its_array_and_its_padding() {
    let (report, closeups) = everything(TRANSPOSE);
    let shapes = Easel::new().draw(
        "closeup",
        &scene(&report, ShownCloseup::new(closeups[1].clone())),
        PageSize::Wide.points(),
    );
    let lines = lines(&shapes);
    for words in [
        "32-way",
        "4 sectors",
        "640 mod 32 = bank 0",
        "32 words queue at bank 0",
        "With 1 column of padding",
        "1 turn",
    ] {
        assert!(lines.iter().any(|line| line.words == words), "{words}");
    }
}

/// The place of each number in a document, but only the first of a list.
fn numbers(value: &Value, path: &str, found: &mut Vec<String>) {
    match value {
        Value::Number(_) => found.push(path.to_owned()),
        Value::Array(all) if !all.is_empty() => numbers(&all[0], &format!("{path}/0"), found),
        Value::Object(all) => {
            for (name, own) in all {
                numbers(own, &format!("{path}/{name}"), found);
            }
        }
        _ => {}
    }
}

#[test]
fn no_number_in_a_damaged_capture_breaks_a_picture() {
    let easel = Easel::new();
    let with_maps = |choice| AccessChoice { maps: Some(Reach::Block), ..choice };
    let choices =
        [marked(SHAPES, "flat column"), marked(SHAPES, "member"), with_maps(marked(SHAPES, "tile load"))];
    let mut drawn = 0;
    for mut closeup in super::closeups(SHAPES, &choices) {
        closeup.maps.truncate(1);
        closeup.line_costs.truncate(1);
        let whole = serde_json::to_value(ShownCloseup::new(closeup)).unwrap();
        let mut paths = Vec::new();
        numbers(&whole, "", &mut paths);
        for (path, number) in
            paths.iter().flat_map(|path| [0, u32::MAX.into(), u64::MAX].map(|number| (path, number)))
        {
            let mut damaged = whole.clone();
            *damaged.pointer_mut(path).unwrap() = number.into();
            let Ok(shown) = serde_json::from_value(damaged) else { continue };
            let scene = scene(&ProgramReport::default(), shown);
            assert!(scene.snapshot.text().len() < 20_000 && scene.snapshot.json().is_object(), "{path}");
            assert!(easel.draw("closeup", &scene, PageSize::Wide.points()).len() < 30_000, "{path}");
            drawn += 1;
        }
    }
    assert!(drawn > 200, "{drawn}");
}

#[test]
fn counts_from_a_damaged_capture_stop_at_the_largest_number() {
    let most = u64::MAX;
    let accesses =
        [AccessKind::GlobalLoad, AccessKind::GlobalLoad, AccessKind::GlobalStore].map(|kind| Accesses {
            line: SourceLine::default(),
            kind,
            requests: most,
            units: most,
            used_bytes: most,
            idle_lanes: most,
        });
    let counts = access_counts(&accesses);
    for name in ["global_load_requests", "global_bytes_used", "global_bytes_fetched", "idle_lanes"] {
        assert_eq!(counts[name], most, "{name}");
    }
}
