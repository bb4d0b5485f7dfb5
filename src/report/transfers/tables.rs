//! The numbers behind each picture, for the terminal and as CSV.

use std::fmt::Write;

use serde_json::json;

use super::{TransfersReport, prediction};
use crate::labs::timing::{HostMemory, NOISY_SPREAD};
use crate::labs::transfers::{Curve, Dot, Picture, Plot, Point, Stage, Story};
use crate::memory::size;
use crate::report::{Report, text};

const LINES_PER_TABLE: usize = 4;

pub fn text(report: &TransfersReport) -> String {
    let mut sections = Vec::new();
    for story in report.stories() {
        sections.push(text::heading(&report.heading_of(&story)));
        match &story.picture {
            Picture::Plot(plot) => {
                sections.extend(plot.lines.chunks(LINES_PER_TABLE).map(|lines| plot_table(plot, lines)));
                sections.push(
                    plot.levels.iter().fold(String::new(), |all, (_, words)| all + "  " + words + "\n"),
                );
            }
            Picture::Timelines(timelines) => sections.extend(timelines.iter().map(timeline_table)),
        }
        sections.push(derived_table(&story));
    }
    if sections.is_empty() {
        sections.push(text::heading(&report.heading()));
    }
    let mut footer = format!(
        "{}\nEach value is a median, then ± half the interquartile range and (the samples); ~ marks a range over {} %.\n",
        report.method(),
        NOISY_SPREAD * 100.0
    );
    let stopped =
        (!report.results.complete).then_some("The run was stopped early; this is what it had measured.");
    for note in report.results.remarks().chain(stopped) {
        writeln!(footer, "Note: {note}").ok();
    }
    sections.push(footer);
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// A row for each `x`, and two columns for each line: the value, and how sure it is.
fn plot_table(plot: &Plot, lines: &[Curve]) -> String {
    let mut xs: Vec<_> = lines.iter().flat_map(|line| &line.dots).map(|dot| dot.x as u64).collect();
    xs.sort_unstable();
    xs.dedup();
    let names = lines.iter().flat_map(|line| [line.label.clone(), String::new()]);
    let mut rows = vec![std::iter::once(plot.x_title.to_owned()).chain(names).collect::<Vec<_>>()];
    for x in xs {
        let cells = lines.iter().flat_map(|line| match line.dots.iter().find(|dot| dot.x as u64 == x) {
            Some(dot) => [plot.y.text(dot.y), certainty(dot)],
            None => Default::default(),
        });
        rows.push(std::iter::once(plot.x.text(x as f64)).chain(cells).collect());
    }
    text::table(&rows, &[0, 1, 3, 5, 7])
}

fn certainty(dot: &Dot) -> String {
    let Some((_, timing)) = dot.measured else { return String::new() };
    format!("±{:.1}% ({}){}", timing.spread() * 50.0, timing.samples, if timing.noisy { "~" } else { "" })
}

fn timeline_table((memory, point): &(HostMemory, Point)) -> String {
    let titles =
        Stage::ALL.into_iter().flat_map(|stage| [format!("{}, ms", stage.name()), "host held".to_owned()]);
    let mut rows = vec![std::iter::once(memory.name().to_owned()).chain(titles).collect::<Vec<_>>()];
    for spans in point.spans.chunk_by(|a, b| a.stream == b.stream) {
        let cells = spans.iter().flat_map(|span| {
            let [start, end] = span.card_seconds.map(|seconds| seconds * 1e3);
            [format!("{start:.2} to {end:.2}"), size::seconds(span.held_seconds())]
        });
        rows.push(
            std::iter::once(format!("stream {}", u64::from(spans[0].stream) + 1)).chain(cells).collect(),
        );
    }
    text::table(&rows, &[1, 2, 3, 4, 5, 6])
}

fn derived_table(story: &Story) -> String {
    let row = |same: &[crate::labs::transfers::Derived]| {
        std::iter::once(&same[0].words[0]).chain(same.iter().map(|each| &each.words[1])).cloned().collect()
    };
    text::table(&story.derived.chunk_by(|a, b| a.series == b.series).map(row).collect::<Vec<_>>(), &[])
}

pub fn csv(report: &TransfersReport) -> String {
    const COLUMNS: &str = "experiment,device,date,clock,method,memory,direction,amount,over,x,bytes,median_seconds,\
        lower_quartile_seconds,upper_quartile_seconds,samples,noisy,gb_per_s,predicted_gb_per_s,host_held_seconds,\
        wrong_bytes";
    let experiment = report.settings.experiment();
    let machine = &report.results.machine;
    let stories: Vec<_> = report.stories().collect();
    let mut rows = vec![COLUMNS.split(',').map(String::from).collect()];
    for series in &report.results.series {
        for point in &series.points {
            let case = &series.case;
            let timing = point.timing;
            let held_seconds = (!point.spans.is_empty()).then(|| point.held_seconds());
            rows.push(text::cells(&json!([
                experiment.name,
                machine.card,
                machine.date,
                experiment.clock,
                case.method,
                case.memory,
                case.direction,
                case.amount,
                case.over,
                point.x,
                point.bytes,
                timing.median_seconds,
                timing.lower_quartile_seconds,
                timing.upper_quartile_seconds,
                timing.samples,
                timing.noisy,
                point.gb_per_s(),
                prediction(&stories, series, point),
                held_seconds,
                point.wrong_bytes,
            ])));
        }
    }
    text::csv(&rows)
}
