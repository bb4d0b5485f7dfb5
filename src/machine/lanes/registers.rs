//! Registers of 32 lanes. Each is one value while its lanes agree, a [`Ramp`] while they rise evenly, and else 32
//! values side by side for vector instructions.

use fearless_simd::{Level, dispatch};

use super::mask::{Lanes, mask_of};
use super::slope::{LaneRows, Ramp, Slope};
use crate::ledger::{LANES, Tag, Value};
use crate::machine::cost;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Head {
    /// What lane 0 holds, unless the bits are irregular or the tags vary.
    bits: u64,
    tag: Tag,
    slope: Slope,
    /// No slope gives its lanes, or their tags vary.
    is_irregular: bool,
    tags_vary: bool,
    /// Whether the lanes' own bits are up to date. They always are while they are irregular.
    is_spread: bool,
}

impl Head {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_regular(&mut self, bits: u64, tag: Tag, slope: Slope) {
        *self = Self { bits, tag, slope, is_irregular: false, tags_vary: false, is_spread: false };
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_irregular(&mut self, tag: Tag) {
        self.tag = tag;
        self.is_irregular = true;
        self.tags_vary = false;
        self.is_spread = true;
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Aligned(Lanes);

#[derive(Clone, Default)]
pub struct Registers {
    heads: Vec<Head>,
    bits: Vec<Aligned>,
    tags: Vec<[Tag; LANES]>,
    pub rows: LaneRows,
    /// The lanes that are running.
    pub active: u32,
    /// Below this register, other lanes keep values that a write must spare.
    pub guarded: usize,
    /// A GPU rounds and converts a little differently.
    pub on_device: bool,
    /// What looking at each lane has cost.
    pub work: u64,
}

impl Registers {
    pub fn count(&self) -> usize {
        self.heads.len()
    }

    pub fn grow_to(&mut self, count: usize) {
        if count > self.heads.len() {
            self.heads.resize(count, Head::default());
            self.bits.resize(count, Aligned::default());
            self.tags.resize(count, [Tag::PLAIN; LANES]);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bits(&self, register: usize, lane: usize) -> u64 {
        let head = &self.heads[register];
        if head.is_spread {
            self.bits[register].0[lane]
        } else {
            head.bits.wrapping_add(head.slope.at(lane, self.rows))
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, register: usize, lane: usize) -> Value {
        let head = &self.heads[register];
        let tag = if head.tags_vary { self.tags[register][lane] } else { head.tag };
        Value { bits: self.bits(register, lane), tag }
    }

    /// Its value, if the running lanes are known to agree.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn uniform(&self, register: usize) -> Option<Value> {
        let head = &self.heads[register];
        if !head.is_irregular && head.slope.rise == 0 {
            return Some(Value { bits: head.bits, tag: head.tag });
        }
        if self.active & self.active.wrapping_sub(1) != 0 {
            return None;
        }
        Some(self.get(register, self.active.trailing_zeros() as usize % LANES))
    }

    /// Its bits and its tag, unless it is irregular.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ramp(&self, register: usize) -> Option<(Ramp, Tag)> {
        let head = &self.heads[register];
        if head.is_irregular { None } else { Some((Ramp::new(head.bits, head.slope), head.tag)) }
    }

    /// Its tag, if the running lanes agree on that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tag(&self, register: usize) -> Option<Tag> {
        let head = &self.heads[register];
        if head.tags_vary { self.common_tag(register) } else { Some(head.tag) }
    }

    #[inline(never)]
    fn common_tag(&self, register: usize) -> Option<Tag> {
        let tags = &self.tags[register];
        let first = tags[self.active.trailing_zeros() as usize % LANES];
        (mask_of(|lane| tags[lane] != first) & self.active == 0).then_some(first)
    }

    /// Readies a register for [`Registers::lanes`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spread(&mut self, register: usize) {
        if !self.heads[register].is_spread {
            self.spread_ramp(register);
        }
    }

    #[inline(never)]
    fn spread_ramp(&mut self, register: usize) {
        let Head { bits, slope, .. } = self.heads[register];
        let rows = self.rows;
        let lanes = &mut self.bits[register].0;
        self.heads[register].is_spread = true;
        if slope.rise == 0 {
            *lanes = [bits; LANES];
            return;
        }
        dispatch!(Level::new(), _ => for (lane, own) in lanes.iter_mut().enumerate() {
            *own = bits.wrapping_add(slope.at(lane, rows));
        });
    }

    /// Readies a register for some of its lanes to be changed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unsettle(&mut self, register: usize) {
        self.spread(register);
        self.heads[register].is_irregular = true;
    }

    #[inline]
    pub fn lanes(&self, register: usize) -> &Lanes {
        &self.bits[register].0
    }

