//! The job that checks a card.
//!
//! It is quick because it pins two small buffers once, and accurate because the figures take turns in rounds,
//! so that a moment of contention costs each of them one sample rather than one of them all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Checkup, Figure, FigureKind, Skipped, Thresholds, proofs};
use crate::backend::Stream;
use crate::backend::nvml::Monitor;
use crate::labs::timing::{self, Buffer, Engine, HostMemory, Stopwatch, Survey, Timing, Transfer, kernels};
use crate::labs::{Context, Job, LabError, Order, Outcome};
use crate::memory::size::{self, KIB, MIB};
use crate::platform::topology;

const COPIES_PER_SAMPLE: u32 = 4;
/// On a slow link, copies are made smaller until they take no longer than this.
const MOST_COPY_SECONDS: f64 = 0.003;
/// Copies on the card are this much larger than those over the link, which puts them far beyond its cache.
const DEVICE_FACTOR: u64 = 16;

pub(super) type Rig<'a, 'b> = timing::Rig<'a, 'b, Progress>;

/// When cancelled, it answers with what it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// The size of each copy over the link.
    pub link_bytes: u64,
    /// Samples of each figure.
    pub rounds: u32,
    pub thresholds: Thresholds,
}

impl Default for Check {
    fn default() -> Self {
        Self { link_bytes: 64 * MIB, rounds: 7, thresholds: Thresholds::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
}

impl Job for Check {
    const NAME: &'static str = "check";
    const ORDER: Order = Order::NewestWins;
    type State = Stopwatch;
    type Progress = Progress;
    type Output = Checkup;

    fn run(self, stopwatch: &mut Stopwatch, cx: &mut Context<'_, Progress>) -> Outcome<Checkup> {
        if !(64 * KIB..=size::GIB).contains(&self.link_bytes) || !(3..=1000).contains(&self.rounds) {
            return Err(LabError::Refused(
                "A check takes copies of 64 KiB to 1 GiB, and 3 to 1,000 rounds.".into(),
            ));
        }
        let mut survey = Survey::begin(cx.backend.info());
        let ask = |survey: &Survey, question: fn(&Monitor) -> Option<u32>| {
            survey.monitor.as_ref().and_then(question)
        };
        let (others, replays) = (ask(&survey, Monitor::other_processes), ask(&survey, Monitor::replays));
        let mut checkup = Checkup {
            host: topology::host_name(),
            free_bytes: cx.backend.free_bytes()?,
            device: cx.backend.info().clone(),
            attributes: cx.backend.attributes(),
            ..Checkup::default()
        };
        let (mut rig, mut tally) = (Rig::new(cx, stopwatch)?, Tally::default());
        checkup.complete = match self.measure(&mut rig, &mut survey, &mut tally, &mut checkup) {
            Ok(()) => true,
            Err(LabError::Cancelled) => false,
            Err(error) => return Err(error),
        };
        let figure = |(kind, samples): (FigureKind, Samples)| {
            Figure::new(
                kind,
                &survey.machine,
                samples.bytes,
                Timing::of(&samples.seconds),
                samples.wrong_bytes,
            )
        };
        checkup.figures = tally.0.into_iter().map(figure).collect();
        checkup.other_processes = others.max(ask(&survey, Monitor::other_processes));
        checkup.link_replays =
            ask(&survey, Monitor::replays).zip(replays).map(|(now, then)| now.saturating_sub(then));
        checkup.notes.append(&mut rig.notes);
        checkup.machine = survey.machine.clone();
        checkup.judge(&self.thresholds);
        Ok(checkup)
    }
}

#[derive(Default)]
struct Samples {
    bytes: u64,
    seconds: Vec<f64>,
    wrong_bytes: u64,
}

#[derive(Default)]
struct Tally(BTreeMap<FigureKind, Samples>);

impl Tally {
    fn add(&mut self, kind: FigureKind, bytes: u64, (seconds, wrong_bytes): (f64, u64)) {
        let samples = self.0.entry(kind).or_default();
        samples.bytes = bytes;
        samples.seconds.push(seconds);
        samples.wrong_bytes += wrong_bytes;
    }
}

impl Check {
    fn measure(
        &self,
        rig: &mut Rig<'_, '_>,
        survey: &mut Survey,
        tally: &mut Tally,
        checkup: &mut Checkup,
    ) -> Outcome<()> {
        let (_, [upload, download]) = rig.shrinking(self.link_bytes, |rig, bytes| {
            let mut upload = || {
                Outcome::Ok(Transfer::new(rig.device(bytes)?, rig.host(HostMemory::Pinned, bytes)?, bytes))
            };
            Ok([upload()?, upload()?.reversed()])
        })?;
        let halvings =
            (survey.load_link(rig, upload)? / MOST_COPY_SECONDS).log2().ceil().clamp(0.0, 6.0) as u32;
        let [upload, download] = [upload, download].map(|whole| whole.piece(0, whole.bytes >> halvings));
        let (_, on_device) = rig.shrinking((DEVICE_FACTOR * upload.bytes).min(size::GIB), |rig, bytes| {
            Ok(Transfer::new(rig.device(bytes)?, rig.device(bytes)?, bytes))
        })?;

        let mut copies = vec![
            (FigureKind::Upload, upload),
            (FigureKind::Download, download),
            (FigureKind::DeviceCopy, on_device.piece(0, on_device.bytes / 2)),
            (FigureKind::KernelDeviceCopy, on_device.by(Engine::Kernel)),
        ];
        let is_mapped = upload.from.for_kernels.is_some();
        checkup.proofs.push(proofs::pitched_copies(rig, upload.from)?);
        if is_mapped {
            checkup.proofs.push(proofs::mapped_memory(rig, upload.from)?);
            copies.push((FigureKind::KernelUpload, upload.by(Engine::Kernel)));
            copies.push((FigureKind::KernelDownload, download.by(Engine::Kernel)));
        } else {
            let needs_mapping = [FigureKind::KernelUpload, FigureKind::KernelDownload, FigureKind::Latency];
            let skip =
                |id: &str| Skipped { id: id.into(), reason: "This card cannot map host memory.".into() };
            checkup
                .skipped
                .extend(needs_mapping.map(FigureKind::id).into_iter().chain(["mapped_memory"]).map(skip));
        }

        let streams = [rig.stream, rig.new_stream()?];
        for round in 0..self.rounds {
            rig.cx.report(&Progress { done: round as f32 / (self.rounds + 1) as f32 });
            for &(kind, transfer) in &copies {
                rig.cx.stop_if_cancelled()?;
                let queue = |rig: &mut Rig<'_, '_>| rig.queue(transfer, rig.stream);
                let counted =
                    if kind == FigureKind::KernelDeviceCopy { 2 * transfer.bytes } else { transfer.bytes };
                tally.add(
                    kind,
                    counted,
                    rig.verified(&[transfer], |rig| rig.event_seconds(COPIES_PER_SAMPLE, queue))?,
                );
            }
            both_ways(rig, [upload, download], streams, tally)?;
        }
        if is_mapped {
            latency(rig, upload.from, upload.bytes, self.rounds, tally)?;
        }
        pageable(rig, upload.to, upload.bytes / 2, self.rounds.min(5), tally)
    }
}

/// One run gives both directions: each is timed over the copies that ended while the other was still going.
fn both_ways(
    rig: &mut Rig<'_, '_>,
    transfers: [Transfer; 2],
    streams: [Stream; 2],
    tally: &mut Tally,
) -> Outcome<()> {
    const COPIES: usize = COPIES_PER_SAMPLE as usize + 2;
    let patterns = [
        rig.stamp(transfers[0].from, transfers[0].bytes)?,
        rig.stamp(transfers[1].from, transfers[1].bytes)?,
    ];
    let (origin, mut ends) = (rig.mark(0, streams[0])?, [Vec::new(), Vec::new()]);
    for copy in 0..COPIES {
        for side in 0..2 {
            rig.queue(transfers[side], streams[side])?;
            ends[side].push(rig.mark(1 + 2 * copy + side, streams[side])?);
        }
    }
    rig.backend().synchronize()?;
    let mut seconds = |side: usize| -> Outcome<Vec<f64>> {
        ends[side].iter().map(|&end| Ok(rig.backend().elapsed_seconds(origin, end)?)).collect()
    };
    let ends = [seconds(0)?, seconds(1)?];
    for (side, kind) in [FigureKind::UploadBothWays, FigureKind::DownloadBothWays].into_iter().enumerate() {
        let (own, other_end, Transfer { to, bytes, .. }) =
            (&ends[side], ends[1 - side][COPIES - 1], transfers[side]);
        // The first copy is the warm-up.
        let last = own.iter().rposition(|&end| end <= other_end).unwrap_or(0).max(1);
        tally.add(
            kind,
            bytes,
            ((own[last] - own[0]) / last as f64, rig.wrong_bytes(to, bytes, patterns[side])?),
        );
    }
    Ok(())
}

/// Chases pointers 128 B apart through host memory, from every multiprocessor in turn, since their distance
/// to the link differs. The time of a short chase is subtracted, and the cost of launching with it.
fn latency(rig: &mut Rig<'_, '_>, host: Buffer, bytes: u64, samples: u32, tally: &mut Tally) -> Outcome<()> {
    const NODE_BYTES: u64 = 128;
    const SHORT_HOPS: u32 = 16;
    const LONG_HOPS: u32 = 144;
    let (start, nodes) = (host.kernel_address()?, bytes.min(4 * MIB) / NODE_BYTES);
    let node = |index: u64| start + index % nodes * NODE_BYTES;
    for index in 0..nodes {
        rig.backend().cpu_write(host.address + index * NODE_BYTES, &node(index + 1).0.to_le_bytes())?;
    }
    let (blocks, mut position) = (rig.backend().info().multiprocessors.max(1), 0);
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
fn pageable(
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
