//! The memory test finds what is planted, takes what it may, and reads past the cache.

use memloupe::backend::sim::Simulator;
use memloupe::backend::{self, Attribute, Backend, DeviceChoice};
use memloupe::labs::memtest::{Cause, Plant, PlantKind, Results, SWEEPS, Settings, Test};
use memloupe::labs::timing::Stopwatch;
use memloupe::labs::{self, LabError, Outcome, Status};
use memloupe::memory::size::{GIB, KIB, MIB};

use crate::timed::fake_card::FakeCard;

const BYTES: u64 = 96 * KIB + 128;

fn run(backend: &mut dyn Backend, settings: Settings) -> Outcome<Results> {
    labs::run_alone(Test { settings, own_spares: 0 }, &mut Stopwatch::default(), backend)
}

fn small(plants: &[Plant]) -> Settings {
    Settings { size_bytes: Some(BYTES), plants: plants.to_vec(), ..Settings::default() }
}

pub fn simulated(plants: &[Plant]) -> Results {
    run(&mut Simulator::default(), small(plants)).unwrap()
}

#[test]
fn sound_memory_passes_and_is_given_back() {
    let mut simulator = Simulator::default();
    let free_bytes = simulator.free_bytes().unwrap();
    assert_eq!(run(&mut simulator, small(&[Plant::of(PlantKind::Stuck)])).unwrap().status(), Status::Fail);
    let results = run(&mut simulator, Settings { rounds: Some(3), ..small(&[]) }).unwrap();
    assert_eq!((results.status(), results.rounds, results.wrong_words), (Status::Pass, 3, 0));
    assert_eq!((results.bytes_tested(), results.bytes_moved()), (BYTES, 3 * 20 * BYTES));
    assert_eq!((results.seconds, results.gb_per_s()), (None, None), "times are never simulated");
    assert_eq!(simulator.free_bytes().unwrap(), free_bytes);
}

#[test]
fn each_planted_fault_is_found_and_located_wherever_it_lies() {
    for offset in [0, 8, 4088, 4096, BYTES / 2, BYTES - 8] {
        let other = (offset + BYTES / 2) % BYTES;
        for (kind, cause, bits, other_offset) in [
            (PlantKind::Stuck, Cause::Stuck, Some(21), None),
            (PlantKind::Coupled, Cause::Coupled, Some(42), Some(other)),
            (PlantKind::Aliased, Cause::Aliased, None, Some(other)),
            (PlantKind::Flip, Cause::NotReproduced, Some(13), None),
        ] {
            let results = simulated(&[Plant { kind, offset: Some(offset) }]);
            let case = format!("{kind:?} at {offset}: {:?}", results.words);
            let word = results.words.iter().find(|word| word.offset == offset).expect(&case);
            assert_eq!((word.cause, word.other_offset), (cause, other_offset), "{case}");
            assert!(bits.is_none_or(|bit| word.differing_bits() == [bit]), "{case}");
            assert_eq!(word.repeats(), Some(kind != PlantKind::Flip), "{case}");
            let wrong_words = if kind == PlantKind::Aliased { 2 } else { 1 };
            assert_eq!((results.status(), results.wrong_words), (Status::Fail, wrong_words), "{case}");
            assert!(results.wrong_cells.contains(&((offset / results.cell_bytes) as u32)), "{case}");
            assert_eq!(word.line[(offset % 128 / 8) as usize].found, Some(word.found), "{case}");
        }
    }
}

#[test]
fn more_wrong_words_than_the_log_holds_are_counted_and_mapped() {
    let flips: Vec<_> =
        (0..1500).map(|word| Plant { kind: PlantKind::Flip, offset: Some(16 * word) }).collect();
    let results = simulated(&flips);
    assert_eq!((results.wrong_words, results.words.len()), (1500, 16));
    assert!(results.verdict().title.starts_with("At least 1,500 words"));
    assert_eq!(results.wrong_cells.len() as u64, (1500 * 16_u64).div_ceil(results.cell_bytes));
    assert_eq!(results.words[0].line[1].found, None, "it may have been wrong, and not noted");
}

fn on(card: &mut FakeCard, settings: Settings) -> Outcome<Results> {
    card.run(Test { settings, own_spares: 0 })
}

