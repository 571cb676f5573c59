//! Seeded instructions, and ways to change, encode and print one of them.

use crate::aarch64::Aarch64;
use crate::exhaustive::step_after;
use crate::roundtrip::samples;
use opsmith_aarch64::{Argument, Assembler, Error, FormId, Inst, LateOffset, Parameter, Parser};

/// Seeded instructions of `form` that have no label.
pub fn instances(form: FormId) -> impl Iterator<Item = Inst> {
    let has_label = |inst: &Inst| inst.arguments().any(|argument| matches!(argument, Argument::Target(..)));
    samples::<Aarch64>(form, 1000).skip(1).filter(move |inst| !has_label(inst))
}

/// A seeded instruction in which no register is named twice, not even as a member of a list.
pub fn instance(form: FormId) -> Inst {
    instances(form).find(has_distinct_registers).expect("some instance has distinct registers")
}

/// Whether no register is named twice, not even as a member of a list.
pub fn has_distinct_registers(inst: &Inst) -> bool {
    let mut seen = std::collections::HashSet::new();
    let mut is_distinct = true;
    inst.visit(|operand| {
        if let opsmith_core::Operand::Register(register, usage) = operand {
            is_distinct &= members(register.0, usage).all(|number| seen.insert((usage.class, number)));
        }
    });
    is_distinct
}

/// The numbers of the registers in the group that starts at `first`. The zero register is 63.
pub fn members(first: u8, usage: opsmith_core::RegisterUse) -> impl Iterator<Item = u8> {
    let group = usage.constraint.group;
    (0..group.count).map(move |member| match (usage.class, first + member * group.stride) {
        (opsmith_core::RegisterClass::General, 31) if member > 0 => 63,
        (opsmith_core::RegisterClass::General, number) => number,
        (opsmith_core::RegisterClass::Mask, number) => number % 16,
        (_, number) => number % 32,
    })
}

/// The range of its numbers, and the step between them.
pub fn steps(parameter: &Parameter) -> Option<(std::ops::RangeInclusive<i64>, i64)> {
    let range = parameter.range()?;
    let step = step_after(*range.start(), |number| parameter.admits(number));
    Some((range, step))
}

/// `inst` with another argument at `position`.
pub fn with(inst: &Inst, position: usize, argument: Argument) -> Result<Inst, Error> {
    let mut arguments: Vec<_> = inst.arguments().collect();
    arguments[position] = argument;
    Inst::new(inst.form(), &arguments)
}

/// The encoding of an instruction without a label.
pub fn bytes(inst: &Inst) -> Vec<u8> {
    let mut bytes = Vec::new();
    inst.encode(&mut bytes).expect("it is valid and has no label");
    bytes
}

/// The code of a text, or the error.
pub fn parse(text: &str) -> Result<Vec<u8>, String> {
    Parser::new().assemble(text).map(|code| code.bytes().to_vec()).map_err(|error| error.to_string())
}

/// A machine register wrapped as a virtual one. An instruction then prints in its form's own syntax, not as an alias.
#[derive(Clone, Copy)]
struct Pinned(u8);

impl std::fmt::Display for Pinned {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl opsmith_core::VirtualRegister for Pinned {
    fn pinned(_: opsmith_core::RegisterClass, number: u8) -> Self {
        Self(number)
    }

    fn number(self) -> Option<u8> {
        Some(self.0)
    }
}

/// The text of `inst` as its form writes it, whatever alias is preferred. A page offset is a plain number.
pub fn own_text(inst: &Inst) -> String {
    inst.map_registers(|register, _| Pinned(register.0))
        .expect("the registers are the same")
        .to_string()
        .replace(":lo12:", "#")
}

/// The late offset that [`both_ways`] sets.
pub fn late() -> LateOffset {
    LateOffset::new(3).unwrap()
}

/// What `write` gives if the offset is set before it, and if it is set after it.
pub fn both_ways(value: i32, write: impl Fn(&mut Assembler) -> Result<(), Error>) -> [Result<Vec<u8>, Error>; 2] {
    [true, false].map(|is_known| {
        let mut a = Assembler::new();
        if is_known {
            a.set_late_offset(late(), value)?;
        }
        write(&mut a)?;
        if !is_known {
            a.set_late_offset(late(), value)?;
        }
        Ok(a.finish()?.bytes().to_vec())
    })
}
