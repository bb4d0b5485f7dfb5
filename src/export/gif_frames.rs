//! Pictures as the frames of a GIF. Each frame holds only the pixels that changed.
//!
//! A figure is mostly flat, so colours are counted and looked up for each stretch of pixels rather than for each pixel.

use std::cmp::Reverse;
use std::ops::Range;

use color_quant::NeuQuant;
use foldhash::HashMap;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use resvg::tiny_skia::Pixmap;

use super::strips::Strip;

/// The palette's last entry lets the frame before show through.
const UNCHANGED: u8 = 255;
/// When a frame has too many colours, this many of the commonest stay exact. So flat areas never shift.
const EXACT_COLOURS: usize = 64;
/// Pixels are compared in pieces this long.
const PIECE: usize = 32;

type Pixel = [u8; 4];

#[derive(Default)]
pub struct Animation {
    /// With the picture that its frames add up to.
    begun: Option<(Encoder<Vec<u8>>, Pixmap)>,
}

impl Animation {
    /// `changes` are opaque and go from the top down, and the first of all is the whole picture.
    /// `delay` is in hundredths of a second.
    pub fn add(&mut self, changes: Vec<Strip>, delay: u16) -> Result<(), EncodingError> {
        let mut stretches = Vec::new();
        for strip in changes {
            add_changed_stretches(&mut stretches, &strip, self.begun.as_ref().map(|(_, picture)| picture));
            if let Some((_, picture)) = &mut self.begun {
                let start = strip.top as usize * picture.width() as usize * size_of::<Pixel>();
                picture.data_mut()[start..][..strip.pixels.data().len()].copy_from_slice(strip.pixels.data());
            } else {
                self.begun = Some((looping(&strip.pixels)?, strip.pixels));
            }
        }
        self.begun
            .as_mut()
            .map_or(Ok(()), |(encoder, _)| encoder.write_frame(&Frame { delay, ..frame(&stretches) }))
    }

    /// `None` when it has no frame.
    pub fn finish(self) -> Option<Result<Vec<u8>, EncodingError>> {
        self.begun.map(|(encoder, _)| encoder.into_inner())
    }
}

fn looping(first: &Pixmap) -> Result<Encoder<Vec<u8>>, EncodingError> {
    let mut encoder = Encoder::new(Vec::new(), first.width() as u16, first.height() as u16, &[])?;
    encoder.set_repeat(Repeat::Infinite)?;
    Ok(encoder)
}

/// Neighbours of one colour.
struct Stretch {
    row: usize,
    columns: Range<usize>,
    colour: Pixel,
}

fn rows(picture: &Pixmap) -> impl Iterator<Item = &[Pixel]> {
    picture.data().as_chunks().0.chunks(picture.width() as usize)
}

fn add_changed_stretches(stretches: &mut Vec<Stretch>, strip: &Strip, before: Option<&Pixmap>) {
    let top = strip.top as usize;
    let mut old_rows = before.map(|before| rows(before).skip(top));
    for (row, pixels) in (top..).zip(rows(&strip.pixels)) {
        let old = old_rows.as_mut().and_then(Iterator::next);
        if old == Some(pixels) {
            continue;
        }
        for (start, piece) in (0..).step_by(PIECE).zip(pixels.chunks(PIECE)) {
            if old.is_some_and(|old| old[start..start + piece.len()] == *piece) {
                continue;
            }
            let is_flat = piece[1..] == piece[..piece.len() - 1];
            let step = if is_flat { piece.len() } else { 1 };
            for (column, &colour) in (start..).step_by(step).zip(piece.iter().step_by(step)) {
                match stretches.last_mut().filter(|stretch| {
                    stretch.colour == colour && stretch.columns.end == column && stretch.row == row
                }) {
                    Some(stretch) => stretch.columns.end += step,
                    None => stretches.push(Stretch { row, columns: column..column + step, colour }),
                }
            }
        }
    }
}

/// The smallest frame around `stretches`. With none, it is one unchanged pixel.
fn frame(stretches: &[Stretch]) -> Frame<'static> {
    let top = stretches.first().map_or(0, |stretch| stretch.row);
    let height = stretches.last().map_or(0, |stretch| stretch.row) + 1 - top;
    let left = stretches.iter().map(|stretch| stretch.columns.start).min().unwrap_or(0);
    let width = stretches.iter().map(|stretch| stretch.columns.end).max().unwrap_or(1) - left;
    let (palette, indices) = palette(stretches);
    let mut buffer = vec![UNCHANGED; width * height];
    for stretch in stretches {
        let start = (stretch.row - top) * width + stretch.columns.start - left;
        buffer[start..start + stretch.columns.len()].fill(indices[&stretch.colour]);
    }
    Frame {
        left: left as u16,
        top: top as u16,
        width: width as u16,
        height: height as u16,
        dispose: DisposalMethod::Keep,
        transparent: Some(UNCHANGED),
        palette: Some(palette),
        buffer: buffer.into(),
        ..Frame::default()
    }
}

/// Red, green and blue of 256 entries, and the entry for each colour in `stretches`.
fn palette(stretches: &[Stretch]) -> (Vec<u8>, HashMap<Pixel, u8>) {
    let mut counts = HashMap::<Pixel, usize>::default();
    for stretch in stretches {
        *counts.entry(stretch.colour).or_default() += stretch.columns.len();
    }
    let mut colours: Vec<Pixel> = counts.keys().copied().collect();
    colours.sort_by_cached_key(|colour| (Reverse(counts[colour]), *colour));
    let room = usize::from(UNCHANGED);
    let (exact, rest) = colours.split_at(if colours.len() <= room { colours.len() } else { EXACT_COLOURS });
    let mut palette: Vec<u8> = exact.iter().flat_map(|colour| &colour[..3]).copied().collect();
    let mut indices: HashMap<Pixel, u8> = exact.iter().copied().zip(0..UNCHANGED).collect();
    if !rest.is_empty() {
        // The quantiser learns from each sample once, and needs some thousands of them.
        let samples: Vec<Pixel> = rest.iter().copied().cycle().take(rest.len().max(8_000)).collect();
        let sparseness = (samples.len() / 20_000).clamp(1, 30) as i32;
        let quantiser = NeuQuant::new(sparseness, room - exact.len(), samples.as_flattened());
        palette.extend(quantiser.color_map_rgb());
        indices.extend(rest.iter().map(|colour| (*colour, (exact.len() + quantiser.index_of(colour)) as u8)));
    }
    palette.resize(3 * 256, 0);
    (palette, indices)
}
