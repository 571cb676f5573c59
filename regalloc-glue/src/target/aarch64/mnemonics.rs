//! AArch64's mnemonic methods on the builders, and guards in its addresses.

use opsmith_aarch64::builder::Address;
use opsmith_aarch64::registers::{AnyRegister, X, XOrSp, XOrZr, XZR};

use super::Aarch64;
use crate::manager::{Owned, Scoped};
use crate::target::mnemonics::mnemonics;
use crate::target::writer::function_writer;

mnemonics!(Aarch64, opsmith_aarch64, [a b c d e f]);

function_writer! {
    Aarch64, opsmith_aarch64, word: X, jump_if();
    trait {
        /// sp, from which each [`StackSlot`] lies at its offset.
        fn stack_pointer(&self) -> XOrSp<Self::Register>;

        /// xzr. It converts into `WOrZr`.
        fn zero_register(&self) -> XOrZr<Self::Register>;
    }
    virtual {
        fn stack_pointer(&self) -> XOrSp<Virtual> {
            self.stack_pointer()
        }

        fn zero_register(&self) -> XOrZr<Virtual> {
            self.zero()
        }
    }
    machine {
        fn stack_pointer(&self) -> XOrSp {
            self.frame.registers.stack_pointer()
        }

        fn zero_register(&self) -> XOrZr {
            XZR
        }
    }
}

impl<T: Owned + Address> Address for &Scoped<'_, T> {
    type Mem = T::Mem;

    #[inline(always)]
    fn into_mem(self) -> T::Mem {
        (**self).into_mem()
    }
}

macro_rules! guarded_views {
    ($($view:ident)*) => {$(
        impl<T: Owned + Into<$view>> From<&Scoped<'_, T>> for $view {
            #[inline(always)]
            fn from(guard: &Scoped<'_, T>) -> Self {
                (**guard).into()
            }
        }
    )*};
}
guarded_views!(XOrSp XOrZr AnyRegister);
