//! Choosing a card or the simulator.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, PopupCloseBehavior, RichText, Ui};

use super::{Message, controls};
use crate::backend::{DeviceChoice, SimProfile, Unavailable};
use crate::figure::theme::palette;
use crate::report::Source;
use crate::worker::{Status, Target, Worker};

type Cards = Result<Vec<String>, Unavailable>;

pub fn show(ui: &mut Ui, worker: &Worker, messages: &mut Vec<Message>) {
    let (palette, status) = (palette(ui), worker.status());
    let (colour, words) = match &status {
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
    // A worker on the simulator leaves the driver alone, so the list from an earlier one is kept.
    let memory = egui::Id::unique("cards");
    if let Status::Ready(opened) = &status
        && let Some(cards) = &opened.cards
    {
        ui.data_mut(|data| data.insert_temp(memory, cards.clone()));
    }
    let cards: Option<Cards> = ui.data(|data| data.get_temp(memory));

    let button =
        Button::new((RichText::new("●").size(9.0).color(colour), words, "▾")).corner_radius(14).truncate();
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (response, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
        controls::menu_body(ui, 320.0);
        if let Some(device) = menu(ui, &worker.target().device, &status, cards) {
            messages.push(Message::UseSource(Target { device, ..worker.target().clone() }));
        }
    });
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Source"));
}

fn menu(ui: &mut Ui, asked: &DeviceChoice, status: &Status, cards: Option<Cards>) -> Option<DeviceChoice> {
    let open = if let Status::Ready(opened) = status { Some(opened.info.index) } else { None };
    let mut choice = None;
    if let Status::Unavailable(reason) = status {
        controls::problem(ui, reason);
        if ui.button("Try again").clicked() {
            choice = Some(asked.clone());
        }
    }
    controls::section(ui, "Cards");
    if let Some(Ok(names)) = &cards {
        for (index, name) in (0..).zip(names) {
            if controls::radio(ui, open == Some(Some(index)), &format!("{index} · {name}")).clicked() {
                choice = Some(DeviceChoice::Card(index));
                ui.close();
            }
        }
    } else {
        if let Some(Err(reason)) = &cards {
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
