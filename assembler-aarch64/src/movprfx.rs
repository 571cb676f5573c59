//! The rules for the instruction after a `movprfx`. A pair that breaks one is unpredictable.

use opsmith_core::internal::refuse;
use opsmith_core::{Buffer, Error, Physical};

use crate::body::Body;
use crate::parameter::Field;
use crate::registers::RegisterKind;
use crate::signature::Prefix;
use crate::table::Spec;

/// The two forms of `movprfx`, each as the mask of its fixed bits and their value.
const UNPREDICATED: (u32, u32) = (0xFFFF_FC00, 0x0420_BC00);
const PREDICATED: (u32, u32) = (0xFF3E_E000, 0x0410_2000);
/// Their fields.
const ZD: Field = Field::new(&[(0b11111, 0)]);
const PG: Field = Field::new(&[(0b111 << 10, 10)]);
const SIZE: Field = Field::new(&[(0b11 << 22, 22)]);

#[inline(always)]
pub(crate) const fn is_movprfx(word: u32) -> bool {
    word & UNPREDICATED.0 == UNPREDICATED.1 || is_predicated(word)
}

#[inline(always)]
const fn is_predicated(word: u32) -> bool {
    word & PREDICATED.0 == PREDICATED.1
}

/// Appends `next`, unless it is no legal partner of a `movprfx` before it.
pub(crate) fn append_checked(buffer: &mut Buffer, spec: &Spec, next: &Body<Physical>) -> Result<(), Error> {
    let earlier = buffer.prefix();
    if let Some(prefix) = earlier {
        next.check_as(spec, &|position| position)?;
        check(prefix, spec, next).map_err(|reason| refuse::after_movprfx(reason).in_form(spec.name))?;
    }
    next.encode_with(spec, buffer)?;
    if earlier.is_some() || is_movprfx(spec.word) {
        buffer.set_prefix(is_movprfx(spec.word).then_some(spec.word | next.scalars.fields));
    }
    Ok(())
}

const NOT_PREFIXABLE: &str = "this cannot follow a movprfx";

fn check(prefix: u32, spec: &Spec, next: &Body<Physical>) -> Result<(), &'static str> {
    let require = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
    let allowed = spec.prefix;
    require(allowed != Prefix::Never, NOT_PREFIXABLE)?;
    let registers = || spec.parameters().filter(|parameter| parameter.is_register());
    let destination = ZD.gather(prefix) as u8;
    require(next.registers[0].0 == destination, "the destination must be that of the movprfx before it")?;
    let mut sources = registers().skip(1).filter(|source| source.kind.class() == RegisterKind::Z.class());
    let is_read = sources.any(|source| {
        (0..source.count)
            .any(|member| source.kind.after(next.register(source).0, member * source.stride) == destination)
    });
    require(!is_read, "the destination of the movprfx before it cannot be another source")?;
    if !is_predicated(prefix) {
        return Ok(());
    }
    let Prefix::Any { element_bytes } = allowed else { return Err("a movprfx before it cannot have a predicate") };
    let predicate =
        registers().find(|parameter| parameter.kind == RegisterKind::P).map(|parameter| next.register(parameter).0);
    require(predicate == Some(PG.gather(prefix) as u8), "the predicate must be that of the movprfx before it")?;
    require(
        u32::from(element_bytes) == 1 << SIZE.gather(prefix),
        "the element size must be that of the movprfx before it",
    )
}
