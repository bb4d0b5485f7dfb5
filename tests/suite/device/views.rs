//! The hierarchy's and the memory test's pages in the window, with no card.

use memloupe::app::Startup;
use memloupe::backend::DeviceChoice;
use memloupe::labs::memtest::{Plant, PlantKind, Results};
use memloupe::report::device::MemtestReport;
use memloupe::report::{Content, Snapshot, Source, SourceKind};

use crate::pictures::legibility::{assert_none, faults_at_every_size};
use crate::support::command::memloupe;
use crate::support::window::Window;

#[test]
fn the_hierarchy_follows_its_controls() {
    let mut window = Window::on("Device");
    window.click("Memory hierarchy");
    assert_eq!(window.snapshot().source.kind, SourceKind::Recorded);
    assert!(window.heading().title.starts_with("An example from another machine. A miss in every cache"));
    assert!(window.shows("L1 cache: 1.0 s"));
    assert_none(&faults_at_every_size(&mut window));
    window.click("Cycles");
    assert!(window.heading().detail.contains("cycles from L2"));
    window.enter("Largest working set", "16 MiB");
    assert!(window.heading().detail.contains("Device memory: The working sets end at 16 MiB"));
}

#[test]
fn the_test_runs_only_when_asked_and_opens_each_wrong_word() {
    let mut window = Window::on("Device");
    window.click("Memory test");
    assert!(
        window.heading().title.starts_with("An example from another machine") && window.shows("ECC hides")
    );
    assert_none(&faults_at_every_size(&mut window));
    for name in ["A stuck bit", "One flipped bit", "Test the simulator"] {
        window.click(name);
    }
    assert_eq!(window.heading().title, "Planted, and found. 2 words of 16 MiB are wrong");
    assert_eq!(window.snapshot().source.kind, SourceKind::Simulated);
    assert_none(&faults_at_every_size(&mut window));
    let Content::Memtest(report) = window.snapshot().content else { panic!("another page is on screen") };
    for word in &report.results.words {
        window.click(&format!("{:#x}, {}", word.offset, word.bits_text()));
        assert!(window.shows(&format!("differs in {}. {}", word.bits_text(), word.explanation())));
    }
}

#[test]
fn the_simulator_is_tested_for_the_size_and_rounds_chosen() {
    let mut window = Window::on("Device");
    window.click("Memory test");
    window.enter("Size", "128 KiB");
    window.enter("Rounds", "3");
    window.click("Test the simulator");
    let Content::Memtest(report) = window.snapshot().content else { panic!("another page is on screen") };
    assert_eq!((report.results.bytes, report.results.rounds), (128 << 10, 3));
}

#[test]
fn a_stored_test_of_all_cards_shows_the_chosen_one() {
    let card =
        |index, plants: &[Plant]| Results { card_index: Some(index), ..super::memtest::simulated(plants) };
    let report = MemtestReport::of_all(vec![card(0, &[]), card(1, &[Plant::of(PlantKind::Flip)])]);
    let mut window = Window::on("Device");
    window.0.state_mut().restore(&Snapshot::new(Source::simulator(), report));
    window.settle();
    assert!(window.heading().title.starts_with("1 of 2 cards failed. Card 1: 1 word"));
    window.click("Card 0: pass");
    assert!(window.heading().title.starts_with("1 of 2 cards failed. Card 0: Every word"));
}

#[test]
fn a_stored_deep_check_fills_the_other_pages() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("deep.loupe");
    memloupe(&["check", "--recorded", "--deep", "--save", file.to_str().unwrap()]);
    let mut stored = memloupe::capture::Capture::open(&file).unwrap().results.remove(0);
    let Content::Device(report) = &mut stored.content else { panic!("it holds no check") };
    report.card.machine.card = "Another card".into();
    let mut window = Window::on("Device");
    window.0.state_mut().restore(&stored);
    for page in ["Memory hierarchy", "Memory test"] {
        window.click(page);
        assert_eq!(window.snapshot().source.device, "Another card");
    }
}

#[test]
#[ignore = "needs a card"]
fn on_a_card_both_pages_run_and_cancel_keeps_a_soak_test() {
    use egui_kittest::kittest::Queryable;
    let mut window =
        Window::open(Startup { target: crate::support::target(DeviceChoice::Card(0)), file: None });
    window.click("Device");
    window.click("Memory hierarchy");
    assert!(window.snapshot().source.kind == SourceKind::Live && window.shows("A miss in every cache"));
    assert_none(&faults_at_every_size(&mut window));
    window.click("Memory test");
    assert!(window.shows("Does every byte hold"));
    assert_none(&faults_at_every_size(&mut window));
    window.click("1 min");
    window.0.get_by_label("Test the memory").click_accesskit();
    window.wait_for("Round 2");
    window.click("Cancel");
    let heading = window.heading();
    assert!(heading.title.starts_with("Every word of") && heading.detail.starts_with("It was stopped early"));
}
