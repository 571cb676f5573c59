//! A section: a buffer, and what waits for its layout.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use self::elf::*;
use super::abi::{Abi, Field};
use super::debug::{Frame, Row};
use super::value::{SymbolId, Value};
use crate::buffer::Buffer;
pub(crate) use crate::buffer::source::Anchor;
use crate::text::input::error::Origin;

/// The types and flags of ELF's sections.
pub(crate) mod elf {
    pub const SHT_PROGBITS: u32 = 1;
    pub const SHT_NOTE: u32 = 7;
    pub const SHT_NOBITS: u32 = 8;
    pub const SHT_INIT_ARRAY: u32 = 14;
    pub const SHT_FINI_ARRAY: u32 = 15;
    pub const SHT_PREINIT_ARRAY: u32 = 16;
    pub const SHT_LLVM_ADDRSIG: u32 = 0x6FFF_4C03;
    pub const SHT_LLVM_CALL_GRAPH_PROFILE: u32 = 0x6FFF_4C09;

    pub const SHF_WRITE: u64 = 1;
    pub const SHF_ALLOC: u64 = 2;
    pub const SHF_EXECINSTR: u64 = 4;
    pub const SHF_MERGE: u64 = 0x10;
    pub const SHF_STRINGS: u64 = 0x20;
    pub const SHF_LINK_ORDER: u64 = 0x80;
    pub const SHF_GROUP: u64 = 0x200;
    pub const SHF_TLS: u64 = 0x400;
    pub const SHF_GNU_RETAIN: u64 = 0x20_0000;
    pub const SHF_X86_64_LARGE: u64 = 0x1000_0000;
    pub const SHF_AARCH64_PURECODE: u64 = 0x2000_0000;
    pub const SHF_EXCLUDE: u64 = 0x8000_0000;
}

/// An index into a unit's sections.
pub(crate) type SectionId = u32;

/// The anchor at the start of each section.
pub(crate) const START: Anchor = 0;

/// What `.section` can say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attributes {
    pub kind: u32,
    pub flags: u64,
    pub entry_size: u64,
    /// The signature, and whether the group is a COMDAT.
    pub group: Option<(SymbolId, bool)>,
    pub link: Option<SymbolId>,
    pub unique: Option<u32>,
}

impl Attributes {
    pub const fn new(kind: u32, flags: u64) -> Self {
        Self { kind, flags, entry_size: 0, group: None, link: None, unique: None }
    }

    /// What a section has by its name alone. `.text.hot` counts as `.text`.
    pub fn of(name: &str) -> Self {
        const DATA: u64 = SHF_ALLOC | SHF_WRITE;
        let (kind, flags) = match name.strip_prefix('.').and_then(|name| name.split('.').next()).unwrap_or_default() {
            "text" | "init" | "fini" => (SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
            "rodata" | "rodata1" => (SHT_PROGBITS, SHF_ALLOC),
            "data" | "data1" => (SHT_PROGBITS, DATA),
            "bss" => (SHT_NOBITS, DATA),
            "lbss" => (SHT_NOBITS, DATA | SHF_X86_64_LARGE),
            "tdata" => (SHT_PROGBITS, DATA | SHF_TLS),
            "tbss" => (SHT_NOBITS, DATA | SHF_TLS),
            "init_array" => (SHT_INIT_ARRAY, DATA),
            "fini_array" => (SHT_FINI_ARRAY, DATA),
            "preinit_array" => (SHT_PREINIT_ARRAY, DATA),
            "note" if name != ".note.GNU-stack" => (SHT_NOTE, 0),
            _ => (SHT_PROGBITS, 0),
        };
        Self::new(kind, flags)
    }
}

/// A [`Field`] with its place and its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PendingField {
    pub anchor: Anchor,
    pub origin: Origin,
    pub field: Field,
    label: Option<SymbolId>,
    minus: Option<SymbolId>,
    addend: i64,
}

impl PendingField {
    pub fn new(anchor: Anchor, origin: Origin, field: Field, value: Value) -> Self {
        Self { anchor, origin, field, label: value.label, minus: value.minus, addend: value.number as i64 }
    }

    pub fn value(&self) -> Value {
        Value { label: self.label, minus: self.minus, ..Value::number(self.addend.into()) }
    }
}

/// Makes an instruction of four bytes from a number, or says why it does not fit.
pub(crate) type LateEncoder = Box<dyn Fn(i64) -> Result<u32, String>>;

