//! The integer instructions that have aliases: addition, logic, moves, bit fields, selection and multiplication.

use super::*;

pub fn table(t: &mut Table) {
    add_and_subtract(t);
    logic(t);
    bit_fields(t);
    select_and_multiply(t);
}

#[rustfmt::skip]
fn add_and_subtract(t: &mut Table) {
    // Immediate
    t.inst("add=0 sub=1", "<w (W|X)d|SP>, <Tn|SP>, #<shifted>", "(0|1) op:1 0100010 shifted:13 Rn Rd", BASE);
    t.inst("adds=0 subs=1", "<w (W|X)d>, <Tn|SP>, #<shifted>", "(0|1) op:1 1100010 shifted:13 Rn Rd", BASE).sets_flags();
    t.alias("cmn=0 cmp=1", "<(W|X)n|SP>, #<shifted>", "(0|1) op:1 1100010 shifted:13 Rn 11111", BASE).sets_flags();
    t.alias("add=0 sub=1", "<w (W|X)d|SP>, <Tn|SP>, #<imm>, lsl #12", "(0|1) op:1 01000101 imm:12 Rn Rd", BASE);
    t.alias("adds=0 subs=1", "<w (W|X)d>, <Tn|SP>, #<imm>, lsl #12", "(0|1) op:1 11000101 imm:12 Rn Rd", BASE).sets_flags();
    t.alias("cmn=0 cmp=1", "<(W|X)n|SP>, #<imm>, lsl #12", "(0|1) op:1 11000101 imm:12 Rn 11111", BASE).sets_flags();
    t.spelling("add=1 sub=0", "<w (W|X)d|SP>, <Tn|SP>, #<0-shifted>", "(0|1) op:1 0100010 shifted:13 Rn Rd", BASE);
    t.spelling("adds=1 subs=0", "<w (W|X)d>, <Tn|SP>, #<0-shifted>", "(0|1) op:1 1100010 shifted:13 Rn Rd", BASE);
    t.spelling("cmn=1 cmp=0", "<(W|X)n|SP>, #<0-shifted>", "(0|1) op:1 1100010 shifted:13 Rn 11111", BASE);
    t.spelling("add=1 sub=0", "<w (W|X)d|SP>, <Tn|SP>, #<0-imm>, lsl #12", "(0|1) op:1 01000101 imm:12 Rn Rd", BASE);
    t.spelling("adds=1 subs=0", "<w (W|X)d>, <Tn|SP>, #<0-imm>, lsl #12", "(0|1) op:1 11000101 imm:12 Rn Rd", BASE);
    t.spelling("cmn=1 cmp=0", "<(W|X)n|SP>, #<0-imm>, lsl #12", "(0|1) op:1 11000101 imm:12 Rn 11111", BASE);

    // Shifted register
    t.inst("add=0 sub=1", "<w (W|X)d>, <Tn>, <Tm>(, lsl #<imm>)?", "(0|1) op:1 001011000 Rm (0 imm:5|imm:6) Rn Rd", BASE);
    t.inst("add=0 sub=1", "<w (W|W|X|X)d>, <Tn>, <Tm>, (lsr|asr|lsr|asr) #<imm>", "(0|0|1|1) op:1 001011 (01|10|01|10) 0 Rm (0 imm:5|0 imm:5|imm:6|imm:6) Rn Rd", BASE);
    t.inst("adds=0 subs=1", "<w (W|X)d>, <Tn>, <Tm>(, lsl #<imm>)?", "(0|1) op:1 101011000 Rm (0 imm:5|imm:6) Rn Rd", BASE).sets_flags();
    t.inst("adds=0 subs=1", "<w (W|W|X|X)d>, <Tn>, <Tm>, (lsr|asr|lsr|asr) #<imm>", "(0|0|1|1) op:1 101011 (01|10|01|10) 0 Rm (0 imm:5|0 imm:5|imm:6|imm:6) Rn Rd", BASE).sets_flags();
    t.alias("cmn=0 cmp=1", "<(W|X)n>, <Tm>(, lsl #<imm>)?", "(0|1) op:1 101011000 Rm (0 imm:5|imm:6) Rn 11111", BASE).sets_flags();
    t.alias("cmn=0 cmp=1", "<(W|W|X|X)n>, <Tm>, (lsr|asr|lsr|asr) #<imm>", "(0|0|1|1) op:1 101011 (01|10|01|10) 0 Rm (0 imm:5|0 imm:5|imm:6|imm:6) Rn 11111", BASE).sets_flags();
    t.alias("neg", "<w (W|X)d>, <Tm>(, lsl #<imm>)?", "(0|1) 1001011000 Rm (0 imm:5|imm:6) 11111 Rd", BASE);
    t.alias("neg", "<w (W|W|X|X)d>, <Tm>, (lsr|asr|lsr|asr) #<imm>", "(0|0|1|1) 1001011 (01|10|01|10) 0 Rm (0 imm:5|0 imm:5|imm:6|imm:6) 11111 Rd", BASE);
    t.alias("negs", "<w (W|X)d>, <Tm>(, lsl #<imm>)?", "(0|1) 1101011000 Rm (0 imm:5|imm:6) 11111 Rd", BASE).sets_flags();
    t.alias("negs", "<w (W|W|X|X)d>, <Tm>, (lsr|asr|lsr|asr) #<imm>", "(0|0|1|1) 1101011 (01|10|01|10) 0 Rm (0 imm:5|0 imm:5|imm:6|imm:6) 11111 Rd", BASE).sets_flags();

    // Extended register. Beside the stack pointer, the extension that changes nothing is written as a shift.
    t.alias("add=0 sub=1", "<w (W|X)d|SP>, <Tn|SP>, <Tm>(, lsl #<imm max 4>)?", "(0|1) op:1 001011001 Rm (010|011) imm:3 Rn Rd", BASE).when_sp();
    t.alias("adds=0 subs=1", "<w (W|X)d>, <Tn|SP>, <Tm>(, lsl #<imm max 4>)?", "(0|1) op:1 101011001 Rm (010|011) imm:3 Rn Rd", BASE).when_sp().sets_flags();
    t.alias("cmn=0 cmp=1", "<(W|X)n|SP>, <Tm>(, lsl #<imm max 4>)?", "(0|1) op:1 101011001 Rm (010|011) imm:3 Rn 11111", BASE).when_sp().sets_flags();
    t.inst("add=0 sub=1", "<w Wd|SP>, <Wn|SP>, <Wm>, (uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx)( #<imm max 4>)?", "0 op:1 001011001 Rm (000|001|010|011|100|101|110|111) imm:3 Rn Rd", BASE);
    t.inst("add=0 sub=1", "<w Xd|SP>, <Xn|SP>, <(W|W|W|X|W|W|W|X)m>, (uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx)( #<imm max 4>)?", "1 op:1 001011001 Rm (000|001|010|011|100|101|110|111) imm:3 Rn Rd", BASE);
    t.inst("adds=0 subs=1", "<w Wd>, <Wn|SP>, <Wm>, (uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx)( #<imm max 4>)?", "0 op:1 101011001 Rm (000|001|010|011|100|101|110|111) imm:3 Rn Rd", BASE).sets_flags();
    t.inst("adds=0 subs=1", "<w Xd>, <Xn|SP>, <(W|W|W|X|W|W|W|X)m>, (uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx)( #<imm max 4>)?", "1 op:1 101011001 Rm (000|001|010|011|100|101|110|111) imm:3 Rn Rd", BASE).sets_flags();
    t.alias("cmn=0 cmp=1", "<Wn|SP>, <Wm>, (uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx)( #<imm max 4>)?", "0 op:1 101011001 Rm (000|001|010|011|100|101|110|111) imm:3 Rn 11111", BASE).sets_flags();
    t.alias("cmn=0 cmp=1", "<Xn|SP>, <(W|W|W|X|W|W|W|X)m>, (uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx)( #<imm max 4>)?", "1 op:1 101011001 Rm (000|001|010|011|100|101|110|111) imm:3 Rn 11111", BASE).sets_flags();

    // With carry
    t.inst("adc=0 sbc=1", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) op:1 011010000 Rm 000000 Rn Rd", BASE).flags("c", "");
    t.inst("adcs=0 sbcs=1", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) op:1 111010000 Rm 000000 Rn Rd", BASE).flags("c", "nzcv");
    t.alias("ngc", "<w (W|X)d>, <Tm>", "(0|1) 1011010000 Rm 000000 11111 Rd", BASE).flags("c", "");
    t.alias("ngcs", "<w (W|X)d>, <Tm>", "(0|1) 1111010000 Rm 000000 11111 Rd", BASE).flags("c", "nzcv");

    t.synonym("cmpp", "<Xn|SP>, <Xm|SP>", "10111010110 Rm 000000 Rn 11111", MTE).sets_flags();
}

