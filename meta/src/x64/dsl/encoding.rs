//! The manual's opcode column. Its bytes are one number: `66 0F 38 00 /r` is `rex(0x66_0F_38_00)`.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Legacy,
    Vex,
    Evex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub family: Family,
    pub prefixes: Vec<u8>,
    /// 0 without an escape, then 1, 2 and 3 for `0F`, `0F 38` and `0F 3A`. The maps from 4 on have no escape.
    pub map: u8,
    /// The opcode, and a fixed ModRM byte if there is one.
    pub opcode: Vec<u8>,
    pub digit: Option<u8>,
    /// `None` where the processor ignores the bit.
    pub w: Option<bool>,
    /// The vector lengths in bits that a line stands for. Empty where L is no length.
    pub lengths: Vec<u16>,
    /// The value of an L that is no length, or `None` where the processor ignores it.
    pub l: Option<u8>,
    pub immediates: Vec<ImmediateField>,
    /// APX's ND and NF bits.
    pub nd: bool,
    pub nf: bool,
    /// The condition of `ccmp` and `ctest`, which takes the place of the mask.
    pub scc: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImmediateField {
    Immediate(u16),
    /// As wide as the operands, but at most four bytes.
    OperandSized,
    CodeOffset(u16),
    /// A register in the upper half of a byte.
    Is4,
}

/// As a prefix, it stands for a REX2 that the form always has.
pub const REX2: u8 = 0xD5;

const ESCAPES: [&[u8]; 4] = [&[], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]];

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

/// An integer instruction that APX has promoted to EVEX. It is in map 4 unless its bytes have an escape.
pub fn promoted(bytes: u64) -> Encoding {
    let encoding = evex(bytes).l0();
    if encoding.map == 0 { encoding.map(4) } else { encoding }
}

impl Encoding {
    fn new(family: Family, bytes: u64) -> Self {
        let all = bytes.to_be_bytes();
        let bytes = &all[(bytes.leading_zeros() as usize / 8).min(7)..];
        let is_prefix = |byte: &&u8| matches!(**byte, 0x3E | 0x66 | 0x67 | REX2 | 0xF2 | 0xF3);
        let (prefixes, rest) = bytes.split_at(bytes[..bytes.len() - 1].iter().take_while(is_prefix).count());
        let map = ESCAPES.iter().rposition(|escape| rest[..rest.len() - 1].starts_with(escape)).unwrap_or(0);
        Self {
            family,
            prefixes: prefixes.to_vec(),
            map: map as u8,
            opcode: rest[ESCAPES[map].len()..].to_vec(),
            digit: None,
            w: None,
            lengths: Vec::new(),
            l: None,
            immediates: Vec::new(),
            nd: false,
            nf: false,
            scc: None,
        }
    }

    /// The `/digit` in ModRM's reg field. A `/r` follows from the format.
    pub fn digit(self, digit: u8) -> Self {
        Self { digit: Some(digit), ..self }
    }

    /// The manual's `MAP4` to `MAP7`.
    pub fn map(self, map: u8) -> Self {
        Self { map, ..self }
    }

    pub fn nd(self) -> Self {
        Self { nd: true, ..self }
    }

    pub fn nf(self) -> Self {
        Self { nf: true, ..self }
    }

    /// `conditions` gives it its value.
    pub fn scc(self) -> Self {
        Self { scc: Some(0), ..self }
    }

    pub fn w0(self) -> Self {
        Self { w: Some(false), ..self }
    }

    /// REX.W, VEX.W1 or EVEX.W1.
    pub fn w1(self) -> Self {
        Self { w: Some(true), ..self }
    }

    /// The vector lengths. Without this, a line whose operands follow the length has all that its family can encode.
    pub fn lengths<const N: usize>(self, bits: [u16; N]) -> Self {
        Self { lengths: bits.to_vec(), ..self }
    }

    /// The manual's `L0` and `LZ`.
    pub fn l0(self) -> Self {
        Self { l: Some(0), ..self }
    }

    pub fn l1(self) -> Self {
        Self { l: Some(1), ..self }
    }

    pub fn ib(self) -> Self {
        self.field(ImmediateField::Immediate(1))
    }

    pub fn iw(self) -> Self {
        self.field(ImmediateField::Immediate(2))
    }

    pub fn id(self) -> Self {
        self.field(ImmediateField::Immediate(4))
    }

    pub fn io(self) -> Self {
        self.field(ImmediateField::Immediate(8))
    }

    /// `ib`, `iw` or `id`, by the operand width.
    pub fn iz(self) -> Self {
        self.field(ImmediateField::OperandSized)
    }

    pub fn cb(self) -> Self {
        self.field(ImmediateField::CodeOffset(1))
    }

    pub fn cd(self) -> Self {
        self.field(ImmediateField::CodeOffset(4))
    }

    pub fn is4(self) -> Self {
        self.field(ImmediateField::Is4)
    }

    fn field(mut self, field: ImmediateField) -> Self {
        self.immediates.push(field);
        self
    }

    pub fn escape(&self) -> &'static [u8] {
        ESCAPES.get(usize::from(self.map)).copied().unwrap_or_default()
    }

    /// The value of L or L'L, once a line has been expanded to one length.
    pub fn length_field(&self) -> Option<u8> {
        self.lengths.first().map(|bits| (bits / 128).ilog2() as u8).or(self.l)
    }

    /// The text of the manual's opcode column. `operand` is what stands for the ModRM byte, such as ` /r`.
    pub fn manual(&self, operand: &str) -> String {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>();
        let mut parts = hex(&self.prefixes);
        if self.family == Family::Legacy {
            parts.extend((self.w == Some(true)).then(|| "REX.W".into()));
            parts.extend(hex(self.escape()));
        } else {
            let (family, ignored) = if self.family == Family::Vex { ("VEX", "LIG") } else { ("EVEX", "LLIG") };
            let length = self.lengths.first().map(u16::to_string).or(self.l.map(|l| format!("L{l}")));
            parts.splice(0..0, [family.into(), length.unwrap_or(ignored.into())]);
            parts.push(if self.map > 3 { format!("MAP{}", self.map) } else { hex(self.escape()).concat() });
            parts.push(self.w.map_or("WIG".into(), |w| format!("W{}", u8::from(w))));
            parts.extend(self.nd.then(|| "ND".into()));
            parts.extend(self.nf.then(|| "NF".into()));
            parts.extend(self.scc.map(|code| format!("SCC{code}")));
            parts = vec![parts.join(".")];
        }
        parts.extend(hex(&self.opcode));
        let immediates: String = self.immediates.iter().map(|field| format!(" {field}")).collect();
        parts.join(" ") + operand + &immediates
    }
}

impl fmt::Display for ImmediateField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |bytes: u16| ["b", "w", "d", "o"][bytes.ilog2() as usize];
        match *self {
            Self::Immediate(bytes) => write!(f, "i{}", letter(bytes)),
            Self::OperandSized => f.write_str("iz"),
            Self::CodeOffset(bytes) => write!(f, "c{}", letter(bytes)),
            Self::Is4 => f.write_str("/is4"),
        }
    }
}
