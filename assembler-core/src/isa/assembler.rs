//! What the type `Assembler` has on every instruction set.
//!
//! An instruction takes the fast path if it only has to be encoded. The slow path also checks the target, writes the
//! listing and shows the instruction to an open frame.

use core::fmt::Display;

use super::inst::Isa;
use super::table::Table;
use crate::buffer::observer::Observer;
use crate::features::FeatureSet;
use crate::features::requirement::{RequirementFlags, RequirementId};
use crate::operand::register::Physical;

/// Tells with one load whether a target meets a requirement.
#[derive(Debug)]
pub struct MetRequirements(RequirementFlags);

impl MetRequirements {
    /// For an assembler without a target.
    pub const ALL: Self = Self([true; _]);

    /// Those of the table that `target` meets.
    pub fn by<T: Table>(target: &FeatureSet<T::Feature>) -> Self {
        Self(core::array::from_fn(|index| T::REQUIREMENTS.get(index).is_some_and(|it| it.is_met_by(target))))
    }

    /// Whether it is met. `None` stands for one that every processor meets.
    #[inline(always)]
    pub fn contain(&self, id: Option<RequirementId>) -> bool {
        match id {
            Some(id) => self.0[id.0 as usize],
            None => true,
        }
    }
}

/// The observer of the instructions of `I`.
pub const fn observer<I: Isa>() -> Observer {
    Observer {
        print: |body, f| body.downcast_ref::<I::Body<Physical>>().map_or(Ok(()), |body| Display::fmt(body, f)),
        summarize: |body| Some(I::summarize(&I::inst(*body.downcast_ref()?))),
    }
}

/// Defines the trait `$instruction`, and the common methods of `$assembler`. The attributes document `emit`.
///
/// The assembler implements `Default`, and has an [`OwnedBuffer`](crate::internal::OwnedBuffer) and [`MetRequirements`] in the fields that
/// are named here. `$emit_slow` appends any body, given its [`Isa::Spec`].
#[doc(hidden)]
#[macro_export]
macro_rules! assembler_methods {
    (
        pub trait $instruction:ident;
        $(#[$emit:meta])*
        impl $assembler:ident { buffer: self.$buffer:ident, met: self.$met:ident }
        isa: $isa:ty, inst: $inst:ident, form: $form:ident, id: $id:ident, emit_slow: $emit_slow:path
    ) => {
        /// A form or an [`Inst`](crate::Inst), with machine registers.
        pub trait $instruction: Copy + Into<$inst> {
            #[doc(hidden)]
            fn emit_into(self, assembler: &mut $assembler) -> Result<(), $crate::Error>;
        }

        const _: () = {
            use ::core::ops::{Deref, DerefMut};
            use $crate::internal::watch::Watch;
            use $crate::internal::{Gate, Isa, Observer, Row};
            use $crate::{Buffer, Code, Error, Physical};

            static OBSERVER: Observer = $crate::internal::observer::<$isa>();

            impl $instruction for $inst {
                #[inline]
                fn emit_into(self, assembler: &mut $assembler) -> Result<(), Error> {
                    #[inline(never)]
                    fn slow_path(assembler: &mut $assembler, inst: &$inst) -> Result<(), Error> {
                        let body = <$isa>::body(inst);
                        $emit_slow(assembler, &<$isa>::spec(<$isa>::form(body)), *body)
                    }

                    let body = <$isa>::body(&self);
                    let form = <$isa>::form(body);
                    let requirement = <$isa as $crate::internal::Table>::requirement(form);
                    let is_slow = <$isa>::is_slow_form(form) || <$isa>::has_slow_operands(body);
                    if is_slow || !assembler.$buffer.is_open(Gate::Uncompressed) || !assembler.$met.contain(Some(requirement)) {
                        return slow_path(assembler, &self);
                    }
                    <$isa>::append(&self, &mut assembler.$buffer)
                }
            }

            impl<S, const N: u16> $instruction for $form<Physical, S, $id<N>> {
                #[inline(always)]
                fn emit_into(self, assembler: &mut $assembler) -> Result<(), Error> {
                    let requirement = <$isa as Row<N>>::TO_RECORD;
                    let is_slow = <$isa as Row<N>>::IS_SLOW || <$isa>::has_slow_operands(&self.0);
                    if is_slow || !assembler.$buffer.is_open(Gate::Uncompressed) || !assembler.$met.contain(requirement) {
                        ::core::hint::cold_path();
                        return $emit_slow(assembler, <$isa as Row<N>>::SPEC, { self.0 });
                    }
                    <$isa as Row<N>>::encode_row(&self.0, &mut *assembler.$buffer)?;
                    if let Some(id) = requirement {
                        assembler.$buffer.require(id);
                    }
                    Ok(())
                }
            }

            impl $assembler {
                /// An empty assembler without a [`target`](Self::target), which takes every extension.
                pub fn new() -> Self {
                    Self::default()
                }

                /// As [`new`](Self::new), and keeps each instruction's text for
                /// [`Code::listing`](crate::Code::listing). In a debug build, its errors name the file and the line of the call.
                pub fn with_listing() -> Self {
                    let mut assembler = Self::default();
                    assembler.$buffer.start_listing(&OBSERVER);
                    assembler
                }

                $(#[$emit])*
                #[inline(always)]
                #[track_caller]
                pub fn emit(&mut self, instruction: impl $instruction) -> Result<(), Error> {
                    let result = $crate::located!(self.$buffer, instruction.emit_into(self));
                    if cfg!(debug_assertions) { result.map_err(Error::of_form) } else { result }
                }

                /// Places the constants, sizes the branches and fills in the labels.
                pub fn finish(mut self) -> Result<Code, Error> {
                    self.$buffer.finish_last()
                }

                /// Starts or stops showing each instruction to a frame, and returns the watch so far.
                #[doc(hidden)]
                pub fn set_watch(&mut self, watch: Option<Watch>) -> Option<Watch> {
                    self.$buffer.replace_watch(watch, &OBSERVER)
                }
            }

            impl Deref for $assembler {
                type Target = Buffer;

                #[inline]
                fn deref(&self) -> &Buffer {
                    &self.$buffer
                }
            }

            impl DerefMut for $assembler {
                #[inline]
                fn deref_mut(&mut self) -> &mut Buffer {
                    &mut self.$buffer
                }
            }
        };
    };
}

/// `$result`, whose error names the line of the caller if `$buffer` has a listing.
#[doc(hidden)]
#[macro_export]
macro_rules! located {
    ($buffer:expr, $result:expr) => {
        match $result {
            Ok(()) => Ok(()),
            Err(error) => {
                ::core::hint::cold_path();
                Err($buffer.locate(error))
            }
        }
    };
}
