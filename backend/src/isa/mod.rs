//! What the driver needs of an instruction set, besides its rules.

mod aarch64;
mod riscv;
mod x64;

use cranelift_codegen::ir::{Inst, Type, Value};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{Error, FeatureSet, Label, TrapCode};
use opsmith_regalloc_glue::{Isa, RegisterType, Virtual as Reg};

use crate::lower::{Kind, Lowering};

pub(crate) const FUNCTION_ALIGNMENT: usize = 16;

/// The registers of an instruction's results.
pub(crate) type Outputs = [Option<Reg>; 2];

pub(crate) trait Machine: Isa {
    type General: RegisterType<Isa = Self>;
    type Float: RegisterType<Isa = Self>;
    type Vector: RegisterType<Isa = Self>;

    /// The narrowest view of a vector register.
    const LEAST_VECTOR: Kind;
    /// What the rules use without asking, and its name.
    const NEEDED: &[Self::Feature];
    const BASELINE: &str;
    /// Whether `apple_aarch64` is a convention of its own.
    const PACKS_APPLE_STACK: bool = false;

    fn has_vectors(_features: &FeatureSet<Self::Feature>) -> bool {
        true
    }

    fn abi(convention: CallConv) -> Self::Abi;

    fn align_function(a: &mut Self::Assembler) -> Result<(), Error>;

    // The terms of the same names.
    fn lower(lowering: &mut Lowering<'_, Self>, inst: Inst) -> Option<Outputs>;
    fn branch_on(lowering: &mut Lowering<'_, Self>, condition: Value, when: bool, label: Label);
    fn extend(lowering: &mut Lowering<'_, Self>, is_signed: bool, ty: Type, register: Reg) -> Reg;
    fn fault(lowering: &mut Lowering<'_, Self>, code: TrapCode);
}

/// The names that the compiled rules and the macros refer to.
mod names {
    pub use cranelift_codegen::entity::EntityRef;
    pub use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
    pub use cranelift_codegen::ir::immediates::{Ieee32, Ieee64, Imm64, Offset32, Uimm8};
    pub use cranelift_codegen::ir::types::*;
    pub use cranelift_codegen::ir::{
        BlockCall, Constant, Endianness, FuncRef, Immediate, Inst, InstructionData, MemFlags, Opcode, StackSlot,
        TrapCode, Value, ValueList,
    };
    pub use cranelift_codegen::isa::CallConv;
    pub use opsmith_core::Label;
    pub use opsmith_regalloc_glue::Virtual as Reg;

    pub(crate) use super::{Machine, Outputs, emit_external, machine_methods};
    pub(crate) use crate::lower::{Kind, Lowering, constants, lowering_methods};

    pub type Unit = ();
    /// A list, from an index on.
    pub type ValueSlice = (ValueList, usize);
    pub type ValueArray2 = [Value; 2];
    pub type ValueArray3 = [Value; 3];
    pub type BlockArray2 = [BlockCall; 2];
}

/// The methods of [`Machine`] that read the same on every instruction set.
macro_rules! machine_methods {
    () => {
        fn align_function(a: &mut Assembler) -> Result<(), opsmith_core::Error> {
            a.align($crate::isa::FUNCTION_ALIGNMENT)
        }

        fn lower(lowering: &mut Lowering<'_, Self>, inst: Inst) -> Option<Outputs> {
            rules::constructor_lower(lowering, inst)
        }

        fn branch_on(lowering: &mut Lowering<'_, Self>, condition: Value, when: bool, label: Label) {
            rules::constructor_branch_on(lowering, condition, when, label);
        }

        fn extend(lowering: &mut Lowering<'_, Self>, is_signed: bool, ty: Type, register: Reg) -> Reg {
            rules::constructor_extend(lowering, is_signed, ty, register)
        }

        fn fault(lowering: &mut Lowering<'_, Self>, code: opsmith_core::TrapCode) {
            rules::constructor_fault(lowering, code);
        }
    };
}
pub(crate) use machine_methods;

/// Defines `emit_external`, which gives the builder an instruction as `$emit` says.
macro_rules! emit_external {
    (|$builder:ident, $inst:ident, $config:pat_param| $emit:expr) => {
        fn emit_external(&mut self, external: &assembler::AssemblerInst) {
            external.ties().iter().for_each(|&(result, input, class)| self.copy(class.into(), result, input));
            let Some(mut $inst) = self.check(external.inst.clone()) else { return };
            if let Some(code) = self.pending_trap {
                let mut accesses_memory = false;
                $inst.visit(|operand| accesses_memory |= matches!(operand, opsmith_core::Operand::Memory(_)));
                if accesses_memory {
                    ($inst, self.pending_trap) = ($inst.trap(opsmith_core::TrapCode(code.as_raw())), None);
                }
            }
            let ($builder, $config) = (&mut self.builder, external.config);
            let emitted = $emit;
            self.check(emitted);
        }
    };
}
pub(crate) use emit_external;
