//! Opsmith, from the raw numbers of the records, so that every range check is in the timed loop.

use std::fmt::Write;
use std::hint::black_box;

use opsmith_x64::{forms::*, registers::*, *};

use super::Round;
use crate::workload::for_each_form;

macro_rules! workload {
    ($rounds:ident, |$form:ident| $action:expr) => {
        for_each_form!($rounds, |$form| $action, r =>
            0 movq_mr::new(Gpr64::new(r.a)?, Gpr64::new(r.b)?),
            1 movq_rm::new(Gpr64::new(r.a)?, Gpr64::new(r.b)? + r.displacement),
            2 movq_mr::new(Gpr64::new(r.b)? + Gpr64::new(r.c)? * (1 << r.shift) + r.displacement, Gpr64::new(r.a)?),
            3 addq_rm::new(Gpr64::new(r.a)?, Gpr64::new(r.b)?),
            4 addq_mi_sxlq::new(Gpr64::new(r.a)?, r.immediate),
            5 leaq_rm::new(Gpr64::new(r.a)?, Gpr64::new(r.b)? + Gpr64::new(r.c)? * (1 << r.shift) + r.displacement),
            6 cmpq_mr::new(Gpr64::new(r.a)?, Gpr64::new(r.b)?),
            7 imulq_rm::new(Gpr64::new(r.a)?, Gpr64::new(r.b)?),
            8 shlq_mi::new(Gpr64::new(r.a)?, r.immediate as u8 & 63),
            9 movzbl_rm::new(Gpr32::new(r.a)?, Gpr64::new(r.b)? + r.displacement),
            10 movl_oi::new(Gpr32::new(r.a)?, r.immediate),
            11 xorl_mr::new(Gpr32::new(r.a)?, Gpr32::new(r.b)?),
            12 movsd_rm_m::new(Xmm::new(r.a)?, Gpr64::new(r.b)? + r.displacement),
            13 addsd_rm::new(Xmm::new(r.a)?, Xmm::new(r.b)?),
            14 vaddps_rvm_256::new(Ymm::new(r.a)?, Ymm::new(r.b)?, Ymm::new(r.c)?),
            15 vfmadd231ps_rvm_e512::new(Zmm::new(r.a)?, Zmm::new(r.b)?, Zmm::new(r.c)?)
        )
    };
}

pub fn typed(rounds: &[Round], code: &mut Vec<u8>) {
    let mut own = std::mem::take(code);
    workload!(rounds, |form| form.encode(&mut own)?);
    *code = own;
}

pub fn through_inst(rounds: &[Round], code: &mut Vec<u8>) {
    workload!(rounds, |form| black_box(&Inst::from(form)).encode(code)?);
}

pub fn print(rounds: &[Round], text: &mut String) {
    text.clear();
    workload!(rounds, |form| writeln!(text, "{}", black_box(&Inst::from(form))).unwrap());
}
