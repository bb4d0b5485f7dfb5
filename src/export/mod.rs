//! Figures as files: SVG first, and from that PNG, PDF and animated GIF. No display or GPU is needed.

mod animation;
mod drawing;
mod render;
mod style;
mod svg;

use std::path::{Path, PathBuf};

pub use drawing::Drawing;
pub use render::{pdf, pixels, png};
pub use style::{Background, PageSize, Style};

use crate::files;
use crate::report::Snapshot;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the file's name must end in .svg, .png, .pdf or .gif")]
    UnknownFormat,
    #[error(
        "This figure has no playback to animate. Export it as .svg, .png or .pdf, without %d in the name."
    )]
    NoPlayback,
    #[error("The figure could not be rendered: {0}.")]
    Render(String),
    #[error("Cannot write {}: {}.", .0.display(), .1.kind())]
    Write(PathBuf, std::io::Error),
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

    pub fn of(path: &Path) -> Result<Self, Error> {
        let matches =
            |format: &Self| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(format.extension()));
        [Self::Svg, Self::Png, Self::Pdf, Self::Gif].into_iter().find(matches).ok_or(Error::UnknownFormat)
    }
}

/// Writes a figure in the format that the file's name asks for. `%d` there asks for numbered frames.
pub fn to_file(snapshot: &Snapshot, caption: &str, style: Style, path: &Path) -> Result<(), Error> {
    let format = Format::of(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if !name.contains("%d") || format == Format::Gif {
        return write(path, &encode(snapshot, caption, style, format)?);
    }
    for (number, frame) in animation::frames(snapshot)?.enumerate() {
        let numbered = path.with_file_name(name.replace("%d", &format!("{number:03}")));
        write(&numbered, &encode(&frame, caption, style, format)?)?;
    }
    Ok(())
}

pub fn encode(snapshot: &Snapshot, caption: &str, style: Style, format: Format) -> Result<Vec<u8>, Error> {
    let drawing = || Drawing::of(snapshot, caption, style);
    match format {
        Format::Svg => Ok(drawing().svg().into_bytes()),
        Format::Png => png(&drawing(), style.scale.unwrap_or(Style::PNG_SCALE)),
        Format::Pdf => pdf([drawing()]),
        Format::Gif => animation::gif(snapshot, caption, style),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    files::write_atomically(path, bytes).map_err(|error| Error::Write(path.to_owned(), error))
}
