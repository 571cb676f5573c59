//! Finds the values that ptxas has put into each register, and the groups that tuples tie them into.

use std::collections::HashMap;

use opsmith_regalloc::Registers;

use super::code::{Instruction, Role};
use super::liveness::{Liveness, callees};
use crate::profile::alignment;

/// Registers that move together.
#[derive(Clone, Copy)]
pub struct Group {
    /// Where ptxas has put it.
    pub first: u8,
    pub count: u8,
    pub alignment: u8,
}

/// A web is the writes and reads of one register that reach each other. All that is asked of a web is its group, so
/// the webs of a group are simply merged: the register tells them apart.
pub struct Webs {
    parents: Vec<usize>,
    /// For each web, its register and the alignment of the widest tuple that it is in.
    registers: Vec<(u8, usize)>,
    /// For each instruction, the web of each register that it needs, and of each that it leaves.
    inputs: Vec<Vec<(u8, usize)>>,
    outputs: Vec<Vec<(u8, usize)>>,
    /// The webs at the start of a block, by instruction and register.
    entries: HashMap<(usize, u8), usize>,
}

/// The group of each register that an instruction touches.
pub struct Grouping {
    pub groups: Vec<Group>,
    /// What it reads, and what it hands to a subroutine or back to a caller.
    pub inputs: Vec<Vec<(u8, usize)>>,
    /// What it writes, and what it gets from a subroutine.
    pub outputs: Vec<Vec<(u8, usize)>>,
    /// What each subroutine starts with.
    pub arguments: HashMap<usize, Vec<(u8, usize)>>,
}

impl Webs {
    fn fresh(&mut self, register: u8) -> usize {
        self.parents.push(self.parents.len());
        self.registers.push((register, 1));
        self.parents.len() - 1
    }

    fn root(&mut self, mut web: usize) -> usize {
        while self.parents[web] != web {
            self.parents[web] = self.parents[self.parents[web]];
            web = self.parents[web];
        }
        web
    }

    fn merge(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.parents[one.max(other)] = one.min(other);
    }

    fn entry(&mut self, place: usize, register: u8) -> usize {
        let known = self.entries.get(&(place, register)).copied();
        let web = known.unwrap_or_else(|| self.fresh(register));
        self.entries.insert((place, register), web);
        web
    }

    fn flow_into(&mut self, place: usize, registers: Registers, current: &[usize; 256]) {
        for register in registers.iter() {
            let entry = self.entry(place, register);
            self.merge(entry, current[usize::from(register)]);
        }
    }

    fn tie_tuples(&mut self, place: usize, instruction: &Instruction) {
        for tuple in instruction.named.iter().chain(&instruction.runs).filter(|tuple| tuple.count > 1) {
            let (touched, registers) =
                (if tuple.is_written { &self.outputs[place] } else { &self.inputs[place] }, tuple.registers());
            let webs: Vec<_> = touched.iter().filter(|pair| registers.contains(pair.0)).map(|pair| pair.1).collect();
            for &web in &webs {
                self.merge(web, webs[0]);
                self.registers[web].1 = self.registers[web].1.max(alignment(tuple.count));
            }
        }
    }

    fn add(&mut self, code: &[Instruction], place: usize, liveness: &Liveness, current: &mut [usize; 256]) {
        let instruction = &code[place];
        let (after, through) = (liveness.live_out(code, place), liveness.through(instruction));
        let mut needed = liveness.reads[place] | liveness.returned[place];
        for &callee in callees(instruction) {
            needed |= liveness.live_in[callee];
            self.flow_into(callee, liveness.live_in[callee], current);
        }
        let is_standard = instruction.role == Role::StandardCall;
        let results = after & if is_standard { liveness.volatile } else { through };
        if is_standard || instruction.guard.is_some() {
            needed |= results & !liveness.kills[place];
        }
        self.inputs[place] = needed.iter().map(|register| (register, current[usize::from(register)])).collect();

        let written = if is_standard { results } else { liveness.writes[place] | results };
        for register in written.iter() {
            let is_kept = (is_standard || instruction.guard.is_some())
                && !liveness.kills[place].contains(register)
                && after.contains(register);
            if !is_kept {
                current[usize::from(register)] = self.fresh(register);
            }
            self.outputs[place].push((register, current[usize::from(register)]));
        }
        self.tie_tuples(place, instruction);
        for &next in instruction.successors.iter().filter(|&&next| liveness.starts_block[next]) {
            self.flow_into(next, liveness.live_in[next], current);
        }
    }
}

pub fn group(code: &[Instruction], liveness: &Liveness) -> Grouping {
    let lists = vec![Vec::new(); code.len()];
    let mut webs = Webs {
        parents: Vec::new(),
        registers: Vec::new(),
        inputs: lists.clone(),
        outputs: lists,
        entries: HashMap::new(),
    };
    let (mut current, reachable) = ([0; 256], (0..code.len()).filter(|&place| liveness.is_reachable[place]));
    for place in reachable.clone() {
        for register in liveness.live_in[place].iter().filter(|_| liveness.starts_block[place]) {
            current[usize::from(register)] = webs.entry(place, register);
        }
        webs.add(code, place, liveness, &mut current);
    }
    for call in reachable {
        for &exit in callees(&code[call]).iter().flat_map(|callee| &liveness.routines[callee].returns) {
            for (register, result) in webs.outputs[call].clone() {
                if let Some(&(_, returned)) = webs.inputs[exit].iter().find(|pair| pair.0 == register) {
                    webs.merge(result, returned);
                }
            }
        }
    }

    // A root is the lowest web of its group, so it is met first.
    let (mut extents, mut indices) = (Vec::<(u8, u8, usize)>::new(), Vec::new());
    for web in 0..webs.parents.len() {
        let (root, (register, alignment)) = (webs.root(web), webs.registers[web]);
        if root == web {
            extents.push((register, register, 1));
        }
        indices.push(if root == web { extents.len() - 1 } else { indices[root] });
        let (low, high, widest) = &mut extents[indices[web]];
        (*low, *high, *widest) = (register.min(*low), register.max(*high), alignment.max(*widest));
    }
    let group = |(low, high, alignment): (u8, u8, usize)| {
        let first = low - low % alignment as u8;
        Group { first, count: high - first + 1, alignment: alignment as u8 }
    };
    let argument = |&entry: &usize| {
        (
            entry,
            liveness.live_in[entry]
                .iter()
                .map(|register| (register, indices[webs.entries[&(entry, register)]]))
                .collect(),
        )
    };
    let arguments = liveness.routines.keys().map(argument).collect();
    webs.inputs.iter_mut().chain(&mut webs.outputs).flatten().for_each(|pair| pair.1 = indices[pair.1]);
    Grouping { groups: extents.into_iter().map(group).collect(), inputs: webs.inputs, outputs: webs.outputs, arguments }
}
