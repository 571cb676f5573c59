//! Finds the values that always equal another: block parameters that get one value on every edge, and repeated loads of
//! what never changes.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::immediates::Offset32;
use cranelift_codegen::ir::{Function, Type, Value};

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

/// A load's address, its offset and its type.
type Loaded = (Value, Offset32, Type);

#[derive(Default)]
pub(super) struct Tables {
    /// The steps that load what never changes, and that may run anywhere.
    pub loads: Vec<(usize, Loaded)>,
    /// By parameter, its last argument, and by argument, the one before it for the same parameter.
    last_argument: Vec<u32>,
    earlier_argument: Vec<u32>,
    parameters: Vec<Value>,
}

impl Plan {
    /// Follows the chain from `value`, and halves it.
    #[inline]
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
            (0..)
                .zip(&self.arguments)
                .map(|(index, it)| std::mem::replace(&mut last_argument[it.parameter.index()], index)),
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
                self.replaced.push(parameter);
                false
            });
            if parameters.len() == count {
                break;
            }
        }
        self.redundancy = tables;
    }

    /// Hoists the most frequent loads through a parameter of the function, such as that of a WebAssembly memory's base.
    pub(super) fn hoist_loads(&mut self) {
        self.hoisted.clear();
        let mut loads = std::mem::take(&mut self.redundancy.loads);
        // Each with its first step and its count.
        let mut candidates = [(None, 0, 0); MAX_CANDIDATES];
        for (index, loaded) in &mut loads {
            loaded.0 = self.find(loaded.0);
            let base = &self.values[loaded.0.index()];
            if base.def.is_none()
                && base.home == 0
                && let Some(found) = candidates.iter_mut().find(|it| it.0.is_none_or(|known| known == *loaded))
            {
                *found = (Some(*loaded), if found.2 == 0 { *index } else { found.1 }, found.2 + 1);
            }
        }
        candidates.sort_by_key(|it| std::cmp::Reverse(it.2));
        for (chosen, first, _) in candidates.into_iter().take(MAX_HOISTED).filter(|it| it.2 >= MIN_OCCURRENCES) {
            let shared = self.steps[first].result.unwrap();
            for &(index, _) in loads.iter().filter(|it| Some(it.1) == chosen) {
                self.values[self.steps[index].result.unwrap().index()].original = shared;
            }
            (self.steps[first].disposition, self.values[shared.index()].home) = (Disposition::Hoist, 0);
            self.hoisted.push(first);
        }
        self.redundancy.loads = loads;
        for index in 0..self.replaced.len() {
            let value = self.replaced[index];
            self.values[value.index()].original = self.find(value);
        }
    }
}
