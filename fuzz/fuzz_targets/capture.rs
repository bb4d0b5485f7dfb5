//! A capture. An input is a body, which gets its compression and its checksum here.

use memloupe::capture::{self, Capture};
use memloupe::report::Snapshot;

use crate::{files_in, in_repository, window};

/// A capture for each stored picture, and one whole file.
pub fn seeds() -> Vec<Vec<u8>> {
    let folders = ["tests/fixtures/captures", "assets/course"].map(in_repository);
    let files: Vec<_> = folders.iter().flat_map(|folder| files_in(folder, &["loupe"])).collect();
    let mut seeds = Vec::from_iter(files.iter().min_by_key(|file| file.len()).cloned());
    for file in files {
        let stored = Capture::read(&file[..]).unwrap();
        let results = stored.results.into_iter().map(|result| Capture::new(vec![result], Vec::new()));
        let scenes = stored.scenes.into_iter().map(|scene| Capture::new(Vec::new(), vec![scene]));
        seeds.extend(results.chain(scenes).map(|capture| rmp_serde::to_vec_named(&capture).unwrap()));
    }
    seeds
}

fn snapshots_in(input: &[u8]) -> Vec<Snapshot> {
    let capture = Capture::read(input).or_else(|_| Capture::read(&capture::pack(input).unwrap()[..]));
    capture.iter().flat_map(Capture::snapshots).cloned().collect()
}

pub fn print(input: &[u8]) {
    snapshots_in(input).iter().for_each(print_snapshot);
}

pub fn print_snapshot(snapshot: &Snapshot) {
    assert!(snapshot.json().is_object());
    assert!(!snapshot.text().contains('\x1b'));
    snapshot.content.report().csv();
}

pub fn draw(input: &[u8]) {
    for snapshot in snapshots_in(input) {
        window::draw_after(|app| app.restore(&snapshot));
    }
}
