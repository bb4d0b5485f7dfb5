//! A program's buffer in the form that the byte canvas draws.

use serde::{Deserialize, Serialize};

use super::{Buffer, BufferId, ByteSpan, ByteState, Bytes, Position, ProgramSource, Rows, Session, Writer};
use crate::labs::{Context, Job, Order, Outcome};
use crate::memory::size::MIB;
use crate::memory::{self, Contents, Element, Geometry, Plane, StoredBytes, Tile, TileRequest, states};

/// A buffer up to this size leaves the worker whole; a larger one comes as tiles.
const WHOLE_BYTES: u64 = 2 * MIB;
const CHUNK_BYTES: u64 = MIB / 4;
const MOST_WRITERS: usize = 16_384;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferBytes {
    pub buffer: BufferId,
    pub contents: Contents,
    /// In order. Those of a large buffer are asked for as they are needed.
    #[serde(default)]
    pub writers: Vec<Writer>,
}

impl Buffer {
    /// Its element as the canvas knows it. Any other type shows as plain bytes, never as a wrong number.
    pub fn element_type(&self) -> Element {
        match (self.element.as_deref().unwrap_or("unsigned char"), self.element_bytes) {
            ("float", _) => Element::F32,
            ("double", _) => Element::F64,
            ("char" | "signed char", _) => Element::I8,
            ("short", _) => Element::I16,
            ("int", _) => Element::I32,
            ("long" | "long long", _) => Element::I64,
            (name, 8) if name.ends_with('*') => Element::Pointer,
            ("unsigned" | "unsigned int", _) => Element::U32,
            ("unsigned short", _) => Element::U16,
            ("unsigned long" | "unsigned long long" | "size_t", _) => Element::U64,
            (name, 2) if let Some(narrow) = Element::narrow_float(name) => narrow,
            ("float4", _) => Element::Float4,
            ("uchar3", _) => Element::Rgb8,
            ("uchar4", _) => Element::Rgba8,
            ("unsigned char" | "bool", _) => Element::U8,
            (_, bytes) if bytes <= Element::MAX_STRUCT_BYTES.into() => Element::Struct(bytes.max(1) as u16),
            _ => Element::U8,
        }
    }

    /// Its rows. A linear buffer takes those of a pitched one of `others` that holds as many bytes, or else is
    /// folded so that it is about four times as wide as high.
    pub(super) fn geometry(&self, others: &[Self]) -> Option<Geometry> {
        let element = self.element_type();
        let cell = self.cell_type();
        if let Some(rows) = self.rows {
            let all_rows = rows.rows.saturating_mul(rows.slices.max(1));
            let geometry = Geometry::new(cell, rows.row_bytes, rows.pitch_bytes, all_rows);
            return geometry.and_then(|geometry| geometry.with_slice_rows(rows.rows)).ok();
        }
        let is_twin = |rows: &Rows| {
            rows.row_bytes.saturating_mul(rows.rows).saturating_mul(rows.slices) == self.bytes
                && rows.row_bytes.is_multiple_of(element.bytes())
        };
        if let Some(rows) = others
            .iter()
            .filter(|other| !other.allocator.is_empty())
            .filter_map(|other| other.rows)
            .find(is_twin)
        {
            return Geometry::folded(cell, self.bytes, rows.row_bytes).ok();
        }
        let elements = self.bytes.div_ceil(element.bytes());
        let cells_each = element.bytes() / cell.bytes();
        let cells_across = (2 * (elements * cells_each).isqrt()).next_power_of_two().max(8);
        let width = (1 << (cells_across / cells_each).max(1).ilog2()).min(elements);
        Geometry::folded(cell, self.bytes, width * element.bytes()).ok()
    }
}

impl ByteSpan {
    /// Its offsets within a buffer of this size; for a span outside it, the nearest byte.
    pub fn clamped(self, buffer_bytes: u64) -> std::ops::Range<u64> {
        let start = (self.offset.max(0) as u64).min(buffer_bytes.saturating_sub(1));
        let end = self.offset.saturating_add_unsigned(self.bytes).max(0) as u64;
        start..end.min(buffer_bytes).max(start + 1)
    }
}

impl BufferBytes {
    pub(super) fn read(
        source: &ProgramSource,
        at: Position,
        buffer: &Buffer,
        geometry: Geometry,
        wants_whole: bool,
        session: &mut Session,
        cx: &mut Context<'_, ()>,
    ) -> Outcome<Self> {
        let mut reader = Reader { source, at, buffer: buffer.id, session, cx, chunk: None };
        let mut writers = Vec::new();
        let contents = if wants_whole || buffer.bytes <= WHOLE_BYTES {
            let mut whole = StoredBytes::default();
            for index in 0..buffer.bytes.div_ceil(CHUNK_BYTES) {
                let (chunk, its_writers) = reader.fetch(index)?;
                whole.bytes.extend(chunk.bytes);
                whole.states.extend(chunk.states);
                writers.extend(its_writers.into_iter().take(MOST_WRITERS - writers.len()));
            }
            Contents::whole(geometry, whole)
        } else {
            let request = TileRequest::fitting(&geometry, &geometry.area(), 512, 256);
            Contents::overview(geometry, reader.cut(&geometry, &request)?)
        };
        Ok(Self { buffer: buffer.id, contents: contents.tracked(), writers })
    }

