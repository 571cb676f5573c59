//! What a debugger, a profiler or an unwinder has to know about a function.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use crate::instruction_set::InstructionSet;

/// A change in how to find the caller's frame, in the manner of the `.cfi_*` directives. Registers have their DWARF
/// numbers.
///
/// The canonical frame address, CFA, is the stack pointer as it was before the call. A function starts with the CFA
/// at the stack pointer, plus 8 on x86-64, and with the return address where the call left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnwindStep {
    /// `.cfi_def_cfa`: the CFA is `register + offset`.
    Cfa {
        /// Usually the stack pointer or the frame pointer.
        register: u16,
        /// In bytes.
        offset: i32,
    },
    /// `.cfi_def_cfa_offset`: the CFA is this far from the same register as before.
    CfaOffset(i32),
    /// `.cfi_def_cfa_register`: the CFA is as far from this register as it was from the one before.
    CfaRegister(u16),
    /// `.cfi_offset`: the caller's value of `register` is in memory at `CFA + offset`.
    Saved {
        /// The register that was saved.
        register: u16,
        /// In bytes.
        offset: i32,
    },
    /// `.cfi_restore`: this register is as it was at the start of the function.
    Restored(u16),
    /// `.cfi_remember_state`: pushes all rules on a stack, as before an epilogue that has code after it.
    RememberState,
    /// `.cfi_restore_state`: takes them off again.
    RestoreState,
    /// AArch64's `.cfi_negate_ra_state`: the return address has been signed, or is plain again.
    NegateReturnAddressState,
}

impl fmt::Display for UnwindStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cfa { register, offset } => write!(f, ".cfi_def_cfa {register}, {offset}"),
            Self::CfaOffset(offset) => write!(f, ".cfi_def_cfa_offset {offset}"),
            Self::CfaRegister(register) => write!(f, ".cfi_def_cfa_register {register}"),
            Self::Saved { register, offset } => write!(f, ".cfi_offset {register}, {offset}"),
            Self::Restored(register) => write!(f, ".cfi_restore {register}"),
            Self::RememberState => f.write_str(".cfi_remember_state"),
            Self::RestoreState => f.write_str(".cfi_restore_state"),
            Self::NegateReturnAddressState => f.write_str(".cfi_negate_ra_state"),
        }
    }
}

/// A function in finished [`Code`](crate::Code), from [`Buffer::begin_function`](crate::Buffer::begin_function).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionRecord {
    /// Its name in object files and profiles.
    pub name: String,
    /// Where it lies in the code.
    pub range: Range<usize>,
    /// Each step with the offset in the code from which it holds. Without any, the function cannot be unwound.
    pub unwind: Vec<(usize, UnwindStep)>,
}

/// How to find the caller's frame at one place: a row of DWARF's table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnwindRules {
    /// The CFA's register, and what is added to it.
    pub cfa: (u16, i32),
    /// Each register that is in memory, with its distance from the CFA.
    pub saved: Vec<(u16, i32)>,
    is_signed: bool,
}

/// The rules after some steps of a function.
#[derive(Debug)]
pub struct UnwindState {
    /// Those that hold now.
    pub rules: UnwindRules,
    remembered: Vec<UnwindRules>,
}

impl UnwindState {
    /// The state at a function's first instruction.
    pub fn at_entry(set: InstructionSet) -> Self {
        Self {
            rules: UnwindRules { cfa: set.entry_cfa(), saved: Vec::new(), is_signed: false },
            remembered: Vec::new(),
        }
    }

    /// Takes one more step.
    pub fn apply(&mut self, step: UnwindStep) {
        let rules = &mut self.rules;
        match step {
            UnwindStep::Cfa { register, offset } => rules.cfa = (register, offset),
            UnwindStep::CfaOffset(offset) => rules.cfa.1 = offset,
            UnwindStep::CfaRegister(register) => rules.cfa.0 = register,
            UnwindStep::Saved { register, offset } => {
                rules.saved.retain(|saved| saved.0 != register);
                rules.saved.push((register, offset));
            }
            UnwindStep::Restored(register) => rules.saved.retain(|saved| saved.0 != register),
            UnwindStep::RememberState => self.remembered.push(rules.clone()),
            UnwindStep::RestoreState => self.remembered.pop().into_iter().for_each(|earlier| *rules = earlier),
            UnwindStep::NegateReturnAddressState => rules.is_signed ^= true,
        }
    }
}

impl UnwindRules {
    /// The steps that turn these rules into `to`.
    pub(crate) fn steps_to(&self, to: &Self) -> impl Iterator<Item = UnwindStep> {
        let cfa = (self.cfa != to.cfa).then_some(UnwindStep::Cfa { register: to.cfa.0, offset: to.cfa.1 });
        let restored = self.saved.iter().filter(|old| to.saved.iter().all(|new| new.0 != old.0));
        let saved = to.saved.iter().filter(|new| !self.saved.contains(new));
        cfa.into_iter()
            .chain(restored.map(|old| UnwindStep::Restored(old.0)))
            .chain(saved.map(|&(register, offset)| UnwindStep::Saved { register, offset }))
            .chain((self.is_signed != to.is_signed).then_some(UnwindStep::NegateReturnAddressState))
    }
}
