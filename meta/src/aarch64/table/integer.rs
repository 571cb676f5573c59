//! The integer instructions that have no aliases of their own. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // addsub_immtags
    t.inst("addg=0 subg=1", "<w Xd|SP>, <Xn|SP>, #<imm>, #<imm2>", "1 op:1 01000110 imm[9:4] 00 imm2:4 Rn Rd", MTE);

    // minmax_imm
    t.inst("smax=0 smin=1", "<w (W|X)d>, <Tn>, #<simm>", "(0|1) 00100011100 op:1 0 simm:8 Rn Rd", CSSC);
    t.inst("umax=0 umin=1", "<w (W|X)d>, <Tn>, #<imm>", "(0|1) 00100011100 op:1 1 imm:8 Rn Rd", CSSC);

    // addsub_pt
    t.inst("addpt=0 subpt=1", "<w Xd|SP>, <Xn|SP>, <Xm>(, lsl #<shift>)?", "1 op:1 011010000 Rm 001 shift:3 Rn Rd", CPA);

    // condcmp_imm
    t.inst("ccmn=0 ccmp=1", "<(W|X)n>, #<imm>, #<imm2>, <cond>", "(0|1) op:1 111010010 imm:5 cond:4 10 Rn 0 imm2:4", BASE).sets_flags();

    // condcmp_reg
    t.inst("ccmn=0 ccmp=1", "<(W|X)n>, <Tm>, #<imm>, <cond>", "(0|1) op:1 111010010 Rm cond:4 00 Rn 0 imm:4", BASE).sets_flags();

    // dp_1src
    t.inst("rbit=00 rev16=01 clz=10 cls=11", "<w (W|X)d>, <Tn>", "(0|1) 101101011000000000 op[1] 0 op[0] Rn Rd", BASE);
    t.inst("rev", "<w (W|X)d>, <Tn>", "(0|1) 10110101100000000001 (0|1) Rn Rd", BASE);
    t.inst("ctz=0110 cnt=0111 abs=1000", "<w (W|X)d>, <Tn>", "(0|1) 10110101100000000 op:4 Rn Rd", CSSC);
    t.inst("rev32", "<w Xd>, <Xn>", "1101101011000000000010 Rn Rd", BASE);
    t.inst(
        "pacia=000 pacib=001 pacda=010 pacdb=011 autia=100 autib=101 autda=110 autdb=111",
        "<rw Xd>, <Xn|SP>", "1101101011000001000 op:3 Rn Rd", PAUTH);
    t.inst(
        "paciza=01000 pacizb=01001 pacdza=01010 pacdzb=01011 autiza=01100 autizb=01101 autdza=01110 autdzb=01111 \
         xpaci=10000 xpacd=10001",
        "<rw Xd>", "11011010110000010 op:5 11111 Rd", PAUTH);
    t.inst("pacnbiasppc=00 pacnbibsppc=01 paciasppc=10 pacibsppc=11", "", "110110101100000110 op[1] 00 op[0] 1111111110", PAUTH_LR).implicit("rw X30, r SP");
    t.inst("pacia171615=000 pacib171615=001 autia171615=110 autib171615=111", "", "110110101100000110 op[2:1] 1 op[0] 1111111110", PAUTH_LR).implicit("rw X17, r X16, r X15");
    t.inst("autiasppcr=0 autibsppcr=1", "<Xn>", "110110101100000110010 op:1 Rn 11110", PAUTH_LR).implicit("rw X30, r SP");

    // dp_2src
    t.inst("udiv=0 sdiv=1", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011010110 Rm 00001 op:1 Rn Rd", BASE);
    t.inst("lslv", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011010110 Rm 001000 Rn Rd", BASE).printed_as("lsl");
    t.inst("lsrv", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011010110 Rm 001001 Rn Rd", BASE).printed_as("lsr");
    t.inst("asrv", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011010110 Rm 001010 Rn Rd", BASE).printed_as("asr");
    t.inst("rorv", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011010110 Rm 001011 Rn Rd", BASE).printed_as("ror");
    t.inst("crc32b=000 crc32h=001 crc32w=010 crc32cb=100 crc32ch=101 crc32cw=110", "<w Wd>, <Wn>, <Wm>", "00011010110 Rm 010 op:3 Rn Rd", CRC);
    t.inst("smax=00 umax=01 smin=10 umin=11", "<w (W|X)d>, <Tn>, <Tm>", "(0|1) 0011010110 Rm 0110 op:2 Rn Rd", CSSC);
    t.inst("subp", "<w Xd>, <Xn|SP>, <Xm|SP>", "10011010110 Rm 000000 Rn Rd", MTE);
    t.inst("irg", "<w Xd|SP>, <Xn|SP>(, <Xm>)?", "10011010110 Rm 000100 Rn Rd", MTE);
    t.inst("gmi", "<w Xd>, <Xn|SP>, <Xm>", "10011010110 Rm 000101 Rn Rd", MTE);
    t.inst("pacga", "<w Xd>, <Xn>, <Xm|SP>", "10011010110 Rm 001100 Rn Rd", PAUTH);
    t.inst("crc32x=0 crc32cx=1", "<w Wd>, <Wn>, <Xm>", "10011010110 Rm 010 op:1 11 Rn Rd", CRC);
    t.inst("subps", "<w Xd>, <Xn|SP>, <Xm|SP>", "10111010110 Rm 000000 Rn Rd", MTE).sets_flags();

    // rmif
    t.inst("rmif", "<Xn>, #<imm>, #<imm2>", "10111010000 imm:6 00001 Rn 0 imm2:4", FLAGM).flags("nzcv", "nzcv");

    // setf
    t.inst("setf8=0 setf16=1", "<Wn>", "00111010000000000 op:1 0010 Rn 01101", FLAGM).flags("", "nzv");
}
