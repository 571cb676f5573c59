//! What a buffer and its code know of their instruction set.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use crate::layout::BranchStep;
use crate::{Feature, FeatureSet, Probe, Requirement};

/// The kind of processor that [`Code`](crate::Code) is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// x86-64
    X64,
    /// AArch64
    Aarch64,
    /// 64-bit RISC-V
    Riscv64,
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["x86-64", "AArch64", "RV64"][*self as usize])
    }
}

/// Says whether a processor has the feature with this name and probe, or `None` if its system cannot tell.
pub type Answer<'a> = &'a mut dyn FnMut(&'static str, Probe) -> Option<bool>;

/// An instruction set, without the type of its features. Each assembler has one.
#[derive(Debug)]
pub struct Architecture {
    pub(crate) set: InstructionSet,
    /// Every instruction lies at a multiple of this.
    pub(crate) instruction_alignment: usize,
    pub(crate) veneer: Option<&'static Veneer>,
    pub(crate) absent: fn(Answer<'_>) -> [u64; 4],
    pub(crate) first_unmet: fn(&RequirementSet, [u64; 4]) -> Option<String>,
}

impl Architecture {
    /// The one whose features are `F`.
    pub const fn of<F: Feature>(instruction_alignment: usize, veneer: Option<&'static Veneer>) -> Self {
        Self {
            set: F::INSTRUCTION_SET,
            instruction_alignment,
            veneer,
            absent: |answer| FeatureSet::<F>::probed(answer).1.0,
            first_unmet: first_unmet::<F>,
        }
    }
}

/// The plain jump through which a branch gets further than it reaches by itself.
#[derive(Debug)]
pub struct Veneer {
    /// Its one step.
    pub jump: &'static [BranchStep],
    /// Its payload.
    pub payload: u32,
    /// Tells what the branch with a payload is.
    pub flow: fn(u32) -> crate::Flow,
    /// What to do if there is no place for one.
    pub advice: &'static str,
}

/// Requirements, by their index in an assembler's table.
#[derive(Clone, Copy, Debug, Default)]
pub struct RequirementSet([u64; 4]);

impl RequirementSet {
    pub(crate) fn of(members: &[bool; 256]) -> Self {
        let mut set = Self::default();
        // Few are set, so most runs are passed over with one comparison.
        for (run, members) in members.as_chunks::<16>().0.iter().enumerate().filter(|(_, run)| **run != [false; _]) {
            let bits = members.iter().rev().fold(0, |bits, &is_member| bits << 1 | u64::from(is_member));
            set.0[run / 4] |= bits << (16 * (run % 4));
        }
        set
    }

    pub(crate) fn indices(self) -> impl Iterator<Item = u8> {
        (0..4_u8)
            .filter(move |&word| self.0[usize::from(word)] != 0)
            .flat_map(move |word| crate::RegisterSet(self.0[usize::from(word)]).iter().map(move |bit| 64 * word + bit))
    }

    pub(crate) fn iter<F: Feature>(self) -> impl Iterator<Item = Requirement<F>> {
        self.indices().filter_map(F::requirement).filter(|requirement| !requirement.is_met_by(&FeatureSet::none()))
    }
}

/// Names what is missing for the first of `used` that is known not to be met.
fn first_unmet<F: Feature>(used: &RequirementSet, absent: [u64; 4]) -> Option<String> {
    let possible = FeatureSet::<F>(absent.map(|bits| !bits), PhantomData);
    used.iter().find(|requirement| !requirement.is_met_by(&possible)).map(|unmet| unmet.beyond(possible).to_string())
}

impl<F: Feature> FeatureSet<F> {
    /// The features that a processor is known to have, and those that it is known to lack.
    #[doc(hidden)]
    pub fn probed(answer: Answer<'_>) -> (Self, Self) {
        let answers: Vec<_> = F::ALL.iter().map(|feature| answer(feature.name(), feature.probe())).collect();
        let answer = |feature: F| answers[usize::from(feature.index())];
        // An ISA string leaves out what its names imply.
        let listed = F::ALL.iter().copied().filter(|&it| it.probe() == Probe::IsaString && answer(it) == Some(true));
        let listed: Self = listed.collect();
        let (mut present, mut absent) = (Self::none(), Self::none());
        for &feature in F::ALL {
            // Elsewhere a feature is no use without those that it builds on, as AVX2 is if the system does not save
            // the ymm registers.
            let needed = Self::none().with(feature);
            let answers = || needed.iter().map(|it| if listed.contains(it) { Some(true) } else { answer(it) });
            let (word, bit) = (usize::from(feature.index() / 64), feature.index() % 64);
            present.0[word] |= u64::from(answers().all(|it| it == Some(true))) << bit;
            absent.0[word] |= u64::from(answers().any(|it| it == Some(false))) << bit;
        }
        (present, absent)
    }
}
