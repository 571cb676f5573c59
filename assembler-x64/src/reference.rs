//! The label, symbol, late offset or stack slot that an operand refers to, packed into an instruction.

use opsmith_core::internal::Stamp;
use opsmith_core::{Label, LateOffset, Symbol, Target};

/// The rare parts of an operand. It is zero for most operands.
///
/// ```text
/// bits  31..6  5..3  2..0
///       index  tag   segment register + 1, or 0
/// ```
///
/// The tag says what the index refers to. Without a tag, the index is the stamp of the frame that a stack slot belongs
/// to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reference(pub u32);

const TAG_SHIFT: u32 = 3;
const TAG: u32 = 0b111;
const INDEX_SHIFT: u32 = 6;
const SEGMENT: u32 = 0b111;

/// How many bits a squeezed label's index and addend have.
const SQUEEZED_INDEX_BITS: u32 = 18;
const SQUEEZED_ADDEND_BITS: u32 = 16;

/// A sum that overflows keeps its low 32 bits in the displacement, and the others in the index, for the error message.
/// That is room for a number of this many bits plus a multiple of 2^63, so the ends of `i64` and `u64` are kept too.
///
/// ```text
/// index bits  25..3                      2..0
///             bits 54..32 of the number  the multiple
/// ```
pub(crate) const EXACT_SUM_BITS: u32 = 2 * u32::BITS - INDEX_SHIFT - MULTIPLE_BITS;
const MULTIPLE_BITS: u32 = 3;
const MULTIPLE_SHIFT: u32 = 63;
/// The multiple of a sum that is not kept. The others are from -3 to 3.
const INEXACT: i32 = -4;

impl Reference {
    pub const NONE: Self = Self(0);
    pub const NO_TAG: u32 = 0;
    const LABEL: u32 = 1;
    const SYMBOL: u32 = 2;
    pub const LATE_OFFSET: u32 = 3;
    /// A label whose stamp is [squeezed](Self::squeeze) into its index and addend.
    const SQUEEZED_LABEL: u32 = 4;
    /// Operators cannot return a `Result`. They record an error with one of these tags, and the encoder reports it.
    pub const BAD_SCALE: u32 = 5;
    pub const OVERFLOW: u32 = 6;
    pub const TWO_TARGETS: u32 = 7;

    /// The target, and the stamp that has to be kept beside it.
    #[inline(always)]
    pub fn to(target: Target) -> (Self, Stamp) {
        match target {
            Target::Label(label) => (Self::NONE.with(Self::LABEL, label.index()), label.stamp()),
            Target::Symbol(symbol) => (Self::NONE.with(Self::SYMBOL, symbol.index()), Stamp::NONE),
            Target::LateOffset(late) => (Self::NONE.with(Self::LATE_OFFSET, late.index()), Stamp::NONE),
            _ => unreachable!("the core crate is released with this one"),
        }
    }

    #[inline(always)]
    pub fn with(self, tag: u32, index: u32) -> Self {
        Self(index << INDEX_SHIFT | tag << TAG_SHIFT | self.0 & SEGMENT)
    }

    #[inline(always)]
    pub fn tag(self) -> u32 {
        self.0 >> TAG_SHIFT & TAG
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 >> INDEX_SHIFT
    }

    #[inline(always)]
    pub fn is_label(self) -> bool {
        self.tag() == Self::LABEL
    }

    #[inline]
    pub fn has_target(self) -> bool {
        (Self::LABEL..=Self::SQUEEZED_LABEL).contains(&self.tag())
    }

    /// The target of a reference that is not squeezed.
    #[inline]
    pub fn target(self, stamp: Stamp) -> Option<Target> {
        match self.tag() {
            Self::LABEL => Some(Label::from_parts(self.index(), stamp).into()),
            Self::SYMBOL => Symbol::new(self.index()).ok().map(Target::Symbol),
            Self::LATE_OFFSET => LateOffset::new(self.index()).ok().map(Target::LateOffset),
            _ => None,
        }
    }

