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
    /// `srun` labels lines with a task's number, which says less than the name in the report.
    pub fn host(&self) -> Option<&str> {
        self.prefix
            .as_deref()
            .filter(|prefix| prefix.parse::<u64>().is_err() || !self.json["host"].is_string())
    }
}

#[derive(Default)]
pub struct Gathered {
    pub documents: Vec<Document>,
    /// Sentences about the hosts that wrote something other than a report.
    pub silent_hosts: Vec<String>,
}

/// The error is a clause.
pub fn split(text: &str) -> Result<Gathered, String> {
    let mut gathered = Gathered::default();
    for (prefix, lines) in by_host(text) {
        let of_host = prefix.map(|host| format!(" of {host}")).unwrap_or_default();
        let found = documents(&lines).map_err(|cause| format!("the JSON{of_host} {cause}"))?;
        // `pdsh` and `srun` report under their own names.
        if let Some(host) =
            prefix.filter(|host| found.is_empty() && !host.starts_with("pdsh@") && *host != "srun")
        {
            let said = lines.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
            gathered.silent_hosts.push(format!("{host} gave no report, but: {}", said.trim()));
        }
        gathered
            .documents
            .extend(found.into_iter().map(|json| Document { prefix: prefix.map(String::from), json }));
    }
    // With no prefixed report, a line such as `Warning: ...` is not from a host.
    if gathered.documents.iter().all(|document| document.prefix.is_none()) {
        gathered.silent_hosts.clear();
    }
    Ok(gathered)
}

/// Each prefix with its lines, in order of first appearance. No line of JSON starts with a bare word and a colon.
fn by_host(text: &str) -> Vec<(Option<&str>, String)> {
    let (mut hosts, mut places) = (Vec::<(Option<&str>, String)>::new(), HashMap::new());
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

/// The objects in `text`, alone or in arrays. Lines around them that do not start one are passed over.
fn documents(mut text: &str) -> Result<Vec<Value>, String> {
    let mut found = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.is_empty() {
            return Ok(found);
        }
        if !text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{') {
            text = text.split_once('\n').unwrap_or_default().1;
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        match values.next() {
            Some(Ok(Value::Array(several))) => found.extend(several),
            Some(Ok(one)) => found.push(one),
            Some(Err(error)) if !error.is_eof() => {
                return Err(format!(
                    "is damaged in document {} ({error}); if several hosts wrote at once, label their lines",
                    found.len() + 1
                ));
            }
            _ => return Err("is cut short".into()),
        }
        text = &text[values.byte_offset()..];
    }
}
