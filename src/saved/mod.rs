//! Reads results back as people saved them: `--json` output, alone or gathered from many hosts, and captures.

mod gathered;

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::capture::{self, Capture};
use crate::files::{self, STORE};
use crate::labs::check::Checkup;
use crate::labs::transfers::Results;
use crate::memory::size::{self, MIB};
use crate::report::device::{HierarchyReport, MemtestReport};
use crate::report::transfers::Overlay;
use crate::report::{Content, JSON_FORMAT_VERSION, Snapshot, Source};
use gathered::{Broken, Document, Gathered};

/// Room for a thousand reports in UTF-16, with a host's name on every line.
const MOST_FILE_BYTES: u64 = 256 * MIB;

/// A sentence that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("Cannot use {file}: {cause}.")]
pub struct Error {
    file: String,
    cause: String,
}

impl Error {
    fn new(path: &Path, cause: String) -> Self {
        Self { file: path.display().to_string(), cause }
    }

    /// The same, as a sentence about a comparison that went on without it.
    pub fn as_note(&self) -> String {
        format!("{}{} is left out: {}.", capture::BEFORE_A_FILE, self.file, self.cause)
    }
}

#[derive(Default)]
pub struct Checks {
    /// Each with a name to tell it by.
    pub found: Vec<(String, Checkup)>,
    /// Sentences about the hosts that wrote something other than a report.
    pub silent_hosts: Vec<String>,
}

/// The checks in a file, or on standard input for `-`. Every one of them must be usable.
pub fn checks(path: &Path) -> Result<Checks, Error> {
    let (checks, left_out) = usable_checks(path)?;
    left_out.into_iter().next().map_or(Ok(checks), Err)
}

/// The checks in a file that can be used, and an error for each that cannot. A memory test counts as a check.
///
/// Only a file that does not exist fails as a whole. That is a slip in the command, and no host's trouble.
pub fn usable_checks(path: &Path) -> Result<(Checks, Vec<Error>), Error> {
    if path != "-" {
        STORE.look_up(path).map_err(|error| Error::new(path, files::cause(&error)))?;
    }
    let (checks, causes) = match read(path) {
        Ok(gathered) => checks_in(path, gathered),
        Err(cause) => (Checks::default(), vec![cause]),
    };
    Ok((checks, causes.into_iter().map(|cause| Error::new(path, cause)).collect()))
}

/// Also gives a clause for each report that cannot be used.
fn checks_in(path: &Path, gathered: Gathered) -> (Checks, Vec<String>) {
    let Gathered { mut documents, broken, silent_hosts } = gathered;
    let mut causes: Vec<_> = broken.iter().map(Broken::cause).collect();
    documents.retain(|document| document.json.get("experiment").is_none());
    if documents.is_empty() && causes.is_empty() {
        causes.push("it holds `bench` results; draw those together with `bench --overlay FILE`".to_owned());
    }
    let is_alone = documents.len() == 1 && broken.is_empty();
    let mut found = Vec::new();
    for (number, document) in (1..).zip(&documents) {
        let host = document.host().or(document.json["host"].as_str().filter(|_| !is_alone || path == "-"));
        let name = match host {
            Some(host) => host.to_owned(),
            None if is_alone => path.display().to_string(),
            None => format!("{} #{number}", path.display()),
        };
        match (cards_of(&document.json, &name), host) {
            (Ok(cards), _) => found.extend(cards),
            (Err(cause), Some(host)) => causes.push(format!("as for {host}, {cause}")),
            (Err(cause), None) => causes.push(cause),
        }
    }
    (Checks { found, silent_hosts }, causes)
}

/// The check of each card in one host's report, under that report's name.
fn cards_of(document: &Value, name: &str) -> Result<Vec<(String, Checkup)>, String> {
    refuse_newer(document)?;
    let listed = document["cards"].as_array().filter(|cards| !cards.is_empty());
    let cards = listed.map_or(std::slice::from_ref(document), Vec::as_slice);
    let named = |json| {
        let mut check = checkup(json, document)?;
        check.host_cards = check.host_cards.or(listed.map(|cards| cards.len() as u32));
        let card = check.device.index.filter(|_| cards.len() > 1).map(|index| format!(" card {index}"));
        Ok((format!("{name}{}", card.unwrap_or_default()), check))
    };
    cards.iter().map(named).collect()
}

fn refuse_newer(document: &Value) -> Result<(), String> {
    match document["format_version"].as_u64() {
        Some(version) if version > JSON_FORMAT_VERSION.into() => Err(format!(
            "a newer memloupe wrote it, in format {version}; this one reads format {JSON_FORMAT_VERSION}"
        )),
        _ => Ok(()),
    }
}

fn checkup(json: &Value, document: &Value) -> Result<Checkup, String> {
    if json["patterns"].is_array() {
        return Ok(Checkup { example: json["example"] == true, ..Checkup::of_memtest(parse(json)?) });
    }
    if !json["figures"].is_array() {
        return Err("it is not a report of `check --json` or `memtest --json`: it has no `figures`".into());
    }
    let mut check: Checkup = parse(json)?;
    if check.figures.is_empty() && check.verdicts.is_empty() {
        return Err("a report in it has no figure and no verdict".into());
    }
    if let Some(device) = document["source"]["device"].as_str().filter(|_| std::ptr::eq(json, document)) {
        device.clone_into(&mut check.machine.card);
    }
    Ok(check)
}

