//! Built-in kernels: PTX for a card, paired with a Rust reference for the simulator.

use super::Result;
use crate::memory::Address;

/// A compiled file of `kernels/`. Make one with [`ptx!`](crate::ptx).
#[derive(Clone, Copy, Debug)]
pub struct Ptx {
    pub name: &'static str,
    pub text: &'static str,
}

/// Embeds `kernels/NAME.ptx`.
#[macro_export]
macro_rules! ptx {
    ($name:literal) => {
        $crate::backend::Ptx {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name, ".ptx")),
        }
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    pub ptx: Ptx,
    /// The `extern "C"` name.
    pub name: &'static str,
    /// Does to memory what the whole grid does.
    pub reference: fn(&mut dyn KernelMemory, &Launch) -> Result<()>,
}

/// Memory as a kernel sees it. An error is the fault that the card would raise.
pub trait KernelMemory {
    /// Reads a run of accesses, each `access_bytes` wide and so aligned.
    fn read(&mut self, address: Address, access_bytes: u32, into: &mut [u8]) -> Result<()>;
    /// Writes a run of accesses, each `access_bytes` wide and so aligned.
    fn write(&mut self, address: Address, access_bytes: u32, bytes: &[u8]) -> Result<()>;
}

/// A cubin that a card has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(pub u64);

pub type Dim3 = [u32; 3];

/// One kernel parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arg {
    Pointer(Address),
    U64(u64),
    U32(u32),
    /// Any other value, in the card's layout.
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: u32,
    pub args: Vec<Arg>,
}

impl Launch {
    pub fn new(grid: Dim3, block: Dim3, args: impl Into<Vec<Arg>>) -> Self {
        Self { grid, block, shared_bytes: 0, args: args.into() }
    }

    /// A one-dimensional launch.
    pub fn linear(blocks: u32, threads: u32, args: impl Into<Vec<Arg>>) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1], args)
    }

    /// The integer parameter at `index`, for a reference kernel.
    pub fn number(&self, index: usize) -> Result<u64> {
        match self.args.get(index) {
            Some(&Arg::U64(value)) => Ok(value),
            Some(&Arg::U32(value)) => Ok(value.into()),
            _ => Err(super::DriverError::INVALID_VALUE),
        }
    }

    /// The pointer parameter at `index`, for a reference kernel.
    pub fn pointer(&self, index: usize) -> Result<Address> {
        match self.args.get(index) {
            Some(&Arg::Pointer(address)) => Ok(address),
            _ => Err(super::DriverError::INVALID_VALUE),
        }
    }
}
