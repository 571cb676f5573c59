//! The encoding classes, axes and operands that several extensions share.

use super::*;

pub const ADDHV: &str = "11000000 1 op 01000 V Pm:3 Pn:3 Zn 00 opc2";
pub const EXPAND_1DST: &str = "11000000 11001 opc size opc2=00 Zn Zd";

pub const MULTI1_ZZ_ZA_MLA_LONG_LONG_SM: &str = "11000001 0 sz 10 Zm:4 0 Rv:2 001 Zn U S op offset[3:2]";
pub const MULTI_ZZ_ZA_MLA_LONG_LONG_SM: &str = "11000001 0 sz 1 four Zm:4 0 Rv:2 000 Zn U S op 0 offset[2]";
pub const MULTI_ZZ_ZA_FMA_LONG_SM: &str = "11000001 001 four Zm:4 0 Rv:2 010 Zn op S o2 offset[2:1]";
pub const MULTI_Z_ZA_FPDOT_SM: &str = "11000001 001 four Zm:4 0 Rv:2 100 Zn opc offset:3";
pub const MULTI_Z_ZA_4WAY_DOT_SM: &str = "11000001 0 sz 1 four Zm:4 0 Rv:2 101 Zn U 0 offset:3";
pub const MULTI_ZZ_ZA_FLOAT_SM: &str = "11000001 0 sz 1 four Zm:4 0 Rv:2 110 Zn 0 S offset:3";
pub const MULTI_ZZ_ZA_INT_SM: &str = "11000001 0 sz 1 four Zm:4 0 Rv:2 110 Zn 1 S offset:3";

pub const MULTI_ZZ_ZA_MLA_LONG_LONG_MM: &str = "11000001 1 sz 1 {Zm} four 0 Rv:2 000 {Zn} 0 U S op 0 offset[2]";
pub const MULTI_Z_ZA_FPDOT_MM: &str = "11000001 101 {Zm} four 0 Rv:2 100 {Zn} opc 0 offset:3";
pub const MULTI_Z_ZA_4WAY_DOT_MM: &str = "11000001 1 sz 1 {Zm} four 0 Rv:2 101 {Zn} 0 U 0 offset:3";
pub const MULTI_ZZ_ZA_FLOAT_MM: &str = "11000001 1 sz 1 {Zm} four 0 Rv:2 110 {Zn} 00 S offset:3";
pub const MULTI_ZZ_ZA_INT_MM: &str = "11000001 1 sz 1 {Zm} four 0 Rv:2 110 {Zn} 01 S offset:3";
pub const MULTI_Z_ZA_FLOAT_MM: &str = "11000001 1 sz 10000 four 0 Rv:2 111 {Zm} 00 S offset:3";
pub const MULTI_Z_ZA_INT_MM: &str = "11000001 1 sz 10000 four 0 Rv:2 111 {Zm} 01 S offset:3";

pub const MULTI_ZZA_IDX_S: &str = "11000001 0101 Zm:4 four Rv:2 op index:2 {Zn} opc2 offset:3";
/// `multi2_zza_idx_d` has 0 for `op`, and calls `opc2` `opc`.
pub const MULTI_ZZA_IDX_D: &str = "11000001 1101 Zm:4 four Rv:2 0 op index:1 {Zn} 0 opc2 offset:3";

/// Two vectors or four. `four` is the bit between their classes, and `{Zn}` a list that starts at a multiple of its length.
pub const NREG: Axis = "<nreg> four {Zd} {Zdn} {Zt} {Zn} {Zm}:
    2 0 Zd[4:1]     Zdn[4:1]     Zt[4:1]     Zn[4:1]     Zm[4:1]
    4 1 (Zd[4:2] 0) (Zdn[4:2] 0) (Zt[4:2] 0) (Zn[4:2] 0) (Zm[4:2] 0)";
pub const MSZ: Axis = "<b> <T> msz <scale>: b b 00 -, h h 01 1, w s 10 2, d d 11 3";

/// One slice of a tile. The wider the elements, the more tiles there are, and the fewer slices in each.
pub const SLICE: Axis = "<T> size Q slice:
    b 00 0 offset:4, h 01 0 (tile:1 offset:3), s 10 0 (tile:2 offset:2), d 11 0 (tile:3 offset:1), q 11 1 tile:4";
/// As many slices as there are vectors.
pub const SLICES: Axis = "<nreg> <T> size slices:
    2 b 00 offset[3:1],     2 h 01 (tile:1 offset[2:1]), 2 s 10 (tile:2 offset[1]), 2 d 11 tile:3
    4 b 00 (0 offset[3:2]), 4 h 01 (0 tile:1 offset[2]), 4 s 10 (0 tile:2),         4 d 11 tile:3";
pub const HV: Axis = "<HV> V: h 0, v 1";
/// BFloat16 takes the encoding that bytes would have.
pub const BFLOAT: &str = "<T>=h size=00";

pub const INTEGER_MOP: &str = "u0 u1 S: smopa 0 0 0, smops 0 0 1, sumopa 0 1 0, sumops 0 1 1, usmopa 1 0 0, usmops 1 0 1, umopa 1 1 0, umops 1 1 1";

/// A list of `<nreg>` vectors.
pub fn multi(first: Operand) -> Operand {
    list(first, "<nreg>")
}

/// `za[<Wv>, <offs>, VGx<nreg>]`, with `span` vectors of ZA for each source vector.
pub fn groups(za: Operand, span: i32) -> Operand {
    za.slice(WV8, span).vgx("<nreg>")
}

/// `count` slices of a tile: `<ZAt><HV>.<T>[<Ws>, <offs>]`.
pub fn slices(count: impl Into<Amount>) -> Operand {
    TILE.hv().t().slice(WV12, count)
}
