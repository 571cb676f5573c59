//! What forms with the same operands and effects share.

use crate::body::SLOTS;
use opsmith_core::{Access, Flow, MemoryAccess};

pub(crate) struct Signature {
    /// The syntax of the operands. A parameter is written `%`, then its register letter or `#`, then its index, and
    /// perhaps `+` and a digit to add: `%x0, %x0+1, [%x1]`.
    pub template: &'static str,
    /// Indices in the table of parameters: the arguments, then the implicit registers.
    pub parameters: &'static [u16],
    pub distinct: Distinct,
    /// The flags that it reads, and the flags that it writes.
    pub flags: (u8, u8),
    pub flow: Option<Flow>,
    pub memory: Option<MemoryAccess>,
    /// How ZA, ZT0 and the first-fault register are accessed.
    pub states: [Option<Access>; 3],
    /// `None` if it cannot follow a `movprfx`. Otherwise, whether that `movprfx` can be predicated.
    pub prefixable: Option<bool>,
    /// It is the preferred alias only if an operand is the stack pointer.
    pub when_sp: bool,
}

/// The pairs of register slots that must not hold the same register: a symmetric matrix of bits, with a row per slot.
#[derive(Clone, Copy)]
pub(crate) struct Distinct(u16);

impl Distinct {
    pub const NONE: Self = Self(0);

    const fn with(self, a: usize, b: usize) -> Self {
        Self(self.0 | 1 << (SLOTS * a + b) | 1 << (SLOTS * b + a))
    }

    #[inline(always)]
    pub fn contains(self, a: usize, b: usize) -> bool {
        self.0 >> (SLOTS * a + b) & 1 != 0
    }

    /// A bit for each slot that has to differ from `slot`.
    pub fn row(self, slot: usize) -> u16 {
        self.0 >> (SLOTS * slot) & ((1 << SLOTS) - 1)
    }
}

pub(crate) const fn signature(template: &'static str, parameters: &'static [u16]) -> Signature {
    let (flow, memory, prefixable) = (None, None, None);
    Signature {
        template,
        parameters,
        distinct: Distinct::NONE,
        flags: (0, 0),
        flow,
        memory,
        states: [None; 3],
        prefixable,
        when_sp: false,
    }
}

#[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
impl Signature {
    pub const fn distinct(self, a: u8, b: u8) -> Self {
        Self { distinct: self.distinct.with(a as usize, b as usize), ..self }
    }

    pub const fn flags(self, read: u8, written: u8) -> Self {
        Self { flags: (read, written), ..self }
    }

    pub const fn flow(self, flow: Flow) -> Self {
        Self { flow: Some(flow), ..self }
    }

    pub const fn memory(self, access: Access, bytes: u16, aligned: bool) -> Self {
        let alignment = if aligned { bytes } else { 1 };
        Self { memory: Some(MemoryAccess::new(access, if bytes == 0 { None } else { Some(bytes) }, alignment)), ..self }
    }

    pub const fn state(mut self, index: usize, access: Access) -> Self {
        self.states[index] = Some(access);
        self
    }

    pub const fn prefixable(self, takes_predicate: bool) -> Self {
        Self { prefixable: Some(takes_predicate), ..self }
    }

    pub const fn when_sp(self) -> Self {
        Self { when_sp: true, ..self }
    }
}

/// One occurrence of a parameter in a template.
#[derive(Clone, Copy)]
pub(crate) struct Mention {
    pub letter: u8,
    pub index: usize,
    /// What is added to the parameter's value here.
    pub offset: u8,
}

impl Mention {
    /// Reads what follows a `%`, and returns the rest of the template.
    #[inline]
    pub fn read(text: &str) -> (Self, &str) {
        let (letter, index) = (text.as_bytes()[0], usize::from(text.as_bytes()[1] - b'0'));
        match text.as_bytes()[2..] {
            [b'+', offset, ..] => (Self { letter, index, offset: offset - b'0' }, &text[4..]),
            _ => (Self { letter, index, offset: 0 }, &text[2..]),
        }
    }
}

/// The size of the elements of each SVE vector in `template`.
pub(crate) fn element_sizes(template: &str) -> impl Iterator<Item = u8> {
    template.split("%z").skip(1).filter_map(|text| element_size(text.get(1..)?))
}

/// The size in bytes that an arrangement such as `.s` at the start of `text` gives.
pub(crate) fn element_size(text: &str) -> Option<u8> {
    Some(1 << "bhsdq".find(text.strip_prefix('.')?.chars().next()?)?)
}
