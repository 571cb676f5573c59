//! Scalar floating point. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // float2fix
    t.inst("scvtf=0 ucvtf=1", "<w (S|S|D|D)d>, <(W|X|W|X)n>, #<(32|64|32|64)-shift>", "(0|1|0|1) 00111100 (0|0|1|1) 00001 op:1 (1 shift:5|shift:6|1 shift:5|shift:6) Rn Rd", FP_ARMV8);
    t.inst("fcvtzs=0 fcvtzu=1", "<w (W|W|X|X)d>, <(S|D|S|D)n>, #<(32|32|64|64)-shift>", "(0|0|1|1) 00111100 (0|1|0|1) 01100 op:1 (1 shift:5|1 shift:5|shift:6|shift:6) Rn Rd", FP_ARMV8);
    t.inst("scvtf=0 ucvtf=1", "<w Hd>, <(W|X)n>, #<(32|64)-shift>", "(0|1) 00111101100001 op:1 (1 shift:5|shift:6) Rn Rd", FULLFP16);
    t.inst("fcvtzs=0 fcvtzu=1", "<w (W|X)d>, <Hn>, #<(32|64)-shift>", "(0|1) 00111101101100 op:1 (1 shift:5|shift:6) Rn Rd", FULLFP16);

    // float2int
    t.inst(
        "fcvtns=0000 fcvtnu=0001 fcvtas=0010 fcvtau=0011 fcvtps=0100 fcvtpu=0101 fcvtms=1000 fcvtmu=1001 fcvtzs=1100 \
         fcvtzu=1101",
        "<w (W|W|X|X)d>, <(S|D|S|D)n>", "(0|0|1|1) 00111100 (0|1|0|1) 1 op[3:1] 0 op[0] 000000 Rn Rd", FP_ARMV8);
    t.inst("scvtf=0 ucvtf=1", "<w (S|S|D|D)d>, <(W|X|W|X)n>", "(0|1|0|1) 00111100 (0|0|1|1) 10001 op:1 000000 Rn Rd", FP_ARMV8);
    t.inst("fmov", "<w (S|W|D|X)d>, <(W|S|X|D)n>", "(0|0|1|1) 00111100 (0|0|1|1) 10011 (1|0|1|0) 000000 Rn Rd", FP_ARMV8);
    t.inst("fjcvtzs", "<w Wd>, <Dn>", "0001111001111110000000 Rn Rd", JSCONV).sets_flags();
    t.inst(
        "fcvtns=0000 fcvtnu=0001 fcvtas=0010 fcvtau=0011 fcvtps=0100 fcvtpu=0101 fcvtms=1000 fcvtmu=1001 fcvtzs=1100 \
         fcvtzu=1101",
        "<w (W|X)d>, <Hn>", "(0|1) 0011110111 op[3:1] 0 op[0] 000000 Rn Rd", FULLFP16);
    t.inst("scvtf=0 ucvtf=1", "<w Hd>, <(W|X)n>", "(0|1) 00111101110001 op:1 000000 Rn Rd", FULLFP16);
    t.inst("fmov", "<w (H|H|W|X)d>, <(W|X|H|H)n>", "(0|1|0|1) 00111101110011 (1|1|0|0) 000000 Rn Rd", FULLFP16);
    t.inst("fmov", "<w Xd>, <Vn>.d[1]", "1001111010101110000000 Rn Rd", FP_ARMV8);
    t.inst("fmov", "<rw Vd>.d[1], <Xn>", "1001111010101111000000 Rn Rd", FP_ARMV8);
    t.inst(
        "fcvtns=01010 fcvtnu=01011 fcvtps=10010 fcvtpu=10011 fcvtms=10100 fcvtmu=10101 fcvtzs=10110 fcvtzu=10111 \
         fcvtas=11010 fcvtau=11011",
        "<w (S|S|D|D)d>, <(H|D|H|S)n>", "(0|0|1|1) 0011110 (11|01|11|00) 1 op:5 000000 Rn Rd", NEON & FPRCVT);
    t.inst("scvtf=0 ucvtf=1", "<w (H|H|S|D)d>, <(S|D|D|S)n>", "(0|1|1|0) 0011110 (11|11|00|01) 11110 op:1 000000 Rn Rd", NEON & FPRCVT);

    // floatccmp
    t.inst("fccmp=0 fccmpe=1", "<(S|D)n>, <Tm>, #<imm>, <cond>", "000111100 (0|1) 1 Rm cond:4 01 Rn op:1 imm:4", FP_ARMV8).sets_flags();
    t.inst("fccmp=0 fccmpe=1", "<Hn>, <Hm>, #<imm>, <cond>", "00011110111 Rm cond:4 01 Rn op:1 imm:4", FULLFP16).sets_flags();

    // floatcmp
    t.inst("fcmp=0 fcmpe=1", "<(S|D)n>, <Tm>", "000111100 (0|1) 1 Rm 001000 Rn op:1 0000", FP_ARMV8).sets_flags();
    t.inst("fcmp=0 fcmpe=1", "<(S|D)n>, #0.0", "000111100 (0|1) 100000001000 Rn op:1 1000", FP_ARMV8).sets_flags();
    t.inst("fcmp=0 fcmpe=1", "<Hn>, <Hm>", "00011110111 Rm 001000 Rn op:1 0000", FULLFP16).sets_flags();
    t.inst("fcmp=0 fcmpe=1", "<Hn>, #0.0", "0001111011100000001000 Rn op:1 1000", FULLFP16).sets_flags();

    // floatdp1
    t.inst(
        "fmov=0000 fabs=0001 fneg=0010 fsqrt=0011 frintn=1000 frintp=1001 frintm=1010 frintz=1011 frinta=1100 \
         frintx=1110 frinti=1111",
        "<w (S|D)d>, <Tn>", "000111100 (0|1) 100 op:4 10000 Rn Rd", FP_ARMV8);
    t.inst("fcvt", "<w (H|H|S|S|D|D)d>, <(S|D|H|D|H|S)n>", "00011110 (00|01|11|01|11|00) 10001 (11|11|00|00|01|01) 10000 Rn Rd", FP_ARMV8);
    t.inst("frint32z=00 frint32x=01 frint64z=10 frint64x=11", "<w (S|D)d>, <Tn>", "000111100 (0|1) 10100 op:2 10000 Rn Rd", FPTOINT);
    t.inst("bfcvt", "<w Hd>, <Sn>", "0001111001100011010000 Rn Rd", BF16);
    t.inst(
        "fmov=0000 fabs=0001 fneg=0010 fsqrt=0011 frintn=1000 frintp=1001 frintm=1010 frintz=1011 frinta=1100 \
         frintx=1110 frinti=1111",
        "<w Hd>, <Hn>", "0001111011100 op:4 10000 Rn Rd", FULLFP16);

    // floatdp2
    t.inst(
        "fmul=0000 fdiv=0001 fadd=0010 fsub=0011 fmax=0100 fmin=0101 fmaxnm=0110 fminnm=0111 fnmul=1000",
        "<w (S|D)d>, <Tn>, <Tm>", "000111100 (0|1) 1 Rm op:4 10 Rn Rd", FP_ARMV8);
    t.inst(
        "fmul=0000 fdiv=0001 fadd=0010 fsub=0011 fmax=0100 fmin=0101 fmaxnm=0110 fminnm=0111 fnmul=1000",
        "<w Hd>, <Hn>, <Hm>", "00011110111 Rm op:4 10 Rn Rd", FULLFP16);

    // floatdp3
    t.inst("fmadd=00 fmsub=01 fnmadd=10 fnmsub=11", "<w (S|D)d>, <Tn>, <Tm>, <Ta>", "000111110 (0|1) op[1] Rm op[0] Ra Rn Rd", FP_ARMV8);
    t.inst("fmadd=00 fmsub=01 fnmadd=10 fnmsub=11", "<w Hd>, <Hn>, <Hm>, <Ha>", "0001111111 op[1] Rm op[0] Ra Rn Rd", FULLFP16);

    // floatimm
    t.inst("fmov", "<w (S|D)d>, #<fimm>", "000111100 (0|1) 1 fimm:8 10000000 Rd", FP_ARMV8);
    t.inst("fmov", "<w Hd>, #<fimm>", "00011110111 fimm:8 10000000 Rd", FULLFP16);

    // floatsel
    t.inst("fcsel", "<w (S|D)d>, <Tn>, <Tm>, <cond>", "000111100 (0|1) 1 Rm cond:4 11 Rn Rd", FP_ARMV8);
    t.inst("fcsel", "<w Hd>, <Hn>, <Hm>, <cond>", "00011110111 Rm cond:4 11 Rn Rd", FULLFP16);
}
