//! What the mnemonic builders share.
//!
//! Each operand of a call has a *class*, such as a 64-bit register, and a *detail*, such as a mask. The classes
//! together are the call's *shape*. Mnemonics that take the same shapes are a *family*, which has an impl of [`Takes`]
//! for each shape, so the compiler finds a call's shape or refuses the call. A generated table then lists the
//! [`Choices`] of that mnemonic and shape, the preferred form first. The first choice that holds the values is taken.

use crate::error::Error;

/// A form that a call can mean.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// Its row in the assembler's table.
    pub form: u16,
    /// How the call's operands become the form's. Each assembler gives it its own meaning.
    pub mapping: u16,
}

/// The choices of one shape that admit a call's details, such as a mask or the size of its memory.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    /// Each has the form in bits 0 to 15, the mapping in bits 16 to 31, and above them the [`Detail::BIT`] of each
    /// detail that it admits.
    packed: &'static [u64],
    /// The details that the call has.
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
                return Some(Choice { form: *first as u16, mapping: (*first >> 16) as u16 });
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
pub fn no_choice() -> Error {
    Error::invalid("no form of this instruction takes these operands together")
}

/// The values of a call's operands. Each operand adds itself in turn.
pub trait Arguments {
    /// Before the first operand.
    const EMPTY: Self;

    /// Adds an integer.
    fn integer(&mut self, value: i128);
}

/// What an operand can be besides its class.
pub trait Detail {
    /// Its bit in a set of details.
    const BIT: u32;
}

/// A family that has a shape for the tuple `Classes`.
#[diagnostic::on_unimplemented(
    message = "this instruction has no form for the operands `{Classes}`",
    label = "wrong operands",
    note = "the method's documentation lists the operands that it takes"
)]
pub trait Takes<Classes> {
    /// A [`Shape`].
    type Shape;
}

/// A tuple of details that includes `Given`.
#[diagnostic::on_unimplemented(
    message = "an operand is `{Given}`, where this instruction takes one of `{Self}`",
    label = "wrong size or decoration",
    note = "the module `builder::details` explains these names"
)]
pub trait Allows<Given> {}

/// The shape at index `N` of its family. `Sets` has, for each operand, the tuple of details that it can have.
pub struct Shape<const N: u8, Sets>(Sets);

/// A [`Shape`] that allows each of the tuple `Details` in its position.
pub trait Admits<Details> {
    /// The shape's index in its family.
    const INDEX: u8;
}

macro_rules! admits {
    ($(($($detail:ident in $set:ident),*))*) => {$(
        impl<const N: u8, $($detail, $set: Allows<$detail>),*> Admits<($($detail,)*)> for Shape<N, ($($set,)*)> {
            const INDEX: u8 = N;
        }
    )*};
}

admits! {
    ()
    (A in SA)
    (A in SA, B in SB)
    (A in SA, B in SB, C in SC)
    (A in SA, B in SB, C in SC, D in SD)
    (A in SA, B in SB, C in SC, D in SD, E in SE)
    (A in SA, B in SB, C in SC, D in SD, E in SE, F in SF)
}

/// The classes and the details of a call that `Family` accepts.
pub trait Member<Family> {
    /// The index of the call's shape in the family.
    const INDEX: u8;
}

impl<Family, Classes, Details> Member<Family> for (Classes, Details)
where
    Family: Takes<Classes, Shape: Admits<Details>>,
{
    const INDEX: u8 = <Family::Shape as Admits<Details>>::INDEX;
}

/// Delays a bound until the compiler has inferred `Self`.
///
/// Without the delay, a family with only one matching impl left would dictate the types of the later operands. The
/// compiler would then report a mismatch with those types, and not the message of [`Takes`].
pub trait Known {
    /// `T` itself.
    type Then<T>;
}

impl<Class> Known for Class {
    type Then<T> = T;
}

