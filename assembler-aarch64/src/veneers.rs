//! How a loader reaches a symbol that a field does not.

use opsmith_core::Error;
use opsmith_core::internal::FarField;

use crate::branch::JUMP;
use crate::fixups::WORDS_26;

/// `ldr x0, .+8`
const LOAD_AFTER_NEXT: u32 = 0x5800_0040;
/// `br x0`
const JUMP_TO_REGISTER: u32 = 0xD61F_0000;
/// The procedure call standard lets a veneer change it, and a landing pad for calls accepts a jump through it.
const IP0: u32 = 16;

/// Loads `address` into `register`, and goes on with `jump`.
fn veneer(register: u32, jump: u32, address: u64) -> [[u8; 8]; 2] {
    [u64::from(LOAD_AFTER_NEXT | register) | u64::from(jump) << 32, address].map(u64::to_le_bytes)
}

/// A branch goes to a jump through x16.
pub(crate) fn branch(field: &mut FarField<'_>) -> Option<Result<(), Error>> {
    let is_literal_load = field.word(0)[3] & 0x3B == 0x18;
    (!is_literal_load).then(|| field.aim_at(veneer(IP0, JUMP_TO_REGISTER | IP0 << 5, field.target).as_flattened(), 0))
}

/// An `adr` or `adrp` becomes a jump to a load of its result, which jumps back.
pub(crate) fn address(field: &mut FarField<'_>) -> Option<Result<(), Error>> {
    let result = if field.kind.is_paged() { field.target & !0xFFF } else { field.target };
    let register = u32::from(field.word(0)[0] & 31);
    let (start, offset) = (field.append(veneer(register, JUMP, result).as_flattened()), field.offset);
    *field.word(0) = JUMP.to_le_bytes();
    let mut jump = |from: usize, to: usize| WORDS_26.patch(&mut field.code[from..], from as u64, to as i128);
    Some(jump(offset, start).and_then(|()| jump(start + 4, offset + 4)))
}
