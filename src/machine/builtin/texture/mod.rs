//! A kernel's reads of textures: `__texture_read(texture, form, x, y, z, like, channel)`.
//!
//! Each texel that has a weight is an ordinary read of the texture's buffer.

mod filter;

use half::f16;

use super::rounding::{Narrow, Rounding};
use super::{BuiltIn, Call};
use crate::backend::ChannelKind;
use crate::ledger::event::{Action, Misreading, Purpose, TexelRead, TextureMisread};
use crate::ledger::scalar::{Scalar, float, float_bits};
use crate::ledger::{Layout, ReadForm, Sort, Tag, Texture, Value};
use crate::machine::memory::Manner;
use crate::machine::{Machine, Result, cost};
use filter::Between;

const COORDINATES: usize = 2;
const LIKE: usize = 5;
const CHANNEL: usize = 6;

pub fn named(name: &str) -> Option<BuiltIn> {
    (name == "__texture_read").then_some(BuiltIn::Device(read))
}

fn read(machine: &mut Machine, call: &mut Call<'_>) -> Result<Value> {
    let handle = call.value(0);
    let known = machine.ledger.textures.objects.get(&handle.bits).filter(|_| handle.tag.is_defined());
    let Some(texture) = known.cloned() else {
        machine.doubt_kernel();
        let cause = machine.unresolved(handle, Action::ReadTexture)?;
        return Ok(Value { bits: 0, tag: Tag::explained_by(cause) });
    };
    let form = ReadForm::ALL[call.bits(1) as usize % ReadForm::ALL.len()];
    let wanted = call.scalar(LIKE);
    let misreading = misreading(&texture, form, wanted);
    if misreading.is_some() || !texture.is_real {
        machine.doubt_kernel();
    }
    if let Some(misreading) = misreading {
        let cause = machine.announce(&TextureMisread { texture: &texture, misreading });
        return Ok(Value { bits: 0, tag: Tag::explained_by(cause) });
    }
    for &coordinate in call.values[COORDINATES..LIKE].iter().filter(|value| !value.tag.is_defined()) {
        machine.rely_on(coordinate, Purpose::Address(Some(texture.buffer)))?;
    }
    let channel = call.bits(CHANNEL);
    let value = match form {
        _ if channel >= texture.format.channels => Value::ZERO,
        ReadForm::Fetch => fetch(machine, &texture, call.value(COORDINATES), channel)?,
        _ => sample(machine, &texture, &neighbours(&texture, form, call), channel)?,
    };
    Ok(Value { bits: wanted.wrap(value.bits), ..value })
}

fn misreading(texture: &Texture, form: ReadForm, wanted: Scalar) -> Option<Misreading> {
    if texture.destroyed.is_some() {
        return Some(Misreading::Destroyed);
    }
    if !form.suits(texture.form()) {
        return Some(Misreading::Form(form));
    }
    // A whole word may be read as another type on purpose, and keeps its bits.
    let keeps_bits = texture.format.channel_bytes == 4 && wanted.bytes() == 4;
    let is_wrong_type = wanted.bytes() > 4 || wanted.is_float() != texture.gives_floats() && !keeps_bits;
    is_wrong_type.then_some(Misreading::Type(wanted))
}

fn neighbours(texture: &Texture, form: ReadForm, call: &Call<'_>) -> [Between; 3] {
    let sides = texture.sides();
    let sampling = &texture.sampling;
    let coordinate = |axis: usize| float(call.bits(COORDINATES + axis));
    let along = |axis: usize| Between::at(coordinate(axis), sides[axis], sampling.modes[axis], sampling);
    let third = match form {
        ReadForm::Volume => along(2),
        // A layer is unsigned, so one below the first is past the last.
        ReadForm::LineLayers | ReadForm::PlaneLayers => {
            Between::exactly(Some((coordinate(2) as i64 as u64).min(sides[2] - 1)))
        }
        _ => Between::exactly(Some(0)),
    };
    [along(0), along(1), third]
}

/// `tex1Dfetch`, which gives zero outside the texture.
fn fetch(machine: &mut Machine, texture: &Texture, index: Value, channel: u64) -> Result<Value> {
    let offset = index.bits.wrapping_mul(texture.format.bytes());
    if index.bits >= texture.sides()[0] {
        let cause = machine.announce(&TexelRead { texture, texel: [index.bits, 0, 0] });
        return Ok(Value { bits: 0, tag: Tag::explained_by(cause) });
    }
    let mut pointer = texture.start.plus(offset + channel * texture.format.channel_bytes);
    if index.tag.sort() == Sort::Pitch {
        pointer = machine.moved_by(pointer, index, texture.format.bytes())?;
    }
    let stored = machine.load(pointer, channel_scalar(texture))?;
    Ok(unblended(texture, stored))
}

