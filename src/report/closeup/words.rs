//! Short phrases about requests and their costs.

use std::collections::BTreeSet;

use crate::memory::size::{count, counted};
use crate::program::{
    Access, AccessKind, ArrayShape, Closeup, Cost, LANES, LINE_BYTES, LineCost, Request, RowsFrom,
    SECTOR_BYTES, Space, ThreadId,
};

/// `read`, `write` or for an atomic `update`, which is also the verb.
pub fn noun(kind: AccessKind) -> &'static str {
    match kind {
        _ if kind.is_atomic() => "update",
        _ if kind.is_store() => "write",
        _ => "read",
    }
}

/// `shared read`.
pub fn kind_words(kind: AccessKind) -> String {
    format!("{} {}", kind.space().name(), noun(kind))
}

/// `tile[x][y] · shared read`.
pub fn access_words(access: &Access) -> String {
    format!("{} · {}", access.text, kind_words(access.kind))
}

/// `warp 3 of block (1, 2)`.
pub fn warp_words(closeup: &Closeup) -> String {
    format!("warp {} of {}", closeup.warp, closeup.first_of_block().block_name())
}

/// `thread (1, 0)`: with as many indices as the block has sides.
pub(super) fn thread_words(closeup: &Closeup, id: ThreadId) -> String {
    let [x, y, z] = id.thread;
    match closeup.shape.block {
        [_, 1, 1] => format!("thread {x}"),
        [_, _, 1] => format!("thread ({x}, {y})"),
        _ => format!("thread ({x}, {y}, {z})"),
    }
}

/// What one step of a request is: a `turn`, a `sector`, or a `trip` where a sector goes more than once.
pub(super) fn step_noun(request: &Request) -> &'static str {
    if request.repeats_sectors() { "trip" } else { request.kind.space().unit() }
}

/// `4 sectors`, `32 turns` or `2 sectors, served 13 times`.
pub fn request_cost_words(request: &Request) -> String {
    let units = request.cost().units;
    if request.repeats_sectors() {
        format!("{}, served {units} times", counted(request.pieces(SECTOR_BYTES).len() as u64, "sector"))
    } else {
        counted(units, request.kind.space().unit())
    }
}

/// With a decimal only where it has one that matters.
pub(super) fn average(value: f64) -> String {
    if value >= 10.0 {
        count(value.round() as u64)
    } else {
        format!("{value:.1}").trim_end_matches(".0").to_owned()
    }
}

/// `4 sectors`, `1 turn` or `2.5 turns`. A global atomic counts trips, since one sector may make several.
pub fn units(kind: AccessKind, value: f64) -> String {
    let number = average(value);
    let unit = if kind == AccessKind::GlobalAtomic { "trip" } else { kind.space().unit() };
    format!("{number} {unit}{}", if number == "1" { "" } else { "s" })
}

/// For a gutter: `4 sectors`, `1 turn` or `32-way`. Only a conflict whose ways are its turns is named by them.
pub fn cost_words(line: &LineCost) -> String {
    let Cost { requests, units: turns, needed_units } = line.cost;
    let is_plain_conflict = matches!(line.kind, AccessKind::SharedLoad | AccessKind::SharedStore)
        && line.cost.is_wasteful()
        && needed_units == requests
        && turns.is_multiple_of(requests);
    if is_plain_conflict {
        format!("{}-way", average(line.cost.each()))
    } else {
        units(line.kind, line.cost.each())
    }
}

/// `32 turns a request where 1 would do, in 256 requests`.
pub fn cost_sentence(kind: AccessKind, cost: Cost) -> String {
    let needed = average(cost.needed_units as f64 / cost.requests.max(1) as f64);
    let enough =
        if needed == average(cost.each()) { String::new() } else { format!(" where {needed} would do") };
    format!("{} a request{enough}, in {}", units(kind, cost.each()), counted(cost.requests, "request"))
}

