//! A kernel reads or writes pageable host memory, on a card that cannot.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct DeviceDerefHost;

impl Rule<'_> for DeviceDerefHost {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        let is_wrong = outcome::reaches_for_pageable(&cx.ledger[access.buffer], access);
        (is_wrong && !cx.ledger.device.info.kernels_reach_pageable).then(|| report(cx, access))
    }

    fn unresolved(
        &mut self,
        cx: &mut Context<'_>,
        &Unresolved { action, .. }: &Unresolved<'_>,
    ) -> Option<Cause> {
        matches!(action, Action::CallHostFunction(_)).then(|| {
            cx.report(Code::DeviceDerefHost, None, |cx| {
                let message = format!("{} through an address that the host took, which is no address on the device.", cx.action_words(action));
                let fix = "Pass a functor or a template argument, or copy the address out of a `__device__` variable with `cudaMemcpyFromSymbol`.";
                Draft::new(message, fix)
            })
        })
    }

    /// On the host, a `__device__` variable's name stands for a shadow in host memory.
    fn kernel_start(&mut self, cx: &mut Context<'_>, start: &KernelStart<'_>) -> Option<Cause> {
        let id = outcome::symbol_among(cx.ledger, start.arguments)?;
        Some(cx.report(Code::DeviceDerefHost, Some(id), |cx| {
            let message = format!(
                "The kernel is given {} by name, which on the host is the address of a shadow in host memory.",
                cx.name_of(id)
            );
            let fix = "Use the variable directly in the kernel, or pass what `cudaGetSymbolAddress` gives.";
            Draft::new(message, fix).whole(cx.ledger, id)
        }))
    }
}

fn report(cx: &mut Context<'_>, access: &Access) -> Cause {
    let id = access.buffer;
    let (kind, fix) = match cx.ledger[id].registration_at(access.offset as u64) {
        Some(_) => {
            ("registered, but by its host address", "Pass the address that `cudaHostGetDevicePointer` gives.")
        }
        None => (
            "pageable host memory",
            "Copy it to memory from `cudaMalloc` and pass that, or allocate it with `cudaHostAlloc`.",
        ),
    };
    cx.report(Code::DeviceDerefHost, Some(id), |cx| {
        let (why, fix) = match cx.evidence.capture_of(id) {
            Some(Capture::This) => (
                " The lambda uses a member, so it captured `this`, which is a host address.".to_owned(),
                "Copy the members to local variables and use those in the lambda, or capture `*this`.",
            ),
            Some(Capture::Reference(name)) => (
                format!(" The lambda captured `{name}` by reference, which is its host address."),
                "Capture by value, with `[=]`.",
            ),
            None if cx.ledger[id].home == Home::Static && cx.ledger[id].registrations.is_empty() => {
                (String::new(), "Declare it `__device__` or `__constant__`, or copy it to memory from `cudaMalloc` and pass that.")
            }
            None => (String::new(), fix),
        };
        let message = format!("{} of {}, which is {kind}.{why}", cx.access_words(access), cx.name_of(id));
        Draft::new(message, fix).at(access).origin(cx.ledger, id).address(&cx.evidence.address_spans())
    })
}
