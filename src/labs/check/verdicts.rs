//! From a check's numbers to pass, warn or fail, each with its evidence and its likely cause.

use super::limits::{
    LEAST_MEMORY_SHARE_PERCENT, LINK_FAIL_SHARE_PERCENT, LINK_NEAR_SHARE_PERCENT, LINK_WARN_SHARE_PERCENT,
    MOST_ASYMMETRY, MOST_REPLAYS, MOST_UNCERTAINTY_PERCENT,
};
use super::{Checkup, Figure, FigureKind, Skipped, Thresholds, link};
use crate::labs::{Status, Verdict, health, memtest};
use crate::memory::size;

impl Checkup {
    /// Replaces the verdicts. The worst come first.
    pub fn judge(&mut self, thresholds: &Thresholds) {
        let stopped =
            Verdict::new("complete", Status::Warn, "The check was cut short", "Some samples are missing.");
        let standard = [
            (!self.complete).then_some(stopped),
            self.integrity(),
            Some(link::verdict(&self.machine.link, thresholds)),
            self.replays(),
            Some(self.sharing()),
            self.link_bandwidth(),
            self.asymmetry(),
            self.memory_bandwidth(),
            self.noise(),
            self.memtest.as_ref().map(memtest::Results::verdict),
        ];
        let mut verdicts: Vec<_> = standard.into_iter().flatten().collect();
        verdicts.extend(self.missing_deep_parts());
        verdicts.extend(health::verdicts(&self.health));
        verdicts.extend(self.demands(thresholds));
        for verdict in
            verdicts.iter_mut().filter(|verdict| thresholds.strict && verdict.status == Status::Warn)
        {
            verdict.status = Status::Fail;
        }
        verdicts.sort_by_key(|verdict| std::cmp::Reverse(verdict.status));
        self.verdicts = verdicts;
    }

    /// Adds that the host has more cards, so that this one's pass is not taken for the machine's.
    pub fn note_other_cards(&mut self) {
        let Some(cards @ 2..) = self.host_cards else { return };
        let title = format!("Only one of this host's {cards} cards was checked");
        self.verdicts.push(Verdict::new("other_cards", Status::Unknown, title, "--all checks every card."));
    }

    fn integrity(&self) -> Option<Verdict> {
        let copies = self.figures.iter().map(|figure| (figure.label(), figure.wrong_bytes));
        let all: Vec<_> =
            copies.chain(self.proofs.iter().map(|proof| (proof.what.as_str(), proof.wrong_bytes))).collect();
        let wrong = all.iter().filter(|(_, bytes)| *bytes > 0);
        let wrong: Vec<_> = wrong
            .map(|(what, bytes)| format!("{} in “{what}”", size::counted(*bytes, "wrong byte")))
            .collect();
        if !wrong.is_empty() {
            let cause = "Faulty card memory, host memory, riser or slot, or an overclock. Do not trust this card's \
                         results; look for Xid and AER messages in the kernel log.";
            let evidence = format!("{}.", wrong.join("; "));
            return Some(
                Verdict::new("integrity", Status::Fail, "Bytes were corrupted", evidence).because(cause),
            );
        }
        let proofs: Vec<_> = self.proofs.iter().map(|proof| proof.what.as_str()).collect();
        let evidence = format!("Verified after each timed run, and for {}.", proofs.join(" and "));
        (!all.is_empty()).then(|| Verdict::new("integrity", Status::Pass, "Every byte arrived", evidence))
    }

    /// Whoever asked for a deep check must not take the lack of a part for its pass.
    fn missing_deep_parts(&self) -> impl Iterator<Item = Verdict> {
        self.skipped.iter().filter_map(|Skipped { id, reason }| {
            let title = match id.as_str() {
                "hierarchy" => "The hierarchy could not be measured",
                "memtest" => "The memory could not be tested",
                _ => return None,
            };
            Some(Verdict::new(id, Status::Warn, title, reason))
        })
    }

