//! The bar along the top: the menu, the tabs, the source and the lecturer's buttons.

use egui::{Align, Button, Frame, Layout, Margin, Panel, RichText, Ui, vec2};

use super::actions::Action;
use super::{App, Message, controls, tabs};
use crate::figure::fonts;
use crate::figure::theme::palette;
use crate::labs::Tab;
use crate::platform::IN_BROWSER;

/// In less, the name is left out and the tabs close up, so that the source still has room for its own.
const LEAST_ROOMY_WIDTH: f32 = 1300.0;

impl App {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        let frame = Frame::new().fill(palette(ui).card).inner_margin(Margin::symmetric(14, 0));
        Panel::top("top bar").frame(frame).exact_size(48.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.spacing_mut().interact_size.y = 28.0;
                let is_roomy = ui.available_width() >= LEAST_ROOMY_WIDTH;
                if is_roomy {
                    ui.add_space(4.0);
                    ui.label(RichText::new("memloupe").font(fonts::strong(16.0)));
                    ui.add_space(16.0);
                }
                self.file_menu(ui);
                ui.add_space(8.0);
                ui.scope(|ui| self.tabs(ui, is_roomy));
                ui.add_space(8.0);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.right_side(ui));
            });
        });
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        let (response, _) = egui::containers::menu::MenuButton::new(("File", "▾")).ui(ui, |ui| {
            ui.set_min_width(260.0);
            Action::Open.entry(ui, &mut self.messages);
            self.recent_menu(ui);
            ui.menu_button("Open the course", |ui| super::course::entries(ui, &mut self.messages));
            let groups: [&[Action]; 4] = [
                &[Action::Save, Action::SaveAs],
                &[
                    Action::Export,
                    Action::CopyFigure,
                    Action::CopyLink,
                    Action::PinScene,
                    Action::AddTextSlide,
                ],
                &[Action::Undo, Action::Redo],
                &[Action::SwitchTheme, Action::ShowHelp, Action::Quit],
            ];
            for (index, group) in groups.into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for action in group {
                    action.entry(ui, &mut self.messages);
                    // A page's links lead to itself.
                    if *action == Action::CopyLink && !IN_BROWSER && ui.button("Site for links…").clicked()
                    {
                        self.messages.push(Message::AskForSite);
                        ui.close();
                    }
                }
            }
        });
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "File"));
    }

    fn tabs(&mut self, ui: &mut Ui, is_roomy: bool) {
        if !is_roomy {
            ui.spacing_mut().button_padding.x = 6.0;
        }
        for &tab in Tab::ALL {
            let is_active = tab == self.active && self.deck.shown_text().is_none();
            let colour = if is_active { palette(ui).text } else { palette(ui).muted };
            let title = RichText::new(tab.title()).size(13.5).color(colour);
            let button = ui.add(Button::selectable(is_active, title).min_size(vec2(0.0, 28.0)));
            if button.on_hover_text(tabs::question(tab)).clicked() {
                self.show_tab(tab);
            }
        }
    }

    fn right_side(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 6.0;
        for (button, action) in [
            (controls::accented(ui, "Export"), Action::Export),
            (Button::new("Present"), Action::Present),
            (Button::new("Scenes").selected(self.deck.is_listed), Action::ToggleScenes),
        ] {
            if ui.add(button).clicked() {
                self.messages.push(Message::Do(action));
            }
        }
        self.picker.show(ui, &self.worker, &mut self.messages);
    }
}
