//! The machine from left to right: a multiprocessor, the chip, the card and the host, joined by pipes.

use egui::{Align2, Color32, Rangef, Rect, Ui, pos2, vec2};

use super::colour;
use super::parts::{Memory, Pen};
use crate::figure::device::wording::titled_card;
use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::hierarchy::{Level, LevelName};
use crate::memory::size;
use crate::report::device::hierarchy::{self, HierarchyReport, bandwidth, rounded};

/// In a lower card, the machine gets the title's room.
const LEAST_HEIGHT_WITH_TITLE: f32 = 250.0;

/// Where everything goes.
struct Plan {
    card: Rect,
    chip: Rect,
    multiprocessor: Rect,
    registers: Rect,
    /// In the order of the levels.
    memories: [Rect; 5],
    /// Where each level's pipe runs, at its thickest.
    pipes: [Rect; 5],
}

impl Plan {
    fn new(room: Rect, scale: f32) -> Self {
        let x = |share: f32| room.min.x + share * room.width();
        let between = |left: f32, right: f32, y: Rangef| Rect::from_x_y_ranges(x(left)..=x(right), y);
        let inset = (0.03 * room.height()).clamp(4.0, 12.0);
        let label = (22.0 * scale).max(17.0);
        let card = between(0.0, 0.815, room.y_range());
        let chip = between(0.008, 0.565, room.y_range().shrink(inset));
        let multiprocessor = between(0.016, 0.358, Rangef::new(chip.min.y + 2.0 * inset, chip.max.y - inset));
        let inner = Rangef::new(multiprocessor.min.y + label, multiprocessor.max.y - inset);
        let registers = between(0.026, 0.128, inner);
        let shared = between(0.218, 0.348, Rangef::new(inner.min, inner.center() - inset / 2.0));
        let l1 = between(0.218, 0.348, Rangef::new(inner.center() + inset / 2.0, inner.max));
        let l2 = between(0.442, 0.555, Rangef::new(chip.min.y + label, inner.max));
        let link_height = (0.06 * room.height()).clamp(10.0, 22.0);
        let link_y = l2.max.y - 9.0 * scale - link_height / 2.0;
        let device = between(
            0.655,
            0.805,
            Rangef::new(room.min.y + label + 2.0, link_y - link_height / 2.0 - label - 2.0),
        );
        let host = between(0.868, 1.0, room.y_range());
        let pipe = |near: Rect, far: Rect, y: f32, thickness: f32| {
            Rect::from_x_y_ranges(near.max.x..=far.min.x, Rangef::point(y).expand(thickness / 2.0))
        };
        let thickest = 0.78 * l1.height();
        let pipes = [
            pipe(registers, shared, shared.center().y, thickest),
            pipe(registers, l1, l1.center().y, thickest),
            pipe(l1, l2, l1.center().y, thickest),
            pipe(l2, device, device.center().y, thickest),
            pipe(l2, host, link_y, link_height),
        ];
        Self { card, chip, multiprocessor, registers, memories: [shared, l1, l2, device, host], pipes }
    }
}

pub fn draw(ui: &Ui, rect: Rect, report: &HierarchyReport, levels: &[Level; 5]) {
    let room = if rect.height() >= LEAST_HEIGHT_WITH_TITLE {
        let asides =
            ["Pipe thickness follows log bandwidth, summed over all SMs", "Pipes follow log bandwidth"];
        titled_card(ui, rect, &["The memory hierarchy, measured"], &asides)
    } else {
        paint::card(ui, rect, "", Color32::PLACEHOLDER).expand(4.0)
    };
    if room.width() < 300.0 || room.height() < 110.0 {
        return;
    }
    // A tall page would stretch the boxes into columns.
    let room =
        Rect::from_center_size(room.center(), vec2(room.width(), room.height().min(0.62 * room.width())));
    let pen = Pen::new(ui, (room.width() / 980.0).min(room.height() / 260.0).clamp(0.8, 1.6));
    let plan = Plan::new(room, pen.scale);
    frames(&pen, &plan, report);
    pipes(&pen, &plan, report, levels);
    let registers = Memory {
        colour: pen.palette.registers,
        name: vec!["Registers".into()],
        size: report.results.sizes.register_bytes.map(size::bytes).into_iter().collect(),
        remark: ["loads end here", ""].map(String::from).into(),
        grain: [11.0, 8.0],
        ..Memory::default()
    };
    pen.memory(plan.registers, &registers);
    for (level, &rect) in levels.iter().zip(&plan.memories) {
        pen.memory(rect, &memory(ui, report, levels, level));
    }
    let spots = plan.memories.map(|rect| Spot { row: 0, rect });
    Spots { name: "The machine", area: rect, reach: 4.0, spots: &spots }
        .explore(ui, |index| describe(&levels[index]));
}

