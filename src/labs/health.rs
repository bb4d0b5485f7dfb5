//! Watches a card's own records during a run, and judges them.

use super::{Status, Verdict};
use crate::backend::health::{EccErrors, Health, Repairs, Slowdowns};
use crate::backend::nvml::Monitor;
use crate::memory::size::counted;

/// NVIDIA's own diagnostics fail a card with this many retired pages.
const MOST_RETIRED_PAGES: u64 = 63;
const NOT_REPORTED: &str = "NVML does not report them here.";

pub struct HealthLog {
    errors_before: Option<EccErrors>,
    slowdowns: Option<Slowdowns>,
}

impl HealthLog {
    pub fn begin(monitor: Option<&Monitor>) -> Self {
        Self { errors_before: monitor.and_then(Monitor::ecc_errors), slowdowns: None }
    }

    /// Call it now and then, while the card is busy.
    pub fn note_slowdowns(&mut self, monitor: Option<&Monitor>) {
        if let Some(now) = monitor.and_then(Monitor::slowdowns) {
            *self.slowdowns.get_or_insert_default() += now;
        }
    }

    pub fn finish(&self, monitor: Option<&Monitor>) -> Health {
        let health = monitor.map(Monitor::health).unwrap_or_default();
        let ecc_errors_during = health.ecc_errors.zip(self.errors_before).map(|(now, before)| EccErrors {
            corrected: now.corrected.saturating_sub(before.corrected),
            uncorrected: now.uncorrected.saturating_sub(before.uncorrected),
        });
        Health { ecc_errors_during, slowdowns: self.slowdowns, ..health }
    }
}

pub fn verdicts(health: &Health) -> Vec<Verdict> {
    let mut verdicts = vec![ecc(health)];
    verdicts.extend(health.retired_pages.map(retired_pages));
    verdicts.extend(health.remapped_rows.map(remapped_rows));
    // A card has one way or the other to take cells out of use.
    if health.retired_pages.or(health.remapped_rows).is_none() {
        let title = "Remapped rows and retired pages are unknown";
        verdicts.push(Verdict::new("remapped_rows", Status::Unknown, title, NOT_REPORTED));
    }
    verdicts.extend(slowdown_verdicts(health));
    verdicts
}

pub fn slowdown_verdicts(health: &Health) -> [Verdict; 2] {
    [heat(health), power(health)]
}

fn ecc(health: &Health) -> Verdict {
    let verdict = |status, title: &str, evidence: &str| Verdict::new("ecc", status, title, evidence);
    if health.ecc_enabled == Some(false) {
        return verdict(
            Status::Unknown,
            "ECC is off",
            "So the card neither corrects nor counts memory errors.",
        );
    }
    let Some(errors) = health.ecc_errors else {
        return verdict(Status::Unknown, "ECC errors are unknown", NOT_REPORTED);
    };
    let counts = |it: EccErrors| format!("{} corrected, {} uncorrected", it.corrected, it.uncorrected);
    let lifetime = health.ecc_errors_lifetime.map(|it| format!(" In the card's life: {}.", counts(it)));
    let evidence = format!("Since the driver loaded: {}.{}", counts(errors), lifetime.unwrap_or_default());
    let corrected_now = health.ecc_errors_during.map_or(0, |during| during.corrected);
    if errors.uncorrected > 0 {
        let title = format!("ECC could not correct {}", counted(errors.uncorrected, "error"));
        verdict(Status::Fail, &title, &evidence).because(
            "A failing memory cell. Reset the card, so that the cell is taken out of use, and run `memloupe memtest`.",
        )
    } else if corrected_now > 0 {
        let title = format!("ECC corrected {} during the run", counted(corrected_now, "error"));
        verdict(Status::Warn, &title, &evidence)
            .because("A weak memory cell. `memloupe memtest` shows whether it happens again.")
    } else if errors.corrected > 0 {
        verdict(Status::Pass, "ECC has corrected every recent error", &evidence)
    } else {
        verdict(Status::Pass, "ECC counts no recent error", &evidence)
    }
}

