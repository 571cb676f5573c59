//! Branches, as an instruction set describes them to the layout.

use core::ops::RangeInclusive;

use super::position::PackedPosition;
use crate::error::Error;
use crate::label::Label;
use crate::operand::Flow;

/// One way to encode a branch. An instruction set lists them from the shortest to the one that reaches farthest.
#[derive(Debug)]
pub struct BranchEncoding {
    /// Its length.
    pub bytes: u8,
    /// The distances that it reaches, from its first byte to the target.
    pub reach: RangeInclusive<i64>,
    /// Whether it counts in pages, so that the code has to be aligned to one.
    pub is_paged: bool,
    /// Writes the branch from its payload, such as a condition, the distance, and its own offset.
    pub write: fn(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error>,
}

/// The plain jump through which a branch gets further than it reaches by itself.
#[derive(Debug)]
pub struct Veneer {
    /// Its one step.
    pub jump: &'static [BranchEncoding],
    /// Its payload.
    pub payload: u32,
    /// Tells what the branch with a payload is.
    pub flow: fn(u32) -> Flow,
    /// What to do if there is no place for one.
    pub advice: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    /// The current encoding, then the longer ones.
    pub encodings: &'static [BranchEncoding],
    pub payload: u32,
    pub label: Label,
    pub addend: i32,
}

impl Branch {
    /// The fixed bytes from `at` to its target, with the addend, and the fragments before the target.
    #[inline]
    pub(super) fn aim(&self, at: usize, labels: &[PackedPosition]) -> Option<(i64, usize)> {
        let target = labels[self.label.0 as usize].get()?;
        Some((target.bytes as i64 - at as i64 + i64::from(self.addend), target.fragments))
    }
}
