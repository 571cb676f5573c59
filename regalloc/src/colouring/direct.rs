//! The end of a colouring that needs no repair, as that of most short functions: each variable stays in its colour.

use super::graph::Graph;
use super::variables::Variable;
use crate::draft::Draft;
use crate::lives::{Lives, Touch};
use crate::{Access, Action, Allocator, Allowed, Edit, InstructionKind, Location};

impl Graph<'_> {
    /// The allocation, if the colours meet every constraint. Only single registers are tried.
    pub fn without_repair(&self, lives: &Lives) -> Option<Draft> {
        let is_at_home = |(variable, &root): (&Variable, &u32)| {
            let Variable { colour, limits, .. } = self.variables[root as usize];
            !variable.is_group
                && self.machine[variable.class].is_alone
                && colour.is_some_and(|colour| !self.limits[limits as usize].destroyed.contains(colour))
        };
        if !lives.undefined.is_empty() || !self.variables.iter().zip(&self.parents).all(is_at_home) {
            return None;
        }
        let (problem, mut edits) = (self.problem, Vec::new());
        let mut locations = vec![Location::None; problem.totals().0];
        let colour = |touch: &Touch| self.variables[self.parents[touch.id as usize] as usize].colour;
        for instruction in lives.flow.order().iter().flat_map(|&block| problem.instructions(block as usize)) {
            let touches = &lives.touches[instruction];
            let mut edit = |touch: &Touch, action| {
                let Variable { class, size, .. } = self.variables[touch.id as usize];
                edits.push((instruction as u32, Edit { class, size, count: 1, action }));
            };
            match (problem.kind(instruction), touches) {
                (InstructionKind::Constant, [to]) if to.lives_on => {
                    edit(to, Action::Materialise { instruction: instruction as u32, to: colour(to)? });
                }
                (InstructionKind::Copy, [to, from]) if to.lives_on && colour(to) != colour(from) => {
                    edit(from, Action::Move { from: colour(from)?, to: colour(to)? });
                }
                (InstructionKind::Plain, _) => {
                    let (operands, own) = (problem.operands(instruction), problem.operand_range(instruction));
                    for ((operand, touch), location) in operands.iter().zip(touches).zip(&mut locations[own]) {
                        let register = colour(touch)?;
                        // The graph has no edge from a variable to itself, which an early result that is an input needs.
                        let is_input = |other: &Touch| other.reads && other.id == touch.id;
                        if operand.apart_from != 0
                            || operand.access == Access::EarlyWrite && touches.iter().any(is_input)
                            || operand.allowed != Allowed::ANY && !problem.registers(operand.allowed).contains(register)
                            || operand.tied_to.is_some()
                        {
                            return None;
                        }
                        *location = Location::Register(register);
                    }
                }
                _ => {}
            }
        }
        let (allocator, edge_edits, slots, spills) = (Allocator::Colouring, Vec::new(), Vec::new(), Vec::new());
        Some(Draft { allocator, locations, edits, edge_edits, slots, spills })
    }
}
