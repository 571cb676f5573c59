//! Each operand of each form at its edges and beyond.

use std::collections::HashSet;

use opsmith_aarch64::registers::*;
use opsmith_aarch64::{forms::*, *};
use opsmith_conformance::aarch64::{Aarch64, has_bits_that_should_be_zero};
use opsmith_conformance::roundtrip::{compare, encode};
use opsmith_conformance::{Arch, Faults, Oracle, llvm};

use opsmith_conformance::aarch64::cases;
use opsmith_conformance::aarch64::cases::{bytes, instance, own_text, parse, with};

/// Requires that `changed` kept `argument`, has bytes of its own, and reads back through LLVM.
fn check_kept(changed: &Inst, position: usize, argument: Argument, seen: &mut HashSet<Vec<u8>>) -> Result<(), String> {
    if changed.arguments().nth(position) != Some(argument) || !seen.insert(bytes(changed)) {
        return Err(format!("{changed:?} lost {argument:?}"));
    }
    compare::<Aarch64>(changed, &encode::<Aarch64>(changed)?, Oracle::Llvm)
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_register_is_encoded_or_refused_as_the_constraint_says() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        let inst = instance(form);
        let mut operands = Vec::new();
        inst.visit(|operand| {
            operands.extend(if let Operand::Register(register, usage) = operand {
                Some((register, usage))
            } else {
                None
            })
        });
        let registers =
            form.parameters().enumerate().filter_map(|(position, parameter)| Some((position, parameter.register()?)));
        for ((position, kind), (_, usage)) in registers.zip(&operands) {
            let mut seen = HashSet::new();
            for number in (0..=33).chain([62, 63, 64, 95, 255]) {
                let argument = Argument::Register(AnyRegister { kind, register: Physical(number) });
                let clashes = operands
                    .iter()
                    .any(|(other, it)| usage.constraint.apart_from >> it.id & 1 != 0 && other.0 == number);
                let is_allowed = usage.constraint.allowed.contains(number) && !clashes;
                let built = with(&inst, position, argument);
                let mapped = inst.map_registers(|old, it| if it.id == usage.id { Physical(number) } else { old });
                faults.require(form, built.is_ok() == is_allowed && built == mapped, || {
                    format!("{argument:?} gives {built:?} and {mapped:?}")
                });
                built.iter().for_each(|changed| faults.check(form, check_kept(changed, position, argument, &mut seen)));
            }
        }
    }
    faults.finish();
}

#[test]
#[ignore = "needs LLVM 22"]
fn numbers_are_kept_within_their_range_and_refused_outside_it() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        let inst = instance(form);
        for (position, parameter) in
            form.parameters().enumerate().filter(|(_, parameter)| parameter.register().is_none())
        {
            let Some(Argument::Immediate(present)) = inst.arguments().nth(position) else { unreachable!() };
            let mut outside = vec![];
            if let Some((range, step)) = cases::steps(parameter) {
                let (min, max) = range.clone().into_inner();
                let walk = (0..34).flat_map(|bit| [min + (step << bit), max - (step << bit)]);
                let mut seen = HashSet::new();
                for value in walk.chain([min, max]).filter(|value| range.contains(value)).collect::<HashSet<_>>() {
                    let argument = Argument::Immediate(value);
                    match with(&inst, position, argument) {
                        Ok(changed) => faults.check(form, check_kept(&changed, position, argument, &mut seen)),
                        // The position of a bit field narrows the range of its width.
                        Err(error) => {
                            faults.require(form, error.to_string().contains("a width from 1"), || error.to_string())
                        }
                    }
                }
                // An element can be given unsigned too.
                let is_element = form.syntax().contains(" of ");
                outside.extend(
                    [min - 1, min - step]
                        .into_iter()
                        .chain((!is_element).then_some([max + 1, max + step]).into_iter().flatten()),
                );
                outside.extend((step > 1).then_some([min + 1, min + step / 2, max - 1]).into_iter().flatten());
                outside.extend([i64::MIN, i64::MAX]);
            }
            if !form.syntax().contains(" of 64") && !form.syntax().contains("bytes") {
                outside.extend([present + (1 << 33), present - (1 << 33)]);
                outside.extend((form.mnemonic() != "adrp" && present >= 0).then_some(present + (1 << 32)));
            }
            for value in outside {
                let refused = with(&inst, position, Argument::Immediate(value));
                let names_it = refused.as_ref().is_err_and(|error| {
                    error.operand() == Some(position) && error.to_string().contains(&value.to_string())
                });
                faults.require(form, names_it, || format!("{value} at {position} gives {refused:?}"));
            }
        }
    }
    faults.finish();
}

