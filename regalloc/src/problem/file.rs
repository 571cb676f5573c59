//! The description of a register file.

use super::Registers;
use crate::containers::Id;

/// The position of a class in [`RegisterFile::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u8);

impl Id for ClassId {
    #[inline]
    fn new(index: usize) -> Self {
        Self(index as u8)
    }

    #[inline]
    fn index(self) -> usize {
        self.0.into()
    }
}

/// Registers that can stand in for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Class {
    /// What listings put before a register's number.
    pub name: &'static str,
    /// Names for listings, by register number. A register past the end is printed as `name` and its number.
    pub names: Vec<String>,
    /// How many registers there are, up to 256. They are numbered from 0.
    pub count: u16,
    /// The pool: the registers that an allocator may choose, best first. The others are reserved, and only a fixed
    /// operand gets one.
    pub order: Vec<u8>,
    /// The registers that a function must save if it uses them. regalloc2 ignores `order`, but takes these last.
    pub callee_saved: Registers,
    /// For sub-registers: the class of whole registers, and how many pieces make one. With `(c, 2)`, registers 2n and
    /// 2n + 1 are the halves of register n of `c`. A piece of a reserved register is reserved.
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

    pub(crate) fn register_name(&self, number: u8) -> String {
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
        &self.classes[id.index()]
    }
}
