//! A label, symbol or late offset, small enough to keep an instruction within 24 bytes.

use crate::label::{Label, LateOffset, Symbol, Target};
use crate::stamp::Stamp;

/// An `Option<Target>` in seven bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct PackedTarget {
    /// The index, and in the two lowest bits what it indexes.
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
            Target::Label(Label(index, stamp)) => Self { bits: index << 2 | 1, stamp: stamp.to_bytes() },
            Target::Symbol(Symbol(index)) => Self { bits: index << 2 | 2, ..Self::NONE },
            Target::LateOffset(LateOffset(index)) => Self { bits: index << 2 | 3, ..Self::NONE },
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
        match self.bits & 3 {
            0 => None,
            1 => Some(Target::Label(Label(self.bits >> 2, Stamp::from_bytes(self.stamp)))),
            2 => Some(Target::Symbol(Symbol(self.bits >> 2))),
            _ => Some(Target::LateOffset(LateOffset(self.bits >> 2))),
        }
    }
}
