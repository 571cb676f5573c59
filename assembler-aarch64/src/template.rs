//! A form's syntax as a row of pieces, which the printer writes and the parser expects.

use crate::registers::RegisterKind;

#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
pub(crate) enum Piece {
    /// Punctuation, and its text with the blanks around it.
    Mark(char, &'static str),
    /// Printed, but not needed in a source: a blank or a `#`.
    Filler(&'static str),
    Keyword(&'static str),
    /// The letters around the number in `za0h` or `c7`.
    Affix(&'static str),
    /// With its dot.
    Arrangement(&'static str),
    Integer(i32),
    Float(f32),
    /// A general register that the form fixes.
    X(u8),
    Operand(Mention),
    /// Registers in braces, and their arrangement, which can be empty.
    List(Mention, &'static str),
    /// `vgx2` or `vgx4` after a comma. A source can leave both out.
    VectorGroup(&'static str),
}

/// One place where the syntax has a parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mention {
    pub index: u8,
    /// What is added to the parameter's value here.
    pub plus: u8,
    /// How the register is written here, or `None` for a number.
    pub kind: Option<RegisterKind>,
}
