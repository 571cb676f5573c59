//! Our classes and constraints in regalloc2's terms.
//!
//! regalloc2 knows fixed registers, one reused input, early results, and limits that are powers of two. An instruction
//! that needs more, or that needs nearly the whole pool, gets all its registers fixed beforehand.

use std::ops::Range;

use regalloc2::{OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, RegClass, VReg};

use super::{Function, Site};
use crate::lists::NONE;
use crate::lives::Lives;
use crate::machine::Machine;
use crate::{
    Access, AllocationError, Allowed, ClassId, InstructionKind, Location, Operand, Part, Problem, Registers, Settings,
    Size, ValueId, colouring,
};

/// A pool is not narrowed to fewer registers than this.
const SMALLEST_NARROWED_POOL: usize = 7;

/// What to do with the place that regalloc2 finds for one of its operands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    /// It is that of our operand with this number.
    Operand(usize),
    /// Bring the input from there into a register that regalloc2 does not have.
    Into(u8),
    /// Bring the result there from such a register.
    OutOf(u8),
    Constant(u32),
}

pub(super) struct UsedClass {
    pub id: ClassId,
    pub pool: Registers,
    /// That of its largest value. regalloc2's moves do not say which value they carry.
    pub size: Size,
}

pub(super) struct Classes {
    /// At most three, in the order of regalloc2's.
    pub used: Vec<UsedClass>,
}

/// The widest limit within which a pool has only allowed registers, if it has any there.
fn limit(pool: Registers, allowed: Registers) -> Option<usize> {
    let first_excluded = (pool & !allowed).iter().next().map_or(64, usize::from);
    let limit = 1 << first_excluded.checked_ilog2()?;
    pool.iter().next().is_some_and(|first| usize::from(first) < limit).then_some(limit)
}

/// Whether an operand's register is that of an input and of a result.
fn is_two_address(operands: &[Operand], position: usize) -> bool {
    let own = &operands[position];
    own.access.writes() && own.access.needs_value()
        || own.tied_to.is_some()
        || operands.iter().any(|other| other.tied_to.is_some_and(|tie| usize::from(tie) == position))
}

impl Classes {
    pub fn new(machine: &Machine, problem: &Problem) -> Result<Self, &'static str> {
        let mut used: Vec<UsedClass> = Vec::new();
        for value in problem.values() {
            let pool = &machine[value.class];
            if value.is_group() {
                return Err("it has a group of registers");
            } else if value.is_pinned {
                return Err("it has a pinned value");
            } else if !pool.is_alone {
                return Err("it has registers that alias");
            }
            match used.iter_mut().find(|class| class.id == value.class) {
                Some(class) => class.size = class.size.max(value.size),
                // The last number of a class is regalloc2's mark for no register.
                None if pool.order.is_empty() || pool.order.iter().any(|&number| usize::from(number) >= PReg::MAX) => {
                    return Err("it has a class with no registers, or more than 63");
                }
                None => used.push(UsedClass { id: value.class, pool: pool.registers, size: value.size }),
            }
        }
        if used.len() > 3 {
            return Err("it has more than three classes");
        }
        // To do without a few registers everywhere is cheaper than to fix those of every instruction that cannot use them.
        for operands in (0..problem.instruction_count()).map(|instruction| problem.operands(instruction)) {
            for (position, operand) in
                operands.iter().enumerate().filter(|(_, operand)| operand.allowed != Allowed::ANY)
            {
                let id = problem.value(operand.part.value).class;
                let Some(class) = used.iter_mut().find(|class| class.id == id) else { continue };
                let narrowed = class.pool & problem.registers(operand.allowed);
                let is_large = narrowed.len() >= SMALLEST_NARROWED_POOL.max(machine[id].order.len() * 2 / 5);
                let is_limit = limit(class.pool, narrowed)
                    .is_some_and(|limit| narrowed.iter().all(|number| usize::from(number) < limit));
                if is_large && (!is_limit || is_two_address(operands, position)) {
                    class.pool = narrowed;
                }
            }
        }
        Ok(Self { used })
    }

    fn index(&self, id: ClassId) -> usize {
        self.used.iter().position(|class| class.id == id).expect("each value's class is listed")
    }

    pub fn get(&self, id: ClassId) -> &UsedClass {
        &self.used[self.index(id)]
    }

    fn kind(&self, id: ClassId) -> RegClass {
        [RegClass::Int, RegClass::Float, RegClass::Vector][self.index(id)]
    }

    pub fn name(&self, id: ClassId, number: u32) -> VReg {
        VReg::new(number as usize, self.kind(id))
    }

    pub fn register(&self, id: ClassId, number: u8) -> PReg {
        PReg::new(number.into(), self.kind(id))
    }
}

