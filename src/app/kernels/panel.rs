//! The controls: the example and its sliders, the kernel's lines, and which warp to look at.

use egui::{ComboBox, Frame, Margin, RichText, ScrollArea, Sense, Ui, vec2};

use super::{Choices, KernelsView, listen};
use crate::app::controls::{self, Number};
use crate::app::{Message, ProgramToOpen, ViewContext};
use crate::figure::kernels::{Drawn, Listing};
use crate::figure::theme::{CONTROL_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::labs::kernels::{EXAMPLES, Slider, Stops};
use crate::program::{Access, AccessChoice, Closeup, Finding, LANES};
use crate::report::closeup::{MapColours, Plays, noun};
use crate::report::kernels::{Display, KernelsReport};

/// The kernel's lines reach this far into the panel's margins, to its edges.
const MARGIN: f32 = 18.0;
/// What the controls under the lines usually need.
const HEIGHT_BELOW_LINES: f32 = 250.0;

pub fn show(ui: &mut Ui, view: &mut KernelsView, cx: &mut ViewContext<'_>) {
    let room = ui.available_rect_before_wrap().expand2(vec2(MARGIN, 0.0));
    paint::within(ui, room, |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let top = ui.cursor().min.y;
            Frame::new().inner_margin(Margin::symmetric(MARGIN as i8, 2)).show(ui, |ui| {
                what_runs(ui, &mut view.choices);
                if let Some(report) = &view.report {
                    let height = room.height() - (ui.cursor().min.y - top) - HEIGHT_BELOW_LINES;
                    lines(ui, report, height, &mut view.choices, cx);
                    for finding in &report.counts.findings {
                        note(ui, finding, &mut view.choices);
                    }
                    what_is_drawn(ui, &report.counts.closeup, &mut view.choices.display);
                }
                ui.add_space(2.0);
                view.feed.controls(ui, cx, &view.choices.settings);
            });
        });
    });
}

fn what_runs(ui: &mut Ui, choices: &mut Choices) {
    example_menu(ui, choices);
    variants(ui, choices);
    let settings = &choices.settings;
    ui.label(paint::prose(
        settings.variant().idea,
        &fonts::text(12.0),
        palette(ui).muted,
        ui.available_width(),
    ));
    let sliders = settings.example().sliders;
    ui.spacing_mut().item_spacing.x = 16.0;
    ui.columns(sliders.len(), |columns| {
        for (ui, own) in columns.iter_mut().zip(sliders) {
            ui.vertical(|ui| slider(ui, own, choices));
        }
    });
}

fn example_menu(ui: &mut Ui, choices: &mut Choices) {
    let chosen = choices.settings.example();
    let menu = ComboBox::from_id_salt("example")
        .selected_text(chosen.title)
        .width(ui.available_width())
        .height(300.0);
    let menu = menu.show_ui(ui, |ui| {
        for example in EXAMPLES {
            if ui.selectable_label(example.name == chosen.name, example.title).clicked() {
                choices.choose_example(example);
                ui.close();
            }
        }
    });
    menu.response.accessible_name("Example");
}

pub fn variants(ui: &mut Ui, choices: &mut Choices) {
    let all = choices.settings.example().variants;
    let options: Vec<_> = all.iter().map(|variant| (variant.name, variant.label)).collect();
    let mut chosen = choices.settings.variant().name;
    if controls::segmented(ui, &mut chosen, &options) {
        choices.choose_variant(chosen);
    }
}

/// One that the chosen variant ignores is faint, and moving it goes to a variant that it changes.
pub fn slider(ui: &mut Ui, slider: &Slider, choices: &mut Choices) {
    let mut value = choices.settings.sliders.of(slider.name);
    let usual_opacity = ui.opacity();
    if !choices.settings.variant().sliders.contains(&slider.name) {
        ui.multiply_opacity(0.55);
    }
    let is_moved = match slider.stops {
        Stops::Between(first, last) => Number::new(slider.label, &mut value, first..=last).strict().show(ui),
        Stops::Listed(stops) => {
            ui.label(RichText::new(slider.label).color(palette(ui).muted));
            let labels: Vec<_> = stops.iter().map(u64::to_string).collect();
            let options: Vec<_> = stops.iter().copied().zip(labels.iter().map(String::as_str)).collect();
            controls::segmented(ui, &mut value, &options)
        }
    };
    ui.set_opacity(usual_opacity);
    if !is_moved {
        return;
    }
    choices.settings.sliders.set(slider.name, value);
    slider.name.clone_into(&mut choices.display.along);
    let mut chosen_first =
        [choices.settings.variant()].into_iter().chain(choices.settings.example().variants);
    if let Some(changed) = chosen_first.find(|variant| variant.sliders.contains(&slider.name)) {
        choices.choose_variant(changed.name);
    }
}

