//! How the view's parts share the window.

use egui::{Align, Layout, Rect, RichText, ScrollArea, Ui, UiBuilder, vec2};

use super::chooser::{self, Chooser};
use super::files_menu::Wanted;
use super::{Command, ProgramView, cards, defines, exercise, scrubber, stepper, tabs, toolbar};
use crate::app::{Message, ViewContext, controls, try_it};
use crate::figure::program::{self as figure, diagram};
use crate::figure::theme::palette;
use crate::figure::{fonts, page, paint};
use crate::memory::size;
use crate::program::{Ending, Run};
use crate::report::program::{LessonShown, ProgramReport, ShownCloseup};
use crate::report::{Heading, Report};

const GAP: f32 = 10.0;
/// In a lower window a lesson's explanation moves from under the picture to under the editor.
const TALL_WINDOW: f32 = 780.0;
/// In less height than this, the picture and the cards under it do not both fit whole.
const CRAMPED_ROOM: f32 = 385.0;
/// In less than this, a warp's picture has no cards under it: its headline says as much.
const ROOM_FOR_CLOSEUP_CARDS: f32 = 520.0;
/// What the stepping buttons take together.
const STEPPING_WIDTH: f32 = 256.0;
/// The shell's margin around the controls.
const MARGIN: egui::Vec2 = vec2(18.0, 10.0);

fn is_tall(ui: &Ui) -> bool {
    ui.ctx().content_rect().height() >= TALL_WINDOW
}

impl ProgramView {
    fn lesson(&self) -> Option<LessonShown> {
        let taught = self.desk.current.taught().map(|(lesson, is_fixed)| LessonShown::of(lesson, is_fixed));
        taught.or_else(|| self.feed.report()?.lesson.clone()).filter(|_| self.desk.current.exercise.is_none())
    }

    pub(super) fn source_panel(&mut self, ui: &mut Ui) {
        let tabs = tabs::list(&self.desk.current, self.report_of_these_files());
        let run = self.feed.report().map(|report| &report.run);
        toolbar::show(ui, &self.desk, &tabs, run, &mut self.commands);
        self.banner(ui);
        if self.editor.file as usize >= tabs.len().max(1) {
            self.editor.turn_to(0);
        }
        self.tabs.show(ui, &tabs, self.editor.file, &mut self.commands);
        let room = paint::claim(ui);
        let sliders_height =
            defines::height(&self.known_defines, room.width(), if is_tall(ui) { 2 } else { 1 });
        let drawer_height = (room.height() * 0.27).clamp(112.0, 300.0).round();
        let (rest, drawer) = room.split_top_bottom_at_y(room.max.y - drawer_height);
        let (rest, sliders) = rest.split_top_bottom_at_y(rest.max.y - sliders_height);
        let form_height =
            self.forms.height(&self.desk.current, room.width(), if is_tall(ui) { 6 } else { 4 });
        let (source, form) = rest.split_top_bottom_at_y(rest.max.y - form_height);

        let source = source.expand2(vec2(MARGIN.x, 0.0)).with_max_y(source.max.y - GAP);
        for y in [source.min.y, source.max.y] {
            ui.painter().hline(source.x_range(), y, (1.0, palette(ui).line));
        }
        let is_edited = self.edit(ui, source);
        let document = &mut self.desk.current;
        if paint::within(ui, form, |ui| self.forms.show(ui, document)) || is_edited {
            self.feed.wait_for_a_pause(ui.input(|input| input.time));
        }
        paint::within(ui, sliders, |ui| defines::grid(ui, &self.known_defines, document));
        let explanation = self.lesson().filter(|_| !is_tall(ui)).map(|lesson| lesson.explanation);
        if let Some(report) = self.feed.report() {
            paint::within(ui, drawer, |ui| {
                self.drawer.show(ui, report, explanation.as_deref(), &mut self.commands);
            });
        }
    }

    /// The report, while it counts the files as the document does.
    fn report_of_these_files(&self) -> Option<&ProgramReport> {
        let names = self.desk.current.project.others.iter().map(|other| &other.name);
        self.feed.report().filter(|report| report.source.other_files.iter().map(|file| &file.name).eq(names))
    }

