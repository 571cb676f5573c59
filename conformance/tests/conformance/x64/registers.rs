//! Every register number in every slot.

use std::collections::HashSet;

use opsmith_conformance::Faults;
use opsmith_conformance::roundtrip::samples;
use opsmith_conformance::x64::{X64, is_evex};
use opsmith_core::{RegisterClass, RegisterUse};
use opsmith_x64::registers::{AnyRegister, RegisterKind};
use opsmith_x64::{Argument, FormId, Inst, Mem, Operand, Physical};

use opsmith_conformance::x64::cases::*;

/// Past every field, and numbers that a truncation would make legal.
fn numbers() -> impl Iterator<Item = u8> {
    (0..=33).chain([64, 128, 255])
}

/// The manual's rule, stated apart from the table.
fn is_encodable(inst: &Inst, position: usize, AnyRegister { kind, register: Physical(number) }: AnyRegister) -> bool {
    let general = general_registers(inst.form());
    match kind.class() {
        // 90 is `nop`.
        RegisterClass::General if inst.form().name().starts_with("xchg") && inst.form().name().ends_with("_o") => {
            (1..general).contains(&number)
        }
        RegisterClass::General if starts_with_any(inst, &["push2", "pop2"]) => number < general && number != 4,
        RegisterClass::General => number < general,
        RegisterClass::Vector => number < if is_evex(inst) { 32 } else { 16 },
        RegisterClass::Mask if inst.form().mnemonic().starts_with("vp2intersect") => number < 8 && number % 2 == 0,
        // No move loads cs.
        RegisterClass::Segment => number < 6 && (position, number) != (0, 1),
        RegisterClass::Control => matches!(number, 0 | 2 | 3 | 4 | 8),
        _ => number < 8,
    }
}

/// The register of an argument, or its vector index.
fn register_in(argument: Argument) -> Option<AnyRegister> {
    match argument {
        Argument::Register(register) => Some(register),
        Argument::Memory(memory) => memory.index().map(|(index, _)| index),
        _ => None,
    }
}

fn with_number(inst: &Inst, position: usize, number: u8) -> Result<Inst, opsmith_x64::Error> {
    let old = inst.arguments().nth(position).unwrap();
    let new = register(register_in(old).unwrap().kind, number);
    match old {
        Argument::Memory(memory) => with_memory(inst, Mem::new(memory.base(), Some((new, 4)), 0)?),
        _ => with_argument(inst, position, Argument::Register(new)),
    }
}

fn registers_of(inst: &Inst) -> Vec<(usize, AnyRegister)> {
    inst.arguments().enumerate().filter_map(|(position, argument)| Some((position, register_in(argument)?))).collect()
}

#[test]
fn each_slot_takes_exactly_the_registers_of_its_field_and_encodes_each_differently() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let all = registers_of(&inst);
        for &(position, old) in &all {
            let mut encodings = HashSet::new();
            for new in numbers().map(|number| register(old.kind, number)) {
                let is_same =
                    |other: AnyRegister| (other.kind.class(), other.register) == (new.kind.class(), new.register);
                if all.iter().any(|&(elsewhere, other)| elsewhere != position && is_same(other)) {
                    continue;
                }
                let outcome = with_number(&inst, position, new.register.0);
                faults.check(inst.form(), accepted_if(is_encodable(&inst, position, new), &outcome, (position, new)));
                if let Ok(changed) = outcome {
                    let is_kept = registers_of(&changed).contains(&(position, new));
                    faults.require(inst.form(), is_kept && encodings.insert(bytes(&changed)), || {
                        format!("{new} is lost in `{changed}`")
                    });
                }
            }
        }
    }
    faults.finish();
}

#[test]
fn two_operands_can_be_one_register_unless_the_processor_faults() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        // Of the instructions that iced-x86 lacks, the manual has such a rule for these.
        let (all_differ, destination_differs) = decoded(&inst)
            .map(|decoded| decoded.op_code())
            .map_or((starts_with_any(&inst, &["pop2", "tdp", "tmmul"]), false), |info| {
                (info.requires_unique_reg_nums(), info.requires_unique_dest_reg_num())
            });
        let all = registers_of(&inst);
        for (index, &(first, one)) in all.iter().enumerate() {
            for &(second, other) in all[index + 1..].iter().filter(|(_, other)| other.kind.class() == one.kind.class())
            {
                let must_differ = all_differ || (first == 0 && destination_differs);
                let outcome = with_number(&inst, second, one.register.0);
                faults.check(inst.form(), accepted_if(!must_differ, &outcome, (one, other)));
            }
        }
    }
    faults.finish();
}

