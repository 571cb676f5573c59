//! The one layout pass: branch relaxation and padding.
//!
//! A buffer keeps bytes of a fixed size in one vector, and between them *fragments*: branches, padding and gaps. The
//! layout chooses the size of each fragment, which gives every position its offset.

pub(crate) mod branch;
pub(crate) mod fragment;
pub(crate) mod position;
mod relaxation;

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use self::branch::Branch;
use self::fragment::{Fragment, FragmentKind};
use self::position::{PackedPosition, Position};
use self::relaxation::Sweeps;
use crate::error::Located;

/// The sizes of all fragments. A buffer keeps one between functions, to reuse its allocations.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Entry `n` is the total growth of the first `n` fragments.
    before: Vec<i64>,
    /// The least and the most that each entry of `before` can be.
    bounds: Vec<[i64; 2]>,
    /// Scratch space of `relax`, which starts with the indices of the fragments whose size the bounds do not decide.
    undecided: Vec<u32>,
    sweeps: Sweeps,
}

/// Why the branches cannot be written into the bytes that they have reserved.
pub(crate) enum Obstacle {
    /// A fragment may take more than it has reserved, whatever the distances are.
    Growth,
    /// A branch does not reach its label, or has another fault.
    Branch,
}

impl Layout {
    /// Writes each branch into the bytes that it has reserved.
    pub fn write_in_place(
        &mut self,
        fragments: &[Fragment],
        fixed: &mut [u8],
        labels: &[PackedPosition],
    ) -> Result<(), Obstacle> {
        for fragment in fragments {
            let Some(branch @ Branch { encodings: [encoding, ..], .. }) = fragment.branch() else {
                return Err(Obstacle::Growth);
            };
            if encoding.bytes != fragment.reserved {
                return Err(Obstacle::Growth);
            }
            let (distance, _) = branch.target(fragment.at, labels).ok_or(Obstacle::Branch)?;
            if distance < *encoding.reach.start() || distance > *encoding.reach.end() {
                return Err(Obstacle::Branch);
            }
            let code = &mut fixed[fragment.at..fragment.end()];
            (encoding.write)(code, branch.payload, distance, fragment.at).map_err(|_| Obstacle::Branch)?;
        }
        self.before.clear();
        self.before.resize(fragments.len() + 1, 0);
        Ok(())
    }

    /// Places the fragments with each branch at its current encoding.
    pub fn place(&mut self, fragments: &[Fragment]) {
        let mut total = 0;
        self.before.resize(fragments.len() + 1, 0);
        for (fragment, after) in fragments.iter().zip(&mut self.before[1..]) {
            total += fragment.growth_after(total);
            *after = total;
        }
    }

    /// Branch relaxation: gives each branch the shortest encoding that reaches. `None` if a label is not bound.
    ///
    /// Most branches are near, or far, whatever size the fragments up to their target take. Bounds on the distance
    /// decide those in one pass. The others, and all padding, go to the sweeps.
    pub fn relax(&mut self, fragments: &mut [Fragment], labels: &[PackedPosition]) -> Option<()> {
        let (mut least, mut most) = (0, 0);
        self.bounds.resize(fragments.len() + 1, [0; 2]);
        for (fragment, after) in fragments.iter().zip(&mut self.bounds[1..]) {
            (least, most) = (least + fragment.least_growth() as i64, most + fragment.most_growth() as i64);
            *after = [least, most];
        }

        self.before.resize(fragments.len() + 1, 0);
        self.undecided.resize(fragments.len(), 0);
        let (bounds, undecided, mut count, mut total) = (&self.bounds[..], &mut self.undecided[..], 0, 0);
        for (index, ((fragment, own), after)) in fragments.iter_mut().zip(bounds).zip(&mut self.before[1..]).enumerate()
        {
            undecided[count] = index as u32;
            match &mut fragment.kind {
                FragmentKind::Branch(branch) => {
                    let (encodings, (fixed, target)) = (branch.encodings, branch.target(fragment.at, labels)?);
                    let [a, b] = [0, 1].map(|end| fixed + bounds[target][end] - own[end]);
                    let (low, high, least, most) =
                        (a.min(b), a.max(b), *encodings[0].reach.start(), *encodings[0].reach.end());
                    // Near, far and undecided branches come in no predictable order, so this code does not branch on
                    // which it is.
                    let is_far = ((high < least) | (most < low)) & (encodings.len() == 2);
                    let is_decided = is_far | (least <= low) & (high <= most);
                    let chosen = &encodings[usize::from(is_far)..];
                    total += select_unpredictable(is_decided, (chosen[0].bytes - fragment.reserved).into(), 0);
                    count += usize::from(!is_decided);
                    branch.encodings = chosen;
                }
                FragmentKind::Padding { .. } => count += 1,
                FragmentKind::Gap(size) => total += *size as i64,
            }
            *after = total;
        }
        self.sweeps.prepare(&undecided[..count], fragments, labels, &self.before)?;
        self.sweeps.run(fragments, &mut self.before);
        Some(())
    }

    #[inline]
    pub fn offset(&self, position: Position) -> usize {
        position.bytes + self.before[position.fragments] as usize
    }

    /// Puts the fragments between the `fixed` bytes.
    pub fn write(&self, fragments: &[Fragment], fixed: &[u8], labels: &[Option<u32>]) -> Result<Vec<u8>, Located> {
        // Most runs of fixed bytes are short, and a copy of constant size is quicker than one of the exact size. The
        // excess is overwritten by what follows.
        const RUN: usize = 64;
        let len = fixed.len() + self.before[fragments.len()] as usize;
        let (mut code, mut copied) = (alloc::vec![0; len + RUN], 0);
        for (fragment, &[before, after]) in fragments.iter().zip(self.before.array_windows()) {
            let (from, to) = (&fixed[copied..], &mut code[copied + before as usize..]);
            match (from.first_chunk::<RUN>(), to.first_chunk_mut(), fragment.at - copied) {
                (Some(run), Some(place), ..=RUN) => *place = *run,
                (.., len) => copy_exactly(to, &from[..len]),
            }
            copied = fragment.end();
            let span = fragment.at + before as usize..copied + after as usize;
            fragment.write(&mut code[span.clone()], span.start, labels).map_err(|error| (error, fragment.origin))?;
        }
        code.truncate(len);
        code[len - (fixed.len() - copied)..].copy_from_slice(&fixed[copied..]);
        Ok(code)
    }
}

/// If it were inlined, the optimiser would merge the copy of constant size with it.
#[cold]
#[inline(never)]
fn copy_exactly(to: &mut [u8], from: &[u8]) {
    to[..from.len()].copy_from_slice(from);
}
