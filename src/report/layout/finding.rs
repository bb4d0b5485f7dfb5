//! The headline: what this run shows, in a sentence with its numbers.

use super::{LayoutReport, coalescing, exact};
use crate::backend::DriverError;
use crate::labs::layout::{Content, Observation, Pitch, ReadBack, RowRule};
use crate::memory::size::{bytes, count, counted};
use crate::memory::{Geometry, Region};
use crate::report::Heading;

pub fn of(report: &LayoutReport) -> Heading {
    let heading = finding(report);
    if report.seen.is_predicted { heading.predicted() } else { heading }
}

fn finding(report: &LayoutReport) -> Heading {
    let seen = &report.seen;
    let settings = &seen.settings;
    let geometry = seen.geometry();
    let is_step_wrong = settings.kernel.step_bytes(geometry) != geometry.pitch_bytes() && geometry.rows() > 1;
    let is_copy_wrong =
        settings.read_back == ReadBack::Flat && geometry.padding_bytes() > 0 && geometry.rows() > 1;
    match (seen.fault, settings.kernel, seen.first_mistake) {
        (Some(fault), ..) => faulted(seen, fault),
        (_, RowRule::Flat, _) if is_step_wrong && seen.host_elements_correct == geometry.elements() => {
            cancelled(seen)
        }
        (_, RowRule::Flat, _) if is_step_wrong => ignores_pitch(seen),
        _ if is_step_wrong => overruns(seen),
        _ if is_copy_wrong => sheared(seen),
        (.., Some(offset)) => stray(seen, offset),
        _ => lucky(seen).or_else(|| coalescing::heading(report)).unwrap_or_else(|| correct(seen)),
    }
}

fn faulted(seen: &Observation, fault: DriverError) -> Heading {
    let geometry = seen.geometry();
    let error = fault.runtime_name();
    let outcome = if seen.is_predicted {
        format!(
            "The kernel was not run: CUDA would report {error}, and lose the context with all its memory."
        )
    } else {
        format!("CUDA reports {error}, and the context is lost with all its memory.")
    };
    if fault == DriverError::MISALIGNED_ADDRESS {
        let pitch = exact(geometry.pitch_bytes());
        let alignment = geometry.element().alignment_bytes();
        let cause = format!(
            "Each {} must lie on a multiple of {alignment}, and row 1 does not.",
            geometry.element().c_name()
        );
        return Heading::new(
            format!("A pitch of {pitch} misaligns the rows, and the kernel faults"),
            format!("{cause} {outcome}"),
        );
    }
    match seen.settings.kernel.reach_bytes(geometry).saturating_sub(geometry.buffer_bytes()) {
        0 => Heading::new("The kernel faults", outcome),
        past_end => Heading::new(
            "The kernel runs off the end into unmapped memory, and faults",
            format!(
                "It aims up to {} past a buffer of {}. {outcome}",
                bytes(past_end),
                bytes(geometry.buffer_bytes())
            ),
        ),
    }
}

fn steps(seen: &Observation) -> String {
    let step = seen.settings.kernel.step_bytes(seen.geometry());
    let pitch = seen.geometry().pitch_bytes();
    format!("It steps {} per row where the pitch is {}", counted(step, "byte"), count(pitch))
}

/// How far each row lies from the one above it, in elements if that is a whole number of them.
fn drift(geometry: &Geometry, content: Content) -> String {
    let padding = geometry.padding_bytes();
    let size = geometry.element().bytes();
    let noun = if content == Content::Picture { "pixel" } else { "element" };
    if padding.is_multiple_of(size) { counted(padding / size, noun) } else { counted(padding, "byte") }
}

fn ignores_pitch(seen: &Observation) -> Heading {
    let is_picture =
        seen.settings.content == Content::Picture && seen.settings.read_back == ReadBack::Pitched;
    let title = if is_picture { "the image comes back sheared" } else { "its rows slide into the padding" };
    let drift = drift(seen.geometry(), seen.settings.content);
    let written = bytes(seen.counts.padding_bytes_written);
    Heading::new(
        format!("The kernel ignores the pitch, so {title}"),
        format!(
            "{}: each row starts {drift} too early, and {written} land in the padding. CUDA reports no error.",
            steps(seen)
        ),
    )
}

fn cancelled(seen: &Observation) -> Heading {
    Heading::new(
        "Two mistakes cancel: the kernel and the copy both ignore the pitch",
        format!(
            "The host's array is right, but on the device only {} of {} are in place. Any code that does use the pitch will read the wrong ones.",
            count(seen.counts.elements_correct),
            counted(seen.geometry().elements(), "element"),
        ),
    )
}

