//! What the type `Assembler` has on every instruction set.
//!
//! An instruction takes the fast path if it only has to be encoded. The slow path also checks the target, writes the
//! listing and shows the instruction to an open frame.

use core::fmt::Display;

use super::inst::Isa;
use super::table::Table;
use crate::buffer::Buffer;
use crate::error::Error;
use crate::features::FeatureSet;
use crate::features::requirement::{RequirementFlags, RequirementId};
use crate::operand::register::Physical;

/// Tells with one load whether an instruction can take the fast path.
#[derive(Debug)]
pub struct FastPath {
    /// The requirements that the target meets.
    met: RequirementFlags,
    /// The same, but none while there is a listing or an open frame.
    admitted: RequirementFlags,
}

/// For an assembler without a target.
impl Default for FastPath {
    #[inline]
    fn default() -> Self {
        Self { met: [true; _], admitted: [true; _] }
    }
}

impl FastPath {
    /// Whether a form with this requirement can take the fast path.
    #[inline(always)]
    pub fn admits(&self, id: RequirementId) -> bool {
        self.admitted[usize::from(id.0)]
    }

    /// Whether the target meets this requirement.
    #[inline(always)]
    pub fn is_met(&self, id: RequirementId) -> bool {
        self.met[usize::from(id.0)]
    }

    /// Works out which requirements of the table `target` meets.
    pub fn set_target<T: Table>(&mut self, target: &FeatureSet<T::Feature>, buffer: &Buffer) {
        self.met = core::array::from_fn(|index| T::REQUIREMENTS.get(index).is_some_and(|it| it.is_met_by(target)));
        self.update(buffer);
    }

    /// Has to be called whenever `buffer` gets a listing, or opens or closes a frame.
    #[inline]
    pub fn update(&mut self, buffer: &Buffer) {
        self.admitted = if buffer.is_listing() || buffer.is_watched() { [false; _] } else { self.met };
    }
}

/// Has `append` add code that does what `inst` does. The listing shows `text` for it, and an open frame sees `inst`.
#[inline(always)]
pub fn append_as<I: Isa>(
    buffer: &mut Buffer,
    text: impl Display + Copy,
    inst: impl FnOnce() -> I::Inst<Physical>,
    mut append: impl FnMut(&mut Buffer) -> Result<(), Error>,
) -> Result<(), Error> {
    if buffer.is_watched() {
        // A copy of `text`, so that only this path puts it into memory.
        return append_in_frame::<I>(buffer, &{ text }, inst(), &mut append);
    }
    buffer.append_listed(text, append)
}

#[cold]
#[inline(never)]
fn append_in_frame<I: Isa>(
    buffer: &mut Buffer,
    text: &dyn Display,
    inst: I::Inst<Physical>,
    append: &mut dyn FnMut(&mut Buffer) -> Result<(), Error>,
) -> Result<(), Error> {
    buffer.append_watched(text, &I::summarize(&inst), &mut |buffer| buffer.append_listed(text, &mut *append))
}

/// Defines the trait `$instruction`, and the common methods of `$assembler`. The attributes document `emit`.
///
/// The assembler implements `Default`, and has a [`Buffer`] and a [`FastPath`] in the fields that are named here.
/// `$is_fast` says whether a form with a [`RequirementId`] can take the fast path now, and `$emit_slow` appends any
/// instruction.
#[doc(hidden)]
#[macro_export]
macro_rules! assembler_methods {
    (
        pub trait $instruction:ident;
        $(#[$emit:meta])*
        impl $assembler:ident { buffer: self.$buffer:ident, fast_path: self.$fast_path:ident }
        isa: $isa:ty, inst: $inst:ident, form: $form:ident, id: $id:ident,
        is_fast: $is_fast:path, emit_slow: $emit_slow:path
    ) => {
        /// A form or an [`Inst`](crate::Inst), with machine registers.
        pub trait $instruction: Copy + Into<$inst> {
            /// The fast path.
            #[doc(hidden)]
            fn append_to(&self, buffer: &mut $crate::Buffer) -> Result<(), $crate::Error>;

            /// The form's requirement, or `None` if the instruction needs the slow path on every target.
            #[doc(hidden)]
            fn fast_requirement(&self) -> Option<$crate::internal::RequirementId>;
        }

        const _: () = {
            use ::core::ops::{Deref, DerefMut};
            use $crate::internal::watch::Watch;
            use $crate::internal::{Isa, RequirementId, Row, Table};
            use $crate::{Buffer, Code, Error, Physical};

            impl $instruction for $inst {
                #[inline(always)]
                fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error> {
                    <$isa>::append(self, buffer)
                }

                #[inline]
                fn fast_requirement(&self) -> Option<RequirementId> {
                    let body = <$isa>::body(self);
                    let form = <$isa>::form(body);
                    let is_slow = <$isa>::is_slow_form(form) || <$isa>::has_slow_operands(body);
                    if is_slow { None } else { Some(<$isa>::requirement(form)) }
                }
            }

            impl<S, const N: u16> $instruction for $form<Physical, S, $id<N>> {
                #[inline(always)]
                fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error> {
                    <$isa as Row<N>>::encode_row(&self.0, buffer)?;
                    if <$isa as Row<N>>::NEEDS_FEATURE {
                        buffer.require(<$isa as Row<N>>::REQUIREMENT);
                    }
                    Ok(())
                }

                #[inline(always)]
                fn fast_requirement(&self) -> Option<RequirementId> {
                    let is_slow = <$isa as Row<N>>::IS_SLOW || <$isa>::has_slow_operands(&self.0);
                    if is_slow { None } else { Some(<$isa as Row<N>>::REQUIREMENT) }
                }
            }

            impl $assembler {
                /// An empty assembler without a [`target`](Self::target), which takes every extension.
                pub fn new() -> Self {
                    Self::default()
                }

                /// As [`new`](Self::new), and keeps each instruction's text for
                /// [`Code::listing`](crate::Code::listing).
                pub fn with_listing() -> Self {
                    let buffer = Buffer::for_architecture(<$isa>::ARCHITECTURE, true);
                    let mut assembler = Self { $buffer: buffer, ..Self::default() };
                    assembler.$fast_path.update(&assembler.$buffer);
                    assembler
                }

                $(#[$emit])*
                #[inline(always)]
                pub fn emit(&mut self, instruction: impl $instruction) -> Result<(), Error> {
                    if instruction.fast_requirement().is_some_and(|id| $is_fast(self, id)) {
                        return instruction.append_to(&mut self.$buffer);
                    }
                    $emit_slow(self, instruction.into())
                }

                /// Places the constants, sizes the branches and fills in the labels.
                pub fn finish(self) -> Result<Code, Error> {
                    self.$buffer.finish()
                }

                /// Starts or stops showing each instruction to a frame, and returns the watch so far.
                #[doc(hidden)]
                pub fn set_watch(&mut self, watch: Option<Watch>) -> Option<Watch> {
                    let earlier = self.$buffer.replace_watch(watch);
                    self.$fast_path.update(&self.$buffer);
                    earlier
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
