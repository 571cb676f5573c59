//! The description of a register file.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use opsmith_core::RegisterSet;

/// A set of the register numbers 0 to 255 of one class.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Registers([u64; 4]);

impl Registers {
    /// No register.
    pub const NONE: Self = Self([0; 4]);
    /// Every register.
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// Whether `number` is a member.
    pub const fn contains(&self, number: u8) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }

    /// Adds `number`.
    pub const fn insert(&mut self, number: u8) {
        self.0[number as usize / 64] |= 1 << (number % 64);
    }

    /// Takes `number` out.
    pub const fn remove(&mut self, number: u8) {
        self.0[number as usize / 64] &= !(1 << (number % 64));
    }

    /// How many members there are.
    pub fn len(&self) -> usize {
        self.0.iter().filter(|&&word| word != 0).map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is no member.
    pub const fn is_empty(&self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    /// The members, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = u8> + use<> {
        let (mut words, mut index) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = words[index].trailing_zeros();
            words[index] &= words[index] - 1;
            Some((index as u32 * 64 + bit) as u8)
        })
    }
}

impl From<RegisterSet> for Registers {
    fn from(set: RegisterSet) -> Self {
        Self([set.0, 0, 0, 0])
    }
}

impl FromIterator<u8> for Registers {
    fn from_iter<I: IntoIterator<Item = u8>>(numbers: I) -> Self {
        let mut set = Self::NONE;
        numbers.into_iter().for_each(|number| set.insert(number));
        set
    }
}

impl BitAnd for Registers {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl BitOr for Registers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAndAssign for Registers {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Registers {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl fmt::Debug for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// The position of a class in [`RegisterFile::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u8);

/// Registers that can stand in for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Class {
    /// What listings put before a register's number.
    pub name: &'static str,
    /// The names that listings use instead, by number, as far as there are any.
    pub names: Vec<String>,
    /// How many registers there are, up to 256. They are numbered from 0.
    pub count: u16,
    /// The pool: the registers that an allocator may choose, best first. The others are reserved, and only a fixed
    /// operand gets one.
    pub order: Vec<u8>,
    /// Those that a function must save if it uses them. regalloc2, which keeps to no order, takes them last.
    pub callee_saved: Registers,
    /// The class whose registers these are pieces of, and how many make one. With `(c, 2)`, registers 2n and 2n + 1
    /// are the halves of register n of `c`. A piece of a reserved register is reserved.
    pub pieces_of: Option<(ClassId, u8)>,
    /// Register n is in bank n modulo this. One bank means that there are no conflicts.
    pub banks: u8,
    /// How many registers of one bank an instruction can read without a conflict.
    pub reads_per_bank: u8,
}

impl Class {
    /// `count` registers, of which those in `order` form the pool.
    pub fn new(name: &'static str, count: u16, order: impl IntoIterator<Item = u8>) -> Self {
        let (order, callee_saved) = (order.into_iter().collect(), Registers::NONE);
        Self { name, names: Vec::new(), count, order, callee_saved, pieces_of: None, banks: 1, reads_per_bank: 1 }
    }

    /// Sets [`names`](Self::names).
    pub fn named(self, names: impl IntoIterator<Item = String>) -> Self {
        Self { names: names.into_iter().collect(), ..self }
    }

    /// Sets [`callee_saved`](Self::callee_saved).
    pub fn saving(self, registers: impl Into<Registers>) -> Self {
        Self { callee_saved: registers.into(), ..self }
    }

    pub(super) fn register_name(&self, number: u8) -> String {
        self.names.get(usize::from(number)).map_or_else(|| format!("{}{number}", self.name), String::clone)
    }

    /// Sets [`pieces_of`](Self::pieces_of).
    pub fn aliasing(self, whole: ClassId, pieces: u8) -> Self {
        Self { pieces_of: Some((whole, pieces)), ..self }
    }

    /// Sets [`banks`](Self::banks) and [`reads_per_bank`](Self::reads_per_bank).
    pub fn banked(self, banks: u8, reads_per_bank: u8) -> Self {
        Self { banks, reads_per_bank, ..self }
    }
}

/// All that the allocators know of a machine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterFile {
    /// Its classes.
    pub classes: Vec<Class>,
}

impl RegisterFile {
    /// Adds a class.
    ///
    /// # Panics
    /// If it is the 257th.
    pub fn add(&mut self, class: Class) -> ClassId {
        let id = ClassId(self.classes.len().try_into().expect("a register file has at most 256 classes"));
        self.classes.push(class);
        id
    }

    /// The class that `id` stands for.
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[usize::from(id.0)]
    }
}
