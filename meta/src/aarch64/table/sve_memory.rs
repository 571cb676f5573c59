//! SVE's loads, stores and prefetches. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // sve_mem_32b_fill
    t.inst("ldr", "<w Zt>, [<Xn|SP>(, #<simm>, mul vl)?]", "1000010110 simm[8:3] 010 simm[2:0] Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_32b_gld_sv_a
    t.inst("ld1sh=0 ld1h=1", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #1]", "100001001 (1|0) 1 Zm 0 op:1 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ldff1sh=0 ldff1h=1", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #1]", "100001001 (1|0) 1 Zm 0 op:1 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_32b_gld_sv_b
    t.inst("ld1w", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #2]", "100001010 (1|0) 1 Zm 010 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ldff1w", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #2]", "100001010 (1|0) 1 Zm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_32b_gld_vi
    t.inst("ld1sb=0 ld1b=1", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, #<imm>)?]", "10000100001 imm:5 1 op:1 0 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ld1sh=0 ld1h=1", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, #<imm>)?]", "10000100101 imm[5:1] 1 op:1 0 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ld1w", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, #<imm>)?]", "10000101001 imm[6:2] 110 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ldff1sb=0 ldff1b=1", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, #<imm>)?]", "10000100001 imm:5 1 op:1 1 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sh=0 ldff1h=1", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, #<imm>)?]", "10000100101 imm[5:1] 1 op:1 1 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1w", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, #<imm>)?]", "10000101001 imm[6:2] 111 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_32b_gld_vs
    t.inst("ld1sb=000 ld1b=001 ld1sh=010 ld1h=011 ld1w=101", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Zm>.s, (sxtw|uxtw)]", "1000010 op[2:1] (1|0) 0 Zm 0 op[0] 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ldff1sb=000 ldff1b=001 ldff1sh=010 ldff1h=011 ldff1w=101", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Zm>.s, (sxtw|uxtw)]", "1000010 op[2:1] (1|0) 0 Zm 0 op[0] 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_32b_gldnt_vs
    t.inst("ldnt1sb=000 ldnt1b=001 ldnt1sh=010 ldnt1h=011 ldnt1w=101", "{<w Zt>.s}, <Pg>/z, [<Zn>.s(, <Xm>)?]", "1000010 op[2:1] 00 Rm 10 op[0] Pg:3 Zn Zt", SVE2).loads(&[]);

    // sve_mem_32b_pfill
    t.inst("ldr", "<w Pt>, [<Xn|SP>(, #<simm>, mul vl)?]", "1000010110 simm[8:3] 000 simm[2:0] Rn 0 Pt:4", SVE | SME).loads(&[]);

    // sve_mem_32b_prfm_sv
    t.inst("prfb", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw)]", "100001000 (1|0) 1 Zm 000 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfh", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #1]", "100001000 (1|0) 1 Zm 001 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfw", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #2]", "100001000 (1|0) 1 Zm 010 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfd", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #3]", "100001000 (1|0) 1 Zm 011 Pg:3 Rn 0 sveprfop:4", SVE);

    // sve_mem_32b_prfm_vi
    t.inst("prfb", "<sveprfop>, <Pg>, [<Zn>.s(, #<imm>)?]", "10000100000 imm:5 111 Pg:3 Zn 0 sveprfop:4", SVE);
    t.inst("prfh", "<sveprfop>, <Pg>, [<Zn>.s(, #<imm>)?]", "10000100100 imm[5:1] 111 Pg:3 Zn 0 sveprfop:4", SVE);
    t.inst("prfw", "<sveprfop>, <Pg>, [<Zn>.s(, #<imm>)?]", "10000101000 imm[6:2] 111 Pg:3 Zn 0 sveprfop:4", SVE);
    t.inst("prfd", "<sveprfop>, <Pg>, [<Zn>.s(, #<imm>)?]", "10000101100 imm[7:3] 111 Pg:3 Zn 0 sveprfop:4", SVE);

    // sve_mem_ld_dup
    t.inst("ld1rb", "{<w Zt>.(b|h|s|d)}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010001 imm:6 1 (00|01|10|11) Pg:3 Rn Zt", SVE | SME).loads(&[1]);
    t.inst("ld1rsw", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010011 imm[7:2] 100 Pg:3 Rn Zt", SVE | SME).loads(&[4]);
    t.inst("ld1rh", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010011 imm[6:1] 1 (01|10|11) Pg:3 Rn Zt", SVE | SME).loads(&[2]);
    t.inst("ld1rsh", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010101 imm[6:1] 10 (1|0) Pg:3 Rn Zt", SVE | SME).loads(&[2]);
    t.inst("ld1rw", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010101 imm[7:2] 11 (0|1) Pg:3 Rn Zt", SVE | SME).loads(&[4]);
    t.inst("ld1rsb", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010111 imm:6 1 (10|01|00) Pg:3 Rn Zt", SVE | SME).loads(&[1]);
    t.inst("ld1rd", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<imm>)?]", "1000010111 imm[8:3] 111 Pg:3 Rn Zt", SVE | SME).loads(&[8]);

    // sve_mem_prfm_si
    t.inst("prfb=00 prfh=01 prfw=10 prfd=11", "<sveprfop>, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "1000010111 simm:6 0 op:2 Pg:3 Rn 0 sveprfop:4", SVE | SME);

    // sve_mem_prfm_ss
    t.inst("prfb", "<sveprfop>, <Pg>, [<Xn|SP>, <Xm nozr>]", "10000100000 Rm 110 Pg:3 Rn 0 sveprfop:4", SVE | SME);
    t.inst("prfh", "<sveprfop>, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #1]", "10000100100 Rm 110 Pg:3 Rn 0 sveprfop:4", SVE | SME);
    t.inst("prfw", "<sveprfop>, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "10000101000 Rm 110 Pg:3 Rn 0 sveprfop:4", SVE | SME);
    t.inst("prfd", "<sveprfop>, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "10000101100 Rm 110 Pg:3 Rn 0 sveprfop:4", SVE | SME);

    // sve_mem_64b_gld_sv
    t.inst("ld1sh=0 ld1h=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #1]", "110001001 (1|0) 1 Zm 0 op:1 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ld1sw=0 ld1w=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #2]", "110001010 (1|0) 1 Zm 0 op:1 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ld1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #3]", "110001011 (1|0) 1 Zm 010 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ldff1sh=0 ldff1h=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #1]", "110001001 (1|0) 1 Zm 0 op:1 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sw=0 ldff1w=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #2]", "110001010 (1|0) 1 Zm 0 op:1 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #3]", "110001011 (1|0) 1 Zm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_64b_gld_sv2
    t.inst("ld1sh=0 ld1h=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, lsl #1]", "11000100111 Zm 1 op:1 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ld1sw=0 ld1w=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, lsl #2]", "11000101011 Zm 1 op:1 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ld1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, lsl #3]", "11000101111 Zm 110 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst("ldff1sh=0 ldff1h=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, lsl #1]", "11000100111 Zm 1 op:1 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sw=0 ldff1w=1", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, lsl #2]", "11000101011 Zm 1 op:1 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, lsl #3]", "11000101111 Zm 111 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_64b_gld_vi
    t.inst("ld1sb=0 ld1b=1", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000100001 imm:5 1 op:1 0 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ld1sh=0 ld1h=1", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000100101 imm[5:1] 1 op:1 0 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ld1sw=0 ld1w=1", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000101001 imm[6:2] 1 op:1 0 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ld1d", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000101101 imm[7:3] 110 Pg:3 Zn Zt", SVE).loads(&[]);
    t.inst("ldff1sb=0 ldff1b=1", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000100001 imm:5 1 op:1 1 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sh=0 ldff1h=1", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000100101 imm[5:1] 1 op:1 1 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sw=0 ldff1w=1", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000101001 imm[6:2] 1 op:1 1 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1d", "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, #<imm>)?]", "11000101101 imm[7:3] 111 Pg:3 Zn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_64b_gld_vs
    t.inst("ld1sb=000 ld1b=001 ld1sh=010 ld1h=011 ld1sw=100 ld1w=101 ld1d=111", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw)]", "1100010 op[2:1] (1|0) 0 Zm 0 op[0] 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst(
        "ldff1sb=000 ldff1b=001 ldff1sh=010 ldff1h=011 ldff1sw=100 ldff1w=101 ldff1d=111",
        "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d, (sxtw|uxtw)]", "1100010 op[2:1] (1|0) 0 Zm 0 op[0] 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_64b_gld_vs2
    t.inst("ld1sb=000 ld1b=001 ld1sh=010 ld1h=011 ld1sw=100 ld1w=101 ld1d=111", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d]", "1100010 op[2:1] 10 Zm 1 op[0] 0 Pg:3 Rn Zt", SVE).loads(&[]);
    t.inst(
        "ldff1sb=000 ldff1b=001 ldff1sh=010 ldff1h=011 ldff1sw=100 ldff1w=101 ldff1d=111",
        "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Zm>.d]", "1100010 op[2:1] 10 Zm 1 op[0] 1 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_64b_gldnt_vs
    t.inst(
        "ldnt1sb=000 ldnt1b=001 ldnt1sh=010 ldnt1h=011 ldnt1sw=100 ldnt1w=101 ldnt1d=111",
        "{<w Zt>.d}, <Pg>/z, [<Zn>.d(, <Xm>)?]", "1100010 op[2:1] 00 Rm 1 op[0] 0 Pg:3 Zn Zt", SVE2).loads(&[]);

    // sve_mem_64b_prfm_sv
    t.inst("prfb", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw)]", "110001000 (1|0) 1 Zm 000 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfh", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #1]", "110001000 (1|0) 1 Zm 001 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfw", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #2]", "110001000 (1|0) 1 Zm 010 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfd", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #3]", "110001000 (1|0) 1 Zm 011 Pg:3 Rn 0 sveprfop:4", SVE);

    // sve_mem_64b_prfm_sv2
    t.inst("prfb", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d]", "11000100011 Zm 100 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfh", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, lsl #1]", "11000100011 Zm 101 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfw", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, lsl #2]", "11000100011 Zm 110 Pg:3 Rn 0 sveprfop:4", SVE);
    t.inst("prfd", "<sveprfop>, <Pg>, [<Xn|SP>, <Zm>.d, lsl #3]", "11000100011 Zm 111 Pg:3 Rn 0 sveprfop:4", SVE);

    // sve_mem_64b_prfm_vi
    t.inst("prfb", "<sveprfop>, <Pg>, [<Zn>.d(, #<imm>)?]", "11000100000 imm:5 111 Pg:3 Zn 0 sveprfop:4", SVE);
    t.inst("prfh", "<sveprfop>, <Pg>, [<Zn>.d(, #<imm>)?]", "11000100100 imm[5:1] 111 Pg:3 Zn 0 sveprfop:4", SVE);
    t.inst("prfw", "<sveprfop>, <Pg>, [<Zn>.d(, #<imm>)?]", "11000101000 imm[6:2] 111 Pg:3 Zn 0 sveprfop:4", SVE);
    t.inst("prfd", "<sveprfop>, <Pg>, [<Zn>.d(, #<imm>)?]", "11000101100 imm[7:3] 111 Pg:3 Zn 0 sveprfop:4", SVE);

    // sve_mem_cld_si
    t.inst("ld1b", "{<w Zt>.(b|h|s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001000 (00|01|10|11) 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1sw=000 ld1d=111", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "1010010 op[2] 1 op[1:0] 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1h", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001001 (01|10|11) 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1sh", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "1010010100 (1|0) 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1w", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "1010010101 (0|1) 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1sb", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001011 (10|01|00) 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_cld_ss
    t.inst("ld1b", "{<w Zt>.(b|h|s|d)}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "101001000 (00|01|10|11) Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1sw", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100100100 Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1h", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "101001001 (01|10|11) Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1sh", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "1010010100 (1|0) Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1w", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "1010010101 (0|1) Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1sb", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "101001011 (10|01|00) Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101111 Rm 010 Pg:3 Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_cldff_ss
    t.inst("ldff1b", "{<w Zt>.(b|h|s|d)}, <Pg>/z, [<Xn|SP>(, <Xm>)?]", "101001000 (00|01|10|11) Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sw", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #2)?]", "10100100100 Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1h", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #1)?]", "101001001 (01|10|11) Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sh", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #1)?]", "1010010100 (1|0) Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1w", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #2)?]", "1010010101 (0|1) Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1sb", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, <Xm>)?]", "101001011 (10|01|00) Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldff1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #3)?]", "10100101111 Rm 011 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_cldnf_si
    t.inst("ldnf1b", "{<w Zt>.(b|h|s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001000 (00|01|10|11) 1 simm:4 101 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldnf1sw=000 ldnf1d=111", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "1010010 op[2] 1 op[1:0] 1 simm:4 101 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldnf1h", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001001 (01|10|11) 1 simm:4 101 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldnf1sh", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "1010010100 (1|0) 1 simm:4 101 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldnf1w", "{<w Zt>.(s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "1010010101 (0|1) 1 simm:4 101 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);
    t.inst("ldnf1sb", "{<w Zt>.(h|s|d)}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001011 (10|01|00) 1 simm:4 101 Pg:3 Rn Zt", SVE).loads(&[]).ffr(Access::ReadWrite);

    // sve_mem_cldnt_si
    t.inst("ldnt1b", "{<w Zt>.b}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001000000 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ldnt1h", "{<w Zt>.h}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001001000 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ldnt1w", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001010000 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ldnt1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001011000 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_cldnt_ss
    t.inst("ldnt1b", "{<w Zt>.b}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "10100100000 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ldnt1h", "{<w Zt>.h}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "10100100100 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ldnt1w", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101000 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ldnt1d", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101100 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_eld_si
    t.inst("ld2b", "{<w Zt>.b x2}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001000010 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3b", "{<w Zt>.b x3}, <Pg>/z, [<Xn|SP>(, #<simm*3>, mul vl)?]", "101001000100 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4b", "{<w Zt>.b x4}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001000110 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld2h", "{<w Zt>.h x2}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001001010 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3h", "{<w Zt>.h x3}, <Pg>/z, [<Xn|SP>(, #<simm*3>, mul vl)?]", "101001001100 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4h", "{<w Zt>.h x4}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001001110 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld2w", "{<w Zt>.s x2}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001010010 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3w", "{<w Zt>.s x3}, <Pg>/z, [<Xn|SP>(, #<simm*3>, mul vl)?]", "101001010100 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4w", "{<w Zt>.s x4}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001010110 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld2d", "{<w Zt>.d x2}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001011010 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3d", "{<w Zt>.d x3}, <Pg>/z, [<Xn|SP>(, #<simm*3>, mul vl)?]", "101001011100 simm:4 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4d", "{<w Zt>.d x4}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001011110 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_eld_ss
    t.inst("ld2b", "{<w Zt>.b x2}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "10100100001 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3b", "{<w Zt>.b x3}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "10100100010 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4b", "{<w Zt>.b x4}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "10100100011 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld2h", "{<w Zt>.h x2}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "10100100101 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3h", "{<w Zt>.h x3}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "10100100110 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4h", "{<w Zt>.h x4}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "10100100111 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld2w", "{<w Zt>.s x2}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101001 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3w", "{<w Zt>.s x3}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101010 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4w", "{<w Zt>.s x4}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101011 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld2d", "{<w Zt>.d x2}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101101 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld3d", "{<w Zt>.d x3}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101110 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);
    t.inst("ld4d", "{<w Zt>.d x4}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101111 Rm 110 Pg:3 Rn Zt", SVE | SME).loads(&[]);

    // sve_mem_ldqr_si
    t.inst("ld1rqb", "{<w Zt>.b}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001000000 simm[7:4] 001 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1rob", "{<w Zt>.b}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001000010 simm[8:5] 001 Pg:3 Rn Zt", F64MM).loads(&[32]);
    t.inst("ld1rqh", "{<w Zt>.h}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001001000 simm[7:4] 001 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1roh", "{<w Zt>.h}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001001010 simm[8:5] 001 Pg:3 Rn Zt", F64MM).loads(&[32]);
    t.inst("ld1rqw", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001010000 simm[7:4] 001 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1row", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001010010 simm[8:5] 001 Pg:3 Rn Zt", F64MM).loads(&[32]);
    t.inst("ld1rqd", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001011000 simm[7:4] 001 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1rod", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>(, #<simm>)?]", "101001011010 simm[8:5] 001 Pg:3 Rn Zt", F64MM).loads(&[32]);

    // sve_mem_ldqr_ss
    t.inst("ld1rqb", "{<w Zt>.b}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "10100100000 Rm 000 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1rob", "{<w Zt>.b}, <Pg>/z, [<Xn|SP>, <Xm nozr>]", "10100100001 Rm 000 Pg:3 Rn Zt", F64MM).loads(&[32]);
    t.inst("ld1rqh", "{<w Zt>.h}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "10100100100 Rm 000 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1roh", "{<w Zt>.h}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #1]", "10100100101 Rm 000 Pg:3 Rn Zt", F64MM).loads(&[32]);
    t.inst("ld1rqw", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101000 Rm 000 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1row", "{<w Zt>.s}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101001 Rm 000 Pg:3 Rn Zt", F64MM).loads(&[32]);
    t.inst("ld1rqd", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101100 Rm 000 Pg:3 Rn Zt", SVE | SME).loads(&[16]);
    t.inst("ld1rod", "{<w Zt>.d}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101101 Rm 000 Pg:3 Rn Zt", F64MM).loads(&[32]);

    // sve_mem_cstnt_ss
    t.inst("stnt1b", "{<Zt>.b}, <Pg>, [<Xn|SP>, <Xm nozr>]", "11100100000 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("stnt1h", "{<Zt>.h}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #1]", "11100100100 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("stnt1w", "{<Zt>.s}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "11100101000 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("stnt1d", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "11100101100 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_est_ss
    t.inst("st2b", "{<Zt>.b x2}, <Pg>, [<Xn|SP>, <Xm nozr>]", "11100100001 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3b", "{<Zt>.b x3}, <Pg>, [<Xn|SP>, <Xm nozr>]", "11100100010 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4b", "{<Zt>.b x4}, <Pg>, [<Xn|SP>, <Xm nozr>]", "11100100011 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st2h", "{<Zt>.h x2}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #1]", "11100100101 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3h", "{<Zt>.h x3}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #1]", "11100100110 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4h", "{<Zt>.h x4}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #1]", "11100100111 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st2w", "{<Zt>.s x2}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "11100101001 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3w", "{<Zt>.s x3}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "11100101010 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4w", "{<Zt>.s x4}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "11100101011 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st2d", "{<Zt>.d x2}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "11100101101 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3d", "{<Zt>.d x3}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "11100101110 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4d", "{<Zt>.d x4}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "11100101111 Rm 011 Pg:3 Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_sstnt_32b_vs
    t.inst("stnt1b=00 stnt1h=01 stnt1w=10", "{<Zt>.s}, <Pg>, [<Zn>.s(, <Xm>)?]", "1110010 op:2 10 Rm 001 Pg:3 Zn Zt", SVE2).stores(&[]);

    // sve_mem_sstnt_64b_vs
    t.inst("stnt1b=00 stnt1h=01 stnt1w=10 stnt1d=11", "{<Zt>.d}, <Pg>, [<Zn>.d(, <Xm>)?]", "1110010 op:2 00 Rm 001 Pg:3 Zn Zt", SVE2).stores(&[]);

    // sve_mem_cst_ss
    t.inst("st1b", "{<Zt>.(b|h|s|d)}, <Pg>, [<Xn|SP>, <Xm nozr>]", "111001000 (00|01|10|11) Rm 010 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st1h", "{<Zt>.(h|s|d)}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #1]", "111001001 (01|10|11) Rm 010 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st1w", "{<Zt>.(s|d)}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "1110010101 (0|1) Rm 010 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st1d", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "11100101111 Rm 010 Pg:3 Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_pspill
    t.inst("str", "<Pt>, [<Xn|SP>(, #<simm>, mul vl)?]", "1110010110 simm[8:3] 000 simm[2:0] Rn 0 Pt:4", SVE | SME).stores(&[]);

    // sve_mem_spill
    t.inst("str", "<Zt>, [<Xn|SP>(, #<simm>, mul vl)?]", "1110010110 simm[8:3] 010 simm[2:0] Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_cst_si
    t.inst("st1b", "{<Zt>.(b|h|s|d)}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001000 (00|01|10|11) 0 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st1h", "{<Zt>.(h|s|d)}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001001 (01|10|11) 0 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st1w", "{<Zt>.(s|d)}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "1110010101 (0|1) 0 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st1d", "{<Zt>.d}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001011110 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_cstnt_si
    t.inst("stnt1b", "{<Zt>.b}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001000001 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("stnt1h", "{<Zt>.h}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001001001 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("stnt1w", "{<Zt>.s}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001010001 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("stnt1d", "{<Zt>.d}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001011001 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_est_si
    t.inst("st2b", "{<Zt>.b x2}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001000011 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3b", "{<Zt>.b x3}, <Pg>, [<Xn|SP>(, #<simm*3>, mul vl)?]", "111001000101 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4b", "{<Zt>.b x4}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001000111 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st2h", "{<Zt>.h x2}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001001011 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3h", "{<Zt>.h x3}, <Pg>, [<Xn|SP>(, #<simm*3>, mul vl)?]", "111001001101 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4h", "{<Zt>.h x4}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001001111 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st2w", "{<Zt>.s x2}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001010011 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3w", "{<Zt>.s x3}, <Pg>, [<Xn|SP>(, #<simm*3>, mul vl)?]", "111001010101 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4w", "{<Zt>.s x4}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001010111 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st2d", "{<Zt>.d x2}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001011011 simm[4:1] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st3d", "{<Zt>.d x3}, <Pg>, [<Xn|SP>(, #<simm*3>, mul vl)?]", "111001011101 simm:4 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);
    t.inst("st4d", "{<Zt>.d x4}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001011111 simm[5:2] 111 Pg:3 Rn Zt", SVE | SME).stores(&[]);

    // sve_mem_sst_sv_a
    t.inst("st1h", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #1]", "11100100101 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);
    t.inst("st1w", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #2]", "11100101001 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);
    t.inst("st1d", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw) #3]", "11100101101 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);

    // sve_mem_sst_sv_b
    t.inst("st1h", "{<Zt>.s}, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #1]", "11100100111 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);
    t.inst("st1w", "{<Zt>.s}, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw) #2]", "11100101011 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);

    // sve_mem_sst_vs_a
    t.inst("st1b=00 st1h=01 st1w=10 st1d=11", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, (sxtw|uxtw)]", "1110010 op:2 00 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);

    // sve_mem_sst_vs_b
    t.inst("st1b=00 st1h=01 st1w=10", "{<Zt>.s}, <Pg>, [<Xn|SP>, <Zm>.s, (sxtw|uxtw)]", "1110010 op:2 10 Zm 1 (1|0) 0 Pg:3 Rn Zt", SVE).stores(&[]);

    // sve_mem_sst_sv2
    t.inst("st1h", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, lsl #1]", "11100100101 Zm 101 Pg:3 Rn Zt", SVE).stores(&[]);
    t.inst("st1w", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, lsl #2]", "11100101001 Zm 101 Pg:3 Rn Zt", SVE).stores(&[]);
    t.inst("st1d", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d, lsl #3]", "11100101101 Zm 101 Pg:3 Rn Zt", SVE).stores(&[]);

    // sve_mem_sst_vi_a
    t.inst("st1b", "{<Zt>.d}, <Pg>, [<Zn>.d(, #<imm>)?]", "11100100010 imm:5 101 Pg:3 Zn Zt", SVE).stores(&[]);
    t.inst("st1h", "{<Zt>.d}, <Pg>, [<Zn>.d(, #<imm>)?]", "11100100110 imm[5:1] 101 Pg:3 Zn Zt", SVE).stores(&[]);
    t.inst("st1w", "{<Zt>.d}, <Pg>, [<Zn>.d(, #<imm>)?]", "11100101010 imm[6:2] 101 Pg:3 Zn Zt", SVE).stores(&[]);
    t.inst("st1d", "{<Zt>.d}, <Pg>, [<Zn>.d(, #<imm>)?]", "11100101110 imm[7:3] 101 Pg:3 Zn Zt", SVE).stores(&[]);

    // sve_mem_sst_vi_b
    t.inst("st1b", "{<Zt>.s}, <Pg>, [<Zn>.s(, #<imm>)?]", "11100100011 imm:5 101 Pg:3 Zn Zt", SVE).stores(&[]);
    t.inst("st1h", "{<Zt>.s}, <Pg>, [<Zn>.s(, #<imm>)?]", "11100100111 imm[5:1] 101 Pg:3 Zn Zt", SVE).stores(&[]);
    t.inst("st1w", "{<Zt>.s}, <Pg>, [<Zn>.s(, #<imm>)?]", "11100101011 imm[6:2] 101 Pg:3 Zn Zt", SVE).stores(&[]);

    // sve_mem_sst_vs2
    t.inst("st1b=00 st1h=01 st1w=10 st1d=11", "{<Zt>.d}, <Pg>, [<Xn|SP>, <Zm>.d]", "1110010 op:2 00 Zm 101 Pg:3 Rn Zt", SVE).stores(&[]);
}
