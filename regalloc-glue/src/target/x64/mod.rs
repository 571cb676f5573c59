//! x86-64: its register types, and the manager's methods that only it has.

mod abi;
mod builder_ops;
mod frame_ops;
mod mnemonics;

use opsmith_x64::Feature;
use opsmith_x64::registers::*;

use crate::isa::Isa;
use crate::manager::RegisterManager;
use crate::register::Virtual;
use crate::sealed::Sealed;
use crate::target::macros::register_types;
pub use abi::Abi;
pub use mnemonics::FunctionWriter;
// Without a name it stays in scope where the globs of two instruction sets meet.
pub use opsmith_x64::Mnemonics as _;

/// The instruction set x86-64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum X64 {}

impl Sealed for X64 {}

impl Isa for X64 {
    type Feature = Feature;
    type Assembler = opsmith_x64::Assembler;
    type Inst = opsmith_x64::Inst<Virtual>;
    type Abi = Abi;
    type Ops = Self;
}

register_types! {
    X64, |view| AnyRegister::from(view).register;
    Gpr8 General 0..=15 Bytes(1);
    Gpr16 General 0..=15 Bytes(2);
    Gpr32 General 0..=15 Bytes(4);
    Gpr64 General 0..=15 Bytes(8);
    Gpr8Ex General 0..=31 Bytes(1);
    Gpr16Ex General 0..=31 Bytes(2);
    Gpr32Ex General 0..=31 Bytes(4);
    Gpr64Ex General 0..=31 Bytes(8);
    Xmm Vector 0..=15 Bytes(16);
    XmmEx Vector 0..=31 Bytes(16);
    Ymm Vector 0..=15 Bytes(32);
    YmmEx Vector 0..=31 Bytes(32);
    Zmm Vector 0..=31 Bytes(64);
    Mask Mask 0..=7 Bytes(8);
    WriteMask Mask 1..=7 Bytes(8);
}

impl RegisterManager<X64> {
    /// Whether the target has APX, and with it r16 to r31.
    pub fn has_apx(&self) -> bool {
        self.features().contains(Feature::APX_F)
    }

    /// Whether the target has AVX-512F, and with it zmm0 to zmm31 and the mask registers.
    pub fn has_avx512(&self) -> bool {
        self.features().contains(Feature::AVX512F)
    }

    /// rsp.
    pub fn stack_pointer(&self) -> Gpr64 {
        self.mark_used(RSP)
    }

    /// rbp. The function's frame then sets it up.
    pub fn frame_pointer(&self) -> Gpr64 {
        self.mark_used(RBP)
    }

    /// k0, which can hold a result but cannot mask an instruction.
    pub fn k0(&self) -> Mask {
        self.mark_used(K0)
    }
}
