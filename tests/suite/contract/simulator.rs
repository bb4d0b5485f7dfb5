//! What only the simulator promises: its profiles, its limit, and an answer for any argument.

use memloupe::backend::sim::{SIZE_LIMIT_BYTES, Simulator};
use memloupe::backend::{CopyKind, DriverError, FlatCopy, PitchedCopy, PitchedSide, SimProfile, Stream};
use memloupe::memory::size::MIB;
use memloupe::memory::{Address, HostFlags};

use super::Rig;

fn rig(profile: SimProfile) -> Rig {
    Rig::new(Box::new(Simulator::new(profile)))
}

#[test]
fn registered_pairs_can_differ() {
    let mut rig = rig(SimProfile { registered_pairs_differ: true, ..SimProfile::default() });
    assert!(!rig.info().registered_pairs_equal);
    let host = rig.registered(100, 1000, 0) + 104;
    let device = rig.device_pointer(host).unwrap();
    assert_ne!(device, host);
    rig.store(device).and_then(|()| rig.synchronize()).unwrap();
    assert_eq!(rig.peek(host).unwrap(), "7");
    assert_eq!(rig.peek(device), Err(DriverError::HOST_FAULT));
    assert_eq!(rig.store(host).and_then(|()| rig.synchronize()), Err(DriverError::ILLEGAL_ADDRESS));
}

#[test]
fn kernels_can_reach_pageable_memory() {
    let mut rig = rig(SimProfile { kernels_reach_pageable: true, ..SimProfile::default() });
    assert!(rig.info().kernels_reach_pageable);
    let buffer = rig.pageable(64);
    rig.store(buffer).and_then(|()| rig.synchronize()).unwrap();
    assert_eq!(rig.peek(buffer).unwrap(), "7");
}

#[test]
fn a_blocking_pageable_upload_may_land_later() {
    let mut rig = rig(SimProfile::default());
    let (source, device, seen) = (rig.pageable(4), rig.zeroed_device(4), rig.pinned(4));
    rig.synchronize().and_then(|()| rig.cpu_write(source, &[7, 0, 0, 0])).unwrap();
    rig.flat(device, source, 4, CopyKind::HostToDevice).and_then(|()| rig.cpu_write(source, &[9])).unwrap();
    let download = FlatCopy { to: seen, from: device, bytes: 4, kind: CopyKind::DeviceToHost };
    for (stream, expected) in [(rig.create_stream(true).unwrap(), "0"), (Stream::DEFAULT, "7")] {
        rig.copy(&download, Some(stream)).and_then(|()| rig.synchronize_stream(stream)).unwrap();
        assert_eq!(rig.peek(seen).unwrap(), expected);
    }
}

#[test]
fn pitch_follows_the_profile() {
    for (pitch_alignment, expected) in [(32, 416), (0, 400), (3000, 4096), (u32::MAX, 65_536)] {
        let mut rig = rig(SimProfile { pitch_alignment, ..SimProfile::default() });
        rig.device(1);
        let (address, pitch) = rig.alloc_pitched(400, 2, 4).unwrap();
        assert_eq!((pitch, address.0 % u64::from(rig.info().pitch_alignment)), (expected, 0));
        assert!(rig.info().name.starts_with("Simulator (") && rig.info().is_simulator());
    }
}

#[test]
fn free_memory_drops_by_whole_blocks() {
    let mut rig = rig(SimProfile::default());
    let drops = [1, 513, MIB, MIB + 1, 3 * MIB].map(|bytes| {
        let before = rig.free_bytes().unwrap();
        rig.device(bytes);
        (before - rig.free_bytes().unwrap()) / MIB
    });
    assert_eq!(drops, [2, 0, 0, 2, 4]);
}

#[test]
fn the_size_limit_is_exact() {
    let mut rig = rig(SimProfile::default());
    let [device, host] = [rig.device(SIZE_LIMIT_BYTES), rig.pageable(SIZE_LIMIT_BYTES)];
    assert_eq!(rig.alloc_device(1), Err(DriverError::OUT_OF_MEMORY));
    assert_eq!(rig.alloc_pinned(1, HostFlags::NONE), Err(DriverError::OUT_OF_MEMORY));
    assert_eq!(rig.dump(device + (SIZE_LIMIT_BYTES - 1), 1).unwrap(), "[0]");
    rig.free_device(device).and_then(|()| rig.free_pageable(host)).unwrap();
    assert_eq!(rig.free_bytes(), Ok(SIZE_LIMIT_BYTES));
}

#[test]
fn no_argument_makes_it_panic() {
    const NUMBERS: [u64; 10] = [0, 1, 1, 2, 64, 512, 1 << 33, 1 << 63, u64::MAX - 1, u64::MAX];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for round in 0..4000 {
        let mut rig = rig(SimProfile { registered_pairs_differ: round % 2 == 0, ..SimProfile::default() });
        let bases = [rig.device(4096), rig.pinned(4096), rig.registered(8, 4096, 0), Address(u64::MAX)];
        let mut number = || NUMBERS[random.usize(..NUMBERS.len())];
        let [to, from] = [round % 4, round / 4 % 4].map(|base| PitchedSide {
            base: bases[base] + number() % 64,
            pitch_bytes: number(),
            slice_rows: number(),
            x_bytes: number(),
            y: number(),
            z: number(),
        });
        let (row_bytes, rows, slices) = (number(), number(), Some(number()));
        let answers = [
            rig.copy_pitched(
                &PitchedCopy { to, from, row_bytes, rows, slices, kind: CopyKind::Inferred },
                None,
            ),
            rig.flat(to.base, from.base, number(), CopyKind::Inferred),
            rig.set_rows(&to, 1, row_bytes, rows, Stream::DEFAULT),
            rig.register(to.base, number(), HostFlags::NONE),
            rig.alloc_pitched(number(), number(), 4).map(drop),
            rig.alloc_pageable(number()).map(drop),
            rig.store(from.first_byte()).and_then(|()| rig.synchronize()),
        ];
        accepted += answers.iter().flatten().count();
    }
    assert!(accepted > 1000, "the arguments hardly got past the checks");
}
