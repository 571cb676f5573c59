//! Where r16 to r31 put their fifth bit. Only the encoder's slow path comes here.

use opsmith_core::{Physical, RegisterClass, Window};

use crate::body::{Body, EXTENDED, INDEX, REG, RM};
use crate::encoding::{Encoding, Family};
use crate::fields::Layout;
use crate::memory::Mode;
use crate::signature::Signature;
use crate::word::{ESCAPE, EVEX_B4, EVEX_V_PRIME, EVEX_X4, REX_WRXB, REX2, VEX_X};

/// Bit 4 of a register number.
const FIFTH_BIT: u64 = 16;

pub(crate) fn needs_rex2(body: &Body<Physical>, encoding: &Encoding) -> bool {
    encoding.family() == Family::Legacy && (body.is_marked(EXTENDED) || encoding.prefixes == REX2.into())
}

/// Writes from the prefixes to the SIB byte. REX2 takes the place of both REX and the escape `0F`.
pub(crate) fn write_with_rex2(
    body: &Body<Physical>,
    encoding: &Encoding,
    rm_bits: u64,
    sib_len: usize,
    out: &mut Window<'_>,
) {
    if encoding.prefixes != REX2.into() {
        out.put(encoding.prefixes.to_le_bytes(), encoding.prefixes_len.into());
    }
    let word = encoding.word ^ rm_bits ^ body.look_up(REG, &encoding.layout.fields().reg);
    let is_escaped = encoding.layout != Layout::Legacy0 && (word >> 8) as u8 == ESCAPE;
    // The second byte of REX2 is M0 R4 X4 B4 W R X B.
    let fifth_bits =
        (body.number(REG) & FIFTH_BIT) << 2 | (body.number(INDEX) & FIFTH_BIT) << 1 | body.number(RM) & FIFTH_BIT;
    out.put([REX2, u8::from(is_escaped) << 7 | fifth_bits as u8 | (word & REX_WRXB) as u8], 2);
    let skipped = 1 + usize::from(is_escaped);
    out.put((word >> (8 * skipped)).to_le_bytes(), encoding.layout.modrm() as usize / 8 + 1 - skipped + sib_len);
}

/// The bits to flip in an EVEX word that has r16 to r31 in r/m or as an index. The tables put the fifth bit into X or
/// V', which is right for a vector register. A general register has it in B4 or X4.
pub(crate) fn evex_correction(body: &Body<Physical>, signature: &Signature) -> u64 {
    let (rm, index) = (body.number(RM) >> 4, body.number(INDEX) >> 4);
    if body.has_memory() {
        let index = if body.scalars.mode().has(Mode::VECTOR_INDEX) { 0 } else { index };
        return (rm * EVEX_B4) | (index * (EVEX_V_PRIME | EVEX_X4));
    }
    let mut parameters = signature.arguments();
    let is_general = parameters.any(|parameter| {
        usize::from(parameter.place) == RM
            && parameter.has_register()
            && parameter.register.class() == RegisterClass::General
    });
    if is_general { rm * (VEX_X | EVEX_B4) } else { 0 }
}
