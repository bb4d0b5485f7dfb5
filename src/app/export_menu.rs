//! The Export menu.

use egui::Ui;

use super::Message;
use crate::report::Snapshot;

#[derive(Default)]
pub struct ExportMenu {}

impl ExportMenu {
    pub fn menu(
        &mut self,
        _ui: &mut Ui,
        _snapshot: impl Fn() -> Option<Snapshot>,
        _messages: &mut Vec<Message>,
    ) {
    }
    pub fn collect(&mut self, _ctx: &egui::Context, _messages: &mut Vec<Message>) {}
}
