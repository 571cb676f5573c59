//! An AArch64 assembler with a type for every instruction form: base, NEON, SVE2 and SME2.
//!
//! ```
//! use opsmith_aarch64::{forms::*, registers::*, *};
//!
//! let mut a = Assembler::new();
//! let top = a.label();
//! a.bind(top)?;
//! a.emit(ldr_x_at_x_post_imm::new(X2, X0, 8))?;
//! a.emit(subs_x_x_imm::new(X1, X1, 1))?;
//! a.jump_if(Condition::NotEqual, top)?;
//! assert_eq!(a.finish()?.bytes(), [0xf840_8402_u32, 0xf100_0421, 0x54ff_ffc1].map(u32::to_le_bytes).as_flattened());
//! # Ok::<(), Error>(())
//! ```
//!
//! [`forms`] has the types, and [`Form`] what they all can do. [`Inst`] holds any of them. [`Assembler`] adds labels,
//! branches that reach, literals and constants; a compiler with a buffer of its own implements [`Sink`] instead.
//!
//! # What does not compile
//!
//! The zero register where 31 means the stack pointer:
//! ```compile_fail,E0277
//! # use opsmith_aarch64::{forms::*, registers::*, *};
//! let _ = add_x_x_imm::new(XZR, X6, 5);
//! ```
//! The stack pointer where it means zero:
//! ```compile_fail,E0277
//! # use opsmith_aarch64::{forms::*, registers::*, *};
//! let _ = orr_x_x_x::new(X0, SP, X1);
//! ```
//! A register of the wrong width:
//! ```compile_fail,E0277
//! # use opsmith_aarch64::{forms::*, registers::*, *};
//! let _ = add_x_x_x::new(X0, X1, W2);
//! ```

#![no_std]

extern crate alloc;

mod absolute;
#[cfg(feature = "arbitrary")]
mod arbitrary;
mod architecture;
mod assembler;
mod body;
mod branch;
#[cfg(feature = "builder")]
pub mod builder;
mod codec;
mod constant;
mod fixups;
mod form;
mod idioms;
mod immediates;
mod inst;
mod isa;
mod model;
mod movprfx;
mod names;
mod parameter;
mod print;
pub mod registers;
mod signature;
mod sites;
pub mod slots;
mod ssa;
mod system_register;
mod table;
mod template;
#[cfg(feature = "text")]
mod text;
mod veneers;
mod visit;

pub use assembler::{Assembler, Instruction};
#[cfg(feature = "generic")]
pub use builder::Mnemonics;
#[cfg(feature = "builder")]
pub use builder::{Emit, Indexed, ZA, ZT0, lo12, lsl, mem, msl, tile, vl};
pub use features::Feature;
pub use form::Form;
pub use immediates::{FloatImm, LogicalImm, ShiftedImm};
pub use inst::{Argument, Inst};
pub use names::{Barrier, Condition, Pattern, Prefetch, RangePrefetch, SvePrefetch};
#[cfg(feature = "text")]
pub use opsmith_core::text::TextError;
pub use opsmith_core::{
    BranchSite, Buffer, Code, CodeAddress, DataCell, DisplacementSite, Error, ErrorKind, ImmediateSite, Label,
    LateOffset, Operand, Physical, RegionSite, Sink, Symbol, Target, TrapCode, ValueLocation, VirtualRegister,
};
pub use parameter::{Parameter, ParameterKind};
pub use ssa::SsaInst;
pub use system_register::SystemRegister;
pub use table::FormId;
#[cfg(feature = "text")]
pub use text::Parser;
#[cfg(feature = "text")]
#[doc(hidden)]
pub use text::targets;

/// The registers and all that is in the crate's root, for one import. The typed forms stay in `forms`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{registers::*, *};
}

/// The features of a target.
pub type Features = opsmith_core::FeatureSet<Feature>;

mod features {
    include!(concat!(env!("OUT_DIR"), "/features.rs"));
}

/// The bits of [`FlagEffects`](opsmith_core::FlagEffects): the condition flags, as in the immediate of `ccmp`, and the
/// floating-point environment.
pub mod flags {
    include!(concat!(env!("OUT_DIR"), "/flags.rs"));
}

/// A type for every instruction form and alias. [`Form`] has their methods.
///
/// A name is the mnemonic, then a word for each part of the syntax. `new` takes each register and number once, in
/// the order of the syntax; a register list is given by its first member.
///
/// | word | syntax |
/// | --- | --- |
/// | `w`, `x`, `b`, `h`, `s`, `d`, `q` | a register of that view |
/// | `v4s`, `zd`, `pb`, `pnh` | a vector or predicate with that arrangement |
/// | `pm`, `pz` | `p0/m`, `p0/z` |
/// | `zbx4`, `zbx2s` | a list of four, and a strided list of two |
/// | `lane` | `[1]` |
/// | `at`, `pre`, `post` | the start of an address, and its write-back |
/// | `za_s`, `za_hs`, `zas` | `za0.s`, `za0h.s[w12, 0]`, `za.s[w8, 0]` |
/// | `imm`, `label`, `cond`, `pattern`, `op`, `sysreg` | an operand of that kind |
/// | `lsl`, `lsl2`, `sxtw` and others | that keyword; a shift without a number takes its amount |
#[allow(non_camel_case_types)]
pub mod forms {
    use crate::form::Id;
    use crate::registers::*;
    use crate::slots::*;
    use crate::*;

    include!(concat!(env!("OUT_DIR"), "/forms.rs"));
}
