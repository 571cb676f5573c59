//! Writes the forms as the types and tables that `opsmith-riscv` includes.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::csrs;
use super::dsl::{self, Effects, Kind, Operand, Scaling};
use super::form::{Binding, Form, Origin, Parameter, Table};
use crate::GeneratedFile;
use crate::generate::forms::{form_type, spellings};
use crate::generate::tokens::{Shared, array, hex, ident, number};

pub fn files(table: &Table) -> Vec<GeneratedFile> {
    let (mut parameters, mut signatures, mut requirements) = (Shared::new(), Shared::new(), Shared::new());
    let mut list = |all: &[Parameter]| -> Vec<Ident> {
        all.iter().map(|one| ident(&format!("P{}", parameters.index(one.clone(), || parameter(one))))).collect()
    };
    let mut by_spelling: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let (mut types, mut rows, mut texts) = (TokenStream::new(), Vec::new(), Vec::new());
    let (mut printed, mut compressions) = (Vec::new(), Vec::new());
    for (index, form) in table.forms.iter().enumerate() {
        let dsl::Definition { mnemonic, features, effects, source, .. } = &form.definition;
        let (name, syntax, encoding) = (mnemonic.replace('.', "_"), syntax(form), encoding(form));
        let needs = features.to_string();
        let row = format!("`{syntax}`: `{encoding}`{}{needs}", if needs.is_empty() { "" } else { ", " });
        types.extend(form_type(&name, &row, *source, &slots(form), index));
        by_spelling.entry(mnemonic.clone()).or_default().push(index);

        let names = list(&form.parameters);
        let signature = number(signatures.index((names.clone(), *effects), || signature(&names, effects)));
        let requirement = number(requirements.index(needs, || quote!(#features)));
        let starts = (number(printed.len()), number(compressions.len()));
        let aliases = table.aliases.iter().enumerate();
        let aliases = aliases.filter(|(_, alias)| alias.is_printed && alias.binding.original == index);
        printed.extend(aliases.map(|(alias, _)| number(alias)));
        let shorter = table.compressions.iter().enumerate().filter(|(_, (_, binding))| binding.original == index);
        compressions.extend(shorter.map(|(compression, _)| number(compression)));
        let (word, (printed_start, shorter_start)) = (hex(form.pattern.fixed.value.into()), starts);
        let (printed_end, shorter_end) = (number(printed.len()), number(compressions.len()));
        rows.push(quote! {
            Row(#word, #signature, #requirement, [#printed_start, #printed_end], [#shorter_start, #shorter_end])
        });
        texts.push(quote!([#name, #mnemonic, #syntax, #encoding]));
    }
    let aliases = table.aliases.iter().enumerate().map(|(index, alias)| {
        by_spelling.entry(alias.mnemonic.clone()).or_default().push(table.forms.len() + index);
        let (mnemonic, written, binding) = (&alias.mnemonic, list(&alias.written), binding(&alias.binding));
        quote!(Alias { mnemonic: #mnemonic, written: &[#(#written),*], binding: #binding })
    });
    let aliases: Vec<_> = aliases.collect();
    let expansions = table.compressions.iter().map(|(form, expansion)| {
        let (form, binding) = (number(*form), binding(expansion));
        quote!((FormId(#form), #binding))
    });

    let constants = parameters.entries().iter().enumerate().map(|(index, parameter)| {
        let name = ident(&format!("P{index}"));
        quote!(const #name: Parameter = #parameter;)
    });
    let mut tables: TokenStream = constants.collect();
    tables.extend([
        array("SIGNATURES", quote!(Signature), signatures.entries()),
        array("REQUIREMENTS", quote!(Requirement<Feature>), requirements.entries()),
        array("ROWS", quote!(Row), &rows),
        array("TEXTS", quote!([&str; 4]), &texts),
        array("ALIASES", quote!(Alias), &aliases),
        array("PRINTED_ALIASES", quote!(u16), &printed),
        array("EXPANSIONS", quote!((FormId, Binding)), &expansions.collect::<Vec<_>>()),
        array("COMPRESSIONS", quote!(u16), &compressions),
    ]);
    vec![
        GeneratedFile::new("csrs.rs", csrs::generate()),
        GeneratedFile::new("features.rs", features()),
        GeneratedFile::new("forms.rs", types),
        GeneratedFile::new("spellings.rs", spellings(&by_spelling)),
        GeneratedFile::new("state.rs", state()),
        GeneratedFile::new("tables.rs", tables),
    ]
}

fn features() -> TokenStream {
    let profiles = dsl::profiles();
    let profiles: Vec<_> = profiles.iter().map(|(name, features)| (*name, &features[..])).collect();
    let exclusive = dsl::EXCLUSIVE;
    let overrides = quote! {
        const EXCLUSIVE: &'static [Self] = &[#(#exclusive),*];

        fn apply_item(set: crate::Features, item: &str) -> Option<Result<crate::Features, crate::Error>> {
            crate::isa_string::apply(set, item)
        }
    };
    crate::generate::features::generate_with(dsl::ALL, &profiles, overrides)
}

fn state() -> TokenStream {
    let constants = dsl::STATE.iter().enumerate().map(|(index, (name, doc))| {
        let (name, index) = (ident(name), number(index));
        quote!(#[doc = #doc] pub const #name: u8 = #index;)
    });
    let names = array("NAMES", quote!(&str), &dsl::STATE.map(|(name, _)| name.to_lowercase()));
    quote!(#(#constants)* #names)
}

fn syntax(form: &Form) -> String {
    let written = form.parameters.iter().filter(|parameter| !parameter.operand.is_implicit).map(Parameter::syntax);
    format!("{} {}", form.definition.mnemonic, written.collect::<Vec<_>>().join(", ")).trim_end().into()
}

/// The pattern, with the fields that the form fixes as bits.
fn encoding(form: &Form) -> String {
    let part = |part: &str| match form.definition.fixed.iter().find(|(name, _)| *name == part) {
        Some(("vm", value)) => value.to_string(),
        Some((_, value)) => format!("{value:05b}"),
        None => part.into(),
    };
    form.definition.pattern.split(' ').map(part).collect::<Vec<_>>().join(" ")
}

/// The tuple of marker types that says what each argument of `new` may be.
fn slots(form: &Form) -> TokenStream {
    let slots = form.parameters.iter().filter(|parameter| parameter.is_argument()).map(|parameter| {
        ident(match parameter.operand.kind {
            Kind::Gpr => "Gpr",
            Kind::Fpr => "Fpr",
            Kind::Vr => "Vr",
            Kind::Mask => "Vm",
            Kind::Memory => "Mem",
            Kind::Immediate if parameter.limits == (-2048, 2047) => "Imm12",
            Kind::Immediate => "i32",
            Kind::Relative => "Rel",
            Kind::Rounding | Kind::ExactRounding | Kind::TowardZero => "Rounding",
            Kind::Csr => "Csr",
            Kind::Vtype => "Vtype",
            Kind::FenceSet => "FenceSet",
            Kind::FloatImm => "FloatImm",
            Kind::Push | Kind::Pop => "PushFrame",
        })
    });
    quote!((#(#slots,)*))
}

fn variant(value: impl std::fmt::Debug) -> Ident {
    ident(&format!("{value:?}"))
}

fn parameter(parameter: &Parameter) -> TokenStream {
    let Parameter { operand, slot, register, value, limits: (min, max), apart, may_overlap, never } = parameter;
    let Operand { kind, access, allowed, bytes, count, alignment, scaling, is_implicit, gap, .. } = *operand;
    let (kind, access, allowed) = (variant(kind), variant(access), hex(allowed.into()));
    let scaling = match scaling {
        Scaling::Relative(exponent) => quote!(Relative(#exponent)),
        Scaling::Scalar(exponent) => quote!(Scalar(#exponent)),
        Scaling::ElementBits(bits) => quote!(ElementBits(#bits)),
        Scaling::Mask => quote!(Mask),
        Scaling::ElementGroup => quote!(ElementGroup),
        Scaling::None => quote!(None),
    };
    let multiple = Literal::u32_unsuffixed(1 << (value.value_mask().trailing_zeros() % 32));
    let gap = gap.map_or(quote!(None), |(first, last)| quote!(Some((#first, #last))));
    quote!(Parameter {
        kind: ParameterKind::#kind,
        slot: #slot,
        register: #register,
        value: #value,
        values: Values { min: #min, max: #max, multiple: #multiple, gap: #gap },
        allowed: #allowed,
        access: Access::#access,
        bytes: #bytes,
        count: #count,
        alignment: #alignment,
        scaling: Scaling::#scaling,
        is_implicit: #is_implicit,
        apart: #apart,
        may_overlap: #may_overlap,
        never: #never,
    })
}

fn signature(parameters: &[Ident], effects: &Effects) -> TokenStream {
    let Effects { reads, writes, memory, flow, elements } = *effects;
    let memory = memory.map_or(quote!(None), |(access, bytes, alignment)| {
        let (access, bytes) = (variant(access), if bytes == 0 { quote!(None) } else { quote!(Some(#bytes)) });
        quote!(Some(MemoryAccess::new(Access::#access, #bytes, #alignment)))
    });
    let flow = flow.map(variant).map_or(quote!(None), |flow| quote!(Some(Flow::#flow)));
    let elements = variant(elements);
    quote!(Signature {
        parameters: &[#(#parameters),*],
        checks: Checks::of(&[#(#parameters),*]),
        reads: #reads,
        writes: #writes,
        memory: #memory,
        flow: #flow,
        elements: Elements::#elements,
    })
}

fn binding(Binding { original, registers, immediate, fixed, nonzero }: &Binding) -> TokenStream {
    let registers = registers.map(|origin| match origin {
        Origin::Unused => quote!(Origin::Unused),
        Origin::Slot(slot) => quote!(Origin::Slot(#slot)),
        Origin::Number(number) => quote!(Origin::Number(#number)),
    });
    let immediate = immediate.map_or(quote!(None), |value| quote!(Some(#value)));
    let (original, mask, bits) = (number(*original), hex(fixed.mask.into()), hex(fixed.value.into()));
    quote!(Binding {
        original: FormId(#original),
        registers: [#(#registers),*],
        immediate: #immediate,
        mask: #mask,
        bits: #bits,
        nonzero: #nonzero,
    })
}
