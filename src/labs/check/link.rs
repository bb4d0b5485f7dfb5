//! The verdict on the PCIe link.
//!
//! A link fails only against something known: a demand, or what card and slot both say that they allow. What a
//! card reports alone proves nothing, since laptops and cloud cards report 16 lanes and are wired for 8.

use super::limits::FEWEST_WIRED_LANES;
use super::{Status, Thresholds, Verdict};
use crate::backend::nvml::PcieLink;
use crate::labs::timing::LinkReadings;

const NARROW_CAUSE: &str = "A badly seated card, a riser, or lanes shared with another slot. If the card is wired \
                            for fewer lanes than it reports, --min-width says what to expect.";
const SLOW_CAUSE: &str =
    "A generation fixed in the firmware, power saving, or a riser with poor signal quality.";

pub fn verdict(link: &LinkReadings, thresholds: &Thresholds) -> Verdict {
    let is_demanded = thresholds.least_width.or(thresholds.least_generation).is_some();
    let Some(now) = link.under_load else {
        let why = link.unknown_because.as_deref().unwrap_or("it was not read");
        let status = if is_demanded { Status::Fail } else { Status::Unknown };
        let evidence = format!("There is no PCIe ceiling, because {why}.");
        return Verdict::new("link", status, "The link is unknown", evidence);
    };
    let ends = [link.allowed, link.card, link.slot];
    let reported =
        |part: fn(PcieLink) -> u32| ends.into_iter().flatten().map(part).min().unwrap_or(part(now));
    let width = thresholds.least_width.unwrap_or_else(|| reported(|end| end.width));
    let generation = thresholds.least_generation.unwrap_or_else(|| reported(|end| end.generation));
    let is_width_known = link.slot.is_some() || thresholds.least_width.is_some();
    let is_generation_known = link.slot.is_some() || thresholds.least_generation.is_some();

    let evidence = format!("{now} under load. {}", link.ends());
    let verdict = |status, title: &str| Verdict::new("link", status, title, &evidence);
    let narrow = |status| {
        verdict(status, &format!("The link is narrow: {} of {width} lanes", now.width)).because(NARROW_CAUSE)
    };
    let slow = |status| {
        let title = format!("The link is slow: PCIe {}.0 instead of {generation}.0", now.generation);
        verdict(status, &title).because(SLOW_CAUSE)
    };
    let is_narrow = now.width < width;
    let is_slow = now.generation < generation;
    let card = link.card.unwrap_or(now);

    if is_narrow && is_width_known {
        narrow(Status::Fail)
    } else if is_slow && is_generation_known {
        slow(Status::Fail)
    } else if is_narrow && now.width < FEWEST_WIRED_LANES {
        narrow(Status::Warn)
    } else if is_slow {
        slow(Status::Warn)
    } else if is_narrow {
        let title = format!("The link has {} lanes, and the slot is unknown", now.width);
        let evidence =
            format!("{evidence} Many laptops and cloud cards are wired so; --min-width demands more.");
        Verdict::new("link", Status::Unknown, title, evidence)
    } else if is_demanded {
        verdict(Status::Pass, "The link is as demanded")
    } else if 2 * now.width < card.width {
        verdict(Status::Warn, "The slot holds the card back")
            .because("The slot or a switch has under half of the card's lanes. Another slot may have more.")
    } else if now.width < card.width || now.generation < card.generation {
        verdict(Status::Pass, "The link is as fast as its slot")
    } else {
        verdict(Status::Pass, "The link is at full speed")
    }
}
