//! The operands that the manual names. Each lies in the field that is given here.

use super::RegisterChoice::{General, Given, Scalar};
use super::{Change, Node, Operand};
use crate::model::aarch64::RegisterKind::{self, B, D, H, P, Q, S, V, W, X, Z};
use crate::model::aarch64::{Codec, FixedRegister, SP_NUMBER, ZR_NUMBER};

macro_rules! registers {
    ($takes_sp:literal; $($kind:expr => $($name:ident $field:literal),*;)*) => {$($(
        #[allow(dead_code, reason = "a new line can need any of the manual's names")]
        pub const $name: Operand = Operand(&Node::Register { kind: $kind, field: $field, takes_sp: $takes_sp });
    )*)*};
}

// `RD` is `WD` or `XD`, as the symbol `<R>` says. `FD` is `BD` to `QD`, by the element of `<T>`.
registers! {
    false;
    Given(W) => WD "Rd", WN "Rn", WM "Rm", WA "Ra", WS "Rs", WT "Rt", WT2 "Rt2", WDN "Rdn", WV "Rv";
    Given(X) => XD "Rd", XN "Rn", XM "Rm", XA "Ra", XS "Rs", XT "Rt", XT2 "Rt2", XDN "Rdn";
    General("<R>") => RD "Rd", RN "Rn", RM "Rm", RA "Ra", RS "Rs", RT "Rt", RT2 "Rt2", RDN "Rdn";
    Scalar => FD "Rd", FN "Rn", FM "Rm", FA "Ra", FS "Rs", FT "Rt", FT2 "Rt2", FDN "Rdn";
    Given(B) => BD "Rd", BN "Rn", BT "Rt";
    Given(H) => HD "Rd", HN "Rn", HM "Rm";
    Given(S) => SD "Rd", SN "Rn", SM "Rm";
    Given(D) => DD "Rd", DN "Rn", DM "Rm";
    Given(Q) => QD "Rd", QN "Rn", QT "Rt", QT2 "Rt2";
    Given(V) => VD "Rd", VN "Rn", VM "Rm", VA "Ra", VT "Rt";
    Given(Z) => ZD "Zd", ZN "Zn", ZM "Zm", ZT "Zt", ZK "Zk", ZDN "Zdn", ZDA "Zda", ZA_ADDEND "Za";
    Given(P) => PD "Pd", PN "Pn", PM "Pm", PG "Pg", PT "Pt", PV "Pv", PDN "Pdn", PDM "Pdm";
    Given(RegisterKind::PN) => PND "PNd", PNN "PNn", PNG "PNg", PNT "PNt", PNV "PNv";
}

registers! {
    true;
    Given(X) => XD_SP "Rd", XN_SP "Rn", XM_SP "Rm", XT_SP "Rt";
    General("<R>") => RD_SP "Rd", RN_SP "Rn";
}

macro_rules! fixed {
    ($($name:ident = $register:expr;)*) => {$(
        pub const $name: Operand = Operand(&Node::Fixed($register));
    )*};
}

fixed! {
    X15 = FixedRegister::General(15);
    X16 = FixedRegister::General(16);
    X17 = FixedRegister::General(17);
    X30 = FixedRegister::General(30);
    SP = FixedRegister::General(SP_NUMBER);
    XZR = FixedRegister::General(ZR_NUMBER);
    ZA = FixedRegister::Za;
    ZT0 = FixedRegister::Zt0;
}

macro_rules! numbers {
    ($is_signed:literal; $($name:ident $field:literal $codec:ident),* $(,)?) => {$(
        pub const $name: Operand = Operand(&Node::Number { field: $field, codec: Codec::$codec, is_signed: $is_signed });
    )*};
}

numbers! {
    false;
    IMM "imm" Number, IMM2 "imm2" Number, IMMR "immr" Number, IMMS "imms" Number, BIT "bit" Number,
    SHIFT "shift" Number, ROT "rot" Number, INDEX "index" Number, INDEX2 "index2" Number, OFFSET "offset" Number,
    OP1 "op1" Number, OP2 "op2" Number, CN_NUMBER "n" Number, CM_NUMBER "m" Number,
    COND "cond" Condition, INVCOND "invcond" InvertedCondition, PATTERN "pattern" Pattern, BARRIER "barrier" Barrier,
    PRFOP "prfop" Prefetch, SVE_PRFOP "sveprfop" SvePrefetch, RPRFOP "rprfop" RangePrefetch,
    READ_SYSREG "source" ReadSystemRegister, WRITTEN_SYSREG "destination" WriteSystemRegister,
    BACK "back" Backward, LO12 "low" PageOffset, FIMM "fimm" Float, BYTE_MASK "bytes" ByteMask,
    MASK "mask" Logical, NOT_MASK "notmask" InvertedLogical,
    MOV_MASK "movmask" MoveLogical, DUP_MASK "dupmask" DuplicateLogical,
    WIDE "wide" Wide, NOT_WIDE "notwide" InvertedWide, SHIFTED_IMM "shifted" Shifted, LEFT_SHIFT "left" LeftShift,
    INSERT_LSB "position" InsertPosition, INSERT_WIDTH "inserted" InsertWidth, EXTRACT_WIDTH "extracted" ExtractWidth,
    TILE "tile" Tile, TILES "tiles" Tiles,
}

numbers! {
    true;
    SIMM "simm" Number, SIMM2 "simm2" Number, SHIFTED_SIMM "simmshifted" Shifted, LABEL "label" Relative, PAGE "page" Page,
}

pub const CN: Operand = Operand(&Node::Control(CN_NUMBER));
pub const CM: Operand = Operand(&Node::Control(CM_NUMBER));

/// For an extension that has no amount.
pub const NO_AMOUNT: Operand = Operand(&Node::Integer(super::Amount::Text("")));

/// The registers that select a slice of ZA: w8 to w11, and w12 to w15.
pub const WV8: Operand = Operand(&Node::Changed(WV, Change::Plus(super::Amount::Given(8))));
pub const WV12: Operand = Operand(&Node::Changed(WV, Change::Plus(super::Amount::Given(12))));
