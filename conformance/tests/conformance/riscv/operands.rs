//! Each operand of each form at its limits, with `llvm-mc` as the judge of what fits and of the bytes.

use std::collections::BTreeSet;
use std::mem::{discriminant, replace};

use opsmith_conformance::riscv::{Riscv, features_of};
use opsmith_conformance::{Encoded, Faults, Isa, Oracle, roundtrip};
use opsmith_core::RegisterUse;
use opsmith_riscv::ParameterKind as Kind;
use opsmith_riscv::*;

use opsmith_conformance::riscv::cases::*;

/// A register number and a value for each parameter.
type Choice = Vec<(u8, i64)>;

/// Unmasked, with registers that are all different and far enough apart for any segment.
fn plain(form: FormId) -> Choice {
    let choose = |(position, parameter): (usize, &'static Parameter)| {
        let allowed = parameter.allowed();
        let spread = Some(8 + 8 * position as u8).filter(|&number| allowed.contains(number));
        let register = spread.or(allowed.iter().nth(position + 1)).or(allowed.iter().next()).unwrap_or(0);
        let value = match parameter.kind() {
            Kind::FloatImm | Kind::Push | Kind::Pop => 16,
            _ => (1..=32).find(|&value| parameter.admits(value)).unwrap_or(0),
        };
        (register, value)
    };
    form.parameters().enumerate().map(choose).collect()
}

/// Written without the printer, which takes only what is valid.
fn spell(form: FormId, choice: &Choice) -> String {
    let operand = |(parameter, &(register, value)): (&Parameter, &(u8, i64))| match parameter.kind() {
        Kind::Gpr => format!(", x{register}"),
        Kind::Fpr => format!(", f{register}"),
        Kind::Vr => format!(", v{register}"),
        Kind::Mask if value == 0 => format!(", v{register}.t"),
        Kind::Mask => String::new(),
        Kind::Memory => format!(", {value}(x{register})"),
        Kind::Rounding | Kind::ExactRounding => ", rtz".into(),
        Kind::FenceSet => ", w".into(),
        Kind::FloatImm => ", 1.0".into(),
        Kind::Push => ", {ra}, -16".into(),
        Kind::Pop => ", {ra}, 16".into(),
        _ => format!(", {value}"),
    };
    let operands: String = form.parameters().zip(choice).map(operand).collect();
    let keyword = if form.syntax().ends_with("rtz") { ", rtz" } else { "" };
    format!("{}{}{keyword}", form.mnemonic(), operands.strip_prefix(',').unwrap_or_default())
}

/// `None` where the types of the arguments already rule the choice out.
fn build(form: FormId, choice: &Choice) -> Option<Result<Inst, Error>> {
    let one = |(parameter, &(register, value)): (&Parameter, &(u8, i64))| {
        let fits = parameter.kind() != Kind::Memory || register < 32 && i32::try_from(value).is_ok();
        fits.then(|| argument(parameter, register, value))
    };
    let arguments = form.parameters().zip(choice).map(one).collect::<Option<Vec<_>>>()?;
    Some(Inst::new(form, &arguments))
}

/// `Inst::new`, the parser and LLVM must agree on each case. If `may_be_stricter`, we may refuse what LLVM takes.
fn compare(cases: &[(FormId, Choice)], may_be_stricter: impl Fn(FormId, &Choice) -> bool) {
    let lines: Vec<_> = cases.iter().map(|(form, choice)| (features_of(*form), spell(*form, choice))).collect();
    let mut faults = Faults::default();
    for (((form, choice), (target, text)), theirs) in cases.iter().zip(&lines).zip(by_llvm(&lines)) {
        let parsed = parse(*target, text);
        let built = build(*form, choice).and_then(Result::ok).map(|inst| bytes(&inst));
        let agrees = parsed.as_ref().ok() == built.as_ref()
            && (built == theirs.clone().ok() || built.is_none() && may_be_stricter(*form, choice));
        faults.require(form, agrees, || format!("{text}: built {built:x?}, parsed {parsed:x?}, LLVM {theirs:x?}"));
    }
    faults.finish();
}

