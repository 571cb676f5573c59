//! Moves of elements: copies, permutations and table lookups.

use super::*;

const ASIMDINS: &str = "0 Q op 01110000 imm5 0 imm4 1 Rn Rd";
const ASISDONE: &str = "01 op 11110000 imm5 0 imm4 1 Rn Rd";
const ASIMDPERM: &str = "0 Q 001110 size 0 Rm 0 opcode 10 Rn Rd";
const ASIMDEXT: &str = "0 Q 101110 op2=00 0 Rm 0 imm4 0 Rn Rd";

const ELEMENT: Axis = "<Ts> <R> imm5: b W (index:4 1), h W (index:3 10), s W (index:2 100), d X (index:1 1000)";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (source, destination) = (VN.ts().lane(INDEX), rw(VD.ts().lane(INDEX)));
    t.inst("op imm4: dup 0 0000", [w(VD.t()), source], ASIMDINS, NEON).over(VECTOR).over(ELEMENT);
    t.inst("op imm4: dup 0 0000", [w(FD.ts()), source], ASISDONE, NEON).over(ELEMENT).printed_as("mov");
    t.inst("op imm4: dup 0 0001", [w(VD.t()), RN], ASIMDINS, NEON).over(VECTOR).over("<Ts> <R> imm5: b W 00001, h W 00010, s W 00100, d X 01000");
    t.inst("op imm4: smov 0 0101", [w(RD.kind("<Rd>")), source], ASIMDINS, NEON).over("<Rd> <Ts> Q: W b 0, W h 0, X b 1, X h 1, X s 1").over(ELEMENT);
    t.inst("op imm4: umov 0 0111", [w(RD), source], ASIMDINS, NEON).over("<Ts> Q: b 0, h 0").over(ELEMENT);
    t.inst("op imm4: umov 0 0111", [w(RD), source], ASIMDINS, NEON).over("<Ts> Q: s 0, d 1").over(ELEMENT).printed_as("mov");
    t.inst("Q op imm4: ins 1 0 0011", [destination, RN], ASIMDINS, NEON).over(ELEMENT).printed_as("mov");
    t.inst("Q op: ins 1 1", [destination, VN.ts().lane(INDEX2)], ASIMDINS, NEON).over(ELEMENT).printed_as("mov")
        .over("<Ts> imm4: b index2:4, h (index2:3 0), s (index2:2 00), d (index2:1 000)");

    t.inst("opcode: uzp1 001, trn1 010, zip1 011, uzp2 101, trn2 110, zip2 111", [w(VD.t()), VN.t(), VM.t()], ASIMDPERM, NEON).over(VECTOR);
    t.inst("ext", [w(VD.t()), VN.t(), VM.t(), IMM], ASIMDEXT, NEON).over("<T> Q imm4: 8b 0 (0 imm:3), 16b 1 imm:4");
    t.inst("op2 op <access>: tbl 00 0 w, tbx 00 1 rw", [accessed("<access>", VD.t()), list(VN.arranged("16b"), "<n>"), VM.t()], ASIMDTBL, NEON)
        .over("<n> len: 1 00, 2 01, 3 10, 4 11").over(BYTES);
}
