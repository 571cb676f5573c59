//! The blocks of a body.

use std::ops::Range;

use opsmith_core::Label;
use opsmith_core::internal::sort_by_number;

use super::Item;
use crate::error::Error;

/// The blocks of a body, in the order of its items.
pub struct Blocks {
    /// By block, its items.
    pub items: Vec<Range<usize>>,
    /// By block, the label that starts it.
    pub labels: Vec<Label>,
    by_label: LabelIndex,
}

/// From labels to blocks.
enum LabelIndex {
    /// By the label's index less `first`. A function's labels are mostly made one after the other.
    Dense { first: u32, blocks: Vec<u32> },
    /// Each label with its block, sorted for a binary search.
    Sparse(Vec<(Label, u32)>),
}

/// A dense table may have this many entries for each block.
const MAX_LABELS_PER_BLOCK: usize = 16;
const NO_BLOCK: u32 = u32::MAX;

impl Blocks {
    pub fn new<N, C>(items: &[Item<N, C>]) -> Result<Self, Error> {
        // Real programs have blocks of about this many items.
        const TYPICAL_ITEMS: usize = 4;
        let capacity = items.len() / TYPICAL_ITEMS;
        let (mut ranges, mut labels) = (Vec::<Range<usize>>::with_capacity(capacity), Vec::with_capacity(capacity));
        for (index, item) in items.iter().enumerate() {
            if let Item::Bind(label) = *item {
                ranges.last_mut().into_iter().for_each(|previous| previous.end = index);
                labels.push(label);
                ranges.push(index..items.len());
            }
        }
        let by_label = LabelIndex::new(&labels)
            .map_err(|twice| Error::Assembler(opsmith_core::ErrorKind::DefinedTwice(twice.into()).into()))?;
        Ok(Self { items: ranges, labels, by_label })
    }

    /// The block that starts at `label`.
    #[inline]
    pub fn find(&self, label: Label) -> Option<usize> {
        match &self.by_label {
            LabelIndex::Dense { first, blocks } => {
                let block = *blocks.get(label.index().wrapping_sub(*first) as usize)? as usize;
                (self.labels.get(block) == Some(&label)).then_some(block)
            }
            LabelIndex::Sparse(all) => {
                all.binary_search_by_key(&label, |entry| entry.0).ok().map(|at| all[at].1 as usize)
            }
        }
    }
}

impl LabelIndex {
    /// The error is a label that occurs twice.
    fn new(labels: &[Label]) -> Result<Self, Label> {
        let indices = labels.iter().map(|label| label.index());
        let (first, last) = (indices.clone().min().unwrap_or(0), indices.max().unwrap_or(0));
        let (count, numbered) = ((last - first) as usize + 1, labels.iter().copied().zip(0..));
        if count > MAX_LABELS_PER_BLOCK * labels.len() {
            let mut all: Vec<_> = numbered.collect();
            sort_by_number(&mut all, |&(label, _)| label);
            let twice = all.array_windows().find(|[first, second]| first.0 == second.0).map(|[first, _]| first.0);
            return twice.map_or(Ok(Self::Sparse(all)), Err);
        }
        let mut blocks = vec![NO_BLOCK; count];
        for (label, block) in numbered {
            if std::mem::replace(&mut blocks[(label.index() - first) as usize], block) != NO_BLOCK {
                return Err(label);
            }
        }
        Ok(Self::Dense { first, blocks })
    }
}
