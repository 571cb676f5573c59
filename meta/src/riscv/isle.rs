//! The RV64 forms as ISLE constructors, and their groups.

use std::collections::HashSet;

use super::dsl::{Access, Kind, SP, Scaling, VTYPE_CSR};
use super::form::{Form, Parameter, resolve};
use super::table;
use crate::generate::isle::{Candidate, Constructor, Description, Fresh, Group, Groups, Input, Place, Slot, size};

#[derive(Clone, Copy, Default)]
struct Variant {
    is_masked: bool,
    /// The result keeps the elements of an input where the policies leave them undisturbed.
    merges: bool,
}

pub fn describe(enabled: &mut dyn FnMut(&'static str) -> bool) -> Description {
    let tables = table::GROUPS.iter().filter(|(group, _)| group.is_none_or(&mut *enabled)).flat_map(|group| group.1);
    let table =
        resolve(tables.flat_map(|table| table()).collect()).expect("the assembler's build has checked the table");
    let mut constructors: Vec<_> = table.forms.iter().map(|form| constructor(form, Variant::default())).collect();
    let groups = groups(&constructors);
    for form in &table.forms {
        let can_mask = form.parameters.iter().any(|parameter| parameter.operand.kind == Kind::Mask);
        let can_merge = form.parameters.iter().any(keeps_elements);
        let variants =
            [(true, false), (false, true), (true, true)].map(|(is_masked, merges)| Variant { is_masked, merges });
        let variants = variants.into_iter().filter(|one| (can_mask || !one.is_masked) && (can_merge || !one.merges));
        constructors.extend(variants.map(|variant| constructor(form, variant)));
    }
    Description { prefix: "rv", constructors, groups }
}

fn keeps_elements(parameter: &Parameter) -> bool {
    parameter.operand.access == Access::Write && parameter.operand.scaling != Scaling::None
}

fn constructor(form: &Form, variant: Variant) -> Constructor {
    let mnemonic = &form.definition.mnemonic;
    let is_scaled = |parameter: &Parameter| parameter.operand.scaling != Scaling::None;
    let is_configured = form.definition.effects.reads & VTYPE_CSR != 0 || form.parameters.iter().any(is_scaled);
    let configuration = Slot::input(Place::Setting, Input::of("VectorConfig"), "setting = Some(#)");
    let parameters = form.parameters.iter().filter(|parameter| parameter.operand.kind != Kind::TowardZero);
    let operands = parameters.enumerate().map(|(position, parameter)| slot(position, parameter, variant));
    let written = form.parameters.iter().filter(|parameter| !parameter.operand.is_implicit).map(Parameter::syntax);
    let name = mnemonic.replace('.', "_");
    let endings = [(variant.is_masked, "_masked"), (variant.merges, "_merge")];
    Constructor {
        name: endings.iter().filter(|ending| ending.0).fold(name.clone(), |name, ending| name + ending.1),
        form: name,
        mnemonics: vec![mnemonic.clone(), mnemonic.split('.').next().unwrap_or_default().into()],
        syntax: format!("{mnemonic} {}", written.collect::<Vec<_>>().join(", ")),
        slots: is_configured.then_some(configuration).into_iter().chain(operands).collect(),
        reads_flags: false,
        writes_flags: false,
    }
}

fn slot(position: usize, parameter: &Parameter, variant: Variant) -> Slot {
    let operand = parameter.operand;
    let argument = |input, expression| Slot::input(Place::Argument, input, expression);
    let ty = match operand.kind {
        Kind::Gpr => "Gpr",
        Kind::Fpr => "Fpr",
        Kind::Vr => "Vr",
        Kind::Mask if variant.is_masked => return argument(Input::of("Vr"), "Argument::Mask(Some(#))"),
        Kind::Mask => {
            return Slot {
                place: Place::Argument,
                input: None,
                result: None,
                expression: "Argument::Mask(None)".into(),
            };
        }
        Kind::Memory => return argument(Input::of("Mem"), "Argument::Memory(#)"),
        Kind::Relative => return argument(Input::of("Target"), "Argument::Target(#, 0)"),
        Kind::Rounding | Kind::ExactRounding => {
            return argument(Input::of("Rounding"), "Argument::Immediate(*# as i64)");
        }
        _ => return argument(Input { checked_at: Some(position), ..Input::of("Imm") }, "Argument::Immediate(#)"),
    };
    let mut fresh = Fresh::new(ty, operand.bytes, (operand.count.into(), operand.alignment.into(), 1));
    if operand.scaling != Scaling::None {
        fresh.expression = format!("self.fresh_vector(a0, Scaling::{:?}, {})", operand.scaling, operand.count);
    }
    let reads = operand.access != Access::Write || (variant.merges && keeps_elements(parameter));
    let access = (reads, operand.access != Access::Read);
    match operand.is_implicit {
        true if operand.allowed == 1 << SP => Slot::pinned(ty, SP.into()),
        true => Slot::register(Place::Fixed, fresh, access, "#"),
        false => Slot::register(Place::Argument, fresh, access, "Argument::Register(#)"),
    }
}

/// Vector instructions by their last source, floating point by size, and integers by size and immediate.
fn groups(constructors: &[Constructor]) -> Vec<Group> {
    let mnemonics: HashSet<&str> = constructors.iter().map(|one| one.mnemonics[0].as_str()).collect();
    let mut groups = Groups::default();
    for (index, constructor) in constructors.iter().enumerate() {
        let mnemonic = constructor.mnemonics[0].as_str();
        let mut add = |name: &str, stem: &str, bytes: Option<u16>| {
            let selectors = bytes.map(size).into_iter().collect();
            groups.add(&name.replace('.', "_"), stem, Candidate { constructor: index, selectors, is_upgrade: false });
        };
        match mnemonic.rsplit_once('.') {
            Some((stem, "vv" | "vx" | "vi" | "vf")) => add(stem, stem, None),
            Some((stem, "wv" | "wx" | "wi" | "wf")) => add(&format!("{stem}_w"), stem, None),
            Some((stem, format)) if stem.starts_with('f') => {
                let exponent = ["h", "s", "d", "q"].iter().position(|&letter| letter == format);
                exponent.into_iter().for_each(|exponent| add(stem, stem, Some(2 << exponent)));
            }
            None if constructor.inputs().all(|input| matches!(input.alternatives[0], "Gpr" | "Imm")) => {
                let without = |name: &'_ str, letter| {
                    name.strip_suffix(letter).filter(|stem| mnemonics.contains(stem)).map(String::from)
                };
                let wide = without(mnemonic, 'w');
                let stem = wide.clone().unwrap_or(mnemonic.replace("sltiu", "sltu"));
                let stem = without(&stem, 'i').unwrap_or(stem);
                let is_sized = mnemonics.contains(format!("{stem}w").as_str());
                add(&format!("{stem}_any"), &stem, is_sized.then_some(if wide.is_some() { 4 } else { 8 }));
            }
            _ => {}
        }
    }
    groups.finish(constructors, |candidates| candidates.len() > 1)
}
