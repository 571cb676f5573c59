//! A label, symbol or late offset, small enough to keep an instruction within 24 bytes.

use crate::label::{Label, LateOffset, Symbol, Target};
use crate::stamp::Stamp;

const TAG_BITS: u32 = 2;
const LABEL: u32 = 1;
const SYMBOL: u32 = 2;
const LATE_OFFSET: u32 = 3;

/// An `Option<Target>` in seven bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct PackedTarget {
    /// The index, and below it a tag for the kind of target. Zero is no target.
    bits: u32,
    stamp: [u8; 3],
}

impl PackedTarget {
    /// No target.
    pub const NONE: Self = Self { bits: 0, stamp: [0; 3] };

    /// Packs `target`.
    #[inline(always)]
    pub const fn new(target: Target) -> Self {
        match target {
            Target::Label(Label(index, stamp)) => Self { bits: index << TAG_BITS | LABEL, stamp: stamp.to_bytes() },
            Target::Symbol(Symbol(index)) => Self { bits: index << TAG_BITS | SYMBOL, ..Self::NONE },
            Target::LateOffset(LateOffset(index)) => Self { bits: index << TAG_BITS | LATE_OFFSET, ..Self::NONE },
        }
    }

    /// Whether there is a target.
    #[inline(always)]
    pub const fn is_some(self) -> bool {
        self.bits != 0
    }

    /// The target, if there is one.
    #[inline(always)]
    pub const fn get(self) -> Option<Target> {
        match self.bits % (1 << TAG_BITS) {
            0 => None,
            LABEL => Some(Target::Label(Label(self.bits >> TAG_BITS, Stamp::from_bytes(self.stamp)))),
            SYMBOL => Some(Target::Symbol(Symbol(self.bits >> TAG_BITS))),
            _ => Some(Target::LateOffset(LateOffset(self.bits >> TAG_BITS))),
        }
    }
}
