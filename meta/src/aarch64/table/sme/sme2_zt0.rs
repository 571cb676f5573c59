//! SME2's lookup table, ZT0.

use super::*;

const ZT_LDST: &str = "11100001 00 opc 100000 Rn 000 opc2=00";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: ldr 011111", [w(ZT0), at(XN_SP)], ZT_LDST, SME2).loads(64);
    t.inst("opc: str 111111", [ZT0, at(XN_SP)], ZT_LDST, SME2).stores(64);
    // zero_zt, extract_zt and insert_zt
    t.inst("zero", [w(list(ZT0, 1))], "11000000 010010 0000000 0000000 opc=0001", SME2);
    t.inst("movt", [w(XT), ZT0.lane(INDEX)], "11000000 01001100 0 index[5:3] opc=0011111 Rt", SME2);
    t.inst("movt", [rw(ZT0.lane(INDEX)), XT], "11000000 01001110 0 index[5:3] opc=0011111 Rt", SME2);

    let indices = ZN.lane(INDEX);
    t.inst("opc: luti2 (1 index:4), luti4 (01 index:3)", [w(ZD.t()), ZT0, indices], EXPAND_1DST, SME2).over(BHSD).except("<T>=d");
    // expand_2dst_ctg and expand_4dst_ctg
    t.inst("opc: luti2 (1 index:3), luti4 (01 index:2)", [w(list(ZD.t(), 2)), ZT0, indices], "11000000 10001 opc 1 size opc2=00 Zn Zd[4:1] 0", SME2)
        .over(BHSD).except("<T>=d");
    t.inst("opc: luti2 (1 index:2), luti4 (01 index:1)", [w(list(ZD.t(), 4)), ZT0, indices], "11000000 10001 opc 10 size opc2=00 Zn Zd[4:2] 00", SME2)
        .over(BHSD).except("<T>=d").except("mnemonic=luti4 <T>=b");
}
