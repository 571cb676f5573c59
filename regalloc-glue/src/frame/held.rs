//! Saves the registers that are in use around a call. How wide each is shows only at the end of the function.

use opsmith_core::RegisterClass;
use opsmith_core::watch::SCALABLE;

use super::{Frame, Late};
use crate::isa::{Address, Direction, Emitted, Emitter, Machine, Preserved, Size};
use crate::register::Registers;
use crate::{Error, Isa, MachineRegister};

/// The slot of each register that some call has to save.
pub(super) struct Saves(Vec<(MachineRegister, Size, Address)>);

fn survives(register: MachineRegister, size: Size, preserved: Preserved) -> bool {
    preserved.registers.contains(register)
        && (register.class == RegisterClass::General || size.width() <= preserved.bytes)
}

impl<I: Isa> Frame<'_, I> {
    /// Leaves a place to save or restore those of `held` that do not survive.
    pub(crate) fn keep_held(&mut self, a: &mut I::Assembler, way: Direction, held: Registers, preserved: Preserved) {
        let held = held - (preserved.registers & Registers::general(u64::MAX));
        if held != Registers::NONE {
            self.late.push((a.gap(), Late::Held { way, held, preserved }));
        }
    }

    pub(super) fn place_held(&mut self) -> Result<Saves, Error> {
        let mut lost = Registers::NONE;
        for (_, late) in &self.late {
            if let Late::Held { way: Direction::Store, held, preserved } = *late {
                lost = lost | held.iter().filter(|&it| !survives(it, self.size_in_use(it), preserved)).collect();
            }
        }
        let place = |register| {
            let size = self.size_in_use(register);
            Ok((register, size, self.slots.for_registers(&I::Machine::ROLES, size, 1)?))
        };
        lost.iter().map(place).collect::<Result<_, _>>().map(Saves)
    }

    fn size_in_use(&self, register: MachineRegister) -> Size {
        let whole = I::Machine::whole_size(self.registers.features(), register.class);
        match (register.class == RegisterClass::Vector).then(|| self.registers.vector_width(register.number)) {
            None | Some(0 | SCALABLE) => whole,
            Some(bytes) => I::Machine::least_saved(bytes),
        }
    }
}

impl Saves {
    pub fn access<I: Isa>(
        &self,
        e: &mut Emitter<'_, I>,
        way: Direction,
        held: Registers,
        preserved: Preserved,
    ) -> Emitted {
        let mut lost = self.0.iter().filter(|&&(it, size, _)| held.contains(it) && !survives(it, size, preserved));
        lost.try_for_each(|&(register, size, at)| I::Machine::access_held(e, way, register, size, at))
    }
}
