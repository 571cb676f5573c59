//! The struct behind every form of every assembler.

/// Defines an assembler's `Form` and `Id`. It is a macro so that each assembler has the methods as its own.
///
/// The calling module has in scope `ARCHITECTURE`, `Features`, and:
/// - `FormId(u16)`, with `const fn place(self, position: usize)`;
/// - `Fits<Slot, R>`, with `place(self, &mut Body<R>, place)`;
/// - `Body<R>`, with `new(FormId)`, `visit`, `with_fixed`, `set_trap`, `encode_form::<N>` and `into_inst::<N>`,
///   which prints the instruction;
/// - `Inst<R>`, with `form`, `body`, `is_available` and `check_available`.
#[doc(hidden)]
#[macro_export]
macro_rules! form_type {
    ($(($($position:literal $operand:ident: $slot:ident),*))*) => {
        /// A form's row in the table. It cannot be named outside, so only the generator pairs slots with an encoding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Id<const N: u16>;

        /// An instruction of one form, whose encoding is a constant wherever it is used.
        ///
        /// Use it by its name in the module `forms`. `R` is the type of its registers, `S` the `slots` of its
        /// operands, and `I` tells it from other forms with the same slots.
        pub struct Form<R, S, I>(Body<R>, core::marker::PhantomData<fn() -> (S, I)>);

        $(impl<R: $crate::Register, $($slot,)* const N: u16> Form<R, ($($slot,)*), Id<N>> {
            /// The instruction with these operands, destination first.
            #[inline(always)]
            #[allow(clippy::new_without_default)]
            pub fn new($($operand: impl Fits<$slot, R>),*) -> Self {
                #[allow(unused_mut)]
                let mut body = Body::new(Self::ID);
                $($operand.place(&mut body, const { Self::ID.place($position) });)*
                Self(body, core::marker::PhantomData)
            }
        })*

        impl<R: $crate::Register, S, const N: u16> Form<R, S, Id<N>> {
            /// This form as a value.
            pub const ID: FormId = FormId(N);

            /// Has the sink record `code` for this instruction, as one that may fault.
            #[inline(always)]
            #[must_use]
            pub fn trap(mut self, code: $crate::TrapCode) -> Self {
                self.0.set_trap(code);
                self
            }

            /// Whether `target` can run it.
            #[inline]
            pub fn is_available(&self, target: &Features) -> bool {
                Inst::from(*self).is_available(target)
            }

            /// As [`Inst::check_available`].
            pub fn check_available(&self, target: &Features) -> Result<(), $crate::Error> {
                Inst::from(*self).check_available(target)
            }

            /// As [`Inst::visit`].
            pub fn visit(&self, visitor: impl FnMut($crate::Operand<R>)) {
                self.0.visit(visitor);
            }
        }

        impl<V: $crate::VirtualRegister, S, const N: u16> Form<V, S, Id<N>> {
            /// As [`Inst::with_fixed`].
            pub fn with_fixed(self, values: &[V]) -> Result<Self, $crate::Error> {
                self.0.with_fixed(values).map(|body| Self(body, core::marker::PhantomData))
            }
        }

        impl<S, const N: u16> Form<$crate::Physical, S, Id<N>> {
            /// Appends the instruction to `sink`. After an error the sink is as it was.
            #[inline(always)]
            pub fn encode(&self, sink: &mut impl $crate::Sink) -> Result<(), $crate::Error> {
                if let Some(buffer) = sink.in_frame() {
                    return self.0.into_inst::<N>().encode_in_frame(buffer);
                }
                self.encode_unnoted(sink)?;
                sink.note_requirement(&ARCHITECTURE, const { FormId(N).requirement() });
                Ok(())
            }

            #[inline(always)]
            pub(crate) fn encode_unnoted(&self, sink: &mut impl $crate::Sink) -> Result<(), $crate::Error> {
                self.0.encode_form::<N>(sink)
            }
        }

        impl<R: $crate::Register, S, const N: u16> From<Form<R, S, Id<N>>> for Inst<R> {
            #[inline(always)]
            fn from(form: Form<R, S, Id<N>>) -> Self {
                form.0.into_inst::<N>()
            }
        }

        /// Gives the instruction back if it is of another form.
        impl<R: $crate::Register, S, const N: u16> TryFrom<Inst<R>> for Form<R, S, Id<N>> {
            type Error = Inst<R>;

            #[inline]
            fn try_from(inst: Inst<R>) -> Result<Self, Inst<R>> {
                if inst.form() == Self::ID { Ok(Self(*inst.body(), core::marker::PhantomData)) } else { Err(inst) }
            }
        }

        // Derived impls would ask the same of the marker types.
        impl<R: Copy, S, I> Clone for Form<R, S, I> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<R: Copy, S, I> Copy for Form<R, S, I> {}

        impl<R: PartialEq, S, I> PartialEq for Form<R, S, I> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<R: Eq, S, I> Eq for Form<R, S, I> {}

        /// As [`Inst`] prints.
        impl<R: $crate::Register, S, I> core::fmt::Display for Form<R, S, I> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(&self.0, f)
            }
        }

        impl<R: $crate::Register, S, I> core::fmt::Debug for Form<R, S, I> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
}