/// By the manual's definition, the slow way.
fn logical_immediates(width: u32) -> HashSet<u64> {
    let mut values = HashSet::new();
    for size in [2, 4, 8, 16, 32, 64].into_iter().filter(|&size| size <= width) {
        for (ones, rotation) in (1..size).flat_map(|ones| (0..size).map(move |rotation| (ones, rotation))) {
            values
                .insert((0..width).filter(|bit| (bit + rotation) % size < ones).fold(0, |value, bit| value | 1 << bit));
        }
    }
    values
}

#[test]
#[ignore = "needs LLVM 22"]
fn all_logical_immediates_are_encoded_and_their_neighbours_refused() {
    let (wide, narrow) = (logical_immediates(64), logical_immediates(32));
    assert_eq!((wide.len(), narrow.len()), (5334, 1302));
    for value in wide.iter().flat_map(|value| (0..64).map(move |bit| value ^ 1 << bit)).chain([0, u64::MAX]) {
        assert_eq!(LogicalImm::new(value).is_ok(), wide.contains(&value), "{value:#x}");
        assert_eq!(LogicalImm::new_32(value as u32).is_ok(), narrow.contains(&(value as u32).into()), "{value:#x}");
    }
    let mut faults = Faults::default();
    for form in FormId::all().filter(|form| form.syntax().contains("<mask of ")) {
        let width = form.syntax().split(" of ").nth(1).unwrap().trim_end_matches('>').parse().unwrap();
        let (inst, position, mut seen) = (instance(form), form.parameters().count() - 1, HashSet::new());
        for value in logical_immediates(width) {
            let argument = Argument::Immediate(value as i64);
            faults.check(form, check_kept(&with(&inst, position, argument).unwrap(), position, argument, &mut seen));
        }
    }
    faults.finish();
}

#[test]
#[ignore = "needs LLVM 22"]
fn all_floating_point_immediates_are_encoded_and_their_neighbours_refused() {
    for (sixteenths, exponent, sign) in (16..32).flat_map(|n| (-3..=4).flat_map(move |e| [(n, e, 1.0), (n, e, -1.0)])) {
        let value = sign * f64::from(sixteenths) / 16.0 * 2_f64.powi(exponent);
        let code = bytes(&fmov_d_imm::new(D1, FloatImm::new(value).unwrap()).into());
        assert_eq!(llvm::read(Arch::Aarch64, &code).unwrap().text, format!("fmov d1, #{value:.8}"));
        assert!(
            [value.next_up(), value.next_down(), value * 256.0, value / 256.0]
                .iter()
                .all(|&near| FloatImm::new(near).is_err())
        );
    }
    assert!([0.0, -0.0, f64::NAN, f64::INFINITY].iter().all(|&value| FloatImm::new(value).is_err()));
}

