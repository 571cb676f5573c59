//! dynasm, without labels.

#![allow(clippy::useless_conversion, reason = "the macro converts every operand")]

use dynasmrt::{DynasmApi, dynasm};

use super::Round;
use crate::dynasm_sink::DynasmSink;

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    let mut ops = DynasmSink(std::mem::take(code));
    for r in rounds {
        dynasm!(ops
            ; .arch aarch64
            ; add X(r[0].a), X(r[0].b), X(r[0].c)
            ; add XSP(r[1].a), XSP(r[1].b), u32::from(r[1].immediate)
            ; sub X(r[2].a), X(r[2].b), X(r[2].c), lsl u32::from(r[2].shift)
            ; eor W(r[3].a), W(r[3].b), W(r[3].c)
            ; movz X(r[4].a), u32::from(r[4].halfword)
            ; cmp X(r[5].a), X(r[5].b)
            ; ldr X(r[6].a), [XSP(r[6].b), u32::from(r[6].offset)]
            ; str X(r[7].a), [XSP(r[7].b), u32::from(r[7].offset)]
            ; ldp X(r[8].a), X(r[8].b), [XSP(r[8].c), i32::from(r[8].pair_offset)]
            ; ldr W(r[9].a), [XSP(r[9].b), X(r[9].c), lsl 2]
            ; mul X(r[10].a), X(r[10].b), X(r[10].c)
            ; csel X(r[11].a), X(r[11].b), X(r[11].c), lt
            ; lsl X(r[12].a), X(r[12].b), u32::from(r[12].shift)
            ; ldr D(r[13].a), [XSP(r[13].b), u32::from(r[13].offset)]
            ; fadd D(r[14].a), D(r[14].b), D(r[14].c)
            ; fmla V(r[15].a).s4, V(r[15].b).s4, V(r[15].c).s4
        );
    }
    *code = ops.0;
}
