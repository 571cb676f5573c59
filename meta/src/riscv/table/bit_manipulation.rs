//! Zba, Zbb, Zbc and Zbs, with the subsets and additions for cryptography: Zbkb, Zbkc and Zbkx.

use crate::riscv::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        // Address generation
        r_type("sh1add", "0010000", "010", OP, ZBA),
        r_type("sh2add", "0010000", "100", OP, ZBA),
        r_type("sh3add", "0010000", "110", OP, ZBA),
        r_type("add.uw", "0000100", "000", OP_32, ZBA),
        r_type("sh1add.uw", "0010000", "010", OP_32, ZBA),
        r_type("sh2add.uw", "0010000", "100", OP_32, ZBA),
        r_type("sh3add.uw", "0010000", "110", OP_32, ZBA),
        shift("slli.uw", "000010", "001", OP_IMM_32, ZBA),
        alias("zext.w rd, rs1", "add.uw", "rs2=0"),
        // Basic
        r_type("andn", "0100000", "111", OP, ZBB | ZBKB).cancels(),
        r_type("orn", "0100000", "110", OP, ZBB | ZBKB).cancels(),
        r_type("xnor", "0100000", "100", OP, ZBB | ZBKB).cancels(),
        unary("clz", "011000000000", "001", OP_IMM, ZBB),
        unary("ctz", "011000000001", "001", OP_IMM, ZBB),
        unary("cpop", "011000000010", "001", OP_IMM, ZBB),
        unary("clzw", "011000000000", "001", OP_IMM_32, ZBB).word_variant_of("clz"),
        unary("ctzw", "011000000001", "001", OP_IMM_32, ZBB).word_variant_of("ctz"),
        unary("cpopw", "011000000010", "001", OP_IMM_32, ZBB).word_variant_of("cpop"),
        r_type("min", "0000101", "100", OP, ZBB),
        r_type("minu", "0000101", "101", OP, ZBB),
        r_type("max", "0000101", "110", OP, ZBB),
        r_type("maxu", "0000101", "111", OP, ZBB),
        unary("sext.b", "011000000100", "001", OP_IMM, ZBB),
        unary("sext.h", "011000000101", "001", OP_IMM, ZBB),
        unary("zext.h", "000010000000", "100", OP_32, ZBB).special_case(),
        r_type("rol", "0110000", "001", OP, ZBB | ZBKB),
        r_type("ror", "0110000", "101", OP, ZBB | ZBKB),
        r_type("rolw", "0110000", "001", OP_32, ZBB | ZBKB).word_variant_of("rol"),
        r_type("rorw", "0110000", "101", OP_32, ZBB | ZBKB).word_variant_of("ror"),
        shift("rori", "011000", "101", OP_IMM, ZBB | ZBKB).variant_of("ror"),
        shift("roriw", "0110000", "101", OP_IMM_32, ZBB | ZBKB).word_variant_of("ror"),
        unary("orc.b", "001010000111", "101", OP_IMM, ZBB),
        unary("rev8", "011010111000", "101", OP_IMM, ZBB | ZBKB),
        synonym("ror rd, rs1, imm", "rori", ""),
        synonym("rorw rd, rs1, imm", "roriw", ""),
        // Carry-less multiplication
        r_type("clmul", "0000101", "001", OP, ZBC | ZBKC),
        r_type("clmulr", "0000101", "010", OP, ZBC),
        r_type("clmulh", "0000101", "011", OP, ZBC | ZBKC),
        // Single bits
        single_bit("bclr", "010010", "001"),
        single_bit("bext", "010010", "101"),
        single_bit("binv", "011010", "001"),
        single_bit("bset", "001010", "001"),
        // Packing and permutation
        r_type("pack", "0000100", "100", OP, ZBKB),
        r_type("packh", "0000100", "111", OP, ZBKB),
        r_type("packw", "0000100", "100", OP_32, ZBKB).word_variant_of("pack"),
        alias("zext.h rd, rs1", "packw", "rs2=0"),
        unary("brev8", "011010000111", "101", OP_IMM, ZBKB),
        r_type("xperm4", "0010100", "010", OP, ZBKX),
        r_type("xperm8", "0010100", "100", OP, ZBKX),
    ]
}

/// With the bit's position in a register and as an immediate.
#[track_caller]
fn single_bit(mnemonic: &str, funct6: &str, funct3: &str) -> Line {
    let with_immediate = format!("{mnemonic}i");
    Line::from_iter([
        r_type(mnemonic, &format!("{funct6}0"), funct3, OP, ZBS),
        shift(&with_immediate, funct6, funct3, OP_IMM, ZBS).variant_of(mnemonic),
        synonym(format!("{mnemonic} rd, rs1, imm"), with_immediate, ""),
    ])
}
