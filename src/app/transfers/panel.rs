//! The controls of whichever experiment is chosen, built from what it offers.

use egui::{Color32, ComboBox, Ui};

use super::Choices;
use crate::app::controls::{self, Number};
use crate::figure::theme::palette;
use crate::labs::transfers::{EXPERIMENTS, SIZES, Settings, sentence_case};
use crate::memory::size;
use crate::report::transfers::tone;

pub fn experiments(ui: &mut Ui, choices: &mut Choices) {
    controls::section(ui, "Experiment");
    tightly(ui, |ui| {
        for experiment in EXPERIMENTS {
            let is_chosen = choices.current.experiment == experiment.name;
            if controls::radio(ui, is_chosen, experiment.title).on_hover_text(experiment.question).clicked() {
                choices.choose(experiment);
            }
        }
    });
}

pub fn experiment_menu(ui: &mut Ui, choices: &mut Choices) {
    let chosen = choices.current.experiment();
    let menu =
        ComboBox::from_id_salt("experiment").selected_text(chosen.title).width(190.0).show_ui(ui, |ui| {
            for experiment in EXPERIMENTS {
                let is_chosen = experiment.name == chosen.name;
                if ui.selectable_label(is_chosen, experiment.title).clicked() {
                    choices.choose(experiment);
                    ui.close();
                }
            }
        });
    menu.response.accessible_name("Experiment");
}

/// The controls that decide what is measured.
pub fn measurement(ui: &mut Ui, settings: &mut Settings) {
    let experiment = settings.experiment();
    let palette = palette(ui);
    several(ui, "Host memory", &mut settings.memories, experiment.memories.all, |memory| {
        (memory.name(), None, palette.tone(tone(Some(memory))))
    });
    several(ui, "Direction", &mut settings.directions, experiment.directions.all, |direction| {
        (direction.label(), Some(direction.meaning()), palette.accent)
    });
    several(ui, "Moved by", &mut settings.engines, experiment.engines.all, |engine| {
        (engine.label(), Some(engine.meaning()), palette.accent)
    });
    if let Some(knob) = &experiment.knob {
        controls::section(ui, knob.label);
        let labels: Vec<_> = knob.stops.iter().map(|&stop| size::count(stop) + knob.suffix).collect();
        let options: Vec<_> = knob.stops.iter().copied().zip(labels.iter().map(String::as_str)).collect();
        let mut amount = settings.amounts.first().copied().unwrap_or(knob.default);
        if controls::segmented(ui, &mut amount, &options) {
            settings.amounts = vec![amount];
        }
    }
    if experiment.sweeps_size {
        ui.add_space(4.0);
        Number::new("Largest size", &mut settings.size_bytes, SIZES).bytes().logarithmic().strict().show(ui);
    }
}

/// The controls that pick a picture of what has been measured.
pub fn display(ui: &mut Ui, settings: &mut Settings) {
    let parts = settings.experiment().parts;
    let mut part = settings.part().name;
    let options: Vec<_> = parts.iter().map(|part| (part.name, part.label)).collect();
    if parts.len() > 1 && controls::segmented(ui, &mut part, &options) {
        part.clone_into(&mut settings.part);
    }
    if settings.part().can_show_time {
        controls::segmented(ui, &mut settings.show_time, &[(false, "GB/s"), (true, "Time")]);
    }
    if settings.part().picks_streams {
        Number::new("Streams", &mut settings.streams, Settings::STREAMS).strict().show(ui);
    }
}

/// Checkboxes in two columns, of which at least one stays ticked.
fn several<T: Copy + Ord>(
    ui: &mut Ui,
    title: &str,
    chosen: &mut Vec<T>,
    all: &[T],
    describe: impl Fn(T) -> (&'static str, Option<&'static str>, Color32),
) {
    if all.is_empty() {
        return;
    }
    controls::section(ui, title);
    // The second column moves left when a label would not fit it.
    let width = |&option: &T| controls::checkbox_width(ui, &sentence_case(describe(option).0));
    let widest_second = all.iter().skip(1).step_by(2).map(width).fold(0.0, f32::max);
    let first_column = (ui.available_width() * 0.58).min(ui.available_width() - widest_second);
    let mut checkbox = |ui: &mut Ui, option: T| {
        let (label, meaning, colour) = describe(option);
        let mut is_on = chosen.contains(&option);
        let mut response = controls::coloured_checkbox(ui, &mut is_on, &sentence_case(label), colour);
        if let Some(meaning) = meaning {
            response = response.on_hover_text(meaning);
        }
        if response.changed() && is_on {
            chosen.push(option);
            chosen.sort_unstable();
        } else if response.changed() && chosen.len() > 1 {
            chosen.retain(|other| *other != option);
        }
    };
    tightly(ui, |ui| {
        for pair in all.chunks(2) {
            ui.horizontal(|ui| {
                let second_left = ui.cursor().min.x + first_column;
                checkbox(ui, pair[0]);
                ui.add_space((second_left - ui.cursor().min.x).max(0.0));
                pair[1..].iter().for_each(|&option| checkbox(ui, option));
            });
        }
    });
}

fn tightly(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 3.0);
        add(ui);
    });
}
