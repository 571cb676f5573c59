//! How a loader finds out which features its host has.

use alloc::vec::Vec;

use super::{Feature, FeatureSet};

/// A question to the processor and the operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Probe {
    /// A bit of x86's `cpuid`.
    Cpuid {
        /// The value of `eax`.
        leaf: u32,
        /// The value of `ecx`.
        subleaf: u32,
        /// Which result holds the bit: 0 to 3 for `eax`, `ebx`, `ecx` and `edx`.
        register: u8,
        /// The bit's position.
        bit: u8,
        /// The bits of XCR0 that the operating system must have set as well.
        state: u64,
    },
    /// A version number in the low byte of `cpuid`'s `ebx`, as AVX10 has.
    CpuidVersion {
        /// The value of `eax`.
        leaf: u32,
        /// The first version that has the feature.
        least: u8,
    },
    /// The ISA string that the operating system reports for a RISC-V processor names it, or one that builds on it.
    IsaString,
    /// Linux on AArch64 sets all these bits of `AT_HWCAP`, `AT_HWCAP2` and `AT_HWCAP3`. Without any bits, Linux does
    /// not report the feature.
    Hwcaps([u64; 3]),
}

/// Says whether a processor has the feature with this name and probe, or `None` if its system cannot tell.
pub type Answer<'a> = &'a mut dyn FnMut(&'static str, Probe) -> Option<bool>;

impl<F: Feature> FeatureSet<F> {
    /// The features that a processor is known to have, and those that it is known to lack.
    #[doc(hidden)]
    pub fn probed(answer: Answer<'_>) -> (Self, Self) {
        let answers: Vec<_> = F::ALL.iter().map(|feature| answer(feature.name(), feature.probe())).collect();
        let answer = |feature: F| answers[usize::from(feature.index())];
        // An ISA string does not list the extensions that its members imply, so those count as present.
        let listed = F::ALL.iter().copied().filter(|&it| it.probe() == Probe::IsaString && answer(it) == Some(true));
        let listed: Self = listed.collect();
        let (mut present, mut absent) = (Self::none(), Self::none());
        for &feature in F::ALL {
            // A feature is usable only if all that it builds on are. AVX2 is not, for example, if the system does not
            // save the ymm registers.
            let needed = Self::none().with(feature);
            let answers = || needed.iter().map(|it| if listed.contains(it) { Some(true) } else { answer(it) });
            let (word, bit) = (usize::from(feature.index() / 64), feature.index() % 64);
            present.0[word] |= u64::from(answers().all(|it| it == Some(true))) << bit;
            absent.0[word] |= u64::from(answers().any(|it| it == Some(false))) << bit;
        }
        (present, absent)
    }
}
