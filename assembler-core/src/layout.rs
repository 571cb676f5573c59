//! The one layout pass: branch relaxation and padding.

mod sweeps;

use alloc::vec::Vec;
use core::hint::{cold_path, select_unpredictable};
use core::ops::RangeInclusive;

use self::sweeps::Sweeps;
use crate::buffer::Located;
use crate::{Error, ErrorKind, Label};

/// A place in a [`Buffer`](crate::Buffer), whose final offset is not known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The fixed bytes before it.
    pub(crate) bytes: usize,
    /// The fragments before it.
    pub(crate) fragments: usize,
}

/// One way to encode a branch. An instruction set lists them from the shortest to the one that reaches farthest.
#[derive(Debug)]
pub struct BranchStep {
    /// Its length.
    pub bytes: u8,
    /// The distances that it reaches, from its first byte to the target.
    pub reach: RangeInclusive<i64>,
    /// Whether it counts in pages, so that the code has to be aligned to one.
    pub is_paged: bool,
    /// Writes the branch from its payload, such as a condition, the distance, and its own offset.
    pub write: fn(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error>,
}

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    /// The current encoding, then the longer ones.
    pub steps: &'static [BranchStep],
    pub payload: u32,
    pub label: Label,
    pub addend: i32,
}

/// A label's [`Position`] in eight bytes. Code whose positions do not fit is refused before they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    bytes: u32,
    fragments: u32,
}

impl Binding {
    pub const NONE: Self = Self { bytes: 0, fragments: u32::MAX };

    #[inline]
    pub fn new(position: Position) -> Self {
        Self { bytes: position.bytes as u32, fragments: position.fragments as u32 }
    }

    #[inline]
    pub fn get(self) -> Option<Position> {
        (self.fragments != u32::MAX)
            .then_some(Position { bytes: self.bytes as usize, fragments: self.fragments as usize })
    }
}

impl Branch {
    /// The fixed bytes from `at` to its target, with the addend, and the fragments before the target.
    #[inline]
    fn aim(&self, at: usize, labels: &[Binding]) -> Option<(i64, usize)> {
        let target = labels[self.label.0 as usize].get()?;
        Some((target.bytes as i64 - at as i64 + i64::from(self.addend), target.fragments))
    }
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
    fn least_size(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { .. } => 0,
            FragmentKind::Branch(branch) => branch.steps[0].bytes.into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Its size, with the current step of a branch, where the fragments before it have `before` bytes.
    #[inline]
    fn size_after(&self, before: i64) -> i64 {
        let FragmentKind::Padding { boundary, most, .. } = self.kind else { return self.least_size() as i64 };
        let padding = -(self.at as i64 + before) & i64::from(boundary - 1);
        if padding <= most.into() { padding } else { 0 }
    }

    #[inline]
    pub fn largest_size(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { boundary, most, .. } => (boundary - 1).min(*most) as usize,
            FragmentKind::Branch(branch) => branch.steps[branch.steps.len() - 1].bytes.into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Writes the fragment into `code`, which is as long as the layout made it and lies at `start`.
    #[inline]
    fn write(&self, code: &mut [u8], start: usize, labels: &[Option<u32>]) -> Result<(), Error> {
        match &self.kind {
            FragmentKind::Padding { fill: Fill::Byte(byte), .. } => code.fill(*byte),
            FragmentKind::Padding { fill: Fill::With(fill), .. } => fill(code),
            FragmentKind::Gap(_) => {}
            FragmentKind::Branch(branch) => {
                let step = &branch.steps[0];
                let Some(target) = labels[branch.label.0 as usize] else {
                    return Err(ErrorKind::Unresolved(branch.label.into()).into());
                };
                let distance = i64::from(target) + i64::from(branch.addend) - start as i64;
                let (least, most) = (*step.reach.start(), *step.reach.end());
                if distance < least || distance > most {
                    return Err(Error::out_of_range("branch distance", distance.into(), least.into()..=most.into()));
                }
                (step.write)(code, branch.payload, distance, start)?;
            }
        }
        Ok(())
    }
}

/// The sizes of all fragments. A buffer keeps one for the sake of its memory.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Entry `n` is the total size of the first `n` fragments.
    before: Vec<i64>,
    /// The least and the most that each entry of `before` can be.
    bounds: Vec<[i64; 2]>,
    /// The indices of the fragments that the bounds leave open, and then room for all others.
    open: Vec<u32>,
    sweeps: Sweeps,
}

impl Layout {
    /// Places the fragments without growing a branch.
    pub fn place(&mut self, fragments: &[Fragment]) {
        let mut total = 0;
        self.before.resize(fragments.len() + 1, 0);
        for (fragment, after) in fragments.iter().zip(&mut self.before[1..]) {
            total += fragment.size_after(total);
            *after = total;
        }
    }

