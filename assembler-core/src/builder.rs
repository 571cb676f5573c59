//! What the mnemonic builders share. It is no part of the public API.
//!
//! The classes of a call's operands make its *shape*, which the compiler looks up among the impls of the mnemonic's
//! family. The shape has a list of *choices*, the preferred form first, and the first that holds the values is taken.

/// A form that a call can mean.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// Its row in the assembler's table.
    pub form: u16,
    /// How the call's operands become the form's. Each assembler gives it its own meaning.
    pub recipe: u16,
}

/// The choices of one shape that admit a call's details, such as a mask or the size of its memory.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    /// From the lowest bits: the form, the recipe, and a bit for each detail that is admitted.
    packed: &'static [u64],
    details: u32,
}

impl Choices {
    /// Those of `all` from `starts[shape]` to the next start.
    pub const fn new(all: &'static [u64], starts: &[u16], shape: usize, details: u32) -> Self {
        Self { packed: all.split_at(starts[shape + 1] as usize).0.split_at(starts[shape] as usize).1, details }
    }

    /// Takes the next one.
    #[inline]
    pub const fn pop(&mut self) -> Option<Choice> {
        while let [first, rest @ ..] = self.packed {
            self.packed = rest;
            if (*first >> 32) as u32 & self.details == self.details {
                return Some(Choice { form: *first as u16, recipe: (*first >> 16) as u16 });
            }
        }
        None
    }
}

impl Iterator for Choices {
    type Item = Choice;

    #[inline]
    fn next(&mut self) -> Option<Choice> {
        self.pop()
    }
}

/// The error of a call whose details each suit some form, and no form together.
#[cold]
pub fn no_choice() -> crate::Error {
    crate::Error::invalid("no form of this instruction takes these operands together")
}

