//! The mapping lab on the simulator and its variations.

use super::arrange::Shelf;
use super::*;
use crate::backend::sim::Simulator;
use crate::backend::{Backend, DriverError, SimProfile};
use crate::labs::{Faults, run_alone};
use crate::memory::size::{MIB, TIB};
use crate::memory::{HostFlags, MemoryKind};

#[derive(Default)]
struct Bench {
    card: Simulator,
    shelf: Shelf,
}

impl Bench {
    fn on(profile: SimProfile) -> Self {
        Self { card: Simulator::new(profile), shelf: Shelf::default() }
    }

    fn arrange(&mut self, settings: &Settings) -> Observation {
        run_alone(Arrange(settings.clone()), &mut self.shelf, &mut self.card).unwrap()
    }
}

fn mapped(kind: MemoryKind) -> MemoryType {
    MemoryType::new(kind, HostFlags::MAPPED)
}

fn split() -> SimProfile {
    SimProfile { registered_pairs_differ: true, ..SimProfile::default() }
}

#[test]
fn the_early_read_is_stale_and_the_late_one_is_not() {
    let mut settings = Settings::default();
    settings.selected_mut().unwrap().values[1] = i32::MAX;
    let sharing = Bench::default().arrange(&settings).sharing.unwrap();
    assert_eq!(sharing.kernel_read[..3], [0, i32::MAX, 20]);
    assert_eq!(sharing.before_sync, sharing.cpu_wrote);
    assert_eq!(sharing.after_sync[..3], [1, i32::MIN, 21]);
    assert_eq!(sharing.stale_count(), VALUE_COUNT);
}

#[test]
fn a_sub_range_is_registered_and_unregistered_in_place() {
    let mut bench = Bench::on(split());
    let mut settings = Settings::of([(mapped(MemoryKind::Pageable), MIB)]);
    let base = bench.arrange(&settings).buffers[0].base;

    (settings.buffers[0].memory, settings.buffers[0].range) =
        (mapped(MemoryKind::Registered), Some(4097..4110));
    let seen = bench.arrange(&settings);
    let buffer = &seen.buffers[0];
    assert_eq!((buffer.host_address, buffer.addresses_equal()), (Some(base + 4097), Some(false)));
    assert_eq!(buffer.carried.device_address, None, "offset 256 lies before the range");
    assert_eq!(seen.sharing.unwrap().after_sync, [1, 11]);

    settings.offset = 4100;
    let buffer = bench.arrange(&settings).buffers.remove(0);
    assert_eq!(buffer.carried.device_address, buffer.device_address.map(|address| address + 3));

    settings.buffers[0].memory = mapped(MemoryKind::Pageable);
    let seen = bench.arrange(&settings);
    assert_eq!((seen.buffers[0].base, seen.buffers[0].device_address, seen.sharing), (base, None, None));
}

#[test]
fn small_buffers_share_one_block_and_freeing_gives_it_back() {
    let mut bench = Bench::default();
    let free_before = bench.card.free_bytes().unwrap();
    let seen = bench.arrange(&Settings::small_allocations());
    let costs: Vec<_> = seen.buffers.iter().map(|buffer| buffer.cost_bytes.unwrap()).collect();
    assert_eq!(costs, [2 * MIB, 0, 0, 0, 0, 4 * MIB]);
    assert_eq!(seen.buffers[1].base, seen.buffers[0].base + 512);
    bench.arrange(&Settings::of([]));
    assert_eq!(bench.card.free_bytes().unwrap(), free_before);
}

#[test]
fn a_refused_buffer_leaves_the_others_alone() {
    let mut bench = Bench::default();
    let mut settings = Settings::default();
    let before = bench.arrange(&settings).buffers;
    settings.add(mapped(MemoryKind::Device), TIB);
    settings.add(mapped(MemoryKind::Pinned), 0);
    settings.add(mapped(MemoryKind::Registered), 100);
    settings.selected_mut().unwrap().range = Some(50..101);
    let seen = bench.arrange(&settings);
    assert_eq!(seen.buffers, before);
    assert_eq!(seen.refusals.len(), 3);
    for (refusal, cause) in
        seen.refusals.iter().zip(["not enough memory", "at least 1 byte", "buffer has 100"])
    {
        assert!(refusal.reason.contains(cause), "{}", refusal.reason);
    }
}

#[test]
fn trials_follow_the_card() {
    use MemoryKind::{Device, Pageable, Pinned, Registered};
    let plain = SimProfile::default();
    let illegal = Access::KernelFault(DriverError::ILLEGAL_ADDRESS);
    for (profile, kind, side, crossed, expected) in [
        (plain, Device, Side::Cpu, false, Access::Segfault),
        (plain, Device, Side::Gpu, false, Access::Ok),
        (plain, Pageable, Side::Gpu, false, illegal),
        (plain, Pinned, Side::Gpu, true, Access::Ok),
        (split(), Registered, Side::Gpu, false, Access::Ok),
        (split(), Registered, Side::Gpu, true, illegal),
        (split(), Registered, Side::Cpu, true, Access::Segfault),
        (SimProfile { kernels_reach_pageable: true, ..plain }, Pageable, Side::Gpu, false, Access::Ok),
    ] {
        let trial = Trial { memory: mapped(kind), side, crossed, card_index: None, faults: Faults::Predict };
        assert_eq!(
            run_alone(trial, &mut (), &mut Simulator::new(profile)).unwrap().access,
            expected,
            "{trial:?}"
        );
    }
}

#[test]
fn the_simulator_does_not_answer_for_a_card() {
    let trial = Trial {
        memory: mapped(MemoryKind::Pinned),
        side: Side::Cpu,
        crossed: false,
        card_index: Some(0),
        faults: Faults::Predict,
    };
    assert!(run_alone(trial, &mut (), &mut Simulator::default()).is_err());
}
