//! The repair walk. It visits each block once, tracks where each web is, and adds the edits that give each instruction
//! its operands.

mod boundaries;
mod finish;
mod joins;
mod loop_headers;
mod simple;
mod slots;
mod stores;

use self::boundaries::Boundaries;
use super::constraints::Solver;
use super::state::{Cursor, Input, ParallelMove, State};
use crate::allocation::{Draft, Site};
use crate::containers::Id;
use crate::problem::{AllocationError, InstructionKind};

pub(super) fn repair(input: Input) -> Result<Draft, AllocationError> {
    let Input { pools, function, flow, .. } = input;
    let mut state = State::new(input);
    let mut boundaries = Boundaries::new(input);
    let mut solver = Solver::new(input);
    let mut moves = ParallelMove::new(pools);
    for block in flow.blocks() {
        let position = state.lookahead.block_positions(block).start;
        state.cursor = Cursor { instruction: function.instructions(block).start, position };
        boundaries.enter(&mut state, &mut moves, block);
        for run in function.runs(block) {
            state.cursor.instruction = run.start;
            state.log.site = Site::Before(run.start);
            if !state.places.in_reserved_registers.is_empty() {
                simple::leave_reserved_registers(&mut state);
            }
            match function.kind(run.start) {
                InstructionKind::Copy => simple::copy(&mut state)?,
                InstructionKind::Constant => simple::constant(&mut state)?,
                InstructionKind::Plain if run.len() == 1 && simple::try_without_edits(&mut state) => {}
                InstructionKind::Plain => solver.solve(&mut state, &mut moves, run)?,
            }
            state.cursor.position = state.cursor.position.plus(run.len());
        }
        state.cursor.instruction = function.terminator(block);
        boundaries.leave(&mut state, &mut moves, block);
    }
    Ok(finish::finish(state))
}
