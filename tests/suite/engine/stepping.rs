//! Any moment of a run can be reached again, in any order.

use memloupe::backend::sim::Simulator;
use memloupe::labs::{Job, run_alone};
use memloupe::program::{
    ByteState, Bytes, Datum, FindStep, FollowThread, Inspect, Overview, Position, ProgramSource,
    ProgramState, RunProgram, Session, SourceLine, Target, ThreadId, ThreadStep,
};

const TEXT: &str = "__global__ void fill(int *v) {
    int i = blockIdx.x * 4 + threadIdx.x;
    if (i < 6)
        v[i] = 10 * i;
}
int main() {
    int *v, *table[1];
    cudaMalloc(&v, 32);
    table[0] = v + 1;
    fill<<<2, 4>>>(v);
    cudaDeviceSynchronize();
    cudaFree(v);
}";
const THREAD: ThreadId = ThreadId { call: 1, block: [1, 0, 0], thread: [1, 0, 0] };

#[derive(Default)]
struct Bench(Session, Simulator);

impl Bench {
    fn ask<J: Job<State = Session>>(&mut self, job: impl FnOnce(ProgramSource) -> J) -> J::Output {
        run_alone(job(ProgramSource::new(TEXT)), &mut self.0, &mut self.1).unwrap()
    }

    fn at(&mut self, at: Position) -> ProgramState {
        self.ask(|source| Inspect { source, at })
    }
}

#[test]
fn stepping_back_gives_what_stepping_forward_gave() {
    let mut bench = Bench::default();
    let forward: Vec<_> = (0..7).map(|step| bench.at(Position::Host(step))).collect();
    assert_eq!(
        forward.iter().map(|moment| moment.line.number).collect::<Vec<_>>(),
        [7, 8, 9, 10, 11, 12, 13]
    );
    assert_eq!(forward.iter().map(|moment| moment.pending.len()).collect::<Vec<_>>(), [0, 0, 0, 0, 1, 0, 0]);
    for step in (0..7).rev() {
        assert_eq!(bench.at(Position::Host(step)), forward[step as usize]);
    }
    assert_eq!(
        bench.ask(|source| FindStep { source, line: SourceLine::in_first_file(11), after: 0 }),
        Some(4)
    );
    assert_eq!(bench.ask(|source| FindStep { source, line: SourceLine::in_first_file(8), after: 1 }), None);
}

#[test]
fn pointers_name_their_buffers_also_from_inside_another() {
    let moment = Bench::default().at(Position::Host(3));
    let named = |name: &str, allocator: &str| {
        moment.buffers.iter().find(|own| own.name == name && own.allocator == allocator).unwrap()
    };
    let buffer = named("v", "cudaMalloc").id;
    assert!(
        matches!(moment.frames[0].variables[0].value, Datum::Pointer(pointer) if pointer.target == Target::Buffer { buffer, offset: 0 })
    );
    assert_eq!(named("table", "").pointers[0].pointer.target, Target::Buffer { buffer, offset: 4 });
}

#[test]
fn an_enum_shows_by_name_and_a_vector_ends_with_its_block() {
    let source = ProgramSource::new(
        "int main() { cudaError_t set = cudaSetDevice(9); auto last = cudaSetDevice(0); { std::vector<int> v(3); } return 0; }",
    );
    let moment = run_alone(
        Inspect { source, at: Position::Host(3) },
        &mut Session::default(),
        &mut Simulator::default(),
    )
    .unwrap();
    let shown: Vec<_> =
        moment.frames[0].variables.iter().map(|own| (&*own.type_name, own.value.clone())).collect();
    assert_eq!(
        shown,
        ["cudaErrorInvalidDevice", "cudaSuccess"].map(|name| ("cudaError_t", Datum::Text(name.to_owned())))
    );
    assert_eq!(
        moment.buffers.iter().map(|buffer| buffer.freed_on_line.map(|line| line.number)).collect::<Vec<_>>(),
        [Some(1)]
    );
}

#[test]
fn a_thread_can_be_followed_and_a_byte_names_its_writer() {
    let mut bench = Bench::default();
    let steps = bench.ask(|source| FollowThread { source, thread: THREAD }).steps;
    assert_eq!(steps.iter().map(|step| step.line.number).collect::<Vec<_>>(), [2, 3, 4]);
    let inside = bench.at(Position::Thread(ThreadStep { thread: THREAD, step: 2 }));
    assert_eq!((inside.line.number, &inside.frames[1].variables[1].value), (4, &Datum::Text("5".to_owned())));

    let (at, buffer) = (Position::Host(4), inside.buffers[0].id);
    let range = bench.ask(|source| Bytes { source, at, buffer, offset: 20, bytes: 100 });
    assert_eq!((range.bytes[0], range.bytes.len()), (50, 12));
    let writers: Vec<_> = range
        .writers
        .iter()
        .map(|writer| (writer.bytes, writer.state, writer.line.number, writer.thread))
        .collect();
    assert_eq!(writers, [(4, ByteState::Written, 4, Some(THREAD)), (8, ByteState::Unwritten, 0, None)]);
    let cells = bench.ask(|source| Overview { source, at, buffer, row_bytes: 16, columns: 1, rows: 2 });
    assert_eq!([cells[0].written, cells[1].written], [255, 127]);
}

#[test]
fn a_replay_from_a_checkpoint_reaches_the_same_moments() {
    // A CUDA call counts as much work, so this passes several checkpoints, on the host and in kernels.
    let source = ProgramSource::new(
        "__global__ void add(int *v) {
             v[blockIdx.x * 64 + threadIdx.x] += 1;
             __syncthreads();
         }
         int main() {
             int *v; cudaMalloc(&v, 1024); cudaMemset(v, 0, 1024);
             for (int round = 0; round < 12000; round++) { add<<<4, 64>>>(v); cudaDeviceSynchronize(); }
         }",
    );
    let mut bench = Bench::default();
    let run = bench.ask(|_| RunProgram { will_step: true, ..RunProgram::new(source.clone()) });
    assert_eq!(run.call_count, 24_002);
    for round in [11_999, 5, 7_000, 6_999] {
        let thread = ThreadId { call: 2 + 2 * round, block: [2, 0, 0], thread: [9, 0, 0] };
        for step in [1, 0] {
            let at = Position::Thread(ThreadStep { thread, step });
            let state = bench.ask(|_| Inspect { source: source.clone(), at });
            let buffer = state.buffers.iter().find(|buffer| buffer.allocator == "cudaMalloc").unwrap().id;
            let range =
                bench.ask(|_| Bytes { source: source.clone(), at, buffer, offset: 4 * 137, bytes: 4 });
            assert_eq!(
                (u64::from(state.line.number), range.bytes),
                (2 + step, (round + step).to_le_bytes()[..4].to_vec())
            );
            assert_eq!(state.pending, []);
        }
    }
}

#[test]
fn earlier_work_on_a_kernels_own_stream_is_over() {
    let source = ProgramSource::new(
        "__global__ void k(int *v) { *v = 1; }
         cudaStream_t other; cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
         int *a, *b; cudaMalloc(&a, 4); cudaMalloc(&b, 4);
         k<<<1, 1, 0, other>>>(b); k<<<1, 1>>>(a); k<<<1, 1>>>(a);",
    );
    let at = Position::Thread(ThreadStep { thread: ThreadId { call: 5, ..ThreadId::default() }, step: 0 });
    let pending = Bench::default().ask(|_| Inspect { source, at }).pending;
    assert_eq!(pending.iter().map(|work| work.call).collect::<Vec<_>>(), [3]);
}
