//! A virtual function is called on an object that the other side built.
//!
//! A constructor stores the address of its own side's table of functions, and a copy of the bytes keeps it.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct ForeignVirtualCall;

impl Rule<'_> for ForeignVirtualCall {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        if !outcome::is_foreign_table(cx.ledger, access) {
            return None;
        }
        let (code, builder, fix) = if access.on_device {
            let fix = "Construct the object in a kernel, with `new (place) T(...)`, or use a template or a tag \
                       in place of virtual functions.";
            (Code::DeviceDerefHost, "host", fix)
        } else {
            let fix = "Construct an object on the host, and copy only its data from the device.";
            (Code::HostDerefDevice, "device", fix)
        };
        Some(cx.report(code, Some(access.buffer), |cx| {
            let holder = cx.evidence.holder_of(access.buffer);
            let object = match holder {
                Some(holder) if cx.ledger[holder.buffer].is_kernel_argument() => "the kernel's argument".to_owned(),
                Some(holder) => format!("an object in {}", cx.name_of(holder.buffer)),
                None => "an object".to_owned(),
            };
            let message = format!(
                "{} calls a virtual function of {object}, which the {builder} built: its hidden pointer leads to a \
                 table of functions in {builder} memory.",
                cx.actor()
            );
            let draft = Draft::new(message, fix);
            match holder.filter(|holder| !cx.ledger[holder.buffer].is_kernel_argument()) {
                Some(Holder { buffer, offset, written }) => draft
                    .bytes(buffer, offset as i64, 8)
                    .related(written, "the object's bytes are put there here")
                    .origin(cx.ledger, buffer),
                None => draft,
            }
        }))
    }
}
