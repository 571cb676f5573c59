//! A line of the table, and the words that can follow it.

use super::*;
use crate::model::riscv::Variant;
use crate::model::{Effects, Memory, Role, Source};

/// In place of a number of bytes: registers or the vector length decide how many.
pub const UNBOUNDED: u16 = 0;

/// One call of `inst` with its words.
#[derive(Clone, Debug)]
pub struct Definition {
    pub source: Source,
    pub mnemonic: String,
    pub operands: Vec<Operand>,
    pub pattern: String,
    /// The fields of the pattern that it fixes, each with its bits.
    pub fixed: Vec<(&'static str, &'static str)>,
    pub features: Requirement,
    pub effects: Effects,
    /// Pairs of operands, by name.
    pub distinct: Vec<(&'static str, &'static str)>,
    pub elements: Option<Elements>,
    pub is_special_case: bool,
    /// The 32-bit instructions that it stands for, each with its binding.
    pub expansions: Vec<(&'static str, &'static str)>,
    pub variant: Option<Variant>,
    /// The instruction whose operation it does, and whether it does that on 32 bits.
    pub variant_of: Option<(String, bool)>,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub source: Source,
    pub role: Role,
    pub syntax: String,
    pub original: String,
    pub binding: String,
}

/// What one line of the table defines. A word applies to each of its instructions.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub definitions: Vec<Definition>,
    pub aliases: Vec<Alias>,
}

impl FromIterator<Self> for Line {
    fn from_iter<I: IntoIterator<Item = Self>>(lines: I) -> Self {
        lines.into_iter().fold(Self::default(), |mut all, line| {
            all.definitions.extend(line.definitions);
            all.aliases.extend(line.aliases);
            all
        })
    }
}

/// An instruction with its operands in the order of the syntax, and its bits as the manual draws them.
#[track_caller]
pub fn inst(
    mnemonic: impl Into<String>,
    operands: &[Operand],
    pattern: impl Into<String>,
    features: impl Into<Requirement>,
) -> Line {
    let definition = Definition {
        source: Source::here(),
        mnemonic: mnemonic.into(),
        operands: operands.into(),
        pattern: pattern.into(),
        fixed: Vec::new(),
        features: features.into(),
        effects: Effects::default(),
        distinct: Vec::new(),
        elements: None,
        is_special_case: false,
        expansions: Vec::new(),
        variant: None,
        variant_of: None,
    };
    Line { definitions: vec![definition], aliases: Vec::new() }
}

/// Another syntax for some encodings of `original`, which print as the first alias that fits them. `syntax` names the
/// original's operands, and `binding` gives those that it leaves out, as in `rd=0, rs2=rs1, imm=-1`.
#[track_caller]
pub fn alias(syntax: impl Into<String>, original: impl Into<String>, binding: impl Into<String>) -> Line {
    let (syntax, original, binding) = (syntax.into(), original.into(), binding.into());
    let alias = Alias { source: Source::here(), role: Role::Alias, syntax, original, binding };
    Line { definitions: Vec::new(), aliases: vec![alias] }
}

/// As [`alias`]: the parser takes it and the builder has a method for it. But it is never printed.
#[track_caller]
pub fn synonym(syntax: impl Into<String>, original: impl Into<String>, binding: impl Into<String>) -> Line {
    let mut line = alias(syntax, original, binding);
    line.aliases[0].role = Role::Synonym;
    line
}

impl Line {
    pub(super) fn each(mut self, change: impl FnMut(&mut Definition)) -> Self {
        self.definitions.iter_mut().for_each(change);
        self
    }

    /// Changes the operand with this name, in the instructions that have it.
    pub fn change(self, name: &str, change: impl Fn(Operand) -> Operand) -> Self {
        self.each(|definition| {
            let named = definition.operands.iter_mut().filter(|operand| operand.name == name);
            named.for_each(|operand| *operand = change(*operand));
        })
    }

    /// `name=bits` gives a field of the pattern these bits, and drops its operand.
    pub fn fix(self, assignment: &'static str) -> Self {
        let (name, bits) = assignment.split_once('=').unwrap_or((assignment, ""));
        self.each(|definition| {
            definition.operands.retain(|operand| operand.name != name);
            definition.fixed.push((name, bits));
        })
    }

