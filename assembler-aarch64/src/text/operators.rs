//! The operators such as `:lo12:`, which name a part of an address and so a relocation.

use opsmith_core::FixupKind;
use opsmith_core::internal::text::{Field, Names};

use self::Uses::*;
use super::abi::Class;
use super::relocations::*;
use crate::fixups::{PAGE_OFFSETS, WORDS_26};
use crate::parameter::Field as Bits;

/// What an operator gives each kind of instruction. `NONE` is for one that cannot have it.
#[derive(Clone, Copy)]
pub(super) enum Uses {
    /// `adrp`, `adr`, and the load of a literal.
    Relative([u16; 3]),
    /// `add`, and the accesses of 1, 2, 4, 8 and 16 bytes.
    Low(u16, [u16; 5]),
    /// `add` with `lsl #12`.
    High(u16),
    /// `movz`, `movn` and `movk`, for this group of 16 bits.
    Group(u8, u16),
}

#[derive(Clone, Copy)]
pub(super) struct Operator {
    uses: Uses,
    flags: u8,
}

const fn own(uses: Uses) -> Operator {
    Operator { uses, flags: 0 }
}

const fn linked(uses: Uses) -> Operator {
    Operator { uses, flags: Field::LINKED }
}

const fn tls(uses: Uses) -> Operator {
    Operator { uses, flags: Field::THREAD_LOCAL }
}

const fn load(relocation: u16) -> [u16; 5] {
    [NONE, NONE, NONE, relocation, NONE]
}

