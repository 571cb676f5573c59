pub use opsmith_aarch64::{Condition, FormId};
use opsmith_aarch64::{Inst, forms};

/// An address is several operands here, so no choice has memory.
type Mem = core::convert::Infallible;
type VectorConfig = core::convert::Infallible;

mod own {
    pub use opsmith_aarch64::Argument;
    use opsmith_aarch64::registers::AnyRegister;
    pub use opsmith_aarch64::registers::RegisterKind;

    use super::*;

    #[derive(Clone, Copy)]
    pub struct Setting;
    pub const PLAIN: Setting = Setting;

    pub fn build(form: FormId, arguments: &[Argument<Reg>], _: Setting) -> (Result<Inst<Reg>, Error>, Option<VectorConfig>) {
        (Inst::new(form, arguments), None)
    }

    pub fn register(kind: RegisterKind, register: Reg) -> Argument<Reg> {
        Argument::Register(AnyRegister { kind, register })
    }

    pub fn immediate_fits(form: FormId, position: usize, value: i64) -> bool {
        let Some(parameter) = form.parameters().nth(position) else { return false };
        if let Some((range, step)) = parameter.range() {
            return range.contains(&value) && (value - range.start()) % step == 0;
        }
        // Only the assembler knows the irregular ones, so it gets an instruction to judge.
        let argument = |(index, other): (usize, &opsmith_aarch64::Parameter)| match other.register() {
            Some(kind) => {
                let number = other.allowed().iter().nth(index).unwrap_or(0);
                register(kind, Reg::pinned(kind.class(), number))
            }
            None if index == position => Argument::Immediate(value),
            None => Argument::Immediate(other.range().map_or(0, |(range, _)| *range.start())),
        };
        let arguments: alloc::vec::Vec<_> = form.parameters().enumerate().map(argument).collect();
        Inst::new(form, &arguments).is_ok()
    }
}

macro_rules! isle_own_methods {
    () => {
        fn immediate_fits(&mut self, form: assembler::FormId, position: usize, value: i64) -> bool {
            assembler::support::immediate_fits(form, position, value)
        }
    };
}
