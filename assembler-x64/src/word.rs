//! The 64-bit word that holds an instruction from its REX, VEX or EVEX prefix to its SIB byte.
//!
//! Byte 0 is the lowest and is emitted first. Within a byte the highest bit is on the left, as in the manual. `~` marks
//! a field that is stored inverted.
//!
//! ```text
//! byte     0          1                    2               3                4       5      6
//! Legacy0  0100 WRXB  opcode
//! Legacy1  0100 WRXB  opcode               ModRM           SIB
//! Legacy2  0100 WRXB  0F                   opcode          ModRM            SIB
//! Legacy3  0100 WRXB  0F                   38 or 3A        opcode           ModRM   SIB
//! Vex      C4         ~R ~X ~B mmmmm       W ~vvvv L pp    opcode           ModRM   SIB
//! Evex     62         ~R ~X ~B ~R' B4 mmm  W ~vvvv ~X4 pp  z L'L b ~V' aaa  opcode  ModRM  SIB
//!
//! ModRM    mod:2 reg:3 r/m:3
//! SIB      scale:2 index:3 base:3
//! ```
//!
//! A form without ModRM has the last byte of its opcode in ModRM's place. Byte 7 is never emitted, and carries two
//! facts about the registers to the encoder.

pub(crate) const REX: u8 = 0x40;
pub(crate) const REX_B: u64 = 1 << 0;
pub(crate) const REX_W: u64 = 1 << 3;
pub(crate) const REX_WRXB: u64 = 0x0F;
/// APX's prefix, which takes the place of REX and of [`ESCAPE`].
pub(crate) const REX2: u8 = 0xD5;
pub(crate) const ESCAPE: u8 = 0x0F;

/// The first byte of the three-byte VEX prefix, of the two-byte one, and of EVEX.
pub(crate) const VEX3: u64 = 0xC4;
pub(crate) const VEX2: u64 = 0xC5;
pub(crate) const EVEX: u64 = 0x62;

// The fields that lie at the same place in VEX and EVEX.
pub(crate) const MAP_SHIFT: u32 = 8;
pub(crate) const VEX_B: u64 = 1 << 13;
pub(crate) const VEX_X: u64 = 1 << 14;
pub(crate) const VEX_R: u64 = 1 << 15;
pub(crate) const PP_SHIFT: u32 = 16;
pub(crate) const VVVV_SHIFT: u32 = 19;
pub(crate) const VEX_VVVV: u64 = 0b1111 << VVVV_SHIFT;
pub(crate) const VEX_W: u64 = 1 << 23;

// Those of VEX alone.
pub(crate) const VEX_MAP: u64 = 0b11111 << MAP_SHIFT;
pub(crate) const VEX_MAP_0F: u64 = 1 << MAP_SHIFT;
pub(crate) const VEX_L: u64 = 1 << 18;

// Those of EVEX alone.
pub(crate) const EVEX_B4: u64 = 1 << 11;
pub(crate) const EVEX_R_PRIME: u64 = 1 << 12;
pub(crate) const EVEX_X4: u64 = 1 << 18;
/// Byte 3, which has the mask and the other decorations.
pub(crate) const DECORATIONS_SHIFT: u32 = 24;
pub(crate) const EVEX_AAA: u64 = 0b111 << DECORATIONS_SHIFT;
pub(crate) const EVEX_V_PRIME: u64 = 1 << 27;
pub(crate) const LL_SHIFT: u32 = 29;
pub(crate) const EVEX_LL: u64 = 0b11 << LL_SHIFT;
/// APX puts NF into aaa, and ND in the place of b.
pub(crate) const EVEX_NF: u64 = 1 << 26;
pub(crate) const EVEX_ND: u64 = 1 << 28;

/// The fields of ModRM. SIB has its index and scale at the same places.
pub(crate) const REG_SHIFT: u32 = 3;
pub(crate) const MOD_SHIFT: u32 = 6;
/// The value of mod that makes r/m a register.
pub(crate) const MOD_REGISTER: u64 = 0b11;
/// The value of r/m that announces a SIB byte, which is why rsp and r12 need one as a base.
pub(crate) const SIB_FOLLOWS: u64 = 4;
/// With mod 00 this number means "no base", which is why rbp and r13 always need a displacement.
pub(crate) const NO_BASE: u64 = 5;

/// Byte 7: the register in reg is 4 to 7. As a byte register that is ah to bh, unless there is a REX prefix.
pub(crate) const REG_4_TO_7: u64 = 1 << 56;
/// The same for r/m.
pub(crate) const RM_4_TO_7: u64 = 1 << 57;
