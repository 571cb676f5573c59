//! Operands as values, for instructions that are built or taken apart at run time.

use core::ops::RangeInclusive;

use opsmith_core::internal::refuse;
use opsmith_core::{Error, Physical, Register, Target};

use crate::body::{Body, EVEX_B, MASK, MASKED, ROUNDING_SHIFT, ZEROING};
use crate::decorations::{Decorations, Rounding};
use crate::encode::may_be_invalid;
use crate::memory::{Mem, Mode};
use crate::reference::Reference;
use crate::registers::{AnyRegister, RegisterKind};
use crate::signature::{Embedded, Masking, Parameter, ParameterKind};
use crate::table::FormId;

/// An operand of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument<R = Physical> {
    /// A register.
    Register(AnyRegister<R>),
    /// Memory.
    Memory(Mem<R>),
    /// An immediate, or an absolute address.
    Immediate(i64),
    /// A label or symbol, and what is added to it.
    Target(Target, i32),
}

impl Parameter {
    /// The lowest and the highest number that it takes, if it takes an [`Argument::Immediate`].
    pub fn range(&self) -> Option<RangeInclusive<i64>> {
        use ParameterKind::*;
        match self.kind {
            DefaultFlags => Some(0..=15),
            Immediate | Unsigned | SignExtended if self.bytes < 8 => {
                Some(*self.immediates().start() as i64..=*self.immediates().end() as i64)
            }
            Immediate | Unsigned | SignExtended | Offset => Some(i64::MIN..=i64::MAX),
            _ => None,
        }
    }

    /// Whether it can be this number.
    pub fn admits(&self, value: i64) -> bool {
        self.range().is_some_and(|range| range.contains(&value))
    }

    /// Whether its register or vector index can be of this kind.
    #[inline(always)]
    pub(crate) fn takes(&self, kind: RegisterKind) -> bool {
        kind == self.register || (kind, self.register) == (RegisterKind::Gpr8High, RegisterKind::Gpr8)
    }

    /// Whether a label or symbol can be its value.
    pub fn takes_target(&self) -> bool {
        self.kind == ParameterKind::Relative || (self.kind == ParameterKind::Immediate && self.bytes == 8)
    }

    /// The values of its immediate. Where nothing is extended, either reading of the bits will do.
    #[inline(always)]
    pub(crate) fn immediates(&self) -> RangeInclusive<i128> {
        let half = 1 << (8 * self.bytes - 1);
        -half..=if self.kind == ParameterKind::SignExtended { half - 1 } else { 2 * half - 1 }
    }
}

impl<R: Register> Body<R> {
    pub(crate) fn build(form: FormId, arguments: &[Argument<R>], decorations: Decorations<R>) -> Result<Self, Error> {
        let check_count = || refuse::unless_count(form.parameters().count(), arguments.len());
        let (mut body, mut position) = (Self::new(form), 0);
        for parameter in form.parameters() {
            if let Some(Err(error)) = arguments.get(position).map(|&argument| body.set_argument(parameter, argument)) {
                return check_count().and(Err(error.at_operand(position)));
            }
            position += 1;
        }
        if position != arguments.len() {
            check_count()?;
        }
        body.decorate(decorations).map_err(refuse::decoration)?;
        if R::VIRTUAL && body.is_surely_valid(arguments) { Ok(body) } else { body.checked(form.rules()) }
    }

    /// The fast path of `checked`: no rule refuses virtual registers in a regular form with a usual address.
    #[inline]
    fn is_surely_valid(&self, arguments: &[Argument<R>]) -> bool {
        let (mode, is_virtual) = (self.scalars.mode(), |register: R| register.to_number().is_none());
        let is_plain = |argument: &Argument<R>| match *argument {
            Argument::Register(it) => is_virtual(it.register),
            Argument::Memory(it) => is_virtual(it.base) && (!mode.has(Mode::INDEXED) || is_virtual(it.index)),
            _ => true,
        };
        self.scalars.marks() == 0
            && self.scalars.reference() == Reference::NONE
            && !mode.has(Mode::ADDRESS_32 | Mode::NO_BASE)
            && !may_be_invalid(self, self.form().encoding())
            && arguments.iter().all(is_plain)
    }

