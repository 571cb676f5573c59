//! The manual's opcode column. Its bytes are one number: `66 0F 38 00 /r` is `rex(0x66_0F_38_00)`.

use crate::model::x64::{ESCAPES, Family, Length, Opcode, REX2, Trailer};

pub const OPERAND_SIZE_PREFIX: u8 = 0x66;
const ADDRESS_SIZE_PREFIX: u8 = 0x67;
pub const NOTRACK_PREFIX: u8 = 0x3E;
pub const LOCK_PREFIX: u8 = 0xF0;
pub const REPNE_PREFIX: u8 = 0xF2;
pub const REP_PREFIX: u8 = 0xF3;

#[derive(Clone, Debug)]
pub struct Encoding {
    pub opcode: Opcode,
    /// The vector lengths in bits that the line stands for.
    pub lengths: Vec<u16>,
    /// `None` is an immediate as wide as the operands.
    pub trailers: Vec<Option<Trailer>>,
    pub disp8: Option<u16>,
}

/// An encoding with legacy prefixes, and REX where it is needed.
pub fn rex(bytes: u64) -> Encoding {
    Encoding::new(Family::Legacy, bytes).w0()
}

pub fn vex(bytes: u64) -> Encoding {
    Encoding::new(Family::Vex, bytes)
}

pub fn evex(bytes: u64) -> Encoding {
    Encoding::new(Family::Evex, bytes)
}

/// An integer instruction in APX's map 4. Unlike a vector instruction, it does not scale its displacement.
pub fn promoted(bytes: u64) -> Encoding {
    Encoding { disp8: Some(1), ..evex(bytes).l0().map(4) }
}

/// Each word is a method that sets one field of the opcode.
macro_rules! opcode_words {
    ($($(#[$doc:meta])* $word:ident($($argument:ident: $type:ty)?) $field:ident = $value:expr;)*) => {
        impl Encoding {
            $($(#[$doc])* pub fn $word(mut self, $($argument: $type)?) -> Self {
                self.opcode.$field = $value;
                self
            })*
        }
    };
}

opcode_words! {
    /// The `/digit` in ModRM's reg field. A `/r` follows from the format.
    digit(digit: u8) digit = Some(digit);
    /// The manual's `MAP4` to `MAP7`.
    map(map: u8) map = map;
    /// Replaces the opcode byte.
    byte(byte: u8) bytes = vec![byte];
    nd() nd = true;
    nf() nf = true;
    /// The condition is in the SCC field, and not in the opcode.
    scc() scc = Some(0);
    w(bit: bool) w = Some(bit);
    w0() w = Some(false);
    /// REX.W, VEX.W1 or EVEX.W1.
    w1() w = Some(true);
    /// The manual's `L0` and `LZ`.
    l0() length = Length::Fixed(0);
    l1() length = Length::Fixed(1);
}

impl Encoding {
    fn new(family: Family, bytes: u64) -> Self {
        let all = bytes.to_be_bytes();
        let bytes = &all[(bytes.leading_zeros() as usize / 8).min(7)..];
        let is_prefix =
            |byte: &&u8| matches!(**byte, OPERAND_SIZE_PREFIX | ADDRESS_SIZE_PREFIX | REX2 | REPNE_PREFIX | REP_PREFIX);
        // The last byte is neither a prefix nor an escape, whatever its value.
        let (prefixes, rest) = bytes.split_at(bytes[..bytes.len() - 1].iter().take_while(is_prefix).count());
        let map = ESCAPES.iter().rposition(|escape| rest[..rest.len() - 1].starts_with(escape)).unwrap_or(0);
        let opcode = Opcode {
            family,
            prefixes: prefixes.to_vec(),
            map: map as u8,
            bytes: rest[ESCAPES[map].len()..].to_vec(),
            digit: None,
            w: None,
            length: Length::Ignored,
            nd: false,
            nf: false,
            scc: None,
        };
        Self { opcode, lengths: Vec::new(), trailers: Vec::new(), disp8: None }
    }

    /// What the number of its bytes gives: the prefixes, the map and the opcode.
    pub(super) fn identity(&self) -> (&[u8], u8, &[u8]) {
        (&self.opcode.prefixes, self.opcode.map, &self.opcode.bytes)
    }

    /// The vector lengths. Without this, a line whose operands follow the length has all that its family can encode.
    pub fn lengths<const N: usize>(self, bits: [u16; N]) -> Self {
        Self { lengths: bits.to_vec(), ..self }
    }

    pub fn ib(self) -> Self {
        self.then(Some(Trailer::Immediate(1)))
    }

    pub fn iw(self) -> Self {
        self.then(Some(Trailer::Immediate(2)))
    }

    pub fn id(self) -> Self {
        self.then(Some(Trailer::Immediate(4)))
    }

    pub fn io(self) -> Self {
        self.then(Some(Trailer::Immediate(8)))
    }

    /// `ib`, `iw` or `id`, by the operand width.
    pub fn iz(self) -> Self {
        self.then(None)
    }

    pub fn cb(self) -> Self {
        self.then(Some(Trailer::CodeOffset(1)))
    }

    pub fn cd(self) -> Self {
        self.then(Some(Trailer::CodeOffset(4)))
    }

    pub fn is4(self) -> Self {
        self.then(Some(Trailer::Is4))
    }

    fn then(mut self, trailer: Option<Trailer>) -> Self {
        self.trailers.push(trailer);
        self
    }
}
