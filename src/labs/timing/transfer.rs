//! Copies whose bytes are proved: the source gets new data before the timing, the destination is read after it.

use serde::Serialize;

use super::kernels::{self, Pattern};
use super::rig::SCRATCH_BYTES;
use super::{Buffer, Engine, Rig};
use crate::backend::{CopyKind, FlatCopy, Stream};
use crate::labs::Outcome;

/// Changes every byte of every word from one pattern to the next.
const SEED_STEP: u32 = 0x3D5B_79A7;

#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub to: Buffer,
    pub from: Buffer,
    pub bytes: u64,
    pub engine: Engine,
}

impl Transfer {
    pub fn new(to: Buffer, from: Buffer, bytes: u64) -> Self {
        Self { to, from, bytes, engine: Engine::CopyEngine }
    }

    pub fn by(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    pub fn reversed(self) -> Self {
        Self { to: self.from, from: self.to, ..self }
    }

    /// The part of it that starts `offset` bytes in.
    pub fn piece(self, offset: u64, bytes: u64) -> Self {
        Self { to: self.to.after(offset), from: self.from.after(offset), bytes, ..self }
    }

    pub fn kind(self) -> CopyKind {
        match (self.from.on_device, self.to.on_device) {
            (false, false) => CopyKind::HostToHost,
            (false, true) => CopyKind::HostToDevice,
            (true, false) => CopyKind::DeviceToHost,
            (true, true) => CopyKind::DeviceToDevice,
        }
    }
}

impl<P: Serialize> Rig<'_, '_, P> {
    pub fn queue(&mut self, transfer: Transfer, stream: Stream) -> Outcome<()> {
        let Transfer { to, from, bytes, engine } = transfer;
        if engine == Engine::Kernel {
            return self
                .launch(&kernels::copy_bytes(to.kernel_address()?, from.kernel_address()?, bytes), stream);
        }
        let copy = FlatCopy { to: to.address, from: from.address, bytes, kind: transfer.kind() };
        Ok(self.backend().copy(&copy, Some(stream))?)
    }

    /// Data that no buffer holds yet, so a destination needs no clearing.
    pub fn new_pattern(&mut self) -> Pattern {
        self.last_pattern = self.last_pattern.plus(SEED_STEP);
        self.last_pattern
    }

    /// Fills a buffer with new data. The card does it, since a CPU is slow at write-combined memory.
    pub fn stamp(&mut self, buffer: Buffer, bytes: u64) -> Outcome<Pattern> {
        let pattern = self.new_pattern();
        if buffer.on_device {
            self.launch(&kernels::fill_pattern(buffer.address, bytes, pattern), self.stream)?;
        } else {
            for (offset, upload) in self.through_scratch(buffer, bytes) {
                self.launch(
                    &kernels::fill_pattern(self.scratch, upload.bytes, pattern.after(offset)),
                    self.stream,
                )?;
                self.queue(upload.reversed(), self.stream)?;
            }
        }
        self.backend().synchronize()?;
        Ok(pattern)
    }

    /// How many of a buffer's bytes differ from `pattern`, once all queued work is done.
    pub fn wrong_bytes(&mut self, buffer: Buffer, bytes: u64, pattern: Pattern) -> Outcome<u64> {
        self.clear_counter()?;
        if buffer.on_device {
            self.launch(&kernels::count_wrong(buffer.address, bytes, pattern, self.counter), self.stream)?;
        } else {
            for (offset, upload) in self.through_scratch(buffer, bytes) {
                self.queue(upload, self.stream)?;
                let count =
                    kernels::count_wrong(self.scratch, upload.bytes, pattern.after(offset), self.counter);
                self.launch(&count, self.stream)?;
            }
        }
        self.read_counter()
    }

    /// Runs `measure`, which must carry out the transfers, and counts the bytes that arrived wrong.
    pub fn verified<T>(
        &mut self,
        transfers: &[Transfer],
        measure: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(T, u64)> {
        let patterns: Outcome<Vec<_>> =
            transfers.iter().map(|each| self.stamp(each.from, each.bytes)).collect();
        let patterns = patterns?;
        let measured = measure(self)?;
        let counts =
            transfers.iter().zip(patterns).map(|(each, data)| self.wrong_bytes(each.to, each.bytes, data));
        Ok((measured, counts.sum::<Outcome<u64>>()?))
    }

    pub fn clear_counter(&mut self) -> Outcome<()> {
        self.backend().synchronize()?;
        Ok(self.cx.backend.set(self.counter, 0, 8, self.stream)?)
    }

    pub fn read_counter(&mut self) -> Outcome<u64> {
        let mut bytes = [0; 8];
        self.backend().synchronize()?;
        self.cx.backend.download(self.counter, &mut bytes)?;
        Ok(u64::from_le_bytes(bytes))
    }

    /// The uploads that bring a host buffer to the scratch buffer piece by piece, each with its offset.
    fn through_scratch(&self, host: Buffer, bytes: u64) -> Vec<(u64, Transfer)> {
        let scratch = Buffer { address: self.scratch, for_kernels: None, on_device: true };
        let upload = |offset| Transfer::new(scratch, host.after(offset), SCRATCH_BYTES.min(bytes - offset));
        (0..bytes).step_by(SCRATCH_BYTES as usize).map(|offset| (offset, upload(offset))).collect()
    }
}
