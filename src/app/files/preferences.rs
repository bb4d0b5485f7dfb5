//! The settings file.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::export::Style;
use crate::files::{self, Kind, STORE};
use crate::memory::size::GIB;

const FORMAT_VERSION: u32 = 1;
/// The first release kept drafts of any length here, and they must still be read.
const MAX_FILE_BYTES: u64 = GIB;
const MOST_RECENT: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    /// `None` follows the system.
    pub dark: Option<bool>,
    /// `None` follows the window's size.
    pub type_scale: Option<f32>,
    /// In the desktop's points, when it last was neither maximised nor full screen.
    pub window_size: Option<[u16; 2]>,
    pub is_maximised: bool,
    pub tab: String,
    pub export: Style,
    /// Newest first.
    pub recent_files: Vec<PathBuf>,
    /// What the source picker's fields held. They are offered again, never connected to unasked.
    pub remote_host: String,
    pub remote_program: String,
    /// Where copied links lead.
    pub link_site: String,
    /// By each view's title.
    pub views: BTreeMap<String, Value>,
}

#[derive(Serialize)]
struct Stored<'a> {
    format_version: u32,
    #[serde(flatten)]
    preferences: &'a Preferences,
}

impl Preferences {
    /// Whatever is missing or damaged takes its default. Also gives whether anything was damaged.
    pub fn read(file: &Path) -> (Self, bool) {
        let mut bytes = Vec::new();
        if STORE.open(file).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)).is_err() {
            return (Self::default(), false);
        }
        let text = files::decode(&bytes).text;
        let Ok(mut fields) = serde_json::from_str::<Map<String, Value>>(&text) else {
            return (Self::default(), !text.is_empty());
        };
        let all = fields.len();
        fields.retain(|name, value| Self::deserialize(json!({ name: value })).is_ok());
        let is_damaged = fields.len() < all;
        let mut read = Self::deserialize(Value::Object(fields)).unwrap_or_default();
        read.export.scale = read.export.scale.filter(|scale| Style::SCALES.contains(scale));
        read.recent_files.truncate(MOST_RECENT);
        (read, is_damaged)
    }

    /// Copies a damaged file before it is written over, because it may hold unsaved source. Gives the copy.
    pub fn set_aside(file: &Path) -> Option<PathBuf> {
        let bytes = STORE.read(file).ok()?;
        let numbered = (2..).map(|number| format!("damaged-{number}"));
        let mut names =
            std::iter::once("damaged".to_owned()).chain(numbered).map(|end| file.with_added_extension(end));
        // An earlier copy may hold other source.
        let copy = names
            .find(|copy| !STORE.exists(copy) || STORE.read(copy).is_ok_and(|earlier| earlier == bytes))?;
        files::write(&copy, Kind::State, &bytes).ok().map(|()| copy)
    }

    pub fn write(&self, file: &Path) -> io::Result<()> {
        file.parent().map(|folder| STORE.make_folder(folder)).transpose()?;
        let stored = Stored { format_version: FORMAT_VERSION, preferences: self };
        STORE.claim(file, Kind::State)?.write(&serde_json::to_vec_pretty(&stored)?)
    }

    /// Notes the window's size, unless that is only the screen's.
    pub fn note_window(&mut self, ctx: &egui::Context) {
        let (maximised, fullscreen) =
            ctx.input(|input| (input.viewport().maximized, input.viewport().fullscreen));
        if fullscreen == Some(true) {
            return;
        }
        self.is_maximised = maximised == Some(true);
        if !self.is_maximised {
            let size = (ctx.viewport_rect().size() * ctx.zoom_factor()).round();
            self.window_size = Some([size.x as u16, size.y as u16]);
        }
    }

    pub fn add_recent(&mut self, path: &Path) {
        // JSON cannot hold a name that is not Unicode.
        let Some(path) = Some(STORE.absolute(path)).filter(|path| path.to_str().is_some()) else {
            return;
        };
        self.recent_files.retain(|other| *other != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MOST_RECENT);
    }
}
