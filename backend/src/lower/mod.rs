//! The lowering driver. It goes through a function once, forwards, and writes into the glue's function builder.

mod calls;
mod control;
mod exceptions;
mod externs;
mod frame;
mod machine;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{
    Function, Inst, InstructionData, MemFlags, Opcode, SourceLoc, TrapCode, Type, Value, types,
};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{FeatureSet, Label, RegisterClass};
use opsmith_regalloc_glue::{
    FunctionBuilder, RegisterManager, RegisterType, Signature, StackSlot, Virtual as Reg, VirtualType, Workspace,
};

use crate::callees::Callees;
use crate::error::Error;
use crate::legalize::Layouts;
use crate::plan::{BlockPlan, Disposition, Plan, Step, UpperHalf};
use crate::records::{FrameLayout, Records};
use crate::settings::Settings;
use calls::Signatures;
use exceptions::Exceptions;
pub(crate) use externs::lowering_methods;
pub(crate) use machine::{Machine, Outputs, StackSwitch};

/// As in Cranelift, a stack slot is aligned at least for a pointer.
const MIN_SLOT_ALIGN_SHIFT: u8 = 3;
/// One that can hold an `i128` is aligned for it. Programs count on that, as Cranelift's first slot always is.
const WIDE_SLOT_ALIGN_SHIFT: u8 = 4;

/// Every instruction set reaches this far from the stack pointer with an immediate. RISC-V's 12 bits are the limit.
pub(crate) const NEAR_SLOT_BYTES: i32 = 2048;

/// The file that the source positions of the code name.
const LOCATION_FILE: &str = "clif";

/// The room that a rule can use for a moment: two vectors.
const SCRATCH_BYTES: usize = 32;

/// Which of a [`Machine`]'s register types holds a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    General,
    Float,
    Vector,
}

impl From<Type> for Kind {
    fn from(ty: Type) -> Self {
        match () {
            () if ty.is_vector() => Self::Vector,
            () if ty.is_float() => Self::Float,
            () => Self::General,
        }
    }
}

impl From<RegisterClass> for Kind {
    fn from(class: RegisterClass) -> Self {
        match class {
            RegisterClass::General => Self::General,
            RegisterClass::Float => Self::Float,
            _ => Self::Vector,
        }
    }
}

/// Calls one of the functions below with the register type of a [`Kind`].
macro_rules! by_kind {
    ($kind:expr, $method:ident::<_>($($argument:expr),*)) => {
        match $kind {
            Kind::General => $method::<M, M::General>($($argument),*),
            Kind::Float => $method::<M, M::Float>($($argument),*),
            Kind::Vector => $method::<M, M::Vector>($($argument),*),
        }
    };
}

type Built<T> = Result<T, opsmith_regalloc_glue::Error>;

fn value<M: Machine, T: RegisterType<Isa = M>>(builder: &mut FunctionBuilder<'_, M>) -> Reg {
    builder.plain_value::<T>()
}

fn copy<M: Machine, T: RegisterType<Isa = M>>(builder: &mut FunctionBuilder<'_, M>, to: Reg, from: Reg) -> Built<()> {
    builder.copy(T::Virtual::view(to), T::Virtual::view(from))
}

fn constant<M: Machine, T: RegisterType<Isa = M>>(
    builder: &mut FunctionBuilder<'_, M>,
    to: Reg,
    bits: u128,
) -> Built<()> {
    builder.constant(T::Virtual::view(to), bits)
}

fn argument<M: Machine, T: RegisterType<Isa = M>>(builder: &mut FunctionBuilder<'_, M>, index: usize) -> Built<Reg> {
    builder.argument::<T>(index).map(Into::into)
}

/// The lowering's own vectors.
#[derive(Default)]
struct Tables {
    /// By value.
    registers: Vec<Option<Reg>>,
    /// The rematerialised values that have a register in the current block.
    rematerialised: Vec<Value>,
    /// By block.
    labels: Vec<Label>,
    moves: Vec<control::Move>,
}

/// What the lowering keeps from one function to the next.
pub(crate) struct Memory<M: Machine> {
    workspace: Workspace<M>,
    signatures: Signatures<M>,
    tables: Tables,
}

impl<M: Machine> Default for Memory<M> {
    fn default() -> Self {
        Self { workspace: Workspace::default(), signatures: Signatures::default(), tables: Tables::default() }
    }
}

