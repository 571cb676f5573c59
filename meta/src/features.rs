//! Processor features and the expressions over them, for all instruction sets.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::generate::{hex, ident};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    pub variant: &'static str,
    pub name: &'static str,
    pub implies: &'static [Feature],
    pub probe: Probe,
}

/// Mirrors `opsmith_core::Probe`.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "each table uses its own")]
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
pub(crate) struct Requirement(Vec<Vec<Feature>>);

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

impl ToTokens for Requirement {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let alternatives = self.0.iter().map(|all| quote!(&[#(#all),*]));
        tokens.extend(quote!(Requirement(&[#(#alternatives),*])));
    }
}

impl ToTokens for Feature {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = ident(self.variant);
        tokens.extend(quote!(Feature::#variant));
    }
}

impl ToTokens for Probe {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let probe = match *self {
            Self::Cpuid { leaf, subleaf, register, bit, state } => {
                let (leaf, state) = (hex(leaf.into()), hex(state));
                quote!(Cpuid { leaf: #leaf, subleaf: #subleaf, register: #register, bit: #bit, state: #state })
            }
            Self::CpuidVersion { leaf, least } => quote!(CpuidVersion { leaf: #leaf, least: #least }),
            Self::IsaString => quote!(IsaString),
            Self::Hwcaps(words) => {
                let words = words.map(hex);
                quote!(Hwcaps([#(#words),*]))
            }
        };
        tokens.extend(quote!(opsmith_core::Probe::#probe));
    }
}

/// The `Feature` enum of one instruction set. The first profile is its baseline.
pub(crate) fn generate(all: &[Feature], profiles: &[(&str, &[Feature])]) -> TokenStream {
    generate_with(all, profiles, TokenStream::new())
}

/// As [`generate`], with `overrides` for the provided items of the `Feature` trait.
pub(crate) fn generate_with(all: &[Feature], profiles: &[(&str, &[Feature])], overrides: TokenStream) -> TokenStream {
    let variants = all.iter().map(|feature| {
        let (variant, doc) = (ident(feature.variant), format!(" `{}`", feature.name));
        quote!(#[doc = #doc] #variant)
    });
    let baseline = profiles[0].1;
    let profiles = profiles.iter().map(|(name, features)| quote!((#name, &[#(#features),*])));
    let count = Literal::usize_unsuffixed(all.len());
    let details = all.iter().map(|Feature { name, implies, probe, .. }| quote!((#name, &[#(#implies),*], #probe)));
    quote! {
        /// An extension of the instruction set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(u8)]
        #[allow(non_camel_case_types)]
        pub enum Feature { #(#variants),* }

        static DETAILS: [(&str, &[Feature], opsmith_core::Probe); #count] = [#(#details),*];

        impl opsmith_core::Feature for Feature {
            const ALL: &'static [Self] = &[#(#all),*];
            const BASELINE: &'static [Self] = &[#(#baseline),*];
            const PROFILES: &'static [(&'static str, &'static [Self])] = &[#(#profiles),*];
            const INSTRUCTION_SET: opsmith_core::InstructionSet = crate::architecture::INSTRUCTION_SET;
            #overrides

            #[inline]
            fn index(self) -> u8 { self as u8 }
            fn name(self) -> &'static str { DETAILS[self as usize].0 }
            fn implies(self) -> &'static [Self] { DETAILS[self as usize].1 }
            fn probe(self) -> opsmith_core::Probe { DETAILS[self as usize].2 }
            fn requirement(index: u8) -> Option<opsmith_core::Requirement<Self>> { crate::architecture::requirement(index) }
        }
    }
}
