//! The instruction sets: each one's compiled rules, and its implementation of [`Machine`](crate::lower::Machine).

mod aarch64;
mod riscv;
mod x64;

/// The names that the compiled rules and the macros refer to.
mod names {
    pub use cranelift_codegen::entity::EntityRef;
    pub use cranelift_codegen::entity::packed_option::ReservedValue;
    pub use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
    pub use cranelift_codegen::ir::immediates::{Ieee32, Ieee64, Imm64, Offset32, Uimm8};
    pub use cranelift_codegen::ir::types::*;
    pub use cranelift_codegen::ir::{
        AtomicRmwOp, BlockCall, Constant, Endianness, FuncRef, GlobalValue, GlobalValueData, Immediate, Inst,
        InstructionData, MemFlags, Opcode, StackSlot, TrapCode, Value, ValueList,
    };
    pub use cranelift_codegen::isa::CallConv;
    pub use opsmith_core::{Label, RegisterClass, VirtualRegister};
    pub use opsmith_regalloc_glue::Virtual as Reg;

    pub(crate) use super::{emit_external, machine_methods};
    pub(crate) use crate::constants;
    pub(crate) use crate::lower::{Kind, Lowering, Machine, Outputs, lowering_methods};

    pub const STACK_OVERFLOW: opsmith_core::TrapCode = opsmith_core::TrapCode(TrapCode::STACK_OVERFLOW.as_raw());

    pub type Unit = ();
    /// The rest of a list, from an index on.
    pub type ValueSlice = (ValueList, usize);
    pub type ValueArray2 = [Value; 2];
    pub type ValueArray3 = [Value; 3];
    pub type BlockArray2 = [BlockCall; 2];
}

/// The methods of `Machine` that are the same for every instruction set.
macro_rules! machine_methods {
    () => {
        fn align(a: &mut Assembler, boundary: usize) -> Result<(), opsmith_core::Error> {
            a.align(boundary)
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

        fn load_pointer(lowering: &mut Lowering<'_, Self>, base: Reg, offset: i32) -> Reg {
            rules::constructor_load_pointer(lowering, base, offset)
        }

        fn check_stack(lowering: &mut Lowering<'_, Self>, limit: Reg) {
            rules::constructor_check_stack(lowering, limit);
        }
    };
}
pub(crate) use machine_methods;

/// Defines `emit_external`, which hands an assembler's instruction to the builder by means of `$emit`.
macro_rules! emit_external {
    (|$builder:ident, $inst:ident, $config:pat_param| $emit:expr) => {
        fn emit_external(&mut self, external: &assembler::AssemblerInst) {
            if self.unit.is_none()
                && external.config.is_none()
                && external.plain().is_some_and(|plain| self.builder.try_plain(&plain, &mut self.pending_trap))
            {
                return;
            }
            external.ties().iter().for_each(|&(result, input, class)| self.copy(class.into(), result, input));
            let Some(mut $inst) = self.check(external.inst()) else { return };
            if let Some(code) = self.pending_trap {
                let mut accesses_memory = false;
                $inst.visit(|operand| accesses_memory |= matches!(operand, opsmith_core::Operand::Memory(_)));
                if accesses_memory {
                    ($inst, self.pending_trap) = ($inst.trap(code), None);
                }
            }
            if let Some(unit) = &mut self.unit {
                return unit.push($inst);
            }
            let ($builder, $config) = (&mut self.builder, external.config);
            let emitted = $emit;
            self.check(emitted);
        }
    };
}
pub(crate) use emit_external;
