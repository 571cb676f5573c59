//! The rules of the general registers, which are the same on every SM. docs/gpu.md gives the source of each.

use std::ops::Range;
use std::str::FromStr;

use opsmith_regalloc::Registers;

use crate::{Error, ErrorKind};

/// The families of tensor instructions that keep their results in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tensor {
    Wmma,
    Mma,
    Wgmma,
    Tcgen05,
}

/// A named set of register rules. It parses from its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub(crate) name: &'static str,
    /// The count that PTX is allocated to, unless the user gives one.
    pub(crate) limit: u32,
    /// How many registers are counted beyond the highest one that is used.
    pub(crate) hidden: u32,
    pub(crate) stack_pointer: Option<u8>,
    pub(crate) predicates: u8,
    pub(crate) banks: u8,
    /// How many registers of one bank an instruction reads without a conflict.
    pub(crate) reads_per_bank: u8,
    pub(crate) bank_weight: f32,
    pub(crate) coalescing_factor: f32,
    /// The fewest registers that an accumulator takes, by [`Tensor`].
    accumulators: [u8; 4],
    /// The lowest register of a warpgroup's accumulator.
    pub(crate) warpgroup_floor: u8,
    pub(crate) arguments: Range<u8>,
    pub(crate) results: Range<u8>,
    /// The first register of the pair that holds the return address.
    pub(crate) return_address: Option<u8>,
    callee_saved: Saved,
}

/// The registers that a callee keeps.
#[derive(Clone, Debug, PartialEq)]
enum Saved {
    /// R2, R16 to R31, and from there on the upper four of each eight.
    Interleaved,
    Only(Range<u8>),
}

/// The most registers that any kernel can have.
pub const MAX_REGISTERS: u32 = 255;
/// The size of a general register.
pub const WORD_BITS: u32 = 32;
pub const WORD_BYTES: usize = 4;
/// No tuple needs its first register to be a multiple of more than this.
const MAX_ALIGNMENT: usize = 4;

impl Profile {
    /// What ptxas does and NVIDIA documents.
    pub const OBSERVED: Self = Self {
        name: "observed",
        limit: MAX_REGISTERS,
        hidden: 2,
        stack_pointer: Some(1),
        predicates: 7,
        banks: 2,
        reads_per_bank: 2,
        bank_weight: 0.5,
        coalescing_factor: 1.0,
        accumulators: [1; 4],
        warpgroup_floor: 24,
        arguments: 4..16,
        results: 4..16,
        return_address: Some(20),
        callee_saved: Saved::Interleaved,
    };

    /// The values of a note that was reverse-engineered from NVIDIA's compiler. They make a good stress test.
    pub const NOTE: Self = Self {
        name: "note",
        limit: 15,
        hidden: 0,
        stack_pointer: None,
        predicates: 7,
        banks: 32,
        reads_per_bank: 1,
        bank_weight: 2.0,
        coalescing_factor: 0.8,
        accumulators: [8, 4, 8, 8],
        warpgroup_floor: 0,
        arguments: 0..8,
        results: 0..1,
        return_address: None,
        callee_saved: Saved::Only(24..32),
    };

    /// The first register that a kernel with a count of `limit` cannot use.
    pub(crate) fn end(&self, limit: u32) -> u8 {
        limit.min(MAX_REGISTERS).saturating_sub(self.hidden) as u8
    }

    /// The registers that values can have within a count of `limit`.
    pub(crate) fn pool(&self, limit: u32) -> Registers {
        (0..self.end(limit)).filter(|&number| Some(number) != self.stack_pointer).collect()
    }

    /// The count of a kernel that uses these registers.
    pub(crate) fn count(&self, used: Registers) -> u32 {
        used.iter().chain(self.stack_pointer).max().map_or(0, |highest| u32::from(highest) + 1 + self.hidden)
    }

    /// The registers that a call destroys.
    pub(crate) fn volatile(&self) -> Registers {
        let is_saved = |number: u8| match &self.callee_saved {
            Saved::Interleaved => number == 2 || (16..32).contains(&number) || number >= 32 && number % 8 >= 4,
            Saved::Only(range) => range.contains(&number),
        };
        self.pool(MAX_REGISTERS).iter().filter(|&number| !is_saved(number)).collect()
    }

    pub(crate) fn least_accumulator(&self, family: Tensor) -> usize {
        self.accumulators[family as usize].into()
    }
}

/// The first register of a tuple is a multiple of this.
pub fn alignment(registers: usize) -> usize {
    registers.next_power_of_two().min(MAX_ALIGNMENT)
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = [Self::OBSERVED, Self::NOTE].into_iter().find(|profile| profile.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            ErrorKind::InvalidOption.without_line(format!("there is no profile `{name}`, only `observed` and `note`"))
        })
    }
}