impl Function<'_> {
    fn class_of(&self, operand: &Operand) -> ClassId {
        self.problem.value(operand.part.value).class
    }

    /// Adds an operand to the open instruction.
    fn add(
        &mut self,
        name: VReg,
        constraint: OperandConstraint,
        kind: (OperandKind, OperandPos),
        binding: Option<Binding>,
    ) {
        let (inst, position) = (self.sites.len(), self.operands.open().len());
        self.bindings.extend(binding.map(|binding| (inst as u32, position as u32, binding)));
        self.operands.items.push(regalloc2::Operand::new(name, constraint, kind.0, kind.1));
    }

    /// Adds an input or a result that is in a given register, be that regalloc2's or not.
    fn add_fixed(&mut self, class: ClassId, name: u32, register: u8, kind: (OperandKind, OperandPos)) {
        let name = self.classes.name(class, name);
        if self.classes.get(class).pool.contains(register) {
            let operand = regalloc2::Operand::new(
                name,
                OperandConstraint::FixedReg(self.classes.register(class, register)),
                kind.0,
                kind.1,
            );
            if !self.operands.open().contains(&operand) {
                self.operands.items.push(operand);
            }
        } else if kind.0 == OperandKind::Use {
            self.add(name, OperandConstraint::Any, kind, Some(Binding::Into(register)));
        } else {
            self.add(
                name,
                OperandConstraint::Any,
                (OperandKind::Def, OperandPos::Late),
                Some(Binding::OutOf(register)),
            );
        }
    }

    fn clobbered(&self, run: Range<usize>) -> PRegSet {
        let mut set = PRegSet::empty();
        for clobbers in
            run.map(|instruction| self.problem.clobbers(instruction)).filter(|clobbers| !clobbers.is_empty())
        {
            for class in &self.classes.used {
                let destroyed = self.machine.destroyed(clobbers, class.id, class.size) & class.pool;
                destroyed.iter().for_each(|number| set.add(self.classes.register(class.id, number)));
            }
        }
        set
    }

    /// Ends an instruction. regalloc2 forbids a clobber of a result's register.
    fn close_with(&mut self, instruction: usize, mut clobbers: PRegSet) {
        for operand in self.operands.open().iter().filter(|operand| operand.kind() == OperandKind::Def) {
            if let OperandConstraint::FixedReg(register) = operand.constraint() {
                clobbers.remove(register);
            }
        }
        self.close(Site::Before(instruction as u32), clobbers);
    }

    pub(super) fn translate_run(&mut self, run: Range<usize>) -> Result<(), AllocationError> {
        let (instruction, operands) = (run.start, self.problem.operands(run.start));
        if self.problem.kind(instruction) == InstructionKind::Constant {
            let name = self.ssa.operands[self.problem.operand_range(instruction).start][1];
            let (name, binding) =
                (self.classes.name(self.class_of(&operands[0]), name), Binding::Constant(instruction as u32));
            self.add(name, OperandConstraint::Reg, (OperandKind::Def, OperandPos::Late), Some(binding));
            self.close_with(instruction, PRegSet::empty());
        } else if run.len() == 1 && self.is_expressible(instruction) {
            self.translate_freely(instruction);
        } else {
            self.translate_fixed(run)?;
        }
        Ok(())
    }

    /// The register that an operand is fixed to, by itself or through a tie.
    fn fixed(operands: &[Operand], position: usize) -> Option<u8> {
        let is_partner = |&(index, other): &(usize, &Operand)| {
            index == position
                || other.tied_to.map(usize::from) == Some(position)
                || operands[position].tied_to.map(usize::from) == Some(index)
        };
        operands.iter().enumerate().filter(is_partner).find_map(|(_, other)| other.allowed.as_fixed())
    }

    fn is_expressible(&self, instruction: usize) -> bool {
        let (operands, has_clobbers) =
            (self.problem.operands(instruction), !self.problem.clobbers(instruction).is_empty());
        let names = &self.ssa.operands[self.problem.operand_range(instruction)];
        let (mut reuses, mut has_fixed_result) = (0, false);
        for (position, operand) in operands.iter().enumerate() {
            let (class, fixed) = (self.class_of(operand), Self::fixed(operands, position));
            let (pool, allowed) = (self.classes.get(class).pool, self.problem.registers(operand.allowed));
            let others = operands
                .iter()
                .enumerate()
                .filter(|&(index, other)| index != position && self.class_of(other) == class);
            let is_tie_plain = operand.tied_to.map(usize::from).is_none_or(|source| {
                (operand.access, operands[source].access, operands[source].tied_to)
                    == (Access::Write, Access::Read, None)
                    && others.clone().all(|(_, other)| other.tied_to != operand.tied_to)
            });
            // An early result is apart from everything.
            let is_apart_plain = others.clone().all(|(index, other)| {
                let can_be_early =
                    |own: &Operand| own.access.writes() && !own.access.needs_value() && own.tied_to.is_none();
                index >= 32 || operand.apart_from >> index & 1 == 0 || can_be_early(operand) || can_be_early(other)
            });
            if !is_tie_plain || !is_apart_plain || names[position] == [NONE; 2] {
                return false;
            }
            if let Some(register) = fixed {
                let collides = |(index, other): (usize, &Operand)| {
                    let is_early = |position| Self::is_early(operands, position);
                    Self::fixed(operands, index) == fixed
                        && (operand.access.writes() && other.access.writes()
                            || operand.access.needs_value() && other.access.needs_value()
                            || is_early(index)
                            || is_early(position))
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
                    false => limit(pool, allowed)
                        .map_or(0, |limit| pool.iter().filter(|&number| usize::from(number) < limit).count()),
                };
                reuses += usize::from(is_reuse && operand.access.writes());
                let rivals = others
                    .map(|(_, other)| usize::from(other.access.needs_value()) + usize::from(other.access.writes()));
                if choices <= rivals.sum::<usize>() + usize::from(is_reuse)
                    || has_clobbers && operand.access.writes()
                    || is_reuse && position >= 16
                {
                    return false;
                }
            }
        }
        reuses == 0 || reuses == 1 && !has_fixed_result
    }

    fn is_early(operands: &[Operand], position: usize) -> bool {
        let own = &operands[position];
        let is_avoided = || position < 32 && operands.iter().any(|other| other.apart_from >> position & 1 != 0);
        own.access == Access::EarlyWrite
            || own.access == Access::Write && own.tied_to.is_none() && (own.apart_from != 0 || is_avoided())
    }

    fn translate_freely(&mut self, instruction: usize) {
        let (operands, first) = (self.problem.operands(instruction), self.problem.operand_range(instruction).start);
        // Where the input that a result reuses is among regalloc2's operands.
        let mut reused = None;
        for (side, kind) in [OperandKind::Use, OperandKind::Def].into_iter().enumerate() {
            for (position, operand) in operands.iter().enumerate() {
                let (name, class) = (self.ssa.operands[first + position][side], self.class_of(operand));
                if name == NONE {
                    continue;
                }
                let is_early = kind == OperandKind::Use || Self::is_early(operands, position);
                let kind = (kind, if is_early { OperandPos::Early } else { OperandPos::Late });
                if let Some(register) = Self::fixed(operands, position) {
                    self.locations[first + position] = Location::Register(register);
                    self.add_fixed(class, name, register, kind);
                    continue;
                }
                let (pool, allowed) = (self.classes.get(class).pool, self.problem.registers(operand.allowed));
                let is_reuse = is_two_address(operands, position);
                if is_reuse && side == 0 {
                    reused = Some(self.operands.open().len());
                }
                let constraint = match (reused, limit(pool, allowed)) {
                    (Some(input), _) if is_reuse && side == 1 => OperandConstraint::Reuse(input),
                    _ if operand.accepts_slot => OperandConstraint::Any,
                    (_, Some(limit)) if !(pool & !allowed).is_empty() => OperandConstraint::Limit(limit),
                    _ => OperandConstraint::Reg,
                };
                self.add(self.classes.name(class, name), constraint, kind, Some(Binding::Operand(first + position)));
            }
        }
        self.close_with(instruction, self.clobbered(instruction..instruction + 1));
    }

    /// Registers for all operands of a run, from colouring a function that has nothing else.
    fn choose_registers(&mut self, run: Range<usize>) -> Result<(), AllocationError> {
        let (problem, mut alone) = (self.problem, Problem::new());
        alone.allow_undefined();
        let mut values: Vec<ValueId> =
            run.clone().flat_map(|at| problem.operands(at)).map(|operand| operand.part.value).collect();
        values.sort_unstable();
        values.dedup();
        let renamed = |value: ValueId| ValueId(values.partition_point(|&other| other < value) as u32);
        for &value in &values {
            let own = alone.add_value(*problem.value(value));
            let mut touches = run.clone().flat_map(|at| &self.lives.touches[at]);
            if touches.any(|touch| touch.id == value.0 && touch.reads) {
                alone.push([Operand::write(own)]);
            }
        }
        let first = alone.instruction_count();
        for at in run.clone() {
            let operands: Vec<Operand> = (problem.operands(at).iter())
                .map(|operand| {
                    let part = Part { value: renamed(operand.part.value), ..operand.part };
                    let allowed = if operand.allowed == Allowed::ANY {
                        Allowed::ANY
                    } else {
                        alone.allow(problem.registers(operand.allowed))
                    };
                    Operand { part, allowed, ..*operand }
                })
                .collect();
            alone.push(operands);
            problem.clobbers(at).iter().for_each(|own| alone.clobber(own.class, own.registers, own.surviving_bytes));
            if at != run.start {
                alone.join_to_previous();
            }
        }
        for &value in &values {
            if self.outlives(run.clone(), value) {
                alone.push([Operand::read(renamed(value)).or_slot()]);
            }
        }
        alone.push([]);
        alone.end_block([]);
        let solved =
            Lives::new(&alone).and_then(|lives| colouring::allocate(self.machine, &alone, lives, &Settings::default()));
        let solved = solved.map_err(|error| {
            let offset = error.instruction.map_or(0, |at| at.saturating_sub(first).min(run.len() - 1));
            AllocationError::at(run.start + offset, error.kind)
        })?;
        for (at, own) in run.zip(first..) {
            self.locations[problem.operand_range(at)].copy_from_slice(solved.locations(own));
        }
        Ok(())
    }

    /// Whether what a run leaves in a value is read later.
    fn outlives(&self, run: Range<usize>, value: ValueId) -> bool {
        let touches = run.rev().map(|at| self.lives.touches[at].iter().filter(|touch| touch.id == value.0));
        touches
            .into_iter()
            .find(|own| own.clone().next().is_some())
            .is_some_and(|mut own| own.any(|touch| touch.lives_on))
    }

    /// To regalloc2, such a run reads its inputs, clobbers what it writes on the way, and leaves its results.
    fn translate_fixed(&mut self, run: Range<usize>) -> Result<(), AllocationError> {
        self.choose_registers(run.clone())?;
        let problem = self.problem;
        let all =
            run.clone().flat_map(|at| problem.operand_range(at).zip(problem.operands(at)).map(move |own| (at, own)));
        let mut clobbers = self.clobbered(run.clone());
        for (at, (index, operand)) in all.clone() {
            let ([input, result], class, value) =
                (self.ssa.operands[index], self.class_of(operand), operand.part.value);
            let mut writes = all.clone().filter(|(_, (_, other))| other.part.value == value && other.access.writes());
            let is_from_outside = input != NONE && writes.clone().all(|(written_at, _)| written_at >= at);
            let Location::Register(register) = self.locations[index] else {
                if input == NONE {
                    self.locations[index] = Location::Register(self.machine[class].order[0]);
                } else {
                    let (name, binding) = (self.classes.name(class, input), Some(Binding::Operand(index)));
                    self.add(name, OperandConstraint::Any, (OperandKind::Use, OperandPos::Late), binding);
                }
                continue;
            };
            if is_from_outside {
                self.add_fixed(class, input, register, (OperandKind::Use, OperandPos::Early));
            }
            if result != NONE && writes.all(|(written_at, _)| written_at <= at) && self.outlives(run.clone(), value) {
                self.add_fixed(class, result, register, (OperandKind::Def, OperandPos::Late));
            } else if result != NONE && self.classes.get(class).pool.contains(register) {
                clobbers.add(self.classes.register(class, register));
            }
        }
        self.close_with(run.start, clobbers);
        Ok(())
    }
}
