//! A late offset gives the bytes of its number, which `operands.rs` has LLVM read back, or an error.

use opsmith_aarch64::registers::*;
use opsmith_aarch64::{forms::*, *};
use opsmith_fuzz::Faults;

use crate::{bytes, instance, steps, with};

fn late() -> LateOffset {
    LateOffset::new(3).unwrap()
}

/// What `write` gives if the offset is set before it, and if it is set after it.
fn both_ways(value: i32, write: impl Fn(&mut Assembler) -> Result<(), Error>) -> [Result<Vec<u8>, Error>; 2] {
    [true, false].map(|is_known| {
        let mut a = Assembler::new();
        if is_known {
            a.set_late_offset(late(), value)?;
        }
        write(&mut a)?;
        if !is_known {
            a.set_late_offset(late(), value)?;
        }
        Ok(a.finish()?.bytes().to_vec())
    })
}

#[test]
fn each_form_that_takes_one_holds_its_whole_range_and_no_more() {
    let (mut faults, mut taking) = (Faults::default(), Vec::new());
    for form in FormId::all() {
        let inst = instance(form);
        for (position, parameter) in form.parameters().enumerate() {
            let Ok(deferred) = with(&inst, position, Argument::Target(late().into(), 5)) else { continue };
            taking.push(form);
            faults.require(form, deferred.to_string().contains("#late3+5"), || deferred.to_string());
            let (range, step) = steps(parameter).unwrap_or((0..=4095, 1));
            let (min, max) = range.clone().into_inner();
            let walk = (0..12).map(|bit| min + (step << bit));
            for value in walk.chain([min, max, min - step, max + step, min + 1, max - 1]) {
                let plain = with(&inst, position, Argument::Immediate(value)).ok().filter(|_| range.contains(&value));
                for outcome in both_ways(value as i32 - 5, |a| a.emit(deferred)) {
                    let is_right = outcome.as_ref().ok() == plain.as_ref().map(bytes).as_ref();
                    faults.require(form, is_right, || format!("{value} gives {outcome:x?}"));
                }
            }
        }
    }
    faults.finish();
    for name in
        ["add_x_x_imm", "sub_w_w_imm", "ldrb_w_at_x_imm", "str_q_at_x_imm", "ldur_x_at_x_imm", "stp_d_d_at_x_imm"]
    {
        assert!(taking.iter().any(|form| form.name() == name), "{name}");
    }
}

/// The words are those of `llvm-mc`.
#[test]
fn forms_and_mnemonics_take_one_with_an_addend() {
    let outcomes = both_ways(16, |a| {
        a.emit(ldr_x_at_x_imm::new(X0, SP, late()))?;
        a.emit(add_x_x_imm::new(X1, SP, (late(), 8)))?;
        a.ldr(X0, mem(SP + late()))?;
        a.add(X1, SP, late())?;
        a.str(Q2, mem(SP + late() + 40 - 8))?;
        a.stur(W3, mem(FP + late() - 33))?;
        a.ldp(X4, X5, mem(FP + late() - 32))
    });
    let words = [0xf940_0be0, 0x9100_63e1, 0xf940_0be0, 0x9100_43e1, 0x3d80_0fe2, 0xb81e_f3a3, 0xa97f_17a4];
    for outcome in outcomes {
        assert_eq!(outcome.unwrap(), words.map(u32::to_le_bytes).as_flattened());
    }
}

#[test]
fn an_addend_is_never_cut_short() {
    for outcome in both_ways(0, |a| a.ldr(X0, mem(SP + late() + (1_i64 << 32)))) {
        assert!(outcome.unwrap_err().to_string().contains("4294967296"));
    }
}