    /// Shows the file whose tab is chosen, and gives whether it was edited.
    fn edit(&mut self, ui: &mut Ui, room: Rect) -> bool {
        let file = self.editor.file;
        let has_these_files = self.report_of_these_files().is_some();
        let report = self.feed.report().filter(|_| has_these_files);
        let inside = room.shrink2(vec2(0.0, 1.0));
        if file >= self.desk.current.file_count() {
            let mut launcher = report.map_or("", |report| report.text_of(file));
            paint::within(ui, inside, |ui| {
                self.editor.show(ui, &mut launcher, 0, report, &mut self.commands)
            });
            return false;
        }
        let all_bytes: usize = self.desk.current.texts().map(str::len).sum();
        let document = self.desk.current.file_mut(file);
        if document.is_oversize() {
            paint::within(ui, room.shrink2(MARGIN), |ui| toolbar::oversize(ui, document, &mut self.commands));
            return false;
        }
        let line_count = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count();
        let marked = report.filter(|report| line_count(report.text_of(file)) == line_count(&document.text));
        let other_bytes = all_bytes - document.text.len();
        let is_edited = paint::within(ui, inside, |ui| {
            self.editor.show(ui, &mut document.text, other_bytes, marked, &mut self.commands)
        });
        if is_edited {
            document.after_edit();
        }
        is_edited
    }

    /// The one thing that most needs the user's answer, if anything does.
    fn banner(&mut self, ui: &mut Ui) {
        let unfinished = self.feed.report().map(|report| &report.run).filter(|run| run.shortfall().is_some());
        if let Some(conflict) = &self.on_disk.conflict {
            toolbar::conflict(ui, &conflict.on_disk.file_name(), &mut self.commands);
        } else if let Some((header, folder)) = unfinished.and(self.on_disk.nearby.first()) {
            let words =
                format!("{header} is in the folder “{}”", folder.file_name().unwrap_or_default().display());
            self.commands
                .extend(toolbar::offer(ui, &words, "Use that folder").then_some(Command::AddNearbyFolder(0)));
        } else if let Some(path) = unfinished.and_then(|run| run.missing_files.first())
            && toolbar::offer(ui, &format!("It could not open {path}"), "Give it the file…")
        {
            self.commands.push(Command::AskWhatToAdd(Wanted::MissingFile(0)));
        } else if unfinished.is_some_and(Run::awaits_launch)
            && self.desk.current.project.launch.is_none()
            && toolbar::offer(ui, "Is main in another file?", "Add that file…")
        {
            self.commands.push(Command::AskWhatToAdd(Wanted::Source));
        }
    }

    pub(super) fn presenting_row(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        toolbar::switch(ui, &self.desk.current, &mut self.commands);
        // They come before the buttons that come and go, so that they hold still under a drag.
        for define in &self.known_defines {
            defines::slider(ui, define, &mut self.desk.current);
        }
        if let Some(report) = self.feed.report() {
            exercise::buttons(ui, &self.desk.current, report, &mut self.commands);
        }
        if self.desk.current.exercise.is_some() && ui.button("Edit it").clicked() {
            self.outbox.push(Message::WorkBeforeTheClass);
        }
        if self.has_closeup() {
            self.commands.extend(ui.button("Memory").clicked().then_some(Command::CloseCloseup));
            self.choose(cx, |chooser, _, shown, _| chooser.presenting_row(ui, &shown.closeup));
        } else if let Some(report) = self.feed.report().filter(|report| report.shown_task().is_none()) {
            stepper::warp_button(ui, report, &mut self.commands);
            // They go to the next row together.
            ui.allocate_ui_with_layout(
                vec2(STEPPING_WIDTH, 24.0),
                Layout::left_to_right(Align::Center),
                |ui| {
                    stepper::buttons(ui, report, self.feed.position(), &mut self.commands);
                },
            );
            let width = ui.available_size_before_wrap().x - 1.0;
            if width > 80.0 {
                let moved = ui.allocate_ui_with_layout(vec2(width, 20.0), Layout::default(), |ui| {
                    scrubber::show(ui, report, self.feed.position())
                });
                self.commands.extend(moved.inner.map(Command::GoTo));
            }
        }
    }

    /// Takes the top of `room` for an exercise's buttons.
    fn exercise_row(&mut self, ui: &mut Ui, room: &mut Rect) {
        let Some(report) = self.feed.report().filter(|_| self.desk.current.exercise.is_some()) else {
            return;
        };
        let row = room.with_max_y(room.min.y + 28.0);
        room.min.y = (row.max.y + GAP).min(room.max.y - 1.0);
        let buttons =
            |ui: &mut Ui, commands: &mut _| exercise::buttons(ui, &self.desk.current, report, commands);
        paint::within(ui, row, |ui| {
            controls::split_row(
                ui,
                ("exercise", row.height()),
                &mut self.commands,
                buttons,
                exercise::handing_on,
            );
        });
    }

