//! Refuses bad definitions before any code is generated.

use std::collections::HashMap;

use super::dsl::{Embedded, Family, ImmediateField, Kind, Masking};
use super::form::{Field, Form};
use super::generate::assign_places;
use crate::TableError;

pub fn validate(forms: &[Form]) -> Result<(), TableError> {
    let mut errors = TableError::default();
    let names: Vec<String> = forms.iter().map(Form::name).collect();
    let mut by_name: HashMap<&str, &Form> = HashMap::new();
    let mut by_opcode: HashMap<_, Vec<(Claim, &Form)>> = HashMap::new();
    for (form, name) in forms.iter().zip(&names) {
        if let Some(first) = by_name.insert(name, form) {
            errors.report(form.source, name, format_args!("the name is taken by {}", first.source));
        }
        if let Err(problem) = check(form) {
            errors.report(form.source, name, problem);
        } else if form.alias_of.is_none() {
            for (opcode, claim) in claims(form) {
                let encoding = &form.encoding;
                let apx = (encoding.nd, encoding.nf, encoding.scc);
                let rivals =
                    by_opcode.entry((encoding.family, &encoding.prefixes, encoding.map, opcode, apx)).or_default();
                if let Some((_, rival)) = rivals.iter().find(|(other, _)| other.overlaps(&claim)) {
                    let problem = format!("{} at {} has the same encoding", rival.name(), rival.source);
                    errors.report(form.source, name, problem + "; if that is meant, declare it with `alias_of`");
                    break;
                }
                rivals.push((claim, form));
            }
        }
    }
    for (form, name) in forms.iter().zip(&names) {
        let Some(original) = form.alias_of.as_ref().map(|mnemonic| form.name_with(mnemonic)) else { continue };
        let repeats = |other: &&Form| {
            other.alias_of.is_none() && other.encoding == form.encoding && other.operands == form.operands
        };
        if !by_name.get(original.as_str()).is_some_and(repeats) {
            errors.report(form.source, name, format_args!("there is no {original} with this encoding and operands"));
        }
    }
    errors.into_result()
}

