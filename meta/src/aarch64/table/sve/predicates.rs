//! SVE's logic on predicates, its breaks, and the first-fault register.

use super::*;

const INT_PRED_LOG: &str = "00100101 op S 00 Pm:4 01 Pg:4 o2 Pn:4 o3 Pd:4";
const INT_BREAK: &str = "00100101 B S 010000 01 Pg:4 0 Pn:4 M Pd:4";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (binary, unary) = ([w(PD.b()), PG.z(), PN.b(), PM.b()], [w(PD.b()), PG.z(), PN.b()]);
    // The suffix `s` sets the flags.
    for (suffix, flags) in [("<s>=- S=0", 0), ("<s>=s S=1", NZCV)] {
        t.inst("op o2 o3: and<s> 0 0 0, bic<s> 0 0 1, eor<s> 0 1 0, orr<s> 1 0 0, orn<s> 1 0 1, nor<s> 1 1 0, nand<s> 1 1 1", binary, INT_PRED_LOG, SVE | SME)
            .fix(suffix).writes(flags).cancels("bic<s> eor<s> orn<s>");
        t.alias("mov<s>", [PD.b(), PN.b()], "orr<s>", "Pg=Pn Pm=Pn");
        t.alias("mov<s>", unary, "and<s>", "Pm=Pn");
        t.alias("not<s>", unary, "eor<s>", "Pm=Pg");

        // sve_int_brkp
        t.inst("B: brkpa<s> 0, brkpb<s> 1", binary, "00100101 op=0 S 00 Pm:4 11 Pg:4 0 Pn:4 B Pd:4", SVE | SME).fix(suffix).writes(flags);
        // sve_int_brkn
        t.inst("brkn<s>", [rw(PDM.b()), PG.z(), PN.b(), PDM.b()], "00100101 0 S 011000 01 Pg:4 0 Pn:4 0 Pdm:4", SVE | SME).fix(suffix).writes(flags);
        // sve_int_ptrue
        t.inst("ptrue<s>", [w(PD.t()), opt(PATTERN)], "00100101 size 01100 S 111000 pattern:5 0 Pd:4", SVE | SME).over(BHSD).fix(suffix).writes(flags);
        // sve_int_rdffr
        t.inst("rdffr<s>", [w(PD.b()), PG.z()], "00100101 op=0 S 011000 1111000 Pg:4 0 Pd:4", SVE).fix(suffix).reads(FFR).writes(flags);
    }
    t.inst("op S o2 o3: sel 0 0 1 1", [w(PD.b()), PG, PN.b(), PM.b()], INT_PRED_LOG, SVE | SME);
    t.alias("mov", [PD.b(), PG.m(), PN.b()], "sel", "Pm=Pd");
    t.inst("B: brka 0, brkb 1", [w(PD.b()), PG.zm(), PN.b()], INT_BREAK, SVE | SME).fix("S=0").over("<ZM> M: m 1, z 0");
    t.inst("B: brkas 0, brkbs 1", unary, INT_BREAK, SVE | SME).fix("S=1 M=0").sets_flags();

    // sve_int_ptest, sve_int_pfirst, sve_int_pnext and sve_int_pfalse
    t.inst("ptest", [PG, PN.b()], "00100101 op=0 S=1 010000 11 Pg:4 0 Pn:4 0 opc2=0000", SVE | SME).sets_flags();
    t.inst("pfirst", [rw(PDN.b()), PG, PDN.b()], "00100101 op=0 S=1 011000 1100000 Pg:4 0 Pdn:4", SVE | SME).sets_flags();
    t.inst("pnext", [rw(PDN.t()), PV, PDN.t()], "00100101 size 011001 1100010 Pv:4 0 Pdn:4", SVE | SME).over(BHSD).sets_flags();
    t.inst("pfalse", [w(PD.b())], "00100101 op=0 S=0 011000 111001 000000 Pd:4", SVE | SME);

    // A predicate-as-counter is moved and cleared like any predicate.
    t.spelling("mov", [PND.b(), PNN.b()], "orr", "Pd=PNd Pg=PNn Pn=PNn Pm=PNn");
    t.spelling("pfalse", [PND.b()], "pfalse", "Pd=PNd");

    // sve_int_rdffr_2, sve_int_wrffr and sve_int_setffr
    t.inst("rdffr", [w(PD.b())], "00100101 op=0 S=0 011001 111100 000000 Pd:4", SVE).reads(FFR);
    t.inst("wrffr", [PN.b()], "00100101 opc=00 101000 1001000 Pn:4 00000", SVE).writes(FFR);
    t.inst("setffr", [], "00100101 opc=00 101100 1001000 0000 00000", SVE).writes(FFR);
}
