//! Sentences that could mislead, held to what the run found.

use memloupe::capture::Capture;
use memloupe::report::SourceKind;

use crate::support::command::memloupe;
use crate::support::programs::simulated;

#[test]
fn a_pitch_is_said_to_help_a_warp_only_when_it_does() {
    for (shape, words) in [
        ("", "would fetch only 128 B"),
        ("--block 1x32", "changes nothing for this warp: it still fetches 768 B. A wider block"),
        ("--width 104", "changes nothing for this warp: it still fetches 128 B"),
        ("--width 3 --block 4x8", "is worse for this warp: it then fetches 256 B"),
    ] {
        let text = simulated(&format!("pitch --linear --colour warp {shape}")).stdout;
        assert!(text.contains(words), "{shape}: {text}");
        let pitched = simulated(&format!("pitch --colour warp --json {shape}")).json();
        assert!(words.contains(&format!(" {} B", pitched["warp"]["fetched_bytes"])), "{shape}: {pitched}");
    }
    let narrow = simulated("pitch --colour warp --block 1x32").stdout;
    assert!(
        narrow.contains("the pitch is not the cause") && !narrow.contains("what pitch is for"),
        "{narrow}"
    );
}

#[test]
fn the_case_for_a_pitch_quotes_the_recording() {
    let recorded = memloupe(&["bench", "stride", "--recorded", "--json"]).json();
    let text = simulated("pitch --linear --kernel flat --colour warp").stdout;
    assert!(text.contains(recorded["machine"]["card"].as_str().unwrap()), "{text}");
    assert!(text.contains("reading unaligned rows is about as fast as reading aligned ones"), "{text}");
}

#[test]
fn an_eighth_is_not_rounded_two_ways() {
    let text = memloupe(&["bench", "stride", "--recorded"]).stdout;
    assert!(text.contains("leaves 12.5 % of the bandwidth; counting sectors predicts 12.5 %"), "{text}");
}

#[test]
fn a_buffer_that_costs_nothing_says_why() {
    let text = simulated("map --kind pinned,device --flags none --size 1M --size 1M").stdout;
    let costs = ["none: lies in host RAM", "none: lies in host RAM", "2 MiB", "0 B: fits a block in use"];
    let rows = text.lines().skip_while(|line| !line.contains("GPU cost")).skip(1);
    assert_eq!(rows.zip(costs).filter(|(row, cost)| row.ends_with(cost)).count(), costs.len(), "{text}");
}

#[test]
fn a_stored_simulation_is_not_marked_as_a_recording() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scene.loupe");
    let path = file.to_str().unwrap();
    memloupe(&["pitch", "--device", "sim,pitch=64", "--add-scene", path]);
    memloupe(&["bench", "--recorded", "--add-scene", path]);
    let marks: Vec<_> = Capture::open(&file).unwrap().snapshots().map(|it| it.source.mark()).collect();
    assert_eq!(marks, [SourceKind::Simulated, SourceKind::Recorded]);
    let text = memloupe(&["show", path, "--scene", "1"]).stdout;
    assert!(text.contains("Simulated · no real card (64 B pitch") && !text.contains("Recorded"), "{text}");
}

#[test]
fn lines_that_never_cross_have_no_crossover() {
    let crossover = |percent| {
        let text = memloupe(&["bench", "zero-copy", "--recorded", "--read-percent", percent]).stdout;
        text.lines().find_map(|line| line.trim().strip_prefix("Crossover")).unwrap().trim().to_owned()
    };
    assert!(crossover("25").ends_with("passes"));
    assert_eq!(crossover("100"), "none");
}
