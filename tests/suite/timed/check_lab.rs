//! The check's figures on a card with known speeds, and its verdicts on constructed inputs.

use memloupe::backend::nvml::PcieLink;
use memloupe::backend::{self, DeviceChoice};
use memloupe::labs::check::{Check, Checkup, Figure, FigureKind, Status, Thresholds};
use memloupe::labs::timing::{LinkReadings, Numa, Testbed, kernels};
use memloupe::memory::size::KIB;

use super::fake_card::{
    DEVICE_GB_PER_S, DOWN_GB_PER_S, FakeCard, HOP_SECONDS, PAGEABLE_GB_PER_S, UP_GB_PER_S, assert_near,
};

pub fn check(card: &mut FakeCard) -> Checkup {
    card.run(Check { link_bytes: 64 * KIB, rounds: 3, ..Check::default() }).unwrap()
}

#[test]
fn every_figure_is_counted_as_its_name_says() {
    let found = check(&mut FakeCard::new());
    let (up, down, pageable) = (UP_GB_PER_S, DOWN_GB_PER_S, PAGEABLE_GB_PER_S);
    let expected = [
        up,
        down,
        up,
        down,
        up,
        down,
        pageable,
        pageable,
        DEVICE_GB_PER_S,
        2.0 * DEVICE_GB_PER_S,
        HOP_SECONDS * 1e9,
    ];
    for (kind, expected) in FigureKind::ALL.into_iter().zip(expected) {
        assert_near(found.figure(kind).unwrap().value, expected);
    }
    for kind in [FigureKind::DeviceCopy, FigureKind::KernelDeviceCopy] {
        assert_near(found.figure(kind).unwrap().share_percent().unwrap(), 80.0);
    }
    assert_eq!((found.status(), found.proofs.len()), (Status::Pass, 2));
    assert!(
        found
            .verdicts
            .iter()
            .any(|it| it.status == Status::Unknown && it.evidence.contains("no PCI address"))
    );
}

#[test]
fn the_opposing_copies_last_as_long_as_the_timed_ones() {
    let mut card = FakeCard::new();
    card.opposed_upload_share = 0.4;
    let found = check(&mut card);
    assert_near(found.figure(FigureKind::UploadBothWays).unwrap().value, 0.4 * UP_GB_PER_S);
    assert_near(found.figure(FigureKind::Upload).unwrap().value, UP_GB_PER_S);
}

#[test]
fn a_lost_byte_fails_the_check() {
    for (clipped_bytes, named) in
        [(64 * KIB, "Pinned to GPU"), (512 * KIB, "Device copy"), (400, "2D copies")]
    {
        let mut card = FakeCard::new();
        card.clips_copies_of = Some(clipped_bytes);
        let worst = &check(&mut card).verdicts[0];
        assert!(worst.status == Status::Fail && worst.evidence.contains(named), "{worst:?}");
    }
}

#[test]
fn an_integrated_card_without_mapping_says_what_is_missing() {
    let mut card = FakeCard::new();
    (card.info.integrated, card.info.can_map_host_memory, card.info.copy_engines) = (true, false, 1);
    let found = check(&mut card);
    assert_eq!((found.status(), found.figures.len(), found.skipped.len()), (Status::Pass, 6, 6));
    assert!(found.figures.iter().all(|figure| figure.ceiling.is_none()));
    assert!(found.machine.link.unknown_because.unwrap().contains("integrated"));
}

fn link(generation: u32, width: u32) -> Option<PcieLink> {
    Some(PcieLink { generation, width }).filter(|link| link.gb_per_s().is_some())
}

pub fn healthy() -> Checkup {
    let figure = |kind: FigureKind, value, ceiling| Figure {
        id: kind.id().into(),
        value,
        unit: kind.unit().into(),
        ceiling,
        samples: 7,
        ..Figure::default()
    };
    let full = link(4, 16);
    let link = LinkReadings {
        under_load: full,
        allowed: full,
        card: full,
        slot: link(5, 16),
        unknown_because: None,
    };
    Checkup {
        complete: true,
        figures: vec![
            figure(FigureKind::Upload, 25.0, Some(31.5)),
            figure(FigureKind::Download, 26.0, Some(31.5)),
            figure(FigureKind::KernelDeviceCopy, 850.0, Some(1000.0)),
            figure(FigureKind::Latency, 700.0, None),
            figure(FigureKind::PageableUpload, 9.0, Some(31.5)),
        ],
        machine: Testbed { card: "Constructed".into(), link, ..Testbed::default() },
        other_processes: Some(0),
        ..Checkup::default()
    }
}

