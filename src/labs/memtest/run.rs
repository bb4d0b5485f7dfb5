//! The job that tests memory.
//!
//! A sweep goes in batches of short launches. Their size follows the time that the last batch took, so that no
//! launch comes near a display's watchdog on any card, and a cancel is heard at once.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::arena::Arena;
use super::findings::Findings;
use super::settings::Budget;
use super::{
    Cause, Pattern, PatternTotals, Plant, PlantKind, Position, Results, SWEEPS, Settings, Sweep, examine,
    kernels,
};
use crate::backend::Stream;
use crate::backend::nvml::Monitor;
use crate::labs::health::HealthLog;
use crate::labs::timing::{Stopwatch, Survey};
use crate::labs::{Context, Job, LabError, Order, Outcome};
use crate::memory::size::{GIB, KIB};
use crate::platform::topology;

const LAUNCHES_PER_BATCH: u32 = 16;
const SMALLEST_LAUNCH_BYTES: u64 = 64 * KIB;
const LARGEST_LAUNCH_BYTES: u64 = GIB;
/// Launches grow while a batch is quicker than this range, and shrink when it is slower.
const BATCH_SECONDS: Range<f64> = 0.02..0.1;
const SECONDS_BETWEEN_REPORTS: f64 = 0.03;
/// Examining a word can take as long as a round.
const MOST_EXAMINED: usize = 8;

/// When cancelled, it answers with what it has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Test {
    pub settings: Settings,
    /// How many more of this program's workers have the card open.
    pub own_spares: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
    pub results: Results,
}

impl Job for Test {
    const NAME: &'static str = "memtest";
    const ORDER: Order = Order::NewestWins;
    const IS_CANCELLABLE: bool = true;
    type State = Stopwatch;
    type Progress = Progress;
    type Output = Results;

    fn run(self, stopwatch: &mut Stopwatch, cx: &mut Context<'_, Progress>) -> Outcome<Results> {
        let is_card = !cx.backend.info().is_simulator();
        if let Some(plant) = self.settings.plants.iter().find(|plant| is_card && plant.kind.needs_simulator())
        {
            let what = plant.kind.label();
            return Err(LabError::Refused(format!(
                "{what} can be planted only in the simulator: --device sim."
            )));
        }
        let survey = Survey::begin(cx.backend.info());
        let monitor = survey.monitor.as_ref();
        let mut arena = Arena::prepare(cx)?;
        let budget = Budget::of(&self.settings, arena.backend(), monitor, self.own_spares)?;
        arena.fill(&budget)?;
        let results = Results {
            host: topology::host_name().filter(|_| is_card),
            card_index: arena.backend().info().index,
            bytes: arena.bytes,
            patterns: Pattern::ALL.map(|name| PatternTotals { name, ..PatternTotals::default() }).into(),
            cell_bytes: 1 << arena.log.cell_shift,
            planted: Plant::place_all(&self.settings.plants, arena.bytes)?,
            total_bytes: arena.backend().info().total_bytes,
            free_bytes: budget.free_bytes,
            reserved_bytes: budget.reserved_bytes,
            reserved_for: budget.reserved_for.map(String::from),
            machine: survey.machine.clone(),
            ..Results::default()
        };
        let mut tester = Tester {
            arena,
            settings: &self.settings,
            results,
            findings: Findings::default(),
            monitor,
            health: HealthLog::begin(monitor),
            stopwatch,
            is_card,
            start_seconds: (stopwatch.0)(),
            next_report_seconds: 0.0,
            launch_bytes: SMALLEST_LAUNCH_BYTES,
        };
        match tester.all_rounds() {
            Ok(()) => tester.results.complete = true,
            Err(LabError::Cancelled) => {}
            // An error that ECC cannot correct ends the context. That is a finding, and no reason to lose the rest.
            Err(LabError::Driver(error)) if tester.arena.backend().sticky_error().is_some() => {
                tester.results.driver_error = Some(error.to_string());
                tester.results.complete = true;
            }
            Err(error) => return Err(error),
        }
        tester.results.health = tester.health.finish(monitor);
        Ok(tester.results)
    }
}

struct Tester<'a, 'b> {
    arena: Arena<'a, 'b, Progress>,
    settings: &'a Settings,
    results: Results,
    findings: Findings,
    monitor: Option<&'a Monitor>,
    health: HealthLog,
    stopwatch: &'a Stopwatch,
    is_card: bool,
    start_seconds: f64,
    next_report_seconds: f64,
    launch_bytes: u64,
}

impl Tester<'_, '_> {
    fn seconds(&self) -> f64 {
        (self.stopwatch.0)() - self.start_seconds
    }

    fn all_rounds(&mut self) -> Outcome<()> {
        let arena = &mut self.arena;
        let planted = self.results.planted.iter();
        let defects: Vec<_> =
            planted.filter_map(|it| it.defect(arena.bytes, |at| arena.address_of(at))).collect();
        if !defects.is_empty() {
            arena.backend().set_defects(&defects)?;
        }
        while self.settings.share_done(self.results.rounds.into(), self.seconds()) < 1.0 {
            self.round()?;
        }
        Ok(())
    }

