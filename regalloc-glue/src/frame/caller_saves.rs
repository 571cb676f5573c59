//! Saves the registers that are in use around a call. The code is deferred, because a vector register's widest view is
//! known only at the end of the function.

use opsmith_core::RegisterClass;
use opsmith_core::internal::watch::SCALABLE;

use super::{Deferred, Frame};
use crate::address::Address;
use crate::convention::Preserved;
use crate::error::Error;
use crate::isa::{Direction, Emitted, Emitter, FrameOps, Isa};
use crate::register::{MachineRegister, MoveSize, RegisterSets};

/// The slot of each register that some call has to save.
pub(super) struct CallerSaves(Vec<SaveSlot>);

struct SaveSlot {
    register: MachineRegister,
    size: MoveSize,
    at: Address,
}

/// Whether a callee preserves the low `size` of `register`.
fn survives(register: MachineRegister, size: MoveSize, preserved: Preserved) -> bool {
    preserved.registers.contains(register)
        && (register.class == RegisterClass::General || size.width() <= preserved.bytes)
}

impl<I: Isa> Frame<'_, I> {
    /// Leaves a gap for saving or restoring those of `held` that the callee clobbers.
    pub(crate) fn defer_caller_saves(
        &mut self,
        a: &mut I::Assembler,
        direction: Direction,
        held: RegisterSets,
        preserved: Preserved,
    ) {
        let held = held - (preserved.registers & RegisterSets::ALL_GENERAL);
        if held != RegisterSets::NONE {
            self.deferred.push((a.gap(), Deferred::CallerSaves { direction, held, preserved }));
        }
    }

    pub(super) fn assign_save_slots(&mut self) -> Result<CallerSaves, Error> {
        let mut clobbered = RegisterSets::NONE;
        for (_, deferred) in &self.deferred {
            if let Deferred::CallerSaves { direction: Direction::Store, held, preserved } = *deferred {
                clobbered =
                    clobbered | held.iter().filter(|&it| !survives(it, self.size_in_use(it), preserved)).collect();
            }
        }
        let place = |register| {
            let size = self.size_in_use(register);
            Ok(SaveSlot { register, size, at: self.slots.for_registers(&I::Ops::ROLES, size, 1)? })
        };
        clobbered.iter().map(place).collect::<Result<_, _>>().map(CallerSaves)
    }

    fn size_in_use(&self, register: MachineRegister) -> MoveSize {
        let whole = I::Ops::whole_size(self.registers.features(), register.class);
        match (register.class == RegisterClass::Vector).then(|| self.registers.vector_width(register.number)) {
            None | Some(0 | SCALABLE) => whole,
            Some(bytes) => I::Ops::saved_vector_size(bytes),
        }
    }
}

impl CallerSaves {
    pub fn access<I: Isa>(
        &self,
        e: &mut Emitter<'_, I>,
        direction: Direction,
        held: RegisterSets,
        preserved: Preserved,
    ) -> Emitted {
        let mut clobbered =
            self.0.iter().filter(|it| held.contains(it.register) && !survives(it.register, it.size, preserved));
        clobbered.try_for_each(|it| I::Ops::access_caller_saved(e, direction, it.register, it.size, it.at))
    }
}