#[rustfmt::skip]
fn logic(t: &mut Table) {
    // Shifted register
    t.inst("and=000 bic=001 orr=010 orn=011 eor=100 eon=101", "<w (W|X)d>, <Tn>, <Tm>(, lsl #<imm>)?", "(0|1) op[2:1] 0101000 op[0] Rm (0 imm:5|imm:6) Rn Rd", BASE);
    t.inst("and=000 bic=001 orr=010 orn=011 eor=100 eon=101", "<w Wd>, <Wn>, <Wm>, (lsr|asr|ror) #<imm>", "0 op[2:1] 01010 (01|10|11) op[0] Rm 0 imm:5 Rn Rd", BASE);
    t.inst("and=000 bic=001 orr=010 orn=011 eor=100 eon=101", "<w Xd>, <Xn>, <Xm>, (lsr|asr|ror) #<imm>", "1 op[2:1] 01010 (01|10|11) op[0] Rm imm:6 Rn Rd", BASE);
    t.inst("ands=0 bics=1", "<w (W|X)d>, <Tn>, <Tm>(, lsl #<imm>)?", "(0|1) 110101000 op:1 Rm (0 imm:5|imm:6) Rn Rd", BASE).sets_flags();
    t.inst("ands=0 bics=1", "<w Wd>, <Wn>, <Wm>, (lsr|asr|ror) #<imm>", "01101010 (01|10|11) op:1 Rm 0 imm:5 Rn Rd", BASE).sets_flags();
    t.inst("ands=0 bics=1", "<w Xd>, <Xn>, <Xm>, (lsr|asr|ror) #<imm>", "11101010 (01|10|11) op:1 Rm imm:6 Rn Rd", BASE).sets_flags();
    t.alias("tst", "<(W|X)n>, <Tm>(, lsl #<imm>)?", "(0|1) 1101010000 Rm (0 imm:5|imm:6) Rn 11111", BASE).sets_flags();
    t.alias("tst", "<Wn>, <Wm>, (lsr|asr|ror) #<imm>", "01101010 (01|10|11) 0 Rm 0 imm:5 Rn 11111", BASE).sets_flags();
    t.alias("tst", "<Xn>, <Xm>, (lsr|asr|ror) #<imm>", "11101010 (01|10|11) 0 Rm imm:6 Rn 11111", BASE).sets_flags();
    t.alias("mvn", "<w (W|X)d>, <Tm>(, lsl #<imm>)?", "(0|1) 0101010001 Rm (0 imm:5|imm:6) 11111 Rd", BASE);
    t.alias("mvn", "<w Wd>, <Wm>, (lsr|asr|ror) #<imm>", "00101010 (01|10|11) 1 Rm 0 imm:5 11111 Rd", BASE);
    t.alias("mvn", "<w Xd>, <Xm>, (lsr|asr|ror) #<imm>", "10101010 (01|10|11) 1 Rm imm:6 11111 Rd", BASE);

    // Immediate
    t.inst("and=00 orr=01 eor=10", "<w (W|X)d|SP>, <Tn>, #<mask of (32|64) hex>", "(0|1) op:2 100100 (0 mask:12|mask:13) Rn Rd", BASE);
    t.inst("ands", "<w (W|X)d>, <Tn>, #<mask of (32|64) hex>", "(0|1) 11100100 (0 mask:12|mask:13) Rn Rd", BASE).sets_flags();
    t.alias("tst", "<(W|X)n>, #<mask of (32|64) hex>", "(0|1) 11100100 (0 mask:12|mask:13) Rn 11111", BASE).sets_flags();
    t.spelling("bic=00 orn=01 eon=10", "<w (W|X)d|SP>, <Tn>, #<notmask of (32|64)>", "(0|1) op:2 100100 (0 notmask:12|notmask:13) Rn Rd", BASE);
    t.spelling("bics", "<w (W|X)d>, <Tn>, #<notmask of (32|64)>", "(0|1) 11100100 (0 notmask:12|notmask:13) Rn Rd", BASE);

    // Moves. Of the three ways to `mov` a constant, each takes only what those before it cannot.
    t.alias("mov", "<w (W|X)d>, <Tm>", "(0|1) 0101010000 Rm 000000 11111 Rd", BASE);
    t.alias("mov", "<w (W|X)d|SP>, <Tn|SP>", "(0|1) 001000100 000000000000 Rn Rd", BASE).when_sp();
    t.inst("movn=00 movz=10", "<w (W|X)d>, #<imm>, lsl #<shift>", "(0|1) op:2 100101 (0 shift[4]|shift[5:4]) imm:16 Rd", BASE);
    t.synonym("movn=00 movz=10", "<w (W|X)d>, #<imm>", "(0|1) op:2 100101 00 imm:16 Rd", BASE);
    t.inst("movk", "<rw (W|X)d>, #<imm>(, lsl #<shift>)?", "(0|1) 11100101 (0 shift[4]|shift[5:4]) imm:16 Rd", BASE);
    t.alias("mov", "<w (W|X)d>, #<wide of (32|64)>", "(0|1) 10100101 (0 wide:17|wide:18) Rd", BASE);
    t.alias("mov", "<w (W|X)d>, #<notwide of (32|64)>", "(0|1) 00100101 (0 notwide:17|notwide:18) Rd", BASE);
    t.alias("movn", "<w Wd>, #65535", "00010010100 1111111111111111 Rd", BASE);
    t.alias("mov", "<w (W|X)d|SP>, #<movmask of (32|64)>", "(0|1) 01100100 (0 movmask:12|movmask:13) 11111 Rd", BASE);
    t.spelling("mov", "<w (W|X)d|SP>, #<mask of (32|64)>", "(0|1) 01100100 (0 mask:12|mask:13) 11111 Rd", BASE);
}

