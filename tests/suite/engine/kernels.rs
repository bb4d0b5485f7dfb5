//! Kernels that are launched with no `main`.

use memloupe::program::{Code, Coverage, KernelLaunch, ProgramSource};

use super::projects::project;
use super::{problem, simulate};

/// `arguments` are `NAME=VALUE`, between spaces.
fn launch(kernel: &str, arguments: &str) -> KernelLaunch {
    let pairs = arguments.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    KernelLaunch {
        kernel: kernel.to_owned(),
        grid: "1".to_owned(),
        block: "1".to_owned(),
        arguments: pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        ..KernelLaunch::default()
    }
}

fn launching(text: &str, launch: KernelLaunch) -> ProgramSource {
    ProgramSource { launch: Some(launch), ..ProgramSource::new(text) }
}

#[track_caller]
fn printed(source: ProgramSource) -> String {
    let run = simulate(source);
    assert!(
        run.coverage() == Coverage::Whole && run.findings.is_empty(),
        "{:?} {:?} {:?}",
        run.ending,
        run.findings,
        run.launcher
    );
    run.stdout
}

#[test]
fn kernels_are_listed_with_their_parameters_as_written() {
    let text = "namespace ops { namespace {
        template <typename T, int N = 4> __global__ void __launch_bounds__(256) scale(const T *__restrict__ x, T by) {}
        } }
        __global__ void declared(int);
        extern \"C\" { __global__ void rows(float a[], const int b[][8], float (*c)[2], unsigned, long long n = 1 << 4) {} }";
    let run = simulate(ProgramSource::new(text));
    let list = |index: usize| {
        let parameters =
            run.kernels[index].parameters.iter().map(|it| format!("{}: {}", it.name, it.type_name));
        parameters.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(list(0), "x: T *, by: T");
    assert_eq!(list(1), "a: float *, b: int (*)[8], c: float (*)[2], argument4: unsigned, n: long long");
    assert_eq!(
        run.problem().unwrap().message,
        "The program has no `main`. Its kernels are `ops::scale<T, N>`, `rows`."
    );
}

#[test]
fn arguments_reach_the_kernel() {
    let text = "struct P { int a; float b; };
        __global__ void k(const int *index, void *raw, float m[][2], P p, int n, double d = 0.5) {
            printf(\"%d %d %g %d %g %d %g\", index[n - 1], ((char *)raw)[2], m[1][1], p.a, p.b, n, d);
        }";
    let source = launching(text, launch("k", "index=n:i*i raw=3 m=2 p={1,2.5} n=4"));
    assert_eq!(printed(source), "9 0 0 1 2.5 4 0.5");
}

#[test]
fn a_template_takes_its_arguments_from_the_name() {
    let text = "namespace ops { template <class T, int N = 3> __global__ void k(T *x) { printf(\"%d %d\", (int)sizeof(*x), N); } }";
    assert_eq!(printed(launching(text, launch("k<double>", "x=1"))), "8 3");
    assert_eq!(printed(launching(text, launch("ops::k<unsigned char, 7>", "x=1"))), "1 7");
    assert!(
        problem(launching(text, launch("k", "x=1")))
            .message
            .contains("needs its `T`, as in `ops::k<float, 32>`")
    );
}

#[test]
fn the_shape_and_shared_memory_are_those_given() {
    let text =
        "__global__ void k() { extern __shared__ int s[]; s[threadIdx.y * 4 + threadIdx.x] = blockIdx.z; }";
    let with = |shared_bytes: &str| {
        let shape = KernelLaunch {
            grid: "1,2,3".into(),
            block: "4,2".into(),
            shared_bytes: shared_bytes.into(),
            ..launch("k", "")
        };
        simulate(launching(text, shape))
    };
    let shape = with("32").calls[0].launch.unwrap();
    assert_eq!([shape.grid, shape.block], [[1, 2, 3], [4, 2, 1]]);
    assert!(!with("32").has_errors() && !with("64k").has_errors());
    assert_eq!(with("28").findings[0].code, Code::OutOfBounds);
}

#[test]
fn a_kernel_is_launched_in_place_of_main_from_any_unit() {
    let files = [
        ("a.cu", "__global__ void first() { printf(\"first\"); }\nint main() { printf(\"main\"); }"),
        ("b.cu", "static __global__ void second() { printf(\"second\"); }"),
    ];
    for name in ["first", "second"] {
        assert_eq!(printed(ProgramSource { launch: Some(launch(name, "")), ..project(&files) }), name);
    }
}

#[test]
fn what_is_wrong_with_a_launch_is_named() {
    let text = "__global__ void k(float *x, int n) {}\n__global__ void table(float **rows) {}";
    for (kernel, arguments, words) in [
        ("q", "", "no kernel `q`. Its kernels are `k`, `table`."),
        ("k", "", "`k` needs a length for `x`, a value for `n`."),
        ("k", "x=1 m=1", "no parameter `m`. It has `x`, `n`."),
        ("k", "x=1 n=1.5", "cannot hold 1.5"),
        ("k", "x=1 n=3000000000", "cannot hold 3000000000"),
        ("k", "x=-4 n=1", "length of `x`"),
        ("k", "x=1 n=1);exit(0", "one C++ expression"),
        ("k<int>", "x=1 n=1", "takes 0 template arguments"),
        ("table", "rows=4", "points at pointers"),
    ] {
        let message = problem(launching(text, launch(kernel, arguments))).message;
        assert!(message.contains(words), "{kernel} {arguments}: {message}");
    }
    let flat = KernelLaunch { grid: String::new(), ..launch("k", "x=1 n=1") };
    assert!(problem(launching(text, flat)).message.contains("The grid must be"));
    assert_ne!(simulate(launching(text, launch("k", "x=1L<<40 n=1"))).coverage(), Coverage::Whole);
}

#[test]
fn a_kernel_runs_beside_the_host_code_of_a_pytorch_extension() {
    let text = r#"#include <torch/extension.h>
        #define CHECK_CUDA(x) TORCH_CHECK(x.device().is_cuda(), #x " must be a CUDA tensor")
        template <typename scalar_t>
        __global__ void square(const scalar_t *__restrict__ x, const long long *at, int8_t *flags, size_t size) {
            printf("%g %d", x[at[size - 1]] * x[2], flags[0]);
        }
        torch::Tensor square_cuda(const torch::Tensor &x) {
            CHECK_CUDA(x);
            auto out = torch::empty_like(x);
            AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "square", ([&] {
                square<scalar_t><<<1, 1>>>(x.data_ptr<scalar_t>(), nullptr, nullptr, x.numel());
            }));
            return out;
        }
        std::vector<torch::Tensor> both(at::Tensor x) { return {square_cuda(x), x}; }
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("square", &square_cuda, py::arg("x")); }
        TORCH_LIBRARY(ops, m) { m.def("square(Tensor x) -> Tensor"); }"#;
    assert!(simulate(ProgramSource::new(text)).awaits_launch());
    assert_eq!(printed(launching(text, launch("square<float>", "x=4:i at=size:3 flags=1 size=2"))), "6 0");
}
