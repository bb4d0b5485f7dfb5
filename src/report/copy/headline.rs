//! What a copy did, in a sentence and four figures.

use crate::labs::copy::{Argument, Ends, Observation, Refusal, Side};
use crate::memory::size::{bytes, count, counted};
use crate::report::{Heading, Tone};

pub fn of(seen: &Observation) -> Heading {
    let reason = seen.blame.as_ref().map(|blame| blame.reason.as_str());
    if let Some(refusal) = &seen.refusal {
        return refused(seen, refusal, reason);
    }
    let heading = match (seen.is_exact(), reason) {
        (true, None) => exact(seen),
        (true, Some(reason)) => {
            Heading::new("This copy is right only by luck", format!("{reason}. Here that does no harm."))
        }
        (false, reason) => {
            let reason = reason.map(|reason| format!("{reason}. ")).unwrap_or_default();
            Heading::new(damage(seen), format!("{reason}CUDA reports no error."))
        }
    };
    with_counts(heading, seen)
}

fn refused(seen: &Observation, refusal: &Refusal, reason: Option<&str>) -> Heading {
    let argument = seen.blame.as_ref().map(|blame| blame.argument.name(seen.settings.has_positions()));
    let detail = reason.map_or_else(
        || format!("The driver says only that {}.", refusal.error),
        |reason| format!("{reason}."),
    );
    let title = format!("{} is refused, and nothing moves", seen.settings.call_name());
    let heading = if seen.is_predicted {
        let why =
            "The call was not made: it reaches so far that it might get past the driver and fault the card.";
        Heading::new(title, format!("{detail} {why}")).predicted()
    } else {
        Heading::new(title, detail)
    };
    heading
        .stat("Driver API", refusal.error.name(), Tone::Mistake)
        .stat("Runtime API", &refusal.runtime_error, Tone::Mistake)
        .stat("Argument at fault", argument.unwrap_or("not known"), Tone::Plain)
}

fn exact(seen: &Observation) -> Heading {
    let settings = seen.settings.effective();
    let [source, destination] = Side::BOTH.map(|side| count(seen.arguments.pitch_bytes[side]));
    Heading::new(
        format!(
            "{} puts {} of {} B in the right place",
            settings.call_name(),
            counted(settings.rows(), "row"),
            count(settings.row_bytes())
        ),
        format!("From row to row it steps {source} B in the source and {destination} B in the destination."),
    )
}

fn damage(seen: &Observation) -> String {
    let settings = seen.settings.effective();
    let counts = &seen.counts;
    let overrun = Side::BOTH.into_iter().rev().find(|&side| counts.overrun_bytes[side] > 0);
    match (seen.blame.as_ref().map(|blame| blame.argument), overrun) {
        (_, Some(side)) => {
            let verb = side.pick("reads", "writes");
            format!(
                "The copy {verb} {} past the end of the {}",
                bytes(counts.overrun_bytes[side]),
                side.name()
            )
        }
        (Some(Argument::Width), _) if seen.arguments.width_bytes < settings.row_bytes() => {
            format!(
                "Only {} of each row's {} bytes arrive",
                count(seen.arguments.width_bytes),
                count(settings.row_bytes())
            )
        }
        (Some(Argument::Count), _) => "A flat copy ignores the pitch, so its rows slide".to_owned(),
        (Some(Argument::Pitch(side)), _) => {
            format!("The wrong pitch for the {} shifts row after row", side.name())
        }
        (Some(Argument::SliceRows(side)), _) => {
            format!("The wrong ysize for the {} shifts each slice", side.name())
        }
        _ => "The copy moves bytes that are not part of the rectangle".to_owned(),
    }
}

fn with_counts(heading: Heading, seen: &Observation) -> Heading {
    let counts = &seen.counts;
    let elements = seen.settings.effective().elements();
    let strays = |heading: Heading, label, strays: Ends<u64>| match [strays.source, strays.destination] {
        [0, 0] => heading.stat(label, "none", Tone::Plain),
        [read, 0] => heading.stat(label, format!("{} read", bytes(read)), Tone::Mistake),
        [0, written] => heading.stat(label, format!("{} written", bytes(written)), Tone::Mistake),
        [read, written] => heading.stat(
            format!("{label}: read, written"),
            format!("{}, {}", bytes(read), bytes(written)),
            Tone::Mistake,
        ),
    };
    let heading = heading.stat("Bytes moved", count(counts.bytes_moved), Tone::Plain).stat(
        "Elements in the right place",
        format!("{} of {}", count(counts.elements_correct), count(elements)),
        if counts.elements_correct == elements { Tone::Good } else { Tone::Mistake },
    );
    strays(strays(heading, "Padding touched", counts.padding_bytes), "Past the end", counts.overrun_bytes)
}
