//! Every way in which following a pointer can be wrong.

use super::{Draft, explained};
use crate::backend::DriverError;
use crate::memory::size::{self, MIB, count};
use crate::program::machine::{Halt, Machine, Result, Sort, Tag, Touch, Value};
use crate::program::{BufferId, Code, Home};

/// A card maps memory in large pages, so only an access this far out is sure to fault.
const FAR_BYTES: u64 = 64 * MIB;

#[derive(Clone, Copy)]
pub struct Access {
    pub pointer: Value,
    pub bytes: u64,
    pub align: u64,
    pub touch: Touch,
}

#[derive(Clone, Copy)]
pub enum Reach {
    Bytes(BufferId, u64),
    /// Hardware would let it pass. The model drops a write, and reads zero with this tag.
    Stray(Tag),
}

impl Machine {
    /// The end of the process on the host, and of the kernel on the device.
    pub fn fault<T>(&self, finding: usize) -> Result<T> {
        Err(Box::new(if self.thread.on_device() {
            Halt::Fault(DriverError::ILLEGAL_ADDRESS, Some(finding))
        } else {
            Halt::Crash { status: 139, cause: "a segmentation fault" }
        }))
    }

    fn stray(&mut self, finding: usize) -> Reach {
        self.distrust_kernel();
        Reach::Stray(explained(finding))
    }

    pub(super) fn distrust_kernel(&mut self) {
        if let Some(grid) = &mut self.grid {
            grid.is_unvetted = true;
        }
    }

    /// `thread 3 of block 0 writes 4 B`.
    pub(super) fn deed(&self, access: Access) -> String {
        format!(
            "{} {} {}",
            self.actor(),
            if access.touch == Touch::Read { "reads" } else { "writes" },
            size::bytes(access.bytes)
        )
    }

    pub fn vet_access(&mut self, access: Access) -> Result<Reach> {
        let Some(id) = self.buffer_of(access.pointer) else {
            let finding = self.invalid_pointer(access.pointer, &self.deed(access));
            return self.fault(finding);
        };
        let (block, on_device) = (&self.memory[id], self.thread.on_device());
        let offset = block.offset_of(access.pointer.bits);
        if !on_device && block.home.is_on_device() && !self.is_setting_up_globals() {
            return self.host_follows_device(access, id, offset);
        }
        if block.freed.is_some() {
            let is_unmapped = block.home == Home::Pinned && !on_device
                || block.home.is_pageable() && on_device
                || block.bytes >= FAR_BYTES;
            let finding = self.use_after_free(id, offset, access.bytes, |machine| machine.deed(access));
            return if is_unmapped { self.fault(finding) } else { Ok(self.stray(finding)) };
        }
        if on_device && block.home.is_pageable() && block.home != Home::Literal {
            self.vet_pageable(access, id, offset)?;
        }
        let block = &self.memory[id];
        let fits = (offset as u64) < block.bytes && access.bytes <= block.bytes - offset as u64;
        if let Some(rows) = block.rows {
            self.follow_walk(access, id, offset, rows, fits);
        }
        if !fits {
            let finding = self.out_of_bounds(access, id, offset);
            let is_far = offset.unsigned_abs() > self.memory[id].bytes + FAR_BYTES
                || self.memory[id].home == Home::Shared && offset.unsigned_abs() >= 1 << 18;
            return if is_far { self.fault(finding) } else { Ok(self.stray(finding)) };
        }
        if on_device && access.pointer.bits & (access.align - 1) != 0 {
            let finding = self.misaligned(access, id, offset);
            return Err(Box::new(Halt::Fault(DriverError::MISALIGNED_ADDRESS, Some(finding))));
        }
        if !on_device && !self.memory[id].uses.is_empty() {
            self.check_host_use(id, offset as u64..offset as u64 + access.bytes, access.touch != Touch::Read);
        }
        Ok(Reach::Bytes(id, offset as u64))
    }

    /// The initialisers of `__device__` variables run on the host, before `main`.
    fn is_setting_up_globals(&self) -> bool {
        self.thread.frames().all(|frame| self.program.routines[frame.routine].line == 0)
    }

    /// `deed` says what was done through the pointer.
    pub fn invalid_pointer(&mut self, pointer: Value, deed: &str) -> usize {
        let cause = match pointer.tag.sort() {
            Sort::Explained => Some(pointer.tag.number()),
            _ => self.diagnosis.first(Code::LostAllocation).or(self.runtime.cuda.sticky_cause()).or_else(
                || {
                    // A null pointer has no identity, and one that failed a call is usually passed to the next.
                    let is_null = pointer.tag.is_defined() && pointer.bits == 0;
                    self.diagnosis.first(Code::InvalidPointer).filter(|_| is_null)
                },
            ),
        };
        if let Some(finding) = cause {
            return self.symptom(finding);
        }
        self.report(Code::InvalidPointer, None, |machine| {
            let variable =
                machine.program.variable(pointer.tag.number()).filter(|_| pointer.tag.sort() == Sort::Unset);
            let which = match variable {
                Some(variable) if variable.ty.is_pointer() => {
                    format!("`{}`, which was never assigned", variable.name)
                }
                _ if !pointer.tag.is_defined() => "a pointer that was never assigned".to_owned(),
                _ if pointer.bits < 1 << 32 => "a null pointer".to_owned(),
                _ => format!("{:#x}, which belongs to no allocation", pointer.bits),
            };
            let draft = Draft::new(
                format!("{deed} through {which}."),
                "Point it at an allocation first, and check that the allocation succeeded.",
            );
            let draft = draft.related(machine.runtime.failed_allocation_line, "this allocation failed");
            machine.with_address_lines(
                draft.related(variable.map_or(0, |variable| variable.line), "declared here"),
            )
        })
    }

