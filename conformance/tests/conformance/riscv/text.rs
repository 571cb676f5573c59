//! The parser against the printer and `llvm-mc`.

use opsmith_conformance::Faults;
use opsmith_conformance::riscv::features_of;
use opsmith_riscv::registers::{A0, A1, ZERO};
use opsmith_riscv::*;

use opsmith_conformance::riscv::cases::*;

#[test]
fn printed_text_parses_to_the_same_bytes_however_it_is_typed() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        for inst in samples(form, 30) {
            let text = inst.to_string();
            let spaced = format!("\t{}  # note\r\n", text.replace(", ", " ,\t").replace('(', " ( "));
            for text in [text.to_uppercase(), text.replace(", ", ","), spaced, text] {
                let parsed = parse(features_of(form), &text);
                faults.require(form, parsed == Ok(bytes(&inst)), || format!("{text:?} is {parsed:x?}"));
            }
        }
    }
    faults.finish();
}

#[test]
#[ignore = "needs LLVM 22"]
fn text_is_compressed_exactly_where_llvm_compresses_it() {
    let targets = ["rv64gc", "rv64gcb_zcb_zcmop_zicfiss", "rv64g_zca_zbkb"].map(features);
    let mut lines = Vec::new();
    for (target, form) in targets.into_iter().flat_map(|target| FormId::all().map(move |form| (target, form))) {
        if form.bytes() == 4 && form.features().is_met_by(&target) {
            // Few registers, so that they are often equal, popular, sp or zero.
            let few = |Physical(number), _| Physical([0, 1, 2, 7, 8, 8, 15, 16][usize::from(number % 8)]);
            let insts = samples(form, 150).map(|inst| inst.map_registers(few).unwrap_or(inst));
            lines.extend(insts.map(|inst| (target, inst.to_string())));
        }
    }
    agree_with_llvm(&lines);
}

#[test]
#[ignore = "needs LLVM 22"]
fn csrs_have_the_names_that_llvm_gives_them() {
    let target = features("rv64g");
    let mut faults = Faults::default();
    for number in 0..=0xFFF {
        let csr = Csr::new(number).unwrap();
        // With x0, some CSRs give the instruction another name.
        for (rd, rs1) in [(A0, A1), (A0, ZERO), (ZERO, A1), (ZERO, ZERO)] {
            let (write, set) = (forms::csrrw::new(rd, csr, rs1), forms::csrrs::new(rd, csr, rs1));
            for inst in [Inst::from(write), set.into(), forms::csrrc::new(rd, csr, rs1).into()] {
                let theirs = opsmith_conformance::riscv::read_with(target, &bytes(&inst)).unwrap().text;
                faults.require(csr, theirs == inst.to_string(), || format!("{inst}, LLVM {theirs}"));
            }
        }
    }
    faults.finish();
}