/// What a request costs, and then what there is to add: the line under its picture.
pub fn verdict(request: &Request) -> (String, String) {
    let cost = request.cost();
    match request.kind.space() {
        Space::Global => {
            let lines = counted(request.pieces(LINE_BYTES).len() as u64, "cache line");
            let [used, fetched] = [request.used_bytes(), request.fetched_bytes()].map(count);
            let rest = if used == fetched {
                format!("All {used} B are used")
            } else {
                format!("{used} B of {fetched} B are used")
            };
            let sectors = request_cost_words(request);
            (if request.repeats_sectors() { sectors } else { format!("{sectors} in {lines}") }, rest)
        }
        Space::Shared => {
            let idle = request.bank_turns().iter().filter(|turns| turns.is_empty()).count() as u64;
            let rest = match idle {
                0 => "All 32 banks work".to_owned(),
                1 => "1 bank sits idle".to_owned(),
                _ => format!("{idle} banks sit idle"),
            };
            let turns = match () {
                () if cost.units == cost.needed_units => {
                    format!("{}, with no conflict", counted(cost.units, "turn"))
                }
                () if request.groups().len() > 1 => {
                    format!("{}, by {}", turns_by_group(request), group_noun(request))
                }
                () => queue_words(request),
            };
            (turns, rest)
        }
        Space::Constant => (counted(cost.units, "turn"), "Each turn serves one address".to_owned()),
    }
}

/// `16 + 16 turns`.
pub(super) fn turns_by_group(request: &Request) -> String {
    let turns: Vec<String> = request.group_turns().into_iter().map(count).collect();
    format!("{} turns", turns.join(" + "))
}

/// For a request whose lanes go in several groups.
fn group_noun(request: &Request) -> &'static str {
    let groups = request.groups();
    let halves: BTreeSet<usize> = groups.iter().map(|group| group[0] / (LANES / 2)).collect();
    if halves.len() < groups.len() { "quarter-warp" } else { "half-warp" }
}

/// `32 words queue at bank 0`. Lanes of different groups never stand in one queue.
pub(super) fn queue_words(request: &Request) -> String {
    let waiting = if request.kind.queues_by_lane() { "lanes" } else { "words" };
    let turns = request.group_turns();
    if let [first, _, ..] = turns[..] {
        let deepest = turns.iter().copied().max().unwrap_or(first);
        let group = group_noun(request);
        return match () {
            () if deepest == 1 => format!("Each {group} goes by itself"),
            () if turns.iter().all(|&own| own == first) => {
                format!("Each {group} queues {deepest} {waiting} at a bank")
            }
            () => format!("A {group} queues up to {deepest} {waiting} at a bank"),
        };
    }
    let depths = request.bank_turns().map(|turns| turns.len());
    let deepest = depths.into_iter().max().unwrap_or(0);
    let banks: Vec<usize> = (0..depths.len()).filter(|&bank| depths[bank] == deepest).collect();
    match banks[..] {
        [only] => format!("{deepest} {waiting} queue at bank {only}"),
        _ => format!("{deepest} {waiting} queue at each of {} banks", banks.len()),
    }
}

/// The way that a request takes over its array, as a sentence.
pub fn path_words(array: &ArrayShape, request: &Request) -> String {
    let offsets: BTreeSet<u64> =
        request.lanes().filter_map(|(_, bytes)| array.offset_of(bytes.start)).collect();
    let outside = request.lanes().filter(|(_, bytes)| array.offset_of(bytes.start).is_none()).count() as u64;
    let Some(&first) = offsets.first() else { return "Every lane is outside it.".to_owned() };
    let distinct = |of: &dyn Fn(u64) -> u64| {
        offsets.iter().map(|&offset| of(offset)).collect::<BTreeSet<_>>().len() as u64
    };
    let rows = distinct(&|offset| array.locate(offset)[0]);
    let columns = distinct(&|offset| array.locate(offset)[1]);
    let elements = counted(offsets.len() as u64, "element");
    let is_one_field =
        request.width() < array.element_bytes && distinct(&|offset| offset % array.element_size()) == 1;
    let path = match array.field_at(first) {
        _ if offsets.len() == 1 => "one element".to_owned(),
        Some(field) if is_one_field => {
            format!("only `{}` of {} structs", field.name_at(first % array.element_size()), offsets.len())
        }
        _ if array.rows_from == RowsFrom::Folding => match request.stride_bytes() {
            _ if request.runs().len() == 1 => format!("{elements} side by side"),
            Some(stride) => format!("{elements}, {} B apart", count(stride)),
            None => format!("{elements} in {} places", request.runs().len()),
        },
        _ if rows == 1 => format!("along row {}", count(array.locate(first)[0])),
        _ if columns == 1 => format!("down column {}", count(first % array.pitch() / array.element_size())),
        _ if rows * columns == offsets.len() as u64 => format!("{columns} columns of {rows} rows"),
        _ => format!("{elements} in {rows} rows"),
    };
    let rest =
        if outside == 0 { String::new() } else { format!(", with {} elsewhere", counted(outside, "lane")) };
    format!("This request {}s {path}{rest}.", noun(request.kind))
}
