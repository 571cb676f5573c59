//! What forms with the same operands and effects share.

use opsmith_core::{Access, Flow, MemoryAccess};

pub(crate) struct Signature {
    /// The operands' syntax. A parameter stands as `%`, its register letter or `#`, its index, and any `+` and offset.
    pub template: &'static str,
    /// Indices in the table of parameters: the arguments, then the implicit registers.
    pub parameters: &'static [u16],
    /// Bit `4 * a + b` is set if the registers in slots `a` and `b` must differ.
    pub distinct: u16,
    /// Those that are read, and those that are written.
    pub flags: (u8, u8),
    pub flow: Option<Flow>,
    pub memory: Option<MemoryAccess>,
    /// How ZA, ZT0 and the first-fault register are accessed.
    pub states: [Option<Access>; 3],
    /// If it may follow a `movprfx`, whether that can have a predicate.
    pub prefixable: Option<bool>,
    /// It is the preferred alias only if an operand is the stack pointer.
    pub when_sp: bool,
}

pub(crate) const fn signature(template: &'static str, parameters: &'static [u16]) -> Signature {
    let (flow, memory, prefixable) = (None, None, None);
    Signature {
        template,
        parameters,
        distinct: 0,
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
        Self { distinct: self.distinct | 1 << (4 * a + b) | 1 << (4 * b + a), ..self }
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

/// A mention of a parameter in a template.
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
