//! M, Zmmul and Zicond.

use crate::riscv::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        r_type("mul", "0000001", "000", OP, ZMMUL),
        r_type("mulh", "0000001", "001", OP, ZMMUL),
        r_type("mulhsu", "0000001", "010", OP, ZMMUL),
        r_type("mulhu", "0000001", "011", OP, ZMMUL),
        r_type("mulw", "0000001", "000", OP_32, ZMMUL).word_variant_of("mul"),
        r_type("div", "0000001", "100", OP, M),
        r_type("divu", "0000001", "101", OP, M),
        r_type("rem", "0000001", "110", OP, M),
        r_type("remu", "0000001", "111", OP, M),
        r_type("divw", "0000001", "100", OP_32, M).word_variant_of("div"),
        r_type("divuw", "0000001", "101", OP_32, M).word_variant_of("divu"),
        r_type("remw", "0000001", "110", OP_32, M).word_variant_of("rem"),
        r_type("remuw", "0000001", "111", OP_32, M).word_variant_of("remu"),
        r_type("czero.eqz", "0000111", "101", OP, ZICOND),
        r_type("czero.nez", "0000111", "111", OP, ZICOND),
    ]
}
