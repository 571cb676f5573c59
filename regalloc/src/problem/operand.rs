//! Operands with their constraints, and clobbers.

use opsmith_core::Access;

use super::{ClassId, Part, Registers};

/// The registers in which an operand may start. [`Problem::allow`](super::Problem::allow) makes one from a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allowed(
    /// A register's number if it is below `ANY`. Above `ANY` come the problem's sets.
    u16,
);

impl Allowed {
    /// Any register of the pool.
    pub const ANY: Self = Self(Registers::CAPACITY as u16);
    const FIRST_SET: u16 = Self::ANY.0 + 1;
    /// How many sets a problem can have: a round number that fits above `FIRST_SET`.
    pub(super) const MAX_SETS: usize = 65_000;

    /// This register alone, even if it is reserved. A value is brought to a reserved register just before the
    /// instruction, and taken out of it just after.
    pub const fn fixed(number: u8) -> Self {
        Self(number as u16)
    }

    /// The only register that can serve, if there is no choice.
    pub const fn as_fixed(self) -> Option<u8> {
        if self.0 < Self::ANY.0 { Some(self.0 as u8) } else { None }
    }

    pub(super) const fn set(index: usize) -> Self {
        Self(Self::FIRST_SET + index as u16)
    }

    /// Its index among the problem's sets, if it is one of them.
    pub(super) fn as_set(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_SET).map(usize::from)
    }
}

/// A use or def of a value by an instruction. Reserved registers that an instruction names itself, such as the stack
/// pointer, are not operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    /// What is accessed.
    pub part: Part,
    /// How. A partial or conditional write may be the first definition.
    pub access: Access,
    /// Where it can be.
    pub allowed: Allowed,
    /// The position of an operand with as many members that must get the same registers.
    pub tied_to: Option<u8>,
    /// Bit n is set if the operand at position n must share no register with this one.
    pub apart_from: u32,
    /// Whether a spill slot will do as well as a register. Only for a read of one register with no other constraint.
    pub accepts_slot: bool,
}

impl Operand {
    /// How many of an instruction's operands [`apart_from`](Self::apart_from) can name.
    pub(crate) const MAX_APART: usize = u32::BITS as usize;

    /// An operand that can be in any register of the pool.
    pub fn new(part: impl Into<Part>, access: Access) -> Self {
        Self { part: part.into(), access, allowed: Allowed::ANY, tied_to: None, apart_from: 0, accepts_slot: false }
    }

    /// An input.
    pub fn read(part: impl Into<Part>) -> Self {
        Self::new(part, Access::Read)
    }

    /// A result.
    pub fn write(part: impl Into<Part>) -> Self {
        Self::new(part, Access::Write)
    }

    /// Sets [`allowed`](Self::allowed).
    pub const fn within(self, allowed: Allowed) -> Self {
        Self { allowed, ..self }
    }

    /// Allows one register alone.
    pub const fn fixed(self, number: u8) -> Self {
        self.within(Allowed::fixed(number))
    }

    /// Sets [`tied_to`](Self::tied_to).
    pub const fn tied(self, position: u8) -> Self {
        Self { tied_to: Some(position), ..self }
    }

    /// Adds to [`apart_from`](Self::apart_from).
    pub const fn apart(self, positions: u32) -> Self {
        Self { apart_from: self.apart_from | positions, ..self }
    }

    /// Sets [`accepts_slot`](Self::accepts_slot).
    pub const fn or_slot(self) -> Self {
        Self { accepts_slot: true, ..self }
    }

    /// Whether it must share no register with the operand at `position`. The other operand may ask for that instead.
    #[inline]
    pub(crate) fn is_apart_from(&self, position: usize) -> bool {
        position < Self::MAX_APART && self.apart_from >> position & 1 != 0
    }

    /// The position of the operand that it is tied to.
    #[inline]
    pub(crate) fn tie(&self) -> Option<usize> {
        self.tied_to.map(usize::from)
    }
}

/// Registers that an instruction destroys after it has read its inputs. Its results may be among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clobber {
    /// Their class.
    pub class: ClassId,
    /// Their numbers.
    pub registers: Registers,
    /// How many of each register's lowest bytes survive. Across a call on AArch64, 8 bytes of v8 to v15 do.
    pub surviving_bytes: u16,
}
