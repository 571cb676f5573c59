//! Which of the machine's registers are live where, across the subroutines of a section.
//!
//! nvdisasm's own ranges assume that each call follows the standard convention, which ptxas's subroutines do not. Here
//! a register that a subroutine may write is followed through its body, and any other is simply live across the call.

use std::collections::{BTreeMap, BTreeSet};

use opsmith_regalloc::Registers;

use super::code::{self, Control, Guard, MachineInstruction};
use super::listing::RegisterKind;
use super::rules::{Context, is_wait};
use crate::{Profile, flow};

/// A subroutine, with all that it calls.
#[derive(Default)]
pub struct Routine {
    pub instructions: BTreeSet<usize>,
    pub writes: Registers,
    /// Its own returns, without those of its callees.
    pub returns: Vec<usize>,
}

/// Each vector is indexed by instruction. No set has the stack pointer.
pub struct SectionLiveness {
    pub is_reachable: Vec<bool>,
    pub reads: Vec<Registers>,
    pub writes: Vec<Registers>,
    /// The writes after which nothing needs the old value.
    pub kills: Vec<Registers>,
    pub live_in: Vec<Registers>,
    /// For a return, the registers that its subroutine may write and that a caller uses afterwards.
    pub returned: Vec<Registers>,
    /// Whether control comes to it in some other way than from the instruction before.
    pub starts_block: Vec<bool>,
    /// What a call under the standard convention may destroy.
    pub volatile: Registers,
    /// By their first instruction.
    pub routines: BTreeMap<usize, Routine>,
}

pub fn callees<'i>(instruction: &'i MachineInstruction) -> &'i [usize] {
    if let Control::LocalCall(callees) = &instruction.control { callees } else { &[] }
}

/// The instructions that can be reached from `entry`.
fn reach<'g>(entry: usize, successors: impl Fn(usize) -> &'g [usize]) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![entry]);
    while let Some(at) = pending.pop() {
        if reached.insert(at) {
            pending.extend(successors(at));
        }
    }
    reached
}

impl SectionLiveness {
    pub fn new(code: &[MachineInstruction], context: &Context, profile: &Profile) -> Self {
        let (graph, none) = (code::graph(code), vec![Registers::NONE; code.len()]);
        let is_reachable = flow::reachable(&graph);
        let values = !Registers::from_iter(profile.stack_pointer);
        let writes: Vec<_> = code.iter().map(|instruction| instruction.writes & values).collect();
        let own_writes = code
            .iter()
            .filter(|code| code.control == Control::Plain)
            .fold(Registers::NONE, |all, code| all | code.writes);
        let address = profile.return_address.into_iter().flat_map(|first| first..first + 2);
        let arguments = profile.arguments.clone().chain(address).collect::<Registers>() & own_writes;
        let read = |(instruction, in_flight): (&MachineInstruction, &Vec<usize>)| {
            let held = in_flight.iter().filter(|_| is_wait(instruction)).map(|&at| code[at].reads | code[at].writes);
            let passed = if instruction.control == Control::StandardCall { arguments } else { Registers::NONE };
            held.fold(instruction.reads | passed, |all, held| all | held) & values
        };

        let (mut routines, mut starts_block) = (BTreeMap::new(), vec![false; code.len()]);
        starts_block[0] = true;
        for (at, instruction) in code.iter().enumerate().filter(|(at, _)| is_reachable[*at]) {
            if instruction.successors != [at + 1] || instruction.control != Control::Plain {
                graph[at].iter().for_each(|&next| starts_block[next] = true);
            }
            for &entry in callees(instruction) {
                routines.entry(entry).or_insert_with(|| {
                    let instructions = reach(entry, |at| &graph[at]);
                    let own = reach(entry, |at| &code[at].successors);
                    let destroyed = |at: usize| match code[at].control {
                        Control::StandardCall => profile.volatile() | writes[at],
                        _ => writes[at],
                    };
                    Routine {
                        writes: instructions.iter().fold(Registers::NONE, |all, &at| all | destroyed(at)),
                        returns: own.into_iter().filter(|&at| code[at].control == Control::Return).collect(),
                        instructions,
                    }
                });
            }
        }
        let kill = |(code, writes): (&MachineInstruction, &Registers)| {
            if code.guard.is_some() { Registers::NONE } else { *writes }
        };
        let mut liveness = Self {
            is_reachable,
            reads: code.iter().zip(&context.in_flight).map(read).collect(),
            kills: code.iter().zip(&writes).map(kill).collect(),
            writes,
            live_in: none.clone(),
            returned: none,
            starts_block,
            volatile: profile.volatile(),
            routines,
        };
        liveness.solve(code);
        liveness.find_guarded_kills(code);
        liveness.solve(code);
        liveness
    }

