//! The Layout view's speed targets: `cargo bench --bench layout [-- command|controls|frames|kernels]`.
//!
//! It uses card 0. With no card only the cost of a frame is measured, since times are never simulated.

use std::error::Error;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Instant;

use memloupe::backend::{self, Backend, CopyKind, DeviceChoice, FlatCopy, Stream};
use memloupe::figure::{page, theme};
use memloupe::labs::layout::{Bench, FetchTiles, RowRule, RunLayout, SENTINELS, Settings, kernels};
use memloupe::labs::run_alone;
use memloupe::memory::size::{GIB, MIB, bytes};
use memloupe::memory::{Contents, Element, TileRequest};
use memloupe::report::layout::{ColourBy, EXAMPLES, LayoutReport};
use memloupe::report::{Snapshot, Source};
use memloupe::worker::{Target, Worker};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const HUGE: Settings = square(1 << 16);

/// A correctly filled f32 buffer of this many elements each way.
const fn square(side: u64) -> Settings {
    Settings { width: side, height: side, ..Settings::USUAL }
}

/// `MEMLOUPE_TEST_BINARY` names the binary when the benchmark was built on another machine.
fn binary() -> PathBuf {
    std::env::var_os("MEMLOUPE_TEST_BINARY").map_or_else(|| env!("CARGO_BIN_EXE_memloupe").into(), Into::into)
}

fn worker() -> Worker {
    Worker::new(Target { program: binary(), ..Target::local(DeviceChoice::Auto) })
}

#[derive(Default)]
struct Score {
    misses: u32,
}

impl Score {
    fn at_most(&mut self, what: &str, value: f64, limit: f64, unit: &str) {
        self.record(what, value, unit, &format!("at most {limit}"), value <= limit);
    }

