use opsmith_core::Scaling;
use opsmith_regalloc_glue::riscv::{Abi, Config, Riscv64};
use opsmith_riscv::forms::unimp;
use opsmith_riscv::registers::{
    A0, A1, FP, Fpr as FloatRegister, Gpr as GeneralRegister, SP, T1, Vr as VectorRegister,
};
use opsmith_riscv::{Assembler, Condition, Feature, Features, Lmul, Sew};

use self::rules::Size;
use super::names::*;

include!(concat!(env!("OUT_DIR"), "/riscv.rs"));

pub(crate) type VectorConfig = Config;

impl Machine for Riscv64 {
    type General = GeneralRegister;
    type Float = FloatRegister;
    type Vector = VectorRegister;

    const LEAST_VECTOR: Kind = Kind::Vector;
    const NEEDED: &[Feature] = &[Feature::M, Feature::D];
    const BASELINE: &str = "rv64g";
    const FRAME_POINTER: u8 = FP.number();
    const FRAME_SCRATCH: Option<u8> = Some(T1.number());
    const EXCEPTION_PAYLOAD: [u8; 2] = [A0.number(), A1.number()];
    const CLEARS_UPPER_HALF: bool = false;

    fn has_vectors(features: &Features) -> bool {
        features.contains(Feature::V)
    }

    fn abi(_: CallConv) -> Abi {
        Abi::Lp64d
    }

    /// It is `jal`, or `auipc` and `jalr`.
    fn call_bytes(code: &[u8]) -> usize {
        const WORD_BYTES: usize = size_of::<u32>();
        const OPCODE_MASK: u8 = 0x7F;
        const JAL: u8 = 0x6F;
        if code[code.len() - WORD_BYTES] & OPCODE_MASK == JAL { WORD_BYTES } else { 2 * WORD_BYTES }
    }

    fn trap_below(a: &mut Assembler, limit: u8) -> Result<(), opsmith_core::Error> {
        let fits = a.label();
        a.jump_if(Condition::AboveOrEqual, SP, GeneralRegister::new(limit)?, fits)?;
        a.emit(unimp::new().trap(STACK_OVERFLOW))?;
        a.bind(fits)
    }

    machine_methods!();
}

impl Lowering<'_, Riscv64> {
    emit_external!(|builder, inst, config| match config {
        Some(config) => builder.vector(config, inst),
        None => builder.emit(inst),
    });

    /// The glue finds the size of a group from its uses.
    fn fresh_vector(&mut self, _: VectorConfig, _: Scaling, _fields: u8) -> Reg {
        self.fresh(Kind::Vector)
    }
}

impl rules::Context for Lowering<'_, Riscv64> {
    isle_assembler_methods!();
    lowering_methods!();

    fn stack_pointer(&mut self) -> Reg {
        self.builder.stack_pointer().into()
    }

    fn zero(&mut self) -> Reg {
        self.builder.zero().into()
    }

    fn config(&mut self, ty: Type) -> VectorConfig {
        let sew = [Sew::E8, Sew::E16, Sew::E32, Sew::E64][ty.lane_type().bytes().ilog2() as usize];
        Config::new(sew).lmul(Lmul::M1).length(ty.lane_count())
    }
}