    fn has_closeup(&self) -> bool {
        self.feed.report().is_some_and(|report| report.closeup.is_some())
    }

    /// Lets some controls change what the closeup shows.
    fn choose(
        &mut self,
        cx: &ViewContext<'_>,
        controls: impl FnOnce(&mut Chooser, &ProgramReport, &ShownCloseup, &mut Vec<Command>),
    ) -> Option<()> {
        let report = self.feed.report()?;
        let shown = report.closeup.as_ref()?;
        let before = self.feed.lens.choice.clone().unwrap_or_else(|| shown.closeup.choice());
        let mut chooser = Chooser { choice: before.clone(), focus: shown.focus, colours: shown.colours };
        controls(&mut chooser, report, shown, &mut self.commands);
        let shown = self.feed.report_mut()?.closeup.as_mut()?;
        shown.focus = chooser.focus;
        shown.colours = chooser.colours;
        if chooser.choice != before {
            self.examine(cx, chooser.choice);
        }
        Some(())
    }

    fn heading(&self) -> Heading {
        match (&self.feed.latest.problem, self.feed.report()) {
            (Some(problem), Some(_)) => Heading::new("No new result; the last picture stays", problem),
            (Some(problem), None) => Heading::new("The program was not run", problem),
            _ if self.desk.current.text.trim().is_empty() => Heading::new(
                "Paste a CUDA program",
                "A whole file or a fragment will do. It runs as you type, with or without a GPU.",
            ),
            (None, Some(report)) => report.heading(),
            (None, None) => Heading::new(
                "Running the program",
                "Every thread runs on the CPU, in turn. Smaller sizes are quicker, and often show the same mistake.",
            ),
        }
    }

    pub(super) fn stage(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        let whole = ui.available_rect_before_wrap();
        page::heading(ui, &self.heading());
        self.offer_try(ui);
        // Room for two lines of detail keeps the picture still while stepping.
        let mut room = paint::claim(ui);
        room.min.y = room.min.y.max(whole.min.y + if whole.height() < 620.0 { 74.0 } else { 77.0 });
        if cx.presenting {
            if let Some(report) = self.feed.report() {
                room = figure::surround(ui, room, report, figure::CureIs::in_window(report, true));
            }
        } else {
            self.exercise_row(ui, &mut room);
            self.coverage(ui, &mut room);
        }
        if self.has_closeup() && !cx.presenting {
            let strip = room.with_min_y(room.max.y - chooser::HEIGHT);
            self.choose(cx, |chooser, report, shown, commands| {
                chooser.show(ui, strip, report, shown, commands);
            });
            room.max.y = strip.min.y - GAP;
            if room.height() >= ROOM_FOR_CLOSEUP_CARDS {
                room.max.y -= self.cards(ui, room);
            }
        } else if let Some(report) =
            self.feed.report().filter(|report| !cx.presenting && report.run.timeline.count > 0)
        {
            let strip = room.with_min_y(room.max.y - stepper::HEIGHT);
            self.stepper.show(ui, strip, report, self.feed.position(), &mut self.commands);
            room.max.y = strip.min.y - GAP;
            room.max.y -= self.cards(ui, room);
        }
        let task = self.feed.report().and_then(|report| Some((report.shown_task()?, &report.run)));
        match (self.feed.report().map(|report| &report.run.ending), &self.feed.last_good) {
            _ if let Some((shown, run)) = task => figure::task::draw(ui, room, shown, run),
            (Some(Ending::Refused(_)), Some(last_good)) => paint::within(ui, room, |ui| {
                ui.set_opacity(0.35);
                match &last_good.closeup {
                    Some(shown) => _ = figure::closeup(ui, room, shown),
                    None => _ = diagram::draw(ui, room, last_good, None),
                }
            }),
            _ => self.memory.show(ui, cx, room, &mut self.feed, &mut self.commands),
        }
        self.activity(ui, room);
    }

