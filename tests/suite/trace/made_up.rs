//! Cost notes, thinning and damage, on records whose times are known.

use memloupe::capture::Capture;
use memloupe::labs::timing::Direction;
use memloupe::report::trace::TraceReport;
use memloupe::trace::format::{Allocation, HEADER_BYTES, Memory, Record, Request, WorkKind};
use memloupe::trace::{self, Curve, Trace};

use super::script::{MIB, MICROSECOND, Script, looped, read};
use crate::support::command::memloupe;

/// Each as its code, its line and its cost in microseconds.
fn notes(script: &Script) -> Vec<(&'static str, u32, u64)> {
    let trace = script.trace();
    let note = |it: &trace::Finding| {
        (it.code.name(), trace.sites[it.site].line, it.cost.as_ref().unwrap().time_ns / MICROSECOND)
    };
    trace.findings.iter().map(note).collect()
}

fn wasteful() -> Script {
    looped(200, |script, turn| {
        script.allocate(3, 1 << 40);
        script.copy(1, [Memory::Pageable, Memory::Device], 4 * MIB, 400);
        script.launch(1000);
        script.wait(4);
        script.now += 30 * MICROSECOND;
        script.launch(1000);
        script.copy(2, [Memory::Device, Memory::Pageable], 4, 10);
        script.free(1 << 40);
        script.allocate(5, (2 << 40) + turn * MIB);
    })
}

#[test]
fn cost_notes_are_ranked_by_the_time_with_no_kernel() {
    let expected = [
        ("pageable-copies", 1, 200 * 400),
        ("allocation-churn", 3, 200 * (100 + 50)),
        ("needless-sync", 4, 200 * (2 + 30 + 5)),
        // Not the millisecond for which each waited for its kernel.
        ("small-copies", 2, 200 * 10),
        ("memory-growth", 5, 0),
    ];
    assert_eq!(notes(&wasteful()), expected);
    let heading = TraceReport::new(wasteful().trace()).snapshot().content.report().heading();
    assert_eq!(
        heading.title,
        "Line 1 of a.py uploads 800 MiB from pageable memory in 200 copies, which costs 80.0 ms"
    );
}

#[test]
fn a_slow_loader_is_blamed_before_the_uploads_that_follow_it() {
    let script = looped(100, |script, _| {
        script.now += 30_000 * MICROSECOND;
        script.copy(1, [Memory::Pageable, Memory::Device], MIB, 300);
        script.launch(1000);
    });
    // A tenth of the run counts as its set-up, and the kernel runs during the first millisecond of each pause.
    assert_eq!(notes(&script), [("host-bound", 1, 90 * 29_000), ("pageable-copies", 1, 100 * 300)]);
}

#[test]
fn host_work_that_a_kernel_hides_gets_no_note() {
    let script = looped(100, |script, _| {
        script.now += 8000 * MICROSECOND;
        script.launch(9000);
    });
    assert_eq!(notes(&script), []);
}

#[test]
fn pauses_in_one_burst_are_no_habit() {
    let script = looped(100, |script, turn| {
        script.now += if (40..55).contains(&turn) { 30_000 } else { 1000 } * MICROSECOND;
        script.launch(1000);
    });
    assert_eq!(notes(&script), []);
}

#[test]
fn fetching_one_value_costs_the_host_work_that_no_longer_overlaps() {
    let with_host_work = |microseconds: u64| {
        looped(50, |script, _| {
            script.now += microseconds * MICROSECOND;
            script.launch(9000);
            script.copy(2, [Memory::Device, Memory::Pageable], 4, 10);
        })
    };
    let script = with_host_work(8000);
    assert_eq!(notes(&script), [("small-copies", 2, 50 * 10 + 49 * 8000)]);
    assert!(script.trace().findings[0].fix.starts_with("Keep the values on the GPU"));
    // No more could have overlapped than the kernel is long. The rest is the host's own.
    let expected = [("host-bound", 9, 45 * 21_000), ("small-copies", 2, 50 * 10 + 49 * 9000)];
    assert_eq!(notes(&with_host_work(30_000)), expected);
}

