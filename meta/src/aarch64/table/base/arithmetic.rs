//! Addition, subtraction, multiplication, division, and the conditional instructions.

use super::*;

/// `shifted` is sh and imm12 together.
const ADDSUB_IMM: &str = "sf op S 100010 shifted:13 Rn Rd";
const ADDSUB_SHIFT: &str = "sf op S 01011 shift 0 Rm imm6 Rn Rd";
const ADDSUB_EXT: &str = "sf op S 01011 opt=00 1 Rm option imm:3 Rn Rd";
const ADDSUB_CARRY: &str = "sf op S 11010000 Rm 000000 Rn Rd";

const ADD: &str = "op S: add 0 0, sub 1 0";
const ADDS: &str = "op S: adds 0 1, subs 1 1";
const CMP: &str = "op: cmn 0, cmp 1";

const SHIFTS: Axis = "<shift> shift: lsl 00, lsr 01, asr 10";
const EXTEND: Axis = "<extend> option <Rm>:
    uxtb 000 W, uxth 001 W, uxtw 010 W, uxtx 011 <R>
    sxtb 100 W, sxth 101 W, sxtw 110 W, sxtx 111 <R>";
/// Beside the stack pointer, the extension that changes nothing is written as a shift.
const UNEXTENDED: Axis = "sf option: 0 010, 1 011";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (imm, upper) = (SHIFTED_IMM.late(), lsl(IMM.late(), 12));
    t.inst(ADD, [w(RD_SP), RN_SP, imm], ADDSUB_IMM, BASE).over(SF);
    t.inst(ADDS, [w(RD), RN_SP, imm], ADDSUB_IMM, BASE).over(SF).sets_flags();
    t.alias(CMP, [RN_SP, imm], "adds subs", "Rd=11111");
    t.alias(ADD, [RD_SP, RN_SP, upper], "add sub", "shifted=(1 imm:12)");
    t.alias(ADDS, [RD, RN_SP, upper], "adds subs", "shifted=(1 imm:12)");
    t.alias(CMP, [RN_SP, upper], "adds subs", "shifted=(1 imm:12) Rd=11111");
    t.alias("mov", [RD_SP, RN_SP], "add", "shifted=0").when_sp();
    t.synonym("add", [XD_SP, XN_SP, LO12], "add", "sf=1 shifted=(0 low:12)");

    // A negative immediate means the opposite operation.
    for (imm, terms) in [(SHIFTED_IMM.times(-1), ""), (lsl(IMM.times(-1), 12), "shifted=(1 imm:12)")] {
        t.spelling("op: add 1, sub 0", [RD_SP, RN_SP, imm], "add sub", terms);
        t.spelling("op: adds 1, subs 0", [RD, RN_SP, imm], "adds subs", terms);
        t.spelling("op: cmn 1, cmp 0", [RN_SP, imm], "adds subs", terms).fix("Rd=11111");
    }

    let rm = shifted(RM, opt(IMM));
    t.inst(ADD, [w(RD), RN, rm], ADDSUB_SHIFT, BASE).over(SF).over(IMM6).over(SHIFTS).cancels("sub");
    t.inst(ADDS, [w(RD), RN, rm], ADDSUB_SHIFT, BASE).over(SF).over(IMM6).over(SHIFTS).sets_flags().cancels("subs");
    t.alias(CMP, [RN, rm], "adds subs", "Rd=11111");
    t.alias("neg", [RD, rm], "sub", "Rn=11111");
    t.alias("negs", [RD, rm], "subs", "Rn=11111");

    let (rm, unextended) = (extended(RM.kind("<Rm>"), opt(IMM.max(4))), lsl(RM, opt(IMM.max(4))));
    t.inst(ADD, [w(RD_SP), RN_SP, rm], ADDSUB_EXT, BASE).over(SF).over(EXTEND);
    t.inst(ADDS, [w(RD), RN_SP, rm], ADDSUB_EXT, BASE).over(SF).over(EXTEND).sets_flags();
    t.alias(CMP, [RN_SP, rm], "adds subs", "Rd=11111");
    t.alias(ADD, [RD_SP, RN_SP, unextended], "add sub", "").over(UNEXTENDED).when_sp();
    t.alias(ADDS, [RD, RN_SP, unextended], "adds subs", "").over(UNEXTENDED).when_sp();
    t.alias(CMP, [RN_SP, unextended], "adds subs", "Rd=11111").over(UNEXTENDED).when_sp();

    t.inst("op S: adc 0 0, sbc 1 0", [w(RD), RN, RM], ADDSUB_CARRY, BASE).over(SF).reads(C).cancels("sbc");
    t.inst("op S: adcs 0 1, sbcs 1 1", [w(RD), RN, RM], ADDSUB_CARRY, BASE).over(SF).reads(C).sets_flags().cancels("sbcs");
    t.alias("ngc", [RD, RM], "sbc", "Rn=11111");
    t.alias("ngcs", [RD, RM], "sbcs", "Rn=11111");

    t.inst("op31 o0: madd 000 0, msub 000 1", [w(RD), RN, RM, RA], DP_3SRC, BASE).over(SF);
    t.alias("o0: mul 0, mneg 1", [RD, RN, RM], "madd msub", "Ra=11111");
    t.inst("o0: <su>maddl 0, <su>msubl 1", [w(XD), WN, WM, XA], DP_3SRC, BASE).fix("sf=1 op31=(U 01)").over(SU);
    t.alias("o0: <su>mull 0, <su>mnegl 1", [XD, WN, WM], "<su>maddl <su>msubl", "Ra=11111");
    t.inst("op31: smulh 010, umulh 110", [w(XD), XN, XM], DP_3SRC, BASE).fix("sf=1 o0=0 Ra=11111");
    t.inst("S opcode: udiv 0 000010, sdiv 0 000011", [w(RD), RN, RM], DP_2SRC, BASE).over(SF);

    t.inst("op op2: csel 0 00, csinc 0 01, csinv 1 00, csneg 1 01", [w(RD), RN, RM, COND], "sf op S=0 11010100 Rm cond:4 op2 Rn Rd", BASE).over(SF);
    t.alias("op: cset 0, csetm 1", [RD, INVCOND], "csinc csinv", "Rm=11111 cond=invcond Rn=11111");
    t.alias("op op2: cinc 0 01, cinv 1 00, cneg 1 01", [RD, RN, INVCOND], "csinc csinv csneg", "Rm=Rn cond=invcond");
    t.inst("op: ccmn 0, ccmp 1", [RN, IMM, IMM2, COND], "sf op S=1 11010010 imm:5 cond:4 1 o2=0 Rn o3=0 imm2:4", BASE).over(SF).sets_flags();
    t.inst("op: ccmn 0, ccmp 1", [RN, RM, IMM, COND], "sf op S=1 11010010 Rm cond:4 0 o2=0 Rn o3=0 imm:4", BASE).over(SF).sets_flags();
}
