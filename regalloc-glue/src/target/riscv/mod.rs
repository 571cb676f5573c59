//! RV64: its register types, and the manager's methods that only it has.

mod abi;
mod builder_ops;
mod frame_ops;
mod mnemonics;
mod vector;

use opsmith_riscv::registers::*;

use crate::isa::Isa;
use crate::manager::RegisterManager;
use crate::register::Virtual;
use crate::sealed::Sealed;
use crate::target::macros::register_types;
pub use crate::vsetvli::{Config, Length};
pub use abi::Abi;
pub use mnemonics::FunctionWriter;
pub use vector::Configured;
// Without a name it stays in scope where the globs of two instruction sets meet.
pub use opsmith_riscv::Mnemonics as _;

/// The instruction set RV64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Riscv64 {}

impl Sealed for Riscv64 {}

impl Isa for Riscv64 {
    type Feature = opsmith_riscv::Feature;
    type Assembler = opsmith_riscv::Assembler;
    type Inst = opsmith_riscv::Inst<Virtual>;
    type Abi = Abi;
    type Ops = Self;
}

register_types! {
    Riscv64, |view| view.untyped();
    Gpr General 0..=31 Bytes(8);
    Fpr Float 0..=31 Bytes(8);
    Vr Vector 0..=31 Scalable(1);
}

impl RegisterManager<Riscv64> {
    /// sp.
    pub fn stack_pointer(&self) -> Gpr {
        self.mark_used(SP)
    }

    /// s0. The function's frame then sets it up.
    pub fn frame_pointer(&self) -> Gpr {
        self.mark_used(FP)
    }

    /// ra. The function's frame then saves it.
    pub fn link_register(&self) -> Gpr {
        self.mark_used(RA)
    }

    /// t1, which a call, a jump to a symbol and a [`Frame`](crate::Frame)'s methods may change.
    pub fn scratch(&self) -> Gpr {
        self.mark_used(T1)
    }

    /// zero.
    pub fn zero(&self) -> Gpr {
        self.mark_used(ZERO)
    }

    /// gp.
    pub fn global_pointer(&self) -> Gpr {
        self.mark_used(GP)
    }

    /// tp.
    pub fn thread_pointer(&self) -> Gpr {
        self.mark_used(TP)
    }

    /// v0, the only register that can mask an instruction.
    pub fn v0(&self) -> Vr {
        self.mark_used(V0)
    }
}
