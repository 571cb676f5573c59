//! Reads a function into the plan's tables, and refuses what no rule takes.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{I32, I64, INVALID};
use cranelift_codegen::ir::{
    Block, DataFlowGraph, ExceptionTableItem, Function, Inst, InstructionData, Opcode, Type, Value,
};

use super::{Abilities, Argument, BlockPlan, Disposition, Plan, Step, UpperHalf, ValueFacts};
use crate::error::Error;
use crate::prepare::SHORT_CHAIN;
use crate::types::{is_legal, is_supported};

/// By opcode, whether it has an effect, once that has been asked.
pub(super) struct Effects([Option<bool>; 1 << u8::BITS]);

impl Default for Effects {
    fn default() -> Self {
        Self([None; _])
    }
}

impl Effects {
    #[inline]
    fn of(&mut self, opcode: Opcode) -> bool {
        *self.0[opcode as usize].get_or_insert_with(|| {
            opcode.is_terminator()
                || opcode.is_call()
                || opcode.can_trap()
                || opcode.can_load()
                || opcode.can_store()
                || opcode.other_side_effects()
        })
    }
}

impl Plan {
    /// Reads each value's type, and what it is an alias of. It returns false if the function may have to be prepared
    /// first: if a type is not legal, or a chain of aliases is long or broken.
    pub fn survey(&mut self, function: &Function) -> bool {
        let (dfg, mut is_ready, mut has_vectors) = (&function.dfg, true, false);
        self.replaced.clear();
        self.values.clear();
        self.values.extend((0..dfg.num_values()).map(Value::new).map(|value| {
            let (mut original, ty) = (value, dfg.value_type(value));
            let mut is_gap = false;
            if let Some(other) = dfg.value_alias_dest_for_serialization(value) {
                // The parser fills the gaps in a text's numbering with aliases of nothing.
                is_gap = other.index() >= dfg.num_values();
                if !is_gap {
                    original = other;
                    self.replaced.push(value);
                }
                is_ready &= other != value;
            }
            if ty != I32 && ty != I64 && !is_gap {
                is_ready &= is_legal(ty);
                has_vectors |= ty.is_vector();
            }
            ValueFacts {
                original,
                def: None.into(),
                home: 0,
                uses: 0,
                constant: None,
                ty,
                disposition: Disposition::InPlace,
                is_live_out: false,
                upper_half: UpperHalf::Unknown,
            }
        }));
        (self.has_vector_values, self.has_illegal_values) = (has_vectors, !is_ready);
        self.shorten_chains() && is_ready
    }

    /// Makes each alias name its original directly. It returns false at a chain that is long or has no end.
    fn shorten_chains(&mut self) -> bool {
        for index in self.replaced.iter().map(|value| value.index()) {
            let (mut end, mut steps) = (self.values[index].original, 0);
            while self.values[end.index()].original != end {
                (end, steps) = (self.values[end.index()].original, steps + 1);
                if steps > SHORT_CHAIN {
                    return false;
                }
            }
            self.values[index].original = end;
        }
        true
    }

    pub(super) fn read(&mut self, function: &Function, abilities: Abilities) -> Result<(), Error> {
        let (dfg, layout) = (&function.dfg, &function.layout);
        self.blocks.clear();
        self.steps.clear();
        self.operands.clear();
        self.arguments.clear();
        self.extensions.clear();
        self.redundancy.loads.clear();
        (self.has_calls, self.has_back_edge) = (false, false);
        self.result_types.resize(dfg.num_insts(), INVALID);
        self.block_indices.clear();
        self.block_indices.resize(dfg.num_blocks(), u32::MAX);
        let is_cold = |&block: &Block| layout.is_cold(block) && Some(block) != layout.entry_block();
        let plan =
            |block| BlockPlan { block, steps: 0..0, arguments: 0..0, destination: block, entries: 0, continues: false };
        self.blocks.extend(layout.blocks().map(plan));
        if self.blocks.iter().any(|it| is_cold(&it.block)) {
            self.blocks.sort_by_key(|it| is_cold(&it.block));
        }
        (0..).zip(&self.blocks).for_each(|(index, it)| self.block_indices[it.block.index()] = index);
        for index in 0..self.blocks.len() {
            let (block, steps, arguments) = (self.blocks[index].block, self.steps.len(), self.arguments.len());
            dfg.block_params(block).iter().for_each(|parameter| self.values[parameter.index()].home = index as u32);
            for inst in layout.block_insts(block) {
                self.read_instruction(dfg, inst, index as u32, abilities)?;
            }
            (self.blocks[index].steps, self.blocks[index].arguments) =
                (steps..self.steps.len(), arguments..self.arguments.len());
        }
        Ok(())
    }

