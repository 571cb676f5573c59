//! Moves arguments and results to the places that a convention gives them.

use opsmith_core::RegisterClass;

use super::slots::StackSlot;
use super::{Deferred, Frame};
use crate::address::Address;
use crate::convention::Placement;
use crate::error::{Error, SignatureError};
use crate::isa::{Direction, FrameOps, Isa, RegisterType};
use crate::manager::Scoped;
use crate::register::{MachineRegister, MoveSize, RegisterSets, WORD_BYTES};
use crate::value_type::Type;

/// An argument or result that is handed to a frame. It converts from a register, an integer or a [`StackSlot`]. An
/// integer for a floating-point type gives its bits, and a slot stands for its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input(InputKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum InputKind {
    Register(MachineRegister),
    Constant(i128),
    Slot(StackSlot),
}

impl<T: RegisterType> From<T> for Input {
    fn from(register: T) -> Self {
        register.machine().into()
    }
}

impl<T: RegisterType> From<&Scoped<'_, T>> for Input {
    fn from(guard: &Scoped<'_, T>) -> Self {
        guard.machine().into()
    }
}

impl From<MachineRegister> for Input {
    fn from(register: MachineRegister) -> Self {
        Self(InputKind::Register(register))
    }
}

impl From<StackSlot> for Input {
    fn from(slot: StackSlot) -> Self {
        Self(InputKind::Slot(slot))
    }
}

macro_rules! constants {
    ($($type:ty)*) => {$(
        impl From<$type> for Input {
            fn from(value: $type) -> Self {
                Self(InputKind::Constant(value as i128))
            }
        }
    )*};
}
constants!(i32 u32 i64 u64 usize);

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Register(MachineRegister),
    Memory(Address),
    Constant(u64),
    AddressOf(Address),
}

