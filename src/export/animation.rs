//! Playback as a series of frames, and as an animated GIF.

use super::gif_frames::Animation;
use super::{Boxes, Drawing, Error, Format, Progress, Style, render, strips, watched};
use crate::report::{Content, Scene};

/// Longer playbacks are sampled evenly.
const MAX_STEPS: u64 = 60;
const LENGTH_CENTISECONDS: u64 = 600;
/// Each statement of a program has to be read.
const STATEMENT_CENTISECONDS: u16 = 100;
const HOLD_LAST_CENTISECONDS: u16 = 200;

/// The picture before the first step, and after each.
pub fn frames(scene: &Scene) -> Result<impl ExactSizeIterator<Item = Scene>, Error> {
    let steps = scene.snapshot.content.report().playback().ok_or(Error::NoPlayback)?.steps;
    let shown = steps.clamp(1, MAX_STEPS) as u16;
    Ok((0..=shown).map(move |frame| {
        let mut scene = scene.clone();
        let step = u128::from(steps) * u128::from(frame) / u128::from(shown);
        scene.snapshot.content.report_mut().seek(Some(step as u64));
        scene
    }))
}

pub fn gif(scene: &Scene, style: Style, progress: Progress<'_>, boxes: &mut Boxes) -> Result<Vec<u8>, Error> {
    // GIF has no partial transparency, which smooth text needs.
    let style = Style { background: style.background.opaque(), ..style };
    let frames = frames(scene)?;
    let count = frames.len();
    let usual_delay = match &scene.snapshot.content {
        Content::Program(report) if !report.reel.is_empty() => STATEMENT_CENTISECONDS,
        _ => (LENGTH_CENTISECONDS / count as u64).clamp(8, 60) as u16,
    };
    let scale = render::usable(style.scale_for(Format::Gif));
    let mut animation = Animation::default();
    let mut last_drawing = None;
    for item in watched(frames.enumerate(), progress) {
        let (index, frame) = item?;
        let drawing = Drawing::of_scene(&frame, None, style);
        let changes = strips::changed(last_drawing.as_ref(), &drawing, scale, boxes)?;
        last_drawing = Some(drawing);
        let delay = if index + 1 == count { HOLD_LAST_CENTISECONDS } else { usual_delay };
        animation.add(changes, delay).map_err(Error::render)?;
    }
    animation.finish().ok_or(Error::NoPlayback)?.map_err(Error::render)
}
