//! SME.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // Outer products
    t.inst("bfmopa=0 bfmops=1", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "10000001100 Zm Pm:3 Pn:3 Zn op:1 00 tile:2", SME);
    t.inst("fmopa=0 fmops=1", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "10000001101 Zm Pm:3 Pn:3 Zn op:1 00 tile:2", SME);
    t.inst("fmopa=0 fmops=1", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.s, <Zm>.s", "10000000100 Zm Pm:3 Pn:3 Zn op:1 00 tile:2", SME);
    t.inst(
        "smopa=000 smops=001 sumopa=010 sumops=011 usmopa=100 usmops=101 umopa=110 umops=111",
        "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.b, <Zm>.b", "1010000 op[2] 10 op[1] Zm Pm:3 Pn:3 Zn op[0] 00 tile:2", SME);
    t.inst("fmopa=0 fmops=1", "za<tile>.d, <Pn>/m, <Pm>/m, <Zn>.d, <Zm>.d", "10000000110 Zm Pm:3 Pn:3 Zn op:1 0 tile:3", SME_F64F64);
    t.inst(
        "smopa=000 smops=001 sumopa=010 sumops=011 usmopa=100 usmops=101 umopa=110 umops=111",
        "za<tile>.d, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "1010000 op[2] 11 op[1] Zm Pm:3 Pn:3 Zn op[0] 0 tile:3", SME_I16I64);

    // Adding a vector to each row or column
    t.inst("addha=0 addva=1", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.s", "110000001001000 op:1 Pm:3 Pn:3 Zn 000 tile:2", SME);
    t.inst("addha=0 addva=1", "za<tile>.d, <Pn>/m, <Pm>/m, <Zn>.d", "110000001101000 op:1 Pm:3 Pn:3 Zn 00 tile:3", SME_I16I64);

    // Moves from and to tile slices
    t.inst("mova", "<rw Zd>.b, <Pg>/m, za0v.b[<Wv+12>, <offset>]", "11000000000000101 Rv:2 Pg:3 0 offset:4 Zd", SME).printed_as("mov");
    t.inst("mova", "<rw Zd>.b, <Pg>/m, za0h.b[<Wv+12>, <offset>]", "11000000000000100 Rv:2 Pg:3 0 offset:4 Zd", SME).printed_as("mov");
    t.inst("mova", "<rw Zd>.(h|h|s|s|d|d), <Pg>/m, za<tile>(v|h|v|h|v|h).T[<Wv+12>, <offset>]", "11000000 (01|01|10|10|11|11) 000010 (1|0|1|0|1|0) Rv:2 Pg:3 0 (tile:1 offset:3|tile:1 offset:3|tile:2 offset:2|tile:2 offset:2|tile:3 offset:1|tile:3 offset:1) Zd", SME).printed_as("mov");
    t.inst("mova", "<rw Zd>.q, <Pg>/m, za<tile>(v|h).q[<Wv+12>, 0]", "1100000011000011 (1|0) Rv:2 Pg:3 0 tile:4 Zd", SME).printed_as("mov");
    t.inst("mova", "za0v.b[<Wv+12>, <offset>], <Pg>/m, <Zn>.b", "11000000000000001 Rv:2 Pg:3 Zn 0 offset:4", SME).printed_as("mov");
    t.inst("mova", "za0h.b[<Wv+12>, <offset>], <Pg>/m, <Zn>.b", "11000000000000000 Rv:2 Pg:3 Zn 0 offset:4", SME).printed_as("mov");
    t.inst("mova", "za<tile>(v|v|v|h|h|h).(h|s|d|h|s|d)[<Wv+12>, <offset>], <Pg>/m, <Zn>.T", "11000000 (01|10|11|01|10|11) 000000 (1|1|1|0|0|0) Rv:2 Pg:3 Zn 0 (tile:1 offset:3|tile:2 offset:2|tile:3 offset:1|tile:1 offset:3|tile:2 offset:2|tile:3 offset:1)", SME).printed_as("mov");
    t.inst("mova", "za<tile>(v|h).q[<Wv+12>, 0], <Pg>/m, <Zn>.q", "1100000011000001 (1|0) Rv:2 Pg:3 Zn 0 tile:4", SME).printed_as("mov");

    // Loads and stores of tile slices
    t.inst("ld1b", "{za0h.b[<Wv+12>, <offset>]}, <Pg>/z, [<Xn|SP>(, <Xm>)?]", "11100000000 Rm 0 Rv:2 Pg:3 Rn 0 offset:4", SME).loads(&[]);
    t.inst("ld1b", "{za0v.b[<Wv+12>, <offset>]}, <Pg>/z, [<Xn|SP>(, <Xm>)?]", "11100000000 Rm 1 Rv:2 Pg:3 Rn 0 offset:4", SME).loads(&[]);
    t.inst("ld1h", "{za<tile>(v|h).h[<Wv+12>, <offset>]}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #1)?]", "11100000010 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:1 offset:3", SME).loads(&[]);
    t.inst("ld1w", "{za<tile>(v|h).s[<Wv+12>, <offset>]}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #2)?]", "11100000100 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:2 offset:2", SME).loads(&[]);
    t.inst("ld1d", "{za<tile>(v|h).d[<Wv+12>, <offset>]}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #3)?]", "11100000110 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:3 offset:1", SME).loads(&[]);
    t.inst("ld1q", "{za<tile>(v|h).q[<Wv+12>, 0]}, <Pg>/z, [<Xn|SP>(, <Xm>, lsl #4)?]", "11100001110 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:4", SME).loads(&[]);
    t.inst("st1b", "{za0v.b[<Wv+12>, <offset>]}, <Pg>, [<Xn|SP>(, <Xm>)?]", "11100000001 Rm 1 Rv:2 Pg:3 Rn 0 offset:4", SME).stores(&[]);
    t.inst("st1b", "{za0h.b[<Wv+12>, <offset>]}, <Pg>, [<Xn|SP>(, <Xm>)?]", "11100000001 Rm 0 Rv:2 Pg:3 Rn 0 offset:4", SME).stores(&[]);
    t.inst("st1h", "{za<tile>(v|h).h[<Wv+12>, <offset>]}, <Pg>, [<Xn|SP>(, <Xm>, lsl #1)?]", "11100000011 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:1 offset:3", SME).stores(&[]);
    t.inst("st1w", "{za<tile>(v|h).s[<Wv+12>, <offset>]}, <Pg>, [<Xn|SP>(, <Xm>, lsl #2)?]", "11100000101 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:2 offset:2", SME).stores(&[]);
    t.inst("st1d", "{za<tile>(v|h).d[<Wv+12>, <offset>]}, <Pg>, [<Xn|SP>(, <Xm>, lsl #3)?]", "11100000111 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:3 offset:1", SME).stores(&[]);
    t.inst("st1q", "{za<tile>(v|h).q[<Wv+12>, 0]}, <Pg>, [<Xn|SP>(, <Xm>, lsl #4)?]", "11100001111 Rm (1|0) Rv:2 Pg:3 Rn 0 tile:4", SME).stores(&[]);

    // Loads and stores of array vectors
    t.inst("ldr", "za[<Wv+12>, <offset>], [<Xn|SP>, #<offset>, mul vl]", "11100001000000000 Rv:2 000 Rn 0 offset:4", SME).loads(&[]);
    t.alias("ldr", "za[<Wv+12>, 0], [<Xn|SP>]", "11100001000000000 Rv:2 000 Rn 00000", SME).loads(&[]);
    t.inst("str", "za[<Wv+12>, <offset>], [<Xn|SP>, #<offset>, mul vl]", "11100001001000000 Rv:2 000 Rn 0 offset:4", SME).stores(&[]);
    t.alias("str", "za[<Wv+12>, 0], [<Xn|SP>]", "11100001001000000 Rv:2 000 Rn 00000", SME).stores(&[]);

    // Clearing
    t.inst("zero", "<tiles>", "110000000000100000000000 tiles:8", SME);
}
