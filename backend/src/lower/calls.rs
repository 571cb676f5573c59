//! Signatures, calls and returns. The glue knows the conventions.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{self, AbiParam, ArgumentExtension, ExternalName, Inst, InstructionData, LibCall, Value};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{FeatureSet, RegisterClass, Target};
use opsmith_regalloc_glue::{
    self as glue, CallNote, Callee, CraneliftConvention, Location, MachineRegister, Placement, Signature,
    Virtual as Reg,
};
use rustc_hash::FxHashMap;

use super::{Kind, Lowering, Machine};
use crate::convention::{Layout, Part};
use crate::error::Error;
use crate::records::PendingSite;
use crate::types::is_supported;

/// How many integer arguments AArch64 passes in registers.
const APPLE_REGISTERS: usize = 8;

/// Few functions have more results.
const USUAL_RESULTS: usize = 2;

/// For each parameter, whether it is extended and passed as 64 bits. One that goes on Apple's packed stack keeps its
/// own size.
fn widened<M: Machine>(all: &[AbiParam], convention: Option<CallConv>) -> impl Iterator<Item = bool> {
    let is_packed = M::PACKS_APPLE_STACK && convention == Some(CallConv::AppleAarch64);
    all.iter().scan(0, move |integers, parameter| {
        *integers += usize::from(parameter.value_type.is_int());
        let is_narrow = matches!(parameter.value_type, I8 | I16 | I32);
        Some(is_narrow && parameter.extension != ArgumentExtension::None && !(is_packed && *integers > APPLE_REGISTERS))
    })
}

fn glue_type(ty: Type) -> glue::Type {
    match ty {
        I8 => glue::Type::I8,
        I16 => glue::Type::I16,
        I32 => glue::Type::I32,
        I64 => glue::Type::I64,
        F32 => glue::Type::F32,
        F64 => glue::Type::F64,
        _ => glue::Type::V128,
    }
}

fn placed<M: Machine>(empty: Signature<M>, layout: &Layout) -> Result<Signature<M>, Error> {
    let place = |it: &Part| Placement::chosen(glue_type(it.ty), it.location, it.by_reference, it.is_packed);
    let places = |all: &[Vec<Part>]| all.iter().flatten().map(place).collect();
    let signature = empty.with_parameters(places(&layout.parameters), layout.stack_bytes)?;
    Ok(signature.with_results(places(&layout.results), layout.result_area)?)
}

/// The signatures that earlier calls have had. A program has few, and planning one takes longer than the call.
pub(super) struct Signatures<M: Machine> {
    has_vectors: bool,
    known: FxHashMap<ir::Signature, Signature<M>>,
}

impl<M: Machine> Default for Signatures<M> {
    fn default() -> Self {
        Self { has_vectors: false, known: FxHashMap::default() }
    }
}

impl<M: Machine> Signatures<M> {
    /// So that a context which lives long does not grow without end.
    const MAX_KNOWN: usize = 1024;

    /// `layout` is there if the legaliser has flattened the signature.
    pub fn find(
        &mut self,
        given: &ir::Signature,
        layout: Option<&Layout>,
        features: &FeatureSet<M::Feature>,
    ) -> Result<Signature<M>, Error> {
        if layout.is_some() {
            return signature(given, layout, features);
        }
        let has_vectors = M::has_vectors(features);
        if std::mem::replace(&mut self.has_vectors, has_vectors) != has_vectors || self.known.len() > Self::MAX_KNOWN {
            self.known.clear();
        }
        if let Some(known) = self.known.get(given) {
            return Ok(known.clone());
        }
        let planned = signature(given, None, features)?;
        self.known.insert(given.clone(), planned.clone());
        Ok(planned)
    }
}

