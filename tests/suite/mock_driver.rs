//! Drivers and machines other than the one at hand, met for real through a mock `libcuda` and NVML.
#![cfg(target_os = "linux")]

mod compilers;
mod every_card;
mod healthy;
mod records;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use memloupe::app::Startup;
use memloupe::backend::nvml::Monitor;
use memloupe::backend::{self, Backend, DeviceChoice};
use memloupe::labs::layout;
use memloupe::memory::size::TIB;
use memloupe::worker::Worker;

use crate::support::window::Window;
use crate::support::{libcuda, rerun, target};

const MOCK: &str = include_str!("../fixtures/mock_driver.rs");

/// The mock's settings, the card asked for, and what the answer must hold.
const STARTS: &[(&str, &str, &[&str])] = &[
    ("", "1", &["opened Mock"]),
    ("", "2", &["no card 2", "--device 0 to 1"]),
    ("cards=1", "4294967295", &["no card 4294967295", "has one"]),
    ("version=11040", "0", &["too old", "CUDA 11.4", "Update"]),
    ("version-status=34", "0", &["stub", "LD_LIBRARY_PATH"]),
    ("init=100", "0", &["finds no card", "nvidia-smi"]),
    ("cards=0", "0", &["finds no card"]),
    ("init=803", "0", &["different versions", "Reboot"]),
    ("init=802", "0", &["not ready", "fabricmanager"]),
    ("init=999", "0", &["could not start", "CUDA_ERROR_UNKNOWN", "reboot"]),
    ("init=12345", "0", &["could not start", "CUDA error 12345"]),
    ("init=919", "0", &["not ready", "fabricmanager"]),
    ("init=805", "0", &["Multi-Process Service", "cannot be reached"]),
    ("context=808", "0", &["Multi-Process Service", "no room for another client"]),
    ("context=102", "0", &["no licence"]),
    ("major=3", "0", &["compute capability 3.0", "--device sim"]),
    ("compute-mode=2", "0", &["Prohibited", "nvidia-smi -c"]),
    ("context=46", "1", &["Card 1 is busy", "exclusive", "--device"]),
    ("context=101 compute-mode=3", "0", &["Card 0 is busy", "exclusive"]),
    ("context=2", "0", &["Card 0 is busy", "memory"]),
    ("context=46", "auto", &["opened Simulator", "Card 0 is busy"]),
];

/// A folder of libraries, and the test that is run again with them.
struct Machine {
    folder: tempfile::TempDir,
    test: String,
}

impl Machine {
    fn bare(test: &str) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), test: format!("mock_driver::{test}") }
    }

    fn new(test: &str) -> Self {
        static WHOLE: OnceLock<Vec<u8>> = OnceLock::new();
        let machine = Self::bare(test);
        for name in ["libcuda.so.1", "libnvidia-ml.so.1"] {
            std::fs::write(machine.file(name), WHOLE.get_or_init(|| libcuda::build(MOCK, ""))).unwrap();
        }
        machine
    }

    fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    fn child(&self, settings: &str, case: &str) -> Command {
        let mut child = rerun::command(&self.test, case);
        child.env("LD_LIBRARY_PATH", self.folder.path()).env("MOCK_DRIVER", settings);
        child.env_remove("CUDA_VISIBLE_DEVICES").env_remove("CUDA_LAUNCH_BLOCKING");
        child
    }
}

#[track_caller]
fn expect(child: &mut Command, phrases: &[&str]) {
    let answer = rerun::answer_in(&child.output().unwrap());
    assert!(phrases.iter().all(|phrase| answer.contains(phrase)), "{phrases:?}: {answer}");
}

fn card() -> Box<dyn Backend> {
    backend::open(&DeviceChoice::Card(0)).unwrap().0
}

#[test]
fn each_failure_to_start_gets_its_cause_and_remedy() {
    const TEST: &str = "each_failure_to_start_gets_its_cause_and_remedy";
    if let Some(device) = rerun::asked_case() {
        let opened = backend::open(&device.parse().map_or(DeviceChoice::Auto, DeviceChoice::Card));
        return rerun::answer(&match opened {
            Ok((backend, None)) => format!("opened {}", backend.info().name),
            Ok((backend, Some(why))) => format!("opened {} {why}", backend.info().name),
            Err(why) => why.to_string(),
        });
    }
    if backend::list_cards() == Err(backend::Unavailable::NoDriver) {
        expect(&mut Machine::bare(TEST).child("", "0"), &["No NVIDIA driver", "Install"]);
    }
    let machine = Machine::new(TEST);
    // The toolkit's stub has this name, and must not hide the driver.
    std::fs::write(machine.file("libcuda.so"), libcuda::build(MOCK, "cuMemcpy3D_v2")).unwrap();
    for (settings, device, phrases) in STARTS {
        expect(&mut machine.child(settings, device), phrases);
    }
    let hidden = ["CUDA_VISIBLE_DEVICES is \"7\"", "Unset"];
    expect(machine.child("init=100", "0").env("CUDA_VISIBLE_DEVICES", "7"), &hidden);
    std::fs::rename(machine.file("libcuda.so"), machine.file("libcuda.so.1")).unwrap();
    expect(&mut machine.child("", "0"), &["lacks cuMemcpy3D_v2", "Reinstall"]);
}

