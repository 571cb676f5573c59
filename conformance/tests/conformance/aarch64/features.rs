//! The feature gates against LLVM's assembler.

use std::collections::BTreeMap;

use opsmith_aarch64::*;
use opsmith_conformance::{Arch, Faults, llvm};

use opsmith_conformance::aarch64::cases::{instances, own_text};

/// LLVM takes these on any target, or gates them by their operand's value, by exception level 3 or by the R profile.
const GATED_OTHERWISE: &[&str] = &["smst", "msr", "mrs", "prf", "smc", "dcps3", "dfb"];

/// LLVM's `-mattr` for just these features.
fn attributes(names: &str) -> String {
    names.split_terminator(',').fold("-fp-armv8".to_string(), |list, name| list + ",+" + name)
}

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
        let attributes = attributes(&names);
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

/// It finds a missing alternative, such as SVE with BF16 beside SME.
#[test]
#[ignore = "needs LLVM 22"]
fn no_other_features_are_enough() {
    let mut faults = Faults::default();
    let forms = FormId::all().filter(|form| !GATED_OTHERWISE.iter().any(|start| form.name().starts_with(start)));
    let insts: Vec<_> = forms.map(|form| instances(form).next().unwrap()).collect();
    for &feature in <Feature as opsmith_core::Feature>::ALL {
        let target = Features::all().without(feature);
        let refused: Vec<_> = insts.iter().filter(|inst| !inst.is_available(&target)).collect();
        let lines: Vec<_> = refused.iter().copied().map(own_text).collect();
        let results = llvm::assemble_with(Arch::Aarch64, &attributes(&target.to_string()), &lines);
        for ((inst, line), theirs) in refused.iter().zip(&lines).zip(results) {
            faults.require(inst.form(), theirs.is_err(), || format!("LLVM takes `{line}` without {feature:?}"));
        }
    }
    faults.finish();
}
