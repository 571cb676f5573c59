//! The cost of bank conflicts: an instruction stalls if it reads more registers of one bank than the bank can deliver.

use opsmith_core::internal::sort_by_number;

use super::{Graph, WebId};
use crate::containers::{Id, IdVec, Lists, id_types};
use crate::liveness::LiveSets;

/// The share of a conflict's cost that is charged for a bank that an instruction reads, but has not filled yet. The
/// last of its inputs to be coloured may find no other bank free.
const PARTLY_USED_BANK_SHARE: f32 = 0.25;

id_types! {
    /// The inputs of one class of one instruction, if they are enough to overload a bank.
    struct ReadSetId;
}

pub(super) struct BankConflicts {
    read_sets: Lists<ReadSetId, WebId>,
    /// What a conflict in each set costs, in moves.
    weights: IdVec<ReadSetId, f32>,
    /// The sets that each web is in. It has no keys if there are no sets.
    sets_of_web: Lists<WebId, ReadSetId>,
}

impl BankConflicts {
    pub fn new(graph: &Graph, live: &LiveSets<WebId>, bank_weight: f32) -> Self {
        let (mut read_sets, mut weights) = (Lists::with_capacity(0, 0), IdVec::default());
        let (mut inputs, mut memberships) = (Vec::new(), Vec::new());
        for (class, pool) in graph.pools.iter().filter(|(_, pool)| pool.banks > 1 && bank_weight > 0.0) {
            for block in graph.flow.blocks() {
                for instruction in graph.function.instructions(block).iter() {
                    let singles = live.operands(graph.function, instruction).filter_map(|(_, members)| match members {
                        [only] if only.is_use => Some(graph.merged.root(only.id)),
                        _ => None,
                    });
                    inputs.clear();
                    inputs.extend(singles.filter(|&web| graph.webs[web].class == class));
                    sort_by_number(&mut inputs, |web| web.number());
                    inputs.dedup();
                    if inputs.len() > pool.reads_per_bank.into() {
                        read_sets.items.extend(&inputs);
                        let set = read_sets.close();
                        inputs.iter().for_each(|&web| memberships.push((web, set)));
                        weights.push(bank_weight * graph.flow.frequency(block));
                    }
                }
            }
        }
        let sets_of_web = Lists::group(if weights.is_empty() { 0 } else { graph.webs.len() }, &memberships);
        Self { read_sets, weights, sets_of_web }
    }

    /// Sets `costs[bank]` to what it would cost a node to start in that bank, given the colours so far. It leaves
    /// `costs` empty if banks do not matter.
    #[inline]
    pub fn weigh(&self, graph: &Graph, node: WebId, costs: &mut Vec<f32>) {
        let pool = graph.pool(node);
        costs.clear();
        if pool.banks == 1 || self.weights.is_empty() {
            return;
        }
        let (banks, stride) =
            (usize::from(pool.banks), usize::from(graph.function.value(graph.webs[node].value).stride));
        costs.resize(banks, 0.0);
        for member in graph.members(node).iter() {
            let bank_offset = (member.index() - node.index()) * stride % banks;
            for &set in &self.sets_of_web[member] {
                let colours = self.read_sets[set].iter().filter_map(|&web| graph.webs[web].colour);
                let read_banks = colours.map(|colour| colour % pool.banks);
                for bank in read_banks.clone() {
                    let reads = read_banks.clone().filter(|&other| other == bank).count();
                    let share = if reads >= pool.reads_per_bank.into() { 1.0 } else { PARTLY_USED_BANK_SHARE };
                    // This loop comes to the bank once for each of its reads.
                    let share_per_read = share / reads as f32;
                    costs[(usize::from(bank) + banks - bank_offset) % banks] += share_per_read * self.weights[set];
                }
            }
        }
    }
}
