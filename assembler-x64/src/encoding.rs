//! A form's fixed bytes, prepared at compile time so that the encoder only merges the operands in.

use crate::fields::Layout;
use crate::word::*;

/// The segment prefix of ds, which before an indirect branch means `notrack`.
const NOTRACK: u16 = 0x3E;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Legacy,
    Vex,
    Evex,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    /// The [word](crate::word), with register 0 in every field. A register that is encoded in the opcode takes the bits
    /// of r/m.
    pub word: u64,
    pub layout: Layout,
    /// How many bytes lie between the prefix and ModRM.
    pub opcode_len: u8,
    /// The legacy prefixes, lowest first.
    pub prefixes: u16,
    pub prefixes_len: u8,
    pub immediate_len: u8,
    /// The bits of the word that call for a REX prefix.
    pub rex_causes: u64,
    /// The base-2 logarithm of EVEX's scale of an 8-bit displacement, without a broadcast and with one.
    pub disp8_shifts: [u8; 2],
    /// The form always takes the slow path.
    pub irregular: bool,
    /// Its general registers can be r16 to r31.
    pub extendable: bool,
}

/// Reverses `len` bytes that are written as in the manual, so that the first to be emitted is the lowest.
const fn emitted(bytes: u64, len: u8) -> u64 {
    if len == 0 { 0 } else { bytes.swap_bytes() >> (64 - 8 * len) }
}

const fn encoding(layout: Layout, word: u64, opcode_len: u8, immediate_len: u8) -> Encoding {
    Encoding {
        word,
        layout,
        opcode_len: opcode_len - 1,
        prefixes: 0,
        prefixes_len: 0,
        immediate_len,
        rex_causes: REX_WRXB,
        disp8_shifts: [0; 2],
        irregular: false,
        extendable: !matches!(layout, Layout::Vex),
    }
}

/// The `pp` field, which stands for a prefix.
const fn pp(prefix: u8) -> u64 {
    match prefix {
        0x66 => 1,
        0xF3 => 2,
        0xF2 => 3,
        _ => 0,
    }
}

/// Here and in [`vex`] and [`evex`], `opcode` includes ModRM in its register mode.
pub(crate) const fn legacy(prefixes: u64, w: u64, opcode: u64, opcode_len: u8, immediate_len: u8) -> Encoding {
    let layout = [Layout::Legacy0, Layout::Legacy1, Layout::Legacy2, Layout::Legacy3][opcode_len as usize - 1];
    let prefixes_len = (prefixes > 0) as u8 + (prefixes > 0xFF) as u8;
    let word = REX as u64 | (w * REX_W) | emitted(opcode, opcode_len) << 8;
    Encoding {
        prefixes: emitted(prefixes, prefixes_len) as u16,
        prefixes_len,
        ..encoding(layout, word, opcode_len, immediate_len)
    }
}

pub(crate) const fn vex(
    l: u64,
    prefix: u8,
    map: u64,
    w: u64,
    opcode: u64,
    opcode_len: u8,
    immediate_len: u8,
) -> Encoding {
    let inverted = VEX_R | VEX_X | VEX_B | VEX_VVVV;
    let prefix = VEX3 | inverted | map << MAP_SHIFT | (w * VEX_W) | (l * VEX_L) | pp(prefix) << PP_SHIFT;
    let word = prefix | emitted(opcode, opcode_len) << 24;
    encoding(Layout::Vex, word, opcode_len, immediate_len)
}

#[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
pub(crate) const fn evex(
    ll: u64,
    prefix: u8,
    map: u64,
    w: u64,
    opcode: u64,
    immediate_len: u8,
    scales: (u8, u8),
) -> Encoding {
    let inverted = VEX_R | VEX_X | VEX_B | EVEX_R_PRIME | VEX_VVVV | EVEX_X4 | EVEX_V_PRIME;
    let prefix = EVEX | inverted | map << MAP_SHIFT | (w * VEX_W) | pp(prefix) << PP_SHIFT | ll << LL_SHIFT;
    let word = prefix | emitted(opcode, 2) << 32;
    let disp8_shifts = [scales.0.trailing_zeros() as u8, scales.1.trailing_zeros() as u8];
    Encoding { disp8_shifts, ..encoding(Layout::Evex, word, 2, immediate_len) }
}

impl Encoding {
    pub const fn byte_registers(self, reg: bool, rm: bool) -> Self {
        Self { rex_causes: REX_WRXB | (reg as u64 * REG_4_TO_7) | (rm as u64 * RM_4_TO_7), ..self }
    }

    pub const fn without_rex2(self) -> Self {
        Self { extendable: false, ..self }
    }

    /// Sets APX's bits ND and NF.
    #[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
    pub const fn apx(self, nd: bool, nf: bool) -> Self {
        Self { word: self.word | (nd as u64 * EVEX_ND) | (nf as u64 * EVEX_NF), ..self }
    }

    /// `ccmp` and `ctest` have their default flags in vvvv, not inverted, and their condition in V' and aaa.
    #[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
    pub const fn conditional(self, code: u64) -> Self {
        Self { word: self.word & !(VEX_VVVV | EVEX_V_PRIME | EVEX_AAA) | code << DECORATIONS_SHIFT, ..self }
    }

    /// Whether it can be encoded without REX, which would turn ah to bh into spl to dil.
    pub const fn admits_high_bytes(&self) -> bool {
        matches!(self.family(), Family::Legacy) && self.word & REX_W == 0
    }

    /// Whether a body with an address has room for a label's stamp. An immediate of more than a byte takes that room.
    #[inline(always)]
    pub const fn has_room_for_stamp(&self) -> bool {
        self.immediate_len <= 1
    }

    pub const fn irregular(self) -> Self {
        Self { irregular: true, ..self }
    }

    #[inline(always)]
    pub const fn family(&self) -> Family {
        match self.layout {
            Layout::Vex => Family::Vex,
            Layout::Evex => Family::Evex,
            _ => Family::Legacy,
        }
    }

    /// ModRM, or what stands in its place.
    #[cfg(any(feature = "builder", feature = "text"))]
    #[inline(always)]
    pub const fn last_byte(&self) -> u8 {
        (self.word >> self.layout.modrm()) as u8
    }

    #[cfg(feature = "arbitrary")]
    pub const fn has_byte_registers(&self) -> bool {
        self.rex_causes != REX_WRXB
    }

    /// Whether it has `notrack`, which is the prefix of the ds segment.
    pub const fn has_segment_prefix(&self) -> bool {
        self.prefixes == NOTRACK
    }
}
