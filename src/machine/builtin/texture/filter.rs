//! A texture unit's arithmetic: which texels a coordinate reads, and how they are blended.
//!
//! CUDA documents only that weights have 8 fractional bits. The rest is as measured on an H200.

use crate::backend::{AddressMode, ChannelKind, Sampling, TexelFormat};

/// Weights count 256ths.
pub const WHOLE: u64 = 256;

/// The two texels that a coordinate lies between. `None` is the border.
#[derive(Clone, Copy)]
pub struct Between {
    pub texels: [Option<u64>; 2],
    pub weight_of_second: u64,
}

impl Between {
    pub fn exactly(texel: Option<u64>) -> Self {
        Self { texels: [texel; 2], weight_of_second: 0 }
    }

    pub fn at(coordinate: f32, side: u64, mode: AddressMode, sampling: &Sampling) -> Self {
        // Only normalised coordinates repeat.
        let repeats = matches!(mode, AddressMode::Wrap | AddressMode::Mirror);
        let mode = if repeats && !sampling.is_normalized { AddressMode::Clamp } else { mode };
        let is_lost = coordinate.is_nan() || coordinate.is_infinite() && repeats && sampling.is_normalized;
        let mut place = if is_lost || coordinate.is_subnormal() { 0.0 } else { f64::from(coordinate) };
        let length = side as f64;
        if sampling.is_normalized {
            // It becomes a fixed-point fraction, which is finer along a longer side.
            let fraction_bits = 21 + u32::from(side > 1 << 13) + u32::from(side > 1 << 16);
            let steps = f64::from(1_u32 << fraction_bits);
            place = if repeats { place % 2.0 } else { place };
            place = (place * steps).floor() / steps * length;
        }
        place = match mode {
            AddressMode::Clamp => place.clamp(0.5, length - 0.5),
            AddressMode::Border => place.clamp(-1.0, length + 1.0),
            _ => place,
        };
        if !sampling.is_filtered {
            return Self::exactly(texel_at(place.floor() as i64, side, mode));
        }
        let fixed = ((place - 0.5) * WHOLE as f64 + 0.5).floor() as i64;
        let first = fixed.div_euclid(WHOLE as i64);
        Self {
            texels: [first, first + 1].map(|index| texel_at(index, side, mode)),
            weight_of_second: fixed.rem_euclid(WHOLE as i64) as u64,
        }
    }
}

fn texel_at(index: i64, side: u64, mode: AddressMode) -> Option<u64> {
    let side = side as i64;
    let texel = match mode {
        AddressMode::Wrap => index.rem_euclid(side),
        AddressMode::Clamp => index.clamp(0, side - 1),
        AddressMode::Mirror => index.rem_euclid(2 * side).min((-1 - index).rem_euclid(2 * side)),
        AddressMode::Border => index,
    };
    (0..side).contains(&texel).then_some(texel as u64)
}

/// The weights of the eight texels around a point, with x varying fastest. They add up to [`WHOLE`].
pub fn weights([x, y, z]: [u64; 3]) -> [u64; 8] {
    let share = |weight: u64, fraction: u64| (weight * fraction + WHOLE / 2) / WHOLE;
    let mut weights = [0; 8];
    for (corners, slice) in weights.chunks_mut(4).zip([WHOLE - z, z]) {
        let right = share(slice, x);
        let left = slice - right;
        let top_left = share(left, WHOLE - y);
        let bottom_right = share(right, y);
        corners.copy_from_slice(&[top_left, right - bottom_right, left - top_left, bottom_right]);
    }
    weights
}

/// The integer that is read as 1.
pub fn full_scale(format: TexelFormat) -> f64 {
    let bits = 8 * format.channel_bytes - u64::from(format.kind == ChannelKind::Signed);
    ((1_u64 << bits) - 1) as f64
}

/// Blends the values of one channel. Those with no weight are zero.
pub fn blend(format: TexelFormat, weights: &[u64; 8], values: &[f64; 8]) -> f32 {
    if format.kind != ChannelKind::Float {
        let sum: f64 = weights.iter().zip(values).map(|(&weight, value)| weight as f64 * value).sum();
        // The result has 16 bits, whatever the channel has.
        let steps = full_scale(TexelFormat { channel_bytes: 2, ..format });
        let nearest = if format.kind == ChannelKind::Signed && format.channel_bytes == 1 {
            // The sum is stretched by about 1/127, from all but its last four bits.
            sum + f64::from(((sum as i32 & !15) * 257 + (1 << 14)) >> 15)
        } else {
            (sum * steps / (WHOLE as f64 * full_scale(format)) + 0.5).floor()
        };
        return (nearest / steps).max(-1.0) as f32;
    }
    let (precision, least_exponent) = if format.channel_bytes == 2 { (11, -13) } else { (24, -125) };
    let last_bit = |size: f64, bits: i32| libm::ldexp(1.0, libm::frexp(size).1.max(least_exponent) - bits);
    let mut sum = 0.0;
    for (weights, values) in weights.chunks(4).zip(values.chunks(4)) {
        // Each slice's values are cut to four bits below the last of the largest.
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let unit = last_bit(largest, precision + 4);
        let weighted = |(&weight, value): (&u64, &f64)| weight as f64 * (value / unit).trunc() * unit;
        sum += weights.iter().zip(values).map(weighted).sum::<f64>() / WHOLE as f64;
    }
    let unit = last_bit(sum, precision);
    ((sum / unit).round() * unit) as f32
}
