//! A register file with its limits applied and its aliasing worked out.

use std::ops::{Index, Range};

use super::{AllocationErrorKind, ClassId, Clobber, Part, RegisterFile, Registers, Size, Value};

/// One class. All classes lie in one row of units, and two registers alias if they share a unit.
#[derive(Clone, Debug)]
pub(super) struct Pool {
    pub name: &'static str,
    pub count: usize,
    pub order: Vec<u8>,
    pub registers: Registers,
    /// The class of whole registers that this one aliases, or itself.
    pub family: usize,
    /// Whether it aliases no class, and no class aliases it.
    pub is_alone: bool,
    /// How many units a register has.
    pub width: usize,
    first_unit: usize,
    pub banks: u8,
    pub reads_per_bank: u8,
}

impl Pool {
    pub fn units(&self, register: u8) -> Range<usize> {
        let first = self.first_unit + usize::from(register) * self.width;
        first..first + self.width
    }

    /// The register `members` places from `register` in a group of this shape.
    pub fn step(&self, value: &Value, register: u8, members: i32) -> Option<u8> {
        let number = i32::from(register) + members * i32::from(value.stride);
        let number = if value.wraps { number.rem_euclid(self.count as i32) } else { number };
        u8::try_from(number).ok().filter(|&number| usize::from(number) < self.count)
    }
}

/// Whether a part of `value` may start at `register`.
pub(super) fn is_aligned(value: &Value, part: Part, register: u8) -> bool {
    let alignment = u32::from(value.alignment);
    let modulus =
        if part.count == value.count { alignment } else { alignment.min(u32::from(part.count).next_power_of_two()) };
    u32::from(register) % modulus == u32::from(part.first) * u32::from(value.stride) % modulus
}

#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub pools: Vec<Pool>,
    pub units: usize,
}

impl Index<ClassId> for Machine {
    type Output = Pool;
    fn index(&self, class: ClassId) -> &Pool {
        &self.pools[usize::from(class.0)]
    }
}

impl Machine {
    pub fn new(file: &RegisterFile, limits: &[(ClassId, u16)]) -> Result<Self, AllocationErrorKind> {
        if let Some((class, _)) = limits.iter().find(|(class, _)| usize::from(class.0) >= file.classes.len()) {
            return Err(AllocationErrorKind::Invalid(format!("there is no class {} to limit", class.0)));
        }
        let mut machine = Self { pools: Vec::with_capacity(file.classes.len()), units: 0 };
        for (index, class) in file.classes.iter().enumerate() {
            let invalid = |fault| Err(AllocationErrorKind::Invalid(format!("class `{}` {fault}", class.name)));
            let (id, count, mut order) = (ClassId(index as u8), usize::from(class.count), class.order.clone());
            if count > 256 || class.banks == 0 {
                return invalid("needs at most 256 registers and at least one bank");
            }
            let members = Registers::from_iter(order.iter().copied());
            if members.len() != order.len() || order.iter().any(|&register| usize::from(register) >= count) {
                return invalid("lists a register twice, or one that it does not have");
            }
            let (family, first_unit, width) = match class.pieces_of {
                None => {
                    let pieces = file.classes.iter().filter_map(|other| other.pieces_of.filter(|of| of.0 == id));
                    let width = pieces.map(|(_, pieces)| usize::from(pieces)).fold(1, usize::max);
                    machine.units += count * width;
                    (index, machine.units - count * width, width)
                }
                Some((whole, pieces)) => {
                    let family = usize::from(whole.0);
                    let Some(whole) = machine.pools.get(family).filter(|whole| whole.family == family) else {
                        return invalid("must come after the class of whole registers that it aliases");
                    };
                    if !pieces.is_power_of_two() || count > whole.count * usize::from(pieces) {
                        return invalid("must cut registers that exist into a power of two of pieces");
                    }
                    order.retain(|register| whole.registers.contains(register / pieces));
                    (family, whole.first_unit, whole.width / usize::from(pieces))
                }
            };
            limits.iter().filter(|limit| limit.0 == id).for_each(|limit| order.truncate(limit.1.into()));
            let registers = order.iter().copied().collect();
            let is_alone =
                family == index && !file.classes.iter().any(|other| other.pieces_of.is_some_and(|of| of.0 == id));
            let (name, banks, reads_per_bank) = (class.name, class.banks, class.reads_per_bank);
            machine.pools.push(Pool {
                name,
                count,
                order,
                registers,
                family,
                is_alone,
                width,
                first_unit,
                banks,
                reads_per_bank,
            });
        }
        Ok(machine)
    }

    /// Adds the registers of class `to` that overlap `register` of class `from`, which is of the same family.
    #[inline]
    pub fn add_overlapping(&self, from: ClassId, register: u8, to: ClassId, set: &mut Registers) {
        if from == to {
            return set.insert(register);
        }
        let (units, pool) = (self[from].units(register), &self[to]);
        let numbers = units.map(|unit| (unit - pool.first_unit) / pool.width);
        numbers.filter(|&number| number < pool.count).for_each(|number| set.insert(number as u8));
    }

    /// The registers of class `to` that overlap any of `registers` of class `from`.
    pub fn translate(&self, from: ClassId, registers: Registers, to: ClassId) -> Registers {
        let mut set = if from == to { registers } else { Registers::NONE };
        if from != to && self[from].family == self[to].family {
            registers.iter().for_each(|register| self.add_overlapping(from, register, to, &mut set));
        }
        set
    }

    /// The registers of a class in which something of this size does not outlast the clobbers.
    pub fn destroyed(&self, clobbers: &[Clobber], class: ClassId, size: Size) -> Registers {
        clobbers
            .iter()
            .filter(|clobber| clobber.class != class || size > Size::Bytes(clobber.surviving_bytes))
            .fold(Registers::NONE, |set, clobber| set | self.translate(clobber.class, clobber.registers, class))
    }
}
