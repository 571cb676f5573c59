use opsmith_aarch64::forms::{cmp_x_x_sp, udf_imm, xpaclri};
use opsmith_aarch64::registers::{D, FP, SP, V, X, X0, X1, X21, X30};
use opsmith_aarch64::{Assembler, Condition, Feature};
use opsmith_regalloc_glue::aarch64::{Aarch64, Abi};

use self::rules::Size;
use super::names::*;

include!(concat!(env!("OUT_DIR"), "/aarch64.rs"));

impl Machine for Aarch64 {
    type General = X;
    type Float = D;
    type Vector = V;

    const LEAST_VECTOR: Kind = Kind::Float;
    const NEEDED: &[Feature] = &[Feature::NEON];
    const BASELINE: &str = "armv8-a";
    const FRAME_POINTER: u8 = FP.number();
    const PINNED_REGISTER: Option<u8> = Some(X21.number());
    const EXCEPTION_PAYLOAD: [u8; 2] = [X0.number(), X1.number()];
    const PACKS_APPLE_STACK: bool = true;

    fn abi(convention: CallConv) -> Abi {
        match convention {
            CallConv::AppleAarch64 => Abi::Apple,
            CallConv::WindowsFastcall => Abi::Windows,
            _ => Abi::Aapcs64,
        }
    }

    fn call_bytes(_: &[u8]) -> usize {
        size_of::<u32>()
    }

    fn trap_below(a: &mut Assembler, limit: u8) -> Result<(), opsmith_core::Error> {
        let fits = a.label();
        a.emit(cmp_x_x_sp::new(SP, X::new(limit)?))?;
        a.jump_if(Condition::HigherOrSame, fits)?;
        a.emit(udf_imm::new(0).trap(STACK_OVERFLOW))?;
        a.bind(fits)
    }

    machine_methods!();
}

impl Lowering<'_, Aarch64> {
    emit_external!(|builder, inst, _| builder.emit(inst));
}

impl rules::Context for Lowering<'_, Aarch64> {
    isle_assembler_methods!();
    lowering_methods!();

    fn jump_if(&mut self, condition: &Condition, label: Label) {
        self.builder.plain_branch(*condition as u8, label);
    }

    fn stack_pointer(&mut self) -> Reg {
        Reg::pinned(RegisterClass::General, SP.number())
    }

    fn through_link_register(&mut self, address: Reg) -> Reg {
        let (link, plain) = (Reg::pinned(RegisterClass::General, X30.number()), self.fresh(Kind::General));
        self.copy(Kind::General, link, address);
        let emitted = self.builder.emit(xpaclri::new());
        self.check(emitted);
        self.copy(Kind::General, plain, link);
        plain
    }

    fn bytes(&mut self, ty: Type) -> i64 {
        ty.bytes().into()
    }
}
