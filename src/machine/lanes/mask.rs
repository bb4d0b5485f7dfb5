//! Masks of lanes, and a value for each.

use crate::ledger::LANES;

pub type Lanes = [u64; LANES];

/// The lanes whose bits are set in a mask.
pub fn lanes_in(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The mask of the lanes that pass a test.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn mask_of(test: impl Fn(usize) -> bool) -> u32 {
    let mut mask = 0;
    for lane in 0..LANES {
        mask |= u32::from(test(lane)) << lane;
    }
    mask
}
