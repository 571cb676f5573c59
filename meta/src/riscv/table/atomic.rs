//! Zalrsc, Zaamo, Zabha, Zacas, Zalasr and Zawrs.

use crate::riscv::dsl::*;

/// The suffixes, by the value of the bits `aq` and `rl`.
const ORDERINGS: [&str; 4] = ["", ".rl", ".aq", ".aqrl"];
/// The suffixes, by the value of `funct3`.
const WIDTHS: &str = "bhwdq";

/// The instruction at each of `widths`, in each ordering that has the bits `required`. `{}` stands for the width.
#[track_caller]
fn ordered(
    name: &str,
    funct5: &str,
    widths: &str,
    required: usize,
    operands: &[Operand],
    access: fn(Line, u16) -> Line,
    features: impl Into<Requirement>,
) -> Line {
    let features = features.into();
    let mut all = Vec::new();
    for (funct3, width) in WIDTHS.chars().enumerate().filter(|&(_, width)| widths.contains(width)) {
        for (bits, ordering) in ORDERINGS.iter().enumerate().filter(|(bits, _)| bits & required == required) {
            let mnemonic = name.replace("{}", &width.to_string()) + ordering;
            let pattern = format!("{funct5} {bits:02b} rs2 rs1 {funct3:03b} rd 0101111");
            all.push(access(inst(mnemonic, operands, pattern, features.clone()), 1 << funct3).aligned());
        }
    }
    Line::from_iter(all)
}

/// A read-modify-write at each of `widths`.
#[track_caller]
pub fn amo_at(stem: &str, funct5: &str, widths: &str, features: impl Into<Requirement>) -> Line {
    ordered(&format!("{stem}.{{}}"), funct5, widths, 0, &[XD, XS2, MEM], Line::loads_and_stores, features)
}

#[track_caller]
fn amo(stem: &str, funct5: &str) -> Line {
    Line::from_iter([amo_at(stem, funct5, "wd", ZAAMO), amo_at(stem, funct5, "bh", ZABHA)])
}

pub fn table() -> Vec<Line> {
    let (release, acquire) = (0b01, 0b10);
    vec![
        ordered("lr.{}", "00010", "wd", 0, &[XD, MEM], Line::loads, ZALRSC).fix("rs2=00000").updates(OTHER),
        ordered("sc.{}", "00011", "wd", 0, &[XD, XS2, MEM], Line::may_store, ZALRSC).updates(OTHER),
        amo("amoadd", "00000"),
        amo("amoswap", "00001"),
        amo("amoxor", "00100"),
        amo("amoor", "01000"),
        amo("amoand", "01100"),
        amo("amomin", "10000"),
        amo("amomax", "10100"),
        amo("amominu", "11000"),
        amo("amomaxu", "11100"),
        amo_at("amocas", "00101", "wd", ZACAS).change("rd", rw),
        amo_at("amocas", "00101", "bh", ZACAS & ZABHA).change("rd", rw),
        amo_at("amocas", "00101", "q", ZACAS).change("rd", |rd| rw(rd).group(2)).change("rs2", |rs2| rs2.group(2)),
        ordered("l{}", "00110", "bhwd", acquire, &[XD, MEM], Line::loads, ZALASR).fix("rs2=00000"),
        ordered("s{}", "00111", "bhwd", release, &[XS2, MEM], Line::stores, ZALASR).fix("rd=00000"),
        inst("wrs.nto", &[], "000000001101 00000 000 00000 1110011", ZAWRS).reads(OTHER).orders_memory(),
        inst("wrs.sto", &[], "000000011101 00000 000 00000 1110011", ZAWRS).reads(OTHER).orders_memory(),
    ]
}
