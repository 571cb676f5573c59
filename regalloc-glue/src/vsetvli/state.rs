//! What is known about `vl` and `vtype`, and what an instruction needs of them.

use std::ops::{BitAnd, BitOr};

use opsmith_riscv::{Feature, Features, Lmul, Sew, Vtype};

use super::program::{Avl, RegId};

/// log2(SEW / LMUL). VLMAX is VLEN shifted right by it.
pub(super) type Ratio = u8;

/// From `e8, m8` to `e64, m1`.
pub(super) const RATIOS: std::ops::RangeInclusive<Ratio> = 0..=6;

/// log2(SEW).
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

/// The least VLEN that the target guarantees.
#[derive(Clone, Copy, Debug)]
pub struct Vlen(u16);

impl Vlen {
    pub fn of(target: &Features) -> Self {
        use Feature::*;
        let lengths = [ZVL64B, ZVL128B, ZVL256B, ZVL512B, ZVL1024B, ZVL2048B, ZVL4096B];
        // Zve32x guarantees 32 bits, and each of these doubles that.
        Self(32 << lengths.into_iter().filter(|&length| target.contains(length)).count())
    }

    pub fn bits(self) -> u32 {
        self.0.into()
    }

    /// VLMAX at that VLEN: the longest request that every processor of the target grants in full.
    pub fn min_vlmax(self, ratio: Ratio) -> u32 {
        self.bits() >> ratio
    }
}

/// A set of vector types, with one bit for each. Bit 5 of `vtype` is set only for a reserved SEW. Without it, the other
/// seven bits number the 128 members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VtypeSet(u128);

/// The bits of `vtype` below the one that is left out: `vlmul` and two of `vsew`.
const LOW_BITS: u32 = 5;
const LOW_MASK: u64 = (1 << LOW_BITS) - 1;

impl VtypeSet {
    pub const NONE: Self = Self(0);
    /// It includes reserved codes. They stand for `vill`, so this set satisfies no instruction.
    const UNKNOWN: Self = Self(u128::MAX);

    pub fn only(vtype: Vtype) -> Self {
        let bits = u64::from(vtype.bits());
        Self(1 << (bits >> (LOW_BITS + 1) << LOW_BITS | bits & LOW_MASK))
    }

    /// `vtype`, and the same with undisturbed in place of agnostic policies. That is always allowed, since agnostic
    /// elements may be kept.
    pub fn with_stricter_policies(vtype: Vtype) -> Self {
        let (tail, mask) = (vtype.tail_undisturbed(), vtype.mask_undisturbed());
        [vtype, tail, mask, tail.mask_undisturbed()].into_iter().map(Self::only).collect()
    }

    pub fn with_ratio(ratio: Ratio) -> Self {
        let types = Sew::ALL.into_iter().filter_map(|sew| Some(Vtype::new(sew, lmul_at(sew, ratio)?)));
        types.map(Self::with_stricter_policies).collect()
    }

    pub fn iter(self) -> impl Iterator<Item = Vtype> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            while rest != 0 {
                let index = u64::from(rest.trailing_zeros());
                rest &= rest - 1;
                if let Some(vtype) = Vtype::from_bits(index >> LOW_BITS << (LOW_BITS + 1) | index & LOW_MASK) {
                    return Some(vtype);
                }
            }
            None
        })
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// All types with the ratio that these share, if they share one.
    pub fn same_ratio(self) -> Option<Self> {
        self.iter().next().map(|first| Self::with_ratio(ratio(first))).filter(|&all| self.is_within(all))
    }

    /// The member with the most agnostic policies, and among those the one closest to `preferred`.
    pub fn nearest(self, preferred: Vtype) -> Vtype {
        let distance = |vtype: &Vtype| {
            let policies = (!vtype.is_tail_agnostic(), !vtype.is_mask_agnostic());
            (policies, ratio(*vtype).abs_diff(ratio(preferred)), vtype.sew() != preferred.sew())
        };
        self.iter().min_by_key(distance).expect("an instruction accepts its own type")
    }
}

impl BitAnd for VtypeSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for VtypeSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for VtypeSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

/// The states under which an instruction does what its `Config` asks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Requirement {
    pub types: VtypeSet,
    /// The type that it was written for.
    pub preferred: Vtype,
    pub length: Avl,
    pub slack: LengthSlack,
}

/// Which lengths an instruction accepts besides the one that it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LengthSlack {
    None,
    /// Also VLMAX.
    Max,
    /// Also any longer one.
    Longer,
    /// Any but zero.
    Positive,
    Any,
}

/// A length rarely has more names at once than the request, the granted length, and a copy of each.
const MAX_KNOWN_AVLS: usize = 4;

/// What is known about `vl` and `vtype` on every path to a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VectorState {
    /// `vtype` is one of these.
    pub types: VtypeSet,
    /// The AVLs that are known to give the current `vl` under the current type, the latest first. A register with a
    /// granted length is among them, since asking for that length again grants the same.
    requests: [Option<Avl>; MAX_KNOWN_AVLS],
    /// Whether `vl` is known not to be zero.
    is_positive: bool,
}

impl VectorState {
    pub const UNKNOWN: Self = Self { types: VtypeSet::UNKNOWN, requests: [None; _], is_positive: false };

    /// After a `vsetvli`.
    pub fn set(types: VtypeSet, length: Avl) -> Self {
        let is_positive = matches!(length, Avl::Max | Avl::Constant(1..));
        Self { types, requests: [Some(length), None, None, None], is_positive }
    }

    pub fn meet(self, other: Self) -> Self {
        Self {
            types: self.types | other.types,
            requests: self.requests.map(|request| request.filter(|&request| other.grants(request))),
            is_positive: self.is_positive && other.is_positive,
        }
    }

    /// Whether `request` is known to give the current `vl`.
    fn grants(&self, request: Avl) -> bool {
        self.requests.contains(&Some(request))
    }

    pub fn satisfies(&self, requirement: &Requirement, vlen: Vlen) -> bool {
        self.types.is_within(requirement.types)
            && (self.grants(requirement.length)
                || match requirement.slack {
                    LengthSlack::None => false,
                    LengthSlack::Max => self.grants(Avl::Max),
                    LengthSlack::Longer => self.grants(Avl::Max) || self.is_at_least(requirement.length, vlen),
                    LengthSlack::Positive => self.is_positive,
                    LengthSlack::Any => true,
                })
    }

    fn is_at_least(&self, length: Avl, vlen: Vlen) -> bool {
        // A request past VLMAX may be granted less than a shorter one.
        let is_granted = |count| self.types.iter().all(|vtype| count <= vlen.min_vlmax(ratio(vtype)));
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

    /// Records a def of `register`. `source` is the AVL that its new value equals, if one is known.
    pub fn write(&mut self, register: RegId, source: Option<Avl>) {
        let stays_true = source.is_some_and(|source| self.grants(source));
        self.requests = self.requests.map(|request| request.filter(|&request| request != Avl::Value(register)));
        if stays_true {
            let free = self.requests.iter().position(Option::is_none).unwrap_or(self.requests.len() - 1);
            self.requests[..=free].rotate_right(1);
            self.requests[0] = Some(Avl::Value(register));
        }
    }

    /// Records a fault-only-first load, which may reduce `vl`, though never to zero. `result` is the register that gets
    /// the new `vl`.
    pub fn shrink(&mut self, result: Option<RegId>) {
        self.requests = [result.map(Avl::Value), None, None, None];
    }
}
