//! The encoding classes, axes and operands that several files use.

use super::*;

pub const INT_BIN_PRED_ARIT_0: &str = "00000100 size 000 opc 000 Pg:3 Zm Zdn";
pub const INT_BIN_PRED_SHIFT_0: &str = "00000100 tszh 00 opc L U 100 Pg:3 tszl imm3 Zdn";
pub const INT_UN_PRED_ARIT_0: &str = "00000100 size 0 M 0 opc 101 Pg:3 Zn Zd";
pub const INT_UN_PRED_ARIT_1: &str = "00000100 size 0 M 1 opc 101 Pg:3 Zn Zd";
pub const INT_BIN_CONS_ARIT_0: &str = "00000100 size 1 Zm 000 opc Zn Zd";
pub const INT_WHILE_RR: &str = "00100101 size 1 Rm 000 sf U lt Rn eq Pd:4";
pub const INT_PCOUNT_PRED: &str = "00100101 size 100 opc 10 Pg:4 0 Pn:4 Rd";
pub const INT_PERM_REV: &str = "00000101 size 1001 opc 10 Z Pg:3 Zn Zd";
pub const INT_PERM_REVD: &str = "00000101 size=00 101110 10 Z Pg:3 Zn Zd";
pub const INT_PERM_COMPACT: &str = "00000101 size 100001 100 Pg:3 Zn Zd";

pub const INTX_DOT: &str = "01000100 size 0 Zm 00000 U Zn Zda";
pub const INTX_DOT_BY_INDEXED_ELEM: &str = "01000100 size 1 opc 00000 U Zn Zda";
pub const INTX_CONS_MUL_LONG: &str = "01000101 size 0 Zm 011 op U T Zn Zd";
pub const INTX_ARITH_BINARY_PAIRS: &str = "01000100 size 010 opc U 101 Pg:3 Zm Zdn";
pub const INTX_PRED_ARITH_UNARY: &str = "01000100 size 00 Q 0 Z op 101 Pg:3 Zn Zd";
pub const INTX_MULTI_SHIFT_NARROW: &str = "01000101 1 tszh=0 1 tszl imm3 00 op U R 0 Zn[4:1] 0 Zd";

pub const FP_2OP_P_ZDS: &str = "01100101 size 00 opc 100 Pg:3 Zm Zdn";
pub const FP_3OP_U_ZD: &str = "01100101 size 0 Zm 000 opc Zn Zd";
pub const FP_3OP_P_ZDS_A: &str = "01100101 size 1 Zm 0 opc Pg:3 Zn Zda";
pub const FP_CLAMP: &str = "01100100 size 1 Zm 001001 Zn Zd";
pub const FP_FMA_BY_INDEXED_ELEM: &str = "01100100 size 1 opc 0000 o2 op Zn Zda";
pub const FP_FMUL_BY_INDEXED_ELEM: &str = "01100100 size 1 opc 0010 o2 0 Zn Zd";
pub const FP_FMA_LONG: &str = "01100100 1 o2 1 Zm 10 op 00 T Zn Zda";
pub const FP_FMA_LONG_BY_INDEXED_ELEM: &str = "01100100 1 o2 1 index[2:1] Zm:3 01 op 0 index[0] T Zn Zda";
pub const FP_FDOT: &str = "01100100 0 op 1 Zm 10000 o2 Zn Zda";
pub const FP_FDOT_BY_INDEXED_ELEM: &str = "01100100 0 op 1 i2 Zm:3 0100 opc2 Zn Zda";
pub const FP_2OP_P_ZD_B_0: &str = "01100101 opc 0010 opc2 101 Pg:3 Zn Zd";
pub const FP_2OP_P_ZD_C: &str = "01100101 opc 010 opc2 U 101 Pg:3 Zn Zd";
pub const FP_2OP_P_ZD_D: &str = "01100101 opc 011 opc2 U 101 Pg:3 Zn Zd";
pub const FP_FCVT2: &str = "01100100 opc 0010 opc2 101 Pg:3 Zn Zd";

/// `msz` and `size` are `opc` and `o2` in the index by encoding.
pub const MEM_CST_SS: &str = "1110010 msz size Rm 010 Pg:3 Rn Zt";
pub const MEM_CST_SI: &str = "1110010 msz size 0 simm:4 111 Pg:3 Rn Zt";

pub const BHS: Axis = "<T> size <esize>: b 00 8, h 01 16, s 10 32";
pub const S_OR_D: Axis = "<T> size: s 10, d 11";
/// With the general register that holds an element.
pub const BHSD_GENERAL: Axis = "<T> <R> size: b W 00, h W 01, s W 10, d X 11";
pub const WIDENING: Axis = "<T> <Tb> size: h b 01, s h 10, d s 11";
pub const NARROWING: Axis = "<T> <Tb> size: b h 01, h s 10, s d 11";
pub const FOUR_WAY: Axis = "<T> <Tb> size: s b 10, d h 11";
/// The even (bottom) or odd (top) elements.
pub const BOTTOM_TOP: Axis = "<bt> T: b 0, t 1";

