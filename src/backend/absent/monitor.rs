//! In a browser, where no monitor can be opened.

use crate::backend::health::{EccErrors, Health, Slowdowns};
use crate::backend::nvml::{OtherProcesses, PcieLink};
use crate::backend::{DeviceInfo, Identity};

pub enum Monitor {}

impl Monitor {
    pub fn open(_card: &DeviceInfo) -> Result<Self, String> {
        Err("a browser cannot reach NVML".to_owned())
    }

    pub fn driver_version(&self) -> Option<String> {
        match *self {}
    }

    pub fn identity(&self) -> Option<Identity> {
        match *self {}
    }

    pub fn power_limit_watts(&self) -> Option<u32> {
        match *self {}
    }

    pub fn is_off_pcie(&self) -> bool {
        match *self {}
    }

    pub fn link(&self) -> Option<PcieLink> {
        match *self {}
    }

    pub fn allowed_link(&self) -> Option<PcieLink> {
        match *self {}
    }

    pub fn card_link(&self) -> Option<PcieLink> {
        match *self {}
    }

    pub fn replays(&self) -> Option<u32> {
        match *self {}
    }

    pub fn drives_display(&self) -> bool {
        match *self {}
    }

    pub fn ecc_errors(&self) -> Option<EccErrors> {
        match *self {}
    }

    pub fn health(&self) -> Health {
        match *self {}
    }

    pub fn slowdowns(&self) -> Option<Slowdowns> {
        match *self {}
    }

    pub fn other_processes(&self, _own_spares: u32) -> Option<OtherProcesses> {
        match *self {}
    }
}
