//! Feature gates, implications and profiles against LLVM's.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use opsmith_conformance::Faults;
use opsmith_conformance::riscv::{has_oracle, llvm_features};
use opsmith_core::Feature as _;
use opsmith_riscv::*;

use opsmith_conformance::riscv::cases::*;

/// LLVM takes some forms with less than the manual asks for, and wants all of C for `c.ntl`, where Zca is enough.
fn llvm_differs(form: FormId, is_enough: bool) -> bool {
    if is_enough {
        return form.mnemonic().starts_with("c.ntl.");
    }
    ["fence.i", "csrr", "hinval"].iter().any(|name| form.mnemonic().starts_with(name))
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_form_needs_each_of_its_features_and_no_other() {
    let mut cases = Vec::new();
    for form in FormId::all().filter(|&form| has_oracle(form)) {
        // These are also pseudo-instructions of the base.
        let is_pseudo = matches!(form.mnemonic(), "sext.b" | "sext.h" | "zext.h");
        let inst = samples(form, 2).last().unwrap();
        for needed in form.features().0 {
            let enough: Features = needed.iter().copied().collect();
            // LLVM refuses a vector length without vectors.
            let without = |feature| match enough.without(feature) {
                less if less.contains(Feature::ZVE32X) => less,
                less => less.without(Feature::ZVL32B),
            };
            cases.push((inst, enough, true));
            cases.extend(needed.iter().filter(|_| !is_pseudo).map(|&feature| (inst, without(feature), false)));
        }
    }
    let lines: Vec<_> = cases.iter().map(|(inst, target, _)| (*target, inst.to_string())).collect();
    let mut faults = Faults::default();
    for ((inst, target, is_enough), theirs) in cases.iter().zip(by_llvm(&lines)) {
        let ours = parse(*target, &inst.to_string());
        let agrees = inst.is_available(target) == *is_enough
            && ours.as_ref().map_or_else(|error| !is_enough && error.contains("the target lacks"), |_| *is_enough)
            && (theirs.is_ok() == *is_enough || llvm_differs(inst.form(), *is_enough));
        faults.require(inst.form(), agrees, || format!("{inst} on {target}: {ours:x?}, LLVM {theirs:x?}"));
    }
    faults.finish();
}

/// The extensions that LLVM records for `-mattr`, which are all that it implies.
fn implied_by_llvm(attributes: &str) -> Features {
    let mut child = Command::new("llvm-mc-22")
        .args(["-triple=riscv64", "-riscv-add-build-attributes", &format!("-mattr={attributes}")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("scripts/test installs llvm-mc-22");
    child.stdin.take().unwrap().write_all(b"nop\n").unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    output
        .split('"')
        .find(|part| part.starts_with("rv64"))
        .unwrap_or_else(|| panic!("{attributes}: {output}"))
        .parse()
        .unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn extensions_and_profiles_imply_what_they_do_in_llvm() {
    // LLVM also names a bundle wherever all its parts are there, and Zcd wherever C and D are.
    let bundles = [Feature::C, Feature::ZCD, Feature::ZCE, Feature::ZVKN, Feature::ZVKS];
    let names =
        |set: Features| set.iter().filter(|it| !bundles.contains(it)).map(Feature::name).collect::<BTreeSet<_>>();
    let singles = Feature::ALL.iter().map(|feature| feature.name());
    let mut faults = Faults::default();
    for name in singles.chain(Feature::PROFILES.iter().map(|profile| profile.0)) {
        // A length without vectors is an error to LLVM.
        let ours = features(&format!("{name}{}", if name.starts_with("zvl") { ",zve32x" } else { "" }));
        let is_own =
            |feature: &Feature| feature.name() == name || name.starts_with("zvl") && *feature == Feature::ZVE32X;
        let attributes: Vec<_> = llvm_features(ours)
            .split(',')
            .zip(ours.iter())
            .filter(|it| is_own(&it.1))
            .map(|it| it.0.to_owned())
            .collect();
        let theirs = implied_by_llvm(&if attributes.is_empty() { format!("+{name}") } else { attributes.join(",") });
        let differences: Vec<_> = names(ours).symmetric_difference(&names(theirs)).copied().collect();
        faults.require(name, differences.is_empty(), || format!("{differences:?}"));
    }
    faults.finish();
}
