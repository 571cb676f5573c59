//! The ways to write each form as a call of its Intel mnemonic.

use proc_macro2::TokenStream;
use quote::quote;

use super::Selection;
use super::types::register_type;
use crate::generate::GeneratedFile;
use crate::generate::builder::{Builder, Choice, PLAIN, Shapes, Slot};
use crate::generate::tokens::constant;
use crate::model::x64::{
    Decoration, Embedded, Family, Field, File, Form, Marker, Masking, Notation, Operand, ParameterKind,
};
use crate::model::{Enumeration, enumeration};

enumeration! {
    /// What an operand of a call can be besides its class.
    enum Detail {
        /// An operand without a decoration.
        Plain,
        /// With `.mask(K1)`.
        HasMask,
        /// With `.mask(K1).zero()`.
        HasZeroing,
        /// With `.round(..)`.
        HasRounding,
        /// With `.sae()`.
        HasSae,
        /// `mem(..)`, where the other operands tell its size.
        Unsized,
        /// `mem(..).broadcast()`, where the other operands tell the vector's size.
        HasBroadcast,
        /// `byte(..)`
        Byte,
        /// `word(..)`
        Word,
        /// `dword(..)`
        Dword,
        /// `fword(..)`
        Fword,
        /// `qword(..)`
        Qword,
        /// `tbyte(..)`
        Tbyte,
        /// `xmmword(..)`
        Xmmword,
        /// `ymmword(..)`
        Ymmword,
        /// `zmmword(..)`
        Zmmword,
        /// `xmmword(..).broadcast()`
        XmmwordBroadcast,
        /// `ymmword(..).broadcast()`
        YmmwordBroadcast,
        /// `zmmword(..).broadcast()`
        ZmmwordBroadcast,
    }
}
use Detail::*;

/// A bit for each.
fn set(details: &[Detail]) -> u32 {
    details.iter().fold(0, |set, &detail| set | 1 << detail as u32)
}

/// The most operands that a syntax has.
const MOST_OPERANDS: usize = 4;
/// An operand mapping has a field of this many bits for each operand of the syntax, with its position in the call.
const POSITION_BITS: usize = 3;
/// The position of an operand that the call leaves out.
const LEFT_OUT: usize = (1 << POSITION_BITS) - 1;
/// Set in a mapping if the next choice is the same move between registers, with reg and r/m exchanged.
const HAS_MIRROR: usize = 1 << 15;

/// Above the length of any instruction, so that the family of an encoding counts for more than its length.
const FAMILY_COST: usize = 32;
/// Above the cost of any form, so that a `Vmm` call has its choices sorted by vector length first.
const WIDTH_COST: usize = 4 * FAMILY_COST;

const MEMORY: &str = "Mem";

pub fn mapping_constants() -> TokenStream {
    TokenStream::from_iter([
        constant("MOST_OPERANDS", quote!(usize), MOST_OPERANDS),
        constant("POSITION_BITS", quote!(usize), POSITION_BITS),
        constant("HAS_MIRROR", quote!(u16), HAS_MIRROR),
    ])
}

pub fn file(selection: &Selection<'_>, is_generic: bool) -> GeneratedFile {
    let mut builder = Builder::default();
    selection.all().for_each(|(form, id)| add(&mut builder, form, id));
    selection.table.plain_arities.iter().for_each(|&(name, arity)| builder.prefer(name, arity));
    for (_, shapes) in builder.shapes() {
        for (classes, choices) in shapes.iter_mut() {
            match classes.iter().position(|class| class == MEMORY) {
                Some(position) => require_size(choices, position, &selection.instructions),
                None => mark_mirrors(choices, &selection.instructions),
            }
        }
        add_any_width(shapes);
    }
    builder.file::<Detail>(is_generic)
}