    pub fn writer(&self, offset: u64) -> Option<&Writer> {
        let writer = self.writers[..self.writers.partition_point(|writer| writer.offset <= offset)].last()?;
        (offset.checked_sub(writer.offset)? < writer.bytes).then_some(writer)
    }

    /// Whether it is a linear buffer whose bytes are all at hand, so that it can be folded at any width.
    pub fn can_refold(&self, buffer: &Buffer) -> bool {
        buffer.rows.is_none() && self.contents.stored().is_some()
    }

    /// Folds it into rows of this many bytes.
    pub fn refold(&mut self, row_bytes: u64) {
        let old = self.contents.geometry;
        let row_bytes = row_bytes.min(old.bytes_with_guard());
        if let (Ok(new), Some(stored)) =
            (Geometry::folded(old.element(), old.bytes_with_guard(), row_bytes), self.contents.stored())
            && new != old
        {
            self.contents = Contents::whole(new, stored.clone()).tracked();
        }
    }

    pub fn knows_all_writers(&self) -> bool {
        let known = self.writers.iter().fold(0_u64, |sum, writer| sum.saturating_add(writer.bytes));
        known == self.contents.geometry.bytes_with_guard()
    }

    pub fn learn(&mut self, writer: Writer) {
        if self.writer(writer.offset).is_none() {
            self.writers.insert(self.writers.partition_point(|known| known.offset < writer.offset), writer);
        }
    }
}

/// Finer tiles of a buffer that stays in the worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferTiles {
    pub source: ProgramSource,
    pub at: Position,
    pub buffer: BufferId,
    pub geometry: Geometry,
    pub requests: Vec<TileRequest>,
}

impl Job for BufferTiles {
    const NAME: &'static str = "program.tiles";
    const ORDER: Order = Order::NewestWins;
    type State = Session;
    type Progress = ();
    type Output = Vec<Tile>;

    fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<Vec<Tile>> {
        let Self { source, at, buffer, geometry, requests } = self;
        let mut reader = Reader { source: &source, at, buffer, session, cx, chunk: None };
        let requests = requests.iter().filter(|request| request.suits(&geometry));
        requests.map(|request| reader.cut(&geometry, request)).collect()
    }
}

/// Reads a buffer a chunk at a time, and keeps the last.
struct Reader<'a, 'cx> {
    source: &'a ProgramSource,
    at: Position,
    buffer: BufferId,
    session: &'a mut Session,
    cx: &'a mut Context<'cx, ()>,
    chunk: Option<(u64, StoredBytes)>,
}

impl Reader<'_, '_> {
    fn fetch(&mut self, index: u64) -> Outcome<(StoredBytes, Vec<Writer>)> {
        self.cx.stop_if_cancelled()?;
        let source = self.source.clone();
        let offset = index * CHUNK_BYTES;
        let job = Bytes { source, at: self.at, buffer: self.buffer, offset, bytes: CHUNK_BYTES };
        let range = job.run(self.session, self.cx)?;
        let mut runs = range.writers.iter().peekable();
        let stored = StoredBytes::new(range.bytes, |index| {
            while runs.next_if(|run| run.offset + run.bytes <= offset + index as u64).is_some() {}
            match runs.peek().map_or(ByteState::Unwritten, |run| run.state) {
                ByteState::Unwritten => memory::ByteState::Untouched,
                ByteState::Written => memory::ByteState::Written,
                ByteState::Tainted => memory::ByteState::Wrong,
                ByteState::NotComputed => memory::ByteState::Unknown,
            }
        });
        Ok((stored, range.writers))
    }

    fn cut(&mut self, geometry: &Geometry, request: &TileRequest) -> Outcome<Tile> {
        Tile::cut_states(geometry, request, true, |plane, offset, into| self.read(plane, offset, into))
    }

    fn read(&mut self, plane: Plane, mut offset: u64, mut into: &mut [u8]) -> Outcome<()> {
        let per_chunk = if plane == Plane::Bytes { CHUNK_BYTES } else { states::span(&(0..CHUNK_BYTES)).end };
        while !into.is_empty() {
            let index = offset / per_chunk;
            let within = offset % per_chunk;
            let chunk = match self.chunk.take() {
                Some((held, chunk)) if held == index => chunk,
                _ => self.fetch(index)?.0,
            };
            let (now, rest) = into.split_at_mut(into.len().min((per_chunk - within) as usize));
            let Ok(()) = chunk.read(plane, within, now);
            self.chunk = Some((index, chunk));
            offset += now.len() as u64;
            into = rest;
        }
        Ok(())
    }
}
