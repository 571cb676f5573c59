//! A form's fixed bytes, prepared at compile time so that the encoder only merges the operands in.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Legacy,
    Vex,
    Evex,
}

/// Words hold their bytes in the order in which they are emitted, lowest first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    /// The legacy prefixes, or the three bytes of VEX or four of EVEX as they are with register 0 in every field.
    pub head: u32,
    /// The escape and the opcode, up to `last`.
    pub opcode: u32,
    pub head_len: u8,
    pub opcode_len: u8,
    /// The byte that registers are merged into: ModRM in its register mode or, without one, the last of the opcode.
    pub last: u8,
    pub immediate_len: u8,
    /// REX.W, or zero.
    pub rex: u8,
    /// 4 if the field holds a byte register, else zero: numbers 4 to 7 mean ah to bh unless there is a REX prefix.
    pub byte_reg: u8,
    pub byte_rm: u8,
    /// The logarithm of an 8-bit displacement's scale, without a broadcast and with one.
    pub disp8_shifts: [u8; 2],
    pub family: Family,
    /// The form needs the checks or the fields of the general path.
    pub irregular: bool,
}

/// Turns a number as the manual writes its `len` bytes into a word.
const fn word(bytes: u32, len: u8) -> u32 {
    if len == 0 { 0 } else { bytes.swap_bytes() >> (32 - 8 * len) }
}

const fn encoding(family: Family, head: u32, head_len: u8, opcode: u32, opcode_len: u8, immediate_len: u8) -> Encoding {
    Encoding {
        head,
        opcode: word(opcode >> 8, opcode_len - 1),
        head_len,
        opcode_len: opcode_len - 1,
        last: opcode as u8,
        immediate_len,
        rex: 0,
        byte_reg: 0,
        byte_rm: 0,
        disp8_shifts: [0; 2],
        family,
        irregular: false,
    }
}

/// The `pp` field, which stands for a prefix.
const fn pp(prefix: u8) -> u32 {
    match prefix {
        0x66 => 1,
        0xF3 => 2,
        0xF2 => 3,
        _ => 0,
    }
}

/// In all three, `opcode` includes ModRM in its register mode.
pub(crate) const fn legacy(prefixes: u32, w: u8, opcode: u32, opcode_len: u8, immediate_len: u8) -> Encoding {
    let len = (prefixes > 0) as u8 + (prefixes > 0xFF) as u8;
    Encoding { rex: w << 3, ..encoding(Family::Legacy, word(prefixes, len), len, opcode, opcode_len, immediate_len) }
}

pub(crate) const fn vex(
    l: u32,
    prefix: u8,
    map: u32,
    w: u32,
    opcode: u32,
    opcode_len: u8,
    immediate_len: u8,
) -> Encoding {
    let head = 0x78_E0_C4 | map << 8 | w << 23 | l << 18 | pp(prefix) << 16;
    encoding(Family::Vex, head, 3, opcode, opcode_len, immediate_len)
}

#[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
pub(crate) const fn evex(
    ll: u32,
    prefix: u8,
    map: u32,
    w: u32,
    opcode: u32,
    immediate_len: u8,
    scales: (u8, u8),
) -> Encoding {
    let head = 0x08_7C_F0_62 | map << 8 | w << 23 | pp(prefix) << 16 | ll << 29;
    let disp8_shifts = [scales.0.trailing_zeros() as u8, scales.1.trailing_zeros() as u8];
    Encoding { disp8_shifts, ..encoding(Family::Evex, head, 4, opcode, 2, immediate_len) }
}

impl Encoding {
    pub const fn byte_registers(self, reg: bool, rm: bool) -> Self {
        Self { byte_reg: 4 * reg as u8, byte_rm: 4 * rm as u8, ..self }
    }

    pub const fn irregular(self) -> Self {
        Self { irregular: true, ..self }
    }

    /// Whether it has `notrack`, which is the prefix of the ds segment.
    pub const fn has_segment_prefix(&self) -> bool {
        self.head == 0x3E
    }
}
