//! What stands between `<` and `>` in a line's syntax.
//!
//! | written | means |
//! | --- | --- |
//! | `<Xn>`, `<Xn\|SP>`, `<Xn nozr>` | a general register in the field `Rn`; 31 is zr, sp, or not allowed |
//! | `<Bn>` to `<Qn>`, `<Vn>` | a SIMD and floating-point register in the field `Rn` |
//! | `<Zn>`, `<Pn>`, `<PNn>` | an SVE register in the field of that name |
//! | `<w Xd>`, `<rw Xd>`, `<ew Xd>` | written, read and written, or written early; otherwise it is read |
//! | `<Xt x8>` | the first of eight registers that the syntax does not list |
//! | `<imm>`, `<simm>` | a number in the field of that name; signed if the name starts with `simm` |
//! | `<Wv+8>`, `<64-shift>`, `<rot*180+90>` | the operand's value, in terms of its field |
//! | `<imm max 4>`, `<imm hex>` | with a lower limit than the field's; printed in hexadecimal |
//! | `<mask of 32>` | for an element of 32 bits, which can be given signed or unsigned |
//! | a name in `CODECS` | a value that is encoded or written in a way of its own |
//!
//! A field that is named again, as in `<Xs>, <Xs+1>`, is the same operand: the text has to agree with itself.

use super::dsl::Access;
use crate::model::bits::{Field, Pattern};

/// The zero register's number: not sp's, but the same in five bits.
pub const ZR: u32 = 63;

/// Field names with their `Codec` in the assembler, the slot of their argument, and their word in a form's name.
#[rustfmt::skip]
const CODECS: &[(&str, &str, &str, &str)] = &[
    ("cond", "Condition", "Condition", "cond"),
    ("invcond", "InvertedCondition", "Condition", "cond"),
    ("pattern", "Pattern", "Pattern", "pattern"),
    ("prfop", "Prefetch", "Prefetch", "op"),
    ("sveprfop", "SvePrefetch", "SvePrefetch", "op"),
    ("rprfop", "RangePrefetch", "RangePrefetch", "op"),
    ("barrier", "Barrier", "Barrier", "option"),
    ("source", "ReadSystemRegister", "SystemRegister", "sysreg"),
    ("destination", "WriteSystemRegister", "SystemRegister", "sysreg"),
    ("label", "Relative", "Rel", "label"),
    ("back", "Backward", "Rel", "label"),
    ("page", "Page", "Rel", "label"),
    ("low", "PageOffset", "Rel", "label"),
    ("fimm", "Float", "FloatImm", "imm"),
    ("bytes", "ByteMask", "Imm", "imm"),
    ("mask", "Logical", "Logical", "imm"),
    ("notmask", "InvertedLogical", "Imm", "imm"),
    ("movmask", "MoveLogical", "Logical", "mask"),
    ("dupmask", "DuplicateLogical", "Logical", "mask"),
    ("wide", "Wide", "Imm", "wide"),
    ("notwide", "InvertedWide", "Imm", "inverted"),
    ("shifted", "Shifted", "Shifted", "imm"),
    ("simmshifted", "Shifted", "Imm", "imm"),
    ("left", "LeftShift", "Imm", "imm"),
    ("position", "InsertPosition", "Imm", "imm"),
    ("inserted", "InsertWidth", "Imm", "imm"),
    ("extracted", "ExtractWidth", "Imm", "imm"),
    ("tile", "Tile", "Imm", ""),
    ("tiles", "Tiles", "Imm", "tiles"),
];

/// Mirrors the assembler's `Parameter`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub field: Field,
    pub codec: &'static str,
    pub slot: &'static str,
    /// Its word in the form's name.
    pub word: &'static str,
    pub register: Option<Register>,
    pub bias: i32,
    pub scale: i32,
    pub signed: bool,
    pub max: u32,
    pub width: u32,
    pub hex: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub kind: &'static str,
    pub access: Access,
    pub allowed: u64,
    /// Whether the type of its slot has more registers than `allowed`.
    pub narrowed: bool,
    pub count: u32,
    pub stride: u32,
}

/// The text between the angle brackets, taken apart.
pub struct Mention<'a> {
    pub field_name: String,
    pub kind: Option<&'static str>,
    pub bias: i32,
    access: Access,
    scale: i32,
    sp: bool,
    options: &'a str,
}

fn integer<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is not a number"))
}

fn split_access(text: &str) -> (Access, &str) {
    match text.split_once(' ') {
        Some(("r", rest)) => (Access::Read, rest),
        Some(("w", rest)) => (Access::Write, rest),
        Some(("rw", rest)) => (Access::ReadWrite, rest),
        Some(("ew", rest)) => (Access::EarlyWrite, rest),
        _ => (Access::Read, text),
    }
}

