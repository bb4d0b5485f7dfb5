//! The kernels of `kernels/layout.cu`: how each is launched, and its Rust reference.

use super::pattern::Pattern;
use super::{Content, Counts};
use crate::backend::{Arg, Backend, DriverError, Kernel, KernelMemory, Launch, Ptx, Result, Stream};
use crate::memory::states::{self, BYTES_PER_WORD, States};
use crate::memory::{Address, Area, Element, Geometry, Plane, Tile, TileRequest, overlap};

const PTX: Ptx = crate::ptx!("layout");
const FILL: Kernel = Kernel { ptx: PTX, name: "fill", reference: fill_reference };
const COMPARE: Kernel = Kernel { ptx: PTX, name: "compare", reference: compare_reference };
const TALLY: Kernel = Kernel { ptx: PTX, name: "tally", reference: tally_reference };
const REDUCE: Kernel = Kernel { ptx: PTX, name: "reduce", reference: reduce_reference };

const THREADS: u32 = 256;
/// The references work through a buffer in pieces of about this size.
const PIECE_BYTES: u64 = 1 << 16;
const TOTALS_BYTES: usize = 32;

/// A buffer on the device, with its states and room for the kernels' answers.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub pattern: Pattern,
    pub buffer: Address,
    pub states: Address,
    /// At least [`TileRequest::MAX_BYTES`].
    pub answers: Address,
}

/// The size of a buffer's states, in the whole groups that `reduce` reads.
pub fn states_bytes(geometry: &Geometry) -> u64 {
    states::span(&(0..geometry.bytes_with_guard())).end.next_multiple_of(16)
}

/// Queues the user's kernel, which steps `step_bytes` for each row and stores nothing past `limit_bytes`.
pub fn fill(
    backend: &mut dyn Backend,
    buffer: Address,
    pattern: &Pattern,
    [across, down]: [u32; 2],
    step_bytes: u64,
    limit_bytes: u64,
) -> Result<()> {
    let geometry = &pattern.geometry;
    let blocks = [
        geometry.width().div_ceil(across.into()),
        geometry.slice_rows().div_ceil(down.into()),
        geometry.slices(),
    ];
    let max_grid = backend.info().max_grid;
    let grid = std::array::from_fn(|axis| blocks[axis].min(max_grid[axis].into()) as u32);
    let numbers = [step_bytes, limit_bytes, geometry.element().alignment_bytes(), geometry.slices()];
    let args = [&[Arg::Pointer(buffer), shape_arg(pattern)][..], &numbers.map(Arg::U64)].concat();
    backend.launch(&FILL, &Launch::new(grid, [across, down, 1], args), Stream::DEFAULT)
}

impl Target {
    /// Queues the comparison of every byte with the sentinel and with what belongs there.
    pub fn compare(&self, backend: &mut dyn Backend, sentinel: u8, merge: bool) -> Result<()> {
        let buffer = Arg::Pointer(self.buffer);
        let states = Arg::Pointer(self.states);
        let args =
            [buffer, states, shape_arg(&self.pattern), Arg::U64(sentinel.into()), Arg::U64(merge.into())];
        let blocks = resident_blocks(backend, self.pattern.geometry.bytes_with_guard() / BYTES_PER_WORD);
        backend.launch(&COMPARE, &Launch::linear(blocks, THREADS, args), Stream::DEFAULT)
    }

    /// Queues the count of what the comparisons found.
    pub fn tally(&self, backend: &mut dyn Backend) -> Result<()> {
        backend.set(self.answers, 0, TOTALS_BYTES as u64, Stream::DEFAULT)?;
        let args = [Arg::Pointer(self.states), Arg::Pointer(self.answers), shape_arg(&self.pattern)];
        let blocks = resident_blocks(backend, self.pattern.geometry.bytes_with_guard() / BYTES_PER_WORD);
        backend.launch(&TALLY, &Launch::linear(blocks, THREADS, args), Stream::DEFAULT)
    }

    /// What [`Target::tally`] counted.
    pub fn download_counts(&self, backend: &mut dyn Backend) -> Result<Counts> {
        let mut totals = [0; TOTALS_BYTES];
        backend.download(self.answers, &mut totals)?;
        let [elements_correct, data_bytes_written, padding_bytes_written, guard_bytes_written] =
            numbers(&totals)?;
        Ok(Counts { elements_correct, data_bytes_written, padding_bytes_written, guard_bytes_written })
    }

    /// Queues the reduction to a tile. The request must suit the geometry.
    pub fn reduce(&self, backend: &mut dyn Backend, request: &TileRequest) -> Result<()> {
        let TileRequest { area: Area { bytes, rows }, cell_bytes, cell_rows, sample_bytes } = request.clone();
        let lanes = if cell_bytes.div_ceil(64).saturating_mul(cell_rows) >= 64 { 32 } else { 1 };
        let wanted =
            pack(&[bytes.start, bytes.end, rows.start, rows.end, cell_bytes, cell_rows, sample_bytes]);
        let pointers = [self.buffer, self.states, self.answers].map(Arg::Pointer);
        let args = [&pointers[..], &[shape_arg(&self.pattern), Arg::Bytes(wanted), Arg::U64(lanes)]].concat();
        let blocks = (request.cells() * lanes).div_ceil(THREADS.into()) as u32;
        backend.launch(&REDUCE, &Launch::linear(blocks, THREADS, args), Stream::DEFAULT)
    }

