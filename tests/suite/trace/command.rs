//! The program runs as it would have, and what it did is all there.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use memloupe::capture;
use serde_json::{Value, json};

use super::mock::{app, folder, line, trace, traced};
use crate::support::command::{command, memloupe, run};

fn line_of(document: &Value, number: u64) -> &Value {
    document["lines"].as_array().unwrap().iter().find(|line| line["line"] == number).unwrap()
}

#[test]
fn calls_are_counted_by_their_own_lines_with_the_cards_times() {
    let run = traced(&["--json"], "clean");
    assert_eq!((run.status, run.stderr.as_str()), (0, "first pixel 1.1\n"));
    let document = run.json();
    let totals = &document["totals"];
    let names = [
        "allocations",
        "copies",
        "launches",
        "bytes_to_device",
        "bytes_to_host",
        "peak_device_bytes",
        "dropped",
    ];
    assert_eq!(names.map(|name| &totals[name]), [1, 2, 1, 9600, 9600, 512 * 24, 0]);
    let upload = line_of(&document, line("upload"));
    assert_eq!(
        [&upload["direction"], &upload["memory"], &upload["file"]],
        ["to-device", "pageable", "program.rs"]
    );
    // The mock's card takes 100 ns for everything.
    assert_eq!(upload["gb_per_s"], 96.0);
    assert!(upload["source"].as_str().unwrap().starts_with("cudaMemcpy2D(pixels, pitch"));
    assert_eq!(line_of(&document, line("dense-kernel"))["name"], "fill");
    assert_eq!(line_of(&document, line("wait"))["kind"], "wait");
    assert_eq!(document["source"]["device"], "Mock");
}

#[test]
fn graphs_symbols_aliases_virtual_memory_and_failures_are_recorded() {
    let document = traced(&["--json"], "other-calls").json();
    let names =
        ["allocations", "launches", "graph_launches", "bytes_to_device", "peak_device_bytes", "failed_calls"];
    assert_eq!(names.map(|name| &document["totals"][name]), [3, 3, 3, 48, (2 << 20) + 64, 1]);
    let buffers = &document["buffers"];
    assert_eq!(buffers[0]["device_address"], buffers[0]["address"]);
    assert_eq!([&buffers[1]["memory"], &buffers[1]["address"]], ["virtual", "0x500000000000"]);
    assert_eq!(document["lines"][0]["name"], "cudaMalloc: cudaErrorMemoryAllocation");
    let findings = document["findings"].as_array().unwrap();
    assert!(matches!(&findings[..], [only] if only["code"] == "out-of-memory" && only["severity"] == "note"));
}

#[test]
fn starting_cuda_has_a_row_of_its_own() {
    let document = traced(&["--json"], "clean").json();
    let start = document["lines"].as_array().unwrap().iter().find(|line| line["kind"] == "start").unwrap();
    assert_eq!(start["line"], line("pitched"));
    // The mock sleeps that long.
    assert!(start["host_seconds"].as_f64() >= Some(0.02), "{start}");
}

#[test]
fn records_run_on_through_many_chunks_and_late_launches_keep_their_kernels_line() {
    let document = traced(&["--json"], "many").json();
    let launches = line_of(&document, line("many"));
    assert_eq!((&launches["count"], &launches["card_seconds"]), (&json!(30_000), &json!(0.003)));
}

#[test]
fn a_full_disk_drops_records_and_counts_them() {
    let limited = format!("ulimit -f 2048; exec {} many", app());
    let document = run(trace(&["--json"]).args(["sh", "-c", &limited]).env("CUDA_HOME", folder())).json();
    let totals = &document["totals"];
    assert_eq!(document["exit_status"], 0);
    assert!(totals["launches"].as_u64() < Some(30_000) && totals["dropped"].as_u64() > Some(0), "{totals}");
    let dropping = run(trace(&[]).args([&app(), "clean"]).env("MOCK_CUPTI", "drops"));
    assert!(dropping.stdout.contains("5 records found no room"), "{dropping:?}");
}