fn sample(machine: &mut Machine, texture: &Texture, around: &[Between; 3], channel: u64) -> Result<Value> {
    let mut stored_at = |corner: usize| {
        let [x, y, z] = [0, 1, 2].map(|axis| around[axis].texels[corner >> axis & 1]);
        match (x, y, z) {
            (Some(x), Some(y), Some(z)) => load_channel(machine, texture, [x, y, z], channel),
            _ => Ok(border(texture, channel)),
        }
    };
    if !texture.sampling.is_filtered {
        return Ok(unblended(texture, stored_at(0)?));
    }
    let weights = filter::weights(around.map(|between| between.weight_of_second));
    let mut values = [0.0; 8];
    let mut tag = Tag::PLAIN;
    for corner in (0..8).filter(|&corner| weights[corner] > 0) {
        let stored = stored_at(corner)?;
        values[corner] = number(texture, stored.bits);
        tag = tag.max(tag_as_number(texture, stored));
    }
    machine.charge(2 * cost::BUILT_IN);
    Ok(Value { bits: float_bits(filter::blend(texture.format, &weights, &values)), tag })
}

/// One channel of a texel of an array or of pitched memory, as it is stored.
fn load_channel(machine: &mut Machine, texture: &Texture, texel: [u64; 3], channel: u64) -> Result<Value> {
    let scalar = channel_scalar(texture);
    let offset = texture.offset_of(texel) + channel * scalar.bytes();
    let id = texture.buffer;
    let buffer = &machine.ledger[id];
    if let Layout::Pitched { pitch, .. } = texture.layout {
        let (row_bytes, own_pitch) =
            buffer.rows.map_or((pitch.bits, pitch.bits), |rows| (rows.row_bytes, rows.pitch_bytes));
        let is_plain = pitch.bits == own_pitch && texel[0] * texture.format.bytes() < row_bytes;
        if !is_plain && let Some(cause) = machine.announce(&TexelRead { texture, texel }) {
            machine.doubt_kernel();
            return Ok(Value { bits: 0, tag: Tag::explained_by(Some(cause)) });
        }
    } else if buffer.is_live() {
        // No pointer reaches an array, so this read does without one.
        machine.track((id, offset), scalar.bytes(), Manner::Read, true);
        return Ok(machine.read_at(id, offset, scalar));
    }
    let pointer = Value { tag: Tag::pointer(Sort::OwnPitch, id), ..texture.start.plus(offset) };
    machine.load(pointer, scalar)
}

fn channel_scalar(texture: &Texture) -> Scalar {
    Scalar::of_channel(texture.format)
}

/// The border's colour, as a texel would store it.
fn border(texture: &Texture, channel: u64) -> Value {
    let format = texture.format;
    let colour = texture.sampling.border[channel as usize];
    let bits = match format.kind {
        ChannelKind::Float if format.channel_bytes == 2 => {
            Narrow::Half.bits(colour.into(), Rounding::TowardZero)
        }
        _ if texture.sampling.is_scaled => {
            let least = if format.kind == ChannelKind::Signed { -1.0 } else { 0.0 };
            (f64::from(colour).clamp(least, 1.0) * filter::full_scale(format)).round() as i64 as u64
        }
        _ => float_bits(colour),
    };
    Value::plain(channel_scalar(texture).wrap(bits))
}

fn number(texture: &Texture, stored: u64) -> f64 {
    match channel_scalar(texture) {
        Scalar::U16 if texture.format.kind == ChannelKind::Float => f16::from_bits(stored as u16).into(),
        scalar => scalar.to_f64(stored),
    }
}

/// Filling a texture of integers that are read as fractions by bytes is no mistake.
fn tag_as_number(texture: &Texture, stored: Value) -> Tag {
    let is_grey = texture.sampling.is_scaled && stored.tag.sort() == Sort::Repeated;
    if is_grey { Tag::PLAIN } else { stored.tag.converted(Scalar::F32) }
}

/// What a read of one texel gives.
fn unblended(texture: &Texture, stored: Value) -> Value {
    if !texture.gives_floats() || texture.format.channel_bytes == 4 {
        return stored;
    }
    let mut value = number(texture, stored.bits);
    if texture.sampling.is_scaled {
        value = (value / filter::full_scale(texture.format)).max(-1.0);
    }
    Value { bits: float_bits(value as f32), tag: tag_as_number(texture, stored) }
}
