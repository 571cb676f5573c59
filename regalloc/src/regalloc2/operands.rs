//! Translates operands and their constraints.
//!
//! regalloc2 knows fixed registers, one reused input, early results, and limits that are powers of two. An instruction
//! that needs more than that, or nearly the whole pool, is precoloured: all its registers are fixed beforehand.

use opsmith_core::Access;
use regalloc2::{OperandConstraint, OperandKind, OperandPos, PRegSet};

use super::classes::{is_two_address, widest_limit};
use super::precolour::{is_live_after, precolour};
use super::ssa::{Name, OperandNames};
use super::translate::{Binding, Meaning, Translator};
use crate::allocation::{Location, Site};
use crate::containers::{Id, IdRange};
use crate::problem::{AllocationError, ClassId, InstId, InstructionKind, Operand};

/// How many operands a reuse constraint can choose among. regalloc2 has five bits for the position, and each of our
/// operands may become two of its own.
const MAX_REUSE_POSITIONS: usize = 16;

/// Whether an operand is a use or a def, and on which side of the instruction.
#[derive(Clone, Copy)]
struct Timing {
    kind: OperandKind,
    position: OperandPos,
}

impl Timing {
    const USE: Self = Self { kind: OperandKind::Use, position: OperandPos::Early };
    const LATE_USE: Self = Self { kind: OperandKind::Use, position: OperandPos::Late };
    const DEF: Self = Self { kind: OperandKind::Def, position: OperandPos::Late };
    const EARLY_DEF: Self = Self { kind: OperandKind::Def, position: OperandPos::Early };
}

/// The register that an operand is fixed to, by its own constraint or through a tie.
fn fixed_register(operands: &[Operand], position: usize) -> Option<u8> {
    let shares_register = |&(index, other): &(usize, &Operand)| {
        index == position || other.tie() == Some(position) || operands[position].tie() == Some(index)
    };
    operands.iter().enumerate().filter(shares_register).find_map(|(_, other)| other.allowed.as_fixed())
}

/// Whether an operand becomes an early def. That is also how a result is kept apart from an input.
fn is_early(operands: &[Operand], position: usize) -> bool {
    let own = &operands[position];
    let is_apart = || own.apart_from != 0 || operands.iter().any(|other| other.is_apart_from(position));
    own.access == Access::EarlyWrite || own.access == Access::Write && own.tied_to.is_none() && is_apart()
}