    pub fn live_out(&self, code: &[MachineInstruction], at: usize) -> Registers {
        code[at].successors.iter().fold(self.returned[at], |all, &next| all | self.live_in[next])
    }

    /// The registers that the subroutines which an instruction calls may write.
    pub fn through(&self, instruction: &MachineInstruction) -> Registers {
        callees(instruction).iter().fold(Registers::NONE, |all, entry| all | self.routines[entry].writes)
    }

    /// Iterates the live-in sets to a fixed point.
    fn solve(&mut self, code: &[MachineInstruction]) {
        self.live_in.fill(Registers::NONE);
        self.returned.fill(Registers::NONE);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (at, instruction) in code.iter().enumerate().rev().filter(|(at, _)| self.is_reachable[*at]) {
                let (after, through) = (self.live_out(code, at), self.through(instruction));
                let mut live = after & !self.kills[at];
                if instruction.guard.is_none() {
                    live &= !through;
                }
                for entry in callees(instruction) {
                    live |= self.live_in[*entry];
                    for &exit in &self.routines[entry].returns {
                        has_changed |= !(after & through & !self.returned[exit]).is_empty();
                        self.returned[exit] |= after & through;
                    }
                }
                live |= self.reads[at];
                has_changed |= std::mem::replace(&mut self.live_in[at], live) != live;
            }
        }
    }

    /// Adds guarded writes to the kills. One is a kill if the register is afterwards read only under the same guard, or
    /// is written under the opposite guard before it is read.
    fn find_guarded_kills(&mut self, code: &[MachineInstruction]) {
        // Walking backwards: the live registers, and for some of them the one guard under which they are live.
        let (mut live, mut live_under) = (Registers::NONE, BTreeMap::<u8, Guard>::new());
        for (at, instruction) in code.iter().enumerate().rev().filter(|(at, _)| self.is_reachable[*at]) {
            if instruction.successors != [at + 1] || self.starts_block[at + 1] {
                (live, live_under) = (self.live_out(code, at), BTreeMap::new());
            }
            if instruction.control != Control::Plain {
                live = self.live_in[at];
                continue;
            }
            // `R2P` sets predicates that have no marks.
            let sets_all = instruction.operands.first().is_some_and(|first| first.ends_with("PR"));
            live_under.retain(|_, guard| {
                let kind = if guard.is_uniform { RegisterKind::UniformPredicate } else { RegisterKind::Predicate };
                !sets_all && !instruction.row.writes[kind as usize].contains(guard.number)
            });
            for number in self.writes[at].iter() {
                match instruction.guard {
                    Some(guard) if live.contains(number) && live_under.get(&number) != Some(&guard) => {
                        live_under.entry(number).or_insert(Guard { is_negated: !guard.is_negated, ..guard });
                    }
                    _ => {
                        self.kills[at].insert(number);
                        live.remove(number);
                        live_under.remove(&number);
                    }
                }
            }
            for number in self.reads[at].iter() {
                match instruction.guard {
                    Some(guard) if !live.contains(number) => drop(live_under.insert(number, guard)),
                    guard if guard != live_under.get(&number).copied() => drop(live_under.remove(&number)),
                    _ => {}
                }
                live.insert(number);
            }
        }
    }
}
