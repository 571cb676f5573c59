//! All 16-bit encodings.

use std::collections::HashMap;

use opsmith_conformance::Faults;
use opsmith_conformance::riscv::read_with;
use opsmith_riscv::*;

use opsmith_conformance::riscv::cases::*;

/// Zcmp and Zcmt take the place of Zcd.
const TARGETS: [&str; 2] = ["rv64gc_zba_zbb_zcb_zcmop_zihintntl_zicfiss", "rv64im_zce_zba_zbb"];

/// Every instruction of `form`.
fn all_of(form: FormId) -> impl Iterator<Item = Inst> {
    let mut lists = vec![Vec::new()];
    for parameter in form.parameters() {
        let registers = parameter.allowed().iter().chain((parameter.allowed().0 == 0).then_some(0));
        let pairs = registers.flat_map(|register| values(parameter).map(move |value| (register, value)));
        let choices: Vec<_> = pairs.map(|(register, value)| argument(parameter, register, value)).collect();
        lists = lists.iter().flat_map(|list| choices.iter().map(|&choice| [&list[..], &[choice]].concat())).collect();
    }
    lists.into_iter().filter_map(move |arguments| Inst::new(form, &arguments).ok())
}

fn all_on(target: Features) -> impl Iterator<Item = Inst> {
    FormId::all().filter(move |form| form.bytes() == 2 && form.features().is_met_by(&target)).flat_map(all_of)
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_halfword_is_ours_exactly_if_llvm_reads_it_and_means_the_same() {
    let mut faults = Faults::default();
    for target in TARGETS.map(features) {
        let mut ours: HashMap<Vec<u8>, Vec<Inst>> = HashMap::new();
        all_on(target).for_each(|inst| ours.entry(bytes(&inst)).or_default().push(inst));
        println!("{} of the 49152 halfwords are instructions", ours.len());
        for halfword in (0..=u16::MAX).filter(|halfword| halfword & 3 != 3).map(u16::to_le_bytes) {
            let theirs = read_with(target, &halfword).map(|reading| reading.text);
            // The manual reserves a move to one register twice, and LLVM too refuses it as text.
            let theirs = theirs.filter(|text| text.strip_prefix("cm.mvsa01 ").is_none_or(|it| it[..2] != it[4..]));
            let ours = ours.get(&halfword[..]).map_or(&[][..], Vec::as_slice);
            let mut texts =
                ours.iter().flat_map(|inst| [Some(*inst), inst.expanded()]).flatten().map(|it| it.to_string());
            let agrees = theirs.as_ref().map_or(ours.is_empty(), |theirs| texts.any(|text| text == *theirs));
            let name = theirs.as_deref().and_then(|text| text.split(' ').next());
            faults.require(name, agrees, || format!("{halfword:x?} is {theirs:?}, and ours {ours:?}"));
        }
    }
    faults.finish();
}

#[test]
fn an_explicit_compressed_form_is_never_changed() {
    let mut faults = Faults::default();
    for target in TARGETS.map(features) {
        for inst in all_on(target) {
            let mut a = Assembler::new().target(target);
            a.emit(inst).unwrap();
            let results = [Ok(a.finish().unwrap().bytes().to_vec()), parse(target, &inst.to_string())];
            let is_kept = results.iter().all(|result| *result == Ok(bytes(&inst)));
            faults.require(inst.form(), is_kept, || format!("{inst}: {results:x?}"));
        }
    }
    faults.finish();
}

/// `text.rs` has the instructions that lie just outside.
#[test]
#[ignore = "needs LLVM 22"]
fn all_that_a_halfword_stands_for_is_compressed_as_llvm_does() {
    let target = features(TARGETS[0]);
    let expanded: Vec<_> = all_on(target).filter_map(|inst| inst.expanded()).collect();
    let lines: Vec<_> = expanded.iter().map(|inst| (target, inst.to_string())).collect();
    let mut faults = Faults::default();
    for (inst, theirs) in expanded.iter().zip(by_llvm(&lines)) {
        let ours = bytes(&inst.compressed(&target).unwrap_or(*inst));
        faults.require(inst.form(), theirs.as_ref() == Ok(&ours), || format!("{inst}: {ours:x?}, LLVM {theirs:x?}"));
    }
    faults.finish();
}
