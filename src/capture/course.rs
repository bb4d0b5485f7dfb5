//! The bundled course: four decks, each an outline in `assets/course/` and a capture of its pictures.
//!
//! The outline has all the words, so they can change with no card. `docs/course.md` gives its form.
//! `scripts/record_course.py` runs its commands, and captions each picture with the command that made it.

use std::task::Poll;

use super::{Capture, Problem};
use crate::platform::{Asset, bundled};
use crate::program::exercise::Exercise;
use crate::report::{Content, Scene};

#[derive(Debug)]
pub struct CourseDeck {
    pub name: &'static str,
    pub outline: &'static str,
    pub pictures: Asset,
}

macro_rules! deck {
    ($name:literal) => {
        CourseDeck {
            name: $name,
            outline: include_str!(concat!("../../assets/course/", $name, ".md")),
            pictures: bundled!(concat!("course/", $name, ".loupe")),
        }
    };
}

pub static DECKS: [CourseDeck; 4] = [deck!("spaces"), deck!("pitch"), deck!("warps"), deck!("transfers")];

/// One slide of an outline.
#[derive(Default)]
struct Slide<'a> {
    title: &'a str,
    command: Option<&'a str>,
    caption: &'a str,
    shows_code: bool,
    /// A text slide's text, or an exercise's task.
    text: Vec<&'a str>,
    /// `None` until they begin.
    notes: Option<Vec<&'a str>>,
}

impl CourseDeck {
    /// That of its first slide.
    pub fn title(&self) -> &'static str {
        self.outline.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// In a browser, its pictures must have come first.
    pub fn scenes(&self) -> Result<Vec<Scene>, Problem> {
        let Poll::Ready(Ok(bytes)) = self.pictures.poll(|| {}) else { return Err(Problem::Truncated) };
        let pictures = Capture::read(bytes)?.scenes;
        slides(self.outline).iter().map(|slide| slide.scene(&pictures)).collect()
    }
}

fn slides(outline: &str) -> Vec<Slide<'_>> {
    let mut slides: Vec<Slide<'_>> = Vec::new();
    for line in outline.lines() {
        if let Some(title) = line.strip_prefix("##") {
            slides.push(Slide { title: title.trim(), ..Slide::default() });
            continue;
        }
        let Some(slide) = slides.last_mut() else { continue };
        if let Some(notes) = &mut slide.notes {
            notes.push(line);
        } else if let Some(command) = line.strip_prefix("$ memloupe ") {
            slide.command = Some(command);
        } else if let Some(caption) = line.strip_prefix("Caption: ") {
            slide.caption = caption;
        } else if line == "With the CUDA lines." {
            slide.shows_code = true;
        } else if line == "Notes:" {
            slide.notes = Some(Vec::new());
        } else {
            slide.text.push(line);
        }
    }
    slides
}

/// Joins the lines of each paragraph.
fn unwrapped(lines: &[&str]) -> String {
    let paragraphs = lines.split(|line| line.is_empty()).filter(|paragraph| !paragraph.is_empty());
    paragraphs.map(|paragraph| paragraph.join(" ")).collect::<Vec<_>>().join("\n\n")
}

impl Slide<'_> {
    fn scene(&self, pictures: &[Scene]) -> Result<Scene, Problem> {
        let mut scene = match self.command {
            None => Scene::of_text("", self.text.join("\n").trim_matches('\n')),
            Some(command) => {
                let recorded = pictures.iter().find(|picture| picture.caption == command);
                recorded.ok_or(Problem::Damaged("a picture of its outline was not recorded"))?.clone()
            }
        };
        if let Content::Program(report) = &mut scene.snapshot.content
            && let Some(shown) = &mut report.exercise
        {
            shown.exercise.task = unwrapped(&self.text);
            shown.exercise.sizes = Exercise::sizes_of(&report.run);
        }
        Ok(Scene {
            title: self.title.to_owned(),
            caption: self.caption.to_owned(),
            notes: unwrapped(self.notes.as_deref().unwrap_or_default()),
            shows_code: self.shows_code,
            ..scene
        })
    }
}
