//! What the manager and the frames need of an instruction set.

use std::fmt;

use opsmith_core::internal::watch::{FAMILIES, Traits, Watch};
use opsmith_core::{BranchSite, FeatureSet, Label, RegisterClass, Symbol};

use super::Isa;
use crate::address::Address;
use crate::convention::{Planner, Preserved};
use crate::error::Error;
use crate::register::{MachineRegister, MoveSize, RegisterSets, WORD_BYTES};
use crate::value_type::Type;

pub(crate) type Emitted = Result<(), opsmith_core::Error>;

/// The smallest page size, and so the smallest guard region below a stack.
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
    Site(BranchSite),
}

/// How execution gets to a landing pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Call,
    Jump,
}

/// The general registers with a job in frames and calls.
pub struct Roles {
    pub stack_pointer: u8,
    pub frame_pointer: u8,
    /// The link register. `None` if a call pushes the return address.
    pub link: Option<u8>,
    /// The temporary for memory-to-memory moves and for a callee's address. It is caller-saved and never an argument.
    pub move_temp: u8,
    /// It has the address of a tail call's callee. It is never an argument, and an epilogue keeps it.
    pub tail_temp: u8,
    /// The registers that an access at a large or scalable offset may clobber. Far branches use the lowest of them that
    /// is not `link`.
    pub scratch: u64,
    /// How far the frame pointer lies below the caller's stack pointer in the platform's ABI.
    pub frame_pointer_depth: i32,
    /// The room for all callee-saved registers. Scalable slots start below it, because they get their addresses before
    /// it is known which registers are saved.
    pub save_area_bytes: i32,
}

/// The assembler and the target that [`FrameOps`] write for.
pub struct Emitter<'a, I: Isa> {
    pub a: &'a mut I::Assembler,
    pub features: &'a FeatureSet<I::Feature>,
    /// The traits of the function's own instructions. Inserted ones have to match them, for example by using AVX or
    /// not.
    pub traits: Traits,
}

/// The facts and the few instructions that frames and calls are made of.
///
/// Only the methods that move the stack pointer change the flags, so an allocator can put the others anywhere.
pub trait FrameOps<I: Isa> {
    const ROLES: Roles;
    /// The registers that are not in the pool unless the user adds them.
    const RESERVED: RegisterSets;
    /// By family, where the search for a free register starts.
    const FIRST_CHOICE: [u8; FAMILIES.len()] = [0; _];

