//! The pages of a managed buffer, in a lane for the host and one for the GPU.

use egui::{Align2, Rect, vec2};

use super::{Easel, Spot, Subject};
use crate::figure::{canvas, fonts, paint};
use crate::memory::size;
use crate::program::{Buffer, Mover, PageRun, Pages, Residence, Run};

/// Both lanes, with the gap between them.
pub const HEIGHT: f32 = 30.0;
const LEAST_LABELLED_HEIGHT: f32 = 11.0;
const LABEL_WIDTH: f32 = 34.0;
/// Pages narrower than this are not told apart.
const LEAST_PAGE_WIDTH: f32 = 5.0;

fn mover_words(run: &Run, pages: &PageRun) -> String {
    let what = match pages.mover {
        Mover::Host if pages.line.is_none() => return "the host, before main".to_owned(),
        Mover::Host => "the host",
        Mover::Kernel => "the kernel launched",
        Mover::Prefetch => "the prefetch",
        Mover::Transfer => "the copy or memset",
    };
    format!("{what} on {}", run.named(pages.line).label())
}

/// `3 of 16 pages on the GPU · 12 moves`.
pub fn summary(pages: &Pages) -> String {
    let all = size::counted(pages.count, "page");
    let place = match (pages.on_host, pages.on_device) {
        _ if pages.runs.iter().any(|run| run.residence == Residence::Unknown) => {
            format!("{all}, not all of them followed")
        }
        (0, 0) => format!("{all}, untouched"),
        (host, device) if host == pages.count && device == pages.count => format!("{all} on both sides"),
        (host, 0) if host == pages.count => format!("{all} on the host"),
        (0, device) if device == pages.count => format!("{all} on the GPU"),
        (host, 0) => format!("{} of {all} on the host", size::count(host)),
        (_, device) => format!("{} of {all} on the GPU", size::count(device)),
    };
    format!("{place} · {}", size::counted(pages.crossings, "move"))
}

fn spoken(run: &Run, pages: &PageRun, page_bytes: u64) -> String {
    let which = match pages.count {
        0 | 1 => format!("Page {}", size::count(pages.first)),
        count => format!(
            "Pages {} to {}",
            size::count(pages.first),
            size::count(pages.first.saturating_add(count - 1))
        ),
    };
    let mover = mover_words(run, pages);
    let place = match pages.residence {
        Residence::Nowhere => "untouched, and on neither side".to_owned(),
        Residence::Host => format!("on the host, put there by {mover}"),
        Residence::Device => format!("on the GPU, put there by {mover}"),
        Residence::Both => format!("on both sides, copied by {mover}"),
        Residence::Unknown => format!("not followed, since only some blocks ran of {mover}"),
    };
    let crossings = size::counted(pages.crossings.into(), "move");
    format!("{which}: {place}. {crossings} so far. A model, with pages of {}.", size::bytes(page_bytes))
}

pub fn draw(easel: &Easel<'_>, rect: Rect, buffer: &Buffer, pages: &Pages, spots: &mut Vec<Spot>) {
    let Easel { painter, palette, .. } = *easel;
    let has_labels = rect.height() >= 2.0 * LEAST_LABELLED_HEIGHT;
    let strip = rect.with_min_x(rect.min.x + if has_labels { LABEL_WIDTH } else { 0.0 });
    let page_width = strip.width() / pages.count.max(1) as f32;
    let stretch = |first: u64, count: u64| {
        let left = strip.min.x + first.min(pages.count) as f32 * page_width;
        strip.with_min_x(left).with_max_x((left + count as f32 * page_width).min(strip.max.x))
    };
    let (upper, lower) = rect.split_top_bottom_at_fraction(0.5);
    let lanes = [
        (upper, Residence::Host, "host", palette.pageable),
        (lower, Residence::Device, "GPU", palette.device),
    ];
    for (lane, side, name, colour) in lanes {
        if has_labels {
            paint::label(
                painter,
                lane.left_center(),
                Align2::LEFT_CENTER,
                name,
                fonts::text(10.5),
                colour,
                LABEL_WIDTH,
            );
        }
        let lane = lane.shrink2(vec2(0.0, 1.0));
        painter.rect_filled(lane.intersect(strip), 2, palette.untouched);
        for run in &pages.runs {
            let fill = match run.residence {
                Residence::Unknown => canvas::unknown_colour(palette),
                residence if [side, Residence::Both].contains(&residence) => palette.tint(colour, 0.85),
                _ => continue,
            };
            if page_width < LEAST_PAGE_WIDTH {
                painter.rect_filled(stretch(run.first, run.count).intersect(lane), 0, fill);
                continue;
            }
            for page in run.first..run.first.saturating_add(run.count).min(pages.count) {
                let area = stretch(page, 1).intersect(lane).shrink2(vec2(1.0, 0.0));
                painter.rect_filled(area, 2, fill);
                name_mover(easel, area, run);
            }
        }
    }
    for run in &pages.runs {
        let words = spoken(&easel.report.run, run, pages.page_bytes);
        let subject = Subject::Buffer { words, buffer: buffer.id };
        spots.push(Spot { rect: stretch(run.first, run.count), subject });
    }
}

/// Says what put a page there, as fully as there is room for.
fn name_mover(easel: &Easel<'_>, rect: Rect, run: &PageRun) {
    let Easel { painter, palette, .. } = *easel;
    if rect.height() < LEAST_LABELLED_HEIGHT - 2.0
        || run.line.is_none()
        || run.residence == Residence::Unknown
    {
        return;
    }
    let font = fonts::text(10.0);
    let line = easel.report.run.named(run.line);
    let choices = [format!("by {}", mover_words(&easel.report.run, run)), line.label(), line.brief()];
    let fits = |words: &&String| paint::text_width(painter, words, font.clone()) + 3.0 <= rect.width();
    if let Some(words) = choices.iter().find(fits) {
        paint::label(painter, rect.center(), Align2::CENTER_CENTER, words, font, palette.page, rect.width());
    }
}
