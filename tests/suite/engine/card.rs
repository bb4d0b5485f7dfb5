//! Lockstep with a real card. Each program gets a process of its own, since some spoil their context.

use std::path::Path;
use std::process::Command;

use memloupe::backend::sim::Simulator;
use memloupe::backend::{Backend, DeviceInfo, nvrtc};
use memloupe::language::{self, Project, ProjectFile};
use serde_json::Value;

use super::{marks, programs, read};
use crate::support::{binary, command};

fn on_card(path: &Path, define: &str) -> Value {
    command::run(Command::new(binary()).arg("run").arg(path).args(["--device", "0", "--json", define])).json()
}

#[test]
#[ignore = "needs a card and NVRTC"]
fn every_case_runs_on_the_card_and_the_mended_ones_agree_with_it() {
    // Managed memory runs on the simulator only.
    for path in programs("cases").into_iter().filter(|path| !read(path).contains("cudaMallocManaged")) {
        let (buggy, mended) = (on_card(&path, "-DFIXED=0"), on_card(&path, "-DFIXED=1"));
        assert_eq!(buggy["findings"][0]["code"], marks(&read(&path))[0].1.name(), "{path:?}");
        assert_eq!(
            (&buggy["source"]["kind"], &mended["gpu_agrees"]),
            (&"live".into(), &true.into()),
            "{path:?}: {mended}"
        );
        assert_eq!(mended["stdout"], read(&path.with_extension("out")), "{path:?}");
    }
}

#[test]
#[ignore = "needs NVRTC 13, with CUDA's headers"]
fn nvrtc_compiles_the_device_code_of_every_program() {
    let card = DeviceInfo {
        compute_capability: [9, 0],
        driver_cuda_version: 13_000,
        ..Simulator::default().info().clone()
    };
    let mut refusals = Vec::new();
    for path in ["cases", "correct", "cuda", "lockstep"].into_iter().flat_map(programs) {
        let text = read(&path);
        let files = vec![ProjectFile { name: "program.cu", text: &text, is_unit: true }];
        let defines = &[("FIXED".to_owned(), "1".to_owned())];
        let source = language::compile(&Project { files, defines, ..Project::default() })
            .program
            .unwrap()
            .device_source;
        if let Err(error) = nvrtc::compile(&source.text, &source.names(), &card) {
            refusals.push(format!("{}: {error}", path.display()));
        }
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
}

#[test]
#[ignore = "needs a card and NVRTC, with CUDA's headers"]
fn textures_classes_lambdas_halves_and_groups_agree_with_the_card() {
    for path in programs("cuda").into_iter().filter(|path| !path.ends_with("texture-rules.cu")) {
        let run = on_card(&path, "-DFIXED=1");
        assert_eq!(run["gpu_agrees"], true, "{path:?}: {run}");
        assert_eq!(
            run["comparison"]["kernels_launched"],
            run["launches"].as_array().unwrap().len(),
            "{path:?}"
        );
        assert_eq!(run["stdout"], read(&path.with_extension("out")), "{path:?}");
    }
}

#[test]
#[ignore = "needs a card and NVRTC"]
fn what_kernels_print_appears_once() {
    let path = super::folder().join("correct/kernels.cu");
    let run = on_card(&path, "-DFIXED=1");
    assert_eq!(
        (&run["stdout"], &run["gpu_agrees"]),
        (&read(&path.with_extension("out")).into(), &true.into()),
        "{run}"
    );
}

#[test]
#[ignore = "needs a card and NVRTC"]
fn rounding_and_order_are_allowed_for_and_a_real_difference_is_not() {
    for agreement in ["rounding", "order", "different"] {
        let run = on_card(&super::folder().join(format!("lockstep/{agreement}.cu")), "-DFIXED=0");
        assert_eq!(run["comparison"]["agreement"], agreement, "{run}");
    }
}

#[test]
#[ignore = "needs a card and NVRTC, and faults the card"]
fn a_kernel_that_is_predicted_to_fault_is_launched_only_when_asked() {
    let path = super::folder().join("cases/word-loads-from-odd-column.cu");
    let predicted = on_card(&path, "-DFIXED=0");
    let tried = on_card(&path, "--try-faults");
    let launches = |run: &Value| run["comparison"]["kernels_launched"].as_u64().unwrap();
    assert_eq!((&predicted["kernel_held_back"], &tried["kernel_held_back"]), (&true.into(), &false.into()));
    assert_eq!(launches(&tried), launches(&predicted) + 1);
    assert_eq!((&tried["stdout"], &tried["gpu_agrees"]), (&predicted["stdout"], &true.into()));
}