    /// The registers that the target has.
    fn existing(features: &FeatureSet<I::Feature>) -> RegisterSets;
    /// The reserved registers that cannot be added to the pool either.
    fn never_allocatable(abi: I::Abi) -> RegisterSets;
    fn write_name(register: MachineRegister, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    fn dwarf_number(register: MachineRegister) -> u16;
    /// The full size of a register of `class`.
    fn whole_size(features: &FeatureSet<I::Feature>, class: RegisterClass) -> MoveSize;

    /// How much of a vector register is saved around a call, if its widest view has `bytes`.
    fn saved_vector_size(bytes: u16) -> MoveSize;
    /// Refuses a view of a vector register that the target lacks.
    fn check_vector_view(_features: &FeatureSet<I::Feature>, _size: MoveSize) -> Emitted {
        Ok(())
    }
    /// The fixed size that scalable slots get in a function that cannot size them by the vector length.
    fn fixed_scalable_bytes(_features: &FeatureSet<I::Feature>, _traits: Traits) -> Option<u16> {
        None
    }

    /// The registers outside the general family that a system call clobbers, even on Linux.
    const SYSTEM_CALL_CLOBBERS: RegisterSets = RegisterSets::NONE;
    /// The shadow space: bytes above the stack pointer that every callee may write.
    fn shadow_bytes(_abi: I::Abi) -> u32 {
        0
    }
    fn preserved(abi: I::Abi) -> Preserved;
    /// The scalable vectors that are callee-saved in a function with a vector in its signature.
    fn preserved_with_vectors(_abi: I::Abi) -> RegisterSets {
        RegisterSets::NONE
    }
    /// The family that holds a value of type `ty`.
    fn class_of(ty: Type) -> RegisterClass {
        if ty.is_integer() { RegisterClass::General } else { RegisterClass::Vector }
    }
    /// Places the parameters and results by the rules of `abi`.
    fn plan(abi: I::Abi, plan: &mut Planner<'_>) -> Result<(), Error>;

    fn assembler(features: &FeatureSet<I::Feature>, with_listing: bool) -> I::Assembler;
    fn set_watch(a: &mut I::Assembler, watch: Option<Watch>) -> Option<Watch>;
    /// Sets the register that far branches may clobber, and returns the previous one.
    fn replace_scratch(_a: &mut I::Assembler, _scratch: Option<u8>) -> Option<u8> {
        None
    }

    /// A move within a family, or between a general register and one that holds a floating-point number.
    fn copy(e: &mut Emitter<'_, I>, to: MachineRegister, from: MachineRegister, size: MoveSize) -> Emitted;
    /// A load or a store, at any offset.
    fn access(
        e: &mut Emitter<'_, I>,
        direction: Direction,
        register: MachineRegister,
        size: MoveSize,
        at: Address,
    ) -> Emitted;
    /// As `access`, for a register that is saved around a call. It works both inside and outside AArch64's streaming
    /// mode.
    fn access_caller_saved(
        e: &mut Emitter<'_, I>,
        direction: Direction,
        register: MachineRegister,
        size: MoveSize,
        at: Address,
    ) -> Emitted {
        Self::access(e, direction, register, size, at)
    }
    /// Two registers of 8 bytes, `low` at the lower address.
    fn access_pair(
        e: &mut Emitter<'_, I>,
        direction: Direction,
        [low, high]: [MachineRegister; 2],
        at: Address,
    ) -> Emitted {
        Self::access(e, direction, high, MoveSize::WORD, at.plus(WORD_BYTES.into()))?;
        Self::access(e, direction, low, MoveSize::WORD, at)
    }
    /// Pushes or pops a general register. Only for an instruction set without a link register.
    fn push_or_pop(_e: &mut Emitter<'_, I>, _way: Direction, _register: u8) -> Emitted {
        unreachable!("this instruction set has a link register")
    }
    fn constant(e: &mut Emitter<'_, I>, to: u8, value: u64) -> Emitted;
    fn address(e: &mut Emitter<'_, I>, to: u8, at: Address) -> Emitted;
    /// Extends a narrow integer as far as any of the conventions requires.
    fn extend(e: &mut Emitter<'_, I>, register: u8, ty: Type) -> Emitted;

    fn move_stack_pointer(e: &mut Emitter<'_, I>, bytes: i32) -> Emitted {
        Self::address(e, Self::ROLES.stack_pointer, Address::at(Self::ROLES.stack_pointer, bytes))
    }
    /// Rounds the stack pointer down.
    fn align_stack(e: &mut Emitter<'_, I>, alignment: u32) -> Emitted;
    /// Lowers the stack pointer to `to`, rounded down, with stack probes: one where it starts and one in each page on
    /// the way. It may clobber the move temporary.
    fn grow_probed(e: &mut Emitter<'_, I>, to: Address, alignment: u32) -> Emitted;

    fn call(e: &mut Emitter<'_, I>, target: CallTarget) -> Emitted;
    /// Jumps to another function. It may clobber the scratch registers.
    fn tail_jump(e: &mut Emitter<'_, I>, target: CallTarget) -> Emitted;
    /// Copies the return address from `from` bytes above the stack pointer to `to`. It keeps the arguments and the tail
    /// temporary. Only for an instruction set without a link register.
    fn copy_return_address(_e: &mut Emitter<'_, I>, _from: i32, _to: i32) -> Emitted {
        unreachable!("this instruction set has a link register")
    }

    /// Whether return addresses can be signed.
    const CAN_SIGN: bool = false;
    /// Whether an access that is not aligned may be very slow.
    const WANTS_ALIGNMENT: bool = false;
    /// Whether the target needs landing pads without being asked.
    fn has_landing_pads(_features: &FeatureSet<I::Feature>) -> bool {
        false
    }
    /// Pads to where a landing pad can be.
    fn align_landing_pad(_a: &mut I::Assembler) -> Emitted {
        Ok(())
    }
    fn landing_pad(a: &mut I::Assembler, arrival: Arrival) -> Emitted;
    /// Signs the link register before it is stored, or authenticates it after it is loaded. Signing is also a landing
    /// pad for calls.
    fn sign(_a: &mut I::Assembler, _direction: Direction, _key_b: bool) -> Emitted {
        Ok(())
    }

    /// Returns. Without a link register, it also pops `popped` bytes of arguments.
    fn ret(e: &mut Emitter<'_, I>, popped: u16) -> Emitted;
    /// x86-64's `vzeroupper`, which spares SSE code the penalty for dirty upper halves.
    fn clear_upper_vectors(_e: &mut Emitter<'_, I>) -> Emitted {
        Ok(())
    }
}
