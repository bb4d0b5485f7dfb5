//! The ways in which a check takes its samples.

use std::collections::BTreeMap;

use super::progress::Rig;
use super::{Figure, FigureKind};
use crate::backend::Stream;
use crate::labs::Outcome;
use crate::labs::timing::{Buffer, HostMemory, Testbed, Timing, Transfer, kernels};
use crate::memory::size::MIB;

const COPIES_PER_SAMPLE: u32 = 3;
const MOST_OPPOSING_COPIES: u32 = 8 * COPIES_PER_SAMPLE;

#[derive(Default)]
struct Samples {
    bytes: u64,
    seconds: Vec<f64>,
    wrong_bytes: u64,
}

#[derive(Default)]
pub struct Tally(BTreeMap<FigureKind, Samples>);

impl Tally {
    pub fn figures(&self, machine: &Testbed) -> Vec<Figure> {
        let figure = |(&kind, samples): (&FigureKind, &Samples)| {
            Figure::new(kind, machine, samples.bytes, Timing::of(&samples.seconds), samples.wrong_bytes)
        };
        self.0.iter().map(figure).collect()
    }

    fn add(&mut self, kind: FigureKind, bytes: u64, (seconds, wrong_bytes): (f64, u64)) {
        let samples = self.0.entry(kind).or_default();
        samples.bytes = bytes;
        samples.seconds.push(seconds);
        samples.wrong_bytes += wrong_bytes;
    }
}

/// A copy that is timed by events, once in each round.
pub struct Probe {
    pub kind: FigureKind,
    transfer: Transfer,
    opposition: Option<Opposition>,
}

/// Copies in the other direction. They are not timed in the same run, since an event between two of them is a
/// pause that the timed direction gains from.
struct Opposition {
    transfer: Transfer,
    stream: Stream,
    copies: u32,
}

impl Probe {
    pub fn new(kind: FigureKind, transfer: Transfer) -> Self {
        Self { kind, transfer, opposition: None }
    }

    pub fn against(self, transfer: Transfer, stream: Stream) -> Self {
        Self { opposition: Some(Opposition { transfer, stream, copies: COPIES_PER_SAMPLE + 2 }), ..self }
    }

    pub fn sample(&mut self, rig: &mut Rig<'_, '_>, tally: &mut Tally) -> Outcome<()> {
        let Self { kind, transfer, .. } = *self;
        let counted_bytes =
            if kind == FigureKind::KernelDeviceCopy { 2 * transfer.bytes } else { transfer.bytes };
        let sample = rig.verified(&[transfer], |rig| self.seconds(rig))?;
        tally.add(kind, counted_bytes, sample);
        Ok(())
    }

    /// A run that outlasts its opposition is repeated with more of it.
    fn seconds(&mut self, rig: &mut Rig<'_, '_>) -> Outcome<f64> {
        let timed = self.transfer;
        let time =
            |rig: &mut Rig<'_, '_>| rig.event_seconds(COPIES_PER_SAMPLE, |rig| rig.queue(timed, rig.stream));
        let Some(Opposition { transfer, stream, copies }) = &mut self.opposition else { return time(rig) };
        loop {
            (0..*copies).try_for_each(|_| rig.queue(*transfer, *stream))?;
            let seconds = time(rig)?;
            if !rig.backend().stream_is_idle(*stream)? || *copies >= MOST_OPPOSING_COPIES {
                return Ok(seconds);
            }
            *copies += *copies / 2;
        }
    }
}

/// Chases pointers 128 B apart through host memory, from every multiprocessor in turn, since their distance
/// to the link differs. The time of a short chase is subtracted, and the cost of launching with it.
pub fn latency(
    rig: &mut Rig<'_, '_>,
    host: Buffer,
    bytes: u64,
    samples: u32,
    tally: &mut Tally,
) -> Outcome<()> {
    const NODE_BYTES: u64 = 128;
    const SHORT_HOPS: u32 = 16;
    const LONG_HOPS: u32 = 144;
    let start = host.kernel_address()?;
    let nodes = bytes.min(4 * MIB) / NODE_BYTES;
    let node = |index: u64| start + index % nodes * NODE_BYTES;
    for index in 0..nodes {
        rig.backend().cpu_write(host.address + index * NODE_BYTES, &node(index + 1).0.to_le_bytes())?;
    }
    rig.backend().cpu_evict(host.address, nodes * NODE_BYTES);
    let blocks = rig.backend().info().multiprocessors.max(1);
    let mut position = 0;
    let samples = samples.min(blocks);
    for sample in 0..samples {
        let group: Vec<_> = (sample..blocks).step_by(samples as usize).collect();
        let mut marks = Vec::new();
        // The first batch is the warm-up.
        for (slot, hops) in [SHORT_HOPS, SHORT_HOPS, LONG_HOPS].into_iter().enumerate() {
            for &block in &group {
                rig.launch(&kernels::chase(node(position), hops, block, blocks, rig.counter), rig.stream)?;
                position += u64::from(hops);
            }
            marks.push(rig.mark(slot, rig.stream)?);
        }
        let wrong_bytes = if rig.read_counter()? == node(position).0 { 0 } else { 8 };
        let short = rig.backend().elapsed_seconds(marks[0], marks[1])?;
        let long = rig.backend().elapsed_seconds(marks[1], marks[2])?;
        let hops = f64::from(LONG_HOPS - SHORT_HOPS) * group.len() as f64;
        tally.add(FigureKind::Latency, 8, ((long - short) / hops, wrong_bytes));
    }
    Ok(())
}

/// These calls block, so the host's clock times them.
pub fn pageable(
    rig: &mut Rig<'_, '_>,
    device: Buffer,
    bytes: u64,
    samples: u32,
    tally: &mut Tally,
) -> Outcome<()> {
    let (bytes, host) = rig.shrinking(bytes, |rig, bytes| rig.host(HostMemory::Pageable, bytes))?;
    let upload = Transfer::new(device, host, bytes);
    for (kind, transfer) in
        [(FigureKind::PageableUpload, upload), (FigureKind::PageableDownload, upload.reversed())]
    {
        rig.cx.stop_if_cancelled()?;
        let (seconds, mut wrong_bytes) = rig.verified(&[transfer], |rig| {
            let copies = (0..=samples).map(|_| rig.completion_seconds(|rig| rig.queue(transfer, rig.stream)));
            copies.collect::<Outcome<Vec<_>>>()
        })?;
        for &seconds in &seconds[1..] {
            tally.add(kind, bytes, (seconds, std::mem::take(&mut wrong_bytes)));
        }
    }
    Ok(())
}
