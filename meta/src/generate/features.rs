//! Writes an instruction set's `Feature` enum.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::tokens::{hex, ident};
use crate::model::features::{Feature, Probe, Requirement};
use crate::model::{Isa, Table};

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

/// The `Feature` enum of one instruction set, with `overrides` for the provided items of the `Feature` trait.
pub(crate) fn of_table<I: Isa>(table: &Table<I>, overrides: TokenStream) -> TokenStream {
    let (all, profiles) = (table.features, &table.profiles);
    let variants = all.iter().map(|feature| {
        let (variant, doc) = (ident(feature.variant), format!(" `{}`", feature.name));
        quote!(#[doc = #doc] #variant)
    });
    let baseline = &profiles[0].1;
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
            #[inline(never)]
            fn apply_list(set: crate::Features, list: &str) -> Result<crate::Features, opsmith_core::Error> { set.apply_list(list) }
            fn name(self) -> &'static str { DETAILS[self as usize].0 }
            fn implies(self) -> &'static [Self] { DETAILS[self as usize].1 }
            fn probe(self) -> opsmith_core::Probe { DETAILS[self as usize].2 }
            fn requirement(index: u8) -> Option<opsmith_core::Requirement<Self>> { crate::architecture::requirement(index) }
        }
    }
}
