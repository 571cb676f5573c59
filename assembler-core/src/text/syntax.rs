//! What an instruction set adds to the shared syntax.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::error::TextError;
use super::reader::Reader;
use crate::architecture::Architecture;
use crate::features::{Feature, FeatureSet};

/// The syntax of one instruction set. Only the assemblers implement it.
pub trait Syntax: Clone + Default + InstructionSyntax<<Self as Syntax>::Feature> {
    /// The extensions of the instruction set.
    type Feature: Feature;
}

/// The part of a [`Syntax`] that only the reader uses. `F` is its type of features.
pub trait InstructionSyntax<F> {
    /// What the buffer has to know of it.
    const ARCHITECTURE: &'static Architecture;
    /// Starts a comment that runs to the end of the line, as `//` always does.
    const COMMENT: &'static str;
    /// The size of a `.word`.
    const WORD_BYTES: usize;
    /// Whether `.align` takes an exponent, like `.p2align`, rather than a number of bytes.
    const ALIGN_TAKES_EXPONENT: bool;
    /// Writes padding that can be executed.
    const NOPS: fn(&mut [u8]);
    /// The DWARF register and the offset that give the canonical frame address when a function starts.
    const ENTRY_CFA: (u16, i32);
    /// The names that [`directive`](Self::directive) knows, for suggestions.
    const DIRECTIVES: &'static [&'static str] = &[];

    /// Whether a word among the operands is certainly not a typo, such as the name of a register.
    fn is_reserved(_word: &str) -> bool {
        false
    }

    /// The registers and keywords that can follow `mnemonic`, for suggestions.
    fn operand_words(_mnemonic: &str) -> Vec<Cow<'static, str>> {
        Vec::new()
    }

    /// The DWARF number of the register with this lower-case name.
    fn dwarf_register(name: &str) -> Option<u16>;

    /// Reads the instruction at the cursor and appends it to the buffer, if `target` can run it.
    fn instruction(&mut self, reader: &mut Reader<'_>, target: &FeatureSet<F>) -> Result<(), TextError>;

    /// Reads the operands of the directive `name`, if it is one of this instruction set's own.
    fn directive(&mut self, _name: &str, _reader: &mut Reader<'_>) -> Option<Result<(), TextError>> {
        None
    }
}
