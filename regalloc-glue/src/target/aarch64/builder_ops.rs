//! AArch64 in the function builder.

use opsmith_aarch64::forms::*;
use opsmith_aarch64::registers::*;
use opsmith_aarch64::{Argument, Assembler, Condition, FormId, Inst, flags};
use opsmith_core::{Label, Operand, RegisterClass, Target, VirtualRegister};

use super::Aarch64;
use crate::error::Error;
use crate::function::FunctionBuilder;
use crate::ir::{NoContext, NoStage};
use crate::isa::{BuilderOps, Emitted, Emitter, TableJump};
use crate::register::{MachineRegister, Virtual};
use crate::target::macros::forward_to_assembler;

/// `cmp` has an unsigned immediate of 12 bits.
const CMP_IMMEDIATE_LIMIT: u32 = 1 << 12;

const OPPOSITES: [[FormId; 2]; 4] = [
    [<cbz_w_label>::ID, <cbnz_w_label>::ID],
    [<cbz_x_label>::ID, <cbnz_x_label>::ID],
    [<tbz_w_imm_label>::ID, <tbnz_w_imm_label>::ID],
    [<tbz_x_imm_label>::ID, <tbnz_x_imm_label>::ID],
];

/// The forms that move one register to another unchanged.
const MOVES: [FormId; 7] = [
    <mov_x_x>::ID,
    <mov_w_w>::ID,
    <fmov_s_s>::ID,
    <fmov_d_d>::ID,
    <mov_v16b_v16b>::ID,
    <mov_zd_zd>::ID,
    <mov_pb_pb>::ID,
];

impl FunctionBuilder<'_, Aarch64> {
    /// Ends the block with a conditional jump.
    #[inline]
    #[track_caller]
    pub fn jump_if(&mut self, condition: Condition, target: Label) -> Result<(), Error> {
        self.emit(b_cond_label::new(condition, target))
    }

    /// sp, from which each [`StackSlot`](crate::StackSlot) lies at its offset.
    pub fn stack_pointer(&self) -> XOrSp<Virtual> {
        XOrSp::of(Virtual::pinned(RegisterClass::General, SP.number()))
    }

    /// xzr. It converts into `WOrZr`.
    pub fn zero(&self) -> XOrZr<Virtual> {
        XOrZr::of(Virtual::pinned(RegisterClass::General, XZR.number()))
    }
}

impl BuilderOps<Self> for Aarch64 {
    forward_to_assembler!(opsmith_aarch64, word: X);

    type Context = NoContext;
    type Stage = NoStage;

    const HAS_MODES: bool = true;
    const STATUS_FLAGS: u32 = flags::N | flags::Z | flags::C | flags::V;

    fn visit(inst: &Inst<Virtual>, _: NoContext, visitor: &mut dyn FnMut(Operand<Virtual>)) {
        inst.visit(visitor);
    }

    fn as_move(inst: &Inst<Virtual>) -> Option<[Virtual; 2]> {
        let mut arguments = MOVES.contains(&inst.form()).then(|| inst.arguments())?;
        match (arguments.next()?, arguments.next()?) {
            (Argument::Register(to), Argument::Register(from)) => Some([to.register, from.register]),
            _ => None,
        }
    }

    fn branch_target(inst: &Inst<Virtual>) -> Option<Label> {
        match inst.arguments().last()? {
            Argument::Target(Target::Label(label), 0) => Some(label),
            _ => None,
        }
    }

    fn opposite(branch: &Inst) -> Option<Inst> {
        let (form, mut arguments) = (branch.form(), branch.arguments().collect::<Vec<_>>());
        if form == <b_cond_label>::ID {
            // Flipping the lowest bit inverts a condition, except for al (14) and nv (15), which both always hold.
            let Argument::Immediate(code @ ..14) = &mut arguments[0] else { return None };
            *code ^= 1;
            return Inst::new(form, &arguments).ok();
        }
        let pair = OPPOSITES.iter().find(|pair| pair.contains(&form))?;
        Inst::new(pair[usize::from(pair[0] == form)], &arguments).ok()
    }

    fn branch(a: &mut Assembler, branch: Inst, target: Label) -> Emitted {
        let mut arguments: Vec<_> = branch.arguments().collect();
        *arguments.last_mut().expect("a branch has a target") = Argument::Target(target.into(), 0);
        a.branch(Inst::new(branch.form(), &arguments)?)
    }

    fn flag_branch(a: &mut Assembler, condition: u8, target: Label) -> Emitted {
        a.jump_if(Condition::ALL[usize::from(condition)], target)
    }

    fn indirect_jump(a: &mut Assembler, address: u8) -> Emitted {
        a.emit(br_x::new(X::new(address)?))
    }

    fn table_jump(e: &mut Emitter<'_, Aarch64>, jump: TableJump) -> Emitted {
        let [table, entry] = jump.temporaries;
        let (a, index, table, entry) = (&mut *e.a, X::new(jump.index)?, X::new(table)?, X::new(entry)?);
        if jump.count < CMP_IMMEDIATE_LIMIT {
            a.emit(cmp_x_imm::new(index, jump.count))?;
        } else {
            a.load_constant(entry, jump.count.into())?;
            a.emit(cmp_x_x::new(index, entry))?;
        }
        a.jump_if(Condition::HigherOrSame, jump.default)?;
        // Against Spectre: if the branch is mispredicted, the index becomes zero, so nothing beyond the table is read.
        a.emit(csel_x_x_x_cond::new(entry, XZR, index, Condition::HigherOrSame))?;
        a.emit(adr_x_label::new(table, jump.table))?;
        a.emit(ldrsw_x_at_x_x_lsl2::new(entry, table, entry))?;
        a.emit(add_x_x_x::new(table, table, entry))?;
        a.emit(br_x::new(table))
    }

    fn address_of(e: &mut Emitter<'_, Aarch64>, to: u8, target: Target) -> Emitted {
        let (to, target) = (Argument::Register(X::new(to)?.into()), Argument::Target(target, 0));
        e.a.emit(Inst::new(<adrp_x_label>::ID, &[to, target])?)?;
        e.a.emit(Inst::new(<add_x_x_lo12_label>::ID, &[to, to, target])?)
    }

    // A write to the low half clears the rest.
    fn float_constant(e: &mut Emitter<'_, Aarch64>, to: MachineRegister, bits: u128, _: u16) -> Emitted {
        match u64::try_from(bits) {
            Ok(0) => e.a.emit(fmov_d_x::new(D::new(to.number)?, XZR)),
            Ok(bits) => e.a.load_literal(D::new(to.number)?, bits),
            Err(_) => e.a.load_literal(Q::new(to.number)?, bits),
        }
    }
}
