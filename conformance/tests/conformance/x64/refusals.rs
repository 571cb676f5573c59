//! Decorations and prefixes where the manual forbids them, and what an error leaves behind.

use iced_x86::OpKind;
use opsmith_conformance::x64::{has_memory, is_evex, read};
use opsmith_conformance::{Faults, Oracle};
use opsmith_x64::*;

use opsmith_conformance::x64::cases::*;

fn all_decorations() -> Vec<Decorations> {
    let mut all = Vec::new();
    for mask in [None, Some(0), Some(1), Some(7), Some(8)] {
        for (zeroing, broadcast) in [(false, false), (false, true), (true, false), (true, true)] {
            let modes = Rounding::ALL.map(|rounding| (Some(rounding), false));
            for (rounding, sae) in [(None, false), (None, true), (Some(Rounding::Up), true)].into_iter().chain(modes) {
                let mut one = Decorations::NONE;
                (one.mask, one.zeroing, one.broadcast) = (mask.map(Physical), zeroing, broadcast);
                (one.rounding, one.sae) = (rounding, sae);
                all.push(one);
            }
        }
    }
    all
}

/// The decorations that an oracle knows for an instruction.
#[derive(Default)]
struct Takes {
    mask: bool,
    needs_mask: bool,
    zeroing: bool,
    broadcast: bool,
    rounding: bool,
    sae: bool,
}

fn according_to_iced(inst: &Inst) -> Option<Takes> {
    let decoded = decoded(inst)?;
    let info = decoded.op_code();
    // iced-x86 lets a conversion that is always exact have a rounding mode, which the processor ignores.
    let is_exact = matches!(inst.form().mnemonic(), "vcvtdq2pd" | "vcvtudq2pd")
        || matches!(inst.form().name(), "vcvtsi2sd_rvm_l_e" | "vcvtusi2sd_rvm_l_e");
    Some(Takes {
        mask: info.can_use_op_mask_register(),
        needs_mask: info.require_op_mask_register(),
        zeroing: info.can_use_zeroing_masking() && decoded.op0_kind() != OpKind::Memory,
        broadcast: info.can_broadcast(),
        rounding: info.can_use_rounding_control() && !is_exact,
        sae: info.can_suppress_all_exceptions() && !is_exact,
    })
}

/// Sets each decoration's bits by hand, and sees whether LLVM reads that decoration and nothing else new.
fn according_to_llvm(inst: &Inst) -> Option<Takes> {
    if decoded(inst).is_some() {
        return None;
    }
    if !is_evex(inst) {
        return Some(Takes::default());
    }
    let text = |set: u8, cleared: u8| {
        let mut code = bytes(inst);
        code[3] = code[3] & !cleared | set;
        read(Oracle::Llvm, &code).map_or(String::new(), |reading| reading.text)
    };
    let plain = text(0, 0);
    let adds = |set, cleared, word| text(set, cleared).split_once(word).is_some_and(|(a, b)| [a, b].concat() == plain);
    Some(Takes {
        mask: adds(0x07, 0, " {%k7}"),
        needs_mask: false,
        zeroing: adds(0x87, 0, " {%k7} {z}"),
        broadcast: text(0x10, 0).contains("{1to"),
        rounding: adds(0x10, 0x60, "{rn-sae}, "),
        sae: adds(0x10, 0x60, "{sae}, "),
    })
}

