//! Under a warp's picture: the choice of access, launch, block, warp, iteration and lane.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Layout, PopupCloseBehavior, Rect, RichText, ScrollArea, Ui, vec2};

use super::Command;
use crate::app::controls::{self, Number};
use crate::figure::theme::{CARD_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::program::{AccessChoice, Closeup, LANES, Reach};
use crate::report::closeup::{Focus, MapColours, Plays, access_words, cost_words, units};
use crate::report::program::{ProgramReport, ShownCloseup};

pub const HEIGHT: f32 = 86.0;
const SWITCH_WIDTH: f32 = 124.0;

/// What the controls hold.
pub struct Chooser {
    pub choice: AccessChoice,
    pub focus: Focus,
    pub colours: MapColours,
}

impl Chooser {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        report: &ProgramReport,
        shown: &ShownCloseup,
        commands: &mut Vec<Command>,
    ) {
        ui.painter().rect_filled(rect, CARD_RADIUS, palette(ui).card);
        let inside = rect.shrink2(vec2(10.0, 7.0));
        let closeup = &shown.closeup;
        paint::within(ui, inside, |ui| {
            let left = |ui: &mut Ui, this: &mut Self| this.access_menu(ui, report, closeup);
            controls::split_row(ui, ("chooser", 28.0), self, left, |ui, this| {
                this.pictures(ui);
                commands.extend(
                    controls::named(ui.button("✕"), "Back to the memory")
                        .clicked()
                        .then_some(Command::CloseCloseup),
                );
            });
        });
        let row = inside.with_min_y(inside.min.y + 34.0).shrink2(vec2(4.0, 0.0));
        let (numbers, switch) = row.split_left_right_at_x(row.max.x - SWITCH_WIDTH);
        let width = numbers.width() / if shown.shows_maps() { 3.0 } else { 4.0 };
        let column = |index: u8| {
            Rect::from_min_size(
                numbers.min + vec2(f32::from(index) * width, 0.0),
                vec2(width - 14.0, row.height()),
            )
        };
        paint::within(ui, column(0), |ui| self.block(ui, closeup));
        paint::within(ui, column(1), |ui| self.warp(ui, closeup));
        paint::within(ui, column(2), |ui| self.iteration(ui, closeup));
        let switch = switch.with_min_y(switch.min.y + 6.0);
        if shown.shows_maps() {
            paint::within(ui, switch, |ui| self.reach(ui, closeup));
        } else {
            paint::within(ui, column(3), |ui| self.lane(ui, closeup));
            paint::within(ui, switch, |ui| self.plays(ui, closeup));
        }
    }

    /// The controls that stay while presenting.
    pub fn presenting_row(&mut self, ui: &mut Ui, closeup: &Closeup) {
        self.pictures(ui);
        // Each asks for its room first, so that the row can wrap before it.
        let room = vec2(150.0, 40.0);
        if closeup.shape.block_warps() > 1 {
            ui.allocate_ui_with_layout(room, Layout::default(), |ui| self.warp(ui, closeup));
        }
        if closeup.iterations > 1 {
            ui.allocate_ui_with_layout(room, Layout::default(), |ui| self.iteration(ui, closeup));
        }
    }

    /// Fixes what was left open at what is on show, so that only one thing changes.
    fn pin(&mut self, closeup: &Closeup) -> &mut AccessChoice {
        let shown = closeup.choice();
        let choice = &mut self.choice;
        choice.call = choice.call.or(shown.call);
        choice.line = choice.line.or(shown.line);
        choice.access = choice.access.or(shown.access);
        choice.block = choice.block.or(shown.block);
        choice.warp = choice.warp.or(shown.warp);
        choice.iteration = choice.iteration.or(shown.iteration);
        choice
    }

    fn pictures(&mut self, ui: &mut Ui) {
        let mut picture = self.choice.maps.map(|_| self.colours);
        let options = [
            (None, "Lanes"),
            (Some(MapColours::Reads), "By reads"),
            (Some(MapColours::Warp), "By warp"),
            (Some(MapColours::Bank), "By bank"),
        ];
        if controls::segmented(ui, &mut picture, &options) {
            self.colours = picture.unwrap_or(self.colours);
            self.choice.maps = picture.map(|_| self.choice.maps.unwrap_or_default());
        }
    }

    fn block(&mut self, ui: &mut Ui, closeup: &Closeup) {
        let wanted = self.choice.block.unwrap_or(closeup.block);
        if let Some(block) = index(ui, "Block", wanted, closeup.shape.blocks()) {
            self.pin(closeup).block = Some(block);
        }
    }

    fn warp(&mut self, ui: &mut Ui, closeup: &Closeup) {
        let wanted = self.choice.warp.unwrap_or(closeup.warp);
        if let Some(warp) = index(ui, "Warp", wanted.into(), closeup.shape.block_warps()) {
            self.pin(closeup).warp = Some(warp as u32);
        }
    }

    fn iteration(&mut self, ui: &mut Ui, closeup: &Closeup) {
        let is_playing = self.focus.trail(closeup).is_some();
        let wanted =
            self.choice.iteration.filter(|_| !is_playing).unwrap_or_else(|| self.focus.iteration(closeup));
        if let Some(iteration) = index(ui, "Iteration", wanted, closeup.iterations) {
            self.pin(closeup).iteration = Some(iteration);
            self.focus.position = None;
        }
    }

    fn lane(&mut self, ui: &mut Ui, closeup: &Closeup) {
        let followed = self.focus.request(closeup).map_or(0, |request| self.focus.followed(request));
        if let Some(lane) = index(ui, "Lane", followed as u64, LANES as u64) {
            self.focus.lane = Some(lane as u32);
        }
    }

    fn plays(&mut self, ui: &mut Ui, closeup: &Closeup) {
        if closeup.requests.len() < 2 {
            ui.disable();
        }
        let mut plays_loop = self.focus.plays == Plays::Iterations && ui.is_enabled();
        ui.add_space(3.0);
        if controls::checkbox(ui, &mut plays_loop, "Play iterations").changed() {
            self.focus.plays = if plays_loop { Plays::Iterations } else { Plays::Steps };
            self.focus.position = None;
        }
    }

    fn reach(&mut self, ui: &mut Ui, closeup: &Closeup) {
        let mut reach = self.choice.maps.or(closeup.reach).unwrap_or_default();
        if controls::segmented(ui, &mut reach, &[(Reach::Block, "One block"), (Reach::Launch, "All")]) {
            self.choice.maps = Some(reach);
        }
    }

    fn access_menu(&mut self, ui: &mut Ui, report: &ProgramReport, closeup: &Closeup) {
        let words = format!("{} ▾", closeup.shown_access().map_or("", |access| &access.text));
        let font = fonts::mono(12.0);
        let fits = paint::text_width(ui.painter(), &words, font.clone()) + 24.0 <= ui.available_width();
        let words = if fits { words } else { format!("Line {} ▾", closeup.line.number) };
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let button = Button::new(RichText::new(words).font(font)).min_size(vec2(0.0, 26.0)).truncate();
        let (response, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
            controls::menu_body(ui, 380.0);
            self.accesses(ui, closeup);
            self.lines(ui, report, closeup);
            self.launches(ui, report, closeup);
            ui.add_space(4.0);
            if controls::primary(ui, "Go to its worst request").clicked() {
                let AccessChoice { call, line, access, maps, .. } = *self.pin(closeup);
                self.choice = AccessChoice { call, line, access, maps, ..AccessChoice::default() };
                ui.close();
            }
        });
        controls::named(response, "Choose an access");
    }

    fn accesses(&mut self, ui: &mut Ui, closeup: &Closeup) {
        controls::section(ui, "On this line");
        list(ui, "accesses", closeup.accesses.len(), |ui, row| {
            let access = &closeup.accesses[row];
            let words = format!("{} · {}", access_words(access), units(access.kind, access.cost.each()));
            if controls::radio(ui, row == closeup.access, &words).clicked() {
                let AccessChoice { call, line, maps, .. } = closeup.choice();
                self.choice = AccessChoice { call, line, access: Some(row), maps, ..AccessChoice::default() };
            }
        });
    }

    fn lines(&mut self, ui: &mut Ui, report: &ProgramReport, closeup: &Closeup) {
        controls::section(ui, "In this launch");
        list(ui, "lines", closeup.line_costs.len(), |ui, row| {
            let cost = &closeup.line_costs[row];
            let words = format!("Line {} · {}", report.run.named(cost.line).short(), cost_words(cost));
            if controls::radio(ui, cost.line == closeup.line, &words).clicked() {
                self.choice = AccessChoice {
                    call: Some(closeup.call),
                    line: Some(cost.line),
                    maps: self.choice.maps,
                    ..AccessChoice::default()
                };
            }
        });
    }

    /// Another launch keeps the line, if it has it.
    fn launches(&mut self, ui: &mut Ui, report: &ProgramReport, closeup: &Closeup) {
        let numbered = (1..)
            .zip(report.run.launches())
            .filter_map(|(number, index)| Some((number, index, report.call(index)?)));
        let launches: Vec<(u64, _, _)> = numbered
            .filter(|(_, _, call)| call.accesses.as_ref().is_some_and(|own| !own.is_empty()))
            .collect();
        if launches.len() < 2 {
            return;
        }
        controls::section(ui, "Launch");
        list(ui, "launches", launches.len(), |ui, row| {
            let (number, index, call) = launches[row];
            let words = format!("{number}. {}, line {}", call.name, report.run.named(call.line).short());
            if controls::radio(ui, index == closeup.call, &words).clicked() {
                let has_line = call.accesses.iter().flatten().any(|own| own.line == closeup.line);
                let line = has_line.then_some(closeup.line);
                self.choice = AccessChoice {
                    call: Some(index),
                    line,
                    maps: self.choice.maps,
                    ..AccessChoice::default()
                };
            }
        });
    }
}

fn list(ui: &mut Ui, name: &str, rows: usize, mut row: impl FnMut(&mut Ui, usize)) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let area = ScrollArea::vertical().id_salt(name).max_height(108.0).auto_shrink([false, true]);
        area.show_rows(ui, 22.0, rows, |ui, rows| rows.for_each(|index| row(ui, index)));
    });
}

/// A number below `count`. Gives it when the user has changed it.
fn index(ui: &mut Ui, label: &str, value: u64, count: u64) -> Option<u64> {
    let last = count.saturating_sub(1);
    let mut value = value.min(last);
    let has_changed =
        ui.add_enabled_ui(last > 0, |ui| Number::new(label, &mut value, 0..=last).strict().show(ui)).inner;
    has_changed.then_some(value)
}
