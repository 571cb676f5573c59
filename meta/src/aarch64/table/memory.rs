//! Loads and stores of registers and pairs, prefetches and memory tags. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // ldst_gcs
    t.inst("gcsstr=0 gcssttr=1", "<Xt>, [<Xn|SP>]", "1101100100011111000 op:1 11 Rn Rt", GCS).stores(&[8]).aligned();

    // ldst_immpost
    t.inst("strb", "<Wt>, [<rw Xn|SP>], #<simm>", "00111000000 simm:9 01 Rn Rt", BASE).stores(&[1]).distinct("Rt Rn");
    t.inst("ldrb", "<w Wt>, [<rw Xn|SP>], #<simm>", "00111000010 simm:9 01 Rn Rt", BASE).loads(&[1]).distinct("Rt Rn");
    t.inst("ldrsb", "<w (W|X)t>, [<rw Xn|SP>], #<simm>", "001110001 (1|0) 0 simm:9 01 Rn Rt", BASE).loads(&[1]).distinct("Rt Rn");
    t.inst("str", "<(B|H|S|D|Q)t>, [<rw Xn|SP>], #<simm>", "(00|01|10|11|00) 111100 (0|0|0|0|1) 00 simm:9 01 Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
    t.inst("ldr", "<w (B|H|S|D|Q)t>, [<rw Xn|SP>], #<simm>", "(00|01|10|11|00) 111100 (0|0|0|0|1) 10 simm:9 01 Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.inst("strh", "<Wt>, [<rw Xn|SP>], #<simm>", "01111000000 simm:9 01 Rn Rt", BASE).stores(&[2]).distinct("Rt Rn");
    t.inst("ldrh", "<w Wt>, [<rw Xn|SP>], #<simm>", "01111000010 simm:9 01 Rn Rt", BASE).loads(&[2]).distinct("Rt Rn");
    t.inst("ldrsh", "<w (W|X)t>, [<rw Xn|SP>], #<simm>", "011110001 (1|0) 0 simm:9 01 Rn Rt", BASE).loads(&[2]).distinct("Rt Rn");
    t.inst("str", "<(W|X)t>, [<rw Xn|SP>], #<simm>", "1 (0|1) 111000000 simm:9 01 Rn Rt", BASE).stores(&[4, 8]).distinct("Rt Rn");
    t.inst("ldr", "<w (W|X)t>, [<rw Xn|SP>], #<simm>", "1 (0|1) 111000010 simm:9 01 Rn Rt", BASE).loads(&[4, 8]).distinct("Rt Rn");
    t.inst("ldrsw", "<w Xt>, [<rw Xn|SP>], #<simm>", "10111000100 simm:9 01 Rn Rt", BASE).loads(&[4]).distinct("Rt Rn");

    // ldst_immpre
    t.inst("strb", "<Wt>, [<rw Xn|SP>, #<simm>]!", "00111000000 simm:9 11 Rn Rt", BASE).stores(&[1]).distinct("Rt Rn");
    t.inst("ldrb", "<w Wt>, [<rw Xn|SP>, #<simm>]!", "00111000010 simm:9 11 Rn Rt", BASE).loads(&[1]).distinct("Rt Rn");
    t.inst("ldrsb", "<w (W|X)t>, [<rw Xn|SP>, #<simm>]!", "001110001 (1|0) 0 simm:9 11 Rn Rt", BASE).loads(&[1]).distinct("Rt Rn");
    t.inst("str", "<(B|H|S|D|Q)t>, [<rw Xn|SP>, #<simm>]!", "(00|01|10|11|00) 111100 (0|0|0|0|1) 00 simm:9 11 Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
    t.inst("ldr", "<w (B|H|S|D|Q)t>, [<rw Xn|SP>, #<simm>]!", "(00|01|10|11|00) 111100 (0|0|0|0|1) 10 simm:9 11 Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.inst("strh", "<Wt>, [<rw Xn|SP>, #<simm>]!", "01111000000 simm:9 11 Rn Rt", BASE).stores(&[2]).distinct("Rt Rn");
    t.inst("ldrh", "<w Wt>, [<rw Xn|SP>, #<simm>]!", "01111000010 simm:9 11 Rn Rt", BASE).loads(&[2]).distinct("Rt Rn");
    t.inst("ldrsh", "<w (W|X)t>, [<rw Xn|SP>, #<simm>]!", "011110001 (1|0) 0 simm:9 11 Rn Rt", BASE).loads(&[2]).distinct("Rt Rn");
    t.inst("str", "<(W|X)t>, [<rw Xn|SP>, #<simm>]!", "1 (0|1) 111000000 simm:9 11 Rn Rt", BASE).stores(&[4, 8]).distinct("Rt Rn");
    t.inst("ldr", "<w (W|X)t>, [<rw Xn|SP>, #<simm>]!", "1 (0|1) 111000010 simm:9 11 Rn Rt", BASE).loads(&[4, 8]).distinct("Rt Rn");
    t.inst("ldrsw", "<w Xt>, [<rw Xn|SP>, #<simm>]!", "10111000100 simm:9 11 Rn Rt", BASE).loads(&[4]).distinct("Rt Rn");

    // ldst_pac
    t.inst("ldraa=0 ldrab=1", "<w Xt>, [<Xn|SP>(, #<simm>)?]", "11111000 op:1 simm[12] 1 simm[11:3] 01 Rn Rt", PAUTH).loads(&[8]);
    t.inst("ldraa=0 ldrab=1", "<w Xt>, [<rw Xn|SP>, #<simm>]!", "11111000 op:1 simm[12] 1 simm[11:3] 11 Rn Rt", PAUTH).loads(&[8]).distinct("Rt Rn");
    t.spelling("ldraa=0 ldrab=1", "<w Xt>, [<rw Xn|SP>]!", "11111000 op:1 0100000000011 Rn Rt", PAUTH).distinct("Rt Rn");

    // ldst_pos
    t.inst("strb", "<Wt>, [<Xn|SP>(, #<imm>)?]", "0011100100 imm:12 Rn Rt", BASE).stores(&[1]);
    t.inst("ldrb", "<w Wt>, [<Xn|SP>(, #<imm>)?]", "0011100101 imm:12 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrsb", "<w (W|X)t>, [<Xn|SP>(, #<imm>)?]", "001110011 (1|0) imm:12 Rn Rt", BASE).loads(&[1]);
    t.inst("str", "<(B|H|S|D|Q)t>, [<Xn|SP>(, #<imm>)?]", "(00|01|10|11|00) 111101 (0|0|0|0|1) 0 (imm:12|imm[12:1]|imm[13:2]|imm[14:3]|imm[15:4]) Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
    t.inst("ldr", "<w (B|H|S|D|Q)t>, [<Xn|SP>(, #<imm>)?]", "(00|01|10|11|00) 111101 (0|0|0|0|1) 1 (imm:12|imm[12:1]|imm[13:2]|imm[14:3]|imm[15:4]) Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.inst("strh", "<Wt>, [<Xn|SP>(, #<imm>)?]", "0111100100 imm[12:1] Rn Rt", BASE).stores(&[2]);
    t.inst("ldrh", "<w Wt>, [<Xn|SP>(, #<imm>)?]", "0111100101 imm[12:1] Rn Rt", BASE).loads(&[2]);
    t.inst("ldrsh", "<w (W|X)t>, [<Xn|SP>(, #<imm>)?]", "011110011 (1|0) imm[12:1] Rn Rt", BASE).loads(&[2]);
    t.inst("str", "<(W|X)t>, [<Xn|SP>(, #<imm>)?]", "1 (0|1) 11100100 (imm[13:2]|imm[14:3]) Rn Rt", BASE).stores(&[4, 8]);
    t.inst("ldr", "<w (W|X)t>, [<Xn|SP>(, #<imm>)?]", "1 (0|1) 11100101 (imm[13:2]|imm[14:3]) Rn Rt", BASE).loads(&[4, 8]);
    t.inst("ldrsw", "<w Xt>, [<Xn|SP>(, #<imm>)?]", "1011100110 imm[13:2] Rn Rt", BASE).loads(&[4]);
    t.inst("prfm", "<prfop>, [<Xn|SP>(, #<imm>)?]", "1111100110 imm[14:3] Rn prfop:5", BASE);

    // ldst_regoff
    t.inst("strb", "<Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx) #0]", "00111000001 Rm (1|0|1) 1 (0|0|1) 110 Rn Rt", BASE).stores(&[1]);
    t.inst("strb", "<Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx)]", "00111000001 Rm (1|0|1) 1 (0|0|1) 010 Rn Rt", BASE).stores(&[1]);
    t.inst("strb", "<Wt>, [<Xn|SP>, <Xm>, lsl #0]", "00111000001 Rm 011110 Rn Rt", BASE).stores(&[1]);
    t.inst("strb", "<Wt>, [<Xn|SP>, <Xm>]", "00111000001 Rm 011010 Rn Rt", BASE).stores(&[1]);
    t.inst("ldrb", "<w Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx) #0]", "00111000011 Rm (1|0|1) 1 (0|0|1) 110 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrb", "<w Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx)]", "00111000011 Rm (1|0|1) 1 (0|0|1) 010 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrb", "<w Wt>, [<Xn|SP>, <Xm>]", "00111000011 Rm 011010 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrb", "<w Wt>, [<Xn|SP>, <Xm>, lsl #0]", "00111000011 Rm 011110 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrsb", "<w (W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx) #0]", "001110001 (1|1|1|0|0|0) 1 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 110 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrsb", "<w (W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx)]", "001110001 (1|1|1|0|0|0) 1 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 010 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrsb", "<w (W|X)t>, [<Xn|SP>, <Xm>, lsl #0]", "001110001 (1|0) 1 Rm 011110 Rn Rt", BASE).loads(&[1]);
    t.inst("ldrsb", "<w (W|X)t>, [<Xn|SP>, <Xm>]", "001110001 (1|0) 1 Rm 011010 Rn Rt", BASE).loads(&[1]);
    t.inst("str", "<(B|B|B|H|H|H|S|S|S|D|D|D|Q|Q|Q)t>, [<Xn|SP>, <(W|W|X|W|W|X|W|W|X|W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx) #(0|0|0|1|1|1|2|2|2|3|3|3|4|4|4)]", "(00|00|00|01|01|01|10|10|10|11|11|11|00|00|00) 111100 (0|0|0|0|0|0|0|0|0|0|0|0|1|1|1) 01 Rm (1|0|1|1|0|1|1|0|1|1|0|1|1|0|1) 1 (0|0|1|0|0|1|0|0|1|0|0|1|0|0|1) 110 Rn Rt", FP_ARMV8).stores(&[1, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 16]);
    t.inst("str", "<(B|B|B|H|H|H|S|S|S|D|D|D|Q|Q|Q)t>, [<Xn|SP>, <(W|W|X|W|W|X|W|W|X|W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx)]", "(00|00|00|01|01|01|10|10|10|11|11|11|00|00|00) 111100 (0|0|0|0|0|0|0|0|0|0|0|0|1|1|1) 01 Rm (1|0|1|1|0|1|1|0|1|1|0|1|1|0|1) 1 (0|0|1|0|0|1|0|0|1|0|0|1|0|0|1) 010 Rn Rt", FP_ARMV8).stores(&[1, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 16]);
    t.inst("str", "<(B|H|S|D|Q)t>, [<Xn|SP>, <Xm>]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 01 Rm 011010 Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
    t.inst("str", "<(B|H|S|D|Q)t>, [<Xn|SP>, <Xm>, lsl #(0|1|2|3|4)]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 01 Rm 011110 Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
    t.inst("ldr", "<w (B|B|B|H|H|H|S|S|S|D|D|D|Q|Q|Q)t>, [<Xn|SP>, <(W|W|X|W|W|X|W|W|X|W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx)]", "(00|00|00|01|01|01|10|10|10|11|11|11|00|00|00) 111100 (0|0|0|0|0|0|0|0|0|0|0|0|1|1|1) 11 Rm (1|0|1|1|0|1|1|0|1|1|0|1|1|0|1) 1 (0|0|1|0|0|1|0|0|1|0|0|1|0|0|1) 010 Rn Rt", FP_ARMV8).loads(&[1, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 16]);
    t.inst("ldr", "<w (B|B|B|H|H|H|S|S|S|D|D|D|Q|Q|Q)t>, [<Xn|SP>, <(W|W|X|W|W|X|W|W|X|W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx|sxtw|uxtw|sxtx) #(0|0|0|1|1|1|2|2|2|3|3|3|4|4|4)]", "(00|00|00|01|01|01|10|10|10|11|11|11|00|00|00) 111100 (0|0|0|0|0|0|0|0|0|0|0|0|1|1|1) 11 Rm (1|0|1|1|0|1|1|0|1|1|0|1|1|0|1) 1 (0|0|1|0|0|1|0|0|1|0|0|1|0|0|1) 110 Rn Rt", FP_ARMV8).loads(&[1, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 16]);
    t.inst("ldr", "<w (B|H|S|D|Q)t>, [<Xn|SP>, <Xm>, lsl #(0|1|2|3|4)]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 11 Rm 011110 Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.inst("ldr", "<w (B|H|S|D|Q)t>, [<Xn|SP>, <Xm>]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 11 Rm 011010 Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.inst("strh", "<Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx)]", "01111000001 Rm (1|0|1) 1 (0|0|1) 010 Rn Rt", BASE).stores(&[2]);
    t.inst("strh", "<Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx) #1]", "01111000001 Rm (1|0|1) 1 (0|0|1) 110 Rn Rt", BASE).stores(&[2]);
    t.inst("strh", "<Wt>, [<Xn|SP>, <Xm>, lsl #1]", "01111000001 Rm 011110 Rn Rt", BASE).stores(&[2]);
    t.inst("strh", "<Wt>, [<Xn|SP>, <Xm>]", "01111000001 Rm 011010 Rn Rt", BASE).stores(&[2]);
    t.inst("ldrh", "<w Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx) #1]", "01111000011 Rm (1|0|1) 1 (0|0|1) 110 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrh", "<w Wt>, [<Xn|SP>, <Xm>, lsl #1]", "01111000011 Rm 011110 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrh", "<w Wt>, [<Xn|SP>, <Xm>]", "01111000011 Rm 011010 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrh", "<w Wt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx)]", "01111000011 Rm (1|0|1) 1 (0|0|1) 010 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrsh", "<w (W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx) #1]", "011110001 (1|1|1|0|0|0) 1 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 110 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrsh", "<w (W|X)t>, [<Xn|SP>, <Xm>, lsl #1]", "011110001 (1|0) 1 Rm 011110 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrsh", "<w (W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx)]", "011110001 (1|1|1|0|0|0) 1 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 010 Rn Rt", BASE).loads(&[2]);
    t.inst("ldrsh", "<w (W|X)t>, [<Xn|SP>, <Xm>]", "011110001 (1|0) 1 Rm 011010 Rn Rt", BASE).loads(&[2]);
    t.inst("str", "<(W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx) #(2|2|2|3|3|3)]", "1 (0|0|0|1|1|1) 111000001 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 110 Rn Rt", BASE).stores(&[4, 4, 4, 8, 8, 8]);
    t.inst("str", "<(W|X)t>, [<Xn|SP>, <Xm>]", "1 (0|1) 111000001 Rm 011010 Rn Rt", BASE).stores(&[4, 8]);
    t.inst("str", "<(W|X)t>, [<Xn|SP>, <Xm>, lsl #(2|3)]", "1 (0|1) 111000001 Rm 011110 Rn Rt", BASE).stores(&[4, 8]);
    t.inst("str", "<(W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx)]", "1 (0|0|0|1|1|1) 111000001 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 010 Rn Rt", BASE).stores(&[4, 4, 4, 8, 8, 8]);
    t.inst("ldr", "<w (W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx)]", "1 (0|0|0|1|1|1) 111000011 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 010 Rn Rt", BASE).loads(&[4, 4, 4, 8, 8, 8]);
    t.inst("ldr", "<w (W|W|W|X|X|X)t>, [<Xn|SP>, <(W|W|X|W|W|X)m>, (sxtw|uxtw|sxtx|sxtw|uxtw|sxtx) #(2|2|2|3|3|3)]", "1 (0|0|0|1|1|1) 111000011 Rm (1|0|1|1|0|1) 1 (0|0|1|0|0|1) 110 Rn Rt", BASE).loads(&[4, 4, 4, 8, 8, 8]);
    t.inst("ldr", "<w (W|X)t>, [<Xn|SP>, <Xm>, lsl #(2|3)]", "1 (0|1) 111000011 Rm 011110 Rn Rt", BASE).loads(&[4, 8]);
    t.inst("ldr", "<w (W|X)t>, [<Xn|SP>, <Xm>]", "1 (0|1) 111000011 Rm 011010 Rn Rt", BASE).loads(&[4, 8]);
    t.inst("ldrsw", "<w Xt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx)]", "10111000101 Rm (1|0|1) 1 (0|0|1) 010 Rn Rt", BASE).loads(&[4]);
    t.inst("ldrsw", "<w Xt>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx) #2]", "10111000101 Rm (1|0|1) 1 (0|0|1) 110 Rn Rt", BASE).loads(&[4]);
    t.inst("ldrsw", "<w Xt>, [<Xn|SP>, <Xm>, lsl #2]", "10111000101 Rm 011110 Rn Rt", BASE).loads(&[4]);
    t.inst("ldrsw", "<w Xt>, [<Xn|SP>, <Xm>]", "10111000101 Rm 011010 Rn Rt", BASE).loads(&[4]);
    t.inst("prfm", "<prfop max 23>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx) #3]", "11111000101 Rm (1|0|1) 1 (0|0|1) 110 Rn prfop:5", BASE);
    t.inst("prfm", "<prfop max 23>, [<Xn|SP>, <(W|W|X)m>, (sxtw|uxtw|sxtx)]", "11111000101 Rm (1|0|1) 1 (0|0|1) 010 Rn prfop:5", BASE);
    t.inst("prfm", "<prfop max 23>, [<Xn|SP>, <Xm>, lsl #3]", "11111000101 Rm 011110 Rn prfop:5", BASE);
    t.inst("prfm", "<prfop max 23>, [<Xn|SP>, <Xm>]", "11111000101 Rm 011010 Rn prfop:5", BASE);

    // ldst_unpriv
    t.inst("sttrb", "<Wt>, [<Xn|SP>(, #<simm>)?]", "00111000000 simm:9 10 Rn Rt", BASE).stores(&[1]);
    t.inst("ldtrb", "<w Wt>, [<Xn|SP>(, #<simm>)?]", "00111000010 simm:9 10 Rn Rt", BASE).loads(&[1]);
    t.inst("ldtrsb", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "001110001 (1|0) 0 simm:9 10 Rn Rt", BASE).loads(&[1]);
    t.inst("sttrh", "<Wt>, [<Xn|SP>(, #<simm>)?]", "01111000000 simm:9 10 Rn Rt", BASE).stores(&[2]);
    t.inst("ldtrh", "<w Wt>, [<Xn|SP>(, #<simm>)?]", "01111000010 simm:9 10 Rn Rt", BASE).loads(&[2]);
    t.inst("ldtrsh", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "011110001 (1|0) 0 simm:9 10 Rn Rt", BASE).loads(&[2]);
    t.inst("sttr", "<(W|X)t>, [<Xn|SP>(, #<simm>)?]", "1 (0|1) 111000000 simm:9 10 Rn Rt", BASE).stores(&[4, 8]);
    t.inst("ldtr", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "1 (0|1) 111000010 simm:9 10 Rn Rt", BASE).loads(&[4, 8]);
    t.inst("ldtrsw", "<w Xt>, [<Xn|SP>(, #<simm>)?]", "10111000100 simm:9 10 Rn Rt", BASE).loads(&[4]);

    // ldst_unscaled
    t.inst("sturb", "<Wt>, [<Xn|SP>(, #<simm>)?]", "00111000000 simm:9 00 Rn Rt", BASE).stores(&[1]);
    t.spelling("strb=0 strh=1", "<Wt>, [<Xn|SP>, #<simm>]", "0 op:1 111000000 simm:9 00 Rn Rt", BASE);
    t.inst("ldurb", "<w Wt>, [<Xn|SP>(, #<simm>)?]", "00111000010 simm:9 00 Rn Rt", BASE).loads(&[1]);
    t.spelling("ldrb=0 ldrh=1", "<w Wt>, [<Xn|SP>, #<simm>]", "0 op:1 111000010 simm:9 00 Rn Rt", BASE);
    t.inst("ldursb", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "001110001 (1|0) 0 simm:9 00 Rn Rt", BASE).loads(&[1]);
    t.spelling("ldrsb=0 ldrsh=1", "<w (W|X)t>, [<Xn|SP>, #<simm>]", "0 op:1 1110001 (1|0) 0 simm:9 00 Rn Rt", BASE);
    t.inst("stur", "<(B|H|S|D|Q)t>, [<Xn|SP>(, #<simm>)?]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 00 simm:9 00 Rn Rt", FP_ARMV8).stores(&[1, 2, 4, 8, 16]);
    t.spelling("str", "<(B|H|S|D|Q)t>, [<Xn|SP>, #<simm>]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 00 simm:9 00 Rn Rt", FP_ARMV8);
    t.inst("ldur", "<w (B|H|S|D|Q)t>, [<Xn|SP>(, #<simm>)?]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 10 simm:9 00 Rn Rt", FP_ARMV8).loads(&[1, 2, 4, 8, 16]);
    t.spelling("ldr", "<w (B|H|S|D|Q)t>, [<Xn|SP>, #<simm>]", "(00|01|10|11|00) 111100 (0|0|0|0|1) 10 simm:9 00 Rn Rt", FP_ARMV8);
    t.inst("sturh", "<Wt>, [<Xn|SP>(, #<simm>)?]", "01111000000 simm:9 00 Rn Rt", BASE).stores(&[2]);
    t.inst("ldurh", "<w Wt>, [<Xn|SP>(, #<simm>)?]", "01111000010 simm:9 00 Rn Rt", BASE).loads(&[2]);
    t.inst("ldursh", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "011110001 (1|0) 0 simm:9 00 Rn Rt", BASE).loads(&[2]);
    t.inst("stur", "<(W|X)t>, [<Xn|SP>(, #<simm>)?]", "1 (0|1) 111000000 simm:9 00 Rn Rt", BASE).stores(&[4, 8]);
    t.spelling("str", "<(W|X)t>, [<Xn|SP>, #<simm>]", "1 (0|1) 111000000 simm:9 00 Rn Rt", BASE);
    t.inst("ldur", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "1 (0|1) 111000010 simm:9 00 Rn Rt", BASE).loads(&[4, 8]);
    t.spelling("ldr", "<w (W|X)t>, [<Xn|SP>, #<simm>]", "1 (0|1) 111000010 simm:9 00 Rn Rt", BASE);
    t.inst("ldursw", "<w Xt>, [<Xn|SP>(, #<simm>)?]", "10111000100 simm:9 00 Rn Rt", BASE).loads(&[4]);
    t.spelling("ldrsw", "<w Xt>, [<Xn|SP>, #<simm>]", "10111000100 simm:9 00 Rn Rt", BASE);
    t.inst("prfum", "<prfop>, [<Xn|SP>(, #<simm>)?]", "11111000100 simm:9 00 Rn prfop:5", BASE);
    t.spelling("prfm", "<prfop>, [<Xn|SP>, #<simm>]", "11111000100 simm:9 00 Rn prfop:5", BASE);

    // ldstnapair_offs
    t.inst("stnp", "<(W|X)t>, <Tt2>, [<Xn|SP>(, #<simm>)?]", "(0|1) 010100000 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).stores(&[8, 16]);
    t.inst("ldnp", "<w (W|X)t>, <w Tt2>, [<Xn|SP>(, #<simm>)?]", "(0|1) 010100001 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).loads(&[8, 16]).distinct("Rt Rt2");
    t.inst("stnp", "<(S|D|Q)t>, <Tt2>, [<Xn|SP>(, #<simm>)?]", "(00|01|10) 10110000 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).stores(&[8, 16, 32]);
    t.inst("ldnp", "<w (S|D|Q)t>, <w Tt2>, [<Xn|SP>(, #<simm>)?]", "(00|01|10) 10110001 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).loads(&[8, 16, 32]).distinct("Rt Rt2");
    t.inst("sttnp", "<Xt>, <Xt2>, [<Xn|SP>(, #<simm>)?]", "1110100000 simm[9:3] Rt2 Rn Rt", LSUI).stores(&[16]);
    t.inst("ldtnp", "<w Xt>, <w Xt2>, [<Xn|SP>(, #<simm>)?]", "1110100001 simm[9:3] Rt2 Rn Rt", LSUI).loads(&[16]).distinct("Rt Rt2");
    t.inst("sttnp", "<Qt>, <Qt2>, [<Xn|SP>(, #<simm>)?]", "1110110000 simm[10:4] Rt2 Rn Rt", NEON & LSUI).stores(&[32]);
    t.inst("ldtnp", "<w Qt>, <w Qt2>, [<Xn|SP>(, #<simm>)?]", "1110110001 simm[10:4] Rt2 Rn Rt", NEON & LSUI).loads(&[32]).distinct("Rt Rt2");

    // ldstpair_off
    t.inst("stp", "<(W|X)t>, <Tt2>, [<Xn|SP>(, #<simm>)?]", "(0|1) 010100100 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).stores(&[8, 16]);
    t.inst("ldp", "<w (W|X)t>, <w Tt2>, [<Xn|SP>(, #<simm>)?]", "(0|1) 010100101 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).loads(&[8, 16]).distinct("Rt Rt2");
    t.inst("stp", "<(S|D|Q)t>, <Tt2>, [<Xn|SP>(, #<simm>)?]", "(00|01|10) 10110100 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).stores(&[8, 16, 32]);
    t.inst("ldp", "<w (S|D|Q)t>, <w Tt2>, [<Xn|SP>(, #<simm>)?]", "(00|01|10) 10110101 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).loads(&[8, 16, 32]).distinct("Rt Rt2");
    t.inst("stgp", "<Xt>, <Xt2>, [<Xn|SP>(, #<simm>)?]", "0110100100 simm[10:4] Rt2 Rn Rt", MTE).stores(&[16]);
    t.inst("ldpsw", "<w Xt>, <w Xt2>, [<Xn|SP>(, #<simm>)?]", "0110100101 simm[8:2] Rt2 Rn Rt", BASE).loads(&[8]).distinct("Rt Rt2");
    t.inst("sttp", "<Xt>, <Xt2>, [<Xn|SP>(, #<simm>)?]", "1110100100 simm[9:3] Rt2 Rn Rt", LSUI).stores(&[16]);
    t.inst("ldtp", "<w Xt>, <w Xt2>, [<Xn|SP>(, #<simm>)?]", "1110100101 simm[9:3] Rt2 Rn Rt", LSUI).loads(&[16]).distinct("Rt Rt2");
    t.inst("sttp", "<Qt>, <Qt2>, [<Xn|SP>(, #<simm>)?]", "1110110100 simm[10:4] Rt2 Rn Rt", NEON & LSUI).stores(&[32]);
    t.inst("ldtp", "<w Qt>, <w Qt2>, [<Xn|SP>(, #<simm>)?]", "1110110101 simm[10:4] Rt2 Rn Rt", NEON & LSUI).loads(&[32]).distinct("Rt Rt2");

    // ldstpair_post
    t.inst("stp", "<(W|X)t>, <Tt2>, [<rw Xn|SP>], #<simm>", "(0|1) 010100010 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).stores(&[8, 16]).distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("ldp", "<w (W|X)t>, <w Tt2>, [<rw Xn|SP>], #<simm>", "(0|1) 010100011 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).loads(&[8, 16]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("stp", "<(S|D|Q)t>, <Tt2>, [<rw Xn|SP>], #<simm>", "(00|01|10) 10110010 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).stores(&[8, 16, 32]);
    t.inst("ldp", "<w (S|D|Q)t>, <w Tt2>, [<rw Xn|SP>], #<simm>", "(00|01|10) 10110011 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).loads(&[8, 16, 32]).distinct("Rt Rt2");
    t.inst("stgp", "<Xt>, <Xt2>, [<rw Xn|SP>], #<simm>", "0110100010 simm[10:4] Rt2 Rn Rt", MTE).stores(&[16]);
    t.inst("ldpsw", "<w Xt>, <w Xt2>, [<rw Xn|SP>], #<simm>", "0110100011 simm[8:2] Rt2 Rn Rt", BASE).loads(&[8]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("sttp", "<Xt>, <Xt2>, [<rw Xn|SP>], #<simm>", "1110100010 simm[9:3] Rt2 Rn Rt", LSUI).stores(&[16]).distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("ldtp", "<w Xt>, <w Xt2>, [<rw Xn|SP>], #<simm>", "1110100011 simm[9:3] Rt2 Rn Rt", LSUI).loads(&[16]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("sttp", "<Qt>, <Qt2>, [<rw Xn|SP>], #<simm>", "1110110010 simm[10:4] Rt2 Rn Rt", NEON & LSUI).stores(&[32]);
    t.inst("ldtp", "<w Qt>, <w Qt2>, [<rw Xn|SP>], #<simm>", "1110110011 simm[10:4] Rt2 Rn Rt", NEON & LSUI).loads(&[32]).distinct("Rt Rt2");

    // ldstpair_pre
    t.inst("stp", "<(W|X)t>, <Tt2>, [<rw Xn|SP>, #<simm>]!", "(0|1) 010100110 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).stores(&[8, 16]).distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("ldp", "<w (W|X)t>, <w Tt2>, [<rw Xn|SP>, #<simm>]!", "(0|1) 010100111 (simm[8:2]|simm[9:3]) Rt2 Rn Rt", BASE).loads(&[8, 16]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("stp", "<(S|D|Q)t>, <Tt2>, [<rw Xn|SP>, #<simm>]!", "(00|01|10) 10110110 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).stores(&[8, 16, 32]);
    t.inst("ldp", "<w (S|D|Q)t>, <w Tt2>, [<rw Xn|SP>, #<simm>]!", "(00|01|10) 10110111 (simm[8:2]|simm[9:3]|simm[10:4]) Rt2 Rn Rt", FP_ARMV8).loads(&[8, 16, 32]).distinct("Rt Rt2");
    t.inst("stgp", "<Xt>, <Xt2>, [<rw Xn|SP>, #<simm>]!", "0110100110 simm[10:4] Rt2 Rn Rt", MTE).stores(&[16]);
    t.inst("ldpsw", "<w Xt>, <w Xt2>, [<rw Xn|SP>, #<simm>]!", "0110100111 simm[8:2] Rt2 Rn Rt", BASE).loads(&[8]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("sttp", "<Xt>, <Xt2>, [<rw Xn|SP>, #<simm>]!", "1110100110 simm[9:3] Rt2 Rn Rt", LSUI).stores(&[16]).distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("ldtp", "<w Xt>, <w Xt2>, [<rw Xn|SP>, #<simm>]!", "1110100111 simm[9:3] Rt2 Rn Rt", LSUI).loads(&[16]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("sttp", "<Qt>, <Qt2>, [<rw Xn|SP>, #<simm>]!", "1110110110 simm[10:4] Rt2 Rn Rt", NEON & LSUI).stores(&[32]);
    t.inst("ldtp", "<w Qt>, <w Qt2>, [<rw Xn|SP>, #<simm>]!", "1110110111 simm[10:4] Rt2 Rn Rt", NEON & LSUI).loads(&[32]).distinct("Rt Rt2");

    // ldsttags
    t.inst("stg=0 st2g=1", "<Xt|SP>, [<rw Xn|SP>], #<simm>", "11011001 op:1 01 simm[12:4] 01 Rn Rt", MTE).stores(&[]);
    t.inst("stg=0 st2g=1", "<Xt|SP>, [<Xn|SP>(, #<simm>)?]", "11011001 op:1 01 simm[12:4] 10 Rn Rt", MTE).stores(&[]);
    t.inst("stg=0 st2g=1", "<Xt|SP>, [<rw Xn|SP>, #<simm>]!", "11011001 op:1 01 simm[12:4] 11 Rn Rt", MTE).stores(&[]);
    t.inst("stzgm=0 stgm=1", "<Xt>, [<Xn|SP>]", "11011001 op:1 0100000000000 Rn Rt", MTE).stores(&[]);
    t.inst("ldg", "<rw Xt>, [<Xn|SP>(, #<simm>)?]", "11011001011 simm[12:4] 00 Rn Rt", MTE).loads(&[16]);
    t.inst("stzg", "<Xt|SP>, [<rw Xn|SP>], #<simm>", "11011001011 simm[12:4] 01 Rn Rt", MTE).stores(&[16]);
    t.inst("stzg", "<Xt|SP>, [<Xn|SP>(, #<simm>)?]", "11011001011 simm[12:4] 10 Rn Rt", MTE).stores(&[16]);
    t.inst("stzg", "<Xt|SP>, [<rw Xn|SP>, #<simm>]!", "11011001011 simm[12:4] 11 Rn Rt", MTE).stores(&[16]);
    t.inst("stz2g", "<Xt|SP>, [<rw Xn|SP>], #<simm>", "11011001111 simm[12:4] 01 Rn Rt", MTE).stores(&[32]);
    t.inst("stz2g", "<Xt|SP>, [<Xn|SP>(, #<simm>)?]", "11011001111 simm[12:4] 10 Rn Rt", MTE).stores(&[32]);
    t.inst("stz2g", "<Xt|SP>, [<rw Xn|SP>, #<simm>]!", "11011001111 simm[12:4] 11 Rn Rt", MTE).stores(&[32]);
    t.inst("ldgm", "<w Xt>, [<Xn|SP>]", "1101100111100000000000 Rn Rt", MTE).loads(&[]);
}
