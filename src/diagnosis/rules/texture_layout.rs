//! A texture's start, pitch or width does not match the memory under it.
//!
//! The runtime checks only alignment. Any other mismatch is a mistake once a read goes to the wrong bytes for it.

use super::prelude::*;
use crate::diagnosis::pitch::{OWN_PITCH_FIX, rows_words};
use crate::ledger::{Layout, Texture, TextureFlaw};

#[derive(Clone, Default)]
pub struct TextureLayout;

impl Rule<'_> for TextureLayout {
    fn texture_refused(&mut self, cx: &mut Context<'_>, refusal: &TextureRefused<'_>) -> Option<Cause> {
        let texture = refusal.texture?;
        match (refusal.flaw, texture.layout) {
            (TextureFlaw::Start(multiple), _) => Some(misaligned(cx, texture, multiple)),
            (TextureFlaw::Pitch(_), Layout::Pitched { pitch, .. })
                if cx.ledger[texture.buffer].rows.is_some() =>
            {
                Some(foreign_pitch(cx, texture, pitch.bits))
            }
            (TextureFlaw::Pitch(multiple), Layout::Pitched { pitch, .. }) => {
                Some(uneven_pitch(cx, texture, pitch.bits, multiple))
            }
            _ => None,
        }
    }

    fn texel_read(&mut self, cx: &mut Context<'_>, read: &TexelRead<'_>) -> Option<Cause> {
        let texture = read.texture;
        let x = read.texel[0];
        let buffer = &cx.ledger[texture.buffer];
        let texel_bytes = texture.format.bytes();
        match (texture.layout, buffer.rows) {
            (Layout::Linear { bytes }, _) => {
                let counts_texels = texel_bytes > 1 && bytes.checked_mul(texel_bytes) == Some(buffer.bytes);
                (counts_texels && x < bytes).then(|| size_in_texels(cx, texture, bytes, x))
            }
            (Layout::Pitched { pitch, .. }, Some(rows)) if steps_wrongly(read, pitch.bits, rows) => {
                // Rows that need no padding can be cut up in any other way.
                let is_recut =
                    rows.row_bytes == rows.pitch_bytes && texture.sides()[0] * texel_bytes <= pitch.bits;
                (!is_recut).then(|| foreign_pitch(cx, texture, pitch.bits))
            }
            (Layout::Pitched { width, .. }, Some(rows)) if texel_bytes > 1 && width == rows.row_bytes => {
                (x * texel_bytes >= rows.row_bytes).then(|| width_in_bytes(cx, read, rows))
            }
            (Layout::Pitched { height: 2.., pitch, .. }, _) if x * texel_bytes >= pitch.bits => {
                Some(rows_overlap(cx, read, pitch.bits))
            }
            _ => None,
        }
    }
}

/// Whether a read depends on a pitch that does not lead from the start of one of these rows to another.
fn steps_wrongly(read: &TexelRead<'_>, pitch: u64, rows: Rows) -> bool {
    let [x, y, _] = read.texel;
    let leaves_first_row = y > 0 || x * read.texture.format.bytes() >= pitch;
    leaves_first_row && (pitch == 0 || !pitch.is_multiple_of(rows.pitch_bytes))
}

