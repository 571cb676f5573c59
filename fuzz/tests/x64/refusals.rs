//! Decorations and prefixes where the manual forbids them, and what an error leaves behind.

use std::num::NonZeroU8;

use iced_x86::OpKind;
use opsmith_fuzz::Faults;
use opsmith_fuzz::x64::has_memory;
use opsmith_x64::{forms::*, registers::*, *};

use crate::cases::*;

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

#[test]
fn each_form_takes_exactly_the_decorations_that_the_manual_gives_it() {
    let (mut faults, all) = (Faults::default(), all_decorations());
    for inst in plain_instructions() {
        let Some(decoded) = decoded(&inst) else { continue };
        let (info, in_memory) = (decoded.op_code(), has_memory(&inst));
        // iced-x86 lets a conversion that is always exact have a rounding mode, which the processor ignores.
        let is_exact = matches!(inst.form().mnemonic(), "vcvtdq2pd" | "vcvtudq2pd")
            || matches!(inst.form().name(), "vcvtsi2sd_rvm_l_e" | "vcvtusi2sd_rvm_l_e");
        for &decorations in &all {
            let Decorations { mask, zeroing, broadcast, rounding, sae, .. } = decorations;
            let is_legal = match mask {
                Some(Physical(number)) => info.can_use_op_mask_register() && (1..8).contains(&number),
                None => !info.require_op_mask_register() && !zeroing,
            } && (!zeroing || (info.can_use_zeroing_masking() && decoded.op0_kind() != OpKind::Memory))
                && (!broadcast || (info.can_broadcast() && in_memory))
                && (rounding.is_none() || (info.can_use_rounding_control() && !in_memory && !sae && !is_exact))
                && (!sae || (info.can_suppress_all_exceptions() && !in_memory && !is_exact));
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
        let Some(decoded) = decoded(&inst) else { continue };
        let is_legal = decoded.op_code().can_use_lock_prefix() && has_memory(&inst);
        let outcome = Parser::new().assemble(&format!(".L0: lock {inst}")).map(|code| decode(code.bytes()));
        let holds = match &outcome {
            Ok(locked) => is_legal && locked.has_lock_prefix() && locked.mnemonic() == decoded.mnemonic(),
            Err(_) => !is_legal,
        };
        faults.require(inst.form(), holds, || format!("`lock {inst}` gives {:?}", outcome.map(|locked| locked.code())));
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

const TRAP: TrapCode = TrapCode(NonZeroU8::MIN);

/// Requires that `instruction` is refused, and leaves no byte, trap, field or line of the listing.
fn leaves_nothing(instruction: impl Instruction, prepare: impl Fn(&mut Assembler)) -> Result<(), String> {
    for mut a in [Assembler::new(), Assembler::with_listing()] {
        prepare(&mut a);
        a.emit(retq_zo::new()).unwrap();
        let before = format!("{a:?}");
        if a.emit(instruction).is_ok() || format!("{a:?}") != before {
            return Err(format!("`{}` leaves {a:?}", instruction.into()));
        }
    }
    Ok(())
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

/// `Inst::new` refuses these at once. A typed form cannot, so its encoder has to.
#[test]
fn what_the_types_let_through_is_refused_when_it_is_encoded() {
    macro_rules! refused {
        ($($form:expr,)*) => {$(
            leaves_nothing($form, |_| {}).unwrap();
            leaves_nothing($form.trap(TRAP), |_| {}).unwrap();
            leaves_nothing(Inst::from($form), |_| {}).unwrap();
        )*};
    }
    let late = LateOffset::new(0).unwrap();
    let gathered = Mem::new(Some(RAX.into()), Some((XMM1.into(), 1)), 0).unwrap();
    refused! {
        movb_mr::new(AH, SIL),
        movb_mr::new(R8B, BH),
        movb_rm::new(CH, mem(R9)),
        movb_mr::new(RAX + R9, DH),
        movzbq_rm::new(RAX, AH),
        movzbl_rm::new(R8D, AH),
        addl_rm::new(EAX, RAX + RSP),
        leaq_rm::new(RAX, mem(ESP * 2)),
        vaddps_rvm_256::new(YMM0, YMM1, RAX + RCX * 3),
        vaddps_rvm_e512::new(ZMM0, ZMM1, (RAX + RSP * 8).broadcast()),
        addl_rm::new(EAX, RAX + i32::MAX + 1),
        addl_rm::new(EAX, RAX - i32::MIN),
        addl_rm::new(EAX, RAX + late + late),
        addl_rm::new(EAX, gathered),
        notrack_jmpq_m::new(mem(RAX).in_segment(FS)),
        vpgatherdd_rmv_128::new(XMM1, RAX + XMM1 * 4, XMM2),
        vpgatherdd_rmv_128::new(XMM0, RAX + XMM1 * 4, XMM0),
        vpgatherdd_rm_e512::new(ZMM20.mask(K1), RAX + ZMM20 * 4),
        xchgl_o::new(EAX),
        movw_rm_sreg::new(CS, AX),
        vp2intersectd_rvm_e512::new(K1, ZMM0, ZMM1),
    }
}
