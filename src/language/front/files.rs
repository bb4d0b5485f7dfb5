//! The project's files as tokens, found by name.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Name, Remarks, Result, Token, lex, mend, past_limit, text};
use crate::language::limits;
use crate::language::project::{Project, has_source_extension};
use crate::memory::size;

/// Gives the text of the file that has a name, if there is one.
pub type Fetch<'a> = dyn FnMut(&str) -> Option<String> + Send + 'a;

pub struct File {
    pub name: Name,
    pub tokens: Arc<Vec<Token>>,
    /// The macro of an `#ifndef` that encloses all of it.
    pub guard: Option<Name>,
}

pub struct Files<'a> {
    pub list: Vec<File>,
    pub include_folders: &'a [String],
    /// Every name that was asked for, and the file that has it.
    by_name: HashMap<String, Option<usize>>,
    /// Only while a project is gathered. A compilation has all of its files from the start.
    fetch: Option<&'a mut Fetch<'a>>,
    bytes: usize,
    /// How many tokens `#include` has read so far, in all units.
    pub included_tokens: usize,
}

impl<'a> Files<'a> {
    pub fn new(
        project: &Project<'a>,
        fetch: Option<&'a mut Fetch<'a>>,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let mut files = Self {
            list: Vec::new(),
            include_folders: project.include_folders,
            by_name: HashMap::new(),
            fetch,
            bytes: 0,
            included_tokens: 0,
        };
        within_limits(project.files.len(), project.files.iter().map(|file| file.text.len()).sum())?;
        for file in &project.files {
            files.add(file.name, file.text, remarks)?;
        }
        Ok(files)
    }

    fn add(&mut self, name: &str, source: &str, remarks: &mut Remarks) -> Result<usize> {
        let index = self.list.len();
        self.bytes += source.len();
        within_limits(index + 1, self.bytes)?;
        Arc::make_mut(&mut remarks.spans).add_file(name.into());
        let text = text::repair(source, index as u32, remarks)?;
        let mut tokens = lex::tokens(&text, index as u32, Arc::make_mut(&mut remarks.spans))?;
        mend::hashes(&mut tokens, remarks);
        self.list.push(File { name: name.into(), guard: guard(&tokens), tokens: Arc::new(tokens) });
        self.by_name.entry(name.to_owned()).or_insert(Some(index));
        Ok(index)
    }

    pub fn named(&mut self, name: &str, remarks: &mut Remarks) -> Result<Option<usize>> {
        if let Some(&known) = self.by_name.get(name) {
            return Ok(known);
        }
        let fetch = self.fetch.as_mut().filter(|_| has_source_extension(name));
        if let Some(text) = fetch.and_then(|fetch| fetch(name)) {
            return self.add(name, &text, remarks).map(Some);
        }
        self.by_name.insert(name.to_owned(), None);
        Ok(None)
    }

    pub fn tokens(&self) -> impl Iterator<Item = &[Token]> {
        self.list.iter().map(|file| &file.tokens[..])
    }

    /// Makes the repairs for which every file must be known.
    pub fn mend(&mut self, remarks: &mut Remarks) {
        let declared = self.tokens().flat_map(mend::declared_words).collect();
        for file in &mut self.list {
            let tokens = Arc::make_mut(&mut file.tokens);
            mend::underscores(tokens, &declared, remarks);
            mend::drop_pauses(tokens, remarks);
        }
        mend::note_missing_includes(&self.tokens().collect::<Vec<_>>(), remarks);
    }
}

fn within_limits(files: usize, bytes: usize) -> Result<()> {
    if files > limits::FILES {
        return past_limit(None, format!("The program has more files than the limit of {}.", limits::FILES));
    }
    if bytes > limits::SOURCE_BYTES {
        let limit = size::bytes(limits::SOURCE_BYTES as u64);
        return past_limit(None, format!("The source is longer than the limit of {limit}."));
    }
    Ok(())
}

fn guard(tokens: &[Token]) -> Option<Name> {
    let mut lines = tokens.chunk_by(|_, next| !next.starts_line);
    let [hash, directive, name] = lines.next()? else { return None };
    let mut depth = usize::from(hash.is("#") && directive.is("ifndef"));
    for line in lines {
        match line.get(1).filter(|_| line[0].is("#")).map(|word| &*word.text) {
            _ if depth == 0 => return None,
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") => depth -= 1,
            Some(word) if depth == 1 && word.starts_with("el") => return None,
            _ => {}
        }
    }
    (depth == 0 && directive.is("ifndef")).then(|| name.text.clone())
}
