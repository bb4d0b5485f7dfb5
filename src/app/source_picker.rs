//! Choosing a card or the simulator, on this machine or another.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui};

use super::{Message, controls};
use crate::backend::{DeviceChoice, SimProfile, Unavailable};
use crate::figure::theme::palette;
use crate::platform::IN_BROWSER;
use crate::report::Source;
use crate::worker::{Host, Remote, Status, Target, Worker};

type Cards = Result<Vec<String>, Unavailable>;

#[derive(Default)]
pub struct SourcePicker {
    /// As typed.
    pub host: String,
    pub program: String,
    /// The last list of cards, and whose it is. A worker on the simulator leaves the driver alone, so has none.
    cards: Option<(Option<Remote>, Cards)>,
}

impl SourcePicker {
    pub fn new(target: &Target) -> Self {
        let Some(remote) = &target.remote else { return Self::default() };
        Self { host: remote.host.to_string(), program: remote.program.clone(), cards: None }
    }

    pub fn show(&mut self, ui: &mut Ui, worker: &Worker, messages: &mut Vec<Message>) {
        let target = worker.target();
        let status = worker.status();
        if let Status::Ready(opened) = &status
            && let Some(cards) = &opened.cards
        {
            self.cards = Some((target.remote.clone(), cards.clone()));
        }
        self.cards.take_if(|(remote, _)| *remote != target.remote);

        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let menu_button = MenuButton::from_button(button(ui, target, &status)).config(config);
        let (response, _) = menu_button.ui(ui, |ui| {
            controls::menu_body(ui, 320.0);
            let room = ScrollArea::vertical().min_scrolled_height(ui.ctx().content_rect().height() - 80.0);
            // A menu's own layout would justify the sentences.
            room.show(ui, |ui| ui.vertical(|ui| self.choices(ui, target, &status, messages)));
        });
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Source"));
    }

    fn choices(&mut self, ui: &mut Ui, target: &Target, status: &Status, messages: &mut Vec<Message>) {
        let device = menu(ui, &target.device, status, self.cards.as_ref().map(|(_, cards)| cards));
        let elsewhere = if IN_BROWSER { None } else { self.machine(ui, target, status) };
        messages.extend(
            device.map(|device| Target { device, ..target.clone() }).or(elsewhere).map(Message::UseSource),
        );
    }

    /// Another machine to use, if one was chosen.
    fn machine(&mut self, ui: &mut Ui, target: &Target, status: &Status) -> Option<Target> {
        controls::section(ui, "Another machine, over ssh");
        let entered = field(ui, "Host", "user@host, or a name from ~/.ssh/config", &mut self.host)
            | field(ui, "Remote program", "memloupe's path there, if not on its PATH", &mut self.program);
        let host = self.host.trim().parse::<Host>();
        if host.is_err() && !self.host.trim().is_empty() {
            controls::problem(
                ui,
                "That is not a host name. Put ports and other options in your ssh configuration.",
            );
        }
        if target.remote.is_some() && *status == Status::Starting {
            controls::hint(ui, "If ssh needs a password, it asks in the terminal that started memloupe.");
        }
        let chosen = ui.horizontal(|ui| {
            let connects = ui.add_enabled(host.is_ok(), Button::new("Connect")).clicked() || entered;
            let returns = target.remote.is_some() && ui.button("Use this machine").clicked();
            let remote =
                host.ok().filter(|_| connects).map(|host| Remote::new(host, Some(self.program.trim())));
            (remote.is_some() || returns).then(|| Target {
                device: DeviceChoice::Auto,
                remote,
                ..target.clone()
            })
        });
        chosen.inner
    }
}

fn button(ui: &Ui, target: &Target, status: &Status) -> Button<'static> {
    let palette = palette(ui);
    let (colour, words) = match status {
        Status::Stopped => (palette.faint, "Choose a source".to_owned()),
        Status::Starting => (palette.faint, "Starting…".to_owned()),
        Status::Unavailable(_) => (palette.mistake, "Source unavailable".to_owned()),
        Status::Ready(opened) => {
            let source = Source::of(&opened.info);
            (
                palette.source(source.kind),
                if opened.info.is_simulator() { source.device } else { source.to_string() },
            )
        }
    };
    let words = target.remote.as_ref().map_or(words.clone(), |remote| format!("{} · {words}", remote.host));
    Button::new((RichText::new("●").size(9.0).color(colour), words, "▾")).corner_radius(14).truncate()
}

/// Gives whether Enter was pressed in it.
fn field(ui: &mut Ui, name: &str, hint: &str, text: &mut String) -> bool {
    let field = ui.add(TextEdit::singleline(text).hint_text(hint).margin(5).desired_width(f32::INFINITY));
    let field = field.accessible_name(name);
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

fn menu(ui: &mut Ui, asked: &DeviceChoice, status: &Status, cards: Option<&Cards>) -> Option<DeviceChoice> {
    let open = if let Status::Ready(opened) = status { Some(opened.info.index) } else { None };
    let mut choice = None;
    if let Status::Unavailable(reason) = status {
        controls::problem(ui, reason);
        if ui.button("Try again").clicked() {
            choice = Some(asked.clone());
        }
    }
    controls::section(ui, "Cards");
    if IN_BROWSER {
        controls::hint(ui, &Unavailable::Browser.to_string());
    } else if let Some(Ok(names)) = cards {
        for (index, name) in (0..).zip(names) {
            if controls::radio(ui, open == Some(Some(index)), &format!("{index} · {name}")).clicked() {
                choice = Some(DeviceChoice::Card(index));
                ui.close();
            }
        }
    } else {
        if let Some(Err(reason)) = cards {
            controls::hint(ui, &reason.to_string());
        }
        if ui.button("Look for cards").clicked() {
            choice = Some(DeviceChoice::Auto);
        }
    }

    controls::section(ui, "No card needed");
    let is_simulated = open == Some(None) || matches!(asked, DeviceChoice::Simulator(_));
    let before = if let DeviceChoice::Simulator(profile) = asked { *profile } else { SimProfile::default() };
    let mut profile = before;
    let picked = controls::radio(ui, is_simulated, "Simulator").clicked();
    if is_simulated {
        controls::checkbox(ui, &mut profile.registered_pairs_differ, "Registered address pairs differ");
        controls::checkbox(ui, &mut profile.kernels_reach_pageable, "Kernels can read pageable memory");
        controls::section(ui, "Pitch alignment");
        controls::segmented(
            ui,
            &mut profile.pitch_alignment,
            &[(64, "64 B"), (128, "128 B"), (256, "256 B"), (512, "512 B")],
        );
    }
    if picked || profile != before {
        choice = Some(DeviceChoice::Simulator(profile));
    }
    choice
}
