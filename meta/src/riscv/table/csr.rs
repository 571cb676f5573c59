//! Zicsr, and the names for its use on the counters and the floating-point state. The assembler finds the effects
//! from the CSR's number.

use crate::riscv::dsl::*;

/// The instruction with a register and with an immediate, and the alias `short` for both without a result.
#[track_caller]
fn access(mnemonic: &str, short: &str, operation: &str) -> Line {
    let with_immediate = format!("{mnemonic}i");
    Line::from_iter([
        inst(mnemonic, &[XD, CSR, XS1], format!("csr:12 rs1 0{operation} rd {SYSTEM}"), ZICSR),
        inst(&with_immediate, &[XD, CSR, UIMM], format!("csr:12 imm:5 1{operation} rd {SYSTEM}"), ZICSR)
            .variant_of(mnemonic),
        alias(format!("{short} csr, rs1"), mnemonic, "rd=0"),
        alias(format!("{short}i csr, imm"), &with_immediate, "rd=0"),
        synonym(format!("{mnemonic} rd, csr, imm"), &with_immediate, ""),
        synonym(format!("{short} csr, imm"), &with_immediate, "rd=0"),
    ])
}

#[track_caller]
fn reader(mnemonic: &str, csr: u16) -> Line {
    alias(format!("{mnemonic} rd"), "csrrs", format!("csr={csr}, rs1=0"))
}

/// With and without the old value.
#[track_caller]
fn swapper(mnemonic: &str, original: &str, source: &str, csr: u16) -> Line {
    let discarding = alias(format!("{mnemonic} {source}"), original, format!("csr={csr}, rd=0"));
    Line::from_iter([discarding, alias(format!("{mnemonic} rd, {source}"), original, format!("csr={csr}"))])
}

pub fn table() -> Vec<Line> {
    vec![
        reader("frflags", 0x001),
        reader("frrm", 0x002),
        reader("frcsr", 0x003),
        reader("rdcycle", 0xC00),
        reader("rdtime", 0xC01),
        reader("rdinstret", 0xC02),
        swapper("fsflags", "csrrw", "rs1", 0x001),
        swapper("fsflagsi", "csrrwi", "imm", 0x001),
        swapper("fsrm", "csrrw", "rs1", 0x002),
        swapper("fsrmi", "csrrwi", "imm", 0x002),
        swapper("fscsr", "csrrw", "rs1", 0x003),
        synonym("frsr rd", "csrrs", "csr=3, rs1=0"),
        synonym("fssr rs1", "csrrw", "csr=3, rd=0"),
        synonym("fssr rd, rs1", "csrrw", "csr=3"),
        // `cycle` is read-only, so writing it traps.
        alias("unimp", "csrrw", "csr=3072, rd=0, rs1=0"),
        alias("csrr rd, csr", "csrrs", "rs1=0"),
        access("csrrw", "csrw", "01"),
        access("csrrs", "csrs", "10"),
        access("csrrc", "csrc", "11"),
    ]
}
