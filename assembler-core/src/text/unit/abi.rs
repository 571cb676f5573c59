//! What an instruction set and its ELF psABI tell the shared reader.

use crate::architecture::Architecture;
use crate::code::fixup::FixupKind;
use crate::layout::branch::BranchEncoding;

/// The facts of one instruction set.
pub struct Abi {
    /// What a buffer has to know of it.
    pub architecture: &'static Architecture,
    /// Whether `#` starts a comment anywhere, as `//` always does.
    pub has_hash_comments: bool,
    /// The size of a `.word`.
    pub word_bytes: usize,
    /// Whether `.align` takes an exponent, like `.p2align`, rather than a number of bytes.
    pub align_takes_exponent: bool,
    /// Writes padding that can be executed.
    pub nops: fn(&mut [u8]),
    /// `e_machine`
    pub machine: u16,
    /// Whether `$x` and `$d` mark where code and data start.
    pub has_mapping_symbols: bool,
    /// What unwind tables need.
    pub unwinding: Unwinding,
    /// The names that can follow a symbol after `@`, and with their `%`, those that go before data in parentheses.
    pub specifiers: &'static [&'static str],
    /// Each relocation with its number, for `.reloc`.
    pub relocations: &'static [(&'static str, u16)],
    /// The field for data of so many bytes, with one of the `specifiers`.
    pub data_field: fn(usize, Option<&'static str>) -> Option<Field>,
    /// How a branch with these encodings is left to a linker. It is `None` where text has no branch relaxation.
    pub linked_branch: Option<fn(&'static [BranchEncoding], u32) -> LinkedBranch>,
    /// `Some` if linkers shorten code.
    pub relaxation: Option<Relaxation>,
}

/// The conventions of an instruction set's unwind tables.
pub struct Unwinding {
    /// The DWARF register and the offset that give the canonical frame address when a function starts.
    pub entry_cfa: (u16, i32),
    /// The column of the return address.
    pub return_column: u16,
    /// Where a call leaves the return address, from the canonical frame address, if not in a register.
    pub return_address_offset: Option<i32>,
    /// The offsets of saved registers are multiples of this.
    pub data_alignment: i32,
    /// The type of `.eh_frame`.
    pub section_kind: u32,
    /// The DWARF number of the register with this lower-case name.
    pub register: fn(&str) -> Option<u16>,
}

/// A branch whose target a linker fills in.
pub struct LinkedBranch {
    /// The length of the encoding that it takes.
    pub bytes: u8,
    /// Where its field starts.
    pub offset: u8,
    /// That field.
    pub field: Field,
}

/// The relocations of a psABI whose linkers delete bytes, so that distances in code are theirs to work out.
pub struct Relaxation {
    /// It allows a linker to shorten the instruction that has another relocation at the same place.
    pub relax: u16,
    /// It marks no-operations of which a linker keeps as many as an alignment needs.
    pub align: u16,
    /// The pair that adds one symbol and subtracts another, for 1, 2, 4 and 8 bytes.
    pub differences: [[u16; 2]; 4],
    /// The same for ULEB128.
    pub uleb128_difference: [u16; 2],
    /// Given a branch's bytes, where the instruction lies that reaches its target, and its relocation.
    pub branch: fn(&[u8]) -> (u8, u16),
}

/// A place in an instruction or in data for a value that is known only later.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// How the assembler fills it.
    pub kind: &'static FixupKind,
    /// How a linker fills it, or zero.
    pub relocation: u16,
    /// How a linker fills it if a label of the field's own section is subtracted, or zero. For a branch, it is the
    /// relocation if something is added to the symbol.
    pub if_relative: u16,
    /// For a field that spans two instructions: the relocation of the second, which names the first.
    pub low_part: u16,
    /// What is added to an address, as for a distance that the processor counts from the end of the instruction.
    pub bias: i8,
    /// A sum of [`LINKED`](Self::LINKED) and the constants after it.
    pub flags: u8,
}

impl Field {
    /// Only a linker can fill it, and it needs the symbol itself, as for the global offset table.
    pub const LINKED: u8 = 1;
    /// Its symbol is thread-local.
    pub const THREAD_LOCAL: u8 = 2 | Self::LINKED;
    /// A linker may shorten its instruction.
    pub const RELAXABLE: u8 = 4;
    /// Its label is that of another field, of whose distance it gets the low bits.
    pub const PAIRED: u8 = 8;
    /// It is relative, and a plain number is an address rather than the distance itself.
    pub const TO_ADDRESS: u8 = 16;
    /// The syntax has taken its symbol for an address, so that cannot turn out to be a number.
    pub const NO_NUMBER: u8 = 32;

    /// The fields of data, by the base-2 logarithm of their size. Data can be signed or unsigned.
    const DATA: &'static [FixupKind; 4] = &[
        FixupKind::whole_bytes("8-bit value", 1, false, i8::MIN as i64..=u8::MAX as i64),
        FixupKind::whole_bytes("16-bit value", 2, false, i16::MIN as i64..=u16::MAX as i64),
        FixupKind::whole_bytes("32-bit value", 4, false, i32::MIN as i64..=u32::MAX as i64),
        FixupKind::ABSOLUTE_64,
    ];

    /// The kind of a relocation that only marks its place.
    pub const MARK: &'static FixupKind = &FixupKind::whole_bytes("mark", 0, false, i64::MIN..=i64::MAX);

    /// A field with one relocation.
    pub const fn new(kind: &'static FixupKind, relocation: u16) -> Self {
        Self { kind, relocation, if_relative: 0, low_part: 0, bias: 0, flags: 0 }
    }

    /// A field of 1, 2, 4 or 8 whole bytes.
    pub const fn data(bytes: usize, relocation: u16, if_relative: u16) -> Self {
        Self { if_relative, ..Self::new(&Self::DATA[bytes.ilog2() as usize], relocation) }
    }

    /// Adds flags.
    #[must_use]
    pub const fn with(self, flags: u8) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// Whether it has all these flags.
    pub const fn has(self, flags: u8) -> bool {
        self.flags & flags == flags
    }
}

/// Defines a constant for each relocation of a psABI, and `NAMES` with all of them.
#[doc(hidden)]
#[macro_export]
macro_rules! relocations {
    ($prefix:literal: $($name:ident $(as $text:literal)? = $number:literal,)*) => {
        $(pub(super) const $name: u16 = $number;)*
        pub(super) const NAMES: &[(&str, u16)] = &[$(($crate::relocations!(@name $prefix $name $($text)?), $name)),*];
    };
    (@name $prefix:literal $name:ident) => { concat!($prefix, stringify!($name)) };
    (@name $prefix:literal $name:ident $text:literal) => { concat!($prefix, $text) };
}
