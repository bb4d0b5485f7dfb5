//! The launches of `kernels/memtest.cu`, each with its Rust reference, and the log that they write.

use super::plan::Data;
use super::{Action, Pattern, Sweep, WORD_BYTES};
use crate::backend::{Arg, Backend, DriverError, Kernel, KernelMemory, Launch, Ptx, Result};
use crate::labs::timing::kernels::Call;
use crate::memory::Address;

const PTX: Ptx = crate::ptx!("memtest");
const THREADS: u32 = 256;
const VECTOR_BYTES: u64 = 16;
const BLOCK_BYTES: u64 = THREADS as u64 * VECTOR_BYTES;
const LOG_ENTRIES: u64 = 1024;
pub const MAP_CELLS: u64 = 2048;

const WRITE: Kernel =
    Kernel { ptx: PTX, name: "write_words", reference: |memory, it| reference(memory, it, Action::Write) };
const INVERT: Kernel =
    Kernel { ptx: PTX, name: "invert_words", reference: |memory, it| reference(memory, it, Action::Invert) };
const VERIFY: Kernel =
    Kernel { ptx: PTX, name: "verify_words", reference: |memory, it| reference(memory, it, Action::Verify) };
/// The simulator has no cache.
const DISPLACE_CACHE: Kernel = Kernel { ptx: PTX, name: "displace_cache", reference: |_, _| Ok(()) };

pub const ALL: [Kernel; 4] = [WRITE, INVERT, VERIFY, DISPLACE_CACHE];

/// Bytes that are adjacent on the card too.
#[derive(Clone, Copy)]
pub struct Span {
    pub address: Address,
    pub offset: u64,
    pub bytes: u64,
}

/// Where kernels note wrong words: their number, the first of them, and a byte for each cell of the map.
#[derive(Clone, Copy)]
pub struct Log {
    pub address: Address,
    /// A cell of the map has two to this power bytes.
    pub cell_shift: u32,
}

/// What a log held.
#[derive(Default)]
pub struct Logged {
    pub wrong_reads: u64,
    /// The offset and the value of the first wrong words.
    pub entries: Vec<[u64; 2]>,
    pub wrong_cells: Vec<u32>,
}

impl Log {
    const ENTRIES_AT: u64 = 8;
    const CELLS_AT: u64 = Self::ENTRIES_AT + 16 * LOG_ENTRIES;
    pub const BYTES: u64 = Self::CELLS_AT + MAP_CELLS;

    pub fn clear(self, backend: &mut dyn Backend) -> Result<()> {
        backend.upload(self.address, &vec![0; Self::BYTES as usize])
    }

    /// Empties it.
    pub fn take(self, backend: &mut dyn Backend) -> Result<Logged> {
        let mut wrong_reads = 0_u64;
        backend.download(self.address, bytemuck::bytes_of_mut(&mut wrong_reads))?;
        if wrong_reads == 0 {
            return Ok(Logged::default());
        }
        let mut entries = vec![[0_u64; 2]; wrong_reads.min(LOG_ENTRIES) as usize];
        backend.download(self.address + Self::ENTRIES_AT, bytemuck::cast_slice_mut(&mut entries))?;
        entries.sort_unstable();
        let mut cells = vec![0; MAP_CELLS as usize];
        backend.download(self.address + Self::CELLS_AT, &mut cells)?;
        self.clear(backend)?;
        let wrong_cells = (0..).zip(cells).filter(|&(_, mark)| mark != 0).map(|(cell, _)| cell).collect();
        Ok(Logged { wrong_reads, entries, wrong_cells })
    }

    fn note(self, memory: &mut dyn KernelMemory, offset: u64, found: u64) -> Result<()> {
        memory.write(self.address + Self::CELLS_AT + (offset >> self.cell_shift), 1, &[1])?;
        let mut entry = 0_u64;
        memory.read(self.address, 8, bytemuck::bytes_of_mut(&mut entry))?;
        if entry < LOG_ENTRIES {
            let at = self.address + Self::ENTRIES_AT + 16 * entry;
            memory.write(at, 8, bytemuck::bytes_of(&[offset, found]))?;
        }
        memory.write(self.address, 8, &(entry + 1).to_le_bytes())
    }
}

pub fn sweep(sweep: Sweep, seed: u64, span: Span, log: Log) -> Call {
    let kernel = match sweep.action {
        Action::Write => WRITE,
        Action::Invert => INVERT,
        Action::Verify => VERIFY,
    };
    let data = sweep.data(seed);
    let args = [
        Arg::Pointer(span.address),
        Arg::U64(span.offset),
        Arg::U32((span.bytes / VECTOR_BYTES) as u32),
        Arg::U32(data.pattern as u32),
        Arg::U64(data.seed),
        Arg::U64(data.mask),
        Arg::U32(sweep.is_descending.into()),
        Arg::U32(log.cell_shift),
        Arg::Pointer(log.address),
    ];
    Call(kernel, Launch::linear(span.bytes.div_ceil(BLOCK_BYTES) as u32, THREADS, args))
}

/// Blocks run one after the other. As on a card, each reads all of its words before it writes any.
fn reference(memory: &mut dyn KernelMemory, launch: &Launch, action: Action) -> Result<()> {
    let bytes = launch.number(2)? * VECTOR_BYTES;
    let pattern = *Pattern::ALL.get(launch.number(3)? as usize).ok_or(DriverError::INVALID_VALUE)?;
    let data = Data { pattern, seed: launch.number(4)?, mask: launch.number(5)? };
    let log = Log { address: launch.pointer(8)?, cell_shift: launch.number(7)? as u32 };
    let blocks = u64::from(launch.grid[0]);
    for turn in 0..blocks {
        let block = if launch.number(6)? == 0 { turn } else { blocks - 1 - turn };
        let start = block * BLOCK_BYTES;
        let address = launch.pointer(0)? + start;
        let count = BLOCK_BYTES.min(bytes - start) / WORD_BYTES;
        let right = words(data, address, count);
        if action == Action::Write {
            memory.write(address, 16, bytemuck::cast_slice(&right))?;
            continue;
        }
        let mut found = vec![0_u64; right.len()];
        memory.read(address, 16, bytemuck::cast_slice_mut(&mut found))?;
        if action == Action::Invert {
            let inverse = words(Data { mask: !data.mask, ..data }, address, count);
            memory.write(address, 16, bytemuck::cast_slice(&inverse))?;
        }
        if found != right {
            for index in (0..right.len()).filter(|&index| found[index] != right[index]) {
                log.note(memory, launch.number(1)? + start + index as u64 * WORD_BYTES, found[index])?;
            }
        }
    }
    Ok(())
}

fn words(data: Data, first: Address, count: u64) -> Vec<u64> {
    if data.pattern == Pattern::OnesAndZeros {
        return [data.word_at(first)].repeat(count as usize);
    }
    (0..count).map(|index| data.word_at(first + index * WORD_BYTES)).collect()
}

pub fn displace_cache(span: Span, log: Log) -> Call {
    let vectors = (span.bytes / VECTOR_BYTES) as u32;
    let args = [Arg::Pointer(span.address), Arg::U32(vectors), Arg::U32(0), Arg::Pointer(log.address)];
    Call(DISPLACE_CACHE, Launch::linear(vectors.div_ceil(THREADS), THREADS, args))
}
