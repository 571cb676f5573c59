//! How a loader reaches a symbol that a field does not.

use opsmith_core::Error;
use opsmith_core::internal::FarField;

use crate::forms::{addi, auipc, jal, jalr, ld};
use crate::registers::{T1, T2};

const OPCODE: u32 = 0x7F;
const OPCODE_AND_FUNCT3: u32 = 0x707F;

fn rd(word: u32) -> u32 {
    word >> 7 & 31
}

fn jump_through(field: &mut FarField<'_>, register: u32) -> Result<(), Error> {
    const CELL_OFFSET: u32 = 16;
    let words = [
        <auipc>::ID.word() | register << 7,
        <ld>::ID.word() | register << 7 | register << 15 | CELL_OFFSET << 20,
        <jalr>::ID.word() | register << 15,
        0,
        field.target as u32,
        (field.target >> 32) as u32,
    ];
    field.aim_at(words.map(u32::to_le_bytes).as_flattened(), 0)
}

/// t1, as in an entry of the procedure linkage table, unless that has the return address.
fn scratch_beside(link: u32) -> u32 {
    u32::from(if link == u32::from(T1.number()) { T2 } else { T1 }.number())
}

/// A branch or `jal` goes to a jump through t1.
pub(crate) fn branch(field: &mut FarField<'_>) -> Option<Result<(), Error>> {
    let word = if field.kind.bytes() == 4 { u32::from_le_bytes(*field.word(0)) } else { 0 };
    Some(jump_through(field, scratch_beside(if word & OPCODE == <jal>::ID.word() { rd(word) } else { 0 })))
}

/// So does a `call`. A `tail` has a register of its own.
pub(crate) fn call(field: &mut FarField<'_>) -> Option<Result<(), Error>> {
    let [base, link] = [0, 4].map(|skipped| rd(u32::from_le_bytes(*field.word(skipped))));
    Some(jump_through(field, if base == link { scratch_beside(link) } else { base }))
}

/// The `addi` of `la` becomes a load from a cell with the address.
pub(crate) fn address(field: &mut FarField<'_>) -> Option<Result<(), Error>> {
    let low = u32::from_le_bytes(*field.word(4));
    (low & OPCODE_AND_FUNCT3 == <addi>::ID.word()).then(|| {
        *field.word(4) = (low & !OPCODE_AND_FUNCT3 | <ld>::ID.word()).to_le_bytes();
        field.aim_at(&field.target.to_le_bytes(), 0)
    })
}
