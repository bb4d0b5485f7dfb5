//! Each experiment must find the speeds that the fake card was given.

use memloupe::backend::sim::Simulator;
use memloupe::backend::{self, Backend, DeviceChoice};
use memloupe::labs::timing::{Direction, HostMemory, Stopwatch};
use memloupe::labs::transfers::{self, EXPERIMENTS, Measure, Results, Settings};
use memloupe::labs::{self, Caller, Job, LabError};
use memloupe::memory::size::{KIB, MIB};
use memloupe::report::Report;
use memloupe::report::transfers::TransfersReport;

use super::fake_card::{CALL_SECONDS, DEVICE_GB_PER_S, DOWN_GB_PER_S, FakeCard, UP_GB_PER_S, assert_near};

fn small(name: &str) -> Settings {
    Settings { size_bytes: 64 * KIB, ..Settings::of(transfers::find(name).unwrap()) }
}

fn measure_on(card: &mut FakeCard, settings: &Settings) -> TransfersReport {
    TransfersReport::new(settings, &card.run(Measure(settings.clone())).unwrap(), &[])
}

fn measure(settings: &Settings) -> TransfersReport {
    let mut card = FakeCard::new();
    let free_before = card.free_bytes();
    let report = measure_on(&mut card, settings);
    assert!(report.results.complete && report.results.wrong_bytes() == 0);
    assert_eq!(card.free_bytes(), free_before, "device memory was not given back");
    report
}

fn title(report: &TransfersReport, part: &str) -> String {
    let settings = Settings { part: part.into(), ..report.settings.clone() };
    TransfersReport::new(&settings, &report.results, &[]).heading().title
}

fn derived(report: &TransfersReport, id: &str, line: &str) -> f64 {
    let story = report.story().unwrap();
    story.derived.iter().find(|it| it.id == id && it.words[0] == line).expect(line).value
}

#[test]
fn the_sweep_fits_latency_and_bandwidth() {
    let report = measure(&small("sweep"));
    assert_eq!(title(&report, ""), "Pinned memory uploads 4.9 times as fast as pageable at 64 KiB");
    assert_near(derived(&report, "latency_seconds", "Pinned, to GPU"), CALL_SECONDS);
    assert_near(derived(&report, "bandwidth_gb_per_s", "Pinned, to GPU"), UP_GB_PER_S);
    assert_near(derived(&report, "bandwidth_gb_per_s", "Pinned, to host"), DOWN_GB_PER_S);
    // The size at which the bytes cost as much as the call, less a little since 64 KiB is short of the peak.
    assert_near(
        derived(&report, "half_peak_bytes", "Pinned, to GPU"),
        0.94 * CALL_SECONDS * UP_GB_PER_S * 1e9,
    );
}

#[test]
fn both_ways_and_on_device_count_two_copies_of_the_bytes() {
    let directions = vec![Direction::Both, Direction::OnDevice];
    let report = measure(&Settings { directions, memories: vec![HostMemory::Registered], ..small("sweep") });
    let both = report.results.series[0].points.last().unwrap();
    assert_near(both.gb_per_s(), 2.0 * 65536e-9 / (CALL_SECONDS + 65536e-9 / UP_GB_PER_S));
    let on_device = report.results.series[1].points.last().unwrap();
    assert_near(on_device.seconds(), CALL_SECONDS + 65536e-9 / DEVICE_GB_PER_S);
    assert_eq!(on_device.bytes, 128 * KIB);
}

#[test]
fn what_a_card_cannot_do_is_skipped_with_a_reason() {
    let mut card = FakeCard::new();
    card.info.can_register_host_memory = false;
    let full = Settings {
        size_bytes: 64 * KIB,
        directions: vec![Direction::ToHost],
        ..Settings::full(EXPERIMENTS[0])
    };
    let report = measure_on(&mut card, &full);
    assert_eq!(report.results.series.len(), 5);
    assert!(
        report.heading().detail.contains("cannot register")
            && report.text().contains("cannot reach pageable")
    );
}

#[test]
fn a_low_pinning_limit_shrinks_the_buffers_and_says_so() {
    let mut card = FakeCard::new();
    card.most_pinned_bytes = 100 * KIB;
    let report = measure_on(&mut card, &Settings { size_bytes: MIB, ..small("sweep") });
    assert!(report.heading().detail.contains("too short for 1 MiB, so the size is 64 KiB"));
    card.most_pinned_bytes = 0;
    assert!(
        matches!(card.run(Measure(small("sweep"))), Err(LabError::Unsupported(why)) if why.contains("ulimit"))
    );
}

