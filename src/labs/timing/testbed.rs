//! What a measurement was taken on: the card, its link under load, its NUMA node and the ceilings they set.

use serde::{Deserialize, Serialize};

use super::{Direction, Rig, Transfer};
use crate::backend::DeviceInfo;
use crate::backend::nvml::{Monitor, PcieLink};
use crate::labs::Outcome;
use crate::platform::topology::{Binding, PciDevice, PortLimit};

/// How long a link gets, under load, to come up to its generation.
const WAKE_SECONDS: f64 = 1.0;
/// How long it gets for its lanes. Many cards are wired for fewer than they report, and would wait in vain.
const WIDEN_SECONDS: f64 = 0.3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Testbed {
    pub card: String,
    pub driver_version: Option<String>,
    /// The day of the measurement in UTC, as `2026-01-31`.
    pub date: String,
    pub link: LinkReadings,
    pub numa: Numa,
    /// What the memory's clock and bus width allow, read plus written.
    pub memory_ceiling_gb_per_s: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LinkReadings {
    /// The best state seen while copies were running.
    pub under_load: Option<PcieLink>,
    /// What card and slot allow together.
    pub allowed: Option<PcieLink>,
    pub card: Option<PcieLink>,
    pub slot: Option<PcieLink>,
    /// A clause that says why `under_load` is missing.
    pub unknown_because: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Numa {
    /// `None` when the system gives the card no node.
    pub node: Option<u32>,
    /// Whether the measurement ran on that node's CPUs.
    pub bound: bool,
}

impl LinkReadings {
    /// Sentences on what the card and the slot allow.
    pub fn ends(&self) -> String {
        let name =
            |end: Option<PcieLink>| end.map_or_else(|| "not reported".to_owned(), |end| end.to_string());
        format!("Card: {}. Slot: {}.", name(self.card), name(self.slot))
    }
}

impl std::fmt::Display for Numa {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.node {
            Some(node) if self.bound => write!(f, "bound to the card's node, {node}"),
            Some(node) => write!(f, "could not bind to the card's node, {node}"),
            None => f.write_str("no node is reported for the card"),
        }
    }
}

impl Testbed {
    /// The most that can move this way, counted as [`Direction::meaning`] says.
    pub fn ceiling_gb_per_s(&self, direction: Direction) -> Option<f64> {
        let link = self.link.under_load.and_then(PcieLink::gb_per_s);
        match direction {
            Direction::ToDevice | Direction::ToHost => link,
            Direction::Both => link.map(|one_way| 2.0 * one_way),
            Direction::OnDevice => self.memory_ceiling_gb_per_s,
        }
    }

    /// A card with a link of its own to the CPU still reports the PCIe link that it is managed through.
    pub fn doubt_link_if_beaten(&mut self, upload_gb_per_s: f64) {
        if let Some(link) = self.link.under_load
            && link.gb_per_s().is_some_and(|ceiling| upload_gb_per_s > 1.1 * ceiling)
        {
            let why = format!("copies are faster than the reported {link}, so they take another path");
            self.link = LinkReadings { unknown_because: Some(why), ..LinkReadings::default() };
        }
    }
}

/// Learns about the machine, and holds this thread on the card's NUMA node for as long as it lives.
pub struct Survey {
    pub machine: Testbed,
    pub monitor: Option<Monitor>,
    _binding: Option<Binding>,
}

impl Survey {
    /// Call it before allocating, so that host buffers lie on the card's node.
    pub fn begin(card: &DeviceInfo) -> Self {
        let pci = card.pci_bus_id.as_deref().and_then(PciDevice::find);
        let node = pci.as_ref().and_then(PciDevice::numa_node);
        let binding = node.and(pci.as_ref()).and_then(PciDevice::bind_thread);
        let monitor = Monitor::open(card);
        let link = match &monitor {
            _ if card.integrated => Err("the GPU is integrated and shares the host's memory".to_owned()),
            Ok(monitor) if monitor.is_off_pcie() => Err("the card is not on PCIe".to_owned()),
            Ok(monitor) => Ok(limits(monitor, pci.as_ref())),
            Err(why) => Err(why.clone()),
        };
        let monitor = monitor.ok();
        // Two transfers per clock, eight bits per byte.
        let memory_gb_per_s = f64::from(card.memory_clock_khz) * f64::from(card.memory_bus_bits) / 4e6;
        let machine = Testbed {
            card: card.name.clone(),
            driver_version: monitor.as_ref().and_then(Monitor::driver_version),
            date: jiff::Timestamp::now().strftime("%Y-%m-%d").to_string(),
            link: link
                .unwrap_or_else(|why| LinkReadings { unknown_because: Some(why), ..LinkReadings::default() }),
            numa: Numa { node, bound: binding.is_some() },
            memory_ceiling_gb_per_s: (memory_gb_per_s > 0.0 && !card.integrated).then_some(memory_gb_per_s),
        };
        Self { machine, monitor, _binding: binding }
    }

    /// Reads the link while `upload` keeps it busy, until it reaches what is allowed or has had time to.
    /// Returns the seconds that one upload then takes.
    pub fn load_link<P: Serialize>(&mut self, rig: &mut Rig<'_, '_, P>, upload: Transfer) -> Outcome<f64> {
        let link = &mut self.machine.link;
        let start = rig.now_seconds();
        while let Some(monitor) = self.monitor.as_ref().filter(|_| link.unknown_because.is_none()) {
            (0..3).try_for_each(|_| rig.queue(upload, rig.stream))?;
            link.under_load = link.under_load.max(monitor.link());
            rig.backend().synchronize()?;
            let Some(now) = link.under_load else {
                link.unknown_because = Some("NVML does not report it here".into());
                break;
            };
            let allowed = link.allowed.unwrap_or(now);
            let patience = if now.generation < allowed.generation { WAKE_SECONDS } else { WIDEN_SECONDS };
            if now >= allowed || rig.now_seconds() - start > patience {
                break;
            }
        }
        // A port that claims less than the link is seen to do is not the real slot.
        link.slot.take_if(|slot| {
            link.under_load.is_some_and(|now| now.width > slot.width || now.generation > slot.generation)
        });
        let seconds = rig.event_seconds(1, |rig| rig.queue(upload, rig.stream))?;
        self.machine.doubt_link_if_beaten(super::gb_per_s(upload.bytes, seconds));
        Ok(seconds)
    }
}

fn limits(monitor: &Monitor, pci: Option<&PciDevice>) -> LinkReadings {
    let link = |limit: PortLimit| PcieLink::from_rate(limit.giga_transfers, limit.width);
    LinkReadings {
        allowed: monitor.allowed_link(),
        card: pci.and_then(PciDevice::own_limit).and_then(link).or_else(|| monitor.card_link()),
        slot: pci.and_then(PciDevice::slot_limit).and_then(link),
        ..LinkReadings::default()
    }
}