fn signature<M: Machine>(
    signature: &ir::Signature,
    layout: Option<&Layout>,
    features: &FeatureSet<M::Feature>,
) -> Result<Signature<M>, Error> {
    let passed = |(parameter, is_widened): (&AbiParam, bool)| {
        let ty = parameter.value_type;
        if !is_supported(ty, M::has_vectors(features)) {
            return Err(Error::Unsupported(format!("`{parameter}` in a signature")));
        }
        Ok(glue_type(if is_widened { I64 } else { ty }))
    };
    let types = |all: &[AbiParam], convention| {
        all.iter().zip(widened::<M>(all, convention)).map(passed).collect::<Result<Vec<_>, _>>()
    };
    let convention = match signature.call_conv {
        CallConv::SystemV | CallConv::WindowsFastcall | CallConv::AppleAarch64 => CraneliftConvention::Platform,
        CallConv::Fast | CallConv::Winch | CallConv::PreserveAll => CraneliftConvention::Fast,
        CallConv::Tail => CraneliftConvention::Tail,
        other => return Err(Error::Unsupported(format!("the convention `{other}`"))),
    };
    if let Some(layout) = layout {
        return placed(Signature::cranelift(M::abi(signature.call_conv), convention, &[], &[])?, layout);
    }
    let (parameters, results) =
        (types(&signature.params, Some(signature.call_conv))?, types(&signature.returns, None)?);
    Ok(Signature::cranelift(M::abi(signature.call_conv), convention, &parameters, &results)?)
}

