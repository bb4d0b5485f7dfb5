//! The job that checks a card.
//!
//! It is quick because it pins two small buffers once, and accurate because the figures take turns in rounds,
//! so that a moment of contention costs each of them one sample rather than one of them all.
//! A figure that is then unsteady or near a limit gets more samples.

use serde::{Deserialize, Serialize};

use super::probes::{self, Probe, Tally};
use super::progress::{Progress, Rig};
use super::{Checkup, Figure, FigureKind, Skipped, Thresholds, proofs};
use crate::backend::Stream;
use crate::backend::nvml::Monitor;
use crate::labs::health::HealthLog;
use crate::labs::timing::{Engine, HostMemory, Stopwatch, Survey, Transfer};
use crate::labs::{Context, Job, LabError, Order, Outcome};
use crate::memory::MemoryKind;
use crate::memory::size::{self, KIB, MIB};
use crate::platform::topology;

/// On a slow link, copies are made smaller until they take no longer than this.
const MOST_COPY_SECONDS: f64 = 0.003;
/// Copies on the card are this much larger than those over the link, or larger still if its cache calls for it.
const DEVICE_FACTOR: u64 = 16;
/// A figure in doubt is sampled until it has this many samples, or until the further rounds have taken this long.
const MOST_SAMPLES: u32 = 35;
const MOST_FURTHER_SECONDS: f64 = 2.0;

/// When cancelled, it answers with what it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// The size of each copy over the link.
    pub link_bytes: u64,
    /// The least number of samples of each figure.
    pub rounds: u32,
    pub thresholds: Thresholds,
    /// How many more of this program's workers have the card open. They are not other processes.
    pub own_spares: u32,
}

impl Default for Check {
    fn default() -> Self {
        Self { link_bytes: 64 * MIB, rounds: 7, thresholds: Thresholds::default(), own_spares: 0 }
    }
}

impl Job for Check {
    const NAME: &'static str = "check";
    const ORDER: Order = Order::NewestWins;
    const IS_CANCELLABLE: bool = true;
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
        let others = |survey: &Survey| survey.monitor.as_ref()?.other_processes(self.own_spares);
        let others_before = others(&survey);
        let mut checkup = Checkup {
            host: topology::host_name(),
            identity: survey.monitor.as_ref().and_then(Monitor::identity).unwrap_or_default(),
            time: Some(jiff::Timestamp::now().strftime("%H:%M:%S UTC").to_string()),
            power_limit_watts: survey.monitor.as_ref().and_then(Monitor::power_limit_watts),
            free_bytes: cx.backend.free_bytes()?,
            device: cx.backend.info().clone(),
            attributes: cx.backend.attributes(),
            ..Checkup::default()
        };
        let mut rig = Rig::new(cx, stopwatch)?;
        let mut tally = Tally::default();
        let mut health = HealthLog::begin(survey.monitor.as_ref());
        checkup.complete = match self.measure(&mut rig, &mut survey, &mut tally, &mut health, &mut checkup) {
            Ok(()) => true,
            Err(LabError::Cancelled) => false,
            Err(error) => return Err(error),
        };
        checkup.figures = tally.figures(&survey.machine);
        // A process counts if it was there throughout. The window may start or end a spare worker meanwhile.
        let others = [others_before, others(&survey)].into_iter().flatten().min_by_key(|it| it.computing);
        checkup.other_processes = others.map(|others| others.computing);
        checkup.drawing_processes = others.map(|others| others.drawing);
        checkup.health = health.finish(survey.monitor.as_ref());
        checkup.notes.append(&mut rig.notes);
        checkup.machine = survey.machine.clone();
        checkup.judge(&self.thresholds);
        Ok(checkup)
    }
}

