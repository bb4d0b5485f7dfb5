//! Which sizes to shrink when a program meets a limit, and how far.

use crate::language::Size;
use crate::ledger::Request;
use crate::machine::{LoopTest, Machine};
use crate::program::Smaller;

/// Smaller numbers are shapes of blocks and tiles rather than sizes of a problem.
const LEAST_SIZE: u64 = 64;
/// A side is not made shorter than a tile.
const LEAST_SIDE: u64 = 16;
const MOST_ELEMENT_BYTES: u64 = 64;
/// Buffers and launches that are this many times smaller than the largest say nothing of the problem.
const MINOR_SHARE: u64 = 64;
/// How much too large a run that met a limit is taken to be, at least and at most.
const LEAST_EXCESS: f64 = 16.0;
const MOST_EXCESS: f64 = 4096.0;
const MOST_FRAMES: usize = 64;
/// The rest of the program needs room too.
const MARGIN: f64 = 4.0;

#[derive(Clone, Copy)]
struct Candidate<'a> {
    name: &'a str,
    value: u64,
}

impl Candidate<'_> {
    /// Halves it until work that grows with its `power` is `excess` times less.
    fn shrunk(self, power: u32, excess: f64, least: u64) -> Smaller {
        let halvings = (excess.log2() / f64::from(power)).ceil() as u32;
        let value = self.value.checked_shr(halvings).unwrap_or(0).max(least);
        Smaller { name: self.name.to_owned(), value, also: Vec::new() }
    }
}

/// The largest first.
fn candidates(sizes: &[Size]) -> Vec<Candidate<'_>> {
    let whole = sizes.iter().filter(|size| size.is_integer);
    let mut all: Vec<_> =
        whole.map(|size| Candidate { name: &size.name, value: size.value as u64 }).collect();
    all.retain(|candidate| candidate.value >= LEAST_SIZE);
    all.sort_by_key(|candidate| std::cmp::Reverse(candidate.value));
    all
}

/// The numbers that a run is seen to depend on.
struct Amounts {
    /// The bytes of its largest buffers, and the threads of its largest launches.
    large: Vec<u64>,
    block_widths: Vec<u64>,
    loops: Vec<LoopTest>,
}

impl Amounts {
    fn of(machine: &Machine) -> Self {
        let mut large: Vec<u64> = machine.ledger.buffers.iter().map(|(_, buffer)| buffer.bytes).collect();
        // Some of the arrays of the running functions may not have come into sight yet.
        for view in machine.frames(MOST_FRAMES) {
            let locals = machine.program.routines[view.frame.routine].locals.iter();
            large.extend(locals.filter_map(|local| machine.program.types.bytes(&local.ty)));
        }
        let mut block_widths = Vec::new();
        for call in machine.ledger.calls.iter() {
            match call.request {
                Request::Launch { shape, .. } => {
                    large.push(shape.threads());
                    block_widths.push(shape.block[0].into());
                }
                Request::Allocate { bytes, .. } => large.push(bytes),
                _ => {}
            }
        }
        large.sort_unstable();
        large.dedup();
        let largest = large.last().copied().unwrap_or(0);
        large.retain(|&amount| amount > largest / MINOR_SHARE);
        Self { large, block_widths, loops: machine.loop_tests() }
    }

    /// Whether a large amount is an array with these sides.
    fn has_array(&self, sides: &[u64]) -> bool {
        let count = sides.iter().fold(1, |product: u64, &side| product.saturating_mul(side));
        self.large.iter().any(|amount| amount % count == 0 && amount / count <= MOST_ELEMENT_BYTES)
    }

    /// How many sides of one array have this length.
    fn power(&self, side: u64) -> Option<u32> {
        (1..=3).rev().find(|&power| self.has_array(&[side; 3][..power as usize]))
    }

    fn bounds_a_loop(&self, value: u64) -> bool {
        self.loops.iter().any(|test| test.left.abs_diff(value) <= 1 || test.right.abs_diff(value) <= 1)
    }

    fn has_factor(&self, value: u64) -> bool {
        self.large.iter().any(|amount| amount % value == 0)
    }

    /// How much of the loops that are under way has been done, as far as they count up.
    fn progress(&self) -> f64 {
        let mut done = 0.0;
        let mut turn = 1.0;
        for test in self.loops.iter().filter(|test| test.left < test.right) {
            turn /= test.right as f64;
            done += turn * test.left as f64;
        }
        done + turn
    }
}

/// For a run that `met_limit`, or else that ran only a sample of some launch.
pub fn smaller(machine: &Machine, sizes: &[Size], met_limit: bool) -> Option<Smaller> {
    let amounts = Amounts::of(machine);
    let of_launches =
        machine.sampled.map_or(1.0, |sampled| sampled.excess * (1 + sampled.later_launches) as f64);
    let of_loops =
        if met_limit { (MARGIN / amounts.progress()).clamp(LEAST_EXCESS, MOST_EXCESS) } else { MARGIN };
    let excess = of_loops.max(MARGIN * of_launches);
    let all = candidates(sizes);
    let mut likely = all.clone();
    likely.retain(|candidate| !amounts.block_widths.contains(&candidate.value));
    offer(&likely, &amounts, excess).or_else(|| offer(&all, &amounts, excess))
}

/// The sides of the problem's arrays or a loop's bound or, failing those, any factor of an array.
fn offer(all: &[Candidate<'_>], amounts: &Amounts, excess: f64) -> Option<Smaller> {
    let Some((sides, power)) = all.iter().find_map(|&first| sides_with(first, all, amounts)) else {
        let factor = all.iter().find(|candidate| amounts.has_factor(candidate.value))?;
        return Some(factor.shrunk(1, excess, 1));
    };
    let mut shrunk = sides.iter().map(|side| side.shrunk(power, excess, LEAST_SIDE));
    let first = shrunk.next()?;
    Some(Smaller { also: shrunk.collect(), ..first })
}

/// A size and those that span arrays with it, such as `M`, `N` and `K`, and how the work grows with them all.
fn sides_with<'a>(
    first: Candidate<'a>,
    all: &[Candidate<'a>],
    amounts: &Amounts,
) -> Option<(Vec<Candidate<'a>>, u32)> {
    let others = || all.iter().filter(|other| other.name != first.name);
    let spans_array = |other: &&Candidate<'_>| {
        let has_third = |third: &Candidate<'_>| {
            third.name != other.name && amounts.has_array(&[first.value, other.value, third.value])
        };
        amounts.has_array(&[first.value, other.value]) || others().any(has_third)
    };
    let sides: Vec<_> =
        std::iter::once(&first).chain(others().filter(spans_array)).take(3).copied().collect();
    let own_power = amounts.power(first.value);
    let matters = sides.len() > 1 || own_power.is_some() || amounts.bounds_a_loop(first.value);
    let power = own_power.unwrap_or(1).max(sides.len() as u32);
    matters.then_some((sides, power))
}

/// For a source that is refused as too large, such as for one of its arrays.
pub fn smaller_for_refusal(sizes: &[Size]) -> Option<Smaller> {
    Some(candidates(sizes).first()?.shrunk(1, LEAST_EXCESS, LEAST_SIDE))
}
