//! The storage that all forms share.

use opsmith_core::internal::{Bare, Stamp};
use opsmith_core::{Physical, Register, RegisterClass, Target, TrapCode};

use crate::encoding::Encoding;
use crate::memory::{Mem, Mode};
use crate::reference::Reference;
use crate::registers::{AnyRegister, RegisterKind};
use crate::signature::{Parameter, ParameterKind};
use crate::table::FormId;

// The register slots `REG`, `RM`, `INDEX`, `VVVV`, `MASK` and `IS4`, and their number `SLOTS`. `RM` also holds a
// register in the opcode, or the base of an address. Implicit registers get the slots that a form leaves free.
include!(concat!(env!("OUT_DIR"), "/slots.rs"));

/// The bits of `Scalars::marks`, of which this first one says that there is a mask.
pub(crate) const MASKED: u8 = 0x01;
/// A general register is one of r16 to r31.
pub(crate) const EXTENDED: u8 = 0x02;
/// The register in that field is one of ah to bh.
pub(crate) const HIGH_REG: u8 = 0x04;
pub(crate) const HIGH_RM: u8 = 0x08;
/// A broadcast with a memory operand; without one, a rounding mode or `{sae}`.
pub(crate) const EVEX_B: u8 = 0x10;
pub(crate) const ROUNDING_SHIFT: u8 = 5;
pub(crate) const ZEROING: u8 = 0x80;
/// The marks that are copied into the EVEX prefix as they are.
pub(crate) const EVEX_MARKS: u8 = EVEX_B | 0b11 << ROUNDING_SHIFT | ZEROING;

/// The operands of any form.
///
/// With machine registers, each register fits its field. A slot with no encoded register is zero, and so is the slot of
/// an implicit register. The encoder relies on this to merge all slots without looking at the form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Body<R> {
    pub(crate) registers: [R; SLOTS],
    pub(crate) scalars: Scalars,
}

/// It is packed, which leaves a byte for the tag of an `Inst`. `head` and `numbers` are single fields, so that each is
/// written with one store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub(crate) struct Scalars {
    pub trap: Option<TrapCode>,
    /// From the lowest byte: the form, the mode, the marks and the reference.
    head: u64,
    /// The immediates, from the lowest byte in the order in which they are emitted. Where they leave room, bytes 4 to 7
    /// hold the displacement or a target's addend, and bytes 1 to 3 a label's stamp.
    numbers: u64,
}

/// Defines the getter and the setter of the bits of `Scalars::$word` from `$shift` on. A setter only ORs, so it is
/// called at most once.
macro_rules! parts {
    ($($get:ident $set:ident: $type:ty = $word:ident at $shift:expr, $bits:ty, $wrap:expr, $unwrap:expr;)*) => {
        impl Scalars {$(
            #[inline(always)]
            pub fn $get(&self) -> $type {
                $wrap((self.$word >> $shift) as $bits)
            }

            #[inline(always)]
            pub fn $set(&mut self, value: $type) {
                self.$word |= u64::from($unwrap(value)) << $shift;
            }
        )*}
    };
}

parts! {
    form set_form: FormId = head at 0, u16, FormId, |form: FormId| form.0;
    mode set_mode: Mode = head at 16, u8, Mode, |mode: Mode| mode.0;
    marks mark: u8 = head at MARKS_SHIFT, u8, u8::from, u8::from;
    reference set_reference: Reference = head at 32, u32, Reference, |reference: Reference| reference.0;
    immediate add_immediate: u32 = numbers at 0, u32, u32::from, u32::from;
    displacement set_displacement: i32 = numbers at 32, u32, u32::cast_signed, i32::cast_unsigned;
}

/// Where the marks lie in `Scalars::head`.
const MARKS_SHIFT: u32 = 24;
/// Where a label's stamp lies in `Scalars::numbers`.
const STAMP_SHIFT: u32 = 8;

impl Scalars {
    /// Keeps the stamp of the label that has just been set in an address.
    #[inline(never)]
    fn with_stamp(mut self, stamp: Stamp, has_room: bool) -> Self {
        if has_room {
            self.numbers |= u64::from(stamp.bits()) << STAMP_SHIFT;
        } else if let Some((reference, addend)) = self.reference().squeeze(self.displacement(), stamp) {
            self.replace_reference(reference, addend);
        }
        self
    }

