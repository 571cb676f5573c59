//! Arrangements, lanes, lists and predicates, and the parts of SME's array.

use core::ops::RangeInclusive;

use opsmith_core::internal::builder::Arguments;
use opsmith_core::{Physical, Register};

use super::list::FIRST_RANK;
use super::modifiers::wrappers;
use super::{Imm, IntoOperand, OperandList, details, value};
use crate::registers::{P, PN, V, W, Z};

/// SME's array.
#[derive(Clone, Copy, Debug)]
pub struct Za(());

/// `za`
pub const ZA: Za = Za(());

/// SME2's lookup table.
#[derive(Clone, Copy, Debug)]
pub struct Zt0(());

/// `zt0`
pub const ZT0: Zt0 = Zt0(());

/// A tile of ZA that still needs its element size, from [`tile`].
#[derive(Clone, Copy, Debug)]
pub struct Tile(i128);

/// `za<number>`. There are as many tiles as their elements have bytes.
#[inline(always)]
pub fn tile(number: impl IntoOperand<Class = Imm>) -> Tile {
    Tile(value(number))
}

operands! {
    for Za => Za, details::Plain, |_, _| ();
    for Zt0 => Zt0, details::Plain, |_, _| ();
}

macro_rules! arrangements {
    ($($type:ident $generics:tt, |$inner:pat_param, $list:pat_param| $add_to:expr,
        $($name:ident $method:ident $syntax:literal)*;)*) => {$($(
        arrangements!(@one $type $generics, |$inner, $list| $add_to, $name $method $syntax);
    )*)*};
    (@one $type:ident [$($register:ident)?], |$inner:pat_param, $list:pat_param| $add_to:expr,
        $name:ident $method:ident $syntax:literal) => {
        #[doc = concat!("`", $syntax, "`, from [`", stringify!($type), "::", stringify!($method), "`].")]
        #[derive(Clone, Copy, Debug)]
        pub struct $name<$($register = Physical)?>($type<$($register)?>);

        impl<$($register)?> $type<$($register)?> {
            #[doc = concat!("As in `", $syntax, "`.")]
            #[inline(always)]
            pub fn $method(self) -> $name<$($register)?> {
                $name(self)
            }
        }

        operands!(for $name<$($register)?> => $name, details::Plain, |$name($inner), $list| $add_to;);
    };
}

arrangements! {
    V [R], |register, list| register.add_to(list),
        V2B b2 "v0.2b" V4B b4 "v0.4b" V8B b8 "v0.8b" V16B b16 "v0.16b" V2H h2 "v0.2h" V4H h4 "v0.4h" V8H h8 "v0.8h"
        V2S s2 "v0.2s" V4S s4 "v0.4s" V1D d1 "v0.1d" V2D d2 "v0.2d" V1Q q1 "v0.1q"
        VB b "v0.b[1]" VH h "v0.h[1]" VS s "v0.s[1]" VD d "v0.d[1]";
    Z [R], |register, list| register.add_to(list), ZB b "z0.b" ZH h "z0.h" ZS s "z0.s" ZD d "z0.d" ZQ q "z0.q";
    P [R], |register, list| register.add_to(list), PB b "p0.b" PH h "p0.h" PS s "p0.s" PD d "p0.d";
    PN [R], |register, list| register.add_to(list), PNB b "pn8.b" PNH h "pn8.h" PNS s "pn8.s" PND d "pn8.d";
    Za [], |_, _| (), ZaB b "za.b" ZaH h "za.h" ZaS s "za.s" ZaD d "za.d";
    Tile [], |Tile(number), list| list.integer(number),
        TileB b "za0.b" TileH h "za0.h" TileS s "za0.s" TileD d "za0.d" TileQ q "za0.q";
}

wrappers! {
    Merging m "As in `p0/m`: the inactive elements keep their value.", for [R] P<R>;
    Zeroing z "As in `p0/z`: the inactive elements become zero.", for [R] P<R>, [R] PN<R>;
    Horizontal horizontal "As in `za0h.s`: by rows.", for [] TileB, [] TileH, [] TileS, [] TileD, [] TileQ;
    Vertical vertical "As in `za0v.s`: by columns.", for [] TileB, [] TileH, [] TileS, [] TileD, [] TileQ;
    Vgx2 vgx2 "With `vgx2`: in each half of the array.", for [T, R] Slice<T, R>, [T, R] Slices<T, R>;
    Vgx4 vgx4 "With `vgx4`: in each quarter of the array.", for [T, R] Slice<T, R>, [T, R] Slices<T, R>;
}

