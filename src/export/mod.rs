//! Figures as files: SVG first, and from that PNG, PDF and animated GIF. No display or GPU is needed.

mod animation;
mod check_report;
mod drawing;
mod gif_frames;
pub mod jobs;
mod other_scripts;
mod png_file;
mod render;
mod strips;
mod style;
mod svg;

use std::path::{Path, PathBuf};

pub use check_report::{check_html, report_html};
pub use drawing::Drawing;
pub use other_scripts::Boxes;
pub use render::{pdf, pixels, png};
pub use style::{Background, PageSize, Style};

use crate::figure::cuts;
use crate::figure::page::PageNumber;
use crate::files::{self, Kind};
use crate::report::Scene;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The file's name must end in .svg, .png, .pdf or .gif.")]
    UnknownFormat,
    #[error(
        "This figure has no playback to animate. Export it as .svg, .png or .pdf, without %d in the name."
    )]
    NoPlayback,
    #[error("Several scenes need a .pdf, or %d in the name for one file each.")]
    SeveralScenes,
    #[error("The export was cancelled.")]
    Cancelled,
    #[error("The figure could not be rendered: {0}.")]
    Render(String),
    #[error(transparent)]
    Write(#[from] files::WriteError),
}

impl Error {
    fn render(cause: impl std::fmt::Display) -> Self {
        Self::Render(cause.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Pdf,
    Gif,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Gif => "gif",
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Svg => Kind::Svg,
            Self::Png => Kind::Png,
            Self::Pdf => Kind::Pdf,
            Self::Gif => Kind::Gif,
        }
    }

    pub fn of(path: &Path) -> Result<Self, Error> {
        let matches =
            |format: &Self| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(format.extension()));
        [Self::Svg, Self::Png, Self::Pdf, Self::Gif].into_iter().find(matches).ok_or(Error::UnknownFormat)
    }
}

/// It is told the share of the work that is done, from 0 to 1, and gives whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(f32) -> bool;

/// Passes on `items`, and tells `progress` before each.
fn watched<'a, T>(
    items: impl ExactSizeIterator<Item = T> + 'a,
    progress: Progress<'a>,
) -> impl Iterator<Item = Result<T, Error>> + 'a {
    let count = items.len() as f32;
    items
        .enumerate()
        .map(move |(index, item)| progress(index as f32 / count).then_some(item).ok_or(Error::Cancelled))
}

/// Writes in the format that the file's name asks for. Several scenes are the pages of one PDF.
/// `%d` in the name asks for a file for each scene, or for each frame of a lone scene's playback.
/// Gives what the user should be warned of.
pub fn scenes_to_file(
    scenes: &[Scene],
    style: Style,
    path: &Path,
    progress: Progress<'_>,
) -> Result<Option<String>, Error> {
    let format = Format::of(path)?;
    let mut boxes = Boxes::default();
    let page_number = |index: usize| PageNumber::of(index, scenes.len());
    let mut last_number = None;
    let mut write_numbered = |number: usize, bytes: &[u8]| {
        last_number = Some(number);
        write(&numbered(path, number), bytes)
    };
    let written = match (scenes, format) {
        ([only], Format::Gif) => write(path, &animation::gif(only, style, progress, &mut boxes)?),
        ([only], _) if is_numbered(path) => watched(animation::frames(only)?.enumerate(), progress)
            .try_for_each(|item| {
                let (index, frame) = item?;
                write_numbered(index, &encode(&frame, None, style, format, &mut boxes)?)
            }),
        _ if is_numbered(path) => watched(scenes.iter().enumerate(), progress).try_for_each(|item| {
            let (index, scene) = item?;
            write_numbered(index + 1, &encode(scene, page_number(index), style, format, &mut boxes)?)
        }),
        ([only], _) => write(path, &encode(only, None, style, format, &mut boxes)?),
        (_, Format::Pdf) => {
            let page = |(index, scene)| Drawing::of_scene(scene, page_number(index), style);
            let pages = watched(scenes.iter().enumerate(), progress).map(|item| item.map(page));
            write(path, &pdf(pages, &mut boxes)?)
        }
        _ => Err(Error::SeveralScenes),
    };
    written?;
    let next = last_number.map(|last| numbered(path, last + 1)).filter(|next| files::STORE.exists(next));
    let left_over =
        next.map(|next| format!("{} and any after it are left from an earlier export.", file_name(&next)));
    Ok([left_over, boxes.warning()].into_iter().flatten().reduce(|one, other| format!("{one} {other}")))
}

/// A sentence for each of `scenes` whose own words do not all fit its page.
pub fn cut_words(scenes: &[Scene], style: Style) -> Vec<String> {
    let mut warnings = Vec::new();
    let has_words =
        |scene: &Scene| !scene.title.is_empty() || !scene.caption.is_empty() || scene.text_slide().is_some();
    if scenes.iter().any(has_words) {
        // Text can be measured only inside a drawing.
        Drawing::new(String::new(), style, |ui| warnings = cuts::warnings(ui, scenes, style.page.points()));
    }
    warnings
}

/// Whether this name asks for a lone scene's playback.
pub fn is_animation(path: &Path) -> bool {
    is_numbered(path) || matches!(Format::of(path), Ok(Format::Gif))
}

/// Whether [`scenes_to_file`] can write more than one scene under this name.
pub fn holds_several(path: &Path) -> bool {
    is_numbered(path) || matches!(Format::of(path), Ok(Format::Pdf))
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

fn is_numbered(path: &Path) -> bool {
    file_name(path).contains("%d")
}

fn numbered(path: &Path, number: usize) -> PathBuf {
    path.with_file_name(file_name(path).replace("%d", &format!("{number:03}")))
}

fn encode(
    scene: &Scene,
    number: Option<PageNumber>,
    style: Style,
    format: Format,
    boxes: &mut Boxes,
) -> Result<Vec<u8>, Error> {
    let drawing = || Drawing::of_scene(scene, number, style);
    match format {
        Format::Svg => Ok(drawing().svg().into_bytes()),
        Format::Png => png(&drawing(), style.scale_for(format), boxes),
        Format::Pdf => pdf([Ok(drawing())], boxes),
        Format::Gif => animation::gif(scene, style, &mut |_| true, boxes),
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    Ok(files::write(path, Format::of(path)?.kind(), bytes)?)
}
