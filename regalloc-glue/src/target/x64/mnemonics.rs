//! x86-64's mnemonic methods on the builders, and guards in its addresses.

use std::ops::Add;

use opsmith_x64::registers::{Gpr32, Gpr32Ex, Gpr64, Gpr64Ex};
use opsmith_x64::{Mem, Vmm};

use super::X64;
use crate::manager::{Owned, Scoped};
use crate::target::mnemonics::mnemonics;
use crate::target::writer::function_writer;

mnemonics!(X64, opsmith_x64, [a b c d]);

function_writer! {
    X64, opsmith_x64, word: Gpr64, jump_if();
    trait {}
    virtual {}
    machine {}
}

impl<T: Owned + Into<Mem>> From<&Scoped<'_, T>> for Mem {
    #[inline(always)]
    fn from(base: &Scoped<'_, T>) -> Self {
        (**base).into()
    }
}

macro_rules! guarded_indices {
    ($($base:ident: $($index:ident)*;)*) => {$($(
        impl Add<&Scoped<'_, $index>> for $base {
            type Output = Mem;

            #[inline(always)]
            fn add(self, index: &Scoped<'_, $index>) -> Mem {
                self + **index
            }
        }
    )*)*};
}
guarded_indices! {
    Gpr32: Gpr32 Gpr32Ex;
    Gpr32Ex: Gpr32 Gpr32Ex;
    Gpr64: Gpr64 Gpr64Ex;
    Gpr64Ex: Gpr64 Gpr64Ex;
}

impl<T: RegisterType<Isa = X64> + Into<Vmm>> From<&Scoped<'_, T>> for Vmm {
    #[inline(always)]
    fn from(guard: &Scoped<'_, T>) -> Self {
        (**guard).into()
    }
}
