//! How many registers each function may use.

use std::collections::{BTreeSet, HashMap};

use super::program::{Module, PtxFunction, Role, Statement};
use crate::{Launch, Options, flow};

/// Counts of registers, as ptxas reports them.
#[derive(Clone, Copy)]
pub struct Limit {
    pub at_entry: u32,
    /// What `setmaxnreg` can raise that to.
    pub most: u32,
}

impl Limit {
    /// The limit at each statement.
    pub fn along(self, function: &PtxFunction, successors: &[Vec<usize>]) -> Vec<u32> {
        let sets = |at: usize| budget(&function.body[at]).map(|budget| budget.min(self.most));
        flow::budgets(successors, self.at_entry, sets)
    }
}

pub fn budget(statement: &Statement) -> Option<u32> {
    if let Role::Budget(budget) = statement.role() { Some(*budget) } else { None }
}

/// The functions that each kernel can reach. An indirect call can reach every device function.
pub fn callees(module: &Module) -> Vec<BTreeSet<usize>> {
    let device_functions = module.functions.iter().enumerate().filter(|(_, function)| !function.is_kernel);
    let by_name: HashMap<_, _> = device_functions.map(|(index, function)| (&function.name, index)).collect();
    let reach = |kernel: &PtxFunction| {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(&kernel.callees));
        while let Some(callee) = pending.pop().filter(|_| kernel.is_kernel) {
            let Some(name) = callee else { return by_name.values().copied().collect() };
            if let Some(&index) = by_name.get(name).filter(|&&index| reached.insert(index)) {
                pending.extend(&module.functions[index].callees);
            }
        }
        reached
    };
    module.functions.iter().map(reach).collect()
}

/// The least of the user's limit and the function's own bounds. A device function also has those of its kernels.
pub fn limits(module: &Module, options: &Options) -> Vec<Limit> {
    let asked = options.max_registers.unwrap_or(options.profile.limit);
    let own = |function: &PtxFunction| {
        let bounded = function.block_size.and_then(|block_size| {
            let launch = Launch { registers: 0, block_size, shared_memory: 0 };
            let for_blocks = |blocks| options.sm.registers_for(blocks, launch);
            function.least_blocks.and_then(for_blocks).or_else(|| for_blocks(1))
        });
        bounded.into_iter().chain(function.max_registers).fold(asked, u32::min)
    };
    let mut at_entry: Vec<_> = module.functions.iter().map(own).collect();
    for (kernel, callees) in callees(module).into_iter().enumerate() {
        callees.into_iter().for_each(|callee| at_entry[callee] = at_entry[callee].min(at_entry[kernel]));
    }
    let limit = |(function, at_entry): (&PtxFunction, u32)| Limit {
        at_entry,
        most: function.body.iter().filter_map(budget).fold(at_entry, u32::max).min(asked),
    };
    module.functions.iter().zip(at_entry).map(limit).collect()
}
