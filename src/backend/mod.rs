//! One trait shaped like CUDA's driver API, with a real card and a simulator behind it.

mod call;
#[cfg_attr(target_family = "wasm", path = "absent/cuda.rs")]
mod cuda;
mod device;
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "some errors are only a card's"))]
mod error;
pub mod health;
mod identity;
pub mod installed;
mod kernel;
pub mod nvml;
#[cfg_attr(target_family = "wasm", path = "absent/nvrtc.rs")]
pub mod nvrtc;
pub mod sim;
mod texture;
mod unavailable;

pub use call::{CopyKind, Event, FlatCopy, PitchedCopy, PitchedSide, PointerAttributes, Stream};
pub use device::{Attribute, DeviceChoice, DeviceInfo, SimProfile};
pub use error::{DriverError, Result};
pub use identity::Identity;
pub use kernel::{Arg, Dim3, Kernel, KernelMemory, Launch, Module, Ptx};
pub use sim::Defect;
pub use texture::{AddressMode, ArrayHandle, ArrayShape, ChannelKind, Resource, Sampling, TexelFormat};
pub use unavailable::Unavailable;

use std::ops::ControlFlow;

use crate::memory::{Address, HostFlags, MemoryKind};

/// Mapped bytes after each pageable buffer. They stand for the rest of a C heap, which takes a small
/// overrun in silence.
const PAGEABLE_SLACK_BYTES: u64 = 128 << 10;

/// Is told now and then how many bytes the queued work has read and written. `Break` drops the rest of it.
pub type Watch<'a> = &'a mut dyn FnMut(u64) -> ControlFlow<()>;

/// Opens a card or the simulator. `Auto` falls back to the simulator, and then also returns the reason.
pub fn open(choice: &DeviceChoice) -> Result<(Box<dyn Backend>, Option<Unavailable>), Unavailable> {
    match *choice {
        DeviceChoice::Simulator(profile) => Ok((Box::new(sim::Simulator::new(profile)), None)),
        DeviceChoice::Card(index) => Ok((Box::new(cuda::Card::open(index)?), None)),
        DeviceChoice::Auto => open(&DeviceChoice::Card(0))
            .or_else(|reason| Ok((Box::new(sim::Simulator::default()) as Box<dyn Backend>, Some(reason)))),
    }
}

/// The name of every card, in the driver's order, without making a context on any.
pub fn list_cards() -> Result<Vec<String>, Unavailable> {
    cuda::Driver::start()?.card_names()
}

/// CUDA's memory API on raw addresses, wrong ones included.
///
/// Each method is one driver call and fails as that call does. After a kernel fault every call fails with
/// the same sticky error, and only a new process helps.
pub trait Backend {
    fn info(&self) -> &DeviceInfo;
    /// Every attribute the driver reports.
    fn attributes(&self) -> Vec<Attribute>;
    /// Device memory not in use by any process.
    fn free_bytes(&mut self) -> Result<u64>;
    /// The fault that has made this context unusable, if one has surfaced.
    fn sticky_error(&self) -> Option<DriverError>;

    fn alloc_device(&mut self, bytes: u64) -> Result<Address>;
    /// `cuMemAllocPitch`: the address and the pitch. `element_bytes` is 4, 8 or 16.
    fn alloc_pitched(&mut self, row_bytes: u64, rows: u64, element_bytes: u32) -> Result<(Address, u64)>;
    fn free_device(&mut self, address: Address) -> Result<()>;
    fn alloc_pinned(&mut self, bytes: u64, flags: HostFlags) -> Result<Address>;
    fn free_pinned(&mut self, address: Address) -> Result<()>;
    /// Ordinary host memory, page-aligned and zeroed, which the driver knows nothing about.
    fn alloc_pageable(&mut self, bytes: u64) -> Result<Address>;
    fn free_pageable(&mut self, address: Address) -> Result<()>;
    /// Frees by the call that suits `kind`. Registered memory must have been unregistered.
    fn release(&mut self, kind: MemoryKind, address: Address) -> Result<()> {
        match kind {
            MemoryKind::Pageable | MemoryKind::Registered => self.free_pageable(address),
            MemoryKind::Pinned => self.free_pinned(address),
            MemoryKind::Device => self.free_device(address),
        }
    }
    fn register(&mut self, address: Address, bytes: u64, flags: HostFlags) -> Result<()>;
    fn unregister(&mut self, address: Address) -> Result<()>;

    /// `cuMemHostGetDevicePointer`.
    fn device_pointer(&mut self, host: Address) -> Result<Address>;
    /// `cuMemHostGetFlags`.
    fn host_flags(&mut self, host: Address) -> Result<HostFlags>;
    /// Fails with `INVALID_VALUE` for memory that the driver does not know.
    fn pointer_attributes(&mut self, address: Address) -> Result<PointerAttributes>;

