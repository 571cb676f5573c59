//! What the mnemonic builders share.
//!
//! Each operand of a call has a *class*, such as a 64-bit register, and a *detail*, such as a mask. The classes
//! together are the call's *shape*. Mnemonics that take the same shapes are a *family*, which has an impl of [`Takes`]
//! for each shape, so the compiler finds a call's shape or refuses the call. A generated table then lists the
//! [`Choices`] of that mnemonic and shape, the preferred form first. The first choice that holds the values is taken.
//!
//! A call has up to three paths, each of which an assembler defines:
//!
//! 1. The *fast path* encodes the usual choice. It is small, and the optimiser inlines it at the call site.
//! 2. The *second path* is one function for each mnemonic and shape, for what is common but would bloat a call site.
//! 3. The *slow path* is one function for all. It reads copies of the choices' rows as data, and words the errors.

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

    /// The one at `index`.
    pub const fn get(mut self, mut index: usize) -> Option<Choice> {
        while let Some(choice) = self.pop() {
            if index == 0 {
                return Some(choice);
            }
            index -= 1;
        }
        None
    }

    /// How many there are.
    pub const fn count(mut self) -> usize {
        let mut count = 0;
        while self.pop().is_some() {
            count += 1;
        }
        count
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

/// A mnemonic with the shape and the details of its operands, as a type.
pub trait Call {
    /// The name of the method.
    const NAME: &'static str;
    /// The forms that it can mean.
    const CHOICES: Choices;
    /// How many those are.
    const COUNT: usize = Self::CHOICES.count();
}

/// Stands for the operands that a call does not have.
#[derive(Clone, Copy, Debug)]
pub struct Absent;

/// `operand`, for a call that is off the fast path. A large one is passed by address, and without a copy the fast path
/// would store it for the sake of that call.
#[inline(always)]
pub fn apart<T>(operand: T) -> T {
    if const { size_of::<T>() > size_of::<[u64; 2]>() } { core::hint::black_box(operand) } else { operand }
}

/// The error of a call whose details each suit some form, and no form together.
#[cold]
pub fn no_choice() -> Error {
    Error::invalid("no form of this instruction takes these operands together")
}

/// The values of a call's operands. Each operand adds itself in turn.
pub trait Arguments {
    /// Before the first operand.
    fn empty() -> Self;

    /// Says that what follows belongs to the call's operand at `position`.
    fn start(&mut self, position: u8);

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
    /// The [`Detail::BIT`] of each of `Details`.
    const DETAILS: u32;
}

macro_rules! admits {
    ($(($($detail:ident in $set:ident),*))*) => {$(
        impl<const N: u8, $($detail: Detail, $set: Allows<$detail>),*> Admits<($($detail,)*)> for Shape<N, ($($set,)*)> {
            const INDEX: u8 = N;
            const DETAILS: u32 = 0 $(| $detail::BIT)*;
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
    /// [`Admits::DETAILS`]
    const DETAILS: u32;
}

impl<Family, Classes, Details> Member<Family> for (Classes, Details)
where
    Family: Takes<Classes, Shape: Admits<Details>>,
{
    const INDEX: u8 = <Family::Shape as Admits<Details>>::INDEX;
    const DETAILS: u32 = <Family::Shape as Admits<Details>>::DETAILS;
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
/// `$list<R>` implements [`Arguments`], and `$plain` is the [`Detail`] of an operand that has no other.
#[doc(hidden)]
#[macro_export]
macro_rules! operand_trait {
    (pub trait $operand:ident; pub enum $integer:ident; list: $list:ident, plain: $plain:ty) => {
        /// A value that can be an operand of a mnemonic, where the registers are of type `R`.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` is not an operand here",
            label = "not an operand",
            note = "the module `builder` lists the operands; a guard goes by reference, as `&guard`",
            note = "the registers have to be `{R}`; among virtual ones, a machine register is `pinned(..)`"
        )]
        pub trait $operand<R: $crate::Register = $crate::Physical>: Copy {
            /// What the documentation of a mnemonic calls it.
            type Class;
            #[doc(hidden)]
            type Detail: $crate::internal::builder::Detail;
            #[doc(hidden)]
            fn add_to(self, list: &mut $list<R>);

            /// The same, in a type that is passed to a function in registers. Only machine registers are asked for it.
            #[doc(hidden)]
            #[inline(always)]
            fn compact(self) -> impl $operand<R> {
                self
            }
        }

        /// The class of integers, of any type. A literal beyond the range of `i32` needs a suffix, as in `1_u64 << 40`.
        #[derive(Debug)]
        pub enum $integer {}

        $crate::operand_impls!($operand, $list; for $crate::internal::builder::Absent => Self, $plain, |_, _| (););
        $crate::operand_trait!($operand, $integer, $list, $plain; i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);
    };
    ($operand:ident, $integer:ident, $list:ident, $plain:ty; $($type:ty)*) => {
        $crate::operand_impls!($operand, $list; $(for $type => $integer, $plain, |value, list| {
            $crate::internal::builder::Arguments::integer(list, value as i128)
        };)*);
    };
}

/// Implements the trait of `operand_trait!` for every register type `R`:
/// `impl[generics] for type => class, detail, |value, list| action;`. A further `, |value| compact` is optional.
#[doc(hidden)]
#[macro_export]
macro_rules! operand_impls {
    ($operand:ident, $list_type:ident; $(
        $(impl[$($generics:tt)*])? for $type:ty => $class:ty, $detail:ty,
        |$value:pat_param, $list:pat_param| $action:expr $(, |$whole:pat_param| $compact:expr)?;
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: $crate::Register, $($($generics)*)?> $operand<R> for $type {
            type Class = $class;
            type Detail = $detail;

            #[inline(always)]
            fn add_to(self, $list: &mut $list_type<R>) {
                let $value = self;
                $action
            }

            $(#[inline(always)]
            fn compact(self) -> impl $operand<R> {
                let $whole = self;
                $compact
            })?
        }
    )*};
}

/// A constant slice with `$make(name, choice)` for each choice of `$call`. It refers to no table, so the forms that a
/// program never names stay out of its binary.
#[doc(hidden)]
#[macro_export]
macro_rules! candidates {
    ($call:ty, $type:ty, $make:path) => {{
        /// Empty unless this is the least of the sizes that holds the choices.
        const fn array<C: $crate::internal::builder::Call, const N: usize>(least: usize) -> [Option<$type>; N] {
            let (mut all, mut choices, mut index) = ([const { None }; N], C::CHOICES, 0);
            while least <= C::COUNT
                && C::COUNT <= N
                && let Some(choice) = choices.pop()
            {
                all[index] = Some($make(C::NAME, choice));
                index += 1;
            }
            all
        }

        let all: &'static [Option<$type>] = match const { <$call>::COUNT } {
            0 | 1 => &const { array::<$call, 1>(0) },
            2 => &const { array::<$call, 2>(2) },
            3 | 4 => &const { array::<$call, 4>(3) },
            _ => &const { array::<$call, { $crate::internal::builder::MOST_CHOICES }>(5) },
        };
        all
    }};
}

/// No call has more choices. The generator asserts it.
pub const MOST_CHOICES: usize = 12;

/// Defines what the generated methods call: the trait `Operands` of their tuples, and the trait `Emit` of their
/// receivers.
///
/// - `$choices`, `$starts` and `$methods` are the generated tables.
/// - `$fast` is the fast path. It returns a [`Tail`](crate::internal::Tail), or `None` to leave the call to `$second`.
/// - `$second` returns `None` to leave it to the method `$slow`, which gets the `$candidates`.
/// - `$generic` hands a call's instructions to any receiver.
///
/// The list in brackets has the most operands, and each list in parentheses a number of them and what it lacks.
#[doc(hidden)]
#[macro_export]
macro_rules! operand_tuples {
    (
        assembler: $assembler:ident, inst: $inst:ident, features: $features:ty, operand: $trait:ident, list: $list:ident,
        tables: [$choices:ident, $starts:ident, $methods:ident], fast: $fast:ident, second: $second:ident,
        candidates: $candidates:ident -> $candidate:ty, slow: $slow:ident, generic: $generic:ident;
        [$($position:literal $each:ident),*]
        $(($($value:ident: $operand:ident),*; $($absent:ident)*))*
    ) => {
        use $crate::internal::builder::{Absent, Allows, Arguments, Call, Choices, Detail, Member, Shape, Takes, apart};

        /// What takes instructions: an [`Assembler`], or a compiler's own builder with virtual registers. With the
        /// Cargo feature `generic`, it gets a method for every mnemonic from the trait `Mnemonics`.
        pub trait Emit {
            /// The type of its registers.
            type Register: $crate::Register;
            /// The type of its errors.
            type Error: From<$crate::Error>;

            /// The features that decide between the forms of a mnemonic. `None` refuses no form.
            fn target_features(&self) -> Option<&$features>;

            /// Appends one instruction.
            fn emit_inst(&mut self, inst: $inst<Self::Register>) -> Result<(), Self::Error>;

            #[doc(hidden)]
            #[inline]
            fn emit_call<C: Call>(&mut self, $($each: impl $trait<Self::Register>),*) -> Result<(), Self::Error> {
                $generic(self, $candidates::<C>(), &list($($each),*))
            }
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn list<R: $crate::Register>($($each: impl $trait<R>),*) -> $list<R> {
            let mut list = $list::empty();
            $(list.start($position);
            $each.add_to(&mut list);)*
            list
        }

        impl Emit for $assembler {
            type Register = $crate::Physical;
            type Error = $crate::Error;

            #[inline]
            fn target_features(&self) -> Option<&$features> {
                self.declared_target()
            }

            #[inline]
            #[track_caller]
            fn emit_inst(&mut self, inst: $inst) -> Result<(), $crate::Error> {
                self.emit(inst)
            }

            /// Without the optimiser, constants gain little and take long to compile.
            #[cfg(debug_assertions)]
            #[track_caller]
            fn emit_call<C: Call>(&mut self, $($each: impl $trait),*) -> Result<(), $crate::Error> {
                $crate::located!(self.buffer, slow(self, $candidates::<C>(), $($each),*))
            }

            #[cfg(not(debug_assertions))]
            #[inline(always)]
            #[track_caller]
            fn emit_call<C: Call>(&mut self, $($each: impl $trait),*) -> Result<(), $crate::Error> {
                #[inline(always)]
                fn compacted<C: Call>(assembler: &mut $assembler, $($each: impl $trait),*) -> Result<(), $crate::Error> {
                    append::<C>(assembler, $($each.compact()),*)
                }

                $crate::located!(self.buffer, compacted::<C>(self, $($each),*))
            }
        }

        /// The optimiser folds this once, and then inlines what is left unless that is large.
        #[inline]
        #[cfg_attr(debug_assertions, allow(dead_code))]
        fn append<C: Call>(assembler: &mut $assembler, $($each: impl $trait),*) -> Result<(), $crate::Error> {
            let tail = match $fast::<C>(assembler, &list($($each),*)) {
                Some(tail) => tail,
                None => {
                    out_of_line::<C>(assembler, $(apart($each)),*)?;
                    assembler.buffer.tail()
                }
            };
            tail.commit();
            Ok(())
        }

        #[cold]
        #[inline(never)]
        fn out_of_line<C: Call>(assembler: &mut $assembler, $($each: impl $trait),*) -> Result<(), $crate::Error> {
            match $second::<C>(assembler, &list($($each),*)) {
                Some(result) => result,
                None => slow(assembler, $candidates::<C>(), $($each),*),
            }
        }

        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        fn slow(
            assembler: &mut $assembler,
            candidates: &'static [Option<$candidate>],
            $($each: impl $trait),*
        ) -> Result<(), $crate::Error> {
            assembler.$slow(candidates, &list($($each),*))
        }

        /// The call of the method at this index of the table, with operands of the `Kinds`.
        struct Site<Family, Kinds, const METHOD: usize>(Family, Kinds);

        impl<Family, Kinds: Member<Family>, const METHOD: usize> Call for Site<Family, Kinds, METHOD> {
            const NAME: &'static str = $methods[METHOD].0;
            const CHOICES: Choices =
                Choices::new(&$choices, &$starts, $methods[METHOD].1 as usize + Kinds::INDEX as usize, Kinds::DETAILS);
        }

        pub trait Operands<Family, R = $crate::Physical> {
            fn append<const METHOD: usize, To: Emit<Register = R> + ?Sized>(self, to: &mut To) -> Result<(), To::Error>;
        }

        $(impl<Family, R: $crate::Register, $($operand: $trait<R>),*> Operands<Family, R> for ($($operand,)*)
        where
            $crate::operand_tuples!(@known [$($operand)*] (($($operand::Class,)*), ($($operand::Detail,)*))):
                Member<Family>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            fn append<const METHOD: usize, To: Emit<Register = R> + ?Sized>(self, to: &mut To) -> Result<(), To::Error> {
                let ($($value,)*) = self;
                to.emit_call::<Site<Family, (($($operand::Class,)*), ($($operand::Detail,)*)), METHOD>>(
                    $($value,)* $($absent),*
                )
            }
        })*
    };
    (@known [] $type:ty) => { $type };
    (@known [$first:ident $($rest:ident)*] $type:ty) => {
        <$first::Class as $crate::internal::builder::Known>::Then<$crate::operand_tuples!(@known [$($rest)*] $type)>
    };
}
