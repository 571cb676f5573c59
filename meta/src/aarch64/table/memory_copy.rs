//! Memory copy and set. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // memcms
    t.inst(
        "cpyfp=00000 cpyfpwt=00001 cpyfprt=00010 cpyfpt=00011 cpyfpwn=00100 cpyfpwtwn=00101 cpyfprtwn=00110 \
         cpyfptwn=00111 cpyfprn=01000 cpyfpwtrn=01001 cpyfprtrn=01010 cpyfptrn=01011 cpyfpn=01100 cpyfpwtn=01101 \
         cpyfprtn=01110 cpyfptn=01111 cpyp=10000 cpypwt=10001 cpyprt=10010 cpypt=10011 cpypwn=10100 cpypwtwn=10101 \
         cpyprtwn=10110 cpyptwn=10111 cpyprn=11000 cpypwtrn=11001 cpyprtrn=11010 cpyptrn=11011 cpypn=11100 \
         cpypwtn=11101 cpyprtn=11110 cpyptn=11111",
        "[<rw Xd nozr>]!, [<rw Xs nozr>]!, <rw Xn nozr>!", "00011 op[4] 01000 Rs op[3:0] 01 Rn Rd", MOPS).updates(&[]).distinct("Rd Rs Rn").sets_flags();
    t.inst(
        "cpyfm=0010000 cpyfmwt=0010001 cpyfmrt=0010010 cpyfmt=0010011 cpyfmwn=0010100 cpyfmwtwn=0010101 \
         cpyfmrtwn=0010110 cpyfmtwn=0010111 cpyfmrn=0011000 cpyfmwtrn=0011001 cpyfmrtrn=0011010 cpyfmtrn=0011011 \
         cpyfmn=0011100 cpyfmwtn=0011101 cpyfmrtn=0011110 cpyfmtn=0011111 cpyfe=0100000 cpyfewt=0100001 \
         cpyfert=0100010 cpyfet=0100011 cpyfewn=0100100 cpyfewtwn=0100101 cpyfertwn=0100110 cpyfetwn=0100111 \
         cpyfern=0101000 cpyfewtrn=0101001 cpyfertrn=0101010 cpyfetrn=0101011 cpyfen=0101100 cpyfewtn=0101101 \
         cpyfertn=0101110 cpyfetn=0101111 cpym=1010000 cpymwt=1010001 cpymrt=1010010 cpymt=1010011 cpymwn=1010100 \
         cpymwtwn=1010101 cpymrtwn=1010110 cpymtwn=1010111 cpymrn=1011000 cpymwtrn=1011001 cpymrtrn=1011010 \
         cpymtrn=1011011 cpymn=1011100 cpymwtn=1011101 cpymrtn=1011110 cpymtn=1011111 cpye=1100000 cpyewt=1100001 \
         cpyert=1100010 cpyet=1100011 cpyewn=1100100 cpyewtwn=1100101 cpyertwn=1100110 cpyetwn=1100111 cpyern=1101000 \
         cpyewtrn=1101001 cpyertrn=1101010 cpyetrn=1101011 cpyen=1101100 cpyewtn=1101101 cpyertn=1101110 \
         cpyetn=1101111",
        "[<rw Xd nozr>]!, [<rw Xs nozr>]!, <rw Xn nozr>!", "00011 op[6] 01 op[5:4] 0 Rs op[3:0] 01 Rn Rd", MOPS).updates(&[]).distinct("Rd Rs Rn").flags("nzcv", "");
    t.inst("setp=00 setpt=01 setpn=10 setptn=11", "[<rw Xd nozr>]!, <rw Xn nozr>!, <Xs>", "00011001110 Rs 00 op:2 01 Rn Rd", MOPS).stores(&[]).distinct("Rd Rn Rs").sets_flags();
    t.inst(
        "setm=0100 setmt=0101 setmn=0110 setmtn=0111 sete=1000 setet=1001 seten=1010 setetn=1011",
        "[<rw Xd nozr>]!, <rw Xn nozr>!, <Xs>", "00011001110 Rs op:4 01 Rn Rd", MOPS).stores(&[]).distinct("Rd Rn Rs").flags("nzcv", "");
    t.inst("setgp=00 setgpt=01 setgpn=10 setgptn=11", "[<rw Xd nozr>]!, <rw Xn nozr>!, <Xs>", "00011101110 Rs 00 op:2 01 Rn Rd", MOPS & MTE).stores(&[]).distinct("Rd Rn Rs").sets_flags();
    t.inst(
        "setgm=0100 setgmt=0101 setgmn=0110 setgmtn=0111 setge=1000 setget=1001 setgen=1010 setgetn=1011",
        "[<rw Xd nozr>]!, <rw Xn nozr>!, <Xs>", "00011101110 Rs op:4 01 Rn Rd", MOPS & MTE).stores(&[]).distinct("Rd Rn Rs").flags("nzcv", "");

    // memset_go
    t.inst("setgop=00 setgopt=01 setgopn=10 setgoptn=11", "[<rw Xd nozr>]!, <rw Xn nozr>!", "000111011101111100 op:2 00 Rn Rd", MOPS_GO).stores(&[]).distinct("Rd Rn").sets_flags();
    t.inst(
        "setgom=0100 setgomt=0101 setgomn=0110 setgomtn=0111 setgoe=1000 setgoet=1001 setgoen=1010 setgoetn=1011",
        "[<rw Xd nozr>]!, <rw Xn nozr>!", "0001110111011111 op:4 00 Rn Rd", MOPS_GO).stores(&[]).distinct("Rd Rn").flags("nzcv", "");
}