    /// The CPU reads, with no synchronisation. On a card a bad address really ends the process with a
    /// segmentation fault; the simulator returns [`DriverError::HOST_FAULT`].
    fn cpu_read(&mut self, address: Address, into: &mut [u8]) -> Result<()>;
    /// The CPU writes. See [`Backend::cpu_read`].
    fn cpu_write(&mut self, address: Address, bytes: &[u8]) -> Result<()>;
    /// Drops a host buffer from the CPU's caches, where that can be done. Only timings can tell.
    fn cpu_evict(&mut self, _address: Address, _bytes: u64) {}

    /// A blocking copy when `stream` is `None`, else the `Async` call.
    fn copy(&mut self, copy: &FlatCopy, stream: Option<Stream>) -> Result<()>;
    /// A 2D copy, or a 3D one when it has slices. `stream` is as in [`Backend::copy`].
    fn copy_pitched(&mut self, copy: &PitchedCopy, stream: Option<Stream>) -> Result<()>;
    /// A blocking copy from the caller's own memory.
    fn upload(&mut self, to: Address, bytes: &[u8]) -> Result<()>;
    /// A blocking copy into the caller's own memory.
    fn download(&mut self, from: Address, into: &mut [u8]) -> Result<()>;
    /// `cuMemsetD8Async`.
    fn set(&mut self, address: Address, value: u8, bytes: u64, stream: Stream) -> Result<()>;
    /// `cuMemsetD2D8Async`.
    fn set_rows(
        &mut self,
        to: &PitchedSide,
        value: u8,
        row_bytes: u64,
        rows: u64,
        stream: Stream,
    ) -> Result<()>;

    /// Queues a built-in kernel: its PTX on a card, its Rust reference on the simulator.
    fn launch(&mut self, kernel: &Kernel, launch: &Launch, stream: Stream) -> Result<()>;
    /// Loads a kernel ahead of time, so that the first launch does not pay for it.
    fn preload(&mut self, kernel: &Kernel) -> Result<()>;
    /// Loads a cubin. The simulator answers `NOT_SUPPORTED`.
    fn load_module(&mut self, image: &[u8]) -> Result<Module>;
    fn unload_module(&mut self, module: Module) -> Result<()>;
    /// The address and size of a `__device__` or `__constant__` variable.
    fn module_global(&mut self, module: Module, name: &str) -> Result<(Address, u64)>;
    fn launch_from(&mut self, module: Module, name: &str, launch: &Launch, stream: Stream) -> Result<()>;

    /// Only a card has arrays and textures, since only a program's own kernels read them.
    fn create_array(&mut self, _shape: &ArrayShape) -> Result<ArrayHandle> {
        Err(DriverError::NOT_SUPPORTED)
    }
    fn destroy_array(&mut self, _array: ArrayHandle) -> Result<()> {
        Err(DriverError::NOT_SUPPORTED)
    }
    /// Copies all of an array's texels from device memory, where they lie densely.
    fn fill_array(&mut self, _array: ArrayHandle, _from: Address) -> Result<()> {
        Err(DriverError::NOT_SUPPORTED)
    }
    /// Gives the handle that kernels take.
    fn create_texture(&mut self, _: &Resource, _: TexelFormat, _: &Sampling) -> Result<u64> {
        Err(DriverError::NOT_SUPPORTED)
    }
    fn destroy_texture(&mut self, _texture: u64) -> Result<()> {
        Err(DriverError::NOT_SUPPORTED)
    }

    /// Makes these cells faulty, and all others sound. Only the simulator can.
    fn set_defects(&mut self, _defects: &[Defect]) -> Result<()> {
        Err(DriverError::NOT_SUPPORTED)
    }

    /// A `non_blocking` stream does not synchronise with [`Stream::DEFAULT`].
    fn create_stream(&mut self, non_blocking: bool) -> Result<Stream>;
    fn destroy_stream(&mut self, stream: Stream) -> Result<()>;
    /// Whether all work queued on the stream has finished.
    fn stream_is_idle(&mut self, stream: Stream) -> Result<bool>;
    fn synchronize_stream(&mut self, stream: Stream) -> Result<()>;
    fn synchronize(&mut self) -> Result<()>;
    /// [`Backend::synchronize`], for work that may take the simulator seconds. A card just waits.
    fn synchronize_watched(&mut self, _watch: Watch<'_>) -> Result<()> {
        self.synchronize()
    }

    fn create_event(&mut self) -> Result<Event>;
    fn destroy_event(&mut self, event: Event) -> Result<()>;
    fn record_event(&mut self, event: Event, stream: Stream) -> Result<()>;
    /// Later work on `stream` waits for `event`.
    fn wait_event(&mut self, stream: Stream, event: Event) -> Result<()>;
    fn synchronize_event(&mut self, event: Event) -> Result<()>;
    /// Times are never simulated: the simulator answers `NOT_SUPPORTED`.
    fn elapsed_seconds(&mut self, start: Event, end: Event) -> Result<f64>;
}
