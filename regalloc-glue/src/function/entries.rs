//! Blocks that are reached other than by a branch.

use opsmith_core::Buffer;

use crate::error::{BuilderError, Error};
use crate::ir::{Blocks, Body, Item, sort_labels};

/// Finds the unreachable blocks whose address is taken, and makes each a successor of a new first block. The allocator
/// then keeps them, and refuses a register that they read before writing it.
pub(super) fn add_outer_entries<N, C>(body: &mut Body<N, C>, labels: &mut Buffer) -> Result<(), Error> {
    let is_bound = |sorted: &[_]| {
        body.items.iter().find_map(|item| match item {
            Item::Bind(label) if sorted.binary_search(label).is_ok() => Some(*label),
            _ => None,
        })
    };
    let (mut called, mut addressed) = (std::mem::take(&mut body.summary.called), body.summary.addressed.clone());
    // The assembler has bound the other functions so far, so those are not in the body.
    called.retain(|&label| labels.position_of(label).is_none());
    sort_labels(&mut called);
    if let Some(label) = (!called.is_empty()).then(|| is_bound(&called)).flatten() {
        return Err(BuilderError::CallsOwnLabel(label).into());
    }
    sort_labels(&mut addressed);
    if addressed.is_empty() || is_bound(&addressed).is_none() {
        body.summary.addressed.clear();
        return Ok(());
    }

    let blocks = Blocks::new(&body.items)?;
    let (mut is_reached, mut pending) = (vec![false; blocks.labels.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            pending.extend(body.items[blocks.items[block].end - 1].successors().filter_map(|label| blocks.find(label)));
        }
    }
    let outer = addressed.iter().copied().filter(|&label| blocks.find(label).is_some_and(|block| !is_reached[block]));
    let entries: Vec<_> = std::iter::once(blocks.labels[0]).chain(outer).collect();
    if entries.len() > 1 {
        body.insert(0, vec![Item::Bind(labels.label()), Item::Entries(entries)]);
    }
    body.summary.addressed = addressed;
    Ok(())
}
