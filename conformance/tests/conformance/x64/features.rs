//! The features of every form, against the `cpuid` bits that iced-x86 gives it.

use iced_x86::{Code, CpuidFeature, Instruction};
use opsmith_conformance::Faults;
use opsmith_core::{Feature as _, RegisterClass};
use opsmith_x64::registers::RegisterKind;
use opsmith_x64::{Argument, Assembler, ErrorKind, Feature, Features, Inst, Mem, Parser};

use opsmith_conformance::x64::cases::*;

/// Our names for what a `cpuid` bit stands for: any one of them will do. There is none for what x86-64 always has.
fn names(feature: CpuidFeature) -> Vec<String> {
    use CpuidFeature::*;
    let names: &[&str] = match feature {
        INTEL8086 | INTEL186 | INTEL286 | INTEL386 | INTEL486 | X64 | CPUID | TSC | MSR | RDPMC | SYSCALL | SMM => &[],
        // These are no-operations where they are not known.
        MULTIBYTENOP | PAUSE | CET_IBT => &[],
        FPU | FPU287 | FPU387 => &["x87"],
        // These are told by model-specific registers or by leaves of their own extension, which we do not read.
        INVEPT | INVVPID | TDX => &["vmx"],
        SGX1 | OSS => &["sgx"],
        AESKLE => &["kl"],
        WIDE_KL => &["widekl"],
        MONITORX => &["mwaitx"],
        SEV_SNP => &["snp"],
        SKINIT_or_SVM => &["svm"],
        TSE => &["pbndkb"],
        BMI1 => &["bmi"],
        CET_SS => &["shstk"],
        CLFSH => &["clflush"],
        CMPXCHG16B => &["cx16"],
        HLE_or_RTM => &["hle", "rtm"],
        PCLMULQDQ => &["pclmul"],
        PREFETCHITI => &["prefetchi"],
        PREFETCHW => &["prfchw"],
        RDRAND => &["rdrnd"],
        SSE4_1 => &["sse4.1"],
        SSE4_2 => &["sse4.2"],
        other => return vec![format!("{other:?}").to_lowercase()],
    };
    names.iter().map(|&name| name.into()).collect()
}

fn has(target: &Features, name: &str) -> bool {
    let letters = |name: &str| name.replace(['_', '-'], "");
    target.iter().any(|feature| letters(feature.name()) == letters(name))
}

fn runs_on(decoded: &Instruction, target: &Features) -> bool {
    match decoded.code() {
        // In 64-bit mode these have a bit of their own, which iced-x86 does not list.
        Code::Lahf | Code::Sahf => return has(target, "sahf"),
        // It came with SSE2, as `psubq` did, and iced-x86 has it under MMX.
        Code::Paddq_mm_mmm64 => return has(target, "sse2"),
        // The 8086 has it, and all that it does is wait for the x87.
        Code::Wait => return has(target, "x87"),
        _ => {}
    }
    let is_met = |names: Vec<String>| names.is_empty() || names.iter().any(|name| has(target, name));
    decoded.cpuid_features().iter().map(|&feature| names(feature)).all(is_met)
}

/// For each way to meet the requirement: just those features, and those with each taken away in turn.
fn targets(alternatives: &[&[Feature]]) -> Vec<Features> {
    let least = alternatives.iter().map(|all| all.iter().copied().collect::<Features>());
    least.flat_map(|least| least.iter().map(move |feature| least.without(feature)).chain([least])).collect()
}

#[test]
fn a_form_is_available_exactly_where_the_processor_has_its_features() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let Some(decoded) = decoded(&inst) else { continue };
        for target in targets(inst.form().features().0) {
            faults.require(inst.form(), inst.is_available(&target) == runs_on(&decoded, &target), || {
                format!(
                    "we need `{}` and iced-x86 {:?}; on {target:?}",
                    inst.form().features(),
                    decoded.cpuid_features()
                )
            });
        }
    }
    faults.finish();
}

