//! Phrases and tables that the terminal and the figures share.

use super::MappingReport;
use crate::labs::mapping::{Access, AccessRow, Buffer, Sharing};
use crate::memory::size::{bytes, count};
use crate::memory::{Address, HostFlags, MemoryKind};

pub const NOTHING: &str = "–";

/// `works`, `segmentation fault`, `illegal address`, `predicted: illegal address`.
pub fn access(access: Access) -> String {
    match access {
        Access::Ok => "works".to_owned(),
        Access::Refused(_) => "not offered".to_owned(),
        Access::PredictedFault(error) => format!("predicted: {}", self::access(Access::KernelFault(error))),
        _ => cause(access).trim_start_matches("CUDA_ERROR_").replace('_', " ").to_lowercase(),
    }
}

/// The signal or the driver's error.
pub fn cause(access: Access) -> String {
    match access {
        Access::Ok => String::new(),
        Access::Segfault => "segmentation fault".to_owned(),
        Access::OtherBytes => "reaches other bytes".to_owned(),
        Access::KernelFault(error) | Access::PredictedFault(error) | Access::Refused(error) => error.name(),
    }
}

pub fn flags(flags: Option<HostFlags>) -> String {
    match flags.map(HostFlags::names) {
        None => NOTHING.to_owned(),
        Some(names) if names.is_empty() => "none".to_owned(),
        Some(names) => names.join(", "),
    }
}

pub fn address(address: Option<Address>) -> String {
    address.map_or_else(|| NOTHING.to_owned(), |address| address.to_string())
}

/// The fall in the card's free memory, with the reason when there was none.
pub fn cost(buffer: &Buffer) -> String {
    match buffer.cost_bytes {
        None => "not known".to_owned(),
        Some(0) if buffer.kind() == MemoryKind::Device => "0 B: fits a block in use".to_owned(),
        Some(0) => "none: lies in host RAM".to_owned(),
        Some(cost) => bytes(cost),
    }
}

/// The bytes from the end of one buffer to the start of the next.
pub fn gap_bytes(lower: &Buffer, upper: &Buffer) -> u64 {
    upper.base.0.saturating_sub(lower.base.0.saturating_add(lower.spec.bytes))
}

/// What the driver says of a buffer, as labels and values.
pub fn facts(buffer: &Buffer) -> Vec<[String; 2]> {
    let carried = &buffer.carried;
    let offset = count(buffer.carried.offset);
    let attributes = carried.attributes.map_or_else(
        || "unknown to the driver".to_owned(),
        |attributes| {
            let place = if attributes.on_device { "device" } else { "host" };
            format!("{place}, {} at {}", bytes(attributes.range_bytes), attributes.range_start)
        },
    );
    let asked = Some(buffer.spec.memory.flags).filter(|_| buffer.kind().is_page_locked());
    let or_none =
        |address: Option<Address>| address.map_or_else(|| "has none".to_owned(), |at| at.to_string());
    vec![
        ["Flags asked for".to_owned(), flags(asked)],
        ["Flags reported".to_owned(), flags(buffer.reported_flags)],
        [format!("Host address + {offset}"), or_none(carried.host_address)],
        [format!("Device address + {offset}"), or_none(carried.device_address)],
        ["Pointer attributes".to_owned(), attributes],
        ["Cost in GPU memory".to_owned(), cost(buffer)],
    ]
}

/// The four moments of sharing, each with its label.
pub fn moments(sharing: &Sharing) -> [(&'static str, &[i32]); 4] {
    [
        ("CPU writes", &sharing.cpu_wrote),
        ("Kernel reads", &sharing.kernel_read),
        ("CPU reads at once", &sharing.before_sync),
        ("CPU reads after sync", &sharing.after_sync),
    ]
}

/// Why the selected buffer has no shared values.
pub fn not_shared(report: &MappingReport) -> &'static str {
    match report.seen.selected() {
        None => "Allocate a pinned buffer, and the CPU and a kernel will share it here.",
        Some(buffer) if buffer.kind() == MemoryKind::Device => {
            "Device memory has no host address: its values reach the CPU only by a copy."
        }
        Some(buffer) if buffer.spec.value_place().1 == 0 => "This buffer is too small to hold an int.",
        Some(_) => "This memory has no device address: page-lock it with the mapped flag, or copy it.",
    }
}

/// The titles over [`access_cells`]. The last two are there when some pair of addresses differs.
pub fn access_titles(report: &MappingReport) -> Vec<&'static str> {
    let mut titles = vec!["Kind", "Flags asked for", "Flags reported", "Addresses", "CPU", "Kernel"];
    if report.access.rows.iter().any(|row| row.crossed.is_some()) {
        titles.extend(["CPU, device address", "Kernel, host address"]);
    }
    titles
}

/// A row's descriptive cells, and then its trials.
pub fn access_cells(row: &AccessRow) -> ([String; 4], Vec<Access>) {
    let addresses = match (row.addresses_equal, row.memory.kind) {
        (Some(true), _) => "equal",
        (Some(false), _) => "differ",
        (None, MemoryKind::Device) => "device only",
        (None, _) => "host only",
    };
    let asked = Some(row.memory.flags).filter(|_| row.memory.kind.is_page_locked());
    let cells =
        [row.memory.kind.name().to_owned(), flags(asked), flags(row.reported_flags), addresses.to_owned()];
    (cells, row.outcomes().collect())
}
