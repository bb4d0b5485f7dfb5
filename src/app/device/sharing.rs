//! Handing a report on, as Markdown or as an HTML file.

use egui::Ui;

use crate::app::background::Task;
use crate::app::path_field::{PathField, Purpose};
use crate::app::{Message, ViewContext, controls};
use crate::export;
use crate::files::{self, Kind};
use crate::report::{Content, Snapshot, device};

#[derive(Default)]
pub struct Sharing {
    /// Shown while the HTML report's file is being chosen.
    report_file: Option<PathField>,
    saving: Task<Message>,
}

impl Sharing {
    pub fn update(&mut self, cx: &mut ViewContext<'_>) {
        if let Some(message) = self.saving.poll() {
            self.report_file.take_if(|_| matches!(message, Message::Note(_)));
            cx.send(message);
        }
    }

    pub fn controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>, snapshot: &Snapshot) {
        controls::section(ui, "Hand it on");
        // A comparison is about its hosts' names, which Markdown promises to leave out.
        if !matches!(snapshot.content, Content::Compare(_))
            && ui
                .button("Copy as Markdown")
                .on_hover_text("For a bug report. It leaves out the host's name.")
                .clicked()
        {
            cx.egui.copy_text(markdown(snapshot).unwrap_or_default());
            cx.send(Message::Note("The report is on the clipboard, as Markdown.".to_owned()));
        }
        if ui.button("HTML report…").clicked() {
            self.report_file = self.report_file.is_none().then(PathField::default);
            self.report_file.iter_mut().for_each(|field| field.set(file_name(snapshot).as_ref()));
        }
        let Some(field) = &mut self.report_file else { return };
        let is_entered = field.show(ui, Purpose::Save, &["html"]);
        let path = field.path();
        let is_new = !files::STORE.exists(&path);
        if ui.button(if is_new { "Save the report" } else { "Replace the file" }).clicked()
            || (is_entered && is_new)
        {
            let snapshot = snapshot.clone();
            self.saving.start(cx.egui, move || {
                let html = export::report_html(&snapshot).unwrap_or_default();
                match files::write(&path, Kind::Html, html.as_bytes()) {
                    Ok(()) => Message::Note(format!("Saved {}.", path.display())),
                    Err(error) => Message::Problem(error.to_string()),
                }
            });
        }
    }
}

fn markdown(Snapshot { source, content }: &Snapshot) -> Option<String> {
    match content {
        Content::Device(report) => Some(device::markdown(report, source)),
        other => Some(device::sheet_markdown(&device::sheet_of(other)?, source)),
    }
}

fn file_name(snapshot: &Snapshot) -> &'static str {
    match snapshot.content {
        Content::Hierarchy(_) => "gpu-hierarchy.html",
        Content::Memtest(_) => "gpu-memtest.html",
        Content::Compare(_) => "gpu-comparison.html",
        _ => "gpu-check.html",
    }
}
