//! Bit fields, shifts, and the counting and reversing of bits.

use super::*;

const BITFIELD: &str = "sf opc 100110 N immr imms Rn Rd";
const POSITIONS: Axis = "sf N immr imms: 0 0 (0 immr:5) (0 imms:5), 1 1 immr:6 imms:6";
const INSERT: &str = "immr=position imms=inserted";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (lsb, inserted, extracted) = (INSERT_LSB.of("<datasize>"), INSERT_WIDTH.of("<datasize>"), EXTRACT_WIDTH.of("<datasize>"));
    t.inst("opc: sbfm 00, ubfm 10", [w(RD), RN, IMMR, IMMS], BITFIELD, BASE).over(SF).over(POSITIONS);
    t.alias("opc: asr 00, lsr 10", [RD, RN, IMMR], "sbfm ubfm", "").over("sf imms: 0 11111, 1 111111");
    t.alias("lsl", [RD, RN, LEFT_SHIFT.of("<datasize>")], "ubfm", "").over("sf immr imms: 0 left[10:6] left[4:0], 1 left[11:6] left[5:0]");
    t.alias("opc imms: sxtb 00 00111, sxth 00 01111, uxtb 10 00111, uxth 10 01111", [WD, WN], "sbfm ubfm", "sf=0 immr=0");
    t.alias("imms: sxtb 000111, sxth 001111, sxtw 011111", [XD, WN], "sbfm", "sf=1 immr=0");
    t.spelling("sf imms: uxtb 0 00111, uxth 0 01111, uxtw 1 011111", [XD, WN], "ubfm", "immr=0");
    t.alias("opc: sbfx 00, ubfx 10", [RD, RN, IMMR, extracted], "sbfm ubfm", "imms=extracted");
    t.alias("opc: sbfiz 00, ubfiz 10", [RD, RN, lsb, inserted], "sbfm ubfm", INSERT);
    t.inst("opc: bfm 01", [rw(RD), RN, IMMR, IMMS], BITFIELD, BASE).over(SF).over(POSITIONS);
    t.alias("bfc", [RD, lsb, inserted], "bfm", INSERT).fix("Rn=11111");
    t.alias("bfxil", [RD, RN, IMMR, extracted], "bfm", "imms=extracted");
    t.alias("bfi", [RD, RN, lsb, inserted], "bfm", INSERT);

    t.inst("extr", [w(RD), RN, RM, IMM], "sf op21=00 100111 N o0=0 Rm imm6 Rn Rd", BASE).over(SF).over(IMM6).fix("N=sf");
    t.alias("ror", [RD, RN, IMM], "extr", "Rm=Rn");
    t.inst("<shift>v", [w(RD), RN, RM], DP_2SRC, BASE).over(SF).fix("S=0").printed_as("<shift>")
        .over("<shift> opcode: lsl 001000, lsr 001001, asr 001010, ror 001011");

    t.inst("opcode: rbit 000000, rev16 000001, clz 000100, cls 000101", [w(RD), RN], DP_1SRC, BASE).over(SF).fix("opcode2=00000");
    t.inst("sf opcode: rev 0 000010, rev32 1 000010, rev 1 000011", [w(RD), RN], DP_1SRC, BASE).over(SF).fix("opcode2=00000");
    t.synonym("rev64", [XD, XN], "rev", "sf=1");
}