#[test]
fn one_lost_byte_takes_over_the_headline() {
    for (name, clipped_bytes) in
        [("sweep", 1024), ("rows", 40), ("overlap", 32 * KIB), ("zero-copy", 64 * KIB)]
    {
        let mut card = FakeCard::new();
        card.clips_copies_of = Some(clipped_bytes);
        let amounts = match name {
            "rows" => vec![16],
            "zero-copy" => vec![100],
            _ => small(name).amounts,
        };
        let heading = measure_on(&mut card, &Settings { amounts, ..small(name) }).heading();
        assert!(heading.title.contains("arrived wrong"), "{name}: {}", heading.title);
    }
}

#[test]
fn rows_cost_a_call_each() {
    let directions = vec![Direction::ToDevice, Direction::ToHost];
    let report = measure(&Settings { amounts: vec![16], directions, ..small("rows") });
    // 16 calls and the last row's bytes, against one call and all the bytes.
    assert_eq!(
        title(&report, "width"),
        "One 2D copy is 3.9 times as fast as a copy per row, for 16 rows of 400 B"
    );
    assert_eq!(title(&report, "pieces"), "64 copies of 1 KiB take 1.9 times as long as one copy");
}

#[test]
fn streams_overlap_only_for_pinned_memory() {
    let report = measure(&small("overlap"));
    let [pageable, pinned] = [0, 1].map(|index| report.results.series[index].at(4).unwrap());
    let overlaps = |point: &transfers::Point| point.spans[3].card_seconds[0] < point.spans[2].card_seconds[1];
    assert!(overlaps(pinned) && !overlaps(pageable));
    assert_near(pinned.held_seconds(), 12.0 * CALL_SECONDS);
    assert_near(pageable.held_seconds(), pageable.seconds());
    assert_eq!(title(&report, "timeline"), "With pinned memory, 4 streams are 1.9 times as fast as one");
}

#[test]
fn copying_first_wins_once_the_passes_have_read_the_whole_buffer() {
    let report = measure(&Settings { amounts: vec![40], ..small("zero-copy") });
    assert_eq!(
        title(&report, ""),
        "Reading 40 % of the buffer per pass, copying first wins from 3 passes on"
    );
    assert!((2.5..2.8).contains(&derived(&report, "crossover_passes", "Zero-copy")));
}

#[test]
fn strides_stand_beside_their_prediction() {
    let report = measure(&small("stride"));
    assert!(
        report.heading().detail.contains("32 sectors of 32 B instead of 4. That is what the card delivers.")
    );
    assert!(
        title(&report, "offset").ends_with("leaves 100 % of the bandwidth; counting sectors predicts 80 %")
    );
    let point = &report.json()["series"][0]["points"][1];
    assert_near(point["predicted_gb_per_s"].as_f64().unwrap(), point["gb_per_s"].as_f64().unwrap());
}

#[test]
fn pinning_is_repaid_by_faster_uploads() {
    let report = measure(&small("pinning"));
    // 350 ns a byte to pin, and 100 − 20 ns a byte saved.
    assert_eq!(title(&report, "repay"), "64 KiB of pinned memory pays for itself in 5 uploads");
    assert!(title(&report, "cpu").contains("write-combined memory is 20 times as slow as"));
}

#[test]
fn cancelling_keeps_what_was_measured() {
    struct CancelAfter(u32);
    impl Caller for CancelAfter {
        fn progress(&mut self, _: Vec<u8>) {}
        fn is_cancelled(&mut self) -> bool {
            self.0 = self.0.saturating_sub(1);
            self.0 == 0
        }
    }
    for experiment in EXPERIMENTS {
        for asks in [1, 20, 70] {
            let settings = small(experiment.name);
            let job = rmp_serde::to_vec_named(&Measure(settings.clone())).unwrap();
            let answer = labs::Registry::of(&[labs::register]).run(
                Measure::NAME,
                &job,
                &mut FakeCard::new(),
                &mut CancelAfter(asks),
            );
            let results: Results = rmp_serde::from_slice(&answer.unwrap()).unwrap();
            assert!(!results.complete && (asks > 1 || results.series.is_empty()));
            assert!(TransfersReport::new(&settings, &results, &[]).text().contains("stopped early"));
        }
    }
}

#[test]
fn the_simulator_gives_no_times() {
    let refusal =
        labs::run_alone(Measure(small("sweep")), &mut Stopwatch::default(), &mut Simulator::default());
    assert!(matches!(refusal, Err(LabError::Unsupported(why)) if why.contains("never simulated")));
}

#[test]
#[ignore = "needs a card"]
fn every_experiment_verifies_an_odd_size_on_a_card() {
    let (mut card, _) = backend::open(&DeviceChoice::Card(0)).unwrap();
    for experiment in EXPERIMENTS {
        let settings = Settings { size_bytes: 1_000_003, ..Settings::full(experiment) };
        let results = labs::run_alone(Measure(settings), &mut Stopwatch::default(), card.as_mut()).unwrap();
        assert!(
            results.complete && results.wrong_bytes() == 0 && !results.series.is_empty(),
            "{}",
            experiment.name
        );
    }
}