/// The context of the ISLE rules.
pub(crate) struct Lowering<'a, M: Machine> {
    pub function: &'a Function,
    pub plan: &'a Plan,
    pub builder: FunctionBuilder<'a, M>,
    pub slots: Vec<StackSlot>,
    /// The trap code for the next instruction that accesses memory.
    pub pending_trap: Option<opsmith_core::TrapCode>,
    /// The instructions since `begin_unit`.
    pub unit: Option<Vec<M::Inst>>,
    pub settings: &'a Settings,
    features: &'a FeatureSet<M::Feature>,
    signature: &'a Signature<M>,
    layouts: &'a Layouts,
    callees: &'a mut Callees,
    records: &'a mut Records,
    signatures: &'a mut Signatures<M>,
    tables: &'a mut Tables,
    /// The block that is being lowered.
    block: &'a BlockPlan,
    /// That of the instruction that is being lowered.
    location: SourceLoc,
    traps: Vec<(TrapCode, SourceLoc, Label)>,
    exceptions: Exceptions,
    scratch: Option<StackSlot>,
    /// The label of the [`StackSwitch`], once it is called.
    stack_switch: Option<Label>,
    /// ISLE's constructors cannot return an error, so the first is kept here until the instruction is done.
    error: Option<Error>,
}

/// A function with legal types, and what it is compiled for.
pub(crate) struct Input<'a, M: Machine> {
    pub function: &'a Function,
    pub plan: &'a Plan,
    pub layouts: &'a Layouts,
    pub name: &'a str,
    pub features: &'a FeatureSet<M::Feature>,
    pub settings: &'a Settings,
}

/// Appends the function to the assembler.
pub(crate) fn function<M: Machine>(
    a: &mut M::Assembler,
    input: Input<'_, M>,
    Memory { workspace, signatures, tables }: &mut Memory<M>,
    callees: &mut Callees,
    records: &mut Records,
) -> Result<(), Error> {
    let Input { function, plan, layouts, name, features, settings } = input;
    let Some(block) = plan.blocks.first() else { return Err(Error::Invalid(format!("{name} has no block"))) };
    let mut signature = signatures.find(&function.signature, layouts.own.as_ref(), features)?;
    if let Some(scratch) = M::FRAME_SCRATCH.filter(|_| function.signature.call_conv == CallConv::PreserveAll) {
        signature = signature.saving(scratch);
    }
    let manager = RegisterManager::new(signature.abi(), *features);
    let manager = if let Some(protection) = settings.protection { manager.protected(protection) } else { manager };
    if let Some(number) = M::PINNED_REGISTER.filter(|_| settings.has_pinned_register) {
        manager.reserve(M::General::from_number(number)?)?;
    }
    let mut builder = FunctionBuilder::new_in(workspace, a, &manager, name, &signature)?;
    builder.expect_plain();
    builder.point_at_frame_record();
    let slots = function.sized_stack_slots.values().map(|slot| {
        let least = if slot.size >> WIDE_SLOT_ALIGN_SHIFT == 0 { MIN_SLOT_ALIGN_SHIFT } else { WIDE_SLOT_ALIGN_SHIFT };
        builder.slot(slot.size.max(1) as usize, 1_usize.unbounded_shl(slot.align_shift.max(least).into()))
    });
    let slots = slots.collect::<Result<_, _>>()?;
    tables.registers.clear();
    tables.registers.resize(function.dfg.num_values(), None);
    tables.rematerialised.clear();
    tables.labels.clear();
    tables.labels.extend((0..function.dfg.num_blocks()).map(|_| builder.label()));
    let mut lowering = Lowering {
        function,
        plan,
        slots,
        builder,
        pending_trap: None,
        unit: None,
        settings,
        features,
        signature: &signature,
        layouts,
        callees,
        records,
        exceptions: Exceptions::new(function, plan),
        signatures,
        tables,
        block,
        location: SourceLoc::default(),
        traps: Vec::new(),
        scratch: None,
        stack_switch: None,
        error: None,
    };
    lowering.body()?;

    let Lowering { builder, stack_switch, slots, records, .. } = lowering;
    let allocated = builder.allocate(&settings.tier.allocator(plan).into())?;
    if settings.checks_allocation {
        allocated.check()?;
    }
    let (_, bytes) = allocated.emit_framed()?;
    records.frames.push(FrameLayout { bytes, slots: slots.iter().map(|slot| slot.offset() as u32).collect() });
    if let Some((label, subroutine)) = stack_switch.zip(M::STACK_SWITCH) {
        a.bind(label)?;
        (subroutine.write)(a)?;
    }
    Ok(())
}

