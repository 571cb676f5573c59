//! What the function builder asks of an instruction set, besides what frames do.

use opsmith_core::internal::watch::Traits;
use opsmith_core::internal::{Bare, IgnoredInputs, PLAIN_OPERANDS, Stamp};
use opsmith_core::{BranchSite, Error, FeatureSet, Label, Operand, RegisterClass, RegisterSet, RegisterUse, Target};
use opsmith_regalloc::Size;

use super::Isa;
use super::frame_ops::{Emitted, Emitter};
use crate::ir::{Body, Item, Solution, Stage};
use crate::register::{MachineRegister, RegisterSets, Virtual, WORD};

/// A jump through the table at `table`, whose entries are 32-bit distances from its start.
pub struct TableJump {
    /// The register with the index of the entry.
    pub index: u8,
    pub temporaries: [u8; 2],
    pub table: Label,
    /// The number of entries. A larger index goes to `default`.
    pub count: u32,
    pub default: Label,
}

pub type ContextOf<I> = <<I as Isa>::Ops as BuilderOps<I>>::Context;
pub type ItemOf<I> = Item<<I as Isa>::Inst, ContextOf<I>>;
pub type BodyOf<I> = Body<<I as Isa>::Inst, ContextOf<I>>;
pub type SolutionOf<I> = Solution<<I as Isa>::Inst, ContextOf<I>>;

/// What the builder has to know of an instruction besides its operands.
pub struct InstSummary {
    pub traits: Traits,
    /// The label or symbol that it names.
    pub reference: Option<Target>,
    /// The frame of the stack slot that it names.
    pub slot_frame: Stamp,
}

/// The instructions and facts that the function builder is made of.
pub trait BuilderOps<I: Isa> {
    /// An instruction with machine registers.
    type Allocated: Copy;
    /// What is recorded beside each instruction for the stage. It prints after the instruction.
    type Context: Copy + Default + std::fmt::Display;
    /// What runs between recording and emission.
    type Stage: Stage<I::Inst, Self::Context, I::Feature>;

    /// Reserved registers that the allocator may still use, after all others.
    const LAST_RESORT: RegisterSets = RegisterSets::NONE;

    /// The bits of the flags that a call clobbers.
    const STATUS_FLAGS: u32 = 0;
    /// Whether narrow floating-point numbers are NaN-boxed: all bits above them in the register are set.
    const BOXES_FLOATS: bool = false;
    /// Whether any instruction has [`Traits::MODE_CHANGE`]. If not, the checks for it are not compiled.
    const HAS_MODES: bool = false;

    /// The registers that exist but cannot be moved and spilled at every size.
    fn unmovable(_features: &FeatureSet<I::Feature>) -> RegisterSets {
        RegisterSets::NONE
    }
    /// The smallest size at which a register of `class` is moved or spilled.
    fn min_move_size(_class: RegisterClass) -> Size {
        WORD
    }
    /// How many of `count` consecutive registers one instruction can move. `numbers` is the OR of the first source and
    /// the first destination number, which gives their common alignment.
    fn registers_per_move(_class: RegisterClass, _numbers: u8, _count: u8) -> u8 {
        1
    }

    /// The size of the elements that an instruction works on, if its context gives that.
    fn element_bytes(_context: Self::Context) -> Option<u16> {
        None
    }
    fn check_available(inst: &I::Inst, features: &FeatureSet<I::Feature>) -> Result<(), Error>;
    fn summarize(inst: &I::Inst) -> InstSummary;
    /// The visitor is `dyn`, so that the walk is compiled once and not for each caller.
    fn visit(inst: &I::Inst, context: Self::Context, visitor: &mut dyn FnMut(Operand<Virtual>));
    /// The destination and the source, if it is an unmasked move between registers of one family.
    fn as_move(inst: &I::Inst) -> Option<[Virtual; 2]>;
    fn ignored_inputs(inst: &I::Inst) -> IgnoredInputs;
    /// Gives it machine registers. `number` is called for each register, in the order of `visit`.
    fn allocated(inst: &I::Inst, number: &mut dyn FnMut(Virtual, RegisterUse) -> u8) -> Result<Self::Allocated, Error>;
    /// The classes that the operands of a plain instruction can have, each with the registers that they take at least.
    const ORDINARY: [(RegisterClass, RegisterSet); 2];
    fn from_bare(bare: Bare, registers: &[Virtual]) -> Option<I::Inst>;
    /// Appends a plain instruction, with the registers of these numbers.
    fn emit_bare(a: &mut I::Assembler, bare: Bare, numbers: [u8; PLAIN_OPERANDS]) -> Emitted;
    fn emit(a: &mut I::Assembler, inst: Self::Allocated) -> Emitted;

    /// The label that a branch goes to. `None` for a symbol, or a label with an offset.
    fn branch_target(inst: &I::Inst) -> Option<Label>;
    /// The branch with the inverted condition, if there is one.
    fn opposite(branch: &Self::Allocated) -> Option<Self::Allocated>;
    /// Appends a conditional branch with its target replaced by `target`, which it reaches at any distance.
    fn branch(a: &mut I::Assembler, branch: Self::Allocated, target: Label) -> Emitted;
    /// Appends the branch of an [`Item::FlagBranch`].
    fn flag_branch(_a: &mut I::Assembler, _condition: u8, _target: Label) -> Emitted {
        unreachable!("this instruction set has no flags")
    }
    fn jump(a: &mut I::Assembler, target: Label) -> Emitted;
    /// Pads with no-operations.
    fn align(a: &mut I::Assembler, boundary: usize) -> Emitted;
    fn indirect_jump(a: &mut I::Assembler, address: u8) -> Emitted;
    fn site_jump(a: &mut I::Assembler, site: BranchSite) -> Emitted;
    fn site_field(a: &mut I::Assembler, label: Label, inst: Self::Allocated, is_displacement: bool) -> Emitted;
    fn site_constant(a: &mut I::Assembler, label: Label, to: u8, value: u64) -> Emitted;
    fn site_region(a: &mut I::Assembler, label: Label, bytes: usize) -> Emitted;
    fn table_jump(e: &mut Emitter<'_, I>, jump: TableJump) -> Emitted;

    fn address_of(e: &mut Emitter<'_, I>, to: u8, target: Target) -> Emitted;
    /// Sets the low `bytes` of a floating-point or vector register, and keeps the flags.
    fn float_constant(e: &mut Emitter<'_, I>, to: MachineRegister, bits: u128, bytes: u16) -> Emitted;
}