    fn set_argument(&mut self, parameter: &Parameter, argument: Argument<R>) -> Result<(), Error> {
        use ParameterKind as Kind;
        let has_room = self.form().encoding().has_room_for_stamp();
        match (parameter.kind, argument) {
            (Kind::Register | Kind::RegisterOrMemory, Argument::Register(register))
                if parameter.takes(register.kind) =>
            {
                self.set_register(parameter.place, register);
            }
            (Kind::RegisterOrMemory | Kind::Memory, Argument::Memory(memory)) => self.set_memory(memory, has_room),
            (Kind::VectorMemory, Argument::Memory(memory)) if memory.vector == Some(parameter.register) => {
                self.set_memory(memory, has_room);
            }
            (Kind::DefaultFlags, Argument::Immediate(bits @ 0..16)) => self.set_default_flags(bits as u8),
            (Kind::DefaultFlags, Argument::Immediate(bits)) => {
                return Err(Error::out_of_range("default flags", bits.into(), 0..=15));
            }
            (Kind::Offset, Argument::Immediate(address)) => self.set_wide_immediate(address as u64),
            (Kind::Immediate | Kind::Unsigned | Kind::SignExtended, Argument::Immediate(value)) => {
                if !parameter.immediates().contains(&value.into()) {
                    return Err(Error::out_of_range("immediate", value.into(), parameter.immediates()));
                }
                match parameter.bytes {
                    8 => self.set_wide_immediate(value as u64),
                    bytes => self.set_immediate(parameter.place, value as u32 & u32::MAX >> (32 - 8 * bytes)),
                }
            }
            (_, Argument::Target(target @ (Target::Label(_) | Target::Symbol(_)), addend))
                if parameter.takes_target() =>
            {
                self.set_target(target);
                self.scalars.set_displacement(addend);
            }
            _ => return Err(refuse::operand(parameter, None)),
        }
        Ok(())
    }

    fn decorate(&mut self, decorations: Decorations<R>) -> Result<(), &'static str> {
        let Decorations { mask, zeroing, broadcast, rounding, sae } = decorations;
        let signature = self.form().signature();
        if mask.is_none()
            && rounding.is_none()
            && !(zeroing | broadcast | sae)
            && signature.masking != Masking::Required
        {
            return Ok(());
        }
        let forbid = |is_wrong: bool, reason| if is_wrong { Err(reason) } else { Ok(()) };
        let can_zero = matches!(signature.masking, Masking::MergingOrZeroing | Masking::Selecting);
        let stores = signature.parameters.first().is_some_and(|destination| self.is_memory(destination));
        forbid(mask.is_some() && signature.masking == Masking::None, "this instruction takes no mask")?;
        forbid(mask.is_none() && signature.masking == Masking::Required, "this instruction needs a mask")?;
        forbid(zeroing && stores, "a store cannot take {z}")?;
        forbid(zeroing && !can_zero, "this instruction takes no {z}")?;
        forbid(zeroing && mask.is_none(), "{z} needs a mask")?;
        forbid(broadcast && signature.broadcast == 0, "this instruction cannot broadcast")?;
        forbid(broadcast && !self.has_memory(), "only memory can be broadcast")?;
        forbid(
            rounding.is_some() && signature.embedded != Embedded::Rounding,
            "this instruction takes no rounding mode",
        )?;
        forbid(sae && signature.embedded != Embedded::Sae, "this instruction takes no {sae}")?;
        forbid((sae || rounding.is_some()) && self.has_memory(), crate::check::ROUNDED_MEMORY)?;
        mask.into_iter().for_each(|mask| self.set_mask(mask));
        self.scalars.mark(
            if zeroing { ZEROING } else { 0 }
                | if broadcast || sae { EVEX_B } else { 0 }
                | rounding.map_or(0, |rounding| EVEX_B | (rounding as u8) << ROUNDING_SHIFT),
        );
        Ok(())
    }

    pub(crate) fn argument(&self, parameter: &Parameter) -> Argument<R> {
        match parameter.kind {
            ParameterKind::Register
            | ParameterKind::RegisterOrMemory
            | ParameterKind::Memory
            | ParameterKind::VectorMemory => {
                if self.is_memory(parameter) {
                    Argument::Memory(self.memory(parameter, self.form().encoding()))
                } else {
                    Argument::Register(self.register(parameter))
                }
            }
            _ if let Some(target) = parameter.takes_target().then(|| self.scalars.target()).flatten() => {
                Argument::Target(target, self.scalars.displacement())
            }
            _ => Argument::Immediate(self.immediate(parameter)),
        }
    }

    #[inline]
    pub(crate) fn decorations(&self) -> Decorations<R> {
        let embedded =
            if self.is_marked(EVEX_B) && !self.has_memory() { self.form().embedded() } else { Embedded::None };
        Decorations {
            mask: self.is_marked(MASKED).then_some(self.registers[MASK]),
            zeroing: self.is_marked(ZEROING),
            broadcast: self.is_marked(EVEX_B) && self.has_memory(),
            rounding: (embedded == Embedded::Rounding)
                .then(|| Rounding::ALL[usize::from(self.scalars.marks() >> ROUNDING_SHIFT & 3)]),
            sae: embedded == Embedded::Sae,
        }
    }
}
