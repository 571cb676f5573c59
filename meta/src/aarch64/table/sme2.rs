//! SME2 and the extensions that build on it. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // mortlach_f64f64_prod4
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.d, <Zn>.d, <Zm+16>.d", "100000001100 Zm[3:1] 00000000 Zn[3:1] 0 op:1 1 tile:3", SME_F64F64 & SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.d, <Zn>.d, {<Zm+16>.d x2}", "100000001101 Zm[3:1] 00000000 Zn[3:1] 0 op:1 1 tile:3", SME_F64F64 & SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.d, {<Zn>.d x2}, <Zm+16>.d", "100000001100 Zm[3:1] 00000001 Zn[3:1] 0 op:1 1 tile:3", SME_F64F64 & SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.d, {<Zn>.d x2}, {<Zm+16>.d x2}", "100000001101 Zm[3:1] 00000001 Zn[3:1] 0 op:1 1 tile:3", SME_F64F64 & SME_MOP4);

    // mortlach_i16i64_prod4
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.d, <Zn>.h, <Zm+16>.h", "1010000 op[2] 11 op[1] 0 Zm[3:1] 00000000 Zn[3:1] 0 op[0] 1 tile:3", SME_I16I64 & SME_MOP4);
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.d, <Zn>.h, {<Zm+16>.h x2}", "1010000 op[2] 11 op[1] 1 Zm[3:1] 00000000 Zn[3:1] 0 op[0] 1 tile:3", SME_I16I64 & SME_MOP4);
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.d, {<Zn>.h x2}, <Zm+16>.h", "1010000 op[2] 11 op[1] 0 Zm[3:1] 00000001 Zn[3:1] 0 op[0] 1 tile:3", SME_I16I64 & SME_MOP4);
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.d, {<Zn>.h x2}, {<Zm+16>.h x2}", "1010000 op[2] 11 op[1] 1 Zm[3:1] 00000001 Zn[3:1] 0 op[0] 1 tile:3", SME_I16I64 & SME_MOP4);

    // mortlach_b16b16_prod
    t.inst("bfmopa=0 bfmops=1", "za<tile>.h, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "10000001101 Zm Pm:3 Pn:3 Zn op:1 100 tile:1", SME_B16B16);

    // mortlach_bini32_prod
    t.inst("bmopa=0 bmops=1", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.s, <Zm>.s", "10000000100 Zm Pm:3 Pn:3 Zn op:1 10 tile:2", SME2);

    // mortlach_f16f16_prod
    t.inst("fmopa=0 fmops=1", "za<tile>.h, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "10000001100 Zm Pm:3 Pn:3 Zn op:1 100 tile:1", SME_F16F16);

    // mortlach_f8f16_prod
    t.inst("fmopa", "za<tile>.h, <Pn>/m, <Pm>/m, <Zn>.b, <Zm>.b", "10000000101 Zm Pm:3 Pn:3 Zn 0100 tile:1", SME_F8F16);

    // mortlach_b16b16_prod4
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.h, <Zn>.h, <Zm+16>.h", "100000010010 Zm[3:1] 00000000 Zn[3:1] 0 op:1 100 tile:1", SME_B16B16 & SME_MOP4);
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.h, <Zn>.h, {<Zm+16>.h x2}", "100000010011 Zm[3:1] 00000000 Zn[3:1] 0 op:1 100 tile:1", SME_B16B16 & SME_MOP4);
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.h, {<Zn>.h x2}, <Zm+16>.h", "100000010010 Zm[3:1] 00000001 Zn[3:1] 0 op:1 100 tile:1", SME_B16B16 & SME_MOP4);
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.h, {<Zn>.h x2}, {<Zm+16>.h x2}", "100000010011 Zm[3:1] 00000001 Zn[3:1] 0 op:1 100 tile:1", SME_B16B16 & SME_MOP4);

    // mortlach_b16f32_prod4
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.s, <Zn>.h, <Zm+16>.h", "100000010000 Zm[3:1] 00000000 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.s, <Zn>.h, {<Zm+16>.h x2}", "100000010001 Zm[3:1] 00000000 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.s, {<Zn>.h x2}, <Zm+16>.h", "100000010000 Zm[3:1] 00000001 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("bfmop4a=0 bfmop4s=1", "za<tile>.s, {<Zn>.h x2}, {<Zm+16>.h x2}", "100000010001 Zm[3:1] 00000001 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);

    // mortlach_f16f16_prod4
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.h, <Zn>.h, <Zm+16>.h", "100000010000 Zm[3:1] 00000000 Zn[3:1] 0 op:1 100 tile:1", SME_F16F16 & SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.h, <Zn>.h, {<Zm+16>.h x2}", "100000010001 Zm[3:1] 00000000 Zn[3:1] 0 op:1 100 tile:1", SME_F16F16 & SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.h, {<Zn>.h x2}, <Zm+16>.h", "100000010000 Zm[3:1] 00000001 Zn[3:1] 0 op:1 100 tile:1", SME_F16F16 & SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.h, {<Zn>.h x2}, {<Zm+16>.h x2}", "100000010001 Zm[3:1] 00000001 Zn[3:1] 0 op:1 100 tile:1", SME_F16F16 & SME_MOP4);

    // mortlach_f16f32_prod4
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, <Zn>.h, <Zm+16>.h", "100000010010 Zm[3:1] 00000000 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, <Zn>.h, {<Zm+16>.h x2}", "100000010011 Zm[3:1] 00000000 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, {<Zn>.h x2}, <Zm+16>.h", "100000010010 Zm[3:1] 00000001 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, {<Zn>.h x2}, {<Zm+16>.h x2}", "100000010011 Zm[3:1] 00000001 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);

    // mortlach_f32f32_prod4
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, <Zn>.s, <Zm+16>.s", "100000000000 Zm[3:1] 00000000 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, <Zn>.s, {<Zm+16>.s x2}", "100000000001 Zm[3:1] 00000000 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, {<Zn>.s x2}, <Zm+16>.s", "100000000000 Zm[3:1] 00000001 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);
    t.inst("fmop4a=0 fmop4s=1", "za<tile>.s, {<Zn>.s x2}, {<Zm+16>.s x2}", "100000000001 Zm[3:1] 00000001 Zn[3:1] 0 op:1 00 tile:2", SME_MOP4);

    // mortlach_f8f16_prod4
    t.inst("fmop4a", "za<tile>.h, <Zn>.b, <Zm+16>.b", "100000000010 Zm[3:1] 00000000 Zn[3:1] 00100 tile:1", SME_F8F16 & SME_MOP4);
    t.inst("fmop4a", "za<tile>.h, <Zn>.b, {<Zm+16>.b x2}", "100000000011 Zm[3:1] 00000000 Zn[3:1] 00100 tile:1", SME_F8F16 & SME_MOP4);
    t.inst("fmop4a", "za<tile>.h, {<Zn>.b x2}, <Zm+16>.b", "100000000010 Zm[3:1] 00000001 Zn[3:1] 00100 tile:1", SME_F8F16 & SME_MOP4);
    t.inst("fmop4a", "za<tile>.h, {<Zn>.b x2}, {<Zm+16>.b x2}", "100000000011 Zm[3:1] 00000001 Zn[3:1] 00100 tile:1", SME_F8F16 & SME_MOP4);

    // mortlach_f8f32_prod4
    t.inst("fmop4a", "za<tile>.s, <Zn>.b, <Zm+16>.b", "100000000010 Zm[3:1] 00000000 Zn[3:1] 0000 tile:2", SME_F8F32 & SME_MOP4);
    t.inst("fmop4a", "za<tile>.s, <Zn>.b, {<Zm+16>.b x2}", "100000000011 Zm[3:1] 00000000 Zn[3:1] 0000 tile:2", SME_F8F32 & SME_MOP4);
    t.inst("fmop4a", "za<tile>.s, {<Zn>.b x2}, <Zm+16>.b", "100000000010 Zm[3:1] 00000001 Zn[3:1] 0000 tile:2", SME_F8F32 & SME_MOP4);
    t.inst("fmop4a", "za<tile>.s, {<Zn>.b x2}, {<Zm+16>.b x2}", "100000000011 Zm[3:1] 00000001 Zn[3:1] 0000 tile:2", SME_F8F32 & SME_MOP4);

    // mortlach_i16i32_prod4
    t.inst("smop4a=00 smop4s=01 umop4a=10 umop4s=11", "za<tile>.s, <Zn>.h, <Zm+16>.h", "1000000 op[1] 0000 Zm[3:1] 01000000 Zn[3:1] 0 op[0] 10 tile:2", SME_MOP4);
    t.inst("smop4a=00 smop4s=01 umop4a=10 umop4s=11", "za<tile>.s, <Zn>.h, {<Zm+16>.h x2}", "1000000 op[1] 0001 Zm[3:1] 01000000 Zn[3:1] 0 op[0] 10 tile:2", SME_MOP4);
    t.inst("smop4a=00 smop4s=01 umop4a=10 umop4s=11", "za<tile>.s, {<Zn>.h x2}, <Zm+16>.h", "1000000 op[1] 0000 Zm[3:1] 01000001 Zn[3:1] 0 op[0] 10 tile:2", SME_MOP4);
    t.inst("smop4a=00 smop4s=01 umop4a=10 umop4s=11", "za<tile>.s, {<Zn>.h x2}, {<Zm+16>.h x2}", "1000000 op[1] 0001 Zm[3:1] 01000001 Zn[3:1] 0 op[0] 10 tile:2", SME_MOP4);

    // mortlach_i8i32_prod4
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.s, <Zn>.b, <Zm+16>.b", "1000000 op[2] 00 op[1] 0 Zm[3:1] 01000000 Zn[3:1] 0 op[0] 00 tile:2", SME_MOP4);
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.s, <Zn>.b, {<Zm+16>.b x2}", "1000000 op[2] 00 op[1] 1 Zm[3:1] 01000000 Zn[3:1] 0 op[0] 00 tile:2", SME_MOP4);
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.s, {<Zn>.b x2}, <Zm+16>.b", "1000000 op[2] 00 op[1] 0 Zm[3:1] 01000001 Zn[3:1] 0 op[0] 00 tile:2", SME_MOP4);
    t.inst(
        "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111",
        "za<tile>.s, {<Zn>.b x2}, {<Zm+16>.b x2}", "1000000 op[2] 00 op[1] 1 Zm[3:1] 01000001 Zn[3:1] 0 op[0] 00 tile:2", SME_MOP4);

    // mortlach_b16b16_1in2ss_prod
    t.inst("bftmopa", "za<tile>.h, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_B16B16 & SME_TMOP);

    // mortlach_b16f32_2in4ss_prod
    t.inst("bftmopa", "za<tile>.s, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);

    // mortlach_f16f16_1in2ss_prod
    t.inst("ftmopa", "za<tile>.h, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_F16F16 & SME_TMOP);

    // mortlach_f16f32_2in4ss_prod
    t.inst("ftmopa", "za<tile>.s, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);

    // mortlach_f32f32_1in2ss_prod
    t.inst("ftmopa", "za<tile>.s, {<Zn>.s x2}, <Zm>.s, <Zk+20>[<index>]", "10000000010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);

    // mortlach_f8f16_2in4ss_prod
    t.inst("ftmopa", "za<tile>.h, {<Zn>.b x2}, <Zm>.b, <Zk+20>[<index>]", "10000000011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_F8F16 & SME_TMOP);

    // mortlach_f8f32_2in4ss_prod
    t.inst("ftmopa", "za<tile>.s, {<Zn>.b x2}, <Zm>.b, <Zk+20>[<index>]", "10000000011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_F8F32 & SME_TMOP);

    // mortlach_i16i32_2in4ss_prod
    t.inst("stmopa=0 utmopa=1", "za<tile>.s, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "1000000 op:1 010 Zm 100 Zk[3] Zk[1:0] Zn[4:1] index:2 10 tile:2", SME_TMOP);

    // mortlach_i8i32_2in4ss_prod
    t.inst("stmopa=00 sutmopa=01 ustmopa=10 utmopa=11", "za<tile>.s, {<Zn>.b x2}, <Zm>.b, <Zk+20>[<index>]", "1000000 op[1] 01 op[0] Zm 100 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);

    // mortlach_f8f32_prod
    t.inst("fmopa", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.b, <Zm>.b", "10000000101 Zm Pm:3 Pn:3 Zn 000 tile:2", SME_F8F32);

    // mortlach_i16i32_prod
    t.inst("smopa=00 smops=01 umopa=10 umops=11", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "1010000 op[1] 100 Zm Pm:3 Pn:3 Zn op[0] 10 tile:2", SME2);

    // mortlach_extract_zero
    t.inst("movaz", "<w Zd>.b, za0v.b[<Wv+12>, <offset>]", "11000000000000101 Rv:2 0001 offset:4 Zd", SME2P1);
    t.inst("movaz", "<w Zd>.b, za0h.b[<Wv+12>, <offset>]", "11000000000000100 Rv:2 0001 offset:4 Zd", SME2P1);
    t.inst("movaz", "<w Zd>.(h|h|s|s|d|d), za<tile>(v|h|v|h|v|h).T[<Wv+12>, <offset>]", "11000000 (01|01|10|10|11|11) 000010 (1|0|1|0|1|0) Rv:2 0001 (tile:1 offset:3|tile:1 offset:3|tile:2 offset:2|tile:2 offset:2|tile:3 offset:1|tile:3 offset:1) Zd", SME2P1);
    t.inst("movaz", "<w Zd>.q, za<tile>(v|h).q[<Wv+12>, 0]", "1100000011000011 (1|0) Rv:2 0001 tile:4 Zd", SME2P1);

    // mortlach_multi2_extract_ctg
    t.inst("mova", "{<w Zd>.b x2}, za0v.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001101 Rv:2 00000 offset[3:1] Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.b x2}, za0h.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001100 Rv:2 00000 offset[3:1] Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.(h|h|s|s) x2}, za<tile>(v|h|v|h).T[<Wv+12>, <offset>:<offset+1>]", "11000000 (01|01|10|10) 000110 (1|0|1|0) Rv:2 00000 (tile:1 offset[2:1]|tile:1 offset[2:1]|tile:2 offset[1]|tile:2 offset[1]) Zd[4:1] 0", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.d x2}, za<tile>(v|h).d[<Wv+12>, 0:1]", "1100000011000110 (1|0) Rv:2 00000 tile:3 Zd[4:1] 0", SME2).printed_as("mov");

    // mortlach_multi2_extract_zero
    t.inst("movaz", "{<w Zd>.b x2}, za0v.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001101 Rv:2 00010 offset[3:1] Zd[4:1] 0", SME2P1);
    t.inst("movaz", "{<w Zd>.b x2}, za0h.b[<Wv+12>, <offset>:<offset+1>]", "11000000000001100 Rv:2 00010 offset[3:1] Zd[4:1] 0", SME2P1);
    t.inst("movaz", "{<w Zd>.(h|h|s|s) x2}, za<tile>(v|h|v|h).T[<Wv+12>, <offset>:<offset+1>]", "11000000 (01|01|10|10) 000110 (1|0|1|0) Rv:2 00010 (tile:1 offset[2:1]|tile:1 offset[2:1]|tile:2 offset[1]|tile:2 offset[1]) Zd[4:1] 0", SME2P1);
    t.inst("movaz", "{<w Zd>.d x2}, za<tile>(v|h).d[<Wv+12>, 0:1]", "1100000011000110 (1|0) Rv:2 00010 tile:3 Zd[4:1] 0", SME2P1);

    // mortlach_multi2_za_extract_ctg
    t.inst("mova", "{<w Zd>.d x2}, za.d[<Wv+8>, <offset>, vgx2]", "11000000000001100 Rv:2 01000 offset:3 Zd[4:1] 0", SME2).printed_as("mov");

    // mortlach_multi2_za_extract_zero
    t.inst("movaz", "{<w Zd>.d x2}, za.d[<Wv+8>, <offset>, vgx2]", "11000000000001100 Rv:2 01010 offset:3 Zd[4:1] 0", SME2P1);

    // mortlach_multi4_extract_ctg
    t.inst("mova", "{<w Zd>.b x4}, za0h.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001100 Rv:2 001000 offset[3:2] Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.b x4}, za0v.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001101 Rv:2 001000 offset[3:2] Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.h x4}, za<tile>(v|h).h[<Wv+12>, <offset>:<offset+3>]", "1100000001000110 (1|0) Rv:2 001000 tile:1 offset[2] Zd[4:2] 00", SME2).printed_as("mov");
    t.inst("mova", "{<w Zd>.(s|s|d|d) x4}, za<tile>(v|h|v|h).T[<Wv+12>, 0:3]", "110000001 (0|0|1|1) 000110 (1|0|1|0) Rv:2 00100 (0 tile:2|0 tile:2|tile:3|tile:3) Zd[4:2] 00", SME2).printed_as("mov");

    // mortlach_multi4_extract_zero
    t.inst("movaz", "{<w Zd>.b x4}, za0h.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001100 Rv:2 001100 offset[3:2] Zd[4:2] 00", SME2P1);
    t.inst("movaz", "{<w Zd>.b x4}, za0v.b[<Wv+12>, <offset>:<offset+3>]", "11000000000001101 Rv:2 001100 offset[3:2] Zd[4:2] 00", SME2P1);
    t.inst("movaz", "{<w Zd>.h x4}, za<tile>(v|h).h[<Wv+12>, <offset>:<offset+3>]", "1100000001000110 (1|0) Rv:2 001100 tile:1 offset[2] Zd[4:2] 00", SME2P1);
    t.inst("movaz", "{<w Zd>.(s|s|d|d) x4}, za<tile>(v|h|v|h).T[<Wv+12>, 0:3]", "110000001 (0|0|1|1) 000110 (1|0|1|0) Rv:2 00110 (0 tile:2|0 tile:2|tile:3|tile:3) Zd[4:2] 00", SME2P1);

    // mortlach_multi4_za_extract_ctg
    t.inst("mova", "{<w Zd>.d x4}, za.d[<Wv+8>, <offset>, vgx4]", "11000000000001100 Rv:2 01100 offset:3 Zd[4:2] 00", SME2).printed_as("mov");

    // mortlach_multi4_za_extract_zero
    t.inst("movaz", "{<w Zd>.d x4}, za.d[<Wv+8>, <offset>, vgx4]", "11000000000001100 Rv:2 01110 offset:3 Zd[4:2] 00", SME2P1);

    // mortlach_multi2_insert_ctg
    t.inst("mova", "za0h.b[<Wv+12>, <offset>:<offset+1>], {<Zn>.b x2}", "11000000000001000 Rv:2 000 Zn[4:1] 000 offset[3:1]", SME2).printed_as("mov");
    t.inst("mova", "za0v.b[<Wv+12>, <offset>:<offset+1>], {<Zn>.b x2}", "11000000000001001 Rv:2 000 Zn[4:1] 000 offset[3:1]", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|v|h|h).(h|s|h|s)[<Wv+12>, <offset>:<offset+1>], {<Zn>.T x2}", "11000000 (01|10|01|10) 000100 (1|1|0|0) Rv:2 000 Zn[4:1] 000 (tile:1 offset[2:1]|tile:2 offset[1]|tile:1 offset[2:1]|tile:2 offset[1])", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|h).d[<Wv+12>, 0:1], {<Zn>.d x2}", "1100000011000100 (1|0) Rv:2 000 Zn[4:1] 000 tile:3", SME2).printed_as("mov");

    // mortlach_multi2_za_insert_ctg
    t.inst("mova", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.d x2}", "11000000000001000 Rv:2 010 Zn[4:1] 000 offset:3", SME2).printed_as("mov");

    // mortlach_multi4_insert_ctg
    t.inst("mova", "za0h.b[<Wv+12>, <offset>:<offset+3>], {<Zn>.b x4}", "11000000000001000 Rv:2 001 Zn[4:2] 00000 offset[3:2]", SME2).printed_as("mov");
    t.inst("mova", "za0v.b[<Wv+12>, <offset>:<offset+3>], {<Zn>.b x4}", "11000000000001001 Rv:2 001 Zn[4:2] 00000 offset[3:2]", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|h).h[<Wv+12>, <offset>:<offset+3>], {<Zn>.h x4}", "1100000001000100 (1|0) Rv:2 001 Zn[4:2] 00000 tile:1 offset[2]", SME2).printed_as("mov");
    t.inst("mova", "za<tile>(v|v|h|h).(s|d|s|d)[<Wv+12>, 0:3], {<Zn>.T x4}", "110000001 (0|1|0|1) 000100 (1|1|0|0) Rv:2 001 Zn[4:2] 0000 (0 tile:2|tile:3|0 tile:2|tile:3)", SME2).printed_as("mov");

    // mortlach_multi4_za_insert_ctg
    t.inst("mova", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.d x4}", "11000000000001000 Rv:2 011 Zn[4:2] 0000 offset:3", SME2).printed_as("mov");

    // mortlach_zt_ldst
    t.inst("ldr", "zt0, [<Xn|SP>]", "1110000100011111100000 Rn 00000", SME2).loads(&[64]);
    t.inst("str", "zt0, [<Xn|SP>]", "1110000100111111100000 Rn 00000", SME2).stores(&[64]);

    // mortlach_extract_zt
    t.inst("movt", "<w Xt>, zt0[<index>]", "11000000010011000 index[5:3] 0011111 Rt", SME2);

    // mortlach_insert_zt
    t.inst("movt", "zt0[<index>], <Xt>", "11000000010011100 index[5:3] 0011111 Rt", SME2);

    // mortlach_move_to_zt
    t.inst("movt", "zt0[<index>, mul vl], <Zt>", "110000000100111100 index:2 0011111 Zt", SME_LUTV2);
    t.alias("movt", "zt0, <Zt>", "110000000100111100000011111 Zt", SME_LUTV2);

    // mortlach_multi1_zz_za_fma_long_sm
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h", "110000010010 Zm:4 0 Rv:2 011 Zn op:2 offset[3:1]", SME2);

    // mortlach_multi1_zz_za_mla_long_long_sm
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>], <Zn>.h, <Zm>.h", "110000010110 Zm:4 0 Rv:2 001 Zn op:2 0 offset[3:2]", SME_I16I64 & SME2);
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b", "110000010010 Zm:4 0 Rv:2 001 Zn op:3 offset[3:2]", SME2);

    // mortlach_multi1_zz_za_mla_long_sm
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h", "110000010110 Zm:4 0 Rv:2 011 Zn op:2 offset[3:1]", SME2);

    // mortlach_multi2_z_za_2way_dot_sm
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010110 Zm:4 0 Rv:2 101 Zn op:1 1 offset:3", SME2);

    // mortlach_multi2_z_za_4way_dot_sm
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010110 Zm:4 0 Rv:2 101 Zn op:1 0 offset:3", SME_I16I64 & SME2);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 101 Zn op:1 0 offset:3", SME2);

    // mortlach_multi2_z_za_fpdot_sm
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010010 Zm:4 0 Rv:2 100 Zn op:1 0 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 100 Zn 01 offset:3", SME_F8F16);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 100 Zn 11 offset:3", SME_F8F32);

    // mortlach_multi2_z_za_mixed_dot_sm
    t.inst("usdot=0 sudot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 101 Zn op:1 1 offset:3", SME2);

    // mortlach_multi2_zz_za_f16_sm
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010010 Zm:4 0 Rv:2 111 Zn 0 op:1 offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010110 Zm:4 0 Rv:2 111 Zn 0 op:1 offset:3", SME_B16B16);

    // mortlach_multi2_zz_za_float_sm
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.d x2}, <Zm>.d", "110000010110 Zm:4 0 Rv:2 110 Zn 0 op:1 offset:3", SME_F64F64 & SME2);
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.s x2}, <Zm>.s", "110000010010 Zm:4 0 Rv:2 110 Zn 0 op:1 offset:3", SME2);

    // mortlach_multi2_zz_za_fma_long_sm
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010010 Zm:4 0 Rv:2 010 Zn op:2 0 offset[2:1]", SME2);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 010 Zn 001 offset[2:1]", SME_F8F16);

    // mortlach_multi2_zz_za_fp8_fma_long_long_sm
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 000 Zn 0001 offset[2]", SME_F8F32);

    // mortlach_multi2_zz_za_int_sm
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.d x2}, <Zm>.d", "110000010110 Zm:4 0 Rv:2 110 Zn 1 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.s x2}, <Zm>.s", "110000010010 Zm:4 0 Rv:2 110 Zn 1 op:1 offset:3", SME2);

    // mortlach_multi2_zz_za_mla_long_long_sm
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 sumlall=101 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, <Zm>.b", "110000010010 Zm:4 0 Rv:2 000 Zn op:3 0 offset[2]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010110 Zm:4 0 Rv:2 000 Zn op:2 00 offset[2]", SME_I16I64 & SME2);

    // mortlach_multi2_zz_za_mla_long_sm
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.h x2}, <Zm>.h", "110000010110 Zm:4 0 Rv:2 010 Zn op:2 0 offset[2:1]", SME2);

    // mortlach_multi1_zz_za_fp8_fma_long_long_sm
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b", "110000010011 Zm:4 0 Rv:2 001 Zn 000 offset[3:2]", SME_F8F32);

    // mortlach_multi1_zz_za_fp8_fma_long_sm
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>], <Zn>.b, <Zm>.b", "110000010011 Zm:4 0 Rv:2 011 Zn 00 offset[3:1]", SME_F8F16);

    // mortlach_multi4_z_za_2way_dot_sm
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010111 Zm:4 0 Rv:2 101 Zn op:1 1 offset:3", SME2);

    // mortlach_multi4_z_za_4way_dot_sm
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 101 Zn op:1 0 offset:3", SME2);
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010111 Zm:4 0 Rv:2 101 Zn op:1 0 offset:3", SME_I16I64 & SME2);

    // mortlach_multi4_z_za_fpdot_sm
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010011 Zm:4 0 Rv:2 100 Zn op:1 0 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 100 Zn 01 offset:3", SME_F8F16);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 100 Zn 11 offset:3", SME_F8F32);

    // mortlach_multi4_z_za_mixed_dot_sm
    t.inst("usdot=0 sudot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 101 Zn op:1 1 offset:3", SME2);

    // mortlach_multi4_zz_za_f16_sm
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010011 Zm:4 0 Rv:2 111 Zn 0 op:1 offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010111 Zm:4 0 Rv:2 111 Zn 0 op:1 offset:3", SME_B16B16);

    // mortlach_multi4_zz_za_float_sm
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.s x4}, <Zm>.s", "110000010011 Zm:4 0 Rv:2 110 Zn 0 op:1 offset:3", SME2);
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.d x4}, <Zm>.d", "110000010111 Zm:4 0 Rv:2 110 Zn 0 op:1 offset:3", SME_F64F64 & SME2);

    // mortlach_multi4_zz_za_fma_long_sm
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010011 Zm:4 0 Rv:2 010 Zn op:2 0 offset[2:1]", SME2);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 010 Zn 001 offset[2:1]", SME_F8F16);

    // mortlach_multi4_zz_za_fp8_fma_long_long_sm
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 000 Zn 0001 offset[2]", SME_F8F32);

    // mortlach_multi4_zz_za_int_sm
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.d x4}, <Zm>.d", "110000010111 Zm:4 0 Rv:2 110 Zn 1 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.s x4}, <Zm>.s", "110000010011 Zm:4 0 Rv:2 110 Zn 1 op:1 offset:3", SME2);

    // mortlach_multi4_zz_za_mla_long_long_sm
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 sumlall=101 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, <Zm>.b", "110000010011 Zm:4 0 Rv:2 000 Zn op:3 0 offset[2]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010111 Zm:4 0 Rv:2 000 Zn op:2 00 offset[2]", SME_I16I64 & SME2);

    // mortlach_multi4_zz_za_mla_long_sm
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.h x4}, <Zm>.h", "110000010111 Zm:4 0 Rv:2 010 Zn op:2 0 offset[2:1]", SME2);

    // mortlach_multi2_z_za_2way_dot_mm
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001111 Zm[4:1] 00 Rv:2 101 Zn[4:1] 0 op:1 1 offset:3", SME2);

    // mortlach_multi2_z_za_4way_dot_mm
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 101 Zn[4:1] 0 op:1 0 offset:3", SME2);
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001111 Zm[4:1] 00 Rv:2 101 Zn[4:1] 0 op:1 0 offset:3", SME_I16I64 & SME2);

    // mortlach_multi2_z_za_f16_mm
    t.inst("fadd=0 fsub=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zm>.h x2}", "11000001101001000 Rv:2 111 Zm[4:1] 00 op:1 offset:3", SME_F16F16 | SME_F8F16);
    t.inst("bfadd=0 bfsub=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zm>.h x2}", "11000001111001000 Rv:2 111 Zm[4:1] 00 op:1 offset:3", SME_B16B16);

    // mortlach_multi2_z_za_float_mm
    t.inst("fadd=0 fsub=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zm>.s x2}", "11000001101000000 Rv:2 111 Zm[4:1] 00 op:1 offset:3", SME2);
    t.inst("fadd=0 fsub=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zm>.d x2}", "11000001111000000 Rv:2 111 Zm[4:1] 00 op:1 offset:3", SME_F64F64 & SME2);

    // mortlach_multi2_z_za_fpdot_mm
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001101 Zm[4:1] 00 Rv:2 100 Zn[4:1] 0 op:1 0 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 100 Zn[4:1] 100 offset:3", SME_F8F16);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 100 Zn[4:1] 110 offset:3", SME_F8F32);

    // mortlach_multi2_z_za_int_mm
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zm>.d x2}", "11000001111000000 Rv:2 111 Zm[4:1] 01 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zm>.s x2}", "11000001101000000 Rv:2 111 Zm[4:1] 01 op:1 offset:3", SME2);

    // mortlach_multi2_z_za_mixed_dot_mm
    t.inst("usdot", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 101 Zn[4:1] 001 offset:3", SME2);

    // mortlach_multi2_zz_za_f16_mm
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001101 Zm[4:1] 00 Rv:2 100 Zn[4:1] 0 op:1 1 offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001111 Zm[4:1] 00 Rv:2 100 Zn[4:1] 0 op:1 1 offset:3", SME_B16B16);

    // mortlach_multi2_zz_za_float_mm
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.s x2}, {<Zm>.s x2}", "11000001101 Zm[4:1] 00 Rv:2 110 Zn[4:1] 00 op:1 offset:3", SME2);
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.d x2}, {<Zm>.d x2}", "11000001111 Zm[4:1] 00 Rv:2 110 Zn[4:1] 00 op:1 offset:3", SME_F64F64 & SME2);

    // mortlach_multi2_zz_za_fma_long_mm
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001101 Zm[4:1] 00 Rv:2 010 Zn[4:1] 0 op:2 0 offset[2:1]", SME2);

    // mortlach_multi2_zz_za_fp8_fma_long_long_mm
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 000 Zn[4:1] 10000 offset[2]", SME_F8F32);

    // mortlach_multi2_zz_za_fp8_fma_long_mm
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 010 Zn[4:1] 1000 offset[2:1]", SME_F8F16);

    // mortlach_multi2_zz_za_int_mm
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.d x2}, {<Zm>.d x2}", "11000001111 Zm[4:1] 00 Rv:2 110 Zn[4:1] 01 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.s x2}, {<Zm>.s x2}", "11000001101 Zm[4:1] 00 Rv:2 110 Zn[4:1] 01 op:1 offset:3", SME2);

    // mortlach_multi2_zz_za_mla_long_long_mm
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, {<Zm>.b x2}", "11000001101 Zm[4:1] 00 Rv:2 000 Zn[4:1] 0 op:3 0 offset[2]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001111 Zm[4:1] 00 Rv:2 000 Zn[4:1] 0 op:2 00 offset[2]", SME_I16I64 & SME2);

    // mortlach_multi2_zz_za_mla_long_mm
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.h x2}, {<Zm>.h x2}", "11000001111 Zm[4:1] 00 Rv:2 010 Zn[4:1] 0 op:2 0 offset[2:1]", SME2);

    // mortlach_multi4_z_za_2way_dot_mm
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001111 Zm[4:2] 010 Rv:2 101 Zn[4:2] 00 op:1 1 offset:3", SME2);

    // mortlach_multi4_z_za_4way_dot_mm
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001111 Zm[4:2] 010 Rv:2 101 Zn[4:2] 00 op:1 0 offset:3", SME_I16I64 & SME2);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 101 Zn[4:2] 00 op:1 0 offset:3", SME2);

    // mortlach_multi4_z_za_f16_mm
    t.inst("fadd=0 fsub=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zm>.h x4}", "11000001101001010 Rv:2 111 Zm[4:2] 000 op:1 offset:3", SME_F16F16 | SME_F8F16);
    t.inst("bfadd=0 bfsub=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zm>.h x4}", "11000001111001010 Rv:2 111 Zm[4:2] 000 op:1 offset:3", SME_B16B16);

    // mortlach_multi4_z_za_float_mm
    t.inst("fadd=0 fsub=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zm>.d x4}", "11000001111000010 Rv:2 111 Zm[4:2] 000 op:1 offset:3", SME_F64F64 & SME2);
    t.inst("fadd=0 fsub=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zm>.s x4}", "11000001101000010 Rv:2 111 Zm[4:2] 000 op:1 offset:3", SME2);

    // mortlach_multi4_z_za_fpdot_mm
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001101 Zm[4:2] 010 Rv:2 100 Zn[4:2] 00 op:1 0 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 100 Zn[4:2] 0100 offset:3", SME_F8F16);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 100 Zn[4:2] 0110 offset:3", SME_F8F32);

    // mortlach_multi4_z_za_int_mm
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zm>.d x4}", "11000001111000010 Rv:2 111 Zm[4:2] 001 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zm>.s x4}", "11000001101000010 Rv:2 111 Zm[4:2] 001 op:1 offset:3", SME2);

    // mortlach_multi4_z_za_mixed_dot_mm
    t.inst("usdot", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 101 Zn[4:2] 0001 offset:3", SME2);

    // mortlach_multi4_zz_za_f16_mm
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001101 Zm[4:2] 010 Rv:2 100 Zn[4:2] 00 op:1 1 offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001111 Zm[4:2] 010 Rv:2 100 Zn[4:2] 00 op:1 1 offset:3", SME_B16B16);

    // mortlach_multi4_zz_za_float_mm
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.s x4}, {<Zm>.s x4}", "11000001101 Zm[4:2] 010 Rv:2 110 Zn[4:2] 000 op:1 offset:3", SME2);
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.d x4}, {<Zm>.d x4}", "11000001111 Zm[4:2] 010 Rv:2 110 Zn[4:2] 000 op:1 offset:3", SME_F64F64 & SME2);

    // mortlach_multi4_zz_za_fma_long_mm
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001101 Zm[4:2] 010 Rv:2 010 Zn[4:2] 00 op:2 0 offset[2:1]", SME2);

    // mortlach_multi4_zz_za_fp8_fma_long_long_mm
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 000 Zn[4:2] 010000 offset[2]", SME_F8F32);

    // mortlach_multi4_zz_za_fp8_fma_long_mm
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 010 Zn[4:2] 01000 offset[2:1]", SME_F8F16);

    // mortlach_multi4_zz_za_int_mm
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.s x4}, {<Zm>.s x4}", "11000001101 Zm[4:2] 010 Rv:2 110 Zn[4:2] 001 op:1 offset:3", SME2);
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.d x4}, {<Zm>.d x4}", "11000001111 Zm[4:2] 010 Rv:2 110 Zn[4:2] 001 op:1 offset:3", SME_I16I64 & SME2);

    // mortlach_multi4_zz_za_mla_long_long_mm
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, {<Zm>.b x4}", "11000001101 Zm[4:2] 010 Rv:2 000 Zn[4:2] 00 op:3 0 offset[2]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001111 Zm[4:2] 010 Rv:2 000 Zn[4:2] 00 op:2 00 offset[2]", SME_I16I64 & SME2);

    // mortlach_multi4_zz_za_mla_long_mm
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.h x4}, {<Zm>.h x4}", "11000001111 Zm[4:2] 010 Rv:2 010 Zn[4:2] 00 op:2 0 offset[2:1]", SME2);

    // mortlach_multi1_fma_long_idx
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h[<index>]", "110000011000 Zm:4 index[2] Rv:2 1 index[1:0] Zn op:2 offset[3:1]", SME2);

    // mortlach_multi1_fp8_fma_long_idx
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>], <Zn>.b, <Zm>.b[<index>]", "110000011100 Zm:4 index[3] Rv:2 0 index[2:1] Zn 0 index[0] offset[3:1]", SME_F8F16);

    // mortlach_multi1_fp8_fma_long_long_idx
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b[<index>]", "110000010100 Zm:4 index[3] Rv:2 index[2:0] Zn 000 offset[3:2]", SME_F8F32);

    // mortlach_multi1_mla_long_idx
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h[<index>]", "110000011100 Zm:4 index[2] Rv:2 1 index[1:0] Zn op:2 offset[3:1]", SME2);

    // mortlach_multi1_mla_long_long_idx_d
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>], <Zn>.h, <Zm>.h[<index>]", "110000011000 Zm:4 index[2] Rv:2 0 index[1:0] Zn op:2 0 offset[3:2]", SME_I16I64 & SME2);

    // mortlach_multi1_mla_long_long_idx_s
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 sumlall=101 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b[<index>]", "110000010000 Zm:4 index[3] Rv:2 index[2:0] Zn op:3 offset[3:2]", SME2);

    // mortlach_multi2_fma_long_idx
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000011001 Zm:4 0 Rv:2 1 index[2:1] Zn[4:1] 0 op:2 index[0] offset[2:1]", SME2);

    // mortlach_multi2_fp8_fdot_idx
    t.inst("fdot=0 fvdot=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011101 Zm:4 0 Rv:2 op:1 index[2:1] Zn[4:1] 10 index[0] offset:3", SME_F8F16);

    // mortlach_multi2_fp8_fma_long_idx
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011001 Zm:4 0 Rv:2 1 index[3:2] Zn[4:1] 11 index[1:0] offset[2:1]", SME_F8F16);

    // mortlach_multi2_fp8_fma_long_long_idx
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011001 Zm:4 0 Rv:2 0 index[3:2] Zn[4:1] 100 index[1:0] offset[2]", SME_F8F32);

    // mortlach_multi2_fp8_fvdot_idx_s
    t.inst("fvdotb=0 fvdott=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011101 Zm:4 0 Rv:2 01 index[1] Zn[4:1] 0 op:1 index[0] offset:3", SME_F8F32);

    // mortlach_multi2_mla_long_idx
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000011101 Zm:4 0 Rv:2 1 index[2:1] Zn[4:1] 0 op:2 index[0] offset[2:1]", SME2);

    // mortlach_multi2_mla_long_long_idx_d
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000011001 Zm:4 0 Rv:2 00 index[2] Zn[4:1] 0 op:2 index[1:0] offset[2]", SME_I16I64 & SME2);

    // mortlach_multi2_mla_long_long_idx_s
    t.inst("smlall=000 smlsll=001 umlall=010 umlsll=011 usmlall=100 sumlall=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000010001 Zm:4 0 Rv:2 0 index[3:2] Zn[4:1] op:3 index[1:0] offset[2]", SME2);

    // mortlach_multi2_zza_idx_d
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.d x2}, <Zm>.d[<index>]", "110000011101 Zm:4 0 Rv:2 00 index:1 Zn[4:1] 0 op:1 0 offset:3", SME_F64F64 & SME2);
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000011101 Zm:4 0 Rv:2 00 index:1 Zn[4:1] 0 op:1 1 offset:3", SME_I16I64 & SME2);

    // mortlach_multi2_zza_idx_h
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000010001 Zm:4 0 Rv:2 1 index[2:1] Zn[4:1] 0 op:1 index[0] offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000010001 Zm:4 0 Rv:2 1 index[2:1] Zn[4:1] 1 op:1 index[0] offset:3", SME_B16B16);

    // mortlach_multi2_zza_idx_s
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.s x2}, <Zm>.s[<index>]", "110000010101 Zm:4 0 Rv:2 0 index:2 Zn[4:1] 0 op:1 0 offset:3", SME2);
    t.inst("fvdot=0001 bfvdot=0011 svdot=0100 uvdot=0110 fdot=1001 bfdot=1011", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000010101 Zm:4 0 Rv:2 op[3] index:2 Zn[4:1] op[2:0] offset:3", SME2);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000010101 Zm:4 0 Rv:2 0 index:2 Zn[4:1] 111 offset:3", SME_F8F32);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.(b|h) x2}, <Zm>.T[<index>]", "110000010101 Zm:4 0 Rv:2 1 index:2 Zn[4:1] (1|0) op:1 0 offset:3", SME2);
    t.inst("usdot=0 sudot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000010101 Zm:4 0 Rv:2 1 index:2 Zn[4:1] 1 op:1 1 offset:3", SME2);

    // mortlach_multi4_fma_long_idx
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000011001 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 00 op:2 index[0] offset[2:1]", SME2);

    // mortlach_multi4_fp8_fdot_idx_h
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010001 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 100 index[0] offset:3", SME_F8F16);

    // mortlach_multi4_fp8_fma_long_idx
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000011001 Zm:4 1 Rv:2 1 index[3:2] Zn[4:2] 010 index[1:0] offset[2:1]", SME_F8F16);

    // mortlach_multi4_fp8_fma_long_long_idx
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010001 Zm:4 1 Rv:2 0 index[3:2] Zn[4:2] 1000 index[1:0] offset[2]", SME_F8F32);

    // mortlach_multi4_mla_long_idx
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000011101 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 00 op:2 index[0] offset[2:1]", SME2);

    // mortlach_multi4_mla_long_long_idx_d
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000011001 Zm:4 1 Rv:2 00 index[2] Zn[4:2] 00 op:2 index[1:0] offset[2]", SME_I16I64 & SME2);

    // mortlach_multi4_mla_long_long_idx_s
    t.inst("smlall=000 smlsll=001 umlall=010 umlsll=011 usmlall=100 sumlall=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010001 Zm:4 1 Rv:2 0 index[3:2] Zn[4:2] 0 op:3 index[1:0] offset[2]", SME2);

    // mortlach_multi4_zza_idx_d
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.d x4}, <Zm>.d[<index>]", "110000011101 Zm:4 1 Rv:2 00 index:1 Zn[4:2] 00 op:1 0 offset:3", SME_F64F64 & SME2);
    t.inst("sdot=00 udot=01 svdot=10 uvdot=11", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000011101 Zm:4 1 Rv:2 0 op[1] index:1 Zn[4:2] 00 op[0] 1 offset:3", SME_I16I64 & SME2);

    // mortlach_multi4_zza_idx_h
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000010001 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 00 op:1 index[0] offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000010001 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 01 op:1 index[0] offset:3", SME_B16B16);

    // mortlach_multi4_zza_idx_s
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.s x4}, <Zm>.s[<index>]", "110000010101 Zm:4 1 Rv:2 0 index:2 Zn[4:2] 00 op:1 0 offset:3", SME2);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010101 Zm:4 1 Rv:2 0 index:2 Zn[4:2] 0001 offset:3", SME_F8F32);
    t.inst("svdot=000 usvdot=001 uvdot=010 suvdot=011 usdot=101 sudot=111", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010101 Zm:4 1 Rv:2 op[2] index:2 Zn[4:2] 01 op[1:0] offset:3", SME2);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.(b|h) x4}, <Zm>.T[<index>]", "110000010101 Zm:4 1 Rv:2 1 index:2 Zn[4:2] 0 (1|0) op:1 0 offset:3", SME2);
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000010101 Zm:4 1 Rv:2 1 index:2 Zn[4:2] 00 op:1 1 offset:3", SME2);

    // mortlach_multi2_cld_cldnt_si_ctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x2}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[4:1] 000 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x2}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[4:1] 001 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x2}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[4:1] 010 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x2}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[4:1] 011 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);

    // mortlach_multi2_cld_cldnt_ss_ctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x2}, <PNg+8>/z, [<Xn|SP>, <Xm>]", "10100000000 Rm 000 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x2}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #1]", "10100000000 Rm 001 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x2}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #2]", "10100000000 Rm 010 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x2}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #3]", "10100000000 Rm 011 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).loads(&[]);

    // mortlach_multi2_cst_cstnt_si_ctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x2}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[4:1] 000 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x2}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[4:1] 001 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x2}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[4:1] 010 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x2}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[4:1] 011 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);

    // mortlach_multi2_cst_cstnt_ss_ctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x2}, <PNg+8>, [<Xn|SP>, <Xm>]", "10100000001 Rm 000 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x2}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #1]", "10100000001 Rm 001 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x2}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #2]", "10100000001 Rm 010 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x2}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #3]", "10100000001 Rm 011 PNg:3 Rn Zt[4:1] op:1", SVE2P1 | SME2).stores(&[]);

    // mortlach_multi4_cld_cldnt_si_ctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[5:2] 100 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[5:2] 101 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[5:2] 110 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000100 simm[5:2] 111 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);

    // mortlach_multi4_cld_cldnt_ss_ctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x4}, <PNg+8>/z, [<Xn|SP>, <Xm>]", "10100000000 Rm 100 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x4}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #1]", "10100000000 Rm 101 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x4}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #2]", "10100000000 Rm 110 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x4}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #3]", "10100000000 Rm 111 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).loads(&[]);

    // mortlach_multi4_cst_cstnt_si_ctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[5:2] 100 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[5:2] 101 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[5:2] 110 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000000110 simm[5:2] 111 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);

    // mortlach_multi4_cst_cstnt_ss_ctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x4}, <PNg+8>, [<Xn|SP>, <Xm>]", "10100000001 Rm 100 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x4}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #1]", "10100000001 Rm 101 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x4}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #2]", "10100000001 Rm 110 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x4}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #3]", "10100000001 Rm 111 PNg:3 Rn Zt[4:2] 0 op:1", SVE2P1 | SME2).stores(&[]);

    // mortlach_multi2_cld_cldnt_si_nctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x2 by 8}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[4:1] 000 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x2 by 8}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[4:1] 001 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x2 by 8}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[4:1] 010 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x2 by 8}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[4:1] 011 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);

    // mortlach_multi2_cld_cldnt_ss_nctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x2 by 8}, <PNg+8>/z, [<Xn|SP>, <Xm>]", "10100001000 Rm 000 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x2 by 8}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #1]", "10100001000 Rm 001 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x2 by 8}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #2]", "10100001000 Rm 010 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x2 by 8}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #3]", "10100001000 Rm 011 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).loads(&[]);

    // mortlach_multi2_cst_cstnt_si_nctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x2 by 8}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[4:1] 000 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x2 by 8}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[4:1] 001 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x2 by 8}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[4:1] 010 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x2 by 8}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[4:1] 011 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);

    // mortlach_multi2_cst_cstnt_ss_nctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x2 by 8}, <PNg+8>, [<Xn|SP>, <Xm>]", "10100001001 Rm 000 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x2 by 8}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #1]", "10100001001 Rm 001 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x2 by 8}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #2]", "10100001001 Rm 010 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x2 by 8}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #3]", "10100001001 Rm 011 PNg:3 Rn Zt[4] op:1 Zt[2:0]", SME2).stores(&[]);

    // mortlach_multi4_cld_cldnt_si_nctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x4 by 4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[5:2] 100 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x4 by 4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[5:2] 101 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x4 by 4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[5:2] 110 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x4 by 4}, <PNg+8>/z, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010100 simm[5:2] 111 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);

    // mortlach_multi4_cld_cldnt_ss_nctg
    t.inst("ld1b=0 ldnt1b=1", "{<w Zt>.b x4 by 4}, <PNg+8>/z, [<Xn|SP>, <Xm>]", "10100001000 Rm 100 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);
    t.inst("ld1h=0 ldnt1h=1", "{<w Zt>.h x4 by 4}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #1]", "10100001000 Rm 101 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);
    t.inst("ld1w=0 ldnt1w=1", "{<w Zt>.s x4 by 4}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #2]", "10100001000 Rm 110 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);
    t.inst("ld1d=0 ldnt1d=1", "{<w Zt>.d x4 by 4}, <PNg+8>/z, [<Xn|SP>, <Xm>, lsl #3]", "10100001000 Rm 111 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).loads(&[]);

    // mortlach_multi4_cst_cstnt_si_nctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x4 by 4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[5:2] 100 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x4 by 4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[5:2] 101 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x4 by 4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[5:2] 110 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x4 by 4}, <PNg+8>, [<Xn|SP>(, #<simm>, mul vl)?]", "101000010110 simm[5:2] 111 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);

    // mortlach_multi4_cst_cstnt_ss_nctg
    t.inst("st1b=0 stnt1b=1", "{<Zt>.b x4 by 4}, <PNg+8>, [<Xn|SP>, <Xm>]", "10100001001 Rm 100 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);
    t.inst("st1h=0 stnt1h=1", "{<Zt>.h x4 by 4}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #1]", "10100001001 Rm 101 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);
    t.inst("st1w=0 stnt1w=1", "{<Zt>.s x4 by 4}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #2]", "10100001001 Rm 110 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);
    t.inst("st1d=0 stnt1d=1", "{<Zt>.d x4 by 4}, <PNg+8>, [<Xn|SP>, <Xm>, lsl #3]", "10100001001 Rm 111 PNg:3 Rn Zt[4] op:1 0 Zt[1:0]", SME2).stores(&[]);

    // mortlach_multi2_select_int
    t.inst("sel", "{<w Zd>.(b|h|s|d) x2}, <PNv+8>, {<Zn>.T x2}, {<Zm>.T x2}", "11000001 (00|01|10|11) 1 Zm[4:1] 0100 PNv:3 Zn[4:1] 0 Zd[4:1] 0", SME2);

    // mortlach_multi4_select_int
    t.inst("sel", "{<w Zd>.(b|h|s|d) x4}, <PNv+8>, {<Zn>.T x4}, {<Zm>.T x4}", "11000001 (00|01|10|11) 1 Zm[4:2] 01100 PNv:3 Zn[4:2] 00 Zd[4:2] 00", SME2);

    // mortlach_multi2_z_z_add_sm
    t.inst("add", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 10100011000 Zdn[4:1] 0", SME2);

    // mortlach_multi2_z_z_fminmax_sm
    t.inst("fmax=00 fmin=01 fmaxnm=10 fminnm=11", "{<rw Zdn>.(h|s|d) x2}, {<Zdn>.T x2}, <Zm>.T", "11000001 (01|10|11) 10 Zm:4 1010000100 op[1] Zdn[4:1] op[0]", SME2);
    t.inst("bfmax=00 bfmin=01 bfmaxnm=10 bfminnm=11", "{<rw Zdn>.h x2}, {<Zdn>.h x2}, <Zm>.h", "110000010010 Zm:4 1010000100 op[1] Zdn[4:1] op[0]", SVE_B16B16 & SME2);

    // mortlach_multi2_z_z_fscale_sm
    t.inst("fscale", "{<rw Zdn>.(h|s|d) x2}, {<Zdn>.T x2}, <Zm>.T", "11000001 (01|10|11) 10 Zm:4 10100001100 Zdn[4:1] 0", FP8 & SME2);
    t.inst("bfscale", "{<rw Zdn>.h x2}, {<Zdn>.h x2}, <Zm>.h", "110000010010 Zm:4 10100001100 Zdn[4:1] 0", SVE_BFSCALE & SME2);

    // mortlach_multi2_z_z_minmax_sm
    t.inst("smax=00 umax=01 smin=10 umin=11", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 1010000000 op[1] Zdn[4:1] op[0]", SME2);

    // mortlach_multi2_z_z_shift_sm
    t.inst("srshl=0 urshl=1", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 10100010001 Zdn[4:1] op:1", SME2);

    // mortlach_multi2_z_z_sqdmulh_sm
    t.inst("sqdmulh", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 10100100000 Zdn[4:1] 0", SME2);

    // mortlach_multi4_z_z_add_sm
    t.inst("add", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 10101011000 Zdn[4:2] 00", SME2);

    // mortlach_multi4_z_z_fminmax_sm
    t.inst("fmax=00 fmin=01 fmaxnm=10 fminnm=11", "{<rw Zdn>.(h|s|d) x4}, {<Zdn>.T x4}, <Zm>.T", "11000001 (01|10|11) 10 Zm:4 1010100100 op[1] Zdn[4:2] 0 op[0]", SME2);
    t.inst("bfmax=00 bfmin=01 bfmaxnm=10 bfminnm=11", "{<rw Zdn>.h x4}, {<Zdn>.h x4}, <Zm>.h", "110000010010 Zm:4 1010100100 op[1] Zdn[4:2] 0 op[0]", SVE_B16B16 & SME2);

    // mortlach_multi4_z_z_fscale_sm
    t.inst("fscale", "{<rw Zdn>.(h|s|d) x4}, {<Zdn>.T x4}, <Zm>.T", "11000001 (01|10|11) 10 Zm:4 10101001100 Zdn[4:2] 00", FP8 & SME2);
    t.inst("bfscale", "{<rw Zdn>.h x4}, {<Zdn>.h x4}, <Zm>.h", "110000010010 Zm:4 10101001100 Zdn[4:2] 00", SVE_BFSCALE & SME2);

    // mortlach_multi4_z_z_minmax_sm
    t.inst("smax=00 umax=01 smin=10 umin=11", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 1010100000 op[1] Zdn[4:2] 0 op[0]", SME2);

    // mortlach_multi4_z_z_shift_sm
    t.inst("srshl=0 urshl=1", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 10101010001 Zdn[4:2] 0 op:1", SME2);

    // mortlach_multi4_z_z_sqdmulh_sm
    t.inst("sqdmulh", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, <Zm>.T", "11000001 (00|01|10|11) 10 Zm:4 10101100000 Zdn[4:2] 00", SME2);

    // mortlach_multi2_z_z_fminmax_mm
    t.inst("fmax=00 fmin=01 fmaxnm=10 fminnm=11", "{<rw Zdn>.(h|s|d) x2}, {<Zdn>.T x2}, {<Zm>.T x2}", "11000001 (01|10|11) 1 Zm[4:1] 01011000100 op[1] Zdn[4:1] op[0]", SME2);
    t.inst("bfmax=00 bfmin=01 bfmaxnm=10 bfminnm=11", "{<rw Zdn>.h x2}, {<Zdn>.h x2}, {<Zm>.h x2}", "11000001001 Zm[4:1] 01011000100 op[1] Zdn[4:1] op[0]", SVE_B16B16 & SME2);
    t.inst("famax=0 famin=1", "{<rw Zdn>.(h|s|d) x2}, {<Zdn>.T x2}, {<Zm>.T x2}", "11000001 (01|10|11) 1 Zm[4:1] 010110001010 Zdn[4:1] op:1", FAMINMAX & SME2);

    // mortlach_multi2_z_z_fscale_mm
    t.inst("fscale", "{<rw Zdn>.(h|s|d) x2}, {<Zdn>.T x2}, {<Zm>.T x2}", "11000001 (01|10|11) 1 Zm[4:1] 010110001100 Zdn[4:1] 0", FP8 & SME2);
    t.inst("bfscale", "{<rw Zdn>.h x2}, {<Zdn>.h x2}, {<Zm>.h x2}", "11000001001 Zm[4:1] 010110001100 Zdn[4:1] 0", SVE_BFSCALE & SME2);

    // mortlach_multi2_z_z_minmax_mm
    t.inst("smax=00 umax=01 smin=10 umin=11", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, {<Zm>.T x2}", "11000001 (00|01|10|11) 1 Zm[4:1] 01011000000 op[1] Zdn[4:1] op[0]", SME2);

    // mortlach_multi2_z_z_shift_mm
    t.inst("srshl=0 urshl=1", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, {<Zm>.T x2}", "11000001 (00|01|10|11) 1 Zm[4:1] 010110010001 Zdn[4:1] op:1", SME2);

    // mortlach_multi2_z_z_sqdmulh_mm
    t.inst("sqdmulh", "{<rw Zdn>.(b|h|s|d) x2}, {<Zdn>.T x2}, {<Zm>.T x2}", "11000001 (00|01|10|11) 1 Zm[4:1] 010110100000 Zdn[4:1] 0", SME2);

    // mortlach_multi4_z_z_fminmax_mm
    t.inst("fmax=00 fmin=01 fmaxnm=10 fminnm=11", "{<rw Zdn>.(h|s|d) x4}, {<Zdn>.T x4}, {<Zm>.T x4}", "11000001 (01|10|11) 1 Zm[4:2] 001011100100 op[1] Zdn[4:2] 0 op[0]", SME2);
    t.inst("bfmax=00 bfmin=01 bfmaxnm=10 bfminnm=11", "{<rw Zdn>.h x4}, {<Zdn>.h x4}, {<Zm>.h x4}", "11000001001 Zm[4:2] 001011100100 op[1] Zdn[4:2] 0 op[0]", SVE_B16B16 & SME2);
    t.inst("famax=0 famin=1", "{<rw Zdn>.(h|s|d) x4}, {<Zdn>.T x4}, {<Zm>.T x4}", "11000001 (01|10|11) 1 Zm[4:2] 0010111001010 Zdn[4:2] 0 op:1", FAMINMAX & SME2);

    // mortlach_multi4_z_z_fscale_mm
    t.inst("fscale", "{<rw Zdn>.(h|s|d) x4}, {<Zdn>.T x4}, {<Zm>.T x4}", "11000001 (01|10|11) 1 Zm[4:2] 0010111001100 Zdn[4:2] 00", FP8 & SME2);
    t.inst("bfscale", "{<rw Zdn>.h x4}, {<Zdn>.h x4}, {<Zm>.h x4}", "11000001001 Zm[4:2] 0010111001100 Zdn[4:2] 00", SVE_BFSCALE & SME2);

    // mortlach_multi4_z_z_minmax_mm
    t.inst("smax=00 umax=01 smin=10 umin=11", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, {<Zm>.T x4}", "11000001 (00|01|10|11) 1 Zm[4:2] 001011100000 op[1] Zdn[4:2] 0 op[0]", SME2);

    // mortlach_multi4_z_z_shift_mm
    t.inst("srshl=0 urshl=1", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, {<Zm>.T x4}", "11000001 (00|01|10|11) 1 Zm[4:2] 0010111010001 Zdn[4:2] 0 op:1", SME2);

    // mortlach_multi4_z_z_sqdmulh_mm
    t.inst("sqdmulh", "{<rw Zdn>.(b|h|s|d) x4}, {<Zdn>.T x4}, {<Zm>.T x4}", "11000001 (00|01|10|11) 1 Zm[4:2] 0010111100000 Zdn[4:2] 00", SME2);

    // mortlach_multi2_clamp_int
    t.inst("sclamp=0 uclamp=1", "{<rw Zd>.(b|h|s|d) x2}, <Zn>.T, <Zm>.T", "11000001 (00|01|10|11) 1 Zm 110001 Zn Zd[4:1] op:1", SME2);

    // mortlach_multi2_fclamp
    t.inst("fclamp", "{<rw Zd>.(h|s|d) x2}, <Zn>.T, <Zm>.T", "11000001 (01|10|11) 1 Zm 110000 Zn Zd[4:1] 0", SME2);
    t.inst("bfclamp", "{<rw Zd>.h x2}, <Zn>.h, <Zm>.h", "11000001001 Zm 110000 Zn Zd[4:1] 0", SVE_B16B16 & SME2);

    // mortlach_multi2_qrshr
    t.inst("sqrshr=00 uqrshr=01 sqrshru=10", "<w Zd>.h, {<Zn>.s x2}, #<16-shift>", "11000001111 op[1] shift:4 110101 Zn[4:1] op[0] Zd", SME2);

    // mortlach_multi2_z_z_long_zip
    t.inst("zip=0 uzp=1", "{<w Zd>.q x2}, <Zn>.q, <Zm>.q", "11000001001 Zm 110101 Zn Zd[4:1] op:1", SME2);

    // mortlach_multi2_z_z_zip
    t.inst("zip=0 uzp=1", "{<w Zd>.(b|h|s|d) x2}, <Zn>.T, <Zm>.T", "11000001 (00|01|10|11) 1 Zm 110100 Zn Zd[4:1] op:1", SME2);

    // mortlach_multi4_clamp_int
    t.inst("sclamp=0 uclamp=1", "{<rw Zd>.(b|h|s|d) x4}, <Zn>.T, <Zm>.T", "11000001 (00|01|10|11) 1 Zm 110011 Zn Zd[4:2] 0 op:1", SME2);

    // mortlach_multi4_fclamp
    t.inst("fclamp", "{<rw Zd>.(h|s|d) x4}, <Zn>.T, <Zm>.T", "11000001 (01|10|11) 1 Zm 110010 Zn Zd[4:2] 00", SME2);
    t.inst("bfclamp", "{<rw Zd>.h x4}, <Zn>.h, <Zm>.h", "11000001001 Zm 110010 Zn Zd[4:2] 00", SVE_B16B16 & SME2);

    // mortlach_multi4_qrshr
    t.inst(
        "sqrshr=000 uqrshr=001 sqrshru=010 sqrshrn=100 uqrshrn=101 sqrshrun=110",
        "<w Zd>.(b|h), {<Zn>.(s|d) x4}, #<(32|64)-shift>", "11000001 (01|1 shift[5]) 1 (shift:5|shift[4:0]) 11011 op[2] Zn[4:2] op[1:0] Zd", SME2);

    // mortlach_multi2_fpint_cvrt
    t.inst("fcvtzs=0 fcvtzu=1", "{<w Zd>.s x2}, {<Zn>.s x2}", "1100000100100001111000 Zn[4:1] op:1 Zd[4:1] 0", SME2);

    // mortlach_multi2_frint
    t.inst("frintn=000 frintp=001 frintm=010 frinta=100", "{<w Zd>.s x2}, {<Zn>.s x2}", "1100000110101 op:3 111000 Zn[4:1] 0 Zd[4:1] 0", SME2);

    // mortlach_multi2_intfp_cvrt
    t.inst("scvtf=0 ucvtf=1", "{<w Zd>.s x2}, {<Zn>.s x2}", "1100000100100010111000 Zn[4:1] op:1 Zd[4:1] 0", SME2);

    // mortlach_multi2_narrow_fp8_cvrt
    t.inst("fcvt=0 bfcvt=1", "<w Zd>.b, {<Zn>.h x2}", "110000010 op:1 100100111000 Zn[4:1] 0 Zd", FP8 & SME2);

    // mortlach_multi2_narrow_fp_cvrt
    t.inst("fcvt=00 fcvtn=01 bfcvt=10 bfcvtn=11", "<w Zd>.h, {<Zn>.s x2}", "110000010 op[1] 100000111000 Zn[4:1] op[0] Zd", SME2);

    // mortlach_multi2_narrow_int_cvrt
    t.inst("sqcvt=00 uqcvt=01 sqcvtu=10", "<w Zd>.h, {<Zn>.s x2}", "110000010 op[1] 100011111000 Zn[4:1] op[0] Zd", SME2);

    // mortlach_multi2_wide_fp8_cvrt
    t.inst(
        "f1cvt=000 f1cvtl=001 bf1cvt=010 bf1cvtl=011 f2cvt=100 f2cvtl=101 bf2cvt=110 bf2cvtl=111",
        "{<w Zd>.h x2}, <Zn>.b", "11000001 op[2:1] 100110111000 Zn Zd[4:1] op[0]", FP8 & SME2);

    // mortlach_multi2_wide_fp_cvrt
    t.inst("fcvt=0 fcvtl=1", "{<w Zd>.s x2}, <Zn>.h", "1100000110100000111000 Zn Zd[4:1] op:1", SME_F16F16);

    // mortlach_multi2_wide_int
    t.inst("sunpk=0 uunpk=1", "{<w Zd>.(h|s|d) x2}, <Zn>.(b|h|s)", "11000001 (01|10|11) 100101111000 Zn Zd[4:1] op:1", SME2);

    // mortlach_multi4_fpint_cvrt
    t.inst("fcvtzs=0 fcvtzu=1", "{<w Zd>.s x4}, {<Zn>.s x4}", "1100000100110001111000 Zn[4:2] 0 op:1 Zd[4:2] 00", SME2);

    // mortlach_multi4_frint
    t.inst("frintn=000 frintp=001 frintm=010 frinta=100", "{<w Zd>.s x4}, {<Zn>.s x4}", "1100000110111 op:3 111000 Zn[4:2] 00 Zd[4:2] 00", SME2);

    // mortlach_multi4_intfp_cvrt
    t.inst("scvtf=0 ucvtf=1", "{<w Zd>.s x4}, {<Zn>.s x4}", "1100000100110010111000 Zn[4:2] 0 op:1 Zd[4:2] 00", SME2);

    // mortlach_multi4_narrow_fp8_cvrt
    t.inst("fcvt=0 fcvtn=1", "<w Zd>.b, {<Zn>.s x4}", "1100000100110100111000 Zn[4:2] 0 op:1 Zd", FP8 & SME2);

    // mortlach_multi4_narrow_int_cvrt
    t.inst("sqcvt=000 uqcvt=001 sqcvtn=010 uqcvtn=011 sqcvtu=100 sqcvtun=110", "<w Zd>.(b|h), {<Zn>.(s|d) x4}", "11000001 (0|1) op[2] 110011111000 Zn[4:2] op[1:0] Zd", SME2);

    // mortlach_multi4_wide_int
    t.inst("sunpk=0 uunpk=1", "{<w Zd>.(h|s|d) x4}, {<Zn>.(b|h|s) x2}", "11000001 (01|10|11) 110101111000 Zn[4:1] 0 Zd[4:2] 0 op:1", SME2);

    // mortlach_multi4_z_z_long_zip
    t.inst("zip=0 uzp=1", "{<w Zd>.q x4}, {<Zn>.q x4}", "1100000100110111111000 Zn[4:2] 00 Zd[4:2] op:1 0", SME2);

    // mortlach_multi4_z_z_zip
    t.inst("zip=0 uzp=1", "{<w Zd>.(b|h|s|d) x4}, {<Zn>.T x4}", "11000001 (00|01|10|11) 110110111000 Zn[4:2] 00 Zd[4:2] op:1 0", SME2);

    // mortlach_multi2_fmul_mm
    t.inst("fmul", "{<w Zd>.(h|s|d) x2}, {<Zn>.T x2}, {<Zm>.T x2}", "11000001 (01|10|11) 1 Zm[4:1] 0111001 Zn[4:1] 0 Zd[4:1] 0", SME2P2);
    t.inst("bfmul", "{<w Zd>.h x2}, {<Zn>.h x2}, {<Zm>.h x2}", "11000001001 Zm[4:1] 0111001 Zn[4:1] 0 Zd[4:1] 0", SVE_BFSCALE & SME2);

    // mortlach_multi4_fmul_mm
    t.inst("fmul", "{<w Zd>.(h|s|d) x4}, {<Zn>.T x4}, {<Zm>.T x4}", "11000001 (01|10|11) 1 Zm[4:2] 01111001 Zn[4:2] 00 Zd[4:2] 00", SME2P2);
    t.inst("bfmul", "{<w Zd>.h x4}, {<Zn>.h x4}, {<Zm>.h x4}", "11000001001 Zm[4:2] 01111001 Zn[4:2] 00 Zd[4:2] 00", SVE_BFSCALE & SME2);

    // mortlach_multi2_fmul_sm
    t.inst("fmul", "{<w Zd>.(h|s|d) x2}, {<Zn>.T x2}, <Zm>.T", "11000001 (01|10|11) 1 Zm:4 0111010 Zn[4:1] 0 Zd[4:1] 0", SME2P2);
    t.inst("bfmul", "{<w Zd>.h x2}, {<Zn>.h x2}, <Zm>.h", "11000001001 Zm:4 0111010 Zn[4:1] 0 Zd[4:1] 0", SVE_BFSCALE & SME2);

    // mortlach_multi4_fmul_sm
    t.inst("fmul", "{<w Zd>.(h|s|d) x4}, {<Zn>.T x4}, <Zm>.T", "11000001 (01|10|11) 1 Zm:4 1111010 Zn[4:2] 00 Zd[4:2] 00", SME2P2);
    t.inst("bfmul", "{<w Zd>.h x4}, {<Zn>.h x4}, <Zm>.h", "11000001001 Zm:4 1111010 Zn[4:2] 00 Zd[4:2] 00", SVE_BFSCALE & SME2);

    // mortlach_multi4_lut6_16_ctg
    t.inst("luti6", "{<w Zd>.h x4}, {<Zn>.h x2}, {<Zm> x2}[<index>]", "110000010 index:1 1 Zm 111101 Zn Zd[4:2] 00", SME2P3);

    // mortlach_multi4_lut6_16_nctg
    t.inst("luti6", "{<w Zd>.h x4 by 4}, {<Zn>.h x2}, {<Zm> x2}[<index>]", "110000010 index:1 1 Zm 111111 Zn Zd[4] 00 Zd[1:0]", SME2P3);

    // mortlach_multi_zero
    t.inst("zero", "za.d[<Wv+8>, <offset>, vgx2]", "11000000000011000 Rv:2 0000000000 offset:3", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>, vgx4]", "11000000000011100 Rv:2 0000000000 offset:3", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+1>]", "11000000000011001 Rv:2 0000000000 offset[3:1]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+1>, vgx2]", "11000000000011010 Rv:2 00000000000 offset[2:1]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+1>, vgx4]", "11000000000011011 Rv:2 00000000000 offset[2:1]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+3>]", "11000000000011101 Rv:2 00000000000 offset[3:2]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+3>, vgx2]", "11000000000011110 Rv:2 000000000000 offset[2]", SME2P1);
    t.inst("zero", "za.d[<Wv+8>, <offset>:<offset+3>, vgx4]", "11000000000011111 Rv:2 000000000000 offset[2]", SME2P1);

    // mortlach_zero_zt
    t.inst("zero", "{ zt0 }", "11000000010010000000000000000001", SME2);

    // mortlach_expand_1dst
    t.inst("luti2", "<w Zd>.(b|h|s), zt0, <Zn>[<index>]", "11000000110011 index:4 (00|01|10) 00 Zn Zd", SME2);
    t.inst("luti4", "<w Zd>.(b|h|s), zt0, <Zn>[<index>]", "110000001100101 index:3 (00|01|10) 00 Zn Zd", SME2);
    t.inst("luti6", "<w Zd>.b, zt0, <Zn>", "1100000011001000010000 Zn Zd", SME2P3);

    // mortlach_expand_2dst_ctg
    t.inst("luti2", "{<w Zd>.(b|h|s) x2}, zt0, <Zn>[<index>]", "11000000100011 index:3 1 (00|01|10) 00 Zn Zd[4:1] 0", SME2);
    t.inst("luti4", "{<w Zd>.(b|h|s) x2}, zt0, <Zn>[<index>]", "110000001000101 index:2 1 (00|01|10) 00 Zn Zd[4:1] 0", SME2);

    // mortlach_expand_4dst2src_ctg
    t.inst("luti4", "{<w Zd>.b x4}, zt0, {<Zn> x2}", "1100000010001011000000 Zn[4:1] 0 Zd[4:2] 00", SME_LUTV2);

    // mortlach_expand_4dst3src_ctg
    t.inst("luti6", "{<w Zd>.b x4}, zt0, {<Zn> x3}", "1100000010001010000000 Zn:3 00 Zd[4:2] 00", SME2P3);

    // mortlach_expand_4dst_ctg
    t.inst("luti2", "{<w Zd>.(b|h|s) x4}, zt0, <Zn>[<index>]", "11000000100011 index:2 10 (00|01|10) 00 Zn Zd[4:2] 00", SME2);
    t.inst("luti4", "{<w Zd>.(h|s) x4}, zt0, <Zn>[<index>]", "110000001000101 index:1 10 (01|10) 00 Zn Zd[4:2] 00", SME2);

    // mortlach_expand_2dst_nctg
    t.inst("luti2", "{<w Zd>.(b|h) x2 by 8}, zt0, <Zn>[<index>]", "11000000100111 index:3 10 (0|1) 00 Zn Zd[4] 0 Zd[2:0]", SME2P1);
    t.inst("luti4", "{<w Zd>.(b|h) x2 by 8}, zt0, <Zn>[<index>]", "110000001001101 index:2 10 (0|1) 00 Zn Zd[4] 0 Zd[2:0]", SME2P1);

    // mortlach_expand_4dst2src_nctg
    t.inst("luti4", "{<w Zd>.b x4 by 4}, zt0, {<Zn> x2}", "1100000010011011000000 Zn[4:1] 0 Zd[4] 00 Zd[1:0]", SME_LUTV2 & SME2P1);

    // mortlach_expand_4dst3src_nctg
    t.inst("luti6", "{<w Zd>.b x4 by 4}, zt0, {<Zn> x3}", "1100000010011010000000 Zn:3 00 Zd[4] 00 Zd[1:0]", SME2P3);

    // mortlach_expand_4dst_nctg
    t.inst("luti2", "{<w Zd>.(b|h) x4 by 4}, zt0, <Zn>[<index>]", "11000000100111 index:2 100 (0|1) 00 Zn Zd[4] 00 Zd[1:0]", SME2P1);
    t.inst("luti4", "{<w Zd>.h x4 by 4}, zt0, <Zn>[<index>]", "110000001001101 index:1 100100 Zn Zd[4] 00 Zd[1:0]", SME2P1);
}
