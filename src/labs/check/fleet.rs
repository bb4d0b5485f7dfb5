//! Many checks side by side, and which of them stand out.

use serde::{Deserialize, Serialize};

use super::equipment::Usual;
use super::{Checkup, Figure, FigureKind, Status};
use crate::backend::health::Health;
use crate::backend::nvml::PcieLink;
use crate::labs::timing::quantile;

/// Figures that vary on healthy machines may differ by this many times the tolerance.
const VARYING_SLACK: f64 = 3.0;
/// From this many peers on, an outlier must also lie far outside their own scatter.
const PEERS_FOR_SCATTER: usize = 8;
/// In median absolute deviations: about four standard deviations of a normal distribution.
const SCATTER_LIMIT: f64 = 6.0;

/// The verdicts whose warnings are about the card itself. No figure shows these.
const OF_THE_CARD: [&str; 7] =
    ["ecc", "remapped_rows", "retired_pages", "heat", "power", "memtest", "replays"];

/// What is kept of one report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub name: String,
    pub device: String,
    pub link: Option<PcieLink>,
    pub status: Status,
    /// How many cards its host has.
    pub host_cards: Option<u32>,
    pub driver_version: Option<String>,
    pub total_bytes: Option<u64>,
    pub ecc_enabled: Option<bool>,
    pub health: Health,
    pub figures: Vec<Standing>,
    /// Why it is an outlier, as clauses; empty if it is none.
    pub reasons: Vec<String>,
}

/// A figure against the same figure of its peers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub id: String,
    pub value: f64,
    pub unit: String,
    /// The peers' median. Of two middle values it is the better, so that of two reports the worse stands out.
    pub typical: f64,
    pub deviation_percent: f64,
    pub outlier: bool,
}

impl Member {
    pub fn figure(&self, id: &str) -> Option<&Standing> {
        self.figures.iter().find(|figure| figure.id == id)
    }
}

/// Compares each named check with its peers: the checks of the same model of card, if it has any.
pub fn compare(checks: &[(String, Checkup)], tolerance_percent: f64) -> Vec<Member> {
    let mut models = std::collections::BTreeMap::<&str, Vec<usize>>::new();
    for (index, (_, check)) in checks.iter().enumerate() {
        models.entry(&check.machine.card).or_default().push(index);
    }
    let everyone = Peers::new(checks.iter().map(|(_, check)| check).collect());
    let mut members = vec![Member::default(); checks.len()];
    for indices in models.values() {
        let alike =
            (indices.len() > 1).then(|| Peers::new(indices.iter().map(|&index| &checks[index].1).collect()));
        for &index in indices {
            let (name, check) = &checks[index];
            members[index] = alike.as_ref().unwrap_or(&everyone).place(name, check, tolerance_percent);
        }
    }
    members
}

struct Peers<'a> {
    /// For each figure's id, its typical value and how far from that its values scatter.
    norms: std::collections::BTreeMap<&'a str, (f64, f64)>,
    link: Option<PcieLink>,
    equipment: Usual<'a>,
}

impl<'a> Peers<'a> {
    fn new(checks: Vec<&'a Checkup>) -> Self {
        let mut links: Vec<_> = checks.iter().filter_map(|check| check.machine.link.under_load).collect();
        links.sort_unstable();
        let equipment = Usual::among(&checks);
        let mut values = std::collections::BTreeMap::<&str, Vec<f64>>::new();
        for figure in checks.into_iter().flat_map(|check| &check.figures) {
            values.entry(&figure.id).or_default().push(figure.value);
        }
        let norm = |(id, mut values): (&'a str, Vec<f64>)| {
            values.sort_by(f64::total_cmp);
            let typical =
                values[if id == FigureKind::Latency.id() { values.len() - 1 } else { values.len() } / 2];
            let distances: Vec<_> = values.iter().map(|value| (value - typical).abs()).collect();
            // The lower quartile, doubled, is about the median, and holds when half of the peers are broken.
            let scatter =
                if values.len() < PEERS_FOR_SCATTER { 0.0 } else { 2.0 * quantile(&distances, 0.25) };
            (id, (typical, scatter))
        };
        Self {
            norms: values.into_iter().map(norm).collect(),
            link: links.get(links.len() / 2).copied(),
            equipment,
        }
    }

    fn standing(&self, figure: &Figure, tolerance_percent: f64) -> Standing {
        let (typical, scatter) = self.norms.get(figure.id.as_str()).copied().unwrap_or((figure.value, 0.0));
        let slack = if figure.kind().is_some_and(FigureKind::varies) { VARYING_SLACK } else { 1.0 };
        let allowed = typical.abs() * tolerance_percent / 100.0 * slack;
        Standing {
            id: figure.id.clone(),
            value: figure.value,
            unit: figure.unit.clone(),
            typical,
            deviation_percent: if typical > 0.0 { 100.0 * (figure.value / typical - 1.0) } else { 0.0 },
            outlier: (figure.value - typical).abs() > allowed.max(SCATTER_LIMIT * scatter),
        }
    }

    fn place(&self, name: &str, check: &Checkup, tolerance_percent: f64) -> Member {
        let link = check.machine.link.under_load;
        let figures: Vec<_> =
            check.figures.iter().map(|figure| self.standing(figure, tolerance_percent)).collect();
        let failures = check.verdicts.iter().filter(|verdict| verdict.status == Status::Fail);
        let mut reasons: Vec<_> =
            failures.map(|verdict| format!("Its check failed: {}", verdict.title)).collect();
        let warnings =
            check.verdicts.iter().filter(|it| it.status == Status::Warn && OF_THE_CARD.contains(&&*it.id));
        reasons.extend(warnings.map(|verdict| format!("Its check warned: {}", verdict.title)));
        reasons.extend((!check.complete).then(|| "Its check was cut short".to_owned()));
        reasons.extend(self.equipment.differences(check));
        if let Some((own, usual)) = link.zip(self.link).filter(|(own, usual)| own != usual) {
            reasons.push(format!("Its link is {own}, against {usual}"));
        }
        for (figure, standing) in check.figures.iter().zip(&figures).filter(|(_, standing)| standing.outlier)
        {
            let (percent, usual) =
                (standing.deviation_percent, Figure { value: standing.typical, ..figure.clone() });
            let side = if percent < 0.0 { "below" } else { "above" };
            reasons.push(format!(
                "{}: {}, {:.0} % {side} {}",
                figure.label(),
                figure.text(),
                percent.abs(),
                usual.text()
            ));
        }
        Member {
            name: name.to_owned(),
            device: check.machine.card.clone(),
            link,
            status: check.status(),
            host_cards: check.host_cards,
            driver_version: check.machine.driver_version.clone(),
            total_bytes: Some(check.device.total_bytes).filter(|&bytes| bytes > 0),
            ecc_enabled: check.has_ecc(),
            health: check.health.clone(),
            figures,
            reasons,
        }
    }
}
