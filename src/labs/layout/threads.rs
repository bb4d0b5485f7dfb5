//! Which thread, warp and block aims at which bytes.

use super::RowRule;
use crate::memory::{Address, Geometry};

const LINE_BYTES: u64 = 128;
const WARP_THREADS: u64 = 32;

/// The kernel's launch: one thread for each element, and one layer of blocks for each slice.
#[derive(Clone, Copy, Debug)]
pub struct Threads {
    geometry: Geometry,
    step_bytes: u64,
    block: [u64; 2],
}

/// One thread, and the element that it stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writer {
    pub x: u64,
    /// Counted through all slices.
    pub row: u64,
    pub thread: [u64; 2],
    pub block: [u64; 3],
    /// The block's place in the grid, with x fastest.
    pub block_number: u64,
    /// The warp's place in its block.
    pub warp: u64,
}

impl Threads {
    pub fn new(geometry: &Geometry, rule: RowRule, block: [u32; 2]) -> Self {
        let block = block.map(|threads| threads.clamp(1, 1024).into());
        Self { geometry: *geometry, step_bytes: rule.step_bytes(geometry), block }
    }

    /// The same launch, over rows that are padded until each starts on a line.
    pub fn with_aligned_rows(self) -> Self {
        Self { step_bytes: self.geometry.row_bytes().next_multiple_of(LINE_BYTES), ..self }
    }

    pub fn grid(&self) -> [u64; 3] {
        let geometry = &self.geometry;
        [
            geometry.width().div_ceil(self.block[0]),
            geometry.slice_rows().div_ceil(self.block[1]),
            geometry.slices(),
        ]
    }

    pub fn blocks(&self) -> u64 {
        self.grid().iter().product()
    }

    /// The thread that aims at the byte `offset` past the buffer's start.
    pub fn writer(&self, offset: u64) -> Option<Writer> {
        let row = offset / self.step_bytes;
        let x = offset % self.step_bytes / self.geometry.element().bytes();
        self.of_element(x, row)
    }

    pub fn of_element(&self, x: u64, row: u64) -> Option<Writer> {
        if x >= self.geometry.width() || row >= self.geometry.rows() {
            return None;
        }
        let z = row / self.geometry.slice_rows();
        let y = row % self.geometry.slice_rows();
        let [across, down] = self.block;
        let thread = [x % across, y % down];
        let block = [x / across, y / down, z];
        let grid = self.grid();
        let block_number = (z * grid[1] + block[1]) * grid[0] + block[0];
        Some(Writer {
            x,
            row,
            thread,
            block,
            block_number,
            warp: (thread[1] * across + thread[0]) / WARP_THREADS,
        })
    }

    /// Its place in its warp.
    pub fn lane(&self, member: &Writer) -> u64 {
        (member.thread[1] * self.block[0] + member.thread[0]) % WARP_THREADS
    }

    /// Where each lane of the warp of `member` stores, in a buffer at `base`. A lane outside the array is idle.
    pub fn warp(&self, member: &Writer, base: Address) -> [Option<u64>; WARP_THREADS as usize] {
        let [across, down] = self.block;
        let geometry = &self.geometry;
        std::array::from_fn(|lane| {
            let thread = member.warp * WARP_THREADS + lane as u64;
            let x = member.block[0] * across + thread % across;
            let y = member.block[1] * down + thread / across;
            let row = member.block[2] * geometry.slice_rows() + y;
            let is_inside = thread < across * down && x < geometry.width() && y < geometry.slice_rows();
            is_inside.then(|| base.0.min(1 << 62) + row * self.step_bytes + x * geometry.element().bytes())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Element;

    #[test]
    fn a_warp_starts_at_its_row_and_idles_past_the_width() {
        let geometry = Geometry::new(Element::F32, 400, 512, 24).unwrap();
        for (rule, row_start) in [(RowRule::Pitched, 512), (RowRule::Flat, 400)] {
            let threads = Threads::new(&geometry, rule, [32, 8]);
            let warp = threads.warp(&threads.of_element(97, 1).unwrap(), Address(0x1000));
            assert_eq!(
                warp[..5],
                [Some(384), Some(388), Some(392), Some(396), None].map(|x| Some(0x1000 + row_start + x?))
            );
        }
    }

    #[test]
    fn finds_the_thread_that_ignored_the_pitch() {
        let geometry = Geometry::new(Element::F32, 400, 512, 24).unwrap();
        let writer = Threads::new(&geometry, RowRule::Flat, [32, 8]).writer(5 * 512 + 44 * 4).unwrap();
        assert_eq!((writer.row, writer.thread, writer.block, writer.warp), (6, [20, 6], [2, 0, 0], 6));
    }
}
