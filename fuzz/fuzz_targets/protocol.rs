//! The worker's protocol. An input is a greeting or a frame, which gets its length here.

use memloupe::backend::sim::Simulator;
use memloupe::backend::{Backend, DeviceChoice, DriverError, SimProfile, Unavailable};
use memloupe::labs::LabError;
use memloupe::worker::Opened;
use memloupe::worker::protocol::{FromWorker, ToWorker, read_frame, read_greeting, write_greeting};

pub fn seeds() -> Vec<Vec<u8>> {
    let opened = Opened {
        info: Simulator::default().info().clone(),
        fallback: Some(Unavailable::DriverTooOld { cuda_version: 11_040 }),
        cards: Some(Ok(vec!["a card".to_owned()])),
    };
    let answers = [
        FromWorker::Opened(Ok(Box::new(opened))),
        FromWorker::Opened(Err(Unavailable::NoSuchCard { index: 2, cards: 1 })),
        FromWorker::Done {
            outcome: Err(LabError::Cancelled),
            sticky_error: Some(DriverError::ILLEGAL_ADDRESS),
        },
    ];
    let request = ToWorker::Open(DeviceChoice::Simulator(SimProfile::default()));
    let mut greeting = Vec::new();
    write_greeting(&mut greeting).unwrap();
    let mut seeds = vec![greeting, rmp_serde::to_vec_named(&request).unwrap()];
    seeds.extend(answers.map(|answer| rmp_serde::to_vec_named(&answer).unwrap()));
    seeds
}

pub fn read(input: &[u8]) {
    read_greeting(&mut &*input);
    for frame in [input, &[&(input.len() as u32).to_le_bytes(), input].concat()] {
        if let Ok(ToWorker::Open(DeviceChoice::Simulator(profile))) = read_frame(&mut &*frame) {
            assert!(Simulator::new(profile).info().pitch_alignment.is_power_of_two());
        }
        if let Ok(FromWorker::Opened(Err(reason))) = read_frame(&mut &*frame) {
            assert!(reason.to_string().ends_with('.'));
        }
    }
}