/// Reports at the call that made the texture.
fn report(
    cx: &mut Context<'_>,
    texture: &Texture,
    code: Code,
    draft: impl FnOnce(&Context<'_>) -> Draft,
) -> Cause {
    cx.report_on(texture.span, code, Some(texture.buffer), |cx| {
        let reader = cx.position().thread.map(|_| cx.span());
        draft(cx).related(reader, "read here").origin(cx.ledger, texture.buffer)
    })
}

fn offset_in_buffer(cx: &Context<'_>, texture: &Texture, texel: [u64; 3]) -> i64 {
    cx.ledger[texture.buffer].offset_of(texture.start.bits.wrapping_add(texture.offset_of(texel)))
}

fn misaligned(cx: &mut Context<'_>, texture: &Texture, multiple: u64) -> Cause {
    report(cx, texture, Code::Misaligned, |cx| {
        let offset = offset_in_buffer(cx, texture, [0; 3]);
        let message = format!(
            "The texture is refused: it starts at offset {} of {}, an address that is not a multiple of {multiple}.",
            count(offset as u64),
            cx.name_of(texture.buffer)
        );
        let fix = "Start it where a device allocation starts, and add the offset to the coordinates.";
        Draft::new(message, fix).bytes(texture.buffer, offset, texture.format.bytes())
    })
}

fn uneven_pitch(cx: &mut Context<'_>, texture: &Texture, pitch: u64, multiple: u64) -> Cause {
    report(cx, texture, Code::BadPitch, |cx| {
        let message = format!(
            "The texture is refused: the rows of {} lie {} B apart, and this card needs a \
             multiple of {multiple} within its limit.",
            cx.name_of(texture.buffer),
            count(pitch)
        );
        let fix =
            "Allocate with `cudaMallocPitch`, fill it with `cudaMemcpy2D`, and give the texture that pitch.";
        Draft::new(message, fix).bytes(texture.buffer, offset_in_buffer(cx, texture, [0; 3]), pitch)
    })
}

fn foreign_pitch(cx: &mut Context<'_>, texture: &Texture, pitch: u64) -> Cause {
    report(cx, texture, Code::PitchIgnored, |cx| {
        let message =
            format!("{}, but the texture steps by {} B.", rows_words(cx, texture.buffer), count(pitch));
        let second_row = offset_in_buffer(cx, texture, [0, 1, 0]);
        let row_bytes = texture.sides()[0].saturating_mul(texture.format.bytes());
        Draft::new(message, OWN_PITCH_FIX).bytes(texture.buffer, second_row, row_bytes)
    })
}

fn width_in_bytes(cx: &mut Context<'_>, read: &TexelRead<'_>, rows: Rows) -> Cause {
    let texture = read.texture;
    report(cx, texture, Code::PitchIgnored, |cx| {
        let texel_bytes = texture.format.bytes();
        let message = format!(
            "The texture is {} texels wide, but a row of {} holds {}, so {} reads past a row's end.",
            count(rows.row_bytes),
            cx.name_of(texture.buffer),
            count(rows.row_bytes / texel_bytes),
            cx.actor()
        );
        let fix = "A texture's `width` counts texels. Only its `pitchInBytes` counts bytes.";
        Draft::new(message, fix).bytes(texture.buffer, offset_in_buffer(cx, texture, read.texel), texel_bytes)
    })
}

fn rows_overlap(cx: &mut Context<'_>, read: &TexelRead<'_>, pitch: u64) -> Cause {
    let texture = read.texture;
    report(cx, texture, Code::BadPitch, |cx| {
        let texel_bytes = texture.format.bytes();
        let message = format!(
            "The texture over {} has rows of {} B that lie {} B apart, so {} reads into a later row.",
            cx.name_of(texture.buffer),
            count(texture.sides()[0] * texel_bytes),
            count(pitch),
            cx.actor()
        );
        let fix = "A texture's `width` counts texels, and its `pitchInBytes` bytes.";
        Draft::new(message, fix).bytes(texture.buffer, offset_in_buffer(cx, texture, read.texel), texel_bytes)
    })
}

fn size_in_texels(cx: &mut Context<'_>, texture: &Texture, bytes: u64, index: u64) -> Cause {
    report(cx, texture, Code::WidthAsElements, |cx| {
        let due = cx.ledger[texture.buffer].bytes;
        let message = format!(
            "The texture covers {} B of {} where {} B are due, so {} gets zero for texel {}.",
            count(bytes),
            cx.name_of(texture.buffer),
            count(due),
            cx.actor(),
            count(index)
        );
        let fix = format!(
            "Give `sizeInBytes` in bytes: multiply the count by the texel's size, here {}.",
            texture.format.bytes()
        );
        Draft::new(message, fix).bytes(texture.buffer, bytes as i64, due - bytes)
    })
}
