//! Random instructions. Each is valid under some vector type, and each valid one can come up, apart from those with
//! a trap code, a symbol or a late offset.

use alloc::vec::Vec;

use arbitrary::{Result, Unstructured};
use opsmith_core::internal::nth_member;
use opsmith_core::{Label, Physical};

use crate::argument::Argument;
use crate::body::SLOTS;
use crate::form::{Form, Id};
use crate::inst::Inst;
use crate::memory::Mem;
use crate::signature::{Parameter, ParameterKind};
use crate::table::FormId;

opsmith_core::arbitrary_impls! {
    crate: arbitrary, form_id: FormId, inst: Inst, form: Form, id: Id, random: Inst::arbitrary_of
}

impl Inst {
    /// A random instruction of `form`.
    pub fn arbitrary_of(form: FormId, input: &mut Unstructured<'_>) -> Result<Self> {
        // The operands that can only be one register, such as the mask, are chosen first, so that the others can avoid
        // them.
        let registers = |is_fixed| {
            form.parameters()
                .filter(move |parameter| parameter.has_register() && parameter.allowed.is_power_of_two() == is_fixed)
        };
        let mut chosen: [Option<(u8, u8)>; SLOTS] = [None; _];
        for parameter in registers(true).chain(registers(false)) {
            if parameter.kind == ParameterKind::Mask && !input.arbitrary::<bool>()? {
                continue;
            }
            let others = chosen.iter().enumerate().filter(|(slot, _)| parameter.never >> slot & 1 != 0);
            let free = others.filter_map(|(_, other)| *other).fold(parameter.allowed().0, |free, (first, count)| {
                let below = |number: u8| (1_u64 << number) - 1;
                free & !(below(first + count) - below((first + 1).saturating_sub(parameter.count)))
            });
            let number = nth_member(free, input.choose_index(free.count_ones() as usize)?);
            chosen[usize::from(parameter.slot)] = Some((number, parameter.count));
        }
        let mut argument = |parameter: &Parameter| -> Result<Argument> {
            let register = chosen[usize::from(parameter.slot)].map(|(number, _)| Physical(number));
            Ok(match (parameter.kind, register) {
                (ParameterKind::Mask, _) => Argument::Mask(register),
                (ParameterKind::Memory, Some(base)) => {
                    Argument::Memory(Mem { base, offset: value(parameter, input)?, late: None })
                }
                (_, Some(register)) if parameter.has_register() => Argument::Register(register),
                (ParameterKind::Relative, _) if input.arbitrary()? => {
                    Argument::Target(Label::new(input.arbitrary::<u16>()?.into()).expect("it is small").into(), 0)
                }
                _ => Argument::Immediate(value(parameter, input)?.into()),
            })
        };
        let mut arguments = Vec::with_capacity(form.signature().parameters.len());
        for parameter in form.parameters() {
            arguments.push(argument(parameter)?);
        }
        Ok(Self::new(form, &arguments).expect("the operands were chosen to be valid"))
    }
}

/// Values near zero and at the limits come up often, as aliases, compression and faults lie there.
fn value(parameter: &Parameter, input: &mut Unstructured<'_>) -> Result<i32> {
    let values = parameter.values;
    let (min, max) = (values.min / values.multiple, values.max / values.multiple);
    let value = values.multiple
        * match input.int_in_range(0..=7)? {
            0 => *input.choose(&[0, 1, -1, min, max])?,
            1 => input.int_in_range(-32..=32)?,
            2 | 3 => input.int_in_range(0..=max.min(255))?,
            _ => input.int_in_range(min..=max)?,
        }
        .clamp(min, max);
    Ok(match values.gap {
        Some((first, last)) if (first..=last).contains(&value) => {
            let above = (values.max - last) / values.multiple;
            last - last % values.multiple + values.multiple * input.int_in_range(1..=above)?
        }
        _ => value,
    })
}
