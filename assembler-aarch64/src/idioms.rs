//! The idioms that ignore an input, such as `eor` of a register with itself.

use opsmith_core::internal::IgnoredInputs;
use opsmith_core::{Access, Register};

use crate::inst::{Argument, Inst};

#[doc(hidden)]
impl<R: Register + PartialEq> Inst<R> {
    /// The register operands whose values do not matter.
    #[inline]
    pub fn ignored_inputs(&self) -> IgnoredInputs {
        let (body, form) = (self.body(), self.form());
        if !form.signature().cancels {
            return IgnoredInputs::NONE;
        }
        // The only number in these forms is the amount of a shift.
        let is_shifted = form.parameters().any(|it| !it.is_register() && body.argument(it) != Argument::Immediate(0));
        let sources = form.parameters().filter(|it| it.is_register() && it.access == Access::Read);
        match sources.fold([None; 2], |[_, last], next| [last, Some(next)]) {
            [Some(left), Some(right)] if !is_shifted && body.register(left) == body.register(right) => {
                IgnoredInputs::pair(left.place, right.place)
            }
            _ => IgnoredInputs::NONE,
        }
    }
}
