//! SME2's operations on lists of vectors.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // Destructive, with a single vector
    t.inst("add", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 1010 N 011000 Zdn[4:N] 0", SME2);
    t.inst("fmax=00 fmin=01 fmaxnm=10 fminnm=11", "{<rw Zdn>.(h|s|d) xN}, {<Zdn>.T xN}, <Zm>.T", "11000001 (01|10|11) 10 Zm:4 1010 N 00100 op[1] Zdn[4:N] op[0]", SME2);
    t.inst("bfmax=00 bfmin=01 bfmaxnm=10 bfminnm=11", "{<rw Zdn>.h xN}, {<Zdn>.h xN}, <Zm>.h", "110000010010 Zm:4 1010 N 00100 op[1] Zdn[4:N] op[0]", SVE_B16B16 & SME2);
    t.inst("fscale", "{<rw Zdn>.(h|s|d) xN}, {<Zdn>.T xN}, <Zm>.T", "11000001 (01|10|11) 10 Zm:4 1010 N 001100 Zdn[4:N] 0", FP8 & SME2);
    t.inst("bfscale", "{<rw Zdn>.h xN}, {<Zdn>.h xN}, <Zm>.h", "110000010010 Zm:4 1010 N 001100 Zdn[4:N] 0", SVE_BFSCALE & SME2);
    t.inst("smax=00 umax=01 smin=10 umin=11", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 1010 N 00000 op[1] Zdn[4:N] op[0]", SME2);
    t.inst("srshl=0 urshl=1", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 1010 N 010001 Zdn[4:N] op:1", SME2);
    t.inst("sqdmulh", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 1010 N 100000 Zdn[4:N] 0", SME2);

    // Destructive, with multiple vectors
    t.inst("fmax=00 fmin=01 fmaxnm=10 fminnm=11", "{<rw Zdn>.(h|s|d) xN}, {<Zdn>.T xN}, {<Zm>.T xN}", "11000001 (01|10|11) 1 Zm[4:N] 01011 N 00100 op[1] Zdn[4:N] op[0]", SME2);
    t.inst("bfmax=00 bfmin=01 bfmaxnm=10 bfminnm=11", "{<rw Zdn>.h xN}, {<Zdn>.h xN}, {<Zm>.h xN}", "11000001001 Zm[4:N] 01011 N 00100 op[1] Zdn[4:N] op[0]", SVE_B16B16 & SME2);
    t.inst("famax=0 famin=1", "{<rw Zdn>.(h|s|d) xN}, {<Zdn>.T xN}, {<Zm>.T xN}", "11000001 (01|10|11) 1 Zm[4:N] 01011 N 001010 Zdn[4:N] op:1", FAMINMAX & SME2);
    t.inst("fscale", "{<rw Zdn>.(h|s|d) xN}, {<Zdn>.T xN}, {<Zm>.T xN}", "11000001 (01|10|11) 1 Zm[4:N] 01011 N 001100 Zdn[4:N] 0", FP8 & SME2);
    t.inst("bfscale", "{<rw Zdn>.h xN}, {<Zdn>.h xN}, {<Zm>.h xN}", "11000001001 Zm[4:N] 01011 N 001100 Zdn[4:N] 0", SVE_BFSCALE & SME2);
    t.inst("smax=00 umax=01 smin=10 umin=11", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, {<Zm>.T xN}", "11000001 (00|01|10|11) 1 Zm[4:N] 01011 N 00000 op[1] Zdn[4:N] op[0]", SME2);
    t.inst("srshl=0 urshl=1", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, {<Zm>.T xN}", "11000001 (00|01|10|11) 1 Zm[4:N] 01011 N 010001 Zdn[4:N] op:1", SME2);
    t.inst("sqdmulh", "{<rw Zdn>.(b|h|s|d) xN}, {<Zdn>.T xN}, {<Zm>.T xN}", "11000001 (00|01|10|11) 1 Zm[4:N] 01011 N 100000 Zdn[4:N] 0", SME2);

    // Multiplication
    t.inst("fmul", "{<w Zd>.(h|s|d) xN}, {<Zn>.T xN}, {<Zm>.T xN}", "11000001 (01|10|11) 1 Zm[4:N] N 111001 Zn[4:N] 0 Zd[4:N] 0", SME2P2);
    t.inst("bfmul", "{<w Zd>.h xN}, {<Zn>.h xN}, {<Zm>.h xN}", "11000001001 Zm[4:N] N 111001 Zn[4:N] 0 Zd[4:N] 0", SVE_BFSCALE & SME2);
    t.inst("fmul", "{<w Zd>.(h|s|d) xN}, {<Zn>.T xN}, <Zm>.T", "11000001 (01|10|11) 1 Zm:4 N 111010 Zn[4:N] 0 Zd[4:N] 0", SME2P2);
    t.inst("bfmul", "{<w Zd>.h xN}, {<Zn>.h xN}, <Zm>.h", "11000001001 Zm:4 N 111010 Zn[4:N] 0 Zd[4:N] 0", SVE_BFSCALE & SME2);

    // Selection and clamping
    t.inst("sel", "{<w Zd>.(b|h|s|d) xN}, <PNv+8>, {<Zn>.T xN}, {<Zm>.T xN}", "11000001 (00|01|10|11) 1 Zm[4:N] N 100 PNv:3 Zn[4:N] 0 Zd[4:N] 0", SME2);
    t.inst("sclamp=0 uclamp=1", "{<rw Zd>.(b|h|s|d) xN}, <Zn>.T, <Zm>.T", "11000001 (00|01|10|11) 1 Zm 1100 N 1 Zn Zd[4:N] op:1", SME2);
    t.inst("fclamp", "{<rw Zd>.(h|s|d) xN}, <Zn>.T, <Zm>.T", "11000001 (01|10|11) 1 Zm 1100 N 0 Zn Zd[4:N] 0", SME2);
    t.inst("bfclamp", "{<rw Zd>.h xN}, <Zn>.h, <Zm>.h", "11000001001 Zm 1100 N 0 Zn Zd[4:N] 0", SVE_B16B16 & SME2);

    // Permutation
    t.inst("zip=0 uzp=1", "{<w Zd>.q x2}, <Zn>.q, <Zm>.q", "11000001001 Zm 110101 Zn Zd[4:1] op:1", SME2);
    t.inst("zip=0 uzp=1", "{<w Zd>.(b|h|s|d) x2}, <Zn>.T, <Zm>.T", "11000001 (00|01|10|11) 1 Zm 110100 Zn Zd[4:1] op:1", SME2);
    t.inst("zip=0 uzp=1", "{<w Zd>.q x4}, {<Zn>.q x4}", "1100000100110111111000 Zn[4:2] 00 Zd[4:2] op:1 0", SME2);
    t.inst("zip=0 uzp=1", "{<w Zd>.(b|h|s|d) x4}, {<Zn>.T x4}", "11000001 (00|01|10|11) 110110111000 Zn[4:2] 00 Zd[4:2] op:1 0", SME2);

    // Conversion and rounding
    t.inst("fcvtzs=0 fcvtzu=1", "{<w Zd>.s xN}, {<Zn>.s xN}", "11000001001 N 0001111000 Zn[4:N] op:1 Zd[4:N] 0", SME2);
    t.inst("frintn=000 frintp=001 frintm=010 frinta=100", "{<w Zd>.s xN}, {<Zn>.s xN}", "11000001101 N 1 op:3 111000 Zn[4:N] 0 Zd[4:N] 0", SME2);
    t.inst("scvtf=0 ucvtf=1", "{<w Zd>.s xN}, {<Zn>.s xN}", "11000001001 N 0010111000 Zn[4:N] op:1 Zd[4:N] 0", SME2);

    // Narrowing
    t.inst("sqrshr=00 uqrshr=01 sqrshru=10", "<w Zd>.h, {<Zn>.s x2}, #<16-shift>", "11000001111 op[1] shift:4 110101 Zn[4:1] op[0] Zd", SME2);
    t.inst("sqrshr=000 uqrshr=001 sqrshru=010 sqrshrn=100 uqrshrn=101 sqrshrun=110", "<w Zd>.(b|h), {<Zn>.(s|d) x4}, #<(32|64)-shift>", "11000001 (01|1 shift[5]) 1 (shift:5|shift[4:0]) 11011 op[2] Zn[4:2] op[1:0] Zd", SME2);
    t.inst("fcvt=0 bfcvt=1", "<w Zd>.b, {<Zn>.h x2}", "110000010 op:1 100100111000 Zn[4:1] 0 Zd", FP8 & SME2);
    t.inst("fcvt=00 fcvtn=01 bfcvt=10 bfcvtn=11", "<w Zd>.h, {<Zn>.s x2}", "110000010 op[1] 100000111000 Zn[4:1] op[0] Zd", SME2);
    t.inst("sqcvt=00 uqcvt=01 sqcvtu=10", "<w Zd>.h, {<Zn>.s x2}", "110000010 op[1] 100011111000 Zn[4:1] op[0] Zd", SME2);
    t.inst("fcvt=0 fcvtn=1", "<w Zd>.b, {<Zn>.s x4}", "1100000100110100111000 Zn[4:2] 0 op:1 Zd", FP8 & SME2);
    t.inst("sqcvt=000 uqcvt=001 sqcvtn=010 uqcvtn=011 sqcvtu=100 sqcvtun=110", "<w Zd>.(b|h), {<Zn>.(s|d) x4}", "11000001 (0|1) op[2] 110011111000 Zn[4:2] op[1:0] Zd", SME2);

    // Widening
    t.inst("f1cvt=000 f1cvtl=001 bf1cvt=010 bf1cvtl=011 f2cvt=100 f2cvtl=101 bf2cvt=110 bf2cvtl=111", "{<w Zd>.h x2}, <Zn>.b", "11000001 op[2:1] 100110111000 Zn Zd[4:1] op[0]", FP8 & SME2);
    t.inst("fcvt=0 fcvtl=1", "{<w Zd>.s x2}, <Zn>.h", "1100000110100000111000 Zn Zd[4:1] op:1", SME_F16F16);
    t.inst("sunpk=0 uunpk=1", "{<w Zd>.(h|s|d) x2}, <Zn>.(b|h|s)", "11000001 (01|10|11) 100101111000 Zn Zd[4:1] op:1", SME2);
    t.inst("sunpk=0 uunpk=1", "{<w Zd>.(h|s|d) x4}, {<Zn>.(b|h|s) x2}", "11000001 (01|10|11) 110101111000 Zn[4:1] 0 Zd[4:2] 0 op:1", SME2);
}