    #[inline]
    fn read_instruction(&mut self, dfg: &DataFlowGraph, inst: Inst, home: u32, can: Abilities) -> Result<(), Error> {
        use InstructionData::*;
        let (data, results, start) = (&dfg.insts[inst], dfg.inst_results(inst), self.operands.len() as u32);
        let opcode = data.opcode();
        let (mut has_effect, mut disposition) = (self.effects.of(opcode), Disposition::InPlace);
        for result in results {
            (self.values[result.index()].def, self.values[result.index()].home) = (inst.into(), home);
        }
        let ty = results.first().map_or(INVALID, |result| self.values[result.index()].ty);
        self.result_types[inst.index()] = ty;
        if self.has_illegal_values || self.has_vector_values && !can.has_vectors {
            check_types(dfg, inst, can.has_vectors)?;
        }
        let mut address = None;
        match *data {
            UnaryImm { imm, .. } => {
                if let Ok(constant) = i32::try_from(crate::constants::wrap(ty, imm.bits())) {
                    let facts = &mut self.values[results[0].index()];
                    (facts.constant, facts.disposition) = (Some(constant), Disposition::Rematerialise);
                    return Ok(());
                }
            }
            Binary { args, .. } | IntCompare { args, .. } => self.operands.extend_from_slice(&args),
            Unary { opcode: Opcode::Uextend | Opcode::Sextend, arg } => {
                self.extensions.push(self.steps.len());
                self.operands.push(arg);
            }
            Unary { arg, .. } => {
                check_conversion(opcode, self.values[arg.index()].ty, ty)?;
                self.operands.push(arg);
            }
            Load { arg, flags, offset, .. } => {
                let flags = dfg.mem_flags[flags];
                (has_effect, address) = (!flags.notrap(), Some(arg));
                if opcode == Opcode::Load && flags.notrap() && flags.readonly() && flags.can_move() {
                    self.redundancy.loads.push((self.steps.len(), (arg, offset, ty)));
                }
                self.operands.push(arg);
            }
            _ => {
                self.operands.extend_from_slice(dfg.inst_args(inst));
                address = self::address(data);
                self.has_calls |= opcode.is_call() && !opcode.is_return();
                disposition = if opcode == Opcode::StackAddr { Disposition::Rematerialise } else { disposition };
                if opcode.is_branch() {
                    self.read_edges(dfg, data, home);
                }
            }
        }
        if address.is_some_and(|address| self.values[address.index()].ty != I64) {
            return Err(Error::Unsupported(format!("`{opcode}` with a 32-bit address")));
        }
        if let Some(facts) = results.first().map(|result| &mut self.values[result.index()]) {
            facts.disposition = disposition;
            if ty == I32 && leaves_upper_half_zero(opcode, can.clears_upper_half) {
                facts.upper_half = UpperHalf::Zero;
            }
        }
        let (result, operands) = (results.first().copied().into(), start..self.operands.len() as u32);
        let has_more_results = results.len() > 1;
        self.steps.push(Step { inst, opcode, disposition, has_effect, has_more_results, result, operands });
        Ok(())
    }

    fn read_edges(&mut self, dfg: &DataFlowGraph, data: &InstructionData, home: u32) {
        if let Some(table) = data.exception_table() {
            let context = |item| if let ExceptionTableItem::Context(value) = item { Some(value) } else { None };
            self.operands.extend(dfg.exception_tables[table].items().filter_map(context));
        }
        for call in data.branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            let block = call.block(&dfg.value_lists);
            let target = self.block_indices[block.index()];
            self.blocks[target as usize].entries += 1;
            self.has_back_edge |= target <= home;
            let passed = dfg.block_params(block).iter().zip(call.args(&dfg.value_lists));
            self.arguments.extend(passed.map(|(&parameter, it)| Argument { parameter, value: it.as_value().into() }));
        }
    }
}

/// Whether the rules for this opcode on `i32` always end in an instruction that clears the rest of the register.
fn leaves_upper_half_zero(opcode: Opcode, clears_upper_half: bool) -> bool {
    use Opcode::*;
    match opcode {
        Uload8 | Uload16 | Uextend => true,
        Iadd | Isub | Imul | Band | Bor | Bxor | Load => clears_upper_half,
        _ => false,
    }
}

/// The address of an access other than a plain load.
fn address(data: &InstructionData) -> Option<Value> {
    use InstructionData::*;
    match *data {
        LoadNoOffset { opcode: Opcode::AtomicLoad, arg: address, .. }
        | Store { args: [_, address], .. }
        | StoreNoOffset { args: [_, address], .. }
        | AtomicRmw { args: [address, _], .. }
        | AtomicCas { args: [address, ..], .. }
        | Ternary { opcode: Opcode::StackSwitch, args: [address, ..] } => Some(address),
        _ => None,
    }
}

fn check_types(dfg: &DataFlowGraph, inst: Inst, has_vectors: bool) -> Result<(), Error> {
    let opcode = dfg.insts[inst].opcode();
    let mut types = dfg.inst_values(inst).chain(dfg.inst_results(inst).iter().copied()).map(|it| dfg.value_type(it));
    if let Some(ty) = types.find(|&ty| !is_supported(ty, has_vectors)) {
        return Err(Error::Unsupported(format!("`{opcode}` on {ty}")));
    }
    Ok(())
}

/// The verifier lets a conversion change the number of lanes, which has no meaning.
#[inline]
fn check_conversion(opcode: Opcode, from: Type, to: Type) -> Result<(), Error> {
    use Opcode::*;
    if matches!(opcode, FcvtFromSint | FcvtFromUint | FcvtToSintSat | FcvtToUintSat | X86Cvtt2dq)
        && from.lane_count() != to.lane_count()
    {
        return Err(Error::Unsupported(format!("`{opcode}` from {from} to {to}")));
    }
    Ok(())
}
