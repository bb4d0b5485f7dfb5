//! The launches of `kernels/transfers.cu`, each with its Rust reference.

use crate::backend::{Arg, Kernel, KernelMemory, Launch, Ptx, Result};
use crate::memory::Address;

const PTX: Ptx = crate::ptx!("transfers");
const PATTERN_STEP: u32 = 0x9E37_79B1;
const ROW_THREADS: u32 = 256;
/// The words that each block of [`read_rows`] reads.
pub const ROW_WORDS: u64 = 2048;

const COPY_BYTES: Kernel = Kernel { ptx: PTX, name: "copy_bytes", reference: copy_bytes_reference };
const FILL_PATTERN: Kernel = Kernel { ptx: PTX, name: "fill_pattern", reference: fill_pattern_reference };
const COUNT_WRONG: Kernel = Kernel { ptx: PTX, name: "count_wrong", reference: count_wrong_reference };
const READ_ROWS: Kernel = Kernel { ptx: PTX, name: "read_rows", reference: read_rows_reference };
const COMPUTE: Kernel = Kernel { ptx: PTX, name: "compute", reference: compute_reference };
const CHASE: Kernel = Kernel { ptx: PTX, name: "chase", reference: chase_reference };

pub const ALL: [Kernel; 6] = [COPY_BYTES, FILL_PATTERN, COUNT_WRONG, READ_ROWS, COMPUTE, CHASE];

/// A kernel with its grid and arguments.
pub struct Call(pub Kernel, pub Launch);

/// Test data in which word `i` is `i × step + seed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub seed: u32,
}

impl Pattern {
    fn word(self, index: u64) -> u32 {
        (index as u32).wrapping_mul(PATTERN_STEP).wrapping_add(self.seed)
    }

    /// The same data from a whole number of words on.
    pub fn after(self, bytes: u64) -> Self {
        Self { seed: self.word(bytes / 4) }
    }

    /// The data with `amount` added to every word.
    pub fn plus(self, amount: u32) -> Self {
        Self { seed: self.seed.wrapping_add(amount) }
    }

    pub fn bytes(self, count: u64) -> Vec<u8> {
        let words: Vec<u32> = (0..count.div_ceil(4)).map(|index| self.word(index).to_le()).collect();
        bytemuck::cast_slice(&words)[..count as usize].to_vec()
    }

    pub fn wrong_bytes(self, found: &[u8]) -> u64 {
        let expected = self.bytes(found.len() as u64);
        if expected == found { 0 } else { expected.iter().zip(found).filter(|(a, b)| a != b).count() as u64 }
    }
}

fn over(threads: u64, block: u32, args: impl Into<Vec<Arg>>) -> Launch {
    Launch::linear(threads.div_ceil(block.into()) as u32, block, args)
}

pub fn copy_bytes(to: Address, from: Address, bytes: u64) -> Call {
    // Small blocks spread a small copy over more multiprocessors; large ones stream a little faster.
    let block = if bytes < 1 << 24 { 256 } else { 1024 };
    Call(COPY_BYTES, over(bytes.div_ceil(16), block, [Arg::Pointer(to), Arg::Pointer(from), Arg::U64(bytes)]))
}

fn copy_bytes_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let bytes = read(memory, launch.pointer(1)?, launch.number(2)?)?;
    memory.write(launch.pointer(0)?, 1, &bytes)
}

pub fn fill_pattern(to: Address, bytes: u64, pattern: Pattern) -> Call {
    Call(
        FILL_PATTERN,
        over(bytes.div_ceil(16), 256, [Arg::Pointer(to), Arg::U64(bytes), Arg::U32(pattern.seed)]),
    )
}

fn fill_pattern_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    memory.write(launch.pointer(0)?, 1, &pattern_at(launch, 2)?.bytes(launch.number(1)?))
}

/// Adds to the 64-bit `counter` the bytes that differ from the pattern.
pub fn count_wrong(from: Address, bytes: u64, pattern: Pattern, counter: Address) -> Call {
    let args = [Arg::Pointer(from), Arg::U64(bytes), Arg::U32(pattern.seed), Arg::Pointer(counter)];
    Call(COUNT_WRONG, over(bytes.div_ceil(16), 256, args))
}

