//! Finds the 16-bit instruction that does what a 32-bit one does.

use opsmith_core::Physical;
use opsmith_core::internal::{Field, RequirementId};

use crate::binding::{Binding, Origin};
use crate::body::{Body, MOST_PIECES, SLOTS, Scalars};
use crate::signature::Values;
use crate::table::{FormId, generated};

/// The registers that an instruction with a compressed form can have. None has a mask.
const REGISTERS: usize = 3;

/// One way to compress a form: its binding, turned round. The arrays are by the slots of the original.
#[derive(Clone, Copy)]
pub(crate) struct Compression {
    form: FormId,
    word: u16,
    pub requirement: RequirementId,
    allowed: [u32; REGISTERS],
    fields: [Field<1>; REGISTERS],
    /// The slot of each register in the compressed form. Two with the same slot have to be the same register.
    slots: [Option<u8>; REGISTERS],
    /// The other fields of the original that it fixes, and their values.
    mask: u32,
    bits: u32,
    /// What the original's immediate can be.
    values: Values,
    takes_zero: bool,
    /// Where the immediate goes, unless it is fixed.
    immediate: Option<Field<MOST_PIECES>>,
}

/// In the order of the rows, which each name their part of it.
pub(crate) static COMPRESSIONS: [Compression; generated::COMPRESSIONS.len()] = {
    let (mut all, mut index) = ([Compression::new(&generated::EXPANSIONS[0]); _], 0);
    while index < all.len() {
        all[index] = Compression::new(&generated::EXPANSIONS[generated::COMPRESSIONS[index] as usize]);
        index += 1;
    }
    all
};

impl Compression {
    const fn new(&(form, binding): &(FormId, Binding)) -> Self {
        let fixed = if let Some(immediate) = binding.immediate { immediate } else { 0 };
        let mut compression = Self {
            form,
            word: form.word() as u16,
            requirement: form.requirement(),
            allowed: [u32::MAX; _],
            fields: [Field::new(&[]); _],
            slots: [None; _],
            mask: binding.mask,
            bits: binding.bits,
            values: Values { min: fixed, max: fixed, multiple: 1, gap: None, takes_late_offset: false },
            takes_zero: binding.nonzero >> SLOTS == 0,
            immediate: None,
        };
        let mut slot = 0;
        while slot < REGISTERS {
            match binding.registers[slot] {
                Origin::Unused => {}
                Origin::Number(number) => compression.allowed[slot] = 1 << number,
                Origin::Slot(own) => compression.slots[slot] = Some(own),
            }
            compression.allowed[slot] &= !(binding.nonzero as u32 >> slot & 1);
            slot += 1;
        }
        let mut rest = form.signature().parameters;
        while let [parameter, others @ ..] = rest {
            assert!(parameter.never == 0, "a compression does not test for overlaps");
            let mut slot = 0;
            while slot < REGISTERS {
                if parameter.has_register() && matches!(compression.slots[slot], Some(own) if own == parameter.slot) {
                    compression.allowed[slot] &= parameter.allowed;
                    compression.fields[slot] = parameter.register;
                }
                slot += 1;
            }
            if parameter.has_immediate() && binding.immediate.is_none() {
                (compression.values, compression.immediate) = (parameter.values, Some(parameter.value));
            }
            rest = others;
        }
        compression
    }

    /// Whether it can stand for a valid `original` that has no target.
    #[inline(always)]
    pub fn takes(&self, original: &Body<Physical>) -> bool {
        self.has_shape_of(original) && self.has_room_for(original)
    }

    /// Whether `original` has the operands that it fixes or repeats. At a call site that seldom varies, so a branch on
    /// it is predicted.
    #[inline(always)]
    pub fn has_shape_of(&self, original: &Body<Physical>) -> bool {
        let number = |slot: usize| original.registers[slot].0;
        let is_fixed_one =
            |slot: usize| !self.allowed[slot].is_power_of_two() || self.allowed[slot].ilog2() == number(slot).into();
        let agree =
            |a: usize, b: usize| self.slots[a].is_none() || self.slots[a] != self.slots[b] || number(a) == number(b);
        (is_fixed_one(0) & is_fixed_one(1) & is_fixed_one(2))
            & (agree(0, 1) & agree(0, 2) & agree(1, 2))
            & (original.scalars.word & self.mask == self.bits)
    }

    /// Whether its fields hold the other operands. It does not branch, as those are random.
    #[inline(always)]
    pub fn has_room_for(&self, original: &Body<Physical>) -> bool {
        let (number, immediate) = (|slot: usize| original.registers[slot].0, original.scalars.immediate);
        let is_allowed =
            |slot: usize| self.allowed[slot] == u32::MAX || self.allowed[slot] >> (number(slot) % 32) & 1 != 0;
        (is_allowed(0) & is_allowed(1) & is_allowed(2))
            & (self.values.admit(immediate) & (self.takes_zero | (immediate != 0)))
    }

    /// The whole compressed instruction, for an `original` that it [`takes`](Self::takes).
    #[inline(always)]
    pub fn word(&self, original: &Body<Physical>) -> u32 {
        let register = |slot: usize| self.fields[slot].scatter(original.registers[slot].0.into());
        let immediate =
            if let Some(field) = &self.immediate { field.scatter(original.scalars.immediate as u32) } else { 0 };
        u32::from(self.word) | register(0) | register(1) | register(2) | immediate
    }

    /// The same as a body.
    pub fn body(&self, original: &Body<Physical>) -> Body<Physical> {
        let mut registers = [Physical(0); _];
        for (slot, &register) in self.slots.iter().zip(&original.registers) {
            slot.iter().for_each(|&own| registers[usize::from(own)] = register);
        }
        let immediate = if self.immediate.is_some() { original.scalars.immediate } else { 0 };
        let word = self.word(original) & !u32::from(self.word);
        Body { registers, scalars: Scalars { immediate, word, form: self.form, ..original.scalars } }
    }
}

impl Body<Physical> {
    /// The first of `compressions` that takes it and whose requirement `is_met`. The instruction must be valid. One
    /// with a target is left alone, as its distance is not known.
    #[inline]
    pub(crate) fn compression(
        &self,
        compressions: &'static [Compression],
        is_met: impl Fn(RequirementId) -> bool,
    ) -> Option<&'static Compression> {
        let takes = |compression: &&Compression| compression.takes(self) && is_met(compression.requirement);
        if self.scalars.target.is_some() { None } else { compressions.iter().find(takes) }
    }
}
