//! Earlier runs and other machines, kept to be drawn behind the results.

use egui::{Button, Label, Ui};

use crate::app::background::Task;
use crate::app::controls;
use crate::app::path_field::{PathField, Purpose};
use crate::files::STORE;
use crate::labs::transfers::{Experiment, Results};
use crate::report::transfers::{Overlay, recording};
use crate::report::{Source, SourceKind};
use crate::saved;

#[derive(Default)]
pub struct Overlays {
    /// Of every experiment.
    pub all: Vec<Overlay>,
    runs_kept: u32,
    /// Shown while a file is being chosen.
    file: Option<PathField>,
    reading: Task<Result<Vec<Overlay>, saved::Error>>,
    problem: Option<String>,
}

impl Overlays {
    /// Takes what has been read from a file. Gives whether there was anything.
    pub fn collect(&mut self) -> bool {
        match self.reading.poll() {
            Some(Ok(found)) => {
                self.all.extend(found);
                self.file = None;
                self.problem = None;
                true
            }
            Some(Err(error)) => {
                self.problem = Some(error.to_string());
                false
            }
            None => false,
        }
    }

    pub fn replace(&mut self, experiment: &Experiment, overlays: &[Overlay]) {
        self.all.retain(|overlay| overlay.results.experiment != experiment.name);
        self.all.extend_from_slice(overlays);
    }

    /// Gives whether the overlays changed.
    pub fn controls(
        &mut self,
        ui: &mut Ui,
        experiment: &Experiment,
        shown: Option<&(Source, Results)>,
    ) -> bool {
        controls::section(ui, "Overlay");
        let before = self.all.len();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.spacing_mut().button_padding.x = 7.0;
            let keep = ui.add_enabled(shown.is_some(), Button::new("This run"));
            let keep =
                keep.on_hover_text("Keep these results behind later ones, also those of another card.");
            if let Some((_, results)) = shown.filter(|_| keep.clicked()) {
                self.runs_kept += 1;
                self.all.push(Overlay { label: format!("Run {}", self.runs_kept), results: results.clone() });
            }
            let is_live = shown.is_some_and(|(source, _)| source.kind == SourceKind::Live);
            if is_live
                && ui.button("Recording").on_hover_text("The bundled results of another machine.").clicked()
            {
                self.all.push(Overlay { label: "Recording".into(), results: recording(experiment).1 });
            }
            if ui.button("File…").on_hover_text("Output of `bench --json`, or a capture.").clicked() {
                self.file = self.file.is_none().then(PathField::default);
                self.problem = None;
            }
        });
        self.file_field(ui);
        self.all.retain(|overlay| !is_removed(ui, overlay, experiment));
        self.all.len() != before
    }

    fn file_field(&mut self, ui: &mut Ui) {
        let Some(field) = &mut self.file else { return };
        let is_entered = field.show(ui, Purpose::Open, &["json", crate::capture::EXTENSION]);
        // `-` would read the window's standard input.
        let path = STORE.absolute(&field.path());
        if (ui.button("Add the file").clicked() || is_entered) && path.file_name().is_some() {
            self.reading.start(ui.ctx(), move || saved::overlays(&path));
        }
        if let Some(problem) = &self.problem {
            controls::problem(ui, problem);
        }
    }
}

/// Lists an overlay, with a button to remove it.
fn is_removed(ui: &mut Ui, overlay: &Overlay, experiment: &Experiment) -> bool {
    let results = &overlay.results;
    let label = &overlay.label;
    let words = if results.experiment == experiment.name {
        format!("{label} · {}", results.machine.card)
    } else {
        format!("{label} · for {}", results.experiment)
    };
    let row = ui.horizontal(|ui| {
        let is_clicked = controls::named(ui.small_button("✕"), &format!("Remove {label}")).clicked();
        ui.add(Label::new(words).truncate());
        is_clicked
    });
    row.inner
}
