//! AArch64: its conventions and its reserved registers, which are sp, x16 to x18, x29 and x30.

mod abi;
mod function;
mod machine;

use opsmith_aarch64::registers::*;

use crate::isa::Size::{Bytes, Scalable};
use crate::register::{register_types, sealed};
use crate::{Isa, MachineRegister, RegisterManager, Virtual};
pub use abi::Abi;

/// The instruction set AArch64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aarch64 {}

impl sealed::Sealed for Aarch64 {}

impl Isa for Aarch64 {
    type Feature = opsmith_aarch64::Feature;
    type Assembler = opsmith_aarch64::Assembler;
    type Inst = opsmith_aarch64::Inst<Virtual>;
    type Abi = Abi;
    type Machine = Self;
}

register_types! {
    Aarch64:
    W General 0x7FFF_FFFF Bytes(4);
    X General 0x7FFF_FFFF Bytes(8);
    B Vector 0xFFFF_FFFF Bytes(1);
    H Vector 0xFFFF_FFFF Bytes(2);
    S Vector 0xFFFF_FFFF Bytes(4);
    D Vector 0xFFFF_FFFF Bytes(8);
    Q Vector 0xFFFF_FFFF Bytes(16);
    V Vector 0xFFFF_FFFF Bytes(16);
    Z Vector 0xFFFF_FFFF Scalable(1);
    P Mask 0xFFFF Scalable(1);
    PN Mask 0xFFFF Scalable(1);
}

impl RegisterManager<Aarch64> {
    /// sp.
    pub fn stack_pointer(&self) -> XOrSp {
        self.touch_machine(MachineRegister::general(SP.number()));
        SP
    }

    /// x29. The function's frame then sets it up.
    pub fn frame_pointer(&self) -> X {
        self.touch(FP)
    }

    /// x30. The function's frame then saves it.
    pub fn link_register(&self) -> X {
        self.touch(LR)
    }

    /// x16 and x17, which a call, a jump to a symbol and a [`Frame`](crate::Frame)'s methods may change.
    pub fn scratch(&self) -> [X; 2] {
        [X16, X17].map(|register| self.touch(register))
    }

    /// x18, which some operating systems keep for themselves.
    pub fn platform_register(&self) -> X {
        self.touch(X18)
    }
}
