//! SVE's permutations, broadcasts and selections.

use super::*;

/// The lowest one of `tsz` gives the element size, and the bits above it the index.
const DUP_INDEX: Axis = "<T> imm2 tsz:
    b index[5:4] (index:4 1), h index[4:3] (index:3 10), s index[3:2] (index:2 100)
    d index[2:1] (index:1 1000), q index:2 10000";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_int_sel_vvv
    t.inst("sel", [w(ZD.t()), PV, ZN.t(), ZM.t()], "00000101 size 1 Zm 11 Pv:4 Zn Zd", SVE | SME).over(BHSD);
    t.alias("mov", [ZD.t(), PV.m(), ZN.t()], "sel", "Zm=Zd");
    // sve_int_perm_extract_i
    t.inst("ext", [rw(ZDN.b()), ZDN.b(), ZM.b(), IMM], "00000101 001 imm[7:3] 000 imm[2:0] Zm Zdn", SVE | SME).prefixable();
    // sve_int_perm_bin_perm_zz
    t.inst("opc: zip1 000, zip2 001, uzp1 010, uzp2 011, trn1 100, trn2 101", constructive(), "00000101 size 1 Zm 011 opc Zn Zd", SVE | SME).over(BHSD);
    // sve_int_perm_tbl
    t.inst("tbl", [w(ZD.t()), list(ZN.t(), 1), ZM.t()], "00000101 size 1 Zm 001100 Zn Zd", SVE | SME).over(BHSD);
    // sve_int_perm_unpk
    t.inst("U H: sunpklo 0 0, sunpkhi 0 1, uunpklo 1 0, uunpkhi 1 1", [w(ZD.t()), ZN.tb()], "00000101 size 1100 U H 001110 Zn Zd", SVE | SME).over(WIDENING);
    // sve_int_perm_reverse_z
    t.inst("rev", [w(ZD.t()), ZN.t()], "00000101 size 111000 001110 Zn Zd", SVE | SME).over(BHSD);
    // sve_int_perm_insrs and sve_int_perm_insrv
    t.inst("insr", [rw(ZDN.t()), RM], "00000101 size 100100 001110 Rm Zdn", SVE | SME).over(BHSD_GENERAL).prefixable();
    t.inst("insr", [rw(ZDN.t()), FM], "00000101 size 110100 001110 Rm Zdn", SVE | SME).over(BHSD).prefixable();

    // sve_int_perm_cpy_r and sve_int_perm_cpy_v
    t.inst("cpy", [w(ZD.t()), PG.m(), RN_SP], "00000101 size 101000 101 Pg:3 Rn Zd", SVE | SME).over(BHSD_GENERAL).printed_as("mov").prefixable();
    t.inst("cpy", [w(ZD.t()), PG.m(), FN], "00000101 size 100000 100 Pg:3 Rn Zd", SVE | SME).over(BHSD).printed_as("mov").prefixable();
    // sve_int_perm_dup_i
    t.inst("dup", [w(ZD.t()), ZN.t().lane(INDEX)], "00000101 imm2 1 tsz 001000 Zn Zd", SVE | SME).over(DUP_INDEX).printed_as("mov");
    t.alias("mov", [ZD.t(), FN], "dup", "index=0 Zn=Rn");
    // sve_int_perm_dup_r
    t.inst("dup", [w(ZD.t()), RN_SP], "00000101 size 100000 001110 Rn Zd", SVE | SME).over(BHSD_GENERAL).printed_as("mov");

    // sve_int_perm_last_r and sve_int_perm_last_v
    t.inst("B: lasta 0, lastb 1", [w(RD), PG, ZN.t()], "00000101 size 10000 B 101 Pg:3 Zn Rd", SVE | SME).over(BHSD_GENERAL);
    t.inst("B: lasta 0, lastb 1", [w(FD), PG, ZN.t()], "00000101 size 10001 B 100 Pg:3 Zn Rd", SVE | SME).over(BHSD);
    // sve_int_perm_clast_rz, sve_int_perm_clast_vz and sve_int_perm_clast_zz
    t.inst("B: clasta 0, clastb 1", [rw(RDN), PG, RDN, ZM.t()], "00000101 size 11000 B 101 Pg:3 Zm Rdn", SVE | SME).over(BHSD_GENERAL);
    t.inst("B: clasta 0, clastb 1", [rw(FDN), PG, FDN, ZM.t()], "00000101 size 10101 B 100 Pg:3 Zm Rdn", SVE | SME).over(BHSD);
    t.inst("B: clasta 0, clastb 1", [rw(ZDN.t()), PG, ZDN.t(), ZM.t()], "00000101 size 10100 B 100 Pg:3 Zm Zdn", SVE | SME).over(BHSD).prefixable();
    // sve_int_perm_splice
    t.inst("splice", [rw(ZDN.t()), PV, ZDN.t(), ZM.t()], "00000101 size 101100 100 Pv:3 Zm Zdn", SVE | SME).over(BHSD).prefixable();
    t.inst("compact", [w(ZD.t()), PG, ZN.t()], INT_PERM_COMPACT, SVE | SME2P2).over(S_OR_D);
    t.inst("<b> opc: revb b 00, revh h 01, revw w 10", merging(), INT_PERM_REV, SVE | SME).fix("Z=0").over(EXTENDED).prefixable();
    t.inst("opc: rbit 11", merging(), INT_PERM_REV, SVE | SME).fix("Z=0").over(BHSD).prefixable();

    // sve_int_perm_bin_perm_pp
    t.inst("opc H: zip1 00 0, zip2 00 1, uzp1 01 0, uzp2 01 1, trn1 10 0, trn2 10 1",
        [w(PD.t()), PN.t(), PM.t()], "00000101 size 10 Pm:4 010 opc H 0 Pn:4 0 Pd:4", SVE | SME).over(BHSD);
    // sve_int_perm_punpk
    t.inst("H: punpklo 0, punpkhi 1", [w(PD.h()), PN.b()], "00000101 0011000 H 0100000 Pn:4 0 Pd:4", SVE | SME);
    // sve_int_perm_reverse_p
    t.inst("rev", [w(PD.t()), PN.t()], "00000101 size 110100 0100000 Pn:4 0 Pd:4", SVE | SME).over(BHSD);
}
