//! Each way in which a driver can fail to start, met for real through a mock `libcuda`.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use memloupe::backend::{self, DeviceChoice};

use crate::support::rerun;

const MOCK: &str = include_str!("../fixtures/mock_driver.rs");
const ENTRY_POINTS: &str = include_str!("../../src/backend/cuda/raw.rs");

/// The mock's settings, the card asked for, and what the answer must hold.
const CASES: &[(&str, &str, &[&str])] = &[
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
    ("major=3", "0", &["compute capability 3.0", "--device sim"]),
    ("compute-mode=2", "0", &["Prohibited", "nvidia-smi -c"]),
    ("context=46", "1", &["Card 1 is busy", "exclusive", "--device"]),
    ("context=2", "0", &["Card 0 is busy", "memory"]),
    ("context=46", "auto", &["opened Simulator", "Card 0 is busy"]),
];

/// Builds the mock with every entry point that the backend names, but for `without`.
fn build_mock(folder: &Path, without: &str) {
    let (_, list) = ENTRY_POINTS.split_once("\nentry_points! {").unwrap();
    let names = list.split_once('}').unwrap().0.split_whitespace();
    let names = names.filter(|&name| name != without && !MOCK.contains(&format!("fn {name}(")));
    let stubs: Vec<_> =
        names.map(|name| format!("#[unsafe(no_mangle)] extern \"C\" fn {name}() -> c_int {{ 0 }}")).collect();
    std::fs::write(folder.join("cuda.rs"), [MOCK, &stubs.join("\n")].concat()).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .args(["--edition=2024", "--crate-type=cdylib", "--out-dir"])
        .arg(folder)
        .arg(folder.join("cuda.rs"));
    assert!(rustc.status().unwrap().success());
}

fn open(device: &str) -> String {
    match backend::open(&device.parse().map_or(DeviceChoice::Auto, DeviceChoice::Card)) {
        Ok((backend, why)) => {
            format!("opened {} {}", backend.info().name, why.map_or(String::new(), |why| why.to_string()))
        }
        Err(why) => why.to_string(),
    }
}

#[test]
fn each_failure_gets_its_cause_and_remedy() {
    if let Some(device) = rerun::asked_case() {
        return rerun::answer(&open(&device));
    }
    let folder = tempfile::tempdir().unwrap();
    let expect = |variable: Option<(&str, &str)>, settings: &str, device: &str, phrases: &[&str]| {
        let mut child = rerun::command("driver_start::each_failure_gets_its_cause_and_remedy", device);
        child
            .env("LD_LIBRARY_PATH", folder.path())
            .env("MOCK_DRIVER", settings)
            .env_remove("CUDA_VISIBLE_DEVICES");
        let answer = rerun::answer_in(&child.envs(variable).output().unwrap());
        assert!(phrases.iter().all(|phrase| answer.contains(phrase)), "{settings}: {answer}");
    };
    if backend::list_cards() == Err(backend::Unavailable::NoDriver) {
        expect(None, "", "0", &["No NVIDIA driver", "Install"]);
    }
    build_mock(folder.path(), "");
    for (settings, device, phrases) in CASES {
        expect(None, settings, device, phrases);
    }
    expect(Some(("CUDA_VISIBLE_DEVICES", "7")), "init=100", "0", &["CUDA_VISIBLE_DEVICES is \"7\"", "Unset"]);
    build_mock(folder.path(), "cuMemcpy3D_v2");
    expect(None, "", "0", &["lacks cuMemcpy3D_v2", "Reinstall"]);
}
