//! The state of the repair walk: where each web is, where it should be, and the edits so far.

mod costs;
mod log;
mod lookahead;
mod parallel_move;
mod places;
mod preferences;

pub(super) use costs::{FAR, MIN_EVICTION_COST, MOVE_COST};
pub(super) use log::{Definition, Log, SlotOperand, Step, WebEdit};
pub(super) use lookahead::{Lookahead, LoopId, LoopSummary, Position};
pub(super) use parallel_move::{ParallelMove, Transfer};
pub(super) use places::{Place, Places};
pub(super) use preferences::Preferences;

use super::graph::{PenaltyTable, Web, WebId};
use crate::allocation::SpillReason;
use crate::containers::{IdVec, PackedOption};
use crate::liveness::{ControlFlow, LiveSets};
use crate::problem::{AllocationError, AllocationErrorKind, Function, InstId, InstructionKind, Pool, Pools};

/// The code and its colouring. The walk changes none of it.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub pools: &'a Pools,
    pub function: Function<'a>,
    pub flow: &'a ControlFlow,
    pub live: &'a LiveSets<WebId>,
    pub webs: &'a IdVec<WebId, Web>,
    pub penalties: &'a PenaltyTable,
}

impl<'a> Input<'a> {
    #[inline]
    pub fn pool(&self, web: WebId) -> &'a Pool {
        &self.pools[self.webs[web].class]
    }

    /// The error for an instruction that finds no register for `web`.
    pub fn unsatisfiable(&self, instruction: InstId, web: WebId) -> AllocationError {
        AllocationError::at(instruction, AllocationErrorKind::Unsatisfiable(self.pool(web).name))
    }
}

/// The instruction that the walk has come to.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub instruction: InstId,
    pub position: Position,
}

pub(super) struct State<'a> {
    pub input: Input<'a>,
    pub lookahead: Lookahead<'a>,
    /// For each web that can be rematerialised, its constant instruction.
    pub constants: IdVec<WebId, PackedOption<InstId>>,
    pub cursor: Cursor,
    pub places: Places<'a>,
    pub preferences: Preferences,
    pub log: Log,
}

impl<'a> State<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self {
            input,
            lookahead: Lookahead::new(input),
            constants: find_constants(input),
            cursor: Cursor::default(),
            places: Places::new(input),
            preferences: Preferences::new(input),
            log: Log::new(input),
        }
    }

    #[inline]
    pub fn is_constant(&self, web: WebId) -> bool {
        self.constants[web].is_some()
    }

    /// Puts new contents of a web in a register. A store of them could go right after the instruction `after`.
    #[inline]
    pub fn define(&mut self, web: WebId, register: u8, after: InstId) {
        self.places.occupy(web, register);
        self.places.set_stored(web, false);
        self.log.definitions.push(Definition { web, register, after });
    }

    /// Records why a web leaves its register here, if this is the first time that it does.
    pub fn note_spill(&mut self, web: WebId, reason: SpillReason) {
        self.log.note_spill(web, self.cursor.instruction, reason);
    }

    /// Brings a web's slot up to date. The web stays in its register.
    pub fn store(&mut self, web: WebId, reason: SpillReason) {
        self.note_spill(web, reason);
        if let Place { register: Some(from), is_stored: false } = self.places.get(web) {
            self.log.emit(web, Step::Store { from });
            self.places.set_stored(web, true);
        }
    }
}

/// Finds the webs whose only def is a constant instruction. A pinned web does not count, as it must stay in its
/// register, nor does one with an operand that accepts a slot, as that needs a real slot.
fn find_constants(input: Input) -> IdVec<WebId, PackedOption<InstId>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Defs {
        NoneYet,
        OneConstant(InstId),
        Other,
    }
    let Input { function, flow, live, webs, .. } = input;
    let mut defs = IdVec::filled(webs.len(), Defs::NoneYet);
    for instruction in flow.instructions(function) {
        let use_defs = &live.use_defs[instruction];
        match function.kind(instruction) {
            InstructionKind::Constant => {
                let defs = &mut defs[use_defs[0].id];
                *defs = if *defs == Defs::NoneYet { Defs::OneConstant(instruction) } else { Defs::Other };
            }
            InstructionKind::Copy => {
                for (destination, source) in live.copied_members(instruction) {
                    let is_coalesced = source.id == destination.id && source.is_use;
                    if !is_coalesced {
                        defs[destination.id] = Defs::Other;
                    }
                }
            }
            InstructionKind::Plain => {
                for (operand, members) in live.operands(function, instruction) {
                    if operand.accepts_slot || members[0].is_def {
                        members.iter().for_each(|member| defs[member.id] = Defs::Other);
                    }
                }
            }
        }
    }
    let constant = |(defs, web): (Defs, &Web)| match defs {
        Defs::OneConstant(instruction) if !web.is_pinned => PackedOption::some(instruction),
        _ => PackedOption::NONE,
    };
    defs.into_vec().into_iter().zip(webs.iter()).map(constant).collect()
}
