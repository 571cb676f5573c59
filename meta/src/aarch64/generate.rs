//! Writes the forms as the types and tables that `opsmith-aarch64` includes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::dsl::{Access, Prefix, Role};
use super::expand::{Form, Signature};
use super::operand::Operand;
use super::{features, system_registers};
use crate::GeneratedFile;
use crate::generate::forms::{form_type, spellings};
use crate::generate::tokens::{Shared, array, hex, ident, number};
use crate::model::bits::overlapping;

pub fn files(forms: Vec<&Form>) -> Vec<GeneratedFile> {
    let (mut parameters, mut signatures) = (Shared::new(), Shared::new());
    let (mut requirements, mut mnemonics) = (Shared::new(), Shared::new());
    let (mut rows, mut names, mut manual, mut printed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut types = TokenStream::new();
    let mut forms_by_spelling: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, (form, candidates)) in forms.iter().zip(print_candidates(&forms)).enumerate() {
        let Form { mnemonic, features, .. } = form;
        let signature = number(signatures.index(&form.signature, || signature(&form.signature, &mut parameters)));
        let needs = features.to_string();
        let requirement = number(requirements.index(needs.clone(), || quote!(#features)));
        let mnemonic_index = number(mnemonics.index(mnemonic, || quote!(#mnemonic)));
        let (word, start, count) = (hex(form.fixed.value.into()), number(printed.len()), number(candidates.len()));
        rows.push(quote!(Row(#word, #mnemonic_index, #signature, #requirement, #start, #count)));
        printed.extend(candidates.into_iter().map(number));
        forms_by_spelling.entry(mnemonic.clone()).or_default().push(index);
        let syntax = manual_syntax(form);
        if form.role != Role::Spelling {
            let row = format!("`{syntax}`: `{}`{}{needs}", form.encoding, if needs.is_empty() { "" } else { ", " });
            let slots = form.signature.operands.iter().filter(|operand| !operand.slot.is_empty());
            let slots = slots.map(|operand| ident(operand.slot));
            types.extend(form_type(&form.name, &row, form.source, &quote!((#(#slots,)*)), index));
        }
        names.push(&form.name);
        manual.push(format!("{syntax}; {}", form.encoding));
    }
    let typed = number(forms.iter().filter(|form| form.role != Role::Spelling).count());
    let mut tables = quote!(pub(crate) const TYPED: u16 = #typed;);
    tables.extend([
        array("PARAMETERS", quote!(Parameter), parameters.entries()),
        array("SIGNATURES", quote!(Signature), signatures.entries()),
        array("REQUIREMENTS", quote!(Requirement<Feature>), requirements.entries()),
        array("MNEMONICS", quote!(&str), mnemonics.entries()),
        array("ROWS", quote!(Row), &rows),
        array("ACCESSES", quote!(u16), &accesses(&forms)),
        array("PRINTED", quote!(u16), &printed),
        array("NAMES", quote!(&str), &names),
        array("MANUAL", quote!(&str), &manual),
    ]);
    vec![
        GeneratedFile::new("features.rs", crate::generate::features::generate(features::ALL, features::PROFILES)),
        GeneratedFile::new("forms.rs", types),
        GeneratedFile::new("tables.rs", tables),
        GeneratedFile::new("spellings.rs", spellings(&forms_by_spelling)),
        GeneratedFile::new("system_registers.rs", system_registers::generate()),
    ]
}

/// The loads and stores of one register at a base and an offset or index, sorted by their fixed bits.
fn accesses(forms: &[&Form]) -> Vec<Literal> {
    let is_access = |form: &Form| {
        form.role == Role::Instruction
            && form.fixed.value & 0x3A00_0000 == 0x3800_0000
            && form.signature.operands.len() == 3
    };
    let mut indices: Vec<_> = (0..forms.len()).filter(|&index| is_access(forms[index])).collect();
    indices.sort_by_key(|&index| forms[index].fixed.value);
    indices.into_iter().map(number).collect()
}

/// The syntax without the words that only the generator needs.
fn manual_syntax(form: &Form) -> String {
    let syntax = ["<w ", "<rw ", "<ew "].iter().fold(form.syntax.clone(), |text, access| text.replace(access, "<"));
    let gap = if syntax.is_empty() || form.mnemonic.ends_with('.') { "" } else { " " };
    format!("{}{gap}{}", form.mnemonic, syntax.replace(" hex>", ">"))
}

/// For each form, the others that its words may print as, the preferred one first.
fn print_candidates(forms: &[&Form]) -> Vec<Vec<usize>> {
    let rank = |index: usize| (Reverse(forms[index].fixed.mask.count_ones()), forms[index].role, index);
    let is_printed = |index: usize| forms[index].role >= Role::Alias;
    let mut candidates = vec![Vec::new(); forms.len()];
    for (a, b) in overlapping(&forms.iter().map(|form| form.fixed).collect::<Vec<_>>()) {
        for (form, other) in [(a, b), (b, a)] {
            let may_yield = !is_printed(form) || forms[form].signature.traits.when_sp;
            if forms[form].role != Role::Spelling && is_printed(other) && (may_yield || rank(other) < rank(form)) {
                candidates[form].push(other);
            }
        }
    }
    for (form, list) in candidates.iter_mut().enumerate() {
        list.extend(forms[form].signature.traits.when_sp.then_some(form));
        list.sort_by_key(|&index| rank(index));
    }
    candidates
}

fn variant(value: impl std::fmt::Debug) -> Ident {
    ident(&format!("{value:?}"))
}

fn parameter(operand: &Operand, position: usize, place: usize) -> TokenStream {
    let Operand { field, signed, hex: is_hex, .. } = operand;
    let (position, bias, max) = (number(position), Literal::i32_unsuffixed(operand.bias), number(operand.max));
    let codec = ident(operand.codec);
    let Some(register) = operand.register else {
        let (scale, width) = (Literal::i32_unsuffixed(operand.scale), number(operand.width));
        let late = operand.takes_late_offset().then(|| quote!(.or_late()));
        return quote!(number(Codec::#codec, #position, #field, (#bias, #scale), #max, #width, (#signed, #is_hex)) #late);
    };
    let (kind, access, narrowed) = (ident(register.kind), variant(register.access), register.narrowed);
    let (place, allowed) = (number(place), hex(register.allowed));
    let (count, stride) = (number(register.count), number(register.stride));
    quote! {
        number(Codec::#codec, #position, #field, (#bias, 1), #max, 0, (false, false))
            .of_registers(RegisterKind::#kind, #place, Access::#access, (#allowed, #narrowed), (#count, #stride))
    }
}

fn signature<'a>(signature: &'a Signature, parameters: &mut Shared<(&'a Operand, usize, usize)>) -> TokenStream {
    let Signature { template, operands, traits, .. } = signature;
    let place = |position: usize| operands[..position].iter().filter(|operand| operand.register.is_some()).count();
    let indices = operands.iter().enumerate().map(|(position, operand)| {
        let place = if operand.register.is_some() { place(position) } else { 0 };
        number(parameters.index((operand, position, place), || parameter(operand, position, place)))
    });
    let mut tokens = quote!(signature(#template, &[#(#indices),*]));
    let mut add = |is_wanted: bool, call: TokenStream| tokens.extend(is_wanted.then_some(call));
    for &(first, second) in &signature.distinct {
        let (first, second) = (number(place(first)), number(place(second)));
        add(true, quote!(.distinct(#first, #second)));
    }
    let flag_bits = |letters: &str, environment: u8| {
        "vczn".chars().enumerate().fold(environment, |bits, (bit, flag)| bits | u8::from(letters.contains(flag)) << bit)
    };
    let environment = signature.environment;
    let flags = (flag_bits(traits.flags.0, environment.0), flag_bits(traits.flags.1, environment.1));
    let (read, written) = (number(flags.0), number(flags.1));
    add(flags != (0, 0), quote!(.flags(#read, #written)));
    let flow = traits.flow.map(variant);
    add(flow.is_some(), quote!(.flow(Flow::#flow)));
    if let Some((access, bytes)) = signature.memory {
        // A predicate or a failed exclusive store leaves memory as it was.
        let has_status = operands
            .iter()
            .any(|operand| operand.register.is_some_and(|register| register.access == Access::EarlyWrite));
        let access = if access == Access::Write && (bytes.is_none() || has_status) {
            ident("ConditionalWrite")
        } else {
            variant(access)
        };
        let (bytes, aligned) = (number(bytes.unwrap_or(0)), traits.aligned);
        add(true, quote!(.memory(Access::#access, #bytes, #aligned)));
    }
    let states: [Option<Access>; 3] = [signature.arrays[0], signature.arrays[1], traits.first_fault];
    for (index, access) in states.into_iter().enumerate() {
        let (index, access) = (number(index), access.map(variant));
        add(access.is_some(), quote!(.state(#index, Access::#access)));
    }
    let takes_predicate = traits.prefix == Prefix::Any && (template.contains("/m") || template.contains("/z"));
    add(traits.prefix != Prefix::Never, quote!(.prefixable(#takes_predicate)));
    add(traits.when_sp, quote!(.when_sp()));
    tokens
}
