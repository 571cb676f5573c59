//! Random instructions. Each is valid, and each valid one can come up, apart from those with a trap code or a symbol.

use alloc::vec::Vec;

use arbitrary::{Result, Unstructured};
use opsmith_core::internal::nth_member;
use opsmith_core::{Label, Physical};

use crate::form::{Form, Id};
use crate::inst::{Argument, Inst};
use crate::model::{Codec, REGISTER_SLOTS};
use crate::parameter::Parameter;
use crate::registers::AnyRegister;
use crate::table::FormId;

opsmith_core::arbitrary_impls! {
    crate: arbitrary, form_id: FormId, inst: Inst, form: Form, id: Id, random: Inst::arbitrary_of
}

impl Inst {
    /// A random instruction of `form`.
    pub fn arbitrary_of(form: FormId, input: &mut Unstructured<'_>) -> Result<Self> {
        let mut arguments = Vec::with_capacity(form.signature().parameters.len());
        let (mut numbers, mut count, mut word) = ([0; REGISTER_SLOTS], 0, 0);
        for parameter in form.parameters() {
            arguments.push(if parameter.is_register() {
                let must_differ = |slot| form.signature().distinct.contains(parameter.place.into(), slot);
                let taken = numbers[..count].iter().enumerate().filter(|&(slot, _)| must_differ(slot));
                let free = taken.fold(parameter.allowed, |free, (_, number)| free & !(1 << number));
                let number = nth_member(free, input.choose_index(free.count_ones() as usize)?);
                (numbers[count], count) = (number, count + 1);
                Argument::Register(AnyRegister { kind: parameter.kind, register: Physical(number) })
            } else if parameter.takes_target() && parameter.codec != Codec::PageOffset && input.ratio(1, 4)? {
                Argument::Target(Label::new(input.int_in_range(0..=99)?).expect("it is small").into(), 0)
            } else {
                word |= field(parameter, word, input)?;
                Argument::Immediate(parameter.decode(word))
            });
        }
        Ok(Self::new(form, &arguments).expect("the operands were chosen to be valid"))
    }
}

/// Random bits for the field of `parameter` that are the encoding of some value. All zeros and all ones come up often,
/// since most aliases apply there.
fn field(parameter: &Parameter, word: u32, input: &mut Unstructured<'_>) -> Result<u32> {
    let mask = parameter.field.value_mask();
    let mut bits = mask
        & match input.int_in_range(0..=7)? {
            0 => 0,
            1 => u32::MAX,
            _ => input.arbitrary()?,
        };
    while !parameter.explains(word | parameter.field.scatter(bits)) {
        // Counts up within the bits of the mask.
        bits = (bits | !mask).wrapping_add(1) & mask;
    }
    Ok(parameter.field.scatter(bits))
}
