//! A form's effects in words, as `opsmith forms` shows them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::flags;
use crate::signature::{ParameterKind, Signature};

/// An operand is named by its position in the manual's syntax, and a fixed one by its name.
#[inline] // Only a program that calls it has to compile it.
pub(crate) fn write(signature: &Signature, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    use ParameterKind::*;
    let mut parts: Vec<String> = Vec::new();
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let (access, position) = (parameter.access, index + 1);
        let name = |number| parameter.register.name(number).unwrap_or_default();
        parts.push(match parameter.kind {
            Memory if parameter.bytes == 0 => continue,
            Register | RegisterOrMemory | Memory | VectorMemory | Offset => format!("{access} #{position}"),
            Fixed | Pointed => format!("{access} {parameter}"),
            State => format!("{access} {}-{}", name(parameter.fixed()), name(parameter.allowed.ilog2() as u8)),
            Immediate | Unsigned | SignExtended | Relative | DefaultFlags | One => continue,
        });
    }
    let effects = signature.flags;
    let written = if effects.conditional { "cw" } else { "w" };
    for (verb, bits) in [("r", effects.read), (written, effects.written), ("undefined", effects.undefined)] {
        let names: Vec<_> = flags::NAMES.iter().filter(|(_, bit)| bits & bit != 0).map(|(name, _)| *name).collect();
        parts.extend((!names.is_empty()).then(|| format!("{verb} {}", names.join(" "))));
    }
    parts.extend(signature.flow.map(|flow| format!("{flow:?}").to_lowercase()));
    f.write_str(&parts.join(", "))
}
