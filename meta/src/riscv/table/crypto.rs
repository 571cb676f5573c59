//! Scalar cryptography: Zknd, Zkne, Zknh, Zksed and Zksh.

use crate::riscv::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        r_type("aes64es", "0011001", "000", OP, ZKNE),
        r_type("aes64esm", "0011011", "000", OP, ZKNE),
        r_type("aes64ds", "0011101", "000", OP, ZKND),
        r_type("aes64dsm", "0011111", "000", OP, ZKND),
        unary("aes64im", "001100000000", "001", OP_IMM, ZKND),
        shift("aes64ks1i", "00110001", "001", OP_IMM, ZKND | ZKNE).change("imm", |round| round.within(0..=10)),
        r_type("aes64ks2", "0111111", "000", OP, ZKND | ZKNE),
        unary("sha256sum0", "000100000000", "001", OP_IMM, ZKNH),
        unary("sha256sum1", "000100000001", "001", OP_IMM, ZKNH),
        unary("sha256sig0", "000100000010", "001", OP_IMM, ZKNH),
        unary("sha256sig1", "000100000011", "001", OP_IMM, ZKNH),
        unary("sha512sum0", "000100000100", "001", OP_IMM, ZKNH),
        unary("sha512sum1", "000100000101", "001", OP_IMM, ZKNH),
        unary("sha512sig0", "000100000110", "001", OP_IMM, ZKNH),
        unary("sha512sig1", "000100000111", "001", OP_IMM, ZKNH),
        unary("sm3p0", "000100001000", "001", OP_IMM, ZKSH),
        unary("sm3p1", "000100001001", "001", OP_IMM, ZKSH),
        inst("sm4ed", &[XD, XS1, XS2, UIMM], "imm:2 11000 rs2 rs1 000 rd 0110011", ZKSED),
        inst("sm4ks", &[XD, XS1, XS2, UIMM], "imm:2 11010 rs2 rs1 000 rd 0110011", ZKSED),
    ]
}
