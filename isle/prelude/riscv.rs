pub use opsmith_riscv::{FormId, Rounding};
use opsmith_riscv::{Inst, SsaInst, forms};

pub type Mem = opsmith_riscv::Mem<Reg>;
pub(crate) use super::VectorConfig;

mod own {
    pub use opsmith_riscv::Argument;
    pub use opsmith_riscv::registers::Gpr as Base;

    use super::*;

    pub type Setting = Option<VectorConfig>;
    pub const PLAIN: Setting = None;

    pub fn build(form: FormId, arguments: &[Argument<Reg>], setting: Setting) -> (Result<Inst<Reg>, Error>, Setting) {
        (Inst::new(form, arguments), setting)
    }
}

macro_rules! isle_own_methods {
    () => {
        fn mem(&mut self, base: assembler::Gpr, offset: i32) -> assembler::Mem {
            assembler::support::Base::of(assembler::support::plain(base)) + offset
        }

        fn immediate_fits(&mut self, form: assembler::FormId, position: usize, value: i64) -> bool {
            form.parameters().nth(position).is_some_and(|parameter| parameter.admits(value))
        }
    };
}
