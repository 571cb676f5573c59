//! Advanced SIMD. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // asimdall
    t.inst("saddlv=0 uaddlv=1", "<w (H|H|S|S|D)d>, <Vn>.(8b|16b|4h|8h|4s)", "0 (0|1|0|1|1) op:1 01110 (00|00|01|01|10) 110000001110 Rn Rd", NEON);
    t.inst("smaxv=000 sminv=010 addv=011 umaxv=100 uminv=110", "<w (B|B|H|H|S)d>, <Vn>.(8b|16b|4h|8h|4s)", "0 (0|1|0|1|1) op[2] 01110 (00|00|01|01|10) 11000 op[1] 101 op[0] 10 Rn Rd", NEON);
    t.inst("fmaxnmv=000 fmaxv=011 fminnmv=100 fminv=111", "<w Hd>, <Vn>.(4h|8h)", "0 (0|1) 001110 op[2] 011000011 op[1:0] 10 Rn Rd", NEON & FULLFP16);
    t.inst("fmaxnmv=000 fmaxv=011 fminnmv=100 fminv=111", "<w Sd>, <Vn>.4s", "01101110 op[2] 011000011 op[1:0] 10 Rn Rd", NEON);

    // asimddiff
    t.inst(
        "saddl2=00000 ssubl2=00010 sabdl2=00111 smull2=01100 uaddl2=10000 usubl2=10010 uabdl2=10111 umull2=11100",
        "<w Vd>.(8h|4s|2d), <Vn>.(16b|8h|4s), <Vm>.(16b|8h|4s)", "01 op[4] 01110 (00|01|10) 1 Rm op[3:0] 00 Rn Rd", NEON);
    t.inst(
        "saddl=00000 ssubl=00010 sabdl=00111 smull=01100 uaddl=10000 usubl=10010 uabdl=10111 umull=11100",
        "<w Vd>.(8h|4s|2d), <Vn>.(8b|4h|2s), <Vm>.(8b|4h|2s)", "00 op[4] 01110 (00|01|10) 1 Rm op[3:0] 00 Rn Rd", NEON);
    t.inst("saddw2=00 ssubw2=01 uaddw2=10 usubw2=11", "<w Vd>.(8h|4s|2d), <Vn>.T, <Vm>.(16b|8h|4s)", "01 op[1] 01110 (00|01|10) 1 Rm 00 op[0] 100 Rn Rd", NEON);
    t.inst("saddw=00 ssubw=01 uaddw=10 usubw=11", "<w Vd>.(8h|4s|2d), <Vn>.T, <Vm>.(8b|4h|2s)", "00 op[1] 01110 (00|01|10) 1 Rm 00 op[0] 100 Rn Rd", NEON);
    t.inst("addhn2=00 subhn2=01 raddhn2=10 rsubhn2=11", "<rw Vd>.(16b|8h|4s), <Vn>.(8h|4s|2d), <Vm>.(8h|4s|2d)", "01 op[1] 01110 (00|01|10) 1 Rm 01 op[0] 000 Rn Rd", NEON);
    t.inst("addhn=00 subhn=01 raddhn=10 rsubhn=11", "<w Vd>.(8b|4h|2s), <Vn>.(8h|4s|2d), <Vm>.(8h|4s|2d)", "00 op[1] 01110 (00|01|10) 1 Rm 01 op[0] 000 Rn Rd", NEON);
    t.inst(
        "sabal=00101 smlal=01000 smlsl=01010 uabal=10101 umlal=11000 umlsl=11010",
        "<rw Vd>.(8h|4s|2d), <Vn>.(8b|4h|2s), <Vm>.(8b|4h|2s)", "00 op[4] 01110 (00|01|10) 1 Rm op[3:0] 00 Rn Rd", NEON);
    t.inst(
        "sabal2=00101 smlal2=01000 smlsl2=01010 uabal2=10101 umlal2=11000 umlsl2=11010",
        "<rw Vd>.(8h|4s|2d), <Vn>.(16b|8h|4s), <Vm>.(16b|8h|4s)", "01 op[4] 01110 (00|01|10) 1 Rm op[3:0] 00 Rn Rd", NEON);
    t.inst("sqdmlal2=0 sqdmlsl2=1", "<rw Vd>.(4s|2d), <Vn>.(8h|4s), <Vm>.(8h|4s)", "01001110 (01|10) 1 Rm 10 op:1 100 Rn Rd", NEON);
    t.inst("sqdmlal=0 sqdmlsl=1", "<rw Vd>.(4s|2d), <Vn>.(4h|2s), <Vm>.(4h|2s)", "00001110 (01|10) 1 Rm 10 op:1 100 Rn Rd", NEON);
    t.inst("sqdmull2", "<w Vd>.(4s|2d), <Vn>.(8h|4s), <Vm>.(8h|4s)", "01001110 (01|10) 1 Rm 110100 Rn Rd", NEON);
    t.inst("sqdmull", "<w Vd>.(4s|2d), <Vn>.(4h|2s), <Vm>.(4h|2s)", "00001110 (01|10) 1 Rm 110100 Rn Rd", NEON);
    t.inst("pmull2", "<w Vd>.8h, <Vn>.16b, <Vm>.16b", "01001110001 Rm 111000 Rn Rd", NEON);
    t.inst("pmull", "<w Vd>.1q, <Vn>.1d, <Vm>.1d", "00001110111 Rm 111000 Rn Rd", AES);
    t.inst("pmull2", "<w Vd>.1q, <Vn>.2d, <Vm>.2d", "01001110111 Rm 111000 Rn Rd", AES);
    t.inst("pmull", "<w Vd>.8h, <Vn>.8b, <Vm>.8b", "00001110001 Rm 111000 Rn Rd", NEON);

    // asimdelem
    t.inst("smlal=000 sqdmlal=001 smlsl=010 sqdmlsl=011 umlal=100 umlsl=110", "<rw Vd>.(4s|2d), <Vn>.(4h|2s), <Vm>.(h|s)[<index>]", "00 op[2] 01111 (01 index[1:0] Rm:4|10 index[0] Rm) 0 op[1] 1 op[0] (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("smlal2=000 sqdmlal2=001 smlsl2=010 sqdmlsl2=011 umlal2=100 umlsl2=110", "<rw Vd>.(4s|2d), <Vn>.(8h|4s), <Vm>.(h|s)[<index>]", "01 op[2] 01111 (01 index[1:0] Rm:4|10 index[0] Rm) 0 op[1] 1 op[0] (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("mul=00 sqdmulh=10 sqrdmulh=11", "<w Vd>.(4h|8h|2s|4s), <Vn>.T, <Vm>.(h|h|s|s)[<index>]", "0 (0|1|0|1) 001111 (01 index[1:0] Rm:4|01 index[1:0] Rm:4|10 index[0] Rm|10 index[0] Rm) 1 op[1] 0 op[0] (index[2]|index[2]|index[1]|index[1]) 0 Rn Rd", NEON);
    t.inst("smull2=00 sqdmull2=01 umull2=10", "<w Vd>.(4s|2d), <Vn>.(8h|4s), <Vm>.(h|s)[<index>]", "01 op[1] 01111 (01 index[1:0] Rm:4|10 index[0] Rm) 101 op[0] (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("smull=00 sqdmull=01 umull=10", "<w Vd>.(4s|2d), <Vn>.(4h|2s), <Vm>.(h|s)[<index>]", "00 op[1] 01111 (01 index[1:0] Rm:4|10 index[0] Rm) 101 op[0] (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("sdot=0 udot=1", "<rw Vd>.(2s|4s), <Vn>.(8b|16b), <Vm>.4b[<index>]", "0 (0|1) op:1 0111110 index[0] Rm 1110 index[1] 0 Rn Rd", DOTPROD);
    t.inst("fdot", "<rw Vd>.(2s|4s), <Vn>.(8b|16b), <Vm>.4b[<index>]", "0 (0|1) 00111100 index[0] Rm 0000 index[1] 0 Rn Rd", FP8DOT4);
    t.inst("fmla=0 fmls=1", "<rw Vd>.(4h|8h), <Vn>.T, <Vm>.h[<index>]", "0 (0|1) 00111100 index[1:0] Rm:4 0 op:1 01 index[2] 0 Rn Rd", NEON & FULLFP16);
    t.inst("fmul=0 fmulx=1", "<w Vd>.(4h|8h), <Vn>.T, <Vm>.h[<index>]", "0 (0|1) op:1 0111100 index[1:0] Rm:4 1001 index[2] 0 Rn Rd", NEON & FULLFP16);
    t.inst("sudot=0 usdot=1", "<rw Vd>.(2s|4s), <Vn>.(8b|16b), <Vm>.4b[<index>]", "0 (0|1) 001111 op:1 0 index[0] Rm 1111 index[1] 0 Rn Rd", I8MM);
    t.inst("fdot", "<rw Vd>.(4h|8h), <Vn>.(8b|16b), <Vm>.2b[<index>]", "0 (0|1) 00111101 index[1:0] Rm:4 0000 index[2] 0 Rn Rd", FP8DOT2);
    t.inst("fdot", "<rw Vd>.(2s|4s), <Vn>.(4h|8h), <Vm>.2h[<index>]", "0 (0|1) 00111101 index[0] Rm 1001 index[1] 0 Rn Rd", F16F32DOT);
    t.inst("bfdot", "<rw Vd>.(2s|4s), <Vn>.(4h|8h), <Vm>.2h[<index>]", "0 (0|1) 00111101 index[0] Rm 1111 index[1] 0 Rn Rd", BF16);
    t.inst("fmla=0 fmls=1", "<rw Vd>.(2s|4s|2d), <Vn>.T, <Vm>.(s|s|d)[<index>]", "0 (0|1|1) 0011111 (0 index[0]|0 index[0]|10) Rm 0 op:1 01 (index[1]|index[1]|index:1) 0 Rn Rd", NEON);
    t.inst("fmul=0 fmulx=1", "<w Vd>.(2s|4s|2d), <Vn>.T, <Vm>.(s|s|d)[<index>]", "0 (0|1|1) op:1 011111 (0 index[0]|0 index[0]|10) Rm 1001 (index[1]|index[1]|index:1) 0 Rn Rd", NEON);
    t.inst("fmlal=000 fmlsl=001 fmlal2=110 fmlsl2=111", "<rw Vd>.(2s|4s), <Vn>.(2h|4h), <Vm>.h[<index>]", "0 (0|1) op[2] 0111110 index[1:0] Rm:4 op[1:0] 00 index[2] 0 Rn Rd", FP16FML);
    t.inst("bfmlalb=0 bfmlalt=1", "<rw Vd>.4s, <Vn>.8h, <Vm>.h[<index>]", "0 op:1 00111111 index[1:0] Rm:4 1111 index[2] 0 Rn Rd", BF16);
    t.inst("mla=0 mls=1", "<rw Vd>.(4h|8h|2s|4s), <Vn>.T, <Vm>.(h|h|s|s)[<index>]", "0 (0|1|0|1) 101111 (01 index[1:0] Rm:4|01 index[1:0] Rm:4|10 index[0] Rm|10 index[0] Rm) 0 op:1 00 (index[2]|index[2]|index[1]|index[1]) 0 Rn Rd", NEON);
    t.inst("sqrdmlah=0 sqrdmlsh=1", "<rw Vd>.(4h|8h|2s|4s), <Vn>.T, <Vm>.(h|h|s|s)[<index>]", "0 (0|1|0|1) 101111 (01 index[1:0] Rm:4|01 index[1:0] Rm:4|10 index[0] Rm|10 index[0] Rm) 11 op:1 1 (index[2]|index[2]|index[1]|index[1]) 0 Rn Rd", RDM);
    t.inst("fcmla", "<rw Vd>.(4h|8h), <Vn>.T, <Vm>.h[<index>], #<rot*90>", "0 (0|1) 10111101 (index:1|index[0]) Rm 0 rot:2 1 (0|index[1]) 0 Rn Rd", COMPLXNUM & FULLFP16);
    t.inst("fcmla", "<rw Vd>.4s, <Vn>.4s, <Vm>.s[<index>], #<rot*90>", "01101111100 Rm 0 rot:2 1 index:1 0 Rn Rd", COMPLXNUM);
    t.inst("fmlalb=0 fmlalt=1", "<rw Vd>.8h, <Vn>.16b, <Vm>.b[<index>]", "0 op:1 00111111 index[2:0] Rm:3 0000 index[3] 0 Rn Rd", FP8FMA);
    t.inst("fmlallbb=00 fmlallbt=01 fmlalltb=10 fmlalltt=11", "<rw Vd>.4s, <Vn>.16b, <Vm>.b[<index>]", "0 op[1] 1011110 op[0] index[2:0] Rm:3 1000 index[3] 0 Rn Rd", FP8FMA);

    // asimdext
    t.inst("ext", "<w Vd>.(8b|16b), <Vn>.T, <Vm>.T, #<imm>", "0 (0|1) 101110000 Rm 0 (0 imm:3|imm:4) 0 Rn Rd", NEON);

    // asimdimm
    t.inst("movi=0 mvni=1", "<w Vd>.(2s|4s), #<imm>(, lsl #<shift>)?", "0 (0|1) op:1 0111100000 imm[7:5] 0 shift[4:3] 001 imm[4:0] Rd", NEON);
    t.inst("orr=0 bic=1", "<rw Vd>.(2s|4s), #<imm>(, lsl #<shift>)?", "0 (0|1) op:1 0111100000 imm[7:5] 0 shift[4:3] 101 imm[4:0] Rd", NEON);
    t.inst("movi=0 mvni=1", "<w Vd>.(4h|8h), #<imm>, lsl #8", "0 (0|1) op:1 0111100000 imm[7:5] 101001 imm[4:0] Rd", NEON);
    t.inst("movi", "<w Vd>.(8b|16b|4h|8h), #<imm>", "0 (0|1|0|1) 00111100000 imm[7:5] 1 (11|11|00|00) 001 imm[4:0] Rd", NEON);
    t.inst("orr=0 bic=1", "<rw Vd>.(4h|8h), #<imm>, lsl #8", "0 (0|1) op:1 0111100000 imm[7:5] 101101 imm[4:0] Rd", NEON);
    t.inst("orr=0 bic=1", "<rw Vd>.(4h|8h), #<imm>", "0 (0|1) op:1 0111100000 imm[7:5] 100101 imm[4:0] Rd", NEON);
    t.inst("movi=0 mvni=1", "<w Vd>.(2s|4s), #<imm>, msl #<shift+8>", "0 (0|1) op:1 0111100000 imm[7:5] 110 shift[3] 01 imm[4:0] Rd", NEON);
    t.inst("fmov", "<w Vd>.(2s|4s|2d), #<fimm>", "0 (00|10|11) 0111100000 fimm[7:5] 111101 fimm[4:0] Rd", NEON);
    t.inst("fmov", "<w Vd>.(4h|8h), #<fimm>", "0 (0|1) 00111100000 fimm[7:5] 111111 fimm[4:0] Rd", NEON & FULLFP16);
    t.inst("mvni", "<w Vd>.(4h|8h), #<imm>", "0 (0|1) 10111100000 imm[7:5] 100001 imm[4:0] Rd", NEON);
    t.inst("movi", "<w Dd>, #<bytes hex>", "0010111100000 bytes[7:5] 111001 bytes[4:0] Rd", NEON);
    t.inst("movi", "<w Vd>.2d, #<bytes hex>", "0110111100000 bytes[7:5] 111001 bytes[4:0] Rd", NEON);

    // asimdins
    t.inst("dup", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.(b|b|h|h|s|s|d)[<index>]", "0 (0|1|0|1|0|1|1) 001110000 (index:4 1|index:4 1|index:3 10|index:3 10|index:2 100|index:2 100|index:1 1000) 000001 Rn Rd", NEON);
    t.inst("dup", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <(W|W|W|W|W|W|X)n>", "0 (0|1|0|1|0|1|1) 0011100000 (0001|0001|0010|0010|0100|0100|1000) 000011 Rn Rd", NEON);
    t.inst("smov", "<w (W|W|X|X|X)d>, <Vn>.(b|h|b|h|s)[<index>]", "0 (0|0|1|1|1) 001110000 (index:4 1|index:3 10|index:4 1|index:3 10|index:2 100) 001011 Rn Rd", NEON);
    t.inst("umov", "<w Wd>, <Vn>.(b|h)[<index>]", "00001110000 (index:4 1|index:3 10) 001111 Rn Rd", NEON);
    t.inst("umov", "<w (W|X)d>, <Vn>.(s|d)[<index>]", "0 (0|1) 001110000 (index:2 1|index:1 10) 00001111 Rn Rd", NEON).printed_as("mov");
    t.inst("ins", "<rw Vd>.(b|h|s|d)[<index>], <(W|W|W|X)n>", "01001110000 (index:4 1|index:3 10|index:2 100|index:1 1000) 000111 Rn Rd", NEON).printed_as("mov");
    t.inst("ins", "<rw Vd>.(b|h|s|d)[<index>], <Vn>.T[<index2>]", "01101110000 (index:4 1|index:3 10|index:2 100|index:1 1000) 0 (index2:4|index2:3 0|index2:2 00|index2:1 000) 1 Rn Rd", NEON).printed_as("mov");

    // asimdmisc
    t.inst("rev64=00 cls=01 clz=11", "<w Vd>.(8b|16b|4h|8h|2s|4s), <Vn>.T", "0 (0|1|0|1|0|1) op[1] 01110 (00|00|01|01|10|10) 1000000 op[0] 0010 Rn Rd", NEON);
    t.inst("rev16=000 cnt=001 rbit=111", "<w Vd>.(8b|16b), <Vn>.T", "0 (0|1) op[2] 011100 op[1] 1000000 op[0] 0110 Rn Rd", NEON);
    t.inst("saddlp=0 uaddlp=1", "<w Vd>.(4h|8h|2s|4s|1d|2d), <Vn>.(8b|16b|4h|8h|2s|4s)", "0 (0|1|0|1|0|1) op:1 01110 (00|00|01|01|10|10) 100000001010 Rn Rd", NEON);
    t.inst("suqadd=0 usqadd=1", "<rw Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T", "0 (0|1|0|1|0|1|1) op:1 01110 (00|00|01|01|10|10|11) 100000001110 Rn Rd", NEON);
    t.inst("sadalp=0 uadalp=1", "<rw Vd>.(4h|8h|2s|4s|1d|2d), <Vn>.(8b|16b|4h|8h|2s|4s)", "0 (0|1|0|1|0|1) op:1 01110 (00|00|01|01|10|10) 100000011010 Rn Rd", NEON);
    t.inst("sqabs=001 abs=010 sqneg=101 neg=110", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T", "0 (0|1|0|1|0|1|1) op[2] 01110 (00|00|01|01|10|10|11) 100000 op[1:0] 1110 Rn Rd", NEON);
    t.inst("cmgt=000 cmeq=001 cmlt=010 cmge=100 cmle=101", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, #0", "0 (0|1|0|1|0|1|1) op[2] 01110 (00|00|01|01|10|10|11) 10000010 op[1:0] 10 Rn Rd", NEON);
    t.inst("xtn=001 sqxtn=010 sqxtun=101 uqxtn=110", "<w Vd>.(8b|4h|2s), <Vn>.(8h|4s|2d)", "00 op[2] 01110 (00|01|10) 1000010 op[1:0] 010 Rn Rd", NEON);
    t.inst("xtn2=001 sqxtn2=010 sqxtun2=101 uqxtn2=110", "<rw Vd>.(16b|8h|4s), <Vn>.(8h|4s|2d)", "01 op[2] 01110 (00|01|10) 1000010 op[1:0] 010 Rn Rd", NEON);
    t.inst("fcvtn", "<w Vd>.(4h|2s), <Vn>.(4s|2d)", "000011100 (0|1) 100001011010 Rn Rd", NEON);
    t.inst("fcvtn2", "<rw Vd>.(8h|4s), <Vn>.(4s|2d)", "010011100 (0|1) 100001011010 Rn Rd", NEON);
    t.inst("fcvtl", "<w Vd>.(4s|2d), <Vn>.(4h|2s)", "000011100 (0|1) 100001011110 Rn Rd", NEON);
    t.inst("fcvtl2", "<w Vd>.(4s|2d), <Vn>.(8h|4s)", "010011100 (0|1) 100001011110 Rn Rd", NEON);
    t.inst(
        "frintn=001000 frintm=001001 fcvtns=001010 fcvtms=001011 fcvtas=001100 scvtf=001101 fabs=010111 frintp=011000 \
         frintz=011001 fcvtps=011010 fcvtzs=011011 frecpe=011101 frinta=101000 frintx=101001 fcvtnu=101010 \
         fcvtmu=101011 fcvtau=101100 ucvtf=101101 fneg=110111 frinti=111001 fcvtpu=111010 fcvtzu=111011 \
         frsqrte=111101 fsqrt=111111",
        "<w Vd>.(2s|4s|2d), <Vn>.T", "0 (0|1|1) op[5] 01110 op[4] (0|0|1) 10000 op[3] 1 op[2:0] 10 Rn Rd", NEON);
    t.inst("frint32z=00 frint64z=01 frint32x=10 frint64x=11", "<w Vd>.(2s|4s|2d), <Vn>.T", "0 (0|1|1) op[1] 011100 (0|0|1) 100001111 op[0] 10 Rn Rd", FPTOINT);
    t.inst("fcmgt=000 fcmeq=001 fcmlt=010 fcmge=100 fcmle=101", "<w Vd>.(2s|4s|2d), <Vn>.T, #0.0", "0 (0|1|1) op[2] 011101 (0|0|1) 10000011 op[1:0] 10 Rn Rd", NEON);
    t.inst("urecpe=0 ursqrte=1", "<w Vd>.(2s|4s), <Vn>.T", "0 (0|1) op:1 0111010100001110010 Rn Rd", NEON);
    t.inst("bfcvtn2", "<rw Vd>.8h, <Vn>.4s", "0100111010100001011010 Rn Rd", BF16);
    t.inst("bfcvtn", "<w Vd>.4h, <Vn>.4s", "0000111010100001011010 Rn Rd", BF16);
    t.inst("rev32", "<w Vd>.(8b|16b|4h|8h), <Vn>.T", "0 (0|1|0|1) 1011100 (0|0|1|1) 100000000010 Rn Rd", NEON);
    t.inst("shll", "<w Vd>.(8h|4s|2d), <Vn>.(8b|4h|2s), #(8|16|32)", "00101110 (00|01|10) 100001001110 Rn Rd", NEON);
    t.inst("shll2", "<w Vd>.(8h|4s|2d), <Vn>.(16b|8h|4s), #(8|16|32)", "01101110 (00|01|10) 100001001110 Rn Rd", NEON);
    t.inst("fcvtxn", "<w Vd>.2s, <Vn>.2d", "0010111001100001011010 Rn Rd", NEON);
    t.inst("fcvtxn2", "<rw Vd>.4s, <Vn>.2d", "0110111001100001011010 Rn Rd", NEON);
    t.inst("not", "<w Vd>.(8b|16b), <Vn>.T", "0 (0|1) 10111000100000010110 Rn Rd", NEON).printed_as("mvn");
    t.inst("f1cvtl2=00 f2cvtl2=01 bf1cvtl2=10 bf2cvtl2=11", "<w Vd>.8h, <Vn>.16b", "01101110 op:2 100001011110 Rn Rd", FP8);
    t.inst("f1cvtl=00 f2cvtl=01 bf1cvtl=10 bf2cvtl=11", "<w Vd>.8h, <Vn>.8b", "00101110 op:2 100001011110 Rn Rd", FP8);

    // asimdmiscfp16
    t.inst(
        "frintn=001000 frintm=001001 fcvtns=001010 fcvtms=001011 fcvtas=001100 scvtf=001101 fabs=010111 frintp=011000 \
         frintz=011001 fcvtps=011010 fcvtzs=011011 frecpe=011101 frinta=101000 frintx=101001 fcvtnu=101010 \
         fcvtmu=101011 fcvtau=101100 ucvtf=101101 fneg=110111 frinti=111001 fcvtpu=111010 fcvtzu=111011 \
         frsqrte=111101 fsqrt=111111",
        "<w Vd>.(4h|8h), <Vn>.T", "0 (0|1) op[5] 01110 op[4] 111100 op[3] 1 op[2:0] 10 Rn Rd", NEON & FULLFP16);
    t.inst("fcmgt=000 fcmeq=001 fcmlt=010 fcmge=100 fcmle=101", "<w Vd>.(4h|8h), <Vn>.T, #0.0", "0 (0|1) op[2] 011101111100011 op[1:0] 10 Rn Rd", NEON & FULLFP16);

    // asimdperm
    t.inst("uzp1=001 trn1=010 zip1=011 uzp2=101 trn2=110 zip2=111", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, <Vm>.T", "0 (0|1|0|1|0|1|1) 001110 (00|00|01|01|10|10|11) 0 Rm 0 op:3 10 Rn Rd", NEON);

    // asimdsame
    t.inst(
        "shadd=000000 srhadd=000010 shsub=000100 smax=001100 smin=001101 sabd=001110 mul=010011 smaxp=010100 \
         sminp=010101 uhadd=100000 urhadd=100010 uhsub=100100 umax=101100 umin=101101 uabd=101110 umaxp=110100 \
         uminp=110101",
        "<w Vd>.(8b|16b|4h|8h|2s|4s), <Vn>.T, <Vm>.T", "0 (0|1|0|1|0|1) op[5] 01110 (00|00|01|01|10|10) 1 Rm op[4:0] 1 Rn Rd", NEON);
    t.inst(
        "sqadd=000001 sqsub=000101 cmgt=000110 cmge=000111 sshl=001000 sqshl=001001 srshl=001010 sqrshl=001011 \
         add=010000 cmtst=010001 addp=010111 uqadd=100001 uqsub=100101 cmhi=100110 cmhs=100111 ushl=101000 \
         uqshl=101001 urshl=101010 uqrshl=101011 sub=110000 cmeq=110001",
        "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, <Vm>.T", "0 (0|1|0|1|0|1|1) op[5] 01110 (00|00|01|01|10|10|11) 1 Rm op[4:0] 1 Rn Rd", NEON);
    t.inst("saba=00111 mla=01000 uaba=10111 mls=11000", "<rw Vd>.(8b|16b|4h|8h|2s|4s), <Vn>.T, <Vm>.T", "0 (0|1|0|1|0|1) op[4] 01110 (00|00|01|01|10|10) 1 Rm op[3:1] 1 op[0] 1 Rn Rd", NEON);
    t.inst("sqdmulh=0 sqrdmulh=1", "<w Vd>.(4h|8h|2s|4s), <Vn>.T, <Vm>.T", "0 (0|1|0|1) op:1 01110 (01|01|10|10) 1 Rm 101101 Rn Rd", NEON);
    t.inst(
        "fmaxnm=00000 fadd=00010 fmulx=00011 fcmeq=00100 fmax=00110 frecps=00111 fminnm=01000 fsub=01010 fmin=01110 \
         frsqrts=01111 fmaxnmp=10000 faddp=10010 fmul=10011 fcmge=10100 facge=10101 fmaxp=10110 fdiv=10111 \
         fminnmp=11000 fabd=11010 fcmgt=11100 facgt=11101 fminp=11110",
        "<w Vd>.(2s|4s|2d), <Vn>.T, <Vm>.T", "0 (0|1|1) op[4] 01110 op[3] (0|0|1) 1 Rm 11 op[2:0] 1 Rn Rd", NEON);
    t.inst("fmla=0 fmls=1", "<rw Vd>.(2s|4s|2d), <Vn>.T, <Vm>.T", "0 (0|1|1) 001110 op:1 (0|0|1) 1 Rm 110011 Rn Rd", NEON);
    t.inst("and=0000 bic=0010 orr=0100 orn=0110 eor=1000 pmul=1001", "<w Vd>.(8b|16b), <Vn>.T, <Vm>.T", "0 (0|1) op[3] 01110 op[2:1] 1 Rm op[0] 00111 Rn Rd", NEON);
    t.inst("fmlal=001 fmlsl=011 fmlal2=100 fmlsl2=110", "<rw Vd>.(2s|4s), <Vn>.(2h|4h), <Vm>.(2h|4h)", "0 (0|1) op[2] 01110 op[1] 01 Rm 11 op[0] 011 Rn Rd", FP16FML);
    t.inst("famax=0 famin=1", "<w Vd>.(2s|4s|2d), <Vn>.T, <Vm>.T", "0 (0|1|1) op:1 011101 (0|0|1) 1 Rm 110111 Rn Rd", FAMINMAX);
    t.inst("bsl=01 bit=10 bif=11", "<rw Vd>.(8b|16b), <Vn>.T, <Vm>.T", "0 (0|1) 101110 op:2 1 Rm 000111 Rn Rd", NEON);
    t.inst("fscale", "<w Vd>.(2s|4s|2d), <Vn>.T, <Vm>.T", "0 (0|1|1) 1011101 (0|0|1) 1 Rm 111111 Rn Rd", FP8);

    // asimdsame2
    t.inst("sdot=0 udot=1", "<rw Vd>.(2s|4s), <Vn>.(8b|16b), <Vm>.(8b|16b)", "0 (0|1) op:1 01110100 Rm 100101 Rn Rd", DOTPROD);
    t.inst("fcvtn2", "<rw Vd>.16b, <Vn>.4s, <Vm>.4s", "01001110000 Rm 111101 Rn Rd", FP8);
    t.inst("fcvtn", "<w Vd>.(8b|8b|16b), <Vn>.(4h|4s|8h), <Vm>.(4h|4s|8h)", "0 (0|0|1) 0011100 (1|0|1) 0 Rm 111101 Rn Rd", FP8);
    t.inst("fdot", "<rw Vd>.(2s|4s), <Vn>.(8b|16b), <Vm>.(8b|16b)", "0 (0|1) 001110000 Rm 111111 Rn Rd", FP8DOT4);
    t.inst("fdot", "<rw Vd>.(4h|8h), <Vn>.(8b|16b), <Vm>.(8b|16b)", "0 (0|1) 001110010 Rm 111111 Rn Rd", FP8DOT2);
    t.inst("usdot", "<rw Vd>.(2s|4s), <Vn>.(8b|16b), <Vm>.(8b|16b)", "0 (0|1) 001110100 Rm 100111 Rn Rd", I8MM);
    t.inst("fdot", "<rw Vd>.(2s|4s), <Vn>.(4h|8h), <Vm>.(4h|8h)", "0 (0|1) 001110100 Rm 111111 Rn Rd", F16F32DOT);
    t.inst("sqrdmlah=0 sqrdmlsh=1", "<rw Vd>.(4h|8h|2s|4s), <Vn>.T, <Vm>.T", "0 (0|1|0|1) 101110 (01|01|10|10) 0 Rm 1000 op:1 1 Rn Rd", RDM);
    t.inst("fcmla", "<rw Vd>.(2s|4s|2d), <Vn>.T, <Vm>.T, #<rot*90>", "0 (0|1|1) 1011101 (0|0|1) 0 Rm 110 rot:2 1 Rn Rd", COMPLXNUM);
    t.inst("fcmla", "<rw Vd>.(4h|8h), <Vn>.T, <Vm>.T, #<rot*90>", "0 (0|1) 101110010 Rm 110 rot:2 1 Rn Rd", COMPLXNUM & FULLFP16);
    t.inst("fcadd", "<w Vd>.(4h|8h), <Vn>.T, <Vm>.T, #<rot*180+90>", "0 (0|1) 101110010 Rm 111 rot:1 01 Rn Rd", COMPLXNUM & FULLFP16);
    t.inst("fcadd", "<w Vd>.(2s|4s|2d), <Vn>.T, <Vm>.T, #<rot*180+90>", "0 (0|1|1) 1011101 (0|0|1) 0 Rm 111 rot:1 01 Rn Rd", COMPLXNUM);
    t.inst("bfdot", "<rw Vd>.(2s|4s), <Vn>.(4h|8h), <Vm>.(4h|8h)", "0 (0|1) 101110010 Rm 111111 Rn Rd", BF16);
    t.inst("bfmlalb=011 bfmmla=100 bfmlalt=111", "<rw Vd>.4s, <Vn>.8h, <Vm>.8h", "0 op[2] 101110 op[1] 10 Rm 111 op[0] 11 Rn Rd", BF16);
    t.inst("fmlallbb=00 fmlallbt=01 fmlalltb=10 fmlalltt=11", "<rw Vd>.4s, <Vn>.16b, <Vm>.16b", "0 op[1] 0011100 op[0] 0 Rm 110001 Rn Rd", FP8FMA);
    t.inst("fmlalb=0 fmlalt=1", "<rw Vd>.8h, <Vn>.16b, <Vm>.16b", "0 op:1 001110110 Rm 111111 Rn Rd", FP8FMA);
    t.inst("smmla=00 usmmla=01 ummla=10", "<rw Vd>.4s, <Vn>.16b, <Vm>.16b", "01 op[1] 01110100 Rm 1010 op[0] 1 Rn Rd", I8MM);
    t.inst("fmmla", "<rw Vd>.8h, <Vn>.8h, <Vm>.8h", "01001110110 Rm 111011 Rn Rd", F16MM);
    t.inst("fmmla", "<rw Vd>.8h, <Vn>.16b, <Vm>.16b", "01101110000 Rm 111011 Rn Rd", F8F16MM);
    t.inst("fmmla", "<rw Vd>.4s, <Vn>.8h, <Vm>.8h", "01001110010 Rm 111011 Rn Rd", F16F32MM);
    t.inst("fmmla", "<rw Vd>.4s, <Vn>.16b, <Vm>.16b", "01101110100 Rm 111011 Rn Rd", F8F32MM);

    // asimdsamefp16
    t.inst(
        "fmaxnm=00000 fadd=00010 fmulx=00011 fcmeq=00100 fmax=00110 frecps=00111 fminnm=01000 fsub=01010 fmin=01110 \
         frsqrts=01111 fmaxnmp=10000 faddp=10010 fmul=10011 fcmge=10100 facge=10101 fmaxp=10110 fdiv=10111 \
         fminnmp=11000 fabd=11010 fcmgt=11100 facgt=11101 fminp=11110",
        "<w Vd>.(4h|8h), <Vn>.T, <Vm>.T", "0 (0|1) op[4] 01110 op[3] 10 Rm 00 op[2:0] 1 Rn Rd", NEON & FULLFP16);
    t.inst("fmla=0 fmls=1", "<rw Vd>.(4h|8h), <Vn>.T, <Vm>.T", "0 (0|1) 001110 op:1 10 Rm 000011 Rn Rd", NEON & FULLFP16);
    t.inst("famax=0 famin=1", "<w Vd>.(4h|8h), <Vn>.T, <Vm>.T", "0 (0|1) op:1 01110110 Rm 000111 Rn Rd", FAMINMAX);
    t.inst("fscale", "<w Vd>.(4h|8h), <Vn>.T, <Vm>.T", "0 (0|1) 101110110 Rm 001111 Rn Rd", FP8);

    // asimdshf
    t.inst("sshr=00 srshr=01 ushr=10 urshr=11", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, #<(8|8|16|16|32|32|64)-shift>", "0 (0|1|0|1|0|1|1) op[1] 011110 (0001 shift:3|0001 shift:3|001 shift:4|001 shift:4|01 shift:5|01 shift:5|1 shift:6) 00 op[0] 001 Rn Rd", NEON);
    t.inst("ssra=0001 srsra=0011 usra=1001 ursra=1011 sri=1100", "<rw Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, #<(8|8|16|16|32|32|64)-shift>", "0 (0|1|0|1|0|1|1) op[3] 011110 (0001 shift:3|0001 shift:3|001 shift:4|001 shift:4|01 shift:5|01 shift:5|1 shift:6) 0 op[2:0] 01 Rn Rd", NEON);
    t.inst("shl=001 sqshl=011 sqshlu=110 uqshl=111", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, #<imm>", "0 (0|1|0|1|0|1|1) op[2] 011110 (0001 imm:3|0001 imm:3|001 imm:4|001 imm:4|01 imm:5|01 imm:5|1 imm:6) 01 op[1:0] 01 Rn Rd", NEON);
    t.inst(
        "shrn2=000 rshrn2=001 sqshrn2=010 sqrshrn2=011 sqshrun2=100 sqrshrun2=101 uqshrn2=110 uqrshrn2=111",
        "<rw Vd>.(16b|8h|4s), <Vn>.(8h|4s|2d), #<(8|16|32)-shift>", "01 op[2] 0111100 (001 shift:3|01 shift:4|1 shift:5) 100 op[1:0] 1 Rn Rd", NEON);
    t.inst(
        "shrn=000 rshrn=001 sqshrn=010 sqrshrn=011 sqshrun=100 sqrshrun=101 uqshrn=110 uqrshrn=111",
        "<w Vd>.(8b|4h|2s), <Vn>.(8h|4s|2d), #<(8|16|32)-shift>", "00 op[2] 0111100 (001 shift:3|01 shift:4|1 shift:5) 100 op[1:0] 1 Rn Rd", NEON);
    t.inst("sshll2=0 ushll2=1", "<w Vd>.(8h|4s|2d), <Vn>.(16b|8h|4s), #<imm>", "01 op:1 0111100 (001 imm:3|01 imm:4|1 imm:5) 101001 Rn Rd", NEON);
    t.inst("sshll=0 ushll=1", "<w Vd>.(8h|4s|2d), <Vn>.(8b|4h|2s), #<imm>", "00 op:1 0111100 (001 imm:3|01 imm:4|1 imm:5) 101001 Rn Rd", NEON);
    t.inst("scvtf=000 fcvtzs=011 ucvtf=100 fcvtzu=111", "<w Vd>.(2s|4s|2d), <Vn>.T, #<(32|32|64)-shift>", "0 (0|1|1) op[2] 011110 (01 shift:5|01 shift:5|1 shift:6) 111 op[1:0] 1 Rn Rd", NEON);
    t.inst("scvtf=000 fcvtzs=011 ucvtf=100 fcvtzu=111", "<w Vd>.(4h|8h), <Vn>.T, #<16-shift>", "0 (0|1) op[2] 011110001 shift:4 111 op[1:0] 1 Rn Rd", NEON & FULLFP16);
    t.inst("sli", "<rw Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vn>.T, #<imm>", "0 (0|1|0|1|0|1|1) 1011110 (0001 imm:3|0001 imm:3|001 imm:4|001 imm:4|01 imm:5|01 imm:5|1 imm:6) 010101 Rn Rd", NEON);

    // asimdtbl
    t.inst("tbl", "<w Vd>.(8b|16b), {<Vn>.16b}, <Vm>.T", "0 (0|1) 001110000 Rm 000000 Rn Rd", NEON);
    t.inst("tbx", "<rw Vd>.(8b|16b), {<Vn>.16b}, <Vm>.T", "0 (0|1) 001110000 Rm 000100 Rn Rd", NEON);
    t.inst("tbl", "<w Vd>.(8b|16b), {<Vn>.16b x2}, <Vm>.T", "0 (0|1) 001110000 Rm 001000 Rn Rd", NEON);
    t.inst("tbx", "<rw Vd>.(8b|16b), {<Vn>.16b x2}, <Vm>.T", "0 (0|1) 001110000 Rm 001100 Rn Rd", NEON);
    t.inst("tbl", "<w Vd>.(8b|16b), {<Vn>.16b x3}, <Vm>.T", "0 (0|1) 001110000 Rm 010000 Rn Rd", NEON);
    t.inst("tbx", "<rw Vd>.(8b|16b), {<Vn>.16b x3}, <Vm>.T", "0 (0|1) 001110000 Rm 010100 Rn Rd", NEON);
    t.inst("tbl", "<w Vd>.(8b|16b), {<Vn>.16b x4}, <Vm>.T", "0 (0|1) 001110000 Rm 011000 Rn Rd", NEON);
    t.inst("tbx", "<rw Vd>.(8b|16b), {<Vn>.16b x4}, <Vm>.T", "0 (0|1) 001110000 Rm 011100 Rn Rd", NEON);
    t.inst("luti4", "<w Vd>.8h, {<Vn>.8h x2}, <Vm>[<index>]", "01001110010 Rm 0 index:2 100 Rn Rd", LUT);
    t.inst("luti4", "<w Vd>.16b, {<Vn>.16b}, <Vm>[<index>]", "01001110010 Rm 0 index:1 1000 Rn Rd", LUT);
    t.inst("luti2", "<w Vd>.(16b|8h), {<Vn>.T}, <Vm>[<index>]", "010011101 (0|1) 0 Rm 0 (index:2 1|index:3) 00 Rn Rd", LUT);

    // asisddiff
    t.inst("sqdmlal=0 sqdmlsl=1", "<rw (S|D)d>, <(H|S)n>, <(H|S)m>", "01011110 (01|10) 1 Rm 10 op:1 100 Rn Rd", NEON);
    t.inst("sqdmull", "<w (S|D)d>, <(H|S)n>, <(H|S)m>", "01011110 (01|10) 1 Rm 110100 Rn Rd", NEON);

    // asisdelem
    t.inst("sqdmlal=0 sqdmlsl=1", "<rw (S|D)d>, <(H|S)n>, <Vm>.(h|s)[<index>]", "01011111 (01 index[1:0] Rm:4|10 index[0] Rm) 0 op:1 11 (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("sqdmull", "<w (S|D)d>, <(H|S)n>, <Vm>.(h|s)[<index>]", "01011111 (01 index[1:0] Rm:4|10 index[0] Rm) 1011 (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("sqdmulh=0 sqrdmulh=1", "<w (H|S)d>, <Tn>, <Vm>.(h|s)[<index>]", "01011111 (01 index[1:0] Rm:4|10 index[0] Rm) 110 op:1 (index[2]|index[1]) 0 Rn Rd", NEON);
    t.inst("fmla=0 fmls=1", "<rw Hd>, <Hn>, <Vm>.h[<index>]", "0101111100 index[1:0] Rm:4 0 op:1 01 index[2] 0 Rn Rd", NEON & FULLFP16);
    t.inst("fmul=0 fmulx=1", "<w Hd>, <Hn>, <Vm>.h[<index>]", "01 op:1 1111100 index[1:0] Rm:4 1001 index[2] 0 Rn Rd", NEON & FULLFP16);
    t.inst("fmla=0 fmls=1", "<rw (S|D)d>, <Tn>, <Vm>.(s|d)[<index>]", "010111111 (0 index[0]|10) Rm 0 op:1 01 (index[1]|index:1) 0 Rn Rd", NEON);
    t.inst("fmul=0 fmulx=1", "<w (S|D)d>, <Tn>, <Vm>.(s|d)[<index>]", "01 op:1 111111 (0 index[0]|10) Rm 1001 (index[1]|index:1) 0 Rn Rd", NEON);
    t.inst("sqrdmlah=0 sqrdmlsh=1", "<rw (H|S)d>, <Tn>, <Vm>.(h|s)[<index>]", "01111111 (01 index[1:0] Rm:4|10 index[0] Rm) 11 op:1 1 (index[2]|index[1]) 0 Rn Rd", RDM);

    // asisdmisc
    t.inst("suqadd=0 usqadd=1", "<rw (B|H|S|D)d>, <Tn>", "01 op:1 11110 (00|01|10|11) 100000001110 Rn Rd", NEON);
    t.inst("sqabs=0 sqneg=1", "<w (B|H|S|D)d>, <Tn>", "01 op:1 11110 (00|01|10|11) 100000011110 Rn Rd", NEON);
    t.inst("cmgt=000 cmeq=001 cmlt=010 cmge=100 cmle=101", "<w Dd>, <Dn>, #0", "01 op[2] 111101110000010 op[1:0] 10 Rn Rd", NEON);
    t.inst("abs=0 neg=1", "<w Dd>, <Dn>", "01 op:1 1111011100000101110 Rn Rd", NEON);
    t.inst("sqxtn=010 sqxtun=101 uqxtn=110", "<w (B|H|S)d>, <(H|S|D)n>", "01 op[2] 11110 (00|01|10) 1000010 op[1:0] 010 Rn Rd", NEON);
    t.inst(
        "fcvtns=00010 fcvtms=00011 fcvtas=00100 scvtf=00101 fcvtps=01010 fcvtzs=01011 frecpe=01101 frecpx=01111 \
         fcvtnu=10010 fcvtmu=10011 fcvtau=10100 ucvtf=10101 fcvtpu=11010 fcvtzu=11011 frsqrte=11101",
        "<w (S|D)d>, <Tn>", "01 op[4] 11110 op[3] (0|1) 1000011 op[2:0] 10 Rn Rd", NEON);
    t.inst("fcmgt=000 fcmeq=001 fcmlt=010 fcmge=100 fcmle=101", "<w (S|D)d>, <Tn>, #0.0", "01 op[2] 111101 (0|1) 10000011 op[1:0] 10 Rn Rd", NEON);
    t.inst("fcvtxn", "<w Sd>, <Dn>", "0111111001100001011010 Rn Rd", NEON);

    // asisdmiscfp16
    t.inst(
        "fcvtns=00010 fcvtms=00011 fcvtas=00100 scvtf=00101 fcvtps=01010 fcvtzs=01011 frecpe=01101 frecpx=01111 \
         fcvtnu=10010 fcvtmu=10011 fcvtau=10100 ucvtf=10101 fcvtpu=11010 fcvtzu=11011 frsqrte=11101",
        "<w Hd>, <Hn>", "01 op[4] 11110 op[3] 11110011 op[2:0] 10 Rn Rd", NEON & FULLFP16);
    t.inst("fcmgt=000 fcmeq=001 fcmlt=010 fcmge=100 fcmle=101", "<w Hd>, <Hn>, #0.0", "01 op[2] 111101111100011 op[1:0] 10 Rn Rd", NEON & FULLFP16);

    // asisdone
    t.inst("dup", "<w (B|H|S|D)d>, <Vn>.(b|h|s|d)[<index>]", "01011110000 (index:4 1|index:3 10|index:2 100|index:1 1000) 000001 Rn Rd", NEON).printed_as("mov");

    // asisdpair
    t.inst("addp", "<w Dd>, <Vn>.2d", "0101111011110001101110 Rn Rd", NEON);
    t.inst("fmaxnmp=000 faddp=001 fmaxp=011 fminnmp=100 fminp=111", "<w Hd>, <Vn>.2h", "01011110 op[2] 011000011 op[1:0] 10 Rn Rd", NEON & FULLFP16);
    t.inst("fmaxnmp=000 faddp=001 fmaxp=011 fminnmp=100 fminp=111", "<w (S|D)d>, <Vn>.(2s|2d)", "01111110 op[2] (0|1) 11000011 op[1:0] 10 Rn Rd", NEON);

    // asisdsame
    t.inst(
        "sqadd=0000 sqsub=0010 sqshl=0100 sqrshl=0101 uqadd=1000 uqsub=1010 uqshl=1100 uqrshl=1101",
        "<w (B|H|S|D)d>, <Tn>, <Tm>", "01 op[3] 11110 (00|01|10|11) 1 Rm 0 op[2:0] 11 Rn Rd", NEON);
    t.inst(
        "cmgt=000110 cmge=000111 sshl=001000 srshl=001010 add=010000 cmtst=010001 cmhi=100110 cmhs=100111 ushl=101000 \
         urshl=101010 sub=110000 cmeq=110001",
        "<w Dd>, <Dn>, <Dm>", "01 op[5] 11110111 Rm op[4:0] 1 Rn Rd", NEON);
    t.inst("sqdmulh=0 sqrdmulh=1", "<w (H|S)d>, <Tn>, <Tm>", "01 op:1 11110 (01|10) 1 Rm 101101 Rn Rd", NEON);
    t.inst(
        "fmulx=00011 fcmeq=00100 frecps=00111 frsqrts=01111 fcmge=10100 facge=10101 fabd=11010 fcmgt=11100 \
         facgt=11101",
        "<w (S|D)d>, <Tn>, <Tm>", "01 op[4] 11110 op[3] (0|1) 1 Rm 11 op[2:0] 1 Rn Rd", NEON);

    // asisdsame2
    t.inst("sqrdmlah=0 sqrdmlsh=1", "<rw (H|S)d>, <Tn>, <Tm>", "01111110 (01|10) 0 Rm 1000 op:1 1 Rn Rd", RDM);

    // asisdsamefp16
    t.inst(
        "fmulx=00011 fcmeq=00100 frecps=00111 frsqrts=01111 fcmge=10100 facge=10101 fabd=11010 fcmgt=11100 \
         facgt=11101",
        "<w Hd>, <Hn>, <Hm>", "01 op[4] 11110 op[3] 10 Rm 00 op[2:0] 1 Rn Rd", NEON & FULLFP16);

    // asisdshf
    t.inst("sshr=00 srshr=01 ushr=10 urshr=11", "<w Dd>, <Dn>, #<64-shift>", "01 op[1] 1111101 shift:6 00 op[0] 001 Rn Rd", NEON);
    t.inst("ssra=0001 srsra=0011 usra=1001 ursra=1011 sri=1100", "<rw Dd>, <Dn>, #<64-shift>", "01 op[3] 1111101 shift:6 0 op[2:0] 01 Rn Rd", NEON);
    t.inst("shl", "<w Dd>, <Dn>, #<imm>", "0101111101 imm:6 010101 Rn Rd", NEON);
    t.inst("sqshl=01 sqshlu=10 uqshl=11", "<w (B|H|S|D)d>, <Tn>, #<imm>", "01 op[1] 111110 (0001 imm:3|001 imm:4|01 imm:5|1 imm:6) 011 op[0] 01 Rn Rd", NEON);
    t.inst(
        "sqshrn=010 sqrshrn=011 sqshrun=100 sqrshrun=101 uqshrn=110 uqrshrn=111",
        "<w (B|H|S)d>, <(H|S|D)n>, #<(8|16|32)-shift>", "01 op[2] 1111100 (001 shift:3|01 shift:4|1 shift:5) 100 op[1:0] 1 Rn Rd", NEON);
    t.inst("scvtf=000 fcvtzs=011 ucvtf=100 fcvtzu=111", "<w Hd>, <Hn>, #<16-shift>", "01 op[2] 111110001 shift:4 111 op[1:0] 1 Rn Rd", NEON & FULLFP16);
    t.inst("scvtf=000 fcvtzs=011 ucvtf=100 fcvtzu=111", "<w (S|D)d>, <Tn>, #<(32|64)-shift>", "01 op[2] 111110 (01 shift:5|1 shift:6) 111 op[1:0] 1 Rn Rd", NEON);
    t.inst("sli", "<rw Dd>, <Dn>, #<imm>", "0111111101 imm:6 010101 Rn Rd", NEON);
}
