//! RISC-V's mnemonic methods on the builders, and guards in its addresses.

use opsmith_riscv::Mem;
use opsmith_riscv::registers::{Gpr, Masked, SP, V0, V0_T, ZERO};

use super::Riscv64;
use crate::manager::Scoped;
use crate::target::mnemonics::mnemonics;
use crate::target::writer::function_writer;

mnemonics!(Riscv64, opsmith_riscv, [a b c d]);

function_writer! {
    Riscv64, opsmith_riscv, word: Gpr, jump_if(left: Gpr<Self::Register>, right: Gpr<Self::Register>);
    trait {
        /// sp, from which each [`StackSlot`] lies at its offset.
        fn stack_pointer(&self) -> Gpr<Self::Register>;

        /// zero.
        fn zero_register(&self) -> Gpr<Self::Register>;

        /// `v0.t`. The register itself is `pinned(V0)`.
        fn v0_t(&self) -> Masked<Self::Register>;

        /// As [`load_constant`](Self::load_constant).
        #[track_caller]
        fn li(&mut self, rd: Gpr<Self::Register>, value: i64) -> Result<(), Error> {
            self.load_constant(rd, value.cast_unsigned())
        }

        /// As [`address`](Self::address).
        #[track_caller]
        fn la(&mut self, rd: Gpr<Self::Register>, target: impl Into<Target>) -> Result<(), Error> {
            self.address(rd, target)
        }
    }
    virtual {
        fn stack_pointer(&self) -> Gpr<Virtual> {
            pinned(SP)
        }

        fn zero_register(&self) -> Gpr<Virtual> {
            pinned(ZERO)
        }

        fn v0_t(&self) -> Masked<Virtual> {
            Masked::of(pinned(V0).into())
        }
    }
    machine {
        fn stack_pointer(&self) -> Gpr {
            self.frame.registers.stack_pointer()
        }

        fn zero_register(&self) -> Gpr {
            ZERO
        }

        fn v0_t(&self) -> Masked {
            V0_T
        }
    }
}

impl From<&Scoped<'_, Gpr>> for Mem {
    #[inline(always)]
    fn from(base: &Scoped<'_, Gpr>) -> Self {
        (**base).into()
    }
}
