//! Who may touch which bytes. Page tables decide, not allocations, which is why overruns are silent.

use super::heap::Heap;
use super::space::Backing;
use crate::backend::{DriverError, KernelMemory, Result};
use crate::memory::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Actor {
    Cpu,
    KernelReading,
    KernelWriting,
    /// Works on ranges that the driver has checked already.
    CopyEngine,
}

impl Heap {
    /// Hands `visit` the run in pieces, each with its offset into the run.
    pub(super) fn touch(
        &mut self,
        actor: Actor,
        address: u64,
        bytes: usize,
        mut visit: impl FnMut(usize, &mut [u8]),
    ) -> Result<()> {
        let mut done = 0;
        while done < bytes {
            let Some(tail) = self.reach(actor, address.wrapping_add(done as u64)) else {
                return Err(if actor == Actor::Cpu {
                    DriverError::HOST_FAULT
                } else {
                    DriverError::ILLEGAL_ADDRESS
                });
            };
            let length = tail.len().min(bytes - done);
            visit(done, &mut tail[..length]);
            done += length;
        }
        for defect in &mut self.defects {
            defect.act(&mut self.space);
        }
        Ok(())
    }

    pub(super) fn read_as(&mut self, actor: Actor, address: u64, into: &mut [u8]) -> Result<()> {
        self.touch(actor, address, into.len(), |at, piece| into[at..at + piece.len()].copy_from_slice(piece))
    }

    pub(super) fn write_as(&mut self, actor: Actor, address: u64, bytes: &[u8]) -> Result<()> {
        self.touch(actor, address, bytes.len(), |at, piece| {
            piece.copy_from_slice(&bytes[at..at + piece.len()]);
        })
    }

    /// The bytes from `address` on that the actor reaches in one piece.
    fn reach(&mut self, actor: Actor, address: u64) -> Option<&mut [u8]> {
        let backing = self.space.tail(address).map(|(backing, _)| backing);
        let host_address = match (actor, backing) {
            (Actor::Cpu, None | Some(Backing::Device)) => return None,
            (_, None) => self.unalias(address)?,
            (Actor::KernelReading | Actor::KernelWriting, Some(Backing::Pageable))
                if !self.profile.kernels_reach_pageable =>
            {
                (!self.profile.registered_pairs_differ).then_some(address)?
            }
            _ => return Some(self.space.tail(address)?.1),
        };
        let locker = self.locker_of(host_address)?;
        if actor == Actor::KernelWriting && locker.read_only {
            return None;
        }
        let (_, tail) = self.space.tail(host_address)?;
        let length = tail.len().min((locker.pages().end - host_address) as usize);
        Some(&mut tail[..length])
    }
}

impl KernelMemory for Heap {
    fn read(&mut self, address: Address, access_bytes: u32, into: &mut [u8]) -> Result<()> {
        check_alignment(address, access_bytes, into.len())?;
        self.read_as(Actor::KernelReading, address.0, into)
    }

    fn write(&mut self, address: Address, access_bytes: u32, bytes: &[u8]) -> Result<()> {
        check_alignment(address, access_bytes, bytes.len())?;
        self.write_as(Actor::KernelWriting, address.0, bytes)
    }
}

fn check_alignment(address: Address, access_bytes: u32, run_bytes: usize) -> Result<()> {
    if run_bytes == 0 || address.0.is_multiple_of(access_bytes.max(1).into()) {
        Ok(())
    } else {
        Err(DriverError::MISALIGNED_ADDRESS)
    }
}
