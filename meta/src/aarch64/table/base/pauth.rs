//! FEAT_PAuth and FEAT_PAuth_LR: pointer authentication. The forms among the hints need no feature.

use super::*;

const KEY: Axis = "<k> M: a 0, b 1";
const SIGN: &str = "sf=1 opcode2=00001";
const LDST_PAC: &str = "size=11 111 VR=0 00 M S=simm[12] 1 simm[11:3] W 1 Rn Rt";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opcode: paci<k> (00000 M), pacd<k> (00001 M), auti<k> (00010 M), autd<k> (00011 M)", [rw(XD), XN_SP], DP_1SRC, PAUTH).fix(SIGN).over(KEY);
    t.inst("opcode: paciz<k> (00100 M), pacdz<k> (00101 M), autiz<k> (00110 M), autdz<k> (00111 M)", [rw(XD)], DP_1SRC, PAUTH)
        .fix(SIGN).fix("Rn=11111").over(KEY);
    t.inst("opcode Rn: xpaci 010000 11111, xpacd 010001 11111", [rw(XD)], DP_1SRC, PAUTH).fix(SIGN);
    t.inst("sf S opcode: pacga 1 0 001100", [w(XD), XN, XM_SP], DP_2SRC, PAUTH);
    t.inst("ldra<k>", [w(XT), indexed(XN_SP, SIMM)], LDST_PAC, PAUTH).over(KEY).over("<indexing> W: offset 0, pre 1").loads(8).distinct_from_writeback();
    t.spelling("ldra<k>", [XT, written_back(at(XN_SP))], "ldra<k>", "W=1 simm=0");

    t.inst("CRm op2: xpaclri 0000 111", [], HINTS, BASE).implicit([rw(X30)]);
    t.inst("CRm op2: paci<k>1716 0001 (0 M 0), auti<k>1716 0001 (1 M 0)", [], HINTS, BASE).over(KEY).implicit([rw(X17), X16]);
    t.inst("CRm op2: paci<k>z 0011 (0 M 0), auti<k>z 0011 (1 M 0)", [], HINTS, BASE).over(KEY).implicit([rw(X30)]);
    t.inst("CRm op2: paci<k>sp 0011 (0 M 1), auti<k>sp 0011 (1 M 1)", [], HINTS, BASE).over(KEY).implicit([rw(X30), SP]);
    t.inst("CRm op2: pacm 0100 111", [], HINTS, BASE);

    let op3 = "op3=(00001 M)";
    t.inst("opc op4: bra<k>z 0000 11111", [XN], BRANCH_REG, PAUTH).fix(op3).over(KEY).flow(Flow::Jump);
    t.inst("opc op4: bra<k> 1000 Rm", [XN, XM_SP], BRANCH_REG, PAUTH).fix(op3).over(KEY).flow(Flow::Jump);
    t.inst("opc op4: blra<k>z 0001 11111", [XN], BRANCH_REG, PAUTH).fix(op3).over(KEY).flow(Flow::Call).implicit([w(X30)]);
    t.inst("opc op4: blra<k> 1001 Rm", [XN, XM_SP], BRANCH_REG, PAUTH).fix(op3).over(KEY).flow(Flow::Call).implicit([w(X30)]);
    t.inst("opc Rn op4: reta<k> 0010 11111 11111", [], BRANCH_REG, PAUTH).fix(op3).over(KEY).flow(Flow::Return).implicit([X30, SP]);
    t.inst("opc Rn op4: ereta<k> 0100 11111 11111", [], BRANCH_REG, PAUTH).fix(op3).over(KEY).flow(Flow::Return).sets_flags().implicit([SP]);

    // These take the address of the instruction that signed as a second modifier.
    let (link, signer) = ("sf=1 opcode2=00001 Rd=11110", BACK.times(-1));
    t.inst("opcode Rn: pacnbi<k>sppc (10000 M) 11111, paci<k>sppc (10100 M) 11111", [], DP_1SRC, PAUTH_LR).fix(link).over(KEY).implicit([rw(X30), SP]);
    t.inst("opcode Rn: paci<k>171615 (10001 M) 11111, auti<k>171615 (10111 M) 11111", [], DP_1SRC, PAUTH_LR).fix(link).over(KEY).implicit([rw(X17), X16, X15]);
    t.inst("opcode: auti<k>sppcr (10010 M)", [XN], DP_1SRC, PAUTH_LR).fix(link).over(KEY).implicit([rw(X30), SP]);
    t.inst("auti<k>sppc", [signer], "sf=1 11100111 0 M back[17:2] Rd=11111", PAUTH_LR).over(KEY).implicit([rw(X30), SP]);
    t.inst("opc Rn op4: reta<k>sppcr 0010 11111 Rm", [XM.nozr()], BRANCH_REG, PAUTH_LR).fix(op3).over(KEY).flow(Flow::Return).implicit([X30, SP]);
    t.inst("reta<k>sppc", [signer], "01010101 00 M back[17:2] op2=11111", PAUTH_LR).over(KEY).flow(Flow::Return).implicit([X30, SP]);
}
