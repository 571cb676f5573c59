//! Finds the values that always equal another: block parameters that get one value on every edge, and repeated loads of
//! what never changes.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{Function, InstructionData, Value};

use super::{Disposition, Plan};

/// Each round takes the redundant parameters out of one more level of nested loops.
const MAX_ROUNDS: usize = 16;
/// How many different loads are counted.
const MAX_CANDIDATES: usize = 8;
/// How many of them are hoisted. Each may take a register for the whole function.
const MAX_HOISTED: usize = 2;
/// A load that occurs less often is not worth a register.
const MIN_OCCURRENCES: usize = 3;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Tables {
    /// The steps that load what never changes, and that may run anywhere.
    pub loads: Vec<usize>,
    /// By parameter, its last argument, and by argument, the one before it for the same parameter.
    last_argument: Vec<u32>,
    earlier_argument: Vec<u32>,
    parameters: Vec<Value>,
}

impl Plan {
    /// Follows the chain from `value`, and halves it.
    fn find(&mut self, mut value: Value) -> Value {
        loop {
            let next = self.values[value.index()].original;
            if next == value {
                return value;
            }
            self.values[value.index()].original = self.values[next.index()].original;
            value = self.values[value.index()].original;
        }
    }

    /// Braun's trivial phis: those whose arguments are one other value, and perhaps the parameter itself.
    pub(super) fn remove_redundant_parameters(&mut self, function: &Function) {
        if self.arguments.is_empty() {
            return;
        }
        let mut tables = std::mem::take(&mut self.redundancy);
        let Tables { last_argument, earlier_argument, parameters, .. } = &mut tables;
        last_argument.clear();
        last_argument.resize(self.values.len(), NONE);
        earlier_argument.clear();
        earlier_argument.extend(
            (0..).zip(&self.arguments).map(|(index, it)| std::mem::replace(&mut last_argument[it.parameter.index()], index)),
        );
        parameters.clear();
        self.blocks[1..].iter().for_each(|it| parameters.extend_from_slice(function.dfg.block_params(it.block)));
        for _ in 0..MAX_ROUNDS {
            let count = parameters.len();
            parameters.retain(|&parameter| {
                let (mut only, mut index) = (None, last_argument[parameter.index()]);
                while index != NONE {
                    let Some(value) = self.arguments[index as usize].value.expand() else { return true };
                    let value = self.find(value);
                    if value != parameter && *only.get_or_insert(value) != value {
                        return true;
                    }
                    index = earlier_argument[index as usize];
                }
                self.values[parameter.index()].original = only.unwrap_or(parameter);
                false
            });
            if parameters.len() == count {
                break;
            }
        }
        self.redundancy = tables;
    }

    /// Hoists the most frequent loads through a parameter of the function, such as that of a WebAssembly memory's base.
    pub(super) fn hoist_loads(&mut self, function: &Function) {
        self.hoisted.clear();
        let loads = std::mem::take(&mut self.redundancy.loads);
        let key = |this: &mut Self, index: usize| {
            let step = &this.steps[index];
            let InstructionData::Load { arg, offset, .. } = function.dfg.insts[step.inst] else { return None };
            let (ty, base) = (this.result_type(step.inst), this.find(arg));
            let facts = &this.values[base.index()];
            (facts.def.is_none() && facts.home == 0).then_some((base, offset, ty))
        };
        // Each with its first step and its count.
        let mut candidates = [(None, 0, 0); MAX_CANDIDATES];
        for &index in &loads {
            let Some(key) = key(self, index) else { continue };
            if let Some(found) = candidates.iter_mut().find(|it| it.0.is_none_or(|known| known == key)) {
                *found = (Some(key), if found.2 == 0 { index } else { found.1 }, found.2 + 1);
            }
        }
        candidates.sort_by_key(|it| std::cmp::Reverse(it.2));
        let chosen = &candidates[..MAX_HOISTED];
        for &index in loads.iter().filter(|_| chosen[0].2 >= MIN_OCCURRENCES) {
            let key = key(self, index);
            let Some(&(_, first, _)) = chosen.iter().find(|it| it.0 == key && it.2 >= MIN_OCCURRENCES) else { continue };
            let [own, shared] = [index, first].map(|index| self.steps[index].result.unwrap());
            self.values[own.index()].original = shared;
            if index == first {
                (self.steps[index].disposition, self.values[own.index()].home) = (Disposition::Hoist, 0);
                self.hoisted.push(index);
            }
        }
        self.redundancy.loads = loads;
        for index in 0..self.values.len() {
            let next = self.values[index].original;
            if self.values[next.index()].original != next {
                self.values[index].original = self.find(next);
            }
        }
    }
}
