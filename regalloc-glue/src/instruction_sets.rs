//! The public module of each instruction set: what `target` has for it, and a prelude.

macro_rules! instruction_set {
    ($(#[$doc:meta])* $name:ident, $feature:literal, $assembler:ident) => {
        $(#[$doc])*
        #[cfg(feature = $feature)]
        pub mod $name {
            pub use crate::target::$name::*;

            /// One import for the usual program: the assembler's prelude, this crate's root, this module and the
            /// loader.
            ///
            /// `Error` is this crate's, which takes the assembler's and the loader's with `?`. The loader's types come
            /// with the Cargo features `executable` and `elf`, of this crate or of `opsmith-jit`.
            pub mod prelude {
                #[doc(no_inline)]
                pub use {
                    crate::{Error, target::$name::*, *},
                    opsmith_jit::*,
                    $assembler::prelude::*,
                };
            }
        }
    };
}

instruction_set! {
    /// x86-64: its conventions and its reserved registers, which are rsp, rbp and k0.
    x64, "x64", opsmith_x64
}

instruction_set! {
    /// AArch64: its conventions and its reserved registers, which are sp, x16 to x18, x29 and x30.
    aarch64, "aarch64", opsmith_aarch64
}

instruction_set! {
    /// RV64: its convention and its reserved registers, which are zero, ra, sp, gp, tp, t1, s0 and v0.
    riscv, "riscv", opsmith_riscv
}
