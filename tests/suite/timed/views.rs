//! The Transfers and Device tabs, which show the recordings when there is no card.

use egui_kittest::kittest::Queryable;
use memloupe::app::Startup;
use memloupe::backend::DeviceChoice;
use memloupe::labs::transfers::EXPERIMENTS;
use memloupe::report::transfers::TransfersReport;
use memloupe::report::{Content, SourceKind};

use crate::support::window::Window;

fn shown(window: &Window) -> TransfersReport {
    let Content::Transfers(report) = window.snapshot().content else { panic!("another view is on screen") };
    *report
}

fn transfers() -> Window {
    let mut window = Window::on("Transfers");
    window.wait_for("Pinned memory uploads");
    window
}

#[test]
fn the_sweep_follows_its_controls() {
    let mut window = transfers();
    assert_eq!(window.snapshot().source.kind, SourceKind::Recorded);
    window.enter("Largest size", "1 MiB");
    window.click("To GPU");
    let title = window.heading().title;
    assert!(title.starts_with("Pinned memory downloads") && title.ends_with("at 1 MiB"), "{title}");
    window.click("To host");
    assert_eq!(shown(&window).results.series.len(), 2, "the last direction stays ticked");
    window.click("Kernel");
    assert!(window.shows("cannot reach pageable"));
    window.click("Time");
    assert!(window.heading().stats[0].value.ends_with("µs"));
}

#[test]
fn every_picture_of_every_experiment_is_reached_by_clicks() {
    let (mut window, mut titles) = (transfers(), std::collections::HashSet::new());
    for experiment in EXPERIMENTS {
        window.click(experiment.title);
        for part in experiment.parts {
            if experiment.parts.len() > 1 {
                window.click(part.label);
            }
            assert_eq!(shown(&window).settings.part, part.name);
            titles.insert((window.heading().title, part.picks_streams));
        }
    }
    assert_eq!(titles.len(), EXPERIMENTS.iter().map(|experiment| experiment.parts.len()).sum::<usize>());
    window.click("Overlap with streams");
    window.click("Timeline");
    window.enter("Streams", "1");
    assert!(window.shows("On one stream nothing overlaps"));
}

#[test]
fn a_run_can_be_kept_as_an_overlay_and_removed() {
    let mut window = transfers();
    window.click("This run");
    window.click("Registered");
    assert_eq!(shown(&window).overlays[0].results.series.len(), 6);
    window.click("Remove Run 1");
    assert!(shown(&window).overlays.is_empty());
}

#[test]
fn a_restored_picture_stays_until_a_control_asks_for_more() {
    let mut window = transfers();
    let mut stored = window.snapshot();
    stored.source.device = "Another card".into();
    window.0.state_mut().restore(&stored);
    window.click("Time");
    assert_eq!(window.snapshot().source.device, "Another card");
    window.click("Both at once");
    assert_ne!(window.snapshot().source.device, "Another card");
}

#[test]
fn the_device_tab_has_verdicts_capabilities_and_a_search() {
    let mut window = Window::on("Device");
    window.wait_for("pass: Every byte arrived");
    assert_eq!(
        window.heading().title,
        "This machine was not checked. Here is an example from another machine"
    );
    window.click("Memory capabilities");
    assert!(window.heading().title.starts_with("Kernels on the example card"));
    assert!(window.shows("Managed memory: yes") && window.shows("Pitch alignment: 512 B"));
    window.0.get_by_label("Search attributes").focus();
    window.0.run_steps(2);
    window.0.event(egui::Event::Text("warp size".into()));
    window.settle();
    assert!(window.shows("1 of") && window.shows("WARP_SIZE: 32") && !window.shows("MAX_PITCH"));
}

#[test]
#[ignore = "needs a card"]
fn on_a_card_the_chart_fills_in_and_cancel_keeps_it() {
    let mut window =
        Window::open(Startup { target: crate::support::target(DeviceChoice::Card(0)), file: None });
    window.0.get_by_label("Transfers").click_accesskit();
    window.wait_for("Smallest copy");
    window.click("Cancel");
    let partial = shown(&window).results;
    assert!(
        !partial.complete
            && partial.points().count() > 0
            && window.snapshot().source.kind == SourceKind::Live
    );
    window.click("Measure again");
    assert!(shown(&window).results.complete);
    window.click("Device");
    assert!(window.shows("pass: Every byte arrived") && window.shows("Check again"));
}
