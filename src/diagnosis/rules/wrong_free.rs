//! Memory is released by the wrong function, or through a pointer that is not its start.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct WrongFree;

impl Rule<'_> for WrongFree {
    fn release(&mut self, cx: &mut Context<'_>, &Release { buffer, pointer, by }: &Release) -> Option<Cause> {
        let entry = &cx.ledger[buffer];
        let name = || cx.name_of(buffer);
        let wanted = by;
        let by = by.name();
        let distance = pointer.bits.abs_diff(entry.address);
        let draft = match entry.allocator() {
            None if entry.is_foreign() => Draft::new(
                format!("`{by}` is given {}, which CUDA did not allocate.", name()),
                "Release memory with the function that matches its allocator: `free` for `malloc`.",
            ),
            None => Draft::new(
                format!("`{by}` is given {}, which is a variable and no allocation.", name()),
                "Pass the pointer that the allocator gave, not an address of it.",
            ),
            Some(allocator) if allocator.releaser() != wanted => Draft::new(
                format!("`{by}` is given {}, which came from `{}`.", name(), allocator.name()),
                format!("Release it with `{}`.", allocator.releaser().name()),
            ),
            Some(_) if distance != 0 => Draft::new(
                format!("`{by}` is given a pointer {} B from the start of {}.", count(distance), name()),
                "Keep the pointer that the allocator gave, and release that.",
            ),
            Some(_) => return None,
        };
        Some(cx.report(Code::WrongFree, Some(buffer), |cx| {
            draft.whole(cx.ledger, buffer).origin(cx.ledger, buffer)
        }))
    }

    fn unregister(
        &mut self,
        cx: &mut Context<'_>,
        &Unregister { buffer, offset }: &Unregister,
    ) -> Option<Cause> {
        let entry = &cx.ledger[buffer];
        let fix = match entry.registration_at(offset) {
            _ if entry.home == Home::Pinned => "Release it with `cudaFreeHost`.",
            Some(own) if own.range.start != offset => "Pass the pointer that was registered.",
            _ => return None,
        };
        Some(cx.report(Code::WrongFree, Some(buffer), |cx| {
            let message = format!(
                "`cudaHostUnregister` is given a pointer into {} that `cudaHostRegister` was not given.",
                cx.name_of(buffer)
            );
            Draft::new(message, fix).bytes(buffer, offset as i64, 1)
        }))
    }
}
