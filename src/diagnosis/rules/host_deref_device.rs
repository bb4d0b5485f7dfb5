//! The host reads or writes device memory.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct HostDerefDevice;

impl Rule<'_> for HostDerefDevice {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        let is_wrong = !access.on_device && access.home.is_on_device();
        is_wrong.then(|| report(cx, access))
    }
}

fn report(cx: &mut Context<'_>, access: &Access) -> Cause {
    let id = access.buffer;
    let is_symbol = access.home == Home::Symbol;
    cx.report(Code::HostDerefDevice, Some(id), |cx| {
        let fix = match (is_symbol, access.touch) {
            (true, _) => "Use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`.",
            (false, Touch::Read) => "Copy the bytes to host memory with `cudaMemcpy`, and read them there.",
            (false, _) => "Build the value in host memory, then copy it over with `cudaMemcpy`.",
        };
        let message = format!("{} of {}, which is device memory.", cx.access_words(access), cx.name_of(id));
        Draft::new(message, fix).at(access).origin(cx.ledger, id)
    })
}
