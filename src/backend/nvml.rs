//! What NVML knows of a card and CUDA does not: its PCIe link, its health, and who else is using it.

#[cfg(target_family = "wasm")]
#[path = "absent/monitor.rs"]
mod absent;

use std::fmt;

#[cfg(target_family = "wasm")]
pub use absent::Monitor;
#[cfg(not(target_family = "wasm"))]
use nvml_wrapper::{
    Device, Nvml,
    bitmasks::device::ThrottleReasons,
    enum_wrappers::device::TemperatureSensor,
    enums::device::{BusType, SampleValue},
    error::NvmlError,
    structs::device::FieldId,
    sys_exports::field_id,
};
use serde::{Deserialize, Serialize};

#[cfg(not(target_family = "wasm"))]
use super::{
    DeviceInfo, Identity,
    health::{EccErrors, Health, Repairs, Slowdowns},
};

/// Each PCIe generation's transfers per second and lane, in units of 10^9, and the share that is payload.
const GENERATIONS: [(f64, f64); 7] = [
    (2.5, 8.0 / 10.0),
    (5.0, 8.0 / 10.0),
    (8.0, 128.0 / 130.0),
    (16.0, 128.0 / 130.0),
    (32.0, 128.0 / 130.0),
    (64.0, 242.0 / 256.0),
    (128.0, 242.0 / 256.0),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PcieLink {
    pub generation: u32,
    pub width: u32,
}

impl PcieLink {
    /// The link whose lanes each make `giga_transfers` × 10^9 transfers a second.
    pub fn from_rate(giga_transfers: f64, width: u32) -> Option<Self> {
        let index = GENERATIONS.iter().position(|(rate, _)| (rate - giga_transfers).abs() < 0.1)?;
        Self::known(index as u32 + 1, width)
    }

    /// Virtual machines report widths of 0 and 255 for links that they hide.
    fn known(generation: u32, width: u32) -> Option<Self> {
        (generation > 0 && (1..=32).contains(&width)).then_some(Self { generation, width })
    }

    /// One direction's bandwidth after line coding, before packet headers.
    pub fn gb_per_s(self) -> Option<f64> {
        let (rate, payload) = GENERATIONS.get((self.generation as usize).checked_sub(1)?)?;
        Some(rate * payload * f64::from(self.width) / 8.0)
    }
}

impl fmt::Display for PcieLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PCIe {}.0 ×{}", self.generation, self.width)
    }
}

/// Who else has a card open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OtherProcesses {
    /// Those that only compute with it.
    pub computing: u32,
    /// Those that draw with it: a desktop and its programs, memloupe's window among them.
    pub drawing: u32,
}

/// A read-only view of one card. Each answer is `None` where the driver has none.
#[cfg(not(target_family = "wasm"))]
pub struct Monitor {
    nvml: Nvml,
    pci_bus_id: String,
    behind_mps: bool,
}

#[cfg(not(target_family = "wasm"))]
impl Monitor {
    /// The error is a clause that says why there is no monitor.
    pub fn open(card: &DeviceInfo) -> Result<Self, String> {
        let pci_bus_id = card.pci_bus_id.clone().ok_or("the card has no PCI address")?;
        let nvml = Nvml::init().map_err(|_| "NVML, the driver's management library, did not load")?;
        let monitor = Self { nvml, pci_bus_id, behind_mps: card.behind_mps };
        monitor.device().ok_or("NVML does not list this card")?;
        Ok(monitor)
    }

