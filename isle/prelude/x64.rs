pub use opsmith_x64::{Condition, FormId, Rounding};
use opsmith_x64::{Inst, SsaInst, forms};

pub type Mem = opsmith_x64::Mem<Reg>;
pub type Decorations = opsmith_x64::Decorations<Reg>;
type VectorConfig = core::convert::Infallible;

pub const UNDECORATED: Decorations = Decorations::NONE;

mod own {
    pub use opsmith_x64::Argument;
    use opsmith_x64::registers::AnyRegister;
    pub use opsmith_x64::registers::{Gpr64, RegisterKind};

    use super::*;

    pub type Setting = Decorations;
    pub const PLAIN: Setting = UNDECORATED;

    pub fn build(form: FormId, arguments: &[Argument<Reg>], setting: Setting) -> (Result<Inst<Reg>, Error>, Option<VectorConfig>) {
        (Inst::new(form, arguments, setting), None)
    }

    pub fn zeroing(mut decorations: Decorations) -> Decorations {
        decorations.zeroing = decorations.mask.is_some();
        decorations
    }

    pub fn register(kind: RegisterKind, register: Reg) -> Argument<Reg> {
        Argument::Register(AnyRegister { kind, register })
    }

    pub fn numbered(kind: RegisterKind, number: u8) -> Argument<Reg> {
        register(kind, Reg::pinned(kind.class(), number))
    }

    pub fn register_or_memory(kind: RegisterKind, choice: &Choice) -> Argument<Reg> {
        use Choice::*;
        match *choice {
            Gpr { value } => register(kind, value.into()),
            Vr { value } => register(kind, value.into()),
            Fpr { value } => register(kind, value.into()),
            Mask { value } => register(kind, value.into()),
            Mmx { value } => register(kind, value.into()),
            Mem { value } => Argument::Memory(value),
            Imm { value } => Argument::Immediate(value),
        }
    }

    pub fn mem_vector(base: Reg, register: Reg, bytes: u8, scale: u8, displacement: i32) -> Option<Mem> {
        let kinds = [RegisterKind::Xmm, RegisterKind::Ymm, RegisterKind::Zmm];
        let kind = kinds.into_iter().find(|kind| kind.bytes() == u16::from(bytes))?;
        Mem::new(Some(Gpr64::of(base).into()), Some((AnyRegister { kind, register }, scale)), displacement).ok()
    }
}

macro_rules! isle_own_methods {
    () => {
        fn mem(&mut self, base: assembler::Gpr, displacement: i32) -> assembler::Mem {
            assembler::support::Gpr64::of(assembler::support::plain(base)) + displacement
        }

        fn mem_indexed(&mut self, base: assembler::Gpr, index: assembler::Gpr, scale: u8, displacement: i32) -> assembler::Mem {
            use assembler::support::{Gpr64, plain};
            Gpr64::of(plain(base)) + Gpr64::of(plain(index)) * scale + displacement
        }

        fn mem_vector(&mut self, base: assembler::Gpr, index: assembler::Vr, bytes: u8, scale: u8, offset: i32) -> Option<assembler::Mem> {
            use assembler::support::{mem_vector, plain};
            mem_vector(plain(base), plain(index), bytes, scale, offset)
        }

        fn mem_at(&mut self, target: assembler::Target) -> Option<assembler::Mem> {
            match target {
                assembler::Target::Label(label) => Some(label.into()),
                assembler::Target::Symbol(symbol) => Some(symbol.into()),
                _ => None,
            }
        }

        fn masked(&mut self, mut all: assembler::Decorations, mask: assembler::Mask) -> assembler::Decorations {
            all.mask = Some(assembler::support::plain(mask));
            all
        }

        fn broadcast(&mut self, mut all: assembler::Decorations) -> assembler::Decorations {
            all.broadcast = true;
            all
        }

        fn rounded(&mut self, mut all: assembler::Decorations, mode: &assembler::Rounding) -> assembler::Decorations {
            all.rounding = Some(*mode);
            all
        }

        fn suppressed(&mut self, mut all: assembler::Decorations) -> assembler::Decorations {
            all.sae = true;
            all
        }

        fn as_i8(&mut self, value: i64) -> Option<i8> {
            value.try_into().ok()
        }

        fn as_u8(&mut self, value: i64) -> Option<u8> {
            value.try_into().ok()
        }

        fn as_i16(&mut self, value: i64) -> Option<i16> {
            value.try_into().ok()
        }

        fn as_i32(&mut self, value: i64) -> Option<i32> {
            value.try_into().ok()
        }
    };
}