    pub fn bad_call(&mut self, callee: Value) -> Result<()> {
        let finding = self.invalid_pointer(callee, &format!("{} calls a function", self.actor()));
        self.fault(finding)
    }

    fn host_follows_device(&mut self, access: Access, id: BufferId, offset: i64) -> Result<Reach> {
        let is_symbol = self.memory[id].home == Home::Symbol;
        let finding = self.report(Code::HostDerefDevice, Some(id), |machine| {
            let fix = match (is_symbol, access.touch) {
                (true, _) => "Use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`.",
                (false, Touch::Read) => {
                    "Copy the bytes to host memory with `cudaMemcpy`, and read them there."
                }
                (false, _) => "Build the value in host memory, then copy it over with `cudaMemcpy`.",
            };
            let message =
                format!("{} of {}, which is device memory.", machine.deed(access), machine.name_of(id));
            machine.with_origin(Draft::new(message, fix).bytes(id, offset, access.bytes), id)
        });
        // The host has a shadow of each symbol, so it does not crash there.
        if is_symbol { Ok(self.stray(finding)) } else { self.fault(finding) }
    }

    fn vet_pageable(&mut self, access: Access, id: BufferId, offset: i64) -> Result<()> {
        let block = &self.memory[id];
        let is_outside = offset as u64 >= block.bytes && !block.registrations.is_empty();
        let registration = block.registration_at(offset as u64);
        let reaches = registration.is_some_and(|own| {
            access.pointer.bits.wrapping_sub(own.alias) == offset as u64 - own.range.start
        });
        if reaches || is_outside {
            return Ok(());
        }
        if self.driver.info.kernels_reach_pageable {
            // The card would look for it in the worker's address space.
            self.distrust_kernel();
            return Ok(());
        }
        let (kind, fix) = match registration {
            Some(_) => (
                "registered, but by its host address",
                "Pass the address that `cudaHostGetDevicePointer` gives.",
            ),
            None => (
                "pageable host memory",
                "Copy it to memory from `cudaMalloc` and pass that, or allocate it with `cudaHostAlloc`.",
            ),
        };
        let finding = self.report(Code::DeviceDerefHost, Some(id), |machine| {
            let message = format!("{} of {}, which is {kind}.", machine.deed(access), machine.name_of(id));
            machine.with_address_lines(
                machine.with_origin(Draft::new(message, fix).bytes(id, offset, access.bytes), id),
            )
        });
        self.fault(finding)
    }

    pub fn use_after_free(
        &mut self,
        id: BufferId,
        offset: i64,
        bytes: u64,
        deed: impl FnOnce(&Self) -> String,
    ) -> usize {
        let (by, line) = self.memory[id].freed.unwrap_or_default();
        self.report(Code::UseAfterFree, Some(id), |machine| {
            let (how, fix) = match by {
                "return" => (
                    "ended when its function returned".to_owned(),
                    "Allocate it, or declare it in the caller.",
                ),
                _ => (format!("`{by}` released on line {line}"), "Release it only after its last use."),
            };
            let message = format!("{} of {}, which {how}.", deed(machine), machine.name_of(id));
            machine.with_origin(
                Draft::new(message, fix).bytes(id, offset, bytes).related(line, "released here"),
                id,
            )
        })
    }

    /// A thread past the edge of one array is past the edge of the others for the same reason.
    fn overrun_by_this_thread(&self) -> Option<usize> {
        let thread = self.thread_of(self.thread.writer)?;
        self.diagnosis.entries.iter().map(|entry| &entry.finding).position(|finding| {
            finding.code == Code::OutOfBounds && finding.step == self.step() && finding.thread == Some(thread)
        })
    }

    fn out_of_bounds(&mut self, access: Access, id: BufferId, offset: i64) -> usize {
        let is_known = self.diagnosis.entries.iter().any(|entry| entry.finding.line == self.line());
        if !is_known && self.memory[id].rows.is_none() && self.memory[id].blame.is_none() {
            self.memory[id].blame = self.overrun_by_this_thread();
        }
        if let Some(cause) = self.memory[id].blame {
            return self.symptom(cause);
        }
        self.report(Code::OutOfBounds, Some(id), |machine| {
            let (bytes, name) = (machine.memory[id].bytes, machine.name_of(id));
            let place = match offset {
                ..0 => format!("at a place {} before the start of {name}", size::bytes(offset.unsigned_abs())),
                _ => format!("at offset {} of {name}, which has {} B", count(offset as u64), count(bytes)),
            };
            let fix = match machine.memory[id].home {
                Home::Shared => "Size the shared array for the block; an `extern` one gets its bytes from the launch's third argument.",
                _ if machine.thread.on_device() => "Have threads past the edge of the data do nothing, and check the allocation's size in bytes.",
                _ => "Keep the index within the allocation, and check the allocation's size in bytes.",
            };
            let draft = Draft::new(format!("{} {place}.", machine.deed(access)), fix).bytes(id, offset, access.bytes);
            machine.with_address_lines(machine.with_origin(draft, id))
        })
    }

    fn misaligned(&mut self, access: Access, id: BufferId, offset: i64) -> usize {
        if let Some(cause) = self.memory[id].blame {
            return self.symptom(cause);
        }
        self.report(Code::Misaligned, Some(id), |machine| {
            let (deed, name, align) = (machine.deed(access), machine.name_of(id), access.align);
            let message = format!(
                "{deed} at offset {} of {name}, an address that is not a multiple of {align}.",
                count(offset as u64)
            );
            let fix = format!("Start at a multiple of {align} bytes, or use narrower accesses.");
            machine.with_address_lines(Draft::new(message, fix).bytes(id, offset, access.bytes))
        })
    }
}