    /// What [`Target::reduce`] made.
    pub fn download_tile(&self, backend: &mut dyn Backend, request: &TileRequest) -> Result<Tile> {
        let cells = request.cells();
        let mut marks = vec![0; cells as usize];
        let mut samples = vec![0; (cells * request.sample_bytes) as usize];
        backend.download(self.answers, &mut marks)?;
        if !samples.is_empty() {
            backend.download(self.answers + cells, &mut samples)?;
        }
        Ok(Tile { request: request.clone(), marks, samples })
    }
}

/// Enough blocks to keep every multiprocessor busy, for kernels that loop over their work.
fn resident_blocks(backend: &dyn Backend, items: u64) -> u32 {
    items.div_ceil(THREADS.into()).clamp(1, u64::from(backend.info().multiprocessors.max(1)) * 128) as u32
}

fn pack(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn numbers<const N: usize>(bytes: &[u8]) -> Result<[u64; N]> {
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect();
    numbers.try_into().map_err(|_| DriverError::INVALID_VALUE)
}

fn struct_arg<const N: usize>(launch: &Launch, index: usize) -> Result<[u64; N]> {
    match launch.args.get(index) {
        Some(Arg::Bytes(bytes)) => numbers(bytes),
        _ => Err(DriverError::INVALID_VALUE),
    }
}

/// The kernels' `Shape`.
fn shape_arg(Pattern { geometry, content }: &Pattern) -> Arg {
    let element = geometry.element();
    let form = match element {
        Element::F32 | Element::Float4 => 1,
        Element::F64 => 2,
        _ => 0,
    };
    let content = if *content == Content::Index { 0 } else { 1 + u64::from(element.has_colour()) };
    let rows = [geometry.slice_rows(), geometry.rows(), geometry.pitch_bytes(), geometry.rows_with_guard()];
    Arg::Bytes(pack(&[[element.bytes(), form, content, geometry.width()], rows].concat()))
}

/// Undoes [`shape_arg`], as far as the bytes of the pattern go.
fn pattern_arg(launch: &Launch, index: usize) -> Result<Pattern> {
    let [size, form, content, width, slice_rows, rows, pitch, all_rows] = struct_arg(launch, index)?;
    let element = match (form, size, content) {
        (1, 16, _) => Element::Float4,
        (1, ..) => Element::F32,
        (2, ..) => Element::F64,
        (_, 4, 1) => Element::U32,
        (_, 8, 1) => Element::U64,
        _ => Element::Struct(size as u16),
    };
    let geometry = Geometry::new(element, width * size, pitch, rows)
        .and_then(|geometry| geometry.with_slice_rows(slice_rows)?.with_guard_rows(all_rows - rows))
        .map_err(|_| DriverError::INVALID_VALUE)?;
    Ok(Pattern { geometry, content: if content == 0 { Content::Index } else { Content::Picture } })
}

/// `0..total` in pieces that hold whole units.
fn pieces(total: u64, unit: u64) -> impl Iterator<Item = std::ops::Range<u64>> {
    let piece = PIECE_BYTES / unit * unit;
    (0..total).step_by(piece as usize).map(move |start| start..total.min(start + piece))
}

fn fill_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let buffer = launch.pointer(0)?;
    let pattern = pattern_arg(launch, 1)?;
    let step = launch.number(2)?;
    let limit = launch.number(3)?;
    let access_bytes = launch.number(4)?;
    let size = pattern.geometry.element().bytes();
    let mut bytes = Vec::new();
    for row in 0..pattern.geometry.rows() {
        let room = limit.saturating_sub(row * step) / size * size;
        for piece in pieces(pattern.geometry.row_bytes().min(room), size) {
            bytes.resize((piece.end - piece.start) as usize, 0);
            pattern.write(row, piece.start, &mut bytes);
            memory.write(buffer + (row * step + piece.start), access_bytes as u32, &bytes)?;
        }
    }
    Ok(())
}