// The highest one of `tszh` and `tszl` gives the element size, and the bits below it the amount.
pub const SHIFT_LEFT: Axis = "<T> tszh tszl imm3:
    b 00 01 imm:3, h 00 (1 imm[3]) imm:3, s 01 imm[4:3] imm:3, d (1 imm[5]) imm[4:3] imm:3";
pub const SHIFT_RIGHT: Axis = "<T> <esize> tszh tszl imm3:
    b 8 00 01 shift:3, h 16 00 (1 shift[3]) shift:3, s 32 01 shift[4:3] shift:3, d 64 (1 shift[5]) shift[4:3] shift:3";
pub const SHIFT_NARROW: Axis = "<T> <Tb> <esize> tszh tszl imm3:
    b h 8 0 01 shift:3, h s 16 0 (1 shift[3]) shift:3, s d 32 1 shift[4:3] shift:3";

// The index of an element shares `opc` with Zm.
pub const INDEXED: Axis = "<T> size opc: h (0 index[2]) (index:2 Zm:3), s 10 (index:2 Zm:3), d 11 (index:1 Zm:4)";
pub const INDEXED_COMPLEX: Axis = "<T> size opc: h 10 (index:2 Zm:3), s 11 (index:1 Zm:4)";
pub const INDEXED_FOUR_WAY: Axis = "<T> <Tb> size opc: s b 10 (index:2 Zm:3), d h 11 (index:1 Zm:4)";

/// The elements that an extension or a reversal can have: those wider than the unit `<b>` that the mnemonic names.
pub const EXTENDED: Axis = "<b> <T> size: b h 01, b s 10, b d 11, h s 10, h d 11, w d 11";

// Conversions to <T> from <Tb>.
pub const FLOAT_TO_FLOAT: Axis = "<T> <Tb> opc opc2:
    h s 10 00, h d 11 00, s h 10 01, s d 11 10, d h 11 01, d s 11 11";
pub const INTEGER_TO_FLOAT: Axis = "<T> <Tb> opc opc2:
    h h 01 01, h s 01 10, h d 01 11, s s 10 10, s d 11 10, d s 11 00, d d 11 11";
pub const FLOAT_TO_INTEGER: Axis = "<T> <Tb> opc opc2:
    h h 01 01, s h 01 10, s s 10 10, s d 11 00, d h 01 11, d s 11 10, d d 11 11";

/// The size of an element in memory. `<amount>` scales an index.
pub const MSZ: Axis = "<b> <T> msz <amount>: b b 00 -, h h 01 1, w s 10 2, d d 11 3";
/// The offset from a vector of addresses.
pub const IMM5: Axis = "msz imm5: 00 imm:5, 01 imm[5:1], 10 imm[6:2], 11 imm[7:3]";
/// The extension of 32-bit offsets.
pub const OFFSET_EXTEND: Axis = "<extend> xs: sxtw 1, uxtw 0";
/// The registers of a structure, whose offset is a multiple of their number. For quadwords, `opc` is called `num`.
pub const STRUCTURE: Axis = "<n> opc imm4 <scale>: 2 01 simm[4:1] 1, 3 10 simm:4 3, 4 11 simm[5:2] 1";

/// `<Zd>.<T>, <Zn>.<T>, <Zm>.<T>`
pub fn constructive() -> [Operand; 3] {
    [w(ZD.t()), ZN.t(), ZM.t()]
}

/// `<Zdn>.<T>, <Pg>/M, <Zdn>.<T>, <Zm>.<T>`
pub fn destructive() -> [Operand; 4] {
    [rw(ZDN.t()), PG.m(), ZDN.t(), ZM.t()]
}

/// `<Zd>.<T>, <Pg>/M, <Zn>.<T>`
pub fn merging() -> [Operand; 3] {
    [w(ZD.t()), PG.m(), ZN.t()]
}

/// `#<const>`, from 1 to the element's bits.
pub fn right_shift() -> Operand {
    SHIFT.subtracted_from("<esize>")
}

/// `[<Xn|SP>{, #<imm>, MUL VL}]`
pub fn plus_vectors(offset: Operand) -> Operand {
    mem(XN_SP, opt(mul_vl(offset)))
}

/// `[<Xn|SP>, <Xm>, LSL #<amount>]`
pub fn plus_scalar(amount: impl Into<Operand>) -> Operand {
    mem(XN_SP, lsl(XM.nozr(), amount))
}
