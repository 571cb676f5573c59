//! One concrete form, and what follows from its line.

use super::dsl::{
    Addressing, Distinct, Embedded, Encoding, Family, File, Flags, Flow, Kind, Marker, Masking, Notation, Operand,
    Presence, REX2, Requirement, Size,
};
use super::intel::Intel;
use crate::model::Source;

#[derive(Clone, Debug)]
pub struct Form {
    pub mnemonic: String,
    pub format: String,
    pub operands: Vec<Operand>,
    pub encoding: Encoding,
    pub features: Requirement,
    pub source: Source,
    /// What the parser takes besides the mnemonic.
    pub spellings: Vec<String>,
    /// The mnemonic of the form that this one repeats.
    pub alias_of: Option<String>,
    /// A part is one of the memory operand's size.
    pub alignment: Option<Size>,
    pub disp8: Option<u16>,
    pub has_rex2: bool,
    pub intel: Intel,
    pub traits: Traits,
}

/// What goes into the assembler's `Signature` as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    pub flags: Flags,
    pub flow: Option<Flow>,
    pub unbounded: bool,
    pub distinct: Distinct,
    pub addressing: Addressing,
    /// The size of a broadcast element, or zero.
    pub broadcast: u16,
    pub embedded: Embedded,
    pub notation: Notation,
    pub marker: Marker,
    pub memory_suffix: &'static str,
}

/// Where an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Reg,
    Vvvv,
    Rm,
    Opcode,
    Is4,
    Immediate,
    Offset,
}

impl Form {
    pub fn name(&self) -> String {
        self.name_with(&self.mnemonic)
    }

    pub fn name_with(&self, mnemonic: &str) -> String {
        format!("{}_{}", mnemonic.replace(' ', "_"), self.format.to_lowercase())
    }

    pub fn arguments(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(|operand| operand.ty.is_argument())
    }

    /// The field of each argument, by the letters of the format. A letter without a meaning is the error.
    pub fn try_fields(&self) -> Result<Vec<Field>, char> {
        let mut fields = Vec::new();
        let letters = self.format.split('_').next().unwrap_or_default();
        for letter in letters.trim_start_matches("ZO").chars() {
            fields.push(match letter {
                'R' if fields.contains(&Field::Reg) => Field::Is4,
                'R' => Field::Reg,
                'V' => Field::Vvvv,
                'M' => Field::Rm,
                'O' => Field::Opcode,
                'I' => Field::Immediate,
                'D' => Field::Offset,
                'C' | 'F' | 'T' | '0'..='9' => continue,
                other => return Err(other),
            });
        }
        Ok(fields)
    }

    pub fn fields(&self) -> Vec<Field> {
        self.try_fields().unwrap_or_default()
    }

    /// The argument in `field`.
    pub fn argument(&self, field: Field) -> Option<&Operand> {
        self.arguments().zip(self.fields()).find(|(_, other)| *other == field).map(|(operand, _)| operand)
    }

    pub fn masking(&self) -> Masking {
        self.operands.first().map_or(Masking::None, |operand| operand.masking)
    }

    /// Whether its general registers, those of an address too, can be r16 to r31. REX2 has room for two maps.
    pub fn is_extendable(&self) -> bool {
        match self.encoding.family {
            Family::Legacy => self.encoding.map <= 1 && self.has_rex2,
            Family::Vex => false,
            Family::Evex => true,
        }
    }

    /// The register numbers that the operand's field can hold.
    pub fn encodable(&self, operand: &Operand) -> u32 {
        match operand.ty.file {
            File::Vector if self.encoding.family == Family::Evex => u32::MAX,
            File::Gpr if self.is_extendable() => u32::MAX,
            File::Vector | File::Gpr => 0xFFFF,
            File::Mm | File::St | File::Mask | File::MaskPair | File::Debug | File::Tile => 0xFF,
            File::Segment => 0x3F,
            File::Control => 0x11D,
        }
    }

