//! A late offset gives the bytes of its number, which `operands.rs` has LLVM read back, or an error.

use opsmith_aarch64::*;
use opsmith_conformance::Faults;

use opsmith_conformance::aarch64::cases::{both_ways, bytes, instance, late, steps, with};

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