    pub fn slot(self) -> Stamp {
        if self.tag() == Self::NO_TAG { Stamp::from_bits(self.index()) } else { Stamp::NONE }
    }

    #[inline]
    pub fn with_segment(self, number: u8) -> Self {
        Self(self.0 & !SEGMENT | u32::from(number + 1))
    }

    /// The number of the segment register that overrides the default one.
    #[inline]
    pub fn segment(self) -> Option<u8> {
        ((self.0 & SEGMENT) as u8).checked_sub(1)
    }

    #[inline]
    pub fn is_faulty(self) -> bool {
        self.tag() >= Self::BAD_SCALE
    }

    /// Adds or subtracts a term where 32 bits may not do, and records an overflow. The first one is the one reported.
    #[cold]
    #[inline(never)]
    pub fn wide_sum(self, displacement: i32, term: i128, is_subtracted: bool) -> (Self, i32) {
        if self.tag() == Self::OVERFLOW {
            return (self, displacement);
        }
        let sum = if is_subtracted { term.saturating_neg() } else { term }.saturating_add(displacement.into());
        if let Ok(sum) = i32::try_from(sum) {
            return (self, sum);
        }
        let nearest = sum.saturating_add(1 << (MULTIPLE_SHIFT - 1)) >> MULTIPLE_SHIFT;
        let rest = sum - (nearest << MULTIPLE_SHIFT);
        let is_exact = nearest.abs() < (-INEXACT).into() && matches!(rest >> (EXACT_SUM_BITS - 1), 0 | -1);
        let multiple = if is_exact { nearest as i32 } else { INEXACT };
        let index = ((rest >> u32::BITS) as u32) << MULTIPLE_BITS | (multiple as u32 % (1 << MULTIPLE_BITS));
        (self.with(Self::OVERFLOW, index), rest as i32)
    }

    /// The sum that [`wide_sum`](Self::wide_sum) has recorded, if there was room for it.
    pub fn overflowed_sum(self, displacement: i32) -> Option<i128> {
        let unused = u32::BITS - MULTIPLE_BITS;
        let multiple = (self.index() << unused).cast_signed() >> unused;
        let high = self.0.cast_signed() >> (INDEX_SHIFT + MULTIPLE_BITS);
        let rest = i128::from(high) << u32::BITS | i128::from(displacement.cast_unsigned());
        (multiple != INEXACT).then(|| (i128::from(multiple) << MULTIPLE_SHIFT) + rest)
    }

    /// Packs `stamp` into the upper bits of a label's index and addend, if both are small enough. It is for an
    /// instruction that has no other room for the stamp.
    pub fn squeeze(self, addend: i32, stamp: Stamp) -> Option<(Self, i32)> {
        let addend = i16::try_from(addend).ok().filter(|_| self.index() >> SQUEEZED_INDEX_BITS == 0)?;
        let index = stamp.bits() >> SQUEEZED_ADDEND_BITS << SQUEEZED_INDEX_BITS | self.index();
        let addend = stamp.bits() << SQUEEZED_ADDEND_BITS | u32::from(addend.cast_unsigned());
        Some((self.with(Self::SQUEEZED_LABEL, index), addend.cast_signed()))
    }

    /// The opposite of [`squeeze`](Self::squeeze), if it is squeezed.
    #[inline]
    pub fn unsqueeze(self, addend: i32) -> Option<(Self, i32, Stamp)> {
        (self.tag() == Self::SQUEEZED_LABEL).then(|| {
            let high = self.index() >> SQUEEZED_INDEX_BITS << SQUEEZED_ADDEND_BITS;
            let stamp = Stamp::from_bits(high | addend.cast_unsigned() >> SQUEEZED_ADDEND_BITS);
            (self.with(Self::LABEL, self.index() % (1 << SQUEEZED_INDEX_BITS)), (addend as i16).into(), stamp)
        })
    }
}
