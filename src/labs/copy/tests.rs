//! The copy bench on the simulator.

use super::*;
use crate::backend::sim::Simulator;
use crate::backend::{Backend, DriverError};
use crate::labs::{Outcome, run_alone};
use crate::memory::{Element, MemoryKind};

fn run(settings: Settings) -> Outcome<Observation> {
    let mut card = Simulator::default();
    let free_before = card.free_bytes();
    let seen = run_alone(RunCopy(settings), &mut (), &mut card);
    assert_eq!(card.free_bytes(), free_before, "the bench frees what it allocates");
    seen
}

/// All of 100 × 24 floats, from `source` to `destination`.
fn whole(source: MemoryKind, destination: MemoryKind) -> Settings {
    let ends = Ends::from_fn(|side| End::new(side.pick(source, destination), [100, 24, 1], [0; 3]));
    Settings { ends, extent: [100, 24, 1], ..Settings::default() }
}

fn upload(mistake: Mistake) -> Observation {
    run(whole(MemoryKind::Pageable, MemoryKind::Device).with_mistake(mistake)).unwrap()
}

fn blamed(seen: &Observation) -> Option<Argument> {
    seen.blame.as_ref().map(|blame| blame.argument)
}

#[test]
fn silent_mistakes_are_counted_and_blamed() {
    for (mistake, moved, correct, padding, overrun, argument) in [
        (Mistake::None, 9600, 2400, 0, 0, None),
        (Mistake::WidthInElements, 2400, 600, 0, 0, Some(Argument::Width)),
        (Mistake::Flat, 9600, 100, 2016, 0, Some(Argument::Count)),
        (Mistake::OtherPitch, 9600, 100, 0, 2016, Some(Argument::Pitch(Side::Source))),
    ] {
        let seen = upload(mistake);
        let Counts { bytes_moved, elements_correct, padding_bytes, overrun_bytes } = seen.counts;
        let counted = (bytes_moved, elements_correct, padding_bytes.destination, overrun_bytes.source);
        assert_eq!(counted, (moved, correct, padding, overrun), "{mistake:?}");
        assert_eq!((blamed(&seen), seen.refusal), (argument, None), "{mistake:?}");
    }
}

#[test]
fn refusals_name_both_errors_and_the_argument() {
    let pinned = whole(MemoryKind::Device, MemoryKind::Pinned);
    let too_tall = Settings { extent: [100, 25, 1], ..pinned };
    for (seen, runtime_error, argument) in [
        (upload(Mistake::PitchBelowWidth), "cudaErrorInvalidPitchValue", Argument::Pitch(Side::Source)),
        (upload(Mistake::Direction), "cudaErrorInvalidValue", Argument::Direction),
        (
            run(pinned.with_mistake(Mistake::OtherPitch)).unwrap(),
            "cudaErrorInvalidValue",
            Argument::Pitch(Side::Destination),
        ),
        (run(too_tall).unwrap(), "cudaErrorInvalidValue", Argument::Height),
    ] {
        assert_eq!((blamed(&seen), seen.counts.bytes_moved), (Some(argument), 0));
        assert_eq!(
            seen.refusal,
            Some(Refusal { error: DriverError::INVALID_VALUE, runtime_error: runtime_error.into() })
        );
    }
}

/// The names are those that the runtime of CUDA 13.0 gave on an H100.
#[test]
fn the_runtime_blames_the_pitch_only_when_rows_or_slices_would_overlap() {
    for (extent, pitch, slice_rows, expected) in [
        ([8, 1, 1], 16, 60, "cudaErrorInvalidValue"),
        ([8, 1, 2], 16, 60, "cudaErrorInvalidPitchValue"),
        ([8, 4, 1], 400, 3, "cudaErrorInvalidValue"),
        ([8, 4, 2], 400, 3, "cudaErrorInvalidPitchValue"),
        ([8, 4, 2], 400, 4, "cudaErrorInvalidValue"),
    ] {
        let mut settings = Settings { extent, is_3d: true, ..Settings::default() };
        let source = &mut settings.ends.source;
        source.pitch = PitchRule::Bytes(pitch);
        source.slice_rows = Some(slice_rows);
        assert_eq!(run(settings).unwrap().refusal.unwrap().runtime_error, expected, "{settings:?}");
    }
}

#[test]
fn a_flat_copy_is_right_by_luck_when_there_is_no_padding() {
    let ends = Ends::from_fn(|side| {
        End::new(side.pick(MemoryKind::Pageable, MemoryKind::Device), [128, 8, 1], [0; 3])
    });
    let seen = run(Settings { ends, extent: [128, 8, 1], is_flat: true, ..Settings::default() }).unwrap();
    assert!(seen.is_exact());
    assert_eq!(blamed(&seen), Some(Argument::Count));
}

#[test]
fn any_box_that_fits_arrives_whole_and_any_other_call_is_explained() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let extent = [random.u64(1..20), random.u64(1..6), random.u64(1..4)];
        let ends = Ends::from_fn(|_| {
            let origin = [0; 3].map(|_| random.u64(..3));
            let size = [0, 1, 2].map(|axis| origin[axis] + extent[axis] + random.u64(..3));
            End::new(End::KINDS[random.usize(..3)], size, origin)
        });
        let element = [Element::U8, Element::Rgb8, Element::F64][random.usize(..3)];
        let mut settings = Settings { element, ends, extent, is_3d: random.bool(), ..Settings::default() };
        let seen = run(settings).unwrap();
        assert!(seen.is_exact() && seen.blame.is_none(), "{settings:?}");
        for moved in &seen.moves {
            let bytes = |side| seen.contents[side].bytes(moved.start(side)..moved.end(side));
            assert_eq!(bytes(Side::Source).unwrap(), bytes(Side::Destination).unwrap());
        }

        let side = Side::BOTH[random.usize(..2)];
        match random.u8(..4) {
            0 => settings.ends[side].pitch = PitchRule::Bytes(random.u64(1..700)),
            1 => settings.ends[side].slice_rows = Some(random.u64(1..12)),
            2 => settings.width = WidthRule::Bytes(random.u64(1..200)),
            _ => settings.extent[random.usize(..3)] += 3,
        }
        let seen = run(settings).unwrap();
        assert!(seen.is_exact() || seen.blame.is_some(), "{settings:?}");
    }
}

#[test]
fn impossible_settings_are_refused_with_the_cause() {
    let changed = |change: fn(&mut Settings)| {
        let mut settings = Settings::default();
        change(&mut settings);
        run(settings).unwrap_err().to_string()
    };
    assert!(changed(|settings| settings.extent[0] = 0).contains("at least one element"));
    assert!(changed(|settings| settings.extent[1] = u64::MAX).contains("rectangle has more than"));
    assert!(changed(|settings| settings.ends.source.origin[1] = 60).contains("y is 60 of 60"));
    assert!(changed(|settings| settings.ends.destination.size[0] = u64::MAX).contains("under 16 MiB"));
    assert!(
        changed(|settings| settings.ends.source.pitch = PitchRule::Bytes(u64::MAX))
            .contains("past the pageable source")
    );
}
