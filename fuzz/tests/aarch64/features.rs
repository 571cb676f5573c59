//! The feature gates against LLVM's assembler.

use std::collections::BTreeMap;

use opsmith_aarch64::{forms::*, registers::*, *};
use opsmith_fuzz::{Arch, Faults, llvm};

use crate::{instances, own_text};

/// LLVM takes these on any target, or gates them by their operand's value, by exception level 3 or by the R profile.
const GATED_OTHERWISE: &[&str] = &["smst", "msr", "mrs", "prf", "smc", "dcps3", "dfb"];

#[test]
#[ignore = "needs LLVM 22"]
fn each_required_feature_is_needed_and_together_they_are_enough() {
    let mut by_target: BTreeMap<String, (Features, Vec<Inst>)> = BTreeMap::new();
    for form in FormId::all().filter(|form| !GATED_OTHERWISE.iter().any(|start| form.name().starts_with(start))) {
        let inst = instances(form).next().unwrap();
        for &features in form.features().0 {
            let all: Features = features.iter().copied().collect();
            for target in features.iter().map(|&feature| all.without(feature)).chain([all]) {
                by_target.entry(target.to_string()).or_insert((target, Vec::new())).1.push(inst);
            }
        }
    }
    let mut faults = Faults::default();
    for (names, (target, insts)) in by_target {
        let attributes = names.split_terminator(',').fold("-fp-armv8".to_string(), |list, name| list + ",+" + name);
        let lines: Vec<_> = insts.iter().map(own_text).collect();
        for ((inst, line), theirs) in
            insts.iter().zip(&lines).zip(llvm::assemble_with(Arch::Aarch64, &attributes, &lines))
        {
            let ours = (inst.is_available(&target), Parser::new().target(target).assemble(line).is_ok());
            faults.require(inst.form(), ours == (theirs.is_ok(), theirs.is_ok()), || {
                format!("`{line}` on {target:?}: {ours:?} against {theirs:x?}")
            });
        }
    }
    faults.finish();
}

#[test]
fn a_missing_feature_is_named() {
    let parser = Parser::new().target("armv8.1-a".parse().unwrap());
    assert!(parser.assemble("ldadd x0, x1, [x2]; paciasp; bti c").is_ok());
    assert_eq!(parser.assemble("ptrue p0.s").unwrap_err().message(), "the target lacks sve or sme");
    let mut a = Assembler::new().target(Features::baseline());
    let label = a.label();
    assert_eq!(a.emit(ptrue_ps::new(P0)).unwrap_err().to_string(), "ptrue_ps: the target lacks sve or sme");
    assert!(a.branch(cbeq_x_x_label::new(X0, X1, label)).is_err() && a.emit(nop::new()).is_ok());
    assert_eq!(a.finish().unwrap().bytes().len(), 4);
}
