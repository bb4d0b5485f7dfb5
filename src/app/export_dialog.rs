//! The Export dialog: a preview of the file, its options and its name.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use egui::{Button, Id, Modal, Ui, vec2};

use super::export_preview::Preview;
use super::exporting::{self, Exporting};
use super::path_field::{FILE_EXISTS, PathField, Purpose};
use super::{Message, controls};
use crate::export::jobs::{Render, Write, Written};
use crate::export::{self, Background, Format, PageSize, Style};
use crate::files::STORE;
use crate::labs::LabError;
use crate::program::Film;
use crate::report::Scene;
use crate::worker::{Ticket, Worker};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Output {
    #[default]
    Svg,
    Pdf,
    Png,
    Gif,
    Frames,
}

impl Output {
    fn extensions(self) -> &'static [&'static str; 1] {
        match self {
            Self::Svg => &["svg"],
            Self::Pdf => &["pdf"],
            Self::Png | Self::Frames => &["png"],
            Self::Gif => &["gif"],
        }
    }
}

#[derive(Default)]
pub struct ExportDialog {
    pub style: Style,
    /// What is being exported while the dialog is open: one picture, or a deck.
    scenes: Option<Arc<[Scene]>>,
    output: Output,
    file: PathField,
    preview: Preview,
    /// A program's moments, on their way from the worker, and the file that they are for.
    filming: Option<(Ticket<Film>, PathBuf)>,
    writing: Exporting<Write>,
    progress: Arc<Progress>,
    copying: Exporting<Render>,
    problem: Option<String>,
}

/// What the dialog and the writing tell each other.
#[derive(Default)]
struct Progress {
    percent: AtomicU32,
    is_cancelled: AtomicBool,
}

fn can_play(scene: &Scene) -> bool {
    scene.snapshot.content.report().playback().is_some() || scene.snapshot.film().is_some()
}

impl ExportDialog {
    pub fn open(&mut self, name: &str, scenes: Vec<Scene>) {
        let Some(first) = scenes.first() else { return };
        if scenes.len() > 1 {
            self.output = Output::Pdf;
        } else if matches!(self.output, Output::Gif | Output::Frames) && !can_play(first) {
            self.output = Output::Svg;
        }
        let last = self.file.path();
        let folder = last.parent().map_or_else(|| STORE.current_folder(), PathBuf::from);
        self.file.set(&folder.join(format!("{name}.{}", self.output.extensions()[0])));
        self.match_name_to_output();
        self.file.focus();
        // Notes are the speaker's own, and go into a file only when asked for each time.
        self.style.with_notes = false;
        self.scenes = Some(scenes.into());
        self.preview = Preview::default();
        self.problem = None;
    }

    /// Puts the picture on the clipboard as an image.
    pub fn copy(&mut self, ctx: &egui::Context, scene: Scene) {
        let style = Style { with_notes: false, ..self.style };
        let job = Render { scene, number: None, style, scale: style.scale_for(Format::Png) };
        exporting::start(&mut self.copying, ctx, job, |_| true);
    }