    #[inline]
    pub fn set_lane(&mut self, register: usize, lane: usize, value: Value) {
        self.unsettle(register);
        self.bits[register].0[lane] = value.bits;
        if self.heads[register].tags_vary || self.heads[register].tag != value.tag {
            self.spread_tags(register)[lane] = value.tag;
        }
    }

    /// Gives all the running lanes one value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_uniform(&mut self, register: usize, value: Value) {
        if register >= self.guarded {
            self.heads[register].set_regular(value.bits, value.tag, Slope::FLAT);
        } else {
            self.blend_uniform(register, value);
        }
    }

    #[inline(never)]
    fn blend_uniform(&mut self, register: usize, value: Value) {
        if self.uniform(register) == Some(value) {
            return;
        }
        if self.active.is_power_of_two() {
            return self.set_lane(register, self.active.ilog2() as usize, value);
        }
        self.set_lanes(register, &[value.bits; LANES], value.tag);
    }

    /// Gives the registers from `first` on a value each.
    #[inline]
    pub fn set_all_uniform(&mut self, first: usize, values: &[Value]) {
        if first < self.guarded {
            return (first..).zip(values).for_each(|(register, &value)| self.set_uniform(register, value));
        }
        for (head, value) in self.heads[first..].iter_mut().zip(values) {
            head.set_regular(value.bits, value.tag, Slope::FLAT);
        }
    }

    /// Says whether it could: a ramp cannot spare other lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_ramp(&mut self, register: usize, Ramp { first, slope }: Ramp, tag: Tag) -> bool {
        if register >= self.guarded {
            self.heads[register].set_regular(first as u64, tag, slope);
        }
        register >= self.guarded
    }

    /// Gives the running lanes one tag. The caller gives each of them its bits, and leaves the others alone.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lanes_to_set(&mut self, register: usize, tag: Tag) -> &mut Lanes {
        if register >= self.guarded {
            self.heads[register].set_irregular(tag);
        } else {
            self.blend_tag(register, tag);
        }
        &mut self.bits[register].0
    }

    #[inline(never)]
    fn blend_tag(&mut self, register: usize, tag: Tag) {
        self.unsettle(register);
        if self.heads[register].tags_vary || self.heads[register].tag != tag {
            let active = self.active;
            blend(self.spread_tags(register), &[tag; LANES], active);
        }
    }

    /// Gives each running lane its own bits, and all of them one tag.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lanes(&mut self, register: usize, bits: &Lanes, tag: Tag) {
        let spares_others = register < self.guarded;
        self.work += cost::EACH_LANE * (1 + u64::from(spares_others));
        let active = self.active;
        let lanes = self.lanes_to_set(register, tag);
        if spares_others { blend(lanes, bits, active) } else { *lanes = *bits }
    }

    /// Gives each running lane its own value.
    pub fn set_each(&mut self, register: usize, values: &[Value; LANES]) {
        let active = self.active;
        let tag = values[active.trailing_zeros() as usize % LANES].tag;
        self.set_lanes(register, &values.map(|value| value.bits), tag);
        if mask_of(|lane| values[lane].tag != tag) & active != 0 {
            blend(self.spread_tags(register), &values.map(|value| value.tag), active);
        }
    }

    /// Gives each running lane its own bits, and the tag that it has in another register.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lanes_like(&mut self, register: usize, bits: &Lanes, model: usize) {
        if let Some(tag) = self.tag(model) {
            return self.set_lanes(register, bits, tag);
        }
        let tags = self.tags[model];
        let active = self.active;
        self.set_lanes(register, bits, self.heads[register].tag);
        blend(self.spread_tags(register), &tags, active);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy(&mut self, to: usize, from: usize) {
        if !self.ramp(from).is_some_and(|(ramp, tag)| self.set_ramp(to, ramp, tag)) {
            self.copy_lanes(to, from);
        }
    }

    #[inline(never)]
    fn copy_lanes(&mut self, to: usize, from: usize) {
        let Head { tag, is_irregular, tags_vary, .. } = self.heads[from];
        if is_irregular && !tags_vary && to >= self.guarded {
            self.work += cost::EACH_LANE / 2;
            self.heads[to].set_irregular(tag);
            self.bits[to] = self.bits[from];
            return;
        }
        if let Some(value) = self.uniform(from) {
            return self.set_uniform(to, value);
        }
        dispatch!(Level::new(), _ => {
            self.spread(from);
            let bits = *self.lanes(from);
            self.set_lanes_like(to, &bits, from);
        });
    }

    #[inline]
    fn spread_tags(&mut self, register: usize) -> &mut [Tag; LANES] {
        let head = &mut self.heads[register];
        if !head.tags_vary {
            head.tags_vary = true;
            self.tags[register] = [head.tag; LANES];
        }
        &mut self.tags[register]
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn blend<T: Copy>(into: &mut [T; LANES], from: &[T; LANES], mask: u32) {
    for lane in 0..LANES {
        into[lane] = if mask & 1 << lane == 0 { into[lane] } else { from[lane] };
    }
}
