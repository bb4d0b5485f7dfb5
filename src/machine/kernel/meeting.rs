//! Where threads meet: barriers, and the exchanges between the lanes of a warp.

use super::warp::{Path, State, Warp};
use crate::language::code::Program;
use crate::ledger::scalar::{Arith, Compare, Scalar};
use crate::ledger::{LANES, Span, Tag, Value};
use crate::machine::lanes::{lanes_in, mask_of};
use crate::machine::race::Order;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    Count,
    All,
    Any,
    Ballot,
}

/// Which lane a shuffle reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Barrier(Option<Vote>),
    SyncWarp,
    Vote(Vote),
    Shuffle(Shuffle),
    /// Each lane learns which lanes have its value.
    Match,
    /// Each lane gets all their 32-bit values, combined by an operator or chosen by a comparison.
    Combine(Arith),
    Choose(Compare),
}

impl Meeting {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "__syncthreads" => Self::Barrier(None),
            "__syncthreads_count" => Self::Barrier(Some(Vote::Count)),
            "__syncthreads_and" => Self::Barrier(Some(Vote::All)),
            "__syncthreads_or" => Self::Barrier(Some(Vote::Any)),
            "__syncwarp" => Self::SyncWarp,
            "__ballot_sync" => Self::Vote(Vote::Ballot),
            "__all_sync" => Self::Vote(Vote::All),
            "__any_sync" => Self::Vote(Vote::Any),
            "__shfl_sync" => Self::Shuffle(Shuffle::Index),
            "__shfl_up_sync" => Self::Shuffle(Shuffle::Up),
            "__shfl_down_sync" => Self::Shuffle(Shuffle::Down),
            "__shfl_xor_sync" => Self::Shuffle(Shuffle::Xor),
            "__match_any_sync" => Self::Match,
            "__reduce_add_sync" => Self::Combine(Arith::Add),
            "__reduce_and_sync" => Self::Combine(Arith::And),
            "__reduce_or_sync" => Self::Combine(Arith::Or),
            "__reduce_xor_sync" => Self::Combine(Arith::Xor),
            "__reduce_min_sync" => Self::Choose(Compare::Lt),
            "__reduce_max_sync" => Self::Choose(Compare::Gt),
            _ => return None,
        })
    }
}

/// The call at which a path waits.
#[derive(Clone, Copy, Default)]
struct Waiting {
    meeting: Option<Meeting>,
    /// The registers of its first argument and of its result.
    arguments: usize,
    result: usize,
    /// The type of the value that it offers.
    scalar: Option<Scalar>,
    span: Span,
}

/// What each site of the program is, if it is a meeting.
pub struct Meetings<'a> {
    pub program: &'a Program,
    pub by_site: &'a [Option<Meeting>],
}

/// A lane whose mask names one that has stopped elsewhere.
pub struct Absence {
    pub lane: usize,
    pub mask: u32,
    pub absent: usize,
}

impl Meetings<'_> {
    fn waiting(&self, path: &Path) -> Waiting {
        let frame = &path.stack.frame;
        let call = frame.instruction(self.program);
        Waiting {
            meeting: self.by_site[call.c as usize],
            arguments: frame.base + call.d as usize,
            result: frame.base + call.a as usize,
            scalar: self.program.sites[call.c as usize].arguments.get(1).and_then(|value| value.scalar),
            span: frame.span_of(call),
        }
    }

    /// Lets each group of lanes go on whose mask is complete; with `gives_up`, the others too.
    /// Gives the first lane that is, or was, left waiting. Lanes that have returned are not waited for.
    pub fn exchange(&self, warp: &mut Warp, order: &mut Order, gives_up: bool) -> Option<Absence> {
        let mut calls = [Waiting::default(); LANES];
        let mut masks = [0; LANES];
        let mut left = 0;
        for path in warp.paths().filter(|path| path.state == State::AtExchange) {
            let call = self.waiting(path);
            left |= path.lanes;
            for lane in lanes_in(path.lanes) {
                calls[lane] = call;
                masks[lane] = warp.registers.get(call.arguments, lane).bits as u32;
            }
        }
        let mut absence = None;
        while let Some(lane) = lanes_in(left).next() {
            let mask = masks[lane];
            let group = left & mask_of(|other| masks[other] == mask);
            left &= !group;
            let absent = lanes_in(mask & warp.live & !group).next();
            absence = absence.or(absent.map(|absent| Absence { lane, mask, absent }));
            if absent.is_none() || gives_up {
                give_results(warp, &calls, group, mask);
                order.meet(
                    warp.index,
                    group,
                    group == warp.live,
                    calls[lane].meeting == Some(Meeting::SyncWarp),
                );
                warp.wake_lanes(group);
            }
        }
        absence
    }

    /// Gives the threads that wait at a barrier the outcome of its vote, if it has one.
    pub fn vote_in_block(&self, warps: &mut [Warp], waiting: &[usize]) {
        let mut voters = Vec::new();
        for &index in waiting {
            for path in warps[index].paths() {
                let call = self.waiting(path);
                if let Some(Meeting::Barrier(Some(vote))) = call.meeting {
                    voters.extend(lanes_in(path.lanes).map(|lane| (index, lane, call, vote)));
                }
            }
        }
        let Some(&(.., vote)) = voters.first() else { return };
        let ballots = voters
            .iter()
            .map(|&(index, lane, call, _)| (lane, warps[index].registers.get(call.arguments, lane)));
        let outcome = tally(vote, ballots);
        for (index, lane, call, _) in voters {
            warps[index].registers.set_lane(call.result, lane, outcome);
        }
    }
}

