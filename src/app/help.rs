//! The sheet that says which tab answers what, and lists every key and every term that hovering explains.

use egui::{Align, Atom, Button, Id, KeyboardShortcut, Layout, Modal, RichText, ScrollArea, Ui, vec2};

use super::actions::offered;
use super::{Message, View, canvas, controls, tabs};
use crate::figure::theme::palette;
use crate::figure::{fonts, glossary};
use crate::labs::Tab;

const KEYS_WIDTH: f32 = 156.0;
const HEADWORD_WIDTH: f32 = 140.0;

const CONTROLS: &[(&str, &str)] = &[
    ("Ctrl+1 to 8", "Go to a tab"),
    ("Ctrl+Plus, Minus, 0", "Larger, smaller or automatic type"),
    ("Tab, Shift+Tab", "Move between controls"),
    ("Space, Enter", "Use the focused control"),
    ("← →", "Step a slider; Shift doubles or halves"),
    ("Esc", "Leave a field, a menu or a dialog"),
];

const PICTURES: &[(&str, &str)] = &[
    ("Arrows, Home, End", "Read a chart's points, or a list's rows"),
    ("Tab, then Enter", "Choose a buffer"),
    ("↑ ↓ Page keys", "Scroll a long page"),
];

const PRESENTING: &[(&str, &str)] = &[
    ("→ ↓ Page Down, Space", "Next scene"),
    ("← ↑ Page Up", "Previous scene"),
    ("Home, End", "First or last scene"),
    ("P", "Play or pause"),
    ("C", "Show or hide the CUDA lines"),
    ("N", "Show or hide the speaker notes"),
    ("B or .", "Blank the screen"),
    ("Esc", "Stop presenting"),
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Help {
    Tabs,
    #[default]
    Keys,
    Terms,
}

impl Help {
    /// Gives the page to show next, or `None` once the sheet is closed.
    pub fn show(
        mut self,
        ctx: &egui::Context,
        tab: Tab,
        view: &dyn View,
        messages: &mut Vec<Message>,
    ) -> Option<Self> {
        let screen = ctx.content_rect().size();
        let modal = Modal::new(Id::unique("help")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
            ui.set_width((screen.x - 60.0).clamp(200.0, 920.0));
            ui.horizontal(|ui| {
                controls::segmented(
                    ui,
                    &mut self,
                    &[(Self::Tabs, "Which tab?"), (Self::Keys, "Keyboard shortcuts"), (Self::Terms, "Terms")],
                );
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if ui.button("Close").clicked() {
                        ui.close();
                    }
                });
            });
            let height = (screen.y - 110.0).clamp(0.0, 620.0);
            let area = ScrollArea::vertical().id_salt(self as u8).auto_shrink(false);
            area.max_height(height).min_scrolled_height(height).show(ui, |ui| {
                controls::scroll_by_keys(ui);
                match self {
                    Self::Tabs => questions(ui, messages),
                    Self::Keys => keys(ui, tab, view),
                    Self::Terms => terms(ui),
                }
            });
        });
        let has_chosen = matches!(messages.last(), Some(Message::ShowTab(_)));
        (!modal.should_close() && !has_chosen).then_some(self)
    }
}

fn questions(ui: &mut Ui, messages: &mut Vec<Message>) {
    let row_height = (ui.available_height() / Tab::ALL.len() as f32 - 10.0).clamp(28.0, 64.0);
    ui.add_space(4.0);
    for &tab in Tab::ALL {
        let question = RichText::new(tabs::question(tab)).size(15.0);
        let title = RichText::new(tab.title()).font(fonts::strong(15.0)).color(palette(ui).accent);
        let button = Button::new((question, Atom::grow(), title));
        if ui.add(button.truncate().min_size(vec2(ui.available_width(), row_height))).clicked() {
            messages.push(Message::ShowTab(tab));
        }
    }
}

fn terms(ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 9.0;
    ui.spacing_mut().interact_size.y = 0.0;
    ui.add_space(4.0);
    for (headword, meaning) in glossary::all() {
        ui.horizontal_top(|ui| {
            let taken = ui.label(RichText::new(headword).font(fonts::strong(13.0))).rect.width();
            ui.add_space((HEADWORD_WIDTH - taken).max(0.0));
            ui.add(egui::Label::new(RichText::new(meaning).color(palette(ui).muted)).wrap());
        });
    }
}

fn keys(ui: &mut Ui, tab: Tab, view: &dyn View) {
    let keys: Vec<_> = offered()
        .map(|&(.., modifiers, key)| ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)))
        .collect();
    let actions: Vec<_> =
        keys.iter().zip(offered()).map(|(keys, action)| (keys.as_str(), action.1)).collect();
    ui.columns_const(|[left, right]| {
        group(left, "Everywhere", &actions);
        group(left, "Presenting", PRESENTING);
        group(right, tab.title(), view.shortcuts());
        group(right, "Controls", CONTROLS);
        group(right, "In a picture", PICTURES);
        group(right, "In a picture of bytes", canvas::SHORTCUTS);
    });
}

fn group(ui: &mut Ui, title: &str, entries: &[(&str, &str)]) {
    if entries.is_empty() {
        return;
    }
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.spacing_mut().interact_size.y = 0.0;
    controls::section(ui, title);
    for &(keys, meaning) in entries {
        ui.horizontal_top(|ui| {
            let taken = ui.monospace(keys).rect.width();
            ui.add_space((KEYS_WIDTH - taken).max(0.0));
            ui.add(egui::Label::new(RichText::new(meaning).color(palette(ui).muted)).wrap());
        });
    }
}