/// What `hierarchy --json` or `memtest --json` wrote, if that is all that the file holds.
pub fn hierarchy_or_memtest(path: &Path) -> Result<Option<Snapshot>, Error> {
    let read = || {
        let gathered = read_whole(path)?;
        let [Document { json, .. }] = &gathered.documents[..] else { return Ok(None) };
        let example = json["example"] == true;
        let content = if json["levels"].is_array() {
            Content::from(HierarchyReport { example, ..HierarchyReport::of(parse(json)?) })
        } else if json["patterns"].is_array() {
            let all_cards = json.get("cards").map(parse).transpose()?.unwrap_or_default();
            MemtestReport { all_cards, example, ..MemtestReport::of(parse(json)?) }.into()
        } else {
            return Ok(None);
        };
        let mut source: Source = parse(&json["source"])?;
        source.date = json["machine"]["date"].as_str().filter(|date| !date.is_empty()).map(String::from);
        Ok(Some(Snapshot::new(source, content)))
    };
    read().map_err(|cause| Error::new(path, cause))
}

/// The `bench` results in a file.
pub fn overlays(path: &Path) -> Result<Vec<Overlay>, Error> {
    let overlay = |document: &Document| {
        let results: Results = parse(&document.json)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Overlay { label: document.host().unwrap_or(&stem).to_owned(), results })
    };
    let read = || match read_whole(path)?
        .documents
        .iter()
        .filter(|it| it.json.get("experiment").is_some())
        .collect::<Vec<_>>()
    {
        found if found.is_empty() => Err("it holds no results of `memloupe bench`".to_owned()),
        found => found.into_iter().map(overlay).collect(),
    };
    read().map_err(|cause| Error::new(path, cause))
}

fn parse<T: DeserializeOwned>(json: &Value) -> Result<T, String> {
    T::deserialize(json).map_err(|error| format!("a report in it is damaged ({error})"))
}

/// The error is a clause. There is at least one document, and none is broken or too new.
fn read_whole(path: &Path) -> Result<Gathered, String> {
    let gathered = read(path)?;
    gathered.documents.iter().try_for_each(|document| refuse_newer(&document.json))?;
    match gathered.broken.first() {
        Some(broken) => Err(broken.cause()),
        None => Ok(gathered),
    }
}

/// The error is a clause. There is at least one document, whole or broken.
fn read(path: &Path) -> Result<Gathered, String> {
    if !capture::is_capture(path) {
        return read_text(path);
    }
    let file = STORE.open(path).map_err(|error| files::cause(&error))?;
    let capture = Capture::read(file).map_err(|problem| problem.to_string())?;
    // A capture may hold a result of every view; each kind's first is the one that was on screen.
    let first = |wanted: fn(&Content) -> bool| capture.snapshots().find(|snapshot| wanted(&snapshot.content));
    let check =
        first(|it| matches!(it, Content::Device(_))).or(first(|it| matches!(it, Content::Memtest(_))));
    let found = [check, first(|it| matches!(it, Content::Transfers(_)))];
    let documents: Vec<_> =
        found.into_iter().flatten().map(|it| Document { prefix: None, json: it.json() }).collect();
    if documents.is_empty() {
        Err("it holds no check, no memory test and no experiment".into())
    } else {
        Ok(Gathered { documents, ..Gathered::default() })
    }
}

fn read_text(path: &Path) -> Result<Gathered, String> {
    let input: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        STORE.open(path).map_err(|error| files::cause(&error))?
    };
    let mut bytes = Vec::new();
    input.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| files::cause(&error))?;
    if bytes.len() as u64 > MOST_FILE_BYTES {
        return Err(format!("it is larger than {}", size::bytes(MOST_FILE_BYTES)));
    }
    let text = files::decode(&bytes).text;
    let gathered = gathered::split(&text);
    // `ssh HOST memloupe check --json > FILE` leaves this of a host that is down.
    if bytes.is_empty() {
        let nothing = Broken { host: None, fault: "is missing, since the file is empty".into() };
        Ok(Gathered { broken: vec![nothing], ..gathered })
    } else if gathered.documents.is_empty() && text.trim_end_matches('\0').contains('\0') {
        // Zeros at the end alone are what a crash leaves of a file.
        Err("it is neither a capture nor text; UTF-16 needs a byte order mark".into())
    } else if gathered.documents.is_empty() && files::Kind::of_markup(&text) == Some(files::Kind::Html) {
        Err("it is a page for reading; what --save or --json keeps can be opened again".into())
    } else if gathered.documents.is_empty() && gathered.broken.is_empty() {
        Err("it holds no JSON, so the command that wrote it failed or lacked --json".into())
    } else {
        Ok(gathered)
    }
}