fn overruns(seen: &Observation) -> Heading {
    let caught = seen.counts.guard_bytes_written;
    let elsewhere = seen.bytes_out_of_sight();
    let (title, mut landing) = match seen.neighbour {
        Some(_) if caught > 0 => (
            "silently overwrites its neighbour",
            format!("{} of another allocation are overwritten", bytes(caught)),
        ),
        Some(_) => ("runs off the end", "It misses the neighbour".to_owned()),
        None => ("runs off the end", format!("The guard region catches {}", bytes(caught))),
    };
    if elsewhere > 0 {
        let fate = if seen.neighbour.is_some() {
            "land in other mapped memory"
        } else {
            "more, aimed past it, were held back"
        };
        landing = format!("{landing}, and {} {fate}", bytes(elsewhere));
    }
    let silence = match seen.neighbour {
        Some(_) if seen.is_predicted => {
            " CUDA should report no error, but a card may fault, so the kernel was not run."
        }
        Some(_) => " CUDA reports no error.",
        None => "",
    };
    Heading::new(
        format!("The kernel takes the pitch for an element count, and {title}"),
        format!("{}. {landing}.{silence}", steps(seen)),
    )
}

fn sheared(seen: &Observation) -> Heading {
    let geometry = seen.geometry();
    let content = seen.settings.content;
    let subject = if content == Content::Picture { "the image comes" } else { "the rows come" };
    Heading::new(
        format!("The flat copy ignores the pitch, so {subject} back sheared"),
        format!(
            "Rows of {} lie {} apart. The copy takes the padding for data, so each row starts {} later than the last. A 2D copy skips it.",
            exact(geometry.row_bytes()),
            exact(geometry.pitch_bytes()),
            drift(geometry, content),
        ),
    )
}

fn stray(seen: &Observation, offset: u64) -> Heading {
    let geometry = seen.geometry();
    let (row, byte) = geometry.locate(offset);
    let place = match geometry.region(row, byte) {
        Region::Data => format!("row {}, column {}", count(row), count(byte / geometry.element().bytes())),
        _ => format!("the padding of row {}", count(row)),
    };
    if seen.settings.stray_byte.is_none() {
        return Heading::new(
            "The buffer does not hold what the kernel stored",
            format!("The first difference is in {place}."),
        );
    }
    Heading::new(
        format!("One wrong byte in {} still shows", count(geometry.buffer_bytes())),
        format!(
            "It was spoiled on purpose, in {place}. Every byte was checked, and each cell shows the worst that it holds."
        ),
    )
}

/// Code that ignores or misreads the pitch, and gets away with it.
fn lucky(seen: &Observation) -> Option<Heading> {
    let settings = &seen.settings;
    let geometry = seen.geometry();
    let is_linear = settings.pitch == Pitch::Linear;
    let (culprit, mistake) = match (settings.kernel, settings.read_back) {
        (RowRule::PitchAsElements, _) => ("kernel", "takes the pitch for an element count"),
        (RowRule::Flat, _) if !is_linear => ("kernel", "ignores the pitch"),
        (_, ReadBack::Flat) if !is_linear => ("copy", "ignores the pitch"),
        _ => return None,
    };
    let is_second_row_wrong = settings.kernel.step_bytes(geometry) != geometry.pitch_bytes()
        || (settings.read_back == ReadBack::Flat && geometry.padding_bytes() > 0);
    let (reason, warning) = if is_second_row_wrong {
        ("there is just one row", "Add a second, and it goes wrong.".to_owned())
    } else if settings.kernel == RowRule::PitchAsElements {
        ("an element is one byte", "With any wider type it runs off the end.".to_owned())
    } else {
        let row = exact(geometry.row_bytes());
        (
            "this width needs no padding",
            format!(
                "A row of {row} happens to equal the pitch. At a width that needs padding, it goes wrong."
            ),
        )
    };
    Some(Heading::new(format!("The {culprit} {mistake}, and works only because {reason}"), warning))
}

fn correct(seen: &Observation) -> Heading {
    let geometry = seen.geometry();
    let row = exact(geometry.row_bytes());
    let pitch = exact(geometry.pitch_bytes());
    let waste = bytes(geometry.padding_bytes() * geometry.rows());
    let padded = format!(
        "The pitch is the distance from the start of one row to the start of the next. The kernel steps by it, and leaves the padding alone: {waste} of the buffer's {}.",
        bytes(geometry.buffer_bytes())
    );
    // The largest power of two that divides the pitch.
    let alignment = exact(1 << geometry.pitch_bytes().trailing_zeros().min(8));
    let aligned = format!(
        "Every row starts on a multiple of {alignment}, and the card fetches memory in sectors of 32 B."
    );
    match (seen.settings.pitch, geometry.padding_bytes()) {
        (Pitch::Linear, _) => Heading::new(format!("Rows of {row} lie end to end, with no padding"), aligned),
        _ if geometry.slices() > 1 => Heading::new(
            format!(
                "{} of {} lie {} apart, with rows {pitch} apart",
                counted(geometry.slices(), "slice"),
                counted(geometry.slice_rows(), "row"),
                exact(geometry.slice_pitch_bytes())
            ),
            format!("Row y of slice z starts at z × slice pitch + y × pitch. Padding takes {waste} in all."),
        ),
        (_, 0) => Heading::new(format!("A row of {row} needs no padding: the pitch equals it"), aligned),
        (Pitch::Driver, _) => Heading::new(
            format!("The driver pads each row of {row} to {pitch}, so that all start aligned"),
            padded,
        ),
        (Pitch::Chosen(_), _) => Heading::new(
            format!("Each row of {row} is padded by hand to {pitch}"),
            format!("{padded} {aligned}"),
        ),
    }
}
