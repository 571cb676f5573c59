//! What only a source text asks of a buffer. Each of its sections has one.

use alloc::vec::Vec;

use super::Buffer;
use crate::error::Error;
use crate::label::Label;
use crate::layout::branch::{Branch, BranchEncoding};
use crate::layout::fragment::{Fragment, FragmentKind};
use crate::layout::position::{PackedPosition, Position};
use crate::stamp::Stamp;

/// The index of a label that is bound as it is made.
pub(crate) type Anchor = u32;

impl Buffer {
    /// An anchor that lies `further` bytes into what is appended next.
    #[inline]
    pub(crate) fn anchor(&mut self, further: usize) -> Anchor {
        self.anchor_at(Position { bytes: self.bytes.len() + further, fragments: self.fragments.len() })
    }

    #[inline]
    fn anchor_at(&mut self, position: Position) -> Anchor {
        self.labels.push(PackedPosition::new(position));
        self.labels.len() as Anchor - 1
    }

    /// An anchor that lies `further` bytes into a fragment. At 0 it is the start, and the end is the next one's start.
    pub(crate) fn anchor_in(&mut self, fragment: usize, further: usize) -> Anchor {
        self.anchor_at(Position { bytes: self.fragments[fragment].at + further, fragments: fragment })
    }

    pub(crate) fn anchor_after(&mut self, fragment: usize) -> Anchor {
        self.anchor_at(Position { bytes: self.fragments[fragment].end(), fragments: fragment + 1 })
    }

    pub(crate) fn anchor_count(&self) -> usize {
        self.labels.len()
    }

    #[inline]
    pub(crate) fn anchored(&self, anchor: Anchor) -> Position {
        self.labels[anchor as usize].get().expect("an anchor is bound")
    }

    /// `to - from`, if nothing lies between them whose size the layout decides.
    #[inline]
    pub(crate) fn fixed_distance(&self, to: Anchor, from: Anchor) -> Option<i64> {
        let (to, from) = (self.anchored(to), self.anchored(from));
        (to.fragments == from.fragments).then_some(to.bytes as i64 - from.bytes as i64)
    }

    /// The offset of what is appended next, if the layout cannot change it.
    pub(crate) fn fixed_offset(&self) -> Option<usize> {
        self.fragments.is_empty().then_some(self.bytes.len())
    }

    pub(crate) fn raise_alignment(&mut self, boundary: usize) -> Result<(), Error> {
        super::check_alignment(boundary)?;
        self.alignment = self.alignment.max(boundary);
        Ok(())
    }

    /// Appends the first `len` of eight bytes.
    #[inline(always)]
    pub(crate) fn append_number(&mut self, bytes: [u8; 8], len: usize) {
        super::Sink::append_with(self, |window| window.put(bytes, len));
    }

    /// Appends `count` bytes that `write` fills in.
    pub(crate) fn append_filled(&mut self, count: usize, write: impl Fn(&mut [u8])) -> Result<(), Error> {
        self.check_room(count)?;
        let start = self.bytes.len();
        self.bytes.edit(|bytes| bytes.resize(start + count, 0));
        write(&mut self.bytes[start..]);
        Ok(())
    }

    /// Appends room that takes no memory until the code is written. It also tells the positions before it from those
    /// after it.
    pub(crate) fn append_gap(&mut self, size: usize) {
        self.push_fragment(FragmentKind::Gap(size));
    }

    /// Resizes the gap that follows `anchor`.
    pub(crate) fn resize_gap(&mut self, anchor: Anchor, size: usize) {
        let index = self.anchored(anchor).fragments;
        self.fragments[index].kind = FragmentKind::Gap(size);
    }

    /// Appends a branch whose label is `index` for now. [`aim`](Self::aim) has to replace that.
    #[inline]
    pub(crate) fn append_branch(
        &mut self,
        encodings: &'static [BranchEncoding],
        payload: u32,
        index: u32,
        addend: i32,
    ) {
        let (at, reserved) = (self.bytes.len(), encodings[0].bytes);
        let kind = FragmentKind::Branch(Branch { encodings, payload, label: Label(index, Stamp::NONE), addend });
        self.fragments.push(Fragment { at, origin: self.origin, reserved, kind });
        self.append_number([0; 8], reserved.into());
    }

    pub(crate) fn fragments(&self) -> &[Fragment] {
        &self.fragments
    }

    /// Gives a branch its target, and the encodings that it may take.
    pub(crate) fn aim(&mut self, fragment: usize, target: Anchor, addend: i32, encodings: &'static [BranchEncoding]) {
        let branch = self.fragments[fragment].branch_mut().expect("it is a branch");
        (branch.label, branch.addend, branch.encodings) = (Label(target, self.stamp), addend, encodings);
    }

    /// Puts the subsections in their order.
    pub(crate) fn join_subsections(&mut self) {
        if !self.runs.is_empty() {
            self.sort_runs();
        }
    }

    /// Lays the buffer out without writing it. The result is the offset of each anchor, and the size.
    pub(crate) fn measure(&mut self) -> (Vec<u64>, u64) {
        self.layout.relax(&mut self.fragments, &self.labels).expect("every branch has been aimed");
        let offset = |position| self.layout.offset(position) as u64;
        (self.labels.iter().map(|label| label.get().map_or(0, offset)).collect(), offset(self.position()))
    }

    pub(crate) fn alignment(&self) -> usize {
        self.alignment.max(1)
    }

    pub(crate) fn is_all_zeros(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0)
    }
}
