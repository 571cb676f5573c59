//! Describes a body to the allocators. Item n of the body is instruction n of the problem.

use opsmith_core::internal::watch::{FAMILIES, Traits};
use opsmith_core::{Access, RegisterClass, RegisterSet, RegisterUse, Role, VirtualRegister};
use opsmith_regalloc::{Allowed, Class, ClassId, Operand, Part, Problem, RegisterFile, Size, Value, ValueId};

use super::{idioms, is_system_call, size_of_use};
use crate::address::Callee;
use crate::convention::{Location, Placement};
use crate::error::{BuilderError, Error};
use crate::ir::{Blocks, CallArgument, CallItem, Description, FetchSource, Item, Note, PinnedValue};
use crate::isa::{BodyOf, BuilderOps, ContextOf, FrameOps, Isa, ItemOf};
use crate::manager::RegisterManager;
use crate::register::{MAX_REGISTERS, MachineRegister, Member, RegisterSets, Virtual, WORD, WORD_BYTES, class_id};
use crate::signature::Signature;

const CLASS_NAMES: [&str; FAMILIES.len()] = ["general", "vector", "mask", "float"];
/// No instruction has more register operands.
const MAX_OPERANDS: usize = 16;

/// The registers that the allocator owns.
#[derive(Clone, Copy)]
pub(super) struct Pool(pub RegisterSets);

impl Pool {
    pub fn of<I: Isa>(manager: &RegisterManager<I>) -> Self {
        let last_resort = (I::Ops::LAST_RESORT & manager.existing()) - manager.held();
        let unusable = I::Ops::unmovable(manager.features()) | RegisterSets::general(I::Ops::ROLES.scratch);
        Self((manager.free_registers() | last_resort) - unusable)
    }

    /// Whether the allocator assigns `register`. If not, it is a machine register outside the pool.
    #[inline]
    pub fn manages(self, register: Virtual) -> bool {
        register.number().is_none() || register.machine().is_some_and(|machine| self.0.contains(machine))
    }

    /// The allocation order is the one in which the manager would hand the registers out.
    pub fn register_file<I: Isa>(self, manager: &RegisterManager<I>, signature: &Signature<I>) -> RegisterFile {
        let preserved = I::Ops::preserved(manager.abi()).registers | signature.preserved_vectors();
        let mut file = RegisterFile::default();
        for ((class, name), first) in FAMILIES.into_iter().zip(CLASS_NAMES).zip(I::Ops::FIRST_CHOICE) {
            let ordinary = self.0 - I::Ops::LAST_RESORT;
            let tiers = [ordinary - preserved, ordinary & preserved, self.0 - ordinary];
            let mut order = Vec::with_capacity(self.0[class].count_ones() as usize);
            for tier in tiers {
                let mut rest = tier[class].rotate_right(first.into());
                while rest != 0 {
                    order.push((rest.trailing_zeros() as u8 + first) % u64::BITS as u8);
                    rest &= rest - 1;
                }
            }
            let count = (u64::BITS - manager.existing()[class].leading_zeros()) as u16;
            file.add(Class::new(name, count, order).saving(RegisterSet(preserved[class])));
        }
        file
    }
}

/// `earlier` lends its memory.
pub(super) fn describe<I: Isa>(
    body: &BodyOf<I>,
    manager: &RegisterManager<I>,
    signature: &Signature<I>,
    earlier: Problem,
) -> Result<Description, Error> {
    let blocks = Blocks::new(&body.items)?;
    let mut problem = earlier;
    problem.clear();
    problem.reserve(body.values.len(), body.items.len(), blocks.items.len());
    problem.assume_valid();
    let (instructions, pinned) = Default::default();
    let description = Description { problem, blocks, instructions, pinned, written: RegisterSets::NONE };
    let mut describer = Describer { body, manager, pool: Pool::of(manager), operands: Vec::new(), out: description };
    let mut successors = Vec::new();
    for (index, item) in body.items.iter().enumerate() {
        let problem = &mut describer.out.problem;
        match *item {
            Item::Plain(ref plain) => {
                let first = match plain.first {
                    Role::Use => Access::Read,
                    Role::Reuse => Access::ReadWrite,
                    _ => Access::Write,
                };
                problem.push_singles(first, &plain.values[..plain.count.into()]);
                continue;
            }
            Item::Bind(_) | Item::Note(Note::Source(_)) => {
                problem.push_singles(Access::Read, &[]);
                continue;
            }
            Item::Jump(_) | Item::FlagBranch { .. } => problem.push_singles(Access::Read, &[]),
            _ => describer.item(item, signature).map_err(|error| body.refuse(index, error))?,
        }
        if let Item::Inst { .. } | Item::Branch { .. } = item {
            describer.out.instructions.push(index);
        }
        if item.ends_block() {
            for label in item.successors() {
                let missing = || body.refuse(index, BuilderError::UnboundLabel(label));
                successors.push(describer.out.blocks.find(label).ok_or_else(missing)?);
            }
            describer.out.problem.end_block(successors.drain(..));
        }
    }
    let Description { problem, pinned, .. } = &mut describer.out;
    for info in body.values.iter() {
        let value = Value::new(class_id(info.class), info.size.max(I::Ops::min_move_size(info.class)));
        problem.add_value(value.group(info.count * info.width, info.alignment).strided(info.stride.max(1)));
    }
    pinned
        .iter()
        .for_each(|&PinnedValue { register, size }| _ = problem.add_value(Value::new(class_id(register.class), size)));
    Ok(describer.out)
}

