//! The AArch64 forms as ISLE constructors, and their groups.

use std::collections::HashSet;

use super::dsl::{Access, Role, Table};
use super::expand::{Form, expand};
use super::operand::Operand;
use super::table;
use crate::TableError;
use crate::generate::isle::{Candidate, Constructor, Description, Fresh, Group, Groups, Input, Place, Slot, size};

const SP: u32 = 31;

pub fn describe(enabled: &mut dyn FnMut(&'static str) -> bool) -> Description {
    let mut lines = Table::default();
    let groups = table::GROUPS.iter().filter(|(group, _)| group.is_none_or(&mut *enabled));
    groups.flat_map(|group| group.1).for_each(|file| file(&mut lines));
    // The assembler's build reports what is wrong with a line.
    let forms = expand(&lines, &mut TableError::default());
    let constructors: Vec<_> = forms.iter().filter(|form| form.role != Role::Spelling).map(constructor).collect();
    let mut groups = sized_groups(&constructors);
    groups.extend(immediate_groups(&constructors));
    Description { prefix: "a64", constructors, groups }
}

fn constructor(form: &Form) -> Constructor {
    let (operands, (read, written)) = (&form.signature.operands, form.signature.traits.flags);
    Constructor {
        name: form.name.clone(),
        form: form.name.clone(),
        mnemonics: vec![form.mnemonic.trim_end_matches('.').into()],
        syntax: format!("{} {}", form.mnemonic, form.syntax),
        slots: operands.iter().enumerate().map(|(position, operand)| slot(position, operand)).collect(),
        reads_flags: !read.is_empty() || operands.iter().any(|operand| operand.slot == "Condition"),
        writes_flags: !written.is_empty(),
    }
}

fn slot(position: usize, operand: &Operand) -> Slot {
    let argument = |input, expression| Slot::input(Place::Argument, input, expression);
    let Some(register) = operand.register else {
        return match operand.slot {
            "Condition" => argument(Input::of("Condition"), "Argument::Immediate(*# as i64)"),
            "Rel" => argument(Input::of("Target"), "Argument::Target(#, 0)"),
            _ => argument(Input { checked_at: Some(position), ..Input::of("Imm") }, "Argument::Immediate(#)"),
        };
    };
    let (ty, bytes) = match register.kind {
        "W" => ("Gpr", 4),
        "X" => ("Gpr", 8),
        "P" | "PN" => ("Mask", 0),
        "V" => ("Vr", 16),
        kind => ("Vr", "BHSDQ".find(kind).map_or(0, |exponent| 1 << exponent)),
    };
    let alignment = if register.count > 1 { 1 << operand.field.value_mask().trailing_zeros() } else { 1 };
    let fresh = Fresh::new(ty, bytes, (register.count, alignment, register.stride));
    let access = (matches!(register.access, Access::Read | Access::ReadWrite), register.access != Access::Read);
    match operand.codec {
        "Implicit" if register.allowed == 1 << SP => Slot::pinned(ty, SP),
        "Implicit" => Slot::register(Place::Fixed, fresh, access, "#"),
        _ => Slot::register(Place::Argument, fresh, access, format!("register(RegisterKind::{}, #)", register.kind)),
    }
}

/// A word of a form's name without its size, and that size in bytes.
fn unsized_word(word: &str) -> Option<(&'static str, u16)> {
    let element = |letter: &str| ["b", "h", "s", "d", "q"].iter().position(|&one| one == letter).map(|at| 1 << at);
    let (start, last) = word.split_at(word.len() - 1);
    match (start, last) {
        ("", "w") => Some(("r", 4)),
        ("", "x") => Some(("r", 8)),
        ("", _) => Some(("f", element(last)?)),
        ("z", _) => Some(("z", element(last)?)),
        ("v", _) => Some(("v", element(last)?)),
        _ => {
            let (lanes, bytes): (u16, u16) = (start.strip_prefix('v')?.parse().ok()?, element(last)?);
            [("v", 16), ("l", 8)].into_iter().find(|view| view.1 == lanes * bytes).map(|view| (view.0, bytes))
        }
    }
}

/// A form's name without its sizes, and those.
fn unsized_name(name: &str) -> (String, Vec<u16>) {
    let (mut words, mut sizes) = (name.split('_'), Vec::new());
    let mut shorter = words.next().unwrap_or_default().to_string();
    for word in words {
        let (word, bytes) = unsized_word(word).map_or((word, None), |(word, bytes)| (word, Some(bytes)));
        shorter.extend(["_", word]);
        sizes.extend(bytes);
    }
    (shorter, sizes)
}

/// Forms that differ only in sizes. The first size chooses; where that is not enough, the first two do.
fn sized_groups(constructors: &[Constructor]) -> Vec<Group> {
    let mut groups = Groups::default();
    for (index, constructor) in constructors.iter().enumerate() {
        let (name, sizes) = unsized_name(&constructor.name);
        let selectors = sizes.into_iter().map(size).collect();
        groups.add(&name, &constructor.mnemonics[0], Candidate { constructor: index, selectors, is_upgrade: false });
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
fn immediate_groups(constructors: &[Constructor]) -> Vec<Group> {
    let mut groups = Groups::default();
    for (index, constructor) in constructors.iter().enumerate() {
        let (name, sizes) = unsized_name(&constructor.name);
        let Some((mnemonic, operands)) = name.split_once('_') else { continue };
        let endings = if constructor.results().is_empty() { ["r_r", "r_imm"] } else { ["r_r_r", "r_r_imm"] };
        if endings.contains(&operands) && sizes.iter().all(|&bytes| bytes == sizes[0]) {
            let candidate = Candidate { constructor: index, selectors: vec![size(sizes[0])], is_upgrade: false };
            groups.add(mnemonic, mnemonic, candidate);
        }
    }
    let takes_immediate = |candidate: &Candidate| constructors[candidate.constructor].name.ends_with("imm");
    groups.finish(constructors, |all| all.iter().any(takes_immediate) && !all.iter().all(takes_immediate))
}
