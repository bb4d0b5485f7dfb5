//! Starting a trace from the window, on this machine or on the one that is the source.

use egui::{Button, RichText, TextEdit, Ui, vec2};

use crate::app::{ViewContext, controls};
use crate::backend::{DeviceChoice, SimProfile};
use crate::figure::fonts;
use crate::figure::theme::palette;
use crate::labs::transfers::Measure;
use crate::platform::IN_BROWSER;
use crate::report::text;
use crate::trace::{Record, Trace};
use crate::worker::{Target, Ticket, Worker};

const MOST_PRINTED_BYTES: usize = 4096;
const SHOWN_LINES: usize = 6;

#[derive(Default)]
pub struct Recorder {
    command: String,
    folder: String,
    keeps_bytes: bool,
    /// Each has a worker of its own, so that the other tabs go on working.
    running: Option<(Ticket<Record>, Worker)>,
    /// The card's curves, for the trace that has just been recorded.
    measuring: Option<(Ticket<Measure>, Worker, Trace)>,
    /// The end of the program's output.
    printed: Vec<u8>,
    problem: Option<String>,
}

impl Recorder {
    /// The trace, once it is there.
    pub fn poll(&mut self, cx: &ViewContext<'_>) -> Option<Trace> {
        if let Some((ticket, ..)) = &mut self.measuring {
            let result = ticket.poll()?;
            let (.., mut trace) = self.measuring.take()?;
            // The trace stands without them.
            if let Ok(results) = result {
                trace.set_curves(&results);
            }
            return Some(trace);
        }
        let (ticket, _) = self.running.as_mut()?;
        let result = ticket.poll();
        for piece in ticket.take_progress() {
            self.printed.extend(piece.bytes);
            cx.egui.request_repaint();
        }
        self.printed.drain(..self.printed.len().saturating_sub(MOST_PRINTED_BYTES));
        let result = result?;
        let (_, worker) = self.running.take()?;
        match result {
            // A run that recorded nothing does not replace the trace on screen.
            Ok(Trace { problem: Some(problem), .. }) => self.problem = Some(problem),
            Ok(trace) => {
                let Some((sweep, card)) = trace.sweep().zip(trace.cards.first()) else { return Some(trace) };
                let worker = worker
                    .sibling(Target { device: DeviceChoice::Card(card.ordinal), ..worker.target().clone() });
                self.measuring = Some((worker.submit(&sweep), worker, trace));
            }
            Err(failure) => self.problem = Some(failure.to_string()),
        }
        None
    }

    fn start(&mut self, cx: &ViewContext<'_>) {
        self.printed.clear();
        self.problem = None;
        let Some(command) = shlex::split(&self.command) else {
            self.problem = Some("The command has a quote that is not closed.".to_owned());
            return;
        };
        let job = Record { command, folder: self.folder.trim().to_owned(), keeps_bytes: self.keeps_bytes };
        let device = DeviceChoice::Simulator(SimProfile::default());
        let worker = cx.worker.sibling(Target { device, ..cx.worker.target().clone() });
        self.running = Some((worker.submit(&job), worker));
    }

    pub fn controls(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        let host = cx.worker.target().remote.as_ref().map(|remote| format!(" on {}", remote.host));
        controls::section(ui, &format!("Trace a program{}", host.unwrap_or_default()));
        if IN_BROWSER {
            return controls::hint(ui, "That takes a card, and the desktop app.");
        }
        let width = ui.available_width();
        for (text, name, hint) in [
            (&mut self.command, "Command", "python train.py"),
            (&mut self.folder, "Folder to run in", "Folder to run in"),
        ] {
            let field =
                TextEdit::singleline(text).hint_text(hint).font(fonts::mono(12.0)).margin(5).char_limit(4096);
            ui.add(field.desired_width(width)).accessible_name(name);
        }
        controls::checkbox(ui, &mut self.keeps_bytes, "Keep the buffers' bytes")
            .on_hover_text("Waits after each copy and launch. The trace then holds the program's data.");
        if self.measuring.is_some() {
            controls::hint(ui, "Measuring the card's copy speeds…");
        } else if let Some((ticket, _)) = &self.running {
            let words = (egui::Atom::grow(), "Stop, and show the trace", egui::Atom::grow());
            if ui.add(Button::new(words).min_size(vec2(width, 28.0))).clicked() {
                ticket.cancel();
            }
        } else if ui
            .add_enabled_ui(!self.command.trim().is_empty(), |ui| controls::primary(ui, "Record"))
            .inner
            .clicked()
        {
            self.start(cx);
        }
        if let Some(problem) = &self.problem {
            controls::problem(ui, problem);
        }
        let printed = String::from_utf8_lossy(&self.printed);
        let lines: Vec<&str> = printed.split(['\n', '\r']).filter(|line| !line.is_empty()).collect();
        for line in &lines[lines.len().saturating_sub(SHOWN_LINES)..] {
            let line = RichText::new(text::one_line(line)).font(fonts::mono(11.0)).color(palette(ui).muted);
            ui.add(egui::Label::new(line).truncate());
        }
    }
}
