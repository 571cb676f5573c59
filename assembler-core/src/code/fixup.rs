//! Fields whose value is not known when the instruction is encoded.

use core::ops::RangeInclusive;

use super::relocate::VeneerWriter;
use crate::error::{Error, check_range};
use crate::label::Target;
use crate::refuse;

pub(crate) const PAGE_BYTES: usize = 4096;

/// A field of an instruction that is to hold `target + addend`, less its own address if it is relative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// Where the field starts, counted from the start of the instruction.
    pub offset: u8,
    /// The field's layout.
    pub kind: &'static FixupKind,
    /// What it refers to.
    pub target: Target,
    /// What is added to the target's address.
    pub addend: i64,
}

/// The layout of a field. Each assembler adds the kinds whose bits are scattered over an instruction word.
#[derive(Debug)]
pub struct FixupKind {
    name: &'static str,
    bytes: u8,
    relative: bool,
    paged: bool,
    range: RangeInclusive<i64>,
    alignment: u8,
    write: fn(&mut [u8], i64),
    veneer: Option<VeneerWriter>,
}

impl FixupKind {
    /// A signed byte, relative to its own address.
    pub const RELATIVE_8: Self = Self::whole_bytes("8-bit distance", 1, true, -128..=127);
    /// A signed 32-bit number, relative to its own address.
    pub const RELATIVE_32: Self = Self::whole_bytes("32-bit distance", 4, true, i32::MIN as i64..=i32::MAX as i64);
    /// A signed 32-bit number.
    pub const ABSOLUTE_32: Self = Self::whole_bytes("32-bit offset", 4, false, i32::MIN as i64..=i32::MAX as i64);
    /// A 64-bit address.
    pub const ABSOLUTE_64: Self = Self::whole_bytes("64-bit address", 8, false, i64::MIN..=i64::MAX);

    pub(crate) fn veneer(&self) -> Option<VeneerWriter> {
        self.veneer
    }

    /// Whether it counts in pages of 4 KiB. A relative field then holds the distance from its own page to the target's,
    /// and any other the target's offset within its page.
    pub const fn is_paged(&self) -> bool {
        self.paged
    }

    pub(crate) fn farthest(&self) -> usize {
        *self.range.end() as usize
    }

    pub(crate) const fn whole_bytes(name: &'static str, bytes: u8, relative: bool, range: RangeInclusive<i64>) -> Self {
        Self::new(name, bytes, relative, range, 1, |field, value| {
            field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
        })
    }

    /// What errors call it. No two kinds of one instruction set have the same name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How many bytes hold the field.
    pub const fn bytes(&self) -> usize {
        self.bytes as usize
    }

    /// Whether the field's own address is subtracted.
    pub const fn is_relative(&self) -> bool {
        self.relative
    }

    /// Makes the field at the start of `code`, which lies at `address`, refer to `target`, the addend included.
    pub fn patch(&self, code: &mut [u8], address: u64, target: i128) -> Result<(), Error> {
        let in_page = PAGE_BYTES as i128 - 1;
        let value = match (self.relative, self.paged) {
            (false, false) => target,
            (true, false) => target - i128::from(address),
            (false, true) => target & in_page,
            (true, true) => (target & !in_page) - (i128::from(address) & !in_page),
        };
        check_range(self.name, value, (*self.range.start()).into()..=(*self.range.end()).into())?;
        if value as u8 & (self.alignment - 1) != 0 {
            return Err(refuse::misaligned(self.name, value, self.alignment.into()));
        }
        let cut_short = || Error::invalid(format_args!("the code ends within a {}", self.name));
        (self.write)(code.get_mut(..self.bytes()).ok_or_else(cut_short)?, value as i64);
        Ok(())
    }
}

/// For the assemblers, which define the fields of their instruction sets.
#[doc(hidden)]
impl FixupKind {
    /// A field within `bytes` bytes that takes the multiples of `alignment` in `range`. `write` merges a value into
    /// those bytes.
    pub const fn new(
        name: &'static str,
        bytes: u8,
        relative: bool,
        range: RangeInclusive<i64>,
        alignment: u8,
        write: fn(&mut [u8], i64),
    ) -> Self {
        assert!(alignment.is_power_of_two());
        Self { name, bytes, relative, paged: false, range, alignment, write, veneer: None }
    }

    /// Gives a loader the veneer for a symbol that such a field does not reach.
    #[must_use]
    pub const fn with_veneer(mut self, veneer: VeneerWriter) -> Self {
        self.veneer = Some(veneer);
        self
    }

    /// Makes it [count in pages](Self::is_paged). Code that refers to a label through such a field is aligned to a
    /// page.
    #[must_use]
    pub const fn paged(mut self) -> Self {
        self.paged = true;
        self
    }
}

// Constants and functions have no unique address in Rust, so kinds are compared by name.
impl PartialEq for FixupKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for FixupKind {}
