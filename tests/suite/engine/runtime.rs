//! The runtime API answers, and waits, as NVIDIA's does.

use memloupe::program::{Code, ProgramSource};

use super::{folder, problem, read, simulate};

#[test]
fn calls_at_the_edges_answer_as_on_an_h100() {
    let text = read(&folder().join("runtime.cu"));
    let part = |part: u32| {
        simulate(ProgramSource { arguments: vec![part.to_string()], ..ProgramSource::new(&text) }).stdout
    };
    let (printed, wanted) = ((0..7).map(part).collect::<String>(), read(&folder().join("runtime.out")));
    let different: Vec<_> =
        printed.lines().zip(wanted.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert_eq!((different, printed.lines().count()), (Vec::new(), wanted.lines().count()));
}

/// Whether each call waited for a running kernel on an H100.
#[test]
fn only_the_calls_that_wait_make_a_kernels_result_safe_to_read() {
    let calls = [
        ("cudaFree(device)", true),
        ("cudaFree(pooled)", false),
        ("cudaFree(0)", false),
        ("cudaMalloc(&device, 4)", false),
        ("cudaMemcpyAsync(pinned + 1, pinned + 2, 4, cudaMemcpyHostToHost)", true),
        ("cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost)", true),
        ("cudaMemcpyAsync(device, host, 4, cudaMemcpyHostToDevice)", false),
        ("cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice)", true),
        ("cudaMemcpy(device, pooled, 4, cudaMemcpyDeviceToDevice)", false),
        ("cudaMemcpy(host, device, 0, cudaMemcpyDeviceToHost)", false),
        ("cudaMemset(pinned + 1, 0, 4)", true),
        ("cudaMemset(device, 0, 4)", false),
    ];
    for (call, waits) in calls {
        let run = simulate(ProgramSource::new(format!(
            "__global__ void k(int *out) {{ *out = 1; }}
             int host[1] = {{}}, *pinned, *device, *pooled;
             cudaMallocHost(&pinned, 12); cudaMalloc(&device, 4); cudaMallocAsync(&pooled, 4, 0);
             k<<<1, 1>>>(pinned); {call}; printf(\"%d\", *pinned);"
        )));
        assert_eq!(run.findings.iter().all(|finding| finding.code != Code::MissingSync), waits, "{call}");
    }
}

#[test]
fn a_wait_in_the_default_stream_orders_the_blocking_streams() {
    let run = simulate(ProgramSource::new(
        "cudaStream_t a, b; cudaEvent_t never; char *v;
         cudaStreamCreate(&a); cudaStreamCreate(&b); cudaEventCreate(&never); cudaMalloc(&v, 1);
         cudaMemsetAsync(v, 0, 1, a); cudaStreamWaitEvent(0, never); cudaMemsetAsync(v, 0, 1, b);",
    ));
    assert!(run.problem().is_none() && !run.has_errors(), "{:?}", run.findings);
}

#[test]
fn what_a_card_or_nvcc_would_refuse_is_said() {
    let run = simulate(ProgramSource::new(
        "cudaEvent_t e; float time; char *v; cudaEventCreate(&e); cudaEventRecord(e); cudaEventElapsedTime(&time, e, e);
         printf(\"%d %d\", cudaMallocManaged(&v, 0), cudaMallocManaged(&v, 4, 0));",
    ));
    assert!(run.notes.iter().any(|note| note.message.contains("cudaErrorNotReady")));
    assert_eq!(run.stdout, "1 1");
    let large = "__device__ void f() { __shared__ char s[49153]; s[0] = 0; } __global__ void k() { f(); } k<<<1, 1>>>();";
    assert!(problem(ProgramSource::new(large)).message.contains("`__shared__` variables"));
}

#[test]
fn a_volume_is_copied_in_a_stream() {
    let run = simulate(ProgramSource::new(
        "cudaExtent size = make_cudaExtent(4, 2, 2); cudaPitchedPtr volume; cudaMalloc3D(&volume, size);
         cudaStream_t stream; cudaStreamCreate(&stream); char host[16];
         cudaMemset3DAsync(volume, 7, size, stream);
         cudaMemcpy3DParms copy = {}; copy.srcPtr = volume; copy.dstPtr = make_cudaPitchedPtr(host, 4, 4, 2);
         copy.extent = size; copy.kind = cudaMemcpyDeviceToHost;
         cudaMemcpy3DAsync(&copy, stream); cudaStreamSynchronize(stream);
         printf(\"%d %d\", host[15], (int)__alignof(int));",
    ));
    assert!(run.problem().is_none() && !run.has_errors(), "{:?} {:?}", run.problem(), run.findings);
    assert_eq!(run.stdout, "7 4");
}
