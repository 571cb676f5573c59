//! What the function builder asks of an instruction set, besides what frames do.

use opsmith_core::watch::Traits;
use opsmith_core::{Error, FeatureSet, Label, Operand, RegisterClass, RegisterUse, Stamp, Target};

use super::Virtual;
use super::allocated::{EditPlace, Solution, Solver};
use super::body::Body;
use crate::allocation::Size;
use crate::isa::{Emitted, Emitter};
use crate::register::Registers;
use crate::{Isa, MachineRegister};

/// A jump to entry `index` of the table at `table`, whose entries are 32-bit distances from it.
pub struct TableJump {
    pub index: u8,
    pub temporaries: [u8; 2],
    pub table: Label,
    pub count: u32,
    pub default: Label,
}

#[allow(private_interfaces, reason = "no one outside can name the trait")]
pub trait Instructions<I: Isa> {
    /// An instruction with machine registers.
    type Allocated: Copy;
    /// What an instruction's operands depend on, besides itself.
    type Context: Copy + Default;

    /// The reserved registers that an allocator may use all the same, after the others.
    const LAST_RESORT: Registers = Registers::NONE;

    /// The bits of the flags that a call changes at will.
    const STATUS_FLAGS: u32 = 0;
    /// Whether a floating-point number narrower than its register has all ones above it.
    const BOXES_FLOATS: bool = false;

    /// The registers that exist but cannot be moved and spilled at every size.
    fn unmovable(_features: &FeatureSet<I::Feature>) -> Registers {
        Registers::NONE
    }
    /// The least that is moved of a register of `class`.
    fn least_size(_class: RegisterClass) -> Size {
        Size::Bytes(8)
    }
    /// How many of `count` registers one instruction can move, where `numbers` is the union of the first ones' bits.
    fn run_length(_class: RegisterClass, _numbers: u8, _count: u8) -> u8 {
        1
    }

    /// Allocates a body, after whatever passes the instruction set has.
    fn solve(solver: &Solver<'_, I>, _a: &mut I::Assembler, body: Body<I>) -> Result<Solution<I>, crate::Error> {
        solver.solve(body)
    }
    /// The places, in order, whose moves need [`prepare_moves`](Self::prepare_moves) before them.
    fn unprepared_moves(_solution: &Solution<I>) -> Vec<EditPlace> {
        Vec::new()
    }
    fn prepare_moves(_a: &mut I::Assembler) -> Emitted {
        Ok(())
    }

    /// The size of the elements that an instruction works on, if its context gives that.
    fn element_bytes(_context: Self::Context) -> Option<u16> {
        None
    }
    /// What follows an instruction's text.
    fn write_context(_context: Self::Context, _f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
    fn check_available(inst: &I::Inst, features: &FeatureSet<I::Feature>) -> Result<(), Error>;
    /// Its traits, the label or symbol that it names, and the frame of the stack slot that it names.
    fn facts(inst: &I::Inst) -> (Traits, Option<Target>, Stamp);
    fn visit(inst: &I::Inst, context: Self::Context, visitor: impl FnMut(Operand<Virtual>));
    /// `number` is asked in the order of `visit`.
    fn allocated(inst: &I::Inst, number: impl FnMut(Virtual, RegisterUse) -> u8) -> Result<Self::Allocated, Error>;
    fn emit(a: &mut I::Assembler, inst: Self::Allocated) -> Emitted;

    /// The label that a branch goes to, if nothing is added to it.
    fn branch_target(inst: &I::Inst) -> Option<Label>;
    /// The conditional branch for the other case.
    fn opposite(branch: &Self::Allocated) -> Option<Self::Allocated>;
    /// Appends a conditional branch to `target`, in place of its own, at any distance.
    fn branch(a: &mut I::Assembler, branch: Self::Allocated, target: Label) -> Emitted;
    fn jump(a: &mut I::Assembler, target: Label) -> Emitted;
    fn table_jump(e: &mut Emitter<'_, I>, jump: TableJump) -> Emitted;

    fn address_of(e: &mut Emitter<'_, I>, to: u8, target: Target) -> Emitted;
    /// Sets the low `bytes` of a floating-point or vector register, and keeps the flags.
    fn float_constant(e: &mut Emitter<'_, I>, to: MachineRegister, bits: u128, bytes: u16) -> Emitted;
}

/// The items of [`Instructions`] for which every assembler has the same name. `Inst` and `Assembler` are in scope.
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
macro_rules! forward_to_assembler {
    () => {
        type Allocated = Inst;

        fn check_available(
            inst: &Inst<$crate::Virtual>,
            features: &opsmith_core::FeatureSet<<Self as $crate::Isa>::Feature>,
        ) -> Result<(), opsmith_core::Error> {
            inst.check_available(features)
        }

        #[inline]
        fn facts(
            inst: &Inst<$crate::Virtual>,
        ) -> (opsmith_core::watch::Traits, Option<opsmith_core::Target>, opsmith_core::Stamp) {
            (inst.traits(), inst.reference(), inst.slot())
        }

        fn allocated(
            inst: &Inst<$crate::Virtual>,
            mut number: impl FnMut($crate::Virtual, opsmith_core::RegisterUse) -> u8,
        ) -> Result<Inst, opsmith_core::Error> {
            inst.map_registers(|register, usage| opsmith_core::Physical(number(register, usage)))
        }

        fn emit(a: &mut Assembler, inst: Inst) -> $crate::isa::Emitted {
            a.emit(inst)
        }

        fn jump(a: &mut Assembler, target: opsmith_core::Label) -> $crate::isa::Emitted {
            a.jump(target)
        }
    };
}
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
pub(crate) use forward_to_assembler;
