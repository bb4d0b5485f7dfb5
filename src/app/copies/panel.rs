//! The Copies tab's controls. Where the two sides have the same one, the source's is on the left.

use egui::Ui;

use super::{Choices, Subject};
use crate::app::controls::{self, Number, section, segmented};
use crate::backend::CopyKind;
use crate::labs::copy::{Mistake, Observation, PitchRule, Settings, Side, WidthRule};
use crate::labs::waste::MAX_WIDTH;
use crate::memory::MemoryKind;

const SUBJECTS: [(Subject, &str); 2] = [(Subject::Copy, "Copy bench"), (Subject::Waste, "Pitch and waste")];
const MISTAKES: [(Mistake, &str); 6] = [
    (Mistake::None, "No mistake"),
    (Mistake::WidthInElements, "Width in elements"),
    (Mistake::OtherPitch, "The other side's pitch"),
    (Mistake::Flat, "A flat copy"),
    (Mistake::PitchBelowWidth, "Pitch below width"),
    (Mistake::Direction, "Wrong direction"),
];
/// The ends of the sliders for a buffer's width, height and depth.
const LARGEST: [u64; 3] = [1024, 1024, 16];

pub fn show(ui: &mut Ui, choices: &mut Choices, seen: Option<&Observation>) {
    section(ui, "Show");
    segmented(ui, &mut choices.subject, &SUBJECTS);
    if choices.subject == Subject::Waste {
        section(ui, "Rows");
        widths(ui, choices);
        controls::element(ui, &mut choices.sweep.element);
        return;
    }
    let settings = &mut choices.copy;
    section(ui, "Usual mistakes");
    mistakes(ui, settings, controls::radios);
    section(ui, "Rectangle, in elements");
    rectangle(ui, settings);
    controls::fold(ui, "Where it lies in each buffer", |ui| origins(ui, settings));
    controls::fold(ui, "Arguments of the call", |ui| {
        if let Some(seen) = seen {
            arguments(ui, settings, seen);
        }
        direction(ui, &mut settings.direction);
    });
    controls::fold(ui, "Buffers", |ui| buffers(ui, settings));
}

/// The controls to keep while presenting.
pub fn row(ui: &mut Ui, choices: &mut Choices) {
    controls::menu(ui, "Show", &mut choices.subject, &SUBJECTS);
    match choices.subject {
        Subject::Copy => mistakes(ui, &mut choices.copy, mistake_menu),
        Subject::Waste => widths(ui, choices),
    }
}

fn widths(ui: &mut Ui, choices: &mut Choices) {
    let marked = &mut choices.marked_width;
    let most = &mut choices.sweep.max_width;
    if Number::new("Marked width", marked, 1..=MAX_WIDTH).logarithmic().strict().show(ui) {
        *most = (*most).max(*marked);
    }
    if Number::new("Widest row", most, 2..=MAX_WIDTH).logarithmic().strict().show(ui) {
        *marked = (*marked).min(*most);
    }
}

type Picker = fn(&mut Ui, &mut Option<Mistake>, &[(Option<Mistake>, &str)]) -> bool;

/// The mistakes side by side are too wide for a row.
fn mistake_menu(ui: &mut Ui, chosen: &mut Option<Mistake>, options: &[(Option<Mistake>, &str)]) -> bool {
    let before = *chosen;
    let name =
        options.iter().find(|(option, _)| *option == before).map_or("Make a mistake", |(_, name)| name);
    controls::menu(ui, name, chosen, options);
    *chosen != before
}

/// None is chosen once an argument has been set by hand.
fn mistakes(ui: &mut Ui, settings: &mut Settings, picker: Picker) {
    let mut chosen = MISTAKES
        .iter()
        .map(|&(mistake, _)| mistake)
        .find(|&mistake| settings.with_mistake(mistake) == *settings);
    if picker(ui, &mut chosen, &MISTAKES.map(|(mistake, name)| (Some(mistake), name))) {
        *settings = settings.with_mistake(chosen.unwrap_or_default());
    }
}

fn axes(settings: &Settings) -> std::ops::Range<usize> {
    0..if settings.is_3d { 3 } else { 2 }
}

