//! SVE2.1, much of which SME or SME2 has too.

use super::*;

const INT_PERM_BINQUADS: &str = "01000100 size 0 Zm 111 opc Zn Zd";
const INT_MOV_P2V: &str = "00000101 opc 101 opc2 1 001110 0 Pn:4 Zd";
const INT_MOV_V2P: &str = "00000101 opc 101 opc2 0 001110 Zn 0 Pd:4";
const INT_CTR_TO_MASK: &str = "00100101 size 100000 01110 opc PNn:3 1 Pd:4";

/// With the arrangement of one 128-bit segment.
const SEGMENT: Axis = "<T> <Ta> size: b 16b 00, h 8h 01, s 4s 10, d 2d 11";
const DUPQ_INDEX: Axis = "<T> i1 tsz:
    b index[3] (index:3 1), h index[2] (index:2 10), s index[1] (index:1 100), d index:1 1000";
const PMOV_INDEX: Axis = "<T> opc opc2: h 00 (1 index:1), s 01 index:2, d (1 index[2]) index:2";
const PSEL_INDEX: Axis = "<T> i1 tszh tszl:
    b offset[3] offset[2] (offset:2 1), h offset[2] offset[1] (offset:1 10), s offset[1] offset[0] 100, d offset:1 1 000";
const VL: Axis = "<vl> vl: vlx2 0, vlx4 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_intx_clamp
    t.inst("U: sclamp 0, uclamp 1", [rw(ZD.t()), ZN.t(), ZM.t()], "01000100 size 0 Zm 11000 U Zn Zd", SVE2P1 | SME).over(BHSD).prefixable();
    // sve_intx_dot2 and sve_intx_dot2_by_indexed_elem
    t.inst("U: sdot 0, udot 1", [rw(ZDA.s()), ZN.h(), ZM.h()], "01000100 000 Zm 11001 U Zn Zda", SVE2P1 | SME2).prefixable();
    t.inst("U: sdot 0, udot 1", [rw(ZDA.s()), ZN.h(), ZM.h().lane(INDEX)], "01000100 100 index:2 Zm:3 11001 U Zn Zda", SVE2P1 | SME2).prefixable();
    // sve_intx_multi_extract_narrow
    t.inst("opc: sqcvtn 00, uqcvtn 01, sqcvtun 10", [w(ZD.h()), list(ZN.s(), 2)], "01000101 0 tszh=0 1 tszl=10 001010 opc 0 Zn[4:1] 0 Zd", SVE2P1 | SME2);
    t.inst("op U R: sqrshrun 0 0 1, sqrshrn 1 0 1, uqrshrn 1 1 1", [w(ZD.h()), list(ZN.s(), 2), right_shift()], INTX_MULTI_SHIFT_NARROW, SVE2P1 | SME2)
        .over(SHIFT_NARROW).fix("<T>=h");

    t.inst("fclamp", [rw(ZD.t()), ZN.t(), ZM.t()], FP_CLAMP, SVE2P1 | SME2).over(HSD).fp().prefixable();
    t.inst("op o2: fdot 0 0", [rw(ZDA.s()), ZN.h(), ZM.h()], FP_FDOT, SVE2P1 | SME2).fp().prefixable();
    t.inst("op i2 opc2: fdot 0 index:2 00", [rw(ZDA.s()), ZN.h(), ZM.h().lane(INDEX)], FP_FDOT_BY_INDEXED_ELEM, SVE2P1 | SME2).fp().prefixable();
    for (zm, class) in [(ZM.h(), FP_FMA_LONG), (ZM.h().lane(INDEX), FP_FMA_LONG_BY_INDEXED_ELEM)] {
        t.inst("o2 op: bfmlsl<bt> 1 1", [rw(ZDA.s()), ZN.h(), zm], class, SVE2P1 | SME2).over(BOTTOM_TOP).fp().prefixable();
    }

    // sve_int_reduce_0q, sve_int_reduce_1q, sve_int_reduce_2q and sve_fp_fast_redq
    let reduced = [w(VD.ta()), PG, ZN.t()];
    t.inst("addqv", reduced, "00000100 size 0001 op=0 U=1 001 Pg:3 Zn Rd", SVE2P1 | SME2P1).over(SEGMENT);
    t.inst("op U: smaxqv 0 0, umaxqv 0 1, sminqv 1 0, uminqv 1 1", reduced, "00000100 size 0011 op U 001 Pg:3 Zn Rd", SVE2P1 | SME2P1).over(SEGMENT);
    t.inst("opc: orqv 00, eorqv 01, andqv 10", reduced, "00000100 size 0111 opc 001 Pg:3 Zn Rd", SVE2P1 | SME2P1).over(SEGMENT);
    t.inst("opc: faddqv 000, fmaxnmqv 100, fminnmqv 101, fmaxqv 110, fminqv 111", reduced, "01100100 size 010 opc 101 Pg:3 Zn Rd", SVE2P1 | SME2P1)
        .over(SEGMENT).except("size=00").fp();

    t.inst("revd", [w(ZD.q()), PG.m(), ZN.q()], INT_PERM_REVD, SVE2P1 | SME).fix("Z=0");
    t.inst("opc: zipq1 000, zipq2 001, uzpq1 010, uzpq2 011", constructive(), INT_PERM_BINQUADS, SVE2P1 | SME2P1).over(BHSD);
    t.inst("opc: tblq 110", [w(ZD.t()), list(ZN.t(), 1), ZM.t()], INT_PERM_BINQUADS, SVE2P1 | SME2P1).over(BHSD);
    // sve_int_perm_tbxquads, sve_int_perm_dupq_i and sve_int_perm_extq
    t.inst("tbxq", [rw(ZD.t()), ZN.t(), ZM.t()], "00000101 size 1 Zm 001101 Zn Zd", SVE2P1 | SME2P1).over(BHSD);
    t.inst("dupq", [w(ZD.t()), ZN.t().lane(INDEX)], "00000101 001 i1 tsz 001001 Zn Zd", SVE2P1 | SME2P1).over(DUPQ_INDEX);
    t.inst("extq", [rw(ZDN.b()), ZDN.b(), ZM.b(), IMM], "00000101 0110 imm:4 001001 Zm Zdn", SVE2P1 | SME2P1).prefixable();

    t.inst("opc opc2: pmov 00 01", [w(ZD), PN.b()], INT_MOV_P2V, SVE2P1 | SME2P1);
    t.inst("pmov", [rw(ZD).lane(INDEX), PN.t()], INT_MOV_P2V, SVE2P1 | SME2P1).over(PMOV_INDEX);
    t.inst("opc opc2: pmov 00 01", [w(PD.b()), ZN], INT_MOV_V2P, SVE2P1 | SME2P1);
    t.inst("pmov", [w(PD.t()), ZN.lane(INDEX)], INT_MOV_V2P, SVE2P1 | SME2P1).over(PMOV_INDEX);
    // sve_int_pred_dup
    t.inst("psel", [w(PD), PN, PM.t().slice(WV12, 1)], "00100101 i1 tszh 1 tszl Rv:2 01 Pn:4 S=0 Pm:4 0 Pd:4", SVE2P1 | SME).over(PSEL_INDEX);

    // sve_int_pn_ptrue and sve_int_pcount_pn
    t.inst("ptrue", [w(PND.plus(8).t())], "00100101 size 100000 011110 0000010 PNd:3", SVE2P1 | SME2).over(BHSD);
    t.inst("cntp", [w(XD), PNN.t(), word("<vl>")], "00100101 size 100 opc=000 10000 vl 1 PNn:4 Rd", SVE2P1 | SME2).over(VL).over(BHSD);
    t.inst("pext", [w(PD.t()), PNN.plus(8).lane(INDEX)], INT_CTR_TO_MASK, SVE2P1 | SME2).fix("opc=(0 index:2)").over(BHSD);
    t.inst("pext", [list(w(PD.t()), 2), PNN.plus(8).lane(INDEX)], INT_CTR_TO_MASK, SVE2P1 | SME2).fix("opc=(10 index:1)").over(BHSD);
    // sve_int_while_rr_pair and sve_int_while_rr_pn
    let conditions = "U lt eq: whilege 0 0 0, whilegt 0 0 1, whilelt 0 1 0, whilele 0 1 1, whilehs 1 0 0, whilehi 1 0 1, whilelo 1 1 0, whilels 1 1 1";
    t.inst(conditions, [list(w(PD.t()), 2), XN, XM], "00100101 size 1 Rm 0101 U lt Rn 1 Pd[3:1] eq", SVE2P1 | SME2).over(BHSD).sets_flags();
    t.inst(conditions, [w(PND.plus(8).t()), XN, XM, word("<vl>")], "00100101 size 1 Rm 01 vl 0 U lt Rn 1 eq PNd:3", SVE2P1 | SME2)
        .over(VL).over(BHSD).sets_flags();

    let load = |count: &'static str, address| [list(w(ZT.q()), count), PG.z(), address];
    let store = |count: &'static str, address| [list(ZT.q(), count), PG, address];
    let structures = plus_vectors(SIMM.times("<scale>"));
    // sve_mem_cld_si_q and sve_mem_cld_ss_q
    t.inst("dtype: ld1w 10, ld1d 11", load("1", plus_vectors(SIMM)), "1010010 dtype 001 simm:4 001 Pg:3 Rn Zt", SVE2P1).loads(UNBOUNDED);
    t.inst("dtype <amount>: ld1w 10 2, ld1d 11 3", load("1", plus_scalar("<amount>")), "1010010 dtype 00 Rm 100 Pg:3 Rn Zt", SVE2P1).loads(UNBOUNDED);
    t.inst("msz size: st1w 10 00, st1d 11 10", store("1", plus_vectors(SIMM)), MEM_CST_SI, SVE2P1).stores(UNBOUNDED);
    t.inst("msz size <amount>: st1w 10 00 2, st1d 11 10 3", store("1", plus_scalar("<amount>")), MEM_CST_SS, SVE2P1).stores(UNBOUNDED);
    // sve_mem_eldq_si, sve_mem_eldq_ss, sve_mem_estq_si and sve_mem_estq_ss
    t.inst("ld<n>q", load("<n>", structures), "1010010 num=opc 001 imm4 111 Pg:3 Rn Zt", SVE2P1 | SME2P1).over(STRUCTURE).loads(UNBOUNDED);
    t.inst("ld<n>q", load("<n>", plus_scalar(4)), "1010010 num=opc 01 Rm 100 Pg:3 Rn Zt", SVE2P1 | SME2P1).over(STRUCTURE).loads(UNBOUNDED);
    t.inst("st<n>q", store("<n>", structures), "11100100 num=opc 00 imm4 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).over(STRUCTURE).stores(UNBOUNDED);
    t.inst("st<n>q", store("<n>", plus_scalar(4)), "11100100 num=opc 1 Rm 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).over(STRUCTURE).stores(UNBOUNDED);
    // sve_mem_64b_gldq_vs and sve_mem_sstq_64b_vs
    t.inst("ld1q", load("1", mem(ZN.d(), opt(XM))), "1100010 0000 Rm 101 Pg:3 Zn Zt", SVE2P1).loads(UNBOUNDED);
    t.inst("st1q", store("1", mem(ZN.d(), opt(XM))), "1110010 0001 Rm 001 Pg:3 Zn Zt", SVE2P1).stores(UNBOUNDED);
}
