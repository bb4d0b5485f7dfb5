//! What each function of the runtime and the driver asks for, read from its arguments.
//!
//! CUPTI lays a call's arguments out as a C struct. In nearly all, each has a slot of 8 bytes to itself.

use std::ffi::c_char;

use crate::format::{Allocation, End, Launch, Memory, Release, Request, Transfer, WaitScope};
use crate::{Recorder, arrays, driver, kernels, system};

/// The handles that name the default stream of all threads, which is otherwise 0, and a thread's own.
const LEGACY_STREAM: u64 = 1;
const PER_THREAD_STREAM: u64 = 2;
const MOST_IN_A_BATCH: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Form {
    pub decode: fn(&mut Arguments<'_>, &mut Vec<Request>),
    pub is_launch: bool,
}

/// The arguments of a call that has returned, or a struct that one of them points at.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    recorder: &'a Recorder,
    address: u64,
    kernel: *const c_char,
    status: u32,
    has_own_default_stream: bool,
    pub is_new_kernel: bool,
}

/// `a` is the call's arguments, and each arm is what the named functions ask for.
macro_rules! forms {
    ($name:expr, $a:ident, $($pattern:pat => $request:expr,)*) => {
        match $name {
            $($pattern => Some((|$a, out| out.extend($request)) as fn(&mut Arguments<'_>, &mut Vec<Request>)),)*
            _ => None,
        }
    };
}

/// A function that is not here is recorded by what it asks of the driver, and by its failure.
pub fn form_of(name: &str) -> Option<Form> {
    let decode = [memory_form, copy_form, fill_form, work_form].iter().find_map(|table| table(name))?;
    Some(Form { decode, is_launch: name.contains("Launch") })
}

type Decode = fn(&mut Arguments<'_>, &mut Vec<Request>);

fn memory_form(name: &str) -> Option<Decode> {
    forms! { name, a,
        "cudaMalloc" | "cuMemAlloc_v2" => a.allocate(Memory::Device, 0),
        "cudaMallocManaged" | "cuMemAllocManaged" => a.allocate(Memory::Managed, 0),
        "cudaMallocHost" | "cuMemAllocHost_v2" => a.allocate(Memory::Pinned, 0),
        "cudaHostAlloc" | "cuMemHostAlloc" => a.allocate(Memory::Pinned, a.int(2)),
        "cudaMallocAsync" | "cudaMallocFromPoolAsync" | "cuMemAllocAsync" | "cuMemAllocFromPoolAsync" =>
            a.allocate(Memory::Pooled, 0),
        "cudaMallocPitch" | "cuMemAllocPitch_v2" =>
            a.allocate_rows([a.word(2), a.answer(1, 0), a.word(3), 1]),
        "cudaMalloc3D" => a.allocate_rows([a.word(1), a.answer(0, 1), a.word(2), a.word(3)]),
        "cudaHostRegister" | "cuMemHostRegister_v2" => a.register(),
        "cuArrayCreate_v2" => a.allocate_array(2),
        "cuArray3DCreate_v2" | "cuMipmappedArrayCreate" => a.allocate_array(3),
        "cuMemCreate" => a.allocate_physical(),
        "cuMemMap" => Some(Request::Map([a.word(0), a.word(1), a.word(3)])),
        "cuMemUnmap" => Some(Request::Unmap([a.word(0), a.word(1)])),
        "cudaFree" | "cudaFreeAsync" | "cuMemFree_v2" | "cuMemFreeAsync" => a.release(Memory::Device),
        "cudaFreeHost" | "cuMemFreeHost" => a.release(Memory::Pinned),
        "cudaHostUnregister" | "cuMemHostUnregister" => a.release(Memory::Registered),
        "cuArrayDestroy" | "cuMipmappedArrayDestroy" => a.release(Memory::Array),
        "cuMemRelease" => a.release(Memory::Virtual),
        "cudaHostGetDevicePointer" | "cuMemHostGetDevicePointer_v2" =>
            Some(Request::Alias([a.word(1), a.answer(0, 0)])),
    }
}

fn copy_form(name: &str) -> Option<Decode> {
    forms! { name, a,
        "cudaMemcpy" => a.now(a.flat([0, 1, 2]).claiming(a.int(3))),
        "cudaMemcpyAsync" => a.queued(4, a.flat([0, 1, 2]).claiming(a.int(3))),
        "cudaMemcpy2D" => a.now(a.runtime_rows()),
        "cudaMemcpy2DAsync" => a.queued(7, a.runtime_rows()),
        "cudaMemcpy3D" => a.runtime_slices().and_then(|copy| a.now(copy)),
        "cudaMemcpy3DAsync" => a.runtime_slices().and_then(|copy| a.queued(1, copy)),
        "cuMemcpy" | "cuMemcpyHtoD_v2" | "cuMemcpyDtoH_v2" | "cuMemcpyDtoD_v2" => a.now(a.flat([0, 1, 2])),
        "cuMemcpyAsync" | "cuMemcpyHtoDAsync_v2" | "cuMemcpyDtoHAsync_v2" | "cuMemcpyDtoDAsync_v2" =>
            a.queued(3, a.flat([0, 1, 2])),
        "cuMemcpyPeer" => a.now(a.flat([0, 2, 4])),
        "cuMemcpyPeerAsync" => a.queued(5, a.flat([0, 2, 4])),
        "cuMemcpyHtoA_v2" | "cuMemcpyDtoA_v2" => a.now(Transfer::flat(a.array(0), a.end(2), a.word(3))),
        "cuMemcpyHtoAAsync_v2" => a.queued(4, Transfer::flat(a.array(0), a.end(2), a.word(3))),
        "cuMemcpyAtoH_v2" | "cuMemcpyAtoD_v2" => a.now(Transfer::flat(a.end(0), a.array(1), a.word(3))),
        "cuMemcpyAtoHAsync_v2" => a.queued(4, Transfer::flat(a.end(0), a.array(1), a.word(3))),
        "cuMemcpyAtoA_v2" => a.now(Transfer::flat(a.array(0), a.array(2), a.word(4))),
        "cuMemcpy2D_v2" | "cuMemcpy2DUnaligned_v2" => a.driver_rows().and_then(|copy| a.now(copy)),
        "cuMemcpy2DAsync_v2" => a.driver_rows().and_then(|copy| a.queued(1, copy)),
        "cuMemcpy3D_v2" | "cuMemcpy3DPeer" => a.driver_slices().and_then(|copy| a.now(copy)),
        "cuMemcpy3DAsync_v2" | "cuMemcpy3DPeerAsync" => a.driver_slices().and_then(|copy| a.queued(1, copy)),
        "cuMemcpyBatchAsync" => a.batch(8),
        "cuMemcpyBatchAsync_v2" => a.batch(7),
        "cuMemcpyWithAttributesAsync" => a.queued(4, a.flat([0, 1, 2])),
        "cuMemcpy3DBatchAsync" => a.batch_of_slices(1, a.word(0), 4),
        "cuMemcpy3DBatchAsync_v2" => a.batch_of_slices(1, a.word(0), 3),
        "cuMemcpy3DWithAttributesAsync" => a.batch_of_slices(0, 1, 2),
    }
}

fn fill_form(name: &str) -> Option<Decode> {
    forms! { name, a,
        "cudaMemset" | "cuMemsetD8_v2" => a.now(a.fill(1)),
        "cuMemsetD16_v2" => a.now(a.fill(2)),
        "cuMemsetD32_v2" => a.now(a.fill(4)),
        "cudaMemsetAsync" | "cuMemsetD8Async" => a.queued(3, a.fill(1)),
        "cuMemsetD16Async" => a.queued(3, a.fill(2)),
        "cuMemsetD32Async" => a.queued(3, a.fill(4)),
        "cudaMemset2D" | "cuMemsetD2D8_v2" => a.now(a.fill_rows(1)),
        "cuMemsetD2D16_v2" => a.now(a.fill_rows(2)),
        "cuMemsetD2D32_v2" => a.now(a.fill_rows(4)),
        "cudaMemset2DAsync" | "cuMemsetD2D8Async" => a.queued(5, a.fill_rows(1)),
        "cuMemsetD2D16Async" => a.queued(5, a.fill_rows(2)),
        "cuMemsetD2D32Async" => a.queued(5, a.fill_rows(4)),
        "cudaMemset3D" => a.now(a.fill_slices()),
        "cudaMemset3DAsync" => a.queued(8, a.fill_slices()),
    }
}

fn work_form(name: &str) -> Option<Decode> {
    forms! { name, a,
        "cudaLaunchKernel" | "__cudaLaunchKernel" | "cudaLaunchCooperativeKernel" =>
            Some(a.launch(a.shape(8, a.word(5), 6), 0, [0, 0])),
        "cudaLaunchKernelExC" => a.pointee(0).map(|config| a.launch(config.shape(0, config.word(3), 4), 0, [0, 0])),
        "cuLaunchKernel" => Some(a.launch(a.shape(8, a.int(4).into(), 5), a.word(0), [a.word(6), a.word(7)])),
        "cuLaunchCooperativeKernel" => Some(a.launch(a.shape(8, a.int(4).into(), 5), a.word(0), [a.word(6), 0])),
        "cuLaunchKernelEx" => a.pointee(0).map(|config| {
            a.launch(config.shape(0, config.int(3).into(), 4), a.word(1), [a.word(2), a.word(3)])
        }),
        "cudaGraphLaunch" | "cuGraphLaunch" => Some(Request::GraphLaunch(a.stream(1))),
        "cudaStreamSynchronize" | "cuStreamSynchronize" => Some(Request::Wait(WaitScope::Stream(a.stream(0)))),
        "cudaEventSynchronize" | "cuEventSynchronize" => a.wait(WaitScope::Event),
        "cudaDeviceSynchronize" | "cudaThreadSynchronize" | "cuCtxSynchronize" | "cuCtxSynchronize_v2" =>
            a.wait(WaitScope::Device),
    }
}

/// The stream that a request puts work on.
pub fn stream_of(request: &Request) -> Option<u64> {
    match request {
        Request::Transfer(Transfer { stream, .. })
        | Request::Launch(Launch { stream, .. })
        | Request::GraphLaunch(stream) => Some(*stream),
        _ => None,
    }
}

impl Transfer {
    fn flat(to: End, from: End, bytes: u64) -> Self {
        Self { to, from: Some(from), extent: [bytes, 1, 1], ..Self::default() }
    }

    fn pitched(to: End, from: Option<End>, extent: [u64; 3]) -> Self {
        Self { to, from, extent, is_pitched: true, ..Self::default() }
    }

    fn claiming(self, kind: u32) -> Self {
        Self { kind: Some(kind), ..self }
    }
}

impl End {
    fn at(address: u64) -> Self {
        Self { address, memory: driver::memory_at(address), ..Self::default() }
    }

    fn within(base: u64, [x, y, z]: [u64; 3], pitch: u64, slice_rows: u64) -> Self {
        let row = z.wrapping_mul(slice_rows).wrapping_add(y);
        Self { pitch, slice_rows, ..Self::at(base.wrapping_add(row.wrapping_mul(pitch)).wrapping_add(x)) }
    }
}

#[expect(clippy::unnecessary_wraps, clippy::unused_self, reason = "each is an arm of a table above")]
impl<'a> Arguments<'a> {
    /// # Safety
    /// `address` is that of the arguments of the function whose [`Form`] will read them. `kernel` is as CUPTI gave it.
    pub unsafe fn new(
        recorder: &'a Recorder,
        address: u64,
        kernel: *const c_char,
        status: u32,
        has_own_default_stream: bool,
    ) -> Self {
        Self { recorder, address, kernel, status, has_own_default_stream, is_new_kernel: false }
    }

    fn word(&self, slot: u64) -> u64 {
        // SAFETY: each form reads only the slots that its functions have.
        unsafe { system::read(self.address, slot * 8) }
    }

    fn int(&self, slot: u64) -> u32 {
        self.ints::<1>(slot * 8)[0]
    }

    fn ints<const N: usize>(&self, offset: u64) -> [u32; N] {
        // SAFETY: as in `word`.
        unsafe { system::read(self.address, offset) }
    }

    fn words(&self, first: u64) -> [u64; 3] {
        [0, 1, 2].map(|slot| self.word(first + slot))
    }

    /// The call has followed the same pointer, unless it is null or an earlier fault stopped it.
    fn pointee(&self, slot: u64) -> Option<Self> {
        let address = self.word(slot);
        (address != 0 && !crate::format::is_sticky(self.status)).then_some(Self { address, ..*self })
    }

    /// A word of what the call stored through an argument, or 0 if it failed.
    fn answer(&self, slot: u64, word: u64) -> u64 {
        self.pointee(slot).filter(|_| self.status == 0).map_or(0, |answer| answer.word(word))
    }

    fn default_stream(&self) -> u64 {
        if self.has_own_default_stream { PER_THREAD_STREAM } else { 0 }
    }

    fn stream(&self, slot: u64) -> u64 {
        match self.word(slot) {
            0 => self.default_stream(),
            LEGACY_STREAM => 0,
            stream => stream,
        }
    }

    fn wait(&self, scope: WaitScope) -> Option<Request> {
        Some(Request::Wait(scope))
    }

    fn allocation(&self, memory: Memory, bytes: u64) -> Allocation {
        let card = driver::current_card();
        let context = driver::current_context();
        Allocation { memory, address: self.answer(0, 0), bytes, card, context, ..Allocation::default() }
    }

    fn allocate(&self, memory: Memory, flags: u32) -> Option<Request> {
        Some(Request::Allocate(Allocation { flags, ..self.allocation(memory, self.word(1)) }))
    }

    fn allocate_rows(&self, shape: [u64; 4]) -> Option<Request> {
        let [row_bytes, pitch, rows, slices] = shape;
        let bytes = pitch.max(row_bytes).saturating_mul(rows).saturating_mul(slices);
        Some(Request::Allocate(Allocation { rows: Some(shape), ..self.allocation(Memory::Device, bytes) }))
    }

    fn register(&self) -> Option<Request> {
        Some(Request::Allocate(Allocation {
            memory: Memory::Registered,
            address: self.word(0),
            bytes: self.word(1),
            flags: self.int(2),
            context: driver::current_context(),
            ..Allocation::default()
        }))
    }

    /// Counts the texels of the first level, and not the layout that the driver gives them.
    fn allocate_array(&self, sides: u64) -> Option<Request> {
        let array = self.pointee(1)?;
        let texel_bits = arrays::texel_bits(array.ints(sides * 8));
        let bits = (0..sides).fold(texel_bits, |bits, side| bits.saturating_mul(array.word(side).max(1)));
        Some(Request::Allocate(self.allocation(Memory::Array, bits.div_ceil(8))))
    }

    fn allocate_physical(&self) -> Option<Request> {
        const ON_A_CARD: u32 = 1;
        const IN_PART_OF_A_CARD: u32 = 6;
        let [place, number] = self.pointee(2)?.ints(8);
        let card = if place == IN_PART_OF_A_CARD { number & 0xff } else { number };
        let allocation = self.allocation(Memory::Virtual, self.word(1));
        // It belongs to no context. A flag marks the host's memory.
        let flags = u32::from(!matches!(place, ON_A_CARD | IN_PART_OF_A_CARD));
        Some(Request::Allocate(Allocation { card, flags, context: 0, ..allocation }))
    }

    fn release(&self, memory: Memory) -> Option<Request> {
        Some(Request::Release(Release { memory, address: self.word(0) }))
    }

    fn now(&self, transfer: Transfer) -> Option<Request> {
        Some(Request::Transfer(Transfer { stream: self.default_stream(), ..transfer }))
    }

    fn queued(&self, stream: u64, transfer: Transfer) -> Option<Request> {
        Some(Request::Transfer(Transfer { is_async: true, stream: self.stream(stream), ..transfer }))
    }

    fn end(&self, slot: u64) -> End {
        End::at(self.word(slot))
    }

    fn array(&self, slot: u64) -> End {
        End { address: self.word(slot), memory: Memory::Array, ..End::default() }
    }

    /// A pointer, and its pitch in the next slot.
    fn rows_end(&self, slot: u64) -> End {
        End { pitch: self.word(slot + 1), ..self.end(slot) }
    }

    fn flat(&self, [to, from, bytes]: [u64; 3]) -> Transfer {
        Transfer::flat(self.end(to), self.end(from), self.word(bytes))
    }

    fn runtime_rows(&self) -> Transfer {
        let extent = [self.word(4), self.word(5), 1];
        Transfer::pitched(self.rows_end(0), Some(self.rows_end(2)), extent).claiming(self.int(6))
    }

    /// With an array at either end the extent counts texels, so that is left to the driver's own call.
    fn runtime_slices(&self) -> Option<Transfer> {
        let copy = self.pointee(0).filter(|copy| copy.word(0) == 0 && copy.word(8) == 0)?;
        let end = |at: u64| {
            End::within(copy.word(at + 4), copy.words(at + 1), copy.word(at + 5), copy.word(at + 7))
        };
        Some(Transfer::pitched(end(8), Some(end(0)), copy.words(16)).claiming(copy.int(19)))
    }

    /// An end that starts with its type of memory, and then has a slot for each type.
    fn driver_end(&self, at: u64, corner: [u64; 3], pitch: u64, slice_rows: u64) -> End {
        const HOST: u32 = 1;
        const ARRAY: u32 = 3;
        match self.int(at) {
            ARRAY => self.array(at + 3),
            HOST => End::within(self.word(at + 1), corner, pitch, slice_rows),
            _ => End::within(self.word(at + 2), corner, pitch, slice_rows),
        }
    }

    fn driver_rows(&self) -> Option<Transfer> {
        let copy = self.pointee(0)?;
        let end =
            |at: u64| copy.driver_end(at + 2, [copy.word(at), copy.word(at + 1), 0], copy.word(at + 6), 0);
        Some(Transfer::pitched(end(7), Some(end(0)), [copy.word(14), copy.word(15), 1]))
    }

    fn driver_slices(&self) -> Option<Transfer> {
        let copy = self.pointee(0)?;
        let end = |at: u64| copy.driver_end(at + 4, copy.words(at), copy.word(at + 9), copy.word(at + 10));
        Some(Transfer::pitched(end(11), Some(end(0)), copy.words(22)))
    }

    fn batch(&self, stream: u64) -> Vec<Request> {
        let lists = [0, 1, 2].map(|slot| self.pointee(slot).filter(|_| self.status == 0));
        let [Some(to), Some(from), Some(bytes)] = lists else { return Vec::new() };
        let copy = |index| Transfer::flat(to.end(index), from.end(index), bytes.word(index));
        (0..self.word(3).min(MOST_IN_A_BATCH)).filter_map(|index| self.queued(stream, copy(index))).collect()
    }

    fn batch_of_slices(&self, list: u64, count: u64, stream: u64) -> Vec<Request> {
        const COPY_BYTES: u64 = 112;
        let Some(list) = self.pointee(list).filter(|_| self.status == 0) else { return Vec::new() };
        let copy = |index: u64| Self { address: list.address + index * COPY_BYTES, ..list }.batched_slices();
        (0..count.min(MOST_IN_A_BATCH)).filter_map(|index| self.queued(stream, copy(index))).collect()
    }

    /// A source and a destination of five slots each, and an extent. With an array at either end, sizes count texels.
    fn batched_slices(&self) -> Transfer {
        const ARRAY: u32 = 2;
        let array = [0, 5].into_iter().find(|&at| self.int(at) == ARRAY).map(|at| self.word(at + 1));
        let texel_bits = array.and_then(driver::array_format).map_or(8, arrays::texel_bits);
        let bytes = |texels: u64| texels.saturating_mul(texel_bits) / 8;
        let [width, rows, slices] = self.words(10);
        let end = |at: u64| match self.int(at) {
            ARRAY => self.array(at + 1),
            // A row or a slice is at least as large as the copy, and 0 stands for that.
            _ => End {
                pitch: bytes(self.word(at + 2).max(width)),
                slice_rows: self.word(at + 3).max(rows),
                ..self.end(at + 1)
            },
        };
        Transfer::pitched(end(5), Some(end(0)), [bytes(width), rows, slices])
    }

    fn fill(&self, element_bytes: u64) -> Transfer {
        let extent = [self.word(2).saturating_mul(element_bytes), 1, 1];
        Transfer { to: self.end(0), extent, ..Transfer::default() }
    }

    fn fill_rows(&self, element_bytes: u64) -> Transfer {
        Transfer::pitched(
            self.rows_end(0),
            None,
            [self.word(3).saturating_mul(element_bytes), self.word(4), 1],
        )
    }

    fn fill_slices(&self) -> Transfer {
        Transfer::pitched(End { slice_rows: self.word(3), ..self.rows_end(0) }, None, self.words(5))
    }

    /// The grid and the block lie together, `offset` bytes in.
    fn shape(&self, offset: u64, shared_bytes: u64, stream: u64) -> Launch {
        let grid = self.ints(offset);
        let block = self.ints(offset + 12);
        Launch { grid, block, shared_bytes, stream: self.stream(stream), ..Launch::default() }
    }

    /// `handle` is the driver's, or 0. `arguments` are the two ways in which the driver takes a kernel's.
    fn launch(&mut self, mut launch: Launch, handle: u64, arguments: [u64; 2]) -> Request {
        const NO_SUCH_KERNEL: [u32; 3] = [98, 400, 500];
        // SAFETY: CUPTI names a kernel that exists, and the driver has read the arguments of one that it launched.
        unsafe {
            if handle != 0 && self.status == 0 {
                self.is_new_kernel =
                    kernels::describe(self.recorder, &mut launch, handle, self.kernel, arguments);
            } else if !NO_SUCH_KERNEL.contains(&self.status) {
                launch.kernel = self.recorder.name(system::text(self.kernel));
            }
        }
        Request::Launch(launch)
    }
}
