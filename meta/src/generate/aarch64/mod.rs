//! Writes the types and tables that `opsmith-aarch64` includes.

mod builder;
#[cfg(feature = "isle")]
pub(crate) mod isle;
mod signature;
mod system_registers;

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::forms::{form_type, manual_row, spellings};
use super::tokens::{Shared, array, definition, ident, number, sort_by_number};
use super::{GeneratedFile, text};
use crate::model::aarch64::{
    Codec, FIELD_PIECES, Form, MOST_OPERANDS, REGISTER_SLOTS, SP_NUMBER, Syntax, SystemRegister, Table, ZR_NUMBER,
    manual_syntax, pieces, state,
};
use crate::model::bits::overlapping;
use crate::model::{Indexing, Role};
use signature::Signatures;

pub(crate) fn files(table: &Table, registers: &[SystemRegister], enabled: &dyn Fn(&str) -> bool) -> Vec<GeneratedFile> {
    let mut chosen: Vec<_> =
        (0..table.forms.len()).filter(|&index| table.forms[index].group.is_none_or(enabled)).collect();
    // The forms without a type come last, where `FormId::all` stops and the parser tries them after the others.
    sort_by_number(&mut chosen, &|&index| usize::from(table.forms[index].role == Role::Spelling));
    let mut files = vec![
        GeneratedFile::new("features.rs", super::features::of_table(table, TokenStream::new())),
        GeneratedFile::new("flags.rs", flags()),
        GeneratedFile::new("model.rs", model()),
        GeneratedFile::new("system_registers.rs", system_registers::tables(registers)),
    ];
    files.extend(form_files(&chosen.iter().map(|&index| &table.forms[index]).collect::<Vec<_>>()));
    if enabled("builder") {
        let mut rows = vec![None; table.forms.len()];
        chosen.iter().enumerate().for_each(|(row, &index)| rows[index] = Some(row));
        files.extend(builder::files(table, &rows, enabled("generic")));
    }
    files
}

/// What the assembler has to agree on with the tables.
fn model() -> TokenStream {
    let codec = definition::<Codec>(quote!(#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)] pub(crate)));
    quote! {
        #codec
        pub(crate) const REGISTER_SLOTS: usize = #REGISTER_SLOTS;
        pub(crate) const FIELD_PIECES: usize = #FIELD_PIECES;
        pub(crate) const MOST_OPERANDS: usize = #MOST_OPERANDS;
        pub(crate) const SP_NUMBER: u8 = #SP_NUMBER;
        pub(crate) const ZR_NUMBER: u8 = #ZR_NUMBER;
    }
}

fn flags() -> TokenStream {
    let constants = state::NAMED_FLAGS.map(|(name, bit, doc)| {
        let (name, bit) = (ident(name), number(bit));
        quote!(#[doc = #doc] pub const #name: u32 = #bit;)
    });
    let names = state::NAMED_FLAGS.map(|(name, bit, _)| quote!((#name, #bit)));
    quote! {
        #(#constants)*
        /// Each flag with its name.
        pub const NAMES: &[(&str, u32)] = &[#(#names),*];
    }
}

fn form_files(forms: &[&Form]) -> [GeneratedFile; 3] {
    let (mut signatures, mut requirements, mut mnemonics) = (Signatures::new(), Shared::new(), Shared::new());
    let (mut rows, mut names, mut manual, mut printed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut types = String::new();
    let mut forms_by_spelling: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, (form, candidates)) in forms.iter().zip(print_candidates(forms)).enumerate() {
        let Form { mnemonic, features, encoding, .. } = form;
        let pieces = pieces(form);
        let syntax = manual_syntax(form, &pieces);
        let signature = signatures.index(form, &pieces);
        let requirement = requirements.index(features.to_string(), || quote!(#features));
        let mnemonic_index = mnemonics.index(mnemonic, || format!("{mnemonic:?}"));
        let (word, start, count) = (encoding.fixed.value, printed.len(), candidates.len());
        rows.push(format!("Row({word:#010X}, {mnemonic_index}, {signature}, {requirement}, {start}, {count})"));
        printed.extend(candidates);
        forms_by_spelling.entry(mnemonic.clone()).or_default().push(index);
        if form.role != Role::Spelling {
            let slots: Vec<_> = form.operands.iter().filter_map(signature::slot).collect();
            let row = manual_row(form, &syntax, &encoding.diagram);
            types += &form_type(&form.name, &row, form.source, &text::tuple(&slots), index);
        }
        names.push(format!("{:?}", form.name));
        manual.push(format!("{syntax}; {}", encoding.diagram));
    }
    let typed = number(forms.iter().filter(|form| form.role != Role::Spelling).count());
    let mut tables = quote!(pub(crate) const TYPED: u16 = #typed;);
    tables.extend([signatures.tables(), array("REQUIREMENTS", quote!(Requirement<Feature>), requirements.entries())]);
    let tables = GeneratedFile::new("tables.rs", tables).with(&[
        text::array("MNEMONICS", "&str", mnemonics.entries()),
        text::array("ROWS", "Row", &rows),
        text::numbers("ACCESSES", "u16", &accesses(forms)),
        text::numbers("PRINTED", "u16", &printed),
        text::array("NAMES", "&str", &names),
        text::strings("MANUAL", &manual),
    ]);
    [GeneratedFile { name: "forms.rs", text: types }, tables, spellings("spellings.rs", &forms_by_spelling)]
}

/// The accesses to one register at a base plus an offset or a plain index, sorted by their fixed bits. The assembler
/// chooses among them for an offset of any size.
fn accesses(forms: &[&Form]) -> Vec<usize> {
    let is_access = |form: &Form| match &form.syntax[..] {
        [Syntax::Operand { .. }, Syntax::Address { offset: Some(offset), indexing: Indexing::Offset, .. }] => {
            form.role == Role::Instruction && matches!(**offset, Syntax::Operand { .. })
        }
        _ => false,
    };
    let mut indices: Vec<_> = (0..forms.len()).filter(|&index| is_access(forms[index])).collect();
    sort_by_number(&mut indices, &|&index| forms[index].encoding.fixed.value as usize);
    indices
}

/// For each form, the others that its words may print as, the preferred one first.
fn print_candidates(forms: &[&Form]) -> Vec<Vec<usize>> {
    // The narrower alias wins: that with more fixed bits, or that for the stack pointer only. Then an alias wins
    // over an instruction, and then the first.
    let rank = |index: usize| {
        let Form { encoding, role, .. } = forms[index];
        let breadth = 2 * encoding.fixed.mask.count_zeros() as usize + usize::from(!encoding.when_sp);
        (breadth * (Role::Instruction as usize + 1) + *role as usize) * forms.len() + index
    };
    let is_printed = |index: usize| forms[index].role >= Role::Alias;
    let mut candidates = vec![Vec::new(); forms.len()];
    for (a, b) in overlapping(&forms.iter().map(|form| form.encoding.fixed).collect::<Vec<_>>()) {
        for (form, other) in [(a, b), (b, a)] {
            let may_yield = !is_printed(form) || forms[form].encoding.when_sp;
            if forms[form].role != Role::Spelling && is_printed(other) && (may_yield || rank(other) < rank(form)) {
                candidates[form].push(other);
            }
        }
    }
    for (form, list) in candidates.iter_mut().enumerate() {
        list.extend(forms[form].encoding.when_sp.then_some(form));
        sort_by_number(list, &|&index| rank(index));
    }
    candidates
}
