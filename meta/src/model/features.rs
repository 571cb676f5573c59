//! Processor features and the expressions over them, for all instruction sets.

use std::fmt;
use std::ops::{BitAnd, BitOr};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    pub variant: &'static str,
    pub name: &'static str,
    pub implies: &'static [Feature],
    pub probe: Probe,
}

/// How a program asks its host for a feature.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Probe {
    Cpuid { leaf: u32, subleaf: u32, register: u8, bit: u8, state: u64 },
    CpuidVersion { leaf: u32, least: u8 },
    IsaString,
    Hwcaps([u64; 3]),
}

/// Declares each feature as a constant, and `ALL` as the list of them.
macro_rules! features {
    ($($variant:ident $name:literal $probe:expr, [$($implied:ident),*];)*) => {
        $(pub const $variant: Feature =
            Feature { variant: stringify!($variant), name: $name, implies: &[$($implied),*], probe: $probe };)*
        pub const ALL: &[Feature] = &[$($variant),*];
    };
}
pub(crate) use features;

/// An expression of `&` and `|`, kept as alternatives that each need all their features.
#[derive(Clone, Debug)]
pub(crate) struct Requirement(pub Vec<Vec<Feature>>);

/// What needs no feature at all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Base;
pub(crate) const BASE: Base = Base;

impl From<Base> for Requirement {
    fn from(_: Base) -> Self {
        Self(vec![vec![]])
    }
}

impl From<Feature> for Requirement {
    fn from(feature: Feature) -> Self {
        Self(vec![vec![feature]])
    }
}

impl<T: Into<Requirement>> BitAnd<T> for Requirement {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        let other = other.into();
        Self(self.0.iter().flat_map(|left| other.0.iter().map(move |right| [&left[..], right].concat())).collect())
    }
}

impl<T: Into<Requirement>> BitOr<T> for Requirement {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self([self.0, other.into().0].concat())
    }
}

impl<T: Into<Requirement>> BitAnd<T> for Feature {
    type Output = Requirement;

    fn bitand(self, other: T) -> Requirement {
        Requirement::from(self) & other
    }
}

impl<T: Into<Requirement>> BitOr<T> for Feature {
    type Output = Requirement;

    fn bitor(self, other: T) -> Requirement {
        Requirement::from(self) | other
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all =
            |features: &Vec<Feature>| features.iter().map(|feature| feature.variant).collect::<Vec<_>>().join(" and ");
        f.write_str(&self.0.iter().map(all).collect::<Vec<_>>().join(", or "))
    }
}
