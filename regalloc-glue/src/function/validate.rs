//! Checks each instruction and register as the builder gets it, and learns what the later passes need.

use opsmith_core::internal::watch::Traits;
use opsmith_core::{Flow, Group, Label, Operand, RegisterClass, RegisterUse, Target};
use opsmith_regalloc::Size;

use super::clobbers::LocalFlags;
use super::{FunctionBuilder, size_of_use, size_of_view};
use crate::error::{Error, refusal};
use crate::ir::Item;
use crate::isa::{BuilderOps, ContextOf, InstSummary, Isa, RegisterType, VirtualType};
use crate::register::{MAX_VALUES, MachineRegister, MoveSize, Virtual};

/// What an instruction does to its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    None,
    Jump(Label),
    Branch(Label),
    Fault,
}

/// An instruction that has been accepted.
#[derive(Clone, Copy)]
pub(super) struct Validated {
    pub ending: Ending,
    /// The flags after it.
    pub flags: LocalFlags,
    traits: Traits,
    addressed: Option<Label>,
}

impl<I: Isa> FunctionBuilder<'_, I> {
    pub(super) fn push_inst(&mut self, inst: I::Inst, context: ContextOf<I>, is_joined: bool, validated: Validated) {
        let Validated { ending, flags, traits, addressed } = validated;
        let is_joined = is_joined | (ending == Ending::None && std::mem::take(&mut self.has_prefix));
        match ending {
            Ending::Jump(target) => self.jump(target),
            Ending::Branch(taken) => {
                let next = self.label();
                self.push(Item::Branch { inst, is_joined, taken, next });
                self.body.items.push(Item::Bind(next));
                self.fall_through = Some(next);
            }
            Ending::None => self.push(Item::Inst { inst, context, is_joined }),
            Ending::Fault => {
                self.push(Item::Inst { inst, context, is_joined });
                self.push(Item::Stop);
            }
        }
        (self.flags, self.has_prefix) = (flags, traits.has(Traits::PREFIX));
        let summary = &mut self.body.summary;
        summary.traits = summary.traits | traits;
        summary.has_distant_flags |= flags.reads_from_afar;
        summary.addressed.extend(addressed);
    }

    /// Checks an instruction that comes after `flags`, and learns the shapes of its registers.
    pub(super) fn validate(
        &mut self,
        inst: &I::Inst,
        context: ContextOf<I>,
        mut flags: LocalFlags,
    ) -> Result<Validated, Error> {
        I::Ops::check_available(inst, self.frame.registers.features())?;
        let InstSummary { traits, reference, slot_frame } = I::Ops::summarize(inst);
        if !self.body.summary.stamp.owns(slot_frame) {
            return Err(refusal(inst, "it names a stack slot of another function"));
        }
        let label = match reference {
            Some(Target::Label(label)) => Some(self.a.own_label(label).map_err(|error| refusal(inst, error))?),
            _ => None,
        };
        let (mut flow, mut checked) = (None, Ok(()));
        I::Ops::visit(inst, context, |operand| match operand {
            Operand::Register(register, usage) if checked.is_ok() => checked = self.note_operand(register, usage),
            Operand::Flags(effects) if checked.is_ok() => checked = flags.apply::<I>(effects, traits),
            Operand::Flow(found) => flow = Some(found),
            _ => {}
        });
        let target = || {
            let reason = "a jump goes to a label of the function, or through `jump_table`";
            I::Ops::branch_target(inst).and(label).ok_or_else(|| refusal(inst, reason))
        };
        let ending = match flow {
            Some(Flow::Jump) => target().map(Ending::Jump),
            Some(Flow::Branch) => target().map(Ending::Branch),
            Some(Flow::Fault) => Ok(Ending::Fault),
            Some(Flow::Call) => Err(refusal(inst, "a call needs its signature: use `call`")),
            Some(Flow::Return) => Err(refusal(inst, "a return needs the epilogue: use `ret`")),
            _ => Ok(Ending::None),
        }?;
        checked.map_err(|error| refusal(inst, error))?;
        Ok(Validated { ending, flags, traits, addressed: label.filter(|_| ending == Ending::None) })
    }

    fn note_machine(&mut self, first: MachineRegister, size: Size, group: Group) {
        self.body.summary.named.insert(first);
        let size = MoveSize::of(size, 1);
        for member in 0..group.count {
            let number = first.number.wrapping_add(member * group.stride) % 32;
            self.frame.registers.note_view(MachineRegister { number, ..first }, size);
        }
    }

    fn note_operand(&mut self, register: Virtual, usage: RegisterUse) -> Result<(), Error> {
        if usage.access.writes() {
            self.check_writable(register)?;
        }
        let Some((index, member)) = register.part() else {
            register
                .machine()
                .into_iter()
                .for_each(|first| self.note_machine(first, size_of_use(usage), usage.constraint.group));
            return Ok(());
        };
        self.note_use(register, usage.class, size_of_use(usage))?;
        let (shape, group) = (&mut self.body.values[index], usage.constraint.group);
        if group.count > shape.count - member {
            return Err(Error::invalid(format_args!("{register} is not the first of {} in a group", group.count)));
        }
        if group.count > 1 {
            if shape.stride != 0 && shape.stride != group.stride {
                return Err(Error::invalid(format_args!("{register} has a stride of {} elsewhere", shape.stride)));
            }
            shape.stride = group.stride;
        }
        shape.alignment = shape.alignment.max(group.alignment);
        Ok(())
    }

    /// Refuses a register of another function or family, and widens it to `size`.
    pub(crate) fn note_use(&mut self, register: Virtual, class: RegisterClass, size: Size) -> Result<(), Error> {
        let found = match register.part().map(|(index, member)| (self.body.values.get_mut(index), index, member)) {
            None => {
                let checked = register.machine().map(|it| self.frame.registers.check_exists(it).map(|()| it.class));
                register.machine().into_iter().for_each(|machine| self.note_machine(machine, size, Group::SINGLE));
                checked
            }
            Some((Some(shape), _, member))
                if member < shape.count && register.function() == self.body.summary.stamp =>
            {
                shape.size = if shape.class == class { shape.size.max(size) } else { shape.size };
                Some(Ok(shape.class))
            }
            Some((_, MAX_VALUES, _)) => {
                return Err(Error::invalid(format_args!("a function has at most {MAX_VALUES} virtual registers")));
            }
            Some(_) => return Err(Error::invalid(format_args!("{register} is no register of this function"))),
        };
        if found.transpose()? == Some(class) {
            return Ok(());
        }
        let (name, family) = (self.body.name(register), format!("{class:?}").to_lowercase());
        Err(Error::invalid(format_args!("{name} is no {family} register")))
    }

    pub(super) fn checked<T: VirtualType>(&mut self, register: T) -> Result<Virtual, Error> {
        self.frame.registers.check_view::<T::Machine>()?;
        self.note_use(register.into(), T::Machine::CLASS, size_of_view::<T::Machine>()).map(|()| register.into())
    }

    pub(super) fn written<T: VirtualType>(&mut self, register: T) -> Result<Virtual, Error> {
        self.check_writable(register.into())?;
        self.checked(register)
    }

    pub(super) fn check_writable(&self, register: Virtual) -> Result<(), Error> {
        register.machine().map_or(Ok(()), |machine| self.frame.check_writable(machine))
    }
}
