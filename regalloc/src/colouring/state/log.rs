//! What the walk has decided so far. Spill slots do not exist yet, so the edits name webs.

use super::Input;
use crate::allocation::{Location, Site, SpillReason};
use crate::colouring::graph::WebId;
use crate::containers::IdVec;
use crate::problem::{InstId, OperandId};

/// What an edit does to a web.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Move {
        from: u8,
        to: u8,
    },
    Store {
        from: u8,
    },
    /// A reload, or a rematerialisation if the web is a constant.
    Load {
        to: u8,
    },
    /// A constant instruction in its own place, for a web that cannot be rematerialised.
    Materialise {
        instruction: InstId,
        to: u8,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WebEdit {
    pub site: Site,
    pub web: WebId,
    pub step: Step,
}

impl WebEdit {
    pub fn is_store(&self) -> bool {
        matches!(self.step, Step::Store { .. })
    }
}

/// A def that is used later.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    pub web: WebId,
    pub register: u8,
    /// The last instruction of its run. A store of it can come no sooner than after that.
    pub after: InstId,
}

/// An operand that is read from its web's slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotOperand {
    pub operand: OperandId,
    pub web: WebId,
}

/// Where and why a web first had to leave its register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FirstSpill {
    pub instruction: InstId,
    pub reason: SpillReason,
}

pub(crate) struct Log {
    /// Where [`emit`](Self::emit) puts edits.
    pub site: Site,
    pub edits: Vec<WebEdit>,
    /// The locations of the operands that are in registers.
    pub locations: IdVec<OperandId, Location>,
    pub slot_operands: Vec<SlotOperand>,
    pub definitions: Vec<Definition>,
    pub first_spills: IdVec<WebId, Option<FirstSpill>>,
}

impl Log {
    pub(super) fn new(input: Input) -> Self {
        Self {
            site: Site::Before(InstId::default()),
            edits: Vec::new(),
            locations: IdVec::filled(input.function.operand_count(), Location::None),
            slot_operands: Vec::new(),
            definitions: Vec::with_capacity(input.function.instruction_count()),
            first_spills: IdVec::filled(input.webs.len(), None),
        }
    }

    #[inline]
    pub fn emit(&mut self, web: WebId, step: Step) {
        self.edits.push(WebEdit { site: self.site, web, step });
    }

    pub(super) fn note_spill(&mut self, web: WebId, instruction: InstId, reason: SpillReason) {
        self.first_spills[web].get_or_insert(FirstSpill { instruction, reason });
    }
}
