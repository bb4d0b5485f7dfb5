//! Programs with a mistake get its code on its line, and correct ones print what an H100 printed.

use memloupe::backend::SimProfile;
use memloupe::backend::sim::Simulator;
use memloupe::program::{Code, ProgramSource, Severity};

use super::{
    folder, has_finding, marks, output, programs, programs_in, read, run_on, simulate, small_programs,
    stripped,
};

#[test]
fn each_case_gets_its_code_on_a_marked_line_and_no_other_error() {
    let cases = programs("cases");
    assert_eq!(cases.len(), 33);
    for path in cases {
        let text = read(&path);
        let (run, marks) = (simulate(stripped(&text, false)), marks(&text));
        let mut errors = run.findings.iter().filter(|finding| finding.severity == Severity::Error);
        assert!(marks.iter().any(|&mark| has_finding(&run, mark)), "{path:?}: {:#?}", run.findings);
        assert!(errors.all(|error| error.code == marks[0].1), "{path:?}: {:#?}", run.findings);
    }
}

#[test]
fn mended_and_correct_programs_print_what_an_h100_printed() {
    for path in programs("cases").into_iter().chain(programs("correct")) {
        let run = simulate(stripped(&read(&path), true));
        assert!(
            !run.has_errors() && run.problem().is_none(),
            "{path:?}: {:?} {:#?}",
            run.ending,
            run.findings
        );
        assert_eq!(run.stdout, read(&path.with_extension("out")), "{path:?}");
    }
}

#[test]
fn small_programs_get_exactly_the_errors_that_they_are_marked_with() {
    for (name, text) in small_programs() {
        let (run, marks) = (simulate(stripped(&text, false)), marks(&text));
        let is_marked = |code| marks.iter().any(|&(_, marked)| marked == code);
        let mut errors = run.findings.iter().filter(|finding| finding.severity == Severity::Error);
        assert_eq!(run.problem(), None, "{name}");
        assert!(marks.iter().all(|&mark| has_finding(&run, mark)), "{name}: {:#?}", run.findings);
        assert!(errors.all(|error| is_marked(error.code)), "{name}: {:#?}", run.findings);
    }
}

#[test]
fn a_mistake_is_one_error_and_its_mended_twin_has_none() {
    for (name, text) in programs_in("twins.txt") {
        let (mended, marks) = (simulate(stripped(&text, true)), marks(&text));
        assert!(!mended.has_errors() && mended.problem().is_none(), "{name}: {:#?}", mended.findings);
        if !marks.is_empty() {
            let run = simulate(stripped(&text, false));
            let errors = run.findings.iter().filter(|finding| finding.severity == Severity::Error);
            assert!(marks.iter().any(|&mark| has_finding(&run, mark)), "{name}: {:#?}", run.findings);
            assert_eq!(errors.count(), 1, "{name}: {:#?}", run.findings);
        }
    }
}

#[test]
fn every_code_has_a_program_and_a_row_in_the_manual() {
    let (manual, programs) = (
        read(&folder().join("../../docs/findings.md")),
        ["mistakes.txt", "access/wastes.txt"].map(|file| read(&folder().join(file))).concat(),
    );
    for code in Code::ALL {
        assert!(manual.contains(&format!("| `{}` |", code.name())), "{code:?}");
        // That one needs another card: see `the_simulated_card_decides_what_a_kernel_can_reach`.
        // The tests of `trace` have an example of each of theirs.
        let is_exempt = *code == Code::PageableAccess || Code::OF_TRACES.contains(code);
        assert!(is_exempt || programs.contains(&format!("// expect: {}\n", code.name())), "{code:?}");
    }
}

#[test]
fn a_million_bad_threads_are_one_finding() {
    let run = simulate(ProgramSource::new(
        "__global__ void k(char *v) { v[blockIdx.x * 256 + threadIdx.x] = 1; }
         char *v; cudaMalloc(&v, 256); k<<<41, 256>>>(v); cudaFree(v);",
    ));
    let [finding] = &run.findings[..] else { panic!("{:#?}", run.findings) };
    assert_eq!((finding.count, finding.bytes.unwrap().offset), (40 * 256, 256));
    assert_eq!(finding.thread.unwrap().block, [1, 0, 0]);
}

