//! Finds the JSON documents in what a shell, `pdsh` or `srun --label` wrote.
//!
//! Lines from many hosts may be mixed, each behind its `host: `, with banners and error messages between them.

use std::collections::HashMap;

use serde_json::Value;

pub struct Document {
    /// What stood before each of its lines.
    pub prefix: Option<String>,
    pub json: Value,
}

impl Document {
    /// Its prefix, unless the name in the report is better.
    pub fn host(&self) -> Option<&str> {
        telling_prefix(self.prefix.as_deref(), self.json["host"].is_string())
    }
}

/// `srun` labels lines with a task's number, which says less than the name in the report.
fn telling_prefix(prefix: Option<&str>, has_name: bool) -> Option<&str> {
    prefix.filter(|prefix| prefix.parse::<u64>().is_err() || !has_name)
}

/// A report that was begun and cannot be read.
pub struct Broken {
    /// Whose it is, if its lines or what is left of it say so.
    pub host: Option<String>,
    /// What is wrong with it, as in "is cut short".
    pub fault: String,
}

impl Broken {
    /// A clause, to follow the name of its file.
    pub fn cause(&self) -> String {
        match &self.host {
            Some(host) => format!("the JSON of {host} {}", self.fault),
            None => format!("the JSON {}", self.fault),
        }
    }
}

#[derive(Default)]
pub struct Gathered {
    pub documents: Vec<Document>,
    pub broken: Vec<Broken>,
    /// Sentences about the hosts that wrote something other than a report.
    pub silent_hosts: Vec<String>,
}

pub fn split(text: &str) -> Gathered {
    let mut gathered = Gathered::default();
    let mut has_prefixed_report = false;
    for (prefix, lines) in by_host(text) {
        let (found, broken) = documents(&lines);
        let has_report = !found.is_empty() || !broken.is_empty();
        has_prefixed_report |= has_report && prefix.is_some();
        gathered.broken.extend(broken.into_iter().map(|broken| Broken {
            host: telling_prefix(prefix, broken.host.is_some()).map(String::from).or(broken.host),
            fault: broken.fault,
        }));
        // `pdsh` and `srun` report under their own names.
        if let Some(host) = prefix.filter(|host| !has_report && !host.starts_with("pdsh@") && *host != "srun")
        {
            // A banner may come before memloupe's own error, and advice after it.
            let error = lines.lines().find(|line| line.trim_start().starts_with("error: "));
            let said = error.or(lines.lines().rfind(|line| !line.trim().is_empty())).unwrap_or_default();
            gathered.silent_hosts.push(format!("{host} gave no report, but: {}", said.trim()));
        }
        gathered
            .documents
            .extend(found.into_iter().map(|json| Document { prefix: prefix.map(String::from), json }));
    }
    // With no prefixed report, a line such as `Warning: ...` is not from a host.
    if !has_prefixed_report {
        gathered.silent_hosts.clear();
    }
    gathered
}

/// Each prefix with its lines, in order of first appearance. No line of JSON starts with a bare word and a colon.
fn by_host(text: &str) -> Vec<(Option<&str>, String)> {
    let mut hosts = Vec::<(Option<&str>, String)>::new();
    let mut places = HashMap::new();
    let is_name =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c));
    for line in text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}')) {
        let (prefix, rest) = match line.split_once(':') {
            Some((word, rest)) if is_name(word.trim_start()) => (Some(word.trim_start()), rest),
            _ => (None, line),
        };
        let place = *places.entry(prefix).or_insert_with(|| {
            hosts.push((prefix, String::new()));
            hosts.len() - 1
        });
        if !rest.is_empty() {
            hosts[place].1.extend([rest, "\n"]);
        }
    }
    hosts
}

/// The objects in `text`, alone or in arrays, and those that cannot be read.
/// Lines around them that do not start one are passed over.
fn documents(mut text: &str) -> (Vec<Value>, Vec<Broken>) {
    let mut found = Vec::new();
    let mut broken = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.is_empty() {
            return (found, broken);
        }
        if !text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{') {
            text = text.split_once('\n').unwrap_or_default().1;
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        match values.next() {
            Some(Ok(Value::Array(several))) => found.extend(several),
            Some(Ok(one)) => found.push(one),
            _ => {
                let (remains, rest) = text.split_at(next_report(text));
                broken.push(Broken { host: host_in(remains), fault: fault_of(remains) });
                text = rest;
                continue;
            }
        }
        text = &text[values.byte_offset()..];
    }
}

/// Where the report after the one that starts `text` begins, or else the end. It may follow in the same line.
fn next_report(text: &str) -> usize {
    let starts_report = |&at: &usize| {
        // A prefix leaves one space before it; the objects inside a report are indented further.
        let is_first_in_line = text[..at].ends_with('\n') || text[..at].ends_with("\n ");
        is_first_in_line || text[at + 1..].trim_start().starts_with("\"format_version\"")
    };
    text.match_indices('{').map(|(at, _)| at).skip(1).find(starts_report).unwrap_or(text.len())
}

fn host_in(remains: &str) -> Option<String> {
    let (_, value) = remains.split_once("\"host\":")?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

fn fault_of(remains: &str) -> String {
    match serde_json::from_str::<Value>(remains.trim_end()) {
        Err(error) if !error.is_eof() => {
            format!("is cut short or damaged ({error}); if several hosts wrote at once, label their lines")
        }
        _ => "is cut short".to_owned(),
    }
}
