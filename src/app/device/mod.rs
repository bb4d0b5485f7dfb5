//! The Device tab: the check, the memory hierarchy, the memory test, and the card's capabilities and attributes.

mod check;
mod hierarchy;
mod memtest;
mod sharing;

use egui::{ComboBox, TextEdit, Ui};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::check::CheckPages;
use self::hierarchy::HierarchyPage;
use self::memtest::MemtestPage;
use self::sharing::Sharing;
use super::{View, ViewContext, controls};
use crate::labs::check::Checkup;
use crate::report::device::{self, Display};
use crate::report::{Content, Playback, Report, Snapshot, Source};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Page {
    #[default]
    Check,
    Hierarchy,
    Memtest,
    Capabilities,
    Attributes,
}

/// Each with its name, and with the page of a check's report that it shows, if it shows one.
const PAGES: [(Page, &str, Option<device::Page>); 5] = [
    (Page::Check, "Check", Some(device::Page::Check)),
    (Page::Hierarchy, "Memory hierarchy", None),
    (Page::Memtest, "Memory test", None),
    (Page::Capabilities, "Memory capabilities", Some(device::Page::Capabilities)),
    (Page::Attributes, "All attributes", Some(device::Page::Attributes)),
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Settings {
    page: Page,
    search: String,
    hierarchy: hierarchy::Choices,
    memtest: memtest::Choices,
}

#[derive(Default)]
pub struct DeviceView {
    page: Page,
    /// Words that an attribute's name must all contain.
    search: String,
    check: CheckPages,
    hierarchy: HierarchyPage,
    memtest: MemtestPage,
    sharing: Sharing,
}

impl DeviceView {
    fn shown(&self) -> Option<&Snapshot> {
        match self.page {
            Page::Hierarchy => self.hierarchy.shown.as_ref(),
            Page::Memtest => self.memtest.shown.as_ref(),
            _ => self.check.shown.as_ref(),
        }
    }

    fn check_controls(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        if self.check.is_comparison() {
            controls::section(ui, "A stored comparison");
            return self.check.run_controls(ui, cx);
        }
        let edit = TextEdit::singleline(&mut self.search).hint_text("Search attributes").char_limit(80);
        let field = ui.add(edit.margin(5).desired_width(ui.available_width().min(260.0)));
        if field.accessible_name("Search attributes").changed() {
            self.page = Page::Attributes;
        }
        if let Some((card, source)) = self.check.card_choice(ui).zip(self.source()) {
            self.take_deep_parts(&card, &source);
        }
        ui.add_space(10.0);
        self.check.run_controls(ui, cx);
    }

    fn page_menu(&mut self, ui: &mut Ui) {
        let chosen = PAGES.iter().find(|entry| entry.0 == self.page).map_or("", |entry| entry.1);
        let menu = ComboBox::from_id_salt("page").selected_text(chosen).width(170.0).show_ui(ui, |ui| {
            for (page, name, _) in PAGES {
                if ui.selectable_value(&mut self.page, page, name).clicked() {
                    ui.close();
                }
            }
        });
        menu.response.accessible_name("Page");
    }

    /// Puts a result on its page, and gives that page.
    fn take(&mut self, snapshot: Snapshot) -> Option<Page> {
        match &snapshot.content {
            Content::Device(report) => {
                self.search.clone_from(&report.display.search);
                self.take_deep_parts(&report.card, &snapshot.source);
                let page = PAGES.iter().find(|entry| entry.2 == Some(report.display.page))?.0;
                self.check = CheckPages::stored(snapshot);
                Some(page)
            }
            Content::Compare(_) => {
                self.check = CheckPages::stored(snapshot);
                Some(Page::Check)
            }
            Content::Hierarchy(report) => {
                self.hierarchy = HierarchyPage::stored(snapshot.clone(), report);
                Some(Page::Hierarchy)
            }
            Content::Memtest(_) => {
                self.memtest.restore(snapshot);
                Some(Page::Memtest)
            }
            _ => None,
        }
    }

    fn take_deep_parts(&mut self, card: &Checkup, source: &Source) {
        for part in device::deep_parts(card) {
            self.take(Snapshot::new(Source { device: card.machine.card.clone(), ..source.clone() }, part));
        }
    }
}

impl View for DeviceView {
    fn shows_progress(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut ViewContext<'_>) {
        let check_page = PAGES.iter().find(|entry| entry.0 == self.page).and_then(|entry| entry.2);
        self.check.update(cx, check_page.map(|page| Display { page, search: self.search.clone() }));
        self.hierarchy.update(cx, self.page == Page::Hierarchy);
        self.memtest.update(cx, self.page == Page::Memtest);
        self.sharing.update(cx);
    }

    fn controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        if !(self.page == Page::Check && self.check.is_comparison()) {
            controls::section(ui, "Show");
            controls::radios(ui, &mut self.page, &PAGES.map(|(page, name, _)| (page, name)));
        }
        match self.page {
            Page::Hierarchy => self.hierarchy.controls(ui, cx),
            Page::Memtest => self.memtest.controls(ui, cx),
            _ => self.check_controls(ui, cx),
        }
        if self.page != Page::Memtest && self.memtest.is_running() {
            controls::hint(ui, "The memory test is running. Anything else waits for it.");
        }
        let mut sharing = std::mem::take(&mut self.sharing);
        if let Some(snapshot) = self.shown() {
            sharing.controls(ui, cx, snapshot);
        }
        self.sharing = sharing;
    }

    fn main_controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        self.page_menu(ui);
        match self.page {
            Page::Hierarchy => self.hierarchy.display_controls(ui),
            Page::Memtest => self.memtest.run_controls(ui, cx),
            _ => self.check.run_controls(ui, cx),
        }
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        match self.page {
            Page::Hierarchy => self.hierarchy.picture(ui),
            Page::Memtest => self.memtest.picture(ui, cx),
            _ => self.check.picture(ui),
        }
    }

    fn source(&self) -> Option<Source> {
        self.shown().map(|snapshot| snapshot.source.clone())
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.shown().cloned()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let is_ours = matches!(
            snapshot.content,
            Content::Device(_) | Content::Compare(_) | Content::Hierarchy(_) | Content::Memtest(_)
        );
        if is_ours {
            self.page = self.take(snapshot.clone()).unwrap_or(self.page);
        }
        is_ours
    }

    fn settings(&self) -> Value {
        let settings = Settings {
            page: self.page,
            search: self.search.clone(),
            hierarchy: self.hierarchy.choices,
            memtest: self.memtest.choices,
        };
        serde_json::to_value(settings).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        if let Ok(settings) = Settings::deserialize(settings) {
            self.page = settings.page;
            self.search = settings.search;
            self.hierarchy.choices = settings.hierarchy;
            self.memtest.choices = settings.memtest;
        }
    }

    fn playback(&self) -> Option<Playback> {
        self.shown()?.content.report().playback()
    }

    fn seek(&mut self, step: Option<u64>) {
        if let Some(report) = self.memtest.report_mut() {
            report.seek(step);
        }
    }
}
