//! SVE's shifted and logical immediates, and the aliases of its instructions.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    let any = || SVE | SME;

    // Arithmetic with an immediate
    t.inst("add=000 sub=001 subr=011 sqadd=100 uqadd=101 sqsub=110 uqsub=111", "<rw Zdn>.b, <Zdn>.b, #<imm>", "00100101 00 100 op:3 110 imm:8 Zdn", any()).prefixable();
    t.inst("add=000 sub=001 subr=011 sqadd=100 uqadd=101 sqsub=110 uqsub=111", "<rw Zdn>.(h|s|d), <Zdn>.T, #<shifted>", "00100101 (01|10|11) 100 op:3 11 shifted:9 Zdn", any()).prefixable();
    t.alias("add=000 sub=001 subr=011 sqadd=100 uqadd=101 sqsub=110 uqsub=111", "<rw Zdn>.(h|s|d), <Zdn>.T, #0, lsl #8", "00100101 (01|10|11) 100 op:3 111 00000000 Zdn", any()).prefixable();
    t.spelling("add=000 sub=001 subr=011 sqadd=100 uqadd=101 sqsub=110 uqsub=111", "<rw Zdn>.(h|s|d), <Zdn>.T, #<imm>, lsl #8", "00100101 (01|10|11) 100 op:3 111 imm:8 Zdn", any()).prefixable();

    // Broadcast an immediate
    t.inst("dup", "<w Zd>.b, #<simm of 8>", "00100101 00 111000110 simm:8 Zd", any()).printed_as("mov");
    t.inst("dup", "<w Zd>.(h|s|d), #<simmshifted of (16|32|64)>", "00100101 (01|10|11) 11100011 simmshifted:9 Zd", any()).printed_as("mov");
    t.alias("mov", "<w Zd>.(h|s|d), #0, lsl #8", "00100101 (01|10|11) 111000111 00000000 Zd", any());
    t.spelling("dup mov", "<w Zd>.(h|s|d), #<simm of (8|24|56)>, lsl #8", "00100101 (01|10|11) 111000111 simm:8 Zd", any());
    t.spelling("fmov", "<w Zd>.(h|s|d), #0.0", "00100101 (01|10|11) 111000110 00000000 Zd", any());
    t.inst("cpy", "<(w|rw) Zd>.b, <Pg>/(z|m), #<simm of 8>", "00000101 00 01 Pg:4 0 (0|1) 0 simm:8 Zd", any()).printed_as("mov").prefixable();
    t.inst("cpy", "<w Zd>.(h|s|d), <Pg>/z, #<simmshifted of (16|32|64)>", "00000101 (01|10|11) 01 Pg:4 00 simmshifted:9 Zd", any()).printed_as("mov").prefixable();
    t.inst("cpy", "<rw Zd>.(h|s|d), <Pg>/m, #<simmshifted of (16|32|64)>", "00000101 (01|10|11) 01 Pg:4 01 simmshifted:9 Zd", any()).printed_as("mov").prefixable();
    t.alias("mov", "<w Zd>.(h|s|d), <Pg>/z, #0, lsl #8", "00000101 (01|10|11) 01 Pg:4 001 00000000 Zd", any()).prefixable();
    t.alias("mov", "<rw Zd>.(h|s|d), <Pg>/m, #0, lsl #8", "00000101 (01|10|11) 01 Pg:4 011 00000000 Zd", any()).prefixable();
    t.spelling("cpy mov", "<w Zd>.(h|s|d), <Pg>/z, #<simm of (8|24|56)>, lsl #8", "00000101 (01|10|11) 01 Pg:4 001 simm:8 Zd", any()).prefixable();
    t.spelling("cpy mov", "<rw Zd>.(h|s|d), <Pg>/m, #<simm of (8|24|56)>, lsl #8", "00000101 (01|10|11) 01 Pg:4 011 simm:8 Zd", any()).prefixable();
    t.spelling("fmov", "<rw Zd>.(h|s|d), <Pg>/m, #0.0", "00000101 (01|10|11) 01 Pg:4 010 00000000 Zd", any()).prefixable();

    // Logical immediates. The bits do not tell the element size, so the smallest that fits is printed.
    t.inst("orr=00 eor=01 and=10", "<rw Zdn>.d, <Zdn>.d, #<mask of 64 hex>", "00000101 op:2 0000 mask:13 Zdn", any()).prefixable();
    t.alias("orr=00 eor=01 and=10", "<rw Zdn>.(b|h|s), <Zdn>.T, #<mask of (8|16|32) hex>", "00000101 op:2 0000 mask:13 Zdn", any()).prefixable();
    t.spelling("orn=00 eon=01 bic=10", "<rw Zdn>.(b|h|s|d), <Zdn>.T, #<notmask of (8|16|32|64)>", "00000101 op:2 0000 notmask:13 Zdn", any()).prefixable();
    t.inst("dupm", "<w Zd>.d, #<mask of 64 hex>", "00000101110000 mask:13 Zd", any());
    t.alias("mov", "<w Zd>.(h|s|d), #<dupmask of (16|32|64)>", "00000101110000 dupmask:13 Zd", any());
    t.alias("dupm", "<w Zd>.(b|h|s), #<mask of (8|16|32) hex>", "00000101110000 mask:13 Zd", any());

    // Moves
    t.alias("mov", "<w Zd>.d, <Zn>.d", "00000100011 Zn 001100 Zn Zd", any());
    t.alias("mov", "<rw Zd>.(b|h|s|d), <Pv>/m, <Zn>.T", "00000101 (00|01|10|11) 1 Zd 11 Pv:4 Zn Zd", any());
    t.alias("mov", "<w Pd>.b, <Pn>.b", "001001011000 Pn:4 01 Pn:4 0 Pn:4 0 Pd:4", any());
    t.alias("movs", "<w Pd>.b, <Pn>.b", "001001011100 Pn:4 01 Pn:4 0 Pn:4 0 Pd:4", any()).sets_flags();
    t.alias("mov", "<w Pd>.b, <Pg>/z, <Pn>.b", "001001010000 Pn:4 01 Pg:4 0 Pn:4 0 Pd:4", any());
    t.alias("movs", "<w Pd>.b, <Pg>/z, <Pn>.b", "001001010100 Pn:4 01 Pg:4 0 Pn:4 0 Pd:4", any()).sets_flags();
    t.alias("mov", "<rw Pd>.b, <Pg>/m, <Pn>.b", "001001010000 Pd:4 01 Pg:4 1 Pn:4 1 Pd:4", any());
    t.alias("not", "<w Pd>.b, <Pg>/z, <Pn>.b", "001001010000 Pg:4 01 Pg:4 1 Pn:4 0 Pd:4", any());
    t.alias("nots", "<w Pd>.b, <Pg>/z, <Pn>.b", "001001010100 Pg:4 01 Pg:4 1 Pn:4 0 Pd:4", any()).sets_flags();
    t.spelling("and=00 orr=01 eor=10 bic=11", "<w Zd>.(b|h|s), <Zn>.T, <Zm>.T", "00000100 op:2 1 Zm 001100 Zn Zd", any());

    // A predicate-as-counter is moved, loaded and stored like any predicate.
    t.spelling("mov", "<w PNd>.b, <PNn>.b", "001001011000 PNn:4 01 PNn:4 0 PNn:4 0 PNd:4", any());
    t.spelling("pfalse", "<w PNd>.b", "0010010100011000111001000000 PNd:4", any());
    t.synonym("ldr", "<w PNt>, [<Xn|SP>(, #<simm>, mul vl)?]", "1000010110 simm[8:3] 000 simm[2:0] Rn 0 PNt:4", any()).loads(&[]);
    t.synonym("str", "<PNt>, [<Xn|SP>(, #<simm>, mul vl)?]", "1110010110 simm[8:3] 000 simm[2:0] Rn 0 PNt:4", any()).stores(&[]);

    // Comparisons with the sources swapped
    t.synonym("cmpls=00 cmplo=01 cmple=10 cmplt=11", "<w Pd>.(b|h|s|d), <Pg>/z, <Zm>.T, <Zn>.T", "00100100 (00|01|10|11) 0 Zm op[1] 00 Pg:3 Zn op[0] Pd:4", any()).sets_flags();
    t.synonym("fcmle=000 fcmlt=001 facle=101 faclt=111", "<w Pd>.(h|s|d), <Pg>/z, <Zm>.T, <Zn>.T", "01100101 (01|10|11) 0 Zm op[2] 1 op[1] Pg:3 Zn op[0] Pd:4", any());
}