impl<M: Machine> Lowering<'_, M> {
    pub const FRAME_POINTER: u8 = M::FRAME_POINTER;
    pub const PINNED_REGISTER: Option<u8> = M::PINNED_REGISTER;

    fn body(&mut self) -> Result<(), Error> {
        let (dfg, plan) = (&self.function.dfg, self.plan);
        for (index, &parameter) in dfg.block_params(self.block.block).iter().enumerate() {
            let register = by_kind!(dfg.value_type(parameter).into(), argument::<_>(&mut self.builder, index))?;
            self.tables.registers[parameter.index()] = Some(register);
        }
        self.enter_frame()?;
        plan.hoisted.iter().try_for_each(|&index| self.instruction(&plan.steps[index]))?;
        let mut blocks = plan.blocks.iter().filter(|block| block.destination == block.block).peekable();
        while let Some(block) = blocks.next() {
            // CLIF allows no branch to the entry block.
            if !block.continues && block.block != plan.blocks[0].block {
                self.builder.bind(self.tables.labels[block.block.index()]);
            }
            self.block = block;
            self.extend_parameters();
            let goes_on = blocks.peek().is_some_and(|next| next.continues);
            for step in &plan.steps[block.steps.start..block.steps.end - usize::from(goes_on)] {
                match step.disposition {
                    Disposition::InPlace => self.instruction(step)?,
                    Disposition::Share => {
                        self.locate(self.function.srcloc(step.inst));
                        let register = self.register_of(plan.operands(step)[0]);
                        self.define(step.result.unwrap(), register);
                    }
                    _ => continue,
                }
                self.error.take().map_or(Ok(()), Err)?;
            }
            if goes_on {
                self.lower_block_arguments();
            }
            self.forget_constants();
        }
        self.landing_pads()?;
        for (code, location, label) in std::mem::take(&mut self.traps) {
            self.builder.bind(label);
            self.locate(location);
            self.fault(code);
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// A location is recorded as a line that is one more, so that CLIF's default is line zero, which is none.
    #[inline]
    fn locate(&mut self, location: SourceLoc) {
        if std::mem::replace(&mut self.location, location) != location {
            self.builder.source_line(LOCATION_FILE, location.bits().wrapping_add(1));
        }
    }

    fn instruction(&mut self, step: &Step) -> Result<(), Error> {
        let (dfg, inst) = (&self.function.dfg, step.inst);
        self.locate(self.function.srcloc(inst));
        match dfg.insts[inst] {
            InstructionData::Jump { destination, .. } => {
                self.lower_block_arguments();
                self.jump(destination);
            }
            InstructionData::Brif { arg, blocks, .. } => self.branch(arg, blocks),
            InstructionData::BranchTable { arg, table, .. } => self.jump_table(arg, table)?,
            InstructionData::Trap { code, .. } => self.fault(code),
            InstructionData::MultiAry { opcode: Opcode::Return, .. } => self.ret(inst)?,
            InstructionData::Call { .. }
            | InstructionData::CallIndirect { .. }
            | InstructionData::TryCall { .. }
            | InstructionData::TryCallIndirect { .. } => self.call(inst)?,
            InstructionData::ExceptionHandlerAddress { block, imm, .. } => {
                self.handler_address(inst, block, imm.bits() as usize)?;
            }
            InstructionData::NullAry { opcode: Opcode::SequencePoint } if self.function.debug_tags.has(inst) => {
                // An empty region has a label that stays in place and does not end the block.
                let label = self.builder.patchable_region(0)?.label();
                self.records.sequence_points.push((label, self.function.debug_tags.get(inst).into()));
            }
            InstructionData::Ternary { opcode: Opcode::StackSwitch, args } => self.switch_stacks(inst, args)?,
            data => {
                let unsupported = || Error::Unsupported(format!("`{}`", data.opcode()));
                let outputs = M::lower(self, inst).ok_or_else(unsupported)?;
                match (step.result.expand(), outputs) {
                    (None, _) => {}
                    (Some(result), [Some(register), None]) => self.define(result, register),
                    _ => {
                        for (&result, register) in dfg.inst_results(inst).iter().zip(outputs) {
                            self.define(result, register.expect("a rule gives every result"));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Clears the upper halves of the current block's parameters that several users extend.
    fn extend_parameters(&mut self) {
        for &parameter in self.function.dfg.block_params(self.block.block) {
            if self.plan.is_passed(parameter) && self.plan.facts(parameter).upper_half == UpperHalf::ToBeCleared {
                let register = self.register_of(parameter);
                let extended = M::extend(self, false, types::I32, register);
                self.copy(Kind::General, register, extended);
            }
        }
    }

    #[inline]
    fn define(&mut self, value: Value, mut register: Reg) {
        let facts = self.plan.facts(value);
        if facts.upper_half == UpperHalf::ToBeCleared {
            register = M::extend(self, false, types::I32, register);
        }
        match self.tables.registers[value.index()] {
            // A block that comes earlier in the layout has used the value, and so has given it a register.
            Some(used) => self.copy(facts.ty.into(), used, register),
            None => self.tables.registers[value.index()] = Some(register),
        }
    }

    fn forget_constants(&mut self) {
        let Tables { rematerialised, registers, .. } = self.tables;
        rematerialised.drain(..).for_each(|value| registers[value.index()] = None);
    }

    /// Has the next instruction that accesses memory record the flags' trap code.
    #[inline]
    pub fn expect_trap(&mut self, flags: MemFlags) {
        let code = self.function.dfg.mem_flags[flags].trap_code();
        self.pending_trap = code.map(|code| opsmith_core::TrapCode(code.as_raw()));
    }

    /// Keeps the first error.
    pub fn check<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        result.map_err(|error| _ = self.error.get_or_insert(error.into())).ok()
    }

    #[inline]
    pub fn register_of(&mut self, value: Value) -> Reg {
        let value = self.plan.facts(value).original;
        self.tables.registers[value.index()].unwrap_or_else(|| self.first_register_of(value))
    }

    fn first_register_of(&mut self, value: Value) -> Reg {
        let facts = self.plan.facts(value);
        if facts.disposition == Disposition::Rematerialise {
            self.tables.rematerialised.push(value);
        }
        let register = match (facts.constant, self.unlowered(value)) {
            // Zeros above a narrow constant make the instruction shorter.
            (Some(constant), _) if M::CLEARS_UPPER_HALF && facts.ty != types::I64 => {
                self.builder.plain_constant(constant.cast_unsigned().into())
            }
            (Some(constant), _) => self.builder.plain_constant(i64::from(constant).cast_unsigned()),
            (_, Some(inst)) => {
                M::lower(self, inst).and_then(|outputs| outputs[0]).expect("what can be folded has a rule")
            }
            (_, None) => self.fresh(facts.ty.into()),
        };
        *self.tables.registers[value.index()].insert(register)
    }

    /// The instruction that defines `value`, if it is sunk or rematerialised and so still has to be lowered by its
    /// user.
    #[inline]
    pub fn unlowered(&self, value: Value) -> Option<Inst> {
        let facts = self.plan.facts(value);
        match facts.disposition {
            Disposition::Rematerialise => facts.def.expand(),
            Disposition::Sink if self.tables.registers[facts.original.index()].is_none() => facts.def.expand(),
            _ => None,
        }
    }

    /// The instruction, with a constant or a load moved to the last operand where the operands can be swapped.
    #[inline]
    pub fn canonical(&self, inst: Inst) -> InstructionData {
        use Opcode::*;
        let insts = &self.function.dfg.insts;
        let is_load = |inst| matches!(insts[inst], InstructionData::Load { opcode: Load, .. });
        let folds = |value| self.plan.facts(value).constant.is_some() || self.unlowered(value).is_some_and(is_load);
        match insts[inst] {
            InstructionData::Binary {
                opcode: opcode @ (Iadd | Imul | Band | Bor | Bxor | Fadd | Fmul),
                args: [x, y],
            } if folds(x) && !folds(y) => InstructionData::Binary { opcode, args: [y, x] },
            InstructionData::IntCompare { opcode, args: [x, y], cond } if folds(x) && !folds(y) => {
                InstructionData::IntCompare { opcode, args: [y, x], cond: cond.swap_args() }
            }
            data => data,
        }
    }

    #[inline]
    pub fn fresh(&mut self, kind: Kind) -> Reg {
        by_kind!(kind, value::<_>(&mut self.builder))
    }

    pub fn copy(&mut self, kind: Kind, to: Reg, from: Reg) {
        if kind == Kind::General && self.builder.try_plain_copy(to, from) {
            return;
        }
        let copied = by_kind!(kind, copy::<_>(&mut self.builder, to, from));
        self.check(copied);
    }

    pub fn fresh_constant(&mut self, kind: Kind, bits: u128) -> Reg {
        if kind == Kind::General {
            return self.builder.plain_constant(bits as u64);
        }
        let register = self.fresh(kind);
        let set = by_kind!(kind, constant::<_>(&mut self.builder, register, bits));
        self.check(set);
        register
    }

    /// A register for a result of the generated terms. The size and the group are ignored: no rule makes a group, and
    /// the builder widens a register to the views that it sees.
    #[inline]
    pub fn fresh_register(&mut self, class: RegisterClass, _: Option<u16>, _: opsmith_core::Group) -> Reg {
        self.fresh(if class == RegisterClass::Vector { M::LEAST_VECTOR } else { class.into() })
    }

    pub fn scratch_slot_address(&mut self) -> Reg {
        let address = self.fresh(Kind::General);
        let slot = self.scratch.map_or_else(|| self.builder.slot(SCRATCH_BYTES, SCRATCH_BYTES / 2), Ok);
        let set = slot.and_then(|slot| self.builder.slot_address(address, *self.scratch.insert(slot), 0));
        self.check(set);
        address
    }

    pub fn target_features(&self) -> &FeatureSet<M::Feature> {
        self.features
    }
}
