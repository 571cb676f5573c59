//! The instructions of call frame information, from DWARF 5, section 7.24, and its vendors, without their `DW_CFA_`.

#![allow(missing_docs, reason = "they have the names of the standard")]

pub const ADVANCE_LOC: u8 = 0x40;
pub const OFFSET: u8 = 0x80;
pub const RESTORE: u8 = 0xC0;
/// The three above have an operand up to this in their low bits.
pub const LOW_OPERAND: u8 = 0x3F;
pub const NOP: u8 = 0x00;
pub const ADVANCE_LOC1: u8 = 0x02;
pub const ADVANCE_LOC2: u8 = 0x03;
pub const ADVANCE_LOC4: u8 = 0x04;
pub const OFFSET_EXTENDED: u8 = 0x05;
pub const RESTORE_EXTENDED: u8 = 0x06;
pub const UNDEFINED: u8 = 0x07;
pub const SAME_VALUE: u8 = 0x08;
pub const REGISTER: u8 = 0x09;
pub const REMEMBER_STATE: u8 = 0x0A;
pub const RESTORE_STATE: u8 = 0x0B;
pub const DEF_CFA: u8 = 0x0C;
pub const DEF_CFA_REGISTER: u8 = 0x0D;
pub const DEF_CFA_OFFSET: u8 = 0x0E;
pub const OFFSET_EXTENDED_SF: u8 = 0x11;
pub const DEF_CFA_SF: u8 = 0x12;
pub const DEF_CFA_OFFSET_SF: u8 = 0x13;
pub const VAL_OFFSET: u8 = 0x14;
pub const VAL_OFFSET_SF: u8 = 0x15;
pub const VAL_EXPRESSION: u8 = 0x16;
pub const NEGATE_RA_STATE_WITH_PC: u8 = 0x2C;
/// Also `DW_CFA_GNU_window_save`.
pub const NEGATE_RA_STATE: u8 = 0x2D;
pub const GNU_ARGS_SIZE: u8 = 0x2E;
pub const LLVM_DEF_ASPACE_CFA: u8 = 0x30;
