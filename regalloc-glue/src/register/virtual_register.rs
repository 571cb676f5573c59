//! Virtual registers.

use std::fmt;

use opsmith_core::internal::Stamp;
use opsmith_core::internal::watch::FAMILIES;
use opsmith_core::{RegisterClass, VirtualRegister};
use opsmith_regalloc::ValueId;

use super::{MachineRegister, family};

/// The most virtual registers of one function.
pub const MAX_VALUES: usize = 1 << 24;
/// The most members of a group.
pub const MAX_MEMBERS: usize = 32;

// The bits of a `Virtual`:
//
//            31  30 ........................ 6  5 ...... 0
//   virtual   0  value                          member
//
//            31  30 ..... 16  15 ...... 8  7 ........... 0
//   machine   1  zeros        family       number
const PINNED: u32 = 1 << 31;
const VALUE_SHIFT: u32 = 6;
const MEMBER_MASK: u32 = (1 << VALUE_SHIFT) - 1;
const FAMILY_SHIFT: u32 = 8;

/// One register of a value.
#[derive(Clone, Copy)]
pub struct Member {
    pub value: ValueId,
    /// Its position in the value's group.
    pub index: u8,
}

/// A register of a [`FunctionBuilder`](crate::FunctionBuilder): a virtual register, a member of a group, or a machine
/// register. It prints as `%7`, and member 1 of that group as `%7:1`.
///
/// A virtual register can be used only in the function that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Virtual {
    bits: u32,
    function: Stamp,
}

impl Virtual {
    pub(crate) fn new(value: ValueId, function: Stamp) -> Self {
        Self { bits: value.0 << VALUE_SHIFT, function }
    }

    pub(crate) fn function(self) -> Stamp {
        self.function
    }

    /// `None` for a machine register.
    #[inline]
    pub(crate) fn member(self) -> Option<Member> {
        let member = Member { value: ValueId(self.bits >> VALUE_SHIFT), index: (self.bits & MEMBER_MASK) as u8 };
        (self.bits & PINNED == 0).then_some(member)
    }

    /// `None` for a machine register.
    #[inline]
    pub(crate) fn value_id(self) -> Option<ValueId> {
        self.member().map(|member| member.value)
    }

    /// `None` for a virtual register, and for a machine register outside the [`FAMILIES`].
    #[inline]
    pub(crate) fn machine(self) -> Option<MachineRegister> {
        let number = self.number()?;
        FAMILIES.get(usize::from((self.bits >> FAMILY_SHIFT) as u8)).map(|&class| MachineRegister { class, number })
    }

    /// The member `steps` further in its group.
    pub(crate) fn after(self, steps: u8) -> Self {
        Self { bits: self.bits + u32::from(steps), ..self }
    }
}

impl VirtualRegister for Virtual {
    #[inline]
    fn pinned(class: RegisterClass, number: u8) -> Self {
        let family = family(class).unwrap_or(FAMILIES.len()) as u32;
        Self { bits: PINNED | family << FAMILY_SHIFT | u32::from(number), function: Stamp::NONE }
    }

    #[inline]
    fn number(self) -> Option<u8> {
        (self.bits & PINNED != 0).then_some(self.bits as u8)
    }

    #[inline]
    fn rank(self) -> Option<u64> {
        Some(u64::from(self.function.bits()) << u32::BITS | u64::from(self.bits))
    }
}

impl fmt::Display for Virtual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.member() {
            Some(Member { value, index: 0 }) => write!(f, "%{}", value.0),
            Some(Member { value, index }) => write!(f, "%{}:{index}", value.0),
            None => write!(f, "machine register {}", self.bits as u8),
        }
    }
}

impl fmt::Debug for Virtual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