    fn replays(&self) -> Option<Verdict> {
        let count = self.link_replays.filter(|&count| count > MOST_REPLAYS)?;
        let evidence =
            format!("{} had to be sent again during the check.", size::counted(count.into(), "packet"));
        let verdict = Verdict::new("replays", Status::Warn, "The link has errors", evidence);
        Some(verdict.because("Poor signal quality: reseat the card and its riser."))
    }

    fn sharing(&self) -> Verdict {
        let verdict =
            |status, title: &str, evidence: &str| Verdict::new("other_processes", status, title, evidence);
        match (self.other_processes, self.drawing_processes) {
            (None, _) => {
                verdict(Status::Unknown, "Other processes are unknown", "NVML cannot count them here.")
            }
            (Some(0), None | Some(0)) => {
                verdict(Status::Pass, "The card was otherwise idle", "No other compute process had it open.")
            }
            (Some(0), Some(drawing)) => verdict(
                Status::Pass,
                "No other compute process is on the card",
                &format!("Programs that draw with it, as a desktop's do: {drawing}."),
            ),
            (Some(count), _) => verdict(
                Status::Warn,
                "Another process is on the card",
                &format!("Other compute processes with a context on it: {count}."),
            )
            .because("Its work takes turns with the check's, which lowers the figures. nvidia-smi names it."),
        }
    }

