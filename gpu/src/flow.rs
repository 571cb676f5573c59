//! Forward dataflow analyses, for PTX and SASS alike. A node is one statement or instruction, by its number.

use std::collections::{BTreeMap, BTreeSet};

/// The state before each node, or `None` where no path leads from node 0. `join` merges its second argument into its
/// first, and returns whether that changed.
fn forward<State: Clone>(
    successors: &[Vec<usize>],
    entry: State,
    transfer: impl Fn(usize, &mut State),
    join: impl Fn(&mut State, &State) -> bool,
) -> Vec<Option<State>> {
    let mut before = vec![None; successors.len()];
    let mut pending = BTreeSet::new();
    if let Some(first) = before.first_mut() {
        *first = Some(entry);
        pending.insert(0);
    }
    while let Some(node) = pending.pop_first() {
        let Some(mut state) = before[node].clone() else { continue };
        transfer(node, &mut state);
        for &next in &successors[node] {
            let is_new = before[next].is_none();
            if join(before[next].get_or_insert_with(|| state.clone()), &state) || is_new {
                pending.insert(next);
            }
        }
    }
    before
}

pub fn reachable(successors: &[Vec<usize>]) -> Vec<bool> {
    forward(successors, (), |_, _| (), |_, _| false).iter().map(Option::is_some).collect()
}

/// The warpgroup's budget at each node: the least that any path to it has set, or `initial`.
pub fn budgets(successors: &[Vec<usize>], initial: u32, sets: impl Fn(usize) -> Option<u32>) -> Vec<u32> {
    let transfer = |node, budget: &mut u32| *budget = sets(node).unwrap_or(*budget);
    let join = |known: &mut u32, other: &u32| std::mem::replace(known, (*known).min(*other)) > *other;
    forward(successors, initial, transfer, join).into_iter().map(|budget| budget.unwrap_or(initial)).collect()
}

/// A kind of asynchronous operation. Each has a wait instruction of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    Warpgroup,
    TensorLoad,
    TensorStore,
}

/// What a node does to a queue, in this order.
#[derive(Clone, Copy, Default)]
pub struct Event {
    pub issues: bool,
    pub commits: bool,
    /// Waits until at most this many committed groups are unfinished, which are the latest ones.
    pub waits: Option<u32>,
}

/// The nodes whose operations may be unfinished before each node.
pub fn in_flight(successors: &[Vec<usize>], event: impl Fn(usize) -> Event) -> Vec<Vec<usize>> {
    // An operation's age is the fewest commits since its issue, over all paths.
    type Ages = BTreeMap<usize, u32>;
    let transfer = |node, ages: &mut Ages| {
        let Event { issues, commits, waits } = event(node);
        if issues {
            ages.insert(node, 0);
        }
        if commits {
            ages.values_mut().for_each(|age| *age += 1);
        }
        if let Some(pending) = waits {
            ages.retain(|_, age| *age <= pending);
        }
    };
    let join = |known: &mut Ages, other: &Ages| {
        let is_younger = |(node, age): &(&usize, &u32)| known.get(node).is_none_or(|known| *age < known);
        let younger: Vec<_> = other.iter().filter(is_younger).collect();
        known.extend(younger.iter().copied());
        !younger.is_empty()
    };
    let states = forward(successors, Ages::new(), transfer, join);
    states.into_iter().map(|ages| ages.unwrap_or_default().into_keys().collect()).collect()
}
