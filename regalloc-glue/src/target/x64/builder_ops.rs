//! x86-64 in the function builder.

use opsmith_core::{Label, Operand, Target};
use opsmith_x64::forms::*;
use opsmith_x64::registers::*;
use opsmith_x64::{Argument, Assembler, Condition, Decorations, Feature, Features, FormId, Inst, Mem, flags, mem};

use super::X64;
use super::frame_ops::{access_vector, uses_avx};
use crate::error::Error;
use crate::frame::StackSlot;
use crate::function::FunctionBuilder;
use crate::ir::{NoContext, NoStage};
use crate::isa::{BuilderOps, Direction, Emitted, Emitter, TableJump};
use crate::register::{MachineRegister, RegisterSets, Virtual, bit_range};
use crate::target::macros::forward_to_assembler;

macro_rules! conditional_jumps {
    ($($short:ident $long:ident)*) => { [$([<$short>::ID, <$long>::ID]),*] };
}

/// The short and the long form of each jump, in the order of [`Condition::ALL`].
const CONDITIONAL_JUMPS: [[FormId; 2]; 16] = conditional_jumps! {
    jo_d8 jo_d32 jno_d8 jno_d32 jb_d8 jb_d32 jae_d8 jae_d32 je_d8 je_d32 jne_d8 jne_d32 jbe_d8 jbe_d32 ja_d8 ja_d32
    js_d8 js_d32 jns_d8 jns_d32 jp_d8 jp_d32 jnp_d8 jnp_d32 jl_d8 jl_d32 jge_d8 jge_d32 jle_d8 jle_d32 jg_d8 jg_d32
};

/// The AT&T mnemonics that move one register to another unchanged.
#[rustfmt::skip]
const MOVES: [&str; 21] = [
    "movl", "movq", "kmovq",
    "movaps", "movapd", "movups", "movupd", "movdqa", "movdqu",
    "vmovaps", "vmovapd", "vmovups", "vmovupd", "vmovdqa", "vmovdqu",
    "vmovdqa32", "vmovdqa64", "vmovdqu8", "vmovdqu16", "vmovdqu32", "vmovdqu64",
];

fn condition(form: FormId) -> Option<Condition> {
    CONDITIONAL_JUMPS.iter().position(|forms| forms.contains(&form)).map(|code| Condition::ALL[code])
}

fn branch_to<R: opsmith_core::Register>(form: FormId, target: Label) -> Result<Inst<R>, opsmith_core::Error> {
    Inst::new(form, &[Argument::Target(target.into(), 0)], Decorations::NONE)
}

impl FunctionBuilder<'_, X64> {
    /// Ends the block with a conditional jump.
    #[inline]
    #[track_caller]
    pub fn jump_if(&mut self, condition: Condition, target: Label) -> Result<(), Error> {
        self.emit(branch_to(CONDITIONAL_JUMPS[condition as usize][1], target)?)
    }
}

impl StackSlot {
    /// The slot as a memory operand of x86-64, for an instruction with machine or virtual registers. It can be used
    /// only in its own function.
    pub fn mem<R: opsmith_core::Register>(self) -> Mem<R> {
        let register = R::from_number(opsmith_core::RegisterClass::General, RSP.number());
        Mem::new(Some(AnyRegister { kind: RegisterKind::Gpr64, register }), None, self.offset())
            .expect("rsp can be a base")
            .in_frame(self.frame)
    }
}

impl<R: opsmith_core::Register> From<StackSlot> for Mem<R> {
    fn from(slot: StackSlot) -> Self {
        slot.mem()
    }
}

impl BuilderOps<Self> for X64 {
    forward_to_assembler!(opsmith_x64, word: Gpr64Ex);

    type Context = NoContext;
    type Stage = NoStage;

    const STATUS_FLAGS: u32 = flags::CF | flags::PF | flags::AF | flags::ZF | flags::SF | flags::OF;

    fn unmovable(features: &Features) -> RegisterSets {
        RegisterSets::vector(if features.contains(Feature::AVX512VL) { 0 } else { bit_range(16, 31) })
    }

    fn visit(inst: &Inst<Virtual>, _: NoContext, visitor: &mut dyn FnMut(Operand<Virtual>)) {
        inst.visit(visitor);
    }

