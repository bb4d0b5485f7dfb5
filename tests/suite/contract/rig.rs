//! A backend with the short helpers and kernels that the cases are written in.

use std::ops::{Deref, DerefMut};

use memloupe::backend::{Arg, Backend, CopyKind, FlatCopy, Kernel, Launch, Result, Stream};
use memloupe::memory::{Address, HostFlags};

/// About a quarter of a second.
const LONG_CYCLES: u64 = 500_000_000;

pub const STORE_AFTER: Kernel = Kernel {
    ptx: memloupe::ptx!("contract"),
    name: "store_after",
    reference: |memory, launch| {
        memory.write(launch.pointer(0)?, 4, &(launch.number(1)? as u32).to_le_bytes())
    },
};

const STORE_THROUGH: Kernel = Kernel {
    ptx: memloupe::ptx!("contract"),
    name: "store_through",
    reference: |memory, launch| {
        let mut row = [0; 8];
        memory.read(launch.pointer(0)?, 8, &mut row)?;
        memory.write(Address(u64::from_le_bytes(row)), 4, &(launch.number(1)? as u32).to_le_bytes())
    },
};

/// The helpers that make buffers panic on failure, so that a case's error is always its subject's.
pub struct Rig(Box<dyn Backend>);

impl Deref for Rig {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Rig {
    pub fn new(backend: Box<dyn Backend>) -> Self {
        Self(backend)
    }

    pub fn device(&mut self, bytes: u64) -> Address {
        self.alloc_device(bytes).unwrap()
    }

    pub fn zeroed_device(&mut self, bytes: u64) -> Address {
        let address = self.device(bytes);
        self.set(address, 0, bytes, Stream::DEFAULT).and_then(|()| self.synchronize()).unwrap();
        address
    }

    pub fn pinned(&mut self, bytes: u64) -> Address {
        let address = self.alloc_pinned(bytes, HostFlags::NONE).unwrap();
        self.cpu_write(address, &vec![0; bytes as usize]).unwrap();
        address
    }

    pub fn pageable(&mut self, bytes: u64) -> Address {
        self.alloc_pageable(bytes).unwrap()
    }

    /// Registers part of a new pageable buffer of 1 MiB, and gives the buffer.
    pub fn registered(&mut self, offset: u64, bytes: u64, flags: u32) -> Address {
        let buffer = self.pageable(1 << 20);
        self.register(buffer + offset, bytes, HostFlags(flags)).unwrap();
        buffer
    }

    /// A pageable buffer that holds 0, 1, 2 and so on.
    pub fn counting(&mut self) -> Address {
        let buffer = self.pageable(256);
        self.cpu_write(buffer, &(0..=255).collect::<Vec<u8>>()).unwrap();
        buffer
    }

    pub fn flat(&mut self, to: Address, from: Address, bytes: u64, kind: CopyKind) -> Result<()> {
        self.copy(&FlatCopy { to, from, bytes, kind }, None)
    }

    /// A kernel stores 7.
    pub fn store(&mut self, to: Address) -> Result<()> {
        self.launch(&STORE_AFTER, &store_launch(to, 7, 0), Stream::DEFAULT)
    }

    pub fn store_late(&mut self, to: Address, value: u32, stream: Stream) -> Result<()> {
        self.launch(&STORE_AFTER, &store_launch(to, value, LONG_CYCLES), stream)
    }

    /// A kernel stores 7 where the pointer at `table` leads.
    pub fn store_through(&mut self, table: Address) -> Result<()> {
        self.launch(
            &STORE_THROUGH,
            &Launch::linear(1, 1, [Arg::Pointer(table), Arg::U32(7)]),
            Stream::DEFAULT,
        )
    }

    /// The CPU reads a byte.
    pub fn peek(&mut self, address: Address) -> Result<String> {
        let mut byte = [0];
        self.cpu_read(address, &mut byte).map(|()| byte[0].to_string())
    }

    /// Downloads bytes, as text.
    pub fn dump(&mut self, address: Address, bytes: usize) -> Result<String> {
        let mut into = vec![0; bytes];
        self.download(address, &mut into).map(|()| format!("{into:?}"))
    }
}

pub fn store_launch(to: Address, value: u32, cycles: u64) -> Launch {
    Launch::linear(1, 1, [Arg::Pointer(to), Arg::U32(value), Arg::U64(cycles)])
}
