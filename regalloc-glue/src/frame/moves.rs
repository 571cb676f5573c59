//! Brings values to the places that a convention has for them.

use opsmith_core::RegisterClass;

use super::Frame;
use super::slots::StackSlot;
use crate::address::Address;
use crate::convention::Placement;
use crate::error::Error;
use crate::isa::{Direction, FrameOps, Isa, RegisterType};
use crate::register::{MachineRegister, MoveSize, RegisterSets};
use crate::value_type::Type;

/// An argument or result as it is handed over. It converts from a register, from an integer, which for a
/// floating-point type is its bits, and from a [`StackSlot`], which stands for its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input(Given);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Given {
    Register(MachineRegister),
    Constant(i128),
    Slot(StackSlot),
}

impl<T: RegisterType> From<T> for Input {
    fn from(register: T) -> Self {
        register.machine().into()
    }
}

impl From<MachineRegister> for Input {
    fn from(register: MachineRegister) -> Self {
        Self(Given::Register(register))
    }
}

impl From<StackSlot> for Input {
    fn from(slot: StackSlot) -> Self {
        Self(Given::Slot(slot))
    }
}

macro_rules! constants {
    ($($type:ty)*) => {$(
        impl From<$type> for Input {
            fn from(value: $type) -> Self {
                Self(Given::Constant(value as i128))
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
    /// The same, after the stack pointer has gone down by `bytes`.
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
    const CARRIER: MachineRegister = MachineRegister::general(I::Ops::ROLES.carrier);

    /// Checks what a user hands over against its places.
    pub(super) fn sources(&self, what: &str, inputs: &[Input], places: &[Placement]) -> Result<Vec<Source>, Error> {
        check_count(what, inputs.len(), places.len())?;
        inputs.iter().zip(places).map(|(input, place)| self.source(*input, place.ty)).collect()
    }

    fn source(&self, input: Input, ty: Type) -> Result<Source, Error> {
        match input.0 {
            Given::Register(register) => {
                self.check_register(register, ty)?;
                self.registers.note_view(register, ty.size());
                Ok(Source::Register(register))
            }
            Given::Slot(slot) if ty == Type::I64 => self.slot_address(slot, 0, 0).map(Source::AddressOf),
            Given::Slot(_) => Err(Error::invalid(format_args!("the address of a slot is an I64, not {ty:?}"))),
            Given::Constant(_) if ty.is_vector() => Err(Error::invalid("a vector cannot be given as a constant")),
            Given::Constant(value) => {
                let half = 1 << (8 * ty.bytes() - 1);
                if !(-half..2 * half).contains(&value) {
                    return Err(opsmith_core::Error::out_of_range("constant", value, -half..=2 * half - 1).into());
                }
                Ok(Source::Constant(value as u64))
            }
        }
    }

    /// Refuses a register that cannot hold a `ty` while a call or return is made.
    pub(super) fn check_register(&self, register: MachineRegister, ty: Type) -> Result<(), Error> {
        self.registers.check_exists(register)?;
        let roles = I::Ops::ROLES;
        if RegisterSets::general(roles.scratch | 1 << roles.stack_pointer).contains(register) {
            return Err(Error::NotAllocatable(register.named::<I>()));
        }
        if register.class != I::Ops::class_of(ty) {
            return Err(Error::invalid(format_args!("{} cannot hold a value of type {ty:?}", register.named::<I>())));
        }
        Ok(())
    }

    /// Moves a general register out of the way of `sources`.
    pub(super) fn evict(&mut self, a: &mut I::Assembler, number: u8, sources: &mut [Source]) -> Result<(), Error> {
        let register = MachineRegister::general(number);
        if sources.contains(&Source::Register(register)) {
            let at = self.stash(a, register, MoveSize::Bytes(8))?;
            let same = sources.iter_mut().filter(|source| **source == Source::Register(register));
            same.for_each(|source| *source = Source::Memory(at));
        }
        Ok(())
    }

    pub(super) fn stash(
        &mut self,
        a: &mut I::Assembler,
        from: MachineRegister,
        size: MoveSize,
    ) -> Result<Address, Error> {
        let at = self.slots.temporary_for(&I::Ops::ROLES, size)?;
        I::Ops::access(&mut self.emitter(a), Direction::Store, from, size, at)?;
        Ok(at)
    }

    /// Puts `size` of a value of type `ty` into memory. It may change the carrier.
    pub(super) fn put(
        &mut self,
        a: &mut I::Assembler,
        from: Source,
        (ty, size): (Type, MoveSize),
        to: Address,
    ) -> Result<(), Error> {
        let is_narrow = ty.is_integer() && ty != Type::I64;
        if let (Source::Register(register), false) = (from, is_narrow) {
            return Ok(I::Ops::access(&mut self.emitter(a), Direction::Store, register, size, to)?);
        }
        self.written.insert(Self::CARRIER);
        let e = &mut self.emitter(a);
        if let (Source::Memory(from), true) = (from, ty.is_vector()) {
            for offset in (0..i32::from(ty.bytes())).step_by(8) {
                I::Ops::access(e, Direction::Load, Self::CARRIER, MoveSize::Bytes(8), from.plus(offset))?;
                I::Ops::access(e, Direction::Store, Self::CARRIER, MoveSize::Bytes(8), to.plus(offset))?;
            }
            return Ok(());
        }
        self.fetch(a, Move { to: Self::CARRIER, from, ty })?;
        let e = &mut self.emitter(a);
        I::Ops::extend(e, Self::CARRIER.number, ty)?;
        Ok(I::Ops::access(e, Direction::Store, Self::CARRIER, size, to)?)
    }

    fn fetch(&self, a: &mut I::Assembler, Move { to, from, ty }: Move) -> Result<(), Error> {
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
    pub(super) fn stash_float_constants(
        &mut self,
        a: &mut I::Assembler,
        sources: &mut [Source],
        places: &[Placement],
    ) -> Result<(), Error> {
        for (index, place) in places.iter().enumerate() {
            if matches!(sources[index], Source::Constant(_)) && !place.ty.is_integer() {
                self.evict(a, Self::CARRIER.number, sources)?;
                let at = self.slots.temporary_for(&I::Ops::ROLES, place.ty.size())?;
                self.put(a, sources[index], (place.ty, place.ty.size()), at)?;
                sources[index] = Source::Memory(at);
            }
        }
        Ok(())
    }

    /// Makes all moves as if at once, while the stack pointer is `displacement` bytes lower than in the body.
    pub(super) fn move_at_once(
        &mut self,
        a: &mut I::Assembler,
        mut moves: Vec<Move>,
        displacement: u32,
    ) -> Result<(), Error> {
        moves.retain(|step| step.from != Source::Register(step.to));
        while !moves.is_empty() {
            let is_needed = |register| moves.iter().any(|step| step.from == Source::Register(register));
            if let Some(ready) = moves.iter().position(|step| !is_needed(step.to)) {
                let step = moves.remove(ready);
                self.written.insert(step.to);
                self.fetch(a, Move { from: step.from.displaced::<I>(displacement), ..step })?;
                continue;
            }
            // Only cycles are left, in which each register has one reader. Memory breaks one.
            let Move { from: Source::Register(from), ty, .. } = moves[0] else { unreachable!("it would be ready") };
            moves[0].from = Source::Memory(self.slots.temporary_for(&I::Ops::ROLES, ty.size())?);
            if let Source::Memory(at) = moves[0].from.displaced::<I>(displacement) {
                I::Ops::access(&mut self.emitter(a), Direction::Store, from, ty.size(), at)?;
            }
        }
        Ok(())
    }

    /// Fills the registers among `places`, and those of `more`.
    pub(super) fn fill_registers(
        &mut self,
        a: &mut I::Assembler,
        (sources, places): (&[Source], &[Placement]),
        more: impl IntoIterator<Item = Move>,
        displacement: u32,
    ) -> Result<(), Error> {
        let moves = sources
            .iter()
            .zip(places)
            .flat_map(|(&from, place)| place.registers().map(move |to| Move { to, from, ty: place.passed_type() }));
        self.move_at_once(a, moves.chain(more).collect(), displacement)?;
        for place in places {
            if let Some(MachineRegister { class: RegisterClass::General, number }) = place.register() {
                I::Ops::extend(&mut self.emitter(a), number, place.passed_type())?;
            }
        }
        Ok(())
    }
}

pub(crate) fn check_count(what: &str, given: usize, wanted: usize) -> Result<(), Error> {
    if given == wanted {
        return Ok(());
    }
    Err(Error::invalid(format_args!("the number of {what} is {given}, and that of the signature {wanted}")))
}
