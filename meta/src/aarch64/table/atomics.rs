//! Atomic, exclusive and ordered accesses. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // comswap
    t.inst("casb=00 caslb=01 casab=10 casalb=11", "<rw Ws>, <Wt>, [<Xn|SP>]", "000010001 op[1] 1 Rs op[0] 11111 Rn Rt", LSE).updates(&[1]).aligned();
    t.inst("cash=00 caslh=01 casah=10 casalh=11", "<rw Ws>, <Wt>, [<Xn|SP>]", "010010001 op[1] 1 Rs op[0] 11111 Rn Rt", LSE).updates(&[2]).aligned();
    t.inst("cas=00 casl=01 casa=10 casal=11", "<rw (W|X)s>, <Tt>, [<Xn|SP>]", "1 (0|1) 0010001 op[1] 1 Rs op[0] 11111 Rn Rt", LSE).updates(&[4, 8]).aligned();

    // comswap_unpriv
    t.inst("cast=00 caslt=01 casat=10 casalt=11", "<rw Xs>, <Xt>, [<Xn|SP>]", "110010011 op[1] 0 Rs op[0] 11111 Rn Rt", LSUI).updates(&[8]).aligned();

    // comswappr
    t.inst("casp=00 caspl=01 caspa=10 caspal=11", "<rw (W|X)s>, <Ts+1>, <Tt>, <Tt+1>, [<Xn|SP>]", "0 (0|1) 0010000 op[1] 1 Rs[4:1] 0 op[0] 11111 Rn Rt[4:1] 0", LSE).updates(&[8, 16]).aligned();

    // comswappr_unpriv
    t.inst("caspt=00 casplt=01 caspat=10 caspalt=11", "<rw Xs>, <Xs+1>, <Xt>, <Xt+1>, [<Xn|SP>]", "010010011 op[1] 0 Rs[4:1] 0 op[0] 11111 Rn Rt[4:1] 0", LSUI).updates(&[16]).aligned();

    // ldapstl_simd
    t.inst("stlur", "<(B|H|S|D|Q)t>, [<Xn|SP>(, #<simm>)?]", "(00|01|10|11|00) 011101 (0|0|0|0|1) 00 simm:9 10 Rn Rt", NEON & RCPC3).stores(&[1, 2, 4, 8, 16]);
    t.inst("ldapur", "<w (B|H|S|D|Q)t>, [<Xn|SP>(, #<simm>)?]", "(00|01|10|11|00) 011101 (0|0|0|0|1) 10 simm:9 10 Rn Rt", NEON & RCPC3).loads(&[1, 2, 4, 8, 16]);

    // ldapstl_unscaled
    t.inst("stlurb", "<Wt>, [<Xn|SP>(, #<simm>)?]", "00011001000 simm:9 00 Rn Rt", RCPC_IMMO).stores(&[1]);
    t.inst("ldapurb", "<w Wt>, [<Xn|SP>(, #<simm>)?]", "00011001010 simm:9 00 Rn Rt", RCPC_IMMO).loads(&[1]);
    t.inst("ldapursb", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "000110011 (1|0) 0 simm:9 00 Rn Rt", RCPC_IMMO).loads(&[1]);
    t.inst("stlurh", "<Wt>, [<Xn|SP>(, #<simm>)?]", "01011001000 simm:9 00 Rn Rt", RCPC_IMMO).stores(&[2]);
    t.inst("ldapurh", "<w Wt>, [<Xn|SP>(, #<simm>)?]", "01011001010 simm:9 00 Rn Rt", RCPC_IMMO).loads(&[2]);
    t.inst("ldapursh", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "010110011 (1|0) 0 simm:9 00 Rn Rt", RCPC_IMMO).loads(&[2]);
    t.inst("stlur", "<(W|X)t>, [<Xn|SP>(, #<simm>)?]", "1 (0|1) 011001000 simm:9 00 Rn Rt", RCPC_IMMO).stores(&[4, 8]);
    t.inst("ldapur", "<w (W|X)t>, [<Xn|SP>(, #<simm>)?]", "1 (0|1) 011001010 simm:9 00 Rn Rt", RCPC_IMMO).loads(&[4, 8]);
    t.inst("ldapursw", "<w Xt>, [<Xn|SP>(, #<simm>)?]", "10011001100 simm:9 00 Rn Rt", RCPC_IMMO).loads(&[4]);

    // ldapstl_writeback
    t.inst("stlr", "<Wt>, [<rw Xn|SP>, #-4]!", "1001100110000000000010 Rn Rt", RCPC3).stores(&[4]).distinct("Rt Rn");
    t.inst("ldapr", "<w (W|X)t>, [<rw Xn|SP>], #(4|8)", "1 (0|1) 01100111000000000010 Rn Rt", RCPC3).loads(&[4, 8]).distinct("Rt Rn");
    t.inst("stlr", "<Xt>, [<rw Xn|SP>, #-8]!", "1101100110000000000010 Rn Rt", RCPC3).stores(&[8]).distinct("Rt Rn");

    // ldiappstilp
    t.inst("stilp", "<Wt>, <Wt2>, [<rw Xn|SP>, #-8]!", "10011001000 Rt2 000010 Rn Rt", RCPC3).stores(&[8]).distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("stilp", "<(W|X)t>, <Tt2>, [<Xn|SP>]", "1 (0|1) 011001000 Rt2 000110 Rn Rt", RCPC3).stores(&[8, 16]);
    t.inst("ldiapp", "<w (W|X)t>, <w Tt2>, [<rw Xn|SP>], #(8|16)", "1 (0|1) 011001010 Rt2 000010 Rn Rt", RCPC3).loads(&[8, 16]).distinct("Rt Rt2").distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("ldiapp", "<w (W|X)t>, <w Tt2>, [<Xn|SP>]", "1 (0|1) 011001010 Rt2 000110 Rn Rt", RCPC3).loads(&[8, 16]).distinct("Rt Rt2");
    t.inst("stilp", "<Xt>, <Xt2>, [<rw Xn|SP>, #-16]!", "11011001000 Rt2 000010 Rn Rt", RCPC3).stores(&[16]).distinct("Rt Rn").distinct("Rt2 Rn");
    t.inst("stlp", "<Xt>, <Xt2>, [<Xn|SP>]", "11011001000 Rt2 010110 Rn Rt", LSCP).stores(&[16]);
    t.inst("ldap=0 ldapp=1", "<w Xt>, <w Xt2>, [<Xn|SP>]", "11011001010 Rt2 01 op:1 110 Rn Rt", LSCP).loads(&[16]).distinct("Rt Rt2");

    // ldstexclp
    t.inst("stxp=0 stlxp=1", "<ew Ws>, <(W|X)t>, <Tt2>, [<Xn|SP>]", "1 (0|1) 001000001 Rs op:1 Rt2 Rn Rt", BASE).stores(&[8, 16]).aligned().distinct("Rs Rt").distinct("Rs Rt2").distinct("Rs Rn");
    t.inst("ldxp=0 ldaxp=1", "<w (W|X)t>, <w Tt2>, [<Xn|SP>]", "1 (0|1) 00100001111111 op:1 Rt2 Rn Rt", BASE).loads(&[8, 16]).aligned().distinct("Rt Rt2");

    // ldstexclr
    t.inst("stxrb=0 stlxrb=1", "<ew Ws>, <Wt>, [<Xn|SP>]", "00001000000 Rs op:1 11111 Rn Rt", BASE).stores(&[1]).aligned().distinct("Rs Rt").distinct("Rs Rn");
    t.inst("ldxrb=0 ldaxrb=1", "<w Wt>, [<Xn|SP>]", "0000100001011111 op:1 11111 Rn Rt", BASE).loads(&[1]).aligned();
    t.inst("stxrh=0 stlxrh=1", "<ew Ws>, <Wt>, [<Xn|SP>]", "01001000000 Rs op:1 11111 Rn Rt", BASE).stores(&[2]).aligned().distinct("Rs Rt").distinct("Rs Rn");
    t.inst("ldxrh=0 ldaxrh=1", "<w Wt>, [<Xn|SP>]", "0100100001011111 op:1 11111 Rn Rt", BASE).loads(&[2]).aligned();
    t.inst("stxr=0 stlxr=1", "<ew Ws>, <(W|X)t>, [<Xn|SP>]", "1 (0|1) 001000000 Rs op:1 11111 Rn Rt", BASE).stores(&[4, 8]).aligned().distinct("Rs Rt").distinct("Rs Rn");
    t.inst("ldxr=0 ldaxr=1", "<w (W|X)t>, [<Xn|SP>]", "1 (0|1) 00100001011111 op:1 11111 Rn Rt", BASE).loads(&[4, 8]).aligned();

    // ldstexclr_unpriv
    t.inst("sttxr=0 stltxr=1", "<ew Ws>, <(W|X)t>, [<Xn|SP>]", "1 (0|1) 001001000 Rs op:1 11111 Rn Rt", LSUI).stores(&[4, 8]).aligned().distinct("Rs Rt").distinct("Rs Rn");
    t.inst("ldtxr=0 ldatxr=1", "<w (W|X)t>, [<Xn|SP>]", "1 (0|1) 00100101011111 op:1 11111 Rn Rt", LSUI).loads(&[4, 8]).aligned();

    // ldstord
    t.inst("stllrb", "<Wt>, [<Xn|SP>]", "0000100010011111011111 Rn Rt", LOR).stores(&[1]).aligned();
    t.inst("stlrb", "<Wt>, [<Xn|SP>]", "0000100010011111111111 Rn Rt", BASE).stores(&[1]).aligned();
    t.inst("ldlarb", "<w Wt>, [<Xn|SP>]", "0000100011011111011111 Rn Rt", LOR).loads(&[1]).aligned();
    t.inst("ldarb", "<w Wt>, [<Xn|SP>]", "0000100011011111111111 Rn Rt", BASE).loads(&[1]).aligned();
    t.inst("stllrh", "<Wt>, [<Xn|SP>]", "0100100010011111011111 Rn Rt", LOR).stores(&[2]).aligned();
    t.inst("stlrh", "<Wt>, [<Xn|SP>]", "0100100010011111111111 Rn Rt", BASE).stores(&[2]).aligned();
    t.inst("ldlarh", "<w Wt>, [<Xn|SP>]", "0100100011011111011111 Rn Rt", LOR).loads(&[2]).aligned();
    t.inst("ldarh", "<w Wt>, [<Xn|SP>]", "0100100011011111111111 Rn Rt", BASE).loads(&[2]).aligned();
    t.inst("stllr", "<(W|X)t>, [<Xn|SP>]", "1 (0|1) 00100010011111011111 Rn Rt", LOR).stores(&[4, 8]).aligned();
    t.inst("stlr", "<(W|X)t>, [<Xn|SP>]", "1 (0|1) 00100010011111111111 Rn Rt", BASE).stores(&[4, 8]).aligned();
    t.inst("ldlar", "<w (W|X)t>, [<Xn|SP>]", "1 (0|1) 00100011011111011111 Rn Rt", LOR).loads(&[4, 8]).aligned();
    t.inst("ldar", "<w (W|X)t>, [<Xn|SP>]", "1 (0|1) 00100011011111111111 Rn Rt", BASE).loads(&[4, 8]).aligned();

    // memop
    t.inst(
        "ldaddb=000000 ldclrb=000001 ldeorb=000010 ldsetb=000011 ldsmaxb=000100 ldsminb=000101 ldumaxb=000110 \
         lduminb=000111 swpb=001000 ldaddlb=010000 ldclrlb=010001 ldeorlb=010010 ldsetlb=010011 ldsmaxlb=010100 \
         ldsminlb=010101 ldumaxlb=010110 lduminlb=010111 swplb=011000 ldaddab=100000 ldclrab=100001 ldeorab=100010 \
         ldsetab=100011 ldsmaxab=100100 ldsminab=100101 ldumaxab=100110 lduminab=100111 swpab=101000 ldaddalb=110000 \
         ldclralb=110001 ldeoralb=110010 ldsetalb=110011 ldsmaxalb=110100 ldsminalb=110101 ldumaxalb=110110 \
         lduminalb=110111 swpalb=111000",
        "<Ws>, <w Wt>, [<Xn|SP>]", "00111000 op[5:4] 1 Rs op[3:0] 00 Rn Rt", LSE).updates(&[1]).aligned();
    t.alias(
        "staddb=0000 stclrb=0001 steorb=0010 stsetb=0011 stsmaxb=0100 stsminb=0101 stumaxb=0110 stuminb=0111 \
         staddlb=1000 stclrlb=1001 steorlb=1010 stsetlb=1011 stsmaxlb=1100 stsminlb=1101 stumaxlb=1110 stuminlb=1111",
        "<Ws>, [<Xn|SP>]", "001110000 op[3] 1 Rs 0 op[2:0] 00 Rn 11111", LSE).updates(&[1]).aligned();
    t.inst(
        "rcwclr=00001 rcwswp=00010 rcwset=00011 rcwclrl=00101 rcwswpl=00110 rcwsetl=00111 rcwclra=01001 rcwswpa=01010 \
         rcwseta=01011 rcwclral=01101 rcwswpal=01110 rcwsetal=01111 rcwsclr=10001 rcwsswp=10010 rcwsset=10011 \
         rcwsclrl=10101 rcwsswpl=10110 rcwssetl=10111 rcwsclra=11001 rcwsswpa=11010 rcwsseta=11011 rcwsclral=11101 \
         rcwsswpal=11110 rcwssetal=11111",
        "<Xs>, <w Xt>, [<Xn|SP>]", "0 op[4] 111000 op[3:2] 1 Rs 10 op[1:0] 00 Rn Rt", THE).updates(&[8]).aligned().sets_flags();
    t.inst("ldaprb", "<w Wt>, [<Xn|SP>]", "0011100010111111110000 Rn Rt", RCPC).loads(&[1]).aligned();
    t.inst(
        "ldaddh=000000 ldclrh=000001 ldeorh=000010 ldseth=000011 ldsmaxh=000100 ldsminh=000101 ldumaxh=000110 \
         lduminh=000111 swph=001000 ldaddlh=010000 ldclrlh=010001 ldeorlh=010010 ldsetlh=010011 ldsmaxlh=010100 \
         ldsminlh=010101 ldumaxlh=010110 lduminlh=010111 swplh=011000 ldaddah=100000 ldclrah=100001 ldeorah=100010 \
         ldsetah=100011 ldsmaxah=100100 ldsminah=100101 ldumaxah=100110 lduminah=100111 swpah=101000 ldaddalh=110000 \
         ldclralh=110001 ldeoralh=110010 ldsetalh=110011 ldsmaxalh=110100 ldsminalh=110101 ldumaxalh=110110 \
         lduminalh=110111 swpalh=111000",
        "<Ws>, <w Wt>, [<Xn|SP>]", "01111000 op[5:4] 1 Rs op[3:0] 00 Rn Rt", LSE).updates(&[2]).aligned();
    t.alias(
        "staddh=0000 stclrh=0001 steorh=0010 stseth=0011 stsmaxh=0100 stsminh=0101 stumaxh=0110 stuminh=0111 \
         staddlh=1000 stclrlh=1001 steorlh=1010 stsetlh=1011 stsmaxlh=1100 stsminlh=1101 stumaxlh=1110 stuminlh=1111",
        "<Ws>, [<Xn|SP>]", "011110000 op[3] 1 Rs 0 op[2:0] 00 Rn 11111", LSE).updates(&[2]).aligned();
    t.inst("ldaprh", "<w Wt>, [<Xn|SP>]", "0111100010111111110000 Rn Rt", RCPC).loads(&[2]).aligned();
    t.inst(
        "ldadd=000000 ldclr=000001 ldeor=000010 ldset=000011 ldsmax=000100 ldsmin=000101 ldumax=000110 ldumin=000111 \
         swp=001000 ldaddl=010000 ldclrl=010001 ldeorl=010010 ldsetl=010011 ldsmaxl=010100 ldsminl=010101 \
         ldumaxl=010110 lduminl=010111 swpl=011000 ldadda=100000 ldclra=100001 ldeora=100010 ldseta=100011 \
         ldsmaxa=100100 ldsmina=100101 ldumaxa=100110 ldumina=100111 swpa=101000 ldaddal=110000 ldclral=110001 \
         ldeoral=110010 ldsetal=110011 ldsmaxal=110100 ldsminal=110101 ldumaxal=110110 lduminal=110111 swpal=111000",
        "<(W|X)s>, <w Tt>, [<Xn|SP>]", "1 (0|1) 111000 op[5:4] 1 Rs op[3:0] 00 Rn Rt", LSE).updates(&[4, 8]).aligned();
    t.alias(
        "stadd=0000 stclr=0001 steor=0010 stset=0011 stsmax=0100 stsmin=0101 stumax=0110 stumin=0111 staddl=1000 \
         stclrl=1001 steorl=1010 stsetl=1011 stsmaxl=1100 stsminl=1101 stumaxl=1110 stuminl=1111",
        "<(W|X)s>, [<Xn|SP>]", "1 (0|1) 1110000 op[3] 1 Rs 0 op[2:0] 00 Rn 11111", LSE).updates(&[4, 8]).aligned();
    t.inst("ldapr", "<w (W|X)t>, [<Xn|SP>]", "1 (0|1) 11100010111111110000 Rn Rt", RCPC).loads(&[4, 8]).aligned();
    t.inst("st64bv0=0 st64bv=1", "<w Xs>, <Xt x8>, [<Xn|SP>]", "11111000001 Rs 101 op:1 00 Rn Rt[4:1] 0", LS64).stores(&[64]).aligned();
    t.inst("st64b", "<Xt x8>, [<Xn|SP>]", "1111100000111111100100 Rn Rt[4:1] 0", LS64).stores(&[64]).aligned();
    t.inst("ld64b", "<w Xt x8>, [<Xn|SP>]", "1111100000111111110100 Rn Rt[4:1] 0", LS64).loads(&[64]).aligned();
    t.inst(
        "ldbfadd=00000 ldbfmax=00100 ldbfmin=00101 ldbfmaxnm=00110 ldbfminnm=00111 ldbfaddl=01000 ldbfmaxl=01100 \
         ldbfminl=01101 ldbfmaxnml=01110 ldbfminnml=01111 ldbfadda=10000 ldbfmaxa=10100 ldbfmina=10101 \
         ldbfmaxnma=10110 ldbfminnma=10111 ldbfaddal=11000 ldbfmaxal=11100 ldbfminal=11101 ldbfmaxnmal=11110 \
         ldbfminnmal=11111",
        "<Hs>, <w Ht>, [<Xn|SP>]", "00111100 op[4:3] 1 Rs 0 op[2:0] 00 Rn Rt", LSFE).updates(&[2]).aligned();
    t.inst(
        "stbfadd=0000 stbfmax=0100 stbfmin=0101 stbfmaxnm=0110 stbfminnm=0111 stbfaddl=1000 stbfmaxl=1100 \
         stbfminl=1101 stbfmaxnml=1110 stbfminnml=1111",
        "<Hs>, [<Xn|SP>]", "001111000 op[3] 1 Rs 1 op[2:0] 00 Rn 11111", LSFE).updates(&[2]).aligned();
    t.inst(
        "ldfadd=00000 ldfmax=00100 ldfmin=00101 ldfmaxnm=00110 ldfminnm=00111 ldfaddl=01000 ldfmaxl=01100 \
         ldfminl=01101 ldfmaxnml=01110 ldfminnml=01111 ldfadda=10000 ldfmaxa=10100 ldfmina=10101 ldfmaxnma=10110 \
         ldfminnma=10111 ldfaddal=11000 ldfmaxal=11100 ldfminal=11101 ldfmaxnmal=11110 ldfminnmal=11111",
        "<(H|S|D)s>, <w Tt>, [<Xn|SP>]", "(01|10|11) 111100 op[4:3] 1 Rs 0 op[2:0] 00 Rn Rt", LSFE).updates(&[2, 4, 8]).aligned();
    t.inst(
        "stfadd=0000 stfmax=0100 stfmin=0101 stfmaxnm=0110 stfminnm=0111 stfaddl=1000 stfmaxl=1100 stfminl=1101 \
         stfmaxnml=1110 stfminnml=1111",
        "<(H|S|D)s>, [<Xn|SP>]", "(01|10|11) 1111000 op[3] 1 Rs 1 op[2:0] 00 Rn 11111", LSFE).updates(&[2, 4, 8]).aligned();

    // memop_128
    t.inst(
        "ldclrp=00001 ldsetp=00011 swpp=00100 ldclrpl=01001 ldsetpl=01011 swppl=01100 ldclrpa=10001 ldsetpa=10011 \
         swppa=10100 ldclrpal=11001 ldsetpal=11011 swppal=11100",
        "<rw Xt nozr>, <rw Xt2 nozr>, [<Xn|SP>]", "00011001 op[4:3] 1 Rt2 op[2] 0 op[1:0] 00 Rn Rt", LSE128).updates(&[16]).aligned().distinct("Rt Rt2");
    t.inst(
        "rcwclrp=00001 rcwswpp=00010 rcwsetp=00011 rcwclrpl=00101 rcwswppl=00110 rcwsetpl=00111 rcwclrpa=01001 \
         rcwswppa=01010 rcwsetpa=01011 rcwclrpal=01101 rcwswppal=01110 rcwsetpal=01111 rcwsclrp=10001 rcwsswpp=10010 \
         rcwssetp=10011 rcwsclrpl=10101 rcwsswppl=10110 rcwssetpl=10111 rcwsclrpa=11001 rcwsswppa=11010 \
         rcwssetpa=11011 rcwsclrpal=11101 rcwsswppal=11110 rcwssetpal=11111",
        "<rw Xt nozr>, <rw Xt2 nozr>, [<Xn|SP>]", "0 op[4] 011001 op[3:2] 1 Rt2 10 op[1:0] 00 Rn Rt", D128 & THE).updates(&[16]).aligned().distinct("Rt Rt2").sets_flags();

    // memop_unpriv
    t.inst(
        "ldtadd=00000 ldtclr=00001 ldtset=00011 swpt=00100 ldtaddl=01000 ldtclrl=01001 ldtsetl=01011 swptl=01100 \
         ldtadda=10000 ldtclra=10001 ldtseta=10011 swpta=10100 ldtaddal=11000 ldtclral=11001 ldtsetal=11011 \
         swptal=11100",
        "<(W|X)s>, <w Tt>, [<Xn|SP>]", "0 (0|1) 011001 op[4:3] 1 Rs op[2] 0 op[1:0] 01 Rn Rt", LSUI).updates(&[4, 8]).aligned();
    t.alias("sttadd=000 sttclr=001 sttset=011 sttaddl=100 sttclrl=101 sttsetl=111", "<(W|X)s>, [<Xn|SP>]", "0 (0|1) 0110010 op[2] 1 Rs 00 op[1:0] 01 Rn 11111", LSUI).updates(&[4, 8]).aligned();

    // rcwcomswap
    t.inst(
        "rcwcas=000 rcwcasl=001 rcwcasa=010 rcwcasal=011 rcwscas=100 rcwscasl=101 rcwscasa=110 rcwscasal=111",
        "<rw Xs>, <Xt>, [<Xn|SP>]", "0 op[2] 011001 op[1:0] 1 Rs 000010 Rn Rt", THE).updates(&[8]).aligned().sets_flags();

    // rcwcomswappr
    t.inst(
        "rcwcasp=000 rcwcaspl=001 rcwcaspa=010 rcwcaspal=011 rcwscasp=100 rcwscaspl=101 rcwscaspa=110 rcwscaspal=111",
        "<rw Xs>, <Xs+1>, <Xt>, <Xt+1>, [<Xn|SP>]", "0 op[2] 011001 op[1:0] 1 Rs[4:1] 0000011 Rn Rt[4:1] 0", D128 & THE).updates(&[16]).aligned().sets_flags();
}
