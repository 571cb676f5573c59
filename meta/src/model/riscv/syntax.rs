//! The operands of a form as a user gives them.

use super::{Form, ParameterKind, Syntax};
use crate::model::OperandIndex;

/// One operand, or the two of an address.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub takes: ParameterKind,
    /// For an address, this is the base.
    pub operand: OperandIndex,
    pub offset: Option<OperandIndex>,
}

impl Syntax {
    fn index(&self) -> OperandIndex {
        let Self::Operand { index, .. } = self else { unreachable!("RISC-V's syntax has only operands and addresses") };
        *index
    }
}

impl Form {
    /// Those of the syntax, and then the implicit ones.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        let single = |operand: OperandIndex| Parameter { takes: self[operand].kind.takes, operand, offset: None };
        let written = self.syntax.iter().map(move |syntax| match syntax {
            Syntax::Address { base, offset, .. } => {
                let offset = offset.as_deref().map(Syntax::index);
                Parameter { takes: ParameterKind::Memory, operand: base.index(), offset }
            }
            other => single(other.index()),
        });
        let implicit = (0..self.operands.len()).map(OperandIndex).filter(|&index| self[index].is_implicit);
        written.chain(implicit.map(single))
    }

    /// The parameters that `new` takes.
    pub fn arguments(&self) -> impl Iterator<Item = Parameter> {
        self.parameters().filter(|parameter| self[parameter.operand].is_argument())
    }

    /// The operands as the manual writes them: `rd', imm(sp)`.
    pub fn manual_operands(&self) -> String {
        let label = |index: OperandIndex| {
            let kind = &self[index].kind;
            format!("{}{}", kind.label, if kind.is_compressed { "'" } else { "" })
        };
        let written =
            self.parameters().take(self.syntax.len()).map(|Parameter { takes, operand, offset }| match takes {
                ParameterKind::Memory => format!("{}({})", offset.map(label).unwrap_or_default(), label(operand)),
                _ => label(operand),
            });
        written.collect::<Vec<_>>().join(", ")
    }
}
