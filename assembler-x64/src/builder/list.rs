//! The operands of a call, and how they go into the body of a form.

use opsmith_core::internal::Stamp;
use opsmith_core::internal::builder::Arguments;
use opsmith_core::{Register, RegisterClass, Target};

use crate::body::{Body, EXTENDED, is_extended};
use crate::memory::{Mem, Mode, NO_INDEX};
use crate::reference::Reference;
use crate::registers::{AnyRegister, FIRST_16, RegisterKind};
use crate::signature::{Parameter, ParameterKind, Presence, Signature};

// `MOST_OPERANDS`, and the layout of a mapping: `POSITION_BITS` and `HAS_MIRROR`.
include!(concat!(env!("OUT_DIR"), "/mapping.rs"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Register,
    Integer,
    Memory,
    Target,
}

/// An operand of a call. It is not an enum, because the optimiser keeps overlapping fields in memory.
#[derive(Clone, Copy)]
pub(super) struct Value<R> {
    pub class: Class,
    pub register: AnyRegister<R>,
    /// The numbers that the register's Rust type can have. If the parameter allows them all, the check folds away.
    pub numbers: u32,
}

/// The operands of a call.
pub struct OperandList<R> {
    pub(super) values: [Value<R>; MOST_OPERANDS],
    pub(super) integers: [i128; MOST_OPERANDS],
    position: usize,
    pub(super) memory: Option<Mem<R>>,
    pub(super) target: Option<Target>,
    pub(super) mask: Option<R>,
    pub(super) marks: u8,
}

impl<R: Register> Arguments for OperandList<R> {
    #[inline(always)]
    fn empty() -> Self {
        let register = AnyRegister { kind: RegisterKind::Gpr64, register: R::from_number(RegisterClass::General, 0) };
        let unset = Value { class: Class::Integer, register, numbers: 0 };
        let values = [unset, unset, unset, unset];
        Self { values, integers: [0; _], position: 0, memory: None, target: None, mask: None, marks: 0 }
    }

    #[inline(always)]
    fn start(&mut self, position: u8) {
        self.position = position.into();
    }

    #[inline(always)]
    fn integer(&mut self, value: i128) {
        self.integers[self.position] = value;
    }
}

impl<R: Register> OperandList<R> {
    #[inline(always)]
    pub(super) fn register(&mut self, register: AnyRegister<R>, numbers: u32) {
        self.values[self.position] = Value { class: Class::Register, register, numbers };
    }

    #[inline(always)]
    pub(super) fn memory(&mut self, memory: Mem<R>) {
        (self.values[self.position].class, self.memory) = (Class::Memory, Some(memory));
    }

    #[inline(always)]
    pub(super) fn target(&mut self, target: Target) {
        (self.values[self.position].class, self.target) = (Class::Target, Some(target));
    }

    /// Puts the register or integer at `position`, which is of the parameter's class, into `body`. False if it does not
    /// fit.
    #[inline(always)]
    pub(super) fn place(&self, position: usize, parameter: &Parameter, body: &mut Body<R>) -> bool {
        match self.values[position].class {
            Class::Register => self.place_register(position, parameter, body),
            Class::Integer => self.place_integer(position, parameter, body),
            Class::Memory | Class::Target => true,
        }
    }

    #[inline(always)]
    pub(super) fn place_register(&self, position: usize, parameter: &Parameter, body: &mut Body<R>) -> bool {
        let Value { register, numbers, .. } = self.values[position];
        let is_allowed = match register.register.to_number() {
            Some(number) => numbers & !parameter.allowed == 0 || parameter.allowed >> (number & 31) & 1 != 0,
            None => true,
        };
        if matches!(parameter.kind, ParameterKind::Fixed) {
            if R::VIRTUAL {
                body.set_register(parameter.place, register);
            }
            return is_allowed && register.kind == parameter.register;
        }
        let is_general = register.kind as u8 <= RegisterKind::Gpr64 as u8;
        body.set_register(parameter.place, register);
        body.scalars
            .mark(u8::from(is_general && numbers & !FIRST_16 != 0 && is_extended(register.register)) * EXTENDED);
        is_allowed && parameter.takes(register.kind)
    }

    #[inline(always)]
    pub(super) fn place_integer(&self, position: usize, parameter: &Parameter, body: &mut Body<R>) -> bool {
        let value = self.integers[position];
        match parameter.kind {
            ParameterKind::One => {}
            ParameterKind::DefaultFlags => body.set_default_flags(value as u8),
            _ if parameter.bytes == 8 => body.set_wide_immediate(value as u64),
            ParameterKind::Offset => body.set_wide_immediate(value as u64),
            _ => body.set_immediate(parameter.place, value as u32 & u32::MAX >> (32 - 8 * parameter.bytes)),
        }
        holds(parameter, value)
    }

    #[inline(always)]
    pub(super) fn decorate(&self, body: &mut Body<R>) {
        if let Some(mask) = self.mask {
            body.set_mask(mask);
        }
        body.scalars.mark(self.marks);
    }
}

/// Whether `parameter` can be this integer.
#[inline(always)]
pub(super) fn holds(parameter: &Parameter, value: i128) -> bool {
    let fits = |value| *parameter.immediates().start() <= value && value <= *parameter.immediates().end();
    match parameter.kind {
        ParameterKind::One => value == 1,
        ParameterKind::DefaultFlags | ParameterKind::Offset => true,
        // An operation reads as many bits as it is wide: `add(EAX, 0xFFFF_FFFF_u32)` adds -1.
        ParameterKind::SignExtended => {
            let modulus: i128 = match parameter.register {
                RegisterKind::Gpr16 => 1 << 16,
                RegisterKind::Gpr32 => 1 << 32,
                _ => 1 << 64,
            };
            fits(value) | (modulus + *parameter.immediates().start() <= value && value < modulus)
        }
        _ => fits(value),
    }
}

/// For each operand of a form's syntax that a call has, its parameter and its position in the call.
pub(super) type Written = [Option<(&'static Parameter, u8)>; MOST_OPERANDS];

/// The mapping of a choice has a field for each operand of the syntax, with its position in the call.
pub(super) const fn written(signature: &Signature, mapping: u16) -> Written {
    let (mut all, mut index, mut rest) = ([None; MOST_OPERANDS], 0, signature.parameters);
    while let [parameter, others @ ..] = rest {
        if !matches!(parameter.presence, Presence::Implicit) {
            let position = (mapping >> (POSITION_BITS * index) & ((1 << POSITION_BITS) - 1)) as u8;
            all[index] = if (position as usize) < MOST_OPERANDS { Some((parameter, position)) } else { None };
            index += 1;
        }
        rest = others;
    }
    all
}

/// Whether the next choice is the same with reg and r/m exchanged. It is shorter if only r/m is r8 or above, as the
/// two-byte VEX prefix has R but no B.
pub(super) const fn has_mirror(mapping: u16) -> bool {
    mapping & HAS_MIRROR != 0
}

/// A [`Mem`] of machine registers in two words. At most call sites the second is zero, which the optimiser can see.
///
/// ```text
/// bits    63..11        10           9..5               4..0
/// usual   displacement  is_extended  index ^ NO_INDEX   base
///
/// bits    63..32        31..8        7..0
/// rare    reference     stamp        mode ^ MEMORY
/// ```
#[derive(Clone, Copy)]
pub(super) struct PackedMem {
    usual: i64,
    rare: u64,
}

impl PackedMem {
    const NUMBER_BITS: u32 = 5;
    const EXTENDED_SHIFT: u32 = 2 * Self::NUMBER_BITS;
    const DISPLACEMENT_SHIFT: u32 = Self::EXTENDED_SHIFT + 1;

    /// It drops the kind of a vector index, which only the type of an operand is asked for.
    #[inline(always)]
    pub fn new<R: Register>(memory: Mem<R>) -> Self {
        let number = |register: R| i64::from(register.to_number().unwrap_or(0) % (1 << Self::NUMBER_BITS));
        let registers = number(memory.base) | (number(memory.index) ^ i64::from(NO_INDEX)) << Self::NUMBER_BITS;
        let displacement = i64::from(memory.displacement) << Self::DISPLACEMENT_SHIFT;
        let low = Stamp::from_bytes(memory.stamp).bits() << u8::BITS | u32::from(memory.mode.0 ^ Mode::MEMORY);
        Self {
            usual: displacement | i64::from(memory.is_extended) << Self::EXTENDED_SHIFT | registers,
            rare: u64::from(memory.reference.0) << u32::BITS | u64::from(low),
        }
    }

    #[inline(always)]
    pub fn get<R: Register>(self) -> Mem<R> {
        let register = |bits: i64| R::from_number(RegisterClass::General, bits as u8 % (1 << Self::NUMBER_BITS));
        Mem {
            base: register(self.usual),
            index: register(self.usual >> Self::NUMBER_BITS ^ i64::from(NO_INDEX)),
            mode: Mode(self.rare as u8 ^ Mode::MEMORY),
            vector: None,
            is_extended: self.usual >> Self::EXTENDED_SHIFT & 1 != 0,
            displacement: (self.usual >> Self::DISPLACEMENT_SHIFT) as i32,
            reference: Reference((self.rare >> u32::BITS) as u32),
            stamp: Stamp::from_bits(self.rare as u32 >> u8::BITS).to_bytes(),
        }
    }
}