#[test]
fn the_parser_emits_only_what_its_target_runs_and_names_what_it_lacks() {
    let mut faults = Faults::default();
    for inst in plain_instructions().filter(|inst| decoded(inst).is_some()) {
        for target in targets(inst.form().features().0) {
            let outcome =
                Parser::new().target(target).assemble(&format!(".L0: {inst}")).map(|code| decode(code.bytes()));
            let holds = match &outcome {
                Ok(parsed) => runs_on(parsed, &target),
                Err(error) => !inst.is_available(&target) && error.message().starts_with("the target lacks"),
            };
            faults.require(inst.form(), holds, || format!("on {target:?}: {:?}", outcome.map(|parsed| parsed.code())));
        }
    }
    faults.finish();
}

/// Requires that `inst` is refused on `target`, with nothing written, if it `is_lacking`, and is emitted otherwise.
fn is_gated(inst: &Inst, target: Features, is_lacking: bool) -> Result<(), String> {
    let mut a = Assembler::new().target(target);
    // It is the label of a branch.
    a.label();
    let before = format!("{a:?}");
    let outcome = a.emit(*inst);
    let holds = match (&outcome, is_lacking) {
        (Ok(()), false) => inst.is_available(&target),
        (Err(error), true) => {
            matches!(error.kind(), ErrorKind::MissingFeatures(_))
                && !inst.is_available(&target)
                && format!("{a:?}") == before
        }
        _ => false,
    };
    if holds { Ok(()) } else { Err(format!("`{inst}` on {target:?} gives {outcome:?}")) }
}

#[test]
fn an_assembler_refuses_each_form_once_any_of_its_features_is_taken_away() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let alternatives = inst.form().features().0;
        for needed in alternatives {
            let least: Features = needed.iter().copied().collect();
            faults.check(inst.form(), is_gated(&inst, least, false));
            for &feature in *needed {
                faults.check(inst.form(), is_gated(&inst, least.without(feature), true));
            }
        }
    }
    faults.finish();
}

/// The instruction with r17 in each place that can have it.
fn with_r17(inst: &Inst) -> Vec<Inst> {
    let r17 = register(RegisterKind::Gpr64, 17);
    let replacements = |argument| match argument {
        Argument::Register(old) if old.kind.class() == RegisterClass::General => {
            vec![Argument::Register(register(old.kind, 17))]
        }
        Argument::Memory(old) => [(Some(r17), old.index()), (old.base(), Some((r17, 2)))]
            .map(|(base, index)| Argument::Memory(Mem::new(base, index, 0).unwrap()))
            .into(),
        _ => Vec::new(),
    };
    let each =
        inst.arguments().enumerate().flat_map(|(at, old)| replacements(old).into_iter().map(move |new| (at, new)));
    each.flat_map(|(position, new)| with_argument(inst, position, new)).collect()
}

#[test]
fn rex2_the_fourth_map_and_r16_to_r31_need_apx() {
    let (mut faults, without) = (Faults::default(), Features::all().without(Feature::APX_F));
    for plain in plain_instructions() {
        let is_apx =
            matches!(bytes(&plain)[..], [0xD5, ..]) || matches!(bytes(&plain)[..], [0x62, map, ..] if map & 7 == 4);
        for inst in with_r17(&plain).into_iter().chain(is_apx.then_some(plain)) {
            faults.check(inst.form(), is_gated(&inst, Features::all(), false));
            faults.check(inst.form(), is_gated(&inst, without, true));
            let parsed = Parser::new().target(without).assemble(&inst.to_string()).map(|code| code.bytes().to_vec());
            let is_named = parsed.as_ref().is_err_and(|error| error.message().contains("apxf"));
            faults.require(inst.form(), is_named, || format!("without APX, `{inst}` is parsed as {parsed:x?}"));
        }
    }
    faults.finish();
}
