//! Fragments: the parts of the code whose size is not known when they are appended.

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

    pub fn branch_mut(&mut self) -> Option<&mut Branch> {
        if let FragmentKind::Branch(branch) = &mut self.kind { Some(branch) } else { None }
    }

    #[inline]
    pub(super) fn least_size(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { .. } => 0,
            FragmentKind::Branch(branch) => branch.encodings[0].bytes.into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Its size if the fragments before it have `before` bytes in all. A branch counts with its current encoding.
    #[inline]
    pub(super) fn size_after(&self, before: i64) -> i64 {
        let FragmentKind::Padding { boundary, most, .. } = self.kind else { return self.least_size() as i64 };
        let padding = -(self.at as i64 + before) & i64::from(boundary - 1);
        if padding <= most.into() { padding } else { 0 }
    }

    #[inline]
    pub fn largest_size(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { boundary, most, .. } => (boundary - 1).min(*most) as usize,
            FragmentKind::Branch(branch) => branch.encodings[branch.encodings.len() - 1].bytes.into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Writes the fragment into `code`, which is as long as the layout made it and lies at `start`.
    #[inline]
    pub(super) fn write(&self, code: &mut [u8], start: usize, labels: &[Option<u32>]) -> Result<(), Error> {
        match &self.kind {
            FragmentKind::Padding { fill: Fill::Byte(byte), .. } => code.fill(*byte),
            FragmentKind::Padding { fill: Fill::With(fill), .. } => fill(code),
            FragmentKind::Gap(_) => {}
            FragmentKind::Branch(branch) => {
                let encoding = &branch.encodings[0];
                let Some(target) = labels[branch.label.0 as usize] else {
                    return Err(ErrorKind::Unresolved(branch.label.into()).into());
                };
                let distance = i64::from(target) + i64::from(branch.addend) - start as i64;
                let (least, most) = (*encoding.reach.start(), *encoding.reach.end());
                if distance < least || distance > most {
                    return Err(Error::out_of_range("branch distance", distance.into(), least.into()..=most.into()));
                }
                (encoding.write)(code, branch.payload, distance, start)?;
            }
        }
        Ok(())
    }
}