    /// What the check itself has seen that would slow copies down.
    fn known_cause(&self) -> Option<&'static str> {
        let numa = self.machine.numa;
        if self.other_processes > Some(0) {
            Some("The other process on the card.")
        } else {
            let words =
                "The check could not run on the card's NUMA node, so its memory may lie on another socket.";
            (numa.node.is_some() && !numa.bound).then_some(words)
        }
    }

    fn link_bandwidth(&self) -> Option<Verdict> {
        let [slower, _] = self.directions()?;
        let share = slower.share_percent()?;
        let evidence = format!("{} The limit is {LINK_WARN_SHARE_PERCENT} %.", share_of_ceiling(slower)?);
        // Another process can take any share of the link, so a low figure then proves no fault.
        let is_alone = self.other_processes.is_none_or(|count| count == 0);
        let status = match share {
            _ if share < LINK_FAIL_SHARE_PERCENT && is_alone => Status::Fail,
            _ if share < LINK_WARN_SHARE_PERCENT => Status::Warn,
            _ => Status::Pass,
        };
        let verdict = |title: &str| Verdict::new("link_bandwidth", status, title, &evidence);
        Some(if status == Status::Pass && share < LINK_NEAR_SHARE_PERCENT {
            verdict(&format!("Copies reach only {share:.0} % of the link, near the limit"))
        } else if status == Status::Pass {
            verdict(&format!("Copies reach {share:.0} % of the link"))
        } else {
            verdict("Copies fall short of the link").because(self.known_cause().unwrap_or(
                "A narrower or shared link further up, an IOMMU or a virtual machine, or slow or busy host memory.",
            ))
        })
    }

    fn asymmetry(&self) -> Option<Verdict> {
        let [slower, faster] = self.directions()?;
        let evidence =
            format!("{}: {}. {}: {}.", slower.label(), slower.text(), faster.label(), faster.text());
        Some(if faster.value > MOST_ASYMMETRY * slower.value {
            Verdict::new("asymmetry", Status::Warn, "One direction is much slower", evidence).because(
                self.known_cause().unwrap_or(
                    "Host memory on another socket, an IOMMU, other traffic one way, or a small PCIe read request size.",
                ),
            )
        } else {
            Verdict::new("asymmetry", Status::Pass, "Both directions are alike", evidence)
        })
    }

    fn memory_bandwidth(&self) -> Option<Verdict> {
        let figure = self.figure(FigureKind::KernelDeviceCopy)?;
        let share = figure.share_percent()?;
        let evidence = share_of_ceiling(figure)?;
        let verdict =
            |status, title: &str, evidence| Verdict::new("memory_bandwidth", status, title, evidence);
        // The kernel's bytes are counted as read and as written.
        let buffer_bytes = figure.bytes / 2;
        Some(if share < LEAST_MEMORY_SHARE_PERCENT {
            verdict(Status::Warn, "Device memory is slow", evidence)
                .because("Another program, a power or thermal limit, lowered clocks, or a share of a partitioned card.")
        } else if buffer_bytes < self.device.beyond_cache_bytes() {
            let evidence = format!(
                "Free memory left room for copies of only {}, which the L2 cache flatters.",
                size::bytes(buffer_bytes)
            );
            verdict(Status::Unknown, "Device memory's speed is unknown", evidence)
        } else {
            verdict(Status::Pass, &format!("Device memory reaches {share:.0} % of its peak"), evidence)
        })
    }

    fn noise(&self) -> Option<Verdict> {
        let judged = self.figures.iter().filter(|figure| !figure.kind().is_some_and(FigureKind::varies));
        let worst = judged.max_by(|a, b| a.uncertainty_percent().total_cmp(&b.uncertainty_percent()))?;
        let evidence = format!(
            "Pageable and two-way copies aside, the least sure is “{}”: within {:.1} %, over {}.",
            worst.label(),
            worst.uncertainty_percent(),
            size::counted(worst.samples.into(), "sample"),
        );
        Some(if worst.uncertainty_percent() <= MOST_UNCERTAINTY_PERCENT {
            Verdict::new("noise", Status::Pass, "The figures are steady", evidence)
        } else if self.drawing_processes > Some(0) {
            Verdict::new("noise", Status::Unknown, "The figures vary, on a card that also draws", evidence)
        } else {
            Verdict::new("noise", Status::Warn, "The figures are noisy", evidence)
                .because("Other work on the host, the link or the card, or changing clocks. Try again, or add --rounds.")
        })
    }

    fn demands(&self, thresholds: &Thresholds) -> Vec<Verdict> {
        let value = |id: &str| {
            self.figures.iter().find(|figure| figure.id == id).map(|figure| (figure.value, &*figure.unit))
        };
        let least = thresholds.least.iter().map(|(id, limit)| demand(id, value(id), *limit, true));
        let most = thresholds.most.iter().map(|(id, limit)| demand(id, value(id), *limit, false));
        let share = self.directions().and_then(|[slower, _]| Some((slower.share_percent()?, "%")));
        let share =
            thresholds.least_share_percent.map(|limit| demand("The share of the link", share, limit, true));
        least.chain(most).chain(share).collect()
    }
}

fn share_of_ceiling(figure: &Figure) -> Option<String> {
    let share = figure.share_percent()?;
    let ceiling = size::three_digits(figure.ceiling?);
    Some(format!("{}: {}, {share:.0} % of {ceiling} {}.", figure.label(), figure.text(), figure.unit))
}

fn demand(what: &str, measured: Option<(f64, &str)>, limit: f64, is_least: bool) -> Verdict {
    let name = FigureKind::from_id(what).map_or(what, |kind| kind.label());
    let verdict = |status, words: &str, evidence| {
        Verdict::new("threshold", status, format!("{name} {words}"), evidence)
    };
    let bound = if is_least { "at least" } else { "at most" };
    let Some((value, unit)) = measured else {
        let evidence = format!("It must be {bound} {limit}, but this machine does not give it.");
        return verdict(Status::Fail, "cannot be tested", evidence);
    };
    let evidence = format!("It is {value:.2} {unit}, and must be {bound} {limit} {unit}.");
    if (is_least && value >= limit) || (!is_least && value <= limit) {
        verdict(Status::Pass, "meets its threshold", evidence)
    } else {
        verdict(Status::Fail, "misses its threshold", evidence)
    }
}
