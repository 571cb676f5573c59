use opsmith_core::RegisterClass::{General, Vector};

use super::X64;
use crate::convention::{CraneliftConvention, Planner, Preserved, RegisterQueue};
use crate::error::Error;
use crate::isa::Convention;
use crate::register::{MachineRegister, RegisterSets, bit_range};
use crate::sealed::Sealed;

const RAX: MachineRegister = MachineRegister::general(0);
pub(super) const SHADOW_BYTES: u32 = 32;

/// A calling convention of x86-64. The default is the host's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Abi {
    /// System V, as on Linux, the BSDs and macOS.
    #[cfg_attr(not(windows), default)]
    SysV,
    /// Microsoft's.
    #[cfg_attr(windows, default)]
    Win64,
}

impl Sealed for Abi {}

impl Convention for Abi {
    type Isa = X64;
}

impl Abi {
    pub(super) fn preserved(self) -> Preserved {
        // rbx, rbp and r12 to r15; Win64 adds rsi and rdi.
        let both = 1 << 3 | 1 << 5 | bit_range(12, 15);
        let registers = match self {
            Self::SysV => RegisterSets::general(both),
            Self::Win64 => RegisterSets([both | bit_range(6, 7), bit_range(6, 15), 0, 0]),
        };
        Preserved { registers, bytes: 16 }
    }

    fn return_as_cranelift(self, plan: &mut Planner<'_>) -> bool {
        let (general, vector): (&[u8], &[u8]) = match self {
            _ if plan.is_tail() => (&[0, 1, 2, 6, 7, 8, 9, 10], &[0, 1, 2, 3, 4, 5, 6, 7]),
            Self::SysV => (&[0, 2], &[0, 1]),
            Self::Win64 => (&[0, 2], &[0]),
        };
        let (mut general, mut vector) = (RegisterQueue(General, general), RegisterQueue(Vector, vector));
        plan.return_as_cranelift(|ty| if ty.is_integer() { general.next() } else { vector.next() }, 8)
    }

    pub(super) fn plan(self, plan: &mut Planner<'_>) -> Result<(), Error> {
        if self == Self::Win64 && plan.cranelift.is_some_and(|it| it != CraneliftConvention::Platform) {
            return Err(Error::invalid("Cranelift's `fast` and `tail` build on System V, on Windows too"));
        }
        let (mut general, mut vector, mut fits) = match self {
            Self::SysV => (
                RegisterQueue(General, &[7, 6, 2, 1, 8, 9]),
                RegisterQueue(Vector, &[0, 1, 2, 3, 4, 5, 6, 7]),
                plan.has_small_result(),
            ),
            Self::Win64 => {
                (RegisterQueue(General, &[1, 2, 8, 9]), RegisterQueue(Vector, &[0, 1, 2, 3]), plan.results.len() <= 1)
            }
        };
        if plan.cranelift.is_some() {
            fits = !self.return_as_cranelift(plan);
            plan.places.result_pointer = if fits { None } else { general.next() };
        } else if fits {
            let (mut general, mut vector) = (RegisterQueue(General, &[0, 2]), RegisterQueue(Vector, &[0, 1]));
            plan.return_in(|ty| if ty.is_integer() { general.next() } else { vector.next() });
        } else {
            plan.return_through(general.next());
            plan.places.result_pointer_back = Some(RAX);
        }
        if self == Self::SysV {
            for &ty in plan.parameters {
                plan.pass(ty, if ty.is_integer() { general.next() } else { vector.next() });
            }
            plan.places.vector_count = plan.fixed.map(|_| (RAX, 8 - vector.count() as u8));
            let popped = if plan.is_tail() { plan.places.stack_bytes.next_multiple_of(16) } else { 0 };
            return Error::check_range("bytes that `ret` pops", popped as usize, 0, u16::MAX.into());
        }
        plan.check_narrow(self)?;
        plan.places.stack_bytes = SHADOW_BYTES;
        // An argument's position chooses its register in either family.
        let mut positions = general.zip(vector.skip(usize::from(!fits)));
        for &ty in plan.parameters {
            let (general, vector) = positions.next().unzip();
            if ty.is_vector() {
                plan.pass_by_reference(ty, general);
            } else if ty.is_integer() {
                plan.pass(ty, general);
            } else {
                plan.pass(ty, vector).also_in = plan.fixed.and(general);
            }
        }
        Ok(())
    }
}
