//! SME2's outer products, and its moves between ZA and lists of vectors.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // bini32_prod and i16i32_prod
    t.inst("S: bmopa 0, bmops 1", [rw(TILE.s()), PN.m(), PM.m(), ZN.s(), ZM.s()], "10000000 100 Zm Pm:3 Pn:3 Zn S 10 tile:2", SME2);
    t.inst("u0 S: smopa 0 0, smops 0 1, umopa 1 0, umops 1 1", [rw(TILE.s()), PN.m(), PM.m(), ZN.h(), ZM.h()],
        "1010000 u0 100 Zm Pm:3 Pn:3 Zn S 10 tile:2", SME2);

    // multi_extract_ctg and multi_insert_ctg
    t.inst("mova", [w(multi(ZD.t())), slices("<nreg>")], "11000000 size 000110 V Rv:2 00 four 00 slices {Zd} 0", SME2)
        .over(NREG).over(SLICES).over(HV).printed_as("mov");
    t.inst("mova", [rw(slices("<nreg>")), multi(ZN.t())], "11000000 size 000100 V Rv:2 00 four {Zn} 000 slices", SME2)
        .over(NREG).over(SLICES).over(HV).printed_as("mov");
    // multi_za_extract_ctg and multi_za_insert_ctg
    t.inst("mova", [w(multi(ZD.d())), groups(ZA.d(), 1)], "11000000 00000110 0 Rv:2 01 four 00 offset:3 {Zd} 0", SME2).over(NREG).printed_as("mov");
    t.inst("mova", [rw(groups(ZA.d(), 1)), multi(ZN.d())], "11000000 00000100 0 Rv:2 01 four {Zn} 000 offset:3", SME2).over(NREG).printed_as("mov");
}
