//! The instructions that take a label.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // Branches
    t.inst("b", "<label>", "000101 label[27:2]", BASE).flow(Flow::Jump);
    t.inst("bl", "<label>", "100101 label[27:2]", BASE).flow(Flow::Call).implicit("w X30");
    t.inst("b.", "<cond> <label>", "01010100 label[20:2] 0 cond:4", BASE).flow(Flow::Branch);
    t.inst("bc.", "<cond> <label>", "01010100 label[20:2] 1 cond:4", HBC).flow(Flow::Branch);
    t.inst("cbz=0 cbnz=1", "<(W|X)t>, <label>", "(0|1) 011010 op:1 label[20:2] Rt", BASE).flow(Flow::Branch);
    t.inst("tbz=0 tbnz=1", "<Xt>, #<bit>, <label>", "bit[5] 011011 op:1 bit[4:0] label[15:2] Rt", BASE).flow(Flow::Branch);
    t.alias("tbz=0 tbnz=1", "<Wt>, #<bit>, <label>", "0 011011 op:1 bit:5 label[15:2] Rt", BASE).flow(Flow::Branch);

    // Compare and branch. The other conditions swap the registers, or move the immediate by one.
    t.inst("cbgt=000 cblt=001 cbhi=010 cblo=011 cbeq=110 cbne=111", "<(W|X)t>, #<imm>, <label>", "(0|1) 1110101 op:3 imm:6 0 label[10:2] Rt", CMPBR).flow(Flow::Branch);
    t.inst("cbgt=000 cbge=001 cbhi=010 cbhs=011 cbeq=110 cbne=111", "<(W|X)t>, <Tm>, <label>", "(0|1) 1110100 op:3 Rm 00 label[10:2] Rt", CMPBR).flow(Flow::Branch);
    t.inst("cb(b|h)gt=000 cb(b|h)ge=001 cb(b|h)hi=010 cb(b|h)hs=011 cb(b|h)eq=110 cb(b|h)ne=111", "<Wt>, <Wm>, <label>", "01110100 op:3 Rm (10|11) label[10:2] Rt", CMPBR).flow(Flow::Branch);
    t.synonym("cbge=000 cbhs=010", "<(W|X)t>, #<imm+1>, <label>", "(0|1) 1110101 op:3 imm:6 0 label[10:2] Rt", CMPBR).flow(Flow::Branch);
    t.synonym("cble=001 cbls=011", "<(W|X)t>, #<imm+-1>, <label>", "(0|1) 1110101 op:3 imm:6 0 label[10:2] Rt", CMPBR).flow(Flow::Branch);
    t.synonym("cblt=000 cble=001 cblo=010 cbls=011", "<(W|X)m>, <Tt>, <label>", "(0|1) 1110100 op:3 Rm 00 label[10:2] Rt", CMPBR).flow(Flow::Branch);
    t.synonym("cb(b|h)lt=000 cb(b|h)le=001 cb(b|h)lo=010 cb(b|h)ls=011", "<Wm>, <Wt>, <label>", "01110100 op:3 Rm (10|11) label[10:2] Rt", CMPBR).flow(Flow::Branch);

    // Authentication against the address of an earlier instruction
    t.inst("retaasppc=0 retabsppc=1", "<0-back>", "0101010100 op:1 back[17:2] 11111", PAUTH_LR).flow(Flow::Return).implicit("r X30, r SP");
    t.inst("autiasppc=0 autibsppc=1", "<0-back>", "1111001110 op:1 back[17:2] 11111", PAUTH_LR).implicit("rw X30, r SP");

    // Addresses
    t.inst("adr", "<w Xd>, <label>", "0 label[1:0] 10000 label[20:2] Rd", BASE);
    t.inst("adrp", "<w Xd>, <page*4096>", "1 page[1:0] 10000 page[20:2] Rd", BASE);

    // Literals
    t.inst("ldr", "<w (W|X)t>, <label>", "(00|01) 011000 label[20:2] Rt", BASE).loads(&[4, 8]);
    t.inst("ldr", "<w (S|D|Q)t>, <label>", "(00|01|10) 011100 label[20:2] Rt", FP_ARMV8).loads(&[4, 8, 16]);
    t.inst("ldrsw", "<w Xt>, <label>", "10011000 label[20:2] Rt", BASE).loads(&[4]);
    t.inst("prfm", "<prfop>, <label>", "11011000 label[20:2] prfop:5", BASE);

    // The offset within the page that `adrp` found
    t.synonym("add", "<w Xd|SP>, <Xn|SP>, :lo12:<low>", "1001000100 low:12 Rn Rd", BASE);
    t.synonym("(ldrb|ldrh|ldr|ldr)", "<w (W|W|W|X)t>, [<Xn|SP>, :lo12:<low>]", "(00|01|10|11) 11100101 (low:12|low[12:1]|low[13:2]|low[14:3]) Rn Rt", BASE).loads(&[1, 2, 4, 8]);
    t.synonym("(strb|strh|str|str)", "<(W|W|W|X)t>, [<Xn|SP>, :lo12:<low>]", "(00|01|10|11) 11100100 (low:12|low[12:1]|low[13:2]|low[14:3]) Rn Rt", BASE).stores(&[1, 2, 4, 8]);
    t.synonym("(ldrsb|ldrsb|ldrsh|ldrsh|ldrsw)", "<w (X|W|X|W|X)t>, [<Xn|SP>, :lo12:<low>]", "(00|00|01|01|10) 1110011 (0|1|0|1|0) (low:12|low:12|low[12:1]|low[12:1]|low[13:2]) Rn Rt", BASE).loads(&[1, 1, 2, 2, 4]);
    t.synonym("ldr", "<w (B|H|S|D|Q)t>, [<Xn|SP>, :lo12:<low>]", "(00|01|10|11|00) 111101 (0|0|0|0|1) 1 (low:12|low[12:1]|low[13:2]|low[14:3]|low[15:4]) Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.synonym("str", "<(B|H|S|D|Q)t>, [<Xn|SP>, :lo12:<low>]", "(00|01|10|11|00) 111101 (0|0|0|0|1) 0 (low:12|low[12:1]|low[13:2]|low[14:3]|low[15:4]) Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
}