    /// By address, because `CUDA_VISIBLE_DEVICES` renumbers cards for CUDA only.
    fn device(&self) -> Option<Device<'_>> {
        self.nvml.device_by_pci_bus_id(self.pci_bus_id.as_str()).ok()
    }

    pub fn driver_version(&self) -> Option<String> {
        self.nvml.sys_driver_version().ok()
    }

    pub fn identity(&self) -> Option<Identity> {
        let device = self.device()?;
        Some(Identity {
            uuid: device.uuid().ok(),
            serial: device.serial().ok(),
            vbios_version: device.vbios_version().ok(),
        })
    }

    /// The lowest of the limits that are set on it.
    pub fn power_limit_watts(&self) -> Option<u32> {
        Some(self.device()?.enforced_power_limit().ok()? / 1000)
    }

    pub fn is_off_pcie(&self) -> bool {
        let bus = self.device().and_then(|device| device.bus_type().ok());
        matches!(bus, Some(BusType::Fpci | BusType::Agp))
    }

    /// The link at this moment. An idle card slows it down to save power.
    pub fn link(&self) -> Option<PcieLink> {
        let device = self.device()?;
        PcieLink::known(device.current_pcie_link_gen().ok()?, device.current_pcie_link_width().ok()?)
    }

    /// The most that this card can reach in this system.
    pub fn allowed_link(&self) -> Option<PcieLink> {
        let device = self.device()?;
        PcieLink::known(device.max_pcie_link_gen().ok()?, device.max_pcie_link_width().ok()?)
    }

    /// The card's own top speed, at the width that this system allows.
    pub fn card_link(&self) -> Option<PcieLink> {
        let device = self.device()?;
        // NVML numbers the speeds as their generations, and the wrapper knows only the first five.
        let generation = match device.max_pcie_link_speed() {
            Ok(speed) => speed.as_c(),
            Err(NvmlError::UnexpectedVariant(generation)) => generation,
            Err(_) => return None,
        };
        PcieLink::known(generation, device.max_pcie_link_width().ok()?)
    }

    /// How many packets the link has had to send again.
    pub fn replays(&self) -> Option<u32> {
        self.device()?.pcie_replay_counter().ok()
    }

    pub fn drives_display(&self) -> bool {
        self.device().is_some_and(|device| device.is_display_active().unwrap_or(false))
    }

    /// Several counters in one call, if the card has them all.
    fn fields<const N: usize>(&self, ids: [u32; N]) -> Option<[u64; N]> {
        let samples = self.device()?.field_values_for(&ids.map(FieldId)).ok()?;
        let counts = samples.into_iter().map(|sample| match sample.ok()?.value.ok()? {
            SampleValue::U32(count) => Some(count.into()),
            SampleValue::U64(count) => Some(count),
            SampleValue::I64(count) => count.try_into().ok(),
            SampleValue::F64(_) => None,
        });
        counts.collect::<Option<Vec<u64>>>()?.try_into().ok()
    }

    /// Since the driver was loaded.
    pub fn ecc_errors(&self) -> Option<EccErrors> {
        let [corrected, uncorrected] =
            self.fields([field_id::NVML_FI_DEV_ECC_SBE_VOL_TOTAL, field_id::NVML_FI_DEV_ECC_DBE_VOL_TOTAL])?;
        Some(EccErrors { corrected, uncorrected })
    }

    /// All but what takes watching over time.
    pub fn health(&self) -> Health {
        let lifetime =
            self.fields([field_id::NVML_FI_DEV_ECC_SBE_AGG_TOTAL, field_id::NVML_FI_DEV_ECC_DBE_AGG_TOTAL]);
        let pages = self.fields([
            field_id::NVML_FI_DEV_RETIRED_SBE,
            field_id::NVML_FI_DEV_RETIRED_DBE,
            field_id::NVML_FI_DEV_RETIRED_PENDING,
        ]);
        let rows = self.fields([
            field_id::NVML_FI_DEV_REMAPPED_COR,
            field_id::NVML_FI_DEV_REMAPPED_UNC,
            field_id::NVML_FI_DEV_REMAPPED_PENDING,
            field_id::NVML_FI_DEV_REMAPPED_FAILURE,
        ]);
        let repairs = |[after_corrected, after_uncorrected, pending, failed]: [u64; 4]| Repairs {
            after_corrected,
            after_uncorrected,
            pending: pending != 0,
            failed: failed != 0,
        };
        Health {
            ecc_enabled: self.fields([field_id::NVML_FI_DEV_ECC_CURRENT]).map(|[mode]| mode != 0),
            ecc_errors: self.ecc_errors(),
            ecc_errors_lifetime: lifetime
                .map(|[corrected, uncorrected]| EccErrors { corrected, uncorrected }),
            retired_pages: pages.map(|[single, double, pending]| repairs([single, double, pending, 0])),
            remapped_rows: rows.map(repairs),
            temperature_celsius: self.device().and_then(|it| it.temperature(TemperatureSensor::Gpu).ok()),
            ..Health::default()
        }
    }

    /// One reading of what holds the clocks down at this moment.
    pub fn slowdowns(&self) -> Option<Slowdowns> {
        let reasons = self.device()?.current_throttle_reasons().ok()?;
        let overheating = reasons.contains(ThrottleReasons::HW_THERMAL_SLOWDOWN);
        let power_brake = reasons.contains(ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN);
        // Those two set this reason as well. On its own, it is the protection against peaks of power.
        let peak = reasons.contains(ThrottleReasons::HW_SLOWDOWN) && !overheating && !power_brake;
        Some(Slowdowns {
            readings: 1,
            heat: reasons.contains(ThrottleReasons::SW_THERMAL_SLOWDOWN).into(),
            overheating: overheating.into(),
            power_limit: (peak || reasons.contains(ThrottleReasons::SW_POWER_CAP)).into(),
            power_brake: power_brake.into(),
        })
    }

    /// The processes on the card besides this one and `own_spares` more of memloupe's workers.
    ///
    /// Our own are subtracted and not looked up, since a container sees other process numbers than NVML gives.
    /// There is no answer where the count would mislead: in MIG mode it takes in the other instances, and the
    /// MPS server can stand for any number of clients.
    pub fn other_processes(&self, own_spares: u32) -> Option<OtherProcesses> {
        let device = self.device()?;
        if self.behind_mps || device.mig_mode().is_ok_and(|mode| mode.current != 0) {
            return None;
        }
        // The compute list also holds every desktop program on Windows, and Vulkan programs on Linux.
        let computing = device.running_compute_processes().ok()?;
        let drawing = device.running_graphics_processes().unwrap_or_default();
        let draws = |pid: u32| drawing.iter().any(|process| process.pid == pid);
        if draws(std::process::id()) {
            // A worker draws nothing, so this driver's lists do not tell the two kinds apart.
            return None;
        }
        let only_computing = computing.iter().filter(|process| !draws(process.pid)).count() as u32;
        Some(OtherProcesses {
            computing: only_computing.checked_sub(1)?.saturating_sub(own_spares),
            drawing: drawing.len() as u32,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ceilings_follow_the_line_coding() {
        for (rate, width, expected) in [(2.5, 16, 4.0), (8.0, 16, 15.75), (16.0, 8, 15.75), (32.0, 16, 63.02)]
        {
            let ceiling = PcieLink::from_rate(rate, width).unwrap().gb_per_s().unwrap();
            assert!((ceiling - expected).abs() < 0.01, "{rate} GT/s ×{width} gave {ceiling}");
        }
        assert_eq!(PcieLink::from_rate(16.0, 255), None);
        assert_eq!(PcieLink { generation: 0, width: 16 }.gb_per_s(), None);
    }
}
