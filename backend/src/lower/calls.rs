//! Signatures, calls and returns. The glue knows the conventions.

use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{self, AbiParam, ArgumentExtension, ArgumentPurpose, FuncRef, Inst, SigRef, Value};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{FeatureSet, Target};
use opsmith_regalloc_glue::{self as glue, Callee, Signature, Virtual as Reg};

use super::{Kind, Lowering, plan};
use crate::Error;
use crate::isa::Machine;

/// The glue extends narrower integers itself, but no convention tells it to extend 32 bits to 64.
fn is_widened(parameter: &AbiParam) -> bool {
    parameter.value_type == I32 && parameter.extension != ArgumentExtension::None
}

pub(super) fn signature<M: Machine>(
    signature: &ir::Signature,
    features: &FeatureSet<M::Feature>,
) -> Result<Signature<M>, Error> {
    let passed = |parameter: &AbiParam| {
        let ty = parameter.value_type;
        let is_plain = matches!(parameter.purpose, ArgumentPurpose::Normal | ArgumentPurpose::VMContext);
        if !is_plain || !plan::is_supported(ty, M::has_vectors(features)) {
            return Err(Error::Unsupported(format!("`{parameter}` in a signature")));
        }
        Ok(match (ty, parameter.extension == ArgumentExtension::Uext) {
            (I8, false) => glue::Type::I8,
            (I8, true) => glue::Type::U8,
            (I16, false) => glue::Type::I16,
            (I16, true) => glue::Type::U16,
            (I32, _) if !is_widened(parameter) => glue::Type::I32,
            (I32 | I64, _) => glue::Type::I64,
            (F32, _) => glue::Type::F32,
            (F64, _) => glue::Type::F64,
            _ => glue::Type::V128,
        })
    };
    let types = |all: &[AbiParam]| all.iter().map(passed).collect::<Result<Vec<_>, _>>();
    let convention = signature.call_conv;
    if matches!(convention, CallConv::Probestack | CallConv::Winch | CallConv::PreserveAll) {
        return Err(Error::Unsupported(format!("the convention `{convention}`")));
    }
    Ok(Signature::new(M::abi(convention), &types(&signature.params)?, &types(&signature.returns)?)?)
}

impl<M: Machine> Lowering<'_, M> {
    fn passed(&mut self, values: &[Value], parameters: &[AbiParam]) -> Vec<Reg> {
        let pass = |(&value, parameter): (&Value, &AbiParam)| {
            let register = self.register_of(value);
            let is_signed = parameter.extension == ArgumentExtension::Sext;
            if is_widened(parameter) { M::extend(self, is_signed, I32, register) } else { register }
        };
        values.iter().zip(parameters).map(pass).collect()
    }

    pub(super) fn ret(&mut self, inst: Inst) -> Result<(), Error> {
        let results = self.passed(self.function.dfg.inst_args(inst), &self.function.signature.returns);
        Ok(self.builder.ret(&results)?)
    }

    pub(super) fn call(&mut self, inst: Inst, callee: FuncRef) -> Result<(), Error> {
        let dfg = &self.function.dfg;
        let target = self.target_of(callee)?;
        self.call_with(inst, direct(target), dfg.ext_funcs[callee].signature, dfg.inst_args(inst))
    }

    pub(super) fn call_indirect(&mut self, inst: Inst, signature: SigRef) -> Result<(), Error> {
        let arguments = self.function.dfg.inst_args(inst);
        if self.function.dfg.value_type(arguments[0]) != I64 {
            return Err(Error::Unsupported("`call_indirect` with a 32-bit address".into()));
        }
        let address = self.register_of(arguments[0]);
        self.call_with(inst, Callee::Register(address), signature, &arguments[1..])
    }

    fn call_with(&mut self, inst: Inst, callee: Callee<Reg>, own: SigRef, arguments: &[Value]) -> Result<(), Error> {
        let dfg = &self.function.dfg;
        let arguments = self.passed(arguments, &dfg.signatures[own].params);
        let results = dfg.inst_results(inst);
        let registers: Vec<_> = results.iter().map(|&result| self.fresh(dfg.value_type(result).into())).collect();
        self.builder.call(callee, &signature(&dfg.signatures[own], self.features)?, &arguments, &registers)?;
        self.forget_constants();
        results.iter().zip(registers).for_each(|(&result, register)| self.define(result, register));
        Ok(())
    }

    fn target_of(&mut self, callee: FuncRef) -> Result<Target, Error> {
        let name = self.function.dfg.ext_funcs[callee].name.display(Some(&self.function.params));
        self.callees.find(&name.to_string())
    }

    pub fn address_of(&mut self, callee: FuncRef, to: Reg) -> Result<(), Error> {
        let target = self.target_of(callee)?;
        Ok(self.builder.address(to, target)?)
    }

    /// The product of the first two operands plus the third, rounded once.
    pub fn call_library_fma(&mut self, ty: Type, operands: [Reg; 3]) -> Result<Reg, Error> {
        let (name, passed) = if ty == F32 { ("%FmaF32", glue::Type::F32) } else { ("%FmaF64", glue::Type::F64) };
        let host = if cfg!(windows) { CallConv::WindowsFastcall } else { CallConv::SystemV };
        let (signature, result) = (Signature::new(M::abi(host), &[passed; 3], &[passed])?, self.fresh(Kind::Float));
        self.builder.call(direct(self.callees.find(name)?), &signature, &operands, &[result])?;
        Ok(result)
    }
}

fn direct(target: Target) -> Callee<Reg> {
    match target {
        Target::Label(label) => label.into(),
        Target::Symbol(symbol) => symbol.into(),
        _ => unreachable!("a function is a label or a symbol"),
    }
}
