//! Fuzzing of what reads bytes from outside: captures, the worker's protocol and sizes.

use std::time::Duration;

use memloupe::backend::sim::Simulator;
use memloupe::backend::{Backend, DeviceChoice, DriverError, SimProfile, Unavailable};
use memloupe::capture::{self, Capture};
use memloupe::export::{Drawing, Style};
use memloupe::labs::LabError;
use memloupe::memory::size;
use memloupe::worker::Opened;
use memloupe::worker::protocol::{
    FromWorker, ToWorker, read_frame, read_greeting, write_frame, write_greeting,
};

use crate::support::command::memloupe;
use crate::support::fixture_captures;
use crate::support::fuzz::{change_bytes, change_message_pack, fuzz};
use crate::support::window::Window;

/// A file for each snapshot in the fixtures.
fn small_captures() -> Vec<Vec<u8>> {
    let captures: Vec<_> = fixture_captures().iter().map(|file| Capture::open(file).unwrap()).collect();
    let snapshots = captures.iter().flat_map(Capture::snapshots);
    snapshots.map(|snapshot| Capture::new(vec![snapshot.clone()], Vec::new()).encode().unwrap()).collect()
}

#[test]
fn capture_files() {
    let change = |random: &mut _, bytes: &mut _| change_bytes(random, bytes, &[b"\0", b"\xff\xff\xff\x0f"]);
    fuzz("capture-file", 1000, &small_captures(), change, |file| Capture::read(file).is_ok());
}

/// Goes past the checksum, and prints and draws whatever is accepted.
#[test]
fn capture_contents() {
    let bodies: Vec<_> = small_captures().iter().map(|file| capture::unpack(&file[..]).unwrap()).collect();
    let (mut window, mut shown) = (Window::for_any_text(), 0);
    fuzz("capture-body", 100, &bodies, change_message_pack, |body| {
        let Ok(capture) = Capture::read(&capture::pack(body).unwrap()[..]) else { return false };
        for snapshot in capture.snapshots() {
            assert!(snapshot.json().is_object() && !snapshot.text().contains('\x1b'));
            snapshot.content.report().csv();
            window.0.state_mut().restore(snapshot);
            window.0.step();
            // An export draws the same figure, and spends most of its time on fonts.
            shown += 1;
            if shown % 16 == 0 {
                Drawing::of(snapshot, "", Style::default()).svg();
            }
        }
        true
    });
}

#[test]
fn a_timeline_with_times_that_are_not_numbers_draws() {
    const TIME: &[u8] = b"card_seconds\x92\xcb";
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("overlap.loupe");
    memloupe(&["bench", "overlap", "--recorded", "--save", file.to_str().unwrap()]);
    let mut body = capture::unpack(std::fs::File::open(file).unwrap()).unwrap();
    let times: Vec<_> = (0..body.len()).filter(|&at| body[..at].ends_with(TIME)).collect();
    assert!(!times.is_empty());
    for at in times {
        body[at..at + 8].copy_from_slice(&f64::NAN.to_be_bytes());
    }
    let capture = Capture::read(&capture::pack(&body).unwrap()[..]).unwrap();
    assert!(Drawing::of(capture.first().unwrap(), "", Style::default()).svg().contains("Stream 1"));
}

#[test]
fn protocol() {
    let opened = Opened {
        info: Simulator::default().info().clone(),
        fallback: Some(Unavailable::DriverTooOld { cuda_version: 11_040 }),
        cards: Some(Ok(vec!["a card".to_owned()])),
    };
    let answers = [
        FromWorker::Opened(Ok(Box::new(opened))),
        FromWorker::Opened(Err(Unavailable::NoSuchCard { index: 2, cards: 1 })),
        FromWorker::Progress(vec![1, 2, 3].into()),
        FromWorker::Done {
            outcome: Err(LabError::Cancelled),
            sticky_error: Some(DriverError::ILLEGAL_ADDRESS),
        },
    ];
    let requests = [
        ToWorker::Open(DeviceChoice::Simulator(SimProfile::default())),
        ToWorker::Run { id: 1, name: "ping".to_owned(), job: vec![0x90].into() },
        ToWorker::Cancel { id: 1 },
        ToWorker::Lease(Duration::from_secs(1)),
    ];
    let mut seeds = vec![Vec::new(); answers.len() + requests.len() + 1];
    let mut unwritten = seeds.iter_mut();
    answers.iter().zip(&mut unwritten).for_each(|(frame, seed)| write_frame(seed, frame).unwrap());
    requests.iter().zip(&mut unwritten).for_each(|(frame, seed)| write_frame(seed, frame).unwrap());
    write_greeting(unwritten.next().unwrap()).unwrap();

    fuzz("protocol", 5000, &seeds, change_message_pack, |bytes| {
        // Once as it is, and once with its length put right.
        let body = bytes.get(4..).unwrap_or_default();
        let mended = [&(body.len() as u32).to_le_bytes(), body].concat();
        [bytes, &mended].map(reads_as_protocol).contains(&true)
    });
}

fn reads_as_protocol(bytes: &[u8]) -> bool {
    let request = read_frame::<ToWorker>(&mut &*bytes);
    if let Ok(ToWorker::Open(DeviceChoice::Simulator(profile))) = request {
        assert!(Simulator::new(profile).info().pitch_alignment.is_power_of_two());
    }
    let answer = read_frame::<FromWorker>(&mut &*bytes);
    if let Ok(FromWorker::Opened(Err(reason))) = &answer {
        assert!(reason.to_string().ends_with('.'));
    }
    request.is_ok() | answer.is_ok() | read_greeting(&mut &*bytes).is_some()
}

#[test]
fn sizes() {
    let seeds = ["4096", "4k", "64 MiB", "1.5GB", "0x1000", "18446744073709551615", "1,024"].map(Vec::from);
    let tokens = ["0", "99999999999999999999", ".", ",", "_", "-", "+", "e9", " ", "0x", "T", "iB", "µ", "٣"]
        .map(str::as_bytes);
    let change = |random: &mut _, bytes: &mut _| change_bytes(random, bytes, &tokens);
    fuzz("size", 20_000, &seeds, change, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let Ok(value) = size::parse(&text) else { return false };
        assert!(value > 0);
        assert_eq!(size::parse_offset(&text), Ok(value));
        assert_eq!(size::parse(&size::exact_bytes(value)), Ok(value), "{text}");
        true
    });
}