impl<'a> Mention<'a> {
    pub fn read(text: &'a str) -> Result<Self, String> {
        let (access, text) = split_access(text);
        let (term, options) = text.split_once(' ').unwrap_or((text, ""));
        let (term, sp) = term.strip_suffix("|SP").map_or((term, false), |term| (term, true));
        let (term, bias, sign) = match (term.split_once('+'), term.split_once('-')) {
            (Some((term, bias)), _) => (term, integer(bias)?, 1),
            (_, Some((bias, term))) => (term, integer(bias)?, -1),
            _ => (term, 0, 1),
        };
        let (name, scale) = term.split_once('*').unwrap_or((term, "1"));
        let kinds = ["PN", "P", "Z", "W", "X", "B", "H", "S", "D", "Q", "V"];
        let kind = kinds.into_iter().find(|kind| name.starts_with(kind));
        let field_name = match kind {
            None | Some("PN" | "P" | "Z") => name.into(),
            Some(_) => format!("R{}", &name[1..]),
        };
        Ok(Self { field_name, kind, bias, access, scale: sign * integer::<i32>(scale)?, sp, options })
    }

    /// What the field holds when the operand is left out.
    pub fn default_bits(&self) -> u32 {
        if self.kind.is_some() || self.field_name == "pattern" { 31 } else { 0 }
    }

    pub fn operand(&self, pattern: &Pattern) -> Result<Operand, String> {
        let name = self.field_name.as_str();
        let field = pattern.field(name).ok_or_else(|| format!("the pattern has no field `{name}`"))?.clone();
        let &(_, codec, slot, word) = CODECS.iter().find(|row| row.0 == name).unwrap_or(&("", "Number", "Imm", "imm"));
        let signed = name.starts_with("simm") || matches!(name, "label" | "page");
        let Self { bias, scale, .. } = *self;
        let max = field.value_mask();
        let mut operand =
            Operand { field, codec, slot, word, register: None, bias, scale, signed, max, width: 0, hex: false };
        let (mut has_31, mut count) = (true, 1);
        let mut options = self.options.split_ascii_whitespace();
        while let Some(option) = options.next() {
            match option {
                "max" => operand.max = integer(options.next().unwrap_or_default())?,
                "of" => operand.width = integer(options.next().unwrap_or_default())?,
                "hex" => operand.hex = true,
                "nozr" => has_31 = false,
                _ => count = integer(option.strip_prefix('x').ok_or_else(|| format!("`{option}` is no option"))?)?,
            }
        }
        match self.kind {
            Some(kind) => self.make_register(&mut operand, kind, has_31, count),
            None => operand.slot = operand.late_slot().unwrap_or(slot),
        }
        Ok(operand)
    }

    fn make_register(&self, operand: &mut Operand, kind: &'static str, has_31: bool, count: u32) {
        let numbers = (0..=operand.max).filter(|bits| bits & !operand.field.value_mask() == 0);
        let mut allowed = numbers.fold(0_u64, |set, bits| set | 1 << (bits as i32 + self.bias));
        let is_general = matches!(kind, "W" | "X");
        let has_31 = has_31 && allowed >> 31 != 0;
        if is_general && !self.sp {
            allowed = allowed & !(1 << 31) | u64::from(has_31) << ZR;
        }
        if count == 8 {
            allowed &= (1 << 23) - 1;
        }
        let (slot, of_type) = match (kind, self.sp, has_31) {
            ("W", true, _) => ("WOrSp", 0xFFFF_FFFF),
            ("X", true, _) => ("XOrSp", 0xFFFF_FFFF),
            ("W", _, true) => ("WOrZr", 0x7FFF_FFFF | 1 << ZR),
            ("X", _, true) => ("XOrZr", 0x7FFF_FFFF | 1 << ZR),
            ("W" | "X", ..) => (kind, 0x7FFF_FFFF),
            ("P" | "PN", ..) => (kind, 0xFFFF),
            _ => (kind, 0xFFFF_FFFF),
        };
        (operand.codec, operand.slot) = ("Register", slot);
        let narrowed = allowed != of_type;
        operand.register = Some(Register { kind, access: self.access, allowed, narrowed, count, stride: 1 });
    }
}

impl Operand {
    /// The slot of a field that can hold the offset of a frame slot: that of an addition, or of a load or store of one
    /// register or a pair. The assembler has a `FixupKind` for each.
    fn late_slot(&self) -> Option<&'static str> {
        let (is_in_bytes, is_plain) = (self.max & 1 == 1, (self.bias, self.scale) == (0, 1));
        match (self.codec, self.signed, self.field.word_mask()) {
            ("Shifted", false, 0x007F_FC00) if is_plain => Some("ShiftedOffset"),
            ("Number", false, 0x003F_FC00) | ("Number", true, 0x003F_8000) if is_plain => Some("Offset"),
            ("Number", true, 0x001F_F000) if is_plain && is_in_bytes => Some("Offset"),
            _ => None,
        }
    }

    pub fn takes_late_offset(&self) -> bool {
        matches!(self.slot, "Offset" | "ShiftedOffset")
    }

    /// A register that no field names, such as `rw X30`.
    pub fn implicit(text: &str) -> Result<Self, String> {
        let (access, name) = split_access(text);
        let number: u32 = if name == "SP" { 31 } else { integer(name.trim_start_matches('X'))? };
        Ok(Self {
            field: Field::default(),
            codec: "Implicit",
            slot: "",
            word: "",
            register: Some(Register { kind: "X", access, allowed: 1 << number, narrowed: true, count: 1, stride: 1 }),
            bias: 0,
            scale: 1,
            signed: false,
            max: 0,
            width: 0,
            hex: false,
        })
    }
}
