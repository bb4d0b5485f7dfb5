//! Many checks side by side, and which of them stand out.

use std::collections::BTreeMap;

use super::equipment::Usual;
use super::{Caution, Checkup, Figure, FigureKind, Member, Standing, Status};
use crate::backend::nvml::PcieLink;
use crate::labs::memtest;
use crate::labs::timing::quantile;

/// Figures that vary on healthy machines may differ by this many times the tolerance.
const VARYING_SLACK: f64 = 3.0;
/// From this many peers on, an outlier must also lie far outside their own scatter.
const PEERS_FOR_SCATTER: usize = 8;
/// In median absolute deviations: about four standard deviations of a normal distribution.
const SCATTER_LIMIT: f64 = 6.0;
/// A model of card needs this many reports, and this share of the commonest model's, to be held only against itself.
const FEWEST_OF_A_MODEL: usize = 3;
const LEAST_SHARE_OF_A_MODEL: f64 = 0.25;

/// The verdicts whose warnings are about the card itself. No figure shows these.
const OF_THE_CARD: [&str; 7] =
    ["ecc", "remapped_rows", "retired_pages", "heat", "power", "memtest", "replays"];

/// Compares each named check with its peers: the checks of its model of card, or all of them if that model is rare.
pub fn compare(checks: &[(String, Checkup)], tolerance_percent: f64) -> Vec<Member> {
    let repeats: Vec<_> =
        (0..checks.len()).map(|index| is_repeat(&checks[index].1, &checks[..index])).collect();
    let distinct: Vec<_> = checks
        .iter()
        .zip(&repeats)
        .filter_map(|((_, check), &repeats)| (!repeats).then_some(check))
        .collect();
    let mut models = BTreeMap::<&str, Vec<&Checkup>>::new();
    for &check in &distinct {
        models.entry(&check.machine.card).or_default().push(check);
    }
    let counts = models.iter().map(|(&model, alike)| (alike.len(), model));
    let (most, commonest) = counts.max().unwrap_or_default();
    let is_rare = |count: usize| {
        count < most && (count < FEWEST_OF_A_MODEL || (count as f64) < LEAST_SHARE_OF_A_MODEL * most as f64)
    };
    let everyone = Peers::new(&distinct);
    let groups = models.iter().filter(|(_, alike)| alike.len() > 1 && !is_rare(alike.len()));
    let groups: BTreeMap<_, _> = groups.map(|(&model, alike)| (model, Peers::new(alike))).collect();

    let place = |((name, check), repeats): (&(String, Checkup), bool)| {
        let model = check.machine.card.as_str();
        let mut member = groups.get(model).unwrap_or(&everyone).place(name, check, tolerance_percent);
        if is_rare(models[model].len()) {
            member.reasons.insert(0, format!("Its model is {model}, against {commonest}"));
        }
        member.reasons.splice(..0, own_troubles(check));
        // That alone makes no outlier, but it may be the cause of all the rest.
        if check.other_processes > Some(0) && !member.reasons.is_empty() {
            member.reasons.insert(0, "Another process was on the card during its check".to_owned());
        }
        if repeats {
            member.caution = Some(Caution::Repeat);
        }
        member
    };
    checks.iter().zip(repeats).map(place).collect()
}

/// No two measurements come out the same to the last digit. Two cards that could not be opened may.
fn is_repeat(check: &Checkup, earlier: &[(String, Checkup)]) -> bool {
    earlier.iter().any(|(_, other)| other == check) && !figures(check).is_empty()
}

/// Those of the check, and the speed of its memory test.
fn figures(check: &Checkup) -> Vec<Figure> {
    let kind = FigureKind::Memtest;
    let speed = check.memtest.as_ref().and_then(memtest::Results::gb_per_s);
    let speed = speed.map(|value| Figure {
        id: kind.id().into(),
        value,
        unit: kind.unit().into(),
        ..Figure::default()
    });
    check.figures.iter().cloned().chain(speed).collect()
}

/// What makes a check an outlier whatever its peers are.
fn own_troubles(check: &Checkup) -> Vec<String> {
    let what = if check.figures.is_empty() && check.memtest.is_some() { "memory test" } else { "check" };
    let with = |status| check.verdicts.iter().filter(move |verdict| verdict.status == status);
    let failures = with(Status::Fail).map(|verdict| format!("Its {what} failed: {}", verdict.title));
    let warnings = with(Status::Warn).filter(|verdict| OF_THE_CARD.contains(&verdict.id.as_str()));
    let warnings = warnings.map(|verdict| format!("Its {what} warned: {}", verdict.title));
    failures.chain(warnings).chain((!check.complete).then(|| format!("Its {what} was cut short"))).collect()
}

/// The median of a figure's values. Of two middle ones it is the better.
pub fn typical(id: &str, values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    let is_lower_better = id == FigureKind::Latency.id();
    let middle = values.len().saturating_sub(usize::from(is_lower_better)) / 2;
    values.get(middle).copied().unwrap_or_default()
}

struct Peers<'a> {
    /// For each figure's id, its typical value and how far from that its values scatter.
    norms: BTreeMap<String, (f64, f64)>,
    link: Option<PcieLink>,
    equipment: Usual<'a>,
}

impl<'a> Peers<'a> {
    fn new(checks: &[&'a Checkup]) -> Self {
        let mut links: Vec<_> = checks.iter().filter_map(|check| check.machine.link.under_load).collect();
        links.sort_unstable();
        let equipment = Usual::among(checks);
        let mut values = BTreeMap::<String, Vec<f64>>::new();
        for figure in checks.iter().copied().flat_map(figures) {
            values.entry(figure.id).or_default().push(figure.value);
        }
        let norm = |(id, mut values): (String, Vec<f64>)| {
            let typical = typical(&id, &mut values);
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
        let figures = figures(check);
        let standings: Vec<_> =
            figures.iter().map(|figure| self.standing(figure, tolerance_percent)).collect();
        let mut reasons = self.equipment.differences(check);
        if let Some((own, usual)) = link.zip(self.link).filter(|(own, usual)| own != usual) {
            reasons.push(format!("Its link is {own}, against {usual}"));
        }
        for (figure, standing) in figures.iter().zip(&standings).filter(|(_, standing)| standing.outlier) {
            let percent = standing.deviation_percent;
            let usual = Figure { value: standing.typical, ..figure.clone() };
            let side = if percent < 0.0 { "below" } else { "above" };
            reasons.push(format!(
                "{}: {}, {:.0} % {side} {}",
                figure.label(),
                figure.text(),
                percent.abs(),
                usual.text()
            ));
        }
        Member { figures: standings, reasons, ..Member::of(name, check) }
    }
}
