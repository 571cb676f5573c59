//! Register groups, and the guards that free registers.

use std::fmt;
use std::ops::{Add, Deref, Mul, Sub};

use super::RegisterManager;
use crate::address::Callee;
use crate::isa::{Isa, RegisterType};
use crate::register::{MachineRegister, RegisterSets, bit_range};
use crate::sealed::Sealed;

/// Consecutive registers, for a register list or a vector register group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterGroup<T> {
    first: T,
    count: u8,
}

impl<T: RegisterType> RegisterGroup<T> {
    pub(crate) fn new(first: T, count: u8) -> Self {
        Self { first, count }
    }

    /// The register that names the group in an instruction.
    pub fn first(self) -> T {
        self.first
    }

    /// The member at `index`.
    pub fn get(self, index: usize) -> Option<T> {
        self.iter().nth(index)
    }

    /// The members, lowest first.
    pub fn iter(self) -> impl ExactSizeIterator<Item = T> + Clone {
        let first = self.first.machine().number;
        (first..first + self.count).map(|number| T::from_number(number).expect("the manager chose among the type's"))
    }
}

impl<T> Sealed for RegisterGroup<T> {}

/// A register or a [`RegisterGroup`].
pub trait Owned: Copy + Sealed {
    /// The instruction set that it belongs to.
    type Isa: Isa;

    #[doc(hidden)]
    fn registers(self) -> RegisterSets;
}

impl<T: RegisterType> Owned for T {
    type Isa = T::Isa;

    fn registers(self) -> RegisterSets {
        self.machine().into()
    }
}

impl<T: RegisterType> Owned for RegisterGroup<T> {
    type Isa = T::Isa;

    fn registers(self) -> RegisterSets {
        RegisterSets::of(T::CLASS, bit_range(0, self.count - 1) << self.first.machine().number)
    }
}

/// A guard that owns a register or group, and frees it when dropped. `*guard` gives the register or group.
/// `&guard` is an operand of the mnemonic methods, and a part of an address.
///
/// It can be moved but not copied:
///
/// ```compile_fail,E0382
/// # use opsmith_regalloc_glue::*;
/// fn twice<T: RegisterType>(guard: Scoped<'_, T>) -> [Scoped<'_, T>; 2] {
///     [guard, guard]
/// }
/// ```
#[must_use = "the register is free again as soon as its guard is dropped"]
pub struct Scoped<'a, T: Owned> {
    manager: &'a RegisterManager<T::Isa>,
    owned: T,
}

impl<'a, T: Owned> Scoped<'a, T> {
    pub(crate) fn new(manager: &'a RegisterManager<T::Isa>, owned: T) -> Self {
        Self { manager, owned }
    }
}

impl<T: Owned> Deref for Scoped<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.owned
    }
}

/// Nothing implements it. It words the error for a guard without `&`, which the operator would drop and so free.
#[diagnostic::on_unimplemented(
    message = "a guard in an address goes by reference, as `&guard`",
    label = "add `&` before the guard"
)]
pub trait AfterBorrowedGuard {}

macro_rules! operators {
    ($($trait:ident $method:ident)*) => {$(
        impl<T: Owned + $trait<Right>, Right> $trait<Right> for &Scoped<'_, T> {
            type Output = T::Output;

            #[inline(always)]
            fn $method(self, right: Right) -> T::Output {
                self.owned.$method(right)
            }
        }

        #[doc(hidden)]
        impl<T: Owned + $trait<Right>, Right: AfterBorrowedGuard> $trait<Right> for Scoped<'_, T> {
            type Output = T::Output;

            fn $method(self, right: Right) -> T::Output {
                self.owned.$method(right)
            }
        }
    )*};
}
operators!(Add add Sub sub Mul mul);

impl<T: RegisterType> From<&Scoped<'_, T>> for MachineRegister {
    fn from(guard: &Scoped<'_, T>) -> Self {
        guard.machine()
    }
}

impl<T: RegisterType> From<&Scoped<'_, T>> for Callee {
    fn from(guard: &Scoped<'_, T>) -> Self {
        Self::Register(guard.machine())
    }
}

impl<T: Owned> Drop for Scoped<'_, T> {
    fn drop(&mut self) {
        self.manager.release(self.owned.registers());
    }
}

impl<T: Owned + fmt::Debug> fmt::Debug for Scoped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scoped").field(&self.owned).finish()
    }
}