fn with(choice: &Choice, position: usize, change: impl FnOnce(&mut (u8, i64))) -> Choice {
    let mut choice = choice.clone();
    change(&mut choice[position]);
    choice
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_register_in_each_slot_is_encoded_or_refused_as_llvm_does() {
    let mut cases = Vec::new();
    for form in Riscv::forms() {
        let plain = plain(form);
        for (position, parameter) in form.parameters().enumerate().filter(|(_, it)| it.allowed().0 != 0) {
            let value = if parameter.kind() == Kind::Mask { 0 } else { plain[position].1 };
            let numbers = 0..if value == 0 && parameter.kind() == Kind::Mask { 2 } else { 33 };
            cases.extend(numbers.map(|number| (form, with(&plain, position, |it| *it = (number, value)))));
        }
    }
    // LLVM leaves many of V's rules unchecked. `vector.rs` has qemu judge those.
    compare(&cases, |form, _| is_vector(form));
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_immediate_is_encoded_or_refused_as_llvm_does() {
    let mut cases = Vec::new();
    for form in Riscv::forms() {
        let plain = plain(form);
        let is_number =
            |kind| matches!(kind, Kind::Immediate | Kind::Memory | Kind::Relative | Kind::Csr | Kind::Vtype);
        for (position, parameter) in form.parameters().enumerate().filter(|(_, it)| is_number(it.kind())) {
            let (min, max) = parameter.range().unwrap().into_inner();
            let step = (0..12).map(|bit| 1 << bit).find(|&step| parameter.admits(max - step)).unwrap_or(1);
            let mut values = BTreeSet::from([0, 0xFFFDF, 0xFFFE0, plain[position].1 + (1 << 32), -1 << 32]);
            values.extend([min, max].into_iter().flat_map(|end| [-step, -1, 0, 1, step].map(|offset| end + offset)));
            for bit in (0..22).map(|bit| 1 << bit).take_while(|&bit| bit <= 4 * max) {
                values.extend([bit, -bit, max ^ bit, -step ^ bit]);
            }
            cases.extend(values.into_iter().map(|value| (form, with(&plain, position, |it| it.1 = value))));
        }
    }
    compare(&cases, |_, _| false);
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_rounding_mode_fence_set_constant_and_frame_is_read_back() {
    let mut faults = Faults::default();
    for form in Riscv::forms() {
        for (position, parameter) in form.parameters().enumerate() {
            if parameter.allowed().0 != 0 || matches!(parameter.kind(), Kind::Immediate | Kind::Relative) {
                continue;
            }
            for value in values(parameter) {
                let inst = build(form, &with(&plain(form), position, |it| it.1 = value)).unwrap().unwrap();
                let encoded = Encoded::new(|sink| inst.encode(sink)).unwrap();
                faults.check(form, roundtrip::compare::<Riscv>(&inst, &encoded, Oracle::Llvm));
                let parsed = parse(features_of(form), &inst.to_string());
                faults.require(form, parsed.as_ref() == Ok(&encoded.bytes), || format!("{inst}: {parsed:x?}"));
            }
        }
    }
    faults.finish();
}

#[test]
fn a_value_out_of_range_is_named_with_its_operand_and_range() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        for (position, parameter) in form.parameters().enumerate() {
            if parameter.allowed().0 != 0 && parameter.kind() != Kind::Memory {
                continue;
            }
            let (min, max) = parameter.range().unwrap().into_inner();
            let (min, max) = (i128::from(min), i128::from(max));
            for value in [min - 1, max + 1] {
                let error = build(form, &with(&plain(form), position, |it| it.1 = value as i64)).unwrap().unwrap_err();
                let is_clear = error.operand() == Some(position)
                    && error.to_string().starts_with(form.name())
                    && matches!(error.kind(), ErrorKind::OutOfRange { value: named, allowed, .. }
                        if *named == value && *allowed == (min..=max));
                faults.require(form, is_clear, || error.to_string());
            }
        }
    }
    faults.finish();
}

#[test]
fn an_argument_of_another_kind_is_refused() {
    let wrong = [Argument::Mask(None), Argument::Register(Physical(8)), Argument::Memory(registers::S0 + 0)];
    let mut faults = Faults::default();
    for form in FormId::all() {
        let right: Vec<_> = build(form, &plain(form)).unwrap().unwrap().arguments().collect();
        for extra in wrong {
            let is_refused = Inst::new(form, &[&right[..], &[extra]].concat()).is_err();
            faults.require(form, is_refused, || format!("takes {extra:?} as one more"));
        }
        for position in 0..right.len() {
            for other in wrong.into_iter().chain([Argument::Immediate(0)]) {
                let mut arguments = right.clone();
                if discriminant(&replace(&mut arguments[position], other)) != discriminant(&other) {
                    let refused = Inst::new(form, &arguments).err().and_then(|error| error.operand());
                    faults.require(form, refused == Some(position), || format!("takes {other:?} at {position}"));
                }
            }
        }
    }
    faults.finish();
}

#[test]
fn map_registers_takes_what_the_constraints_allow_and_nothing_outside_a_field() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        for inst in samples(form, 4) {
            let registers = operands(&inst, None).into_iter().filter_map(|operand| match operand {
                Operand::Register(Physical(number), usage) => Some((number, usage)),
                _ => None,
            });
            let registers: Vec<(u8, RegisterUse)> = registers.collect();
            for (&(_, usage), number) in registers.iter().flat_map(|it| (0..=33).map(move |number| (it, number))) {
                let mapped = inst.map_registers(|old, other| if other.id == usage.id { Physical(number) } else { old });
                let overlaps = |&(first, other): &(u8, RegisterUse)| {
                    usage.constraint.apart_from >> other.id & 1 != 0
                        && number < first + other.constraint.group.count
                        && first < number + usage.constraint.group.count
                };
                let is_excused = |(_, other): &(u8, RegisterUse)| usage.constraint.may_overlap >> other.id & 1 != 0;
                let mut clashes = registers.iter().filter(|other| overlaps(other)).peekable();
                let agrees = match (usage.constraint.allowed.contains(number), clashes.peek().is_some()) {
                    (false, _) => mapped.is_err(),
                    (true, false) => mapped.is_ok_and(|mapped| {
                        let rebuilt = Inst::new(form, &mapped.arguments().collect::<Vec<_>>());
                        rebuilt == Ok(mapped)
                            && (bytes(&mapped) == bytes(&inst)) == registers.contains(&(number, usage))
                    }),
                    (true, true) => mapped.is_err() || clashes.all(is_excused),
                };
                faults.require(form, agrees, || format!("{inst} with {number} for {usage:?}"));
            }
        }
    }
    faults.finish();
}
