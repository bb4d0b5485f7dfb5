//! Playback as a series of frames, and as an animated GIF.

use super::{Drawing, Error, Style, pixels};
use crate::report::Snapshot;

/// Longer playbacks are sampled evenly.
const MAX_STEPS: u64 = 60;
const LENGTH_CENTISECONDS: u64 = 600;
const HOLD_LAST_CENTISECONDS: u16 = 200;

/// The picture before the first step, and after each.
pub fn frames(snapshot: &Snapshot) -> Result<impl ExactSizeIterator<Item = Snapshot>, Error> {
    let steps = snapshot.content.report().playback().ok_or(Error::NoPlayback)?.steps;
    let shown = steps.clamp(1, MAX_STEPS) as u16;
    Ok((0..=shown).map(move |frame| {
        let mut snapshot = snapshot.clone();
        snapshot
            .content
            .report_mut()
            .seek(Some((u128::from(steps) * u128::from(frame) / u128::from(shown)) as u64));
        snapshot
    }))
}

pub fn gif(snapshot: &Snapshot, caption: &str, style: Style) -> Result<Vec<u8>, Error> {
    // GIF has no partial transparency, which smooth text needs.
    let style = Style { background: style.background.opaque(), ..style };
    let frames = frames(snapshot)?;
    let count = frames.len();
    let mut encoder = None;
    for (index, frame) in frames.enumerate() {
        let image = pixels(&Drawing::of(&frame, caption, style), style.scale_for(super::Format::Gif))?;
        let [width, height] = image.resolution().map(|side| side as u16);
        let mut rgba: Vec<_> = image.pixels().iter().map(egui::Color32::to_array).collect();
        let mut frame = gif::Frame::from_rgba_speed(width, height, rgba.as_flattened_mut(), 10);
        let step = (LENGTH_CENTISECONDS / count as u64).clamp(8, 60) as u16;
        frame.delay = if index + 1 == count { HOLD_LAST_CENTISECONDS } else { step };
        let encoder = match &mut encoder {
            Some(encoder) => encoder,
            None => encoder.insert(looping(width, height).map_err(Error::render)?),
        };
        encoder.write_frame(&frame).map_err(Error::render)?;
    }
    encoder.ok_or(Error::NoPlayback)?.into_inner().map_err(Error::render)
}

fn looping(width: u16, height: u16) -> Result<gif::Encoder<Vec<u8>>, gif::EncodingError> {
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    Ok(encoder)
}