fn frames(pen: &Pen<'_>, plan: &Plan, report: &HierarchyReport) {
    let palette = pen.palette;
    let Plan { card, chip, multiprocessor, registers, memories: [.., l2, device, _], .. } = *plan;
    pen.frame(card, Color32::TRANSPARENT, palette.tint(palette.device, 0.5));
    pen.frame(chip, Color32::TRANSPARENT, palette.hatch);
    let depth = (multiprocessor.min.y - chip.min.y) / 4.0;
    for behind in [2.0, 1.0, 0.0] {
        // It is opaque, so that the outlines behind it stay out of its title.
        let fill = palette.card.lerp_to_gamma(palette.raised, 0.7);
        pen.frame(multiprocessor.translate(vec2(depth, -depth) * behind), fill, palette.hatch);
    }
    let font = fonts::strong(pen.points(12.0));
    let count = report.results.sizes.multiprocessors;
    pen.line(font.clone(), palette.text, multiprocessor.width() - 20.0).write(
        pos2(registers.min.x, f32::midpoint(multiprocessor.min.y, registers.min.y)),
        Align2::LEFT_CENTER,
        &[
            format!("One multiprocessor of {count}; GB/s are for all"),
            format!("One SM of {count}; GB/s are for all"),
            format!("One SM of {count}"),
        ],
    );
    let at = pos2(l2.max.x, f32::midpoint(chip.min.y, l2.min.y));
    pen.line(font.clone(), palette.faint, l2.width()).write(at, Align2::RIGHT_CENTER, &["The chip"]);
    let name = report.results.machine.card.as_str();
    let at = pos2(device.max.x, f32::midpoint(card.min.y, device.min.y));
    pen.line(font, palette.device, device.max.x - chip.max.x - 6.0).write(
        at,
        Align2::RIGHT_CENTER,
        &[name, name.trim_start_matches("NVIDIA "), "The card"],
    );
}

fn pipes(pen: &Pen<'_>, plan: &Plan, report: &HierarchyReport, levels: &[Level; 5]) {
    let speeds =
        levels.each_ref().map(|level| Some(level.speed.as_ref().ok()?.gb_per_s).filter(|&it| it > 0.0));
    let logs = || speeds.iter().flatten().map(|gb_per_s| gb_per_s.log10() as f32);
    let slowest = logs().fold(f32::MAX, f32::min);
    let fastest = logs().fold(slowest + 1.0, f32::max);
    let thinnest = plan.pipes[4].height();
    for ((level, speed), widest) in levels.iter().zip(speeds).zip(plan.pipes) {
        let Some(gb_per_s) = speed else {
            pen.painter.hline(widest.x_range(), widest.center().y, (1.0, pen.palette.hatch));
            continue;
        };
        let share = (gb_per_s.log10() as f32 - slowest) / (fastest - slowest);
        let thickness = egui::lerp(thinnest..=widest.height(), share);
        let pipe = Rect::from_center_size(widest.center(), vec2(widest.width(), thickness));
        pen.pipe(pipe, colour(pen.palette, level.name));
        if level.name == LevelName::Host {
            link(pen, plan, pipe, report, gb_per_s);
        } else {
            pen.flow(pipe, &bandwidth(gb_per_s));
        }
    }
}