struct Describer<'a, I: Isa> {
    body: &'a BodyOf<I>,
    manager: &'a RegisterManager<I>,
    pool: Pool,
    /// The operands of the current item. Emission takes their locations in the same order.
    operands: Vec<Operand>,
    out: Description,
}

impl<I: Isa> Describer<'_, I> {
    fn item(&mut self, item: &ItemOf<I>, signature: &Signature<I>) -> Result<(), Error> {
        match *item {
            Item::Inst { ref inst, context, is_joined } => return self.inst(inst, context, is_joined),
            Item::Branch { ref inst, is_joined, .. } => return self.inst(inst, ContextOf::<I>::default(), is_joined),
            Item::Call(ref call) => return self.call(call),
            Item::TailCall(ref call) => self.arguments(call),
            Item::Dispatch(ref dispatch) => self.add(dispatch.address, WORD, Operand::read),
            Item::Note(Note::Field { .. }) => {
                self.out.problem.push([]);
                self.out.problem.join_to_previous();
                return Ok(());
            }
            Item::Copy { to, from, count, size } => match (self.part(to, count, size), self.part(from, count, size)) {
                (Some(to), Some(from)) => {
                    self.out.problem.push_copy(to, from);
                    return Ok(());
                }
                (to, from) => self.operands.extend(to.map(Operand::write).into_iter().chain(from.map(Operand::read))),
            },
            Item::Constant { to, bytes, .. } => {
                if let Some(to) = self.part(to, 1, Size::Bytes(bytes.max(WORD_BYTES))) {
                    self.out.problem.push_constant(to);
                    return Ok(());
                }
            }
            Item::Undefined { to, count } => {
                let part = self.part(to, count, WORD);
                self.operands.extend(part.map(Operand::write));
            }
            Item::Entry(ref arguments) => {
                arguments
                    .iter()
                    .for_each(|it| self.add(it.value, WORD, |to| Operand::write(to).fixed(it.register.number)));
            }
            Item::Fetch { to, from } => {
                let size =
                    if let FetchSource::Memory(_, ty) = from { Size::Bytes(ty.bytes().max(WORD_BYTES)) } else { WORD };
                self.add(to, size, Operand::write);
                if let FetchSource::Through(source, _) | FetchSource::Bits(source, _) = from {
                    self.add(source, WORD, Operand::read);
                }
            }
            Item::Store { from, ty, .. } => self.add(from, Size::Bytes(ty.bytes()), Operand::read),
            Item::Table(ref table) => {
                self.add(table.index, WORD, Operand::read);
                table.temporaries.iter().for_each(|&to| self.add(to, WORD, |to| Operand::new(to, Access::EarlyWrite)));
            }
            Item::Return(ref results) => {
                results.iter().zip(signature.results()).for_each(|(&from, place)| self.pass(from, place, Access::Read));
            }
            Item::Note(_) | Item::Entries(_) | Item::Stop => {}
            Item::Plain(_) | Item::Bind(_) | Item::Jump(_) | Item::FlagBranch { .. } => {
                unreachable!("`describe` has a case for it")
            }
        }
        self.out.problem.push(self.operands.drain(..));
        Ok(())
    }

    fn inst(&mut self, inst: &I::Inst, context: ContextOf<I>, is_joined: bool) -> Result<(), Error> {
        let (mut positions, mut clobbers, mut checked) = ([None; MAX_OPERANDS], RegisterSets::NONE, Ok(()));
        let ignored = I::Ops::ignored_inputs(inst);
        I::Ops::visit(inst, context, &mut |operand| match operand {
            opsmith_core::Operand::Register(register, usage) if checked.is_ok() => {
                let Some(usage) = idioms::effective_use(ignored, register, usage, &self.body.values) else { return };
                let position = self.operands.len() as u8;
                checked = self.operand(register, usage).map(|found| {
                    positions[usize::from(usage.id)] = found.map(|_| position);
                    self.operands.extend(found);
                });
            }
            opsmith_core::Operand::State(class, numbers, access) if access.writes() => {
                clobbers = clobbers | RegisterSets::of(class, numbers.0);
            }
            _ => {}
        });
        checked?;
        // The visitor relates operands by id, and the problem by position.
        for operand in self.operands.iter_mut().filter(|operand| operand.apart_from != 0 || operand.tied_to.is_some()) {
            let apart = (0..MAX_OPERANDS).filter(|id| operand.apart_from >> id & 1 != 0);
            operand.apart_from = apart.filter_map(|id| positions[id]).fold(0, |set, position| set | 1 << position);
            operand.tied_to = operand.tied_to.and_then(|id| positions[usize::from(id)]);
        }
        let is_system_call = is_system_call::<I>(self.body, inst);
        if is_system_call {
            clobbers = clobbers | self.system_call(inst, context);
        }
        self.out.problem.push(self.operands.drain(..));
        if is_joined {
            self.out.problem.join_to_previous();
        }
        if clobbers != RegisterSets::NONE {
            // A system call keeps the callee-saved part of the vectors, unless it leaves streaming mode.
            let is_safe = is_system_call && !self.body.summary.traits.has(Traits::MODE_CHANGE);
            let safe = if is_safe { I::Ops::preserved(self.manager.abi()).registers } else { RegisterSets::NONE };
            self.out.written = self.out.written | (clobbers - safe);
            self.clobber(clobbers, 0);
        }
        Ok(())
    }

    /// Adds the operands of a system call, and returns what else it may clobber. The registers that it really uses
    /// depend on the system and the request, so every general register that the function pins counts as an operand.
    fn system_call(&mut self, inst: &I::Inst, context: ContextOf<I>) -> RegisterSets {
        let mut own = RegisterSets::NONE;
        I::Ops::visit(inst, context, &mut |operand| {
            if let opsmith_core::Operand::Register(register, usage) = operand {
                let number = register.number().or(usage.constraint.fixed());
                own = own | number.map(|number| MachineRegister { class: usage.class, number }).into_iter().collect();
            }
        });
        let passed = (self.body.summary.named & self.pool.0 & RegisterSets::ALL_GENERAL) - own;
        for MachineRegister { class, number } in passed.iter() {
            // A conditional write is a def that also keeps the earlier value live, if there is one.
            let operand = |part| Operand::new(part, Access::ConditionalWrite).fixed(number);
            self.add(Virtual::pinned(class, number), WORD, operand);
        }
        let preserved = I::Ops::preserved(self.manager.abi()).registers;
        ((self.pool.0 - preserved) | (self.pool.0 & I::Ops::SYSTEM_CALL_CLOBBERS)) - passed - own
    }

    fn operand(&mut self, register: Virtual, usage: RegisterUse) -> Result<Option<Operand>, Error> {
        let constraint = usage.constraint;
        if let Some(first) = register.machine().filter(|_| constraint.group.count > 1) {
            let members = (0..constraint.group.count)
                .map(|member| (first.number + member * constraint.group.stride) % MAX_REGISTERS);
            let mut members = members.map(|number| MachineRegister { number, ..first });
            if let Some(free) = members.find(|&member| self.pool.0.contains(member)) {
                return Err(BuilderError::GroupNotHeld(free.named::<I>()).into());
            }
        }
        let Some(part) = self.part(register, constraint.group.count, size_of_use(usage)) else { return Ok(None) };
        let allowed = match register.number().or(constraint.fixed()) {
            Some(number) => {
                self.manager.check_unheld(MachineRegister { class: usage.class, number }.into())?;
                Allowed::fixed(number)
            }
            None if self.pool.0[usage.class] & !constraint.allowed.0 == 0 => Allowed::ANY,
            None => self.out.problem.allow(constraint.allowed),
        };
        // A partial write replaces all of a one-byte value, so the old value need not be live.
        let is_byte = register.value_id().is_some_and(|value| self.body.values[value].size == Size::Bytes(1));
        let access = if is_byte && usage.access == Access::PartialWrite { Access::Write } else { usage.access };
        let mut operand = Operand::new(part, access).within(allowed).apart(constraint.apart_from.into());
        operand.tied_to = constraint.tied_to;
        Ok(Some(operand))
    }

    fn arguments(&mut self, call: &CallItem) {
        if let Callee::Register(address) = call.callee {
            self.add(address, WORD, |address| Operand::read(address).or_slot());
        }
        for (argument, place) in call.arguments.iter().zip(&call.places.parameters) {
            if let CallArgument::Value(from) = *argument {
                self.pass(from, place, Access::Read);
            }
        }
    }

    fn call(&mut self, call: &CallItem) -> Result<(), Error> {
        if call.is_simple && !matches!(call.callee, Callee::Register(_)) && self.manager.held() == RegisterSets::NONE {
            let values = &self.body.values;
            let mut add = |register: Virtual, place: &Placement, access| {
                if let (Some(Member { value, index }), Location::Register(at)) = (register.member(), place.location) {
                    self.operands
                        .push(Operand::new(value.part(index * values[value].width, 1), access).fixed(at.number));
                }
            };
            for (argument, place) in call.arguments.iter().zip(&call.places.parameters) {
                if let CallArgument::Value(from) = *argument {
                    add(from, place, Access::Read);
                }
            }
            call.results
                .iter()
                .flatten()
                .zip(&call.places.results)
                .for_each(|(&to, place)| add(to, place, Access::Write));
        } else {
            self.arguments(call);
            for (to, place) in call.results.iter().zip(&call.places.results) {
                to.iter().for_each(|&to| self.pass(to, place, Access::Write));
            }
        }
        self.out.problem.push(self.operands.drain(..));
        let preserved = call.places.preserved;
        self.clobber(self.manager.existing() - preserved.registers, 0);
        self.clobber(preserved.registers - RegisterSets::ALL_GENERAL, preserved.bytes);
        Ok(())
    }

    /// Adds an argument or result. It is fixed to its register if the allocator can put it there. Otherwise the frame
    /// moves it.
    #[inline]
    fn pass(&mut self, register: Virtual, place: &Placement, access: Access) {
        let class = I::Ops::class_of(place.ty);
        let is_free = |&at: &MachineRegister| at.class == class && !self.manager.held().contains(at);
        let target = place.register().filter(is_free);
        self.add(register, Size::Bytes(place.ty.held().bytes().max(WORD_BYTES)), |part| {
            match (Operand::new(part, access), target) {
                (operand, Some(at)) => operand.fixed(at.number),
                (operand, None) if access == Access::Read => operand.or_slot(),
                (operand, None) => operand,
            }
        });
    }

    fn clobber(&mut self, registers: RegisterSets, surviving_bytes: u16) {
        for (class, numbers) in (0..).zip((registers & self.manager.existing()).0) {
            if numbers != 0 {
                self.out.problem.clobber(ClassId(class), RegisterSet(numbers), surviving_bytes);
            }
        }
    }

    fn add(&mut self, register: Virtual, size: Size, operand: impl FnOnce(Part) -> Operand) {
        let part = self.part(register, 1, size);
        self.operands.extend(part.map(operand));
    }

    /// The allocator's name for `count` registers from `register` on. `None` for a machine register outside the pool.
    /// The value of a pinned register grows to `size`.
    #[inline]
    fn part(&mut self, register: Virtual, count: u8, size: Size) -> Option<Part> {
        if let Some(Member { value, index }) = register.member() {
            return Some(value.part(index * self.body.values[value].width, count));
        }
        let machine = register.machine()?;
        if !self.pool.0.contains(machine) {
            let roles = I::Ops::ROLES;
            if machine.class == RegisterClass::General
                && [Some(roles.frame_pointer), roles.link].contains(&Some(machine.number))
            {
                self.out.written.insert(machine);
            }
            return None;
        }
        let pinned = &mut self.out.pinned;
        let index = pinned.iter().position(|known| known.register == machine).unwrap_or_else(|| {
            pinned.push(PinnedValue { register: machine, size: I::Ops::min_move_size(machine.class) });
            pinned.len() - 1
        });
        pinned[index].size = pinned[index].size.max(size);
        Some(ValueId((self.body.values.len() + index) as u32).part(0, 1))
    }
}
