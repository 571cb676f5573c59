//! Declarations that are made wrong on purpose.

use opsmith_conformance::Faults;
use opsmith_core::{Access, FlagEffects, Flow, MemoryAccess, RegisterClass};
use opsmith_x64::forms::*;
use opsmith_x64::registers::*;
use opsmith_x64::{Inst, Label, Operand, Physical, flags, mem};

use super::declared::{Declared, operands};
use super::{WANTED, in_child, seeds};

#[derive(Clone, Copy, Debug)]
enum Mistake {
    /// Leaves out the operand at this position.
    Omit(usize),
    Access(usize, Access),
    Bytes(usize, u16),
    Alignment(u16),
    NotRead(u32),
    NotWritten(u32),
    Written(u32),
    Unconditional,
    Flow(Option<Flow>),
    OmitState(RegisterClass),
}

impl Mistake {
    fn apply(self, position: usize, mut operand: Operand<Physical>) -> Option<Operand<Physical>> {
        match (self, &mut operand) {
            (Self::Omit(at), _) if at == position => return None,
            (Self::OmitState(omitted), Operand::State(class, ..)) if omitted == *class => return None,
            (Self::Access(at, access), Operand::Register(_, usage)) if at == position => usage.access = access,
            (Self::Access(at, access), Operand::Memory(memory)) if at == position => memory.access = access,
            (Self::Bytes(at, bytes), Operand::Register(_, usage)) if at == position => usage.bytes = Some(bytes),
            (Self::Bytes(at, bytes), Operand::Memory(memory)) if at == position => memory.bytes = Some(bytes),
            (Self::Alignment(wrong), Operand::Memory(MemoryAccess { alignment, .. })) => *alignment = wrong,
            (Self::NotRead(bits), Operand::Flags(FlagEffects { read, .. })) => *read &= !bits,
            (Self::NotWritten(bits), Operand::Flags(FlagEffects { written, .. })) => *written &= !bits,
            (Self::Written(bits), Operand::Flags(FlagEffects { written, .. })) => *written |= bits,
            (Self::Unconditional, Operand::Flags(FlagEffects { conditional, .. })) => *conditional = false,
            (Self::Flow(flow), Operand::Flow(_)) => return flow.map(Operand::Flow),
            _ => {}
        }
        Some(operand)
    }
}

const INPUT: &str = "undeclared input";
const OUTPUT: &str = "undeclared output";
const OUTSIDE: &str = "memory outside";
const FLOW: &str = "declares the flow";