#[test]
fn each_form_takes_exactly_the_decorations_that_iced_gives_it() {
    try_all_decorations(according_to_iced);
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_newer_form_takes_exactly_the_decorations_that_llvm_reads() {
    try_all_decorations(according_to_llvm);
}

fn try_all_decorations(oracle: fn(&Inst) -> Option<Takes>) {
    let (mut faults, all) = (Faults::default(), all_decorations());
    for inst in plain_instructions() {
        let Some(takes) = oracle(&inst) else { continue };
        let in_memory = has_memory(&inst);
        for &decorations in &all {
            let Decorations { mask, zeroing, broadcast, rounding, sae, .. } = decorations;
            let is_legal = match mask {
                Some(Physical(number)) => takes.mask && (1..8).contains(&number),
                None => !takes.needs_mask && !zeroing,
            } && (!zeroing || takes.zeroing)
                && (!broadcast || (takes.broadcast && in_memory))
                && (rounding.is_none() || (takes.rounding && !in_memory && !sae))
                && (!sae || (takes.sae && !in_memory));
            let outcome = decorated(&inst, |old| *old = decorations);
            faults.check(inst.form(), accepted_if(is_legal, &outcome, decorations));
            if let Ok(changed) = outcome {
                faults.require(inst.form(), changed.decorations() == decorations, || format!("`{changed}` lost one"));
            }
        }
    }
    faults.finish();
}

#[test]
fn lock_goes_exactly_on_the_forms_that_can_update_memory_atomically() {
    let mut faults = Faults::default();
    for inst in plain_instructions().filter(|inst| !inst.form().mnemonic().starts_with("lock")) {
        // The manual gives `lock` to nothing that is newer than iced-x86.
        let lockable = decoded(&inst).filter(|decoded| decoded.op_code().can_use_lock_prefix() && has_memory(&inst));
        let outcome = Parser::new().assemble(&format!(".L0: lock {inst}")).map(|code| decode(code.bytes()));
        let holds = match &outcome {
            Ok(locked) => locked.has_lock_prefix() && lockable.is_some_and(|bare| bare.mnemonic() == locked.mnemonic()),
            Err(_) => lockable.is_none(),
        };
        faults.require(inst.form(), holds, || format!("`lock {inst}` gives {:?}", outcome.map(|locked| locked.code())));
    }
    faults.finish();
}

#[rustfmt::skip]
const WITH_NO_FLAGS: [&str; 30] = [
    "add", "and", "andn", "bextr", "blsi", "blsmsk", "blsr", "bzhi", "dec", "div", "idiv", "imul", "imulzu", "inc",
    "lzcnt", "mul", "neg", "or", "popcnt", "rol", "ror", "sal", "sar", "shl", "shld", "shr", "shrd", "sub", "tzcnt", "xor",
];

#[test]
fn nf_goes_exactly_on_the_instructions_that_the_manual_gives_it() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let stem = inst.form().mnemonic().strip_suffix(['b', 'w', 'l', 'q']);
        let is_legal = stem.is_some_and(|stem| WITH_NO_FLAGS.contains(&stem));
        let text = inst.to_string();
        let bare = ["{nf} ", "{evex} ", "{vex} "].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(&text);
        let outcome = Parser::new().assemble(&format!(".L0: {{nf}} {bare}")).map(|code| code.bytes().to_vec());
        let holds = match &outcome {
            Ok(code) => is_legal && code[0] == 0x62 && code[3] & 0x04 != 0,
            Err(_) => !is_legal,
        };
        faults.require(inst.form(), holds, || format!("`{{nf}} {bare}` gives {outcome:x?}"));
        if text.starts_with("{nf}") {
            let mut has_flags = false;
            inst.visit(|operand| has_flags |= matches!(operand, Operand::Flags(_)));
            faults.require(inst.form(), is_legal && !has_flags, || "it should not exist, or have no flags".into());
        }
    }
    faults.finish();
}

#[test]
fn too_few_or_too_many_arguments_are_refused() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let arguments: Vec<_> = inst.arguments().chain([Argument::Immediate(0)]).collect();
        for count in (0..=arguments.len()).filter(|count| count + 1 != arguments.len()) {
            let outcome = Inst::new(inst.form(), &arguments[..count], inst.decorations());
            faults.check(inst.form(), accepted_if(false, &outcome, count));
        }
    }
    faults.finish();
}

#[test]
fn an_error_of_any_form_leaves_the_sink_as_it_was() -> Result<(), Error> {
    let (mut faults, late, foreign) = (Faults::default(), LateOffset::new(0)?, Label::new(0)?);
    for inst in plain_instructions() {
        let mut refused_by_a_vector = vec![inst.trap(TRAP)];
        if let Some((_, memory)) = memory_of(&inst) {
            let too_far = with_memory(&inst, memory + 1 + late)?;
            faults
                .check(inst.form(), leaves_nothing(too_far.trap(TRAP), |a| a.set_late_offset(late, i32::MAX).unwrap()));
            refused_by_a_vector.push(too_far);
        }
        let is_branch = matches!(inst.arguments().next(), Some(Argument::Target(..)));
        let labelled =
            if has_memory(&inst) { with_memory(&inst, mem(foreign)).ok() } else { is_branch.then_some(inst) };
        if let Some(labelled) = labelled {
            faults.check(inst.form(), leaves_nothing(labelled.trap(TRAP), |_| {}));
            refused_by_a_vector.push(labelled);
        }
        for refused in refused_by_a_vector {
            let mut sink = vec![0xC3];
            let outcome = refused.encode(&mut sink);
            faults.require(inst.form(), outcome.is_err() && sink == [0xC3], || format!("`{refused}` leaves {sink:x?}"));
        }
    }
    faults.finish();
    Ok(())
}