/// The warnings and failures of a healthy check after `change`.
fn problems(change: impl FnOnce(&mut Checkup, &mut Thresholds)) -> String {
    let (mut card, mut thresholds) = (healthy(), Thresholds::default());
    change(&mut card, &mut thresholds);
    card.judge(&thresholds);
    let problems = card.verdicts.iter().filter(|verdict| verdict.status >= Status::Warn);
    problems
        .map(|verdict| format!("{}: {}", verdict.status.name(), verdict.title))
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn verdicts_name_what_is_wrong_and_nothing_else() {
    type Change = fn(&mut Checkup);
    let cases: &[(Change, &str)] = &[
        (|_| {}, ""),
        (|it| it.machine.link.under_load = link(4, 8), "fail: The link is narrow: 8 of 16 lanes"),
        (|it| it.machine.link.under_load = link(1, 16), "fail: The link is slow: PCIe 1.0 instead of 4.0"),
        (
            |it| (it.machine.link.under_load, it.machine.link.slot) = (link(3, 4), link(3, 4)),
            "warn: The slot holds the card back",
        ),
        (|it| it.machine.link = LinkReadings::default(), ""),
        (|it| it.other_processes = Some(2), "warn: Another process is on the card"),
        (|it| (it.machine.link.under_load, it.machine.link.slot) = (link(3, 8), link(3, 8)), ""),
        (|it| it.link_replays = Some(80), ""),
        (|it| it.link_replays = Some(81), "warn: The link has errors"),
        (|it| it.figures[0].value = 15.2, "warn: One direction is much slower"),
        (
            |it| (it.figures[0].value, it.figures[1].value, it.other_processes) = (3.0, 3.0, Some(1)),
            "warn: Another process is on the card; warn: Copies fall short of the link",
        ),
        (|it| (it.figures[0].spread_percent, it.drawing_processes) = (25.0, Some(9)), ""),
        (
            |it| (it.figures[0].value, it.figures[1].value) = (14.0, 14.3),
            "warn: Copies fall short of the link",
        ),
        (
            |it| it.figures[1].value = 3.0,
            "fail: Copies fall short of the link; warn: One direction is much slower",
        ),
        (|it| it.figures[2].value = 400.0, "warn: Device memory is slow"),
        (
            |it| (it.figures[0].spread_percent, it.figures[0].noisy) = (25.0, true),
            "warn: The figures are noisy",
        ),
        (|it| (it.figures[4].spread_percent, it.figures[4].noisy) = (25.0, true), ""),
        (
            |it| {
                let two_way = Figure { id: FigureKind::UploadBothWays.id().into(), ..it.figures[0].clone() };
                it.figures.push(Figure { spread_percent: 11.0, noisy: true, ..two_way });
            },
            "",
        ),
        (
            |it| (it.figures[3].wrong_bytes, it.complete) = (8, false),
            "fail: Bytes were corrupted; warn: The check was cut short",
        ),
    ];
    for &(change, expected) in cases {
        assert_eq!(problems(|card, _| change(card)), expected);
    }
}

#[test]
fn published_figures_of_healthy_machines_pass() {
    // The generation of a link of 16 lanes, and GB/s up and down.
    let machines =
        [(3, 9.0, 9.0), (4, 21.0, 21.0), (5, 48.0, 48.0), (5, 39.0, 33.0), (5, 35.2, 52.8), (5, 56.2, 57.1)];
    for (generation, up, down) in machines {
        let found = |speed: f64| {
            problems(|card, _| {
                for (figure, value) in card.figures.iter_mut().zip([up, down]) {
                    figure.value = value * speed;
                    figure.ceiling = link(generation, 16).unwrap().gb_per_s();
                }
                // The least that NVIDIA's diagnostics accept of an H100's memory.
                card.figures[2].value = 568.0;
            })
        };
        assert_eq!(found(1.0), "", "{up} and {down} GB/s");
        assert_eq!(found(0.5), "warn: Copies fall short of the link", "half of {up} and {down} GB/s");
        assert_eq!(found(0.25), "fail: Copies fall short of the link", "a quarter of {up} and {down} GB/s");
    }
}

#[test]
fn a_pass_near_the_limit_says_so() {
    let mut card = healthy();
    card.figures[0].value = 16.4;
    card.judge(&Thresholds::default());
    let verdict = card.verdicts.iter().find(|it| it.id == "link_bandwidth").unwrap();
    assert_eq!(verdict.title, "Copies reach only 52 % of the link, near the limit");
    assert!(verdict.status == Status::Pass && verdict.evidence.ends_with("The limit is 48 %."));
}

#[test]
fn a_passing_share_is_stated_and_not_called_full() {
    let mut card = healthy();
    (card.figures[0].value, card.figures[2].value) = (20.8, 610.0);
    card.judge(&Thresholds::default());
    for title in ["Copies reach 66 % of the link", "Device memory reaches 61 % of its peak"] {
        assert!(card.verdicts.iter().any(|it| it.title == title && it.status == Status::Pass), "{title}");
    }
}

#[test]
fn the_likely_cause_follows_the_evidence() {
    let cause = |change: fn(&mut Checkup)| {
        let mut card = healthy();
        card.figures[0].value = 5.0;
        change(&mut card);
        card.judge(&Thresholds::default());
        card.verdicts.into_iter().find(|verdict| verdict.id == "link_bandwidth").unwrap().cause.unwrap()
    };
    assert!(cause(|it| it.other_processes = Some(1)).contains("other process"));
    assert!(cause(|it| it.machine.numa = Numa { node: Some(1), bound: false }).contains("NUMA"));
}

#[test]
fn thresholds_decide() {
    let missed = |name: &str| format!("fail: {name} misses its threshold");
    let bound = |kind: FigureKind, value| vec![(kind.id().to_owned(), value)];
    assert_eq!(problems(|_, it| it.least = bound(FigureKind::Upload, 25.0)), "");
    assert_eq!(problems(|_, it| it.least = bound(FigureKind::Upload, 25.1)), missed("Pinned to GPU"));
    assert_eq!(problems(|_, it| it.most = bound(FigureKind::Latency, 699.0)), missed("Host memory latency"));
    assert_eq!(problems(|_, it| it.least_share_percent = Some(80.0)), missed("The share of the link"));
    assert_eq!(
        problems(|_, it| it.least = bound(FigureKind::DeviceCopy, 1.0)),
        "fail: Device copy, counted once cannot be tested"
    );
    assert_eq!(
        problems(|card, it| (card.machine.link.under_load, it.least_width) = (link(4, 8), Some(8))),
        ""
    );
    assert_eq!(
        problems(|card, it| (card.machine.link.under_load, it.least_width) = (None, Some(8))),
        "fail: The link is unknown"
    );
    assert_eq!(
        problems(|card, it| (card.link_replays, it.strict) = (Some(100), true)),
        "fail: The link has errors"
    );
}

#[test]
fn copies_faster_than_the_link_show_that_it_is_not_their_path() {
    let mut machine = healthy().machine;
    machine.doubt_link_if_beaten(31.0);
    assert_eq!(machine.link.under_load, link(4, 16));
    machine.doubt_link_if_beaten(380.0);
    assert!(machine.link.under_load.is_none() && machine.link.unknown_because.is_some());
}

#[test]
#[ignore = "needs a card"]
fn the_verifying_kernels_see_a_wrong_byte_on_a_card() {
    const BYTES: u64 = 3 * 8192 + 5;
    let (mut card, _) = backend::open(&DeviceChoice::Card(0)).unwrap();
    let (buffer, counter, pattern) =
        (card.alloc_device(BYTES).unwrap(), card.alloc_device(8).unwrap(), kernels::Pattern { seed: 9 });
    let mut bytes = pattern.bytes(BYTES);
    for index in [0, 1, 9000, BYTES as usize - 1] {
        bytes[index] ^= 0x10;
    }
    card.upload(buffer, &bytes).unwrap();
    let rows = kernels::Rows { count: 3, first_word: 0, pitch_words: kernels::ROW_WORDS, stride_words: 1 };
    for (kernels::Call(kernel, launch), expected) in [
        (kernels::count_wrong(buffer, BYTES, pattern, counter), 4),
        (kernels::read_rows(buffer, rows, pattern, counter), 8),
    ] {
        let mut count = [0; 8];
        card.upload(counter, &count).unwrap();
        card.launch(&kernel, &launch, backend::Stream::DEFAULT).unwrap();
        card.download(counter, &mut count).unwrap();
        assert_eq!(u64::from_le_bytes(count), expected, "{}", kernel.name);
    }
}
