//! Opsmith, from the raw numbers of the records, so that every range check is in the timed loop.

use opsmith_aarch64::{forms::*, registers::*, *};

use super::Round;
use crate::workload::for_each_form;

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    let mut own = std::mem::take(code);
    let (x, w, d, v) = (X::new, W::new, D::new, V::new);
    for_each_form!(rounds, |form| form.encode(&mut own)?, r =>
        0 add_x_x_x::new(x(r.a)?, x(r.b)?, x(r.c)?),
        1 add_x_x_imm::new(x(r.a)?, x(r.b)?, r.immediate),
        2 sub_x_x_x_lsl::new(x(r.a)?, x(r.b)?, x(r.c)?, r.shift),
        3 eor_w_w_w::new(w(r.a)?, w(r.b)?, w(r.c)?),
        4 movz_x_imm::new(x(r.a)?, r.halfword),
        5 cmp_x_x::new(x(r.a)?, x(r.b)?),
        6 ldr_x_at_x_imm::new(x(r.a)?, x(r.b)?, r.offset),
        7 str_x_at_x_imm::new(x(r.a)?, x(r.b)?, r.offset),
        8 ldp_x_x_at_x_imm::new(x(r.a)?, x(r.b)?, x(r.c)?, r.pair_offset),
        9 ldr_w_at_x_x_lsl2::new(w(r.a)?, x(r.b)?, x(r.c)?),
        10 mul_x_x_x::new(x(r.a)?, x(r.b)?, x(r.c)?),
        11 csel_x_x_x_cond::new(x(r.a)?, x(r.b)?, x(r.c)?, Condition::Less),
        12 lsl_x_x_imm::new(x(r.a)?, x(r.b)?, r.shift),
        13 ldr_d_at_x_imm::new(d(r.a)?, x(r.b)?, r.offset),
        14 fadd_d_d_d::new(d(r.a)?, d(r.b)?, d(r.c)?),
        15 fmla_v4s_v4s_v4s::new(v(r.a)?, v(r.b)?, v(r.c)?)
    );
    *code = own;
}
