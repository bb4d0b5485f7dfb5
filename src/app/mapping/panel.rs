//! The Mapping tab's controls.

use egui::{Align, Layout, RichText, Ui};

use super::Choices;
use crate::app::controls::{self, Number};
use crate::figure::theme::palette;
use crate::labs::mapping::{BufferSpec, MemoryType, Settings};
use crate::memory::size::{GIB, MIB, bytes};
use crate::memory::{HostFlags, MemoryKind};
use crate::report::mapping::Picture;

const FLAGS: [(HostFlags, &str); 3] = [
    (HostFlags::MAPPED, "Mapped"),
    (HostFlags::PORTABLE, "Portable"),
    (HostFlags::WRITE_COMBINED, "Write-combined"),
];

pub fn show(ui: &mut Ui, choices: &mut Choices, problem: Option<&str>) {
    controls::section(ui, "Show");
    pictures(ui, &mut choices.picture);
    new_buffer(ui, choices);
    if let Some(problem) = problem {
        controls::problem(ui, problem);
    }
    list(ui, &mut choices.settings);
    let flags = choices.new_flags;
    let mut offset = choices.settings.offset;
    if let Some(spec) = choices.settings.selected_mut() {
        controls::section(ui, &format!("Buffer {}", spec.name()));
        let last_byte = spec.bytes.saturating_sub(1);
        let mut shown = offset.min(last_byte);
        if Number::new("Offset", &mut shown, 0..=last_byte).strict().show(ui) {
            offset = shown;
        }
        registration(ui, spec, flags);
    }
    choices.settings.offset = offset;
    examples(ui, choices);
}

pub fn pictures(ui: &mut Ui, picture: &mut Picture) {
    use Picture::{Access, Addresses, Map, Sharing};
    controls::segmented(
        ui,
        picture,
        &[(Addresses, "Addresses"), (Sharing, "Sharing"), (Map, "Map"), (Access, "Access")],
    );
}

fn new_buffer(ui: &mut Ui, choices: &mut Choices) {
    controls::section(ui, "New buffer");
    let kinds = [
        (MemoryKind::Pageable, "Pageable · malloc"),
        (MemoryKind::Pinned, "Pinned · cudaHostAlloc"),
        (MemoryKind::Registered, "Registered · cudaHostRegister"),
        (MemoryKind::Device, "Device · cudaMalloc"),
    ];
    controls::radios(ui, &mut choices.new_kind, &kinds);
    Number::new("Size", &mut choices.new_bytes, 1..=GIB).bytes().logarithmic().show(ui);
    for (flag, name) in FLAGS {
        let is_taken = MemoryType::flags_taken(choices.new_kind).contains(flag);
        let mut is_on = is_taken && choices.new_flags.contains(flag);
        if ui.add_enabled_ui(is_taken, |ui| controls::checkbox(ui, &mut is_on, name)).inner.changed() {
            choices.new_flags = choices.new_flags.with(flag, is_on);
        }
    }
    if controls::primary(ui, "Allocate").clicked() {
        choices.settings.add(MemoryType::new(choices.new_kind, choices.new_flags), choices.new_bytes);
    }
}

fn list(ui: &mut Ui, settings: &mut Settings) {
    controls::section(ui, "Buffers");
    let mut freed = None;
    for spec in &settings.buffers {
        ui.horizontal(|ui| {
            let text = format!("{} · {} · {}", spec.name(), spec.memory.kind.name(), bytes(spec.bytes));
            if controls::radio(ui, settings.selected == Some(spec.id), &text).clicked() {
                settings.selected = Some(spec.id);
            }
            let free = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.link(RichText::new("Free").size(12.0))
            });
            if controls::named(free.inner, &format!("Free {}", spec.name())).clicked() {
                freed = Some(spec.id);
            }
        });
        ui.add_space(-4.0);
    }
    if let Some(id) = freed {
        settings.remove(id);
    }
}

/// Registers all or part of a `malloc` buffer where it lies, with the flags chosen for new buffers.
fn registration(ui: &mut Ui, spec: &mut BufferSpec, flags: HostFlags) {
    let (action, kind) = match spec.memory.kind {
        MemoryKind::Pageable => ("Register", MemoryKind::Registered),
        MemoryKind::Registered => ("Unregister", MemoryKind::Pageable),
        MemoryKind::Pinned | MemoryKind::Device => return,
    };
    let range = spec.range.clone().unwrap_or(0..spec.bytes);
    let mut start = range.start;
    let mut length = range.end.saturating_sub(range.start);
    let is_moved = Number::new("Range start", &mut start, 0..=spec.bytes.saturating_sub(1)).strict().show(ui);
    let most = spec.bytes.saturating_sub(start).max(1);
    if Number::new("Range size", &mut length, 1..=most).bytes().strict().show(ui) || is_moved {
        spec.range = Some(start..start.saturating_add(length.min(most)));
    }
    if ui.button(action).clicked() {
        spec.memory = MemoryType::new(kind, flags);
    }
}

fn examples(ui: &mut Ui, choices: &mut Choices) {
    ui.add_space(8.0);
    ui.menu_button(RichText::new("Start again with…").color(palette(ui).muted), |ui| {
        let every_type = Settings::of(MemoryType::every().map(|memory| (memory, MIB)));
        for (name, settings, picture) in [
            ("One of each kind", Settings::default(), Picture::Addresses),
            ("Every set of flags", every_type, Picture::Addresses),
            ("Small allocations", Settings::small_allocations(), Picture::Map),
            ("No buffers", Settings::of([]), Picture::Addresses),
        ] {
            if ui.button(name).clicked() {
                choices.settings = settings;
                choices.picture = picture;
                ui.close();
            }
        }
    });
}
