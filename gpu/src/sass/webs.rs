//! Recovers the webs that ptxas has put into each register, and the groups that tuples tie them into.
//!
//! A web is the defs and uses of one register that reach each other. Only a web's group is needed later, so one
//! union-find serves for both: the webs of a group are merged, and their registers tell them apart.

use std::collections::HashMap;

use opsmith_regalloc::Registers;

use super::code::{Control, MachineInstruction};
use super::liveness::{SectionLiveness, callees};
use crate::profile::alignment;

/// One def of a register, or its contents at the start of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DefId(usize);

/// A position in [`Grouping::groups`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WebGroupId(pub usize);

/// Webs that must keep their distances when they are coloured again.
#[derive(Clone, Copy)]
pub struct WebGroup {
    /// The register at which ptxas has put it.
    pub first: u8,
    pub count: u8,
    pub alignment: u8,
}

/// A web, as its register and the def or group that it belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Web<Owner = WebGroupId> {
    pub register: u8,
    pub owner: Owner,
}

/// The webs of each instruction.
pub struct Grouping {
    pub groups: Vec<WebGroup>,
    /// What it reads, and what it hands to a subroutine or back to a caller.
    pub inputs: Vec<Vec<Web>>,
    /// What it writes, and what it gets from a subroutine.
    pub outputs: Vec<Vec<Web>>,
    /// For the first instruction of each subroutine, what is live into it.
    pub arguments: HashMap<usize, Vec<Web>>,
}

#[derive(Clone, Copy)]
struct Def {
    /// In the union-find. A root is its own parent, and the lowest def of its set.
    parent: DefId,
    register: u8,
    /// That of the widest tuple that it is in.
    alignment: u8,
}

/// The registers that a group covers so far.
struct Extent {
    lowest: u8,
    highest: u8,
    alignment: u8,
}

struct WebFinder {
    defs: Vec<Def>,
    /// The latest def of each register, in the current block.
    current: [DefId; 1 << u8::BITS],
    /// As in [`Grouping`].
    inputs: Vec<Vec<Web<DefId>>>,
    outputs: Vec<Vec<Web<DefId>>>,
    /// The defs that stand for the start of a block, by its first instruction and the register.
    live_ins: HashMap<(usize, u8), DefId>,
}

impl WebFinder {
    fn add_def(&mut self, register: u8) -> DefId {
        let id = DefId(self.defs.len());
        self.defs.push(Def { parent: id, register, alignment: 1 });
        id
    }

    fn root(&mut self, mut def: DefId) -> DefId {
        while self.defs[def.0].parent != def {
            let grandparent = self.defs[self.defs[def.0].parent.0].parent;
            self.defs[def.0].parent = grandparent;
            def = grandparent;
        }
        def
    }

    fn merge(&mut self, one: DefId, other: DefId) {
        let (one, other) = (self.root(one), self.root(other));
        self.defs[one.max(other).0].parent = one.min(other);
    }

    fn current_web(&self, register: u8) -> Web<DefId> {
        Web { register, owner: self.current[usize::from(register)] }
    }

    fn live_in(&mut self, start: usize, register: u8) -> DefId {
        let known = self.live_ins.get(&(start, register)).copied();
        let def = known.unwrap_or_else(|| self.add_def(register));
        self.live_ins.insert((start, register), def);
        def
    }

    /// Follows an edge from the current point to the block at `start`.
    fn flow_into(&mut self, start: usize, registers: Registers) {
        for register in registers.iter() {
            let live_in = self.live_in(start, register);
            self.merge(live_in, self.current_web(register).owner);
        }
    }

    fn tie_tuples(&mut self, at: usize, instruction: &MachineInstruction) {
        for tuple in instruction.named.iter().chain(&instruction.runs).filter(|tuple| tuple.count > 1) {
            let (webs, registers) =
                (if tuple.is_written { &self.outputs[at] } else { &self.inputs[at] }, tuple.registers());
            let members: Vec<_> =
                webs.iter().filter(|web| registers.contains(web.register)).map(|web| web.owner).collect();
            for &member in &members {
                self.merge(member, members[0]);
                let def = &mut self.defs[member.0];
                def.alignment = def.alignment.max(alignment(tuple.count) as u8);
            }
        }
    }