    /// Adds registers that the syntax leaves out.
    pub fn implicit<const N: usize>(self, registers: [Operand; N]) -> Self {
        let registers = registers.map(|register| Operand { is_implicit: true, ..register });
        self.each(|definition| definition.operands.extend(registers))
    }

    /// Adds to the features that a helper has given the line.
    pub fn requires(self, features: impl Into<Requirement>) -> Self {
        let features = features.into();
        self.each(|definition| definition.features = definition.features.clone() & features.clone())
    }

    /// Replaces the features that a helper has given the line.
    pub fn needs(self, features: impl Into<Requirement>) -> Self {
        let features = features.into();
        self.each(|definition| definition.features = features.clone())
    }

    pub fn reads(self, state: u32) -> Self {
        self.each(|definition| definition.effects.reads |= state)
    }

    pub fn writes(self, state: u32) -> Self {
        self.each(|definition| definition.effects.writes |= state)
    }

    pub fn updates(self, state: u32) -> Self {
        self.reads(state).writes(state)
    }

    /// It can raise floating-point exceptions.
    pub fn signals(self) -> Self {
        self.updates(FFLAGS)
    }

    fn accesses(self, access: Access, bytes: u16) -> Self {
        let bytes = (bytes != UNBOUNDED).then_some(bytes);
        self.each(|definition| definition.effects.memory = Some(Memory { access, bytes, alignment: 1 }))
    }

    pub fn loads(self, bytes: u16) -> Self {
        self.accesses(Access::Read, bytes)
    }

    pub fn stores(self, bytes: u16) -> Self {
        self.accesses(Access::Write, bytes)
    }

    /// A store that can fail, and then leaves memory as it was.
    pub fn may_store(self, bytes: u16) -> Self {
        self.accesses(Access::ConditionalWrite, bytes)
    }

    pub fn loads_and_stores(self, bytes: u16) -> Self {
        self.accesses(Access::ReadWrite, bytes)
    }

    /// No access to memory may move across it.
    pub fn orders_memory(self) -> Self {
        self.loads_and_stores(UNBOUNDED)
    }

    /// The access that the line has declared has to be aligned to its size.
    pub fn aligned(self) -> Self {
        self.each(|definition| {
            definition.effects.memory.iter_mut().for_each(|memory| memory.alignment = memory.bytes.unwrap_or(1));
        })
    }

    /// The assembler tells a call from a jump or a return by the registers.
    pub fn flow(self, flow: Flow) -> Self {
        self.each(|definition| definition.effects.flow = Some(flow))
    }

    /// `operand` must not overlap any of the `others` that the instruction has, whatever their widths.
    pub fn distinct(self, operand: Operand, others: &[Operand]) -> Self {
        self.each(|definition| definition.distinct.extend(others.iter().map(|other| (operand.name, other.name))))
    }

    /// If both sources are one register, the result does not depend on its value.
    pub fn cancels(self) -> Self {
        self.each(|definition| definition.effects.cancels = true)
    }

    /// Its encodings lie among those of another instruction, as a hint's do.
    pub fn special_case(self) -> Self {
        self.each(|definition| definition.is_special_case = true)
    }

    /// It does what `original` does, and replaces it in compressed code. The operands go by name, and `binding` gives
    /// the others. `rd!=0` there keeps compression away from the encodings that are hints.
    pub fn expands_to(self, original: &'static str, binding: &'static str) -> Self {
        self.each(|definition| definition.expansions.push((original, binding)))
    }

    /// It does what `instruction` does, with another kind of last source. ISLE gets a term that chooses between them.
    pub fn variant_of(self, instruction: &str) -> Self {
        self.each(|definition| definition.variant_of = Some((instruction.into(), false)))
    }

    /// As `variant_of`, and it works on 32 bits.
    pub fn word_variant_of(self, instruction: &str) -> Self {
        self.each(|definition| definition.variant_of = Some((instruction.into(), true)))
    }

    /// It is the floating-point `operation` for a format of this size.
    pub fn sized_variant_of(self, operation: &str, bytes: u16) -> Self {
        let variant = Variant { operation: operation.into(), has_wide_source: false, bytes: Some(bytes) };
        self.each(|definition| definition.variant = Some(variant.clone()))
    }
}
