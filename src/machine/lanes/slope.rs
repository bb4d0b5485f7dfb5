//! Numbers that rise evenly from lane to lane, as most indices and addresses do.
//!
//! A warp's lanes lie in rows, as its block has them. Such a number is its value in lane 0 and two steps, so adding,
//! scaling or comparing it costs no more than for one lane.

use super::mask::Lanes;
use crate::language::code::Op;
use crate::ledger::LANES;
use crate::ledger::scalar::{Arith, Compare, Scalar};

/// How a warp's lanes lie.
#[derive(Clone, Copy)]
pub struct LaneRows {
    /// A row has two to this power lanes.
    shift: u32,
    /// The first lane of each row, as a mask.
    pub starts: u32,
}

impl Default for LaneRows {
    fn default() -> Self {
        Self::of_block(LANES as u32)
    }
}

impl LaneRows {
    pub fn of_block(width: u32) -> Self {
        let width = if width.is_power_of_two() { width.min(LANES as u32) } else { LANES as u32 };
        Self {
            shift: width.ilog2(),
            starts: (0..LANES as u32).step_by(width as usize).map(|lane| 1 << lane).sum(),
        }
    }

    #[inline]
    pub fn width(self) -> u64 {
        1 << self.shift
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Slope {
    /// From a lane to the next in its row, and to the one below it.
    pub across: u32,
    pub down: u32,
    /// From the first lane to the last.
    pub rise: u32,
}

impl Slope {
    pub const FLAT: Self = Self { across: 0, down: 0, rise: 0 };

    /// That of lanes in one row, each `step` above the last.
    pub fn in_one_row(step: u32) -> Option<Self> {
        Some(Self { across: step, down: 0, rise: step.checked_mul(LANES as u32 - 1)? })
    }

    /// The slope that gives these lanes, if one does.
    pub fn fit(lanes: &Lanes, rows: LaneRows) -> Option<Self> {
        let above_first = |lane: usize| {
            u32::try_from(lanes.get(lane).map_or(Some(0), |own| own.checked_sub(lanes[0]))?).ok()
        };
        let across = if rows.width() > 1 { above_first(1)? } else { 0 };
        let slope = Self { across, down: above_first(rows.width() as usize)?, rise: above_first(LANES - 1)? };
        (0..LANES).all(|lane| lanes[lane] == lanes[0].wrapping_add(slope.at(lane, rows))).then_some(slope)
    }

    /// How far a lane lies above lane 0.
    #[inline]
    pub fn at(self, lane: usize, rows: LaneRows) -> u64 {
        let row = lane as u32 >> rows.shift;
        let column = lane as u32 - (row << rows.shift);
        (column * self.across + row * self.down).into()
    }
}

/// An integer in every lane, which wraps in 64 bits. With no slope, it may hold any value.
#[derive(Clone, Copy)]
pub struct Ramp {
    /// In lane 0.
    pub first: i64,
    pub slope: Slope,
}

impl Ramp {
    #[inline]
    pub fn new(first: u64, slope: Slope) -> Self {
        Self { first: first as i64, slope }
    }

    /// Those of lane 0.
    #[inline]
    pub fn bits(self) -> u64 {
        self.first as u64
    }

    /// `None` if the lanes wrap.
    #[inline]
    fn last(self) -> Option<i64> {
        self.first.checked_add(self.slope.rise.into())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plus(self, other: Self) -> Option<Self> {
        let [own, theirs] = [self.slope, other.slope];
        let rise = own.rise.checked_add(theirs.rise)?;
        let slope = Slope { across: own.across + theirs.across, down: own.down + theirs.down, rise };
        Some(Self { first: self.first.wrapping_add(other.first), slope })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times(self, factor: u32) -> Option<Self> {
        let Slope { across, down, rise } = self.slope;
        let slope = Slope { rise: rise.checked_mul(factor)?, across: across * factor, down: down * factor };
        Some(Self { first: self.first.wrapping_mul(factor.into()), slope })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn product(self, other: Self) -> Option<Self> {
        match (self.slope.rise, other.slope.rise) {
            (_, 0) => self.times(u32::try_from(other.first).ok()?),
            (0, _) => other.times(u32::try_from(self.first).ok()?),
            _ => None,
        }
    }

    /// The quotient and the remainder, if all lanes have one quotient.
    #[inline]
    fn divided(self, divisor: i64) -> Option<(Self, Self)> {
        let [first, divisor] = [u32::try_from(self.first).ok()?, u32::try_from(divisor).ok()?];
        let quotient = Self { first: first.checked_div(divisor)?.into(), slope: Slope::FLAT };
        let remainder = Self { first: (first % divisor).into(), ..self };
        (remainder.last()? < divisor.into()).then_some((quotient, remainder))
    }

    /// Itself, if no lane's value is cut to fit this type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn within(self, scalar: Scalar) -> Option<Self> {
        let least = match scalar {
            Scalar::I32 => i32::MIN,
            // Larger ones than an `int` holds may be negative numbers in disguise, which are judged lane by lane.
            Scalar::U32 => 0,
            Scalar::I64 | Scalar::U64 => return Some(self),
            _ => return None,
        };
        (self.first >= least.into() && self.last()? <= i32::MAX.into()).then_some(self)
    }
}

/// `None` unless the result is a ramp too, and no lane's is unusual.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn evaluate(op: Op, [b, c, d]: [Ramp; 3]) -> Option<Ramp> {
    match op {
        Op::Arith(_, scalar) | Op::Convert(scalar, _) if scalar.is_float() => None,
        Op::Arith(Arith::Add, scalar) => b.plus(c)?.within(scalar),
        Op::Arith(Arith::Mul, scalar) => b.product(c)?.within(scalar),
        Op::Arith(op, scalar) if c.slope.rise == 0 => with_one_number(op, b, c.first)?.within(scalar),
        Op::Index(scalar) => b.product(c)?.within(scalar)?.plus(d)?.within(scalar),
        Op::Resign(to) | Op::Convert(_, to) => b.within(to),
        _ => None,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn with_one_number(op: Arith, ramp: Ramp, number: i64) -> Option<Ramp> {
    let is_small_count = (0..31).contains(&number);
    let is_low_mask = (0..1 << 31).contains(&number) && number & (number + 1) == 0;
    match op {
        Arith::Sub => Some(Ramp { first: ramp.first.wrapping_sub(number), ..ramp }),
        Arith::Div => Some(ramp.divided(number)?.0),
        Arith::Rem => Some(ramp.divided(number)?.1),
        Arith::Shl if is_small_count => ramp.times(1 << number),
        Arith::Shr if is_small_count => Some(ramp.divided(1 << number)?.0),
        Arith::And if is_low_mask => Some(ramp.divided(number + 1)?.1),
        _ => None,
    }
}

/// The outcome of comparing integers, if it is plain that all lanes share it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn compare(op: Compare, scalar: Scalar, [b, c]: [Ramp; 2]) -> Option<bool> {
    if scalar == Scalar::U64 && (b.first | c.first) < 0 {
        return None;
    }
    let [b_last, c_last] = [b.last()?, c.last()?];
    if b_last < c.first {
        Some(op.holds(&0, &1))
    } else if c_last < b.first {
        Some(op.holds(&1, &0))
    } else {
        let at_one_end = op.holds(&b.first, &c_last);
        let at_other_end = op.holds(&b_last, &c.first);
        let is_decided = b.slope.rise | c.slope.rise == 0 || !matches!(op, Compare::Eq | Compare::Ne);
        (is_decided && at_one_end == at_other_end).then_some(at_one_end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::plain;

    const ARITHMETIC: [Arith; 8] =
        [Arith::Add, Arith::Sub, Arith::Mul, Arith::Div, Arith::Rem, Arith::And, Arith::Shl, Arith::Shr];

    #[test]
    fn a_ramp_gives_what_each_lane_would_compute() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut results = 0;
        for _ in 0..40_000 {
            let rows = LaneRows::of_block(1 << random.u32(0..7));
            let scalar = random.choice([Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64]).unwrap();
            let mut lanes = || -> Lanes {
                let any = random.i64(..) >> random.u32(0..64);
                let first =
                    random.choice([any, any, (1 << (any & 31)) - 1, i64::MAX - (any & 0xffff)]).unwrap();
                let [across, down] =
                    [0; 2].map(|_| if random.bool() { 0 } else { random.u64(0..1 << 20) >> (any & 15) });
                let rise = |lane: u64| lane % rows.width() * across + lane / rows.width() * down;
                std::array::from_fn(|lane| scalar.wrap((first as u64).wrapping_add(rise(lane as u64))))
            };
            let operands = [lanes(), lanes(), lanes()];
            let fit = |lanes: &Lanes| Some(Ramp::new(lanes[0], Slope::fit(lanes, rows)?));
            let [Some(b), Some(c), Some(d)] = operands.each_ref().map(fit) else { continue };
            for op in [Compare::Eq, Compare::Ne, Compare::Lt, Compare::Le, Compare::Gt, Compare::Ge] {
                let Some(holds) = compare(op, scalar, [b, c]) else { continue };
                let agrees = |lane: usize| scalar.compare(op, operands[0][lane], operands[1][lane]) == holds;
                assert!((0..LANES).all(agrees), "{op:?}");
            }
            let arithmetic = ARITHMETIC.map(|op| Op::Arith(op, scalar));
            for op in arithmetic.into_iter().chain([Op::Index(scalar), Op::Convert(scalar, Scalar::I32)]) {
                let Some(result) = evaluate(op, [b, c, d]) else { continue };
                results += 1;
                for lane in 0..LANES {
                    let own = (result.first as u64).wrapping_add(result.slope.at(lane, rows));
                    assert_eq!(
                        plain::bits(op, operands.map(|lanes| lanes[lane]), true),
                        (own, false),
                        "{op:?}"
                    );
                }
            }
        }
        assert!(results > 10_000, "{results}");
    }
}
