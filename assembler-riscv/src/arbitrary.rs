//! Random instructions. Each is valid under some vector type, and each valid one can come up, apart from those with
//! a trap code, a symbol or a late offset.

use alloc::vec::Vec;

use arbitrary::{Result, Unstructured};
use opsmith_core::{Label, Physical};

use crate::body::SLOTS;
use crate::check::overlap;
use crate::form::Id;
use crate::{Argument, Form, FormId, Inst, Mem, Parameter, ParameterKind};

opsmith_core::arbitrary_impls!();

impl Inst {
    /// A random instruction of `form`.
    pub fn arbitrary_of(form: FormId, input: &mut Unstructured<'_>) -> Result<Self> {
        // v0 comes first, as it has no other choice.
        let mut parameters: Vec<_> = form.parameters().filter(|parameter| parameter.has_register()).collect();
        parameters.sort_by_key(|parameter| !parameter.allowed.is_power_of_two());
        let mut chosen: [Option<(u8, u8)>; SLOTS] = [None; _];
        for parameter in parameters {
            if parameter.kind == ParameterKind::Mask && !input.arbitrary::<bool>()? {
                continue;
            }
            let clashes = |number, slot: usize| {
                parameter.never >> slot & 1 != 0
                    && chosen[slot].is_some_and(|(first, count)| overlap(number, parameter.count, first, count))
            };
            let is_free = |&number: &u8| !(0..SLOTS).any(|slot| clashes(number, slot));
            let free: Vec<_> = parameter.allowed().iter().filter(is_free).collect();
            chosen[usize::from(parameter.slot)] = Some((*input.choose(&free)?, parameter.count));
        }
        let argument = |parameter: &Parameter| {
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
        let arguments = form.parameters().map(argument).collect::<Result<Vec<_>>>()?;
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
