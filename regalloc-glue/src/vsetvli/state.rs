//! What is known about `vl` and `vtype`, and what an instruction needs of them.

use std::ops::{BitAnd, BitOr};

use opsmith_riscv::{Feature, Features, Lmul, Sew, Vtype};

use super::program::{Avl, Reg};

/// The exponent of SEW / LMUL. VLMAX is VLEN shifted right by it.
pub(super) type Ratio = u8;

/// From `e8, m8` to `e64, m1`.
pub(super) const RATIOS: std::ops::RangeInclusive<Ratio> = 0..=6;

/// The exponent of an element's bits.
pub(super) fn width(sew: Sew) -> u8 {
    sew.bits().ilog2() as u8
}

pub(super) fn ratio(vtype: Vtype) -> Ratio {
    width(vtype.sew()).strict_sub_signed(vtype.lmul().exponent())
}

pub(super) fn lmul_at(sew: Sew, ratio: Ratio) -> Option<Lmul> {
    Lmul::ALL.into_iter().find(|lmul| lmul.exponent() == width(sew) as i8 - ratio as i8)
}

pub(super) fn with_policies(vtype: Vtype, keeps_tail: bool, keeps_masked: bool) -> Vtype {
    let vtype = if keeps_tail { vtype.tail_undisturbed() } else { vtype };
    if keeps_masked { vtype.mask_undisturbed() } else { vtype }
}

/// The bits that a vector register has at least.
#[derive(Clone, Copy, Debug)]
pub struct Vlen(u16);

impl Vlen {
    pub fn of(target: &Features) -> Self {
        use Feature::*;
        let lengths = [ZVL64B, ZVL128B, ZVL256B, ZVL512B, ZVL1024B, ZVL2048B, ZVL4096B];
        Self(32 << lengths.into_iter().filter(|&length| target.contains(length)).count())
    }

    pub fn bits(self) -> u32 {
        self.0.into()
    }

    /// The longest request that is surely granted in full.
    pub fn holds(self, ratio: Ratio) -> u32 {
        self.bits() >> ratio
    }
}

/// A set of vector types, each at the bit that its code in the CSR gives, less the reserved bit 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Types(u128);

impl Types {
    pub const NONE: Self = Self(0);
    /// It has reserved codes too, which stand for `vill` and which no instruction accepts.
    const UNKNOWN: Self = Self(u128::MAX);

    pub fn only(vtype: Vtype) -> Self {
        Self(1 << (vtype.bits() >> 6 << 5 | vtype.bits() & 31))
    }

    /// `vtype` under its own policies and under those that keep more, as agnostic elements may be kept.
    pub fn or_stricter(vtype: Vtype) -> Self {
        let (tail, mask) = (vtype.tail_undisturbed(), vtype.mask_undisturbed());
        [vtype, tail, mask, tail.mask_undisturbed()].into_iter().map(Self::only).collect()
    }

    pub fn with_ratio(ratio: Ratio) -> Self {
        let types = Sew::ALL.into_iter().filter_map(|sew| Some(Vtype::new(sew, lmul_at(sew, ratio)?)));
        types.map(Self::or_stricter).collect()
    }

    pub fn iter(self) -> impl Iterator<Item = Vtype> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        let indices = rests.take_while(|&rest| rest != 0).map(|rest| u64::from(rest.trailing_zeros()));
        indices.filter_map(|index| Vtype::from_bits(index >> 5 << 6 | index & 31))
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// All types with the ratio that these share, if they share one.
    pub fn same_ratio(self) -> Option<Self> {
        self.iter().next().map(|first| Self::with_ratio(ratio(first))).filter(|&all| self.is_within(all))
    }

    /// The member that keeps the least, and then differs least from `wish`.
    pub fn nearest(self, wish: Vtype) -> Vtype {
        let distance = |vtype: &Vtype| {
            let policies = (!vtype.is_tail_agnostic(), !vtype.is_mask_agnostic());
            (policies, ratio(*vtype).abs_diff(ratio(wish)), vtype.sew() != wish.sew())
        };
        self.iter().min_by_key(distance).expect("an instruction accepts its own type")
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for Types {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

/// The states in which an instruction does what was asked of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub types: Types,
    /// The type that it was written for.
    pub wish: Vtype,
    pub length: Avl,
    pub slack: Slack,
}

/// Which lengths will do besides the one that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slack {
    None,
    Max,
    Longer,
    /// Any but zero.
    Positive,
    Any,
}

/// What holds on every path to a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct State {
    /// `vtype` is one of these.
    pub types: Types,
    /// The requests to which the current type would answer with the current `vl`, the latest first. A granted length is
    /// one, since asking for it again gives the same.
    requests: [Option<Avl>; 4],
    is_positive: bool,
}

impl State {
    pub const UNKNOWN: Self = Self { types: Types::UNKNOWN, requests: [None; _], is_positive: false };

    /// After a `vsetvli`.
    pub fn set(types: Types, length: Avl) -> Self {
        let is_positive = matches!(length, Avl::Max | Avl::Constant(1..));
        Self { types, requests: [Some(length), None, None, None], is_positive }
    }

    pub fn meet(self, other: Self) -> Self {
        Self {
            types: self.types | other.types,
            requests: self.requests.map(|request| request.filter(|&request| other.answers(request))),
            is_positive: self.is_positive && other.is_positive,
        }
    }

    fn answers(&self, request: Avl) -> bool {
        self.requests.contains(&Some(request))
    }

    pub fn serves(&self, need: &Need, vlen: Vlen) -> bool {
        self.types.is_within(need.types)
            && (self.answers(need.length)
                || match need.slack {
                    Slack::None => false,
                    Slack::Max => self.answers(Avl::Max),
                    Slack::Longer => self.answers(Avl::Max) || self.is_at_least(need.length, vlen),
                    Slack::Positive => self.is_positive,
                    Slack::Any => true,
                })
    }

    fn is_at_least(&self, length: Avl, vlen: Vlen) -> bool {
        // A request past VLMAX may be granted less than a shorter one.
        let is_granted = |count| self.types.iter().all(|vtype| count <= vlen.holds(ratio(vtype)));
        match length {
            Avl::Constant(0) => true,
            Avl::Constant(1) => self.is_positive,
            Avl::Constant(least) => self
                .requests
                .iter()
                .any(|&it| matches!(it, Some(Avl::Constant(count)) if count >= least && is_granted(count))),
            _ => false,
        }
    }

    /// `register` gets a new value, which is the same request as `source` if there is one.
    pub fn write(&mut self, register: Reg, source: Option<Avl>) {
        let stays_true = source.is_some_and(|source| self.answers(source));
        self.requests = self.requests.map(|request| request.filter(|&request| request != Avl::Value(register)));
        if stays_true {
            let free = self.requests.iter().position(Option::is_none).unwrap_or(self.requests.len() - 1);
            self.requests[..=free].rotate_right(1);
            self.requests[0] = Some(Avl::Value(register));
        }
    }

    /// A fault-only-first load has cut `vl`, though never to zero, and `result` has it.
    pub fn shrink(&mut self, result: Option<Reg>) {
        self.requests = [result.map(Avl::Value), None, None, None];
    }
}
