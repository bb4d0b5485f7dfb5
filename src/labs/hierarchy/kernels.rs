//! The launches of `kernels/hierarchy.cu`, each with its Rust reference. A reference takes no time.

use crate::backend::{Arg, Kernel, KernelMemory, Launch, Ptx, Result};
use crate::labs::timing::kernels::Call;
use crate::memory::Address;

const PTX: Ptx = crate::ptx!("hierarchy");
pub const THREADS: u32 = 1024;
pub const VECTOR_BYTES: u64 = 16;
pub const LINE_BYTES: u64 = 128;
/// A thread's loads are a multiple of this.
pub const LOADS_IN_FLIGHT: u32 = 4;
/// The timed runs of one chase.
pub const LAPS: usize = 5;
/// The cycles, the nanoseconds and the node that was reached.
pub type Lap = [u64; 3];

const LINK_RING: Kernel = Kernel { ptx: PTX, name: "link_ring", reference: link_ring_reference };
const CHASE_RING: Kernel = Kernel { ptx: PTX, name: "chase_ring", reference: chase_ring_reference };
const CHASE_SHARED: Kernel = Kernel { ptx: PTX, name: "chase_shared", reference: |_, _| Ok(()) };
const READ_WHOLE: Kernel = Kernel { ptx: PTX, name: "read_whole", reference: read_reference };
const READ_DIVIDED: Kernel = Kernel { ptx: PTX, name: "read_divided", reference: read_reference };
const READ_SHARED: Kernel = Kernel { ptx: PTX, name: "read_shared", reference: |_, _| Ok(()) };

/// Pointers that lead through each cache line in strides, and then to the line `step` further on.
#[derive(Clone, Copy)]
pub struct Ring {
    pub base: Address,
    pub lines: u32,
    pub stride_bytes: u64,
    pub step: u32,
}

impl Ring {
    /// A ring through every line, in which the next line never lies near the last few.
    pub fn scattered(base: Address, bytes: u64, stride_bytes: u64) -> Self {
        const GOLDEN_SECTION: f64 = 0.618_034;
        let lines = (bytes / LINE_BYTES) as u32;
        let golden = (f64::from(lines) * GOLDEN_SECTION) as u32;
        let step = (golden..lines).find(|&step| common_divisor(step, lines) == 1).unwrap_or(1);
        Self { base, lines, stride_bytes, step }
    }

    /// The pointer that so many hops from the first one reach.
    pub fn after(self, hops: u64) -> Address {
        let walked_bytes = hops * self.stride_bytes;
        let line = walked_bytes / LINE_BYTES * u64::from(self.step) % u64::from(self.lines);
        self.base + line * LINE_BYTES + walked_bytes % LINE_BYTES
    }

    /// Each pointer's address and its value.
    pub fn links(self) -> impl Iterator<Item = [Address; 2]> {
        let hops = u64::from(self.lines) * LINE_BYTES / self.stride_bytes;
        (0..hops).map(move |hop| [self.after(hop), self.after(hop + 1)])
    }

    fn args(self) -> Vec<Arg> {
        vec![
            Arg::Pointer(self.base),
            Arg::U32(self.lines),
            Arg::U32(self.stride_bytes as u32),
            Arg::U32(self.step),
        ]
    }
}

fn common_divisor(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { common_divisor(other, one % other) }
}

pub fn link_ring(ring: Ring) -> Call {
    Call(LINK_RING, Launch::linear(ring.lines.div_ceil(THREADS), THREADS, ring.args()))
}

fn link_ring_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let ring = Ring {
        base: launch.pointer(0)?,
        lines: launch.number(1)? as u32,
        stride_bytes: launch.number(2)?,
        step: launch.number(3)? as u32,
    };
    ring.links().try_for_each(|[at, next]| memory.write(at, 8, &next.0.to_le_bytes()))
}

/// Loads `warm` lines, then times [`LAPS`] runs of `hops` dependent loads.
pub fn chase_ring(ring: Ring, warm: u32, hops: u32, laps: Address) -> Call {
    let mut args = ring.args();
    args.extend([Arg::U32(warm), Arg::U32(hops), Arg::U32(LAPS as u32), Arg::Pointer(laps)]);
    Call(CHASE_RING, Launch::linear(1, THREADS, args))
}

fn chase_ring_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let mut node = launch.pointer(0)?.0.to_le_bytes();
    for index in 0..launch.number(6)? {
        for _ in 0..launch.number(5)? {
            memory.read(Address(u64::from_le_bytes(node)), 8, &mut node)?;
        }
        let lap: Lap = [0, 0, u64::from_le_bytes(node)];
        memory.write(launch.pointer(7)? + index * size_of::<Lap>() as u64, 8, bytemuck::bytes_of(&lap))?;
    }
    Ok(())
}

pub fn chase_shared(hops: u32, laps: Address) -> Call {
    let args = [Arg::U32(hops), Arg::U32(LAPS as u32), Arg::Pointer(laps)];
    Call(CHASE_SHARED, Launch::linear(1, THREADS, args))
}

/// What the threads of a bandwidth kernel read, over and over.
#[derive(Clone, Copy)]
pub enum Reads {
    Shared,
    /// Every block reads all of these bytes, through its L1.
    Whole(Address, u64),
    /// The threads divide these bytes among them, and read past L1.
    Divided(Address, u64),
}

/// Each thread of `blocks` blocks reads `loads` vectors.
pub fn read(reads: Reads, blocks: u32, loads: u32, sink: Address) -> Call {
    let buffer = |from, bytes: u64| vec![Arg::Pointer(from), Arg::U32((bytes / VECTOR_BYTES) as u32)];
    let (kernel, mut args) = match reads {
        Reads::Shared => (READ_SHARED, Vec::new()),
        Reads::Whole(from, bytes) => (READ_WHOLE, buffer(from, bytes)),
        Reads::Divided(from, bytes) => (READ_DIVIDED, buffer(from, bytes)),
    };
    args.extend([Arg::U32(loads), Arg::Pointer(sink)]);
    Call(kernel, Launch::linear(blocks, THREADS, args))
}

/// Reading changes nothing, so only the buffer's ends are tried.
fn read_reference(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let first = launch.pointer(0)?;
    let last = first + (launch.number(1)? - 1) * VECTOR_BYTES;
    [first, last].into_iter().try_for_each(|at| memory.read(at, 16, &mut [0; 16]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_passes_through_every_pointer() {
        for (bytes, stride_bytes) in [(4096, 128), (5120, 128), (6144, 8), (163_840, 32), (786_432, 128)] {
            let ring = Ring::scattered(Address(4096), bytes, stride_bytes);
            let visited: std::collections::BTreeSet<_> = ring.links().map(|[at, _]| at).collect();
            assert_eq!(visited.len() as u64, bytes / stride_bytes);
        }
    }
}
