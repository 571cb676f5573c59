//! The fields that can refer to a label, a symbol or a late offset.

use opsmith_core::FixupKind;

use crate::model::Codec;
use crate::parameter::{Field, Parameter};
use crate::veneers;

/// A signed distance in words, in `$bits` bits from bit `$low`.
macro_rules! words {
    ($name:literal, $bits:literal at $low:literal) => {
        FixupKind::new($name, 4, true, -(2 << $bits)..=(2 << $bits) - 4, 4, |code, distance| {
            Field::new(&[(((1 << $bits) - 1) << $low, $low)]).patch(code, (distance >> 2) as u32);
        })
        .with_veneer(veneers::branch)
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

/// An offset of `$least` to `$most` times `$bytes`, in `$bits` bits from bit `$low`.
macro_rules! offset {
    ($name:literal, $least:literal..=$most:literal * $bytes:literal, $bits:literal at $low:literal) => {
        FixupKind::new($name, 4, false, $least * $bytes..=$most * $bytes, $bytes, |code, offset| {
            Field::new(&[(((1 << $bits) - 1) << $low, $low)]).patch(code, (offset / $bytes) as u32);
        })
    };
}

/// The fields immlo and immhi of `adr` and `adrp`.
const ADR: Field = Field::new(&[(3 << 29, 29), (0x7FFFF << 5, 3)]);

pub(crate) static WORDS_26: FixupKind = words!("26-bit branch distance", 26 at 0);
pub(crate) static WORDS_19: FixupKind = words!("19-bit distance", 19 at 5);
pub(crate) static WORDS_14: FixupKind = words!("14-bit branch distance", 14 at 5);
pub(crate) static WORDS_9: FixupKind = words!("9-bit branch distance", 9 at 5);
static BYTES_21: FixupKind =
    FixupKind::new("21-bit distance", 4, true, -(1 << 20)..=(1 << 20) - 1, 1, |code, distance| {
        ADR.patch(code, distance as u32);
    })
    .with_veneer(veneers::address);
static BACKWARD: FixupKind =
    FixupKind::new("16-bit backward distance", 4, true, -4 * 0xFFFF..=0, 4, |code, distance| {
        Field::new(&[(0xFFFF << 5, 3)]).patch(code, -distance as u32);
    });
pub(crate) static PAGES: FixupKind =
    FixupKind::new("page distance", 4, true, -(1 << 32)..=(1 << 32) - 4096, 1, |code, distance| {
        ADR.patch(code, (distance >> 12) as u32);
    })
    .paged()
    .with_veneer(veneers::address);
pub(crate) static PAGE_OFFSETS: [FixupKind; 5] = [
    page_offset!("page offset", 1),
    page_offset!("page offset of 2 bytes", 2),
    page_offset!("page offset of 4 bytes", 4),
    page_offset!("page offset of 8 bytes", 8),
    page_offset!("page offset of 16 bytes", 16),
];
static OFFSETS: [FixupKind; 5] = [
    offset!("offset", 0..=0xFFF * 1, 12 at 10),
    offset!("offset of 2 bytes", 0..=0xFFF * 2, 12 at 10),
    offset!("offset of 4 bytes", 0..=0xFFF * 4, 12 at 10),
    offset!("offset of 8 bytes", 0..=0xFFF * 8, 12 at 10),
    offset!("offset of 16 bytes", 0..=0xFFF * 16, 12 at 10),
];
static UNSCALED_OFFSET: FixupKind = offset!("unscaled offset", -256..=255 * 1, 9 at 12);
static PAIR_OFFSETS: [FixupKind; 3] = [
    offset!("offset of a pair of 4 bytes", -64..=63 * 4, 7 at 15),
    offset!("offset of a pair of 8 bytes", -64..=63 * 8, 7 at 15),
    offset!("offset of a pair of 16 bytes", -64..=63 * 16, 7 at 15),
];

/// The fixup of a parameter that takes a target. Its codec, the width of its field and its scale tell which it is.
pub(crate) const fn kind_of(parameter: &Parameter) -> &'static FixupKind {
    let mask = parameter.field.value_mask();
    match (parameter.codec, mask.count_ones()) {
        (Codec::Number, 7) => &PAIR_OFFSETS[mask.trailing_zeros() as usize - 2],
        (Codec::Number, 9) => &UNSCALED_OFFSET,
        (Codec::Number | Codec::Shifted, _) => &OFFSETS[mask.trailing_zeros() as usize],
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
