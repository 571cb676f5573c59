//! Moves stores to where they run least, hands out slots, and turns the walk's steps into edits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::rewrite::{Rewriter, Site, Step};
use crate::draft::Draft;
use crate::lists::NONE;
use crate::{Action, Allocator, Edit, InstructionKind, Location, Slot, SlotMember, Spill};

impl Rewriter<'_> {
    pub fn finish(mut self) -> Draft {
        let mut is_loaded = vec![false; self.variables.len()];
        let loads = self.steps.iter().filter(|step| matches!(step.2, Step::Load { .. })).map(|step| step.1);
        loads
            .chain(self.slot_operands.iter().map(|operand| operand.1))
            .for_each(|variable| is_loaded[variable as usize] = true);
        let spills = self.spills(&is_loaded);
        is_loaded.iter_mut().zip(&self.states).for_each(|(is_loaded, state)| *is_loaded &= state.constant == NONE);
        self.steps.retain(|&(_, variable, step)| is_loaded[variable as usize] || !matches!(step, Step::Store { .. }));
        let (mut slots, mut slot_of) = (Vec::new(), Vec::new());
        if is_loaded.contains(&true) {
            self.hoist_stores(&is_loaded);
            (slots, slot_of) = self.share_slots(&is_loaded);
        }
        let slot = |variable: u32| {
            let member = self.variables[variable as usize].member;
            SlotMember { slot: slot_of[variable as usize - usize::from(member)], member }
        };
        for &(operand, variable) in &self.slot_operands {
            self.locations[operand] = Location::Slot(slot(variable));
        }
        let mut edits: Vec<(Site, Edit)> = Vec::with_capacity(self.steps.len());
        let mut last_variable = NONE;
        for &(site, variable, step) in &self.steps {
            let (facts, constant) = (&self.variables[variable as usize], self.states[variable as usize].constant);
            let action = match step {
                Step::Move { from, to } => Action::Move { from, to },
                Step::Store { from } => Action::Spill { from, to: slot(variable) },
                Step::Load { to } if constant == NONE => Action::Reload { from: slot(variable), to },
                Step::Load { to } => Action::Materialise { instruction: constant, to },
                Step::Materialise { instruction, to } => Action::Materialise { instruction, to },
            };
            let edit = Edit { class: facts.class, size: facts.size, count: 1, action };
            let is_next_member =
                std::mem::replace(&mut last_variable, variable) == variable.wrapping_sub(1) && facts.member > 0;
            match edits.last_mut() {
                Some((at, run)) if is_next_member && *at == site && continues(run, &edit) => run.count += 1,
                _ => edits.push((site, edit)),
            }
        }
        let (locations, allocator) = (self.locations, Allocator::Colouring);
        let mut draft = Draft {
            allocator,
            locations,
            edits: Vec::with_capacity(edits.len()),
            edge_edits: Vec::new(),
            slots,
            spills,
        };
        for (site, edit) in edits {
            match site {
                Site::Before(instruction) => draft.edits.push((instruction, edit)),
                Site::Edge(block, position) => draft.edge_edits.push(((block, position), edit)),
            }
        }
        draft
    }

    fn spills(&self, is_loaded: &[bool]) -> Vec<Spill> {
        let spilled =
            self.states.iter().zip(self.variables).zip(is_loaded).filter_map(|((state, variable), &is_loaded)| {
                let (instruction, reason) = state.first_spill.filter(|_| is_loaded && state.constant == NONE)?;
                Some(Spill { value: variable.value, instruction: instruction as usize, reason })
            });
        let mut spills: Vec<Spill> = spilled.collect();
        spills.sort_by_key(|spill| (spill.value, spill.instruction));
        spills.dedup_by_key(|spill| spill.value);
        spills
    }

    /// Stores a variable after each write in place of before each eviction, where that is no more often.
    fn hoist_stores(&mut self, needs_slot: &[bool]) {
        let (problem, flow) = (self.problem, &self.lives.flow);
        let mut weights = vec![0.0; problem.instruction_count()];
        flow.order()
            .iter()
            .for_each(|&block| weights[problem.instructions(block as usize)].fill(flow.weight(block as usize)));
        let mut savings = vec![0.0f32; self.variables.len()];
        for &(site, variable, _) in self.steps.iter().filter(|step| matches!(step.2, Step::Store { .. })) {
            savings[variable as usize] += match site {
                Site::Before(instruction) => weights[instruction as usize],
                Site::Edge(block, position) => {
                    let next = problem.successors(block as usize)[position as usize];
                    flow.weight(block as usize).min(flow.weight(next as usize))
                }
            };
        }
        // Nothing can follow a terminator.
        flow.order().iter().for_each(|&block| weights[problem.instructions(block as usize).end - 1] = f32::INFINITY);
        self.definitions.retain(|definition| needs_slot[definition.0 as usize]);
        self.definitions.iter().for_each(|&(variable, _, at)| savings[variable as usize] -= weights[at as usize]);
        // The members of one copy may push each other out of their registers before it ends.
        for &(variable, _, at) in &self.definitions {
            if problem.kind(at as usize) == InstructionKind::Copy && problem.operands(at as usize)[0].part.count > 1 {
                savings[variable as usize] = -1.0;
            }
        }
        let is_hoisted = |variable: u32| savings[variable as usize] > 0.0;
        let hoisted = self.definitions.iter().filter(|definition| is_hoisted(definition.0));
        let hoisted = hoisted.map(|&(variable, from, at)| (Site::Before(at + 1), variable, Step::Store { from }));
        let kept = self.steps.iter().filter(|step| !is_hoisted(step.1) || !matches!(step.2, Step::Store { .. }));
        self.steps = hoisted.chain(kept.copied()).collect();
    }

    /// The slots, and the one of each group or single variable. Two share a slot if one's last position comes before
    /// the other's first.
    fn share_slots(&self, needs_slot: &[bool]) -> (Vec<Slot>, Vec<u32>) {
        let (problem, lives) = (self.problem, self.lives);
        let mut spans = vec![(NONE, 0); self.variables.len()];
        let mut cover = |variable: u32, position: u32| {
            if needs_slot[variable as usize] {
                let span = &mut spans[variable as usize - usize::from(self.variables[variable as usize].member)];
                *span = (span.0.min(position), span.1.max(position));
            }
        };
        for block in lives.flow.order().iter().map(|&block| block as usize) {
            let (start, instructions) = (self.outlook.starts[block], problem.instructions(block));
            let last = start + instructions.len() as u32 - 1;
            lives.live_in[block].iter().for_each(|&variable| cover(variable, start));
            let live_out = problem.successors(block).iter().flat_map(|&next| &lives.live_in[next as usize]);
            live_out.for_each(|&variable| cover(variable, last));
            let mut run_start = start;
            for (position, instruction) in (start..).zip(instructions) {
                run_start = if problem.is_joined(instruction) { run_start } else { position };
                for touch in &lives.touches[instruction] {
                    cover(touch.id, run_start);
                    cover(touch.id, position);
                }
            }
        }
        let mut owners: Vec<usize> = (0..spans.len()).filter(|&owner| spans[owner].0 != NONE).collect();
        owners.sort_by_key(|&owner| spans[owner].0);
        let (mut slots, mut slot_of) = (Vec::new(), vec![NONE; spans.len()]);
        let mut taken_until: BTreeMap<Slot, BinaryHeap<Reverse<(u32, u32)>>> = BTreeMap::new();
        for owner in owners {
            let (first, (start, end)) = (&self.variables[owner], spans[owner]);
            let members = &self.variables[owner..owner + usize::from(first.count)];
            let size = members.iter().map(|member| member.size).fold(first.size, Ord::max);
            let slot = Slot { class: first.class, size, count: first.count };
            let taken = taken_until.entry(slot).or_default();
            slot_of[owner] = match taken.peek() {
                Some(&Reverse((until, index))) if until < start => {
                    taken.pop();
                    index
                }
                _ => {
                    slots.push(slot);
                    slots.len() as u32 - 1
                }
            };
            taken.push(Reverse((end, slot_of[owner])));
        }
        (slots, slot_of)
    }
}

/// Whether `next` does for the following register what `run` does for its own.
fn continues(run: &Edit, next: &Edit) -> bool {
    let follows = |first: u8, next: u8| first.checked_add(run.count) == Some(next);
    run.size == next.size
        && match (run.action, next.action) {
            (Action::Move { from, to }, Action::Move { from: next_from, to: next_to }) => {
                follows(from, next_from) && follows(to, next_to) && from.abs_diff(to) > run.count
            }
            (Action::Spill { from: first, .. }, Action::Spill { from: next, .. })
            | (Action::Reload { to: first, .. }, Action::Reload { to: next, .. }) => follows(first, next),
            _ => false,
        }
}