/// An instruction whose operand is a number that is known only after the layout.
pub(crate) struct LateInstruction {
    pub anchor: Anchor,
    pub origin: Origin,
    pub value: Value,
    pub encode: LateEncoder,
}

/// Data whose size depends on the layout. It lies in a gap of the buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LateData {
    pub anchor: Anchor,
    pub origin: Origin,
    pub value: Value,
    pub kind: LateKind,
    pub size: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum LateKind {
    Leb128 {
        is_signed: bool,
    },
    /// The value counts copies of the first `len` bytes of `unit`.
    Repeat {
        unit: [u8; 8],
        len: u8,
    },
    /// The value is an alignment, which copies of `unit` pad to unless that takes more than `most` bytes.
    Align {
        unit: [u8; 8],
        len: u8,
        most: u32,
    },
    /// `.org`: the value is the offset to fill up to.
    Advance {
        byte: u8,
    },
    /// The value counts bytes of no-operations.
    Nops,
}

/// What was last appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Nothing,
    Data,
    /// With the index of its mapping symbol's name.
    Code(u32),
}

pub(crate) struct Section {
    pub name: Rc<str>,
    pub attributes: Attributes,
    pub buffer: Buffer,
    pub subsection: u32,
    pub content: Content,
    /// Where code turns into data or back, with the statement that does it.
    pub changes: Vec<(Anchor, Content, Origin)>,
    /// The last statement that has added data.
    pub last_data: Origin,
    pub fields: Vec<PendingField>,
    pub late_instructions: Vec<LateInstruction>,
    pub late_data: Vec<LateData>,
    /// The literals with symbols that wait for their pool: the label, the value and the size.
    pub literals: Vec<(SymbolId, Value, usize, Origin)>,
    /// Where a linker may delete bytes.
    pub relaxable: Vec<Anchor>,
    pub rows: Vec<Row>,
    pub open_frame: Option<Box<Frame>>,
    pub layout: Layout,
}

/// A section that has been laid out.
#[derive(Default)]
pub(crate) struct Layout {
    /// By anchor. It is empty before the layout.
    pub offsets: Vec<u64>,
    /// The offsets at which a linker may delete bytes, in order.
    pub relaxable: Vec<u64>,
    pub bytes: Vec<u8>,
    pub size: u64,
    pub alignment: usize,
}

impl Section {
    pub fn new(name: Rc<str>, attributes: Attributes, abi: &Abi, has_listing: bool) -> Self {
        let mut buffer =
            if has_listing { Buffer::with_listing() } else { Buffer::new() }.of_architecture(abi.architecture);
        buffer.anchor(0);
        Self {
            name,
            attributes,
            buffer,
            subsection: 0,
            content: Content::Nothing,
            changes: Vec::new(),
            last_data: 0,
            fields: Vec::new(),
            late_instructions: Vec::new(),
            late_data: Vec::new(),
            literals: Vec::new(),
            relaxable: Vec::new(),
            rows: Vec::new(),
            open_frame: None,
            layout: Layout::default(),
        }
    }

    pub fn has(&self, flag: u64) -> bool {
        self.attributes.flags & flag != 0
    }

    /// Whether it takes no room in the file.
    pub fn is_zeroed(&self) -> bool {
        self.attributes.kind == SHT_NOBITS
    }

    #[inline]
    pub fn offset(&self, anchor: Anchor) -> u64 {
        self.layout.offsets[anchor as usize]
    }

    /// `to - from`, if it is known by now and no linker changes it.
    #[inline]
    pub fn distance(&self, to: Anchor, from: Anchor) -> Option<i64> {
        if self.layout.offsets.is_empty() {
            return self.buffer.fixed_distance(to, from);
        }
        let (to, from) = (self.offset(to), self.offset(from));
        (!self.may_shrink_between(to, from)).then_some(to as i64 - from as i64)
    }

    /// Whether a linker may delete bytes between two offsets.
    #[inline]
    pub fn may_shrink_between(&self, one: u64, other: u64) -> bool {
        let places = &self.layout.relaxable;
        places.get(places.partition_point(|&place| place < one.min(other))).is_some_and(|&next| next < one.max(other))
    }

    /// A new anchor, after the layout.
    pub fn anchor_at(&mut self, offset: u64) -> Anchor {
        self.layout.offsets.push(offset);
        self.layout.offsets.len() as Anchor - 1
    }
}
