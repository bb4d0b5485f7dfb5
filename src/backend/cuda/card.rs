//! A card's context and everything made in it.

use super::driver::{Context, Driver};
use super::handles::{Handles, Modules};
use super::host::{HostMemory, cpu_copy, cpu_evict};
use super::raw::{CUarray, CUevent, CUstream};
use super::{calls, copies, textures};
use crate::backend::{
    ArrayHandle, ArrayShape, Attribute, Backend, CopyKind, DeviceInfo, DriverError, Event, FlatCopy, Kernel,
    Launch, Module, PitchedCopy, PitchedSide, PointerAttributes, Resource, Result, Sampling, Stream,
    TexelFormat, Unavailable,
};
use crate::memory::{Address, HostFlags};

/// It stays on the thread that opened it, where its context is current.
pub struct Card {
    /// First, so that the card stops working before the host memory below goes.
    _context: Context,
    info: DeviceInfo,
    attributes: Vec<Attribute>,
    sticky: Option<DriverError>,
    host: HostMemory,
    modules: Modules,
    streams: Handles<CUstream>,
    events: Handles<CUevent>,
    arrays: Handles<(CUarray, ArrayShape)>,
}

impl Card {
    pub fn open(index: u32) -> Result<Self, Unavailable> {
        let (context, info, attributes) = Driver::start()?.enter(index)?;
        Ok(Self {
            _context: context,
            info,
            attributes,
            sticky: None,
            host: HostMemory::default(),
            modules: Modules::default(),
            streams: Handles::default(),
            events: Handles::default(),
            arrays: Handles::default(),
        })
    }

    /// Makes a driver call, and remembers an error that the context will not recover from.
    fn guard<T>(&mut self, call: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(error) = self.sticky {
            return Err(error);
        }
        call(self).inspect_err(|&error| {
            let is_lost = error.is_sticky() || (error.may_be_sticky() && calls::synchronize().is_err());
            self.sticky = is_lost.then_some(error);
        })
    }

    /// An integrated GPU's memory is the host's, and as dangerous to exhaust.
    fn admit_on_device(&mut self, bytes: u64) -> Result<()> {
        if self.info.integrated { self.host.admit(bytes) } else { Ok(()) }
    }

    fn stream(&mut self, stream: Stream) -> Result<CUstream> {
        if stream == Stream::DEFAULT { Ok(std::ptr::null_mut()) } else { self.streams.get(stream.0).copied() }
    }

    fn stream_if_any(&mut self, stream: Option<Stream>) -> Result<Option<CUstream>> {
        stream.map(|stream| self.stream(stream)).transpose()
    }

    fn event(&mut self, event: Event) -> Result<CUevent> {
        self.events.get(event.0).copied()
    }
}

impl Backend for Card {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn attributes(&self) -> Vec<Attribute> {
        self.attributes.clone()
    }

    fn free_bytes(&mut self) -> Result<u64> {
        self.guard(|_| calls::free_bytes())
    }

    fn sticky_error(&self) -> Option<DriverError> {
        self.sticky
    }

    fn alloc_device(&mut self, bytes: u64) -> Result<Address> {
        self.guard(|card| card.admit_on_device(bytes).and_then(|()| calls::alloc_device(bytes)))
    }

    fn alloc_pitched(&mut self, row_bytes: u64, rows: u64, element_bytes: u32) -> Result<(Address, u64)> {
        self.guard(|card| {
            let pitch_bytes = card.info.pitch_for(row_bytes, rows)?;
            card.admit_on_device(pitch_bytes * rows)?;
            calls::alloc_pitched(row_bytes, rows, element_bytes)
        })
    }

    fn free_device(&mut self, address: Address) -> Result<()> {
        self.guard(|_| calls::free_device(address))
    }

    fn alloc_pinned(&mut self, bytes: u64, flags: HostFlags) -> Result<Address> {
        self.guard(|card| card.host.admit(bytes).and_then(|()| calls::alloc_pinned(bytes, flags)))
    }

    fn free_pinned(&mut self, address: Address) -> Result<()> {
        self.guard(|_| calls::free_pinned(address))
    }

    fn alloc_pageable(&mut self, bytes: u64) -> Result<Address> {
        self.host.alloc(bytes)
    }

    fn free_pageable(&mut self, address: Address) -> Result<()> {
        self.host.free(address)
    }

    fn register(&mut self, address: Address, bytes: u64, flags: HostFlags) -> Result<()> {
        self.guard(|_| calls::register(address, bytes, flags))
    }

    fn unregister(&mut self, address: Address) -> Result<()> {
        self.guard(|_| calls::unregister(address))
    }

    fn device_pointer(&mut self, host: Address) -> Result<Address> {
        self.guard(|_| calls::device_pointer(host))
    }

    fn host_flags(&mut self, host: Address) -> Result<HostFlags> {
        self.guard(|_| calls::host_flags(host))
    }

    fn pointer_attributes(&mut self, address: Address) -> Result<PointerAttributes> {
        self.guard(|_| calls::pointer_attributes(address))
    }

    fn cpu_read(&mut self, address: Address, into: &mut [u8]) -> Result<()> {
        cpu_copy(calls::address_of(into.as_mut_ptr()), address, into.len());
        Ok(())
    }

    fn cpu_write(&mut self, address: Address, bytes: &[u8]) -> Result<()> {
        cpu_copy(address, calls::address_of(bytes.as_ptr()), bytes.len());
        Ok(())
    }

    fn cpu_evict(&mut self, address: Address, bytes: u64) {
        cpu_evict(address, bytes as usize);
    }

