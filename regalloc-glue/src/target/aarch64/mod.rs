//! AArch64: its register types, and the manager's methods that only it has.

mod abi;
mod builder_ops;
mod frame_ops;
mod mnemonics;

use opsmith_aarch64::registers::*;

use crate::isa::Isa;
use crate::manager::RegisterManager;
use crate::register::{MachineRegister, Virtual};
use crate::sealed::Sealed;
use crate::target::macros::register_types;
pub use abi::Abi;
pub use mnemonics::FunctionWriter;
// Without a name it stays in scope where the globs of two instruction sets meet.
pub use opsmith_aarch64::Mnemonics as _;

/// The instruction set AArch64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aarch64 {}

impl Sealed for Aarch64 {}

impl Isa for Aarch64 {
    type Feature = opsmith_aarch64::Feature;
    type Assembler = opsmith_aarch64::Assembler;
    type Inst = opsmith_aarch64::Inst<Virtual>;
    type Abi = Abi;
    type Ops = Self;
}

register_types! {
    Aarch64, |view| AnyRegister::from(view).register;
    W General 0..=30 Bytes(4);
    X General 0..=30 Bytes(8);
    B Vector 0..=31 Bytes(1);
    H Vector 0..=31 Bytes(2);
    S Vector 0..=31 Bytes(4);
    D Vector 0..=31 Bytes(8);
    Q Vector 0..=31 Bytes(16);
    V Vector 0..=31 Bytes(16);
    Z Vector 0..=31 Scalable(1);
    P Mask 0..=15 Scalable(1);
    PN Mask 0..=15 Scalable(1);
}

impl RegisterManager<Aarch64> {
    /// sp.
    pub fn stack_pointer(&self) -> XOrSp {
        self.mark_machine_used(MachineRegister::general(SP.number()));
        SP
    }

    /// x29. The function's frame then sets it up.
    pub fn frame_pointer(&self) -> X {
        self.mark_used(FP)
    }

    /// x30. The function's frame then saves it.
    pub fn link_register(&self) -> X {
        self.mark_used(LR)
    }

    /// x16 and x17, which a call, a jump to a symbol and a [`Frame`](crate::Frame)'s methods may change.
    pub fn scratch(&self) -> [X; 2] {
        [X16, X17].map(|register| self.mark_used(register))
    }

    /// x18, which some operating systems keep for themselves.
    pub fn platform_register(&self) -> X {
        self.mark_used(X18)
    }
}