impl Source {
    /// The same source, addressed after the stack pointer has gone down by `bytes`.
    pub(super) fn displaced<I: Isa>(self, bytes: u32) -> Self {
        let moved = |at: Address| if at.base == I::Ops::ROLES.stack_pointer { at.plus(bytes as i32) } else { at };
        match self {
            Self::Memory(at) => Self::Memory(moved(at)),
            Self::AddressOf(at) => Self::AddressOf(moved(at)),
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub to: MachineRegister,
    pub from: Source,
    pub ty: Type,
}

impl<I: Isa> Frame<'_, I> {
    pub(super) const MOVE_TEMP: MachineRegister = MachineRegister::general(I::Ops::ROLES.move_temp);

    /// Checks the user's inputs against the types of their places.
    pub(super) fn sources(&self, inputs: &[Input], places: &[Placement]) -> Result<Vec<Source>, Error> {
        inputs.iter().zip(places).map(|(input, place)| self.source(*input, place.ty)).collect()
    }

    fn source(&self, input: Input, ty: Type) -> Result<Source, Error> {
        match input.0 {
            InputKind::Register(register) => {
                self.check_register(register, ty)?;
                self.registers.note_view(register, ty.size());
                Ok(Source::Register(register))
            }
            InputKind::Slot(slot) if ty.held() == Type::I64 => {
                self.slot_address(slot, 0, if ty.is_struct() { ty.bytes().into() } else { 0 }).map(Source::AddressOf)
            }
            InputKind::Slot(_) => Err(SignatureError::SlotAs(ty).into()),
            InputKind::Constant(_) if ty.is_vector() => Err(SignatureError::VectorConstant.into()),
            InputKind::Constant(value) => {
                // Both the signed and the unsigned range of the type are accepted.
                let half = 1 << (8 * ty.held().bytes() - 1);
                if !(-half..2 * half).contains(&value) {
                    return Err(opsmith_core::Error::out_of_range("constant", value, -half..=2 * half - 1).into());
                }
                Ok(Source::Constant(value as u64))
            }
        }
    }

    /// Checks a value that a call is to record.
    pub(super) fn noted_source(&self, input: Input) -> Result<Source, Error> {
        let is_float = matches!(input.0, InputKind::Register(register) if register.class != RegisterClass::General);
        self.source(input, if is_float { Type::F64 } else { Type::I64 })
    }

    /// Refuses a register that cannot hold a `ty` while a call or return is made.
    pub(super) fn check_register(&self, register: MachineRegister, ty: Type) -> Result<(), Error> {
        self.registers.check_exists(register)?;
        let roles = I::Ops::ROLES;
        if RegisterSets::general(roles.scratch | 1 << roles.stack_pointer).contains(register) {
            return Err(Error::NotAllocatable(register.named::<I>()));
        }
        if register.class != I::Ops::class_of(ty) {
            return Err(SignatureError::RegisterClass { register: register.named::<I>(), ty }.into());
        }
        Ok(())
    }

    /// If a source is the general register `number`, spills it so that the register can be overwritten.
    pub(super) fn evict(&mut self, a: &mut I::Assembler, number: u8, sources: &mut [Source]) -> Result<(), Error> {
        let register = MachineRegister::general(number);
        if sources.contains(&Source::Register(register)) {
            let at = self.spill(a, register, MoveSize::WORD)?;
            let same = sources.iter_mut().filter(|source| **source == Source::Register(register));
            same.for_each(|source| *source = Source::Memory(at));
        }
        Ok(())
    }

    pub(super) fn spill(
        &mut self,
        a: &mut I::Assembler,
        from: MachineRegister,
        size: MoveSize,
    ) -> Result<Address, Error> {
        let at = self.slots.temporary_for(&I::Ops::ROLES, size)?;
        I::Ops::access(&mut self.emitter(a), Direction::Store, from, size, at)?;
        Ok(at)
    }

    pub(super) fn store_register(
        &mut self,
        a: &mut I::Assembler,
        register: MachineRegister,
        size: MoveSize,
        to: Address,
    ) -> Result<(), Error> {
        let direction = Direction::Store;
        if to.base == Address::CALLER {
            self.deferred.push((a.gap(), Deferred::Argument { direction, register, size, offset: to.offset }));
            return Ok(());
        }
        Ok(I::Ops::access(&mut self.emitter(a), direction, register, size, to)?)
    }

    /// Stores `size` of a value of type `ty`. It may clobber the move temporary.
    pub(super) fn store_value(
        &mut self,
        a: &mut I::Assembler,
        from: Source,
        ty: Type,
        size: MoveSize,
        to: Address,
    ) -> Result<(), Error> {
        if ty.is_struct() {
            return self.copy_struct(a, from, ty, to);
        }
        let is_narrow = ty.is_integer() && ty != Type::I64;
        if let (Source::Register(register), false) = (from, is_narrow) {
            return self.store_register(a, register, size, to);
        }
        self.written.insert(Self::MOVE_TEMP);
        if let (Source::Memory(from), true) = (from, ty.is_vector()) {
            for offset in (0..i32::from(ty.bytes())).step_by(WORD_BYTES.into()) {
                let e = &mut self.emitter(a);
                I::Ops::access(e, Direction::Load, Self::MOVE_TEMP, MoveSize::WORD, from.plus(offset))?;
                self.store_register(a, Self::MOVE_TEMP, MoveSize::WORD, to.plus(offset))?;
            }
            return Ok(());
        }
        self.load_value(a, Move { to: Self::MOVE_TEMP, from, ty })?;
        I::Ops::extend(&mut self.emitter(a), Self::MOVE_TEMP.number, ty)?;
        self.store_register(a, Self::MOVE_TEMP, size, to)
    }

    pub(super) fn load_value(&self, a: &mut I::Assembler, Move { to, from, ty }: Move) -> Result<(), Error> {
        let e = &mut self.emitter(a);
        Ok(match from {
            Source::Register(from) if from == to => Ok(()),
            Source::Register(from) => I::Ops::copy(e, to, from, ty.size()),
            Source::Memory(at) => I::Ops::access(e, Direction::Load, to, ty.size(), at),
            Source::Constant(value) => I::Ops::constant(e, to.number, value),
            Source::AddressOf(at) => I::Ops::address(e, to.number, at),
        }?)
    }

    /// Puts floating-point constants into memory, as no instruction loads one into its register.
    pub(super) fn spill_float_constants(
        &mut self,
        a: &mut I::Assembler,
        sources: &mut [Source],
        places: &[Placement],
    ) -> Result<(), Error> {
        for (index, place) in places.iter().enumerate() {
            if matches!(sources[index], Source::Constant(_)) && !place.ty.is_integer() {
                self.evict(a, Self::MOVE_TEMP.number, sources)?;
                let at = self.slots.temporary_for(&I::Ops::ROLES, place.ty.size())?;
                self.store_value(a, sources[index], place.ty, place.ty.size(), at)?;
                sources[index] = Source::Memory(at);
            }
        }
        Ok(())
    }

    /// Resolves a parallel move: each destination gets what its source held before any of the moves. The stack pointer
    /// is `displacement` bytes below its usual place.
    pub(super) fn parallel_move(
        &mut self,
        a: &mut I::Assembler,
        moves: impl Iterator<Item = Move>,
        displacement: u32,
    ) -> Result<(), Error> {
        let mut needed = Vec::new();
        moves.filter(|step| step.from != Source::Register(step.to)).for_each(|step| needed.push(step));
        self.resolve_moves(a, needed, displacement)
    }

    fn resolve_moves(&mut self, a: &mut I::Assembler, mut moves: Vec<Move>, displacement: u32) -> Result<(), Error> {
        while !moves.is_empty() {
            let is_needed = |register| moves.iter().any(|step| step.from == Source::Register(register));
            if let Some(ready) = moves.iter().position(|step| !is_needed(step.to)) {
                let step = moves.remove(ready);
                self.written.insert(step.to);
                self.load_value(a, Move { from: step.from.displaced::<I>(displacement), ..step })?;
                continue;
            }
            // Only cycles are left. One is broken by moving a source to the stack.
            let Move { from: Source::Register(from), ty, .. } = moves[0] else { unreachable!("it would be ready") };
            moves[0].from = Source::Memory(self.slots.temporary_for(&I::Ops::ROLES, ty.size())?);
            if let Source::Memory(at) = moves[0].from.displaced::<I>(displacement) {
                I::Ops::access(&mut self.emitter(a), Direction::Store, from, ty.size(), at)?;
            }
        }
        Ok(())
    }

    /// Sets the registers among `places` and makes `extra_moves`, all as one parallel move. Then it extends narrow
    /// integers.
    pub(super) fn fill_registers(
        &mut self,
        a: &mut I::Assembler,
        sources: &[Source],
        places: &[Placement],
        extra_moves: impl IntoIterator<Item = Move>,
        displacement: u32,
    ) -> Result<(), Error> {
        let moves = sources
            .iter()
            .zip(places)
            .flat_map(|(&from, place)| place.registers().map(move |to| Move { to, from, ty: place.passed_type() }));
        self.parallel_move(a, moves.chain(extra_moves), displacement)?;
        for place in places {
            if let Some(MachineRegister { class: RegisterClass::General, number }) = place.register() {
                I::Ops::extend(&mut self.emitter(a), number, place.passed_type())?;
            }
        }
        Ok(())
    }
}
