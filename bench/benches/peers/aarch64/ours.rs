//! Opsmith, from the raw numbers of the records, so that every range check is in the timed loop.

use opsmith_aarch64::{forms::*, registers::*, *};

use super::Round;

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    let mut own = std::mem::take(code);
    try_encode(rounds, &mut own).expect("the records are valid");
    *code = own;
}

#[inline(always)]
fn try_encode(rounds: &[Round], code: &mut Vec<u8>) -> Result<(), Error> {
    let (x, w, d, v) = (X::new, W::new, D::new, V::new);
    for r in rounds {
        add_x_x_x::new(x(r[0].a)?, x(r[0].b)?, x(r[0].c)?).encode(code)?;
        add_x_x_imm::new(x(r[1].a)?, x(r[1].b)?, r[1].immediate).encode(code)?;
        sub_x_x_x_lsl::new(x(r[2].a)?, x(r[2].b)?, x(r[2].c)?, r[2].shift).encode(code)?;
        eor_w_w_w::new(w(r[3].a)?, w(r[3].b)?, w(r[3].c)?).encode(code)?;
        movz_x_imm::new(x(r[4].a)?, r[4].halfword).encode(code)?;
        cmp_x_x::new(x(r[5].a)?, x(r[5].b)?).encode(code)?;
        ldr_x_at_x_imm::new(x(r[6].a)?, x(r[6].b)?, r[6].offset).encode(code)?;
        str_x_at_x_imm::new(x(r[7].a)?, x(r[7].b)?, r[7].offset).encode(code)?;
        ldp_x_x_at_x_imm::new(x(r[8].a)?, x(r[8].b)?, x(r[8].c)?, r[8].pair_offset).encode(code)?;
        ldr_w_at_x_x_lsl2::new(w(r[9].a)?, x(r[9].b)?, x(r[9].c)?).encode(code)?;
        mul_x_x_x::new(x(r[10].a)?, x(r[10].b)?, x(r[10].c)?).encode(code)?;
        csel_x_x_x_cond::new(x(r[11].a)?, x(r[11].b)?, x(r[11].c)?, Condition::Less).encode(code)?;
        lsl_x_x_imm::new(x(r[12].a)?, x(r[12].b)?, r[12].shift).encode(code)?;
        ldr_d_at_x_imm::new(d(r[13].a)?, x(r[13].b)?, r[13].offset).encode(code)?;
        fadd_d_d_d::new(d(r[14].a)?, d(r[14].b)?, d(r[14].c)?).encode(code)?;
        fmla_v4s_v4s_v4s::new(v(r[15].a)?, v(r[15].b)?, v(r[15].c)?).encode(code)?;
    }
    Ok(())
}