/// Defines an assembler's trait of operands, and implements it for the integers.
///
/// `$list` implements [`Arguments`], and `$plain` is the [`Detail`] of an operand that has no other.
#[doc(hidden)]
#[macro_export]
macro_rules! operand_trait {
    (pub trait $operand:ident; pub enum $integer:ident; list: $list:ty, plain: $plain:ty) => {
        /// A value that can be an operand of a mnemonic.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` is not an operand",
            label = "not an operand",
            note = "the module `builder` lists the operands; a guard or a reference needs a `*` before it"
        )]
        pub trait $operand: Copy {
            /// What the documentation of a mnemonic calls it.
            type Class;
            #[doc(hidden)]
            type Detail: $crate::internal::builder::Detail;
            #[doc(hidden)]
            fn add_to(self, list: &mut $list);
        }

        /// The class of integers, of any type. A literal beyond the range of `i32` needs a suffix, as in `1_u64 << 40`.
        #[derive(Debug)]
        pub enum $integer {}

        $crate::operand_trait!($operand, $integer, $list, $plain; i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);
    };
    ($operand:ident, $integer:ident, $list:ty, $plain:ty; $($type:ty)*) => {
        $crate::operand_impls!($operand, $list; $(for $type => $integer, $plain, |value, list| {
            $crate::internal::builder::Arguments::integer(list, value as i128)
        };)*);
    };
}

/// Implements the trait of `operand_trait!`: `impl[generics] for type => class, detail, |value, list| action;`.
#[doc(hidden)]
#[macro_export]
macro_rules! operand_impls {
    ($operand:path, $list_type:ty; $(
        $(impl[$($generics:tt)*])? for $type:ty => $class:ty, $detail:ty,
        |$value:pat_param, $list:pat_param| $action:expr;
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> $operand for $type {
            type Class = $class;
            type Detail = $detail;

            #[inline(always)]
            fn add_to(self, $list: &mut $list_type) {
                let $value = self;
                $action
            }
        }
    )*};
}

/// Defines the trait `$tuples`, through which each generated method appends its tuple of operands.
///
/// - `$choices` and `$starts` are the generated tables of [`Choices::new`].
/// - `$plan` is a `const fn` that copies from the tables all that the first choices need.
/// - `$fast` tries those at the call site, and returns `None` to leave the call to `$slow`, which tries all choices.
///
/// Each list in parentheses adds one more number of operands.
#[doc(hidden)]
#[macro_export]
macro_rules! operand_tuples {
    (
        pub trait $tuples:ident;
        assembler: $assembler:ty, operand: $trait:ident, list: $list:ty, tables: [$choices:ident, $starts:ident],
        plan: $plan:path, fast: $fast:path, slow: $slow:path;
        $(($($value:ident: $operand:ident),*))*
    ) => {
        pub trait $tuples<Family> {
            /// `FIRST` is the index of the mnemonic's first shape in the table of starts.
            fn append<const FIRST: u16>(self, assembler: &mut $assembler) -> Result<(), $crate::Error>;
        }

        const _: () = {
            use $crate::Error;
            use $crate::internal::builder::{Arguments, Choices, Detail, Member};

            $(impl<Family, $($operand: $trait),*> $tuples<Family> for ($($operand,)*)
            where
                $crate::operand_tuples!(@known [$($operand)*] (($($operand::Class,)*), ($($operand::Detail,)*))):
                    Member<Family>,
            {
                #[cfg_attr(debug_assertions, inline)]
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn append<const FIRST: u16>(self, assembler: &mut $assembler) -> Result<(), Error> {
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn list($($value: impl $trait),*) -> $list {
                        #[allow(unused_mut)]
                        let mut list = <$list as Arguments>::EMPTY;
                        $($value.add_to(&mut list);)*
                        list
                    }

                    /// It takes the operands one by one, so they arrive in registers and the call site stays small.
                    #[cold]
                    #[inline(never)]
                    #[allow(clippy::too_many_arguments)]
                    fn slow_path(
                        assembler: &mut $assembler,
                        choices: &Choices,
                        $($value: impl $trait),*
                    ) -> Result<(), Error> {
                        $slow(assembler, *choices, &list($($value),*))
                    }

                    let (plan, choices) = &const {
                        let index = <(($($operand::Class,)*), ($($operand::Detail,)*)) as Member<Family>>::INDEX;
                        let details = 0 $(| <$operand::Detail as Detail>::BIT)*;
                        let choices = Choices::new(&$choices, &$starts, FIRST as usize + index as usize, details);
                        ($plan(choices), choices)
                    };
                    let ($($value,)*) = self;
                    match $fast(assembler, plan, &list($($value),*)) {
                        Some(result) => result,
                        // `black_box` forces copies. Without them the fast path would keep a large operand in memory
                        // for the sake of this call.
                        None => slow_path(assembler, choices, $(::core::hint::black_box($value)),*),
                    }
                }
            })*
        };
    };
    (@known [] $type:ty) => { $type };
    (@known [$first:ident $($rest:ident)*] $type:ty) => {
        <$first::Class as $crate::internal::builder::Known>::Then<$crate::operand_tuples!(@known [$($rest)*] $type)>
    };
}