#[rustfmt::skip]
fn bit_fields(t: &mut Table) {
    t.inst("sbfm=00 ubfm=10", "<w (W|X)d>, <Tn>, #<immr>, #<imms>", "(0|1) op:2 100110 (00 immr:5 0 imms:5|1 immr:6 imms:6) Rn Rd", BASE);
    t.inst("bfm", "<rw (W|X)d>, <Tn>, #<immr>, #<imms>", "(0|1) 01100110 (00 immr:5 0 imms:5|1 immr:6 imms:6) Rn Rd", BASE);
    t.alias("asr=00 lsr=10", "<w (W|X)d>, <Tn>, #<immr>", "(0|1) op:2 100110 (00 immr:5 011111|1 immr:6 111111) Rn Rd", BASE);
    t.alias("lsl", "<w (W|X)d>, <Tn>, #<left of (32|64)>", "(0|1) 10100110 (00 left[10:6] 0 left[4:0]|1 left:12) Rn Rd", BASE);
    t.alias("sxtb=0000 sxth=0001 uxtb=1000 uxth=1001", "<w Wd>, <Wn>", "0 op[3:2] 1001100 000000 0 op[1:0] 111 Rn Rd", BASE);
    t.alias("sxtb=00 sxth=01 sxtw=11", "<w Xd>, <Wn>", "1001001101 000000 0 op:2 111 Rn Rd", BASE);
    t.spelling("uxtb=0 uxth=1", "<w Xd>, <Wn>", "0101001100 000000 00 op:1 111 Rn Rd", BASE);
    t.spelling("uxtw", "<w Xd>, <Wn>", "1101001101 000000 011111 Rn Rd", BASE);
    t.alias("sbfx=00 ubfx=10", "<w (W|X)d>, <Tn>, #<immr>, #<extracted of (32|64)>", "(0|1) op:2 100110 (00 immr:5 0 extracted:5|1 immr:6 extracted:6) Rn Rd", BASE);
    t.alias("sbfiz=00 ubfiz=10", "<w (W|X)d>, <Tn>, #<position of (32|64)>, #<inserted of (32|64)>", "(0|1) op:2 100110 (00 position:5 0 inserted:5|1 position:6 inserted:6) Rn Rd", BASE);
    t.alias("bfc", "<rw (W|X)d>, #<position of (32|64)>, #<inserted of (32|64)>", "(0|1) 01100110 (00 position:5 0 inserted:5|1 position:6 inserted:6) 11111 Rd", BASE);
    t.alias("bfxil", "<rw (W|X)d>, <Tn>, #<immr>, #<extracted of (32|64)>", "(0|1) 01100110 (00 immr:5 0 extracted:5|1 immr:6 extracted:6) Rn Rd", BASE);
    t.alias("bfi", "<rw (W|X)d>, <Tn>, #<position of (32|64)>, #<inserted of (32|64)>", "(0|1) 01100110 (00 position:5 0 inserted:5|1 position:6 inserted:6) Rn Rd", BASE);
    t.inst("extr", "<w (W|X)d>, <Tn>, <Tm>, #<imm>", "(0|1) 00100111 (0|1) 0 Rm (0 imm:5|imm:6) Rn Rd", BASE);
    t.alias("ror", "<w (W|X)d>, <Tn>, #<imm>", "(0|1) 00100111 (0|1) 0 Rn (0 imm:5|imm:6) Rn Rd", BASE);
    t.synonym("rev64", "<w Xd>, <Xn>", "1101101011000000000011 Rn Rd", BASE);
}