#[test]
fn the_program_keeps_its_streams_and_its_status() {
    let mut child = trace(&[])
        .args([&app(), "echo"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"typed\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(42), &b"ready\n"[..]));
    assert!(output.stdout.starts_with(b"first pixel 1.1\ntyped\n"));
}

#[test]
fn a_signal_to_memloupe_reaches_the_program_and_its_calls_are_kept() {
    for (signal, status) in [("-INT", 130), ("-TERM", 143)] {
        let mut command = Command::new("env");
        command.arg("--default-signal").arg(crate::support::binary()).args([
            "trace",
            "--json",
            "--",
            &app(),
            "echo",
        ]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _input = child.stdin.take();
        BufReader::new(child.stderr.as_mut().unwrap())
            .lines()
            .find(|line| line.as_ref().unwrap() == "ready")
            .unwrap()
            .unwrap();
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill {signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        let document: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &document["totals"]["copies"]), (Some(status), &json!(2)));
    }
}

#[test]
fn a_kill_loses_no_call() {
    let run = traced(&["--json"], "killed");
    let document = run.json();
    assert_eq!((run.status, &document["exit_status"]), (137, &json!(137)));
    assert_eq!([&document["totals"]["copies"], &document["totals"]["launches"]], [2, 1]);
}

#[test]
fn children_and_forks_are_one_trace() {
    let both = format!("RANK=1 WORLD_SIZE=2 {0} clean & RANK=0 WORLD_SIZE=2 {0} forks; wait", app());
    let mut command = trace(&["--json"]);
    let document = run(command.args(["sh", "-c", &both]).env("CUDA_HOME", folder())).json();
    let ranks: Vec<_> =
        document["processes"].as_array().unwrap().iter().map(|process| &process["rank"]).collect();
    assert_eq!(ranks, [0, 1]);
    assert_eq!(line_of(&document, line("upload"))["count"], 3);
}

#[test]
fn ranks_save_apart_and_open_together() {
    let saved = tempfile::tempdir().unwrap();
    let path = |name: &str| saved.path().join(name).display().to_string();
    for rank in ["0", "1"] {
        let mut command = trace(&["--save", &path("run.loupe")]);
        run(command
            .args([&app(), "clean"])
            .env("OMPI_COMM_WORLD_RANK", rank)
            .env("OMPI_COMM_WORLD_SIZE", "2"));
    }
    let [first, second] = ["run.rank0.loupe", "run.rank1.loupe"].map(path);
    let document = memloupe(&["show", &second, &first, "--json"]).json();
    assert_eq!((&document["totals"]["copies"], &document["processes"][1]["rank"]), (&json!(4), &json!(1)));
    memloupe(&["show", &first, &first]).assert_refused(2, "the same trace");
    let other = crate::support::fixture("captures/v1-waste.loupe");
    memloupe(&["show", &first, other.to_str().unwrap()]).assert_refused(2, "holds no trace");
}

#[test]
fn a_capture_has_no_argument_folder_environment_or_data_and_shows_the_same() {
    let saved = tempfile::tempdir().unwrap();
    let file = saved.path().join("run.loupe");
    let mut command = trace(&["--json", "--save", file.to_str().unwrap()]);
    let live = run(command.args([&app(), "clean", "secret-argument"]).env("TOKEN", "secret-value"));
    assert!(
        live.stderr.contains("lines of a traced program's source") && !live.stderr.contains("data"),
        "{live:?}"
    );
    let body = capture::unpack(std::fs::File::open(&file).unwrap()).unwrap();
    let body = String::from_utf8_lossy(&body);
    for private in ["secret", "mock-cuda", "fixtures", "fn main", "\u{7}\u{7}\u{7}\u{7}"] {
        assert!(!body.contains(private), "{private}");
    }
    assert_eq!(memloupe(&["show", file.to_str().unwrap(), "--json"]).json(), live.json());
}

#[test]
fn perfetto_gets_every_event_and_replaces_only_its_own_file() {
    let saved = tempfile::tempdir().unwrap();
    let file = saved.path().join("run.json");
    let path = file.to_str().unwrap();
    for _ in 0..2 {
        assert_eq!(traced(&["--perfetto", path], "clean").status, 0);
    }
    let document: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let named = |name: &str| {
        document["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == name).count()
    };
    // Each is on the host's lane and on the card's.
    assert_eq!(["cudaMemcpy2D", "fill", "image", "GPU memory"].map(named), [4, 2, 1, 2]);
    std::fs::write(&file, "{\"mine\": 1}").unwrap();
    let refused = traced(&["--perfetto", path], "clean");
    refused.assert_refused(2, "is not a timeline");
    assert_eq!(refused.stdout, "");
}

#[test]
fn without_cupti_the_program_still_runs_and_the_cause_is_named() {
    for (variable, value, words) in [
        ("MOCK_CUPTI", "taken", "Another profiler holds CUPTI"),
        ("MOCK_CUPTI", "confidential", "does not work under confidential computing"),
        ("MEMLOUPE_CUPTI", "/no/libcupti.so.13", "pip install nvidia-cuda-cupti"),
    ] {
        let ran = run(trace(&[]).args([&app(), "clean"]).env(variable, value));
        ran.assert_refused(3, "nothing was recorded");
        assert!(ran.stdout.starts_with("first pixel 1.1") && ran.stdout.contains(words), "{ran:?}");
    }
    let under_another = run(trace(&[])
        .args(["sh", "-c", "echo $CUDA_INJECTION64_PATH"])
        .env("CUDA_INJECTION64_PATH", "theirs.so"));
    under_another.assert_refused(3, "Another profiler");
    assert!(under_another.stdout.starts_with("theirs.so\n"));
}

#[test]
fn a_command_that_cannot_run_or_uses_no_card_says_so() {
    run(trace(&[]).arg("no-such-program")).assert_refused(2, "Cannot run `no-such-program`");
    run(trace(&["--device", "sim"]).arg("true")).assert_refused(2, "CUDA_VISIBLE_DEVICES");
    let ran = run(trace(&[]).arg("true"));
    assert!(ran.status == 0 && ran.stdout.starts_with("`true` did not use a card"), "{ran:?}");
    let with_no_card = run(trace(&[]).env("CUDA_VISIBLE_DEVICES", "").arg("true"));
    let refusal = run(command().env("CUDA_VISIBLE_DEVICES", "").args(["map", "--device", "0"])).stderr;
    assert!(with_no_card.stderr.contains(refusal.trim_start_matches("error: ")), "{with_no_card:?}");
}

#[test]
fn without_debug_information_a_place_is_its_function() {
    let ran = run(trace(&["--json"]).arg(folder().join("bin/unlined")).arg("double-free"));
    let document = ran.json();
    let finding = &document["findings"][0];
    assert!(finding["line"] == 0 && finding["file"].as_str().unwrap().contains("main"), "{finding}");
    let message = finding["message"].as_str().unwrap();
    assert!(message.contains("already released in ") && !message.contains("line ?"), "{message}");
    assert!(document["notes"][0].as_str().unwrap().contains("Build with -g"));
}

#[test]
fn kept_records_are_read_again_and_never_mixed() {
    let kept = tempfile::tempdir().unwrap();
    let path = kept.path().to_str().unwrap();
    let live = traced(&["--json", "--keep-records", path], "clean").json();
    assert_eq!(memloupe(&["trace", "--json", "--records", path]).json()["lines"], live["lines"]);
    traced(&["--keep-records", path], "clean").assert_refused(2, "another run");
}

#[test]
#[ignore = "needs python3; MEMLOUPE_PYTHONS lists others to try"]
fn python_gives_the_users_line_and_not_the_librarys() {
    let project = tempfile::tempdir().unwrap();
    let packages = project.path().join("site-packages");
    std::fs::create_dir(&packages).unwrap();
    let library = format!(
        "import ctypes\ncuda = ctypes.CDLL({:?})\ndef alloc(n):\n    cuda.cudaMalloc(ctypes.byref(ctypes.c_uint64()), ctypes.c_uint64(n))\n",
        folder().join("lib/libcuda.so.1").to_str().unwrap()
    );
    std::fs::write(packages.join("framework.py"), library).unwrap();
    let script = "import framework, threading\ndef step():\n    for _ in range(200):\n        framework.alloc(8)\nframework.alloc(64)\nthreading.Thread(target=step).start()\n";
    let pythons = std::env::var("MEMLOUPE_PYTHONS").unwrap_or("python3".to_owned());
    for (python, name) in
        pythons.split(' ').flat_map(|python| ["train.py", "größe-学.py"].map(|name| (python, name)))
    {
        std::fs::write(project.path().join(name), script).unwrap();
        let mut command = trace(&["--json"]);
        command
            .args([python, name])
            .current_dir(project.path())
            .env("PYTHONPATH", &packages)
            .env("CUDA_HOME", folder());
        let document = run(&mut command).json();
        let in_loop = line_of(&document, 4);
        assert_eq!([&in_loop["file"], &in_loop["source"]], [name, "framework.alloc(8)"], "{python}");
        assert_eq!([&in_loop["count"], &line_of(&document, 5)["bytes"]], [200, 64], "{python}");
    }
}