/// Adds to `states` what `compare` finds in `found`, which begins at `first_offset`, a multiple of 16.
pub fn compare_bytes(pattern: &Pattern, first_offset: u64, found: &[u8], sentinel: u8, states: &mut [u8]) {
    let geometry = &pattern.geometry;
    let offsets = first_offset..first_offset + found.len() as u64;
    let mut expected = found.to_vec();
    for row in geometry.locate(offsets.start).0..geometry.rows().min(geometry.locate(offsets.end).0 + 1) {
        let start = geometry.offset(row, 0);
        let data = overlap(&(start..start + geometry.row_bytes()), &offsets);
        let within = (data.start - first_offset) as usize..(data.end - first_offset) as usize;
        if let Some(bytes) = expected.get_mut(within).filter(|bytes| !bytes.is_empty()) {
            pattern.write(row, data.start - start, bytes);
        }
    }
    let words = found.chunks(BYTES_PER_WORD as usize).zip(expected.chunks(BYTES_PER_WORD as usize));
    for ((found, expected), state) in words.zip(states.as_chunks_mut().0) {
        let bits = differing_bytes(found, &[sentinel; 16]) | differing_bytes(found, expected) << 16;
        *state = (u32::from_le_bytes(*state) | bits).to_le_bytes();
    }
}

/// A bit for each of up to 16 bytes of `found` that differs from `other`.
fn differing_bytes(found: &[u8], other: &[u8]) -> u32 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let Some((found, other)) = found.first_chunk().zip(other.first_chunk()) else {
        return found.iter().zip(other).enumerate().map(|(at, (a, b))| u32::from(a != b) << at).sum();
    };
    // Sets the top bit of each byte that is not zero, and gathers those bits with one product.
    let nonzero = |word: u64| {
        (((((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS).wrapping_mul(0x2_0408_1020_4081) >> 56) as u32
    };
    let difference = u128::from_le_bytes(*found) ^ u128::from_le_bytes(*other);
    nonzero(difference as u64) | nonzero((difference >> 64) as u64) << 8
}

fn compare_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let buffer = launch.pointer(0)?;
    let states = launch.pointer(1)?;
    let pattern = pattern_arg(launch, 2)?;
    let sentinel = launch.number(3)? as u8;
    let merge = launch.number(4)? != 0;
    let mut found = Vec::new();
    for piece in pieces(pattern.geometry.bytes_with_guard(), BYTES_PER_WORD) {
        let span = states::span(&piece);
        found.resize((piece.end - piece.start) as usize, 0);
        memory.read(buffer + piece.start, 1, &mut found)?;
        let mut words = vec![0; (span.end - span.start) as usize];
        if merge {
            memory.read(states + span.start, 4, &mut words)?;
        }
        compare_bytes(&pattern, piece.start, &found, sentinel, &mut words);
        memory.write(states + span.start, 4, &words)?;
    }
    Ok(())
}

/// Counts from the states, of which `read` fills a slice from an offset.
pub fn count<E>(
    geometry: &Geometry,
    mut read: impl FnMut(u64, &mut [u8]) -> Result<(), E>,
) -> Result<Counts, E> {
    let size = geometry.element().bytes();
    let mut counts = Counts::default();
    let mut words = Vec::new();
    for row in 0..geometry.rows_with_guard() {
        let start = geometry.offset(row, 0);
        for piece in pieces(geometry.pitch_bytes(), size) {
            let offsets = start + piece.start..start + piece.end;
            let span = states::span(&offsets);
            words.resize((span.end - span.start) as usize, 0);
            read(span.start, &mut words)?;
            let states = States::new(&words, offsets.start);
            if row >= geometry.rows() {
                counts.guard_bytes_written += states.count_written(offsets);
                continue;
            }
            let split = (start + geometry.row_bytes()).clamp(offsets.start, offsets.end);
            let data = offsets.start..split;
            counts.data_bytes_written += states.count_written(data.clone());
            counts.padding_bytes_written += states.count_written(split..offsets.end);
            counts.elements_correct += if states.any_differs(data.clone()) {
                data.step_by(size as usize).filter(|&at| !states.any_differs(at..at + size)).count() as u64
            } else {
                (data.end - data.start) / size
            };
        }
    }
    Ok(counts)
}

fn tally_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let states = launch.pointer(0)?;
    let totals = launch.pointer(1)?;
    let pattern = pattern_arg(launch, 2)?;
    let Counts { elements_correct, data_bytes_written, padding_bytes_written, guard_bytes_written } =
        count(&pattern.geometry, |offset, into| memory.read(states + offset, 4, into))?;
    memory.write(
        totals,
        8,
        &pack(&[elements_correct, data_bytes_written, padding_bytes_written, guard_bytes_written]),
    )
}

fn reduce_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let buffer = launch.pointer(0)?;
    let states = launch.pointer(1)?;
    let answer = launch.pointer(2)?;
    let [first_byte, end_byte, first_row, end_row, cell_bytes, cell_rows, sample_bytes] =
        struct_arg(launch, 4)?;
    let area = Area { bytes: first_byte..end_byte, rows: first_row..end_row };
    let request = TileRequest { area, cell_bytes, cell_rows, sample_bytes };
    let tile = Tile::cut(&pattern_arg(launch, 3)?.geometry, &request, |plane, offset, into| {
        memory.read(if plane == Plane::Bytes { buffer } else { states } + offset, 1, into)
    })?;
    memory.write(answer, 1, &[tile.marks, tile.samples].concat())
}