    /// The fields without a label's stamp, and that stamp. `has_room` is [`Encoding::has_room_for_stamp`].
    #[inline]
    pub fn without_stamp(mut self, has_room: bool) -> (Self, Stamp) {
        if let Some((reference, addend, stamp)) = self.reference().unsqueeze(self.displacement()) {
            self.replace_reference(reference, addend);
            return (self, stamp);
        }
        if !self.reference().is_label() || (self.mode().has(Mode::MEMORY) && !has_room) {
            return (self, Stamp::NONE);
        }
        let stamp = Stamp::from_bits(self.immediate() >> STAMP_SHIFT);
        self.numbers ^= u64::from(stamp.bits()) << STAMP_SHIFT;
        (self, stamp)
    }

    /// The label, symbol or late offset.
    #[inline]
    pub fn target(self) -> Option<Target> {
        let (scalars, stamp) = self.without_stamp(self.form().encoding().has_room_for_stamp());
        scalars.reference().target(stamp)
    }

    fn replace_reference(&mut self, reference: Reference, displacement: i32) {
        self.head &= u64::from(u32::MAX);
        self.set_reference(reference);
        self.replace_displacement(displacement);
    }

    #[inline]
    pub fn to_bare(self) -> Bare {
        let key = u32::from(self.form().0) << 1 | u32::from(self.mode().has(Mode::MEMORY));
        Bare { words: [self.head, self.numbers], key, trap: self.trap }
    }

    #[inline]
    pub fn from_bare(Bare { words: [head, numbers], trap, .. }: Bare) -> Self {
        Self { trap, head, numbers }
    }

    #[inline]
    pub fn replace_extended(&mut self, is_extended: bool) {
        self.head &= !(u64::from(EXTENDED) << MARKS_SHIFT);
        self.mark(u8::from(is_extended) * EXTENDED);
    }

    pub fn replace_displacement(&mut self, displacement: i32) {
        self.numbers = self.immediate().into();
        self.set_displacement(displacement);
    }
}

impl<R: Register> Body<R> {
    /// A form whose arguments are still to be set.
    #[inline(always)]
    pub(crate) fn new(form: FormId) -> Self {
        let mut registers = [R::from_number(RegisterClass::General, 0); SLOTS];
        if R::VIRTUAL {
            for parameter in
                form.signature().parameters.iter().filter(|parameter| parameter.kind == ParameterKind::Fixed)
            {
                registers[usize::from(parameter.place)] = R::from_number(parameter.register.class(), parameter.fixed());
            }
        }
        let mut scalars = Scalars { trap: None, head: 0, numbers: 0 };
        scalars.set_form(form);
        Self { registers, scalars }
    }

    #[inline(always)]
    pub(crate) fn form(&self) -> FormId {
        self.scalars.form()
    }

    #[inline(always)]
    pub(crate) fn is_marked(&self, marks: u8) -> bool {
        self.scalars.marks() & marks != 0
    }

    #[inline(always)]
    pub(crate) fn has_memory(&self) -> bool {
        self.scalars.mode().has(Mode::MEMORY)
    }

    #[inline(always)]
    pub(crate) fn set_register(&mut self, slot: u8, AnyRegister { kind, register }: AnyRegister<R>) {
        self.registers[usize::from(slot)] = register;
        if kind == RegisterKind::Gpr8High {
            self.scalars.mark(high_mark(slot));
        }
    }

    /// The register of a parameter that has one.
    #[inline]
    pub(crate) fn register(&self, parameter: &Parameter) -> AnyRegister<R> {
        let Parameter { register: kind, place, .. } = *parameter;
        let is_fixed = parameter.kind == ParameterKind::Fixed;
        if is_fixed && !R::VIRTUAL {
            return AnyRegister { kind, register: R::from_number(kind.class(), parameter.fixed()) };
        }
        let is_high = !is_fixed && self.is_marked(high_mark(place));
        AnyRegister {
            kind: if is_high { RegisterKind::Gpr8High } else { kind },
            register: self.registers[usize::from(place)],
        }
    }

    #[inline(always)]
    pub(crate) fn set_trap(&mut self, code: TrapCode) {
        self.scalars.trap = Some(code);
    }

    #[inline(always)]
    pub(crate) fn set_mask(&mut self, mask: R) {
        self.registers[MASK] = mask;
        self.scalars.mark(MASKED);
    }

    /// Sets an address without its [`Reference`].
    #[inline(always)]
    pub(crate) fn set_address(&mut self, memory: &Mem<R>) {
        self.registers[RM] = memory.base;
        self.registers[INDEX] = memory.index;
        self.scalars.mark(u8::from(memory.is_extended) * EXTENDED);
        // `memory.mode` has this bit already. Setting it again lets the optimiser know it, wherever `memory` came from.
        self.scalars.set_mode(Mode(memory.mode.0 | Mode::MEMORY));
        self.scalars.set_displacement(memory.displacement);
    }

