//! A page's files, which `web/files.js` keeps in the browser.
//!
//! A browser tells no folders, so all that the user opens or saves lies in one, and is known by its bare name.
//! Saving also downloads the file. Only what the window keeps for itself has a path, under [`STATE_FOLDER`].

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::{Destination, Entry, Held, Kind, Store};
use crate::platform::browser::files as page;

pub const STATE_FOLDER: &str = "/state";

pub static STORE: &dyn Store = &Browser;

struct Browser;

/// Empty for the folder itself.
fn name_of(path: &Path) -> String {
    let name = if path.starts_with(STATE_FOLDER) { Some(path.as_os_str()) } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn missing() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "this browser does not hold it. Drop the file on the page")
}

impl Store for Browser {
    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Cursor::new(page::read(&name_of(file)).ok_or_else(missing)?)))
    }

    fn look_up(&self, path: &Path) -> io::Result<Entry> {
        let name = name_of(path);
        if name.is_empty() {
            return Ok(Entry { is_file: false, is_folder: true, bytes: 0, modified: None });
        }
        let bytes = page::size_of(&name).ok_or_else(missing)? as u64;
        let modified = page::time_of(&name).map(|time| UNIX_EPOCH + Duration::from_millis(time as u64));
        Ok(Entry { is_file: true, is_folder: false, bytes, modified })
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        page::names().into_iter().map(PathBuf::from).filter(|path| path.parent() == Some(folder)).collect()
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn current_folder(&self) -> PathBuf {
        PathBuf::new()
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        name_of(path).into()
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.look_up(path).map(|_| self.absolute(path))
    }

    /// The browser names a download so that it replaces nothing.
    fn vet(&self, _: &Path, _: Kind) -> io::Result<()> {
        Ok(())
    }

    fn claim(&self, path: &Path, kind: Kind) -> io::Result<Box<dyn Destination>> {
        let is_state = path.starts_with(STATE_FOLDER);
        Ok(Box::new(Outgoing {
            name: name_of(path),
            is_kept: is_state || matches!(kind, Kind::Capture | Kind::Source),
            is_downloaded: !is_state,
        }))
    }

    /// The page never lists a file that another holds.
    fn hold(&self, file: &Path) -> io::Result<Box<dyn Held>> {
        page::hold(&name_of(file));
        Ok(Box::new(HeldName(name_of(file))))
    }
}

struct Outgoing {
    name: String,
    /// It is of a kind that the window opens again.
    is_kept: bool,
    is_downloaded: bool,
}

impl Destination for Outgoing {
    fn existing(&self) -> io::Result<Option<Box<dyn Read>>> {
        Ok(STORE.open(Path::new(&self.name)).ok())
    }

    fn write(self: Box<Self>, bytes: &[u8]) -> io::Result<()> {
        if self.is_kept {
            page::keep(&self.name, bytes);
        }
        if self.is_downloaded {
            page::download(&self.name, bytes);
        }
        Ok(())
    }
}

struct HeldName(String);

impl Held for HeldName {
    fn discard(self: Box<Self>) {
        page::remove(&self.0);
    }
}
