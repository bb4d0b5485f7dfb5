//! What is drawn, judged from egui's shapes: no display, GPU or rasteriser is involved.

mod colours;
mod kernels;
pub mod legibility;
pub mod painted;
mod programs;
mod snapshots;

use memloupe::capture::Capture;
use memloupe::report::device::Page;
use memloupe::report::mapping::Picture;
use memloupe::report::{Content, Scene, trace};

use crate::support::fixture_captures;

const TRACE_PAGES: [trace::Page; 5] = [
    trace::Page::Overview,
    trace::Page::Lines,
    trace::Page::Findings,
    trace::Page::Buffers,
    trace::Page::Bytes,
];

/// Every result and scene in the fixtures, in each of its pictures, with a name that suits a file.
fn fixture_scenes() -> Vec<(String, Scene)> {
    let mut all = Vec::new();
    for file in fixture_captures() {
        let (capture, stem) = (Capture::open(&file).unwrap(), file.file_stem().unwrap().to_str().unwrap());
        let results = capture.results.into_iter().map(Scene::of);
        let scenes = results.flat_map(pictures_of).chain(capture.scenes);
        all.extend((1..).zip(scenes).map(|(number, scene)| (format!("{stem}-{number:02}"), scene)));
    }
    all
}

fn pictures_of(scene: Scene) -> Vec<Scene> {
    let count = match scene.snapshot.content {
        Content::Mapping(_) => 4,
        Content::Device(_) => 3,
        Content::Trace(_) => TRACE_PAGES.len(),
        _ => 1,
    };
    let mut scenes = vec![scene; count];
    for (index, scene) in scenes.iter_mut().enumerate() {
        match &mut scene.snapshot.content {
            Content::Mapping(report) => {
                report.picture = [Picture::Addresses, Picture::Sharing, Picture::Map, Picture::Access][index];
            }
            Content::Device(report) => {
                report.display.page = [Page::Check, Page::Capabilities, Page::Attributes][index];
            }
            Content::Trace(report) => report.display.page = TRACE_PAGES[index],
            _ => {}
        }
    }
    scenes
}