#[rustfmt::skip]
pub(super) static OPERATORS: Names<Operator, 256> = Names::new(&[
    ("lo12", own(Low(ADD_ABS_LO12_NC,
        [LDST8_ABS_LO12_NC, LDST16_ABS_LO12_NC, LDST32_ABS_LO12_NC, LDST64_ABS_LO12_NC, LDST128_ABS_LO12_NC]))),
    ("pg_hi21", own(Relative([ADR_PREL_PG_HI21, NONE, NONE]))),
    ("pg_hi21_nc", own(Relative([ADR_PREL_PG_HI21_NC, NONE, NONE]))),
    ("abs_g0", own(Group(0, MOVW_UABS_G0))), ("abs_g0_nc", own(Group(0, MOVW_UABS_G0_NC))),
    ("abs_g1", own(Group(1, MOVW_UABS_G1))), ("abs_g1_nc", own(Group(1, MOVW_UABS_G1_NC))),
    ("abs_g2", own(Group(2, MOVW_UABS_G2))), ("abs_g2_nc", own(Group(2, MOVW_UABS_G2_NC))),
    ("abs_g3", own(Group(3, MOVW_UABS_G3))),
    ("abs_g0_s", own(Group(0, MOVW_SABS_G0))), ("abs_g1_s", own(Group(1, MOVW_SABS_G1))),
    ("abs_g2_s", own(Group(2, MOVW_SABS_G2))),
    ("prel_g0", linked(Group(0, MOVW_PREL_G0))), ("prel_g0_nc", linked(Group(0, MOVW_PREL_G0_NC))),
    ("prel_g1", linked(Group(1, MOVW_PREL_G1))), ("prel_g1_nc", linked(Group(1, MOVW_PREL_G1_NC))),
    ("prel_g2", linked(Group(2, MOVW_PREL_G2))), ("prel_g2_nc", linked(Group(2, MOVW_PREL_G2_NC))),
    ("prel_g3", linked(Group(3, MOVW_PREL_G3))),

    ("got", linked(Relative([ADR_GOT_PAGE, NONE, GOT_LD_PREL19]))),
    ("got_lo12", linked(Low(NONE, load(LD64_GOT_LO12_NC)))),
    ("gotpage_lo15", linked(Low(NONE, load(LD64_GOTPAGE_LO15)))),
    ("gotoff_lo15", linked(Low(NONE, load(LD64_GOTOFF_LO15)))),
    ("gotoff_g0_nc", linked(Group(0, MOVW_GOTOFF_G0_NC))), ("gotoff_g1", linked(Group(1, MOVW_GOTOFF_G1))),

    ("tlsgd", tls(Relative([TLSGD_ADR_PAGE21, TLSGD_ADR_PREL21, NONE]))),
    ("tlsgd_lo12", tls(Low(TLSGD_ADD_LO12_NC, load(NONE)))),
    ("tlsgd_g0_nc", tls(Group(0, TLSGD_MOVW_G0_NC))), ("tlsgd_g1", tls(Group(1, TLSGD_MOVW_G1))),
    ("tlsldm", tls(Relative([TLSLD_ADR_PAGE21, TLSLD_ADR_PREL21, TLSLD_LD_PREL19]))),
    ("tlsldm_lo12_nc", tls(Low(TLSLD_ADD_LO12_NC, load(NONE)))),
    ("tlsdesc", tls(Relative([TLSDESC_ADR_PAGE21, TLSDESC_ADR_PREL21, TLSDESC_LD_PREL19]))),
    ("tlsdesc_lo12", tls(Low(TLSDESC_ADD_LO12, load(TLSDESC_LD64_LO12)))),
    ("tlsdesc_off_g0_nc", tls(Group(0, TLSDESC_OFF_G0_NC))), ("tlsdesc_off_g1", tls(Group(1, TLSDESC_OFF_G1))),
    ("gottprel", tls(Relative([TLSIE_ADR_GOTTPREL_PAGE21, NONE, TLSIE_LD_GOTTPREL_PREL19]))),
    ("gottprel_lo12", tls(Low(NONE, load(TLSIE_LD64_GOTTPREL_LO12_NC)))),
    ("gottprel_g0_nc", tls(Group(0, TLSIE_MOVW_GOTTPREL_G0_NC))), ("gottprel_g1", tls(Group(1, TLSIE_MOVW_GOTTPREL_G1))),

    ("dtprel_hi12", tls(High(TLSLD_ADD_DTPREL_HI12))),
    ("dtprel_lo12", tls(Low(TLSLD_ADD_DTPREL_LO12, [TLSLD_LDST8_DTPREL_LO12, TLSLD_LDST16_DTPREL_LO12,
        TLSLD_LDST32_DTPREL_LO12, TLSLD_LDST64_DTPREL_LO12, TLSLD_LDST128_DTPREL_LO12]))),
    ("dtprel_lo12_nc", tls(Low(TLSLD_ADD_DTPREL_LO12_NC, [TLSLD_LDST8_DTPREL_LO12_NC, TLSLD_LDST16_DTPREL_LO12_NC,
        TLSLD_LDST32_DTPREL_LO12_NC, TLSLD_LDST64_DTPREL_LO12_NC, TLSLD_LDST128_DTPREL_LO12_NC]))),
    ("dtprel_g0", tls(Group(0, TLSLD_MOVW_DTPREL_G0))), ("dtprel_g0_nc", tls(Group(0, TLSLD_MOVW_DTPREL_G0_NC))),
    ("dtprel_g1", tls(Group(1, TLSLD_MOVW_DTPREL_G1))), ("dtprel_g1_nc", tls(Group(1, TLSLD_MOVW_DTPREL_G1_NC))),
    ("dtprel_g2", tls(Group(2, TLSLD_MOVW_DTPREL_G2))),

    ("tprel", tls(Low(TLSLE_ADD_TPREL_LO12, load(NONE)))),
    ("tprel_hi12", tls(High(TLSLE_ADD_TPREL_HI12))),
    ("tprel_lo12", tls(Low(TLSLE_ADD_TPREL_LO12, [TLSLE_LDST8_TPREL_LO12, TLSLE_LDST16_TPREL_LO12,
        TLSLE_LDST32_TPREL_LO12, TLSLE_LDST64_TPREL_LO12, TLSLE_LDST128_TPREL_LO12]))),
    ("tprel_lo12_nc", tls(Low(TLSLE_ADD_TPREL_LO12_NC, [TLSLE_LDST8_TPREL_LO12_NC, TLSLE_LDST16_TPREL_LO12_NC,
        TLSLE_LDST32_TPREL_LO12_NC, TLSLE_LDST64_TPREL_LO12_NC, TLSLE_LDST128_TPREL_LO12_NC]))),
    ("tprel_g0", tls(Group(0, TLSLE_MOVW_TPREL_G0))), ("tprel_g0_nc", tls(Group(0, TLSLE_MOVW_TPREL_G0_NC))),
    ("tprel_g1", tls(Group(1, TLSLE_MOVW_TPREL_G1))), ("tprel_g1_nc", tls(Group(1, TLSLE_MOVW_TPREL_G1_NC))),
    ("tprel_g2", tls(Group(2, TLSLE_MOVW_TPREL_G2))),
]);