    fn copy(&mut self, copy: &FlatCopy, stream: Option<Stream>) -> Result<()> {
        self.guard(|card| copies::flat(copy, card.stream_if_any(stream)?))
    }

    fn copy_pitched(&mut self, copy: &PitchedCopy, stream: Option<Stream>) -> Result<()> {
        self.guard(|card| copies::pitched(copy, card.stream_if_any(stream)?))
    }

    fn upload(&mut self, to: Address, bytes: &[u8]) -> Result<()> {
        let from = calls::address_of(bytes.as_ptr());
        self.copy(&FlatCopy { to, from, bytes: bytes.len() as u64, kind: CopyKind::HostToDevice }, None)
    }

    fn download(&mut self, from: Address, into: &mut [u8]) -> Result<()> {
        let to = calls::address_of(into.as_mut_ptr());
        self.copy(&FlatCopy { to, from, bytes: into.len() as u64, kind: CopyKind::DeviceToHost }, None)
    }

    fn set(&mut self, address: Address, value: u8, bytes: u64, stream: Stream) -> Result<()> {
        self.guard(|card| calls::set(address, value, bytes, card.stream(stream)?))
    }

    fn set_rows(
        &mut self,
        to: &PitchedSide,
        value: u8,
        row_bytes: u64,
        rows: u64,
        stream: Stream,
    ) -> Result<()> {
        let sizes = [to.pitch_bytes, row_bytes, rows];
        self.guard(|card| calls::set_rows(to.first_byte(), value, sizes, card.stream(stream)?))
    }

    fn launch(&mut self, kernel: &Kernel, launch: &Launch, stream: Stream) -> Result<()> {
        self.guard(|card| calls::launch(card.modules.kernel(kernel)?, launch, card.stream(stream)?))
    }

    fn preload(&mut self, kernel: &Kernel) -> Result<()> {
        self.guard(|card| card.modules.kernel(kernel).map(drop))
    }

    fn load_module(&mut self, image: &[u8]) -> Result<Module> {
        self.guard(|card| card.modules.load(image))
    }

    fn unload_module(&mut self, module: Module) -> Result<()> {
        self.guard(|card| card.modules.unload(module))
    }

    fn module_global(&mut self, module: Module, name: &str) -> Result<(Address, u64)> {
        self.guard(|card| card.modules.global(module, name))
    }

    fn launch_from(&mut self, module: Module, name: &str, launch: &Launch, stream: Stream) -> Result<()> {
        self.guard(|card| calls::launch(card.modules.function(module, name)?, launch, card.stream(stream)?))
    }

    fn create_array(&mut self, shape: &ArrayShape) -> Result<ArrayHandle> {
        self.guard(|card| {
            card.admit_on_device(shape.row_bytes() * shape.rows() * shape.slices())?;
            Ok(ArrayHandle(card.arrays.add((textures::create_array(shape)?, *shape))))
        })
    }

    fn destroy_array(&mut self, array: ArrayHandle) -> Result<()> {
        self.guard(|card| textures::destroy_array(card.arrays.remove(array.0)?.0))
    }

    fn fill_array(&mut self, array: ArrayHandle, from: Address) -> Result<()> {
        self.guard(|card| {
            let (array, shape) = card.arrays.get(array.0)?;
            textures::fill_array(*array, shape, from)
        })
    }

    fn create_texture(
        &mut self,
        resource: &Resource,
        format: TexelFormat,
        sampling: &Sampling,
    ) -> Result<u64> {
        self.guard(|card| {
            let array = |handle: ArrayHandle| Ok(card.arrays.get(handle.0)?.0);
            textures::create_texture(&textures::describe_resource(resource, format, array)?, sampling)
        })
    }

    fn destroy_texture(&mut self, texture: u64) -> Result<()> {
        self.guard(|_| textures::destroy_texture(texture))
    }

    fn create_stream(&mut self, non_blocking: bool) -> Result<Stream> {
        self.guard(|card| Ok(Stream(card.streams.add(calls::create_stream(non_blocking)?))))
    }

    fn destroy_stream(&mut self, stream: Stream) -> Result<()> {
        self.guard(|card| calls::destroy_stream(card.streams.remove(stream.0)?))
    }

    fn stream_is_idle(&mut self, stream: Stream) -> Result<bool> {
        self.guard(|card| calls::stream_is_idle(card.stream(stream)?))
    }

    fn synchronize_stream(&mut self, stream: Stream) -> Result<()> {
        self.guard(|card| calls::synchronize_stream(card.stream(stream)?))
    }

    fn synchronize(&mut self) -> Result<()> {
        self.guard(|_| calls::synchronize())
    }

    fn create_event(&mut self) -> Result<Event> {
        self.guard(|card| Ok(Event(card.events.add(calls::create_event()?))))
    }

    fn destroy_event(&mut self, event: Event) -> Result<()> {
        self.guard(|card| calls::destroy_event(card.events.remove(event.0)?))
    }

    fn record_event(&mut self, event: Event, stream: Stream) -> Result<()> {
        self.guard(|card| calls::record_event(card.event(event)?, card.stream(stream)?))
    }

    fn wait_event(&mut self, stream: Stream, event: Event) -> Result<()> {
        self.guard(|card| calls::wait_event(card.stream(stream)?, card.event(event)?))
    }

    fn synchronize_event(&mut self, event: Event) -> Result<()> {
        self.guard(|card| calls::synchronize_event(card.event(event)?))
    }

    fn elapsed_seconds(&mut self, start: Event, end: Event) -> Result<f64> {
        self.guard(|card| calls::elapsed_seconds(card.event(start)?, card.event(end)?))
    }
}