#[test]
fn uploads_that_set_the_run_up_get_a_note_only_if_they_take_much_of_it() {
    let with_kernels_of = |microseconds| {
        let mut script = Script::new();
        (0..3).for_each(|_| script.copy(1, [Memory::Pageable, Memory::Device], 64 * MIB, 10_000));
        (0..100).for_each(|_| script.launch(microseconds));
        script.trace()
    };
    let long = TraceReport::new(with_kernels_of(10_000)).snapshot();
    assert!(long.content.report().heading().detail.starts_with("No line costs enough"), "{}", long.text());
    assert!(with_kernels_of(100).findings[0].fix.starts_with("These copies set the run up"));
}

#[test]
fn pinning_is_never_said_to_be_slower() {
    let text_with = |pinned_seconds: f64| {
        let mut trace = wasteful().trace();
        let points = vec![(4 * MIB, pinned_seconds)];
        trace.curves = vec![Curve { direction: Direction::ToDevice, is_pageable: false, points }];
        TraceReport::new(trace).snapshot().text()
    };
    assert!(text_with(100e-6).contains("Pinned, such a copy takes 100 µs on this card instead of 400 µs"));
    assert!(!text_with(500e-6).contains("Pinned, "));
}

#[test]
fn the_table_keeps_room_for_kernels_among_many_calls() {
    let mut script = looped(9, |script, turn| {
        let line = turn as u32 % 9 + 1;
        script.allocate(line, (turn + 1) << 40);
        script.wait(line);
    });
    script.launch(865_000);
    let text = TraceReport::new(script.trace()).snapshot().text();
    assert!(text.contains("865 ms") && text.contains("and 4 more"), "{text}");
}

#[test]
fn threads_that_wait_in_one_line_together_cost_that_time_once() {
    let script = looped(50, |script, _| {
        let start = script.now;
        for thread in 1..=4 {
            script.thread = thread;
            script.now = start;
            script.copy(1, [Memory::Pageable, Memory::Device], 4 * MIB, 100);
        }
    });
    // The card takes the four in turn.
    assert_eq!(notes(&script), [("pageable-copies", 1, 50 * 400)]);
}

#[test]
fn a_small_cost_after_a_long_set_up_is_still_the_headline() {
    let mut script = Script::new();
    script.launch(10);
    script.now += 1_000_000 * MICROSECOND;
    (0..10).for_each(|_| script.copy(1, [Memory::Pageable, Memory::Device], MIB, 400));
    let title = TraceReport::new(script.trace()).snapshot().content.report().heading().title;
    assert!(title.ends_with("in 10 copies, which costs 4.00 ms"), "{title}");
}

#[test]
fn a_wait_for_a_graph_is_needless_only_if_the_graph_leaves_the_host_alone() {
    let waits_with = |kind| {
        let script = looped(200, |script, _| {
            let correlation = script.call(1, 5, Request::GraphLaunch(0));
            for kind in [WorkKind::Kernel, kind] {
                script.work(kind, correlation, script.now.max(script.card_free), 100, 4);
                let Some(Record::Work(work)) = script.records.last_mut() else { unreachable!() };
                work.in_graph = Some(1);
            }
            script.wait(2);
            script.now += 30 * MICROSECOND;
        });
        notes(&script).iter().any(|(code, ..)| *code == "needless-sync")
    };
    assert!(waits_with(WorkKind::Kernel));
    assert!(!waits_with(WorkKind::Copy([Memory::Device, Memory::Pinned])));
}

#[test]
fn a_frameworks_copies_between_tensors_get_no_note() {
    assert_eq!(notes(&looped(500, |script, _| script.copy(1, [Memory::Device; 2], 4, 10))), []);
}

#[test]
fn a_long_set_up_is_no_idle_time() {
    let mut script = Script::new();
    script.launch(10);
    script.now += 1_000_000 * MICROSECOND;
    for _ in 0..199 {
        script.launch(95);
        script.now += 95 * MICROSECOND;
    }
    let [idle_ns, all_ns] = script.trace().overview().idle_ns().unwrap();
    assert_eq!([idle_ns, all_ns], [179 * 5, 179 * 100 + 95].map(|time| time * MICROSECOND));
}

#[test]
fn a_sound_loop_gets_no_note() {
    let mut script = looped(50, |script, turn| script.allocate(1, turn << 30));
    script.launch(1000);
    script.allocate(1, 99 << 30);
    for _ in 0..200 {
        script.copy(2, [Memory::Pinned, Memory::Device], 4 * MIB, 80);
        script.launch(1000);
        script.wait(3);
        script.copy(4, [Memory::Device, Memory::Pinned], MIB, 20);
    }
    // A line whose first and last allocations stay is not growing.
    (51..=70).for_each(|turn| script.allocate(1, turn << 30));
    script.launch(1000);
    (1..=50).for_each(|turn| script.free(turn << 30));
    assert_eq!(notes(&script), []);
}

