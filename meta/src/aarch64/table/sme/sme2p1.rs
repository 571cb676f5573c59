//! SME2.1: moves that clear ZA, and lookups into strided lists.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // extract_zero, multi_extract_zero and multi_za_extract_zero
    t.inst("movaz", [w(ZD.t()), rw(slices(1))], "11000000 size 00001 Q V Rv:2 0001 slice Zd", SME2P1).over(SLICE).over(HV);
    t.inst("movaz", [w(multi(ZD.t())), rw(slices("<nreg>"))], "11000000 size 000110 V Rv:2 00 four 10 slices {Zd} 0", SME2P1).over(NREG).over(SLICES).over(HV);
    t.inst("movaz", [w(multi(ZD.d())), rw(groups(ZA.d(), 1))], "11000000 00000110 0 Rv:2 01 four 10 offset:3 {Zd} 0", SME2P1).over(NREG);

    // multi_zero
    t.inst("zero", [rw(ZA.d().slice(WV8, "<span>").vgx("<nreg>"))], "11000000 000011 opc Rv:2 0000000000 opc2", SME2P1).over("<span> <nreg> opc opc2:
                                 1 2 000 offset:3,        1 4 100 offset:3
        2 1 001 offset[3:1],     2 2 010 (0 offset[2:1]), 2 4 011 (0 offset[2:1])
        4 1 101 (0 offset[3:2]), 4 2 110 (00 offset[2]),  4 4 111 (00 offset[2])");

    // expand_2dst_nctg and expand_4dst_nctg
    let (size, indices) = ("<T> size: b 00, h 01", ZN.lane(INDEX));
    t.inst("opc: luti2 (1 index:3), luti4 (01 index:2)", [w(list(ZD.t(), 2).stride(8)), ZT0, indices],
        "11000000 10011 opc 1 size opc2=00 Zn Zd[4] 0 Zd[2:0]", SME2P1).over(size);
    t.inst("opc: luti2 (1 index:2), luti4 (01 index:1)", [w(list(ZD.t(), 4).stride(4)), ZT0, indices],
        "11000000 10011 opc 10 size opc2=00 Zn Zd[4] 00 Zd[1:0]", SME2P1).over(size).except("mnemonic=luti4 <T>=b");
}
