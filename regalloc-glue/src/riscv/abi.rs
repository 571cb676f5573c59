use opsmith_core::RegisterClass::{Float, General, Vector};

use super::Riscv64;
use crate::register::sealed;
use crate::signature::{Plan, Queue};
use crate::{Convention, Error};

/// a0 to a7, and fa0 to fa7.
const ARGUMENTS: &[u8] = &[10, 11, 12, 13, 14, 15, 16, 17];
const VECTOR_ARGUMENTS: &[u8] = &[8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23];

/// A calling convention of RV64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Abi {
    /// The one with `double` in floating-point registers, as on Linux. A signature with a vector follows its vector
    /// variant, in which the callee also preserves v1 to v7 and v24 to v31.
    #[default]
    Lp64d,
}

impl sealed::Sealed for Abi {}

impl Convention for Abi {
    type Isa = Riscv64;
}

fn queues() -> [Queue<'static>; 3] {
    [Queue(General, ARGUMENTS), Queue(Float, ARGUMENTS), Queue(Vector, VECTOR_ARGUMENTS)]
}

impl Abi {
    pub(super) fn plan(self, plan: &mut Plan<'_>) -> Result<(), Error> {
        plan.check_narrow(self)?;
        let [mut general, mut float, mut vector] = queues();
        if plan.has_small_result() {
            let mut queues = queues();
            plan.return_in(|ty| queues[usize::from(!ty.is_integer()) + usize::from(ty.is_vector())].next());
        } else {
            plan.return_through(general.next());
        }
        for (index, &ty) in plan.parameters.iter().enumerate() {
            if ty.is_vector() {
                match vector.next() {
                    None => plan.pass_by_reference(ty, general.next()),
                    register => _ = plan.pass(ty, register),
                }
            } else {
                let float = if ty.is_integer() || plan.is_variadic(index) { None } else { float.next() };
                plan.pass(ty, float.or_else(|| general.next()));
            }
        }
        Ok(())
    }
}
