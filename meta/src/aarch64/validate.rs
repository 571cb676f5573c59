//! The checks that take more than one line of the table, or that the assembler's storage sets.

use std::collections::HashMap;

use super::dsl::Role;
use super::expand::Form;
use crate::TableError;
use crate::model::bits::overlapping;

/// As in the assembler.
const REGISTER_SLOTS: usize = 4;
const FIELD_PIECES: usize = 3;
const ARGUMENTS: usize = 6;

pub fn validate(forms: &[Form], errors: &mut TableError) {
    let mut report = |form: &Form, problem: String| errors.report(form.source, &form.name, problem);
    let mut names = HashMap::new();
    for form in forms {
        let operands = &form.signature.operands;
        if operands.iter().filter(|operand| operand.register.is_some()).count() > REGISTER_SLOTS {
            report(form, format!("it has more than {REGISTER_SLOTS} registers"));
        }
        if operands.len() > ARGUMENTS {
            report(form, format!("it has more than {ARGUMENTS} operands"));
        }
        if operands.iter().any(|operand| operand.field.pieces() > FIELD_PIECES) {
            report(form, format!("a field has more than {FIELD_PIECES} pieces"));
        }
        if form.role != Role::Spelling
            && let Some(other) = names.insert(&form.name, form.source)
        {
            report(form, format!("{other} has the same name"));
        }
    }
    let mut has_instruction: Vec<_> = forms.iter().map(|form| form.role == Role::Instruction).collect();
    for (a, b) in overlapping(&forms.iter().map(|form| form.fixed).collect::<Vec<_>>()) {
        let (first, second) = (&forms[a], &forms[b]);
        has_instruction[a] |= second.role == Role::Instruction;
        has_instruction[b] |= first.role == Role::Instruction;
        // One instruction can be carved out of another, as `nop` is out of `hint`.
        let is_carved = first.fixed.contains(second.fixed) != second.fixed.contains(first.fixed);
        if first.role == Role::Instruction && second.role == Role::Instruction && !is_carved {
            report(second, format!("it has encodings of {} at {}", first.name, first.source));
        }
    }
    for (form, _) in forms.iter().zip(has_instruction).filter(|(_, found)| !found) {
        report(form, "it is an alias of no instruction".into());
    }
}

#[cfg(test)]
mod tests {
    use super::super::dsl::Table;
    use super::super::expand::expand;
    use super::*;
    use crate::model::features::BASE;

    const MADD: &str = "10011011000 Rm 0 Ra Rn Rd";
    const FOUR: &str = "<w Xd>, <Xn>, <Xm>, <Xa>";

    #[test]
    fn a_bad_line_is_refused_with_its_place_and_cause() {
        for (mnemonics, syntax, bits, cause) in [
            ("msub", FOUR, MADD, "it has encodings of madd_x_x_x_x"),
            ("madd", FOUR, "10011011000 Rm 1 Ra Rn Rd", "has the same name"),
            ("msub", "<w Xd>, <Xn>, <Xm>", "10011011000 Rm 1 Ra Rn Rd", "no operand fills the field `Ra`"),
            ("msub", FOUR, "10011011000 Rm 1 11111 Rn Rd", "the pattern has no field `Ra`"),
            ("msub", FOUR, "1001101100 Rm 1 Ra Rn Rd", "the pattern has 31 bits"),
            ("msub", "<w (W|X|X)d>, <Tn>, <Tm>, <Ta>", "(0|1) 0011011000 Rm 1 Ra Rn Rd", "does not have 3 choices"),
            ("ldr", "<w Xd>, [<rw Xn|SP>]", "1111100101000000000000 Rn Rd", "a base is `rw` exactly if"),
            ("ldr", "<w Xd>, [<Xn|SP>], #0", "1111100001000000000001 Rn Rd", "a base is `rw` exactly if"),
            ("msub=10", FOUR, "10011011000 Rm op:1 Ra Rn Rd", "does not fit the field `op`"),
        ] {
            let (mut table, mut errors) = (Table::default(), TableError::default());
            table.inst("madd", FOUR, MADD, BASE);
            table.inst(mnemonics, syntax, bits, BASE);
            let forms = expand(&table, &mut errors);
            validate(&forms, &mut errors);
            let message = errors.to_string();
            assert!(message.starts_with("meta/src/aarch64/validate.rs:") && message.contains(cause), "{message}");
        }
    }
}
