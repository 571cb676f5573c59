use opsmith_conformance::riscv::{Riscv, is_beyond_capstone};
use opsmith_conformance::roundtrip::{compare, encode, samples, sweep, unnoticed_flips};
use opsmith_conformance::{Faults, Isa, Oracle};
use opsmith_riscv::FormId;

#[test]
fn capstone_reads_rv64gc_back() {
    sweep::<Riscv>(1000, &[Oracle::Capstone]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_reads_every_form_back() {
    let mut faults = Faults::default();
    for form in Riscv::forms() {
        for inst in samples::<Riscv>(form, 200) {
            faults.check(form, encode::<Riscv>(&inst).and_then(|code| compare::<Riscv>(&inst, &code, Oracle::Llvm)));
        }
    }
    faults.finish();
}

#[test]
fn capstone_is_spared_only_forms_that_it_fails_on() {
    let mut faults = Faults::default();
    for form in FormId::all().filter(|form| form.features().is_met_by(&"rv64gc".parse().unwrap())) {
        let mut spared = samples::<Riscv>(form, 1000).filter(is_beyond_capstone).peekable();
        // It reads `c.nop` well, but also where a bit of it is wrong.
        if spared.peek().is_some() && form.mnemonic() != "c.nop" {
            let fails =
                spared.any(|inst| compare::<Riscv>(&inst, &encode::<Riscv>(&inst).unwrap(), Oracle::Capstone).is_err());
            faults.require(form, fails, || "capstone reads it well".into());
        }
    }
    faults.finish();
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_round_trip_notices_every_flipped_bit() {
    let mut faults = Faults::default();
    for form in Riscv::forms() {
        for inst in samples::<Riscv>(form, 3) {
            let unnoticed = unnoticed_flips::<Riscv>(&inst);
            let oracle = Riscv::oracle(&inst);
            faults.require(form, unnoticed == Ok(Vec::new()), || format!("{oracle:?}, {inst}: {unnoticed:?}"));
        }
    }
    faults.finish();
}

/// The words are put together from the manual's table of Zfh.
#[test]
fn the_forms_without_an_oracle_have_the_bits_of_the_manual() {
    use opsmith_riscv::{Rounding, forms::*, registers::*};
    let (mut ours, word) =
        (Vec::new(), |funct7: u32, rs2: u32| funct7 << 25 | rs2 << 20 | 11 << 15 | 1 << 12 | 10 << 7 | 0x53);
    fcvt_h_q::new(FA0, FA1, Rounding::TowardZero).encode(&mut ours).unwrap();
    fcvt_q_h::new(FA0, FA1, Rounding::TowardZero).encode(&mut ours).unwrap();
    assert_eq!(ours, [word(0b0100010, 0b00011), word(0b0100011, 0b00010)].map(u32::to_le_bytes).concat());
    assert_eq!(FormId::all().len() - Riscv::forms().len(), 2);
}

#[test]
fn capstone_is_spared_exactly_the_csrs_that_it_misnames() {
    use opsmith_riscv::{Csr, Inst, forms::*, registers::*};
    let mut faults = Faults::default();
    for csr in (0..=0xFFF).map(|number| Csr::new(number).unwrap()) {
        for inst in [Inst::from(csrrc::new(A0, csr, A1)), csrrs::new(A0, csr, ZERO).into()] {
            let outcome = compare::<Riscv>(&inst, &encode::<Riscv>(&inst).unwrap(), Oracle::Capstone);
            faults.require(csr, outcome.is_err() == is_beyond_capstone(&inst), || format!("{outcome:?}"));
        }
    }
    faults.finish();
}
