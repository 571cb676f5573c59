//! What an instruction set adds to the shared syntax.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::reader::Reader;
use crate::features::{Feature, FeatureSet};
use crate::text::input::error::TextError;
use crate::text::unit::abi::Abi;

/// The syntax of one instruction set. Only the assemblers implement it.
pub trait Syntax: Clone + Default + InstructionSyntax<<Self as Syntax>::Feature> {
    /// The extensions of the instruction set.
    type Feature: Feature;
}

/// The processor that the next instruction is for. Directives such as `.arch` change it.
#[derive(Clone, Copy)]
pub struct Target<F> {
    /// What is accepted.
    pub features: FeatureSet<F>,
    /// Whether the user has given it. If not, every instruction is accepted but none presumed.
    pub is_named: bool,
}

/// The part of a [`Syntax`] that only the reader uses. `F` is its type of features.
pub trait InstructionSyntax<F> {
    /// What the reader has to know of it.
    const ABI: &'static Abi;
    /// The names that [`directive`](Self::directive) knows, for suggestions.
    const DIRECTIVES: &'static [&'static str];

    /// Whether a word among the operands is certainly not a typo, such as the name of a register.
    fn is_reserved(&self, word: &str) -> bool;

    /// The registers and keywords that can follow `mnemonic`, for suggestions.
    fn operand_words(&self, mnemonic: &str) -> Vec<Cow<'static, str>>;

    /// Runs before the first statement.
    fn begin(&mut self, _reader: &mut Reader<'_>, _target: &Target<F>) {}

    /// Reads the instruction at the cursor and appends it, if `target` can run it.
    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Target<F>) -> Result<(), TextError>;

    /// Reads the operands of a directive, which is one of [`DIRECTIVES`](Self::DIRECTIVES).
    fn directive(
        &mut self,
        name: &'static str,
        reader: &mut Reader<'_>,
        target: &mut Target<F>,
    ) -> Result<(), TextError>;

    /// Reads the rest of `name .req register`.
    fn name_register(&mut self, _name: &str, reader: &mut Reader<'_>) -> Result<(), TextError> {
        Err(reader.cursor.error("only AArch64 has `.req`"))
    }

    /// Runs after the last statement.
    fn end(&mut self, _reader: &mut Reader<'_>, _target: &Target<F>) {}
}

/// A syntax with its target, as a trait object, so that the reader is compiled once.
pub(crate) trait Instructions {
    fn directives(&self) -> &'static [&'static str];
    fn is_reserved(&self, word: &str) -> bool;
    fn operand_words(&self, mnemonic: &str) -> Vec<Cow<'static, str>>;
    fn begin(&mut self, reader: &mut Reader<'_>);
    fn instruction(&mut self, reader: &mut Reader<'_>) -> Result<(), TextError>;
    fn directive(&mut self, name: &'static str, reader: &mut Reader<'_>) -> Result<(), TextError>;
    fn name_register(&mut self, name: &str, reader: &mut Reader<'_>) -> Result<(), TextError>;
    fn end(&mut self, reader: &mut Reader<'_>);
}

impl<S: Syntax> Instructions for (S, Target<S::Feature>) {
    fn directives(&self) -> &'static [&'static str] {
        S::DIRECTIVES
    }

    fn is_reserved(&self, word: &str) -> bool {
        self.0.is_reserved(word)
    }

    fn operand_words(&self, mnemonic: &str) -> Vec<Cow<'static, str>> {
        self.0.operand_words(mnemonic)
    }

    fn begin(&mut self, reader: &mut Reader<'_>) {
        self.0.begin(reader, &self.1);
    }

    fn instruction(&mut self, reader: &mut Reader<'_>) -> Result<(), TextError> {
        self.0.instruction(reader, &self.1)
    }

    fn directive(&mut self, name: &'static str, reader: &mut Reader<'_>) -> Result<(), TextError> {
        self.0.directive(name, reader, &mut self.1)
    }

    fn name_register(&mut self, name: &str, reader: &mut Reader<'_>) -> Result<(), TextError> {
        self.0.name_register(name, reader)
    }

    fn end(&mut self, reader: &mut Reader<'_>) {
        self.0.end(reader, &self.1);
    }
}
