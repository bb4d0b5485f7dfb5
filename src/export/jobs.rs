//! The slow parts of exporting as jobs, so that a page can hand them to a Web Worker.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::ColorImage;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Boxes, Drawing, Error, Progress, Style};
use crate::figure::page::PageNumber;
use crate::labs::{Context, Job, LabError, Order, Outcome, list_jobs};
use crate::report::Scene;

/// A job that needs no backend, so that the desktop can run it on a thread.
pub trait ExportJob: Job {
    fn export(self, progress: Progress<'_>) -> Result<Self::Output, Error>;
}

/// One scene's pixels.
#[derive(Serialize, Deserialize)]
pub struct Render {
    pub scene: Scene,
    pub number: Option<PageNumber>,
    pub style: Style,
    pub scale: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Pixels {
    size: [usize; 2],
    premultiplied: ByteBuf,
    pub warning: Option<String>,
}

impl From<Pixels> for ColorImage {
    fn from(pixels: Pixels) -> Self {
        Self::from_rgba_premultiplied(pixels.size, &pixels.premultiplied)
    }
}

impl ExportJob for Render {
    fn export(self, _: Progress<'_>) -> Result<Pixels, Error> {
        let drawing = Drawing::of_scene(&self.scene, self.number, self.style);
        let mut boxes = Boxes::default();
        let image = super::pixels(&drawing, self.scale, &mut boxes)?;
        let premultiplied =
            image.pixels().iter().flat_map(egui::Color32::to_array).collect::<Vec<_>>().into();
        Ok(Pixels { size: image.resolution(), premultiplied, warning: boxes.warning() })
    }
}

/// [`super::scenes_to_file`].
#[derive(Serialize, Deserialize)]
pub struct Write {
    pub scenes: Arc<[Scene]>,
    pub style: Style,
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Written {
    pub path: PathBuf,
    pub warning: Option<String>,
}

impl ExportJob for Write {
    fn export(self, progress: Progress<'_>) -> Result<Written, Error> {
        let warning = super::scenes_to_file(&self.scenes, self.style, &self.path, progress)?;
        Ok(Written { path: self.path, warning })
    }
}

impl From<Error> for LabError {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled => Self::Cancelled,
            other => Self::Refused(other.to_string()),
        }
    }
}

macro_rules! job {
    ($job:ident $name:literal $output:ty) => {
        impl Job for $job {
            const NAME: &'static str = $name;
            const ORDER: Order = Order::InTurn;
            /// One large picture gives no sign of life.
            const PATIENCE: Duration = Duration::from_mins(3);
            type State = ();
            type Progress = ();
            type Output = $output;

            fn run(self, (): &mut (), cx: &mut Context<'_, ()>) -> Outcome<$output> {
                Ok(self.export(&mut |done| {
                    cx.advance(done);
                    !cx.is_cancelled()
                })?)
            }
        }
    };
}

job!(Render "export.render" Pixels);
job!(Write "export.write" Written);

list_jobs! {
    None => [Render, Write],
}