/// The words around the pipe to the host.
fn link(pen: &Pen<'_>, plan: &Plan, pipe: Rect, report: &HierarchyReport, gb_per_s: f64) {
    let across = Rangef::new(plan.chip.max.x, plan.card.max.x).shrink(4.0);
    let speed = format!("{} GB/s", bandwidth(gb_per_s));
    let figure = pen.line(fonts::text(pen.points(13.0)), pen.palette.text, across.span());
    let wordings = [format!("{speed}, read by a kernel"), speed];
    figure.write(pos2(across.center(), pipe.min.y - 3.0), Align2::CENTER_BOTTOM, &wordings);
    let name = pen.line(fonts::text(pen.points(11.5)), pen.palette.muted, across.span());
    if let Some(link) = report.results.machine.link.under_load
        && plan.card.max.y - pipe.max.y >= 1.4 * name.font.size + 3.0
    {
        let ceiling = link.gb_per_s().map(|it| format!("{link} · {} GB/s ceiling", size::three_digits(it)));
        let wordings: Vec<_> = ceiling.into_iter().chain([link.to_string()]).collect();
        name.write(pos2(across.center(), pipe.max.y + 3.0), Align2::CENTER_TOP, &wordings);
    }
}

fn memory(ui: &Ui, report: &HierarchyReport, levels: &[Level; 5], level: &Level) -> Memory {
    let size = level.bytes.map(|bytes| {
        let bytes = size::bytes(bytes);
        let fullest = match level.name {
            LevelName::Shared => format!("up to {bytes}"),
            LevelName::L1 => format!("{bytes} seen"),
            LevelName::L2 => format!("{bytes}, all SMs"),
            LevelName::Device => bytes.clone(),
            LevelName::Host => format!("{bytes} available"),
        };
        vec![fullest, bytes]
    });
    let remark = level.speed.as_ref().ok().map(|speed| match hierarchy::yardstick(levels) {
        Some((nearest, _)) if nearest != level.name => {
            let times = hierarchy::times_nearest(levels, level).map(rounded).unwrap_or_default();
            let times = format!("{times} × {}", nearest.short_label());
            if level.name == LevelName::Host {
                vec![format!("{times}, if pinned"), times]
            } else {
                vec![times]
            }
        }
        _ => vec![
            hierarchy::Display { in_cycles: !report.display.in_cycles, ..report.display }.latency_text(speed),
        ],
    });
    let latency = match &level.speed {
        Ok(speed) => {
            let text = report.display.latency_text(speed);
            vec![text.clone(), text.replace("cycles", "cyc")]
        }
        Err(_) => vec!["?".to_owned()],
    };
    let missing =
        if level.name == LevelName::Host || !report.results.complete { "not measured" } else { "no plateau" };
    Memory {
        colour: colour(palette(ui), level.name),
        name: [level.name.label(), level.name.short_label()].map(String::from).into(),
        size: size.unwrap_or_default(),
        latency,
        remark: remark.unwrap_or_else(|| vec![missing.to_owned()]),
        grain: match level.name {
            LevelName::Shared | LevelName::L1 | LevelName::L2 => [12.0, 12.0],
            LevelName::Device => [26.0, 9.0],
            LevelName::Host => [18.0, 18.0],
        },
    }
}

fn describe(level: &Level) -> Hover {
    let meaning = match level.name {
        LevelName::Shared => {
            "Memory in each multiprocessor that a block's threads fill and share themselves."
        }
        LevelName::L1 => "Each multiprocessor's own cache of device memory.",
        LevelName::L2 => "The cache that all multiprocessors share.",
        LevelName::Device => "What cudaMalloc gives. A load that misses every cache goes here.",
        LevelName::Host => "Pinned host RAM, which a kernel reads across the link.",
    };
    let plateau = level
        .plateau_bytes
        .map(|ends| format!("Its plateau runs from {}.", ends.map(size::bytes).join(" to ")));
    match &level.speed {
        Ok(speed) => Hover::plain(
            level.name.label(),
            super::staircase::figures(speed),
            [meaning.to_owned(), plateau.unwrap_or_default()],
        ),
        Err(why) => Hover::plain(level.name.label(), String::new(), [meaning.to_owned(), why.clone()]),
    }
}