impl Check {
    fn measure(
        &self,
        rig: &mut Rig<'_, '_>,
        survey: &mut Survey,
        tally: &mut Tally,
        health: &mut HealthLog,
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
        // A link that wakes is trained anew, and may send packets again while it is.
        let replays = || survey.monitor.as_ref().and_then(Monitor::replays);
        let replays_before = replays();
        let device_bytes =
            (DEVICE_FACTOR * upload.bytes).min(size::GIB).max(checkup.device.beyond_cache_bytes());
        let (_, on_device) = rig.shrinking(device_bytes, |rig, bytes| {
            Ok(Transfer::new(rig.device(bytes)?, rig.device(bytes)?, bytes))
        })?;
        // Fresh pages lie in the CPU's caches, which on a server can hold them all and answer sooner than RAM.
        for host in [upload.from, download.to] {
            rig.backend().cpu_evict(host.address, upload.bytes);
        }

        let is_mapped = upload.from.for_kernels.is_some();
        checkup.proofs.push(proofs::pitched_copies(rig, upload.from)?);
        checkup.proofs.extend(is_mapped.then(|| proofs::mapped_memory(rig, upload.from)).transpose()?);
        let mut probes = plan([upload, download, on_device], rig.new_stream()?, checkup);
        for round in 0..self.rounds {
            let done = round as f32 / (self.rounds + 1) as f32;
            rig.cx.report(&Progress { done });
            rig.cx.advance(done);
            for probe in &mut probes {
                rig.cx.stop_if_cancelled()?;
                probe.sample(rig, tally)?;
            }
            health.note_slowdowns(survey.monitor.as_ref());
        }
        let latency = |rig: &mut Rig<'_, '_>, tally: &mut Tally| {
            probes::latency(rig, upload.from, upload.bytes, self.rounds, tally)
        };
        let pageable = |rig: &mut Rig<'_, '_>, tally: &mut Tally| {
            rig.scoped(|rig| probes::pageable(rig, upload.to, upload.bytes / 2, self.rounds.min(5), tally))
        };
        if is_mapped {
            latency(rig, tally)?;
        }
        pageable(rig, tally)?;

        let deadline = rig.now_seconds() + MOST_FURTHER_SECONDS;
        while rig.now_seconds() < deadline {
            checkup.figures = tally.figures(&survey.machine);
            let doubtful = checkup.in_doubt(&self.thresholds).filter(|figure| figure.samples < MOST_SAMPLES);
            let kinds: Vec<_> = doubtful.filter_map(Figure::kind).collect();
            if kinds.is_empty() {
                break;
            }
            rig.cx.stop_if_cancelled()?;
            for probe in probes.iter_mut().filter(|probe| kinds.contains(&probe.kind)) {
                probe.sample(rig, tally)?;
            }
            if kinds.contains(&FigureKind::Latency) {
                latency(rig, tally)?;
            }
            if kinds.iter().any(|kind| kind.memory() == MemoryKind::Pageable) {
                pageable(rig, tally)?;
            }
        }
        checkup.link_replays = replays().zip(replays_before).map(|(now, then)| now.saturating_sub(then));
        Ok(())
    }
}

/// The probes that this card can run. What it cannot is noted in `checkup`.
fn plan(
    [upload, download, on_device]: [Transfer; 3],
    other_stream: Stream,
    checkup: &mut Checkup,
) -> Vec<Probe> {
    use FigureKind::{
        DeviceCopy, Download, DownloadBothWays, KernelDeviceCopy, KernelDownload, KernelUpload, Latency,
        Upload, UploadBothWays,
    };
    let mut skip = |ids: &[&str], reason: &str| {
        checkup.skipped.extend(ids.iter().map(|&id| Skipped { id: id.into(), reason: reason.into() }));
    };
    let engine_bytes = (on_device.bytes / 2).max(checkup.device.beyond_cache_bytes()).min(on_device.bytes);
    let mut probes = vec![
        Probe::new(Upload, upload),
        Probe::new(Download, download),
        Probe::new(DeviceCopy, on_device.piece(0, engine_bytes)),
        Probe::new(KernelDeviceCopy, on_device.by(Engine::Kernel)),
    ];
    if checkup.device.copy_engines >= 2 {
        probes.push(Probe::new(UploadBothWays, upload).against(download, other_stream));
        probes.push(Probe::new(DownloadBothWays, download).against(upload, other_stream));
    } else {
        skip(&[UploadBothWays.id(), DownloadBothWays.id()], "This card cannot copy both ways at once.");
    }
    if upload.from.for_kernels.is_some() {
        probes.push(Probe::new(KernelUpload, upload.by(Engine::Kernel)));
        probes.push(Probe::new(KernelDownload, download.by(Engine::Kernel)));
    } else {
        skip(
            &[KernelUpload.id(), KernelDownload.id(), Latency.id(), "mapped_memory"],
            "This card cannot map host memory.",
        );
    }
    probes
}
