//! An array or a texture is described in a way that the runtime refuses, or is read in a way that does not suit it.

use super::prelude::*;
use crate::ledger::{Texture, TextureFlaw};

const FORMAT_FIX: &str = "Describe a texel as 1, 2 or 4 equal channels of 8, 16 or 32 bits. Pad three \
                          to four, and read a `double` as an `int2`.";

#[derive(Clone, Default)]
pub struct BadTexture;

impl Rule<'_> for BadTexture {
    fn texture_refused(&mut self, cx: &mut Context<'_>, refusal: &TextureRefused<'_>) -> Option<Cause> {
        let (why, fix) = match refusal.flaw {
            TextureFlaw::Format([0, 0, 0, 0]) => ("its texels have no format".to_owned(), FORMAT_FIX),
            TextureFlaw::Format([x, y, z, w]) => {
                (format!("no texel has channels of {x}, {y}, {z} and {w} bits of this kind"), FORMAT_FIX)
            }
            TextureFlaw::Size(sides, most) => (
                format!("{} texels are past this card's {}", by(sides), by(most)),
                "Count the sides in texels, not bytes, and split what is still too large.",
            ),
            TextureFlaw::MissingSide => (
                "a side that it needs is 0".to_owned(),
                "Give a width, a height wherever there is a depth, and for layers their count as the depth.",
            ),
            TextureFlaw::Gather => (
                "only a 2D array can be made for gathering".to_owned(),
                "Leave out `cudaArrayTextureGather`.",
            ),
            TextureFlaw::Filter => (
                "linear filtering needs a texture that gives floats".to_owned(),
                "Use `cudaFilterModePoint`, or read integers of 8 or 16 bits with `cudaReadModeNormalizedFloat`.",
            ),
            TextureFlaw::Scaling => (
                "only integers of 8 or 16 bits can be read as normalised floats".to_owned(),
                "Use `cudaReadModeElementType`.",
            ),
            TextureFlaw::Start(_) | TextureFlaw::Pitch(_) => return None,
        };
        let buffer = refusal.texture.map(|texture| texture.buffer);
        Some(cx.report(Code::BadTexture, buffer, |cx| {
            let draft = Draft::new(format!("`{}` fails, because {why}.", refusal.call), fix);
            buffer.into_iter().fold(draft, |draft, id| draft.whole(cx.ledger, id).origin(cx.ledger, id))
        }))
    }

    fn texture_misread(&mut self, cx: &mut Context<'_>, misread: &TextureMisread<'_>) -> Option<Cause> {
        let texture = misread.texture;
        let (how, fix) = match misread.misreading {
            Misreading::Destroyed => return None,
            Misreading::Form(form) => {
                let right = texture.form().name();
                (
                    format!("with `{}`, which does not suit its shape", form.name()),
                    format!("Read it with `{right}`."),
                )
            }
            Misreading::Type(wanted) => (
                format!("as `{}`, but it gives {}", wanted.name(), results(texture)),
                type_fix(texture).to_owned(),
            ),
        };
        let id = texture.buffer;
        Some(cx.report(Code::BadTexture, Some(id), |cx| {
            let message = format!("{} reads the texture over {} {how}.", cx.actor(), cx.name_of(id));
            Draft::new(message, fix).whole(cx.ledger, id).related(texture.span, "the texture is made here")
        }))
    }
}

/// `640 × 480`.
fn by(sides: [u64; 3]) -> String {
    let given = sides.iter().rposition(|&side| side > 1).unwrap_or(0);
    sides[..=given].iter().map(|&side| count(side)).collect::<Vec<_>>().join(" × ")
}

fn results(texture: &Texture) -> String {
    if texture.gives_floats() {
        return "floats".to_owned();
    }
    format!("integers of {} bits", 8 * texture.format.channel_bytes)
}

fn type_fix(texture: &Texture) -> &'static str {
    if texture.gives_floats() {
        return "Read it as `float`, `float2` or `float4`.";
    }
    "Read it as its own type and convert that, or make it with `cudaReadModeNormalizedFloat`."
}
