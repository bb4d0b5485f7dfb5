//! Figures as files: SVG first, and from that PNG, PDF and animated GIF. No display or GPU is needed.

mod animation;
mod check_report;
mod drawing;
mod render;
mod style;
mod svg;

use std::path::{Path, PathBuf};

pub use check_report::{check_html, report_html};
pub use drawing::Drawing;
pub use render::{pdf, pixels, png};
pub use style::{Background, PageSize, Style};

use crate::files::{self, Kind};
use crate::report::{Scene, Snapshot};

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

/// Writes a figure in the format that the file's name asks for. `%d` there asks for numbered frames.
pub fn to_file(snapshot: &Snapshot, caption: &str, style: Style, path: &Path) -> Result<(), Error> {
    let format = Format::of(path)?;
    if !is_numbered(path) || format == Format::Gif {
        return write(path, &encode(snapshot, caption, style, format)?);
    }
    let mut frames = animation::frames(snapshot)?.enumerate();
    frames.try_for_each(|(number, frame)| {
        write(&numbered(path, number), &encode(&frame, caption, style, format)?)
    })
}

/// Writes scenes as the pages of one PDF, or as a file each when the name has `%d`.
pub fn scenes_to_file(scenes: &[Scene], style: Style, path: &Path) -> Result<(), Error> {
    match (scenes, Format::of(path)?) {
        ([only], _) => to_file(&only.snapshot, &only.caption, style, path),
        (_, format) if is_numbered(path) => (1..).zip(scenes).try_for_each(|(number, scene)| {
            write(&numbered(path, number), &encode(&scene.snapshot, &scene.caption, style, format)?)
        }),
        (_, Format::Pdf) => {
            write(path, &pdf(scenes.iter().map(|scene| Drawing::of(&scene.snapshot, &scene.caption, style)))?)
        }
        _ => Err(Error::SeveralScenes),
    }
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

pub fn encode(snapshot: &Snapshot, caption: &str, style: Style, format: Format) -> Result<Vec<u8>, Error> {
    let drawing = || Drawing::of(snapshot, caption, style);
    match format {
        Format::Svg => Ok(drawing().svg().into_bytes()),
        Format::Png => png(&drawing(), style.scale_for(format)),
        Format::Pdf => pdf([drawing()]),
        Format::Gif => animation::gif(snapshot, caption, style),
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    Ok(files::write(path, Format::of(path)?.kind(), bytes)?)
}
