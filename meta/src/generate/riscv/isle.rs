//! The RV64 forms as ISLE constructors, and their groups.

use std::collections::HashSet;

use crate::generate::isle::{Candidate, Constructor, Description, Fresh, Group, Groups, Input, Place, Slot, size};
use crate::model::riscv::state::VTYPE_CSR;
use crate::model::riscv::{Form, Operand, Parameter, ParameterKind, Scaling, Table, Variant};
use crate::model::{Access, Role};

const SP: u32 = 2;

/// The further inputs of a vector instruction's constructor.
#[derive(Clone, Copy, Default)]
struct Inputs {
    is_masked: bool,
    /// The result keeps the elements of an input where the policies leave them undisturbed.
    merges: bool,
}

pub(crate) fn describe(table: &Table) -> Description {
    let forms: Vec<&Form> = table.forms.iter().filter(|form| form.role == Role::Instruction).collect();
    let mut constructors: Vec<_> = forms.iter().map(|form| constructor(form, Inputs::default())).collect();
    let groups = groups(&forms, &constructors);
    for form in forms {
        let can_mask = form.operands.iter().any(|operand| operand.kind.takes == ParameterKind::Mask);
        let can_merge = form.operands.iter().any(keeps_elements);
        let all = [(true, false), (false, true), (true, true)].map(|(is_masked, merges)| Inputs { is_masked, merges });
        let possible = all.into_iter().filter(|one| (can_mask || !one.is_masked) && (can_merge || !one.merges));
        constructors.extend(possible.map(|inputs| constructor(form, inputs)));
    }
    Description { prefix: "rv", constructors, groups }
}

fn keeps_elements(operand: &Operand) -> bool {
    operand.access == Access::Write && operand.kind.scaling != Scaling::None
}

fn constructor(form: &Form, inputs: Inputs) -> Constructor {
    let mnemonic = &form.mnemonic;
    let is_scaled = |operand: &Operand| operand.kind.scaling != Scaling::None;
    let is_configured = form.effects.reads & VTYPE_CSR != 0 || form.operands.iter().any(is_scaled);
    let configuration = Slot::input(Place::Setting, Input::of("VectorConfig"), "setting = Some(#)");
    let parameters = form.parameters().filter(|parameter| parameter.takes != ParameterKind::TowardZero);
    let operands = parameters.enumerate().map(|(position, parameter)| slot(form, position, parameter, inputs));
    let endings = [(inputs.is_masked, "_masked"), (inputs.merges, "_merge")];
    Constructor {
        name: endings.iter().filter(|ending| ending.0).fold(form.name.clone(), |name, ending| name + ending.1),
        form: form.name.clone(),
        // A user can also ask for all the mnemonics that agree up to their first dot.
        mnemonics: vec![mnemonic.clone(), mnemonic.split('.').next().unwrap_or_default().into()],
        syntax: format!("{mnemonic} {}", form.manual_operands()),
        slots: is_configured.then_some(configuration).into_iter().chain(operands).collect(),
        reads_flags: false,
        writes_flags: false,
    }
}

fn slot(form: &Form, position: usize, parameter: Parameter, inputs: Inputs) -> Slot {
    let operand = &form[parameter.operand];
    let argument = |input, expression| Slot::input(Place::Argument, input, expression);
    let (ty, registers) = match (parameter.takes, operand.registers) {
        (ParameterKind::Gpr, Some(registers)) => ("Gpr", registers),
        (ParameterKind::Fpr, Some(registers)) => ("Fpr", registers),
        (ParameterKind::Vr, Some(registers)) => ("Vr", registers),
        (ParameterKind::Mask, _) if inputs.is_masked => return argument(Input::of("Vr"), "Argument::Mask(Some(#))"),
        (ParameterKind::Mask, _) => {
            let expression = "Argument::Mask(None)".into();
            return Slot { place: Place::Argument, input: None, result: None, expression };
        }
        (ParameterKind::Memory, _) => return argument(Input::of("Mem"), "Argument::Memory(#)"),
        (ParameterKind::Relative, _) => return argument(Input::of("Target"), "Argument::Target(#, 0)"),
        (ParameterKind::Rounding | ParameterKind::ExactRounding, _) => {
            return argument(Input::of("Rounding"), "Argument::Immediate(*# as i64)");
        }
        _ => return argument(Input { checked_at: Some(position), ..Input::of("Imm") }, "Argument::Immediate(#)"),
    };
    let mut fresh = Fresh::new(ty, operand.kind.bytes, (registers.count.into(), registers.alignment.into(), 1));
    if operand.kind.scaling != Scaling::None {
        let (scaling, count) = (super::scaling(operand.kind.scaling), registers.count);
        fresh.expression = format!("self.fresh_vector(a0, {scaling}, {count})");
    }
    let reads = operand.access != Access::Write || (inputs.merges && keeps_elements(operand));
    let access = (reads, operand.access != Access::Read);
    match operand.is_implicit {
        true if registers.allowed == 1 << SP => Slot::pinned(ty, SP),
        true => Slot::register(Place::Fixed, fresh, access, "#"),
        false => Slot::register(Place::Argument, fresh, access, "Argument::Register(#)"),
    }
}

/// One for each operation with several variants. `constructors` has one for each of the `forms`.
fn groups(forms: &[&Form], constructors: &[Constructor]) -> Vec<Group> {
    let mut groups = Groups::default();
    let mnemonics: HashSet<&String> = forms.iter().map(|form| &form.mnemonic).collect();
    for (constructor, form) in forms.iter().enumerate() {
        let Some(Variant { operation, has_wide_source, bytes }) = &form.encoding.variant else { continue };
        let ending = match has_wide_source {
            true => "_w",
            false if mnemonics.contains(operation) => "_any",
            false => "",
        };
        let candidate = Candidate { constructor, selectors: Vec::from_iter(bytes.map(size)), is_upgrade: false };
        groups.add(&(operation.replace('.', "_") + ending), operation, candidate);
    }
    groups.finish(constructors, |candidates| candidates.len() > 1)
}
