//! SME's instructions for the streaming vector length, which lie among SVE's encodings.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_int_arith_svl and sve_int_read_svl_a
    t.inst("op: addsvl 0, addspl 1", [w(XD_SP), XN_SP, SIMM], "00000100 0 op 1 Rn 01011 simm:6 Rd", SME);
    t.inst("rdsvl", [w(XD), SIMM], "00000100 1 op=0 1 opc2=11111 01011 simm:6 Rd", SME);
}
