//! A request for the terminal, and as JSON.

use serde_json::{Value, json};

use super::words::{step_noun, thread_words};
use super::{Focus, access_words, cost_sentence, heading, verdict, warp_words};
use crate::memory::size::count;
use crate::program::{ArrayShape, BufferMap, Closeup, Cost, LANES, LINE_BYTES, Request, SECTOR_BYTES, Space};
use crate::report::text;

pub fn text(closeup: &Closeup, focus: Focus) -> String {
    let mut parts = vec![text::heading(&heading(closeup, focus)), accesses(closeup)];
    if let Some(request) = focus.request(closeup) {
        let (cost, rest) = verdict(request);
        let iteration = match closeup.iterations {
            0 | 1 => String::new(),
            all => format!(", iteration {} (of {})", count(focus.iteration(closeup)), count(all)),
        };
        let place = format!("In {}{iteration}: {cost}. {rest}.", warp_words(closeup));
        parts.push(format!("{place}\n{}", lanes(closeup, request)));
    }
    parts.join("\n")
}

/// Those of the line, numbered as `--access` takes them.
fn accesses(closeup: &Closeup) -> String {
    let rows = closeup.accesses.iter().enumerate().map(|(index, access)| {
        let number = format!("{}{}", if index == closeup.access { "> " } else { "" }, index + 1);
        vec![number, access_words(access), cost_sentence(access.kind, access.cost)]
    });
    format!(
        "Line {}, in {}:\n{}",
        closeup.line.number,
        closeup.kernel,
        text::table(&rows.collect::<Vec<_>>(), &[0])
    )
}

fn lanes(closeup: &Closeup, request: &Request) -> String {
    let array = closeup.array_of(request);
    let space = request.kind.space();
    let steps = request.steps();
    let titles = ["lane", "thread", "element", "byte", step_noun(request)]
        .into_iter()
        .chain((space == Space::Shared).then_some("bank"));
    let row = |lane: usize| {
        let mut cells = vec![
            lane.to_string(),
            closeup.thread(lane).map(|id| thread_words(closeup, id)).unwrap_or_default(),
        ];
        let (Some(bytes), Some(step)) = (request.bytes_of(lane), steps[lane]) else {
            cells.push("idle".to_owned());
            return cells;
        };
        let array = closeup.locate(bytes.start).map_or(array, |(own, _)| own);
        let offset = array.offset_of(bytes.start);
        cells.push(offset.map_or_else(
            || format!("outside {}", array.name),
            |offset| array.element_name(offset, request.width()),
        ));
        cells.push(offset.map_or_else(|| format!("{:#x}", bytes.start), count));
        cells.push((step + 1).to_string());
        cells.extend((space == Space::Shared).then(|| Request::bank_of(bytes.start).to_string()));
        cells
    };
    let rows: Vec<_> =
        std::iter::once(titles.map(str::to_owned).collect()).chain((0..LANES).map(row)).collect();
    text::table(&rows, &[0, 3, 4, 5])
}

pub fn json(closeup: &Closeup) -> Value {
    let accesses = closeup.accesses.iter().map(|access| {
        json!({ "column": access.column, "text": access.text, "kind": access.kind, "in_launch": cost(access.cost) })
    });
    json!({
        "kernel": closeup.kernel,
        "line": closeup.line.number,
        "access": closeup.access.saturating_add(1),
        "accesses": accesses.collect::<Vec<_>>(),
        "block": closeup.first_of_block().block,
        "block_run": closeup.has_block_run,
        "warp": closeup.warp,
        "iteration": closeup.iteration,
        "iterations": closeup.iterations,
        "array": array(&closeup.array),
        "request": closeup.request().map(|own| request(closeup, own)),
        "reach": closeup.reach,
        "buffers": closeup.maps.iter().map(map).collect::<Vec<_>>(),
    })
}

fn cost(cost: Cost) -> Value {
    json!({ "requests": cost.requests, "units": cost.units, "needed_units": cost.needed_units })
}

fn array(array: &ArrayShape) -> Value {
    let fields = array
        .fields
        .iter()
        .map(|field| json!({ "name": field.name, "offset": field.offset, "bytes": field.bytes }));
    json!({
        "name": array.name,
        "bytes": array.bytes,
        "element": array.element,
        "element_bytes": array.element_bytes,
        "row_bytes": array.row_bytes,
        "pitch_bytes": array.pitch_bytes,
        "rows_from": array.rows_from,
        "fields": fields.collect::<Vec<_>>(),
    })
}

fn request(closeup: &Closeup, request: &Request) -> Value {
    let array = closeup.array_of(request);
    let space = request.kind.space();
    let steps = request.steps();
    let lane = |lane: usize| {
        let address = request.bytes_of(lane)?.start;
        let array = closeup.locate(address).map_or(array, |(own, _)| own);
        let offset = array.offset_of(address);
        let sector = (i128::from(address) - i128::from(array.address)).div_euclid(SECTOR_BYTES.into()) as i64;
        Some(json!({
            "thread": closeup.thread(lane).map(|id| id.thread),
            "array": array.name,
            "offset": offset,
            "element": offset.map(|offset| array.element_name(offset, request.width())),
            "sector": (space == Space::Global).then_some(sector),
            "bank": (space == Space::Shared).then(|| Request::bank_of(address)),
            "step": steps[lane].map(|step| step + 1),
        }))
    };
    let padding = closeup.padded(request);
    json!({
        "kind": request.kind,
        "lane_bytes": request.lane_bytes,
        "units": request.cost().units,
        "needed_units": request.cost().needed_units,
        "bytes_used": request.used_bytes(),
        "bytes_fetched": (space == Space::Global).then(|| request.fetched_bytes()),
        "cache_lines": (space == Space::Global).then(|| request.pieces(LINE_BYTES).len()),
        "padding": padding.map(|padded| json!({ "elements": padded.elements, "units": padded.request.cost().units })),
        "lanes": (0..LANES).map(lane).collect::<Vec<_>>(),
    })
}

fn map(map: &BufferMap) -> Value {
    json!({
        "array": array(&map.array),
        "space": map.space,
        "cell_bytes": map.array.cell_bytes,
        "reads": map.reads,
        "writes": map.writes,
        "atomics": map.atomics,
        "cells_read": map.cells_read,
        "cells_written": map.cells_written,
        "most_reads": map.most_reads,
        "cells_of_several_warps": map.cells_of_several,
        "cells_handed_over": map.cells_handed_over,
    })
}