/// The verdict while nothing is amiss, and how many repairs there are.
fn repaired(id: &str, noun: &str, repairs: Repairs) -> (Verdict, u64) {
    let count = repairs.after_corrected.saturating_add(repairs.after_uncorrected);
    let title = if count == 0 { format!("No {noun}s") } else { counted(count, noun) };
    let evidence = format!(
        "{} after corrected errors, and {} after uncorrected ones.",
        repairs.after_corrected, repairs.after_uncorrected
    );
    (Verdict::new(id, Status::Pass, title, evidence), count)
}

fn retired_pages(repairs: Repairs) -> Verdict {
    let (sound, count) = repaired("retired_pages", "retired page", repairs);
    if count >= MOST_RETIRED_PAGES {
        Verdict { status: Status::Fail, ..sound }
            .because("Worn memory. The card can retire few more pages, and should be replaced.")
    } else if repairs.pending {
        Verdict { status: Status::Warn, title: "A page waits to be retired".into(), ..sound }.because(
            "A bad cell, which can still be allocated until the driver is reloaded or the card is reset.",
        )
    } else {
        sound
    }
}

fn remapped_rows(repairs: Repairs) -> Verdict {
    let (sound, _) = repaired("remapped_rows", "remapped row", repairs);
    if repairs.failed {
        Verdict { status: Status::Fail, title: "A row could not be remapped".into(), ..sound }
            .because("A bank of memory has no spare row left, or a spare is bad too. Ask for another card.")
    } else if repairs.pending {
        Verdict { status: Status::Warn, title: "A row waits to be remapped".into(), ..sound }
            .because("A bad cell. Its spare row takes over when the card is reset.")
    } else {
        sound
    }
}

fn seen(count: u32, slowdowns: Slowdowns) -> String {
    format!("Seen in {count} of {} during the run.", counted(slowdowns.readings.into(), "reading"))
}

fn heat(health: &Health) -> Verdict {
    let Some(slowdowns) = health.slowdowns else {
        return Verdict::new("heat", Status::Unknown, "Slowdowns by heat are unknown", NOT_REPORTED);
    };
    let temperature =
        health.temperature_celsius.map(|it| format!(" The chip is at {it} °C.")).unwrap_or_default();
    let verdict = |status, title: &str, count| {
        Verdict::new("heat", status, title, seen(count, slowdowns) + &temperature)
    };
    let cause = "Poor cooling: a stopped fan, dust, blocked airflow or hot intake air.";
    if slowdowns.overheating > 0 {
        verdict(Status::Fail, "The card overheated, and halved its clocks", slowdowns.overheating)
            .because(cause)
    } else if slowdowns.heat > 0 {
        verdict(Status::Warn, "Heat slowed the card", slowdowns.heat).because(cause)
    } else {
        verdict(Status::Pass, "No slowdown by heat", 0)
    }
}

fn power(health: &Health) -> Verdict {
    let Some(slowdowns) = health.slowdowns else {
        return Verdict::new("power", Status::Unknown, "Slowdowns by power are unknown", NOT_REPORTED);
    };
    let verdict = |status, title: &str, count| Verdict::new("power", status, title, seen(count, slowdowns));
    if slowdowns.power_brake > 0 {
        verdict(Status::Fail, "The power supply braked the card", slowdowns.power_brake)
            .because("A weak or failed power supply, or a loose power cable.")
    } else if slowdowns.power_limit > slowdowns.readings / 2 {
        verdict(Status::Warn, "The power limit slowed the card", slowdowns.power_limit)
            .because("A low limit, a laptop on its battery, or another program's load. `nvidia-smi -q -d POWER` shows the limit.")
    } else if slowdowns.power_limit > 0 {
        // A healthy card meets its limit for moments, and reports the same as its clocks change.
        verdict(Status::Pass, "The power limit was met only briefly", slowdowns.power_limit)
    } else {
        verdict(Status::Pass, "No slowdown by power", 0)
    }
}
