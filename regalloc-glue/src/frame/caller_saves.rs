//! Saves the registers that are in use around a call. How wide each is shows only at the end of the function.

use opsmith_core::RegisterClass;
use opsmith_core::internal::watch::SCALABLE;

use super::{Frame, Late};
use crate::address::Address;
use crate::convention::Preserved;
use crate::error::Error;
use crate::isa::{Direction, Emitted, Emitter, FrameOps, Isa};
use crate::register::{MachineRegister, MoveSize, RegisterSets};

/// The slot of each register that some call has to save.
pub(super) struct Saves(Vec<(MachineRegister, MoveSize, Address)>);

fn survives(register: MachineRegister, size: MoveSize, preserved: Preserved) -> bool {
    preserved.registers.contains(register)
        && (register.class == RegisterClass::General || size.width() <= preserved.bytes)
}

impl<I: Isa> Frame<'_, I> {
    /// Leaves a place to save or restore those of `held` that do not survive.
    pub(crate) fn keep_held(&mut self, a: &mut I::Assembler, way: Direction, held: RegisterSets, preserved: Preserved) {
        let held = held - (preserved.registers & RegisterSets::general(u64::MAX));
        if held != RegisterSets::NONE {
            self.late.push((a.gap(), Late::Held { way, held, preserved }));
        }
    }

    pub(super) fn place_held(&mut self) -> Result<Saves, Error> {
        let mut lost = RegisterSets::NONE;
        for (_, late) in &self.late {
            if let Late::Held { way: Direction::Store, held, preserved } = *late {
                lost = lost | held.iter().filter(|&it| !survives(it, self.size_in_use(it), preserved)).collect();
            }
        }
        let place = |register| {
            let size = self.size_in_use(register);
            Ok((register, size, self.slots.for_registers(&I::Ops::ROLES, size, 1)?))
        };
        lost.iter().map(place).collect::<Result<_, _>>().map(Saves)
    }

    fn size_in_use(&self, register: MachineRegister) -> MoveSize {
        let whole = I::Ops::whole_size(self.registers.features(), register.class);
        match (register.class == RegisterClass::Vector).then(|| self.registers.vector_width(register.number)) {
            None | Some(0 | SCALABLE) => whole,
            Some(bytes) => I::Ops::least_saved(bytes),
        }
    }
}

impl Saves {
    pub fn access<I: Isa>(
        &self,
        e: &mut Emitter<'_, I>,
        way: Direction,
        held: RegisterSets,
        preserved: Preserved,
    ) -> Emitted {
        let mut lost = self.0.iter().filter(|&&(it, size, _)| held.contains(it) && !survives(it, size, preserved));
        lost.try_for_each(|&(register, size, at)| I::Ops::access_held(e, way, register, size, at))
    }
}
