//! The headline of a request: what it costs, why, and what would cost less.

use std::ops::Range;

use super::words::{queue_words, turns_by_group, units};
use super::{Focus, noun, warp_words};
use crate::memory::size::{count, counted};
use crate::program::{
    Access, AccessKind, BANK_BYTES, Closeup, LANES, Request, RowsFrom, SECTOR_BYTES, Space, ThreadId,
};
use crate::report::Heading;

pub fn heading(closeup: &Closeup, focus: Focus) -> Heading {
    let Some(request) = focus.request(closeup) else { return why_no_request(closeup) };
    let idle = (LANES - request.lanes().count()) as u64;
    let idle = (idle > 0)
        .then(|| format!("{} {} idle.", counted(idle, "lane"), if idle == 1 { "is" } else { "are" }));
    let is_typical =
        |access: &Access| access.cost.units == access.cost.requests.saturating_mul(request.cost().units);
    let average_adds_nothing =
        closeup.shown_access().is_some_and(is_typical) && closeup.blocks_run >= closeup.shape.blocks();
    let average = in_launch(closeup).filter(|_| !average_adds_nothing);
    let sentences = [groups(request), Some(advice(closeup, request)), idle, average];
    Heading::new(title(request), sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// Why the turns of a conflict are more than its longest queue.
fn groups(request: &Request) -> Option<String> {
    let cost = request.cost();
    let is_conflict = request.kind.space() == Space::Shared && cost.units > cost.needed_units;
    let groups = is_conflict.then(|| request.groups().len()).filter(|&groups| groups > 1)?;
    Some(format!(
        "Elements of {} B go in {groups} groups of lanes: {}.",
        request.width(),
        turns_by_group(request)
    ))
}

/// For a warp that has no request to show.
pub fn why_no_request(closeup: &Closeup) -> Heading {
    if closeup.has_block_run {
        let title = format!("No lane of {} makes this {}", warp_words(closeup), noun(closeup.kind()));
        return Heading::new(
            title,
            format!("Its threads all take another way. {}", in_launch(closeup).unwrap_or_default()),
        );
    }
    let block = closeup.first_of_block().block_name();
    let ran = format!("{} of the {}", count(closeup.blocks_run), counted(closeup.shape.blocks(), "block"));
    let nearest = closeup.nearest_block_run.map(|number| {
        let name = ThreadId { block: closeup.shape.block_index(number), ..ThreadId::default() }.block_name();
        let counted = if closeup.shape.grid[1..] == [1, 1] {
            String::new()
        } else {
            format!(", number {}", count(number))
        };
        format!(" The nearest of them is {name}{counted}.")
    });
    Heading::new(
        format!("The model did not run {block}"),
        format!("Only {ran} ran.{}", nearest.unwrap_or_default()),
    )
}

fn in_launch(closeup: &Closeup) -> Option<String> {
    let access = closeup.shown_access()?;
    let requests = counted(access.cost.requests, "request");
    let each = units(access.kind, access.cost.each());
    Some(match () {
        () if closeup.blocks_run < closeup.shape.blocks() => {
            format!("In the blocks that ran, it averages {each} over {requests}.")
        }
        () => format!("In the launch, it averages {each} over {requests}."),
    })
}

pub fn title(request: &Request) -> String {
    match request.kind.space() {
        Space::Global if request.repeats_sectors() => {
            let sectors = match request.pieces(SECTOR_BYTES).len() {
                1 => "1 sector is".to_owned(),
                several => format!("{several} sectors are"),
            };
            format!(
                "Up to {} lanes want one address, so {sectors} served {} times",
                most_on_one_address(request),
                request.cost().units
            )
        }
        Space::Global => global_title(request),
        Space::Shared => shared_title(request),
        Space::Constant if request.elements() == 1 => {
            format!("{} one address of constant memory, which takes 1 turn", lanes_do(request, "read"))
        }
        Space::Constant => {
            format!(
                "The lanes want {0} different addresses, so this read takes {0} turns instead of 1",
                request.elements()
            )
        }
    }
}

/// The lanes that wait for each other at an atomic's most wanted address. 1 where lanes never do.
fn most_on_one_address(request: &Request) -> usize {
    let waiting = request.lanes().filter(|_| request.kind.queues_by_lane());
    1 + waiting.map(|(lane, _)| request.place_at_address(lane)).max().unwrap_or(0)
}

/// `All 32 lanes read`, or `The only active lane reads`.
fn lanes_do(request: &Request, verb: &str) -> String {
    match request.lanes().count() {
        1 => format!("The only active lane {verb}s"),
        2 => format!("Both active lanes {verb}"),
        LANES => format!("All {LANES} lanes {verb}"),
        active => format!("All {active} active lanes {verb}"),
    }
}

fn global_title(request: &Request) -> String {
    let [used, fetched] =
        [request.used_bytes(), request.fetched_bytes()].map(|bytes| format!("{} B", count(bytes)));
    let cost = format!("fetches {fetched} to use {used}");
    match (&request.runs()[..], request.stride_bytes()) {
        _ if used == fetched => {
            format!("This warp fills its sectors, so it uses all {fetched} that it fetches")
        }
        _ if request.elements() == 1 => {
            let sectors = counted(request.cost().units, "sector");
            format!("{} one element, which takes {sectors}", lanes_do(request, noun(request.kind)))
        }
        ([run], _) if run.start.is_multiple_of(SECTOR_BYTES) => {
            format!("This warp ends in mid-sector, so it {cost}")
        }
        ([_], _) => format!("This warp starts in mid-sector, so it {cost}"),
        (_, Some(stride)) => format!("The lanes are {} B apart, so this warp {cost}", count(stride)),
        (runs, None) => match even_step(runs) {
            Some(step) => {
                let length = count(runs[0].end - runs[0].start);
                format!("This warp takes {length} B in every {} B, so it {cost}", count(step))
            }
            None => format!("This warp is spread over {} places, and {cost}", runs.len()),
        },
    }
}

/// The distance from each run of bytes to the next, if all are as long and as far apart.
fn even_step(runs: &[Range<u64>]) -> Option<u64> {
    let [first, second, ..] = runs else { return None };
    let step = second.start - first.start;
    let is_even = runs
        .windows(2)
        .all(|pair| pair[1].start - pair[0].start == step && pair[1].end - pair[0].end == step);
    is_even.then_some(step)
}

fn shared_title(request: &Request) -> String {
    let cost = request.cost();
    let noun = noun(request.kind);
    let takes = format!("this {noun} takes {}", counted(cost.units, "turn"));
    let words = request.pieces(BANK_BYTES);
    if cost.units > cost.needed_units {
        let bank = words.first().map_or(0, |&word| Request::bank_of(word));
        let is_one_bank = words.iter().all(|&word| Request::bank_of(word) == bank);
        let why = if is_one_bank {
            format!("{} bank {bank}", lanes_do(request, "hit"))
        } else {
            queue_words(request)
        };
        return format!("{why}, so {takes} instead of {}", cost.needed_units);
    }
    match () {
        () if cost.units > 1 => {
            format!("Elements of {} B go in {} groups of lanes, so {takes}", request.width(), cost.units)
        }
        () if request.elements() == 1 => format!("{} one element, so {takes}", lanes_do(request, noun)),
        () if words.len() < request.lanes().count() => {
            format!("Lanes that share a bank want the same word, so {takes}")
        }
        () => format!("No two words lie in one bank, so {takes}"),
    }
}

/// What would cost less or, where nothing would, the rule that is at work.
fn advice(closeup: &Closeup, request: &Request) -> String {
    let cost = request.cost();
    let space = request.kind.space();
    let array = closeup.array_of(request);
    let enough = counted(cost.needed_units, space.unit());
    if let Some(padded) = closeup.padded(request) {
        let to = match padded.array.extents[..] {
            [] => format!("to {}", count(array.row_elements().saturating_add(padded.elements))),
            _ => format!("as `{}`", padded.array.declaration()),
        };
        let takes = counted(padded.request.cost().units, "turn");
        return format!(
            "Pad each row by {}, {to}, and this {} takes {takes}. That counts no other access to `{}`.",
            counted(padded.elements, "element"),
            noun(request.kind),
            array.name
        );
    }
    let stride = request.stride_bytes();
    match space {
        _ if most_on_one_address(request) > 1 => "Atomics on one address go one after the other.".to_owned(),
        Space::Shared if request.kind == AccessKind::SharedIncrement && cost.units == cost.needed_units => {
            "An H200 merges lanes that add 1 to the same shared word.".to_owned()
        }
        Space::Constant => {
            "Constant memory serves one address in a turn, to every lane that wants it.".to_owned()
        }
        Space::Global if cost.units == cost.needed_units => {
            "Global memory moves in sectors of 32 B.".to_owned()
        }
        Space::Shared if cost.units == cost.needed_units => {
            "Each of the 32 banks serves one 4 B word in a turn.".to_owned()
        }
        _ if !array.fields.is_empty()
            && stride == Some(array.element_bytes)
            && request.width() < array.element_bytes =>
        {
            let [taken, whole] = [request.width(), array.element_bytes].map(count);
            let offset = request.lanes().find_map(|(_, bytes)| array.offset_of(bytes.start)).unwrap_or(0);
            let field = array.field_at(offset).map_or_else(
                || "that part".to_owned(),
                |field| format!("`{}`", field.name_at(offset % array.element_size())),
            );
            format!(
                "Each lane takes {taken} B of a {whole} B `{}`. With {field} in an array of its own, {enough} would do.",
                array.element
            )
        }
        _ if array.rows_from != RowsFrom::Folding && stride == Some(array.pitch_bytes) => {
            format!("The warp goes down a column of `{}`. Along a row, {enough} would do.", array.name)
        }
        Space::Global if request.runs().len() == 1 => format!("From a multiple of 32 B, {enough} would do."),
        _ => format!("For neighbouring elements, {enough} would do."),
    }
}
