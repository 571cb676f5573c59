//! Branches, as an instruction set describes them to the layout.

use core::ops::RangeInclusive;

use super::position::PackedPosition;
use crate::error::Error;
use crate::label::Label;
use crate::operand::Flow;

/// One way to encode a branch. An instruction set lists these from the shortest to the one that reaches farthest.
#[derive(Debug)]
pub struct BranchEncoding {
    /// Its length.
    pub bytes: u8,
    /// The distances that it reaches, from its first byte to the target.
    pub reach: RangeInclusive<i64>,
    /// Whether it counts in pages, so that the code has to be aligned to one.
    pub is_paged: bool,
    /// Writes the branch. The payload is what the assembler passed with it, such as its condition. The offset is the
    /// branch's own.
    pub write: fn(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error>,
}

/// The unconditional jump that serves as a veneer, to take a branch further than it reaches by itself.
#[derive(Debug)]
pub struct Veneer {
    /// Its encoding, as a list of one.
    pub jump: &'static [BranchEncoding],
    /// Its payload.
    pub payload: u32,
    /// The control flow of the branch that has this payload. It decides whether veneers can follow that branch.
    pub flow: fn(u32) -> Flow,
    /// The end of the error message if there is no place for a veneer.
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
    /// For a branch after `at` fixed bytes: the fixed bytes from it to its target plus the addend, and the number of
    /// fragments before the target. `None` if the label is not bound.
    #[inline]
    pub(super) fn target(&self, at: usize, labels: &[PackedPosition]) -> Option<(i64, usize)> {
        let target = labels[self.label.0 as usize].get()?;
        Some((target.bytes as i64 - at as i64 + i64::from(self.addend), target.fragments))
    }
}
