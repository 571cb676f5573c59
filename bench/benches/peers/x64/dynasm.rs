//! dynasm, without labels.

#![allow(clippy::useless_conversion, reason = "the macro converts every operand")]

use dynasmrt::{DynasmApi, dynasm};

use super::{Abilities, Round};
use crate::dynasm_sink::DynasmSink;

/// It has no AVX-512, and a scale is a part of the macro's text.
pub const ABILITIES: Abilities = Abilities { add_bits: 256, fma_bits: 256, has_run_time_scale: false };

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    let mut ops = DynasmSink(std::mem::take(code));
    for r in rounds {
        first_half(&mut ops, r);
        second_half(&mut ops, r);
    }
    *code = ops.0;
}

#[inline(always)]
pub fn first_half(ops: &mut impl DynasmApi, r: &Round) {
    dynasm!(ops
        ; .arch x64
        ; mov Rq(r[0].a), Rq(r[0].b)
        ; mov Rq(r[1].a), [Rq(r[1].b) + r[1].displacement]
        ; mov [Rq(r[2].b) + Rq(r[2].c) * 8 + r[2].displacement], Rq(r[2].a)
        ; add Rq(r[3].a), Rq(r[3].b)
        ; add Rq(r[4].a), DWORD r[4].immediate
        ; lea Rq(r[5].a), [Rq(r[5].b) + Rq(r[5].c) * 8 + r[5].displacement]
        ; cmp Rq(r[6].a), Rq(r[6].b)
        ; imul Rq(r[7].a), Rq(r[7].b)
    );
}

#[inline(always)]
pub fn second_half(ops: &mut impl DynasmApi, r: &Round) {
    dynasm!(ops
        ; .arch x64
        ; shl Rq(r[8].a), r[8].immediate as i8 & 63
        ; movzx Rd(r[9].a), BYTE [Rq(r[9].b) + r[9].displacement]
        ; mov Rd(r[10].a), r[10].immediate
        ; xor Rd(r[11].a), Rd(r[11].b)
        ; movsd Rx(r[12].a), [Rq(r[12].b) + r[12].displacement]
        ; addsd Rx(r[13].a), Rx(r[13].b)
        ; vaddps Ry(r[14].a), Ry(r[14].b), Ry(r[14].c)
        ; vfmadd231ps Ry(r[15].a), Ry(r[15].b), Ry(r[15].c)
    );
}