fn give_results(warp: &mut Warp, calls: &[Waiting; LANES], group: u32, mask: u32) {
    let argument = |lane: usize, index: usize| warp.registers.get(calls[lane].arguments + index, lane);
    let offers =
        |lane: usize| (group & mask) >> lane & 1 == 1 && calls[lane].meeting != Some(Meeting::SyncWarp);
    let mut results = [None; LANES];
    let mut outcome = None;
    for lane in lanes_in(group) {
        results[lane] = match calls[lane].meeting {
            Some(Meeting::Vote(vote)) => {
                let votes =
                    || (0..LANES).filter(|&voter| offers(voter)).map(|voter| (voter, argument(voter, 1)));
                Some(*outcome.get_or_insert_with(|| tally(vote, votes())))
            }
            Some(Meeting::Shuffle(shuffle)) => {
                let source =
                    shuffle.source(lane, argument(lane, 2).bits as usize, argument(lane, 3).bits as usize);
                Some(match () {
                    () if offers(source) => argument(source, 1),
                    () if mask >> source & 1 == 0 => {
                        Value { bits: 0, tag: Tag::unoffered_at(calls[lane].span) }
                    }
                    // The lane has returned.
                    () => Value { bits: 0, ..argument(lane, 1) },
                })
            }
            Some(Meeting::Match) => {
                let is_same = |other: usize| Value {
                    bits: (argument(other, 1).bits == argument(lane, 1).bits).into(),
                    ..argument(other, 1)
                };
                Some(tally(
                    Vote::Ballot,
                    (0..LANES).filter(|&other| offers(other)).map(|other| (other, is_same(other))),
                ))
            }
            Some(meeting @ (Meeting::Combine(_) | Meeting::Choose(_))) => {
                let offered = (0..LANES).filter(|&other| offers(other)).map(|other| argument(other, 1));
                let scalar = calls[lane].scalar.unwrap_or(Scalar::U32);
                Some(*outcome.get_or_insert_with(|| reduce(meeting, scalar, offered)))
            }
            _ => None,
        };
    }
    for (lane, result) in results.into_iter().enumerate() {
        if let Some(result) = result {
            warp.registers.set_lane(calls[lane].result, lane, result);
        }
    }
}

impl Shuffle {
    /// A warp is cut into segments of `width` lanes. A lane whose source lies outside its own reads itself.
    fn source(self, lane: usize, operand: usize, width: usize) -> usize {
        let width = width.clamp(1, LANES);
        let operand = operand % LANES;
        let start = lane - lane % width;
        let source = match self {
            Self::Index => Some(start + operand % width),
            Self::Up => lane.checked_sub(operand).filter(|&source| source >= start),
            Self::Down => Some(lane + operand),
            // It may read from an earlier segment, but not from a later one.
            Self::Xor => Some(lane ^ operand),
        };
        source.filter(|&source| source < LANES.min(start + width)).unwrap_or(lane)
    }
}

fn reduce(meeting: Meeting, scalar: Scalar, values: impl Iterator<Item = Value>) -> Value {
    let merge = |a: Value, b: Value| {
        let bits = match meeting {
            Meeting::Combine(op) => scalar.apply(op, a.bits, b.bits).unwrap_or(0),
            Meeting::Choose(order) if scalar.compare(order, b.bits, a.bits) => b.bits,
            _ => a.bits,
        };
        Value { bits, tag: a.tag.max(b.tag).converted(Scalar::F64) }
    };
    values.reduce(merge).unwrap_or_default()
}

/// Takes pairs of a lane and its predicate.
fn tally(vote: Vote, voters: impl Iterator<Item = (usize, Value)>) -> Value {
    let mut yes = 0;
    let mut no = 0;
    let mut ballot = 0;
    let mut tag = Tag::PLAIN;
    for (lane, value) in voters {
        let is_yes = value.bits != 0;
        yes += u64::from(is_yes);
        no += u64::from(!is_yes);
        ballot |= u64::from(is_yes) << lane;
        tag = if value.tag.is_defined() { tag } else { tag.max(value.tag) };
    }
    let bits = match vote {
        Vote::Count => yes,
        Vote::All => (no == 0).into(),
        Vote::Any => (yes > 0).into(),
        Vote::Ballot => ballot,
    };
    Value { bits, tag }
}
