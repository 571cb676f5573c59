pub use opsmith_aarch64::{Condition, FormId};
use opsmith_aarch64::{Inst, SsaInst, forms};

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
        form.parameters().nth(position).is_some_and(|parameter| parameter.admits(value))
    }
}

macro_rules! isle_own_methods {
    () => {
        fn immediate_fits(&mut self, form: assembler::FormId, position: usize, value: i64) -> bool {
            assembler::support::immediate_fits(form, position, value)
        }
    };
}