#[test]
fn an_error_is_named_and_known_to_be_sticky_or_not() {
    if rerun::asked_case().is_some() {
        let mut card = card();
        let answer = card.alloc_device(64 * TIB).map(drop);
        return rerun::answer(&format!("{answer:?}, lost: {}", card.sticky_error().is_some()));
    }
    let machine = Machine::new("an_error_is_named_and_known_to_be_sticky_or_not");
    for (settings, expected) in [
        ("", "Ok(()), lost: false"),
        ("integrated=1", "Err(CUDA_ERROR_OUT_OF_MEMORY), lost: false"),
        ("alloc=2 synchronize=999", "Err(CUDA_ERROR_OUT_OF_MEMORY), lost: false"),
        ("alloc=226", "Err(CUDA_ERROR_CONTAINED), lost: true"),
        ("alloc=721", "Err(CUDA_ERROR_TENSOR_MEMORY_LEAK), lost: true"),
        ("alloc=999", "Err(CUDA_ERROR_UNKNOWN), lost: false"),
        ("alloc=999 synchronize=999", "Err(CUDA_ERROR_UNKNOWN), lost: true"),
        ("alloc=777", "Err(CUDA error 777), lost: false"),
        ("alloc=777 synchronize=777", "Err(CUDA error 777), lost: true"),
    ] {
        expect(&mut machine.child(settings, ""), &[expected]);
    }
}

#[test]
fn a_watchdog_is_not_blamed_on_the_layout() {
    if rerun::asked_case().is_some() {
        let run =
            layout::RunLayout(layout::Settings { pitch: layout::Pitch::Linear, ..layout::Settings::USUAL });
        let seen = memloupe::labs::run_alone(run, &mut layout::Bench::default(), card().as_mut());
        return rerun::answer(&seen.map_or_else(|why| why.to_string(), |seen| format!("{:?}", seen.fault)));
    }
    let machine = Machine::new("a_watchdog_is_not_blamed_on_the_layout");
    expect(&mut machine.child("synchronize=700", ""), &["Some(CUDA_ERROR_ILLEGAL_ADDRESS)"]);
    expect(&mut machine.child("synchronize=702", ""), &["ran past the display's watchdog"]);
}

#[test]
fn nvml_answers_only_what_it_can_know() {
    if rerun::asked_case().is_some() {
        let monitor = Monitor::open(card().info()).unwrap();
        let others = monitor.other_processes(0).map(|others| others.computing);
        return rerun::answer(&format!("{}, {others:?}", monitor.card_link().unwrap()));
    }
    let machine = Machine::new("nvml_answers_only_what_it_can_know");
    for (settings, expected) in [
        ("", "PCIe 4.0 ×16, Some(2)"),
        ("caller-draws=1", "None"),
        ("speed=6", "PCIe 6.0 ×16"),
        ("processes=0", "None"),
        ("mig=1", "None"),
        ("mps=1", "None"),
    ] {
        expect(&mut machine.child(settings, ""), &[expected]);
    }
}

#[test]
fn a_spare_worker_never_swaps_the_card_for_the_simulator() {
    if rerun::asked_case().is_some() {
        let worker = Worker::new(target(DeviceChoice::Auto));
        let info = worker.open().unwrap().info.clone();
        let spare = worker.spare().open().map_or_else(|why| why.to_string(), |it| it.info.name.clone());
        return rerun::answer(&format!("{}, exclusive: {}, spare: {spare}", info.name, info.exclusive));
    }
    let machine = Machine::new("a_spare_worker_never_swaps_the_card_for_the_simulator");
    let mut exclusive = machine.child("compute-mode=3", "");
    expect(
        exclusive.env("MOCK_CLAIM", machine.file("claim")),
        &["Mock, exclusive: true, spare: Card 0 is busy"],
    );
    // The mock refuses a process that still has this variable.
    let mut debugging = machine.child("compute-mode=3 mps=1", "");
    expect(debugging.env("CUDA_LAUNCH_BLOCKING", "1"), &["Mock, exclusive: false, spare: Mock"]);
}

#[test]
fn in_exclusive_mode_the_window_runs_a_hazard_in_its_only_worker() {
    if rerun::asked_case().is_some() {
        let mut window = Window::open(Startup { target: target(DeviceChoice::Auto), file: None });
        window.click("Pitch in bytes (correct)");
        window.click("Choose the pitch by hand");
        window.enter("Pitch", "401");
        let shown = window.snapshot();
        return rerun::answer(&format!(
            "{} {}",
            shown.source.device,
            shown.content.report().json()["pitch_bytes"]
        ));
    }
    let machine = Machine::new("in_exclusive_mode_the_window_runs_a_hazard_in_its_only_worker");
    expect(machine.child("compute-mode=3", "").env("MOCK_CLAIM", machine.file("claim")), &["Mock 401"]);
}
