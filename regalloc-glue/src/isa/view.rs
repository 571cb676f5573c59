//! The assemblers' register types. Each is a view of a register at one width.

use opsmith_core::{Physical, Register, RegisterClass, RegisterSet, VirtualRegister};

use super::Isa;
use crate::address::Callee;
use crate::register::{MachineRegister, MoveSize, UntypedRegister, Virtual};
use crate::sealed::Sealed;

/// An assembler's type for a view of a register, such as `Gpr32`, `Ymm`, `X` or `Vr`.
#[diagnostic::on_unimplemented(message = "`{Self}` is no type of general, vector, mask or floating-point register")]
pub trait RegisterType: Copy + Sealed {
    /// The instruction set that it belongs to.
    type Isa: Isa;
    /// The same view of a virtual register.
    type Virtual: VirtualType<Machine = Self>;
    /// The same view of a register of type `R`: `Ymm<R>` for `Ymm`.
    type Of<R: Register>: Copy + Into<UntypedRegister<R>>;
    /// The family.
    const CLASS: RegisterClass;
    /// The numbers that the type can have.
    const NUMBERS: RegisterSet;
    #[doc(hidden)]
    const SIZE: MoveSize;
    #[doc(hidden)]
    const NAME: &'static str;

    /// The register behind the view.
    fn machine(self) -> MachineRegister;

    /// This view of the register with `number`.
    fn from_number(number: u8) -> Result<Self, opsmith_core::Error>;

    #[doc(hidden)]
    fn of_machine(self) -> Self::Of<Physical>;
    #[doc(hidden)]
    fn of_virtual(register: Virtual) -> Self::Of<Virtual>;
}

impl<T: RegisterType> From<T> for MachineRegister {
    fn from(register: T) -> Self {
        register.machine()
    }
}

/// An assembler's register type around a [`Virtual`], such as `Gpr64<Virtual>`.
pub trait VirtualType: Copy + Into<Virtual> + Sealed {
    /// The same type for machine registers.
    type Machine: RegisterType<Virtual = Self>;

    /// This view of `register`.
    fn view(register: Virtual) -> Self;
}

/// Names a machine register in an instruction with virtual ones.
///
/// A register that is free in the manager acts as a virtual register which is constrained to that machine register at
/// each use. The same holds for fixed operands that `with_fixed` has not replaced. The allocator leaves a held or
/// reserved register alone.
pub fn pinned<T: RegisterType>(register: T) -> T::Virtual {
    T::Virtual::view(Virtual::pinned(T::CLASS, register.machine().number))
}

impl<T: RegisterType> From<T> for Callee {
    fn from(register: T) -> Self {
        Self::Register(register.machine())
    }
}

impl<T: VirtualType> From<T> for Callee<Virtual> {
    fn from(register: T) -> Self {
        Self::Register(register.into())
    }
}