#[rustfmt::skip]
fn select_and_multiply(t: &mut Table) {
    t.inst("csel=00 csinc=01 csinv=10 csneg=11", "<w (W|X)d>, <Tn>, <Tm>, <cond>", "(0|1) op[1] 011010100 Rm cond:4 0 op[0] Rn Rd", BASE);
    t.alias("cset=01 csetm=10", "<w (W|X)d>, <invcond>", "(0|1) op[1] 011010100 11111 invcond:4 0 op[0] 11111 Rd", BASE);
    t.alias("cinc=01 cinv=10 cneg=11", "<w (W|X)d>, <Tn>, <invcond>", "(0|1) op[1] 011010100 Rn invcond:4 0 op[0] Rn Rd", BASE);

    t.inst("madd=0 msub=1", "<w (W|X)d>, <Tn>, <Tm>, <Ta>", "(0|1) 0011011000 Rm op:1 Ra Rn Rd", BASE);
    t.alias("mul=0 mneg=1", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011011000 Rm op:1 11111 Rn Rd", BASE);
    t.inst("smaddl=00 smsubl=01 umaddl=10 umsubl=11", "<w Xd>, <Wn>, <Wm>, <Xa>", "10011011 op[1] 01 Rm op[0] Ra Rn Rd", BASE);
    t.alias("smull=00 smnegl=01 umull=10 umnegl=11", "<w Xd>, <Wn>, <Wm>", "10011011 op[1] 01 Rm op[0] 11111 Rn Rd", BASE);
    t.inst("smulh=0 umulh=1", "<w Xd>, <Xn>, <Xm>", "10011011 op:1 10 Rm 011111 Rn Rd", BASE);
    t.inst("maddpt=0 msubpt=1", "<w Xd>, <Xn>, <Xm>, <Xa>", "10011011011 Rm op:1 Ra Rn Rd", CPA);
}
