//! Moves of constants, and bitwise logic.

use super::*;

const MOVEWIDE: &str = "sf opc 100101 hw imm:16 Rd";
const LOG_SHIFT: &str = "sf opc 01010 shift N Rm imm6 Rn Rd";
/// `mask` is N, immr and imms together.
const LOG_IMM: &str = "sf opc 100100 bitmask Rn Rd";

const HW: Axis = "sf hw: 0 (0 shift[4]), 1 shift[5:4]";
const BITMASK: Axis = "sf bitmask: 0 (0 mask:12), 1 mask:13";
const SHIFTS: Axis = "<shift> shift: lsl 00, lsr 01, asr 10, ror 11";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // Of the three ways to `mov` a constant, each takes only what those before it cannot.
    t.inst("opc: movn 00, movz 10", [w(RD), lsl(IMM, SHIFT)], MOVEWIDE, BASE).over(SF).over(HW);
    t.synonym("opc: movn 00, movz 10", [RD, IMM], "movn movz", "shift=0");
    t.alias("mov", [RD, WIDE.of("<datasize>")], "movz", "imm=wide").over("sf shift: 0 wide[16], 1 wide[17:16]");
    t.alias("mov", [RD, NOT_WIDE.of("<datasize>")], "movn", "imm=notwide").over("sf shift: 0 notwide[16], 1 notwide[17:16]");
    t.alias("movn", [WD, int(0xFFFF)], "movn", "sf=0 shift=0 imm=1111111111111111");
    t.inst("opc: movk 11", [rw(RD), lsl(IMM, opt(SHIFT))], MOVEWIDE, BASE).over(SF).over(HW);

    let rm = shifted(RM, opt(IMM));
    t.inst("opc N: and 00 0, bic 00 1, orr 01 0, orn 01 1, eor 10 0, eon 10 1", [w(RD), RN, rm], LOG_SHIFT, BASE).over(SF).over(IMM6).over(SHIFTS).cancels("bic orn eor eon");
    t.inst("opc N: ands 11 0, bics 11 1", [w(RD), RN, rm], LOG_SHIFT, BASE).over(SF).over(IMM6).over(SHIFTS).sets_flags().cancels("bics");
    t.alias("tst", [RN, rm], "ands", "Rd=11111");
    t.alias("mvn", [RD, rm], "orn", "Rn=11111");
    t.alias("mov", [RD, RM], "orr", "shift=00 imm=0 Rn=11111");

    let (mask, inverse) = (MASK.of("<datasize>"), NOT_MASK.of("<datasize>"));
    t.inst("opc: and 00, orr 01, eor 10", [w(RD_SP), RN, mask.hex()], LOG_IMM, BASE).over(SF).over(BITMASK);
    t.inst("opc: ands 11", [w(RD), RN, mask.hex()], LOG_IMM, BASE).over(SF).over(BITMASK).sets_flags();
    t.alias("tst", [RN, mask.hex()], "ands", "Rd=11111");
    t.spelling("opc: bic 00, orn 01, eon 10", [RD_SP, RN, inverse], "and orr eor", "mask=notmask");
    t.spelling("bics", [RD, RN, inverse], "ands", "mask=notmask");
    t.alias("mov", [RD_SP, MOV_MASK.of("<datasize>")], "orr", "mask=movmask Rn=11111");
    t.spelling("mov", [RD_SP, mask], "orr", "Rn=11111");
}
