//! The integer types, as the operators on addresses take them.

/// Any primitive integer. For a type that always fits an `i32`, the tests are constants and leave no code.
pub trait Integer: Copy {
    /// Whether every value of the type fits an `i32`.
    const IS_NARROW: bool;

    /// Whether this value fits an `i32`.
    fn fits_i32(self) -> bool;

    /// The low 32 bits.
    fn truncate(self) -> i32;

    /// The value. A `u128` saturates.
    fn widen(self) -> i128;
}

macro_rules! integers {
    ($is_narrow:literal, $($type:ty)*, |$value:pat_param| $fits:expr, |$same:ident| $wide:expr) => {$(
        impl Integer for $type {
            const IS_NARROW: bool = $is_narrow;

            #[inline(always)]
            fn fits_i32(self) -> bool {
                let $value = self;
                $fits
            }

            #[inline(always)]
            fn truncate(self) -> i32 {
                self as i32
            }

            #[inline(always)]
            fn widen(self) -> i128 {
                let $same = self;
                $wide
            }
        }
    )*};
}
integers!(true, i8 i16 i32 u8 u16, |_| true, |value| value as i128);
integers!(false, i64 i128 isize, |value| value == value as i32 as _, |value| value as i128);
integers!(false, u32 u64 usize, |value| value <= i32::MAX as _, |value| value as i128);
integers!(false, u128, |value| value <= i32::MAX as _, |value| i128::try_from(value).unwrap_or(i128::MAX));

/// Defines the trait `Displacement`. Each assembler needs its own, or the operators that take any displacement would
/// overlap with those that take a late offset.
#[doc(hidden)]
#[macro_export]
macro_rules! displacement_trait {
    ($(#[$attribute:meta])*) => {
        /// An integer of any type that is added to an address, such as the `usize` of `offset_of!`. A sum that is out
        /// of range never wraps: it is refused when its instruction is encoded.
        $(#[$attribute])*
        pub trait Displacement: $crate::internal::Integer {}

        $crate::displacement_trait!(@for i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    };
    (@for $($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Displacement for $type {}
    )*};
}