/// One element of a register or of each in a list, from [`Indexed::lane`].
#[derive(Clone, Copy, Debug)]
pub struct Lane<T, Index = Imm>(T, Index);

/// A row or column that a register and an offset select, from [`Indexed::slice`].
#[derive(Clone, Copy, Debug)]
pub struct Slice<T, R = Physical>(T, W<R>, i128);

/// Neighbouring rows or columns, from [`Indexed::slices`].
#[derive(Clone, Copy, Debug)]
pub struct Slices<T, R = Physical>(Slice<T, R>, i128);

/// The brackets after an operand. It is a trait so that lists, which are arrays, have them too.
pub trait Indexed: Copy {
    /// `[index]`
    #[inline(always)]
    fn lane<Index: IntoOperand>(self, index: Index) -> Lane<Self, Index> {
        Lane(self, index)
    }

    /// `[register, offset]`
    #[inline(always)]
    fn slice<R>(self, register: W<R>, offset: impl IntoOperand<Class = Imm>) -> Slice<Self, R> {
        Slice(self, register, value(offset))
    }

    /// `[register, first:last]`
    #[inline(always)]
    fn slices<R>(self, register: W<R>, offsets: RangeInclusive<impl IntoOperand<Class = Imm>>) -> Slices<Self, R> {
        Slices(self.slice(register, *offsets.start()), value(*offsets.end()))
    }
}

macro_rules! indexed {
    ($($type:ident),*; $($part_of_za:ident),*) => {
        $(impl<T: Copy> Indexed for $type<T> {})*
        $(impl Indexed for $part_of_za {})*
    };
}
indexed! {
    V, V2B, V4B, V2H, VB, VH, VS, VD, Z, ZB, ZH, ZS, ZD, ZQ, PB, PH, PS, PD, PN, Horizontal, Vertical;
    Za, ZaB, ZaH, ZaS, ZaD, Zt0
}
impl<T: Indexed, const N: usize> Indexed for [T; N] {}

/// Adds the first register of a list, and its stride. That is modulo 32 for machine registers, and zero if the
/// registers are not evenly spaced.
#[inline(always)]
fn add_register_list<R: Register, const N: usize>(members: [impl IntoOperand<R>; N], list: &mut OperandList<R>) {
    let stride = |index: usize| match (value(members[index]), value(members[index + 1])) {
        (first, second) if R::VIRTUAL && first.max(second) >= FIRST_RANK => second - first,
        (first, second) => second.wrapping_sub(first) & 31,
    };
    members[0].add_to(list);
    list.integer(if stride(0) == stride(N - 2) && stride(0) == stride(N / 2 - 1) { stride(0) } else { 0 });
}

operands! {
    impl[T: IntoOperand<R>] for [T; 1] => T::Class, T::Detail, |[only], list| only.add_to(list);
    impl[T: IntoOperand<R>] for [T; 2] => [T::Class; 2], details::Plain, |members, list| add_register_list(members, list);
    impl[T: IntoOperand<R>] for [T; 3] => [T::Class; 3], details::Plain, |members, list| add_register_list(members, list);
    impl[T: IntoOperand<R>] for [T; 4] => [T::Class; 4], details::Plain, |members, list| add_register_list(members, list);
    impl[T: IntoOperand<R>, Index: IntoOperand<R>] for Lane<T, Index> => Lane<T::Class, Index::Class>, details::Plain,
    |Lane(whole, index), list| {
        whole.add_to(list);
        index.add_to(list);
    };
    impl[T: IntoOperand<R>] for Slice<T, R> => Slice<T::Class>, details::Plain, |Slice(whole, register, offset), list| {
        whole.add_to(list);
        register.add_to(list);
        list.integer(offset);
    };
    impl[T: IntoOperand<R>] for Slices<T, R> => Slices<T::Class>, details::Plain, |Slices(first, last), list| {
        first.add_to(list);
        list.integer(last);
    };
}
