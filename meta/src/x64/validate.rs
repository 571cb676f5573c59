//! Refuses bad definitions before any code is generated.

use std::collections::HashMap;

use super::dsl::{Definition, OPERAND_SIZE_PREFIX, REP_PREFIX, REPNE_PREFIX};
use crate::model::x64::{Embedded, Family, Field, Form, Length, Masking, Operand, ParameterKind, Trailer};
use crate::model::{Role, TableError};

fn require(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}

/// Checks an unfolded definition against itself.
pub fn definition(definition: &Definition) -> Result<(), String> {
    definition.fault.clone().map_or(Ok(()), Err)?;
    let (operands, opcode) = (&definition.operands, &definition.encoding.opcode);
    require(
        !operands.iter().any(|operand| operand.ty.is_folded()) && !definition.encoding.trailers.contains(&None),
        "an operand follows a width, and the line has no `widths`",
    )?;
    require(
        operands.iter().all(|operand| operand.field.is_some() == operand.ty.kind.is_argument()),
        "an implicit operand has to be a fixed one",
    )?;
    require(
        operands.iter().skip(1).all(|operand| operand.masking == Masking::None),
        "only the first operand takes a mask",
    )?;
    require(opcode.digit.is_none_or(|digit| digit < 8), "a digit is 0 to 7")?;
    if opcode.family == Family::Legacy {
        let has_vex_field = operands.iter().any(|operand| matches!(operand.field, Some(Field::Vvvv | Field::Is4)));
        let has_length = opcode.length != Length::Ignored || !definition.encoding.lengths.is_empty();
        require(!has_vex_field && !has_length, "this needs VEX or EVEX")?;
        require(opcode.prefixes.len() <= 2, "there are too many prefixes")?;
    } else {
        require(
            matches!(opcode.prefixes[..], [] | [OPERAND_SIZE_PREFIX | REPNE_PREFIX | REP_PREFIX]),
            "the prefix is one of 66, F2 and F3",
        )?;
        require(opcode.map != 0, "the opcode needs an escape")?;
        if let Length::Bits(bits) = opcode.length {
            let exists = matches!((bits, opcode.family), (128 | 256, _) | (512, Family::Evex));
            require(exists, "the family has no such vector length")?;
        }
    }
    let needs_evex = opcode.nd
        || opcode.nf
        || opcode.scc.is_some()
        || operands.iter().any(|operand| operand.masking != Masking::None)
        || definition.broadcast != 0
        || definition.embedded != Embedded::None
        || definition.encoding.disp8.is_some();
    require(
        opcode.family == Family::Evex || !needs_evex,
        "masks, broadcast, rounding, `disp8` and the bits of APX need EVEX",
    )?;
    require(
        definition.broadcast == 0 || operands.iter().any(|operand| operand.ty.kind == ParameterKind::RegisterOrMemory),
        "a broadcast needs a register-or-memory operand",
    )
}

/// Checks that the encoding has a field for each argument.
pub fn operands(definition: &Definition, operands: &[Operand]) -> Result<(), String> {
    let count = |field| operands.iter().filter(|operand| operand.kind.field == Some(field)).count();
    for operand in operands {
        let (Some(field), takes) = (operand.kind.field, operand.kind.takes) else { continue };
        let fits = match field {
            Field::Reg | Field::Opcode | Field::Is4 => takes == ParameterKind::Register,
            Field::Vvvv => matches!(takes, ParameterKind::Register | ParameterKind::DefaultFlags),
            Field::Rm => takes.takes_register() || takes.takes_modrm_memory(),
            Field::Immediate => takes.is_immediate(),
            Field::Offset => matches!(takes, ParameterKind::Relative | ParameterKind::Offset),
        };
        if !fits {
            return Err(format!("{operand} cannot be encoded in the field {}", operand.name));
        }
        require(field == Field::Immediate || count(field) == 1, "two operands share a field")?;
    }
    let needed = || operands.iter().filter_map(Operand::trailer);
    let given = || definition.encoding.trailers.iter().flatten().copied();
    if !needed().eq(given()) {
        let list =
            |all: &mut dyn Iterator<Item = Trailer>| all.map(|one| one.to_string()).collect::<Vec<_>>().join(" ");
        let (needed, given) = (list(&mut needed()), list(&mut given()));
        return Err(format!("the operands need the immediates [{needed}] and the encoding has [{given}]"));
    }

    let opcode = &definition.encoding.opcode;
    let (reg, rm) = (count(Field::Reg), count(Field::Rm));
    let has_fixed_modrm = opcode.bytes.len() == 2;
    require(
        reg + usize::from(opcode.digit.is_some()) == rm || (reg == 1 && has_fixed_modrm),
        "a ModRM byte needs an `M` operand, and either an `R` operand or a `digit`",
    )?;
    require(opcode.bytes.len() + rm <= 2, "the opcode has too many bytes")?;
    require(
        count(Field::Opcode) == 0 || (rm == 0 && opcode.bytes.last().is_some_and(|byte| byte % 8 == 0)),
        "the opcode has no room for a register",
    )
}