impl<M: Machine> Lowering<'_, M> {
    /// The registers of `values`, extended as `parameters` ask. `convention` is `None` for results.
    fn passed(&mut self, values: &[Value], parameters: &[AbiParam], convention: Option<CallConv>) -> Vec<Reg> {
        let pass = |((&value, parameter), is_widened): ((&Value, &AbiParam), bool)| {
            let register = self.register_of(value);
            let is_signed = parameter.extension == ArgumentExtension::Sext;
            if is_widened { M::extend(self, is_signed, parameter.value_type, register) } else { register }
        };
        let mut registers = Vec::with_capacity(values.len() + USUAL_RESULTS);
        registers.extend(values.iter().zip(parameters).zip(widened::<M>(parameters, convention)).map(pass));
        registers
    }

    pub(super) fn ret(&mut self, inst: Inst) -> Result<(), Error> {
        let results = self.passed(self.function.dfg.inst_args(inst), &self.function.signature.returns, None);
        Ok(self.builder.ret(&results)?)
    }

    /// Any instruction that calls, directly or not.
    pub(super) fn call(&mut self, inst: Inst) -> Result<(), Error> {
        use InstructionData::{Call, TryCall};
        let dfg = &self.function.dfg;
        let (data, mut arguments) = (dfg.insts[inst], dfg.inst_args(inst));
        if data.exception_table().is_some() {
            self.lower_block_arguments();
        }
        let (callee, is_patchable) = if let Call { func_ref, .. } | TryCall { func_ref, .. } = data {
            let callee = &dfg.ext_funcs[func_ref];
            (direct(self.callees.find(self.function, &callee.name)?), callee.patchable)
        } else {
            let address = *arguments.split_off_first().expect("it has been verified");
            if dfg.value_type(address) != I64 {
                return Err(Error::Unsupported(format!("`{}` with a 32-bit address", data.opcode())));
            }
            (Callee::Register(self.register_of(address)), false)
        };
        let reference = dfg.call_signature(inst).expect("it is a call");
        let (called, table) = (&dfg.signatures[reference], data.exception_table());
        let mut signature = self.signatures.find(called, self.layouts.called[reference].as_ref(), self.features)?;
        let mut arguments = self.passed(arguments, &called.params, Some(called.call_conv));
        if data.opcode().is_return() {
            return Ok(self.builder.tail_call(callee, &signature, &arguments)?);
        }

        let is_recorded = is_patchable || table.is_some() || dfg.user_stack_map_entries(inst).is_some();
        if !is_recorded && !self.function.debug_tags.has(inst) && called.call_conv != CallConv::Winch {
            // The arguments' vector has room for the results too.
            let (values, count) = (dfg.inst_results(inst), arguments.len());
            arguments.extend(values.iter().map(|&value| self.fresh(self.plan.facts(value).ty.into())));
            let (arguments, results) = arguments.split_at(count);
            self.builder.call(callee, &signature, arguments, results)?;
            self.forget_constants();
            values.iter().zip(results).for_each(|(&value, &register)| self.define(value, register));
            return Ok(());
        }

        let (handlers, contexts) =
            table.map(|table| self.prepare_handlers(inst, table)).transpose()?.unwrap_or_default();
        // An unwinder restores no register, so the prologue has to save all that are callee-saved.
        if called.call_conv == CallConv::Winch || !handlers.is_empty() {
            signature = self.clobbering_all(signature);
        }
        let results: Vec<_> = called.returns.iter().map(|result| self.fresh(result.value_type.into())).collect();
        let debug_tags = self.function.debug_tags.get(inst);
        let (entries, frame) = (dfg.user_stack_map_entries(inst), (self.records.frames.len(), signature.stack_bytes()));
        let place =
            |it: &ir::UserStackMapEntry| (it.ty, frame.1 + self.slots[it.slot.index()].offset() as u32 + it.offset);
        let stack_map: Vec<_> = entries.unwrap_or_default().iter().map(place).collect();
        if handlers.is_empty() && stack_map.is_empty() && !is_patchable && debug_tags.is_empty() {
            self.builder.call(callee, &signature, &arguments, &results)?;
        } else {
            let note = CallNote { tag: self.records.calls.len() as u64, values: &contexts };
            self.records.calls.push(PendingSite {
                handlers,
                stack_map,
                frame,
                is_patchable,
                debug_tags: debug_tags.into(),
            });
            self.builder.recorded_call(callee, &signature, &arguments, &results, note)?;
        }
        self.forget_constants();
        match table {
            Some(table) => self.jump_with(*dfg.exception_tables[table].normal_return(), &results),
            None => {
                dfg.inst_results(inst).iter().zip(results).for_each(|(&value, register)| self.define(value, register))
            }
        }
        Ok(())
    }

    fn clobbering_all(&self, signature: Signature<M>) -> Signature<M> {
        signature.clobbering_all(M::PINNED_REGISTER.filter(|_| self.settings.has_pinned_register))
    }

    /// A call that preserves no register, and that returns when another switch resumes it.
    pub(super) fn switch_stacks(&mut self, inst: Inst, operands: [Value; 3]) -> Result<(), Error> {
        let subroutine = M::STACK_SWITCH.ok_or_else(|| Error::Unsupported("`stack_switch`".into()))?;
        self.require(self.settings.switches_stacks, "`stack_switch` needs", "stack_switch_model=basic");
        let register = |number| Location::Register(MachineRegister { class: RegisterClass::General, number });
        let parameters = subroutine.registers.map(|number| vec![Part::new(I64, register(number))]);
        let layout = Layout { results: parameters[2..].into(), parameters: parameters.into(), ..Layout::default() };
        let signature = self.clobbering_all(placed(Signature::new(M::abi(CallConv::SystemV), &[], &[])?, &layout)?);
        let (arguments, result) = (operands.map(|value| self.register_of(value)), self.fresh(Kind::General));
        let label = *self.stack_switch.get_or_insert_with(|| self.builder.label());
        self.builder.call(label, &signature, &arguments, &[result])?;
        self.forget_constants();
        self.define(self.function.dfg.first_result(inst), result);
        Ok(())
    }

    /// The product of the first two operands plus the third, rounded once.
    pub fn call_library_fma(&mut self, ty: Type, operands: [Reg; 3]) -> Result<Reg, Error> {
        let (name, passed) =
            if ty == F32 { (LibCall::FmaF32, glue::Type::F32) } else { (LibCall::FmaF64, glue::Type::F64) };
        let abi = M::abi(self.settings.library_convention);
        let (signature, result) = (Signature::new(abi, &[passed; 3], &[passed])?, self.fresh(Kind::Float));
        self.builder.call(direct(self.callees.library(name)?), &signature, &operands, &[result])?;
        Ok(result)
    }

    pub fn thread_local_address(&mut self, name: &ExternalName) -> Result<Reg, Error> {
        let signature = Signature::new(M::abi(self.settings.library_convention), &[], &[glue::Type::I64])?;
        let (accessor, address) = (self.callees.thread_local_accessor(self.function, name)?, self.fresh(Kind::General));
        self.builder.call(direct(accessor), &signature, &[], &[address])?;
        Ok(address)
    }
}

fn direct(target: Target) -> Callee<Reg> {
    match target {
        Target::Label(label) => label.into(),
        Target::Symbol(symbol) => symbol.into(),
        _ => unreachable!("a function is a label or a symbol"),
    }
}
