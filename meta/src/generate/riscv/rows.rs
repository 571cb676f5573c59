//! Writes each form's row of the assembler's table, and its type.

use proc_macro2::TokenStream;
use quote::quote;

use super::Selection;
use crate::generate::forms::{form_type, manual_row, parameter_constants, parameter_name};
use crate::generate::tokens::{Shared, array, hex, number, variant};
use crate::generate::{GeneratedFile, text};
use crate::model::bits::Field;
use crate::model::riscv::{self, Elements, Form, Operand, ParameterKind, SLOTS, Scaling, Values};
use crate::model::{Access, Binding, Bound, Effects, Memory, OperandIndex, Registers, Role};

pub fn types(selection: &Selection<'_>) -> String {
    let form_type = |(id, form): (usize, &&Form)| {
        let row = manual_row(form, &manual_syntax(form), &form.encoding.drawing);
        let slots: Vec<_> = form.arguments().map(|parameter| slot_type(form, parameter)).collect();
        form_type(&form.name, &row, form.source, &text::tuple(&slots), id)
    };
    selection.instructions.iter().enumerate().map(form_type).collect()
}

fn manual_syntax(form: &Form) -> String {
    format!("{} {}", form.mnemonic, form.manual_operands()).trim_end().into()
}

/// The marker type that says what an argument of `new` may be.
fn slot_type(form: &Form, parameter: riscv::Parameter) -> &'static str {
    match parameter.takes {
        ParameterKind::Gpr => "Gpr",
        ParameterKind::Fpr => "Fpr",
        ParameterKind::Vr => "Vr",
        ParameterKind::Mask => "Vm",
        ParameterKind::Memory => "Mem",
        ParameterKind::Immediate if form[parameter.operand].kind.values.takes_late_offset => "Imm12",
        ParameterKind::Immediate => "i32",
        ParameterKind::Relative => "Rel",
        ParameterKind::Rounding | ParameterKind::ExactRounding | ParameterKind::TowardZero => "Rounding",
        ParameterKind::Csr => "Csr",
        ParameterKind::Vtype => "Vtype",
        ParameterKind::FenceSet => "FenceSet",
        ParameterKind::FloatImm => "FloatImm",
        ParameterKind::Push | ParameterKind::Pop => "PushFrame",
    }
}

