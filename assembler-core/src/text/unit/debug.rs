//! What `.loc` and the `.cfi_` directives have said.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::leb128;
use super::value::{SymbolId, Value};
use crate::buffer::source::Anchor;
use crate::code::cfa;
use crate::text::input::error::Origin;

/// A row of the line table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub anchor: Anchor,
    pub file: u32,
    /// In a row that describes the text itself, the statement's origin.
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
    pub isa: u8,
    /// A sum of the constants below.
    pub flags: u8,
    /// Its view: how many rows before it have its address.
    pub view: View,
}

impl Row {
    pub const IS_STATEMENT: u8 = 1;
    pub const BASIC_BLOCK: u8 = 2;
    pub const PROLOGUE_END: u8 = 4;
    pub const EPILOGUE_BEGIN: u8 = 8;
    /// `view -0`: the count of views starts anew, also at the same address.
    pub const RESETS_VIEW: u8 = 16;
}

/// A number, plus a symbol if the layout decides it.
pub(crate) type View = (u32, Option<SymbolId>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SourceFile {
    pub directory: String,
    pub name: String,
    pub md5: Option<u128>,
    pub text: Option<String>,
}

pub(crate) struct LineTable {
    pub files: BTreeMap<u32, SourceFile>,
    /// What the next `.loc` inherits.
    pub last: Row,
    /// Whether `last` waits for the next instruction.
    pub is_pending: bool,
    /// Whether the rows describe the text itself. A numbered `.file` ends that.
    pub describes_source: bool,
}

impl LineTable {
    pub fn new(describes_source: bool) -> Self {
        let last = Row { flags: Row::IS_STATEMENT, ..Row::default() };
        Self { files: BTreeMap::new(), last, is_pending: false, describes_source }
    }
}

/// An address in an unwind table, with its `DW_EH_PE_` encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pointer {
    pub encoding: u8,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
}

impl Pointer {
    pub const OMIT: u8 = 0xFF;
    pub const PC_RELATIVE: u8 = 0x10;
    /// The bits that say what it is relative to.
    pub const APPLICATION: u8 = 0x70;
    pub const SIGNED_4: u8 = 0x0B;

    /// The size that an encoding has, if it is a fixed one.
    pub fn bytes(encoding: u8) -> Option<usize> {
        // The bit of the sign makes no difference.
        [Some(8), None, Some(2), Some(4), Some(8), None, None, None][usize::from(encoding & 7)]
    }

    pub fn value(self) -> Value {
        Value { label: self.symbol, ..Value::number(self.addend.into()) }
    }
}

/// What the frames that share a common information entry agree in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Conventions {
    /// It starts without the rules of a function's entry.
    pub is_simple: bool,
    pub is_signal_frame: bool,
    pub signs_with_b_key: bool,
    pub is_tagged: bool,
    pub return_column: u16,
    pub personality: Option<Pointer>,
    pub lsda_encoding: Option<u8>,
}

/// A part of a frame's program that has to be placed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// The instructions from here on hold from this anchor.
    Advance(Anchor),
    Label(SymbolId),
    Address(Pointer),
}

/// A function from `.cfi_startproc` to `.cfi_endproc`.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    pub origin: Origin,
    pub section: u32,
    pub start: Anchor,
    pub end: Anchor,
    pub conventions: Conventions,
    pub lsda: Option<Pointer>,
    /// The instructions, without the events.
    pub program: Vec<u8>,
    /// Each with the length of the program before it.
    pub events: Vec<(u32, Event)>,
    pub cfa_offset: i32,
    pub remembered: Vec<i32>,
}

pub(crate) struct Frames {
    pub finished: Vec<Frame>,
    pub has_eh_frame: bool,
    pub has_debug_frame: bool,
}

impl Default for Frames {
    fn default() -> Self {
        Self { finished: Vec::new(), has_eh_frame: true, has_debug_frame: false }
    }
}

/// Appends an instruction whose operands are unsigned.
pub(crate) fn instruction(program: &mut Vec<u8>, opcode: u8, operands: &[u64]) {
    program.push(opcode);
    operands.iter().for_each(|&operand| program.extend(leb128::unsigned(operand)));
}

/// Appends the rule that `register` is saved at `factor` times the data alignment from the canonical frame address.
pub(crate) fn saved(program: &mut Vec<u8>, register: u16, factor: i32) {
    match (u64::try_from(factor), u8::try_from(register)) {
        (Ok(factor), Ok(low @ ..=cfa::LOW_OPERAND)) => instruction(program, cfa::OFFSET | low, &[factor]),
        (Ok(factor), _) => instruction(program, cfa::OFFSET_EXTENDED, &[register.into(), factor]),
        _ => {
            instruction(program, cfa::OFFSET_EXTENDED_SF, &[register.into()]);
            program.extend(leb128::signed(factor.into()));
        }
    }
}
