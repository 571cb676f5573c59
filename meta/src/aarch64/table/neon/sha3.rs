//! FEAT_SHA512 and FEAT_SHA3.

use super::*;

const CRYPTO3_IMM6: &str = "11001110 100 Rm imm:6 Rn Rd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let [vd, vn, vm] = [VD, VN, VM].map(|register| register.arranged("2d"));
    t.inst("opcode: sha512su0 00", [rw(vd), vn], CRYPTOSHA512_2, SHA3);
    t.inst("O opcode: sha512h 0 00, sha512h2 0 01", [rw(QD), QN, vm], CRYPTOSHA512_3, SHA3);
    t.inst("O opcode: sha512su1 0 10", [rw(vd), vn, vm], CRYPTOSHA512_3, SHA3);
    t.inst("O opcode: rax1 0 11", [w(vd), vn, vm], CRYPTOSHA512_3, SHA3);
    t.inst("xar", [w(vd), vn, vm, IMM], CRYPTO3_IMM6, SHA3);
    t.inst("Op0: eor3 00, bcax 01", [w(VD.t()), VN.t(), VM.t(), VA.t()], CRYPTO4, SHA3).fix("<T>=16b");
}
