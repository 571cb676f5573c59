//! Instructions whose form is known only at run time.

use core::fmt::{Debug, Display};

use super::table::Table;
use crate::architecture::Architecture;
use crate::buffer::Buffer;
use crate::buffer::watch::Summary;
use crate::error::Error;
use crate::features::FeatureSet;
use crate::features::requirement::Requirement;
use crate::operand::register::{Physical, Register, VirtualRegister};
use crate::operand::{Operand, RegisterUse, TrapCode};

/// An instruction set's instructions. `R` is the type of their registers.
pub trait Isa: Table + 'static {
    /// All that is needed to check and encode one form. It refers to no table, so a constant one links none.
    type Spec: 'static;
    /// A form's id and its operands. A typed form holds nothing else.
    type Body<R: Register>: Copy + Display + Debug;
    /// A body, tagged with the path that encodes it.
    type Inst<R: Register>: Copy;
    /// One operand as a value.
    type Argument<R: Register>;

    /// What a buffer has to know of the instruction set.
    const ARCHITECTURE: &'static Architecture;

    /// Copies the form's row out of the tables.
    fn spec(form: Self::FormId) -> Self::Spec;

    /// A body whose operands are still to be set.
    fn blank<R: Register>(form: Self::FormId) -> Self::Body<R>;

    /// Chooses the path that encodes `body`.
    fn inst<R: Register>(body: Self::Body<R>) -> Self::Inst<R>;

    /// The inverse of [`inst`](Self::inst).
    fn body<R: Register>(inst: &Self::Inst<R>) -> &Self::Body<R>;

    /// The form of `body`.
    fn form<R: Register>(body: &Self::Body<R>) -> Self::FormId;

    /// Marks the instruction as one that may fault.
    fn set_trap<R: Register>(body: &mut Self::Body<R>, code: TrapCode);

    /// The operands that the user chose.
    fn arguments<R: Register>(body: &Self::Body<R>) -> impl Iterator<Item = Self::Argument<R>>;

    /// Refuses the operands that the encoder would refuse.
    fn check<R: Register>(body: &Self::Body<R>) -> Result<(), Error>;

    /// Reports all that the instruction uses and changes.
    fn visit<R: Register>(body: &Self::Body<R>, visitor: impl FnMut(Operand<R>));

    /// The same instruction with the registers that `map` gives.
    fn map_registers<R: Register, T: Register>(
        body: &Self::Body<R>,
        map: impl FnMut(R, RegisterUse) -> T,
    ) -> Result<Self::Body<T>, Error>;

    /// The same instruction with `values` in the operands that the opcode fixes.
    fn with_fixed<V: VirtualRegister>(body: Self::Body<V>, values: &[V]) -> Result<Self::Body<V>, Error>;

    /// Encodes into a buffer.
    fn append(inst: &Self::Inst<Physical>, buffer: &mut Buffer) -> Result<(), Error>;

    /// What an open frame has to know of the instruction.
    fn summarize(inst: &Self::Inst<Physical>) -> Summary;

    /// Encodes into a buffer whose frame is open. A provided method would be generic, and so would compile the encoder
    /// again in each user's crate.
    fn encode_in_frame(spec: &Self::Spec, body: Self::Body<Physical>, buffer: &mut Buffer) -> Result<(), Error>;

    /// What these operands need beyond their form.
    #[inline]
    fn operand_features<R: Register>(_body: &Self::Body<R>) -> Option<Requirement<Self::Feature>> {
        None
    }

    /// Whether an assembler has more to do for this form than to encode it.
    #[inline(always)]
    fn is_slow_form(_form: Self::FormId) -> bool {
        false
    }

    /// Whether an assembler has more to do for these operands than to encode them.
    #[inline(always)]
    fn has_slow_operands(_body: &Self::Body<Physical>) -> bool {
        false
    }

    /// Whether `target` can run the instruction.
    fn is_available<R: Register>(body: &Self::Body<R>, target: &FeatureSet<Self::Feature>) -> bool {
        Self::features(Self::form(body)).is_met_by(target)
            && Self::operand_features(body).is_none_or(|more| more.is_met_by(target))
    }

    /// Refuses a `target` that cannot run the instruction, and names what it lacks.
    fn check_available<R: Register>(body: &Self::Body<R>, target: &FeatureSet<Self::Feature>) -> Result<(), Error> {
        let form = Self::form(body);
        let check_operands = |()| Self::operand_features(body).map_or(Ok(()), |more| more.check(target));
        Self::features(form).check(target).and_then(check_operands).map_err(|error| error.in_form(Self::name(form)))
    }
}

/// Gives `$inst<R>`, the [`Isa::Inst`] of `$isa`, the methods that are the same on every instruction set. The
/// attributes document `Display`.
#[doc(hidden)]
#[macro_export]
macro_rules! inst_methods {
    ($(#[$display:meta])* isa: $isa:ty, inst: $inst:ident, argument: $argument:ident, features: $features:ty) => {
        const _: () = {
            use ::core::fmt;
            use $crate::internal::Isa;
            use $crate::{Error, Register, RegisterUse, VirtualRegister};

            impl<R: Register> $inst<R> {
                /// Whether `target` can run it, with these operands.
                pub fn is_available(&self, target: &$features) -> bool {
                    <$isa>::is_available(<$isa>::body(self), target)
                }

                /// Refuses a `target` that cannot run it, and names what that lacks.
                pub fn check_available(&self, target: &$features) -> Result<(), Error> {
                    <$isa>::check_available(<$isa>::body(self), target)
                }

                /// Refuses the operands that [`encode`](Self::encode) would, such as a number outside its range. Only a
                /// typed form can bring these in.
                pub fn check(&self) -> Result<(), Error> {
                    <$isa>::check(<$isa>::body(self))
                }

                /// The operands that were chosen, in the order of [`FormId::parameters`](crate::FormId::parameters).
                pub fn arguments(&self) -> impl Iterator<Item = $argument<R>> {
                    <$isa>::arguments(<$isa>::body(self))
                }

                /// The same instruction with other registers, which `map` is asked for in the order of
                /// [`visit`](Self::visit). A machine register that breaks its operand's constraint is refused.
                pub fn map_registers<T: Register>(
                    &self,
                    map: impl FnMut(R, RegisterUse) -> T,
                ) -> Result<$inst<T>, Error> {
                    <$isa>::map_registers(<$isa>::body(self), map).map(<$isa>::inst)
                }
            }

            impl<V: VirtualRegister> $inst<V> {
                /// Gives virtual registers to the operands that the opcode fixes, in the order of
                /// [`visit`](Self::visit). Until then they hold their pinned machine registers.
                pub fn with_fixed(self, values: &[V]) -> Result<Self, Error> {
                    <$isa>::with_fixed(*<$isa>::body(&self), values).map(<$isa>::inst)
                }
            }

            $(#[$display])*
            impl<R: Register> fmt::Display for $inst<R> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Display::fmt(<$isa>::body(self), f)
                }
            }

            /// The form's name and the text.
            impl<R: Register> fmt::Debug for $inst<R> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Debug::fmt(<$isa>::body(self), f)
                }
            }
        };
    };
}
