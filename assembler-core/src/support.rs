//! What all assemblers build their printers and register types from. It is no part of the public API.

use alloc::string::String;
use core::fmt::{self, Write};

pub use crate::suggest::{Suggestion, did_you_mean};
use crate::{Error, RegisterSet};

/// Collects an instruction's text on the stack, so that the formatter is called once.
pub struct Line {
    bytes: [u8; 160],
    len: usize,
    /// What follows the bytes. Only the names of virtual registers can be long enough to need it.
    overflow: String,
}

impl Line {
    /// Prints what `write` produces, with the width and alignment of `f`.
    #[inline]
    pub fn print(f: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        let mut line = Self { bytes: [0; _], len: 0, overflow: String::new() };
        write(&mut line)?;
        // Validation is quick on whole blocks, and slow on the bytes after the last. The rest of the array is zeros.
        const BLOCK: usize = 16;
        let head =
            &str::from_utf8(&line.bytes[..line.len.next_multiple_of(BLOCK)]).map_err(|_| fmt::Error)?[..line.len];
        if line.overflow.is_empty() { f.pad(head) } else { f.pad(&[head, &line.overflow].concat()) }
    }
}

impl Write for Line {
    #[inline(always)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match self.bytes.get_mut(self.len..self.len + text.len()) {
            Some(room) if self.overflow.is_empty() => {
                // Most pieces are a few bytes, for which two overlapping moves are much quicker than a call.
                match text.len() {
                    2..4 => copy_ends::<2>(room, text.as_bytes()),
                    4..=8 => copy_ends::<4>(room, text.as_bytes()),
                    _ => room.copy_from_slice(text.as_bytes()),
                }
                self.len += text.len();
            }
            _ => self.overflow.push_str(text),
        }
        Ok(())
    }
}

#[inline(always)]
fn copy_ends<const N: usize>(room: &mut [u8], text: &[u8]) {
    room[..N].copy_from_slice(&text[..N]);
    room[text.len() - N..].copy_from_slice(&text[text.len() - N..]);
}

/// The error of a register type's `new`.
#[cold]
pub fn no_such_register(name: &str, number: u8, allowed: u64) -> Error {
    Error::invalid(format_args!("{name} has no register {number}; its numbers are {}", RegisterSet(allowed)))
}

/// Whether bit `number` of a constant set is set. A run from zero becomes one comparison, whose range the optimiser
/// then knows.
#[inline(always)]
pub const fn is_member(number: u8, set: u64) -> bool {
    if set & set.wrapping_add(1) == 0 {
        (number as u32) < set.count_ones()
    } else {
        number < 64 && set >> number & 1 != 0
    }
}

/// The number of the set bit that has `index` others below it. There must be one.
#[inline]
pub fn nth_member(mut set: u64, mut index: usize) -> u8 {
    // Most sets are one or two runs.
    loop {
        let start = set.trailing_zeros();
        let run = (set >> start).trailing_ones() as usize;
        if index < run {
            return start as u8 + index as u8;
        }
        (set, index) = (set & set.wrapping_add(1 << start), index - run);
    }
}

/// Gives `$name<R = Physical>`, whose first field is an `R`, its `new`, `number` and `of`. `$allowed` has a bit for
/// each number, and `$make` wraps `$register`.
#[doc(hidden)]
#[macro_export]
macro_rules! register_methods {
    ($name:ident, $allowed:expr, |$register:ident| $make:expr) => {
        impl $name {
            /// The register with this number in the encoding.
            #[inline(always)]
            pub fn new(number: u8) -> Result<Self, $crate::Error> {
                // With one argument, the call site has no constants to set up.
                #[cold]
                #[inline(never)]
                fn refuse(number: u8) -> $crate::Error {
                    $crate::support::no_such_register(stringify!($name), number, $allowed)
                }

                if !$crate::support::is_member(number, $allowed) {
                    return Err(refuse(number));
                }
                let $register = $crate::Physical(number);
                Ok($make)
            }

            /// Its number in the encoding.
            #[inline(always)]
            pub const fn number(self) -> u8 {
                self.0.0
            }
        }

        impl<T: $crate::VirtualRegister> $name<T> {
            /// A virtual register, as one of this type.
            #[inline]
            pub fn of($register: T) -> Self {
                $make
            }

            /// The virtual register behind it.
            #[inline]
            pub fn value(self) -> T {
                self.0
            }
        }
    };
}

