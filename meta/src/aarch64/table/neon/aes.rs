//! FEAT_AES: the rounds of AES.

use super::*;

const CRYPTOAES: &str = "01001110 size=00 10100 opcode 10 Rn Rd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opcode: aese 00100, aesd 00101", [rw(VD.t()), VN.t()], CRYPTOAES, AES).fix("<T>=16b");
    t.inst("opcode: aesmc 00110, aesimc 00111", [w(VD.t()), VN.t()], CRYPTOAES, AES).fix("<T>=16b");
}
