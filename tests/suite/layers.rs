//! The source keeps to the code map in `docs/architecture.md`.

use std::path::{Path, PathBuf};

/// From the bottom up, each with the modules below it and the crates that it must not know.
const LAYERS: &[(&str, &[&str])] = &[
    ("platform", &["egui"]),
    ("files", &["egui"]),
    ("memory", &["platform", "files", "egui"]),
    ("msgpack", &["platform", "files", "egui"]),
    ("backend", &["egui"]),
    ("ledger", &["platform", "files", "egui", "serde"]),
    ("language", &["platform", "files", "egui", "serde"]),
    ("machine", &["platform", "files", "egui", "serde"]),
    ("diagnosis", &["language", "machine", "platform", "files", "egui", "serde"]),
    ("labs", &["ledger", "language", "machine", "diagnosis", "egui"]),
    ("trace", &["language", "machine", "egui"]),
    ("program", &["egui"]),
    ("worker", &["egui"]),
    ("report", &["worker", "egui"]),
    ("capture", &["worker", "backend", "egui"]),
    ("link", &["worker", "files", "egui"]),
    ("saved", &["worker", "backend", "egui"]),
    ("figure", &["worker", "files", "capture", "saved"]),
    ("export", &["worker"]),
    ("app", &[]),
    ("cli", &[]),
];

/// Above `program`, only its stored types are seen.
const ENGINE: &[&str] = &["ledger", "language", "machine", "diagnosis"];

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then(|| path.to_owned())),
    }
}

fn names(text: &str, module: &str) -> bool {
    let grouped =
        text.split("crate::{").skip(1).flat_map(|rest| rest.split([';', '}']).next().unwrap().split(','));
    let plain = text.split("crate::").skip(1);
    plain
        .chain(grouped)
        .any(|path| path.trim_start().split(|c: char| !c.is_alphanumeric()).next() == Some(module))
}

#[test]
fn dependencies_point_one_way() {
    let (source, mut wrong) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    let program = LAYERS.iter().position(|(layer, _)| *layer == "program").unwrap();
    for (index, &(layer, unknown)) in LAYERS.iter().enumerate() {
        let files = [source.join(layer), source.join(layer).with_extension("rs")].into_iter();
        for file in files.filter(|path| path.exists()).flat_map(|path| sources(&path)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let engine = if index > program { ENGINE } else { &[] };
            let banned = LAYERS[index + 1..].iter().map(|(above, _)| above).chain(unknown).chain(engine);
            let mut used: Vec<_> = banned.copied().filter(|&other| names(&text, other)).collect();
            let kept_out = [
                ("egui::", unknown.contains(&"egui")),
                ("serde::", unknown.contains(&"serde")),
                ("cudarc::", layer != "backend"),
                ("cfg(unix", layer != "platform"),
                ("cfg(windows", layer != "platform"),
                ("target_os", layer != "platform"),
            ];
            used.extend(
                kept_out.iter().filter(|(words, applies)| *applies && text.contains(words)).map(|it| it.0),
            );
            wrong.extend(used.iter().map(|other| format!("{} uses {other}", file.display())));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_write_goes_through_the_files_module() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in sources(&source).into_iter().filter(|file| !file.starts_with(source.join("files"))) {
        let text = std::fs::read_to_string(&file).unwrap();
        let product = text.split("#[cfg(test)]").next().unwrap();
        for call in
            ["fs::write(", "fs::copy(", "fs::rename(", "File::create(", ".truncate(true)", ".persist("]
        {
            assert!(file.ends_with("tests.rs") || !product.contains(call), "{} calls {call}", file.display());
        }
    }
}

/// These compile for a browser, and then panic or find nothing.
#[test]
fn what_a_page_runs_has_no_thread_clock_or_disk_of_its_own() {
    const DESKTOP_ONLY: [&str; 8] =
        ["cli", "platform", "files", "backend", "trace", "worker/transport", "worker/serve", "app/host"];
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut wrong = Vec::new();
    for file in sources(&source) {
        let text = std::fs::read_to_string(&file).unwrap();
        let product = text.split("#[cfg(test)]").next().unwrap();
        let is_exempt = DESKTOP_ONLY.iter().any(|folder| file.starts_with(source.join(folder)));
        let has_clock = product.lines().any(|line| line.contains("std::time::") && line.contains("Instant"));
        let has_call = ["thread::spawn", "thread::sleep", "std::fs::File", "fs::read"]
            .iter()
            .any(|call| product.contains(call));
        let is_view = ["app", "figure"].iter().any(|folder| file.starts_with(source.join(folder)));
        if !is_exempt && (has_clock || has_call || is_view && product.contains("target_family")) {
            wrong.push(file);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_module_is_seen_however_it_is_named() {
    for text in ["use crate::app::App;", "use crate::{export, app};", "crate::app::run()"] {
        assert!(names(text, "app") && !names(text, "cli"), "{text}");
    }
}
