//! The sheet that lists every key.

use egui::{Grid, Id, KeyboardShortcut, Modal, RichText, ScrollArea, Ui};

use super::actions::ACTIONS;
use super::{View, controls};
use crate::figure::theme::palette;

const CONTROLS: &[(&str, &str)] = &[
    ("Ctrl+1 to 6", "Go to a tab"),
    ("Ctrl++, Ctrl+-", "Larger or smaller type"),
    ("Tab, Shift+Tab", "Move between controls"),
    ("Space, Enter", "Use the focused control"),
    ("← →", "Step a slider; Shift doubles or halves"),
];

const PRESENTING: &[(&str, &str)] = &[
    ("→ ↓ PageDown Space", "Next scene"),
    ("← ↑ PageUp", "Previous scene"),
    ("Home, End", "First or last scene"),
    ("P", "Play or pause"),
    ("B or .", "Blank the screen"),
    ("Esc", "Stop presenting"),
];

/// Gives whether the sheet stays open.
pub fn show(ctx: &egui::Context, view: &dyn View) -> bool {
    let keys: Vec<_> = ACTIONS
        .iter()
        .map(|&(.., modifiers, key)| ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key)))
        .collect();
    let actions: Vec<_> = keys.iter().zip(ACTIONS).map(|(keys, action)| (keys.as_str(), action.1)).collect();
    let modal = Modal::new(Id::unique("shortcuts")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
        ui.set_width(840.0);
        ui.heading("Keyboard shortcuts");
        ScrollArea::vertical().max_height(ctx.content_rect().height() - 130.0).show(ui, |ui| {
            controls::scroll_by_keys(ui);
            ui.columns_const(|[left, right]| {
                group(left, "Everywhere", &actions);
                group(right, "Controls", CONTROLS);
                group(right, "Presenting", PRESENTING);
                group(right, view.title(), view.shortcuts());
            });
        });
        if ui.button("Close").clicked() {
            ui.close();
        }
    });
    !modal.should_close()
}

fn group(ui: &mut Ui, title: &str, entries: &[(&str, &str)]) {
    if entries.is_empty() {
        return;
    }
    controls::section(ui, title);
    ui.spacing_mut().interact_size.y = 17.0;
    Grid::new(title).num_columns(2).min_col_width(144.0).spacing([10.0, 1.0]).show(ui, |ui| {
        for &(keys, meaning) in entries {
            ui.monospace(keys);
            ui.add(egui::Label::new(RichText::new(meaning).color(palette(ui).muted)).wrap());
            ui.end_row();
        }
    });
}