    fn offer_try(&mut self, ui: &mut Ui) {
        let Some((report, source)) = self.feed.latest.shown() else { return };
        if report.run.held_back_a_kernel
            && try_it::offer(
                ui,
                "A kernel was kept from the card.",
                source,
                !self.feed.is_current(&self.desk.current),
            )
        {
            self.commands.push(Command::TryFaults);
        }
    }

    /// Says at the top of `room` how much was checked, and offers a size that fits.
    fn coverage(&mut self, ui: &mut Ui, room: &mut Rect) {
        let Some(run) = self.feed.report().map(|report| &report.run) else { return };
        // The headline of a refusal says as much, and a strip would make the picture jump while typing.
        if matches!(run.ending, Ending::Refused(_)) && run.smaller.is_none() {
            return;
        }
        let offer = run.smaller.as_ref().map(|smaller| {
            format!("Set {}", smaller.listed(|own| format!("{} to {}", own.name, size::count(own.value))))
        });
        let width = |words: &String| paint::text_width(ui.painter(), words, fonts::strong(13.0)) + 24.0;
        let width = offer.as_ref().map_or(0.0, width).min(room.width() * 0.4);
        let (Some(strip), Some(offer)) = (figure::coverage::draw(ui, room, run, width), offer) else {
            return;
        };
        let corner = UiBuilder::new().max_rect(strip.shrink(4.0).with_min_x(strip.max.x - 4.0 - width));
        let ui = &mut ui.new_child(corner.layout(Layout::right_to_left(Align::Center)));
        ui.spacing_mut().button_padding.y = 3.0;
        let button = controls::accented(ui, &offer).truncate();
        if ui.add_enabled(self.feed.is_current(&self.desk.current), button).clicked() {
            self.commands.push(Command::Shrink);
        }
    }

    /// Draws along the bottom of `room`, and gives the height to keep clear.
    fn cards(&mut self, ui: &mut Ui, room: Rect) -> f32 {
        let (lesson, Some(report)) = (self.lesson(), self.feed.report()) else { return 0.0 };
        let height = self.cards_height.min(room.height() * 0.42);
        let area =
            ScrollArea::vertical().id_salt("cards").min_scrolled_height(0.0).max_height(room.height() * 0.42);
        let shown = paint::within(ui, room.translate(vec2(0.0, room.height() - height)), |ui| {
            area.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 8.0;
                cards::finding(
                    ui,
                    report,
                    lesson.as_ref().is_some_and(|lesson| !lesson.is_fixed),
                    room.height() < CRAMPED_ROOM,
                    &mut self.commands,
                );
                if let Some(lesson) = lesson.filter(|_| is_tall(ui)) {
                    cards::lesson(ui, &lesson);
                }
                cards::lockstep(ui, report);
            })
        });
        if (shown.content_size.y - self.cards_height).abs() > 0.5 {
            self.cards_height = shown.content_size.y;
            ui.ctx().request_discard("the cards under the picture changed height");
            ui.ctx().request_repaint();
        }
        if height > 0.0 { height + GAP } else { 0.0 }
    }

    /// Over the picture: a way to cancel slow work, or to try again.
    fn activity(&mut self, ui: &mut Ui, room: Rect) {
        let (words, action, command) = if self.patience.has_run_out(ui, self.feed.is_busy()) {
            let work = match () {
                () if self.feed.is_running() => "Running",
                () if self.feed.lens.is_busy() => "Replaying the kernel",
                () => "Going to that step",
            };
            (format!("{work}… {} s", self.patience.count_seconds(ui)), "Cancel", Command::Cancel)
        } else if self.feed.latest.problem.is_some() && !self.feed.is_busy() {
            ("Not up to date".to_owned(), "Run again", Command::RunAgain)
        } else {
            return;
        };
        let plate = Rect::from_center_size(room.center_bottom() - vec2(0.0, 34.0), vec2(270.0, 48.0));
        if self.feed.report().is_some_and(|report| !report.source.texts().eq(self.desk.current.texts())) {
            ui.painter().rect_filled(room, 8, palette(ui).page.gamma_multiply(0.55));
        }
        ui.painter().rect(plate, 8, palette(ui).card, (1.0, palette(ui).line), egui::StrokeKind::Inside);
        let inside = UiBuilder::new().max_rect(plate.shrink2(vec2(14.0, 0.0)));
        let ui = &mut ui.new_child(inside.layout(Layout::right_to_left(Align::Center)));
        self.commands.extend(controls::primary(ui, action).clicked().then_some(command));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.label(RichText::new(words)));
    }
}
