//! Sizes the fragments that depend on each other.

use alloc::vec::Vec;

use super::branch::{Branch, BranchEncoding};
use super::fragment::{Fragment, FragmentKind};
use super::position::PackedPosition;

/// Each round settles a whole chain of branches in one direction. Only a chain that keeps turning round, or runs
/// through padding, needs more than a few, and past this many the layout settles for a safe size to stay linear.
const EXACT_ROUNDS: usize = 32;

/// Padding, or a branch whose size depends on that of others.
#[derive(Debug)]
struct Open {
    fragment: usize,
    /// The bytes from it to its target that belong to no open fragment, with the addend.
    fixed: i64,
    /// The open fragments before its target.
    target: usize,
    size: i64,
    /// The current encoding's reach. Padding has none.
    reach: Option<(i64, i64)>,
}

impl Open {
    fn take(&mut self, encoding: &BranchEncoding) {
        (self.size, self.reach) = (encoding.bytes.into(), Some((*encoding.reach.start(), *encoding.reach.end())));
    }

    /// Whether it is a branch that does not reach over this much of open fragments.
    #[inline]
    fn falls_short(&self, spanned: i64) -> bool {
        self.reach.is_some_and(|(least, most)| (self.fixed + spanned < least) | (most < self.fixed + spanned))
    }

    /// Moves on to the first encoding that reaches, or to the last. `spanned` is a function of the branch's own size.
    fn grow(&mut self, fragments: &mut [Fragment], spanned: impl Fn(i64) -> i64) {
        let FragmentKind::Branch(Branch { encodings, .. }) = &mut fragments[self.fragment].kind else { return };
        while encodings.len() > 1 && self.falls_short(spanned(self.size)) {
            *encodings = &encodings[1..];
            self.take(&encodings[0]);
        }
        // The last encoding is never left. Writing it tells if it falls short.
        if encodings.len() == 1 {
            self.reach = Some((i64::MIN, i64::MAX));
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Sweeps {
    open: Vec<Open>,
    /// Entry `n` is the total size of the first `n` open fragments.
    before: Vec<i64>,
    /// Entry `n` is what the last backward sweep has added to the open fragments from `n` on.
    growth: Vec<i64>,
}

impl Sweeps {
    /// `settled` has, for each fragment, the total size of those before it that are not open.
    pub fn prepare(
        &mut self,
        indices: &[u32],
        fragments: &[Fragment],
        labels: &[PackedPosition],
        settled: &[i64],
    ) -> Option<()> {
        self.open.clear();
        for (rank, fragment) in indices.iter().map(|&index| index as usize).enumerate() {
            let mut open = Open { fragment, fixed: 0, target: rank, size: 0, reach: None };
            if let Fragment { at, kind: FragmentKind::Branch(branch), .. } = &fragments[fragment] {
                let (fixed, target) = branch.aim(*at, labels)?;
                // No more open fragments than fragments lie between the two.
                let first = rank.saturating_sub(fragment.saturating_sub(target));
                let near = &indices[first..indices.len().min(rank + target.saturating_sub(fragment))];
                open.target = first + near.partition_point(|&index| (index as usize) < target);
                open.fixed = fixed + settled[target] - settled[fragment];
                open.take(&branch.encodings[0]);
            }
            self.open.push(open);
        }
        Some(())
    }

    /// Starts with every branch at its shortest and only ever grows them, so it ends. Then adds the sizes to `settled`.
    pub fn run(&mut self, fragments: &mut [Fragment], settled: &mut [i64]) {
        for totals in [&mut self.before, &mut self.growth] {
            totals.clear();
            totals.resize(self.open.len() + 1, 0);
        }
        for round in 1.. {
            self.sweep_forward(fragments, settled);
            if !self.sweep_backward(fragments) {
                break;
            }
            if round == EXACT_ROUNDS {
                self.grow_for_worst_case(fragments);
            }
        }
        let mut end = settled.len();
        for (open, total) in self.open.iter().zip(&self.before[1..]).rev() {
            settled[open.fragment + 1..end].iter_mut().for_each(|entry| *entry += total);
            end = open.fragment + 1;
        }
    }

    /// Places everything, and on the way sizes the padding and the backward branches, whose distances are known.
    fn sweep_forward(&mut self, fragments: &mut [Fragment], settled: &[i64]) {
        for (index, open) in self.open.iter_mut().enumerate() {
            let (here, spanned) = (self.before[index], self.before[open.target] - self.before[index]);
            if (open.target <= index) & open.falls_short(spanned) {
                open.grow(fragments, |_| spanned);
            } else if open.reach.is_none() {
                open.size = fragments[open.fragment].size_after(settled[open.fragment] + here);
            }
            self.before[index + 1] = here + open.size;
        }
    }

    /// Sizes the forward branches, last first so that each sees the growth that it spans. True if any grew.
    fn sweep_backward(&mut self, fragments: &mut [Fragment]) -> bool {
        let mut next_padding = self.open.len();
        for (index, open) in self.open.iter_mut().enumerate().rev() {
            self.growth[index] = self.growth[index + 1];
            // Padding may absorb the growth, which only the next placement can tell.
            let grown = if open.target > next_padding { 0 } else { self.growth[index] - self.growth[open.target] };
            let (between, size) = (self.before[open.target] - self.before[index + 1] + grown, open.size);
            if (open.target > index) & open.falls_short(between + size) {
                open.grow(fragments, |own| between + own);
                self.growth[index] += open.size - size;
            }
            next_padding = if open.reach.is_none() { index } else { next_padding };
        }
        self.growth[0] != 0
    }

    /// Makes each branch long enough for the case that everything it spans takes its largest size.
    fn grow_for_worst_case(&mut self, fragments: &mut [Fragment]) {
        for (index, open) in self.open.iter().enumerate() {
            self.before[index + 1] = self.before[index] + fragments[open.fragment].largest_size() as i64;
        }
        for (open, here) in self.open.iter_mut().zip(&self.before) {
            let distance = self.before[open.target] - here;
            open.grow(fragments, |_| distance);
        }
    }
}
