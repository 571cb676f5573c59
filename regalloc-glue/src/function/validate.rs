//! Validates each instruction and register as the builder gets it, and records what the later steps need.

use opsmith_core::internal::watch::Traits;
use opsmith_core::{Flow, Group, Label, Operand, RegisterClass, RegisterUse, Target};
use opsmith_regalloc::Size;

use super::clobbers::LocalFlags;
use super::{FunctionBuilder, size_of_use, size_of_view};
use crate::error::{BuilderError, Error, refusal};
use crate::ir::Item;
use crate::isa::{BuilderOps, ContextOf, InstSummary, Isa, RegisterType, VirtualType};
use crate::register::{MAX_REGISTERS, MAX_VALUES, MachineRegister, Member, MoveSize, Virtual};

/// How an instruction ends its block, if it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Terminator {
    None,
    Jump(Label),
    Branch(Label),
    Fault,
}

/// An instruction that has been accepted.
#[derive(Clone, Copy)]
pub(super) struct Validated {
    pub terminator: Terminator,
    /// The flags after it.
    pub flags: LocalFlags,
    traits: Traits,
    /// A label whose address it takes.
    addressed: Option<Label>,
}

impl<I: Isa> FunctionBuilder<'_, I> {
    pub(super) fn push_inst(&mut self, inst: I::Inst, context: ContextOf<I>, is_joined: bool, validated: Validated) {
        let Validated { terminator, flags, traits, addressed } = validated;
        let is_joined = is_joined | (terminator == Terminator::None && std::mem::take(&mut self.has_prefix));
        match terminator {
            Terminator::Jump(target) => self.jump(target),
            Terminator::Branch(taken) => {
                let next = self.label();
                self.push(Item::Branch { inst, is_joined, taken, next });
                self.body.items.push(Item::Bind(next));
                self.fall_through = Some(next);
            }
            Terminator::None => self.push(Item::Inst { inst, context, is_joined }),
            Terminator::Fault => {
                self.push(Item::Inst { inst, context, is_joined });
                self.push(Item::Stop);
            }
        }
        (self.flags, self.has_prefix) = (flags, traits.has(Traits::PREFIX));
        let summary = &mut self.body.summary;
        summary.traits = summary.traits | traits;
        summary.has_live_in_flags |= flags.reads_live_in;
        summary.addressed.extend(addressed);
    }

    /// Validates an instruction, and updates the sizes and group layouts of its values. `flags` is the state before it.
    pub(super) fn validate(
        &mut self,
        inst: &I::Inst,
        context: ContextOf<I>,
        mut flags: LocalFlags,
    ) -> Result<Validated, Error> {
        I::Ops::check_available(inst, self.frame.registers.features())?;
        let InstSummary { traits, reference, slot_frame } = I::Ops::summarize(inst);
        if !self.body.summary.stamp.owns(slot_frame) {
            return Err(refusal(inst, BuilderError::ForeignSlot));
        }
        let label = match reference {
            Some(Target::Label(label)) => Some(self.a.own_label(label).map_err(|error| refusal(inst, error))?),
            _ => None,
        };
        let (mut flow, mut checked) = (None, Ok(()));
        I::Ops::visit(inst, context, &mut |operand| match operand {
            Operand::Register(register, usage) if checked.is_ok() => checked = self.note_operand(register, usage),
            Operand::Flags(effects) if checked.is_ok() => checked = flags.apply::<I>(effects, traits),
            Operand::Flow(found) => flow = Some(found),
            _ => {}
        });
        let target = || I::Ops::branch_target(inst).and(label).ok_or_else(|| refusal(inst, BuilderError::JumpOutside));
        let terminator = match flow {
            Some(Flow::Jump) => target().map(Terminator::Jump),
            Some(Flow::Branch) => target().map(Terminator::Branch),
            Some(Flow::Fault) => Ok(Terminator::Fault),
            Some(Flow::Call) => Err(refusal(inst, BuilderError::PlainCall)),
            Some(Flow::Return) => Err(refusal(inst, BuilderError::PlainReturn)),
            _ => Ok(Terminator::None),
        }?;
        checked.map_err(|error| refusal(inst, error))?;
        Ok(Validated { terminator, flags, traits, addressed: label.filter(|_| terminator == Terminator::None) })
    }

    fn note_machine(&mut self, first: MachineRegister, size: Size, group: Group) {
        self.body.summary.named.insert(first);
        let size = MoveSize::of(size, 1);
        for member in 0..group.count {
            let number = first.number.wrapping_add(member * group.stride) % MAX_REGISTERS;
            self.frame.registers.note_view(MachineRegister { number, ..first }, size);
        }
    }

    fn note_operand(&mut self, register: Virtual, usage: RegisterUse) -> Result<(), Error> {
        if usage.access.writes() {
            self.check_writable(register)?;
        }
        let Some(Member { value, index }) = register.member() else {
            if let Some(first) = register.machine() {
                self.note_machine(first, size_of_use(usage), usage.constraint.group);
            }
            return Ok(());
        };
        self.note_use(register, usage.class, size_of_use(usage))?;
        let (info, group) = (&mut self.body.values[value], usage.constraint.group);
        if group.count > info.count - index {
            return Err(BuilderError::GroupTooShort { register, count: group.count }.into());
        }
        if group.count > 1 {
            if info.stride != 0 && info.stride != group.stride {
                return Err(BuilderError::OtherStride { register, stride: info.stride }.into());
            }
            info.stride = group.stride;
        }
        info.alignment = info.alignment.max(group.alignment);
        Ok(())
    }

    /// Records a use of `register` at `size`. It refuses a register of another function, or of another family than
    /// `class`.
    pub(crate) fn note_use(&mut self, register: Virtual, class: RegisterClass, size: Size) -> Result<(), Error> {
        let found = match register.member() {
            None => register.machine().map(|machine| {
                self.note_machine(machine, size, Group::SINGLE);
                self.frame.registers.check_exists(machine).map(|()| machine.class)
            }),
            Some(member)
                if let Some(info) = self.body.values.get_mut(member.value)
                    && member.index < info.count
                    && register.function() == self.body.summary.stamp =>
            {
                info.size = if info.class == class { info.size.max(size) } else { info.size };
                Some(Ok(info.class))
            }
            Some(member) if member.value.0 as usize == MAX_VALUES => {
                return Err(BuilderError::TooManyValues.into());
            }
            Some(_) => return Err(BuilderError::ForeignRegister(register).into()),
        };
        if found.transpose()? == Some(class) {
            return Ok(());
        }

        Err(BuilderError::WrongClass { register: self.body.name(register).to_string(), class }.into())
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
