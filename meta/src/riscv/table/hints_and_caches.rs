//! Zihintpause, Zihintntl, Zimop, Zcmop and the cache-block operations.

use crate::riscv::dsl::*;

/// The hint in 32 bits and in 16. Compression keeps to the one that was named, as LLVM does.
#[track_caller]
fn non_temporal(name: &str, rs2: &str) -> Line {
    let long = inst(format!("ntl.{name}"), &[], format!("0000000 {rs2} 00000 000 00000 {OP}"), ZIHINTNTL);
    let short = inst(format!("c.ntl.{name}"), &[], format!("100 1 00000 {rs2} 10"), ZCA & ZIHINTNTL);
    Line::from_iter([long, short]).special_case()
}

#[track_caller]
fn prefetch(mnemonic: &str, kind: &str) -> Line {
    inst(mnemonic, &[MEM], format!("imm[11:5] {kind} rs1 110 00000 {OP_IMM}"), ZICBOP).special_case()
}

fn may_be_operations() -> Line {
    let one_source = (0..32).map(|n| {
        let funct12 = format!("1{:b}00{:02b}0111{:02b}", n >> 4, n >> 2 & 3, n & 3);
        unary(&format!("mop.r.{n}"), &funct12, "100", SYSTEM, ZIMOP)
    });
    let two_sources =
        (0..8).map(|n| r_type(&format!("mop.rr.{n}"), &format!("1{:b}00{:02b}1", n >> 2, n & 3), "100", SYSTEM, ZIMOP));
    let compressed = (1..16)
        .step_by(2)
        .map(|n| inst(format!("c.mop.{n}"), &[], format!("011 0 {n:05b} 00000 01"), ZCMOP).special_case());
    one_source.chain(two_sources).chain(compressed).collect()
}

pub fn table() -> Vec<Line> {
    vec![
        inst("pause", &[], "0000 0001 0000 00000 000 00000 0001111", ZIHINTPAUSE).special_case(),
        non_temporal("p1", "00010"),
        non_temporal("pall", "00011"),
        non_temporal("s1", "00100"),
        non_temporal("all", "00101"),
        may_be_operations(),
        inst("cbo.inval", &[MEM], "000000000000 rs1 010 00000 0001111", ZICBOM).orders_memory(),
        inst("cbo.clean", &[MEM], "000000000001 rs1 010 00000 0001111", ZICBOM).orders_memory(),
        inst("cbo.flush", &[MEM], "000000000010 rs1 010 00000 0001111", ZICBOM).orders_memory(),
        inst("cbo.zero", &[MEM], "000000000100 rs1 010 00000 0001111", ZICBOZ).stores(UNBOUNDED),
        prefetch("prefetch.i", "00000"),
        prefetch("prefetch.r", "00001"),
        prefetch("prefetch.w", "00011"),
    ]
}
