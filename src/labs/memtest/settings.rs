//! What is asked of a test, and how much memory it may take.

use serde::{Deserialize, Serialize};

use super::{Plant, SURROUNDING_BYTES};
use crate::backend::Backend;
use crate::backend::nvml::Monitor;
use crate::labs::{LabError, Outcome};
use crate::memory::size::{self, KIB, MIB};

/// The driver hands out memory in blocks of this size.
pub const BLOCK_BYTES: u64 = 2 * MIB;
/// What is tested of the simulator unless a size is given. All of it would take 4 GiB of the host's memory.
pub const SIMULATOR_BYTES: u64 = 16 * MIB;
/// Two blocks of threads. The words of one block are written at once, in no order.
const LEAST_BYTES: u64 = 8 * KIB;
/// The driver allocates a little for itself while kernels run.
const DRIVER_ROOM_BYTES: u64 = 16 * MIB;
/// A card that others use keeps a sixteenth of its memory free, and at least this much.
const LEAST_RESERVE_BYTES: u64 = 512 * MIB;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `None` is all that is free.
    pub size_bytes: Option<u64>,
    /// The test ends at whichever of these two comes first. With neither, it is one round.
    pub rounds: Option<u32>,
    /// The round that is under way then is finished.
    pub duration_seconds: Option<f64>,
    pub plants: Vec<Plant>,
}

impl Settings {
    /// From 0 to 1, after so many rounds, which may end in a part of one.
    pub(super) fn share_done(&self, rounds: f64, seconds: f64) -> f64 {
        let most_rounds = self.rounds.or(self.duration_seconds.is_none().then_some(1));
        let of_rounds = most_rounds.map_or(0.0, |most| rounds / f64::from(most.max(1)));
        let of_time = self.duration_seconds.map_or(0.0, |most| (seconds / most).min(rounds));
        of_rounds.max(of_time).min(1.0)
    }
}

/// How much memory a test takes.
pub(super) struct Budget {
    pub bytes: u64,
    /// The size was asked for, so less will not do.
    pub is_demanded: bool,
    pub free_bytes: u64,
    pub reserved_bytes: u64,
    /// Whom the reserve is left to, as in "the display".
    pub reserved_for: Option<&'static str>,
}

impl Budget {
    pub fn of(
        settings: &Settings,
        backend: &mut dyn Backend,
        monitor: Option<&Monitor>,
        own_spares: u32,
    ) -> Outcome<Self> {
        let free_bytes = backend.free_bytes()?;
        let reserve = reserve(backend, monitor, own_spares, free_bytes);
        let reserved_bytes = reserve.map_or(0, |(bytes, _)| bytes).min(free_bytes);
        let reserved_for = reserve.map(|(_, whom)| whom);
        let room = free_bytes.saturating_sub(reserved_bytes + DRIVER_ROOM_BYTES) / BLOCK_BYTES * BLOCK_BYTES;
        let availability = || {
            let kept =
                reserved_for.map(|whom| format!(", and {} is left to {whom}", size::bytes(reserved_bytes)));
            format!("{} is free{}", size::bytes(free_bytes), kept.unwrap_or_default())
        };
        let least_room = backend.info().beyond_cache_bytes().max(BLOCK_BYTES);
        if room < least_room {
            return Err(LabError::Unsupported(format!(
                "A test needs {} to get past the L2 cache, but {}. Free some memory on the card.",
                size::bytes(least_room),
                availability()
            )));
        }
        let asked = settings.size_bytes.or(backend.info().is_simulator().then_some(SIMULATOR_BYTES));
        let bytes = match asked {
            None => room,
            Some(..LEAST_BYTES) => return Err(LabError::Refused("A test takes at least 8 KiB.".into())),
            Some(bytes) if bytes > room => {
                return Err(LabError::Refused(format!(
                    "{} cannot be tested, only {} MiB: {}. Give a smaller size, or none.",
                    size::bytes(bytes),
                    size::count(room / MIB),
                    availability()
                )));
            }
            Some(bytes) => bytes.next_multiple_of(SURROUNDING_BYTES),
        };
        Ok(Self { bytes, is_demanded: asked.is_some(), free_bytes, reserved_bytes, reserved_for })
    }
}

/// How much to leave free, and to whom.
fn reserve(
    backend: &dyn Backend,
    monitor: Option<&Monitor>,
    own_spares: u32,
    free_bytes: u64,
) -> Option<(u64, &'static str)> {
    let bytes = (backend.info().total_bytes / 16).max(LEAST_RESERVE_BYTES);
    let others = monitor.and_then(|monitor| monitor.other_processes(own_spares));
    // The driver limits how long a kernel runs on a card that a desktop uses.
    let has_watchdog =
        backend.attributes().iter().any(|it| it.name == "KERNEL_EXEC_TIMEOUT" && it.value != 0);
    let draws = monitor.is_some_and(Monitor::drives_display) || others.is_some_and(|it| it.drawing > 0);
    if backend.info().integrated {
        Some((bytes.max(free_bytes / 2), "the host"))
    } else if has_watchdog || draws {
        Some((bytes, "the display"))
    } else if backend.info().behind_mps || others.is_some_and(|it| it.computing > 0) {
        Some((bytes, "other processes"))
    } else {
        None
    }
}
