//! SVE2. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // sve_int_while_rr
    t.inst("whilege=00 whilegt=01 whilehs=10 whilehi=11", "<w Pd>.(b|b|h|h|s|s|d|d), <(W|X|W|X|W|X|W|X)n>, <Tm>", "00100101 (00|00|01|01|10|10|11|11) 1 Rm 000 (0|1|0|1|0|1|0|1) op[1] 0 Rn op[0] Pd:4", SVE2 | SME).sets_flags();

    // sve_int_whilenc
    t.inst("whilewr=0 whilerw=1", "<w Pd>.(b|h|s|d), <Xn>, <Xm>", "00100101 (00|01|10|11) 1 Rm 001100 Rn op:1 Pd:4", SVE2 | SME).sets_flags();

    // sve_fp_fcvt2
    t.inst("fcvtxnt", "<rw Zd>.s, <Pg>/m, <Zn>.d", "0110010000001010101 Pg:3 Zn Zd", SVE2 | SME);
    t.inst("fcvtnt", "<rw Zd>.(h|s), <Pg>/m, <Zn>.(s|d)", "011001001 (0|1) 0010 (0|1) 0101 Pg:3 Zn Zd", SVE2 | SME);
    t.inst("fcvtlt", "<rw Zd>.(s|d), <Pg>/m, <Zn>.(h|s)", "011001001 (0|1) 0010 (0|1) 1101 Pg:3 Zn Zd", SVE2 | SME);

    // sve_fp_fma_long
    t.inst("fmlalb=00 fmlalt=01 fmlslb=10 fmlslt=11", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100101 Zm 10 op[1] 00 op[0] Zn Zda", SVE2 | SME).prefixable();

    // sve_fp_fma_long_by_indexed_elem
    t.inst("fmlalb=00 fmlalt=01 fmlslb=10 fmlslt=11", "<rw Zda>.s, <Zn>.h, <Zm>.h[<index>]", "01100100101 index[2:1] Zm:3 01 op[1] 0 index[0] op[0] Zn Zda", SVE2 | SME).prefixable();

    // sve_fp_pairwise
    t.inst("faddp=000 fmaxnmp=100 fminnmp=101 fmaxp=110 fminp=111", "<rw Zdn>.(h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01100100 (01|10|11) 010 op:3 100 Pg:3 Zm Zdn", SVE2 | SME).prefixable_unpredicated();

    // sve_fp_2op_p_zd_b_0
    t.inst("fcvtx", "<rw Zd>.s, <Pg>/m, <Zn>.d", "0110010100001010101 Pg:3 Zn Zd", SVE2 | SME).prefixable();

    // sve_fp_2op_p_zd_d
    t.inst("flogb", "<rw Zd>.(h|s|d), <Pg>/m, <Zn>.T", "0110010100011 (01|10|11) 0101 Pg:3 Zn Zd", SVE2 | SME).prefixable();

    // sve_int_bin_pred_shift_0
    t.inst("sqshl=00 uqshl=01 sqshlu=11", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, #<imm>", "00000100 (00|00|01|1 imm[5]) 00 op[1] 11 op[0] 100 Pg:3 (01 imm:3|1 imm:4|imm:5|imm[4:0]) Zdn", SVE2 | SME).prefixable();
    t.inst("srshr=0 urshr=1", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, #<(8|16|32|64)-shift>", "00000100 (00|00|01|1 shift[5]) 00110 op:1 100 Pg:3 (01 shift:3|1 shift:4|shift:5|shift[4:0]) Zdn", SVE2 | SME).prefixable();

    // sve_int_mul_b
    t.inst("mul=00 smulh=10 umulh=11", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000100 (00|01|10|11) 1 Zm 0110 op:2 Zn Zd", SVE2 | SME);
    t.inst("pmul", "<w Zd>.b, <Zn>.b, <Zm>.b", "00000100001 Zm 011001 Zn Zd", SVE2 | SME);

    // sve_int_sqdmulh
    t.inst("sqdmulh=0 sqrdmulh=1", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000100 (00|01|10|11) 1 Zm 01110 op:1 Zn Zd", SVE2 | SME);

    // sve_int_rotate_imm
    t.inst("xar", "<rw Zdn>.(b|h|s|d), <Zdn>.T, <Zm>.T, #<(8|16|32|64)-shift>", "00000100 (00|00|01|1 shift[5]) 1 (01 shift:3|1 shift:4|shift:5|shift[4:0]) 001101 Zm Zdn", SVE2 | SME).prefixable();

    // sve_int_tern_log
    t.inst("eor3=000 bsl=001 bcax=010 bsl1n=011 bsl2n=101 nbsl=111", "<rw Zdn>.d, <Zdn>.d, <Zm>.d, <Zk>.d", "00000100 op[2:1] 1 Zm 00111 op[0] Zk Zdn", SVE2 | SME).prefixable();

    // sve_int_bin_cons_misc_0_c
    t.inst("fexpa", "<w Zd>.(h|s|d), <Zn>.T", "00000100 (01|10|11) 100000101110 Zn Zd", SVE | SSVE_FEXPA);

    // sve_intx_aba
    t.inst("saba=0 uaba=1", "<rw Zda>.(b|h|s|d), <Zn>.T, <Zm>.T", "01000101 (00|01|10|11) 0 Zm 11111 op:1 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_aba_long
    t.inst("sabalb=00 sabalt=01 uabalb=10 uabalt=11", "<rw Zda>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000101 (01|10|11) 0 Zm 1100 op:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_adc_long
    t.inst("adclb=00 adclt=01 sbclb=10 sbclt=11", "<rw Zda>.(s|d), <Zn>.T, <Zm>.T", "01000101 op[1] (0|1) 0 Zm 11010 op[0] Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_cadd
    t.inst("cadd=0 sqcadd=1", "<rw Zdn>.(b|h|s|d), <Zdn>.T, <Zm>.T, #<rot*180+90>", "01000101 (00|01|10|11) 00000 op:1 11011 rot:1 Zm Zdn", SVE2 | SME).prefixable();

    // sve_intx_shift_insert
    t.inst("sri", "<rw Zd>.(b|h|s|d), <Zn>.T, #<(8|16|32|64)-shift>", "01000101 (00|00|01|1 shift[5]) 0 (01 shift:3|1 shift:4|shift:5|shift[4:0]) 111100 Zn Zd", SVE2 | SME);
    t.inst("sli", "<rw Zd>.(b|h|s|d), <Zn>.T, #<imm>", "01000101 (00|00|01|1 imm[5]) 0 (01 imm:3|1 imm:4|imm:5|imm[4:0]) 111101 Zn Zd", SVE2 | SME);

    // sve_intx_sra
    t.inst("ssra=00 usra=01 srsra=10 ursra=11", "<rw Zda>.(b|h|s|d), <Zn>.T, #<(8|16|32|64)-shift>", "01000101 (00|00|01|1 shift[5]) 0 (01 shift:3|1 shift:4|shift:5|shift[4:0]) 1110 op:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_cdot_by_indexed_elem
    t.inst("cdot", "<rw Zda>.(s|d), <Zn>.(b|h), <Zm>.(b|h)[<index>], #<rot*90>", "010001001 (0|1) 1 (index:2 Zm:3|index:1 Zm:4) 0100 rot:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_cmla_by_indexed_elem
    t.inst("cmla", "<rw Zda>.(h|s), <Zn>.T, <Zm>.T[<index>], #<rot*90>", "010001001 (0|1) 1 (index:2 Zm:3|index:1 Zm:4) 0110 rot:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_mla_by_indexed_elem
    t.inst("mla=0 mls=1", "<rw Zda>.(h|s|d), <Zn>.T, <Zm>.T[<index>]", "01000100 (0 index[2]|10|11) 1 (index[1:0] Zm:3|index:2 Zm:3|index:1 Zm:4) 00001 op:1 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_mla_long_by_indexed_elem
    t.inst(
        "smlalb=000 smlalt=001 umlalb=010 umlalt=011 smlslb=100 smlslt=101 umlslb=110 umlslt=111",
        "<rw Zda>.(s|d), <Zn>.(h|s), <Zm>.(h|s)[<index>]", "010001001 (0|1) 1 (index[2:1] Zm:3|index[1] Zm:4) 10 op[2:1] (index[0]|index[0]) op[0] Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_mul_by_indexed_elem
    t.inst("mul", "<w Zd>.(h|s|d), <Zn>.T, <Zm>.T[<index>]", "01000100 (0 index[2]|10|11) 1 (index[1:0] Zm:3|index:2 Zm:3|index:1 Zm:4) 111110 Zn Zd", SVE2 | SME);

    // sve_intx_mul_long_by_indexed_elem
    t.inst("smullb=00 smullt=01 umullb=10 umullt=11", "<w Zd>.(s|d), <Zn>.(h|s), <Zm>.(h|s)[<index>]", "010001001 (0|1) 1 (index[2:1] Zm:3|index[1] Zm:4) 110 op[1] (index[0]|index[0]) op[0] Zn Zd", SVE2 | SME);

    // sve_intx_qdmla_long_by_indexed_elem
    t.inst("sqdmlalb=00 sqdmlalt=01 sqdmlslb=10 sqdmlslt=11", "<rw Zda>.(s|d), <Zn>.(h|s), <Zm>.(h|s)[<index>]", "010001001 (0|1) 1 (index[2:1] Zm:3|index[1] Zm:4) 001 op[1] (index[0]|index[0]) op[0] Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_qdmul_long_by_indexed_elem
    t.inst("sqdmullb=0 sqdmullt=1", "<w Zd>.(s|d), <Zn>.(h|s), <Zm>.(h|s)[<index>]", "010001001 (0|1) 1 (index[2:1] Zm:3|index[1] Zm:4) 1110 (index[0]|index[0]) op:1 Zn Zd", SVE2 | SME);

    // sve_intx_qdmulh_by_indexed_elem
    t.inst("sqdmulh=0 sqrdmulh=1", "<w Zd>.(h|s|d), <Zn>.T, <Zm>.T[<index>]", "01000100 (0 index[2]|10|11) 1 (index[1:0] Zm:3|index:2 Zm:3|index:1 Zm:4) 11110 op:1 Zn Zd", SVE2 | SME);

    // sve_intx_qrdcmla_by_indexed_elem
    t.inst("sqrdcmlah", "<rw Zda>.(h|s), <Zn>.T, <Zm>.T[<index>], #<rot*90>", "010001001 (0|1) 1 (index:2 Zm:3|index:1 Zm:4) 0111 rot:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_qrdmlah_by_indexed_elem
    t.inst("sqrdmlah=0 sqrdmlsh=1", "<rw Zda>.(h|s|d), <Zn>.T, <Zm>.T[<index>]", "01000100 (0 index[2]|10|11) 1 (index[1:0] Zm:3|index:2 Zm:3|index:1 Zm:4) 00010 op:1 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_cons_arith_long
    t.inst(
        "saddlb=0000 saddlt=0001 uaddlb=0010 uaddlt=0011 ssublb=0100 ssublt=0101 usublb=0110 usublt=0111 sabdlb=1100 \
         sabdlt=1101 uabdlb=1110 uabdlt=1111",
        "<w Zd>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000101 (01|10|11) 0 Zm 00 op:4 Zn Zd", SVE2 | SME);

    // sve_intx_cons_arith_wide
    t.inst(
        "saddwb=000 saddwt=001 uaddwb=010 uaddwt=011 ssubwb=100 ssubwt=101 usubwb=110 usubwt=111",
        "<w Zd>.(h|s|d), <Zn>.T, <Zm>.(b|h|s)", "01000101 (01|10|11) 0 Zm 010 op:3 Zn Zd", SVE2 | SME);

    // sve_intx_cons_mul_long
    t.inst("sqdmullb=000 sqdmullt=001 smullb=100 smullt=101 umullb=110 umullt=111", "<w Zd>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000101 (01|10|11) 0 Zm 011 op:3 Zn Zd", SVE2 | SME);
    t.inst("pmullb=0 pmullt=1", "<w Zd>.q, <Zn>.d, <Zm>.d", "01000101000 Zm 01101 op:1 Zn Zd", (SVE & SVE_AES) | SSVE_AES);
    t.inst("pmullb=0 pmullt=1", "<w Zd>.(h|d), <Zn>.(b|s), <Zm>.(b|s)", "01000101 (0|1) 10 Zm 01101 op:1 Zn Zd", SVE2 | SME);

    // sve_intx_clong
    t.inst("saddlbt=00 ssublbt=10 ssubltb=11", "<w Zd>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000101 (01|10|11) 0 Zm 1000 op:2 Zn Zd", SVE2 | SME);

    // sve_intx_eorx
    t.inst("eorbt=0 eortb=1", "<rw Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "01000101 (00|01|10|11) 0 Zm 10010 op:1 Zn Zd", SVE2 | SME).prefixable();

    // sve_intx_perm_bit
    t.inst("bext=00 bdep=01 bgrp=10", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "01000101 (00|01|10|11) 0 Zm 1011 op:2 Zn Zd", (SVE & SVE_BITPERM) | SSVE_BITPERM);

    // sve_intx_shift_long
    t.inst("sshllb=00 sshllt=01 ushllb=10 ushllt=11", "<w Zd>.(h|s|d), <Zn>.(b|h|s), #<imm>", "010001010 (0|0|1) 0 (01 imm:3|1 imm:4|imm:5) 1010 op:2 Zn Zd", SVE2 | SME);

    // sve_crypto_binary_const
    t.inst("sm4ekey", "<w Zd>.s, <Zn>.s, <Zm>.s", "01000101001 Zm 111100 Zn Zd", SVE_SM4);

    // sve_crypto_binary_dest
    t.inst("aese=0 aesd=1", "<rw Zdn>.b, <Zdn>.b, <Zm>.b", "010001010010001011100 op:1 Zm Zdn", (SVE & SVE_AES) | SSVE_AES);
    t.inst("sm4e", "<rw Zdn>.s, <Zdn>.s, <Zm>.s", "0100010100100011111000 Zm Zdn", SVE_SM4);

    // sve_crypto_unary
    t.inst("aesmc=0 aesimc=1", "<rw Zdn>.b, <Zdn>.b", "010001010010000011100 op:1 00000 Zdn", (SVE & SVE_AES) | SSVE_AES);

    // sve_intx_histcnt
    t.inst("histcnt", "<w Zd>.(s|d), <Pg>/z, <Zn>.T, <Zm>.T", "010001011 (0|1) 1 Zm 110 Pg:3 Zn Zd", SVE2);

    // sve_intx_histseg
    t.inst("histseg", "<w Zd>.b, <Zn>.b, <Zm>.b", "01000101001 Zm 101000 Zn Zd", SVE2);

    // sve_intx_cdot
    t.inst("cdot", "<rw Zda>.(s|d), <Zn>.(b|h), <Zm>.(b|h), #<rot*90>", "010001001 (0|1) 0 Zm 0001 rot:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_cmla
    t.inst("cmla=0 sqrdcmlah=1", "<rw Zda>.(b|h|s|d), <Zn>.T, <Zm>.T, #<rot*90>", "01000100 (00|01|10|11) 0 Zm 001 op:1 rot:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_mlal_long
    t.inst(
        "smlalb=000 smlalt=001 umlalb=010 umlalt=011 smlslb=100 smlslt=101 umlslb=110 umlslt=111",
        "<rw Zda>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000100 (01|10|11) 0 Zm 010 op:3 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_qdmlal_long
    t.inst("sqdmlalb=00 sqdmlalt=01 sqdmlslb=10 sqdmlslt=11", "<rw Zda>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000100 (01|10|11) 0 Zm 0110 op:2 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_qdmlalbt
    t.inst("sqdmlalbt=0 sqdmlslbt=1", "<rw Zda>.(h|s|d), <Zn>.(b|h|s), <Zm>.(b|h|s)", "01000100 (01|10|11) 0 Zm 00001 op:1 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_qrdmlah
    t.inst("sqrdmlah=0 sqrdmlsh=1", "<rw Zda>.(b|h|s|d), <Zn>.T, <Zm>.T", "01000100 (00|01|10|11) 0 Zm 01110 op:1 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_arith_narrow
    t.inst("addhnb=00 raddhnb=01 subhnb=10 rsubhnb=11", "<w Zd>.(b|h|s), <Zn>.(h|s|d), <Zm>.(h|s|d)", "01000101 (01|10|11) 1 Zm 011 op:2 0 Zn Zd", SVE2 | SME);
    t.inst("addhnt=00 raddhnt=01 subhnt=10 rsubhnt=11", "<rw Zd>.(b|h|s), <Zn>.(h|s|d), <Zm>.(h|s|d)", "01000101 (01|10|11) 1 Zm 011 op:2 1 Zn Zd", SVE2 | SME);

    // sve_intx_extract_narrow
    t.inst("sqxtnb=00 uqxtnb=01 sqxtunb=10", "<w Zd>.(b|h|s), <Zn>.(h|s|d)", "010001010 (0|0|1) 1 (01|10|00) 000010 op:2 0 Zn Zd", SVE2 | SME);
    t.inst("sqxtnt=00 uqxtnt=01 sqxtunt=10", "<rw Zd>.(b|h|s), <Zn>.(h|s|d)", "010001010 (0|0|1) 1 (01|10|00) 000010 op:2 1 Zn Zd", SVE2 | SME);

    // sve_intx_shift_narrow
    t.inst(
        "sqshrunb=000 sqrshrunb=001 shrnb=010 rshrnb=011 sqshrnb=100 sqrshrnb=101 uqshrnb=110 uqrshrnb=111",
        "<w Zd>.(b|h|s), <Zn>.(h|s|d), #<(8|16|32)-shift>", "010001010 (0|0|1) 1 (01 shift:3|1 shift:4|shift:5) 00 op:3 0 Zn Zd", SVE2 | SME);
    t.inst(
        "sqshrunt=000 sqrshrunt=001 shrnt=010 rshrnt=011 sqshrnt=100 sqrshrnt=101 uqshrnt=110 uqrshrnt=111",
        "<rw Zd>.(b|h|s), <Zn>.(h|s|d), #<(8|16|32)-shift>", "010001010 (0|0|1) 1 (01 shift:3|1 shift:4|shift:5) 00 op:3 1 Zn Zd", SVE2 | SME);

    // sve_intx_accumulate_long_pairs
    t.inst("sadalp=0 uadalp=1", "<rw Zda>.(h|s|d), <Pg>/m, <Zn>.(b|h|s)", "01000100 (01|10|11) 00010 op:1 101 Pg:3 Zn Zda", SVE2 | SME).prefixable();

    // sve_intx_arith_binary_pairs
    t.inst("addp=001 smaxp=100 umaxp=101 sminp=110 uminp=111", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01000100 (00|01|10|11) 010 op:3 101 Pg:3 Zm Zdn", SVE2 | SME).prefixable_unpredicated();

    // sve_intx_bin_pred_shift_sat_round
    t.inst(
        "srshl=0010 urshl=0011 srshlr=0110 urshlr=0111 sqshl=1000 uqshl=1001 sqrshl=1010 uqrshl=1011 sqshlr=1100 \
         uqshlr=1101 sqrshlr=1110 uqrshlr=1111",
        "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01000100 (00|01|10|11) 00 op:4 100 Pg:3 Zm Zdn", SVE2 | SME).prefixable();

    // sve_intx_pred_arith_binary
    t.inst(
        "shadd=000 uhadd=001 shsub=010 uhsub=011 srhadd=100 urhadd=101 shsubr=110 uhsubr=111",
        "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01000100 (00|01|10|11) 010 op:3 100 Pg:3 Zm Zdn", SVE2 | SME).prefixable();

    // sve_intx_pred_arith_binary_sat
    t.inst(
        "sqadd=000 uqadd=001 sqsub=010 uqsub=011 suqadd=100 usqadd=101 sqsubr=110 uqsubr=111",
        "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01000100 (00|01|10|11) 011 op:3 100 Pg:3 Zm Zdn", SVE2 | SME).prefixable();

    // sve_intx_pred_arith_unary
    t.inst("urecpe=0 ursqrte=1", "<rw Zd>.s, <Pg>/m, <Zn>.s", "010001001000000 op:1 101 Pg:3 Zn Zd", SVE2 | SME).prefixable();
    t.inst("sqabs=0 sqneg=1", "<rw Zd>.(b|h|s|d), <Pg>/m, <Zn>.T", "01000100 (00|01|10|11) 00100 op:1 101 Pg:3 Zn Zd", SVE2 | SME).prefixable();

    // sve_intx_match
    t.inst("match=0 nmatch=1", "<w Pd>.(b|h), <Pg>/z, <Zn>.T, <Zm>.T", "010001010 (0|1) 1 Zm 100 Pg:3 Zn op:1 Pd:4", SVE2).sets_flags();

    // sve_intx_perm_extract_i
    t.inst("ext", "<w Zd>.b, {<Zn>.b x2}, #<imm>", "00000101011 imm[7:3] 000 imm[2:0] Zn Zd", SVE2 | SME);

    // sve_intx_perm_splice
    t.inst("splice", "<w Zd>.(b|h|s|d), <Pv>, {<Zn>.T x2}", "00000101 (00|01|10|11) 101101100 Pv:3 Zn Zd", SVE2 | SME);

    // sve_int_perm_tbl_3src
    t.inst("tbl", "<w Zd>.(b|h|s|d), {<Zn>.T x2}, <Zm>.T", "00000101 (00|01|10|11) 1 Zm 001010 Zn Zd", SVE2 | SME);
    t.inst("tbx", "<rw Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000101 (00|01|10|11) 1 Zm 001011 Zn Zd", SVE2 | SME);
}
