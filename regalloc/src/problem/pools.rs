//! A register file with its limits applied and its aliasing worked out.
//!
//! Aliasing is expressed in register units, as in LLVM. A unit is the smallest piece that any class cuts a register
//! into, and two registers alias if they share a unit. A family is a class of whole registers with the classes of its
//! pieces.

use std::ops::Index;

use super::{AllocationErrorKind, ClassId, Clobber, RegisterFile, Registers, Size, Value};
use crate::containers::{Id, IdRange, IdVec, id_types};

id_types! {
    /// A register unit. The units of all families are numbered together.
    pub(crate) struct Unit;
}

/// The allocatable registers of one class.
#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub name: &'static str,
    /// How many registers the class has, reserved ones included.
    pub count: usize,
    /// The allocation order.
    pub order: Vec<u8>,
    /// The same registers as a set.
    pub registers: Registers,
    /// The class of whole registers that this one is pieces of, or else itself.
    pub family: ClassId,
    /// Whether its family has another class.
    pub has_aliases: bool,
    /// How many units each register has.
    pub width: usize,
    first_unit: Unit,
    pub banks: u8,
    pub reads_per_bank: u8,
}

impl Pool {
    #[inline]
    pub fn units(&self, register: u8) -> IdRange<Unit> {
        IdRange::with_len(self.first_unit.plus(usize::from(register) * self.width), self.width)
    }

    /// How many units the allocatable registers have together.
    pub fn capacity(&self) -> usize {
        self.order.len() * self.width
    }

    /// In a group shaped like `value` that has a member in `register`, the register of the member `members` further
    /// on, or back if that is negative. There is none if the group would run past the end of the class.
    pub fn step(&self, value: &Value, register: u8, members: i32) -> Option<u8> {
        let number = i32::from(register) + members * i32::from(value.stride);
        let number = if value.wraps { number.rem_euclid(self.count as i32) } else { number };
        u8::try_from(number).ok().filter(|&number| usize::from(number) < self.count)
    }
}

/// The pool of each class.
#[derive(Clone, Debug)]
pub(crate) struct Pools {
    pools: IdVec<ClassId, Pool>,
    unit_count: usize,
}

impl Index<ClassId> for Pools {
    type Output = Pool;
    #[inline]
    fn index(&self, class: ClassId) -> &Pool {
        &self.pools[class]
    }
}

impl Pools {
    pub fn new(file: &RegisterFile, limits: &[(ClassId, u16)]) -> Result<Self, AllocationErrorKind> {
        if let Some((class, _)) = limits.iter().find(|(class, _)| class.index() >= file.classes.len()) {
            return Err(AllocationErrorKind::Invalid(format!("there is no class {} to limit", class.0)));
        }
        let mut pools = Self { pools: IdVec::with_capacity(file.classes.len()), unit_count: 0 };
        for class in &file.classes {
            let invalid = |fault| Err(AllocationErrorKind::Invalid(format!("class `{}` {fault}", class.name)));
            let (id, count, mut order) = (pools.pools.next_id(), usize::from(class.count), class.order.clone());
            if count > Registers::CAPACITY || class.banks == 0 {
                return invalid("needs at most 256 registers and at least one bank");
            }
            let members = Registers::from_iter(order.iter().copied());
            if members.len() != order.len() || order.iter().any(|&register| usize::from(register) >= count) {
                return invalid("lists a register twice, or one that it does not have");
            }
            let cuts = file.classes.iter().filter_map(|other| other.pieces_of);
            let most_pieces = cuts.filter_map(|(whole, pieces)| (whole == id).then_some(usize::from(pieces))).max();
            let (family, first_unit, width) = match class.pieces_of {
                None => {
                    let (first_unit, width) = (Unit::new(pools.unit_count), most_pieces.unwrap_or(1).max(1));
                    pools.unit_count += count * width;
                    (id, first_unit, width)
                }
                Some((family, pieces)) => {
                    let Some(whole) = pools.get(family).filter(|whole| whole.family == family) else {
                        return invalid("must come after the class of whole registers that it aliases");
                    };
                    if !pieces.is_power_of_two() || count > whole.count * usize::from(pieces) {
                        return invalid("must cut registers that exist into a power of two of pieces");
                    }
                    order.retain(|register| whole.registers.contains(register / pieces));
                    (family, whole.first_unit, whole.width / usize::from(pieces))
                }
            };
            for &(_, limit) in limits.iter().filter(|&&(limited, _)| limited == id) {
                order.truncate(limit.into());
            }
            pools.pools.push(Pool {
                name: class.name,
                count,
                registers: order.iter().copied().collect(),
                order,
                family,
                has_aliases: family != id || most_pieces.is_some(),
                width,
                first_unit,
                banks: class.banks,
                reads_per_bank: class.reads_per_bank,
            });
        }
        Ok(pools)
    }

    pub fn get(&self, class: ClassId) -> Option<&Pool> {
        self.pools.get(class.index())
    }

    pub fn iter(&self) -> impl Iterator<Item = (ClassId, &Pool)> {
        self.pools.enumerated()
    }

    /// A table with the same entry for each class.
    pub fn per_class<T: Clone>(&self, entry: T) -> IdVec<ClassId, T> {
        IdVec::filled(self.pools.len(), entry)
    }

    /// A table with the same entry for each unit.
    pub fn per_unit<T: Clone>(&self, entry: T) -> IdVec<Unit, T> {
        IdVec::filled(self.unit_count, entry)
    }

    /// Adds to `set` the registers of class `to` that alias `register` of class `from`. Both are of one family.
    #[inline]
    pub fn add_aliases(&self, from: ClassId, register: u8, to: ClassId, set: &mut Registers) {
        if from == to {
            return set.insert(register);
        }
        let (units, pool) = (self[from].units(register), &self[to]);
        let numbers = units.iter().map(|unit| (unit.index() - pool.first_unit.index()) / pool.width);
        numbers.filter(|&number| number < pool.count).for_each(|number| set.insert(number as u8));
    }

    /// The registers of class `to` that alias any of `registers` of class `from`.
    pub fn aliases(&self, from: ClassId, registers: Registers, to: ClassId) -> Registers {
        let mut set = if from == to { registers } else { Registers::NONE };
        if from != to && self[from].family == self[to].family {
            registers.iter().for_each(|register| self.add_aliases(from, register, to, &mut set));
        }
        set
    }

    /// The registers of class `to` that alias any register in `sets`, which has a set for each class.
    pub fn aliases_of_all(&self, sets: &IdVec<ClassId, Registers>, to: ClassId) -> Registers {
        sets.enumerated().fold(Registers::NONE, |all, (from, &set)| all | self.aliases(from, set, to))
    }

    /// The registers of `class` in which `clobbers` would destroy a value of this size.
    pub fn clobbered(&self, clobbers: &[Clobber], class: ClassId, size: Size) -> Registers {
        clobbers
            .iter()
            .filter(|clobber| clobber.class != class || size > Size::Bytes(clobber.surviving_bytes))
            .fold(Registers::NONE, |set, clobber| set | self.aliases(clobber.class, clobber.registers, class))
    }
}
