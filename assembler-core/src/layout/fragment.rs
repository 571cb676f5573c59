//! Fragments: the parts of the code whose size is not known when they are appended.
//!
//! A branch reserves the bytes of its shortest encoding among the fixed ones, so code in which every branch reaches is
//! finished where it lies. The layout counts in *growth*: what a fragment takes beyond the bytes that it has reserved.

use super::branch::Branch;
use crate::error::{Error, ErrorKind};

/// What padding is made of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Fill {
    /// This byte, repeated.
    Byte(u8),
    /// What this function writes, such as no-operation instructions.
    With(fn(&mut [u8])),
}

/// A part of the code whose size the layout decides.
#[derive(Debug)]
pub(crate) struct Fragment {
    /// The fixed bytes before it.
    pub at: usize,
    /// Where its statement is in a source text.
    pub origin: usize,
    /// How many of the fixed bytes from there on are its own.
    pub reserved: u8,
    pub kind: FragmentKind,
}

#[derive(Debug)]
pub(crate) enum FragmentKind {
    Branch(Branch),
    Padding {
        boundary: u32,
        most: u32,
        fill: Fill,
    },
    /// This many bytes, which are written after the layout.
    Gap(usize),
}

impl Fragment {
    #[inline]
    pub fn branch(&self) -> Option<&Branch> {
        if let FragmentKind::Branch(branch) = &self.kind { Some(branch) } else { None }
    }

    /// The fixed bytes up to its end.
    #[inline]
    pub fn end(&self) -> usize {
        self.at + usize::from(self.reserved)
    }

    pub fn branch_mut(&mut self) -> Option<&mut Branch> {
        if let FragmentKind::Branch(branch) = &mut self.kind { Some(branch) } else { None }
    }

    #[inline]
    pub(super) fn least_growth(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { .. } => 0,
            FragmentKind::Branch(branch) => (branch.encodings[0].bytes - self.reserved).into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Its growth if the fragments before it grow by `before` bytes in all. A branch counts with its current encoding.
    #[inline]
    pub(super) fn growth_after(&self, before: i64) -> i64 {
        let FragmentKind::Padding { boundary, most, .. } = self.kind else { return self.least_growth() as i64 };
        let padding = -(self.at as i64 + before) & i64::from(boundary - 1);
        if padding <= most.into() { padding } else { 0 }
    }

    #[inline]
    pub fn most_growth(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { boundary, most, .. } => (boundary - 1).min(*most) as usize,
            FragmentKind::Branch(branch) => (branch.encodings[branch.encodings.len() - 1].bytes - self.reserved).into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Writes the fragment into `code`, which is as long as the layout made it and lies at `start`.
    #[inline]
    pub(super) fn write(&self, code: &mut [u8], start: usize, labels: &[Option<u32>]) -> Result<(), Error> {
        let Some(branch) = self.branch() else {
            self.fill(code);
            return Ok(());
        };
        let encoding = &branch.encodings[0];
        let Some(target) = labels[branch.label.0 as usize] else {
            return Err(ErrorKind::Unresolved(branch.label.into()).into());
        };
        let distance = i64::from(target) + i64::from(branch.addend) - start as i64;
        let (least, most) = (*encoding.reach.start(), *encoding.reach.end());
        if distance < least || distance > most {
            return Err(Error::out_of_range("branch distance", distance.into(), least.into()..=most.into()));
        }
        (encoding.write)(code, branch.payload, distance, start)
    }

    #[cold]
    fn fill(&self, code: &mut [u8]) {
        match self.kind {
            FragmentKind::Padding { fill: Fill::Byte(byte), .. } => code.fill(byte),
            FragmentKind::Padding { fill: Fill::With(fill), .. } => fill(code),
            _ => {}
        }
    }
}