    /// The register numbers that the operand takes.
    pub fn allowed(&self, operand: &Operand) -> u32 {
        // State has no field, so the encoding does not limit it.
        if let (Kind::State, Some(numbers)) = (operand.ty.kind, operand.ty.only) {
            return numbers;
        }
        let even = if operand.ty.file == File::MaskPair { 0x55 } else { u32::MAX };
        operand.ty.only.unwrap_or(u32::MAX) & self.encodable(operand) & even
    }

    pub fn alignment(&self, operand: &Operand) -> u16 {
        let size = operand.ty.size.bytes();
        match self.alignment {
            // A store through a register is one of a whole cache line.
            _ if operand.ty.kind == Kind::Pointed && self.traits.addressing == Addressing::Wide => size,
            _ if !operand.ty.has_modrm_memory() && (operand.ty.kind != Kind::Pointed || self.alignment.is_none()) => 1,
            Some(Size::Bytes(alignment)) => alignment,
            Some(_) => size,
            None if self.encoding.family == Family::Legacy && size == 16 => size,
            None => 1,
        }
    }

    /// The manual's opcode column.
    pub fn manual_encoding(&self) -> String {
        let modrm = match (self.encoding.digit, self.argument(Field::Opcode), self.argument(Field::Rm)) {
            (Some(digit), ..) => format!(" /{digit}"),
            (_, Some(operand), _) if operand.ty.file == File::St => "+i".into(),
            (_, Some(operand), _) => {
                format!("+r{}", ["b", "w", "d", "o"][operand.ty.register.bytes().ilog2() as usize])
            }
            (.., Some(_)) => " /r".into(),
            _ if self.argument(Field::Reg).is_some() => "+8*r".into(),
            _ => String::new(),
        };
        self.encoding.manual(&modrm)
    }

    /// The manual's instruction column: the AT&T mnemonic, and the operands in Intel's order.
    pub fn manual_syntax(&self) -> String {
        let shown = self.operands.iter().filter(|operand| operand.presence != Presence::Implicit);
        let rounded = self.rounded_argument().map(|position| self.arguments().nth(position));
        let operands = shown.map(|operand| {
            let mut text = operand.ty.to_string();
            if self.traits.broadcast != 0 && operand.ty.has_modrm_memory() {
                text += &format!("/m{}bcst", 8 * self.traits.broadcast);
            }
            text += match operand.masking {
                Masking::None => "",
                Masking::Plain | Masking::Required => " {k1}",
                Masking::MergingOrZeroing | Masking::Selecting => " {k1}{z}",
            };
            if rounded.flatten().is_some_and(|rounded| std::ptr::eq(rounded, operand)) {
                text += if self.traits.embedded == Embedded::Sae { " {sae}" } else { " {er}" };
            }
            text
        });
        format!("{} {}", self.mnemonic, operands.collect::<Vec<_>>().join(", ")).trim_end().into()
    }

    /// The position of the argument that carries `{er}` or `{sae}`: the last register.
    pub fn rounded_argument(&self) -> Option<usize> {
        let registers = self.arguments().enumerate().filter(|(_, operand)| operand.ty.has_register());
        registers.last().filter(|_| self.traits.embedded != Embedded::None).map(|(position, _)| position)
    }

    /// Whether operands of the right types can still be wrong, or have no place in the encoder's short paths.
    pub fn is_irregular(&self) -> bool {
        let narrowed =
            |operand: &Operand| operand.ty.has_register() && self.allowed(operand) != self.encodable(operand);
        let special = |operand: &Operand| matches!(operand.ty.kind, Kind::VectorMemory | Kind::Offset | Kind::Relative);
        let rounded_store = self.rounded_argument().is_some() && self.fields()[0] == Field::Rm;
        self.traits.distinct != Distinct::None
            || self.traits.addressing != Addressing::Any
            || self.encoding.prefixes == [REX2]
            || rounded_store
            || self.arguments().any(|operand| narrowed(operand) || special(operand))
    }
}
