//! The AArch64 forms as ISLE constructors, and their groups.

use std::collections::HashSet;

use crate::generate::isle::{Candidate, Constructor, Description, Fresh, Group, Groups, Input, Place, Slot, size};
use crate::model::aarch64::name::{GENERAL, IMMEDIATE, words};
use crate::model::aarch64::{Codec, Form, Operand, RegisterKind, SP_NUMBER, manual_syntax, pieces, state};
use crate::model::{Access, Enumeration, Role};

pub(crate) fn describe<'a>(forms: impl Iterator<Item = &'a Form>) -> Description {
    let forms: Vec<_> = forms.filter(|form| form.role != Role::Spelling).collect();
    let constructors: Vec<_> = forms.iter().copied().map(constructor).collect();
    let outlines: Vec<_> = forms.into_iter().map(Outline::of).collect();
    let mut groups = sized_groups(&constructors, &outlines);
    groups.extend(immediate_groups(&constructors, &outlines));
    Description { prefix: "a64", constructors, groups }
}

fn is_condition(operand: &Operand) -> bool {
    matches!(operand.codec(), Codec::Condition | Codec::InvertedCondition)
}

fn constructor(form: &Form) -> Constructor {
    Constructor {
        name: form.name.clone(),
        form: form.name.clone(),
        mnemonics: vec![form.stem().into()],
        syntax: manual_syntax(form, &pieces(form)),
        slots: form.operands.iter().enumerate().map(|(position, operand)| slot(position, operand)).collect(),
        reads_flags: form.effects.reads & state::NZCV != 0 || form.operands.iter().any(is_condition),
        writes_flags: form.effects.writes & state::NZCV != 0,
    }
}

fn slot(position: usize, operand: &Operand) -> Slot {
    let argument = |input, expression| Slot::input(Place::Argument, input, expression);
    let Some((register, registers)) = operand.register().zip(operand.registers) else {
        return match operand.codec() {
            _ if is_condition(operand) => argument(Input::of("Condition"), "Argument::Immediate(*# as i64)"),
            Codec::Relative | Codec::Backward | Codec::Page | Codec::PageOffset => {
                argument(Input::of("Target"), "Argument::Target(#, 0)")
            }
            _ => argument(Input { checked_at: Some(position), ..Input::of("Imm") }, "Argument::Immediate(#)"),
        };
    };
    let ty = match register.kind {
        RegisterKind::W | RegisterKind::X => "Gpr",
        RegisterKind::P | RegisterKind::PN => "Mask",
        _ => "Vr",
    };
    let group = (registers.count.into(), registers.alignment.into(), registers.stride.into());
    let fresh = Fresh::new(ty, register.kind.bytes().unwrap_or(0), group);
    let access = (matches!(operand.access, Access::Read | Access::ReadWrite), operand.access != Access::Read);
    match operand.is_implicit {
        true if registers.allowed == 1 << SP_NUMBER => Slot::pinned(ty, SP_NUMBER.into()),
        true => Slot::register(Place::Fixed, fresh, access, "#"),
        false => Slot::register(
            Place::Argument,
            fresh,
            access,
            format!("register(RegisterKind::{}, #)", register.kind.name()),
        ),
    }
}

/// The words of a form's name without their sizes, and those sizes in bytes.
struct Outline {
    words: Vec<String>,
    sizes: Vec<u16>,
}

impl Outline {
    fn of(form: &Form) -> Self {
        let words = words(form);
        let sizes = words.iter().filter_map(|word| Some(word.size?.1)).collect();
        Self { words: words.into_iter().map(|word| word.size.map_or(word.text, |size| size.0.into())).collect(), sizes }
    }
}

/// Forms that differ only in sizes. The first size chooses; where that is not enough, the first two do.
fn sized_groups(constructors: &[Constructor], outlines: &[Outline]) -> Vec<Group> {
    let mut groups = Groups::default();
    for (index, (constructor, outline)) in constructors.iter().zip(outlines).enumerate() {
        let mnemonic = &constructor.mnemonics[0];
        let name = outline.words.iter().fold(mnemonic.clone(), |name, word| name + "_" + word);
        let selectors = outline.sizes.iter().copied().map(size).collect();
        groups.add(&name, mnemonic, Candidate { constructor: index, selectors, is_upgrade: false });
    }
    groups.finish(constructors, |candidates| {
        let is_enough = |&count: &usize| {
            let starts: HashSet<_> = candidates.iter().filter_map(|one| one.selectors.get(..count)).collect();
            starts.len() == candidates.len()
        };
        let Some(count) = (1..=2).find(is_enough) else { return false };
        candidates.iter_mut().for_each(|candidate| candidate.selectors.truncate(count));
        candidates.len() > 1
    })
}

/// The integer instructions whose last operand can be a register or an immediate.
fn immediate_groups(constructors: &[Constructor], outlines: &[Outline]) -> Vec<Group> {
    let mut groups = Groups::default();
    for (index, (constructor, Outline { words, sizes })) in constructors.iter().zip(outlines).enumerate() {
        let Some((last, registers)) = words.split_last() else { continue };
        let is_binary = registers.len() == if constructor.results().is_empty() { 1 } else { 2 };
        let is_integer = registers.iter().all(|word| word == GENERAL) && (last == GENERAL || last == IMMEDIATE);
        if is_binary && is_integer && sizes.iter().all(|&bytes| bytes == sizes[0]) {
            let candidate = Candidate { constructor: index, selectors: vec![size(sizes[0])], is_upgrade: false };
            groups.add(&constructor.mnemonics[0], &constructor.mnemonics[0], candidate);
        }
    }
    let takes_immediate =
        |candidate: &Candidate| outlines[candidate.constructor].words.last().is_some_and(|it| it == IMMEDIATE);
    groups.finish(constructors, |all| all.iter().any(takes_immediate) && !all.iter().all(takes_immediate))
}