    fn round(&mut self) -> Outcome<()> {
        let seed = fastrand::u64(..);
        for (index, sweep) in SWEEPS.into_iter().enumerate() {
            self.results.position = Position { sweep: index, bytes: 0 };
            self.sweep(sweep, seed)?;
            if self.results.rounds == 0 && index == 0 {
                self.flip_planted_bits()?;
            }
        }
        self.results.rounds += 1;
        self.results.position = Position::default();
        self.health.note_slowdowns(self.monitor);
        self.results.health = self.health.finish(self.monitor);
        let words = self.results.words.iter_mut().take(MOST_EXAMINED);
        words
            .filter(|word| word.cause == Cause::NotExamined)
            .try_for_each(|it| examine::examine(&mut self.arena, it))
    }

    fn flip_planted_bits(&mut self) -> Outcome<()> {
        for plant in self.results.planted.iter().filter(|plant| plant.kind == PlantKind::Flip) {
            let offset = plant.offset.unwrap_or_default();
            let word = self.arena.read_word(offset)?;
            self.arena.write_word(offset, word ^ 1 << plant.bit())?;
        }
        Ok(())
    }

    fn sweep(&mut self, sweep: Sweep, seed: u64) -> Outcome<()> {
        self.findings.start_sweep();
        while self.results.position.bytes < self.arena.bytes {
            self.arena.cx.stop_if_cancelled()?;
            let before = self.seconds();
            self.batch(sweep, seed)?;
            let took = self.seconds() - before;
            if took < BATCH_SECONDS.start {
                self.launch_bytes = (self.launch_bytes * 2).min(LARGEST_LAUNCH_BYTES);
            } else if took > BATCH_SECONDS.end {
                self.launch_bytes = (self.launch_bytes / 2).max(SMALLEST_LAUNCH_BYTES);
            }
            self.report();
        }
        self.results.patterns[sweep.pattern as usize].passes += sweep.action.passes();
        self.arena.displace_cache()
    }

    fn batch(&mut self, sweep: Sweep, seed: u64) -> Outcome<()> {
        let arena = &mut self.arena;
        let [start, end] = [0, 1].map(|index| arena.events[index]);
        let mut swept = self.results.position.bytes;
        arena.backend().record_event(start, Stream::DEFAULT)?;
        for _ in 0..LAUNCHES_PER_BATCH {
            let offsets = next_offsets(sweep, swept, self.launch_bytes, arena.bytes);
            let mut spans = arena.spans(&offsets);
            if sweep.is_descending {
                spans.reverse();
            }
            spans
                .into_iter()
                .try_for_each(|span| arena.launch(&kernels::sweep(sweep, seed, span, arena.log)))?;
            swept += offsets.end - offsets.start;
        }
        arena.backend().record_event(end, Stream::DEFAULT)?;
        arena.backend().synchronize_event(end)?;
        let logged = arena.log.take(arena.cx.backend)?;

        let results = &mut self.results;
        let totals = &mut results.patterns[sweep.pattern as usize];
        totals.bytes_moved += (swept - results.position.bytes) * sweep.action.passes();
        totals.wrong_reads = totals.wrong_reads.saturating_add(logged.wrong_reads);
        if self.is_card {
            let seconds = arena.backend().elapsed_seconds(start, end)?;
            *totals.seconds.get_or_insert(0.0) += seconds;
            results.longest_batch_seconds = Some(seconds.max(results.longest_batch_seconds.unwrap_or(0.0)));
        }
        results.position.bytes = swept;
        self.findings.add(results, &logged, sweep.data(seed), |offset| arena.address_of(offset));
        Ok(())
    }

    fn report(&mut self) {
        let seconds = self.seconds();
        self.results.seconds = self.is_card.then_some(seconds);
        if seconds < self.next_report_seconds {
            return;
        }
        self.next_report_seconds = seconds + SECONDS_BETWEEN_REPORTS;
        let Position { sweep, bytes } = self.results.position;
        let of_round = (sweep as f64 + bytes as f64 / self.arena.bytes as f64) / SWEEPS.len() as f64;
        let done = self.settings.share_done(f64::from(self.results.rounds) + of_round, seconds) as f32;
        self.arena.cx.advance(done);
        self.arena.cx.report(&Progress { done, results: self.results.clone() });
    }
}

/// The next launch's part of a sweep that has come `swept` bytes. It is empty at the end.
fn next_offsets(sweep: Sweep, swept: u64, launch_bytes: u64, all_bytes: u64) -> Range<u64> {
    if sweep.is_descending {
        let end = all_bytes - swept;
        end.saturating_sub(1) / launch_bytes * launch_bytes..end
    } else {
        swept..(swept + launch_bytes).min(all_bytes)
    }
}
