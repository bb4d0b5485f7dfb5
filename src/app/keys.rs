//! Reads the window's own keys, and carries out its actions.

use egui::{Event, Key, Modifiers, Theme};

use super::actions::{Action, offered};
use super::deck::Pinning;
use super::help::Help;
use super::{App, Message};
use crate::labs::Tab;

const TAB_KEYS: [Key; Tab::ALL.len()] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];

/// Whether this is the shortcut of an action that is followed by typing.
fn opens_a_field(event: &Event) -> bool {
    let Event::Key { key: pressed, modifiers: held, pressed: true, .. } = event else { return false };
    offered().any(|&(action, _, modifiers, key)| {
        matches!(action, Action::PinScene | Action::AddTextSlide | Action::EditCaption)
            && key == *pressed
            && held.matches_exact(modifiers)
    })
}

impl App {
    /// Runs before anything is drawn, so that these keys win over a focused control.
    pub(super) fn read_keys(&mut self, ctx: &egui::Context) {
        if ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return;
        }
        let can_edit = self.presenting.is_none();
        let is_waiting = can_edit && (self.pinning.is_some() || self.deck.awaits_keyboard());
        self.type_ahead.tend(ctx, is_waiting, |event| can_edit && opens_a_field(event));
        let pressed = |modifiers, key| ctx.input_mut(|input| input.consume_key(modifiers, key));
        // A shortcut without Shift would also match the same one with it, so it is tried later.
        let with_shift = |shift| offered().filter(move |(_, _, modifiers, _)| modifiers.shift == shift);
        for &(action, _, modifiers, key) in with_shift(true).chain(with_shift(false)) {
            let belongs_to_text = matches!(action, Action::Undo | Action::Redo | Action::RemoveScene)
                && ctx.text_edit_focused();
            if !belongs_to_text && pressed(modifiers, key) {
                self.messages.push(Message::Do(action));
            }
        }
        for (&tab, key) in Tab::ALL.iter().zip(TAB_KEYS) {
            if pressed(Modifiers::COMMAND, key) {
                self.show_tab(tab);
            }
        }
    }

    fn show_neighbour(&mut self, step: isize) {
        if let Some(index) = self.deck.neighbour(step) {
            self.show_scene(index);
        }
    }

    pub(super) fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let tab = self.active;
        let is_text_shown = self.deck.shown_text().is_some();
        let title = if is_text_shown { "slide" } else { tab.title() };
        match action {
            Action::Open => self.ask_what_to_open(ctx),
            Action::Save if !is_text_shown && self.views[tab].save_edits() => {}
            Action::Save => self.save(),
            Action::SaveAs => self.ask_where_to_save(),
            Action::Undo if self.deck.is_loss_newest => self.deck.put_back(),
            Action::Undo | Action::Redo | Action::Play if is_text_shown => {}
            Action::PinScene if is_text_shown => {
                self.notices
                    .note("This slide is a scene already. Go to a tab to pin its picture.".to_owned());
            }
            Action::CopyLink if is_text_shown => {
                self.notices.note(
                    "A link holds a tab's picture. Save the deck to pass on a slide of text.".to_owned(),
                );
            }
            Action::Undo => self.history.undo(tab, &mut self.views),
            Action::Redo => self.history.redo(tab, &mut self.views),
            Action::Play => self.player.toggle(tab, &self.views[tab]),
            Action::Export | Action::CopyFigure => match self.scene_on_screen() {
                Some(scene) if action == Action::Export => {
                    self.export.open(&title.to_lowercase(), vec![scene]);
                }
                Some(scene) => self.export.copy(ctx, scene),
                None => self.messages.push(Message::Note("There is no picture to export yet.".to_owned())),
            },
            Action::CopyLink => self.copy_link(),
            Action::PinScene => self.pinning = Some(Pinning { tab, scene: None }),
            Action::ToggleScenes => self.deck.is_listed ^= true,
            Action::NextScene => self.show_neighbour(1),
            Action::PreviousScene => self.show_neighbour(-1),
            Action::EditCaption | Action::RemoveScene | Action::AddTextSlide if self.presenting.is_some() => {
            }
            Action::AddTextSlide => self.deck.add_text(self.views[tab].settings()),
            Action::EditCaption => self.deck.edit_words(),
            Action::RemoveScene => self.messages.extend(self.deck.remove_shown().map(Message::ShowScene)),
            Action::MoveSceneDown => self.deck.move_shown(1),
            Action::MoveSceneUp => self.deck.move_shown(-1),
            Action::NextPane => self.focus.go_to_next_pane(self.panes()),
            Action::Present => self.toggle_presenting(ctx),
            Action::SwitchTheme => {
                ctx.set_theme(if ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
            }
            Action::ShowHelp => self.help = Some(Help::default()),
            Action::Quit => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }
}
