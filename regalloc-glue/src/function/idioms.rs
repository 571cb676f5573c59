//! Idioms that ignore an input, such as `xor` of a register with itself.
//!
//! The allocator is not told of a source that is ignored, so its value need not be defined or live. A destination whose
//! old value is ignored is a plain def.

use opsmith_core::internal::IgnoredInputs;
use opsmith_core::{Access, RegisterClass, RegisterUse, VirtualRegister};
use opsmith_regalloc::Size;

use crate::ir::Values;
use crate::register::Virtual;

/// Whether the operand is only read, and to no effect.
#[inline]
pub(super) fn is_ignored_source(ignored: IgnoredInputs, usage: RegisterUse) -> bool {
    ignored.contains(usage.id) && !usage.access.writes()
}

/// How the allocator is to see an operand. `None` if it is not to see it at all.
#[inline]
pub(super) fn effective_use(
    ignored: IgnoredInputs,
    register: Virtual,
    mut usage: RegisterUse,
    values: &Values,
) -> Option<RegisterUse> {
    if is_ignored_source(ignored, usage) {
        return None;
    }
    if ignored.contains(usage.id) {
        // A machine register has no size that is known here, so it may always be wider.
        let fits = |bytes| register.value_id().is_some_and(|value| values[value].size <= Size::Bytes(bytes));
        usage.access = if ignored.replaced_bytes.is_none_or(fits) { Access::Write } else { Access::PartialWrite };
    }
    Some(usage)
}

/// The machine register for an ignored source. The destination's serves where it can: the two may have to be the same,
/// and that is the pattern which processors recognise.
pub(super) fn stand_in(source: Virtual, usage: RegisterUse, destination: Option<(RegisterClass, u8)>) -> u8 {
    let allowed = usage.constraint.allowed;
    let shared = destination.filter(|&(class, number)| class == usage.class && allowed.contains(number));
    source.number().or(shared.map(|(_, number)| number)).unwrap_or(allowed.0.trailing_zeros() as u8)
}
