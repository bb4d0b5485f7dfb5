//! What kernels ask of memory: the counts, and the notes on waste.

use memloupe::program::{AccessKind, Code, ProgramSource, Run, Severity};
use serde_json::{Value, json};

use super::{folder, has_finding, marks, programs_in, read, simulate, stripped};
use crate::support::command::memloupe;

fn launches_in_json(path: &std::path::Path) -> Vec<Value> {
    let document = memloupe(&["run", path.to_str().unwrap(), "--device", "sim", "--json"]).json();
    document["launches"].as_array().unwrap().clone()
}

#[test]
fn the_counts_equal_those_of_an_h200() {
    let launches = launches_in_json(&folder().join("access/patterns.cu"));
    let table = read(&folder().join("access/counters.tsv"));
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!((launches.len(), rows.len()), (18, 19));
    for (launch, row) in launches.iter().zip(&rows[1..]) {
        assert_eq!(launch["kernel"], row[0]);
        for (&name, &counted) in rows[0].iter().zip(row).skip(1) {
            let in_lines =
                launch["lines"].as_array().unwrap().iter().map(|line| line[name].as_u64().unwrap());
            assert_eq!(launch[name].to_string(), counted, "{} {name}", row[0]);
            assert_eq!(launch[name], in_lines.sum::<u64>(), "{} {name}", row[0]);
        }
    }
    let odd_lanes = &launches[7]["lines"][0];
    let rest =
        ["line", "global_bytes_used", "global_bytes_fetched", "idle_lanes"].map(|name| &odd_lanes[name]);
    assert_eq!(json!(rest), json!([11, 4096, 8192, 1024]));
}

/// One warp runs `body`.
fn one_warp(body: &str) -> Run {
    let run = simulate(ProgramSource::new(format!(
        "__constant__ float table[64]; __device__ float plain[64]; struct Big {{ int v[25]; }};
         __global__ void k(float *out, const float *in) {{ int t = threadIdx.x; float x = 0; {body} }}
         float *a, *b; cudaMalloc(&a, 1 << 16); cudaMalloc(&b, 1 << 16); cudaMemset(b, 0, 1 << 16);
         k<<<1, 32>>>(a, b);"
    )));
    assert!(!run.has_errors() && run.problem().is_none(), "{body}: {:?} {:?}", run.ending, run.findings);
    run
}

#[test]
fn each_kind_of_access_is_counted_once() {
    use AccessKind::{ConstantLoad, GlobalLoad, GlobalStore, SharedLoad};
    let shared = "__shared__ float s[1024];";
    // Requests, sectors or turns, bytes used, idle lanes.
    let cases = [
        ("x = table[3];", ConstantLoad, [1, 1, 4, 0]),
        ("x = table[t % 5];", ConstantLoad, [1, 5, 20, 0]),
        ("x = plain[t % 5];", GlobalLoad, [1, 1, 20, 0]),
        ("x = in[31 - t];", GlobalLoad, [1, 4, 128, 0]),
        ("x = in[t * 5 % 32];", GlobalLoad, [1, 4, 128, 0]),
        ("x = ((volatile float *)in)[t];", GlobalLoad, [1, 4, 128, 0]),
        ("for (int i = 0; i < 16; i++) x += in[t + i];", GlobalLoad, [16, 78, 2048, 0]),
        ("for (int i = 0; i < 300; i++) if (t <= i % 32) x += in[t];", GlobalLoad, [300, 736, 19_320, 4770]),
        ("if (t < 5) out[t] = 1; else out[t] = 2;", GlobalStore, [2, 5, 128, 32]),
        ("Big own = ((Big *)in)[t];", GlobalLoad, [25, 800, 3200, 0]),
        ("float own[4] = {}; x = own[t % 4];", GlobalLoad, [0; 4]),
        (&format!("{shared} x = s[t * 33 % 1024];"), SharedLoad, [1, 1, 128, 0]),
        (&format!("{shared} x = s[t % 4 * 32];"), SharedLoad, [1, 4, 16, 0]),
    ];
    for (body, kind, expected) in cases {
        let run = one_warp(body);
        let launch = run.calls.iter().find_map(|call| call.accesses.as_ref()).unwrap();
        let own = launch.iter().find(|accesses| accesses.kind == kind);
        let counts = own.map_or([0; 4], |own| [own.requests, own.units, own.used_bytes, own.idle_lanes]);
        assert_eq!(counts, expected, "{body}");
    }
}

#[test]
fn a_waste_is_one_note_whose_advice_ends_it() {
    let notes = |run: &Run| {
        assert!(!run.has_errors() && run.shortfall().is_none(), "{:?} {:?}", run.ending, run.findings);
        let is_waste = |code| matches!(code, Code::Uncoalesced | Code::BankConflict);
        run.findings.iter().filter(|finding| is_waste(finding.code)).cloned().collect::<Vec<_>>()
    };
    for (name, text) in programs_in("access/wastes.txt") {
        assert_eq!(notes(&simulate(stripped(&text, true))), [], "{name}");
        let Some(&mark) = marks(&text).first() else { continue };
        let run = simulate(stripped(&text, false));
        let [note] = &notes(&run)[..] else { panic!("{name}: {:?}", run.findings) };
        assert!(has_finding(&run, mark) && note.severity == Severity::Note, "{name}: {note:?}");
        let told = format!("{} {}", note.message, note.fix);
        for words in text.lines().filter_map(|line| line.strip_prefix("// says: ")) {
            assert!(told.contains(words), "{name}: {told}");
        }
    }
}