#[test]
fn swapping_two_registers_changes_the_bytes() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let arguments: Vec<_> = inst.arguments().collect();
        for second in 0..arguments.len() {
            for first in 0..second {
                if let (Argument::Register(one), Argument::Register(other)) = (arguments[first], arguments[second])
                    && one.kind == other.kind
                {
                    let mut swapped = arguments.clone();
                    swapped.swap(first, second);
                    let swapped = Inst::new(inst.form(), &swapped, inst.decorations()).unwrap();
                    faults.check(inst.form(), reads_back(&swapped));
                    faults.require(inst.form(), bytes(&swapped) != bytes(&inst), || format!("`{swapped}` is `{inst}`"));
                }
            }
        }
    }
    faults.finish();
}

#[test]
fn a_register_of_another_kind_is_refused() {
    use RegisterKind::*;
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        for (position, old) in inst.arguments().enumerate() {
            let Argument::Register(old) = old else { continue };
            let kinds =
                [Gpr8, Gpr8High, Gpr16, Gpr32, Gpr64, Xmm, Ymm, Zmm, Mask, Mm, St, Tmm, Segment, Control, Debug];
            for kind in kinds.into_iter().filter(|&kind| kind != old.kind && (old.kind, kind) != (Gpr8, Gpr8High)) {
                let outcome = with_argument(&inst, position, Argument::Register(register(kind, 2)));
                faults.check(inst.form(), accepted_if(false, &outcome, (position, kind)));
            }
        }
    }
    faults.finish();
}

#[test]
fn a_high_byte_goes_only_where_no_rex_prefix_is_needed() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let is_legacy_without_w = !["REX", "VEX"].iter().any(|prefix| inst.form().opcode().contains(prefix));
        let with_others = |number| {
            let replace = move |argument| match argument {
                Argument::Register(old) => vec![Argument::Register(register(old.kind, number))],
                Argument::Memory(_) => {
                    let part = register(RegisterKind::Gpr64, number);
                    let addresses = [Mem::new(Some(part), None, 0), Mem::new(None, Some((part, 2)), 0)];
                    addresses
                        .into_iter()
                        .take(if number == 4 { 1 } else { 2 })
                        .flatten()
                        .map(Argument::Memory)
                        .collect()
                }
                other => vec![other],
            };
            let choices: Vec<_> = inst.arguments().map(replace).collect();
            [0, 1].map(|choice| choices.iter().map(|each| each[choice % each.len()]).collect::<Vec<_>>())
        };
        let needs_rex = |argument: &Argument| match *argument {
            Argument::Register(AnyRegister { kind, register }) => {
                register.0 >= if kind == RegisterKind::Gpr8 { 4 } else { 8 }
            }
            Argument::Memory(memory) => memory.base().or(register_in(*argument)).unwrap().register.0 >= 8,
            _ => false,
        };
        for (position, _) in registers_of(&inst).into_iter().filter(|(_, old)| old.kind == RegisterKind::Gpr8) {
            for high in 0..=4 {
                for mut arguments in (0..32).flat_map(with_others) {
                    arguments[position] = Argument::Register(register(RegisterKind::Gpr8High, high));
                    let is_legal = high < 4 && is_legacy_without_w && !arguments.iter().any(needs_rex);
                    let outcome = Inst::new(inst.form(), &arguments, inst.decorations());
                    faults.check(inst.form(), accepted_if(is_legal, &outcome, &arguments));
                }
            }
        }
    }
    faults.finish();
}

fn uses(inst: &Inst) -> Vec<(Physical, RegisterUse)> {
    let mut uses = Vec::new();
    inst.visit(|operand| {
        if let Operand::Register(register, usage) = operand {
            uses.push((register, usage));
        }
    });
    uses
}

/// An allocator that keeps to the constraints gets an instruction with its registers; any other gets an error.
#[test]
fn the_visitor_allows_exactly_the_registers_that_can_be_mapped_in() {
    let mut faults = Faults::default();
    for inst in FormId::all().flat_map(|form| samples::<X64>(form, 4).skip(1)) {
        let before = uses(&inst);
        for (slot, &(_, usage)) in before.iter().enumerate() {
            for number in numbers() {
                let mut wanted: Vec<_> = before.iter().map(|(register, _)| *register).collect();
                wanted[slot] = Physical(number);
                let mut supply = wanted.iter();
                let outcome = inst.map_registers(|_, _| *supply.next().unwrap());
                let clashes = |(register, other): &(Physical, RegisterUse)| {
                    usage.constraint.apart_from >> other.id & 1 != 0 && register.0 == number
                };
                let is_legal = usage.constraint.allowed.contains(number) && !before.iter().any(clashes);
                faults.check(inst.form(), accepted_if(is_legal, &outcome, (inst, slot, number)));
                if let Ok(mapped) = outcome {
                    let rebuilt = decorated(&mapped, |_| {});
                    let is_kept = uses(&mapped).iter().map(|(register, _)| register).eq(&wanted);
                    faults.require(inst.form(), is_kept && rebuilt == Ok(mapped), || {
                        format!("`{inst}` with {wanted:?} becomes `{mapped}`, and is rebuilt as {rebuilt:?}")
                    });
                }
            }
        }
    }
    faults.finish();
}