fn add(builder: &mut Builder, form: &Form, id: Option<usize>) {
    let text = &form.encoding.text;
    let written: Vec<_> = form.written().collect();
    let is_string = written.iter().any(|(operand, _)| operand.kind.takes == ParameterKind::Pointed);
    let all: Vec<usize> = (0..written.len()).collect();
    // A call always has a shift's count of cl or 1, and never the operands of a string instruction.
    let is_needed = |&position: &usize| {
        let (operand, decoration) = written[position];
        !decoration.is_optional || (operand.file() == File::Gpr && !is_string)
    };
    let needed: Vec<_> = all.iter().copied().filter(is_needed).collect();
    // Each of these lists the operands of a call, by their positions in the syntax.
    let mut calls = vec![needed.clone()];
    match text.notation {
        _ if needed != all && !is_string => calls.push(all),
        Notation::EitherOrder => calls.push(vec![1, 0]),
        Notation::DestinationIsSource => calls.push(vec![0, 2]),
        _ => {}
    }
    let suffix = if text.marker == Marker::NoFlags { "_nf" } else { "" };
    // Without operands, only the suffix tells the width of a string instruction.
    let names = text.intel_names.iter().take(if is_string { 1 } else { usize::MAX });
    for name in names.map(|name| name.replace(' ', "_") + suffix) {
        for call in &calls {
            let source = |position| match call.iter().position(|&other| other == position) {
                None if text.notation == Notation::DestinationIsSource => 0,
                source => source.unwrap_or(LEFT_OUT),
            };
            let mapping = (0..MOST_OPERANDS).map(|position| source(position) << (POSITION_BITS * position)).sum();
            let mut shapes = vec![Vec::new()];
            for &position in call {
                let slots = slots(form, written[position]);
                let longer = |start: &Vec<Slot>| {
                    slots.iter().map(|slot| [&start[..], std::slice::from_ref(slot)].concat()).collect::<Vec<_>>()
                };
                shapes = shapes.iter().flat_map(longer).collect();
            }
            for mut slots in shapes {
                if slots.iter().any(|(class, _)| class == MEMORY) {
                    slots.iter_mut().for_each(|(_, details)| *details &= !set(&[HasRounding, HasSae]));
                }
                builder.add(&name, slots, id, mapping, cost(form));
            }
        }
    }
}

/// What can stand for an operand.
fn slots(form: &Form, (operand, decoration): (&Operand, Decoration)) -> Vec<Slot> {
    let plain = |classes: &[&str]| classes.iter().map(|class| (class.to_string(), PLAIN)).collect();
    let masking = set(match decoration.masking {
        Masking::None => &[Plain],
        Masking::Plain => &[Plain, HasMask],
        Masking::MergingOrZeroing | Masking::Selecting => &[Plain, HasMask, HasZeroing],
        Masking::Required => &[HasMask],
    });
    let embedded = set(match decoration.embedded {
        Embedded::None => &[],
        Embedded::Sae => &[HasSae],
        Embedded::Rounding => &[HasRounding],
    });
    let register = || (register_type(operand.kind.register).into(), masking | embedded);
    let memory = || {
        let size = set(match form.encoding.text.intel_size {
            1 => &[Unsized, Byte],
            2 => &[Unsized, Word],
            4 => &[Unsized, Dword],
            6 => &[Unsized, Fword],
            8 => &[Unsized, Qword],
            10 => &[Unsized, Tbyte],
            16 => &[Unsized, Xmmword],
            32 => &[Unsized, Ymmword],
            64 => &[Unsized, Zmmword],
            _ => &[Unsized],
        });
        let broadcast = set(match (decoration.broadcast, operand.kind.bytes) {
            (0, _) => &[],
            (_, 16) => &[HasBroadcast, XmmwordBroadcast],
            (_, 32) => &[HasBroadcast, YmmwordBroadcast],
            (_, 64) => &[HasBroadcast, ZmmwordBroadcast],
            _ => &[HasBroadcast],
        });
        (MEMORY.into(), size | broadcast | masking & set(&[HasMask]))
    };
    match operand.kind.takes {
        ParameterKind::Register | ParameterKind::Fixed => vec![register()],
        ParameterKind::RegisterOrMemory => vec![register(), memory()],
        ParameterKind::Memory => vec![memory()],
        ParameterKind::VectorMemory => vec![(format!("VectorMem<{}>", operand.kind.register.name()), masking)],
        ParameterKind::Offset => plain(&["Absolute"]),
        // A symbol is never known to be within reach of one byte.
        ParameterKind::Relative if operand.kind.bytes == 1 => plain(&["Label"]),
        ParameterKind::Relative => plain(&["Label", "Symbol"]),
        ParameterKind::Immediate if operand.kind.bytes == 8 => plain(&["Imm", "Label", "Symbol"]),
        ParameterKind::DefaultFlags => plain(&["DefaultFlags"]),
        _ => plain(&["Imm"]),
    }
}

