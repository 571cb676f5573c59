//! SVE2.1 and later, with the BF16 and FP8 extensions of SVE. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // sve_abal
    t.inst("sabal=0 uabal=1", "<rw Zda>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000100 (01|10|11) 0 Zm 1101 op:1 1 Zn Zda", SVE2P3 | SME2P3).prefixable();

    // sve_fp8_fma_long
    t.inst("fmlalb=0 fmlalt=1", "<rw Zda>.h, <Zn>.b, <Zm>.b", "01100100101 Zm 100 op:1 10 Zn Zda", (SVE2 & FP8FMA) | SSVE_FP8FMA).prefixable();

    // sve_fp8_fma_long_long
    t.inst("fmlallbb=00 fmlallbt=01 fmlalltb=10 fmlalltt=11", "<rw Zda>.s, <Zn>.b, <Zm>.b", "01100100001 Zm 10 op:2 10 Zn Zda", (SVE2 & FP8FMA) | SSVE_FP8FMA).prefixable();

    // sve_fp8_fma_long_by_indexed_elem
    t.inst("fmlalb=0 fmlalt=1", "<rw Zda>.h, <Zn>.b, <Zm>.b[<index>]", "01100100 op:1 01 index[3:2] Zm:3 0101 index[1:0] Zn Zda", (SVE2 & FP8FMA) | SSVE_FP8FMA).prefixable();

    // sve_fp8_fma_long_long_by_indexed_elem
    t.inst("fmlallbb=00 fmlallbt=01 fmlalltb=10 fmlalltt=11", "<rw Zda>.s, <Zn>.b, <Zm>.b[<index>]", "01100100 op:2 1 index[3:2] Zm:3 1100 index[1:0] Zn Zda", (SVE2 & FP8FMA) | SSVE_FP8FMA).prefixable();

    // sve_fp8_fmmla
    t.inst("fmmla", "<rw Zda>.s, <Zn>.b, <Zm>.b", "01100100001 Zm 111000 Zn Zda", SVE2 & F8F32MM).prefixable();
    t.inst("fmmla", "<rw Zda>.h, <Zn>.b, <Zm>.b", "01100100011 Zm 111000 Zn Zda", SVE2 & F8F16MM).prefixable();

    // sve_fp_clamp
    t.inst("fclamp", "<rw Zd>.(h|s|d), <Zn>.T, <Zm>.T", "01100100 (01|10|11) 1 Zm 001001 Zn Zd", SVE2P1 | SME2).prefixable();
    t.inst("bfclamp", "<rw Zd>.h, <Zn>.h, <Zm>.h", "01100100001 Zm 001001 Zn Zd", (SVE & SVE_B16B16) | (SVE_B16B16 & SME2)).prefixable();

    // sve_fp_fast_redq
    t.inst("faddqv=000 fmaxnmqv=100 fminnmqv=101 fmaxqv=110 fminqv=111", "<w Vd>.(8h|4s|2d), <Pg>, <Zn>.(h|s|d)", "01100100 (01|10|11) 010 op:3 101 Pg:3 Zn Rd", SVE2P1 | SME2P1);

    // sve_fp_fcvt2z
    t.inst("fcvtxnt", "<rw Zd>.s, <Pg>/z, <Zn>.d", "0110010000000010101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("fcvtnt", "<rw Zd>.(h|s), <Pg>/z, <Zn>.(s|d)", "011001001 (0|1) 0000 (0|1) 0101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("fcvtlt", "<w Zd>.(s|d), <Pg>/z, <Zn>.(h|s)", "011001001 (0|1) 0000 (0|1) 1101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("bfcvtnt", "<rw Zd>.h, <Pg>/z, <Zn>.s", "0110010010000010101 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_fp_3op_p_zds_a
    t.inst("bfmla=0 bfmls=1", "<rw Zda>.h, <Pg>/m, <Zn>.h, <Zm>.h", "01100101001 Zm 00 op:1 Pg:3 Zn Zda", (SVE & SVE_B16B16) | (SVE_B16B16 & SME2)).prefixable();

    // sve_fp_fma_by_indexed_elem
    t.inst("bfmla=0 bfmls=1", "<rw Zda>.h, <Zn>.h, <Zm>.h[<index>]", "011001000 index[2] 1 index[1:0] Zm:3 00001 op:1 Zn Zda", (SVE & SVE_B16B16) | (SVE_B16B16 & SME2)).prefixable();

    // sve_fp_fdot
    t.inst("fdot", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100001 Zm 100000 Zn Zda", SVE2P1 | SME2).prefixable();
    t.inst("fdot", "<rw Zda>.h, <Zn>.b, <Zm>.b", "01100100001 Zm 100001 Zn Zda", (SVE2 & FP8DOT2) | SSVE_FP8DOT2).prefixable();
    t.inst("fdot", "<rw Zda>.s, <Zn>.b, <Zm>.b", "01100100011 Zm 100001 Zn Zda", (SVE2 & FP8DOT4) | SSVE_FP8DOT4).prefixable();

    // sve_fp_fma_long
    t.inst("bfmlslb=0 bfmlslt=1", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100111 Zm 10100 op:1 Zn Zda", SVE2P1 | SME2).prefixable();

    // sve_fp_fdot_by_indexed_elem
    t.inst("fdot", "<rw Zda>.s, <Zn>.h, <Zm>.h[<index>]", "01100100001 index:2 Zm:3 010000 Zn Zda", SVE2P1 | SME2).prefixable();
    t.inst("fdot", "<rw Zda>.h, <Zn>.b, <Zm>.b[<index>]", "01100100001 index[2:1] Zm:3 0100 index[0] 1 Zn Zda", (SVE2 & FP8DOT2) | SSVE_FP8DOT2).prefixable();
    t.inst("fdot", "<rw Zda>.s, <Zn>.b, <Zm>.b[<index>]", "01100100011 index:2 Zm:3 010001 Zn Zda", (SVE2 & FP8DOT4) | SSVE_FP8DOT4).prefixable();

    // sve_fp_fma_long_by_indexed_elem
    t.inst("bfmlslb=0 bfmlslt=1", "<rw Zda>.s, <Zn>.h, <Zm>.h[<index>]", "01100100111 index[2:1] Zm:3 0110 index[0] op:1 Zn Zda", SVE2P1 | SME2).prefixable();

    // sve_fp_fmmla
    t.inst("fmmla", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100001 Zm 111001 Zn Zda", SVE_F16F32MM).prefixable();
    t.inst("bfmmla", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100011 Zm 111001 Zn Zda", SVE & BF16).prefixable();

    // sve_fp_fmmla_nw
    t.inst("fmmla", "<rw Zda>.h, <Zn>.h, <Zm>.h", "01100100101 Zm 111000 Zn Zda", SVE2P2 & F16MM).prefixable();
    t.inst("bfmmla", "<rw Zda>.h, <Zn>.h, <Zm>.h", "01100100111 Zm 111000 Zn Zda", SVE_B16MM).prefixable();

    // sve_fp_fmul_by_indexed_elem
    t.inst("bfmul", "<w Zd>.h, <Zn>.h, <Zm>.h[<index>]", "011001000 index[2] 1 index[1:0] Zm:3 001010 Zn Zd", (SVE & SVE_B16B16) | (SVE_B16B16 & SME2));

    // sve_fp_2op_p_zds
    t.inst(
        "bfadd=000 bfsub=001 bfmul=010 bfmaxnm=100 bfminnm=101 bfmax=110 bfmin=111",
        "<rw Zdn>.h, <Pg>/m, <Zdn>.h, <Zm>.h", "0110010100000 op:3 100 Pg:3 Zm Zdn", (SVE & SVE_B16B16) | (SVE_B16B16 & SME2)).prefixable();
    t.inst("bfscale", "<rw Zdn>.h, <Pg>/m, <Zdn>.h, <Zm>.h", "0110010100001001100 Pg:3 Zm Zdn", SVE_BFSCALE).prefixable();
    t.inst("famax=0 famin=1", "<rw Zdn>.(h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01100101 (01|10|11) 00111 op:1 100 Pg:3 Zm Zdn", (SVE2 & FAMINMAX) | (FAMINMAX & SME2)).prefixable();

    // sve_fp_2op_p_zd_c
    t.inst("frint32z=00 frint32x=01 frint64z=10 frint64x=11", "<rw Zd>.(s|d), <Pg>/m, <Zn>.T", "0110010100010 op[1] (0|1) op[0] 101 Pg:3 Zn Zd", SVE2P2 | SME2P2).prefixable();

    // sve_fp8_fcvt_narrow
    t.inst("fcvtn=0 bfcvtn=1", "<w Zd>.b, {<Zn>.h x2}", "01100101000010100011 op:1 0 Zn[4:1] 0 Zd", (SVE2 & FP8) | (FP8 & SME2));
    t.inst("fcvtnb", "<w Zd>.b, {<Zn>.s x2}", "0110010100001010001101 Zn[4:1] 0 Zd", (SVE2 & FP8) | (FP8 & SME2));
    t.inst("fcvtnt", "<rw Zd>.b, {<Zn>.s x2}", "0110010100001010001111 Zn[4:1] 0 Zd", (SVE2 & FP8) | (FP8 & SME2)).prefixable();

    // sve_fp8_fcvt_wide
    t.inst(
        "f1cvt=000 f2cvt=001 bf1cvt=010 bf2cvt=011 f1cvtlt=100 f2cvtlt=101 bf1cvtlt=110 bf2cvtlt=111",
        "<w Zd>.h, <Zn>.b", "011001010000100 op[2] 0011 op[1:0] Zn Zd", (SVE2 & FP8) | (FP8 & SME2));

    // sve_fp_fcvtzu_narrow
    t.inst("fcvtzsn=0 fcvtzun=1", "<w Zd>.(b|h|s), {<Zn>.(h|s|d) x2}", "01100101 (01|10|11) 00110100110 op:1 Zn[4:1] 0 Zd", SVE2P3 | SME2P3);

    // sve_fp_ucvtf_wide
    t.inst("scvtf=00 ucvtf=01 scvtflt=10 ucvtflt=11", "<w Zd>.(h|s|d), <Zn>.(b|h|s)", "01100101 (01|10|11) 0011000011 op:2 Zn Zd", SVE2P3 | SME2P3);

    // sve_fp_3op_u_zd
    t.inst("bfadd=00 bfsub=01 bfmul=10", "<w Zd>.h, <Zn>.h, <Zm>.h", "01100101000 Zm 0000 op:2 Zn Zd", (SVE & SVE_B16B16) | (SVE_B16B16 & SME2));

    // sve_fp_z2op_p_zd_a
    t.inst(
        "frintn=000 frintp=001 frintm=010 frintz=011 frinta=100 frintx=110 frinti=111",
        "<w Zd>.(h|s|d), <Pg>/z, <Zn>.T", "01100100 (01|10|11) 01100 op[2] 1 op[1:0] Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_fp_z2op_p_zd_b_0
    t.inst("fcvtx", "<w Zd>.s, <Pg>/z, <Zn>.d", "0110010000011010110 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("fcvt", "<w Zd>.(h|h|s|s|d|d), <Pg>/z, <Zn>.(s|d|h|d|h|s)", "011001001 (0|1|0|1|1|1) 0110101 (00|00|01|10|01|11) Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("bfcvt", "<w Zd>.h, <Pg>/z, <Zn>.s", "0110010010011010110 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_fp_z2op_p_zd_b_1
    t.inst("frecpx=0 fsqrt=1", "<w Zd>.(h|s|d), <Pg>/z, <Zn>.T", "01100100 (01|10|11) 01101110 op:1 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_fp_z2op_p_zd_c
    t.inst("frint32z=00 frint32x=01 frint64z=10 frint64x=11", "<w Zd>.(s|d), <Pg>/z, <Zn>.T", "011001000001110 op[1] 1 (0|1) op[0] Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("scvtf=0 ucvtf=1", "<w Zd>.(h|h|h|s|s|d|d), <Pg>/z, <Zn>.(h|s|d|s|d|s|d)", "01100100 (01|01|01|10|11|11|11) 01110 (0|1|1|1|1|0|1) 1 (1|0|1|0|0|0|1) op:1 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_fp_z2op_p_zd_d
    t.inst("flogb", "<w Zd>.(h|s|d), <Pg>/z, <Zn>.T", "01100100000111101 (01|10|11) Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("fcvtzs=0 fcvtzu=1", "<w Zd>.(h|s|s|s|d|d|d), <Pg>/z, <Zn>.(h|h|s|d|h|s|d)", "01100100 (01|01|10|11|01|11|11) 01111 (0|1|1|0|1|1|1) 1 (1|0|0|0|1|0|1) op:1 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_int_bin_pred_arit_0
    t.inst("addpt=0 subpt=1", "<rw Zdn>.d, <Pg>/m, <Zdn>.d, <Zm>.d", "000001001100010 op:1 000 Pg:3 Zm Zdn", SVE & CPA).prefixable();

    // sve_int_reduce_0q
    t.inst("addqv", "<w Vd>.(16b|8h|4s|2d), <Pg>, <Zn>.(b|h|s|d)", "00000100 (00|01|10|11) 000101001 Pg:3 Zn Rd", SVE2P1 | SME2P1);

    // sve_int_reduce_1q
    t.inst("smaxqv=00 umaxqv=01 sminqv=10 uminqv=11", "<w Vd>.(16b|8h|4s|2d), <Pg>, <Zn>.(b|h|s|d)", "00000100 (00|01|10|11) 0011 op:2 001 Pg:3 Zn Rd", SVE2P1 | SME2P1);

    // sve_int_reduce_2q
    t.inst("orqv=00 eorqv=01 andqv=10", "<w Vd>.(16b|8h|4s|2d), <Pg>, <Zn>.(b|h|s|d)", "00000100 (00|01|10|11) 0111 op:2 001 Pg:3 Zn Rd", SVE2P1 | SME2P1);

    // sve_int_un_pred_arit_0
    t.inst("abs=0 neg=1", "<w Zd>.(b|h|s|d), <Pg>/z, <Zn>.T", "00000100 (00|01|10|11) 00011 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("sxtw=0 uxtw=1", "<w Zd>.d, <Pg>/z, <Zn>.d", "000001001100010 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("sxth=0 uxth=1", "<w Zd>.(s|d), <Pg>/z, <Zn>.T", "000001001 (0|1) 00001 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("sxtb=0 uxtb=1", "<w Zd>.(h|s|d), <Pg>/z, <Zn>.T", "00000100 (01|10|11) 00000 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_int_un_pred_arit_1
    t.inst("cls=000 clz=001 cnt=010 cnot=011 not=110", "<w Zd>.(b|h|s|d), <Pg>/z, <Zn>.T", "00000100 (00|01|10|11) 001 op:3 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("fabs=0 fneg=1", "<w Zd>.(h|s|d), <Pg>/z, <Zn>.T", "00000100 (01|10|11) 00110 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_int_bin_cons_arit_0
    t.inst("addpt=0 subpt=1", "<w Zd>.d, <Zn>.d, <Zm>.d", "00000100111 Zm 00001 op:1 Zn Zd", SVE & CPA);

    // sve_int_addqp
    t.inst("addqp", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000100 (00|01|10|11) 1 Zm 011110 Zn Zd", SVE2P3 | SME2P3);

    // sve_int_addsubp
    t.inst("addsubp", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000100 (00|01|10|11) 1 Zm 011111 Zn Zd", SVE2P3 | SME2P3);

    // sve_intx_dot_by_indexed_elem
    t.inst("sdot=0 udot=1", "<rw Zda>.h, <Zn>.b, <Zm>.b[<index>]", "010001000 index[2] 1 index[1:0] Zm:3 00000 op:1 Zn Zda", SVE2P3 | SME2P3).prefixable();

    // sve_intx_clamp
    t.inst("sclamp=0 uclamp=1", "<rw Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "01000100 (00|01|10|11) 0 Zm 11000 op:1 Zn Zd", SVE2P1 | SME).prefixable();

    // sve_crypto_binary_const
    t.inst("rax1", "<w Zd>.d, <Zn>.d, <Zm>.d", "01000101001 Zm 111101 Zn Zd", (SVE & SVE_SHA3) | (SVE_SHA3 & SME2P1));

    // sve_crypto_binary_multi2
    t.inst("aese=00 aesd=01 aesemc=10 aesdimc=11", "{<rw Zdn>.b x2}, {<Zdn>.b x2}, <Zm>.q[<index>]", "01000101001 index:2 01 op[1] 11101 op[0] Zm Zdn[4:1] 0", (SVE & SVE_AES2) | (SVE_AES2 & SSVE_AES));

    // sve_crypto_binary_multi4
    t.inst("aese=00 aesd=01 aesemc=10 aesdimc=11", "{<rw Zdn>.b x4}, {<Zdn>.b x4}, <Zm>.q[<index>]", "01000101001 index:2 11 op[1] 11101 op[0] Zm Zdn[4:2] 00", (SVE & SVE_AES2) | (SVE_AES2 & SSVE_AES));

    // sve_crypto_pmlal_multi
    t.inst("pmlal", "{<rw Zda>.q x2}, <Zn>.d, <Zm>.d", "01000101001 Zm 111111 Zn Zda[4:1] 0", (SVE & SVE_AES2) | (SVE_AES2 & SSVE_AES));

    // sve_crypto_pmull_multi
    t.inst("pmull", "{<w Zd>.q x2}, <Zn>.d, <Zm>.d", "01000101001 Zm 111110 Zn Zd[4:1] 0", (SVE & SVE_AES2) | (SVE_AES2 & SSVE_AES));

    // sve_intx_dot2
    t.inst("sdot=0 udot=1", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01000100000 Zm 11001 op:1 Zn Zda", SVE2P1 | SME2).prefixable();

    // sve_intx_dot2_by_indexed_elem
    t.inst("sdot=0 udot=1", "<rw Zda>.s, <Zn>.h, <Zm>.h[<index>]", "01000100100 index:2 Zm:3 11001 op:1 Zn Zda", SVE2P1 | SME2).prefixable();

    // sve_intx_lut2_16
    t.inst("luti2", "<w Zd>.h, {<Zn>.h}, <Zm>[<index>]", "01000101 index[2:1] 1 Zm 101 index[0] 10 Zn Zd", (SVE2 & LUT) | (LUT & SME2));

    // sve_intx_lut2_8
    t.inst("luti2", "<w Zd>.b, {<Zn>.b}, <Zm>[<index>]", "01000101 index:2 1 Zm 101100 Zn Zd", (SVE2 & LUT) | (LUT & SME2));

    // sve_intx_lut4_16
    t.inst("luti4", "<w Zd>.h, {<Zn>.h x2}, <Zm>[<index>]", "01000101 index:2 1 Zm 101101 Zn Zd", (SVE2 & LUT) | (LUT & SME2));
    t.inst("luti4", "<w Zd>.h, {<Zn>.h}, <Zm>[<index>]", "01000101 index:2 1 Zm 101111 Zn Zd", (SVE2 & LUT) | (LUT & SME2));

    // sve_intx_lut4_8
    t.inst("luti4", "<w Zd>.b, {<Zn>.b}, <Zm>[<index>]", "01000101 index:1 11 Zm 101001 Zn Zd", (SVE2 & LUT) | (LUT & SME2));

    // sve_intx_lut6_16
    t.inst("luti6", "<w Zd>.h, {<Zn>.h x2}, <Zm>[<index>]", "01000101 index:1 11 Zm 101011 Zn Zd", SVE2P3 | SME2P3);

    // sve_intx_lut6_8
    t.inst("luti6", "<w Zd>.b, {<Zn>.b x2}, <Zm>", "01000101001 Zm 101011 Zn Zd", SVE2P3);

    // sve_intx_dot
    t.inst("sdot=0 udot=1", "<rw Zda>.h, <Zn>.b, <Zm>.b", "01000100010 Zm 00000 op:1 Zn Zda", SVE2P3 | SME2P3).prefixable();

    // sve_intx_multi_extract_narrow
    t.inst("sqcvtn=00 uqcvtn=01 sqcvtun=10", "<w Zd>.h, {<Zn>.s x2}", "0100010100110001010 op:2 0 Zn[4:1] 0 Zd", SVE2P1 | SME2);

    // sve_intx_multi_shift_narrow
    t.inst("sqrshrun=00 sqrshrn=10 uqrshrn=11", "<w Zd>.h, {<Zn>.s x2}, #<16-shift>", "010001011011 shift:4 00 op:2 10 Zn[4:1] 0 Zd", SVE2P1 | SME2);
    t.inst("sqrshrun=00 sqrshrn=10 uqrshrn=11", "<w Zd>.b, {<Zn>.h x2}, #<8-shift>", "0100010110101 shift:3 00 op:2 10 Zn[4:1] 0 Zd", SVE2P3 | SME2P3);
    t.inst("sqshrn=00 uqshrn=01 sqshrun=10", "<w Zd>.(b|h), {<Zn>.(h|s) x2}, #<(8|16)-shift>", "01000101101 (01 shift:3|1 shift:4) 00 op:2 00 Zn[4:1] 0 Zd", SVE2P3 | SME2P3);

    // sve_intx_arith_binary_pairs
    t.inst("subp", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01000100 (00|01|10|11) 010000101 Pg:3 Zm Zdn", SVE2P3 | SME2P3).prefixable_unpredicated();

    // sve_intx_pred_arith_unary
    t.inst("urecpe=0 ursqrte=1", "<w Zd>.s, <Pg>/z, <Zn>.s", "010001001000001 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("sqabs=0 sqneg=1", "<w Zd>.(b|h|s|d), <Pg>/z, <Zn>.T", "01000100 (00|01|10|11) 00101 op:1 101 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_mem_64b_gldq_vs
    t.inst("ld1q", "{<w Zt>.q}, <Pg>/z, [<Zn>.d(, <Xm>)?]", "11000100000 Rm 101 Pg:3 Zn Zt", SVE2P1).loads(&[]);

    // sve_mem_cld_si_q
    t.inst("ld1w=0 ld1d=1", "{<w Zt>.q}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "10100101 op:1 001 simm:4 001 Pg:3 Rn Zt", SVE2P1).loads(&[]);

    // sve_mem_cld_ss_q
    t.inst("ld1w", "{<w Zt>.q}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #2]", "10100101000 Rm 100 Pg:3 Rn Zt", SVE2P1).loads(&[]);
    t.inst("ld1d", "{<w Zt>.q}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #3]", "10100101100 Rm 100 Pg:3 Rn Zt", SVE2P1).loads(&[]);

    // sve_mem_eldq_si
    t.inst("ld2q", "{<w Zt>.q x2}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001001001 simm[4:1] 111 Pg:3 Rn Zt", SVE2P1 | SME2P1).loads(&[]);
    t.inst("ld3q", "{<w Zt>.q x3}, <Pg>/z, [<Xn|SP>(, #<simm*3>, mul vl)?]", "101001010001 simm:4 111 Pg:3 Rn Zt", SVE2P1 | SME2P1).loads(&[]);
    t.inst("ld4q", "{<w Zt>.q x4}, <Pg>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101001011001 simm[5:2] 111 Pg:3 Rn Zt", SVE2P1 | SME2P1).loads(&[]);

    // sve_mem_eldq_ss
    t.inst("ld2q", "{<w Zt>.q x2}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #4]", "10100100101 Rm 100 Pg:3 Rn Zt", SVE2P1 | SME2P1).loads(&[]);
    t.inst("ld3q", "{<w Zt>.q x3}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #4]", "10100101001 Rm 100 Pg:3 Rn Zt", SVE2P1 | SME2P1).loads(&[]);
    t.inst("ld4q", "{<w Zt>.q x4}, <Pg>/z, [<Xn|SP>, <Xm nozr>, lsl #4]", "10100101101 Rm 100 Pg:3 Rn Zt", SVE2P1 | SME2P1).loads(&[]);

    // sve_mem_sstq_64b_vs
    t.inst("st1q", "{<Zt>.q}, <Pg>, [<Zn>.d(, <Xm>)?]", "11100100001 Rm 001 Pg:3 Zn Zt", SVE2P1).stores(&[]);

    // sve_mem_cst_ss
    t.inst("st1w", "{<Zt>.q}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #2]", "11100101000 Rm 010 Pg:3 Rn Zt", SVE2P1).stores(&[]);
    t.inst("st1d", "{<Zt>.q}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #3]", "11100101110 Rm 010 Pg:3 Rn Zt", SVE2P1).stores(&[]);

    // sve_mem_estq_si
    t.inst("st2q", "{<Zt>.q x2}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001000100 simm[4:1] 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).stores(&[]);
    t.inst("st3q", "{<Zt>.q x3}, <Pg>, [<Xn|SP>(, #<simm*3>, mul vl)?]", "111001001000 simm:4 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).stores(&[]);
    t.inst("st4q", "{<Zt>.q x4}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "111001001100 simm[5:2] 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).stores(&[]);

    // sve_mem_estq_ss
    t.inst("st2q", "{<Zt>.q x2}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #4]", "11100100011 Rm 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).stores(&[]);
    t.inst("st3q", "{<Zt>.q x3}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #4]", "11100100101 Rm 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).stores(&[]);
    t.inst("st4q", "{<Zt>.q x4}, <Pg>, [<Xn|SP>, <Xm nozr>, lsl #4]", "11100100111 Rm 000 Pg:3 Rn Zt", SVE2P1 | SME2P1).stores(&[]);

    // sve_mem_cst_si
    t.inst("st1w=00 st1d=11", "{<Zt>.q}, <Pg>, [<Xn|SP>(, #<simm>, mul vl)?]", "11100101 op:2 00 simm:4 111 Pg:3 Rn Zt", SVE2P1).stores(&[]);

    // sve_int_perm_compact
    t.inst("compact", "<w Zd>.(b|h), <Pg>, <Zn>.T", "000001010 (0|1) 100001100 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("compact", "<w Zd>.(s|d), <Pg>, <Zn>.T", "000001011 (0|1) 100001100 Pg:3 Zn Zd", SVE | SME2P2);

    // sve_int_perm_expand
    t.inst("expand", "<w Zd>.(b|h|s|d), <Pg>, <Zn>.T", "00000101 (00|01|10|11) 110001100 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_int_perm_rev
    t.inst("revb", "<w Zd>.(h|s|d), <Pg>/z, <Zn>.T", "00000101 (01|10|11) 100100101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("revh", "<w Zd>.(s|d), <Pg>/z, <Zn>.T", "000001011 (0|1) 100101101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("revw", "<w Zd>.d, <Pg>/z, <Zn>.d", "0000010111100110101 Pg:3 Zn Zd", SVE2P2 | SME2P2);
    t.inst("rbit", "<w Zd>.(b|h|s|d), <Pg>/z, <Zn>.T", "00000101 (00|01|10|11) 100111101 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_int_perm_revd
    t.inst("revd", "<rw Zd>.q, <Pg>/m, <Zn>.q", "0000010100101110100 Pg:3 Zn Zd", SVE2P1 | SME);
    t.inst("revd", "<w Zd>.q, <Pg>/z, <Zn>.q", "0000010100101110101 Pg:3 Zn Zd", SVE2P2 | SME2P2);

    // sve_int_perm_dupq_i
    t.inst("dupq", "<w Zd>.(b|h|s|d), <Zn>.T[<index>]", "00000101001 (index:4 1|index:3 10|index:2 100|index:1 1000) 001001 Zn Zd", SVE2P1 | SME2P1);

    // sve_int_perm_extq
    t.inst("extq", "<rw Zdn>.b, <Zdn>.b, <Zm>.b, #<imm>", "000001010110 imm:4 001001 Zm Zdn", SVE2P1 | SME2P1).prefixable();

    // sve_int_perm_binquads
    t.inst("zipq1=00 zipq2=01 uzpq1=10 uzpq2=11", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "01000100 (00|01|10|11) 0 Zm 1110 op:2 Zn Zd", SVE2P1 | SME2P1);
    t.inst("tblq", "<w Zd>.(b|h|s|d), {<Zn>.T}, <Zm>.T", "01000100 (00|01|10|11) 0 Zm 111110 Zn Zd", SVE2P1 | SME2P1);

    // sve_int_perm_tbxquads
    t.inst("tbxq", "<rw Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000101 (00|01|10|11) 1 Zm 001101 Zn Zd", SVE2P1 | SME2P1);

    // sve_int_mov_p2v
    t.inst("pmov", "<w Zd>, <Pn>.b", "00000101001010110011100 Pn:4 Zd", SVE2P1 | SME2P1);
    t.inst("pmov", "<rw Zd>[<index>], <Pn>.(h|s|d)", "00000101 (00|01|1 index[2]) 101 (1 index:1|index:2|index[1:0]) 10011100 Pn:4 Zd", SVE2P1 | SME2P1);

    // sve_int_mov_v2p
    t.inst("pmov", "<w Pd>.b, <Zn>", "0000010100101010001110 Zn 0 Pd:4", SVE2P1 | SME2P1);
    t.inst("pmov", "<w Pd>.(h|s|d), <Zn>[<index>]", "00000101 (00|01|1 index[2]) 101 (1 index:1|index:2|index[1:0]) 0001110 Zn 0 Pd:4", SVE2P1 | SME2P1);

    // sve_int_pcount_pn
    t.inst("cntp", "<w Xd>, <PNn>.(b|h|s|d), vlx2", "00100101 (00|01|10|11) 1000001000001 PNn:4 Rd", SVE2P1 | SME2);
    t.inst("cntp", "<w Xd>, <PNn>.(b|h|s|d), vlx4", "00100101 (00|01|10|11) 1000001000011 PNn:4 Rd", SVE2P1 | SME2);

    // sve_int_pcount_pred
    t.inst("firstp=01 lastp=10", "<w Xd>, <Pg>, <Pn>.(b|h|s|d)", "00100101 (00|01|10|11) 1000 op:2 10 Pg:4 0 Pn:4 Rd", SVE2P2 | SME2P2);

    // sve_int_pred_dup
    t.inst("psel", "<w Pd>, <Pn>, <Pm>.(b|h|s|d)[<Wv+12>, <offset>]", "00100101 (offset[3:2]|offset[2:1]|offset:2|offset:1 1) 1 (offset[1:0] 1|offset[0] 10|100|000) Rv:2 01 Pn:4 0 Pm:4 0 Pd:4", SVE2P1 | SME);

    // sve_ptr_muladd_unpred
    t.inst("mlapt", "<rw Zda>.d, <Zn>.d, <Zm>.d", "01000100110 Zm 110100 Zn Zda", SVE & CPA).prefixable();
    t.inst("madpt", "<rw Zdn>.d, <Zm>.d, <Za>.d", "01000100110 Zm 110110 Za Zdn", SVE & CPA).prefixable();

    // sve_int_ctr_to_mask
    t.inst("pext", "<w Pd>.(b|h|s|d), <PNn+8>[<index>]", "00100101 (00|01|10|11) 100000011100 index:2 PNn:3 1 Pd:4", SVE2P1 | SME2);
    t.inst("pext", "{<w Pd>.(b|h|s|d) x2}, <PNn+8>[<index>]", "00100101 (00|01|10|11) 1000000111010 index:1 PNn:3 1 Pd:4", SVE2P1 | SME2);

    // sve_int_pn_ptrue
    t.inst("ptrue", "<w PNd+8>.(b|h|s|d)", "00100101 (00|01|10|11) 1000000111100000010 PNd:3", SVE2P1 | SME2);

    // sve_int_while_rr_pair
    t.inst(
        "whilege=000 whilegt=001 whilelt=010 whilele=011 whilehs=100 whilehi=101 whilelo=110 whilels=111",
        "{<w Pd>.(b|h|s|d) x2}, <Xn>, <Xm>", "00100101 (00|01|10|11) 1 Rm 0101 op[2:1] Rn 1 Pd[3:1] op[0]", SVE2P1 | SME2).sets_flags();

    // sve_int_while_rr_pn
    t.inst(
        "whilege=000 whilegt=001 whilelt=010 whilele=011 whilehs=100 whilehi=101 whilelo=110 whilels=111",
        "<w PNd+8>.(b|h|s|d), <Xn>, <Xm>, vlx2", "00100101 (00|01|10|11) 1 Rm 0100 op[2:1] Rn 1 op[0] PNd:3", SVE2P1 | SME2).sets_flags();
    t.inst(
        "whilege=000 whilegt=001 whilelt=010 whilele=011 whilehs=100 whilehi=101 whilelo=110 whilels=111",
        "<w PNd+8>.(b|h|s|d), <Xn>, <Xm>, vlx4", "00100101 (00|01|10|11) 1 Rm 0110 op[2:1] Rn 1 op[0] PNd:3", SVE2P1 | SME2).sets_flags();
}