/// The fields of the wide moves.
const IMM16: Bits = Bits::new(&[(0xFFFF << 5, 5)]);
const GROUP_SHIFT: u32 = 21;
/// The bit that tells `movz` from `movn`.
const ZEROING: Bits = Bits::new(&[(1 << 30, 30)]);
const IS_64_BITS: u32 = 1 << 31;
/// The bit of `add` for `lsl #12`.
const SHIFTED: u32 = 1 << 22;

/// Writes the group that the instruction's own shift selects.
fn write_group(code: &mut [u8], value: i64) {
    let word = u32::from_le_bytes(*code.first_chunk().expect("it is an instruction"));
    IMM16.patch(code, (value >> (16 * (word >> GROUP_SHIFT & 3))) as u32);
}

fn write_signed_group(code: &mut [u8], value: i64) {
    ZEROING.patch(code, (value >= 0).into());
    write_group(code, if value < 0 { !value } else { value });
}

macro_rules! groups {
    ($($name:literal $range:expr, $write:ident;)*) => { [$(FixupKind::new($name, 4, false, $range, 1, $write)),*] };
}

static UNCHECKED: FixupKind = FixupKind::new("group of 16 bits", 4, false, i64::MIN..=i64::MAX, 1, write_group);
static UNSIGNED: [FixupKind; 3] = groups! {
    "number of 16 bits" 0..=(1 << 16) - 1, write_group;
    "number of 32 bits" 0..=(1 << 32) - 1, write_group;
    "number of 48 bits" 0..=(1 << 48) - 1, write_group;
};
static SIGNED: [FixupKind; 3] = groups! {
    "number of 16 bits and a sign" -(1 << 16)..=(1 << 16) - 1, write_signed_group;
    "number of 32 bits and a sign" -(1 << 32)..=(1 << 32) - 1, write_signed_group;
    "number of 48 bits and a sign" -(1 << 48)..=(1 << 48) - 1, write_signed_group;
};

impl Operator {
    /// Whether it stands where a label does, and not where a number does.
    pub fn is_relative(&self) -> bool {
        matches!(self.uses, Relative(_))
    }

    /// The field that it has in `word`, and that word with the shift that it implies. `label` is the field that a
    /// label has in its place. `None` if the instruction cannot have it.
    pub fn apply(&self, word: u32, label: Option<&'static FixupKind>) -> Option<(Field, u32)> {
        let (kind, relocation, word) = match (self.uses, Class::of(word)) {
            (Relative([page, ..]), Class::Page) => (label?, page, word),
            (Relative([_, address, _]), Class::Address) => (label?, address, word),
            (Relative([.., literal]), Class::Literal) => (label?, literal, word),
            (Low(add, _), Class::Add) if word & SHIFTED == 0 => (&PAGE_OFFSETS[0], add, word),
            (Low(_, accesses), Class::Access(size)) => (&PAGE_OFFSETS[size], accesses[size], word),
            // Only a linker fills it, so any kind of four bytes will do.
            (High(add), Class::Add) => (&WORDS_26, add, word | SHIFTED),
            (Group(group, relocation), class @ (Class::Move | Class::Keep)) if word >> GROUP_SHIFT & 3 == 0 => {
                let kind = match relocation {
                    MOVW_UABS_G0 | MOVW_UABS_G1 | MOVW_UABS_G2 => &UNSIGNED[usize::from(group)],
                    MOVW_SABS_G0 | MOVW_SABS_G1 | MOVW_SABS_G2 => {
                        (class == Class::Move).then(|| &SIGNED[usize::from(group)])?
                    }
                    _ => &UNCHECKED,
                };
                (group < 2 || word & IS_64_BITS != 0).then_some((
                    kind,
                    relocation,
                    word | u32::from(group) << GROUP_SHIFT,
                ))?
            }
            _ => return None,
        };
        (relocation != NONE).then_some((Field::new(kind, relocation).with(self.flags), word))
    }
}
