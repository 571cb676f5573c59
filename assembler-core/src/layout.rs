//! The one layout pass: it sizes branches and padding.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use crate::error::check_range;
use crate::{Error, Label};

/// Each round settles a whole chain of branches in one direction. Only a chain that keeps turning round, or runs
/// through padding, needs more than a few, and past this many the layout settles for a safe size to stay linear.
const EXACT_ROUNDS: usize = 32;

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
    /// Writes the branch from its payload, such as a condition, and the distance.
    pub write: fn(code: &mut [u8], payload: u32, distance: i64) -> Result<(), Error>,
}

/// What padding is made of.
#[derive(Clone, Copy, Debug)]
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
        boundary: usize,
        most: usize,
        fill: Fill,
    },
    /// This many bytes, which are written after the layout.
    Gap(usize),
}

#[derive(Debug)]
pub(crate) struct Branch {
    /// The current encoding, then the longer ones.
    pub steps: &'static [BranchStep],
    pub payload: u32,
    pub label: Label,
    pub addend: i32,
}

impl Branch {
    fn bytes(&self) -> usize {
        self.steps[0].bytes.into()
    }

    /// Moves on to the first step that reaches, or to the last. `distance` is a function of the branch's own size.
    fn grow(&mut self, distance: impl Fn(usize) -> i64) {
        while self.steps.len() > 1 && !self.steps[0].reach.contains(&(distance(self.bytes()) + i64::from(self.addend)))
        {
            self.steps = &self.steps[1..];
        }
    }
}

impl Fragment {
    pub fn largest_size(&self) -> usize {
        match &self.kind {
            FragmentKind::Padding { boundary, most, .. } => (boundary - 1).min(*most),
            FragmentKind::Branch(branch) => branch.steps[branch.steps.len() - 1].bytes.into(),
            FragmentKind::Gap(size) => *size,
        }
    }

    /// Writes the fragment into `code`, which is as long as the layout made it and lies at `offset`.
    pub fn write(&self, code: &mut [u8], offset: usize, label_offset: impl Fn(Label) -> usize) -> Result<(), Error> {
        match &self.kind {
            FragmentKind::Padding { fill: Fill::Byte(byte), .. } => code.fill(*byte),
            FragmentKind::Padding { fill: Fill::With(fill), .. } => fill(code),
            FragmentKind::Gap(_) => {}
            FragmentKind::Branch(branch) => {
                let step = &branch.steps[0];
                let distance = label_offset(branch.label) as i64 + i64::from(branch.addend) - offset as i64;
                let reach = (*step.reach.start()).into()..=(*step.reach.end()).into();
                check_range("branch distance", distance.into(), reach)?;
                (step.write)(code, branch.payload, distance)?;
            }
        }
        Ok(())
    }
}

/// The sizes of all fragments.
pub(crate) struct Layout {
    /// Entry `n` is the total size of the first `n` fragments.
    before: Vec<usize>,
}

impl Layout {
    /// Starts with every branch at its shortest and only ever grows them, so it ends.
    pub fn new(fragments: &mut [Fragment], position: impl Fn(Label) -> Position + Copy) -> Self {
        let mut layout = Self { before: vec![0; fragments.len() + 1] };
        let mut growth = layout.before.clone();
        for round in 1.. {
            layout.sweep_forward(fragments, position);
            if !layout.sweep_backward(fragments, position, &mut growth) {
                break;
            }
            if round == EXACT_ROUNDS {
                layout.grow_for_worst_case(fragments, position);
            }
        }
        layout
    }

    pub fn offset(&self, position: Position) -> usize {
        position.bytes + self.before[position.fragments]
    }

    pub fn size(&self, fragment: usize) -> usize {
        self.before[fragment + 1] - self.before[fragment]
    }

    fn distance(&self, from: Position, to: Position) -> i64 {
        self.offset(to) as i64 - self.offset(from) as i64
    }

    /// Places everything, and on the way sizes the padding and the backward branches, whose distances are known.
    fn sweep_forward(&mut self, fragments: &mut [Fragment], position: impl Fn(Label) -> Position) {
        for (index, fragment) in fragments.iter_mut().enumerate() {
            let here = Position { bytes: fragment.at, fragments: index };
            let size = match &mut fragment.kind {
                FragmentKind::Padding { boundary, most, .. } => {
                    let padding = self.offset(here).wrapping_neg() & (*boundary - 1);
                    if padding <= *most { padding } else { 0 }
                }
                FragmentKind::Branch(branch) => {
                    let target = position(branch.label);
                    if target.fragments <= index {
                        branch.grow(|_| self.distance(here, target));
                    }
                    branch.bytes()
                }
                FragmentKind::Gap(size) => *size,
            };
            self.before[index + 1] = self.before[index] + size;
        }
    }

    /// Sizes the forward branches, last first so that each sees the growth that it spans. True if any grew.
    fn sweep_backward(
        &self,
        fragments: &mut [Fragment],
        position: impl Fn(Label) -> Position,
        growth: &mut [usize],
    ) -> bool {
        let mut next_padding = fragments.len();
        for (index, fragment) in fragments.iter_mut().enumerate().rev() {
            growth[index] = growth[index + 1];
            let FragmentKind::Branch(branch) = &mut fragment.kind else {
                if let FragmentKind::Padding { .. } = fragment.kind {
                    next_padding = index;
                }
                continue;
            };
            let target = position(branch.label);
            if target.fragments > index {
                // Padding may absorb the growth, which only the next placement can tell.
                let spanned =
                    if target.fragments > next_padding { 0 } else { growth[index] - growth[target.fragments] };
                let end = Position { bytes: fragment.at, fragments: index + 1 };
                branch.grow(|own| self.distance(end, target) + (spanned + own) as i64);
                growth[index] += branch.bytes() - self.size(index);
            }
        }
        growth[0] != 0
    }

    /// Makes each branch long enough for the case that everything it spans takes its largest size.
    fn grow_for_worst_case(&mut self, fragments: &mut [Fragment], position: impl Fn(Label) -> Position) {
        for (index, fragment) in fragments.iter().enumerate() {
            self.before[index + 1] = self.before[index] + fragment.largest_size();
        }
        for (index, fragment) in fragments.iter_mut().enumerate() {
            if let FragmentKind::Branch(branch) = &mut fragment.kind {
                let distance = self.distance(Position { bytes: fragment.at, fragments: index }, position(branch.label));
                branch.grow(|_| distance);
            }
        }
    }
}