impl Translator<'_> {
    pub fn add_run(&mut self, run: IdRange<InstId>) -> Result<(), AllocationError> {
        let instruction = run.start;
        if self.function.kind(instruction) == InstructionKind::Constant {
            let class = self.class_of(&self.function.operands(instruction)[0]);
            let names = self.ssa.operands[self.function.operand_ids(instruction).start];
            let name = names.defined.get().expect("a constant defines its operand");
            self.add_operand(class, name, OperandConstraint::Reg, Timing::DEF, Meaning::Constant(instruction));
            self.close_run(instruction, PRegSet::empty());
        } else if run.len() == 1 && self.is_expressible(instruction) {
            self.add_expressible(instruction);
        } else {
            self.add_precoloured(run)?;
        }
        Ok(())
    }

    fn class_of(&self, operand: &Operand) -> ClassId {
        self.function.value_of(operand).class
    }

    /// Adds an operand, whose place regalloc2 chooses, to the open instruction.
    fn add_operand(
        &mut self,
        class: ClassId,
        name: Name,
        constraint: OperandConstraint,
        timing: Timing,
        meaning: Meaning,
    ) {
        let (code, vreg) = (&mut self.out.code, self.classes.vreg(class, name));
        let position = code.operands.open().len() as u32;
        self.out.bindings.push(Binding { inst: code.open_instruction(), position, meaning });
        code.operands.items.push(regalloc2::Operand::new(vreg, constraint, timing.kind, timing.position));
    }

    /// Adds an operand in a given register. If regalloc2 does not have that one, a move makes up for it.
    fn add_fixed_operand(&mut self, class: ClassId, name: Name, register: u8, timing: Timing) {
        if self.classes.get(class).pool.contains(register) {
            let constraint = OperandConstraint::FixedReg(self.classes.preg(class, register));
            let operand =
                regalloc2::Operand::new(self.classes.vreg(class, name), constraint, timing.kind, timing.position);
            if !self.out.code.operands.open().contains(&operand) {
                self.out.code.operands.items.push(operand);
            }
        } else if timing.kind == OperandKind::Use {
            self.add_operand(class, name, OperandConstraint::Any, timing, Meaning::MoveInto(register));
        } else {
            self.add_operand(class, name, OperandConstraint::Any, Timing::DEF, Meaning::MoveOutOf(register));
        }
    }

    fn clobbers(&self, run: IdRange<InstId>) -> PRegSet {
        let mut set = PRegSet::empty();
        for clobbers in run.iter().map(|at| self.function.clobbers(at)).filter(|clobbers| !clobbers.is_empty()) {
            for class in &self.classes.used {
                let clobbered = self.pools.clobbered(clobbers, class.id, class.size) & class.pool;
                clobbered.iter().for_each(|number| set.add(self.classes.preg(class.id, number)));
            }
        }
        set
    }

    /// Closes the instruction that stands for a run. regalloc2 forbids a clobber of a result's register.
    fn close_run(&mut self, first: InstId, mut clobbers: PRegSet) {
        for operand in self.out.code.operands.open().iter().filter(|operand| operand.kind() == OperandKind::Def) {
            if let OperandConstraint::FixedReg(register) = operand.constraint() {
                clobbers.remove(register);
            }
        }
        self.close_instruction(Some(Site::Before(first)), clobbers);
    }

    /// Whether regalloc2's constraints can say all that an instruction needs, and leave it enough choice to succeed.
    fn is_expressible(&self, instruction: InstId) -> bool {
        let (operands, has_clobbers) =
            (self.function.operands(instruction), !self.function.clobbers(instruction).is_empty());
        let names = &self.ssa.operands[self.function.operand_ids(instruction)];
        let (mut reuses, mut has_fixed_result) = (0, false);
        for (position, operand) in operands.iter().enumerate() {
            let (class, fixed) = (self.class_of(operand), fixed_register(operands, position));
            let (pool, allowed) = (self.classes.get(class).pool, self.function.registers(operand.allowed));
            let others = operands
                .iter()
                .enumerate()
                .filter(|&(index, other)| index != position && self.class_of(other) == class);
            let tie_is_a_reuse = operand.tie().is_none_or(|source| {
                (operand.access, operands[source].access, operands[source].tied_to)
                    == (Access::Write, Access::Read, None)
                    && others.clone().all(|(_, other)| other.tied_to != operand.tied_to)
            });
            // Two operands can be kept apart if one is a pure result, which can be made early.
            let is_pure_result = |it: &Operand| it.access.writes() && !it.access.needs_value() && it.tied_to.is_none();
            let can_keep_apart = others.clone().all(|(index, other)| {
                !operand.is_apart_from(index) || is_pure_result(operand) || is_pure_result(other)
            });
            let is_undefined_read = names[position].used.is_none() && names[position].defined.is_none();
            if !tie_is_a_reuse || !can_keep_apart || is_undefined_read {
                return false;
            }
            if let Some(register) = fixed {
                let collides = |(index, other): (usize, &Operand)| {
                    fixed_register(operands, index) == fixed
                        && (operand.access.writes() && other.access.writes()
                            || operand.access.needs_value() && other.access.needs_value()
                            || is_early(operands, index)
                            || is_early(operands, position))
                };
                has_fixed_result |= operand.access.writes();
                if !allowed.contains(register) || others.clone().any(collides) {
                    return false;
                }
            } else if !operand.accepts_slot {
                let is_reuse = is_two_address(operands, position);
                let choices = match (pool & !allowed).is_empty() {
                    true => pool.len(),
                    false if is_reuse => 0,
                    false => widest_limit(pool, allowed)
                        .map_or(0, |limit| pool.iter().filter(|&number| usize::from(number) < limit).count()),
                };
                reuses += usize::from(is_reuse && operand.access.writes());
                let rivals = others
                    .map(|(_, other)| usize::from(other.access.needs_value()) + usize::from(other.access.writes()));
                if choices <= rivals.sum::<usize>() + usize::from(is_reuse)
                    || has_clobbers && operand.access.writes()
                    || is_reuse && position >= MAX_REUSE_POSITIONS
                {
                    return false;
                }
            }
        }
        reuses == 0 || reuses == 1 && !has_fixed_result
    }

    /// Adds an instruction with its own constraints: all its uses, then all its defs.
    fn add_expressible(&mut self, instruction: InstId) {
        let (operands, ids) = (self.function.operands(instruction), self.function.operand_ids(instruction));
        // The position among regalloc2's operands of the input that the result reuses.
        let mut reused = None;
        for kind in [OperandKind::Use, OperandKind::Def] {
            for (position, operand) in operands.iter().enumerate() {
                let (id, class) = (ids.start.plus(position), self.class_of(operand));
                let OperandNames { used, defined } = self.ssa.operands[id];
                let Some(name) = if kind == OperandKind::Use { used } else { defined }.get() else { continue };
                let timing = match kind {
                    OperandKind::Use => Timing::USE,
                    OperandKind::Def if is_early(operands, position) => Timing::EARLY_DEF,
                    OperandKind::Def => Timing::DEF,
                };
                if let Some(register) = fixed_register(operands, position) {
                    self.out.locations[id] = Location::Register(register);
                    self.add_fixed_operand(class, name, register, timing);
                    continue;
                }
                let (pool, allowed) = (self.classes.get(class).pool, self.function.registers(operand.allowed));
                let is_reuse = is_two_address(operands, position);
                if is_reuse && kind == OperandKind::Use {
                    reused = Some(self.out.code.operands.open().len());
                }
                let constraint = match (reused, widest_limit(pool, allowed)) {
                    (Some(input), _) if is_reuse && kind == OperandKind::Def => OperandConstraint::Reuse(input),
                    _ if operand.accepts_slot => OperandConstraint::Any,
                    (_, Some(limit)) if !(pool & !allowed).is_empty() => OperandConstraint::Limit(limit),
                    _ => OperandConstraint::Reg,
                };
                self.add_operand(class, name, constraint, timing, Meaning::Operand(id));
            }
        }
        self.close_run(instruction, self.clobbers(IdRange::with_len(instruction, 1)));
    }

    /// Adds a run as one instruction with fixed registers. It uses what the run reads from outside, defines what is
    /// live after the run, and clobbers the other registers that the run writes.
    fn add_precoloured(&mut self, run: IdRange<InstId>) -> Result<(), AllocationError> {
        let (function, sets) = (self.function, &self.liveness.sets);
        precolour(self.pools, function, sets, run, &mut self.out.locations)?;
        let mut clobbers = self.clobbers(run);
        for at in run.iter() {
            for (id, operand) in function.operand_ids(at).iter().zip(function.operands(at)) {
                let (OperandNames { used, defined }, class) = (self.ssa.operands[id], self.class_of(operand));
                let Location::Register(register) = self.out.locations[id] else {
                    // The operand accepts a slot, so regalloc2 may choose. If it is undefined, any register will do.
                    match used.get() {
                        Some(name) => self.add_operand(
                            class,
                            name,
                            OperandConstraint::Any,
                            Timing::LATE_USE,
                            Meaning::Operand(id),
                        ),
                        None => self.out.locations[id] = Location::Register(self.pools[class].order[0]),
                    }
                    continue;
                };
                let value = operand.part.value;
                let is_written_in = |instructions: IdRange<InstId>| {
                    let mut operands = instructions.iter().flat_map(|other| function.operands(other));
                    operands.any(|other| other.part.value == value && other.access.writes())
                };
                if let Some(name) = used.get().filter(|_| !is_written_in(IdRange::new(run.start, at))) {
                    self.add_fixed_operand(class, name, register, Timing::USE);
                }
                let Some(name) = defined.get() else { continue };
                if !is_written_in(IdRange::new(at.plus(1), run.end)) && is_live_after(sets, run, value) {
                    self.add_fixed_operand(class, name, register, Timing::DEF);
                } else if self.classes.get(class).pool.contains(register) {
                    clobbers.add(self.classes.preg(class, register));
                }
            }
        }
        self.close_run(run.start, clobbers);
        Ok(())
    }
}
