//! What the register types of all assemblers share.

use crate::error::Error;
use crate::operand::register::RegisterSet;
use crate::refuse;

/// The error of a register type's `new`.
#[cold]
pub fn no_such_register(name: &str, number: u8, allowed: u64) -> Error {
    let allowed = RegisterSet(allowed);
    refuse::register(number, allowed, format_args!("{name} has no register {number}; its numbers are {allowed}"))
}

/// Whether bit `number` of a constant set is set. If the set is a run from bit 0, this is one comparison, from which
/// the optimiser learns the range of `number`.
#[inline(always)]
pub const fn is_member(number: u8, set: u64) -> bool {
    if set & set.wrapping_add(1) == 0 {
        (number as u32) < set.count_ones()
    } else {
        number < 64 && set >> number & 1 != 0
    }
}

/// The position of the set bit at `index`, counting from the lowest. There must be one.
#[inline]
pub fn nth_member(mut set: u64, mut index: usize) -> u8 {
    // It steps over runs of bits, since most sets have only one or two.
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
            /// A bit for each number that the type has.
            pub(crate) const NUMBERS: u64 = $allowed;

            /// The register with this number in the encoding.
            #[inline(always)]
            pub fn new(number: u8) -> Result<Self, $crate::Error> {
                // A function of its own, so that the call site passes one argument and sets up no constants.
                #[cold]
                #[inline(never)]
                fn refuse(number: u8) -> $crate::Error {
                    $crate::internal::no_such_register(stringify!($name), number, <$name>::NUMBERS)
                }

                if !$crate::internal::is_member(number, Self::NUMBERS) {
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