#[test]
fn the_peak_survives_more_changes_than_are_drawn() {
    let script = looped(20_000, |script, turn| {
        let addresses = (1..=if turn == 12_345 { 3 } else { 1 }).map(|number| number << 30);
        addresses.clone().for_each(|address| script.allocate(1, address));
        addresses.for_each(|address| script.free(address));
    });
    let trace = script.trace();
    let levels = &trace.overview().levels;
    let drawn = levels.within(trace.whole_stretch(), trace.duration_ns / 500);
    let totals: Vec<u64> = drawn.iter().map(|(_, level)| level.total_bytes).collect();
    assert_eq!(totals, [MIB, 3 * MIB, MIB]);
    // Zoomed in, every change is there: a turn takes 150 µs.
    assert_eq!(levels.within([150_001, 1_650_001], 3000).len(), 20);
    assert_eq!([trace.totals.peak_device_bytes, levels.peak.total_bytes], [3 * MIB; 2]);
}

#[test]
fn a_full_timeline_keeps_the_totals_and_says_what_it_left_out() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.records"), looped(1000, |script, _| script.launch(5)).file())
        .unwrap();
    let trace = trace::read_folder_within(folder.path(), 500).unwrap();
    assert_eq!(
        [trace.totals.launches, trace.lines[0].count, trace.events(), trace.totals.thinned],
        [1000, 1000, 500, 1500]
    );
    assert!(trace.notes[0].contains("cover the first 1.25 ms. 1,500 later events"), "{:?}", trace.notes);
}

#[test]
fn damaged_records_are_refused_or_read_and_never_panic() {
    let folder = tempfile::tempdir().unwrap();
    let file = wasteful().file();
    let refusal = |file: &[u8]| read(folder.path(), file).unwrap_err().to_string();
    assert!(refusal(&file[..9000]).contains("cut short"));
    assert!(refusal(b"some other file").contains("holds no records"));
    let mut random = fastrand::Rng::with_seed(15);
    let mut refused = 0;
    for _ in 0..150 {
        let mut damaged = file.clone();
        damaged[random.usize(HEADER_BYTES..HEADER_BYTES + 2000)] = random.u8(..);
        match read(folder.path(), &damaged) {
            Ok(trace) => drop(TraceReport::new(trace).snapshot().text()),
            Err(error) => refused += u32::from(error.to_string().contains("it is damaged")),
        }
    }
    assert!(refused > 30, "{refused}");
}

#[test]
fn rows_that_do_not_fit_their_allocation_are_dropped() {
    for (pitch, is_kept) in [(512, true), (1 << 40, false), (u64::MAX, false)] {
        let rows = Some([400, pitch, 24, 1]);
        let allocation = Allocation {
            memory: Memory::Device,
            address: 1 << 40,
            bytes: 512 * 24,
            rows,
            ..Allocation::default()
        };
        let mut script = Script::new();
        script.call(1, 100, Request::Allocate(allocation));
        assert_eq!(script.trace().blocks[0].rows.is_some(), is_kept, "{pitch}");
    }
}

#[test]
fn a_stored_trace_whose_parts_do_not_fit_is_refused() {
    type Spoil = fn(&mut Trace);
    let spoilers: [(&str, Spoil); 4] = [
        ("lines", |trace| trace.sites.truncate(1)),
        ("timeline", |trace| trace.actions.truncate(1)),
        ("timeline", |trace| trace.duration_ns = 5),
        ("findings", |trace| trace.findings[0].related.push((99, String::new()))),
    ];
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("damaged.loupe");
    for (part, spoil) in spoilers {
        let mut trace = wasteful().trace();
        spoil(&mut trace);
        std::fs::write(
            &file,
            Capture::new(vec![TraceReport::new(trace).snapshot()], Vec::new()).encode().unwrap(),
        )
        .unwrap();
        memloupe(&["show", file.to_str().unwrap()])
            .assert_refused(2, &format!("the trace is damaged in its {part}"));
    }
}
