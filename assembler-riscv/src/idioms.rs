//! The idioms that ignore an input, such as `xor` of a register with itself.

use opsmith_core::Register;
use opsmith_core::internal::IgnoredInputs;

use crate::inst::Inst;
use crate::signature::ParameterKind;

#[doc(hidden)]
impl<R: Register + PartialEq> Inst<R> {
    /// The register operands whose values do not matter.
    #[inline]
    pub fn ignored_inputs(&self) -> IgnoredInputs {
        let (body, signature) = (self.body(), self.form().signature());
        if !signature.cancels {
            return IgnoredInputs::NONE;
        }
        let registers = body.register_parameters().filter(|it| it.kind != ParameterKind::Mask);
        let mut sources = registers.filter(|it| it.access.needs_value());
        match (sources.next(), sources.next()) {
            (Some(left), Some(right)) if left.kind == right.kind && body.register(left) == body.register(right) => {
                IgnoredInputs::pair(left.slot, right.slot)
            }
            _ => IgnoredInputs::NONE,
        }
    }
}
