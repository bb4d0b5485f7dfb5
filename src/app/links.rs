//! Copying a link to a view, and following one.

use egui::{Context, Event, Id, Key, Modal, TextEdit, Ui};
use serde_json::Value;

use super::{App, Message, controls};
use crate::backend::{DeviceChoice, SimProfile};
use crate::labs::Tab;
use crate::link::{Link, Site};
use crate::memory::size;
use crate::worker::Target;

#[derive(Default)]
pub struct Links {
    /// Where links lead. Empty until the user has said.
    pub site: String,
    question: Option<Question>,
}

/// The question of which site.
struct Question {
    typed: String,
    wants_focus: bool,
    /// To be copied once there is an answer.
    link: Option<Link>,
}

impl App {
    /// A link to the view on screen. The error is a sentence.
    pub fn link(&self, site: &Site) -> Result<String, String> {
        let view = &self.views[self.active];
        self.link_to(self.active, view.link_settings()?).address(site).map_err(|error| error.to_string())
    }

    fn link_to(&self, tab: Tab, settings: Value) -> Link {
        let simulator = match self.worker.target().device {
            DeviceChoice::Simulator(profile) if profile != SimProfile::default() => Some(profile),
            _ => None,
        };
        Link { view: tab.title().to_owned(), settings, simulator }
    }

    pub(super) fn copy_link(&mut self) {
        let view = &self.views[self.active];
        let message = |settings| Message::CopyLinkTo { tab: self.active, settings };
        self.messages.push(view.link_settings().map_or_else(Message::Problem, message));
    }

    pub(super) fn copy_link_to(&mut self, ctx: &Context, tab: Tab, settings: Value) {
        let link = self.link_to(tab, settings);
        match self.links.site.parse() {
            Ok(site) => self.put_on_clipboard(ctx, &link, &site),
            Err(_) => self.ask_for_site(Some(link)),
        }
    }

    fn put_on_clipboard(&mut self, ctx: &Context, link: &Link, site: &Site) {
        let address = match link.address(site) {
            Ok(address) => address,
            Err(error) => return self.messages.push(Message::Problem(error.to_string())),
        };
        let contents = Tab::titled(&link.view).map_or("", |tab| self.views[tab].link_contents());
        let length = size::counted(address.len() as u64, "character");
        self.messages
            .push(Message::Note(format!("A link of {length} is on the clipboard. It holds {contents}.")));
        ctx.copy_text(address);
    }

    pub(super) fn ask_for_site(&mut self, link: Option<Link>) {
        self.links.question = Some(Question { typed: self.links.site.clone(), wants_focus: true, link });
    }

    /// Shows what a link holds, or says why not. Undo goes back, and edits are set aside.
    pub fn open_link(&mut self, address: &str) {
        if let Err(sentence) = self.follow(address) {
            self.messages.push(Message::Problem(sentence));
        }
    }

    fn follow(&mut self, address: &str) -> Result<(), String> {
        let link = Link::read(address).map_err(|error| error.to_string())?;
        let tab = Tab::titled(&link.view)
            .ok_or("This link is to a view that this memloupe lacks. Open it with a newer one.")?;
        self.history.observe(tab, &self.views);
        let is_whole = self.views[tab].follow_link(&link.settings);
        self.show_tab(tab);
        let target = self.worker.target();
        // A card stays, unless the link is about a particular simulator.
        if link.simulator.is_some() || matches!(target.device, DeviceChoice::Simulator(_)) {
            let device = DeviceChoice::Simulator(link.simulator.unwrap_or_default());
            if device != target.device {
                self.worker = self.worker.sibling(Target { device, ..target.clone() });
            }
        }
        if is_whole {
            Ok(())
        } else {
            Err("This link has settings that this view cannot use. It may be from a newer memloupe."
                .to_owned())
        }
    }

    /// Runs before the views, which would take a pasted link for a program.
    pub(super) fn follow_pasted_link(&mut self, ctx: &Context) {
        if ctx.text_edit_focused() || ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return;
        }
        let is_link = |event: &mut Event| matches!(event, Event::Paste(text) if Link::is_meant_by(text));
        if let Some(Event::Paste(text)) = ctx.input_mut(|input| input.events.extract_if(.., is_link).last()) {
            self.open_link(&text);
        }
    }

    pub(super) fn show_site_dialog(&mut self, ctx: &Context) {
        let Some(mut question) = self.links.question.take() else { return };
        let modal = Modal::new(Id::unique("site"))
            .frame(controls::dialog_frame(ctx))
            .show(ctx, |ui| question.ask(ui));
        if let Some(site) = &modal.inner {
            self.links.site = site.to_string();
            question.link.inspect(|link| self.put_on_clipboard(ctx, link, site));
        } else if !modal.should_close() {
            self.links.question = Some(question);
        }
    }
}

impl Question {
    fn ask(&mut self, ui: &mut Ui) -> Option<Site> {
        ui.set_width(560.0);
        ui.heading("Where should links lead?");
        controls::hint(
            ui,
            "Give the address of memloupe's web version, which scripts/web builds for any file server. \
             A link holds all that it shows, so nothing is uploaded.",
        );
        let field =
            TextEdit::singleline(&mut self.typed).hint_text("https://example.edu/memloupe/").margin(5);
        let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Site address");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if is_entered || !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let site = self.typed.parse::<Site>();
        if let Err(refusal) = &site
            && !self.typed.trim().is_empty()
        {
            controls::problem(ui, &refusal.to_string());
        }
        let words = if self.link.is_some() { "Copy the link" } else { "Use this site" };
        let is_clicked = controls::dialog_buttons(ui, |ui| {
            ui.add_enabled(site.is_ok(), controls::accented(ui, words)).clicked()
        });
        site.ok().filter(|_| is_entered || is_clicked)
    }
}

/// Whether `taken` has all that `given` does. It may have more, since a later version adds settings.
pub fn has_all_of(taken: &Value, given: &Value) -> bool {
    match (taken, given) {
        (Value::Object(taken), Value::Object(given)) => {
            given.iter().all(|(name, value)| taken.get(name).is_some_and(|own| has_all_of(own, value)))
        }
        (Value::Array(taken), Value::Array(given)) => {
            taken.len() == given.len() && taken.iter().zip(given).all(|(own, value)| has_all_of(own, value))
        }
        _ => taken == given,
    }
}
