//! Memory is used after its release, or a variable after its block or function has ended.

use super::prelude::*;
use crate::ledger::{Released, Releaser};

#[derive(Clone, Default)]
pub struct UseAfterFree;

impl Rule<'_> for UseAfterFree {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        let action = Action::Access(access.touch, access.bytes);
        self.handed(cx, &Handed { buffer: access.buffer, offset: access.offset, bytes: access.bytes, action })
    }

    fn texture_misread(&mut self, cx: &mut Context<'_>, misread: &TextureMisread<'_>) -> Option<Cause> {
        let texture = misread.texture;
        let destroyed = texture.destroyed?;
        Some(cx.report(Code::UseAfterFree, Some(texture.buffer), |cx| {
            let message = format!(
                "{} reads the texture over {}, which was destroyed on line {}.",
                cx.actor(),
                cx.name_of(texture.buffer),
                cx.line(destroyed)
            );
            Draft::new(message, "Destroy a texture only after its last use.")
                .whole(cx.ledger, texture.buffer)
                .related(destroyed, "destroyed here")
                .related(texture.span, "the texture is made here")
        }))
    }

    fn handed(
        &mut self,
        cx: &mut Context<'_>,
        &Handed { buffer, offset, bytes, action }: &Handed<'_>,
    ) -> Option<Cause> {
        let Released { by, span } = cx.ledger[buffer].released?;
        let line = cx.line(span);
        Some(cx.report(Code::UseAfterFree, Some(buffer), |cx| {
            let (how, fix) = match by {
                Releaser::Return => (
                    "ended when its function returned".to_owned(),
                    "Allocate it, or declare it in the caller.",
                ),
                Releaser::BlockEnd => (
                    "ended with its block".to_owned(),
                    "Declare it in a block that lasts as long as the pointer.",
                ),
                Releaser::Container => (
                    format!("was released on line {line}"),
                    "Keep the container alive, and ask for its data again after it has grown.",
                ),
                _ => (
                    format!("`{}` released on line {line}", by.name()),
                    "Release it only after its last use.",
                ),
            };
            let message = format!("{} of {}, which {how}.", cx.action_words(action), cx.name_of(buffer));
            Draft::new(message, fix)
                .bytes(buffer, offset, bytes)
                .related(span, "released here")
                .origin(cx.ledger, buffer)
        }))
    }
}
