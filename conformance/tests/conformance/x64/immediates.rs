//! Immediates and branch distances, bit by bit and at their limits.

use iced_x86::OpKind;
use opsmith_conformance::{ADDRESS, Faults};
use opsmith_x64::{Argument, Assembler, ErrorKind, Inst, ParameterKind};

use opsmith_conformance::x64::cases::*;

/// Each immediate as the processor sees it: its value, its width in bits, and the width of its field.
fn as_executed(inst: &Inst) -> Option<Vec<(u64, u32, u32)>> {
    let decoded = decoded(inst)?;
    let immediate = |operand| {
        let (width, field) = match decoded.op_kind(operand) {
            OpKind::Immediate8 | OpKind::Immediate8_2nd => (8, 8),
            OpKind::Immediate16 => (16, 16),
            OpKind::Immediate32 => (32, 32),
            OpKind::Immediate64 => (64, 64),
            OpKind::Immediate8to16 => (16, 8),
            OpKind::Immediate8to32 => (32, 8),
            OpKind::Immediate8to64 => (64, 8),
            OpKind::Immediate32to64 => (64, 32),
            OpKind::Memory if !opsmith_conformance::x64::has_memory(inst) => {
                return Some((decoded.memory_displacement64(), 64, 64));
            }
            _ => return None,
        };
        Some((decoded.immediate(operand), width, field))
    };
    Some((0..decoded.op_count()).filter_map(immediate).collect())
}

fn values(field: u32) -> impl Iterator<Item = i64> {
    let half = 1_i128 << (field - 1);
    let limits = [-half - 1, -half, -1, 0, half - 1, half, 2 * half - 1, 2 * half, 5 + (1 << 32), 5 - (1 << 32)];
    let walks = (0..field).flat_map(|bit| [1 << bit, !(1 << bit)]);
    limits.into_iter().chain(walks).filter_map(|value| value.try_into().ok()).chain([i64::MIN, i64::MAX])
}

#[test]
fn an_immediate_reaches_the_processor_whole_or_is_refused_with_its_range() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let immediates =
            inst.arguments().enumerate().filter(|(_, argument)| matches!(argument, Argument::Immediate(_)));
        for (index, (position, _)) in immediates.enumerate() {
            let parameter = inst.form().parameters().nth(position).unwrap();
            if parameter.kind() == ParameterKind::DefaultFlags {
                for bits in (-1..=16).chain([256, 1 << 32]) {
                    let outcome = with_argument(&inst, position, Argument::Immediate(bits));
                    faults.check(inst.form(), accepted_if((0..16).contains(&bits), &outcome, bits));
                    faults.require(inst.form(), parameter.admits(bits) == outcome.is_ok(), || format!("admits {bits}"));
                }
                continue;
            }
            let declared = (8 * parameter.bytes() as u32, parameter.kind() == ParameterKind::SignExtended);
            let (field, is_extended) =
                as_executed(&inst).map_or(declared, |all| (all[index].2, all[index].1 > all[index].2));
            let half = 1_i128 << (field - 1);
            let allowed = -half..=if is_extended { half - 1 } else { 2 * half - 1 };
            for value in values(field) {
                let outcome = with_argument(&inst, position, Argument::Immediate(value));
                faults.check(inst.form(), accepted_if(allowed.contains(&value.into()), &outcome, value));
                faults.require(inst.form(), parameter.admits(value) == outcome.is_ok(), || format!("admits {value}"));
                let holds = match &outcome {
                    Ok(changed) => as_executed(changed).is_none_or(|all| {
                        let (executed, width, _) = all[index];
                        (executed ^ value as u64) << (64 - width) == 0
                    }),
                    Err(error) => {
                        let cause =
                            ErrorKind::OutOfRange { what: "immediate", value: value.into(), allowed: allowed.clone() };
                        (error.kind(), error.operand()) == (&cause, Some(position))
                    }
                };
                faults.require(inst.form(), holds, || format!("{value} gives {outcome:?}"));
            }
        }
    }
    faults.finish();
}

/// Emits `inst` with its label `distance` bytes from its end, and returns its bytes.
fn branch(inst: &Inst, distance: i64) -> Result<Vec<u8>, opsmith_x64::Error> {
    let mut a = Assembler::new();
    let label = a.label();
    a.bind(label)?;
    let addend = distance + bytes(inst).len() as i64;
    // An addend has 32 bits, so padding makes up the rest.
    let before = (i64::from(i32::MIN) - addend).max(0) as usize;
    a.skip(before, 0)?;
    let end = a.label();
    let (label, addend) = if distance < 0 { (label, addend + before as i64) } else { (end, distance - 1) };
    a.emit(with_argument(inst, 0, Argument::Target(label.into(), addend as i32))?)?;
    a.skip(1, 0)?;
    a.bind(end)?;
    Ok(a.finish()?.bytes()[before..][..bytes(inst).len()].into())
}

#[test]
fn a_branch_reaches_the_ends_of_its_range_and_no_farther() {
    let mut faults = Faults::default();
    for inst in plain_instructions().filter(|inst| matches!(inst.arguments().next(), Some(Argument::Target(..)))) {
        let half = 1_i64 << (8 * inst.form().parameters().next().unwrap().bytes() - 1);
        let end = (ADDRESS + bytes(&inst).len() as u64) as i64;
        for distance in [-half, -1, 0, half - 1] {
            let code = branch(&inst, distance).map_err(|error| error.to_string());
            faults.check(inst.form(), code.and_then(|code| reads_as(&code, &inst, Some(end + distance))));
        }
        for distance in [-half - 1, half] {
            let outcome = branch(&inst, distance);
            let is_refused = outcome.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::OutOfRange { .. }));
            faults.require(inst.form(), is_refused, || format!("distance {distance} gives {outcome:?}"));
        }
    }
    faults.finish();
}