#[test]
fn many_notes_do_not_hide_an_error() {
    let note = "{ char *h = (char *)calloc(1, 4); cudaMemcpyAsync(d, h, 4, cudaMemcpyHostToDevice); }\n";
    let run =
        simulate(ProgramSource::new(format!("char *d; cudaMalloc(&d, 4);\n{} d[0] = 1;", note.repeat(120))));
    assert_eq!((run.findings[0].code, run.findings.len()), (Code::HostDerefDevice, 101));
}

#[test]
fn a_vectors_elements_go_by_its_name_while_it_lives() {
    let message = |text: &str| simulate(ProgramSource::new(text)).findings.remove(0).message;
    assert_eq!(
        message("std::vector<int> few(4); int *p = few.data(); p[4] = 1;"),
        "The host writes 4 B at offset 16 of `few`, which has 16 B."
    );
    assert_eq!(
        message("int *p; { std::vector<int> few(4); p = few.data(); } *p = 1;"),
        "The host writes 4 B of the storage of the container from line 1, which was released on line 1."
    );
}

#[test]
fn the_simulated_card_decides_what_a_kernel_can_reach() {
    let source = |pointer: &str| {
        ProgramSource::new(format!(
            "__global__ void k(int *v) {{ *v = 1; }}
             int *own = (int *)malloc(4), *locked = (int *)malloc(4), *alias;
             cudaHostRegister(locked, 4, cudaHostRegisterMapped); cudaHostGetDevicePointer(&alias, locked, 0);
             k<<<1, 1>>>({pointer});"
        ))
    };
    let split = SimProfile { registered_pairs_differ: true, ..SimProfile::default() };
    let open = SimProfile { kernels_reach_pageable: true, ..SimProfile::default() };
    let fails = |profile, pointer| run_on(&mut Simulator::new(profile), source(pointer)).has_errors();
    assert_eq!([fails(split, "alias"), fails(split, "locked"), fails(split, "own")], [false, true, true]);
    assert!(!fails(open, "own") && !fails(SimProfile::default(), "locked"));
    let notes = |pointer| run_on(&mut Simulator::new(open), source(pointer)).findings;
    let is_noted = |pointer| notes(pointer).iter().any(|note| note.code == Code::PageableAccess);
    assert!(is_noted("own") && !is_noted("alias"));
}

#[test]
fn timers_are_marked_as_not_measured() {
    let printed = output(
        "cudaEvent_t a, b; float ms; cudaEventCreate(&a); cudaEventCreate(&b); clock_t start = clock();
         auto begun = std::chrono::steady_clock::now();
         cudaEventRecord(a); cudaEventRecord(b); cudaEventSynchronize(b); cudaEventElapsedTime(&ms, a, b);
         printf(\"%.1f GB/s, %f s, \", 4 / ms, (double)(clock() - start) / CLOCKS_PER_SEC);
         std::cout << std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - begun).count();",
    );
    assert_eq!(printed, "(not measured) GB/s, (not measured) s, (not measured)");
}

#[test]
fn managed_memory_runs_and_says_where() {
    let run = simulate(ProgramSource::new(
        "__global__ void k(int *v) { *v += 2; }
         int *v; cudaMallocManaged(&v, 4); *v = 1; k<<<1, 1>>>(v); cudaDeviceSynchronize(); printf(\"%d\", *v); cudaFree(v);",
    ));
    assert_eq!((&*run.stdout, run.findings.len()), ("3", 0));
    assert!(run.notes[0].message.contains("simulator only"));
}

#[test]
fn a_flat_call_over_a_whole_pitched_buffer_is_given_its_2d_call() {
    for (call, fix) in [
        ("cudaMemcpy(h, d, 2400, cudaMemcpyDeviceToHost)", "(dst, 300, src, src_pitch, 300, 8, kind)"),
        (
            "cudaMemcpyAsync(d, h, 2400, cudaMemcpyHostToDevice)",
            "(dst, dst_pitch, src, 300, 300, 8, kind, stream)",
        ),
        ("cudaMemset(d, 0, 2400)", "cudaMemset2D(dst, dst_pitch, value, 300, 8)"),
        ("cudaMemset(d, 0, 1000)", "the 2D or 3D call"),
    ] {
        let text = format!(
            "int main() {{ char *d, h[2400] = {{}}; size_t pitch; cudaMallocPitch(&d, &pitch, 300, 8); {call}; }}"
        );
        let run = simulate(ProgramSource { text, ..ProgramSource::default() });
        let finding = run.findings.iter().find(|finding| finding.code == Code::PitchIgnored).unwrap();
        assert!(finding.fix.contains(fix), "{}", finding.fix);
    }
}
