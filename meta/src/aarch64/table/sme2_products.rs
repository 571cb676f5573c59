//! The outer products of SME2 and of the extensions that build on it.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // Whole tiles
    t.inst("bfmopa=0 bfmops=1", "za<tile>.h, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "10000001101 Zm Pm:3 Pn:3 Zn op:1 100 tile:1", SME_B16B16);
    t.inst("bmopa=0 bmops=1", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.s, <Zm>.s", "10000000100 Zm Pm:3 Pn:3 Zn op:1 10 tile:2", SME2);
    t.inst("fmopa=0 fmops=1", "za<tile>.h, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "10000001100 Zm Pm:3 Pn:3 Zn op:1 100 tile:1", SME_F16F16);
    t.inst("fmopa", "za<tile>.h, <Pn>/m, <Pm>/m, <Zn>.b, <Zm>.b", "10000000101 Zm Pm:3 Pn:3 Zn 0100 tile:1", SME_F8F16);
    t.inst("fmopa", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.b, <Zm>.b", "10000000101 Zm Pm:3 Pn:3 Zn 000 tile:2", SME_F8F32);
    t.inst("smopa=00 smops=01 umopa=10 umops=11", "za<tile>.s, <Pn>/m, <Pm>/m, <Zn>.h, <Zm>.h", "1010000 op[1] 100 Zm Pm:3 Pn:3 Zn op[0] 10 tile:2", SME2);

    // Sparse
    t.inst("bftmopa", "za<tile>.h, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_B16B16 & SME_TMOP);
    t.inst("bftmopa", "za<tile>.s, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);
    t.inst("ftmopa", "za<tile>.h, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_F16F16 & SME_TMOP);
    t.inst("ftmopa", "za<tile>.s, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "10000001011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);
    t.inst("ftmopa", "za<tile>.s, {<Zn>.s x2}, <Zm>.s, <Zk+20>[<index>]", "10000000010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);
    t.inst("ftmopa", "za<tile>.h, {<Zn>.b x2}, <Zm>.b, <Zk+20>[<index>]", "10000000011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_F8F16 & SME_TMOP);
    t.inst("ftmopa", "za<tile>.s, {<Zn>.b x2}, <Zm>.b, <Zk+20>[<index>]", "10000000011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_F8F32 & SME_TMOP);
    t.inst("stmopa=0 utmopa=1", "za<tile>.s, {<Zn>.h x2}, <Zm>.h, <Zk+20>[<index>]", "1000000 op:1 010 Zm 100 Zk[3] Zk[1:0] Zn[4:1] index:2 10 tile:2", SME_TMOP);
    t.inst("stmopa=00 sutmopa=01 ustmopa=10 utmopa=11", "za<tile>.s, {<Zn>.b x2}, <Zm>.b, <Zk+20>[<index>]", "1000000 op[1] 01 op[0] Zm 100 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);

    // Quarter tiles
    let (float, bfloat) = ("fmop4a=0 fmop4s=1", "bfmop4a=0 bfmop4s=1");
    let signs = "smop4a=000 smop4s=001 sumop4a=010 sumop4s=011 usmop4a=100 usmop4s=101 umop4a=110 umop4s=111";
    quarters(t, float, "h h", ["10000001000", "000000", "0 op:1 100 tile:1"], SME_F16F16 & SME_MOP4);
    quarters(t, float, "s h", ["10000001001", "000000", "0 op:1 00 tile:2"], SME_MOP4);
    quarters(t, float, "s s", ["10000000000", "000000", "0 op:1 00 tile:2"], SME_MOP4);
    quarters(t, float, "d d", ["10000000110", "000000", "0 op:1 1 tile:3"], SME_F64F64 & SME_MOP4);
    quarters(t, bfloat, "h h", ["10000001001", "000000", "0 op:1 100 tile:1"], SME_B16B16 & SME_MOP4);
    quarters(t, bfloat, "s h", ["10000001000", "000000", "0 op:1 00 tile:2"], SME_MOP4);
    quarters(t, "fmop4a", "h b", ["10000000001", "000000", "00100 tile:1"], SME_F8F16 & SME_MOP4);
    quarters(t, "fmop4a", "s b", ["10000000001", "000000", "0000 tile:2"], SME_F8F32 & SME_MOP4);
    quarters(t, signs, "s b", ["1000000 op[2] 00 op[1]", "100000", "0 op[0] 00 tile:2"], SME_MOP4);
    quarters(t, "smop4a=00 smop4s=01 umop4a=10 umop4s=11", "s h", ["1000000 op[1] 000", "100000", "0 op[0] 10 tile:2"], SME_MOP4);
    quarters(t, signs, "d h", ["1010000 op[2] 11 op[1]", "000000", "0 op[0] 1 tile:3"], SME_I16I64 & SME_MOP4);
}

/// Each source is one vector or two. `sizes` are those of the tile's elements and of the sources', and `bits` stand
/// before, between and after the sources.
#[track_caller]
fn quarters(t: &mut Table, mnemonics: &'static str, sizes: &str, bits: [&str; 3], features: impl Into<Requirement>) {
    let ((tile, size), [high, middle, low]) = (sizes.split_once(' ').expect("there are two"), bits);
    let [n, m] = ["Zn", "Zm+16"].map(|name| format!("<{name}>.{size}"));
    let syntax = format!("za<tile>.{tile}, ({n}|{n}|{{{n} x2}}|{{{n} x2}}), ({m}|{{{m} x2}}|{m}|{{{m} x2}})");
    let bits = format!("{high} (0|1|0|1) Zm[3:1] 0 {middle} (0|0|1|1) Zn[3:1] {low}");
    t.inst(mnemonics, syntax.leak(), bits.leak(), features);
}