    fn as_move(inst: &Inst<Virtual>) -> Option<[Virtual; 2]> {
        if !MOVES.contains(&inst.form().mnemonic()) || inst.decorations() != Decorations::NONE {
            return None;
        }
        let mut arguments = inst.arguments();
        match (arguments.next()?, arguments.next()?) {
            (Argument::Register(to), Argument::Register(from)) if to.kind == from.kind => {
                Some([to.register, from.register])
            }
            _ => None,
        }
    }

    fn branch_target(inst: &Inst<Virtual>) -> Option<Label> {
        match inst.arguments().next()? {
            Argument::Target(Target::Label(label), 0) => Some(label),
            _ => None,
        }
    }

    fn opposite(branch: &Inst) -> Option<Inst> {
        let form = CONDITIONAL_JUMPS[!condition(branch.form())? as usize][1];
        Inst::new(form, &[branch.arguments().next()?], Decorations::NONE).ok()
    }

    fn branch(a: &mut Assembler, branch: Inst, target: Label) -> Emitted {
        if let Some(condition) = condition(branch.form()) {
            return a.jump_if(condition, target);
        }
        // `loop` and `jrcxz` have neither a long form nor an opposite.
        let (taken, other) = (a.label(), a.label());
        a.emit(branch_to(branch.form(), taken)?)?;
        a.jump(other)?;
        a.bind(taken)?;
        a.jump(target)?;
        a.bind(other)
    }

    fn flag_branch(a: &mut Assembler, condition: u8, target: Label) -> Emitted {
        a.jump_if(Condition::ALL[usize::from(condition)], target)
    }

    fn indirect_jump(a: &mut Assembler, address: u8) -> Emitted {
        a.emit(jmpq_m::new(Gpr64Ex::new(address)?))
    }

    fn table_jump(e: &mut Emitter<'_, X64>, jump: TableJump) -> Emitted {
        let [table, entry] = jump.temporaries;
        let (index, table, entry) = (Gpr64Ex::new(jump.index)?, Gpr64Ex::new(table)?, Gpr64Ex::new(entry)?);
        e.a.load_constant(entry, 0)?;
        match i8::try_from(jump.count) {
            Ok(count) => e.a.emit(cmpq_mi_sxbq::new(index, count))?,
            Err(_) => e.a.emit(cmpq_mi_sxlq::new(index, jump.count as i32))?,
        }
        e.a.jump_if(Condition::AboveOrEqual, jump.default)?;
        // Against Spectre: if the branch is mispredicted, the index stays zero, so nothing beyond the table is read.
        e.a.emit(cmovbq_rm::new(entry, index))?;
        e.a.emit(leaq_rm::new(table, mem(jump.table)))?;
        e.a.emit(movslq_rm::new(entry, table + entry * 4))?;
        e.a.emit(addq_mr::new(table, entry))?;
        e.a.emit(jmpq_m::new(table))
    }

    fn address_of(e: &mut Emitter<'_, X64>, to: u8, target: Target) -> Emitted {
        let at = match target {
            Target::Label(label) => mem(label),
            Target::Symbol(symbol) => mem(symbol),
            _ => unreachable!("the builder takes labels and symbols"),
        };
        e.a.emit(leaq_rm::new(Gpr64Ex::new(to)?, at))
    }

    fn float_constant(e: &mut Emitter<'_, X64>, to: MachineRegister, bits: u128, _: u16) -> Emitted {
        if let (0, Ok(to)) = (bits, Xmm::new(to.number)) {
            return match uses_avx(e) {
                true => e.a.emit(vxorps_rvm_128::new(to, to, to)),
                false => e.a.emit(xorps_rm::new(to, to)),
            };
        }
        // `movss` and `movsd` clear the rest of the register, so the pool needs only the low bytes that are not zero.
        let bytes = (16 - bits.leading_zeros() as usize / 8).next_power_of_two().max(4);
        let label = e.a.constant(&bits.to_le_bytes()[..bytes], bytes)?;
        let load = access_vector(e, Direction::Load, to.number, bytes as u16, mem(label))?;
        e.a.emit(load)
    }
}
