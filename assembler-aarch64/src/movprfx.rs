//! The rules for the instruction after a `movprfx`. A pair that breaks one is unpredictable.

use opsmith_core::internal::refuse;
use opsmith_core::{Buffer, Error, Physical};

use crate::body::Body;
use crate::inst::Inst;
use crate::registers::RegisterKind;
use crate::signature::element_sizes;

#[inline(always)]
pub(crate) const fn is_movprfx(word: u32) -> bool {
    word & 0xFFFF_FC00 == 0x0420_BC00 || is_predicated(word)
}

#[inline(always)]
const fn is_predicated(word: u32) -> bool {
    word & 0xFF3E_E000 == 0x0410_2000
}

/// Appends `next`, if that may come now.
pub(crate) fn append_checked(buffer: &mut Buffer, next: &Inst) -> Result<(), Error> {
    let body = next.body();
    if let Some(prefix) = buffer.prefix() {
        body.check()?;
        check(prefix, body).map_err(|reason| refuse::after_movprfx(reason).in_form(next.form().name()))?;
    }
    next.encode(buffer)?;
    buffer.set_prefix(Some(body.word()).filter(|&word| is_movprfx(word)));
    Ok(())
}

const NOT_PREFIXABLE: &str = "this cannot follow a movprfx";

fn check(prefix: u32, next: &Body<Physical>) -> Result<(), &'static str> {
    let require = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
    let signature = next.form().signature();
    let takes_predicate = signature.prefixable.ok_or(NOT_PREFIXABLE)?;
    let registers = || next.form().parameters().filter(|parameter| parameter.is_register());
    let destination = prefix as u8 & 31;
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
    require(takes_predicate, "a movprfx before it cannot have a predicate")?;
    let predicate =
        registers().find(|parameter| parameter.kind == RegisterKind::P).map(|parameter| next.register(parameter).0);
    require(
        predicate == Some(prefix.to_le_bytes()[1] >> 2 & 7),
        "the predicate must be that of the movprfx before it",
    )?;
    // The wide shifts go by their destination, which the syntax repeats; conversions go by their larger size.
    let mut sizes = element_sizes(signature.template);
    let size = if signature.template.matches("%z0").count() > 1 { sizes.next() } else { sizes.max() };
    require(size == Some(1 << (prefix >> 22 & 3)), "the element size must be that of the movprfx before it")
}
