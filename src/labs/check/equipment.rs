//! What a host is fitted with, against what its peers have: cards, driver, memory, ECC and its errors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Checkup;
use crate::backend::health::EccErrors;
use crate::memory::size;

/// Drivers set aside slightly different amounts, so memory may be short by this share.
const MEMORY_SLACK: f64 = 0.01;
/// A display's reserve takes a sixteenth of the memory from a test.
const TESTED_SLACK: f64 = 0.1;
/// A count of ECC errors stands out at over this many times the usual one.
const MOST_TIMES_USUAL_ERRORS: u64 = 10;
/// Sound memory gathers a few corrected errors over its life.
const HARMLESS_CORRECTED_ERRORS: u64 = 100;

pub struct Usual<'a> {
    cards: Option<u32>,
    driver: Option<&'a str>,
    total_bytes: Option<u64>,
    /// How many of the peers have ECC on.
    with_ecc: u64,
    lifetime_errors: EccErrors,
    /// By a memory test.
    tested_bytes: Option<u64>,
}

/// A host's facts come with each of its cards, and count once.
fn speaks_for_host(check: &Checkup) -> bool {
    check.device.index.unwrap_or(0) == 0
}

/// Of two middle values it is the larger, so that of two reports the smaller stands out.
fn upper_median<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// The same for values of which the larger stands out.
fn lower_median(values: impl Iterator<Item = u64>) -> u64 {
    upper_median(values.map(Reverse)).map_or(0, |Reverse(value)| value)
}

fn tested_bytes(check: &Checkup) -> Option<u64> {
    Some(check.memtest.as_ref()?.bytes).filter(|&bytes| bytes > 0)
}

impl<'a> Usual<'a> {
    pub fn among(checks: &[&'a Checkup]) -> Self {
        let mut drivers = BTreeMap::<&str, usize>::new();
        for driver in checks.iter().filter_map(|check| check.machine.driver_version.as_deref()) {
            *drivers.entry(driver).or_default() += 1;
        }
        let numbers =
            |version: &str| version.split('.').map(|part| part.parse().ok()).collect::<Vec<Option<u32>>>();
        let commonest = drivers.into_iter().max_by_key(|&(version, count)| (count, numbers(version)));
        let errors = || checks.iter().filter_map(|check| check.health.ecc_errors_lifetime);
        Self {
            cards: upper_median(
                checks.iter().filter(|it| speaks_for_host(it)).filter_map(|it| it.host_cards),
            ),
            driver: commonest.map(|(version, _)| version),
            total_bytes: upper_median(
                checks.iter().map(|it| it.device.total_bytes).filter(|&bytes| bytes > 0),
            ),
            with_ecc: checks.iter().filter(|check| check.has_ecc() == Some(true)).count() as u64,
            lifetime_errors: EccErrors {
                corrected: lower_median(errors().map(|errors| errors.corrected)),
                uncorrected: lower_median(errors().map(|errors| errors.uncorrected)),
            },
            tested_bytes: upper_median(checks.iter().copied().filter_map(tested_bytes)),
        }
    }

    /// How a check falls short of it, as clauses.
    pub fn differences(&self, check: &Checkup) -> Vec<String> {
        let mut clauses = Vec::new();
        if let Some((own, usual)) = check.host_cards.zip(self.cards)
            && own < usual
            && speaks_for_host(check)
        {
            clauses.push(format!("Its host has {}, against {usual}", size::counted(own.into(), "card")));
        }
        if let Some((own, usual)) = check.machine.driver_version.as_deref().zip(self.driver)
            && own != usual
        {
            clauses.push(format!("Its driver is {own}, against {usual}"));
        }
        let own_bytes = check.device.total_bytes;
        if let Some(usual) = self.total_bytes
            && own_bytes > 0
            && (own_bytes as f64) < usual as f64 * (1.0 - MEMORY_SLACK)
        {
            clauses.push(format!(
                "It has {} of memory, against {}",
                size::bytes(own_bytes),
                size::bytes(usual)
            ));
        }
        if check.has_ecc() == Some(false) && self.with_ecc > 0 {
            clauses.push(format!(
                "Its ECC is off, while it is on for {}",
                size::counted(self.with_ecc, "other card")
            ));
        }
        clauses.extend(self.excess_errors(check.health.ecc_errors_lifetime.unwrap_or_default()));
        if let Some((own, usual)) = tested_bytes(check).zip(self.tested_bytes)
            && (own as f64) < usual as f64 * (1.0 - TESTED_SLACK)
        {
            clauses.push(format!(
                "Its memory test covered {}, against {}",
                size::bytes(own),
                size::bytes(usual)
            ));
        }
        clauses
    }

    fn excess_errors(&self, own: EccErrors) -> Vec<String> {
        let usual = self.lifetime_errors;
        let clause = |noun: &str, own: u64, usual: u64, harmless: u64| {
            (own > usual.saturating_mul(MOST_TIMES_USUAL_ERRORS).max(harmless)).then(|| {
                format!(
                    "ECC has counted {} in its life, against {}",
                    size::counted(own, noun),
                    size::count(usual)
                )
            })
        };
        let uncorrected = clause("uncorrected error", own.uncorrected, usual.uncorrected, 0);
        let corrected = clause("corrected error", own.corrected, usual.corrected, HARMLESS_CORRECTED_ERRORS);
        uncorrected.into_iter().chain(corrected).collect()
    }
}
