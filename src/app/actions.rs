//! What the window as a whole can be told to do, and the keys that tell it.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

use super::Message;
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