    pub fn show(&mut self, ctx: &egui::Context, worker: &Worker, messages: &mut Vec<Message>) {
        self.write_when_filmed(ctx);
        match self.copying.poll() {
            Some(Ok(mut image)) => {
                messages.extend(image.warning.take().map(Message::Problem));
                ctx.copy_image(image.into());
                messages.push(Message::Note("The figure is on the clipboard.".to_owned()));
            }
            Some(Err(error)) => messages.push(Message::Problem(error.to_string())),
            None => {}
        }
        match self.writing.poll() {
            Some(Ok(Written { path, warning })) => {
                messages.extend(warning.map(Message::Problem));
                messages.push(Message::Note(format!("Exported {}", path.display())));
                self.scenes = None;
            }
            Some(Err(LabError::Cancelled)) | None => {}
            Some(Err(error)) if self.scenes.is_some() => self.problem = Some(error.to_string()),
            Some(Err(error)) => messages.push(Message::Problem(error.to_string())),
        }
        let Some(scenes) = self.scenes.clone() else { return };
        let modal = Modal::new(Id::unique("export")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
            ui.set_width(820.0);
            ui.heading(if scenes.len() > 1 {
                format!("Export {} scenes", scenes.len())
            } else {
                "Export the figure".to_owned()
            });
            ui.add_space(4.0);
            ui.horizontal_top(|ui| {
                self.preview.show(ui, &scenes, self.style);
                ui.add_space(10.0);
                ui.vertical(|ui| self.options(ui, &scenes));
            });
            ui.add_space(8.0);
            self.preview.warn_of_cuts(ui, &scenes, self.style.page);
            self.destination(ui, &scenes, worker);
        });
        if modal.should_close() {
            self.scenes = None;
            self.filming = None;
        }
    }

    fn start(&mut self, ctx: &egui::Context, scenes: &Arc<[Scene]>, worker: &Worker, path: PathBuf) {
        self.problem = None;
        self.progress = Arc::default();
        match &scenes[..] {
            [only]
                if export::is_animation(&path)
                    && let Some(film) = only.snapshot.film() =>
            {
                self.filming = Some((worker.submit(&film), path));
            }
            _ => self.write(ctx, Arc::clone(scenes), path),
        }
    }

    fn write_when_filmed(&mut self, ctx: &egui::Context) {
        let Some(answer) = self.filming.as_mut().and_then(|(ticket, _)| ticket.poll()) else { return };
        let scene = self.scenes.as_ref().and_then(|scenes| scenes.first()).cloned();
        let Some(((_, path), mut scene)) = self.filming.take().zip(scene) else { return };
        match answer {
            Ok(reel) => {
                scene.snapshot.load_reel(reel);
                self.write(ctx, Arc::new([scene]), path);
            }
            Err(failure) => self.problem = Some(failure.to_string()),
        }
    }

    fn write(&mut self, ctx: &egui::Context, scenes: Arc<[Scene]>, path: PathBuf) {
        let style = self.style;
        let progress = Arc::clone(&self.progress);
        let window = ctx.clone();
        exporting::start(&mut self.writing, ctx, Write { scenes, style, path }, move |done| {
            let percent = (100.0 * done) as u32;
            if progress.percent.swap(percent, Ordering::Relaxed) != percent {
                window.request_repaint();
            }
            !progress.is_cancelled.load(Ordering::Relaxed)
        });
    }

    /// The CUDA lines and the notes, where the scenes have any.
    fn extras(&mut self, ui: &mut Ui, scenes: &[Scene]) {
        let words = match scenes {
            [only] if only.has_excerpt() => Some("The CUDA lines"),
            [only] => only.snapshot.content.report().cuda_lines().map(|_| "The whole source instead"),
            _ => scenes.iter().any(Scene::has_excerpt).then_some("CUDA lines on every page"),
        };
        let mut with_code = scenes.iter().filter(|scene| scenes.len() == 1 || scene.has_excerpt());
        let mut shows_code = with_code.all(|scene| scene.shows_code);
        if words.is_some_and(|words| controls::checkbox(ui, &mut shows_code, words).changed()) {
            let mut changed = scenes.to_vec();
            Scene::set_code_shown(&mut changed, shows_code);
            self.scenes = Some(changed.into());
            self.preview.renew();
        }
        if self.output == Output::Pdf && scenes.iter().any(|scene| !scene.notes.is_empty()) {
            controls::checkbox(ui, &mut self.style.with_notes, "Speaker notes under the slides");
        } else {
            self.style.with_notes = false;
        }
    }

    fn options(&mut self, ui: &mut Ui, scenes: &[Scene]) {
        let outputs = [
            (Output::Svg, "SVG"),
            (Output::Pdf, "PDF"),
            (Output::Png, "PNG"),
            (Output::Gif, "GIF"),
            (Output::Frames, "Frames"),
        ];
        let offered = match scenes {
            [only] if can_play(only) => &outputs[..],
            [_] => &outputs[..3],
            _ => &outputs[1..2],
        };
        if scenes.len() > 1 {
            self.preview.page_control(ui, scenes.len());
        }
        controls::section(ui, "Format");
        if controls::segmented(ui, &mut self.output, offered) {
            self.match_name_to_output();
        }
        controls::section(ui, "Shape");
        let pages = [(PageSize::Wide, "16:9"), (PageSize::Classic, "4:3"), (PageSize::Column, "Column")];
        controls::segmented(ui, &mut self.style.page, &pages);

        controls::section(ui, "Colours");
        let background = self.style.background;
        let mut is_dark = background.is_dark();
        let mut is_clear = background != background.opaque();
        controls::segmented(ui, &mut is_dark, &[(false, "Light"), (true, "Dark")]);
        ui.add_enabled_ui(self.output != Output::Gif, |ui| {
            controls::checkbox(ui, &mut is_clear, "Transparent background")
        });
        self.style.background = match (is_dark, is_clear) {
            (false, false) => Background::Light,
            (true, false) => Background::Dark,
            (false, true) => Background::Transparent,
            (true, true) => Background::TransparentDark,
        };

        self.extras(ui, scenes);
        if matches!(self.output, Output::Svg | Output::Pdf) {
            return;
        }
        let format = if self.output == Output::Gif { Format::Gif } else { Format::Png };
        let mut scale = self.style.scale_for(format);
        let pixels = self.style.page.points() * scale;
        controls::section(ui, &format!("Scale · {:.0} × {:.0} pixels", pixels.x, pixels.y));
        if controls::segmented(ui, &mut scale, &[(1.0, "1×"), (2.0, "2×"), (3.0, "3×"), (4.0, "4×")]) {
            self.style.scale = Some(scale);
        }
    }

    fn destination(&mut self, ui: &mut Ui, scenes: &Arc<[Scene]>, worker: &Worker) {
        let entered = self.file.show(ui, Purpose::Save, self.output.extensions());
        if let Some(problem) = &self.problem {
            controls::problem(ui, problem);
        }
        ui.add_space(4.0);
        let path = self.file.path();
        let is_idle = !self.writing.is_running() && self.filming.is_none();
        let exists = STORE.exists(&path);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
            let words = match (is_idle, exists) {
                (false, _) => "Writing…",
                (true, true) => "Replace the file",
                (true, false) => "Write the file",
            };
            if entered && exists {
                self.file.refuse(FILE_EXISTS);
            }
            if ui.add_enabled(is_idle, controls::accented(ui, words)).clicked()
                || (entered && is_idle && !exists)
            {
                self.start(ui.ctx(), scenes, worker, path);
            }
            if let [only] = &scenes[..]
                && ui.add_enabled(!self.copying.is_running(), Button::new("Copy to the clipboard")).clicked()
            {
                self.copy(ui.ctx(), only.clone());
            }
            if ui.button("Close").clicked() {
                ui.close();
            }
            if !is_idle {
                self.show_progress(ui);
            }
        });
    }

    /// Laid out from the right.
    fn show_progress(&mut self, ui: &mut Ui) {
        let percent = self.progress.percent.load(Ordering::Relaxed);
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), 26.0),
            egui::Layout::left_to_right(egui::Align::Center),
            |ui| {
                controls::progress(ui, "Progress of the export", percent as f32 / 100.0, 220.0);
                ui.label(format!("{percent} %"));
                if ui.button("Stop").clicked() {
                    self.filming = None;
                    self.progress.is_cancelled.store(true, Ordering::Relaxed);
                }
            },
        );
    }

    fn match_name_to_output(&mut self) {
        let path = self.file.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace("-%d", "");
        let number = if self.output == Output::Frames { "-%d" } else { "" };
        self.file.set(&path.with_file_name(format!("{stem}{number}.{}", self.output.extensions()[0])));
    }
}
