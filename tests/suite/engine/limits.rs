//! Programs that would never end, or never stop growing, meet a limit that names itself.

use memloupe::backend::sim::Simulator;
use memloupe::labs::{Caller, Job, LabError, Registry};
use memloupe::program::{Coverage, ProgramSource, RunProgram};

use super::{output, problem};

#[test]
fn each_way_of_running_away_meets_a_limit() {
    let doubling: Vec<_> = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let variables = (0..2000).fold(String::new(), |text, n| text + &format!("int v{n};"));
    let runaways = [
        "for (;;);".to_owned(),
        "again: goto again;".to_owned(),
        "__global__ void k() { while (true) __syncthreads(); } k<<<1, 64>>>();".to_owned(),
        "for (;;) cudaDeviceSynchronize();".to_owned(),
        "for (;;) printf(\"%4000d\", 1);".to_owned(),
        "__device__ int f(int n) { return f(n + 1); } __global__ void k() { f(0); } k<<<1, 1>>>();"
            .to_owned(),
        "template <int N> int f() { return f<N + 1>(); } f<0>();".to_owned(),
        "template <class T> struct S { S<T *> inner; }; S<int> s;".to_owned(),
        "constexpr int f(int n) { return f(n + 1); } int a[f(0)];".to_owned(),
        format!("#define M0 ;\n{}M39", doubling.concat()),
        format!("int x = {}1{};", "(".repeat(5000), ")".repeat(5000)),
        format!("int x = 1{};", " + 1".repeat(5000)),
        format!("int main() {}{}", "{".repeat(5000), "}".repeat(5000)),
        "for (int i = 0; i < 100000; i++) { char *p = (char *)malloc(1ul << 30); p[(1 << 30) - 1] = 1; }"
            .to_owned(),
        format!(
            "__device__ void f(int n) {{ if (n) f(n - 1); __syncthreads(); {variables} }} __global__ void k() {{ f(900); }} k<<<1, 1024>>>();"
        ),
        "static char huge[1ul << 50];".to_owned(),
        "static char rows[][1ul << 39] = {[4000000000] = {0}};".to_owned(),
        format!("constexpr int f(int n) {{ return f(n + 1){}; }} int a[f(0)];", " + 1".repeat(1900)),
        "template <class T> struct S; template <class T = S<>> struct S {}; S<> s;".to_owned(),
        "struct S { int size = sizeof(S{}); }; S s;".to_owned(),
        (1..400).fold("int p0;".to_owned(), |text, n| text + &format!(" auto p{n} = &p{};", n - 1)),
        format!(
            "void f(const char * = \"{}\") {{}} int main() {{ {} }}",
            "x".repeat(1 << 16),
            "f();".repeat(1000)
        ),
        " ".repeat(3 << 20),
    ];
    for text in runaways {
        let found = problem(ProgramSource { max_steps: Some(1_000_000), ..ProgramSource::new(&text) });
        assert!(found.message.contains("limit"), "{}: {found}", &text[..text.len().min(80)]);
    }
}

#[test]
fn a_chain_of_nearly_the_most_operands_prints_them_in_order() {
    let chain = r#" << n++ << ' ' << 0.5 << "," << word"#.repeat(320);
    let text = format!(r#"int main() {{ int n = 0; std::string word = "x"; std::cout{chain}; }}"#);
    assert_eq!(output(&text), (0..320).map(|n| format!("{n} 0.5,x")).collect::<Vec<_>>().concat());
}

#[test]
fn the_largest_grid_is_sampled() {
    let text = "__global__ void k() {} k<<<dim3(2000000000, 60000, 60000), 1024>>>();";
    let run = super::simulate(ProgramSource { max_steps: Some(1_000_000), ..ProgramSource::new(text) });
    assert_eq!(run.coverage(), Coverage::Partial);
}

#[test]
fn only_a_loop_that_cannot_end_is_stopped_before_the_limit() {
    let source = |text: &str| ProgramSource { max_steps: Some(2_000_000), ..ProgramSource::new(text) };
    let stuck = super::simulate(source("int i = 0, n = 5, sum = 0;\nwhile (i < n) {\n    sum += i;\n}"));
    assert!(
        stuck.problem().is_some_and(|found| found.line.number == 2) && stuck.timeline.count < 200_000,
        "{:?}",
        stuck.ending
    );
    let ending = [
        "int once = 0; do { for (int i = 0; i < 100000; i++); } while (once);",
        "for (int i = 0;; i++) if (i == 100000) exit(0);",
        "for (int i = 0;; i++) if (i == 100000) break;",
        "int go = 1, *flag = &go; for (int i = 0; go; i++) *flag = i < 100000;",
    ];
    for text in ending {
        assert_eq!(super::simulate(source(text)).problem(), None, "{text}");
    }
}

#[test]
fn huge_allocations_fail_or_cost_nothing_and_the_program_goes_on() {
    let printed = output(
        "char *v, last; printf(\"%s \", cudaGetErrorName(cudaMalloc(&v, 100ul << 30)));
         printf(\"%d \", malloc(1ul << 45) == NULL);
         cudaMalloc(&v, 6ul << 30); cudaMemset(v + (5ul << 30), 7, 1ul << 30);
         cudaMemcpy(&last, v + (6ul << 30) - 1, 1, cudaMemcpyDeviceToHost); printf(\"%d\", last);",
    );
    assert_eq!(printed, "cudaErrorMemoryAllocation 1 7");
}

#[test]
fn an_endless_run_can_be_cancelled_and_frees_what_it_held() {
    struct Impatient(u32);
    impl Caller for Impatient {
        fn progress(&mut self, _: Vec<u8>) {}
        fn is_cancelled(&mut self) -> bool {
            self.0 += 1;
            self.0 > 4
        }
    }
    let mut jobs = Registry::of(&[memloupe::program::register]);
    for endless in ["for (;;);", "k<<<1, 1>>>();"] {
        let text = format!("__global__ void k() {{ for (;;); }} char *v; cudaMalloc(&v, 1 << 24); {endless}");
        let (job, mut backend) = (
            rmp_serde::to_vec_named(&RunProgram::new(ProgramSource::new(text))).unwrap(),
            Simulator::default(),
        );
        let free = |backend: &mut dyn memloupe::backend::Backend| backend.free_bytes().unwrap();
        let before = free(&mut backend);
        assert_eq!(
            jobs.run(RunProgram::NAME, &job, &mut backend, &mut Impatient(0)),
            Err(LabError::Cancelled)
        );
        assert_eq!(free(&mut backend), before);
    }
}
