//! What gives the builders an assembler's mnemonic methods, and makes a guard one of their operands.

/// A receiver with the provided `emit_call` of `Emit`. That one does not know its caller, so a builder with virtual
/// registers has its own, which goes through this and then notes the line.
pub(super) struct Untraced<'a, T>(pub &'a mut T);

/// Implements `Emit` for the builders, and `IntoOperand` for guards. The list has the most operands of a call.
macro_rules! mnemonics {
    ($isa:ident, $assembler:ident, [$($operand:ident)*]) => {
        const _: () = {
            use opsmith_core::Physical;
            use opsmith_core::internal::builder::Call;
            use $assembler::builder::{IntoOperand, OperandList};
            use $assembler::{Emit, Features, Inst};
            use $crate::error::Error;
            use $crate::function::FunctionBuilder;
            use $crate::machine_builder::MachineBuilder;
            use $crate::manager::{Owned, Scoped};
            use $crate::register::Virtual;
            use $crate::target::mnemonics::Untraced;

            impl<T: Emit> Emit for Untraced<'_, T> {
                type Register = T::Register;
                type Error = T::Error;

                fn target_features(&self) -> Option<&Features> {
                    self.0.target_features()
                }

                fn emit_inst(&mut self, inst: Inst<T::Register>) -> Result<(), T::Error> {
                    self.0.emit_inst(inst)
                }
            }

            impl Emit for FunctionBuilder<'_, $isa> {
                type Register = Virtual;
                type Error = Error;

                #[inline]
                fn target_features(&self) -> Option<&Features> {
                    Some(self.features())
                }

                #[inline]
                #[track_caller]
                fn emit_inst(&mut self, inst: Inst<Virtual>) -> Result<(), Error> {
                    self.traced(|f| f.emit_chosen(inst))
                }

                #[track_caller]
                fn emit_call<C: Call>(&mut self, $($operand: impl IntoOperand<Virtual>),*) -> Result<(), Error> {
                    let mark = self.mark();
                    let result = Untraced(self).emit_call::<C>($($operand),*);
                    self.trace(mark, result)
                }
            }

            impl Emit for MachineBuilder<'_, $isa> {
                type Register = Physical;
                type Error = Error;

                #[inline]
                fn target_features(&self) -> Option<&Features> {
                    self.a.target_features()
                }

                #[inline]
                #[track_caller]
                fn emit_inst(&mut self, inst: Inst) -> Result<(), Error> {
                    Ok(self.a.emit_inst(inst)?)
                }

                #[inline]
                #[track_caller]
                fn emit_call<C: Call>(&mut self, $($operand: impl IntoOperand),*) -> Result<(), Error> {
                    Ok(self.a.emit_call::<C>($($operand),*)?)
                }
            }

            #[diagnostic::do_not_recommend]
            impl<T: Owned + IntoOperand> IntoOperand for &Scoped<'_, T> {
                type Class = T::Class;
                type Detail = T::Detail;

                #[inline(always)]
                fn add_to(self, list: &mut OperandList<Physical>) {
                    (**self).add_to(list);
                }

                #[inline(always)]
                fn compact(self) -> impl IntoOperand {
                    (**self).compact()
                }
            }
        };
    };
}
pub(super) use mnemonics;
