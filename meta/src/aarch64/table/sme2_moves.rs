//! SME2's moves between vectors, ZA and ZT0, and its table lookups.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // From tile slices
    t.inst("movaz", "<w Zd>.b, za0v.b[<Wv+12>, <offset>]", "11000000000000101 Rv:2 0001 offset:4 Zd", SME2P1);
    t.inst("movaz", "<w Zd>.b, za0h.b[<Wv+12>, <offset>]", "11000000000000100 Rv:2 0001 offset:4 Zd", SME2P1);
    t.inst("movaz", "<w Zd>.(h|h|s|s|d|d), za<tile>(v|h|v|h|v|h).T[<Wv+12>, <offset>]", "11000000 (01|01|10|10|11|11) 000010 (1|0|1|0|1|0) Rv:2 0001 (tile:1 offset:3|tile:1 offset:3|tile:2 offset:2|tile:2 offset:2|tile:3 offset:1|tile:3 offset:1) Zd", SME2P1);
    t.inst("movaz", "<w Zd>.q, za<tile>(v|h).q[<Wv+12>, 0]", "1100000011000011 (1|0) Rv:2 0001 tile:4 Zd", SME2P1);
    t.inst("mova", "{<w Zd>.b x2}, za0v.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001101 Rv:2 00000 offset[3:1] Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.b x2}, za0h.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001100 Rv:2 00000 offset[3:1] Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.(h|h|s|s) x2}, za<tile>(v|h|v|h).T[<Wv+12>, <offset>:<offset+1>]", "11000000 (01|01|10|10) 000110 (1|0|1|0) Rv:2 00000 (tile:1 offset[2:1]|tile:1 offset[2:1]|tile:2 offset[1]|tile:2 offset[1]) Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.d x2}, za<tile>(v|h).d[<Wv+12>, 0:1]", "1100000011000110 (1|0) Rv:2 00000 tile:3 Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("movaz", "{<w Zd>.b x2}, za0v.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001101 Rv:2 00010 offset[3:1] Zd[4:1] 0", SME2P1);
    t.inst("movaz", "{<w Zd>.b x2}, za0h.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001100 Rv:2 00010 offset[3:1] Zd[4:1] 0", SME2P1);
    t.inst("movaz", "{<w Zd>.(h|h|s|s) x2}, za<tile>(v|h|v|h).T[<Wv+12>, <offset>:<offset+1>]", "11000000 (01|01|10|10) 000110 (1|0|1|0) Rv:2 00010 (tile:1 offset[2:1]|tile:1 offset[2:1]|tile:2 offset[1]|tile:2 offset[1]) Zd[4:1] 0", SME2P1);
    t.inst("movaz", "{<w Zd>.d x2}, za<tile>(v|h).d[<Wv+12>, 0:1]", "1100000011000110 (1|0) Rv:2 00010 tile:3 Zd[4:1] 0", SME2P1);
    t.inst("mova", "{<w Zd>.b x4}, za0h.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001100 Rv:2 001000 offset[3:2] Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.b x4}, za0v.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001101 Rv:2 001000 offset[3:2] Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.h x4}, za<tile>(v|h).h[<Wv+12>, <offset>:<offset+3>]", "1100000001000110 (1|0) Rv:2 001000 tile:1 offset[2] Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.(s|s|d|d) x4}, za<tile>(v|h|v|h).T[<Wv+12>, 0:3]", "110000001 (0|0|1|1) 000110 (1|0|1|0) Rv:2 00100 (0 tile:2|0 tile:2|tile:3|tile:3) Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("movaz", "{<w Zd>.b x4}, za0h.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001100 Rv:2 001100 offset[3:2] Zd[4:2] 00", SME2P1);
    t.inst("movaz", "{<w Zd>.b x4}, za0v.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001101 Rv:2 001100 offset[3:2] Zd[4:2] 00", SME2P1);
    t.inst("movaz", "{<w Zd>.h x4}, za<tile>(v|h).h[<Wv+12>, <offset>:<offset+3>]", "1100000001000110 (1|0) Rv:2 001100 tile:1 offset[2] Zd[4:2] 00", SME2P1);
    t.inst("movaz", "{<w Zd>.(s|s|d|d) x4}, za<tile>(v|h|v|h).T[<Wv+12>, 0:3]", "110000001 (0|0|1|1) 000110 (1|0|1|0) Rv:2 00110 (0 tile:2|0 tile:2|tile:3|tile:3) Zd[4:2] 00", SME2P1);

    // To tile slices
    t.inst("mova", "za0h.b[<Wv+12>, <offset>:<offset+1>], {<Zn>.b x2}", "11000000000001000 Rv:2 000 Zn[4:1] 000 offset[3:1]", SME2).printed_as("mov");
    t.inst("mova", "za0v.b[<Wv+12>, <offset>:<offset+1>], {<Zn>.b x2}", "11000000000001001 Rv:2 000 Zn[4:1] 000 offset[3:1]", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|v|h|h).(h|s|h|s)[<Wv+12>, <offset>:<offset+1>], {<Zn>.T x2}", "11000000 (01|10|01|10) 000100 (1|1|0|0) Rv:2 000 Zn[4:1] 000 (tile:1 offset[2:1]|tile:2 offset[1]|tile:1 offset[2:1]|tile:2 offset[1])", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|h).d[<Wv+12>, 0:1], {<Zn>.d x2}", "1100000011000100 (1|0) Rv:2 000 Zn[4:1] 000 tile:3", SME2).printed_as("mov");
    t.inst("mova", "za0h.b[<Wv+12>, <offset>:<offset+3>], {<Zn>.b x4}", "11000000000001000 Rv:2 001 Zn[4:2] 00000 offset[3:2]", SME2).printed_as("mov");
    t.inst("mova", "za0v.b[<Wv+12>, <offset>:<offset+3>], {<Zn>.b x4}", "11000000000001001 Rv:2 001 Zn[4:2] 00000 offset[3:2]", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|h).h[<Wv+12>, <offset>:<offset+3>], {<Zn>.h x4}", "1100000001000100 (1|0) Rv:2 001 Zn[4:2] 00000 tile:1 offset[2]", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|v|h|h).(s|d|s|d)[<Wv+12>, 0:3], {<Zn>.T x4}", "110000001 (0|1|0|1) 000100 (1|1|0|0) Rv:2 001 Zn[4:2] 0000 (0 tile:2|tile:3|0 tile:2|tile:3)", SME2).printed_as("mov");

    // From and to the array
    t.inst("mova", "{<w Zd>.d xN}, za.d[<Wv+8>, <offset>, vgxN]", "11000000000001100 Rv:2 01 N 00 offset:3 Zd[4:N] 0", SME2).printed_as("mov");
    t.inst("movaz", "{<w Zd>.d xN}, za.d[<Wv+8>, <offset>, vgxN]", "11000000000001100 Rv:2 01 N 10 offset:3 Zd[4:N] 0", SME2P1);
    t.inst("mova", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.d xN}", "11000000000001000 Rv:2 01 N Zn[4:N] 000 offset:3", SME2).printed_as("mov");

    // Clearing
    t.inst("zero", "za.d[<Wv+8>, <offset>, vgxN]", "11000000000011 N 00 Rv:2 0000000000 offset:3", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+1>]", "11000000000011001 Rv:2 0000000000 offset[3:1]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+1>, vgxN]", "1100000000001101 N Rv:2 00000000000 offset[2:1]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+3>]", "11000000000011101 Rv:2 00000000000 offset[3:2]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+3>, vgxN]", "1100000000001111 N Rv:2 000000000000 offset[2]", SME2P1);
    t.inst("zero", "{ zt0 }", "11000000010010000000000000000001", SME2);

    // ZT0
    t.inst("ldr", "zt0, [<Xn|SP>]", "1110000100011111100000 Rn 00000", SME2).loads(&[64]);
    t.inst("str", "zt0, [<Xn|SP>]", "1110000100111111100000 Rn 00000", SME2).stores(&[64]);
    t.inst("movt", "<w Xt>, zt0[<index>]", "11000000010011000 index[5:3] 0011111 Rt", SME2);
    t.inst("movt", "zt0[<index>], <Xt>", "11000000010011100 index[5:3] 0011111 Rt", SME2);
    t.inst("movt", "zt0[<index>, mul vl], <Zt>", "110000000100111100 index:2 0011111 Zt", SME_LUTV2);
    t.alias("movt", "zt0, <Zt>", "110000000100111100000011111 Zt", SME_LUTV2);

    // Lookups in ZT0, to consecutive vectors
    t.inst("luti2", "<w Zd>.(b|h|s), zt0, <Zn>[<index>]", "11000000110011 index:4 (00|01|10) 00 Zn Zd", SME2);
    t.inst("luti4", "<w Zd>.(b|h|s), zt0, <Zn>[<index>]", "110000001100101 index:3 (00|01|10) 00 Zn Zd", SME2);
    t.inst("luti6", "<w Zd>.b, zt0, <Zn>", "1100000011001000010000 Zn Zd", SME2P3);
    t.inst("luti2", "{<w Zd>.(b|h|s) x2}, zt0, <Zn>[<index>]", "11000000100011 index:3 1 (00|01|10) 00 Zn Zd[4:1] 0", SME2);
    t.inst("luti4", "{<w Zd>.(b|h|s) x2}, zt0, <Zn>[<index>]", "110000001000101 index:2 1 (00|01|10) 00 Zn Zd[4:1] 0", SME2);
    t.inst("luti4", "{<w Zd>.b x4}, zt0, {<Zn> x2}", "1100000010001011000000 Zn[4:1] 0 Zd[4:2] 00", SME_LUTV2);
    t.inst("luti6", "{<w Zd>.b x4}, zt0, {<Zn> x3}", "1100000010001010000000 Zn:3 00 Zd[4:2] 00", SME2P3);
    t.inst("luti2", "{<w Zd>.(b|h|s) x4}, zt0, <Zn>[<index>]", "11000000100011 index:2 10 (00|01|10) 00 Zn Zd[4:2] 00", SME2);
    t.inst("luti4", "{<w Zd>.(h|s) x4}, zt0, <Zn>[<index>]", "110000001000101 index:1 10 (01|10) 00 Zn Zd[4:2] 00", SME2);

    // The same, to strided vectors
    t.inst("luti2", "{<w Zd>.(b|h) x2 by 8}, zt0, <Zn>[<index>]", "11000000100111 index:3 10 (0|1) 00 Zn Zd[4] 0 Zd[2:0]", SME2P1);
    t.inst("luti4", "{<w Zd>.(b|h) x2 by 8}, zt0, <Zn>[<index>]", "110000001001101 index:2 10 (0|1) 00 Zn Zd[4] 0 Zd[2:0]", SME2P1);
    t.inst("luti4", "{<w Zd>.b x4 by 4}, zt0, {<Zn> x2}", "1100000010011011000000 Zn[4:1] 0 Zd[4] 00 Zd[1:0]", SME_LUTV2 & SME2P1);
    t.inst("luti6", "{<w Zd>.b x4 by 4}, zt0, {<Zn> x3}", "1100000010011010000000 Zn:3 00 Zd[4] 00 Zd[1:0]", SME2P3);
    t.inst("luti2", "{<w Zd>.(b|h) x4 by 4}, zt0, <Zn>[<index>]", "11000000100111 index:2 100 (0|1) 00 Zn Zd[4] 00 Zd[1:0]", SME2P1);
    t.inst("luti4", "{<w Zd>.h x4 by 4}, zt0, <Zn>[<index>]", "110000001001101 index:1 100100 Zn Zd[4] 00 Zd[1:0]", SME2P1);

    // Lookups in vectors
    t.inst("luti6", "{<w Zd>.h x4}, {<Zn>.h x2}, {<Zm> x2}[<index>]", "110000010 index:1 1 Zm 111101 Zn Zd[4:2] 00", SME2P3);
    t.inst("luti6", "{<w Zd>.h x4 by 4}, {<Zn>.h x2}, {<Zm> x2}[<index>]", "110000010 index:1 1 Zm 111111 Zn Zd[4] 00 Zd[1:0]", SME2P3);
}
