//! Maps the problem's register classes to regalloc2's three.

use regalloc2::{MachineEnv, PReg, PRegSet, RegClass, VReg};

use super::ssa::Name;
use crate::containers::Id;
use crate::problem::{Allowed, ClassId, Function, Operand, Pools, RegisterFile, Registers, Size};

/// The names say nothing to regalloc2, so any class of ours can be any of these.
const REG_CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];

/// A pool is narrowed only if it keeps this many registers, and this share of them. With fewer, the spills would
/// outweigh what narrowing saves.
const MIN_NARROWED_REGISTERS: usize = 7;
const MIN_NARROWED_PERCENT: usize = 40;

pub(super) struct UsedClass {
    pub id: ClassId,
    /// The registers that regalloc2 may use. Any others are reserved as far as it is concerned.
    pub pool: Registers,
    /// The size of its largest value. Every move is that wide, as regalloc2 does not say which value one carries.
    pub size: Size,
}

pub(super) struct Classes {
    /// The classes that have values, parallel to [`REG_CLASSES`].
    pub used: Vec<UsedClass>,
}

/// regalloc2 can limit an operand to the registers below a power of two. This is the greatest such limit below which
/// the pool has only allowed registers, provided that it has any there.
pub(super) fn widest_limit(pool: Registers, allowed: Registers) -> Option<usize> {
    let first_disallowed = (pool & !allowed).iter().next().map_or(PReg::MAX + 1, usize::from);
    let limit = 1 << first_disallowed.checked_ilog2()?;
    pool.iter().next().is_some_and(|first| usize::from(first) < limit).then_some(limit)
}

/// Whether an operand's register holds both an input and a result.
pub(super) fn is_two_address(operands: &[Operand], position: usize) -> bool {
    let own = &operands[position];
    own.access.writes() && own.access.needs_value()
        || own.tied_to.is_some()
        || operands.iter().any(|other| other.tie() == Some(position))
}

impl Classes {
    /// The error tells what regalloc2 cannot take.
    pub fn new(pools: &Pools, function: Function) -> Result<Self, &'static str> {
        let mut used: Vec<UsedClass> = Vec::new();
        for value in function.values() {
            let pool = &pools[value.class];
            if value.is_group() {
                return Err("it has a group of registers");
            } else if value.is_pinned {
                return Err("it has a pinned value");
            } else if pool.has_aliases {
                return Err("it has registers that alias");
            }
            match used.iter_mut().find(|class| class.id == value.class) {
                Some(class) => class.size = class.size.max(value.size),
                // regalloc2 uses the number `PReg::MAX` to mean no register.
                None if pool.order.is_empty() || pool.order.iter().any(|&number| usize::from(number) >= PReg::MAX) => {
                    return Err("it has a class with no registers, or more than 63");
                }
                None => used.push(UsedClass { id: value.class, pool: pool.registers, size: value.size }),
            }
        }
        if used.len() > REG_CLASSES.len() {
            return Err("it has more than three classes");
        }
        let mut classes = Self { used };
        function.all_instructions().for_each(|at| classes.narrow_pools(pools, function, function.operands(at)));
        Ok(classes)
    }

    /// Drops from the pools the registers that an operand disallows in a way that regalloc2 cannot express. To do
    /// without a few registers everywhere is cheaper than to precolour each instruction that has such an operand.
    fn narrow_pools(&mut self, pools: &Pools, function: Function, operands: &[Operand]) {
        for (position, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.allowed != Allowed::ANY) {
            let index = self.index(function.value_of(operand).class);
            let class = &mut self.used[index];
            let narrowed = class.pool & function.registers(operand.allowed);
            let enough = MIN_NARROWED_REGISTERS.max(pools[class.id].order.len() * MIN_NARROWED_PERCENT / 100);
            let is_limit = widest_limit(class.pool, narrowed)
                .is_some_and(|limit| narrowed.iter().all(|number| usize::from(number) < limit));
            if narrowed.len() >= enough && (!is_limit || is_two_address(operands, position)) {
                class.pool = narrowed;
            }
        }
    }

    fn index(&self, id: ClassId) -> usize {
        self.used.iter().position(|class| class.id == id).expect("each value's class is listed")
    }

    pub fn get(&self, id: ClassId) -> &UsedClass {
        &self.used[self.index(id)]
    }

    /// Our class for one of regalloc2's.
    pub fn id_of(&self, class: RegClass) -> ClassId {
        self.used[class as usize].id
    }

    pub fn vreg(&self, id: ClassId, name: Name) -> VReg {
        VReg::new(name.index(), REG_CLASSES[self.index(id)])
    }

    pub fn preg(&self, id: ClassId, number: u8) -> PReg {
        PReg::new(number.into(), REG_CLASSES[self.index(id)])
    }

    /// regalloc2 has no allocation order, only two tiers. The callee-saved registers are the second.
    pub fn environment(&self, file: &RegisterFile) -> MachineEnv {
        let mut environment = MachineEnv {
            preferred_regs_by_class: REG_CLASSES.map(|_| PRegSet::empty()),
            non_preferred_regs_by_class: REG_CLASSES.map(|_| PRegSet::empty()),
            scratch_by_class: REG_CLASSES.map(|_| None),
            fixed_stack_slots: Vec::new(),
        };
        for (index, class) in self.used.iter().enumerate() {
            let saved = class.pool & file.class(class.id).callee_saved;
            let set = |registers: Registers| registers.iter().map(|number| self.preg(class.id, number)).collect();
            environment.preferred_regs_by_class[index] = set(class.pool & !saved);
            environment.non_preferred_regs_by_class[index] = set(saved);
        }
        environment
    }
}
