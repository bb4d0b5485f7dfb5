//! The controls that choose what of a trace is shown.

use std::sync::Arc;

use egui::Ui;

use crate::app::controls::{self, Number};
use crate::memory::{Element, size};
use crate::report::trace::{Page, TraceReport, words};

const PAGES: [(Page, &str); 6] = [
    (Page::Overview, "Overview"),
    (Page::Timeline, "Timeline"),
    (Page::Lines, "Lines"),
    (Page::Findings, "Findings"),
    (Page::Buffers, "Buffers"),
    (Page::Bytes, "Bytes"),
];
const ELEMENTS: [(Element, &str); 8] = [
    (Element::U8, "u8"),
    (Element::Rgb8, "rgb8"),
    (Element::Rgba8, "rgba8"),
    (Element::U16, "u16"),
    (Element::I32, "i32"),
    (Element::U64, "u64"),
    (Element::F32, "f32"),
    (Element::F64, "f64"),
];

pub fn pages_in_a_row(ui: &mut Ui, report: &mut TraceReport) {
    pages(ui, report, &PAGES);
}

fn pages(ui: &mut Ui, report: &mut TraceReport, pages: &[(Page, &str)]) {
    if controls::segmented(ui, &mut report.display.page, pages) {
        report.display.first_row = 0;
        ui.ctx().request_repaint();
    }
}

pub fn show(ui: &mut Ui, report: &mut TraceReport) {
    let trace = Arc::clone(&report.trace);
    controls::section(ui, "Show");
    for row in PAGES.chunks(3) {
        pages(ui, report, row);
    }
    let rows = match report.display.page {
        Page::Overview | Page::Timeline => {
            stretches(ui, report);
            0
        }
        Page::Bytes => {
            steps(ui, report);
            0
        }
        Page::Lines => trace.lines.len(),
        Page::Findings => trace.findings.len(),
        Page::Buffers => trace.blocks.len(),
    };
    if rows > 1 {
        let mut first = report.display.first_row.min(rows) as u64 + 1;
        if Number::new("First row", &mut first, 1..=rows as u64).strict().show(ui) {
            report.display.first_row = first as usize - 1;
        }
    }
    if trace.processes.len() > 1 {
        controls::section(ui, "Lanes and buffers of");
        let names: Vec<String> =
            (0..trace.processes.len()).map(|process| trace.process_name(process)).collect();
        let each = names.iter().enumerate().map(|(process, name)| (Some(process), name.as_str()));
        let options: Vec<_> = [(None, "All processes")].into_iter().chain(each).collect();
        controls::radios(ui, &mut report.display.process, &options);
    }
    let notes = words::notes(&trace);
    if !notes.is_empty() {
        controls::section(ui, "About this trace");
        controls::hint(ui, &notes.join("\n"));
    }
}

fn stretches(ui: &mut Ui, report: &mut TraceReport) {
    controls::section(ui, "Go to");
    let trace = Arc::clone(&report.trace);
    let [from, to] = report.stretch_ns();
    let whole = trace.whole_stretch();
    let length = (to - from).min(whole[1]);
    let peak_start = trace.overview().levels.peak.time_ns.saturating_sub(length / 2).min(whole[1] - length);
    ui.horizontal(|ui| {
        for (name, stretch) in
            [("Headline", None), ("Peak", Some([peak_start, peak_start + length])), ("All", Some(whole))]
        {
            if ui.button(name).clicked() {
                report.display.stretch_ns = stretch;
                report.display.site = report.display.site.filter(|_| stretch.is_some());
            }
        }
    });
    controls::hint(ui, "Scroll to zoom and drag to move. Click a line or a finding to see its calls.");
}

fn steps(ui: &mut Ui, report: &mut TraceReport) {
    let trace = Arc::clone(&report.trace);
    let Some(open) = report.open_step() else { return };
    let mut element = report.element(open.block);
    let mut number = open.number as u64;
    let block = open.kept.block;
    let before = report.display;
    if Number::new("Step", &mut number, 1..=trace.steps.len() as u64).strict().show(ui) {
        report.display.step = number as usize - 1;
        // The same buffer stays on screen for as long as steps touch it.
        let same = trace.steps[report.display.step].buffers.iter().position(|kept| kept.block == block);
        report.display.buffer = same.unwrap_or(0);
    }
    controls::section(ui, "Buffer");
    let name = |(index, kept): (usize, &crate::trace::Kept)| {
        let name: String = words::block_name(&trace, &trace.blocks[kept.block]).chars().take(16).collect();
        format!(
            "{}. {name} · {}",
            index + 1,
            if kept.changed_bytes > 0 { size::bytes(kept.changed_bytes) } else { "same".to_owned() }
        )
    };
    let names: Vec<String> = trace.steps[number as usize - 1].buffers.iter().enumerate().map(name).collect();
    let options: Vec<_> = names.iter().map(String::as_str).enumerate().collect();
    controls::radios(ui, &mut report.display.buffer, &options);
    controls::section(ui, "Read as");
    for row in ELEMENTS.chunks(4) {
        if controls::segmented(ui, &mut element, row) {
            report.display.element = Some(element);
        }
    }
    if report.open_step().is_some_and(|open| open.kept.block != block)
        || report.display.element != before.element
    {
        report.display.viewpoint = report.display.viewpoint.reset();
    }
}
