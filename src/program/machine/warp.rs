//! What threads wait for: barriers, and the exchanges between the lanes of a warp.

use super::{Tag, Thread, Value};
use crate::program::code::Program;

const LANES: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    Count,
    All,
    Any,
    Ballot,
}

#[derive(Clone, Copy, Debug)]
pub enum Exchange {
    /// Takes the value of this lane, or zero when that lane does not take part.
    From(u32),
    Vote(Vote),
}

#[derive(Clone, Copy, Debug)]
pub enum Wait {
    /// Only for the others to have their turn.
    Turn,
    Warp {
        mask: u32,
        value: Value,
        exchange: Exchange,
    },
    Barrier {
        value: Value,
        vote: Vote,
    },
}

/// Takes pairs of a lane and its predicate.
fn tally(vote: Vote, voters: impl Iterator<Item = (u32, Value)>) -> Value {
    let (mut yes, mut all, mut ballot, mut tag) = (0, true, 0, Tag::PLAIN);
    for (lane, value) in voters {
        let is_yes = value.bits != 0;
        yes += u64::from(is_yes);
        all &= is_yes;
        ballot |= u64::from(is_yes) << lane;
        tag = if value.tag.is_defined() { tag } else { tag.max(value.tag) };
    }
    let bits = match vote {
        Vote::Count => yes,
        Vote::All => all.into(),
        Vote::Any => (yes > 0).into(),
        Vote::Ballot => ballot,
    };
    Value { bits, tag }
}

fn wake(thread: &mut Thread, result: Value, program: &Program) {
    thread.registers[thread.frame.base + thread.frame.instruction(program).a as usize] = result;
    thread.wait = None;
}

/// Wakes at least one thread, and says whether the block passed a barrier. Threads that ended are not waited for.
pub fn release(threads: &mut [Thread], program: &Program) -> bool {
    let at_barrier = |thread: &Thread| match thread.wait {
        Some(Wait::Barrier { value, vote }) => Some((value, vote)),
        _ => None,
    };
    if let Some((_, vote)) = threads
        .first()
        .and_then(at_barrier)
        .filter(|_| threads.iter().all(|thread| at_barrier(thread).is_some()))
    {
        let result = tally(vote, threads.iter().filter_map(at_barrier).map(|(value, _)| (0, value)));
        for thread in threads {
            wake(thread, result, program);
        }
        return true;
    }
    // Lanes that wait for ones which will never come go on without them.
    for insist in [true, false] {
        for warp in threads.chunk_by_mut(|a, b| a.rank / LANES == b.rank / LANES) {
            release_warp(warp, insist, program);
        }
        if threads.iter().any(|thread| thread.wait.is_none()) {
            break;
        }
    }
    false
}

fn release_warp(warp: &mut [Thread], insist: bool, program: &Program) {
    let mut offers = [None; LANES as usize];
    let mut present = 0;
    for thread in warp.iter() {
        present |= 1 << (thread.rank % LANES);
        if let Some(Wait::Warp { mask, value, .. }) = thread.wait {
            offers[(thread.rank % LANES) as usize] = Some((mask, value));
        }
    }
    let offer = |lane: u32, mask: u32| {
        offers[lane as usize].filter(|(theirs, _)| *theirs == mask).map(|(_, value)| value)
    };
    let mut last_group = None;
    for thread in warp {
        match thread.wait {
            Some(Wait::Turn) => thread.wait = None,
            Some(Wait::Warp { mask, value, exchange }) => {
                let lanes = (0..LANES).filter(|lane| (mask & present) >> lane & 1 == 1);
                let is_complete = match last_group {
                    Some((known, is_complete)) if known == mask => is_complete,
                    _ => lanes.clone().all(|lane| offer(lane, mask).is_some()),
                };
                last_group = Some((mask, is_complete));
                if is_complete || !insist {
                    let result = match exchange {
                        Exchange::From(lane) => {
                            offer(lane % LANES, mask).unwrap_or(Value { bits: 0, ..value })
                        }
                        Exchange::Vote(vote) => {
                            tally(vote, lanes.filter_map(|lane| Some((lane, offer(lane, mask)?))))
                        }
                    };
                    wake(thread, result, program);
                }
            }
            _ => {}
        }
    }
}
