//! Static single assignment form, for a problem without groups, in which a cell is a value.
//!
//! Everything live at the start of a block begins as a parameter of it, and those that always get the same argument
//! are then taken out. A copy gives its destination the name of its source.

use crate::lists::{Lists, NONE, find};
use crate::lives::Lives;
use crate::{InstructionKind, Problem};

pub(super) struct Ssa {
    /// How many names there are. The first are the entries of [`Lives::live_in`].
    pub count: usize,
    /// The name that stands for each.
    names: Vec<u32>,
    /// For each operand, the name that it reads and the one that it writes, if any.
    pub operands: Vec<[u32; 2]>,
    /// For each edge, in the order of the blocks, the names of what is live at its end; none for what is unwritten.
    pub exits: Lists<u32>,
}

impl Ssa {
    pub fn new(problem: &Problem, lives: &Lives) -> Self {
        let mut names: Vec<u32> = (0..lives.live_in.items.len() as u32).collect();
        let mut operands = vec![[NONE; 2]; problem.totals().0];
        let mut exits: Lists<u32> = Lists::with_capacity(problem.block_count(), names.len());
        let mut targets = Vec::new();
        let mut last_arrivals = vec![0; problem.block_count()];
        // Each cell's name, and the block in which that is so.
        let mut current = vec![(NONE, NONE); lives.cell_count()];
        for &block in lives.flow.order() {
            for (index, entry) in lives.live_in.range(block as usize).enumerate() {
                if lives.flow.has_one_entry(block as usize) {
                    names[entry] = exits[last_arrivals[block as usize]][index];
                }
                current[lives.live_in.items[entry] as usize] = (names[entry], block);
            }
            let name_in = |current: &[(u32, u32)], cell: u32| match current[cell as usize] {
                (name, place) if place == block => name,
                _ => NONE,
            };
            for instruction in problem.instructions(block as usize) {
                let (touches, own) = (&lives.touches[instruction], &mut operands[problem.operand_range(instruction)]);
                for (touch, own) in touches.iter().zip(own.iter_mut()).filter(|(touch, _)| touch.reads) {
                    own[0] = name_in(&current, touch.id);
                }
                if problem.kind(instruction) == InstructionKind::Copy {
                    current[touches[0].id as usize] = (own[1][0], block);
                    continue;
                }
                for (touch, own) in touches.iter().zip(own).filter(|(touch, _)| touch.writes) {
                    own[1] = names.len() as u32;
                    names.push(own[1]);
                    current[touch.id as usize] = (own[1], block);
                }
            }
            for &next in problem.successors(block as usize) {
                exits.items.extend(lives.live_in[next as usize].iter().map(|&cell| name_in(&current, cell)));
                exits.close();
                last_arrivals[next as usize] = targets.len();
                targets.push(next);
            }
        }
        let arrivals = Lists::group(problem.block_count(), targets.iter().copied().zip(0..));
        let mut ssa = Self { count: names.len(), names, operands, exits };
        while ssa.drop_parameters(lives, &arrivals) {}
        let Self { names, operands, exits, .. } = &mut ssa;
        for name in operands.iter_mut().map(|own| &mut own[0]).chain(&mut exits.items).filter(|name| **name != NONE) {
            *name = find(names, *name);
        }
        ssa
    }

    /// Replaces each parameter that has one argument besides itself by that, and tells whether there was any.
    fn drop_parameters(&mut self, lives: &Lives, arrivals: &Lists<usize>) -> bool {
        let mut has_changed = false;
        for block in lives.flow.order().iter().skip(1).map(|&block| block as usize) {
            for (index, entry) in lives.live_in.range(block).enumerate() {
                if !self.is_parameter(entry) {
                    continue;
                }
                let arguments = arrivals[block].iter().map(|&edge| self.exits[edge][index]);
                let roots = arguments.map(|name| if name == NONE { NONE } else { find(&mut self.names, name) });
                let mut others = roots.filter(|&name| name != entry as u32);
                if let Some(only) = others.next().filter(|&only| only != NONE && others.all(|other| other == only)) {
                    self.names[entry] = only;
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    pub fn is_parameter(&self, entry: usize) -> bool {
        self.names[entry] as usize == entry
    }
}
