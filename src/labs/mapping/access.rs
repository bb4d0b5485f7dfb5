//! Who may touch what, found by trying. A trial may kill its worker, so it makes a buffer of its own.
//!
//! A kernel's trial that the card's attributes say would fault is only predicted, unless the user asks for it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::held::Held;
use super::sharing::kernels_take_host_address;
use super::{MemoryType, sharing};
use crate::backend::{Backend, DriverError, Result};
use crate::labs::{Context, Faults, Job, LabError, Order, Outcome};
use crate::memory::{Address, HostFlags};

const TRIAL_BYTES: u64 = 4096;
const MARK: i32 = 0x10_0be5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Cpu,
    Gpu,
}

/// How a read and a write went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Ok,
    Segfault,
    KernelFault(DriverError),
    /// The kernel was not run, because the card would fault like this.
    PredictedFault(DriverError),
    /// Nothing faulted, but the address leads to other bytes.
    OtherBytes,
    /// The driver would not make such a buffer.
    Refused(DriverError),
}

impl Access {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Ok | Self::Refused(_))
    }

    pub fn is_predicted(self) -> bool {
        matches!(self, Self::PredictedFault(_))
    }

    /// Whether a read and a write were really attempted.
    pub fn was_tried(self) -> bool {
        !matches!(self, Self::PredictedFault(_) | Self::Refused(_))
    }
}

/// One side reads and writes one type of memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub memory: MemoryType,
    pub side: Side,
    /// Use the other side's address, although this side has its own.
    pub crossed: bool,
    /// The card that the answer is wanted from. A worker that has fallen back to the simulator refuses.
    pub card_index: Option<u32>,
    pub faults: Faults,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tried {
    pub access: Access,
    pub reported_flags: Option<HostFlags>,
    pub addresses_equal: Option<bool>,
}

impl Tried {
    pub fn only(access: Access) -> Self {
        Self { access, reported_flags: None, addresses_equal: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessRow {
    pub memory: MemoryType,
    pub reported_flags: Option<HostFlags>,
    /// `None` unless it has both addresses.
    pub addresses_equal: Option<bool>,
    pub cpu: Access,
    pub gpu: Access,
    /// Where the two addresses differ: the CPU by the device's, and a kernel by the host's.
    #[serde(default)]
    pub crossed: Option<[Access; 2]>,
}

impl AccessRow {
    /// The CPU's and the kernel's outcome, and then the crossed ones if there are any.
    pub fn outcomes(&self) -> impl Iterator<Item = Access> {
        [self.cpu, self.gpu].into_iter().chain(self.crossed.into_iter().flatten())
    }
}

/// A row for every kind and set of flags; empty until they have been tried.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AccessTable {
    pub rows: Vec<AccessRow>,
    /// Why the trials could not be run.
    pub problem: Option<String>,
}

impl AccessTable {
    pub fn has_predictions(&self) -> bool {
        self.rows.iter().flat_map(AccessRow::outcomes).any(Access::is_predicted)
    }

    pub fn row(&self, memory: MemoryType) -> Option<&AccessRow> {
        self.rows.iter().find(|row| row.memory == memory)
    }

    pub fn access(&self, memory: MemoryType, side: Side) -> Option<Access> {
        self.row(memory).map(|row| if side == Side::Cpu { row.cpu } else { row.gpu })
    }
}

impl Job for Trial {
    const NAME: &'static str = "mapping.trial";
    const ORDER: Order = Order::NewestWins;
    type State = ();
    type Progress = ();
    type Output = Tried;

    fn run(self, (): &mut (), cx: &mut Context<'_, ()>) -> Outcome<Tried> {
        let backend = &mut *cx.backend;
        if backend.info().index != self.card_index {
            return Err(LabError::Unsupported("The card does not admit another process.".to_owned()));
        }
        let mut held = match Held::allocate(backend, self.memory, TRIAL_BYTES) {
            Ok(held) => held,
            Err(error) => return Ok(Tried::only(Access::Refused(error))),
        };
        if let Err(error) = held.register(backend, self.memory, 0..TRIAL_BYTES) {
            held.free(backend)?;
            return Ok(Tried::only(Access::Refused(error)));
        }
        let (host, device) = held.addresses(backend, 0);
        let reported_flags = backend.host_flags(held.base).ok();
        let by_host_address = (self.side == Side::Cpu) != self.crossed;
        let address = if by_host_address { host } else { device }.unwrap_or(held.base);
        let card = backend.info();
        let kernel_reaches_it = Some(address) == device || kernels_take_host_address(card, self.memory.kind);
        let access = if self.side == Side::Cpu || kernel_reaches_it || self.faults.are_tried_on(card) {
            match self.touch(backend, &held, host.is_some(), address) {
                Ok(true) => Access::Ok,
                Ok(false) => Access::OtherBytes,
                Err(DriverError::HOST_FAULT) => Access::Segfault,
                Err(error) if error.is_kernel_fault() => Access::KernelFault(error),
                Err(error) => return Err(error.into()),
            }
        } else {
            Access::PredictedFault(DriverError::ILLEGAL_ADDRESS)
        };
        if backend.sticky_error().is_none() {
            held.free(backend)?;
        }
        Ok(Tried {
            access,
            reported_flags,
            addresses_equal: host.zip(device).map(|(host, device)| host == device),
        })
    }
}

impl Trial {
    /// Whether adding 1 through `address` changed the buffer, as seen by the way that always works.
    fn touch(
        self,
        backend: &mut dyn Backend,
        held: &Held,
        is_on_host: bool,
        address: Address,
    ) -> Result<bool> {
        let mut word = MARK.to_ne_bytes();
        if is_on_host { backend.cpu_write(held.base, &word) } else { backend.upload(held.base, &word) }?;
        if self.side == Side::Gpu {
            sharing::run_kernel(backend, address, 1, Duration::ZERO, |_| Ok(()))?;
        } else {
            backend.cpu_read(address, &mut word)?;
            backend.cpu_write(address, &i32::from_ne_bytes(word).wrapping_add(1).to_ne_bytes())?;
        }
        if is_on_host {
            backend.cpu_read(held.base, &mut word)
        } else {
            backend.download(held.base, &mut word)
        }?;
        Ok(i32::from_ne_bytes(word) == MARK + 1)
    }
}
