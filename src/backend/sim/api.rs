//! The driver's calls, as the simulator answers them.

use super::access::Actor;
use super::defects::{Defect, Planted};
use super::heap::Allocation;
use super::transfer::{Extent, Region, Transfer};
use super::{Simulator, Work, card};
use crate::backend::{
    Attribute, Backend, DeviceInfo, Dim3, DriverError, Event, FlatCopy, Kernel, Launch, Module, PitchedCopy,
    PitchedSide, PointerAttributes, Result, Stream, Watch,
};
use crate::memory::{Address, HostFlags, MemoryKind};

fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(DriverError::INVALID_VALUE) }
}

impl Simulator {
    /// Freeing waits for all queued work, which may still use the memory.
    fn free(&mut self, address: Address, kind: MemoryKind) -> Result<()> {
        self.usable()?;
        if !address.is_null() {
            let allocation = self.heap.starting_at(address, kind)?;
            self.synchronize()?;
            self.heap.free(&allocation);
        }
        Ok(())
    }

    fn known(&self, address: Address) -> Result<(Allocation, u64)> {
        self.usable()?;
        self.heap.find(address.0).ok_or(DriverError::INVALID_VALUE)
    }

    fn page_locked(&self, host: Address) -> Result<(Allocation, u64)> {
        let (found, offset) = self.known(host)?;
        require(found.kind.is_page_locked() && found.start + offset == host.0)?;
        Ok((found, offset))
    }

    /// Checks the device's side of a blocking copy, and waits for its turn.
    fn prepare_blocking_copy(&mut self, address: Address, bytes: usize, writes: bool) -> Result<()> {
        self.usable()?;
        if bytes > 0 {
            let region = Region::flat(&self.heap, address.0, bytes as u64, true)?;
            if writes {
                region.writable()?;
            }
            self.take_turn(Stream::DEFAULT)?;
        }
        Ok(())
    }

    fn unsupported<T>(&self) -> Result<T> {
        self.usable()?;
        Err(DriverError::NOT_SUPPORTED)
    }
}

impl Backend for Simulator {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn attributes(&self) -> Vec<Attribute> {
        card::attributes(self.heap.profile)
    }

    fn free_bytes(&mut self) -> Result<u64> {
        self.usable().map(|()| self.heap.free_device_bytes())
    }

    fn sticky_error(&self) -> Option<DriverError> {
        self.sticky
    }

    fn alloc_device(&mut self, bytes: u64) -> Result<Address> {
        self.usable()?;
        require(bytes > 0)?;
        self.heap.alloc(MemoryKind::Device, bytes, HostFlags::NONE)
    }

    fn alloc_pitched(&mut self, row_bytes: u64, rows: u64, element_bytes: u32) -> Result<(Address, u64)> {
        self.usable()?;
        require(matches!(element_bytes, 4 | 8 | 16))?;
        let pitch_bytes = self.info.pitch_for(row_bytes, rows)?;
        Ok((self.alloc_device(pitch_bytes * rows)?, pitch_bytes))
    }

    fn free_device(&mut self, address: Address) -> Result<()> {
        self.free(address, MemoryKind::Device)
    }

    fn alloc_pinned(&mut self, bytes: u64, flags: HostFlags) -> Result<Address> {
        self.usable()?;
        require(flags.0 < 8)?;
        if bytes == 0 {
            return Ok(Address::NULL);
        }
        // With unified addressing, pinned memory is always mapped.
        self.heap.alloc(MemoryKind::Pinned, bytes, flags.with(HostFlags::MAPPED, true))
    }

    fn free_pinned(&mut self, address: Address) -> Result<()> {
        self.free(address, MemoryKind::Pinned)
    }

    fn alloc_pageable(&mut self, bytes: u64) -> Result<Address> {
        self.heap.alloc_pageable(bytes)
    }

    fn free_pageable(&mut self, address: Address) -> Result<()> {
        self.heap.free_pageable(address)
    }

    fn register(&mut self, address: Address, bytes: u64, flags: HostFlags) -> Result<()> {
        self.usable()?;
        self.heap.register(address, bytes, flags)
    }

    fn unregister(&mut self, address: Address) -> Result<()> {
        self.usable()?;
        let registration = self.heap.registration_at(address)?;
        self.synchronize()?;
        self.heap.unregister(&registration);
        Ok(())
    }

    fn device_pointer(&mut self, host: Address) -> Result<Address> {
        self.page_locked(host).map(|(found, offset)| Address(found.device_start + offset))
    }

    fn host_flags(&mut self, host: Address) -> Result<HostFlags> {
        self.page_locked(host).map(|(found, _)| found.flags)
    }

    fn pointer_attributes(&mut self, address: Address) -> Result<PointerAttributes> {
        let (found, offset) = self.known(address)?;
        Ok(PointerAttributes {
            on_device: found.kind == MemoryKind::Device,
            host_address: found.kind.is_page_locked().then_some(Address(found.start + offset)),
            device_address: Some(Address(found.device_start + offset)),
            range_start: Address(address.0 - offset),
            range_bytes: found.bytes,
        })
    }

    fn cpu_read(&mut self, address: Address, into: &mut [u8]) -> Result<()> {
        self.heap.read_as(Actor::Cpu, address.0, into)
    }

    fn cpu_write(&mut self, address: Address, bytes: &[u8]) -> Result<()> {
        self.heap.write_as(Actor::Cpu, address.0, bytes)
    }

