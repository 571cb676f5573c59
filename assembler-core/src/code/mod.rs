//! Finished code, and the records that come with it.

pub mod cfa;
pub(crate) mod fixup;
pub(crate) mod linkage;
pub(crate) mod listing;
pub(crate) mod records;
pub(crate) mod relocate;
pub(crate) mod site;
pub(crate) mod unwind;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use self::fixup::FixupKind;
use self::listing::{Line, Listing};
use self::records::Records;
use self::unwind::{FunctionRecord, UnwindStep};
use crate::architecture::Architecture;
use crate::error::{Error, ErrorKind};
use crate::features::probe::Answer;
use crate::features::requirement::{Requirement, RequirementSet};
use crate::features::{Feature, FeatureSet};
use crate::instruction_set::InstructionSet;
use crate::label::{Label, Symbol};
use crate::operand::TrapCode;
use crate::stamp::Stamp;

/// Finished machine code, from [`Buffer::finish`](crate::Buffer::finish).
#[derive(Clone, Debug)]
pub struct Code {
    pub(crate) bytes: Vec<u8>,
    pub(crate) alignment: usize,
    pub(crate) architecture: Option<&'static Architecture>,
    pub(crate) requirements: RequirementSet,
    pub(crate) stamp: Stamp,
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) traps: Vec<Trap>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) lines: Vec<Line<usize>>,
    pub(crate) functions: Vec<FunctionRecord>,
    pub(crate) loose_steps: Vec<(usize, UnwindStep)>,
    pub(crate) records: Option<Box<Records>>,
}

/// An instruction that may fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trap {
    /// Where the instruction starts.
    pub offset: usize,
    /// The code that it was given.
    pub code: TrapCode,
}

/// A field that can be filled only when the code has its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the field starts.
    pub offset: usize,
    /// The field's layout.
    pub kind: &'static FixupKind,
    /// What it refers to.
    pub target: RelocationTarget,
    /// What is added to the target's address.
    pub addend: i64,
}

/// What a [`Relocation`] refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationTarget {
    /// The first byte of this code.
    Start,
    /// An address outside it.
    Symbol(Symbol),
    /// The first byte of its [data cells](Code::cells).
    Cells,
}

impl Code {
    /// The code and its constants. The fields of [`relocations`](Self::relocations) are still zero.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The code must be loaded at a multiple of this for its alignments to hold.
    pub fn alignment(&self) -> usize {
        self.alignment
    }

    /// What it runs on. Only a [`Buffer`](crate::Buffer) that never got an instruction does not know.
    pub fn instruction_set(&self) -> Option<InstructionSet> {
        self.architecture.map(|architecture| architecture.set)
    }

    /// What its instructions need of a processor, each once. There is none if `F` is of another instruction set.
    pub fn requirements<F: Feature>(&self) -> impl Iterator<Item = Requirement<F>> + use<F> {
        let is_own = self.instruction_set() == Some(F::INSTRUCTION_SET);
        if is_own { self.requirements } else { RequirementSet::default() }.iter()
    }

    /// Refuses a `target` that cannot run all of it, and names what that lacks.
    pub fn check_available<F: Feature>(&self, target: &FeatureSet<F>) -> Result<(), Error> {
        match self.instruction_set() {
            Some(own) if own != F::INSTRUCTION_SET => {
                Err(ErrorKind::WrongInstructionSet { code: own, target: F::INSTRUCTION_SET }.into())
            }
            _ => self.requirements().try_for_each(|requirement| requirement.check(target)),
        }
    }

    /// Forgets its [`requirements`](Self::requirements), so that a loader takes it on any processor of its instruction
    /// set. This is for code that tests for a feature before it uses it.
    #[must_use]
    pub fn without_requirements(self) -> Self {
        Self { requirements: RequirementSet::default(), ..self }
    }

    /// Where `label` was bound.
    pub fn offset(&self, label: Label) -> Result<usize, Error> {
        match self.labels.get(label.index() as usize).filter(|_| self.stamp.owns(label.stamp())) {
            Some(Some(offset)) => Ok(*offset as usize),
            Some(None) => Err(ErrorKind::Unresolved(label.into()).into()),
            None => Err(ErrorKind::ForeignLabel(label).into()),
        }
    }

    /// The instructions that may fault, by rising offset.
    pub fn traps(&self) -> &[Trap] {
        &self.traps
    }

    /// The fields that are left to the loader, by rising offset.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// The functions, by rising offset.
    pub fn functions(&self) -> &[FunctionRecord] {
        &self.functions
    }

    /// The unwind steps that lie outside all functions, as those of a prologue do until it fills its gap.
    pub fn loose_unwind_steps(&self) -> &[(usize, UnwindStep)] {
        &self.loose_steps
    }

    /// Offsets and bytes, with their text if the buffer kept a listing.
    pub fn listing(&self) -> Listing<'_> {
        Listing { bytes: &self.bytes, lines: &self.lines }
    }
}

/// For the loader, which does not know the type of the features.
#[doc(hidden)]
impl Code {
    /// The features of its instruction set that a processor is known to lack, as bits.
    pub fn absent_features(&self, answer: Answer<'_>) -> [u64; 4] {
        self.architecture.map_or([0; 4], |architecture| (architecture.absent)(answer))
    }

    /// The names of some of `absent` that it cannot do without.
    pub fn missing_features(&self, absent: [u64; 4]) -> Option<String> {
        (self.architecture?.first_unmet)(&self.requirements, absent)
    }
}
