//! The finding of each picture in a sentence, and its cause among the card's attributes.

use super::{MappingReport, Picture, words};
use crate::backend::DeviceInfo;
use crate::labs::mapping::{Access, AccessRow, Buffer, Sharing, Side};
use crate::memory::size::{bytes, counted};
use crate::memory::{HostFlags, MemoryKind};
use crate::report::Heading;

pub fn of(report: &MappingReport) -> Heading {
    match (report.picture, report.seen.selected(), &report.seen.sharing) {
        (Picture::Access, ..) => access(report),
        (Picture::Map, ..) if !report.seen.buffers.is_empty() => map(report),
        (Picture::Sharing, Some(buffer), Some(shared)) => sharing(buffer, shared),
        (_, Some(buffer), _) => Heading::new(pair(report, buffer), explanation(&report.seen.card, buffer)),
        (_, None, _) => {
            Heading::new("No buffer is selected", "Allocate one to see which side can address it.")
        }
    }
}

fn pair(report: &MappingReport, buffer: &Buffer) -> String {
    let kind = buffer.kind().name();
    let name = buffer.spec.name();
    let lone = |side, who: &str| match report.access_to(buffer, side) {
        Some(Access::Ok) => format!(", yet {who} can touch it"),
        Some(Access::PredictedFault(_)) => format!(", and {who} is predicted to fault on it"),
        Some(access) if access.is_fault() => format!(", and {who} faults on it"),
        _ => String::new(),
    };
    match (buffer.addresses_equal(), buffer.host_address) {
        (Some(true), _) => format!("One {kind} buffer, one address, two processors"),
        (Some(false), _) => format!("One {kind} buffer, two addresses: each processor needs its own"),
        (None, Some(_)) => format!("Buffer {name} has no device address{}", lone(Side::Gpu, "a kernel")),
        (None, None) => format!("Buffer {name} has no host address{}", lone(Side::Cpu, "the CPU")),
    }
}

/// Why a buffer has the addresses that it has.
pub fn explanation(card: &DeviceInfo, buffer: &Buffer) -> String {
    let attribute = |name: &str, is_set: bool| format!("{name} is {}", u8::from(is_set));
    let unified = attribute("UNIFIED_ADDRESSING", card.unified_addressing);
    let registered = attribute("CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM", card.registered_pairs_equal);
    let pageable = attribute("PAGEABLE_MEMORY_ACCESS", card.kernels_reach_pageable);
    let flags = buffer.spec.memory.flags;
    let (cause, promises_equal) = match buffer.kind() {
        MemoryKind::Device => {
            return format!(
                "The bytes live in GPU memory, which the CPU's page tables do not map. {unified}."
            );
        }
        MemoryKind::Pageable if card.kernels_reach_pageable => {
            return format!("{pageable}, so kernels use the host address of ordinary memory as it is.");
        }
        MemoryKind::Pageable => {
            return format!("{pageable}, so kernels cannot use memory from malloc until it is registered.");
        }
        MemoryKind::Registered => (registered, card.registered_pairs_equal),
        MemoryKind::Pinned if flags.contains(HostFlags::WRITE_COMBINED) => {
            (format!("{unified}, which promises nothing for write-combined memory"), false)
        }
        MemoryKind::Pinned => (unified, card.unified_addressing),
    };
    let effect = match (buffer.addresses_equal(), promises_equal) {
        (None, _) => {
            let can_map = attribute("CAN_MAP_HOST_MEMORY", card.can_map_host_memory);
            return format!("It is page-locked but not mapped. {can_map}, and {cause}.");
        }
        (Some(true), true) => ", so the device address equals the host address",
        (Some(true), false) => "; the two addresses are equal here all the same",
        (Some(false), false) => ", so kernels need the address from cudaHostGetDevicePointer",
        (Some(false), true) => ", and yet the two addresses differ",
    };
    let unasked = if flags.contains(HostFlags::MAPPED) { "" } else { ", mapped even without the flag" };
    format!("{cause}{effect}. The bytes stay in host RAM{unasked}.")
}

fn sharing(buffer: &Buffer, sharing: &Sharing) -> Heading {
    let values = counted(sharing.after_sync.len() as u64, "value");
    let title = match sharing.stale_count() {
        0 => "This time the kernel finished before the CPU looked: luck, not a promise".to_owned(),
        stale => format!("Before it synchronises, the CPU reads {stale} of {values} stale"),
    };
    let name = buffer.spec.name();
    Heading::new(
        title,
        format!("A kernel adds 1 to buffer {name} in host RAM, with no copy. Its launch returns at once."),
    )
}

fn map(report: &MappingReport) -> Heading {
    let buffers = report.by_address();
    let on_card: Vec<_> = buffers.iter().filter(|buffer| buffer.kind() == MemoryKind::Device).collect();
    let asked = on_card.iter().map(|buffer| buffer.spec.bytes).fold(0, u64::saturating_add);
    let cost = on_card.iter().try_fold(0_u64, |sum, buffer| sum.checked_add(buffer.cost_bytes?));
    let allocations = counted(on_card.len() as u64, "device buffer");
    let title = match cost {
        _ if on_card.is_empty() => {
            format!("{} in one address space", counted(buffers.len() as u64, "host buffer"))
        }
        Some(0) => format!("The driver packed {allocations} into memory that it had taken already"),
        Some(cost) => {
            format!("Asking for {} in {allocations} took {} of free memory", bytes(asked), bytes(cost))
        }
        None => format!("{} in {allocations}", bytes(asked)),
    };
    let closest = buffers.windows(2).map(|pair| (pair[1].base.0 - pair[0].base.0, pair[0], pair[1]));
    let detail = closest.min_by_key(|&(step, ..)| step).map(|(step, lower, upper)| {
        let [lower, upper] = [lower, upper].map(|buffer| buffer.spec.name());
        format!("The closest two, {lower} and {upper}, start {} apart. ", bytes(step))
    });
    let shared = on_card.iter().any(|buffer| buffer.cost_bytes == Some(0));
    let why = if shared {
        "The driver takes GPU memory in whole blocks, so a buffer that fits a block in use costs nothing more."
    } else {
        ""
    };
    Heading::new(title, format!("{}{why}", detail.unwrap_or_default()).trim_end())
}

fn access(report: &MappingReport) -> Heading {
    let rows = &report.access.rows;
    if rows.is_empty() {
        return match &report.access.problem {
            Some(problem) => Heading::new("Access could not be tried", problem),
            None => Heading::new("Trying every kind of memory from both sides…", ""),
        };
    }
    let shared = rows.iter().filter(|row| [row.cpu, row.gpu] == [Access::Ok; 2]).count();
    let faults = |who: &str, access_of: fn(&AccessRow) -> Access| {
        let sentence = |row: &AccessRow| {
            let kind = row.memory.kind.name();
            match access_of(row) {
                Access::PredictedFault(_) => format!(" {who} would fault on {kind} memory."),
                access => format!(" {who} on {kind} memory: {}.", words::access(access)),
            }
        };
        let mut faults: Vec<_> = rows.iter().filter(|row| access_of(row).is_fault()).map(sentence).collect();
        faults.dedup();
        faults.concat()
    };
    let method = if report.access.has_predictions() {
        "Each was read and written in a spare process, except where the card's attributes predict a kernel's fault."
    } else {
        "Each was read and written in a spare process."
    };
    Heading::new(
        format!("Both sides may touch {shared} of {} combinations of kind and flags", rows.len()),
        format!("{method}{}{}", faults("The CPU", |row| row.cpu), faults("A kernel", |row| row.gpu)),
    )
}
