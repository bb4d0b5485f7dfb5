//! What the window as a whole can be told to do, and the keys that tell it.

use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, Theme, Ui};

use super::deck::Pinning;
use super::help::Help;
use super::{App, Message};
use crate::platform::IN_BROWSER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Open,
    Save,
    SaveAs,
    Undo,
    Redo,
    Export,
    CopyFigure,
    CopyLink,
    PinScene,
    AddTextSlide,
    ToggleScenes,
    NextScene,
    PreviousScene,
    EditCaption,
    RemoveScene,
    MoveSceneDown,
    MoveSceneUp,
    NextPane,
    Present,
    Play,
    SwitchTheme,
    ShowHelp,
    Quit,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
/// For the keys that a browser keeps for its own tabs, and never lets a page have.
const TAB_SAFE: Modifiers = if IN_BROWSER { Modifiers::ALT } else { Modifiers::COMMAND };
const TAB_SAFE_SHIFT: Modifiers = TAB_SAFE.plus(Modifiers::SHIFT);

const ACTIONS: &[(Action, &str, Modifiers, Key)] = &[
    (Action::Open, "Open…", Modifiers::COMMAND, Key::O),
    (Action::Save, "Save", Modifiers::COMMAND, Key::S),
    (Action::SaveAs, "Save as…", COMMAND_SHIFT, Key::S),
    (Action::Undo, "Undo", Modifiers::COMMAND, Key::Z),
    (Action::Redo, "Redo", COMMAND_SHIFT, Key::Z),
    (Action::Export, "Export the figure…", Modifiers::COMMAND, Key::E),
    (Action::CopyFigure, "Copy the figure", COMMAND_SHIFT, Key::E),
    (Action::CopyLink, "Copy link", COMMAND_SHIFT, Key::L),
    (Action::PinScene, "Pin as a scene", Modifiers::COMMAND, Key::D),
    (Action::AddTextSlide, "Add a slide of text", Modifiers::COMMAND, Key::M),
    (Action::ToggleScenes, "Show or hide the scenes", COMMAND_SHIFT, Key::D),
    (Action::NextScene, "Next scene", TAB_SAFE, Key::PageDown),
    (Action::PreviousScene, "Previous scene", TAB_SAFE, Key::PageUp),
    (Action::EditCaption, "Caption this scene", Modifiers::NONE, Key::F2),
    (Action::RemoveScene, "Remove this scene", Modifiers::COMMAND, Key::Delete),
    (Action::MoveSceneDown, "Move this scene down", TAB_SAFE_SHIFT, Key::PageDown),
    (Action::MoveSceneUp, "Move this scene up", TAB_SAFE_SHIFT, Key::PageUp),
    (Action::NextPane, "Go to the controls, picture or scenes", Modifiers::NONE, Key::F6),
    (Action::Present, "Present, or stop", Modifiers::NONE, Key::F5),
    (Action::Play, "Play or pause", Modifiers::COMMAND, Key::P),
    (Action::SwitchTheme, "Switch light and dark", TAB_SAFE, Key::T),
    (Action::ShowHelp, "Keys and terms", Modifiers::NONE, Key::F1),
    (Action::Quit, "Quit", Modifiers::COMMAND, Key::Q),
];

const TAB_KEYS: [Key; 8] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];

/// Those of [`ACTIONS`] that there are here. A page cannot quit.
pub fn offered() -> impl Iterator<Item = &'static (Action, &'static str, Modifiers, Key)> {
    ACTIONS.iter().filter(|(action, ..)| !(IN_BROWSER && *action == Action::Quit))
}

impl Action {
    /// An entry in a menu.
    pub fn entry(self, ui: &mut Ui, messages: &mut Vec<Message>) {
        for &(_, name, modifiers, key) in offered().filter(|(action, ..)| *action == self) {
            let keys = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
            if ui.add(Button::new(name).shortcut_text(keys)).clicked() {
                messages.push(Message::Do(self));
                ui.close();
            }
        }
    }
}

/// Whether this is the shortcut of an action that is followed by typing.
fn opens_a_field(event: &Event) -> bool {
    let Event::Key { key: pressed, modifiers: held, pressed: true, .. } = event else { return false };
    ACTIONS.iter().any(|&(action, _, modifiers, key)| {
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
        if let Some(tab) =
            TAB_KEYS.iter().take(self.views.len()).position(|&key| pressed(Modifiers::COMMAND, key))
        {
            self.show_tab(tab);
        }
    }

    fn show_neighbour(&mut self, step: isize) {
        if let Some(index) = self.deck.neighbour(step) {
            self.show_scene(index);
        }
    }

    pub(super) fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let view = self.views[self.active].as_mut();
        let is_text_shown = self.deck.shown_text().is_some();
        let title = if is_text_shown { "slide" } else { view.title() };
        match action {
            Action::Open => self.ask_what_to_open(ctx),
            Action::Save if !is_text_shown && view.save_edits() => {}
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
            Action::Undo => self.history.undo(view),
            Action::Redo => self.history.redo(view),
            Action::Play => self.player.toggle(view),
            Action::Export | Action::CopyFigure => match self.scene_on_screen() {
                Some(scene) if action == Action::Export => {
                    self.export.open(&title.to_lowercase(), vec![scene]);
                }
                Some(scene) => self.export.copy(ctx, scene),
                None => self.messages.push(Message::Note("There is no picture to export yet.".to_owned())),
            },
            Action::CopyLink => self.copy_link(),
            Action::PinScene => self.pinning = Some(Pinning { view: self.active, scene: None }),
            Action::ToggleScenes => self.deck.is_listed ^= true,
            Action::NextScene => self.show_neighbour(1),
            Action::PreviousScene => self.show_neighbour(-1),
            Action::EditCaption | Action::RemoveScene | Action::AddTextSlide if self.presenting.is_some() => {
            }
            Action::AddTextSlide => self.deck.add_text(view.settings()),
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
