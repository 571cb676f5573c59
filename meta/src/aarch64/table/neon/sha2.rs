//! FEAT_SHA1 and FEAT_SHA256.

use super::*;

const CRYPTOSHA2: &str = "01011110 size=00 10100 opcode 10 Rn Rd";
const CRYPTOSHA3: &str = "01011110 size=00 0 Rm 0 opcode 00 Rn Rd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let [vd, vn, vm] = [VD, VN, VM].map(|register| register.arranged("4s"));
    t.inst("opcode: sha1h 00000", [w(SD), SN], CRYPTOSHA2, SHA2);
    t.inst("opcode: sha1su1 00001, sha256su0 00010", [rw(vd), vn], CRYPTOSHA2, SHA2);
    t.inst("opcode: sha1c 000, sha1p 001, sha1m 010", [rw(QD), SN, vm], CRYPTOSHA3, SHA2);
    t.inst("opcode: sha1su0 011, sha256su1 110", [rw(vd), vn, vm], CRYPTOSHA3, SHA2);
    t.inst("opcode: sha256h 100, sha256h2 101", [rw(QD), QN, vm], CRYPTOSHA3, SHA2);
}
