//! Every form against its oracle, and the oracles' own power to notice.

use std::collections::BTreeMap;

use opsmith_conformance::roundtrip::{compare, encode, hex, samples, sweep, unnoticed_flips};
use opsmith_conformance::x64::{EXCEPTIONS, MISREADINGS, X64, read};
use opsmith_conformance::{Arch, Faults, Isa, Oracle};
use opsmith_x64::{forms::*, registers::*, *};

use opsmith_conformance::x64::cases::{bytes, has_st0_twice};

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
        // LLVM cannot disassemble it.
        if inst.form().mnemonic() == "int1" {
            assert_ne!(X64::oracle(&inst), Oracle::Llvm);
            continue;
        }
        faults
            .check(inst.form(), encode::<X64>(&inst).and_then(|encoded| compare::<X64>(&inst, &encoded, Oracle::Llvm)));
    }
    faults.finish();
}

/// The first is as binutils has it, the rest as XED's patterns and `llvm-mc` do.
fn misread_by_llvm() -> [(Inst, &'static str); 10] {
    [
        (urdmsr_mr::new(R12, R14).into(), "f2450f38f8f4"),
        (vmovd_mr_xmm_e128::new(XMM1, XMM2).into(), "62f17d08d6d1"),
        (vmovw_mr_xmm_e128::new(XMM1, XMM2).into(), "62f57e087ed1"),
        (seta_m_e::new(RAX + 16).into(), "62f47f08474010"),
        (imulzul_rmi_nf_e_sxbl::new(EAX, ECX, 5_i8).into(), "62f47c1c6bc105"),
        (pushw_o::new(R30W).into(), "66d51156"),
        (movq_mr_xmm_gpr::new(R16, XMM0).into(), "66d5987ec0"),
        (xchgq_o::new(R16).into(), "d51890"),
        (notrack_jmpq_m::new(RAX).into(), "3effe0"),
        (notrack_jmpq_m::new(R16).into(), "3ed510ffe0"),
    ]
}

#[test]
fn what_llvm_misreads_has_the_bytes_of_the_manual() {
    for (inst, expected) in misread_by_llvm() {
        assert_eq!(hex(&bytes(&inst)), expected, "{inst:?}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_is_corrected_only_where_it_misreads() {
    let all = misread_by_llvm().map(|(inst, _)| bytes(&inst));
    for code in &all {
        assert_ne!(read(Oracle::Llvm, code), Oracle::Llvm.read(Arch::X64, code), "{}", hex(code));
    }
    for misreading in MISREADINGS {
        assert!(all.iter().any(|code| misreading.applies(code)), "nothing shows that {}", misreading.reason);
    }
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
        for inst in samples::<X64>(form, 4).filter(|inst| X64::oracle(inst) == Oracle::Llvm) {
            let is_misread = compare::<X64>(&inst, &encode::<X64>(&inst).unwrap(), Oracle::Iced).is_err();
            faults.require(form, is_misread, || format!("iced-x86 could judge `{inst}`"));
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
fn flip_each_bit(oracles: &[Oracle]) {
    let mut faults = Faults::default();
    for inst in FormId::all().flat_map(|form| samples::<X64>(form, 4).skip(1)) {
        let (oracle, bytes) = (X64::oracle(&inst), bytes(&inst));
        if !oracles.contains(&oracle) || has_st0_twice(&inst) {
            continue;
        }
        let unnoticed = unnoticed_flips::<X64>(&inst);
        faults.check(inst.form(), unnoticed.as_ref().map(|_| ()));
        for bit in unnoticed.unwrap_or_default() {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            let reads_the_same = |oracle: Oracle| read(oracle, &flipped) == read(oracle, &bytes);
            let is_same = reads_the_same(oracle) || (oracle == Oracle::Capstone && reads_the_same(Oracle::Iced));
            faults.require(inst.form(), is_same, || {
                format!("{} passes for `{inst}`, which is {}", hex(&flipped), hex(&bytes))
            });
        }
    }
    faults.finish();
}

#[test]
fn respelling_hides_no_flipped_bit_from_capstone_or_iced() {
    flip_each_bit(&[Oracle::Capstone, Oracle::Iced]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn respelling_hides_no_flipped_bit_from_llvm() {
    flip_each_bit(&[Oracle::Llvm]);
}
