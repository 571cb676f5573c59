//! Every form against its oracle, and the oracles' own power to notice.

use std::collections::BTreeMap;

use opsmith_fuzz::roundtrip::{compare, encode, hex, samples, sweep, unnoticed_flips};
use opsmith_fuzz::x64::{EXCEPTIONS, X64, has_memory};
use opsmith_fuzz::{Arch, Faults, Isa, Oracle};
use opsmith_x64::{forms::*, registers::*, *};

#[test]
fn capstone_or_iced_reads_every_form_back() {
    sweep::<X64>(200, &[Oracle::Capstone, Oracle::Iced]);
}

/// This is the sweep of the forms that only LLVM knows, and a second opinion on the others.
#[test]
#[ignore = "needs LLVM 22"]
fn llvm_reads_every_form_back() {
    let mut faults = Faults::default();
    for inst in FormId::all().flat_map(|form| samples::<X64>(form, 100)) {
        // LLVM cannot disassemble `int1`, and loses the `notrack` of a branch through a register.
        let mnemonic = inst.form().mnemonic();
        if mnemonic == "int1" || (mnemonic.starts_with("notrack") && !has_memory(&inst)) {
            assert_ne!(X64::oracle(&inst), Oracle::Llvm);
            continue;
        }
        faults
            .check(inst.form(), encode::<X64>(&inst).and_then(|encoded| compare::<X64>(&inst, &encoded, Oracle::Llvm)));
    }
    faults.finish();
}

#[test]
fn capstone_is_spared_only_the_forms_that_it_gets_wrong() {
    let mut faults = Faults::default();
    let mut forms_per_oracle = BTreeMap::<_, usize>::new();
    for form in FormId::all() {
        let mut oracles: Vec<_> = samples::<X64>(form, 40).map(|inst| X64::oracle(&inst)).collect();
        oracles.sort();
        oracles.dedup();
        if oracles.contains(&Oracle::Iced) {
            let is_misread =
                |inst: Inst| compare::<X64>(&inst, &encode::<X64>(&inst).unwrap(), Oracle::Capstone).is_err();
            let mut spared = samples::<X64>(form, 1000).filter(|inst| X64::oracle(inst) == Oracle::Iced);
            faults.require(form, spared.any(is_misread), || "capstone could judge it".into());
        }
        *forms_per_oracle.entry(oracles).or_default() += 1;
    }
    println!("forms per oracle: {forms_per_oracle:?}");
    for exception in EXCEPTIONS.iter().filter(|exception| exception.oracle == Oracle::Iced) {
        let is_used = FormId::all().flat_map(|form| samples::<X64>(form, 40)).any(|inst| (exception.applies)(&inst));
        faults.require(exception.reason, is_used, || "this exception applies to nothing".into());
    }
    faults.finish();
}

#[test]
fn every_flipped_bit_is_caught_where_the_processor_ignores_none() {
    let address = mem(R9 + R10 * 4 + 0x1234);
    let instructions: [Inst; 4] = [
        imulq_rmi_sxlq::new(RBX, address, -0x1234_5678).into(),
        vpermq_rmi_256::new(YMM3, address, 0x1B).into(),
        vpternlogd_rvmi_e128::new(XMM17.mask(K3).zero(), XMM4, address.broadcast(), 0xCA).into(),
        jne_d32::new(Label::new(7).unwrap()).into(),
    ];
    for inst in instructions {
        assert_eq!(unnoticed_flips::<X64>(&inst), Ok(Vec::new()), "{inst:?}");
    }
}

/// Many encodings have bits that mean nothing. A flip may pass only where a disassembler's own text stays the same,
/// so the respelling hides nothing.
#[test]
fn respelling_hides_no_flipped_bit_of_any_form() {
    let mut faults = Faults::default();
    for inst in FormId::all().flat_map(|form| samples::<X64>(form, 4).skip(1)) {
        let (oracle, bytes) = (X64::oracle(&inst), encode::<X64>(&inst).unwrap().bytes);
        if oracle == Oracle::Llvm || crate::cases::has_st0_twice(&inst) {
            continue;
        }
        for bit in unnoticed_flips::<X64>(&inst).unwrap() {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            let reads_the_same = |oracle: Oracle| oracle.read(Arch::X64, &flipped) == oracle.read(Arch::X64, &bytes);
            faults.require(inst.form(), reads_the_same(oracle) || reads_the_same(Oracle::Iced), || {
                format!("{} passes for `{inst}`, which is {}", hex(&flipped), hex(&bytes))
            });
        }
    }
    faults.finish();
}