/// `control` gets each side's column, and a label such as `src x`.
fn for_both(ui: &mut Ui, name: &str, mut control: impl FnMut(&mut Ui, Side, &str)) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 18.0;
        ui.columns(2, |columns| {
            for (ui, side) in columns.iter_mut().zip(Side::BOTH) {
                ui.spacing_mut().item_spacing.x = 2.0;
                control(ui, side, &format!("{} {name}", side.pick("src", "dst")));
            }
        });
    });
}

fn rectangle(ui: &mut Ui, settings: &mut Settings) {
    segmented(ui, &mut settings.is_3d, &[(false, "2D"), (true, "3D")]);
    for axis in axes(settings) {
        let largest = settings.ends.source.size[axis].max(settings.ends.destination.size[axis]);
        Number::new(["Width", "Height", "Depth"][axis], &mut settings.extent[axis], 1..=largest).show(ui);
    }
}

fn origins(ui: &mut Ui, settings: &mut Settings) {
    for axis in axes(settings) {
        for_both(ui, ["x", "y", "z"][axis], |ui, side, label| {
            let end = &mut settings.ends[side];
            Number::new(label, &mut end.origin[axis], 0..=end.size[axis].saturating_sub(1)).strict().show(ui);
        });
    }
}

/// Shows the numbers that the last call got. Changing one fixes it, until it is the right one again.
fn arguments(ui: &mut Ui, settings: &mut Settings, seen: &Observation) {
    let own_pitch = |side: Side| seen.contents[side].geometry.pitch_bytes();
    let most = 2 * own_pitch(Side::Source).max(own_pitch(Side::Destination));
    ui.add_enabled_ui(!settings.is_flat, |ui| {
        for_both(ui, "pitch", |ui, side, label| {
            let rule = &mut settings.ends[side].pitch;
            let mut pitch =
                if let PitchRule::Bytes(bytes) = *rule { bytes } else { seen.arguments.pitch_bytes[side] };
            if Number::new(label, &mut pitch, 1..=most).show(ui) {
                *rule = if pitch == own_pitch(side) { PitchRule::Own } else { PitchRule::Bytes(pitch) };
            }
        });
        if settings.is_3d {
            for_both(ui, "ysize", |ui, side, label| {
                let end = &mut settings.ends[side];
                let mut rows = end.slice_rows.unwrap_or(end.size[1]);
                if Number::new(label, &mut rows, 1..=end.size[1].saturating_mul(2)).show(ui) {
                    end.slice_rows = (rows != end.size[1]).then_some(rows);
                }
            });
        }
    });
    let mut width = settings.width_bytes();
    if Number::new("Width in bytes", &mut width, 1..=most).show(ui) {
        settings.width =
            if width == settings.row_bytes() { WidthRule::Rectangle } else { WidthRule::Bytes(width) };
    }
    controls::checkbox(ui, &mut settings.is_flat, "Flat: cudaMemcpy");
}

fn direction(ui: &mut Ui, direction: &mut Option<CopyKind>) {
    use CopyKind::{DeviceToDevice, DeviceToHost, HostToDevice, HostToHost, Inferred};
    section(ui, "Direction, host and device");
    segmented(ui, direction, &[(None, "As the buffers lie"), (Some(Inferred), "Default")]);
    let claims =
        [(HostToDevice, "H → D"), (DeviceToHost, "D → H"), (DeviceToDevice, "D → D"), (HostToHost, "H → H")];
    segmented(ui, direction, &claims.map(|(kind, name)| (Some(kind), name)));
}

fn buffers(ui: &mut Ui, settings: &mut Settings) {
    for side in Side::BOTH {
        controls::hint(ui, side.title());
        let kinds = [
            (MemoryKind::Pageable, "Pageable"),
            (MemoryKind::Pinned, "Pinned"),
            (MemoryKind::Device, "Device"),
        ];
        ui.scope(|ui| {
            controls::name_group(ui, side.title());
            segmented(ui, &mut settings.ends[side].kind, &kinds);
        });
    }
    for axis in axes(settings) {
        for_both(ui, ["width", "height", "depth"][axis], |ui, side, label| {
            let end = &mut settings.ends[side];
            let extent = &mut settings.extent[axis];
            if Number::new(label, &mut end.size[axis], 1..=LARGEST[axis]).logarithmic().show(ui) {
                *extent = (*extent).min(end.size[axis]);
                end.origin[axis] = end.origin[axis].min(end.size[axis] - *extent);
            }
        });
    }
    controls::element(ui, &mut settings.element);
}