/// Defines the traits of an assembler's builder, and includes its generated methods. It is a macro so that each
/// assembler can implement the traits for integers and labels.
///
/// The calling module has in scope the classes of operands, and:
/// - `Given`, with `NONE` and `integer(&mut self, i128)`, to which the operands add their values;
/// - `Plan`, with `const fn new(Choices)`, which holds all that the likely choices need from the tables;
/// - `Assembler`, with `build_planned(&Plan, &Given) -> Option<Result>` and `build_any(Choices, &Given) -> Result`.
#[doc(hidden)]
#[macro_export]
macro_rules! builder {
    ($(($($value:ident: $operand:ident in $set:ident),*))*) => {
        /// A value that can be an operand of a mnemonic.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` is not an operand",
            label = "not an operand",
            note = "the module `builder` lists the operands; a guard or a reference needs a `*` before it"
        )]
        pub trait IntoOperand: Copy {
            /// What the documentation of a mnemonic calls it.
            type Class;
            #[doc(hidden)]
            type Detail: generated::Detail;
            #[doc(hidden)]
            fn give(self, given: &mut Given);
        }

        /// The class of integers, of any type. A literal beyond the range of `i32` needs a suffix, as in `1_u64 << 40`.
        #[derive(Debug)]
        pub enum Imm {}

        $crate::builder!(@integers i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

        pub use generated::details;

        #[allow(non_camel_case_types, reason = "a family is named after a mnemonic")]
        mod generated {
            use $crate::builder::Choices;

            use super::*;

            pub trait Detail {
                const BIT: u32;
            }

            #[diagnostic::on_unimplemented(
                message = "this instruction has no form for the operands `{Classes}`",
                label = "wrong operands",
                note = "the method's documentation lists the operands that it takes"
            )]
            pub trait Takes<Classes> {
                type Shape;
            }

            #[diagnostic::on_unimplemented(
                message = "an operand is `{Given}`, where this instruction takes one of `{Self}`",
                label = "wrong size or decoration",
                note = "the module `builder::details` explains these names"
            )]
            pub trait Allows<Given> {}

            /// The shape at index `N` of its family, with the set of details that each operand can have.
            pub struct Shape<const N: u8, Sets>(Sets);

            pub trait Admits<Details> {
                const INDEX: u8;
            }

            /// `Then<T>` is `T`, once the compiler knows `Self`. Without that wait, it would guess the operands that
            /// it has not seen yet from the one impl that is left, and complain of its own guess.
            pub trait Known {
                type Then<T>;
            }

            impl<Class> Known for Class {
                type Then<T> = T;
            }

            pub trait Member<Family> {
                const INDEX: u8;
            }

            impl<Family, Classes, Details> Member<Family> for (Classes, Details)
            where
                Family: Takes<Classes, Shape: Admits<Details>>,
            {
                const INDEX: u8 = <Family::Shape as Admits<Details>>::INDEX;
            }

            pub trait Operands<Family> {
                /// `FIRST` is where the mnemonic's shapes begin in `STARTS`.
                fn append<const FIRST: u16>(self, assembler: &mut Assembler) -> Result<(), $crate::Error>;
            }

            $(impl<const N: u8, $($operand, $set: Allows<$operand>),*> Admits<($($operand,)*)>
                for Shape<N, ($($set,)*)>
            {
                const INDEX: u8 = N;
            }

            impl<Family, $($operand: IntoOperand),*> Operands<Family> for ($($operand,)*)
            where
                $crate::builder!(@known [$($operand)*] (($($operand::Class,)*), ($($operand::Detail,)*))):
                    Member<Family>,
            {
                #[cfg_attr(debug_assertions, inline)]
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn append<const FIRST: u16>(self, assembler: &mut Assembler) -> Result<(), $crate::Error> {
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn given($($value: impl IntoOperand),*) -> Given {
                        #[allow(unused_mut)]
                        let mut given = Given::NONE;
                        $($value.give(&mut given);)*
                        given
                    }

                    /// The operands come one by one, so that they come in registers and the call site stays small.
                    #[cold]
                    #[inline(never)]
                    #[allow(clippy::too_many_arguments)]
                    fn any(
                        assembler: &mut Assembler,
                        choices: &Choices,
                        $($value: impl IntoOperand),*
                    ) -> Result<(), $crate::Error> {
                        assembler.build_any(*choices, &given($($value),*))
                    }

                    let (plan, choices) = &const {
                        let index = <(($($operand::Class,)*), ($($operand::Detail,)*)) as Member<Family>>::INDEX;
                        let details = 0 $(| <$operand::Detail>::BIT)*;
                        let choices = Choices::new(&CHOICES, &STARTS, FIRST as usize + index as usize, details);
                        (Plan::new(choices), choices)
                    };
                    let ($($value,)*) = self;
                    match assembler.build_planned(plan, &given($($value),*)) {
                        Some(result) => result,
                        // Copies, or the planned path would keep a large operand in memory for this call.
                        None => any(assembler, choices, $(core::hint::black_box($value)),*),
                    }
                }
            })*

            include!(concat!(env!("OUT_DIR"), "/builder.rs"));
        }
    };
    (@known [] $type:ty) => { $type };
    (@known [$first:ident $($rest:ident)*] $type:ty) => {
        <$first::Class as Known>::Then<$crate::builder!(@known [$($rest)*] $type)>
    };
    (@integers $($type:ty)*) => {
        $crate::operands!($(for $type => Imm, details::Plain, |value, given| given.integer(value as i128);)*);
    };
}

/// Implements `IntoOperand`: `impl[generics] for type => class, detail, |value, given| action;`.
#[doc(hidden)]
#[macro_export]
macro_rules! operands {
    ($(
        $(impl[$($generics:tt)*])? for $type:ty => $class:ty, $detail:ty,
        |$value:pat_param, $given:pat_param| $action:expr;
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> IntoOperand for $type {
            type Class = $class;
            type Detail = $detail;

            #[inline(always)]
            fn give(self, $given: &mut Given) {
                let $value = self;
                $action
            }
        }
    )*};
}
