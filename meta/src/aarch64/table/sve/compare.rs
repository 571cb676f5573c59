//! SVE's comparisons.

use super::*;

const INT_CMP_0: &str = "00100100 size 0 Zm op 0 o2 Pg:3 Zn ne Pd:4";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let with = |second| [w(PD.t()), PG.z(), ZN.t(), second];
    let swapped = [PD.t(), PG.z(), ZM.t(), ZN.t()];
    t.inst("op o2 ne: cmphs 0 0 0, cmphi 0 0 1, cmpge 1 0 0, cmpgt 1 0 1, cmpeq 1 1 0, cmpne 1 1 1", with(ZM.t()), INT_CMP_0, SVE | SME)
        .over(BHSD).sets_flags().cancels("cmphs cmphi cmpge cmpgt cmpeq cmpne");
    t.inst("op o2 ne: cmpeq 0 1 0, cmpne 0 1 1", with(ZM.d()), INT_CMP_0, SVE | SME).over(BHS).sets_flags();
    // sve_int_cmp_1
    t.inst("U lt ne: cmpge 0 0 0, cmpgt 0 0 1, cmplt 0 1 0, cmple 0 1 1, cmphs 1 0 0, cmphi 1 0 1, cmplo 1 1 0, cmpls 1 1 1",
        with(ZM.d()), "00100100 size 0 Zm U 1 lt Pg:3 Zn ne Pd:4", SVE | SME).over(BHS).sets_flags();
    t.synonym("op ne: cmpls 0 0, cmplo 0 1, cmple 1 0, cmplt 1 1", swapped, "cmphs cmphi cmpge cmpgt", "o2=0");
    // sve_int_scmp_vi
    t.inst("op o2 ne: cmpge 0 0 0, cmpgt 0 0 1, cmplt 0 1 0, cmple 0 1 1, cmpeq 1 0 0, cmpne 1 0 1",
        with(SIMM), "00100101 size 0 simm:5 op 0 o2 Pg:3 Zn ne Pd:4", SVE | SME).over(BHSD).sets_flags();
    // sve_int_ucmp_vi
    t.inst("lt ne: cmphs 0 0, cmphi 0 1, cmplo 1 0, cmpls 1 1", with(IMM), "00100100 size 1 imm:7 lt Pg:3 Zn ne Pd:4", SVE | SME).over(BHSD).sets_flags();

    t.inst("U eq: whilelt 0 0, whilele 0 1, whilelo 1 0, whilels 1 1", [w(PD.t()), RN, RM], INT_WHILE_RR, SVE | SME)
        .fix("lt=1").over(BHSD).over(SF).sets_flags();
    // sve_int_cterm
    t.inst("ne: ctermeq 0, ctermne 1", [RN, RM], "00100101 op=1 sz 1 Rm 001000 Rn ne 0000", SVE | SME).over("<R> sz: W 0, X 1").reads(C).writes(N | V);

    // sve_fp_3op_p_pd
    t.inst("op o2 o3: fcmge 0 0 0, fcmgt 0 0 1, fcmeq 0 1 0, fcmne 0 1 1, fcmuo 1 0 0, facge 1 0 1, facgt 1 1 1",
        with(ZM.t()), "01100101 size 0 Zm op 1 o2 Pg:3 Zn o3 Pd:4", SVE | SME).over(HSD).fp();
    t.synonym("op o2 o3: fcmle 0 0 0, fcmlt 0 0 1, facle 1 0 1, faclt 1 1 1", swapped, "fcmge fcmgt facge facgt", "");
    // sve_fp_2op_p_pd
    t.inst("eq lt ne: fcmge 0 0 0, fcmgt 0 0 1, fcmlt 0 1 0, fcmle 0 1 1, fcmeq 1 0 0, fcmne 1 1 0",
        with(float(0.0)), "01100101 size 0100 eq lt 001 Pg:3 Zn ne Pd:4", SVE | SME).over(HSD).fp();
}
