//! Which place a trace gives to a call, and which stretch it opens on.

use memloupe::trace::Kind;
use memloupe::trace::format::{Allocation, Card, Memory, PythonLine, Record, Request, Stack};

use super::script::{MIB, MICROSECOND, Script, looped};

/// Each as its line, its count and whether other lines launch it too.
fn launches(script: &Script) -> Vec<(u32, u64, bool)> {
    let trace = script.trace();
    let lines = trace.lines.iter().filter(|line| line.kind == Kind::Launch);
    lines.map(|line| (trace.sites[line.site].line, line.count, line.is_also_elsewhere)).collect()
}

#[test]
fn a_kernel_has_a_row_for_each_line_until_some_launch_has_no_line() {
    let mut script = looped(4, |script, turn| script.launch_at(if turn == 1 { 2 } else { 1 }, 10));
    assert_eq!(launches(&script), [(1, 3, false), (2, 1, false)]);
    script.launch_at(0, 10);
    assert_eq!(launches(&script), [(1, 5, true)]);
}

#[test]
fn a_thread_that_runs_only_a_package_is_known_by_that_package() {
    let mut script = Script::new();
    let file = "/venv/lib/python3.12/site-packages/torch/utils/pin_memory.py".to_owned();
    script
        .records
        .push(Record::Stack(Stack { native: Vec::new(), python: Some(PythonLine { file, line: 57 }) }));
    script.allocate(10, 1 << 40);
    let trace = script.trace();
    let site = &trace.sites[trace.lines[0].site];
    assert_eq!((site.file.as_str(), site.line), ("torch's pin_memory.py:57", 0));
}

#[test]
fn the_timeline_opens_after_a_long_set_up() {
    let mut script = Script::new();
    script.allocate(1, 1 << 40);
    script.now += 1_000_000 * MICROSECOND;
    let work_starts = script.now;
    (0..100).for_each(|_| script.launch(5));
    let [from, to] = script.trace().overview().focus;
    assert!((work_starts - 100 * MICROSECOND..=work_starts).contains(&from) && to >= script.now);
}

#[test]
fn a_shortage_is_judged_by_its_own_card() {
    let mut script = Script::new();
    for (ordinal, total_bytes) in [(0, 80 << 30), (1, 8 * MIB)] {
        let uuid = [ordinal.into(), 0];
        script.records.push(Record::Card(Card { ordinal, uuid, total_bytes, ..Card::default() }));
    }
    let on_card = |card, address, bytes| {
        Request::Allocate(Allocation {
            memory: Memory::Device,
            address,
            bytes,
            card,
            ..Allocation::default()
        })
    };
    script.call(1, 10, on_card(0, 1 << 40, 100 * MIB));
    script.call(2, 10, on_card(1, 2 << 40, 6 * MIB));
    script.call(3, 10, on_card(1, 0, 4 * MIB));
    script.fail(2);
    let trace = script.trace();
    let shortage = &trace.findings[0];
    assert_eq!(
        shortage.message,
        "There was no room for 4 MiB. This process held 6 MiB, and the card has 8 MiB."
    );
    assert_eq!(shortage.related.iter().map(|(site, _)| trace.sites[*site].line).collect::<Vec<_>>(), [2]);
    assert_eq!(trace.cards.len(), 2);
}