    fn add_instruction(&mut self, code: &[MachineInstruction], at: usize, liveness: &SectionLiveness) {
        let instruction = &code[at];
        let (after, through) = (liveness.live_out(code, at), liveness.through(instruction));
        let mut needed = liveness.reads[at] | liveness.returned[at];
        for &callee in callees(instruction) {
            needed |= liveness.live_in[callee];
            self.flow_into(callee, liveness.live_in[callee]);
        }
        let is_standard = instruction.control == Control::StandardCall;
        let may_keep_old = is_standard || instruction.guard.is_some();
        let results = after & if is_standard { liveness.volatile } else { through };
        if may_keep_old {
            needed |= results & !liveness.kills[at];
        }
        self.inputs[at] = needed.iter().map(|register| self.current_web(register)).collect();

        let written = if is_standard { results } else { liveness.writes[at] | results };
        for register in written.iter() {
            let continues_web = may_keep_old && !liveness.kills[at].contains(register) && after.contains(register);
            if !continues_web {
                self.current[usize::from(register)] = self.add_def(register);
            }
            let web = self.current_web(register);
            self.outputs[at].push(web);
        }
        self.tie_tuples(at, instruction);
        for &next in instruction.successors.iter().filter(|&&next| liveness.starts_block[next]) {
            self.flow_into(next, liveness.live_in[next]);
        }
    }

    /// Merges what a call gets with what the return instruction `exit` hands back.
    fn link_return(&mut self, call: usize, exit: usize) {
        for result in self.outputs[call].clone() {
            if let Some(&returned) = self.inputs[exit].iter().find(|web| web.register == result.register) {
                self.merge(result.owner, returned.owner);
            }
        }
    }

    /// Makes a group of each set of defs.
    fn into_grouping(mut self, liveness: &SectionLiveness) -> Grouping {
        let (mut extents, mut group_of_def) = (Vec::new(), Vec::<WebGroupId>::new());
        for id in (0..self.defs.len()).map(DefId) {
            let (root, Def { register, alignment, .. }) = (self.root(id), self.defs[id.0]);
            // A root is the lowest def of its set, so it is met first.
            let group = if root == id { WebGroupId(extents.len()) } else { group_of_def[root.0] };
            if root == id {
                extents.push(Extent { lowest: register, highest: register, alignment });
            }
            group_of_def.push(group);
            let extent = &mut extents[group.0];
            extent.lowest = extent.lowest.min(register);
            extent.highest = extent.highest.max(register);
            extent.alignment = extent.alignment.max(alignment);
        }
        let group = |Extent { lowest, highest, alignment }| {
            let first = lowest - lowest % alignment;
            WebGroup { first, count: highest - first + 1, alignment }
        };
        let web = |register: u8, def: DefId| Web { register, owner: group_of_def[def.0] };
        let renamed = |lists: &[Vec<Web<DefId>>]| {
            lists.iter().map(|webs| webs.iter().map(|old| web(old.register, old.owner)).collect()).collect()
        };
        let arguments = |&entry: &usize| {
            let live_in = liveness.live_in[entry].iter();
            (entry, live_in.map(|register| web(register, self.live_ins[&(entry, register)])).collect())
        };
        Grouping {
            groups: extents.into_iter().map(group).collect(),
            inputs: renamed(&self.inputs),
            outputs: renamed(&self.outputs),
            arguments: liveness.routines.keys().map(arguments).collect(),
        }
    }
}

pub fn group(code: &[MachineInstruction], liveness: &SectionLiveness) -> Grouping {
    let mut finder = WebFinder {
        defs: Vec::new(),
        current: [DefId(0); _],
        inputs: vec![Vec::new(); code.len()],
        outputs: vec![Vec::new(); code.len()],
        live_ins: HashMap::new(),
    };
    let reachable = (0..code.len()).filter(|&at| liveness.is_reachable[at]);
    for at in reachable.clone() {
        for register in liveness.live_in[at].iter().filter(|_| liveness.starts_block[at]) {
            finder.current[usize::from(register)] = finder.live_in(at, register);
        }
        finder.add_instruction(code, at, liveness);
    }
    for call in reachable {
        let exits = callees(&code[call]).iter().flat_map(|callee| &liveness.routines[callee].returns);
        exits.for_each(|&exit| finder.link_return(call, exit));
    }
    finder.into_grouping(liveness)
}