/// Op0, op1, CRn, CRm and op2.
fn system_register_fields(bits: u16) -> [u8; 5] {
    [(14, 3), (11, 7), (7, 15), (3, 15), (0, 7)].map(|(shift, mask)| (bits >> shift & mask) as u8)
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_system_register_has_the_name_that_llvm_gives_it() {
    for bits in 0..=u16::MAX {
        let [op0, op1, crn, crm, op2] = system_register_fields(bits);
        let register = SystemRegister::new(op0, op1, crn, crm, op2).unwrap();
        for inst in [Inst::from(mrs_x_sysreg::new(X2, register)), msr_sysreg_x::new(register, X2).into()] {
            compare::<Aarch64>(&inst, &encode::<Aarch64>(&inst).unwrap(), Oracle::Llvm).unwrap();
            assert_eq!(parse(&inst.to_string()), Ok(bytes(&inst)), "{inst}");
        }
    }
    let named = [SystemRegister::NZCV, SystemRegister::FPCR, SystemRegister::FPSR, SystemRegister::TPIDR_EL0];
    assert_eq!(named.map(|register| register.to_string()), ["NZCV", "FPCR", "FPSR", "TPIDR_EL0"]);
}

/// With op0 at 0 and xzr, `msr` spells the hints, the barriers and the changes of PSTATE.
#[test]
#[ignore = "needs LLVM 22"]
fn msr_by_number_is_right_where_it_spells_another_instruction() {
    let (mut lines, mut codes, mut unread) = (Vec::new(), Vec::new(), 0);
    for bits in 0..1_u16 << 14 {
        let [_, op1, crn, crm, op2] = system_register_fields(bits);
        let inst = Inst::from(msr_sysreg_x::new(SystemRegister::new(0, op1, crn, crm, op2).unwrap(), XZR));
        compare::<Aarch64>(&inst, &encode::<Aarch64>(&inst).unwrap(), Oracle::Llvm).unwrap();
        let code = bytes(&inst);
        let is_unread = llvm::read(Arch::Aarch64, &code).is_none();
        assert_eq!(is_unread, has_bits_that_should_be_zero(u32::from_le_bytes(code[..].try_into().unwrap())), "{inst}");
        unread += usize::from(is_unread);
        lines.push(format!("msr S0_{op1}_C{crn}_C{crm}_{op2}, xzr"));
        codes.push(Ok(code));
    }
    assert_eq!(unread, 4 * 15);
    assert!(llvm::assemble(Arch::Aarch64, &lines) == codes);
}

/// The manual's rules for the operands of loads and stores, from the syntax alone.
fn is_unpredictable(form: FormId, first: &str, second: &str) -> bool {
    let (mnemonic, syntax) = (form.mnemonic(), form.syntax());
    let is = |name: &str, fields: &[&str]| fields.contains(&&name[1..]);
    let writes_back = syntax.ends_with("]!") || syntax.contains("], #");
    let is_exclusive_store = mnemonic.starts_with("st") && ["xr", "xp"].iter().any(|part| mnemonic.contains(part));
    let loads_pair = ["ld", "swp", "rcw"].iter().any(|start| mnemonic.starts_with(start))
        && is(first, &["t"])
        && is(second, &["t2"]);
    let is_general = |name: &str| name.starts_with(['W', 'X']);
    loads_pair
        || syntax.contains("]!, ")
        || (is_exclusive_store && is(first, &["s"]))
        || (writes_back
            && is_general(first)
            && is(first, &["t", "t2"])
            && is(second, &["n"])
            && !mnemonic.ends_with('g')
            && mnemonic != "stgp")
}

#[test]
#[ignore = "needs LLVM 22"]
fn equal_registers_are_refused_exactly_where_they_are_unpredictable() {
    let (mut faults, mut accepted) = (Faults::default(), Vec::new());
    for form in FormId::all() {
        let inst = instance(form);
        let mut names: Vec<&str> = Vec::new();
        for name in form.syntax().split('<').skip(1).map(|rest| rest.split(['>', '|', '+', ' ']).next().unwrap()) {
            let is_again = names.iter().any(|known| {
                known[1..] == name[1..]
                    && known.starts_with(['W', 'X']) == name.starts_with(['W', 'X'])
                    && known.starts_with('P') == name.starts_with('P')
                    && known.starts_with('Z') == name.starts_with('Z')
            });
            names.extend((name.starts_with(char::is_uppercase) && !is_again).then_some(name));
        }
        let registers: Vec<_> = form
            .parameters()
            .enumerate()
            .filter_map(|(position, it)| Some((position, (it.register()?, it.allowed()))))
            .collect();
        for (a, b) in (0..registers.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let pair = [registers[a], registers[b]];
            let is_free = |number: &u8| {
                !inst.arguments().any(|it| matches!(it, Argument::Register(it) if it.register.0 == *number))
            };
            let common =
                (0..31).filter(is_free).find(|&number| pair.iter().all(|(_, (_, allowed))| allowed.contains(number)));
            let Some(number) = common.filter(|_| pair[0].1.0.class() == pair[1].1.0.class()) else { continue };
            let set = |inst: Inst, (position, (kind, _))| {
                with(&inst, position, Argument::Register(AnyRegister { kind, register: Physical(number) }))
            };
            let built = pair.into_iter().try_fold(inst, set);
            faults.require(form, built.is_err() == is_unpredictable(form, names[a], names[b]), || {
                format!("{} = {}: {built:?}", names[a], names[b])
            });
            accepted.extend(built);
        }
    }
    let lines: Vec<_> = accepted.iter().map(own_text).collect();
    for ((inst, line), theirs) in accepted.iter().zip(&lines).zip(llvm::assemble(Arch::Aarch64, &lines)) {
        faults.check(inst.form(), theirs.map(|_| ()).map_err(|error| format!("LLVM refuses `{line}`: {error}")));
    }
    faults.finish();
}
