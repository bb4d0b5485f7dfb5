//! Allocations that are released wrongly, lost, or never released.

use super::Draft;
use crate::memory::size::{self, count};
use crate::program::machine::{Machine, Origin, Value};
use crate::program::{BufferId, Code};

/// The function that releases what an allocator gives.
fn releaser(allocator: &str) -> &'static str {
    match allocator {
        "cudaHostAlloc" | "cudaMallocHost" => "cudaFreeHost",
        "new" => "delete",
        "new[]" => "delete[]",
        "a container" => "a container",
        _ if allocator.starts_with("cuda") => "cudaFree",
        _ => "free",
    }
}

impl Machine {
    /// The buffer that a release may free, or the finding that says why there is none.
    pub fn vet_release(&mut self, pointer: Value, by: &'static str) -> Result<BufferId, usize> {
        let Some(id) = self.buffer_of(pointer) else {
            return Err(self.invalid_pointer(pointer, &format!("`{by}` releases memory")));
        };
        let block = &self.memory[id];
        let (offset, bytes, name) =
            (pointer.bits.wrapping_sub(block.address) as i64, block.bytes, self.name_of(id));
        let (code, draft) = match (block.allocator().map(releaser), block.freed) {
            (Some(_), Some((first, line))) => {
                let message =
                    format!("`{by}` releases {name}, which `{first}` already released on line {line}.");
                (
                    Code::DoubleFree,
                    Draft::new(message, "Release each allocation once; two pointers may name the same one.")
                        .related(line, "first released here"),
                )
            }
            (None, _) => (
                Code::WrongFree,
                Draft::new(
                    format!("`{by}` is given {name}, which is a variable and no allocation."),
                    "Pass the pointer that the allocator gave, not an address of it.",
                ),
            ),
            (Some(right), _) if right != by => {
                let message = format!(
                    "`{by}` is given {name}, which came from `{}`.",
                    block.allocator().unwrap_or_default()
                );
                (Code::WrongFree, Draft::new(message, format!("Release it with `{right}`.")))
            }
            _ if offset != 0 => {
                let message = format!(
                    "`{by}` is given a pointer {} B from the start of {name}.",
                    count(offset.unsigned_abs())
                );
                (
                    Code::WrongFree,
                    Draft::new(message, "Keep the pointer that the allocator gave, and release that."),
                )
            }
            _ => return Ok(id),
        };
        let finding =
            self.report(code, Some(id), |machine| machine.with_origin(draft.bytes(id, 0, bytes), id));
        self.memory[id].blame.get_or_insert(finding);
        Err(finding)
    }

    /// A host function is returning: does a parameter hold the only pointer to something that it allocated?
    #[cold]
    pub fn check_lost_allocations(&mut self, result: Value) {
        let frame = self.thread.frame;
        let own = self.thread.owned[frame.first_owned..].to_vec();
        let mut held = Vec::new();
        for &variable in &own {
            let Origin::Local(number) = self.memory[variable].origin else { continue };
            let Some(parameter) = self
                .program
                .variable(number)
                .filter(|local| local.is_parameter && !self.program.types.owns_storage(&local.ty))
            else {
                continue;
            };
            self.memory.stored_pointers(variable, |_, pointer| {
                let is_new = |id: &BufferId| {
                    let block = &self.memory[*id];
                    block.allocator().is_some() && block.freed.is_none() && block.step >= frame.entered_at
                };
                held.extend(pointer.tag.buffer().filter(is_new).map(|id| (id, parameter.name.clone())));
            });
        }
        held.retain(|&(id, _)| result.tag.buffer() != Some(id) && !self.is_pointed_at(id, &own));
        if !held.is_empty() && self.diagnosis.returned.len() < 4 {
            self.diagnosis.returned.extend(self.describe_frame(&self.thread, &frame));
        }
        for (id, parameter) in held {
            let finding = self.report_on(self.memory[id].line, Code::LostAllocation, Some(id), |machine| {
                let (block, function) = (&machine.memory[id], &machine.program.routines[frame.routine]);
                let message = format!(
                    "`{}` stores the address of {} in `{parameter}`, a by-value parameter of `{}`, so the caller never gets it.",
                    block.allocator().unwrap_or_default(), size::bytes(block.bytes), function.name,
                );
                let fix = format!("Take `{parameter}` by reference or by pointer, or return the allocation.");
                let caller = machine.thread.lines(&machine.program).nth(1).unwrap_or(0);
                Draft::new(message, fix).bytes(id, 0, block.bytes).related(caller, "the caller's pointer is copied here")
            });
            self.memory[id].blame = Some(finding);
        }
    }

    fn is_pointed_at(&self, target: BufferId, ignored: &[BufferId]) -> bool {
        // Newest first, since whatever keeps it is likely to be recent or on the stack.
        let live = self
            .memory
            .iter()
            .rev()
            .filter(|(id, block)| block.freed.is_none() && *id != target && !ignored.contains(id));
        live.map(|(id, _)| id).any(|id| {
            let mut found = false;
            self.memory.stored_pointers(id, |_, pointer| found |= pointer.tag.buffer() == Some(target));
            found
        })
    }

    /// Only a program that ran to its end without a fault has had its chance to release everything.
    pub fn report_leaks(&mut self) {
        let mut by_line = std::collections::BTreeMap::<u32, (BufferId, u64, u64)>::new();
        for (id, block) in self.memory.iter() {
            if block.freed.is_none()
                && block.blame.is_none()
                && block.allocator().is_some_and(|name| name != "a container")
            {
                let (_, allocations, bytes) = by_line.entry(block.line).or_insert((id, 0, 0));
                (*allocations, *bytes) = (*allocations + 1, *bytes + block.bytes);
            }
        }
        for (line, (id, allocations, bytes)) in by_line.into_iter().take(20) {
            self.report_on(line, Code::Leak, None, |machine| {
                let block = &machine.memory[id];
                let message = match allocations {
                    1 => format!("{} ({}) is never released.", machine.name_of(id), size::bytes(bytes)),
                    _ => format!(
                        "{} allocations made here ({} in all) are never released.",
                        count(allocations),
                        size::bytes(bytes)
                    ),
                };
                Draft::new(
                    message,
                    format!("Release it with `{}`.", releaser(block.allocator().unwrap_or_default())),
                )
                .bytes(id, 0, block.bytes)
            });
        }
    }
}