fn count_wrong_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let found = read(memory, launch.pointer(0)?, launch.number(1)?)?;
    add(memory, launch.pointer(3)?, pattern_at(launch, 2)?.wrong_bytes(&found))
}

/// Which 4-byte words [`read_rows`] reads: [`ROW_WORDS`] of them in each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub count: u64,
    pub first_word: u64,
    pub pitch_words: u64,
    pub stride_words: u64,
}

impl Rows {
    pub fn word(self, row: u64, column: u64) -> u64 {
        self.first_word + row * self.pitch_words + column * self.stride_words
    }
}

/// Adds 4 to `counter` for each word read that differs from the pattern.
pub fn read_rows(from: Address, rows: Rows, pattern: Pattern, counter: Address) -> Call {
    let [first, pitch, stride] =
        [rows.first_word, rows.pitch_words, rows.stride_words].map(|n| Arg::U32(n as u32));
    let args = [Arg::Pointer(from), first, pitch, stride, Arg::U32(pattern.seed), Arg::Pointer(counter)];
    Call(READ_ROWS, Launch::linear(rows.count as u32, ROW_THREADS, args))
}

fn read_rows_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let rows = Rows {
        count: launch.grid[0].into(),
        first_word: launch.number(1)?,
        pitch_words: launch.number(2)?,
        stride_words: launch.number(3)?,
    };
    let pattern = pattern_at(launch, 4)?;
    let mut wrong = 0;
    for row in 0..rows.count {
        let (first, last) = (rows.word(row, 0), rows.word(row, ROW_WORDS - 1));
        let found = read(memory, launch.pointer(0)? + first * 4, (last + 1 - first) * 4)?;
        let words = (first..).zip(found.as_chunks().0).step_by(rows.stride_words as usize);
        wrong += words.filter(|&(index, word)| u32::from_le_bytes(*word) != pattern.word(index)).count();
    }
    add(memory, launch.pointer(5)?, 4 * wrong as u64)
}

/// Adds `rounds` to each word, one at a time.
pub fn compute(words: Address, bytes: u64, rounds: u32) -> Call {
    Call(
        COMPUTE,
        over(bytes / 4, 256, [Arg::Pointer(words), Arg::U64(bytes / 4), Arg::U32(rounds), Arg::U32(1)]),
    )
}

fn compute_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let mut bytes = read(memory, launch.pointer(0)?, launch.number(1)? * 4)?;
    let rounds = launch.number(2)?;
    for word in bytes.as_chunks_mut().0 {
        *word = u32::from_le_bytes(*word).wrapping_add(rounds as u32).to_le_bytes();
    }
    memory.write(launch.pointer(0)?, 4, &bytes)
}

/// One of `blocks` blocks follows `hops` pointers, and stores where it arrived in `end`.
pub fn chase(start: Address, hops: u32, block: u32, blocks: u32, end: Address) -> Call {
    Call(
        CHASE,
        Launch::linear(blocks, 1, [Arg::Pointer(start), Arg::U32(hops), Arg::U32(block), Arg::Pointer(end)]),
    )
}

fn chase_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let mut node = launch.pointer(0)?;
    for _ in 0..launch.number(1)? {
        node = Address(read_u64(memory, node)?);
    }
    memory.write(launch.pointer(3)?, 8, &node.0.to_le_bytes())
}

fn pattern_at(launch: &Launch, index: usize) -> Result<Pattern> {
    Ok(Pattern { seed: launch.number(index)? as u32 })
}

fn read(memory: &mut dyn KernelMemory, from: Address, count: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; count as usize];
    memory.read(from, 1, &mut bytes)?;
    Ok(bytes)
}

fn read_u64(memory: &mut dyn KernelMemory, from: Address) -> Result<u64> {
    let mut bytes = [0; 8];
    memory.read(from, 8, &mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn add(memory: &mut dyn KernelMemory, counter: Address, amount: u64) -> Result<()> {
    let sum = read_u64(memory, counter)? + amount;
    memory.write(counter, 8, &sum.to_le_bytes())
}