/// Checks one form against itself.
fn check(form: &Form) -> Result<(), String> {
    let require = |holds: bool, problem: &str| if holds { Ok(()) } else { Err(problem.to_string()) };
    let encoding = &form.encoding;
    require(
        !form.operands.iter().any(|operand| operand.ty.is_folded()),
        "an operand follows a width, and the line has no `widths`",
    )?;

    let fields = form.try_fields().map_err(|letter| format!("the format letter `{letter}` has no meaning"))?;
    require(
        fields.len() == form.arguments().count(),
        "the format needs one letter for each operand that is not fixed",
    )?;
    let mut needed = Vec::new();
    for (operand, &field) in form.arguments().zip(&fields) {
        let ty = operand.ty;
        let fits = match field {
            Field::Reg | Field::Opcode | Field::Is4 => ty.kind == Kind::Register,
            Field::Vvvv => matches!(ty.kind, Kind::Register | Kind::DefaultFlags),
            Field::Rm => ty.has_register() || ty.has_modrm_memory(),
            Field::Immediate => ty.is_immediate(),
            Field::Offset => matches!(ty.kind, Kind::Relative | Kind::Offset),
        };
        require(fits, &format!("{ty} cannot be encoded in the field {field:?}"))?;
        require(
            field == Field::Immediate || fields.iter().filter(|&&other| other == field).count() == 1,
            "two operands share a field",
        )?;
        needed.extend(match (field, ty.kind) {
            (Field::Immediate, _) => Some(ImmediateField::Immediate(ty.size.bytes())),
            (_, Kind::Relative) => Some(ImmediateField::CodeOffset(ty.size.bytes())),
            (Field::Is4, _) => Some(ImmediateField::Is4),
            _ => None,
        });
    }
    if needed != encoding.immediates {
        let list =
            |fields: &[ImmediateField]| fields.iter().map(ImmediateField::to_string).collect::<Vec<_>>().join(" ");
        return Err(format!(
            "the operands need the immediates [{}] and the encoding has [{}]",
            list(&needed),
            list(&encoding.immediates)
        ));
    }

    let has = |field| fields.contains(&field);
    let reg_users = usize::from(has(Field::Reg)) + usize::from(encoding.digit.is_some());
    require(
        reg_users == usize::from(has(Field::Rm)) || (has(Field::Reg) && encoding.opcode.len() == 2),
        "a ModRM byte needs an `M` operand, and either an `R` operand or a `digit`",
    )?;
    require(encoding.digit.is_none_or(|digit| digit < 8), "a digit is 0 to 7")?;
    require(encoding.opcode.len() <= 2 - usize::from(has(Field::Rm)), "the opcode has too many bytes")?;
    require(
        !has(Field::Opcode) || (!has(Field::Rm) && encoding.opcode.last().is_some_and(|byte| byte & 7 == 0)),
        "the opcode has no room for a register",
    )?;

    if encoding.family == Family::Legacy {
        require(!has(Field::Vvvv) && !has(Field::Is4) && encoding.length_field().is_none(), "this needs VEX or EVEX")?;
        require(encoding.prefixes.len() <= 2, "there are too many prefixes")?;
    } else {
        require(matches!(encoding.prefixes[..], [] | [0x66 | 0xF2 | 0xF3]), "the prefix is one of 66, F2 and F3")?;
        require(encoding.map != 0, "the opcode needs an escape")?;
        let longest = if encoding.family == Family::Vex { 256 } else { 512 };
        require(
            encoding.lengths.iter().all(|&bits| matches!(bits, 128 | 256 | 512) && bits <= longest),
            "the family has no such vector length",
        )?;
    }
    let decorated = encoding.nd
        || encoding.nf
        || encoding.scc.is_some()
        || form.masking() != Masking::None
        || form.traits.broadcast != 0
        || form.traits.embedded != Embedded::None;
    require(
        encoding.family == Family::Evex || !decorated && form.disp8.is_none(),
        "masks, broadcast, rounding, `disp8` and the bits of APX need EVEX",
    )?;
    require(
        form.operands.iter().skip(1).all(|operand| operand.masking == Masking::None),
        "only the first operand takes a mask",
    )?;
    let rm = form.argument(Field::Rm).map(|operand| operand.ty.kind);
    require(
        form.traits.broadcast == 0 || rm == Some(Kind::RegisterOrMemory),
        "a broadcast needs a register-or-memory operand",
    )?;
    require(assign_places(form).is_some(), "an instruction has no room for this many registers")
}

/// The part of an opcode's space that a form takes.
struct Claim {
    w: Option<bool>,
    length: Option<u8>,
    /// Bit `n` stands for the ModRM byte `C0 + n`.
    registers: u64,
    /// Bit `n` stands for memory with `n` in the reg field.
    memory: u8,
}

impl Claim {
    fn overlaps(&self, other: &Self) -> bool {
        fn compatible<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        let modrm = self.registers & other.registers != 0 || self.memory & other.memory != 0;
        modrm && compatible(self.w, other.w) && compatible(self.length, other.length)
    }
}