    fn record(&mut self, what: &str, value: f64, unit: &str, target: &str, is_met: bool) {
        println!("{what:<62}{value:>9.2} {unit:<4} {target:<13}{}", if is_met { "met" } else { "MISSED" });
        self.misses += u32::from(!is_met);
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

fn median_of(times: u64, measure: impl FnMut(u64) -> Result<f64>) -> Result<f64> {
    Ok(median((0..times).map(measure).collect::<Result<_>>()?))
}

/// From submitting changed settings to holding the decoded result, through a real worker.
fn control_changes(score: &mut Score, worker: &Worker) -> Result<()> {
    let flat = |settings| Settings { kernel: RowRule::Flat, ..settings };
    for (name, settings) in [
        ("100 × 24 f32, flat kernel", flat(Settings::USUAL)),
        ("1918 × 1080 rgb8 picture, flat copy", EXAMPLES[4].settings),
        ("16 MiB f32", square(2048)),
        ("16 MiB u8, flat kernel", flat(Settings { element: Element::U8, ..square(4096) })),
        ("16 MiB f32, pitch as elements", Settings { kernel: RowRule::PitchAsElements, ..square(2048) }),
    ] {
        let change = |step| {
            seconds(|| Ok(worker.call(&RunLayout(Settings { width: settings.width - step, ..settings }))?))
        };
        score.at_most(&format!("Control change to tile: {name}"), 1e3 * median_of(31, change)?, 16.0, "ms");
    }
    let geometry = *worker.call(&RunLayout(HUGE))?.geometry();
    let request = TileRequest::fitting(&geometry, &geometry.area(), 700, 300);
    let fetch = |_| seconds(|| Ok(worker.call(&FetchTiles(HUGE, vec![request.clone()]))?));
    score.at_most("A new tile over all of 16 GiB", 1e3 * median_of(11, fetch)?, 16.0, "ms");
    Ok(())
}

/// The high-water mark of a process's resident memory, where the system reports one.
fn peak_bytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
}

fn huge_command(score: &mut Score) -> Result<()> {
    let command = |_| {
        seconds(|| {
            let arguments = "pitch --width 65536 --height 65536 --type f32 --device 0 --json".split(' ');
            let answer: serde_json::Value =
                serde_json::from_slice(&Command::new(binary()).args(arguments).output()?.stdout)?;
            if answer["elements_correct"] == 1_u64 << 32 {
                Ok(())
            } else {
                Err(format!("wrong answer: {answer}").into())
            }
        })
    };
    score.at_most("`pitch` on 16 GiB of f32, start to exit", median_of(5, command)?, 2.0, "s");

    let peak = |settings| -> Result<Option<u64>> {
        let worker = worker();
        worker.call(&RunLayout(settings))?;
        Ok(worker
            .process_id()
            .and_then(peak_bytes)
            .zip(peak_bytes(std::process::id()))
            .map(|(child, own)| child + own))
    };
    if let Some((tiny, huge)) = peak(Settings::USUAL)?.zip(peak(HUGE)?) {
        score.at_most(
            "Its peak host memory over a tiny buffer's",
            (huge as f64 - tiny as f64) / MIB as f64,
            200.0,
            "MiB",
        );
    }
    Ok(())
}

/// The median rate, in GB/s, of queued work that reads and writes `traffic_bytes`.
fn rate(
    card: &mut dyn Backend,
    traffic_bytes: u64,
    work: impl Fn(&mut dyn Backend) -> backend::Result<()>,
) -> Result<f64> {
    let (start, end) = (card.create_event()?, card.create_event()?);
    let time = median_of(9, |_| {
        card.record_event(start, Stream::DEFAULT)?;
        work(card)?;
        card.record_event(end, Stream::DEFAULT)?;
        card.synchronize_event(end)?;
        Ok(card.elapsed_seconds(start, end)?)
    })?;
    Ok(traffic_bytes as f64 / time / 1e9)
}

fn reduction(score: &mut Score) -> Result<()> {
    let (mut card, _) = backend::open(&DeviceChoice::Card(0))?;
    let card = &mut *card;
    let mut bench = Bench::default();
    let [to, from] = [card.alloc_device(2 * GIB)?, card.alloc_device(2 * GIB)?];
    let copy = FlatCopy { to, from, bytes: 2 * GIB, kind: CopyKind::DeviceToDevice };
    let copy_rate = rate(card, 2 * copy.bytes, |card| card.copy(&copy, Some(Stream::DEFAULT)))?;
    println!("{:<62}{copy_rate:>9.0} GB/s", "Device copy, read plus written");

    run_alone(RunLayout(HUGE), &mut bench, card)?;
    let target = bench.last_target().ok_or("the run kept no buffer")?;
    let geometry = target.pattern.geometry;
    let size = geometry.bytes_with_guard();
    let states = kernels::states_bytes(&geometry);
    let request = TileRequest::fitting(&geometry, &geometry.area(), 768, 320);
    for (name, rate) in [
        (
            "compare, first sentinel",
            rate(card, size + states, |card| target.compare(card, SENTINELS[1], false))?,
        ),
        (
            "compare, second sentinel",
            rate(card, size + 2 * states, |card| target.compare(card, SENTINELS[1], true))?,
        ),
        ("reduce to a tile", rate(card, states, |card| target.reduce(card, &request))?),
    ] {
        let share = 100.0 * rate / copy_rate;
        score.record(&format!("Kernel: {name}, {rate:.0} GB/s"), share, "%", "at least 80", share >= 80.0);
    }
    Ok(())
}

/// Seconds to lay out and tessellate the figure at 1,100 by 800 points: unchanged, and with a new tile.
fn frame_seconds(worker: &Worker, settings: Settings) -> Result<[f64; 2]> {
    let source = Source::of(&worker.open()?.info);
    let mut report = LayoutReport::new(worker.call(&RunLayout(settings))?, ColourBy::Row);
    let geometry = *report.seen.geometry();
    let overview = report.seen.device.overview_for(&TileRequest::default()).ok_or("there is no overview")?;
    let ctx = egui::Context::default();
    theme::install(&ctx);
    let mut frame = |has_new_tile: bool| {
        if has_new_tile {
            report.seen.device = Contents::overview(geometry, (*overview).clone());
        }
        let snapshot = Snapshot::new(source.clone(), report.clone());
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1100.0, 800.0)));
        seconds(|| {
            let mut output = ctx.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| {
                page::standalone(ui, &snapshot, "");
            });
            output.textures_delta.clear();
            Ok(ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point))
        })
    };
    Ok([median_of(501, |_| frame(false))?, median_of(101, |_| frame(true))?])
}

fn frames(score: &mut Score, worker: &Worker, largest: Settings) -> Result<()> {
    let (small, large) = (frame_seconds(worker, square(512))?, frame_seconds(worker, largest)?);
    let size = bytes(largest.width * largest.height * 4);
    for (name, small, large) in [("Frame", small[0], large[0]), ("Frame with a new tile", small[1], large[1])]
    {
        let what = format!("{name}: {size} {:.2} ms, 1 MiB {:.2} ms", large * 1e3, small * 1e3);
        score.at_most(&what, large / small, 1.5, "×");
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let mut score = Score::default();
    let worker = worker();
    let info = worker.open()?.info.clone();
    println!("{}", Source::of(&info));
    let has_card = !info.is_simulator() && info.total_bytes >= 32 * GIB;
    let wants = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    if !has_card {
        println!("Only frames are measured: the other targets need a card with 32 GiB.");
    }
    if has_card && wants("command") {
        huge_command(&mut score)?;
    }
    if has_card && wants("controls") {
        control_changes(&mut score, &worker)?;
    }
    if wants("frames") {
        frames(&mut score, &worker, if has_card { HUGE } else { square(1 << 14) })?;
    }
    drop(worker);
    if has_card && wants("kernels") {
        reduction(&mut score)?;
    }
    Ok(ExitCode::from(u8::from(score.misses > 0)))
}