    /// `has_room` is [`Encoding::has_room_for_stamp`].
    #[inline(always)]
    pub(crate) fn set_memory(&mut self, memory: Mem<R>, has_room: bool) {
        self.set_address(&memory);
        self.scalars.set_reference(memory.reference);
        // The stamp is tested first, since for an address without a label that test folds away.
        if memory.stamp != [0; 3] && memory.reference.is_label() {
            self.scalars = self.scalars.with_stamp(Stamp::from_bytes(memory.stamp), has_room);
        }
    }

    /// Sets the target of a branch, or the address that is an immediate.
    #[inline(always)]
    pub(crate) fn set_target(&mut self, target: Target) {
        let (reference, stamp) = Reference::to(target);
        self.scalars.set_reference(reference);
        self.scalars.add_immediate(stamp.bits() << STAMP_SHIFT);
    }

    /// The memory operand, which stands for `parameter`.
    #[inline]
    pub(crate) fn memory(&self, parameter: &Parameter, encoding: &Encoding) -> Mem<R> {
        let (scalars, stamp) = self.scalars.without_stamp(encoding.has_room_for_stamp());
        let (mode, displacement, reference) = (scalars.mode(), scalars.displacement(), scalars.reference());
        let vector = (parameter.kind == ParameterKind::VectorMemory).then_some(parameter.register);
        let (base, index) = (self.registers[RM], self.registers[INDEX]);
        let is_extended = is_extended(base) || (vector.is_none() && is_extended(index));
        Mem { base, index, is_extended, mode, vector, displacement, reference, stamp: stamp.to_bytes() }
    }

    /// Whether `parameter` is the memory operand.
    #[inline]
    pub(crate) fn is_memory(&self, parameter: &Parameter) -> bool {
        self.has_memory() && parameter.takes_memory()
    }

    /// The default flags are encoded in vvvv, so they are kept in its slot as if they were a register.
    #[inline(always)]
    pub(crate) fn set_default_flags(&mut self, bits: u8) {
        self.registers[VVVV] = R::from_number(RegisterClass::General, bits);
    }

    /// Sets the immediate at byte `offset`. `bits` is no wider than its field.
    #[inline(always)]
    pub(crate) fn set_immediate(&mut self, offset: u8, bits: u32) {
        self.scalars.add_immediate(bits << (8 * offset));
    }

    #[inline(always)]
    pub(crate) fn set_wide_immediate(&mut self, bits: u64) {
        self.scalars.numbers = bits;
    }

    #[inline(always)]
    pub(crate) fn wide_immediate(&self) -> u64 {
        self.scalars.numbers
    }

    /// The value of an immediate, signed where LLVM prints it so.
    pub(crate) fn immediate(&self, parameter: &Parameter) -> i64 {
        if parameter.kind == ParameterKind::DefaultFlags {
            return self.registers[VVVV].to_number().unwrap_or(0).into();
        }
        if parameter.kind == ParameterKind::Offset {
            return self.wide_immediate() as i64;
        }
        let unused = 64 - 8 * parameter.bytes;
        let bits = self.wide_immediate() >> (8 * parameter.place) << unused;
        let is_signed = match parameter.kind {
            ParameterKind::Immediate => parameter.bytes == 1,
            kind => kind == ParameterKind::SignExtended,
        };
        if is_signed { bits as i64 >> unused } else { (bits >> unused) as i64 }
    }
}

impl Body<Physical> {
    /// Takes a label's stamp out of the fields, which can then be encoded.
    #[inline]
    pub(crate) fn remove_stamp(&mut self, encoding: &Encoding) -> Stamp {
        let (scalars, stamp) = self.scalars.without_stamp(encoding.has_room_for_stamp());
        self.scalars = scalars;
        stamp
    }

    #[inline(always)]
    pub(crate) fn number(&self, slot: usize) -> u64 {
        self.registers[slot].0.into()
    }

    /// The entry of the register in `slot`. The mask only spares a bounds check.
    #[inline(always)]
    pub(crate) fn look_up(&self, slot: usize, table: &[u64; 32]) -> u64 {
        table[usize::from(self.registers[slot].0 & 31)]
    }
}

/// Whether a general register is one of r16 to r31.
#[inline(always)]
pub(crate) fn is_extended(register: impl Register) -> bool {
    register.to_number().is_some_and(|number| number >= 16)
}

/// The mark of a high byte in `slot`. Only reg and r/m can hold one. One in vvvv gets the mark of reg, which is enough
/// to have it refused.
#[inline(always)]
fn high_mark(slot: u8) -> u8 {
    match usize::from(slot) {
        REG | VVVV => HIGH_REG,
        RM => HIGH_RM,
        _ => 0,
    }
}
