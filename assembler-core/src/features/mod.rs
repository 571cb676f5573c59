//! Extensions of an instruction set: those that a target has, and those that an instruction needs.

pub(crate) mod probe;
pub(crate) mod requirement;

use core::fmt;
use core::marker::PhantomData;
use core::str::FromStr;

use self::probe::Probe;
use self::requirement::Requirement;
use crate::error::Error;
use crate::instruction_set::InstructionSet;
use crate::refuse;
use crate::suggest::did_you_mean;

/// An extension of an instruction set. Each assembler generates an enum that implements this.
pub trait Feature: Copy + Eq + 'static {
    /// The instruction set that these are the extensions of.
    const INSTRUCTION_SET: InstructionSet;
    /// Every feature, in the order of [`index`](Self::index).
    const ALL: &'static [Self];
    /// What every processor of this instruction set has.
    const BASELINE: &'static [Self];
    /// Names for common sets of features.
    const PROFILES: &'static [(&'static str, &'static [Self])];

    /// What [`FeatureSet::all`] leaves out, as it takes the encodings of a more common feature.
    #[doc(hidden)]
    const EXCLUSIVE: &'static [Self] = &[];

    /// Applies one item of a list to `set`, if the instruction set has a notation of its own for it.
    #[doc(hidden)]
    fn apply_item(_set: FeatureSet<Self>, _item: &str) -> Option<Result<FeatureSet<Self>, Error>> {
        None
    }

    /// Calls `FeatureSet::apply_list`. It is not generic, so a user's crate does not compile the parser again.
    #[doc(hidden)]
    fn apply_list(set: FeatureSet<Self>, list: &str) -> Result<FeatureSet<Self>, Error>;

    /// The position in [`ALL`](Self::ALL).
    #[doc(hidden)]
    fn index(self) -> u8;
    /// The name in lower case, as LLVM spells it.
    fn name(self) -> &'static str;
    /// The features that this one builds on.
    fn implies(self) -> &'static [Self];
    /// How a program finds out whether its host has this feature.
    #[doc(hidden)]
    fn probe(self) -> Probe;
    /// The requirement that a [`Sink`](crate::Sink) is told of by this index.
    #[doc(hidden)]
    fn requirement(index: u8) -> Option<Requirement<Self>>;
}

/// A bit for each [`Feature::index`].
pub(crate) type FeatureBits = [u64; 4];

/// The features of a target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FeatureSet<F>(pub(crate) FeatureBits, pub(crate) PhantomData<F>);

impl<F: Feature> FeatureSet<F> {
    /// No feature, not even the baseline.
    pub const fn none() -> Self {
        Self([0; 4], PhantomData)
    }

    /// What every processor of this instruction set has.
    pub fn baseline() -> Self {
        F::BASELINE.iter().copied().collect()
    }

    /// Every feature but the [exclusive](Feature::EXCLUSIVE) ones.
    pub fn all() -> Self {
        // Every new assembler calls this, so it starts from a constant instead of following the implications.
        let mut bits = const {
            let (mut bits, mut index) = ([0; 4], 0);
            while index < F::ALL.len() {
                bits[index / 64] |= 1 << (index % 64);
                index += 1;
            }
            bits
        };
        F::EXCLUSIVE
            .iter()
            .for_each(|feature| bits[usize::from(feature.index() / 64)] &= !(1 << (feature.index() % 64)));
        Self(bits, PhantomData)
    }

    /// Whether `feature` is a member.
    #[inline]
    pub fn contains(&self, feature: F) -> bool {
        self.0[usize::from(feature.index() / 64)] >> (feature.index() % 64) & 1 != 0
    }

    /// Adds `feature` and all that it builds on.
    #[must_use]
    pub fn with(mut self, feature: F) -> Self {
        if self.contains(feature) {
            return self;
        }
        self.0[usize::from(feature.index() / 64)] |= 1 << (feature.index() % 64);
        self.with_all(feature.implies())
    }

    /// Removes `feature` and all that builds on it.
    #[must_use]
    pub fn without(self, feature: F) -> Self {
        self.iter().filter(|&other| !Self::none().with(other).contains(feature)).collect()
    }

    /// The members.
    pub fn iter(self) -> impl Iterator<Item = F> {
        F::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }

    /// Applies a list of features, profiles and RISC-V ISA strings, separated by commas. A `-` before a feature removes
    /// it, and `all` stands for [`all`](Self::all).
    #[inline]
    pub fn with_list(self, list: &str) -> Result<Self, Error> {
        F::apply_list(self, list)
    }

    #[doc(hidden)]
    pub fn apply_list(mut self, list: &str) -> Result<Self, Error> {
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            if item.eq_ignore_ascii_case("all") {
                self = Self::all();
                continue;
            }
            if let Some(applied) = F::apply_item(self, item) {
                self = applied?;
                continue;
            }
            let name = item.strip_prefix(['+', '-']).unwrap_or(item);
            let feature = F::ALL.iter().find(|feature| feature.name().eq_ignore_ascii_case(name));
            let profile = F::PROFILES.iter().find(|(profile, _)| profile.eq_ignore_ascii_case(name));
            self = match (feature, profile, item.starts_with('-')) {
                (Some(&feature), _, false) => self.with(feature),
                (Some(&feature), _, true) => self.without(feature),
                (None, Some((_, features)), false) => self.with_all(features),
                _ => {
                    let profiles = F::PROFILES.iter().map(|profile| profile.0);
                    let near = did_you_mean(name, F::ALL.iter().map(|feature| feature.name()).chain(profiles));
                    return Err(match near.is_empty() {
                        true => refuse::name(
                            name,
                            format_args!("{name:?} is not a feature; the features are {}", Self::all()),
                        ),
                        false => refuse::name(name, format_args!("{name:?} is not a feature{near}")),
                    });
                }
            };
        }
        Ok(self)
    }

    fn with_all(self, features: &[F]) -> Self {
        features.iter().copied().fold(self, Self::with)
    }
}

impl<F: Feature> FromIterator<F> for FeatureSet<F> {
    fn from_iter<I: IntoIterator<Item = F>>(features: I) -> Self {
        features.into_iter().fold(Self::none(), Self::with)
    }
}

/// The baseline, changed by a list as in [`with_list`](FeatureSet::with_list).
impl<F: Feature> FromStr for FeatureSet<F> {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        Self::baseline().with_list(list)
    }
}

impl<F: Feature> fmt::Display for FeatureSet<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_joined(f, self.iter().map(F::name), ",")
    }
}

impl<F: Feature> fmt::Debug for FeatureSet<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}

fn write_joined(f: &mut fmt::Formatter<'_>, items: impl Iterator<Item: fmt::Display>, joint: &str) -> fmt::Result {
    items.enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { joint }))
}
