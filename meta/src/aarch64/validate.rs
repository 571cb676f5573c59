//! The checks that take more than one line of the table, or that the assembler's storage sets.

use std::collections::HashMap;

use crate::model::aarch64::{FIELD_PIECES, Form, MOST_OPERANDS, REGISTER_SLOTS};
use crate::model::bits::overlapping;
use crate::model::{Role, TableError};

pub fn validate(forms: &[Form], errors: &mut TableError) {
    let mut report = |form: &Form, problem: String| errors.report(form.source, &form.name, problem);
    let mut names = HashMap::new();
    for form in forms {
        let operands = &form.operands;
        if operands.iter().filter(|operand| operand.registers.is_some()).count() > REGISTER_SLOTS {
            report(form, format!("it has more than {REGISTER_SLOTS} registers"));
        }
        if operands.len() > MOST_OPERANDS {
            report(form, format!("it has more than {MOST_OPERANDS} operands"));
        }
        if operands.iter().any(|operand| operand.kind.field.pieces() > FIELD_PIECES) {
            report(form, format!("a field has more than {FIELD_PIECES} pieces"));
        }
        if form.role != Role::Spelling
            && let Some(other) = names.insert(&form.name, form.source)
        {
            report(form, format!("{other} has the same name"));
        }
    }
    let instructions: Vec<_> = forms.iter().filter(|form| form.role == Role::Instruction).collect();
    for (a, b) in overlapping(&instructions.iter().map(|form| form.encoding.fixed).collect::<Vec<_>>()) {
        let (first, second) = (instructions[a], instructions[b]);
        // One instruction can be carved out of another, as `nop` is out of `hint`.
        if first.encoding.fixed.contains(second.encoding.fixed) == second.encoding.fixed.contains(first.encoding.fixed)
        {
            report(second, format!("it has encodings of {} at {}", first.name, first.source));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::dsl::*;
    use super::super::expand::expand;
    use super::{TableError, validate};
    use crate::model::features::BASE;

    const MADD: &str = "sf 00 11011 000 Rm o0 Ra Rn Rd";

    const LDR: &str = "11 111 0 01 01 imm12=000000000000 Rn Rt";

    /// What is wrong with a line that follows that of `madd`.
    fn problem(add: impl FnOnce(&mut Lines) -> &mut Line) -> String {
        let (mut lines, mut errors) = (Lines::default(), TableError::default());
        lines.inst("o0: madd 0", [w(RD), RN, RM, RA], MADD, BASE).over(SF);
        add(&mut lines);
        validate(&expand(&lines.all, &mut errors), &mut errors);
        errors.to_string()
    }

    #[test]
    fn a_bad_line_is_refused_with_its_place_and_cause() {
        let (three, four) = ([w(RD), RN, RM], [w(RD), RN, RM, RA]);
        let msub = "o0: msub 1";
        for (message, cause) in [
            (problem(|t| t.inst("o0: msub 0", four, MADD, BASE).over(SF)), "it has encodings of madd_w_w_w_w"),
            (problem(|t| t.inst("o0: madd 1", four, MADD, BASE).over(SF)), "has the same name"),
            (problem(|t| t.inst(msub, three, MADD, BASE).over(SF)), "no operand fills the field `Ra`"),
            (problem(|t| t.inst(msub, [RD, RN, RM, RT], MADD, BASE).over(SF)), "the pattern has no field `Rt`"),
            (problem(|t| t.inst("o0: msub 10", four, MADD, BASE).over(SF)), "the pattern has 33 bits"),
            (problem(|t| t.inst("o0 op: msub 1 1", four, MADD, BASE).over(SF)), "the pattern has no field `op`"),
            (problem(|t| t.inst("o0: msub", four, MADD, BASE).over(SF)), "the row `msub` does not have 2 cells"),
            (problem(|t| t.inst(msub, four, MADD, BASE)), "`sf` is neither bits, nor an operand, nor a column"),
            (problem(|t| t.inst(msub, four, MADD, BASE).fix("sf=1")), "no axis gives `<R>` a value"),
            (problem(|t| t.inst(msub, four, MADD, BASE).over(SF).fix("<R>=Q")), "leave no form"),
            (problem(|t| t.inst(msub, four, MADD, BASE).over(SF).fix("FEAT=SVE9")), "there is no feature `SVE9`"),
            (problem(|t| t.inst("ldr", [w(XT), at(XN_SP)], LDR, BASE)), "does not say whether it loads or stores"),
            (problem(|t| t.alias("mul", three, "msub", "Ra=11111")), "no line above has the instruction `msub`"),
            (problem(|t| t.alias("mul", three, "madd", "Rx=11111")), "the pattern has no field `Rx`"),
            (problem(|t| t.alias("mul", three, "madd", "Ra=111111")), "does not fit the operand `Ra`"),
            (problem(|t| t.alias("mul", [RD, w(RN), RM], "madd", "Ra=11111")), "accesses `Rn` in another way"),
        ] {
            assert!(
                message.starts_with("meta/src/aarch64/validate.rs:") && message.contains(cause),
                "{cause}: {message}"
            );
        }
        assert_eq!(problem(|t| t.alias("mul", [RD, RN, RM], "madd", "Ra=11111")), "");
    }
}
