//! The hierarchy of a card with known levels, and the plateaus in constructed staircases.

use memloupe::backend::{self, DeviceChoice};
use memloupe::labs::hierarchy::{Measure, Point, Results, Settings, Sizes};
use memloupe::labs::{self, timing::Stopwatch};
use memloupe::memory::size::{GIB, KIB, MIB};
use memloupe::report::Report;
use memloupe::report::device::HierarchyReport;

use crate::support::command::memloupe;
use crate::timed::fake_card::{CYCLES_PER_NS, FakeCard, HOST_LEVEL, LEVELS, SHARED_LEVEL, assert_near};

fn measure(card: &mut FakeCard, stride_bytes: u64) -> Results {
    card.info.l2_bytes = LEVELS[1].0;
    card.run(Measure { settings: Settings { largest_bytes: 2 * MIB, stride_bytes }, own_spares: 0 }).unwrap()
}

#[test]
fn every_level_has_its_own_latency_and_bandwidth() {
    for stride_bytes in [128, 32] {
        let levels = measure(&mut FakeCard::new(), stride_bytes).levels();
        let [l1, l2, device] = LEVELS;
        for (level, (_, cycles, gb_per_s)) in levels.iter().zip([SHARED_LEVEL, l1, l2, device, HOST_LEVEL]) {
            let speed = level.speed.as_ref().unwrap();
            assert_near(speed.latency_cycles, cycles as f64);
            assert_near(speed.latency_ns, (cycles / CYCLES_PER_NS) as f64);
            assert_near(speed.gb_per_s, gb_per_s);
        }
        assert_eq!(levels[1].bytes, Some(l1.0));
        assert_eq!(levels[2].plateau_bytes, Some([20 * KIB, l2.0]));
    }
}

#[test]
fn a_card_that_cannot_map_host_memory_says_so() {
    let mut card = FakeCard::new();
    card.info.can_map_host_memory = false;
    let heading = HierarchyReport::of(measure(&mut card, 128)).heading();
    assert_eq!(heading.title, "A miss in every cache costs 17 times a hit in L1");
    assert!(heading.detail.contains("Host memory: Kernels on this card cannot reach"), "{heading:?}");
}

/// A card with 4 MiB of L2, on which a load from so many bytes takes `cycles`.
pub fn staircase(largest_bytes: u64, cycles: impl Fn(u64) -> f64) -> Results {
    let settings = Settings { largest_bytes, ..Settings::default() };
    let point = |bytes| {
        let latency_cycles = cycles(bytes);
        Point { bytes, latency_cycles, latency_ns: latency_cycles / 1.5, gb_per_s: 2e5 / latency_cycles }
    };
    Results {
        complete: true,
        settings,
        sizes: Sizes { l2_bytes: 4 * MIB, ..Sizes::default() },
        points: settings.working_sets().into_iter().map(point).collect(),
        ..Results::default()
    }
}

fn three_steps(bytes: u64) -> f64 {
    match bytes / KIB {
        ..=64 => 30.0,
        65..=128 => bytes as f64 / 800.0,
        129..=3072 => 200.0,
        _ => 450.0,
    }
}

/// The cycles of L1, L2 and device memory, or 0 where there is no plateau.
fn found(results: &Results) -> Vec<u64> {
    results.levels()[1..4]
        .iter()
        .map(|it| it.speed.as_ref().map_or(0, |it| it.latency_cycles as u64))
        .collect()
}

#[test]
fn plateaus_are_found_in_the_data() {
    assert_eq!(found(&staircase(GIB, three_steps)), [30, 200, 450]);
    let disturbed =
        |bytes| three_steps(bytes) * if [16 * KIB, MIB, 64 * MIB].contains(&bytes) { 3.0 } else { 1.0 };
    assert_eq!(found(&staircase(GIB, disturbed)), [30, 200, 450]);
    let beyond_the_tlb = |bytes| if bytes > 128 * MIB { 900.0 } else { three_steps(bytes) };
    assert_eq!(found(&staircase(GIB, beyond_the_tlb)), [30, 200, 450]);
    let without_l1 = |bytes| three_steps(bytes).max(200.0);
    assert_eq!(found(&staircase(GIB, without_l1)), [0, 200, 450]);
}

#[test]
fn where_there_is_no_plateau_none_is_made_up() {
    let ramp = staircase(GIB, |bytes| (bytes as f64).powf(0.3));
    assert_eq!(found(&ramp), [0, 0, 0]);
    let report = HierarchyReport::of(ramp);
    assert_eq!(report.heading().title, "No cache shows as a plateau in these latencies");
    let l2 = &report.json()["levels"][2];
    assert!(l2["latency_ns"].is_null() && l2["missing_because"] == "Latency has no plateau there.", "{l2}");
    assert_eq!(found(&staircase(GIB, |_| 400.0)), [0, 0, 400]);

    let short = staircase(8 * MIB, three_steps);
    assert_eq!(found(&short), [30, 200, 0]);
    assert!(HierarchyReport::of(short).heading().detail.contains("end at 8 MiB, and must reach 16 MiB"));
}

#[test]
fn the_recording_has_five_levels_in_order() {
    let document = memloupe(&["hierarchy", "--recorded", "--json"]).json();
    let levels = document["levels"].as_array().unwrap();
    assert_eq!(
        levels.iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["shared", "l1", "l2", "device", "host"]
    );
    let column = |key| levels.iter().map(|level| level[key].as_f64().unwrap()).collect::<Vec<_>>();
    assert!(column("latency_ns").is_sorted() && column("latency_cycles").is_sorted());
    assert!(column("gb_per_s")[1..].iter().rev().is_sorted() && column("bytes")[1..].is_sorted());
    assert_eq!(document["source"]["kind"], "recorded");
    assert!(document["headline"].as_str().unwrap().starts_with("An example from another machine. A miss"));
    assert_eq!(document["example"], true);
    let csv = memloupe(&["hierarchy", "--recorded", "--csv"]).stdout;
    assert_eq!(csv.lines().count(), 3 + Settings::default().working_sets().len());
}

#[test]
fn times_need_a_card_and_bad_settings_are_named() {
    memloupe(&["hierarchy"]).assert_refused(3, "--recorded");
    memloupe(&["hierarchy", "--device", "sim"]).assert_refused(3, "never simulated");
    memloupe(&["hierarchy", "--max-size", "5G"]).assert_refused(2, "1 MiB to 4 GiB");
    memloupe(&["hierarchy", "--stride", "100"]).assert_refused(2, "64 or 128");
}

#[test]
#[ignore = "needs a card"]
fn a_card_has_a_staircase_at_every_stride() {
    let (mut card, _) = backend::open(&DeviceChoice::Card(0)).unwrap();
    for stride_bytes in Settings::STRIDES {
        let job = Measure { settings: Settings { stride_bytes, ..Settings::default() }, own_spares: 0 };
        let results = labs::run_alone(job, &mut Stopwatch::default(), card.as_mut()).unwrap();
        let cycles = found(&results);
        assert!(cycles.is_sorted() && cycles[1] > 0, "{stride_bytes}: {cycles:?}");
    }
}
