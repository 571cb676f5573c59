//! What the manager and the frames need of an instruction set.

use std::fmt;

use opsmith_core::internal::watch::{Traits, Watch};
use opsmith_core::{FeatureSet, Label, RegisterClass, Symbol};

use super::Isa;
use crate::address::Address;
use crate::convention::{Planner, Preserved};
use crate::error::Error;
use crate::register::{MachineRegister, MoveSize, RegisterSets};
use crate::value_type::Type;

pub(crate) type Emitted = Result<(), opsmith_core::Error>;

/// The smallest page, and so the smallest guard below a stack.
pub(crate) const PAGE_BYTES: i32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
}

/// Where a call instruction goes.
#[derive(Clone, Copy, Debug)]
pub enum CallTarget {
    Label(Label),
    Symbol(Symbol),
    Register(u8),
}

/// The general registers with a job in frames and calls.
pub struct Roles {
    pub stack_pointer: u8,
    pub frame_pointer: u8,
    /// Where a call leaves the return address, unless it pushes it.
    pub link: Option<u8>,
    /// Carries values from memory to memory and to a call. It is neither preserved nor an argument.
    pub carrier: u8,
    /// What an access at a large or scalable offset may change. The lowest that is not `link` serves far branches too.
    pub scratch: u64,
    /// How far the frame pointer lies below the caller's stack pointer.
    pub frame_pointer_depth: i32,
    /// The bytes that all preserved registers take. Scalable slots start below, before it is known which are saved.
    pub save_area_bytes: i32,
}

/// A target, and the assembler that gets its code. Only the methods of [`FrameOps`] that move the stack pointer change
/// the flags, so an allocator can put the others anywhere.
pub struct Emitter<'a, I: Isa> {
    pub a: &'a mut I::Assembler,
    pub features: &'a FeatureSet<I::Feature>,
    /// Those of the function's own instructions, which the inserted ones have to go with.
    pub traits: Traits,
}

/// The facts and the few instructions that frames and calls are made of.
pub trait FrameOps<I: Isa> {
    const ROLES: Roles;
    /// What is not handed out unasked.
    const RESERVED: RegisterSets;
    /// By family, where the search for a free register starts.
    const FIRST_CHOICE: [u8; 4] = [0; 4];

    fn existing(features: &FeatureSet<I::Feature>) -> RegisterSets;
    /// What cannot be added to a pool.
    fn untouchable(abi: I::Abi) -> RegisterSets;
    fn write_name(register: MachineRegister, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn dwarf_number(register: MachineRegister) -> u16;
    /// All that a register of `class` holds.
    fn whole_size(features: &FeatureSet<I::Feature>, class: RegisterClass) -> MoveSize;

    /// What is saved of a vector register whose widest view has `bytes`.
    fn least_saved(bytes: u16) -> MoveSize;
    /// Refuses a view of a vector register that the target lacks.
    fn check_vector_view(_features: &FeatureSet<I::Feature>, _size: MoveSize) -> Emitted {
        Ok(())
    }
    /// The size of a scalable slot, where it cannot follow the vector length.
    fn fixed_scalable_bytes(_features: &FeatureSet<I::Feature>, _traits: Traits) -> Option<u16> {
        None
    }

    /// The registers other than general ones that a system call changes even on Linux.
    const LOST_IN_SYSTEM_CALLS: RegisterSets = RegisterSets::NONE;
    /// The bytes above the stack pointer that every callee may write.
    fn shadow_bytes(_abi: I::Abi) -> u32 {
        0
    }
    fn preserved(abi: I::Abi) -> Preserved;
    /// The scalable vectors that a function has to preserve as well, because its signature has a vector.
    fn preserved_with_vectors(_abi: I::Abi) -> RegisterSets {
        RegisterSets::NONE
    }
    /// The family that holds a value of type `ty`.
    fn class_of(ty: Type) -> RegisterClass {
        if ty.is_integer() { RegisterClass::General } else { RegisterClass::Vector }
    }
    fn plan(abi: I::Abi, plan: &mut Planner<'_>) -> Result<(), Error>;

    fn assembler(features: &FeatureSet<I::Feature>, with_listing: bool) -> I::Assembler;
    fn set_watch(a: &mut I::Assembler, watch: Option<Watch>) -> Option<Watch>;
    /// Lends a register to far branches, or none, and returns the one that they had.
    fn replace_scratch(_a: &mut I::Assembler, _scratch: Option<u8>) -> Option<u8> {
        None
    }

    /// The registers can be a general one and one that holds a floating-point number.
    fn copy(e: &mut Emitter<'_, I>, to: MachineRegister, from: MachineRegister, size: MoveSize) -> Emitted;
    fn access(
        e: &mut Emitter<'_, I>,
        way: Direction,
        register: MachineRegister,
        size: MoveSize,
        at: Address,
    ) -> Emitted;
    /// As `access`, for a held register around a call, in whatever mode the processor is.
    fn access_held(
        e: &mut Emitter<'_, I>,
        way: Direction,
        register: MachineRegister,
        size: MoveSize,
        at: Address,
    ) -> Emitted {
        Self::access(e, way, register, size, at)
    }
    /// Two registers of 8 bytes, `low` at the lower address.
    fn access_pair(e: &mut Emitter<'_, I>, way: Direction, [low, high]: [MachineRegister; 2], at: Address) -> Emitted {
        Self::access(e, way, high, MoveSize::Bytes(8), at.plus(8))?;
        Self::access(e, way, low, MoveSize::Bytes(8), at)
    }
    /// Pushes or pops a general register, where calls push the return address.
    fn push_or_pop(_e: &mut Emitter<'_, I>, _way: Direction, _register: u8) -> Emitted {
        unreachable!("this instruction set has a link register")
    }
    fn constant(e: &mut Emitter<'_, I>, to: u8, value: u64) -> Emitted;
    fn address(e: &mut Emitter<'_, I>, to: u8, at: Address) -> Emitted;
    /// Widens an integer as far as any convention wants it.
    fn extend(e: &mut Emitter<'_, I>, register: u8, ty: Type) -> Emitted;

    fn move_stack_pointer(e: &mut Emitter<'_, I>, bytes: i32) -> Emitted {
        Self::address(e, Self::ROLES.stack_pointer, Address::at(Self::ROLES.stack_pointer, bytes))
    }
    /// Rounds the stack pointer down.
    fn align_stack(e: &mut Emitter<'_, I>, alignment: u32) -> Emitted;
    /// Lowers the stack pointer to `to`, rounded down, and touches the stack where it starts and in each page on the way.
    /// It may change the carrier.
    fn grow_probed(e: &mut Emitter<'_, I>, to: Address, alignment: u32) -> Emitted;

    fn call(e: &mut Emitter<'_, I>, target: CallTarget) -> Emitted;
    /// Also takes `popped` bytes of arguments off the stack, where the return address is there.
    fn ret(e: &mut Emitter<'_, I>, popped: u16) -> Emitted;
    /// Spares code that knows only narrow vectors the cost of wide ones.
    fn leave_wide_vectors(_e: &mut Emitter<'_, I>) -> Emitted {
        Ok(())
    }
}