    /// Sizes the branches that are near or far whatever happens between them and their targets, which are most, and
    /// leaves the rest to the sweeps. `None` if a label is not bound.
    pub fn settle(&mut self, fragments: &mut [Fragment], labels: &[Binding]) -> Option<()> {
        let (mut least, mut most) = (0, 0);
        self.bounds.resize(fragments.len() + 1, [0; 2]);
        for (fragment, after) in fragments.iter().zip(&mut self.bounds[1..]) {
            (least, most) = (least + fragment.least_size() as i64, most + fragment.largest_size() as i64);
            *after = [least, most];
        }

        self.before.resize(fragments.len() + 1, 0);
        self.open.resize(fragments.len(), 0);
        let (bounds, open, mut count, mut total) = (&self.bounds[..], &mut self.open[..], 0, 0);
        for (index, ((fragment, own), after)) in fragments.iter_mut().zip(bounds).zip(&mut self.before[1..]).enumerate()
        {
            open[count] = index as u32;
            match &mut fragment.kind {
                FragmentKind::Branch(branch) => {
                    let (steps, (fixed, target)) = (branch.steps, branch.aim(fragment.at, labels)?);
                    let [a, b] = [0, 1].map(|end| fixed + bounds[target][end] - own[end]);
                    let (low, high, least, most) = (a.min(b), a.max(b), *steps[0].reach.start(), *steps[0].reach.end());
                    // Near, far and open ones come in no order, so nothing here branches on which it is.
                    let is_far = ((high < least) | (most < low)) & (steps.len() == 2);
                    let is_settled = is_far | (least <= low) & (high <= most);
                    let chosen = &steps[usize::from(is_far)..];
                    total += select_unpredictable(is_settled, chosen[0].bytes.into(), 0);
                    count += usize::from(!is_settled);
                    branch.steps = chosen;
                }
                FragmentKind::Padding { .. } => count += 1,
                FragmentKind::Gap(size) => total += *size as i64,
            }
            *after = total;
        }
        self.sweeps.prepare(&open[..count], fragments, labels, &self.before)?;
        self.sweeps.run(fragments, &mut self.before);
        Some(())
    }

    #[inline]
    pub fn offset(&self, position: Position) -> usize {
        position.bytes + self.before[position.fragments] as usize
    }

    /// Puts the fragments between the `fixed` bytes.
    pub fn write(&self, fragments: &[Fragment], fixed: &[u8], labels: &[Option<u32>]) -> Result<Vec<u8>, Located> {
        // Most runs are short, and copying too much is quicker than asking how much. What follows overwrites the rest.
        const RUN: usize = 64;
        let mut code = Vec::with_capacity(fixed.len() + self.before[fragments.len()] as usize + RUN);
        let mut copied = 0;
        for (fragment, &[before, after]) in fragments.iter().zip(self.before.array_windows()) {
            let (start, end) = (fragment.at + before as usize, fragment.at + after as usize);
            match fixed[copied..].first_chunk::<RUN>() {
                Some(run) if end - code.len() <= RUN => code.extend_from_slice(run),
                _ => {
                    cold_path();
                    code.extend_from_slice(&fixed[copied..fragment.at]);
                    code.resize(end, 0);
                }
            }
            code.truncate(end);
            fragment.write(&mut code[start..], start, labels).map_err(|error| (error, fragment.origin))?;
            copied = fragment.at;
        }
        code.extend_from_slice(&fixed[copied..]);
        Ok(code)
    }
}