/// Defines constants for the registers with rising numbers: `register_constants!(Xmm() from 0; XMM0 XMM1)`. The
/// parentheses can hold the value of a second field.
#[doc(hidden)]
#[macro_export]
macro_rules! register_constants {
    ($type:ident $extra:tt from $number:expr;) => {};
    ($type:ident ($($extra:expr)?) from $number:expr; $name:ident $($rest:ident)*) => {
        #[doc = concat!("The register ", stringify!($name), ".")]
        pub const $name: $type = $type($crate::Physical($number) $(, $extra)?);
        $crate::register_constants!($type ($($extra)?) from $number + 1; $($rest)*);
    };
}

/// Implements `Arbitrary` for the `FormId`, `Inst` and `Form` in scope, by way of `Inst::arbitrary_of`.
#[doc(hidden)]
#[macro_export]
macro_rules! arbitrary_impls {
    () => {
        impl<'a> ::arbitrary::Arbitrary<'a> for FormId {
            fn arbitrary(input: &mut ::arbitrary::Unstructured<'a>) -> ::arbitrary::Result<Self> {
                Ok(Self(input.choose_index(Self::all().len())? as u16))
            }
        }

        impl<'a> ::arbitrary::Arbitrary<'a> for Inst {
            fn arbitrary(input: &mut ::arbitrary::Unstructured<'a>) -> ::arbitrary::Result<Self> {
                Self::arbitrary_of(input.arbitrary()?, input)
            }
        }

        impl<'a, S, const N: u16> ::arbitrary::Arbitrary<'a> for Form<$crate::Physical, S, Id<N>> {
            fn arbitrary(input: &mut ::arbitrary::Unstructured<'a>) -> ::arbitrary::Result<Self> {
                Ok(Inst::arbitrary_of(Self::ID, input)?.try_into().expect("it was made of this form"))
            }
        }
    };
}

/// Gives an assembler's `Inst<R>` what is the same on every instruction set. It has `form`, `body`, `from_body`
/// and `requirements`, and its body `argument`, `check`, `map_registers` and `with_fixed`. The attributes document
/// `Display`.
#[doc(hidden)]
#[macro_export]
macro_rules! inst_impls {
    ($(#[$display:meta])*) => {
        impl<R: $crate::Register> Inst<R> {
            /// Whether `target` can run it, with these operands.
            pub fn is_available(&self, target: &Features) -> bool {
                self.requirements().iter().all(|requirement| requirement.is_met_by(target))
            }

            /// Refuses a `target` that cannot run it, and names what that lacks.
            pub fn check_available(&self, target: &Features) -> Result<(), $crate::Error> {
                let checked = self.requirements().iter().try_for_each(|requirement| requirement.check(target));
                checked.map_err(|error| error.in_form(self.form().name()))
            }

            /// Refuses the operands that [`encode`](Self::encode) would, such as a number outside its range. Only a
            /// typed form can bring these in.
            pub fn check(&self) -> Result<(), $crate::Error> {
                self.body().check()
            }

            /// The operands that were chosen, in the order of [`FormId::parameters`].
            pub fn arguments(&self) -> impl Iterator<Item = Argument<R>> {
                self.form().parameters().map(|parameter| self.body().argument(parameter))
            }

            /// The label, symbol or late offset that is one of its arguments.
            #[doc(hidden)]
            pub fn target(&self) -> Option<$crate::Target> {
                self.arguments().find_map(|it| if let Argument::Target(target, _) = it { Some(target) } else { None })
            }

            /// The same instruction with other registers, which `map` is asked for in the order of
            /// [`visit`](Self::visit). A machine register that breaks its operand's constraint is refused.
            pub fn map_registers<T: $crate::Register>(
                &self,
                map: impl FnMut(R, $crate::RegisterUse) -> T,
            ) -> Result<Inst<T>, $crate::Error> {
                self.body().map_registers(map).map(Inst::from_body)
            }
        }

        impl<V: $crate::VirtualRegister> Inst<V> {
            /// Gives virtual registers to the operands that the opcode fixes, in the order of [`visit`](Self::visit).
            /// Until then they hold their pinned machine registers.
            pub fn with_fixed(self, values: &[V]) -> Result<Self, $crate::Error> {
                self.body().with_fixed(values).map(Self::from_body)
            }
        }

        $(#[$display])*
        impl<R: $crate::Register> core::fmt::Display for Inst<R> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(self.body(), f)
            }
        }

        /// The form's name and the text.
        impl<R: $crate::Register> core::fmt::Debug for Inst<R> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(self.body(), f)
            }
        }
    };
}
