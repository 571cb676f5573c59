//! The scan backwards, which finds what can be known of each value within its blocks.
//!
//! A position is an instruction's number in the order of the walk. A mention is an operand, be it a use or a def.

use super::MAX_CLASSES;
use crate::containers::{Id, IdVec, PackedOption};
use crate::liveness::{ControlFlow, Rank};
use crate::problem::{Function, InstId, Instruction, InstructionKind, Operand, OperandId, ValueId};

/// Beyond every position.
pub(super) const NEVER: u32 = u32::MAX >> Mention::FATE_BITS;
/// Stands for no register.
pub(super) const NOWHERE: u8 = u8::MAX;

/// What becomes of a value's contents after a mention.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Dead,
    Live,
    /// The block does not mention it again.
    AsAtBlockEnd,
}

/// The position of the next mention of the same value, and the [`Fate`].
#[derive(Clone, Copy, Default)]
pub(super) struct Mention(u32);

impl Mention {
    const FATE_BITS: u32 = 2;

    #[inline]
    pub fn next(self) -> u32 {
        self.0 >> Self::FATE_BITS
    }

    #[inline]
    pub fn fate(self) -> Fate {
        match self.0 % (1 << Self::FATE_BITS) {
            0 => Fate::Dead,
            1 => Fate::Live,
            _ => Fate::AsAtBlockEnd,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ValueInfo {
    /// The position of its next mention, as seen from where the scan or the walk is.
    pub next: u32,
    /// The positions between which it may be live.
    pub first: u32,
    pub last: u32,
    /// Its number among the values that several blocks mention.
    pub global: PackedOption<GlobalId>,
    /// The one block that has defined and used it so far. Its event waits until another block has one.
    first_block: PackedOption<Rank>,
    pub last_def: PackedOption<InstId>,
    /// A value that it is copied to.
    pub partner: PackedOption<ValueId>,
    pub class: u8,
    pub register: u8,
    /// That of a fixed operand, or where it has been before.
    pub preferred: u8,
    /// Where `last_def` has put it, once the walk is past that, if a store there would serve all later uses.
    pub def_register: u8,
    pub def_depth: u8,
    /// Whether the next mention reads it. Only the scan keeps this up.
    is_needed: bool,
    is_defined_in_block: bool,
    pub has_defs_in_several_blocks: bool,
    /// Whether its only def is a constant.
    pub is_constant: bool,
    /// Whether it can be loaded wherever it is live from now on.
    pub is_always_stored: bool,
    pub crosses_call: bool,
    /// Whether it counts as live all the way from `first` to `last`.
    pub is_long: bool,
    pub has_slot: bool,
}

crate::containers::id_types! {
    /// The number of a value among those that several blocks mention, or that one reads before it defines them.
    pub(super) struct GlobalId;
}

/// What a block does to a value, as far as other blocks can tell.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub value: ValueId,
    pub rank: Rank,
    /// Whether it reads the value before it defines it.
    pub is_exposed: bool,
    pub defines: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockSpan {
    pub start: u32,
    pub end: u32,
    /// The position of the first call from `start` on, in this block or a later one.
    pub next_call: u32,
}

#[derive(Default)]
pub(super) struct Scan {
    pub values: IdVec<ValueId, ValueInfo>,
    pub mentions: IdVec<OperandId, Mention>,
    pub spans: IdVec<Rank, BlockSpan>,
    pub globals: IdVec<GlobalId, ValueId>,
    pub events: Vec<Event>,
    /// The values whose last mention in a block has a call after it.
    pub before_calls: Vec<(ValueId, Rank)>,
    /// By class, the registers that some call destroys whole. Any instruction with clobbers counts as a call.
    pub volatile: [u64; MAX_CLASSES],
    /// The values that the current block has mentioned.
    touched: Vec<ValueId>,
}

/// Where the scan is.
#[derive(Clone, Copy)]
struct Cursor {
    rank: Rank,
    position: u32,
    block_end: u32,
    next_call: u32,
}

impl Scan {
    /// `None` if an instruction writes a value twice.
    pub fn run(&mut self, function: Function, flow: &ControlFlow) -> Option<()> {
        self.reset(function, flow)?;
        let mut next_call = NEVER;
        for block in flow.blocks().rev() {
            let rank = flow.rank(block);
            let block_end = self.spans[rank].end;
            let mut at = Cursor { rank, position: block_end, block_end, next_call };
            for instruction in function.instructions(block).iter().rev() {
                at.position -= 1;
                self.instruction(function, instruction, &mut at)?;
            }
            (next_call, self.spans[rank].next_call) = (at.next_call, at.next_call);
            for value in self.touched.drain(..) {
                let info = &mut self.values[value];
                let (is_exposed, defines) = (info.is_needed, std::mem::take(&mut info.is_defined_in_block));
                info.first = info.next;
                info.crosses_call |= is_exposed && next_call < info.next;
                if info.global.is_none() {
                    if !is_exposed && info.first_block.is_none() {
                        info.first_block = PackedOption::some(rank);
                        continue;
                    }
                    info.global = PackedOption::some(self.globals.push(value));
                    if let Some(rank) = info.first_block.get() {
                        self.events.push(Event { value, rank, is_exposed: false, defines: true });
                    }
                }
                self.events.push(Event { value, rank, is_exposed, defines });
            }
        }
        Some(())
    }

    fn reset(&mut self, function: Function, flow: &ControlFlow) -> Option<()> {
        if function.instruction_count() >= NEVER as usize {
            return None;
        }
        self.values.refill(function.values().iter().map(|value| ValueInfo {
            next: NEVER,
            first: NEVER,
            last: 0,
            global: PackedOption::NONE,
            first_block: PackedOption::NONE,
            last_def: PackedOption::NONE,
            partner: PackedOption::NONE,
            class: value.class.0,
            register: NOWHERE,
            preferred: NOWHERE,
            def_register: NOWHERE,
            def_depth: 0,
            is_needed: false,
            is_defined_in_block: false,
            has_defs_in_several_blocks: false,
            is_constant: false,
            is_always_stored: false,
            crosses_call: false,
            is_long: false,
            has_slot: false,
        }));
        self.mentions.refill(std::iter::repeat_n(Mention::default(), function.operand_count()));
        let mut end = 0;
        self.spans.refill(flow.blocks().map(|block| {
            let start = end;
            end += function.instructions(block).len() as u32;
            BlockSpan { start, end, next_call: NEVER }
        }));
        self.globals.refill([]);
        self.events.clear();
        self.before_calls.clear();
        self.touched.clear();
        self.volatile = [0; _];
        Some(())
    }

    #[inline]
    fn instruction(&mut self, function: Function, instruction: InstId, at: &mut Cursor) -> Option<()> {
        let Instruction { operands, first, kind, has_clobbers, .. } = function.instruction(instruction);
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.access.writes()) {
            if self.values[operand.part.value].next == at.position {
                return None;
            }
            let info = self.mention(first.plus(index), operand, *at);
            info.is_constant = kind == InstructionKind::Constant && info.last_def.is_none();
            info.has_defs_in_several_blocks |= info.last_def.is_some() && !info.is_defined_in_block;
            info.is_defined_in_block = true;
            if info.last_def.is_none() {
                info.last_def = PackedOption::some(instruction);
            }
        }
        if has_clobbers {
            at.next_call = at.position;
            for clobber in function.clobbers(instruction).iter().filter(|clobber| clobber.surviving_bytes == 0) {
                self.volatile[clobber.class.index()] |= clobber.registers.first_word();
            }
        }
        for (index, operand) in operands.iter().enumerate().rev().filter(|(_, operand)| !operand.access.writes()) {
            self.mention(first.plus(index), operand, *at);
        }
        if let (InstructionKind::Copy, [to, from]) = (kind, operands) {
            let preferred = self.values[to.part.value].preferred;
            let from = &mut self.values[from.part.value];
            from.partner = PackedOption::some(to.part.value);
            from.preferred = if from.preferred == NOWHERE { preferred } else { from.preferred };
        }
        Some(())
    }

    #[inline(always)]
    fn mention(&mut self, id: OperandId, operand: &Operand, at: Cursor) -> &mut ValueInfo {
        let info = &mut self.values[operand.part.value];
        let fate = if info.next < at.block_end {
            info.crosses_call |= info.is_needed && at.next_call < info.next;
            if info.is_needed { Fate::Live } else { Fate::Dead }
        } else {
            self.touched.push(operand.part.value);
            if at.next_call < at.block_end {
                self.before_calls.push((operand.part.value, at.rank));
            }
            info.last = info.last.max(at.position);
            Fate::AsAtBlockEnd
        };
        self.mentions[id] = Mention(info.next << Mention::FATE_BITS | fate as u32);
        (info.next, info.is_needed) = (at.position, operand.access.needs_value());
        if let (Some(register), true) = (operand.allowed.as_fixed(), info.is_needed) {
            info.preferred = register;
        }
        info
    }
}
