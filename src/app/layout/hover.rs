//! What the hover says of a byte: its address arithmetic, its value and its thread.

use crate::figure::hover::Hover;
use crate::labs::layout::Observation;
use crate::memory::size::count;
use crate::memory::{Contents, Marks, Region};
use crate::report::Tone;
use crate::report::layout::{LayoutReport, block_name};

/// `close_up` has the bytes around the pointer, when the picture itself is too coarse to.
pub fn describe(report: &LayoutReport, close_up: Option<&Contents>, offset: u64) -> Hover {
    let seen = &report.seen;
    let geometry = report.seen.geometry();
    let element = geometry.element_at(offset);
    let (row, byte) = geometry.locate(element.start);
    let size = geometry.element().bytes();
    let pitch = geometry.pitch_bytes();
    let column = byte / size;
    let region = geometry.region(row, byte);
    let slice = row / geometry.slice_rows();
    let y = row % geometry.slice_rows();

    let (place, start) = match (region, seen.settings.depth) {
        (Region::Guard, _) if seen.neighbour.is_some() => (
            format!("Neighbour, row {}", count(row - geometry.rows())),
            format!("neighbour + {}", row - geometry.rows()),
        ),
        (Region::Guard, _) => (format!("Guard region, as if row {}", count(row)), format!("base + {row}")),
        (_, Some(_)) => (
            format!("Slice {}, row {}", count(slice), count(y)),
            format!("base + {slice} × {} + {y}", geometry.slice_pitch_bytes()),
        ),
        (_, None) => (format!("Row {}", count(row)), format!("base + {row}")),
    };
    let title = if region == Region::Padding {
        format!("{place}, padding")
    } else {
        format!("{place}, column {}", count(column))
    };
    let arithmetic = format!("{start} × {pitch} + {column} × {size} = {}", seen.address(element.start));

    let exact = seen.device.element_at(offset).or_else(|| close_up?.element_at(offset));
    let mut lines = match exact {
        Some((marks, bytes)) => [value(seen, region, marks, &bytes, (column, row))]
            .into_iter()
            .chain(writer(seen, offset, marks, row))
            .collect(),
        None if seen.is_predicted => Vec::new(),
        None if seen.fault.is_some() => vec![("It cannot be read after the fault".to_owned(), Tone::Plain)],
        None if report.is_abridged => vec![("Its value was not kept".to_owned(), Tone::Plain)],
        None => vec![("Its value has not been fetched".to_owned(), Tone::Plain)],
    };
    if seen.is_predicted {
        lines.insert(0, ("Predicted: the kernel was not run".to_owned(), Tone::Warning));
    }
    Hover { title, arithmetic, lines }
}

fn value(
    seen: &Observation,
    region: Region,
    marks: Marks,
    bytes: &[u8],
    (column, row): (u64, u64),
) -> (String, Tone) {
    let element = seen.geometry().element();
    let holds = element.format(bytes);
    let expected = || element.format(&seen.pattern().element(column, row));
    match (region, marks.any(Marks::ANY_WRITTEN)) {
        (Region::Data, false) => (format!("Never written: expected {}", expected()), Tone::Mistake),
        (Region::Data, true) if marks == Marks::WRITTEN => {
            (format!("Holds {holds}, as expected"), Tone::Good)
        }
        (Region::Data, true) => (format!("Holds {holds}, expected {}", expected()), Tone::Mistake),
        (_, true) => (format!("Holds {holds}, where nothing belongs"), Tone::Mistake),
        (_, false) => ("Never written, as it should be".to_owned(), Tone::Plain),
    }
}

fn writer(seen: &Observation, offset: u64, marks: Marks, row: u64) -> Option<(String, Tone)> {
    if seen.settings.stray_byte.is_some_and(|stray| seen.geometry().element_at(offset).contains(&stray)) {
        return Some(("One byte of it was spoiled on purpose".to_owned(), Tone::Plain));
    }
    let writer = seen.writer(offset).filter(|_| marks.any(Marks::ANY_WRITTEN))?;
    let [x, y] = writer.thread;
    let block = block_name(&writer);
    let meant =
        if writer.row == row { String::new() } else { format!(", meant for row {}", count(writer.row)) };
    Some((format!("Written by thread ({x}, {y}) of block {block}{meant}"), Tone::Plain))
}
