//! FEAT_SM3 and FEAT_SM4.

use super::*;

const CRYPTO3_IMM2: &str = "11001110 010 Rm 10 index:2 opcode Rn Rd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let [vd, vn, vm, va] = [VD, VN, VM, VA].map(|register| register.arranged("4s"));
    t.inst("opcode: sm3tt1a 00, sm3tt1b 01, sm3tt2a 10, sm3tt2b 11", [rw(vd), vn, VM.s().lane(INDEX)], CRYPTO3_IMM2, SM4);
    t.inst("Op0: sm3ss1 10", [w(vd), vn, vm, va], CRYPTO4, SM4);
    t.inst("O opcode: sm3partw1 1 00, sm3partw2 1 01", [rw(vd), vn, vm], CRYPTOSHA512_3, SM4);
    t.inst("O opcode: sm4ekey 1 10", [w(vd), vn, vm], CRYPTOSHA512_3, SM4);
    t.inst("opcode: sm4e 01", [rw(vd), vn], CRYPTOSHA512_2, SM4);
}