fn claims(form: &Form) -> Vec<(u8, Claim)> {
    let encoding = &form.encoding;
    let claim = |registers, memory| Claim { w: encoding.w, length: encoding.length_field(), registers, memory };
    let low_bits = form.argument(Field::Opcode).map_or(1, |operand| form.allowed(operand) as u8);
    match (form.argument(Field::Rm), &encoding.opcode[..]) {
        (Some(operand), _) => {
            let (registers, memory) =
                encoding.digit.map_or((u64::MAX, u8::MAX), |digit| (0xFF << (8 * digit), 1 << digit));
            let registers = if operand.ty.has_register() { registers } else { 0 };
            vec![(encoding.opcode[0], claim(registers, if operand.ty.has_modrm_memory() { memory } else { 0 }))]
        }
        (None, &[opcode, modrm]) => vec![(opcode, claim(u64::from(low_bits) << (modrm & 0x3F), 0))],
        (None, opcode) => {
            let numbers = (0..8).filter(|number| low_bits >> number & 1 != 0);
            numbers.map(|number| (opcode[0] + number, claim(u64::MAX, u8::MAX))).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::dsl::*;
    use super::super::expand::expand;

    fn problems<const N: usize>(lines: [Definition; N]) -> String {
        let forms: Vec<_> = lines.into_iter().flat_map(expand).collect();
        super::validate(&forms).err().map(|errors| errors.to_string()).unwrap_or_default()
    }

    #[track_caller]
    fn and(mnemonic: &str, encoding: Encoding) -> Definition {
        inst(mnemonic, fmt("MI_SXBL", [rw(rm32), sxl(imm8)]), encoding, BASE)
    }

    #[test]
    fn a_duplicate_name_is_reported_with_both_lines() {
        let (first, line) = (and("andl", rex(0x83).digit(4).ib()), line!());
        let second = and("andl", rex(0x83).digit(5).ib());
        let file = "meta/src/x64/validate.rs";
        assert_eq!(
            problems([first, second]),
            format!("{file}:{}: andl_mi_sxbl: the name is taken by {file}:{line}", line + 1)
        );
    }

    #[test]
    fn an_immediate_must_agree_with_the_encoding() {
        assert_eq!(problems([and("andl", rex(0x83).digit(4).ib())]), "");
        assert!(
            problems([and("andl", rex(0x83).digit(4).id())]).ends_with("immediates [ib] and the encoding has [id]")
        );
        assert!(problems([and("andl", rex(0x83).digit(4))]).ends_with("immediates [ib] and the encoding has []"));
    }

    #[test]
    fn one_encoding_for_two_forms_needs_a_declared_alias() {
        let encoding = || rex(0x83).digit(4).ib();
        assert!(
            problems([and("andl", encoding()), and("other", encoding())]).contains("andl_mi_sxbl at meta/src/x64/")
        );
        assert_eq!(problems([and("andl", encoding()), and("other", encoding()).alias_of("andl")]), "");
        let false_alias = and("other", rex(0x83).digit(5).ib()).alias_of("andl");
        assert!(
            problems([and("andl", encoding()), false_alias]).contains("there is no andl_mi_sxbl with this encoding")
        );
    }

    #[test]
    fn encodings_that_overlap_in_part_collide() {
        let pairs = [
            [packed("a", vex(0x0F_58), AVX), packed("b", vex(0x0F_58).w1().lengths([256]), AVX)],
            [packed("a", vex(0x0F_58), AVX), scalar("b", m32, vex(0x0F_58), AVX)],
            [sse("a", rex(0x0F_71), SSE), inst("b", fmt("M", [r(m8)]), rex(0x0F_71).digit(2), SSE)],
            [sse("a", rex(0x0F_01), SSE), inst("b", fmt("ZO", []), rex(0x0F_01_D0), SSE)],
            [inst("a", fmt("O", [r(r64)]), rex(0x50), BASE), inst("b", fmt("ZO", []), rex(0x57), BASE)],
        ];
        for pair in pairs {
            assert!(problems(pair).contains("has the same encoding"));
        }
    }

    #[test]
    fn a_line_that_contradicts_itself_is_refused() {
        let lines = [
            (inst("a", fmt("RM", [w(r32)]), rex(0x01), BASE), "one letter for each operand"),
            (inst("a", fmt("RX", [w(r32), r(rm32)]), rex(0x01), BASE), "`X` has no meaning"),
            (inst("a", fmt("RM", [w(rm32), r(r32)]), rex(0x01), BASE), "r/m32 cannot be encoded in the field Reg"),
            (inst("a", fmt("M", [w(rm32)]), rex(0x01), BASE), "either an `R` operand or a `digit`"),
            (inst("a", fmt("RM", [w(reg), r(rm)]), rex(0x01), BASE), "no `widths`"),
            (inst("a", fmt("O", [w(r32)]), rex(0x51), BASE), "no room for a register"),
            (packed("a", vex(0x0F_58), AVX).broadcast(32), "need EVEX"),
            (packed("a", vex(0x0F_58).lengths([512]), AVX), "no such vector length"),
        ];
        for (line, problem) in lines {
            let found = problems([line]);
            assert!(found.contains(problem), "{found:?} lacks {problem:?}");
        }
    }
}
