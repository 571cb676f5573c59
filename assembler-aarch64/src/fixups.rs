//! The fields that can refer to a label or a symbol.

use opsmith_core::FixupKind;

use crate::Parameter;
use crate::codec::Codec;
use crate::parameter::Field;

/// A signed distance in words, in `$bits` bits from bit `$low`.
macro_rules! words {
    ($name:literal, $bits:literal at $low:literal) => {
        FixupKind::new($name, 4, true, -(2 << $bits)..=(2 << $bits) - 4, 4, |code, distance| {
            Field::new(&[(((1 << $bits) - 1) << $low, $low)]).patch(code, (distance >> 2) as u32);
        })
    };
}

macro_rules! page_offset {
    ($name:literal, $bytes:literal) => {
        FixupKind::new($name, 4, false, 0..=0xFFF, $bytes, |code, offset| {
            Field::new(&[(0xFFF << 10, 10)]).patch(code, offset as u32 / $bytes);
        })
        .paged()
    };
}

const ADR: Field = Field::new(&[(3 << 29, 29), (0x7FFFF << 5, 3)]);

pub(crate) static WORDS_26: FixupKind = words!("26-bit branch distance", 26 at 0);
pub(crate) static WORDS_19: FixupKind = words!("19-bit distance", 19 at 5);
pub(crate) static WORDS_14: FixupKind = words!("14-bit branch distance", 14 at 5);
pub(crate) static WORDS_9: FixupKind = words!("9-bit branch distance", 9 at 5);
static BYTES_21: FixupKind =
    FixupKind::new("21-bit distance", 4, true, -(1 << 20)..=(1 << 20) - 1, 1, |code, distance| {
        ADR.patch(code, distance as u32);
    });
static BACKWARD: FixupKind =
    FixupKind::new("16-bit backward distance", 4, true, -4 * 0xFFFF..=0, 4, |code, distance| {
        Field::new(&[(0xFFFF << 5, 3)]).patch(code, -distance as u32);
    });
static PAGES: FixupKind =
    FixupKind::new("page distance", 4, true, -(1 << 32)..=(1 << 32) - 4096, 1, |code, distance| {
        ADR.patch(code, (distance >> 12) as u32);
    })
    .paged();
static PAGE_OFFSETS: [FixupKind; 5] = [
    page_offset!("page offset", 1),
    page_offset!("page offset of 2 bytes", 2),
    page_offset!("page offset of 4 bytes", 4),
    page_offset!("page offset of 8 bytes", 8),
    page_offset!("page offset of 16 bytes", 16),
];

/// The kind of a parameter that takes a target.
pub(crate) fn kind_of(parameter: &Parameter) -> &'static FixupKind {
    let mask = parameter.field.value_mask();
    match (parameter.codec, mask.count_ones()) {
        (Codec::Backward, _) => &BACKWARD,
        (Codec::Page, _) => &PAGES,
        (Codec::PageOffset, _) => &PAGE_OFFSETS[mask.trailing_zeros() as usize],
        (_, 26) => &WORDS_26,
        (_, 19) => &WORDS_19,
        (_, 14) => &WORDS_14,
        (_, 9) => &WORDS_9,
        _ => &BYTES_21,
    }
}
