//! The major opcodes, and the formats that most scalar instructions have.

use super::*;

pub const LOAD_FP: &str = "0000111";
pub const STORE_FP: &str = "0100111";
pub const OP: &str = "0110011";
pub const OP_32: &str = "0111011";
pub const OP_IMM: &str = "0010011";
pub const OP_IMM_32: &str = "0011011";
pub const SYSTEM: &str = "1110011";

/// `rd, rs1, rs2`
#[track_caller]
pub fn r_type(mnemonic: &str, funct7: &str, funct3: &str, opcode: &str, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[XD, XS1, XS2], format!("{funct7} rs2 rs1 {funct3} rd {opcode}"), features)
}

/// `rd, rs1`
#[track_caller]
pub fn unary(mnemonic: &str, funct12: &str, funct3: &str, opcode: &str, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[XD, XS1], format!("{funct12} rs1 {funct3} rd {opcode}"), features)
}

/// `rd, rs1, shamt`, where the count takes the bits that `funct` leaves.
#[track_caller]
pub fn shift(mnemonic: &str, funct: &str, funct3: &str, opcode: &str, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[XD, XS1, UIMM], format!("{funct} imm:{} rs1 {funct3} rd {opcode}", 12 - funct.len()), features)
}

#[track_caller]
pub fn load(mnemonic: &str, rd: Operand, bytes: u16, width: &str, opcode: &str, needs: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[rd, MEM12], format!("imm:12 rs1 {width} rd {opcode}"), needs).loads(bytes)
}

#[track_caller]
pub fn store(mnemonic: &str, rs2: Operand, bytes: u16, width: &str, op: &str, needs: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[rs2, MEM12], format!("imm[11:5] rs2 rs1 {width} imm[4:0] {op}"), needs).stores(bytes)
}
