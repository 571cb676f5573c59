//! What the driver needs of an instruction set, besides its rules.

use cranelift_codegen::ir::{Inst, Type, Value};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{Error, FeatureSet, Label, TrapCode};
use opsmith_regalloc_glue::{Isa, RegisterType, Virtual as Reg};

use super::{Kind, Lowering};

/// The registers of an instruction's results.
pub(crate) type Outputs = [Option<Reg>; 2];

/// The subroutine that `stack_switch` calls.
pub(crate) struct StackSwitch<M: Isa> {
    /// Those of the instruction's operands. The last also has its result.
    pub registers: [u8; 3],
    pub write: fn(&mut M::Assembler) -> Result<(), Error>,
}

pub(crate) trait Machine: Isa {
    type General: RegisterType<Isa = Self>;
    type Float: RegisterType<Isa = Self>;
    type Vector: RegisterType<Isa = Self>;

    /// The narrowest view of a vector register. A new register starts with that, and grows with its uses.
    const LEAST_VECTOR: Kind;
    /// The features that the rules use unconditionally.
    const NEEDED: &[Self::Feature];
    /// The name of those features, for errors.
    const BASELINE: &str;
    const FRAME_POINTER: u8;
    /// The frame's scratch register, if Cranelift keeps values in it.
    const FRAME_SCRATCH: Option<u8> = None;
    /// The one that Cranelift pins.
    const PINNED_REGISTER: Option<u8> = None;
    /// The registers in which an unwinder passes `exn0` and `exn1`.
    const EXCEPTION_PAYLOAD: [u8; 2];
    const STACK_SWITCH: Option<StackSwitch<Self>> = None;
    /// Whether an operation on 32 bits clears the upper half of its register.
    const CLEARS_UPPER_HALF: bool = true;
    /// Whether `apple_aarch64` is a convention of its own.
    const PACKS_APPLE_STACK: bool = false;

    fn has_vectors(_features: &FeatureSet<Self::Feature>) -> bool {
        true
    }

    fn abi(convention: CallConv) -> Self::Abi;

    /// The size of the direct call with which `code` ends.
    fn call_bytes(code: &[u8]) -> usize;

    /// Appends a trap of `STACK_OVERFLOW` if the stack pointer is below a general register.
    fn trap_below(a: &mut Self::Assembler, limit: u8) -> Result<(), Error>;

    fn align(a: &mut Self::Assembler, boundary: usize) -> Result<(), Error>;

    // Each of these calls the ISLE term of the same name.
    fn lower(lowering: &mut Lowering<'_, Self>, inst: Inst) -> Option<Outputs>;
    fn branch_on(lowering: &mut Lowering<'_, Self>, condition: Value, when: bool, label: Label);
    fn extend(lowering: &mut Lowering<'_, Self>, is_signed: bool, ty: Type, register: Reg) -> Reg;
    fn fault(lowering: &mut Lowering<'_, Self>, code: TrapCode);
    fn load_pointer(lowering: &mut Lowering<'_, Self>, base: Reg, offset: i32) -> Reg;
    fn check_stack(lowering: &mut Lowering<'_, Self>, limit: Reg);
}
