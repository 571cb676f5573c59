//! Exceptions, hints, barriers, PSTATE and the system registers. A small extension has its row here.

use super::*;

const EXCEPTION: &str = "11010100 opc imm:16 op2=000 LL";
const BARRIERS: &str = "11010101 00000011 0011 CRm op2 11111";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc LL: svc 000 01, hvc 000 10, smc 000 11, brk 001 00, hlt 010 00", [IMM.hex()], EXCEPTION, BASE).flow(Flow::Interrupt);
    t.inst("opc LL: dcps1 101 01, dcps2 101 10, dcps3 101 11", [opt(IMM.hex())], EXCEPTION, BASE).flow(Flow::Interrupt);
    t.inst("udf", [IMM], "00000000 00000000 imm:16", BASE).flow(Flow::Fault);

    // The hints that harden code are meant to run on every processor, so they need no feature.
    t.inst("hint", [IMM], HINTS, BASE).fix("CRm=imm[6:3] op2=imm[2:0]");
    t.inst("op2: nop 000, yield 001, wfe 010, wfi 011, sev 100, sevl 101, dgh 110", [], HINTS, BASE).fix("CRm=0000");
    t.inst("<op> op2 FEAT: esb - 000 RAS, psb csync 001 SPE, tsb csync 010 TRACEV8_4, gcsb dsync 011 -, csdb - 100 -, clrbhb - 110 -",
        [word("<op>")], HINTS, BASE).fix("CRm=0010");
    t.inst("bti", [word("<targets>")], HINTS, BASE).fix("CRm=0100").over("<targets> op2: r 000, c 010, j 100, jc 110");
    t.synonym("bti", [], "bti", "op2=000");
    t.inst("CRm op2: chkfeat 0101 000", [X16], HINTS, BASE).implicit([rw(X16)]);
    t.inst("<op> op2 FEAT: stshh keep 000 PCDPHINT, stshh strm 001 PCDPHINT, shuh - 010 CMH, shuh ph 011 CMH, stcph - 100 CMH",
        [word("<op>")], HINTS, BASE).fix("CRm=0110");
    t.inst("op2: wfet 000, wfit 001", [XT], "11010101 00000011 0001 CRm=0000 op2 Rt", WFXT);

    t.inst("op2: clrex 010, isb 110", [IMM], BARRIERS, BASE).fix("CRm=imm:4");
    t.alias("op2: clrex 010, isb 110", [], "clrex isb", "CRm=1111");
    t.spelling("isb", [word("sy")], "isb", "CRm=1111");
    t.inst("op2: dsb 100, dmb 101", [BARRIER], BARRIERS, BASE).fix("CRm=barrier:4");
    t.alias("CRm: ssbb 0000, pssbb 0100, dfb 1100", [], "dsb", "");
    t.inst("op2: dsb 001", [word("<option>nxs")], BARRIERS, FEAT_XS).over("<option> CRm: osh 0010, nsh 0110, ish 1010, sy 1110");
    t.spelling("dsb", [IMM.plus(16)], "dsb", "<option>=osh op2=001 CRm=(imm[3:2] 10)");
    t.inst("CRm op2: sb 0000 111", [], BARRIERS, SB);

    t.inst("msr", [word("<field>"), IMM], PSTATE, BASE).over("<field> op1 CRm op2 FEAT:
        UAO     000 imm:4       011 UAOPS
        PAN     000 imm:4       100 PAN
        SPSel   000 imm:4       101 -
        ALLINT  001 (000 imm:1) 000 NMI
        PM      001 (001 imm:1) 000 -
        SSBS    011 imm:4       001 SSBS
        DIT     011 imm:4       010 DIT
        TCO     011 imm:4       100 MTE
        DAIFSet 011 imm:4       110 -
        DAIFClr 011 imm:4       111 -");
    t.inst("on: smstop 0, smstart 1", [word("<mode>")], PSTATE, SME).fix("op1=011 CRm=(0 mode on) op2=011")
        .over("<mode> <field> mode: sm SVCRSM 01, za SVCRZA 10, - SVCRSMZA 11");
    t.synonym("msr", [word("<field>"), IMM], "smstart", "CRm=(0 mode imm:1)");

    t.inst("msr", [WRITTEN_SYSREG, XT], "1101010100 L=0 destination:16 Rt", BASE);
    t.inst("mrs", [w(XT), READ_SYSREG], "1101010100 L=1 source:16 Rt", BASE);
    t.inst("sys", [OP1, CN, CM, OP2, opt(XT)], "1101010100 L=0 01 op1:3 CRn=n:4 CRm=m:4 op2:3 Rt", BASE);
    t.inst("sysl", [w(XT), OP1, CN, CM, OP2], "1101010100 L=1 01 op1:3 CRn=n:4 CRm=m:4 op2:3 Rt", BASE);
}
