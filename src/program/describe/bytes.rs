//! A buffer's bytes with their writers, and overviews of them.

use std::ops::Range;

use crate::ledger::{BufferId, Sort};
use crate::machine::{Machine, Mark, Storage};
use crate::memory::size::MIB;
use crate::program::{ByteRange, ByteState, Cell, SourceLine, Writer};

const MOST_CELLS: u32 = 4096;
/// A cell that covers many rows looks at this many of them.
const ROWS_IN_CELL: u64 = 16;

fn state(mark: Mark) -> ByteState {
    match mark.tag.sort() {
        _ if mark.tag.is_defined() => ByteState::Written,
        Sort::NotComputed => ByteState::NotComputed,
        _ if mark.span.is_built_in() => ByteState::Unwritten,
        // It is valid in itself, only not what a short copy should have left there.
        Sort::LeftOut => ByteState::Written,
        _ => ByteState::Tainted,
    }
}

fn storage(machine: &Machine, id: BufferId) -> Option<&Storage> {
    machine.ledger.buffers.get(id).map(|_| &machine.memory[id].storage)
}

pub fn byte_range(machine: &Machine, id: BufferId, offset: u64, bytes: u64) -> Option<ByteRange> {
    let storage = storage(machine, id)?;
    let offset = offset.min(storage.length());
    let length = bytes.min(MIB).min(storage.length() - offset);
    let mut range = ByteRange { offset, bytes: vec![0; length as usize], writers: Vec::new() };
    storage.read(offset, &mut range.bytes);
    storage.runs(offset..offset + length, |run, mark| {
        let state = state(mark);
        let is_known = state != ByteState::NotComputed;
        if !is_known {
            range.bytes[(run.start - offset) as usize..(run.end - offset) as usize].fill(0);
        }
        let writer = Writer {
            offset: run.start,
            bytes: run.end - run.start,
            state,
            line: if is_known { machine.ledger.line(mark.span) } else { SourceLine::NONE },
            thread: machine.thread_of(mark.writer).filter(|_| is_known).map(Into::into),
        };
        match range.writers.last_mut() {
            Some(last)
                if (last.state, last.line, last.thread) == (writer.state, writer.line, writer.thread) =>
            {
                last.bytes += writer.bytes;
            }
            _ => range.writers.push(writer),
        }
    });
    Some(range)
}

/// One of `parts` equal parts of `0..whole`, never empty.
fn part(index: u32, parts: u32, whole: u64) -> Range<u64> {
    let edge = |index: u32| (u128::from(whole) * u128::from(index) / u128::from(parts)) as u64;
    edge(index)..edge(index + 1).max(edge(index) + 1)
}

pub fn overview(
    machine: &Machine,
    id: BufferId,
    row_bytes: u64,
    columns: u32,
    rows: u32,
) -> Option<Vec<Cell>> {
    let storage = storage(machine, id)?;
    let row_bytes = row_bytes.max(1);
    let [columns, rows] = [columns, rows].map(|cells| cells.min(MOST_CELLS));
    let cells = (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).map(|(x, y)| {
        let across = part(x, columns, row_bytes);
        let down = part(y, rows, storage.length().div_ceil(row_bytes));
        let sampled = down.clone().step_by((down.end - down.start).div_ceil(ROWS_IN_CELL) as usize);
        let clamp =
            |row: u64, at: u64| row.saturating_mul(row_bytes).saturating_add(at).min(storage.length());
        cell(machine, storage, sampled.map(|row| clamp(row, across.start)..clamp(row, across.end)))
    });
    Some(cells.collect())
}

/// How many bytes are in each state.
#[derive(Default)]
struct Tally {
    total: u64,
    written: u64,
    tainted: u64,
    not_computed: u64,
}

impl Tally {
    fn add(&mut self, state: ByteState, bytes: u64) {
        self.total += bytes;
        match state {
            ByteState::Unwritten => {}
            ByteState::Written => self.written += bytes,
            ByteState::Tainted => self.tainted += bytes,
            ByteState::NotComputed => self.not_computed += bytes,
        }
    }

    fn share(&self, bytes: u64) -> u8 {
        match bytes {
            0 => 0,
            _ if bytes == self.total => 255,
            _ => (255 * bytes / self.total).clamp(1, 254) as u8,
        }
    }
}

fn cell(machine: &Machine, storage: &Storage, ranges: impl Iterator<Item = Range<u64>>) -> Cell {
    let mut tally = Tally::default();
    let mut line = SourceLine::NONE;
    let mut sample = Vec::new();
    for range in ranges {
        let known = sample.len();
        sample.resize(known + (range.end - range.start).min(64) as usize, 0);
        storage.read(range.start, &mut sample[known..]);
        storage.runs(range, |run, mark| {
            tally.add(state(mark), run.end - run.start);
            if line.is_none() && state(mark) != ByteState::NotComputed {
                line = machine.ledger.line(mark.span);
            }
        });
    }
    let sum: usize = sample.iter().map(|&byte| usize::from(byte)).sum();
    Cell {
        written: tally.share(tally.written + tally.tainted),
        tainted: tally.share(tally.tainted),
        not_computed: tally.share(tally.not_computed),
        mean: (sum / sample.len().max(1)) as u8,
        line,
    }
}