/// The family that the mnemonic means in text comes first, since another family needs another processor. Within a
/// family, the shortest form does.
fn cost(form: &Form) -> usize {
    let opcode = form.opcode();
    let (rank, prefix_bytes) = match opcode.family {
        Family::Legacy => (0, opcode.prefixes.len() + opcode.escape().len() + usize::from(opcode.w == Some(true))),
        Family::Vex => {
            (if form.encoding.text.marker == Marker::Vex { 2 } else { 0 }, if opcode.has_short_vex() { 2 } else { 3 })
        }
        Family::Evex => (1, 4),
    };
    let is_number = |takes: ParameterKind| takes.is_immediate() || takes == ParameterKind::Relative;
    let numbers = form.arguments().filter(|operand| is_number(operand.kind.takes));
    let number_bytes: usize = numbers.map(|operand| usize::from(operand.kind.bytes)).sum();
    let modrm_bytes = usize::from(form.argument(Field::Rm).is_some());
    FAMILY_COST * rank + prefix_bytes + opcode.bytes.len() + modrm_bytes + number_bytes
}

/// Refuses memory without a size where the choices differ in it, unless one of them is the default.
fn require_size(choices: &mut [Choice], position: usize, forms: &[&Form]) {
    let size = |choice: &Choice| {
        let form = forms[choice.form];
        (form.argument(Field::Rm).map(|operand| operand.kind.bytes), form.encoding.text.intel_size)
    };
    if choices.iter().any(|choice| size(choice) != size(&choices[0])) {
        for choice in choices.iter_mut().filter(|choice| !forms[choice.form].encoding.text.is_default_size) {
            choice.details[position] &= !set(&[Unsized, HasBroadcast]);
        }
    }
}

/// The two-byte VEX prefix can extend ModRM's reg field and not its r/m, so the direction of a move decides its length.
fn mark_mirrors(choices: &mut [Choice], forms: &[&Form]) {
    let fields = |choice: &Choice| forms[choice.form].arguments().map(|operand| operand.kind.field);
    let mut short = choices.iter_mut().filter(|choice| forms[choice.form].opcode().has_short_vex());
    if let (Some(first), Some(second)) = (short.next(), short.next())
        && fields(first).ne(fields(second))
    {
        first.mapping |= HAS_MIRROR;
    }
}

/// Adds the shapes that have `Vmm` wherever a ymm or zmm form has its widest register.
fn add_any_width(shapes: &mut Shapes) {
    const WIDTHS: [&str; 3] = ["Zmm", "Ymm", "Xmm"];
    let replace = |classes: &[String], from: &str, to: &str| -> Vec<String> {
        classes.iter().map(|class| if class == from { to.into() } else { class.clone() }).collect()
    };
    let mut added = Shapes::new();
    for classes in shapes.keys() {
        let Some(widest) = WIDTHS[..2].iter().find(|width| classes.iter().any(|class| class == *width)) else {
            continue;
        };
        let (general, mut choices) = (replace(classes, widest, "Vmm"), Vec::new());
        for (rank, width) in WIDTHS.into_iter().enumerate() {
            choices.extend(shapes.get(&replace(&general, "Vmm", width)).into_iter().flatten().map(|choice| Choice {
                details: choice.details.clone(),
                cost: WIDTH_COST * rank + choice.cost,
                ..*choice
            }));
        }
        added.insert(general, choices);
    }
    shapes.append(&mut added);
}
