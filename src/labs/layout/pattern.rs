//! What belongs in each element: its index, or a pixel of the test picture.

use super::Content;
use crate::memory::{Element, Geometry};

/// The bytes that the kernel stores, for one buffer.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub geometry: Geometry,
    pub content: Content,
}

impl Pattern {
    /// An element's bytes are those of this word, repeated as far as needed.
    fn bits(&self, x: u64, row: u64) -> u64 {
        let geometry = &self.geometry;
        let value = match self.content {
            Content::Index => row * geometry.width() + x,
            Content::Picture => {
                let height = geometry.slice_rows();
                let [red, green, blue] = picture(x * 1024 / geometry.width(), row % height * 1024 / height);
                if geometry.element().has_colour() {
                    red | green << 8 | blue << 16 | 0xff00_0000
                } else {
                    (red + 2 * green + blue) / 4
                }
            }
        };
        encode(geometry.element(), value)
    }

    pub fn element(&self, x: u64, row: u64) -> Vec<u8> {
        let size = self.geometry.element().bytes();
        let mut bytes = vec![0; size as usize];
        self.write(row, x * size, &mut bytes);
        bytes
    }

    /// A byte that does not belong at `offset`.
    pub fn wrong_byte(&self, offset: u64) -> u8 {
        let (row, byte_in_row) = self.geometry.locate(offset);
        let mut right = [0];
        if byte_in_row < self.geometry.row_bytes() {
            self.write(row, byte_in_row, &mut right);
        }
        !right[0]
    }

    /// Fills `into` with the bytes of a row from `first_byte` on.
    pub fn write(&self, row: u64, first_byte: u64, into: &mut [u8]) {
        let size = self.geometry.element().bytes();
        let x = first_byte / size;
        let skip = (first_byte % size) as usize;
        let (head, rest) = into.split_at_mut(into.len().min((size as usize - skip) % size as usize));
        repeat(self.bits(x, row), skip, head);
        let x = x + u64::from(skip > 0);
        let element = self.geometry.element();
        let first = row * self.geometry.width() + x;
        match (self.content, size) {
            (Content::Index, 1) => write_indices::<1>(element, first, rest),
            (Content::Index, 4) => write_indices::<4>(element, first, rest),
            _ => {
                for (x, bytes) in (x..).zip(rest.chunks_mut(size as usize)) {
                    repeat(self.bits(x, row), 0, bytes);
                }
            }
        }
    }
}

fn encode(element: Element, value: u64) -> u64 {
    match element {
        Element::F32 | Element::Float4 => u64::from((value as f32).to_bits()) * 0x1_0000_0001,
        Element::F64 => (value as f64).to_bits(),
        _ => value,
    }
}

fn repeat(bits: u64, skip: usize, into: &mut [u8]) {
    for (at, byte) in (skip..).zip(into) {
        *byte = (bits >> (at % 8 * 8)) as u8;
    }
}

/// The commonest sizes, with the size known to the compiler: the simulator spends its time here.
fn write_indices<const SIZE: usize>(element: Element, first: u64, into: &mut [u8]) {
    let (whole, tail) = into.as_chunks_mut::<SIZE>();
    repeat(encode(element, first + whole.len() as u64), 0, tail);
    for (index, bytes) in (first..).zip(whole) {
        bytes.copy_from_slice(&encode(element, index).to_le_bytes()[..SIZE]);
    }
}

/// A sun in a white ring, before white uprights, on a 1,024-square grid that is stretched over the slice.
fn picture(u: u64, v: u64) -> [u64; 3] {
    let (dx, dy) = ((u as i64 - 512) * 7 / 4, v as i64 - 512);
    let distance_squared = dx * dx + dy * dy;
    if distance_squared < 300 * 300 {
        [255, 64 + v / 6, 32]
    } else if distance_squared < 330 * 330 || u % 128 < 6 {
        [255; 3]
    } else {
        [u / 8, 40 + v / 8, 200 - u / 16]
    }
}