pub fn tables(selection: &Selection<'_>) -> GeneratedFile {
    let (mut parameters, mut signatures, mut requirements) = (Shared::new(), Shared::new(), Shared::new());
    let mut parameters_of = |form| -> Vec<usize> {
        let own = Form::parameters(form).map(|parameter| Parameter::new(form, parameter));
        own.map(|one| parameters.index(one, || one.tokens())).collect()
    };

    // For each instruction, the indices of the aliases that it prints as, and of the expansions that lead to it.
    let mut printed = vec![Vec::new(); selection.instructions.len()];
    let mut compressed = printed.clone();
    for (index, (_, id)) in selection.bound.iter().enumerate().filter(|(_, (alias, _))| alias.role == Role::Alias) {
        printed[*id].push(number(index));
    }
    let mut expansions = Vec::new();
    for (id, form) in selection.instructions.iter().enumerate() {
        for expansion in &form.encoding.expansions {
            let Some(original) = selection.id(expansion.binding.original) else { continue };
            compressed[original].push(number(expansions.len()));
            let (id, binding) =
                (number(id), binding(selection, form, original, &expansion.binding, &expansion.nonzero));
            expansions.push(quote!((FormId(#id), #binding)));
        }
    }

    let (mut rows, mut texts) = (Vec::new(), Vec::new());
    let (mut all_printed, mut all_compressed) = (Vec::new(), Vec::new());
    for ((form, printed), compressed) in selection.instructions.iter().zip(printed).zip(compressed) {
        let Form { name, mnemonic, features, effects, encoding, .. } = form;
        let (own, elements) = (parameters_of(form), encoding.elements.unwrap_or(Elements::Integer));
        let key = (own.clone(), effects.reads, effects.writes, effects.memory, effects.flow, effects.cancels, elements);
        let signature = number(signatures.index(key, || signature(&own, effects, elements)));
        let requirement = number(requirements.index(features.to_string(), || quote!(#features)));
        let (printed, compressed) = (append(&mut all_printed, printed), append(&mut all_compressed, compressed));
        let word = hex(encoding.fixed.value.into());
        rows.push(quote!(Row(#word, #signature, #requirement, #printed, #compressed)));
        let (syntax, drawing) = (manual_syntax(form), &encoding.drawing);
        texts.push(format!("[{name:?}, {mnemonic:?}, {syntax:?}, {drawing:?}]"));
    }
    let aliases = selection.bound.iter().filter_map(|&(alias, original)| {
        let (mnemonic, written) = (&alias.mnemonic, parameters_of(alias).into_iter().map(parameter_name));
        let binding = binding(selection, alias, original, alias.binding.as_ref()?, &alias.encoding.nonzero);
        Some(quote!(Alias { mnemonic: #mnemonic, written: &[#(#written),*], binding: #binding }))
    });
    let aliases: Vec<_> = aliases.collect();
    let tables = TokenStream::from_iter([
        parameter_constants(parameters.entries()),
        array("SIGNATURES", quote!(Signature), signatures.entries()),
        array("REQUIREMENTS", quote!(Requirement<Feature>), requirements.entries()),
        array("ROWS", quote!(Row), &rows),
        array("ALIASES", quote!(Alias), &aliases),
        array("PRINTED_ALIASES", quote!(u16), &all_printed),
        array("EXPANSIONS", quote!((FormId, Binding)), &expansions),
        array("COMPRESSIONS", quote!(u16), &all_compressed),
    ]);
    GeneratedFile::new("tables.rs", tables).with(&[text::array("TEXTS", "[&str; 4]", &texts)])
}

/// Gives the span of `all` that the `new` entries get.
fn append<T>(all: &mut Vec<T>, new: Vec<T>) -> TokenStream {
    let (start, end) = (number(all.len()), number(all.len() + new.len()));
    all.extend(new);
    quote!([#start, #end])
}

/// What the assembler's `Parameter` holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Parameter<'a> {
    takes: ParameterKind,
    slot: u8,
    register: Option<&'a Field>,
    value: Option<&'a Field>,
    values: Values,
    registers: Registers,
    access: Access,
    bytes: u16,
    scaling: Scaling,
    is_implicit: bool,
    /// Each has a bit for the slot of every other operand to which that part of `Overlap` applies.
    apart: u8,
    may_overlap: u8,
    never: u8,
}

impl<'a> Parameter<'a> {
    fn new(form: &'a Form, riscv::Parameter { takes, operand: index, offset }: riscv::Parameter) -> Self {
        let operand = &form[index];
        // The field of a mask tells whether there is one, and holds no register number.
        let is_numbered = takes.has_register() && takes != ParameterKind::Mask;
        let value = if is_numbered { offset.map(|offset| &form[offset].kind) } else { Some(&operand.kind) };
        let mut parameter = Self {
            takes,
            slot: operand.kind.slot,
            register: is_numbered.then_some(&operand.kind.field),
            value: value.map(|kind| &kind.field),
            values: value.map_or(Values::NONE, |kind| kind.values),
            registers: operand.registers.unwrap_or(Registers::single(u32::MAX.into())),
            access: operand.access,
            bytes: operand.kind.bytes,
            scaling: operand.kind.scaling,
            is_implicit: operand.is_implicit,
            apart: 0,
            may_overlap: 0,
            never: 0,
        };
        // The assembler checks an alias as the instruction that it stands for.
        let others =
            (0..form.operands.len()).map(OperandIndex).filter(|&other| other != index && form.binding.is_none());
        for (other, overlap) in others.filter_map(|other| Some((other, form.overlap(index, other)?))) {
            let slot = form[other].kind.slot;
            parameter.apart |= 1 << slot;
            parameter.may_overlap |= u8::from(overlap.may_overlap) << slot;
            parameter.never |= u8::from(overlap.never) << slot;
        }
        parameter
    }

    fn tokens(self) -> TokenStream {
        let Self { slot, bytes, is_implicit, apart, may_overlap, never, .. } = self;
        let Values { min, max, multiple, gap, takes_late_offset } = self.values;
        let Registers { allowed, count, alignment, .. } = self.registers;
        let (kind, access, allowed, multiple) =
            (variant(self.takes), variant(self.access), hex(allowed), number(multiple));
        let [register, value] = [self.register, self.value].map(|field| field.cloned().unwrap_or_default());
        let gap = gap.map_or(quote!(None), |(first, last)| quote!(Some((#first, #last))));
        let scaling: TokenStream = super::scaling(self.scaling).parse().expect("it is an expression");
        quote!(Parameter {
            kind: #kind,
            slot: #slot,
            register: #register,
            value: #value,
            values: Values { min: #min, max: #max, multiple: #multiple, gap: #gap, takes_late_offset: #takes_late_offset },
            allowed: #allowed,
            access: #access,
            bytes: #bytes,
            count: #count,
            alignment: #alignment,
            scaling: #scaling,
            is_implicit: #is_implicit,
            apart: #apart,
            may_overlap: #may_overlap,
            never: #never,
        })
    }
}

fn signature(parameters: &[usize], effects: &Effects, elements: Elements) -> TokenStream {
    let parameters: Vec<_> = parameters.iter().map(|&index| parameter_name(index)).collect();
    let (reads, writes, elements) = (number(effects.reads), number(effects.writes), variant(elements));
    let memory = effects.memory.map_or(quote!(None), |Memory { access, bytes, alignment }| {
        let (access, bytes) = (variant(access), bytes.map_or(quote!(None), |bytes| quote!(Some(#bytes))));
        quote!(Some(MemoryAccess::new(#access, #bytes, #alignment)))
    });
    let flow = effects.flow.map(variant).map_or(quote!(None), |flow| quote!(Some(#flow)));
    let cancels = effects.cancels;
    quote!(Signature {
        parameters: &[#(#parameters),*],
        checks: Checks::of(&[#(#parameters),*]),
        reads: #reads,
        writes: #writes,
        memory: #memory,
        flow: #flow,
        elements: #elements,
        cancels: #cancels,
    })
}

/// The assembler's `Binding`, which makes the instruction `original` from the operands of `form`.
fn binding(
    selection: &Selection<'_>,
    form: &Form,
    original: usize,
    binding: &Binding,
    nonzero: &[OperandIndex],
) -> TokenStream {
    let operands = &selection.instructions[original].operands;
    let mut registers: [_; SLOTS] = std::array::from_fn(|_| quote!(Origin::Unused));
    let (mut immediate, mut mask, mut bits) = (quote!(None), 0, 0);
    for (operand @ Operand { kind, .. }, bound) in operands.iter().zip(&binding.operands) {
        match (*bound, operand.registers) {
            (Bound::Operand(from), Some(_)) => {
                let slot = form[from].kind.slot;
                registers[usize::from(kind.slot)] = quote!(Origin::Slot(#slot));
            }
            (Bound::Constant(value), Some(_)) => {
                let value = value as u8;
                registers[usize::from(kind.slot)] = quote!(Origin::Number(#value));
            }
            // The assembler passes on every number that the binding does not set.
            (Bound::Operand(_), None) => {}
            (Bound::Constant(value), None) if operand.is_immediate() => {
                let value = value as i32;
                immediate = quote!(Some(#value));
            }
            (Bound::Constant(value), None) => {
                mask |= kind.field.word_mask();
                bits |= kind.field.scatter(value as u32);
            }
        }
    }
    // A bit for each slot, and then one for the immediate.
    let position = |operand: &Operand| if operand.is_immediate() { SLOTS } else { operand.kind.slot.into() };
    let nonzero = nonzero.iter().fold(0_u8, |all, index| all | 1 << position(&operands[index.0]));
    let (original, mask, bits) = (number(original), hex(mask.into()), hex(bits.into()));
    quote!(Binding {
        original: FormId(#original),
        registers: [#(#registers),*],
        immediate: #immediate,
        mask: #mask,
        bits: #bits,
        nonzero: #nonzero,
    })
}
