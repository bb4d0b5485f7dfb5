//! The slides of a talk: a picture or some text, with the speaker's own words.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Content, Heading, Report, Snapshot, Source, SourceKind};

/// One slide of a talk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scene {
    /// It stands over the picture's own headline. Empty leaves that as the title.
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub caption: String,
    /// For the speaker. They are drawn only on request.
    #[serde(default)]
    pub notes: String,
    /// Whether the slide includes its [`CudaLines`].
    #[serde(default)]
    pub shows_code: bool,
    pub snapshot: Snapshot,
}

impl Scene {
    /// With none of the speaker's words.
    pub fn of(snapshot: Snapshot) -> Self {
        Self {
            title: String::new(),
            caption: String::new(),
            notes: String::new(),
            shows_code: false,
            snapshot,
        }
    }

    pub fn of_text(title: &str, text: &str) -> Self {
        Self { title: title.to_owned(), ..Self::of(TextSlide::snapshot(text)) }
    }

    /// Its own title, or else its picture's headline.
    pub fn shown_title(&self) -> String {
        self.title_over(&self.snapshot)
    }

    /// The same, for a copy of its picture that has been made fit to share.
    pub fn title_over(&self, picture: &Snapshot) -> String {
        if self.title.trim().is_empty() {
            picture.content.report().heading().title
        } else {
            self.title.clone()
        }
    }

    /// Its picture's document, with the speaker's words.
    pub fn json(&self) -> Value {
        let mut document = self.snapshot.json();
        document["title"] = self.shown_title().into();
        document["caption"] = self.caption.as_str().into();
        document["speaker_notes"] = self.notes.as_str().into();
        document
    }

    /// Shows or hides the CUDA lines of all `scenes`. In a deck, no whole program takes a picture's place by this.
    pub fn set_code_shown(scenes: &mut [Self], is_shown: bool) {
        let is_alone = scenes.len() == 1;
        for scene in scenes.iter_mut().filter(|scene| is_alone || scene.has_excerpt()) {
            scene.shows_code = is_shown;
        }
    }

    /// Whether it has CUDA lines that go under its picture.
    pub fn has_excerpt(&self) -> bool {
        self.snapshot.content.report().cuda_lines().is_some_and(|code| code.program_name.is_none())
    }

    pub fn is_exercise(&self) -> bool {
        matches!(&self.snapshot.content, Content::Program(report) if report.exercise.is_some())
    }

    pub fn text_slide(&self) -> Option<&TextSlide> {
        if let Content::Text(slide) = &self.snapshot.content { Some(slide) } else { None }
    }
}

/// The few lines of CUDA that do what a picture shows, or the whole of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CudaLines {
    pub text: String,
    /// Lines that contain this are marked as the mistake.
    pub mistake: Option<&'static str>,
    /// Set for a whole program, which takes the picture's place.
    pub program_name: Option<String>,
}

impl CudaLines {
    /// `None` when there are no lines.
    pub fn excerpt(text: String, mistake: Option<&'static str>) -> Option<Self> {
        (!text.is_empty()).then_some(Self { text, mistake, program_name: None })
    }
}

/// A slide with no picture. Its title is its scene's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextSlide {
    pub text: String,
}

/// One line of a [`TextSlide`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextLine<'a> {
    Blank,
    Prose(&'a str),
    /// It starts with `- ` or `* `.
    Bullet(&'a str),
    /// It starts with four spaces or a tab.
    Code(&'a str),
}

impl TextSlide {
    /// Words come from no card, so its source names none.
    pub fn snapshot(text: &str) -> Snapshot {
        let source = Source { kind: SourceKind::Recorded, device: String::new(), date: None };
        Snapshot::new(source, Self { text: text.to_owned() })
    }

    pub fn lines(&self) -> impl Iterator<Item = TextLine<'_>> {
        self.text.trim_end().lines().skip_while(|line| line.trim().is_empty()).map(|line| {
            let after = |marks: [&str; 2]| marks.into_iter().find_map(|mark| line.strip_prefix(mark));
            match (after(["    ", "\t"]), after(["- ", "* "])) {
                _ if line.trim().is_empty() => TextLine::Blank,
                (Some(code), _) => TextLine::Code(code),
                (_, Some(point)) => TextLine::Bullet(point.trim()),
                (None, None) => TextLine::Prose(line.trim()),
            }
        })
    }
}

impl Report for TextSlide {
    fn heading(&self) -> Heading {
        Heading::new("Untitled slide", "")
    }

    fn text(&self) -> String {
        self.text.clone()
    }

    fn json(&self) -> Value {
        json!({ "text": self.text })
    }
}
