//! Instructions whose form is a type, so that its row of the table is a constant.

use super::inst::Isa;
use super::table::to_record;
use crate::buffer::sink::Sink;
use crate::error::Error;
use crate::features::requirement::RequirementId;
use crate::operand::register::{Physical, Register};

/// Row `N` of an assembler's table. A trait cannot have `const fn`s, so what has to fold is an associated constant.
pub trait Row<const N: u16>: Isa + Sized {
    /// [`Table::requirement`](super::table::Table::requirement) of this form.
    const REQUIREMENT: RequirementId;
    /// [`Isa::is_slow_form`] of this form.
    const IS_SLOW: bool = false;
    /// [`REQUIREMENT`](Self::REQUIREMENT), if a target has to meet it and a buffer has to record it.
    const TO_RECORD: Option<RequirementId> = to_record::<Self>(Self::REQUIREMENT);
    /// [`Isa::spec`] of this form.
    const SPEC: &'static Self::Spec;

    /// [`Isa::inst`], with this row as a constant.
    fn row_inst<R: Register>(body: Self::Body<R>) -> Self::Inst<R>;

    /// Encodes with this row as a constant. The caller looks after an open frame, and records the requirement.
    fn encode_row(body: &Self::Body<Physical>, sink: &mut impl Sink) -> Result<(), Error>;
}

/// The operand at `POSITION` of row `N`.
pub trait Slot<const N: u16, const POSITION: usize> {
    /// What tells a body where to put an operand.
    type Place;
    /// Where this operand goes.
    const PLACE: Self::Place;
}

/// Defines the struct behind every form of `$isa`, and the marker that selects its row.
///
/// `$fits<Slot, R>` is the trait of the values that a slot accepts. Its function `$place` puts one into a body at a
/// [`Slot::PLACE`]. Each list in parentheses gives `new` one more number of operands.
#[doc(hidden)]
#[macro_export]
macro_rules! form_type {
    (
        pub struct $form:ident;
        pub struct $id:ident;
        isa: $isa:ty, form_id: $form_id:ident, body: $body:ident, inst: $inst:ident, features: $features:ty,
        place: $fits:ident::$place:ident;
        $(($($position:literal $operand:ident: $slot:ident),*))*
    ) => {
        /// A form's row in the table. It cannot be named outside, so only the generator pairs slots with an encoding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id<const N: u16>;

        /// An instruction of one form, whose encoding is a constant wherever it is used.
        ///
        /// Use it by its name in the module `forms`. `R` is the type of its registers, `S` the `slots` of its
        /// operands, and `I` tells it from other forms with the same slots.
        pub struct $form<R, S, I>(pub(crate) $body<R>, ::core::marker::PhantomData<fn() -> (S, I)>);

        const _: () = {
            use ::core::fmt;
            use ::core::marker::PhantomData;
            use $crate::internal::{Isa, Row, Slot};
            use $crate::{Error, Operand, Physical, Register, Sink, TrapCode, VirtualRegister};

            $(impl<R: Register, $($slot,)* const N: u16> $form<R, ($($slot,)*), $id<N>> {
                /// The instruction with these operands, destination first.
                #[inline(always)]
                #[allow(clippy::new_without_default)]
                pub fn new($($operand: impl $fits<$slot, R>),*) -> Self {
                    #[allow(unused_mut)]
                    let mut body = <$isa>::blank(Self::ID);
                    $($operand.$place(&mut body, <$isa as Slot<N, $position>>::PLACE);)*
                    Self(body, PhantomData)
                }
            })*

            impl<R: Register, S, const N: u16> $form<R, S, $id<N>> {
                /// This form as a value.
                pub const ID: $form_id = $form_id(N);

                /// Has the sink record `code` for this instruction, as one that may fault.
                #[inline(always)]
                #[must_use]
                pub fn trap(mut self, code: TrapCode) -> Self {
                    <$isa>::set_trap(&mut self.0, code);
                    self
                }

                /// Whether `target` can run it.
                #[inline]
                pub fn is_available(&self, target: &$features) -> bool {
                    <$isa>::is_available(&self.0, target)
                }

                /// As [`Inst::check_available`](crate::Inst::check_available).
                pub fn check_available(&self, target: &$features) -> Result<(), Error> {
                    <$isa>::check_available(&self.0, target)
                }

                /// As [`Inst::visit`](crate::Inst::visit).
                pub fn visit(&self, visitor: impl FnMut(Operand<R>)) {
                    <$isa>::visit(&self.0, visitor);
                }
            }

            impl<R, S, const N: u16> $form<R, S, $id<N>> {
                /// It without its type, and unlike an `Inst` without a use for the tables.
                #[inline(always)]
                #[allow(dead_code, reason = "not every assembler has sequences")]
                pub(crate) fn erased(self) -> (&'static <$isa as Isa>::Spec, $body<R>) {
                    (<$isa as Row<N>>::SPEC, self.0)
                }
            }

            impl<V: VirtualRegister, S, const N: u16> $form<V, S, $id<N>> {
                /// As [`Inst::with_fixed`](crate::Inst::with_fixed).
                pub fn with_fixed(self, values: &[V]) -> Result<Self, Error> {
                    <$isa>::with_fixed(self.0, values).map(|body| Self(body, PhantomData))
                }
            }

            impl<S, const N: u16> $form<Physical, S, $id<N>> {
                /// Appends the instruction to `sink`. After an error the sink is as it was.
                #[inline(always)]
                pub fn encode(&self, sink: &mut impl Sink) -> Result<(), Error> {
                    if let Some(buffer) = sink.in_frame() {
                        return <$isa>::encode_in_frame(<$isa as Row<N>>::SPEC, { self.0 }, buffer);
                    }
                    <$isa as Row<N>>::encode_row(&self.0, sink)?;
                    sink.note_requirement(<$isa>::ARCHITECTURE, <$isa as Row<N>>::REQUIREMENT);
                    Ok(())
                }
            }

            impl<R: Register, S, const N: u16> From<$form<R, S, $id<N>>> for $inst<R> {
                #[inline(always)]
                fn from(form: $form<R, S, $id<N>>) -> Self {
                    <$isa as Row<N>>::row_inst(form.0)
                }
            }

            /// Gives the instruction back if it is of another form.
            impl<R: Register, S, const N: u16> TryFrom<$inst<R>> for $form<R, S, $id<N>> {
                type Error = $inst<R>;

                #[inline]
                fn try_from(inst: $inst<R>) -> Result<Self, $inst<R>> {
                    let body = <$isa>::body(&inst);
                    if <$isa>::form(body) == Self::ID { Ok(Self(*body, PhantomData)) } else { Err(inst) }
                }
            }

            // Derived impls would ask the same of the marker types.
            impl<R: Copy, S, I> Clone for $form<R, S, I> {
                #[inline(always)]
                fn clone(&self) -> Self {
                    *self
                }
            }

            impl<R: Copy, S, I> Copy for $form<R, S, I> {}

            impl<R: PartialEq, S, I> PartialEq for $form<R, S, I> {
                fn eq(&self, other: &Self) -> bool {
                    self.0 == other.0
                }
            }

            impl<R: Eq, S, I> Eq for $form<R, S, I> {}

            /// As [`Inst`](crate::Inst) prints.
            impl<R: Register, S, I> fmt::Display for $form<R, S, I> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Display::fmt(&self.0, f)
                }
            }

            impl<R: Register, S, I> fmt::Debug for $form<R, S, I> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Debug::fmt(&self.0, f)
                }
            }
        };
    };
}
