//! The privileged architecture, with H, Svinval, Smrnmi, Smctr and Sdext.

use crate::riscv::dsl::*;

#[track_caller]
fn plain(mnemonic: &str, funct12: &str, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[], format!("{funct12} 00000 000 00000 {SYSTEM}"), features)
}

/// An address and an address space, where `zero` means all.
#[track_caller]
fn invalidate(mnemonic: &str, funct7: &str, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[XS1, XS2], format!("{funct7} rs2 rs1 000 00000 {SYSTEM}"), features).orders_memory()
}

/// As [`invalidate`], and the syntax can leave `zero` out.
#[track_caller]
fn fence(mnemonic: &str, funct7: &str, features: impl Into<Requirement>) -> Line {
    let aliases = [alias(mnemonic, mnemonic, "rs1=0, rs2=0"), alias(format!("{mnemonic} rs1"), mnemonic, "rs2=0")];
    aliases.into_iter().chain([invalidate(mnemonic, funct7, features)]).collect()
}

#[track_caller]
fn guest_load(mnemonic: &str, bytes: u16, variant: &str) -> Line {
    let pattern = format!("0110 {:02b} 0 {variant} rs1 100 rd {SYSTEM}", bytes.ilog2());
    inst(mnemonic, &[XD, MEM], pattern, H).loads(bytes).reads(OTHER)
}

#[track_caller]
fn guest_store(mnemonic: &str, bytes: u16) -> Line {
    let pattern = format!("0110 {:02b} 1 rs2 rs1 100 00000 {SYSTEM}", bytes.ilog2());
    inst(mnemonic, &[XS2, MEM], pattern, H).stores(bytes).reads(OTHER)
}

pub fn table() -> Vec<Line> {
    vec![
        plain("sret", "000100000010", BASE).updates(OTHER).flow(Flow::Return),
        plain("mret", "001100000010", BASE).updates(OTHER).flow(Flow::Return),
        plain("mnret", "011100000010", SMRNMI).updates(OTHER).flow(Flow::Return),
        plain("dret", "011110110010", BASE).updates(OTHER).flow(Flow::Return),
        plain("wfi", "000100000101", BASE).orders_memory(),
        plain("sctrclr", "000100000100", SMCTR | SSCTR).updates(OTHER),
        fence("sfence.vma", "0001001", BASE),
        fence("hfence.vvma", "0010001", H),
        fence("hfence.gvma", "0110001", H),
        invalidate("sinval.vma", "0001011", SVINVAL),
        invalidate("hinval.vvma", "0010011", SVINVAL & H),
        invalidate("hinval.gvma", "0110011", SVINVAL & H),
        plain("sfence.w.inval", "000110000000", SVINVAL).orders_memory(),
        plain("sfence.inval.ir", "000110000001", SVINVAL).orders_memory(),
        guest_load("hlv.b", 1, "00000"),
        guest_load("hlv.bu", 1, "00001"),
        guest_load("hlv.h", 2, "00000"),
        guest_load("hlv.hu", 2, "00001"),
        guest_load("hlvx.hu", 2, "00011"),
        guest_load("hlv.w", 4, "00000"),
        guest_load("hlv.wu", 4, "00001"),
        guest_load("hlvx.wu", 4, "00011"),
        guest_load("hlv.d", 8, "00000"),
        guest_store("hsv.b", 1),
        guest_store("hsv.h", 2),
        guest_store("hsv.w", 4),
        guest_store("hsv.d", 8),
    ]
}
