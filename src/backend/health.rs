//! What a card has recorded of its own faults. Each part is `None` where the card does not report it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    pub ecc_enabled: Option<bool>,
    /// Since the driver was loaded.
    pub ecc_errors: Option<EccErrors>,
    pub ecc_errors_lifetime: Option<EccErrors>,
    /// While memloupe was watching.
    pub ecc_errors_during: Option<EccErrors>,
    /// How cards before Ampere take bad cells out of use.
    pub retired_pages: Option<Repairs>,
    /// How later cards do.
    pub remapped_rows: Option<Repairs>,
    pub slowdowns: Option<Slowdowns>,
    pub temperature_celsius: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EccErrors {
    pub corrected: u64,
    pub uncorrected: u64,
}

/// Pages or rows that were taken out of use, by the kind of error that led to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repairs {
    pub after_corrected: u64,
    pub after_uncorrected: u64,
    /// One takes effect only after a reset.
    pub pending: bool,
    /// One has failed. Only rows report this.
    pub failed: bool,
}

/// In how many readings each cause was holding the clocks down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Slowdowns {
    pub readings: u32,
    /// The driver, because the chip or its memory is above its operating temperature.
    pub heat: u32,
    /// The hardware, which at least halves the clocks.
    pub overheating: u32,
    /// The power limit, or the hardware's protection against peaks.
    pub power_limit: u32,
    /// A signal from the power supply, which at least halves the clocks.
    pub power_brake: u32,
}

impl std::ops::AddAssign for Slowdowns {
    fn add_assign(&mut self, other: Self) {
        self.readings += other.readings;
        self.heat += other.heat;
        self.overheating += other.overheating;
        self.power_limit += other.power_limit;
        self.power_brake += other.power_brake;
    }
}