/// Refuses two forms with one name, and two instructions with one encoding.
pub fn across_forms(forms: &[Form]) -> Result<(), TableError> {
    let mut errors = TableError::default();
    let mut by_name: HashMap<&str, &Form> = HashMap::new();
    let mut by_opcode: HashMap<_, Vec<(Claim, &Form)>> = HashMap::new();
    for form in forms {
        if let Some(first) = by_name.insert(&form.name, form) {
            errors.report(form.source, &form.name, format_args!("the name is taken by {}", first.source));
        }
        if form.role != Role::Instruction {
            continue;
        }
        let opcode = form.opcode();
        for (byte, claim) in claims(form) {
            let key = (opcode.family, &opcode.prefixes, opcode.map, byte, opcode.nd, opcode.nf, opcode.scc);
            let rivals = by_opcode.entry(key).or_default();
            if let Some((_, rival)) = rivals.iter().find(|(other, _)| other.overlaps(&claim)) {
                let problem = format!("{} at {} has the same encoding", rival.name, rival.source);
                errors.report(form.source, &form.name, problem + "; a second name belongs in its `synonyms`");
                break;
            }
            rivals.push((claim, form));
        }
    }
    errors.into_result()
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

/// Each with its opcode byte. A register in that byte makes a form take up to eight.
fn claims(form: &Form) -> Vec<(u8, Claim)> {
    const REG_AND_RM: u8 = 0b0011_1111;
    let opcode = form.opcode();
    let claim = |registers, memory| Claim { w: opcode.w, length: opcode.length.field(), registers, memory };
    // A bit for each number that can be added to the last byte.
    let addends = form.argument(Field::Opcode).and_then(|operand| operand.registers).map_or(1, |it| it.allowed as u8);
    match (form.argument(Field::Rm), &opcode.bytes[..]) {
        (Some(operand), _) => {
            let with_digit = |digit: u8| (u64::from(u8::MAX) << (8 * digit), 1 << digit);
            let (registers, memory) = opcode.digit.map_or((u64::MAX, u8::MAX), with_digit);
            let registers = if operand.kind.takes.takes_register() { registers } else { 0 };
            let memory = if operand.kind.takes.takes_modrm_memory() { memory } else { 0 };
            vec![(opcode.bytes[0], claim(registers, memory))]
        }
        (None, &[byte, modrm]) => vec![(byte, claim(u64::from(addends) << (modrm & REG_AND_RM), 0))],
        (None, bytes) => {
            let numbers = (0..8).filter(|number| addends >> number & 1 != 0);
            numbers.map(|number| (bytes[0] + number, claim(u64::MAX, u8::MAX))).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::dsl::*;
    use super::super::lower;

    fn problems<const N: usize>(lines: [Line; N]) -> String {
        let forms = lower::forms(lines.into_iter().map(|line| (None, line)));
        forms.and_then(|forms| super::across_forms(&forms)).err().map(|errors| errors.to_string()).unwrap_or_default()
    }

    #[track_caller]
    fn and(mnemonic: &str, encoding: Encoding) -> Line {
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
    fn one_encoding_for_two_forms_needs_a_synonym() {
        let encoding = || rex(0x83).digit(4).ib();
        assert!(
            problems([and("andl", encoding()), and("other", encoding())]).contains("andl_mi_sxbl at meta/src/x64/")
        );
        assert_eq!(problems([and("andl", encoding()).synonyms(&["other"])]), "");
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
            (
                inst("a", fmt("RM", [w(rm32), r(r32)]), rex(0x01), BASE),
                "r/m32 cannot be encoded in the field ModRM:reg",
            ),
            (inst("a", fmt("M", [w(rm32)]), rex(0x01), BASE), "either an `R` operand or a `digit`"),
            (inst("a", fmt("RM", [w(reg), r(rm)]), rex(0x01), BASE), "no `widths`"),
            (inst("a", fmt("O", [w(r32)]), rex(0x51), BASE), "no room for a register"),
            (packed("a", vex(0x0F_58), AVX).broadcast(32), "need EVEX"),
            (packed("a", vex(0x0F_58).lengths([512]), AVX), "no such vector length"),
            (inst("a", fmt("ZO", []), rex(0x01), BASE).implicit([r(r32)]), "has to be a fixed one"),
            (and("andl", rex(0x83).digit(4).ib()).promote_opcode("andl", 0x81, 0x81), "no such legacy line"),
        ];
        for (line, problem) in lines {
            let found = problems([line]);
            assert!(found.contains(problem), "{found:?} lacks {problem:?}");
        }
    }
}