#[test]
fn every_sweep_covers_all_in_its_direction_and_then_displaces_the_cache() {
    let mut card = FakeCard::new();
    card.info.l2_bytes = MIB;
    on(&mut card, small(&[])).unwrap();
    let sweeps: Vec<_> = card.test_launches.split_inclusive(|(name, _)| *name == "displace_cache").collect();
    assert_eq!(sweeps.len(), SWEEPS.len());
    for (launches, sweep) in sweeps.into_iter().zip(SWEEPS) {
        let ((_, displacing), launches) = launches.split_last().unwrap();
        assert_eq!(displacing.number(1).unwrap() * 16, 4 * MIB);
        let mut spans: Vec<_> =
            launches.iter().map(|(_, it)| [1, 2].map(|at| it.number(at).unwrap())).collect();
        if sweep.is_descending {
            spans.reverse();
        }
        let end =
            spans.iter().try_fold(0, |end, &[offset, vectors]| (offset == end).then_some(end + 16 * vectors));
        assert_eq!(end, Some(BYTES), "{sweep:?}");
    }
}

#[test]
fn all_free_memory_is_tested_less_a_reserve_for_a_display() {
    let mut card = FakeCard::new();
    card.reported_free_bytes = Some(20 * MIB);
    let alone = on(&mut card, Settings::default()).unwrap();
    assert_eq!((alone.bytes_tested(), alone.reserved_bytes), (4 * MIB, 0));

    card.more_attributes.push(Attribute { name: "KERNEL_EXEC_TIMEOUT".into(), value: 1 });
    assert!(
        matches!(on(&mut card, Settings::default()), Err(LabError::Unsupported(why)) if why.contains("display"))
    );
    card.reported_free_bytes = Some(530 * MIB);
    let shared = on(&mut card, Settings::default()).unwrap();
    assert_eq!((shared.bytes_tested(), shared.reserved_bytes), (2 * MIB, 512 * MIB));
    let too_much = on(&mut card, Settings { size_bytes: Some(100 * MIB), ..Settings::default() });
    assert!(matches!(too_much, Err(LabError::Refused(why)) if why.contains("only 2 MiB")));
    assert!(card.peak_device_bytes < 5 * MIB, "on Windows, more would have spilled into host memory");
}

#[test]
fn a_duration_ends_with_the_round_that_is_under_way() {
    let mut card = FakeCard::new();
    let round_seconds = on(&mut card, small(&[])).unwrap().seconds.unwrap();
    let lasting = |rounds| Settings { duration_seconds: Some(2.4 * round_seconds), rounds, ..small(&[]) };
    assert_eq!(on(&mut card, lasting(None)).unwrap().rounds, 3);
    assert_eq!(on(&mut card, lasting(Some(2))).unwrap().rounds, 2);
    assert_eq!(on(&mut card, Settings { duration_seconds: Some(1e-9), ..small(&[]) }).unwrap().rounds, 1);
}

#[test]
fn a_card_that_dies_fails_the_test() {
    let mut card = FakeCard::new();
    card.dies_after = 9;
    let verdict = on(&mut card, small(&[])).unwrap().verdict();
    assert!(verdict.status == Status::Fail && verdict.evidence.contains("ECC_UNCORRECTABLE"), "{verdict:?}");
}

#[test]
fn a_card_takes_only_a_flip() {
    let refusal = on(&mut FakeCard::new(), small(&[Plant::of(PlantKind::Stuck)]));
    assert!(matches!(refusal, Err(LabError::Refused(why)) if why.contains("only in the simulator")));
}

#[test]
#[ignore = "needs a card"]
fn flipped_bits_are_found_on_a_card() {
    let (mut card, _) = backend::open(&DeviceChoice::Card(0)).unwrap();
    let bytes = GIB + 128;
    let offsets = [0, GIB - 8, GIB, bytes - 8];
    let plants = offsets.map(|offset| Plant { kind: PlantKind::Flip, offset: Some(offset) }).into();
    let results =
        run(card.as_mut(), Settings { size_bytes: Some(bytes), plants, ..Settings::default() }).unwrap();
    assert_eq!(results.words.iter().map(|word| word.offset).collect::<Vec<_>>(), offsets);
    assert!(results.words.iter().all(|word| word.differing_bits() == [13] && word.repeats() == Some(false)));
    assert_eq!((results.wrong_words, results.wrong_cells.len()), (4, 3));
}
