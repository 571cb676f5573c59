//! SVE. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // sve_int_arith_svl
    t.inst("addsvl=0 addspl=1", "<w Xd|SP>, <Xn|SP>, #<simm>", "000001000 op:1 1 Rn 01011 simm:6 Rd", SME);

    // sve_int_arith_vl
    t.inst("addvl=0 addpl=1", "<w Xd|SP>, <Xn|SP>, #<simm>", "000001000 op:1 1 Rn 01010 simm:6 Rd", SVE | SME);

    // sve_int_read_svl_a
    t.inst("rdsvl", "<w Xd>, #<simm>", "000001001011111101011 simm:6 Rd", SME);

    // sve_int_read_vl_a
    t.inst("rdvl", "<w Xd>, #<simm>", "000001001011111101010 simm:6 Rd", SVE | SME);

    // sve_int_cterm
    t.inst("ctermeq=0 ctermne=1", "<(W|X)n>, <Tm>", "001001011 (0|1) 1 Rm 001000 Rn op:1 0000", SVE | SME).flags("c", "nv");

    // sve_int_while_rr
    t.inst("whilelt=00 whilele=01 whilelo=10 whilels=11", "<w Pd>.(b|b|h|h|s|s|d|d), <(W|X|W|X|W|X|W|X)n>, <Tm>", "00100101 (00|00|01|01|10|10|11|11) 1 Rm 000 (0|1|0|1|0|1|0|1) op[1] 1 Rn op[0] Pd:4", SVE | SME).sets_flags();

    // sve_int_scmp_vi
    t.inst("cmpge=000 cmpgt=001 cmplt=010 cmple=011 cmpeq=100 cmpne=101", "<w Pd>.(b|h|s|d), <Pg>/z, <Zn>.T, #<simm>", "00100101 (00|01|10|11) 0 simm:5 op[2] 0 op[1] Pg:3 Zn op[0] Pd:4", SVE | SME).sets_flags();

    // sve_int_ucmp_vi
    t.inst("cmphs=00 cmphi=01 cmplo=10 cmpls=11", "<w Pd>.(b|h|s|d), <Pg>/z, <Zn>.T, #<imm>", "00100100 (00|01|10|11) 1 imm:7 op[1] Pg:3 Zn op[0] Pd:4", SVE | SME).sets_flags();

    // sve_int_cmp_0
    t.inst("cmphs=00 cmphi=01 cmpge=10 cmpgt=11", "<w Pd>.(b|h|s|d), <Pg>/z, <Zn>.T, <Zm>.T", "00100100 (00|01|10|11) 0 Zm op[1] 00 Pg:3 Zn op[0] Pd:4", SVE | SME).sets_flags();
    t.inst("cmpeq=0 cmpne=1", "<w Pd>.(b|b|h|h|s|s|d), <Pg>/z, <Zn>.T, <Zm>.(b|d|h|d|s|d|d)", "00100100 (00|00|01|01|10|10|11) 0 Zm (1|0|1|0|1|0|1) 01 Pg:3 Zn op:1 Pd:4", SVE | SME).sets_flags();

    // sve_int_cmp_1
    t.inst(
        "cmpge=000 cmpgt=001 cmplt=010 cmple=011 cmphs=100 cmphi=101 cmplo=110 cmpls=111",
        "<w Pd>.(b|h|s), <Pg>/z, <Zn>.T, <Zm>.d", "00100100 (00|01|10) 0 Zm op[2] 1 op[1] Pg:3 Zn op[0] Pd:4", SVE | SME).sets_flags();

    // sve_int_count
    t.inst("cntb=00 cnth=01 cntw=10 cntd=11", "<w Xd>(, <pattern>(, mul #<imm+1>)?)?", "00000100 op:2 10 imm:4 111000 pattern:5 Rd", SVE | SME);

    // sve_int_countvlv0
    t.inst("sqinch=00 uqinch=01 sqdech=10 uqdech=11", "<rw Zdn>.h(, <pattern>(, mul #<imm+1>)?)?", "000001000110 imm:4 1100 op:2 pattern:5 Zdn", SVE | SME).prefixable();
    t.inst("sqincw=00 uqincw=01 sqdecw=10 uqdecw=11", "<rw Zdn>.s(, <pattern>(, mul #<imm+1>)?)?", "000001001010 imm:4 1100 op:2 pattern:5 Zdn", SVE | SME).prefixable();
    t.inst("sqincd=00 uqincd=01 sqdecd=10 uqdecd=11", "<rw Zdn>.d(, <pattern>(, mul #<imm+1>)?)?", "000001001110 imm:4 1100 op:2 pattern:5 Zdn", SVE | SME).prefixable();

    // sve_int_countvlv1
    t.inst("inch=0 dech=1", "<rw Zdn>.h(, <pattern>(, mul #<imm+1>)?)?", "000001000111 imm:4 11000 op:1 pattern:5 Zdn", SVE | SME).prefixable();
    t.inst("incw=0 decw=1", "<rw Zdn>.s(, <pattern>(, mul #<imm+1>)?)?", "000001001011 imm:4 11000 op:1 pattern:5 Zdn", SVE | SME).prefixable();
    t.inst("incd=0 decd=1", "<rw Zdn>.d(, <pattern>(, mul #<imm+1>)?)?", "000001001111 imm:4 11000 op:1 pattern:5 Zdn", SVE | SME).prefixable();

    // sve_int_pred_pattern_a
    t.inst(
        "incb=000 decb=001 inch=010 dech=011 incw=100 decw=101 incd=110 decd=111",
        "<rw Xdn>(, <pattern>(, mul #<imm+1>)?)?", "00000100 op[2:1] 11 imm:4 11100 op[0] pattern:5 Rdn", SVE | SME);

    // sve_int_pred_pattern_b
    t.inst(
        "sqincb=000 sqdecb=001 sqinch=010 sqdech=011 sqincw=100 sqdecw=101 sqincd=110 sqdecd=111",
        "<rw Xdn>, <Wdn>(, <pattern>(, mul #<imm+1>)?)?", "00000100 op[2:1] 10 imm:4 1111 op[0] 0 pattern:5 Rdn", SVE | SME);
    t.inst(
        "uqincb=000 uqdecb=001 uqinch=010 uqdech=011 uqincw=100 uqdecw=101 uqincd=110 uqdecd=111",
        "<rw (W|X)dn>(, <pattern>(, mul #<imm+1>)?)?", "00000100 op[2:1] 1 (0|1) imm:4 1111 op[0] 1 pattern:5 Rdn", SVE | SME);
    t.inst(
        "sqincb=000 sqdecb=001 sqinch=010 sqdech=011 sqincw=100 sqdecw=101 sqincd=110 sqdecd=111",
        "<rw Xdn>(, <pattern>(, mul #<imm+1>)?)?", "00000100 op[2:1] 11 imm:4 1111 op[0] 0 pattern:5 Rdn", SVE | SME);

    // sve_fp_3op_p_pd
    t.inst("fcmge=000 fcmgt=001 fcmeq=010 fcmne=011 fcmuo=100 facge=101 facgt=111", "<w Pd>.(h|s|d), <Pg>/z, <Zn>.T, <Zm>.T", "01100101 (01|10|11) 0 Zm op[2] 1 op[1] Pg:3 Zn op[0] Pd:4", SVE | SME);

    // sve_fp_2op_p_pd
    t.inst("fcmge=000 fcmgt=001 fcmlt=010 fcmle=011 fcmeq=100 fcmne=110", "<w Pd>.(h|s|d), <Pg>/z, <Zn>.T, #0.0", "01100101 (01|10|11) 0100 op[2:1] 001 Pg:3 Zn op[0] Pd:4", SVE | SME);

    // sve_fp_fast_red
    t.inst("faddv=000 fmaxnmv=100 fminnmv=101 fmaxv=110 fminv=111", "<w (H|S|D)d>, <Pg>, <Zn>.(h|s|d)", "01100101 (01|10|11) 000 op:3 001 Pg:3 Zn Rd", SVE | SME);

    // sve_fp_fcadd
    t.inst("fcadd", "<rw Zdn>.(h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T, #<rot*180+90>", "01100100 (01|10|11) 00000 rot:1 100 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_fp_fcmla
    t.inst("fcmla", "<rw Zda>.(h|s|d), <Pg>/m, <Zn>.T, <Zm>.T, #<rot*90>", "01100100 (01|10|11) 0 Zm 0 rot:2 Pg:3 Zn Zda", SVE | SME).prefixable();

    // sve_fp_fcmla_by_indexed_elem
    t.inst("fcmla", "<rw Zda>.(h|s), <Zn>.T, <Zm>.T[<index>], #<rot*90>", "011001001 (0|1) 1 (index:2 Zm:3|index:1 Zm:4) 0001 rot:2 Zn Zda", SVE | SME).prefixable();

    // sve_fp_fcvt2
    t.inst("bfcvtnt", "<rw Zd>.h, <Pg>/m, <Zn>.s", "0110010010001010101 Pg:3 Zn Zd", SME);

    // sve_fp_3op_p_zds_a
    t.inst("fmla=00 fmls=01 fnmla=10 fnmls=11", "<rw Zda>.(h|s|d), <Pg>/m, <Zn>.T, <Zm>.T", "01100101 (01|10|11) 1 Zm 0 op:2 Pg:3 Zn Zda", SVE | SME).prefixable();

    // sve_fp_3op_p_zds_b
    t.inst("fmad=00 fmsb=01 fnmad=10 fnmsb=11", "<rw Zdn>.(h|s|d), <Pg>/m, <Zm>.T, <Za>.T", "01100101 (01|10|11) 1 Za 1 op:2 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_fp_fma_by_indexed_elem
    t.inst("fmla=0 fmls=1", "<rw Zda>.(h|s|d), <Zn>.T, <Zm>.T[<index>]", "01100100 (0 index[2]|10|11) 1 (index[1:0] Zm:3|index:2 Zm:3|index:1 Zm:4) 00000 op:1 Zn Zda", SVE | SME).prefixable();

    // sve_fp_fdot
    t.inst("bfdot", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100011 Zm 100000 Zn Zda", SME).prefixable();

    // sve_fp_fma_long
    t.inst("bfmlalb=0 bfmlalt=1", "<rw Zda>.s, <Zn>.h, <Zm>.h", "01100100111 Zm 10000 op:1 Zn Zda", SME).prefixable();

    // sve_fp_fdot_by_indexed_elem
    t.inst("bfdot", "<rw Zda>.s, <Zn>.h, <Zm>.h[<index>]", "01100100011 index:2 Zm:3 010000 Zn Zda", SME).prefixable();

    // sve_fp_fma_long_by_indexed_elem
    t.inst("bfmlalb=0 bfmlalt=1", "<rw Zda>.s, <Zn>.h, <Zm>.h[<index>]", "01100100111 index[2:1] Zm:3 0100 index[0] op:1 Zn Zda", SME).prefixable();

    // sve_fp_fmmla
    t.inst("fmmla", "<rw Zda>.s, <Zn>.s, <Zm>.s", "01100100101 Zm 111001 Zn Zda", F32MM).prefixable();
    t.inst("fmmla", "<rw Zda>.d, <Zn>.d, <Zm>.d", "01100100111 Zm 111001 Zn Zda", F64MM).prefixable();

    // sve_fp_fmul_by_indexed_elem
    t.inst("fmul", "<w Zd>.(h|s|d), <Zn>.T, <Zm>.T[<index>]", "01100100 (0 index[2]|10|11) 1 (index[1:0] Zm:3|index:2 Zm:3|index:1 Zm:4) 001000 Zn Zd", SVE | SME);

    // sve_fp_2op_i_p_zds
    t.inst("fadd=00 fsub=01 fsubr=11", "<rw Zdn>.(h|h|s|s|d|d), <Pg>/m, <Zdn>.T, #(0.5|1.0|0.5|1.0|0.5|1.0)", "01100101 (01|01|10|10|11|11) 0110 op:2 100 Pg:3 0000 (0|1|0|1|0|1) Zdn", SVE | SME).prefixable();
    t.inst("fmul", "<rw Zdn>.(h|h|s|s|d|d), <Pg>/m, <Zdn>.T, #(0.5|2.0|0.5|2.0|0.5|2.0)", "01100101 (01|01|10|10|11|11) 011010100 Pg:3 0000 (0|1|0|1|0|1) Zdn", SVE | SME).prefixable();
    t.inst("fmaxnm=00 fminnm=01 fmax=10 fmin=11", "<rw Zdn>.(h|h|s|s|d|d), <Pg>/m, <Zdn>.T, #(0.0|1.0|0.0|1.0|0.0|1.0)", "01100101 (01|01|10|10|11|11) 0111 op:2 100 Pg:3 0000 (0|1|0|1|0|1) Zdn", SVE | SME).prefixable();

    // sve_fp_2op_p_zds
    t.inst(
        "fadd=0000 fsub=0001 fmul=0010 fsubr=0011 fmaxnm=0100 fminnm=0101 fmax=0110 fmin=0111 fabd=1000 fscale=1001 \
         fmulx=1010 fdivr=1100 fdiv=1101",
        "<rw Zdn>.(h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "01100101 (01|10|11) 00 op:4 100 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_fp_ftmad
    t.inst("ftmad", "<rw Zdn>.(h|s|d), <Zdn>.T, <Zm>.T, #<imm>", "01100101 (01|10|11) 010 imm:3 100000 Zm Zdn", SVE).prefixable();

    // sve_fp_2op_p_vd
    t.inst("fadda", "<rw (H|S|D)dn>, <Pg>, <Tdn>, <Zm>.(h|s|d)", "01100101 (01|10|11) 011000001 Pg:3 Zm Rdn", SVE);

    // sve_fp_2op_p_zd_a
    t.inst(
        "frintn=000 frintp=001 frintm=010 frintz=011 frinta=100 frintx=110 frinti=111",
        "<rw Zd>.(h|s|d), <Pg>/m, <Zn>.T", "01100101 (01|10|11) 000 op:3 101 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_fp_2op_p_zd_b_0
    t.inst("fcvt", "<rw Zd>.(h|h|s|s|d|d), <Pg>/m, <Zn>.(s|d|h|d|h|s)", "011001011 (0|1|0|1|1|1) 0010 (00|00|01|10|01|11) 101 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("bfcvt", "<rw Zd>.h, <Pg>/m, <Zn>.s", "0110010110001010101 Pg:3 Zn Zd", SME).prefixable();

    // sve_fp_2op_p_zd_b_1
    t.inst("frecpx=0 fsqrt=1", "<rw Zd>.(h|s|d), <Pg>/m, <Zn>.T", "01100101 (01|10|11) 00110 op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_fp_2op_p_zd_c
    t.inst("scvtf=0 ucvtf=1", "<rw Zd>.(h|h|h|s|s|d|d), <Pg>/m, <Zn>.(h|s|d|s|d|s|d)", "01100101 (01|01|01|10|11|11|11) 010 (01|10|11|10|10|00|11) op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_fp_2op_p_zd_d
    t.inst("fcvtzs=0 fcvtzu=1", "<rw Zd>.(h|s|s|s|d|d|d), <Pg>/m, <Zn>.(h|h|s|d|h|s|d)", "01100101 (01|01|10|11|01|11|11) 011 (01|10|10|00|11|10|11) op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_fp_2op_u_zd
    t.inst("frecpe=0 frsqrte=1", "<w Zd>.(h|s|d), <Zn>.T", "01100101 (01|10|11) 00111 op:1 001100 Zn Zd", SVE | SME);

    // sve_fp_3op_u_zd
    t.inst("fadd=000 fsub=001 fmul=010 frecps=110 frsqrts=111", "<w Zd>.(h|s|d), <Zn>.T, <Zm>.T", "01100101 (01|10|11) 0 Zm 000 op:3 Zn Zd", SVE | SME);
    t.inst("ftsmul", "<w Zd>.(h|s|d), <Zn>.T, <Zm>.T", "01100101 (01|10|11) 0 Zm 000011 Zn Zd", SVE);

    // sve_int_index_ii
    t.inst("index", "<w Zd>.(b|h|s|d), #<simm>, #<simm2>", "00000100 (00|01|10|11) 1 simm2:5 010000 simm:5 Zd", SVE | SME);

    // sve_int_index_ir
    t.inst("index", "<w Zd>.(b|h|s|d), #<simm>, <(W|W|W|X)m>", "00000100 (00|01|10|11) 1 Rm 010010 simm:5 Zd", SVE | SME);

    // sve_int_index_ri
    t.inst("index", "<w Zd>.(b|h|s|d), <(W|W|W|X)n>, #<simm>", "00000100 (00|01|10|11) 1 simm:5 010001 Rn Zd", SVE | SME);

    // sve_int_index_rr
    t.inst("index", "<w Zd>.(b|h|s|d), <(W|W|W|X)n>, <Tm>", "00000100 (00|01|10|11) 1 Rm 010011 Rn Zd", SVE | SME);

    // sve_int_bin_cons_misc_0_a
    t.inst("adr", "<w Zd>.d, [<Zn>.d, <Zm>.d, (sxtw|uxtw) #<imm>]", "000001000 (0|1) 1 Zm 1010 imm:2 Zn Zd", SVE);
    t.alias("adr", "<w Zd>.d, [<Zn>.d, <Zm>.d, (sxtw|uxtw)]", "000001000 (0|1) 1 Zm 101000 Zn Zd", SVE);
    t.inst("adr", "<w Zd>.(s|d), [<Zn>.T, <Zm>.T, lsl #<shift>]", "000001001 (0|1) 1 Zm 1010 shift:2 Zn Zd", SVE);
    t.alias("adr", "<w Zd>.(s|d), [<Zn>.T, <Zm>.T]", "000001001 (0|1) 1 Zm 101000 Zn Zd", SVE);

    // sve_int_mladdsub_vvv_pred
    t.inst("mad=0 msb=1", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zm>.T, <Za>.T", "00000100 (00|01|10|11) 0 Zm 11 op:1 Pg:3 Za Zdn", SVE | SME).prefixable();

    // sve_int_mlas_vvv_pred
    t.inst("mla=0 mls=1", "<rw Zda>.(b|h|s|d), <Pg>/m, <Zn>.T, <Zm>.T", "00000100 (00|01|10|11) 0 Zm 01 op:1 Pg:3 Zn Zda", SVE | SME).prefixable();

    // sve_int_bin_pred_arit_0
    t.inst("add=00 sub=01 subr=11", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "00000100 (00|01|10|11) 0000 op:2 000 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_bin_pred_arit_1
    t.inst("smax=000 umax=001 smin=010 umin=011 sabd=100 uabd=101", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "00000100 (00|01|10|11) 001 op:3 000 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_bin_pred_arit_2
    t.inst("mul=00 smulh=10 umulh=11", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "00000100 (00|01|10|11) 0100 op:2 000 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_bin_pred_div
    t.inst("sdiv=00 udiv=01 sdivr=10 udivr=11", "<rw Zdn>.(s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "000001001 (0|1) 0101 op:2 000 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_bin_pred_log
    t.inst("orr=00 eor=01 and=10 bic=11", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "00000100 (00|01|10|11) 0110 op:2 000 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_movprfx_pred
    t.inst("movprfx", "<w Zd>.(b|h|s|d), <Pg>/z, <Zn>.T", "00000100 (00|01|10|11) 010000001 Pg:3 Zn Zd", SVE | SME);
    t.inst("movprfx", "<rw Zd>.(b|h|s|d), <Pg>/m, <Zn>.T", "00000100 (00|01|10|11) 010001001 Pg:3 Zn Zd", SVE | SME);

    // sve_int_reduce_0
    t.inst("saddv", "<w Dd>, <Pg>, <Zn>.(b|h|s)", "00000100 (00|01|10) 000000001 Pg:3 Zn Rd", SVE | SME);
    t.inst("uaddv", "<w Dd>, <Pg>, <Zn>.(b|h|s|d)", "00000100 (00|01|10|11) 000001001 Pg:3 Zn Rd", SVE | SME);

    // sve_int_reduce_1
    t.inst("smaxv=00 umaxv=01 sminv=10 uminv=11", "<w (B|H|S|D)d>, <Pg>, <Zn>.(b|h|s|d)", "00000100 (00|01|10|11) 0010 op:2 001 Pg:3 Zn Rd", SVE | SME);

    // sve_int_reduce_2
    t.inst("orv=00 eorv=01 andv=10", "<w (B|H|S|D)d>, <Pg>, <Zn>.(b|h|s|d)", "00000100 (00|01|10|11) 0110 op:2 001 Pg:3 Zn Rd", SVE | SME);

    // sve_int_bin_pred_shift_0
    t.inst("asr=00 lsr=01 asrd=10", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, #<(8|16|32|64)-shift>", "00000100 (00|00|01|1 shift[5]) 000 op[1] 0 op[0] 100 Pg:3 (01 shift:3|1 shift:4|shift:5|shift[4:0]) Zdn", SVE | SME).prefixable();
    t.inst("lsl", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, #<imm>", "00000100 (00|00|01|1 imm[5]) 000011100 Pg:3 (01 imm:3|1 imm:4|imm:5|imm[4:0]) Zdn", SVE | SME).prefixable();

    // sve_int_bin_pred_shift_1
    t.inst("asr=000 lsr=001 lsl=011 asrr=100 lsrr=101 lslr=111", "<rw Zdn>.(b|h|s|d), <Pg>/m, <Zdn>.T, <Zm>.T", "00000100 (00|01|10|11) 010 op:3 100 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_bin_pred_shift_2
    t.inst("asr=00 lsr=01 lsl=11", "<rw Zdn>.(b|h|s), <Pg>/m, <Zdn>.T, <Zm>.d", "00000100 (00|01|10) 0110 op:2 100 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_un_pred_arit_0
    t.inst("abs=0 neg=1", "<rw Zd>.(b|h|s|d), <Pg>/m, <Zn>.T", "00000100 (00|01|10|11) 01011 op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("sxtw=0 uxtw=1", "<rw Zd>.d, <Pg>/m, <Zn>.d", "000001001101010 op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("sxth=0 uxth=1", "<rw Zd>.(s|d), <Pg>/m, <Zn>.T", "000001001 (0|1) 01001 op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("sxtb=0 uxtb=1", "<rw Zd>.(h|s|d), <Pg>/m, <Zn>.T", "00000100 (01|10|11) 01000 op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_int_un_pred_arit_1
    t.inst("cls=000 clz=001 cnt=010 cnot=011 not=110", "<rw Zd>.(b|h|s|d), <Pg>/m, <Zn>.T", "00000100 (00|01|10|11) 011 op:3 101 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("fabs=0 fneg=1", "<rw Zd>.(h|s|d), <Pg>/m, <Zn>.T", "00000100 (01|10|11) 01110 op:1 101 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_int_sel_vvv
    t.inst("sel", "<w Zd>.(b|h|s|d), <Pv>, <Zn>.T, <Zm>.T", "00000101 (00|01|10|11) 1 Zm 11 Pv:4 Zn Zd", SVE | SME);

    // sve_int_bin_cons_arit_0
    t.inst("add=000 sub=001 sqadd=100 uqadd=101 sqsub=110 uqsub=111", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000100 (00|01|10|11) 1 Zm 000 op:3 Zn Zd", SVE | SME);

    // sve_int_bin_cons_log
    t.inst("and=00 orr=01 eor=10 bic=11", "<w Zd>.d, <Zn>.d, <Zm>.d", "00000100 op:2 1 Zm 001100 Zn Zd", SVE | SME);

    // sve_int_bin_cons_misc_0_b
    t.inst("ftssel", "<w Zd>.(h|s|d), <Zn>.T, <Zm>.T", "00000100 (01|10|11) 1 Zm 101100 Zn Zd", SVE);

    // sve_int_bin_cons_misc_0_d
    t.inst("movprfx", "<w Zd>, <Zn>", "0000010000100000101111 Zn Zd", SVE | SME);

    // sve_int_bin_cons_shift_a
    t.inst("asr=00 lsr=01 lsl=11", "<w Zd>.(b|h|s), <Zn>.T, <Zm>.d", "00000100 (00|01|10) 1 Zm 1000 op:2 Zn Zd", SVE | SME);

    // sve_int_bin_cons_shift_b
    t.inst("asr=0 lsr=1", "<w Zd>.(b|h|s|d), <Zn>.T, #<(8|16|32|64)-shift>", "00000100 (00|00|01|1 shift[5]) 1 (01 shift:3|1 shift:4|shift:5|shift[4:0]) 10010 op:1 Zn Zd", SVE | SME);
    t.inst("lsl", "<w Zd>.(b|h|s|d), <Zn>.T, #<imm>", "00000100 (00|00|01|1 imm[5]) 1 (01 imm:3|1 imm:4|imm:5|imm[4:0]) 100111 Zn Zd", SVE | SME);

    // sve_intx_dot_by_indexed_elem
    t.inst("sdot=0 udot=1", "<rw Zda>.(s|d), <Zn>.(b|h), <Zm>.(b|h)[<index>]", "010001001 (0|1) 1 (index:2 Zm:3|index:1 Zm:4) 00000 op:1 Zn Zda", SVE | SME).prefixable();

    // sve_intx_mixed_dot_by_indexed_elem
    t.inst("usdot=0 sudot=1", "<rw Zda>.s, <Zn>.b, <Zm>.b[<index>]", "01000100101 index:2 Zm:3 00011 op:1 Zn Zda", (SVE & I8MM) | (I8MM & SME)).prefixable();

    // sve_intx_mmla
    t.inst("smmla=00 usmmla=10 ummla=11", "<rw Zda>.s, <Zn>.b, <Zm>.b", "01000101 op:2 0 Zm 100110 Zn Zda", SVE & I8MM).prefixable();

    // sve_intx_dot
    t.inst("sdot=0 udot=1", "<rw Zda>.(s|d), <Zn>.(b|h), <Zm>.(b|h)", "010001001 (0|1) 0 Zm 00000 op:1 Zn Zda", SVE | SME).prefixable();

    // sve_intx_mixed_dot
    t.inst("usdot", "<rw Zda>.s, <Zn>.b, <Zm>.b", "01000100100 Zm 011110 Zn Zda", (SVE & I8MM) | (I8MM & SME)).prefixable();

    // sve_int_perm_extract_i
    t.inst("ext", "<rw Zdn>.b, <Zdn>.b, <Zm>.b, #<imm>", "00000101001 imm[7:3] 000 imm[2:0] Zm Zdn", SVE | SME).prefixable();

    // sve_int_perm_bin_perm_zz
    t.inst("zip1=000 zip2=001 uzp1=010 uzp2=011 trn1=100 trn2=101", "<w Zd>.(b|h|s|d), <Zn>.T, <Zm>.T", "00000101 (00|01|10|11) 1 Zm 011 op:3 Zn Zd", SVE | SME);

    // sve_int_perm_bin_long_perm_zz
    t.inst("zip1=000 zip2=001 uzp1=010 uzp2=011 trn1=110 trn2=111", "<w Zd>.q, <Zn>.q, <Zm>.q", "00000101101 Zm 000 op:3 Zn Zd", F64MM);

    // sve_int_perm_clast_rz
    t.inst("clasta=0 clastb=1", "<rw (W|W|W|X)dn>, <Pg>, <Tdn>, <Zm>.(b|h|s|d)", "00000101 (00|01|10|11) 11000 op:1 101 Pg:3 Zm Rdn", SVE | SME);

    // sve_int_perm_clast_vz
    t.inst("clasta=0 clastb=1", "<rw (B|H|S|D)dn>, <Pg>, <Tdn>, <Zm>.(b|h|s|d)", "00000101 (00|01|10|11) 10101 op:1 100 Pg:3 Zm Rdn", SVE | SME);

    // sve_int_perm_clast_zz
    t.inst("clasta=0 clastb=1", "<rw Zdn>.(b|h|s|d), <Pg>, <Zdn>.T, <Zm>.T", "00000101 (00|01|10|11) 10100 op:1 100 Pg:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_perm_cpy_r
    t.inst("cpy", "<rw Zd>.(b|h|s|d), <Pg>/m, <(W|W|W|X)n|SP>", "00000101 (00|01|10|11) 101000101 Pg:3 Rn Zd", SVE | SME).printed_as("mov").prefixable();

    // sve_int_perm_cpy_v
    t.inst("cpy", "<rw Zd>.(b|h|s|d), <Pg>/m, <(B|H|S|D)n>", "00000101 (00|01|10|11) 100000100 Pg:3 Rn Zd", SVE | SME).printed_as("mov").prefixable();

    // sve_int_perm_last_r
    t.inst("lasta=0 lastb=1", "<w (W|W|W|X)d>, <Pg>, <Zn>.(b|h|s|d)", "00000101 (00|01|10|11) 10000 op:1 101 Pg:3 Zn Rd", SVE | SME);

    // sve_int_perm_last_v
    t.inst("lasta=0 lastb=1", "<w (B|H|S|D)d>, <Pg>, <Zn>.(b|h|s|d)", "00000101 (00|01|10|11) 10001 op:1 100 Pg:3 Zn Rd", SVE | SME);

    // sve_int_perm_rev
    t.inst("revb", "<rw Zd>.(h|s|d), <Pg>/m, <Zn>.T", "00000101 (01|10|11) 100100100 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("revh", "<rw Zd>.(s|d), <Pg>/m, <Zn>.T", "000001011 (0|1) 100101100 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("revw", "<rw Zd>.d, <Pg>/m, <Zn>.d", "0000010111100110100 Pg:3 Zn Zd", SVE | SME).prefixable();
    t.inst("rbit", "<rw Zd>.(b|h|s|d), <Pg>/m, <Zn>.T", "00000101 (00|01|10|11) 100111100 Pg:3 Zn Zd", SVE | SME).prefixable();

    // sve_int_perm_splice
    t.inst("splice", "<rw Zdn>.(b|h|s|d), <Pv>, <Zdn>.T, <Zm>.T", "00000101 (00|01|10|11) 101100100 Pv:3 Zm Zdn", SVE | SME).prefixable();

    // sve_int_perm_bin_perm_pp
    t.inst("zip1=000 zip2=001 uzp1=010 uzp2=011 trn1=100 trn2=101", "<w Pd>.(b|h|s|d), <Pn>.T, <Pm>.T", "00000101 (00|01|10|11) 10 Pm:4 010 op:3 0 Pn:4 0 Pd:4", SVE | SME);

    // sve_int_perm_punpk
    t.inst("punpklo=0 punpkhi=1", "<w Pd>.h, <Pn>.b", "000001010011000 op:1 0100000 Pn:4 0 Pd:4", SVE | SME);

    // sve_int_perm_reverse_p
    t.inst("rev", "<w Pd>.(b|h|s|d), <Pn>.T", "00000101 (00|01|10|11) 1101000100000 Pn:4 0 Pd:4", SVE | SME);

    // sve_int_perm_dup_i
    t.inst("dup", "<w Zd>.(b|h|s|d|q), <Zn>.T[<index>]", "00000101 (index[5:4]|index[4:3]|index[3:2]|index[2:1]|index:2) 1 (index[3:0] 1|index[2:0] 10|index[1:0] 100|index[0] 1000|10000) 001000 Zn Zd", SVE | SME).printed_as("mov");
    t.alias("mov", "<w Zd>.(b|h|s|d|q), <(B|H|S|D|Q)n>", "00000101001 (00001|00010|00100|01000|10000) 001000 Rn Zd", SVE | SME);

    // sve_int_perm_tbl
    t.inst("tbl", "<w Zd>.(b|h|s|d), {<Zn>.T}, <Zm>.T", "00000101 (00|01|10|11) 1 Zm 001100 Zn Zd", SVE | SME);

    // sve_int_perm_dup_r
    t.inst("dup", "<w Zd>.(b|h|s|d), <(W|W|W|X)n|SP>", "00000101 (00|01|10|11) 100000001110 Rn Zd", SVE | SME).printed_as("mov");

    // sve_int_perm_insrs
    t.inst("insr", "<rw Zdn>.(b|h|s|d), <(W|W|W|X)m>", "00000101 (00|01|10|11) 100100001110 Rm Zdn", SVE | SME).prefixable();

    // sve_int_perm_insrv
    t.inst("insr", "<rw Zdn>.(b|h|s|d), <(B|H|S|D)m>", "00000101 (00|01|10|11) 110100001110 Rm Zdn", SVE | SME).prefixable();

    // sve_int_perm_reverse_z
    t.inst("rev", "<w Zd>.(b|h|s|d), <Zn>.T", "00000101 (00|01|10|11) 111000001110 Zn Zd", SVE | SME);

    // sve_int_perm_unpk
    t.inst("sunpklo=00 sunpkhi=01 uunpklo=10 uunpkhi=11", "<w Zd>.(h|s|d), <Zn>.(b|h|s)", "00000101 (01|10|11) 1100 op:2 001110 Zn Zd", SVE | SME);

    // sve_int_pcount_pred
    t.inst("cntp", "<w Xd>, <Pg>, <Pn>.(b|h|s|d)", "00100101 (00|01|10|11) 10000010 Pg:4 0 Pn:4 Rd", SVE | SME);

    // sve_int_count_r
    t.inst("incp=0 decp=1", "<rw Xdn>, <Pm>.(b|h|s|d)", "00100101 (00|01|10|11) 10110 op:1 1000100 Pm:4 Rdn", SVE | SME);

    // sve_int_count_r_sat
    t.inst("sqincp=0 sqdecp=1", "<rw Xdn>, <Pm>.(b|h|s|d), <Wdn>", "00100101 (00|01|10|11) 1010 op:1 01000100 Pm:4 Rdn", SVE | SME);
    t.inst("uqincp=0 uqdecp=1", "<rw (W|W|W|W|X|X|X|X)dn>, <Pm>.(b|h|s|d|b|h|s|d)", "00100101 (00|01|10|11|00|01|10|11) 1010 op:1 110001 (0|0|0|0|1|1|1|1) 0 Pm:4 Rdn", SVE | SME);
    t.inst("sqincp=0 sqdecp=1", "<rw Xdn>, <Pm>.(b|h|s|d)", "00100101 (00|01|10|11) 1010 op:1 01000110 Pm:4 Rdn", SVE | SME);

    // sve_int_count_v
    t.inst("incp=0 decp=1", "<rw Zdn>.(h|s|d), <Pm>.T", "00100101 (01|10|11) 10110 op:1 1000000 Pm:4 Zdn", SVE | SME).prefixable();

    // sve_int_count_v_sat
    t.inst("sqincp=00 uqincp=01 sqdecp=10 uqdecp=11", "<rw Zdn>.(h|s|d), <Pm>.T", "00100101 (01|10|11) 1010 op:2 1000000 Pm:4 Zdn", SVE | SME).prefixable();

    // sve_int_pred_log
    t.inst("and=000 bic=001 eor=010 orr=100 orn=101 nor=110 nand=111", "<w Pd>.b, <Pg>/z, <Pn>.b, <Pm>.b", "00100101 op[2] 000 Pm:4 01 Pg:4 op[1] Pn:4 op[0] Pd:4", SVE | SME);
    t.inst("sel", "<w Pd>.b, <Pg>, <Pn>.b, <Pm>.b", "001001010000 Pm:4 01 Pg:4 1 Pn:4 1 Pd:4", SVE | SME);
    t.inst("ands=000 bics=001 eors=010 orrs=100 orns=101 nors=110 nands=111", "<w Pd>.b, <Pg>/z, <Pn>.b, <Pm>.b", "00100101 op[2] 100 Pm:4 01 Pg:4 op[1] Pn:4 op[0] Pd:4", SVE | SME).sets_flags();

    // sve_int_brkp
    t.inst("brkpa=0 brkpb=1", "<w Pd>.b, <Pg>/z, <Pn>.b, <Pm>.b", "001001010000 Pm:4 11 Pg:4 0 Pn:4 op:1 Pd:4", SVE | SME);
    t.inst("brkpas=0 brkpbs=1", "<w Pd>.b, <Pg>/z, <Pn>.b, <Pm>.b", "001001010100 Pm:4 11 Pg:4 0 Pn:4 op:1 Pd:4", SVE | SME).sets_flags();

    // sve_int_break
    t.inst("brka=0 brkb=1", "<rw Pd>.b, <Pg>/m, <Pn>.b", "00100101 op:1 001000001 Pg:4 0 Pn:4 1 Pd:4", SVE | SME);
    t.inst("brka=0 brkb=1", "<w Pd>.b, <Pg>/z, <Pn>.b", "00100101 op:1 001000001 Pg:4 0 Pn:4 0 Pd:4", SVE | SME);
    t.inst("brkas=0 brkbs=1", "<w Pd>.b, <Pg>/z, <Pn>.b", "00100101 op:1 101000001 Pg:4 0 Pn:4 0 Pd:4", SVE | SME).sets_flags();

    // sve_int_brkn
    t.inst("brkn", "<rw Pdm>.b, <Pg>/z, <Pn>.b, <Pdm>.b", "001001010001100001 Pg:4 0 Pn:4 0 Pdm:4", SVE | SME);
    t.inst("brkns", "<rw Pdm>.b, <Pg>/z, <Pn>.b, <Pdm>.b", "001001010101100001 Pg:4 0 Pn:4 0 Pdm:4", SVE | SME).sets_flags();

    // sve_int_pfalse
    t.inst("pfalse", "<w Pd>.b", "0010010100011000111001000000 Pd:4", SVE | SME);

    // sve_int_pfirst
    t.inst("pfirst", "<rw Pdn>.b, <Pg>, <Pdn>.b", "00100101010110001100000 Pg:4 0 Pdn:4", SVE | SME).sets_flags();

    // sve_int_pnext
    t.inst("pnext", "<rw Pdn>.(b|h|s|d), <Pv>, <Pdn>.T", "00100101 (00|01|10|11) 0110011100010 Pv:4 0 Pdn:4", SVE | SME).sets_flags();

    // sve_int_ptest
    t.inst("ptest", "<Pg>, <Pn>.b", "001001010101000011 Pg:4 0 Pn:4 00000", SVE | SME).sets_flags();

    // sve_int_ptrue
    t.inst("ptrue", "<w Pd>.(b|h|s|d)(, <pattern>)?", "00100101 (00|01|10|11) 011000111000 pattern:5 0 Pd:4", SVE | SME);
    t.inst("ptrues", "<w Pd>.(b|h|s|d)(, <pattern>)?", "00100101 (00|01|10|11) 011001111000 pattern:5 0 Pd:4", SVE | SME).sets_flags();

    // sve_int_rdffr
    t.inst("rdffr", "<w Pd>.b, <Pg>/z", "00100101000110001111000 Pg:4 0 Pd:4", SVE).ffr(Access::Read);
    t.inst("rdffrs", "<w Pd>.b, <Pg>/z", "00100101010110001111000 Pg:4 0 Pd:4", SVE).ffr(Access::Read).sets_flags();

    // sve_int_rdffr_2
    t.inst("rdffr", "<w Pd>.b", "0010010100011001111100000000 Pd:4", SVE).ffr(Access::Read);

    // sve_int_setffr
    t.inst("setffr", "", "00100101001011001001000000000000", SVE).ffr(Access::Write);

    // sve_int_wrffr
    t.inst("wrffr", "<Pn>.b", "00100101001010001001000 Pn:4 00000", SVE).ffr(Access::Write);

    // sve_int_dup_fpimm_pred
    t.inst("fcpy", "<rw Zd>.(h|s|d), <Pg>/m, #<fimm>", "00000101 (01|10|11) 01 Pg:4 110 fimm:8 Zd", SVE | SME).printed_as("fmov").prefixable();

    // sve_int_arith_imm1
    t.inst("smax=0 smin=1", "<rw Zdn>.(b|h|s|d), <Zdn>.T, #<simm>", "00100101 (00|01|10|11) 1010 op:1 0110 simm:8 Zdn", SVE | SME).prefixable();
    t.inst("umax=0 umin=1", "<rw Zdn>.(b|h|s|d), <Zdn>.T, #<imm>", "00100101 (00|01|10|11) 1010 op:1 1110 imm:8 Zdn", SVE | SME).prefixable();

    // sve_int_arith_imm2
    t.inst("mul", "<rw Zdn>.(b|h|s|d), <Zdn>.T, #<simm>", "00100101 (00|01|10|11) 110000110 simm:8 Zdn", SVE | SME).prefixable();

    // sve_int_dup_fpimm
    t.inst("fdup", "<w Zd>.(h|s|d), #<fimm>", "00100101 (01|10|11) 111001110 fimm:8 Zd", SVE | SME).printed_as("fmov");
}