    fn copy(&mut self, copy: &FlatCopy, stream: Option<Stream>) -> Result<()> {
        self.usable_on(stream)?;
        self.start(Transfer::flat(&self.heap, copy)?, stream)
    }

    fn copy_pitched(&mut self, copy: &PitchedCopy, stream: Option<Stream>) -> Result<()> {
        self.usable_on(stream)?;
        self.start(Transfer::pitched(&self.heap, copy)?, stream)
    }

    fn upload(&mut self, to: Address, bytes: &[u8]) -> Result<()> {
        self.prepare_blocking_copy(to, bytes.len(), true)?;
        self.heap.write_as(Actor::CopyEngine, to.0, bytes)
    }

    fn download(&mut self, from: Address, into: &mut [u8]) -> Result<()> {
        self.prepare_blocking_copy(from, into.len(), false)?;
        self.heap.read_as(Actor::CopyEngine, from.0, into)
    }

    fn set(&mut self, address: Address, value: u8, bytes: u64, stream: Stream) -> Result<()> {
        self.usable_on(Some(stream))?;
        if bytes == 0 {
            return Ok(());
        }
        let region = Region::flat(&self.heap, address.0, bytes, true)?.writable()?;
        self.enqueue(stream, Some(Work::Fill(region, Extent::flat(bytes), value)), None)
    }

    fn set_rows(
        &mut self,
        to: &PitchedSide,
        value: u8,
        row_bytes: u64,
        rows: u64,
        stream: Stream,
    ) -> Result<()> {
        self.usable_on(Some(stream))?;
        let extent = Extent { row_bytes, rows, slices: 1 };
        if extent.bytes() == 0 {
            return Ok(());
        }
        // Unlike a copy, a fill of one row ignores its pitch.
        require(rows == 1 || to.pitch_bytes >= row_bytes)?;
        let side = PitchedSide::rows(to.first_byte(), to.pitch_bytes.max(row_bytes));
        let region = Region::pitched(&self.heap, &side, extent, true)?.writable()?;
        self.enqueue(stream, Some(Work::Fill(region, extent, value)), None)
    }

    fn launch(&mut self, kernel: &Kernel, launch: &Launch, stream: Stream) -> Result<()> {
        self.usable_on(Some(stream))?;
        let within = |size: Dim3, most: Dim3| size.iter().zip(most).all(|(n, most)| (1..=most).contains(n));
        require(within(launch.grid, self.info.max_grid) && within(launch.block, self.info.max_block))?;
        require(launch.block.iter().product::<u32>() <= self.info.max_threads_per_block)?;
        require(launch.shared_bytes <= self.info.shared_bytes_per_block)?;
        self.enqueue(stream, Some(Work::Kernel(*kernel, launch.clone())), None)
    }

    fn preload(&mut self, _: &Kernel) -> Result<()> {
        self.usable()
    }

    fn load_module(&mut self, _: &[u8]) -> Result<Module> {
        self.unsupported()
    }

    fn unload_module(&mut self, _: Module) -> Result<()> {
        self.unsupported()
    }

    fn module_global(&mut self, _: Module, _: &str) -> Result<(Address, u64)> {
        self.unsupported()
    }

    fn launch_from(&mut self, _: Module, _: &str, _: &Launch, _: Stream) -> Result<()> {
        self.unsupported()
    }

    fn set_defects(&mut self, defects: &[Defect]) -> Result<()> {
        self.synchronize()?;
        self.heap.defects = defects.iter().copied().map(Planted::new).collect();
        Ok(())
    }

    fn create_stream(&mut self, non_blocking: bool) -> Result<Stream> {
        self.usable().map(|()| self.streams.create_stream(non_blocking))
    }

    fn destroy_stream(&mut self, stream: Stream) -> Result<()> {
        self.usable()?;
        self.streams.destroy_stream(stream)
    }

    /// Time passes between two questions: a busy stream says so once, so that a polling loop ends.
    fn stream_is_idle(&mut self, stream: Stream) -> Result<bool> {
        self.usable()?;
        let places = self.streams.outstanding(stream)?;
        let was_idle = !self.streams.any_pending(&places);
        self.finish(places).map(|()| was_idle)
    }

    fn synchronize_stream(&mut self, stream: Stream) -> Result<()> {
        self.usable()?;
        self.finish(self.streams.outstanding(stream)?)
    }

    fn synchronize(&mut self) -> Result<()> {
        self.finish(self.streams.everything())
    }

    fn synchronize_watched(&mut self, watch: Watch<'_>) -> Result<()> {
        self.finish_watched(self.streams.everything(), watch)
    }

    fn create_event(&mut self) -> Result<Event> {
        self.usable().map(|()| self.streams.create_event())
    }

    fn destroy_event(&mut self, event: Event) -> Result<()> {
        self.usable()?;
        self.streams.destroy_event(event)
    }

    fn record_event(&mut self, event: Event, stream: Stream) -> Result<()> {
        self.usable()?;
        self.streams.record(event, stream)?;
        self.drain_overflow()
    }

    fn wait_event(&mut self, stream: Stream, event: Event) -> Result<()> {
        self.usable()?;
        self.enqueue(stream, None, self.streams.recorded_at(event)?)
    }

    fn synchronize_event(&mut self, event: Event) -> Result<()> {
        self.usable()?;
        self.finish(self.streams.recorded_at(event)?.into_iter().collect())
    }

    fn elapsed_seconds(&mut self, _: Event, _: Event) -> Result<f64> {
        self.unsupported()
    }
}