/// An instruction, a mistake in its declaration, and words of the complaint.
fn mistakes() -> Vec<(Inst, Mistake, &'static str)> {
    let (memory, label) = (mem(RSI), Label::new(0).unwrap());
    vec![
        (addq_rm::new(RAX, RCX).into(), Mistake::Omit(1), INPUT),
        (addq_rm::new(RAX, RCX).into(), Mistake::Access(0, Access::Read), OUTPUT),
        (addq_rm::new(RAX, RCX).into(), Mistake::Access(0, Access::Write), INPUT),
        (addq_rm::new(RAX, RCX).into(), Mistake::Bytes(1, 4), INPUT),
        (mulq_m::new(RCX).into(), Mistake::Omit(2), OUTPUT),
        (movw_rm::new(AX, CX).into(), Mistake::Access(0, Access::Write), INPUT),
        (cmoveq_rm::new(RAX, RCX).into(), Mistake::Access(0, Access::Write), INPUT),
        (sqrtss_rm::new(XMM0, XMM1).into(), Mistake::Access(0, Access::Write), INPUT),
        (vpaddd_rvm_256::new(YMM0, YMM1, YMM2).into(), Mistake::Bytes(0, 16), OUTPUT),
        (vpaddd_rvm_256::new(YMM0, YMM1, YMM2).into(), Mistake::Bytes(2, 16), INPUT),
        (vpaddd_rvm_e512::new(ZMM0.mask(K1), ZMM1, ZMM2).into(), Mistake::Omit(3), INPUT),
        (movq2dq_rm::new(XMM0, MM1).into(), Mistake::Omit(0), OUTPUT),
        (paddb_rm_mm::new(MM0, MM1).into(), Mistake::Omit(1), INPUT),
        (fld1_zo::new().into(), Mistake::OmitState(RegisterClass::Float), OUTPUT),
        (fscale_zo::new().into(), Mistake::Omit(1), INPUT),
        (ftst_zo::new().into(), Mistake::NotWritten(flags::C3), OUTPUT),
        (frndint_zo::new().into(), Mistake::NotRead(flags::X87_CONTROL), INPUT),
        (fsqrt_zo::new().into(), Mistake::NotWritten(flags::X87_STATUS), OUTPUT),
        (adcq_rm::new(RAX, RCX).into(), Mistake::NotRead(flags::CF), INPUT),
        (addq_rm::new(RAX, RCX).into(), Mistake::NotWritten(flags::AF), OUTPUT),
        (incq_m::new(RAX).into(), Mistake::Written(flags::CF), INPUT),
        (shlq_mc::new(RAX).into(), Mistake::Unconditional, INPUT),
        (divps_rm::new(XMM0, XMM1).into(), Mistake::NotRead(flags::MXCSR_CONTROL), INPUT),
        (divps_rm::new(XMM0, XMM1).into(), Mistake::NotWritten(flags::MXCSR_EXCEPTIONS), OUTPUT),
        (movsq_zo::new().into(), Mistake::NotRead(flags::DF), INPUT),
        (movq_rm::new(RAX, memory).into(), Mistake::Bytes(2, 7), OUTSIDE),
        (movq_mr::new(memory, RAX).into(), Mistake::Bytes(2, 7), OUTSIDE),
        (pushq_o::new(RAX).into(), Mistake::Bytes(2, 4), OUTPUT),
        (addq_mr::new(memory, RAX).into(), Mistake::Access(2, Access::Read), OUTPUT),
        (addq_mr::new(memory, RAX).into(), Mistake::Access(2, Access::Write), INPUT),
        (paddb_rm::new(XMM0, memory).into(), Mistake::Alignment(8), "more alignment"),
        (paddb_rm::new(XMM0, memory).into(), Mistake::Alignment(32), "less alignment"),
        (addq_rm::new(RAX, memory).into(), Mistake::Alignment(8), "less alignment"),
        (je_d8::new(label).into(), Mistake::Flow(None), FLOW),
        (je_d8::new(label).into(), Mistake::Flow(Some(Flow::Jump)), FLOW),
        (je_d8::new(label).into(), Mistake::NotRead(flags::ZF), INPUT),
    ]
}

#[test]
fn a_wrong_declaration_is_caught() {
    in_child(|bench, host| {
        let mut faults = Faults::default();
        for (inst, mistake, expected) in mistakes().into_iter().filter(|(inst, ..)| inst.is_available(host)) {
            let mut complaint = |operands: &[_]| {
                let declared = Declared::new(operands);
                seeds(inst.form()).take(WANTED).find_map(|seed| bench.check(inst, &declared, seed).err())
            };
            let right = operands(&inst);
            let wrong: Vec<_> = (0..).zip(&right).filter_map(|(at, &operand)| mistake.apply(at, operand)).collect();
            let (of_right, of_wrong) = (complaint(&right), complaint(&wrong));
            let is_caught = of_right.is_none() && of_wrong.as_ref().is_some_and(|text| text.contains(expected));
            faults.require((inst, mistake), is_caught, || format!("{of_right:?} if right, {of_wrong:?} if wrong"));
        }
        faults.finish();
    });
}

#[test]
fn mmx_instructions_declare_that_they_change_the_x87_stack() {
    in_child(|bench, _| {
        for inst in [Inst::from(paddb_rm_mm::new(MM0, MM1)), movq2dq_rm::new(XMM0, MM1).into()] {
            let mut complaint = |mistake: Option<Mistake>| {
                let declared =
                    operands(&inst).into_iter().filter_map(|it| mistake.map_or(Some(it), |how| how.apply(0, it)));
                let declared = Declared::in_any_state(&declared.collect::<Vec<_>>());
                seeds(inst.form()).take(WANTED).find_map(|seed| bench.check(inst, &declared, seed).err())
            };
            assert_eq!(complaint(None), None);
            for mistake in [Mistake::OmitState(RegisterClass::Float), Mistake::NotWritten(flags::X87_STATUS)] {
                assert!(complaint(Some(mistake)).is_some_and(|text| text.contains(OUTPUT)), "{inst} {mistake:?}");
            }
        }
    });
}
