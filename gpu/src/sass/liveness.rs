//! Which of the machine's registers are live where, across the subroutines of a section.
//!
//! nvdisasm's own ranges take each call for one under the standard convention, which ptxas's subroutines ignore. Here a
//! register that a subroutine may write goes through it, and any other goes around it.

use std::collections::{BTreeMap, BTreeSet};

use opsmith_regalloc::Registers;

use super::code::{self, Guard, Instruction, Role};
use super::listing::Kind;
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

/// Each list is by instruction, and no set has the stack pointer.
pub struct Liveness {
    pub is_reachable: Vec<bool>,
    pub reads: Vec<Registers>,
    pub writes: Vec<Registers>,
    /// The writes after which nothing needs the old value.
    pub kills: Vec<Registers>,
    pub live_in: Vec<Registers>,
    /// What callers need of a return.
    pub returned: Vec<Registers>,
    /// Whether control comes to it in some other way than from the instruction before.
    pub starts_block: Vec<bool>,
    /// What a call under the standard convention may destroy.
    pub volatile: Registers,
    /// By their first instruction.
    pub routines: BTreeMap<usize, Routine>,
}

pub fn callees<'i>(instruction: &'i Instruction) -> &'i [usize] {
    if let Role::LocalCall(callees) = &instruction.role { callees } else { &[] }
}

fn reach<'g>(entry: usize, successors: impl Fn(usize) -> &'g [usize]) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![entry]);
    while let Some(place) = pending.pop() {
        if reached.insert(place) {
            pending.extend(successors(place));
        }
    }
    reached
}

impl Liveness {
    pub fn new(code: &[Instruction], context: &Context, profile: &Profile) -> Self {
        let (graph, none) = (code::graph(code), vec![Registers::NONE; code.len()]);
        let is_reachable = flow::reachable(&graph);
        let values = !Registers::from_iter(profile.stack_pointer);
        let writes: Vec<_> = code.iter().map(|instruction| instruction.writes & values).collect();
        let own_writes =
            code.iter().filter(|code| code.role == Role::Plain).fold(Registers::NONE, |all, code| all | code.writes);
        let address = profile.return_address.into_iter().flat_map(|first| first..first + 2);
        let arguments = profile.arguments.clone().chain(address).collect::<Registers>() & own_writes;
        let read = |(instruction, in_flight): (&Instruction, &Vec<usize>)| {
            let held =
                in_flight.iter().filter(|_| is_wait(instruction)).map(|&place| code[place].reads | code[place].writes);
            let passed = if instruction.role == Role::StandardCall { arguments } else { Registers::NONE };
            held.fold(instruction.reads | passed, |all, held| all | held) & values
        };

        let (mut routines, mut starts_block) = (BTreeMap::new(), vec![false; code.len()]);
        starts_block[0] = true;
        for (place, instruction) in code.iter().enumerate().filter(|(place, _)| is_reachable[*place]) {
            if instruction.successors != [place + 1] || instruction.role != Role::Plain {
                graph[place].iter().for_each(|&next| starts_block[next] = true);
            }
            for &entry in callees(instruction) {
                routines.entry(entry).or_insert_with(|| {
                    let instructions = reach(entry, |place| &graph[place]);
                    let own = reach(entry, |place| &code[place].successors);
                    let destroyed = |place: usize| match code[place].role {
                        Role::StandardCall => profile.volatile() | writes[place],
                        _ => writes[place],
                    };
                    Routine {
                        writes: instructions.iter().fold(Registers::NONE, |all, &place| all | destroyed(place)),
                        returns: own.into_iter().filter(|&place| code[place].role == Role::Return).collect(),
                        instructions,
                    }
                });
            }
        }
        let kill =
            |(code, writes): (&Instruction, &Registers)| if code.guard.is_some() { Registers::NONE } else { *writes };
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

    pub fn live_out(&self, code: &[Instruction], place: usize) -> Registers {
        code[place].successors.iter().fold(self.returned[place], |all, &next| all | self.live_in[next])
    }

    /// The registers that go through the subroutines that an instruction calls.
    pub fn through(&self, instruction: &Instruction) -> Registers {
        callees(instruction).iter().fold(Registers::NONE, |all, entry| all | self.routines[entry].writes)
    }

    fn solve(&mut self, code: &[Instruction]) {
        self.live_in.fill(Registers::NONE);
        self.returned.fill(Registers::NONE);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (place, instruction) in code.iter().enumerate().rev().filter(|(place, _)| self.is_reachable[*place]) {
                let (after, through) = (self.live_out(code, place), self.through(instruction));
                let mut live = after & !self.kills[place];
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
                live |= self.reads[place];
                has_changed |= std::mem::replace(&mut self.live_in[place], live) != live;
            }
        }
    }

    /// A guarded write needs no old value if its register is read under the same guard only, or is written under the
    /// opposite one first.
    fn find_guarded_kills(&mut self, code: &[Instruction]) {
        // The registers that are live, and the guards under which alone some of them are.
        let (mut live, mut only) = (Registers::NONE, BTreeMap::<u8, Guard>::new());
        for (place, instruction) in code.iter().enumerate().rev().filter(|(place, _)| self.is_reachable[*place]) {
            if instruction.successors != [place + 1] || self.starts_block[place + 1] {
                (live, only) = (self.live_out(code, place), BTreeMap::new());
            }
            if instruction.role != Role::Plain {
                live = self.live_in[place];
                continue;
            }
            // `R2P` sets predicates that have no marks.
            let sets_all = instruction.operands.first().is_some_and(|first| first.ends_with("PR"));
            only.retain(|_, guard| {
                let kind = if guard.is_uniform { Kind::UniformPredicate } else { Kind::Predicate };
                !sets_all && !instruction.row.writes[kind as usize].contains(guard.number)
            });
            for number in self.writes[place].iter() {
                match instruction.guard {
                    Some(guard) if live.contains(number) && only.get(&number) != Some(&guard) => {
                        only.entry(number).or_insert(Guard { is_negated: !guard.is_negated, ..guard });
                    }
                    _ => {
                        self.kills[place].insert(number);
                        live.remove(number);
                        only.remove(&number);
                    }
                }
            }
            for number in self.reads[place].iter() {
                match instruction.guard {
                    Some(guard) if !live.contains(number) => drop(only.insert(number, guard)),
                    guard if guard != only.get(&number).copied() => drop(only.remove(&number)),
                    _ => {}
                }
                live.insert(number);
            }
        }
    }
}