fn lines(ui: &mut Ui, report: &KernelsReport, height: f32, choices: &mut Choices, cx: &mut ViewContext<'_>) {
    let name = report.settings.example().file_name();
    let title = |ui: &mut Ui, _: &mut ViewContext<'_>| {
        ui.spacing_mut().item_spacing.x = 10.0;
        ui.label(RichText::new("Cost per warp").font(fonts::strong(12.0)).color(palette(ui).faint));
        ui.label(RichText::new(&name).size(12.0).color(palette(ui).faint));
    };
    let link = |ui: &mut Ui, cx: &mut ViewContext<'_>| {
        if ui.link(RichText::new("Open as program").size(12.0)).clicked() {
            cx.send(Message::OpenProgram(ProgramToOpen::Example {
                name: name.clone(),
                text: report.cuda_program(),
                choice: AccessChoice { maps: None, ..report.counts.closeup.choice() },
            }));
        }
    };
    controls::split_row(ui, ("kernel lines", 20.0), cx, title, link);

    let width = ui.available_width();
    let room = vec2(width + 2.0 * MARGIN, height.max(Listing::least_height(report)));
    let listing = Listing::in_panel(ui, report, room);
    let (rect, _) = ui.allocate_exact_size(vec2(width, listing.height() + 8.0), Sense::hover());
    let band = rect.expand2(vec2(MARGIN, 0.0));
    ui.painter().rect_filled(band, 0, palette(ui).tint(palette(ui).page, 0.6));
    let lines = listing.paint(ui, band.min + vec2(0.0, 4.0));
    listen(ui, &Drawn { lines, ..Drawn::default() }, report, choices);
}

pub const PICTURES: [(Option<MapColours>, &str); 4] = [
    (None, "One warp"),
    (Some(MapColours::Reads), "By reads"),
    (Some(MapColours::Warp), "By warp"),
    (Some(MapColours::Bank), "By bank"),
];

fn what_is_drawn(ui: &mut Ui, closeup: &Closeup, display: &mut Display) {
    controls::segmented(ui, &mut display.colours, &PICTURES);
    let before = closeup.choice();
    let mut choice = before.clone();
    if closeup.accesses.len() > 1 && display.colours.is_none() {
        let label = |access: &Access| format!("{} {}", noun(access.kind), access.text);
        let labels: Vec<_> = closeup.accesses.iter().map(label).collect();
        let options: Vec<_> =
            labels.iter().enumerate().map(|(index, label)| (Some(index), label.as_str())).collect();
        controls::segmented(ui, &mut choice.access, &options);
    }
    let mut warp = u64::from(closeup.warp);
    let mut iteration = closeup.iteration;
    let mut lane = display.focus.request(closeup).map_or(0, |request| display.focus.followed(request) as u64);
    ui.columns(3, |columns| {
        let counter = |ui: &mut Ui, label, value: &mut u64, count: u64| {
            let number = Number::new(label, value, 0..=count.saturating_sub(1)).strict();
            ui.vertical(|ui| ui.add_enabled_ui(count > 1, |ui| number.show(ui)).inner).inner
        };
        counter(&mut columns[0], "Warp", &mut warp, closeup.shape.block_warps());
        counter(&mut columns[1], "Iteration", &mut iteration, closeup.iterations);
        if counter(&mut columns[2], "Lane", &mut lane, LANES as u64) {
            display.focus.lane = Some(lane as u32);
        }
    });
    choice.warp = Some(warp as u32);
    choice.iteration = Some(iteration);
    if choice != before {
        display.choice = choice;
    }
    if closeup.iterations > 1 && display.colours.is_none() {
        let mut plays_iterations = display.focus.plays == Plays::Iterations;
        if controls::checkbox(ui, &mut plays_iterations, "Play the loop's iterations").changed() {
            display.focus.plays = if plays_iterations { Plays::Iterations } else { Plays::Steps };
            display.focus.position = None;
        }
    }
}

/// What Program would say of this kernel.
fn note(ui: &mut Ui, finding: &Finding, choices: &mut Choices) {
    let palette = palette(ui);
    let frame = Frame::new()
        .fill(palette.raised)
        .corner_radius(CONTROL_RADIUS)
        .inner_margin(Margin::symmetric(12, 8));
    let card = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        let title = format!("{} · line {}", finding.code.name(), finding.line.number);
        let title = |ui: &mut Ui, _: &mut Choices| {
            ui.label(RichText::new(title).font(fonts::mono(12.0)).color(palette.warning));
        };
        let offer = |ui: &mut Ui, choices: &mut Choices| {
            ui.spacing_mut().button_padding = vec2(8.0, 2.0);
            if let Some(fixed) = choices.settings.fixed()
                && ui.add(controls::accented(ui, "Show it fixed")).clicked()
            {
                choices.settings = fixed;
                choices.choose_line(None);
            }
        };
        controls::split_row(ui, ("kernel note", 22.0), choices, title, offer);
        ui.label(paint::prose(
            &format!("Fix: {}", finding.fix),
            &fonts::text(12.0),
            palette.good,
            ui.available_width(),
        ));
    });
    let card = card.response.rect;
    ui.painter().rect_filled(card.with_max_x(card.min.x + 3.0), 1, palette.warning);
}
