//! Decides, before anything is emitted, what becomes of each value, instruction and block.
//!
//! It copies what the lowering asks most often into flat tables, since each question to the data flow graph is a call.
//! `graph` reads the function, `redundancy` finds the values that equal others, and `schedule` what is dead and what sinks.

mod graph;
mod redundancy;
mod schedule;

use std::ops::Range;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::entity::packed_option::PackedOption;
use cranelift_codegen::ir::{Block, Function, Inst, Opcode, Type, Value};

use crate::error::Error;

/// When an instruction is lowered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Disposition {
    #[default]
    InPlace,
    /// When its only user asks for its result. The user may fold it instead.
    Sink,
    /// In each block that needs it, unless its users fold it. This is for small constants and stack addresses.
    Rematerialise,
    /// At the function's entry.
    Hoist,
    /// A `uextend` whose operand has zeros above it already, and gives it its register.
    Share,
    Dead,
}

#[derive(Clone, Copy)]
pub(crate) struct ValueFacts {
    /// The value that stands for it: itself, unless it is an alias or redundant.
    pub original: Value,
    /// `None` for a parameter.
    pub def: PackedOption<Inst>,
    /// The index of its block in [`Plan::blocks`].
    pub home: u32,
    pub uses: u32,
    /// If it is an integer that fits 32 bits, sign-extended from its type. A wider constant is better kept in a
    /// register than rematerialised in a loop.
    pub constant: Option<i32>,
    pub ty: Type,
    /// That of its def.
    pub disposition: Disposition,
    /// Whether its block's terminator or another block uses it.
    pub is_live_out: bool,
    /// Whether the upper half of its register is zero: by its def, or by an extension right after that.
    pub upper_half: UpperHalf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UpperHalf {
    Unknown,
    /// One user extends it.
    Wanted,
    /// Several do, so it is extended once, where it is defined.
    ToBeCleared,
    Zero,
}

/// An instruction. A small constant has none.
#[derive(Clone)]
pub(crate) struct Step {
    pub inst: Inst,
    pub opcode: Opcode,
    pub disposition: Disposition,
    has_effect: bool,
    has_more_results: bool,
    pub result: PackedOption<Value>,
    /// In [`Plan::operands`]. They do not include the arguments of edges.
    operands: Range<u32>,
}

#[derive(Clone)]
pub(crate) struct BlockPlan {
    pub block: Block,
    /// In [`Plan::steps`].
    pub steps: Range<usize>,
    /// What its terminator passes, in [`Plan::arguments`].
    arguments: Range<usize>,
    /// Where an edge into it really goes. That is a later block if it does nothing but jump.
    pub destination: Block,
    /// How many edges lead to it.
    entries: u32,
    /// Whether only the block before it leads there, by a jump. It then needs no label.
    pub continues: bool,
}

/// What one edge passes to one parameter.
#[derive(Clone, Copy)]
struct Argument {
    parameter: Value,
    /// `None` for what a `try_call` gives.
    value: PackedOption<Value>,
}

/// What the plan has to know of the target.
#[derive(Clone, Copy)]
pub(crate) struct Abilities {
    pub has_vectors: bool,
    /// Whether an operation on 32 bits clears the upper half of its register.
    pub clears_upper_half: bool,
}

/// It keeps its memory from one function to the next.
#[derive(Default)]
pub(crate) struct Plan {
    /// By value.
    values: Vec<ValueFacts>,
    /// By instruction, the type of its first result.
    result_types: Vec<Type>,
    /// In the order in which they are lowered: the cold ones last.
    pub blocks: Vec<BlockPlan>,
    /// By block, its index in `blocks`.
    block_indices: Vec<u32>,
    pub steps: Vec<Step>,
    operands: Vec<Value>,
    arguments: Vec<Argument>,
    /// The values for which another stands.
    replaced: Vec<Value>,
    /// The steps that are a `uextend` or `sextend`.
    extensions: Vec<usize>,
    /// The steps whose disposition is `Hoist`.
    pub hoisted: Vec<usize>,
    pub has_calls: bool,
    /// Whether an edge leads to its own block or an earlier one, as some edge of every loop does.
    pub has_back_edge: bool,
    has_vector_values: bool,
    has_illegal_values: bool,
    effects: graph::Effects,
    redundancy: redundancy::Tables,
    users: Vec<schedule::User>,
}

impl Plan {
    /// It has to follow [`survey`](Self::survey).
    pub fn make(&mut self, function: &Function, abilities: Abilities) -> Result<(), Error> {
        self.read(function, abilities)?;
        self.remove_redundant_parameters(function);
        self.hoist_loads();
        self.count_uses();
        self.schedule(function);
        self.skip_jumps(function);
        Ok(())
    }

    /// The facts of the value that stands for `value`.
    #[inline]
    pub fn facts(&self, value: Value) -> &ValueFacts {
        &self.values[self.values[value.index()].original.index()]
    }

    #[inline]
    pub fn result_type(&self, inst: Inst) -> Type {
        self.result_types[inst.index()]
    }

    /// Whether edges have to set this parameter.
    #[inline]
    pub fn is_passed(&self, parameter: Value) -> bool {
        let facts = &self.values[parameter.index()];
        facts.original == parameter && facts.uses != 0
    }

    #[inline]
    pub fn block(&self, block: Block) -> &BlockPlan {
        &self.blocks[self.block_indices[block.index()] as usize]
    }

    #[inline]
    pub fn operands(&self, step: &Step) -> &[Value] {
        &self.operands[step.operands.start as usize..step.operands.end as usize]
    }

    /// What the block's terminator passes to parameters, whether they need it or not.
    pub fn arguments(&self, block: &BlockPlan) -> impl Iterator<Item = (Value, Value)> {
        self.arguments[block.arguments.clone()].iter().filter_map(|it| Some((it.parameter, it.value.expand()?)))
    }

    /// Every value that the block needs.
    pub fn uses(&self, block: &BlockPlan) -> impl Iterator<Item = Value> {
        let steps = self.steps[block.steps.clone()].iter().filter(|step| step.disposition != Disposition::Dead);
        let passed = self.arguments(block).filter(|&(parameter, _)| self.is_passed(parameter)).map(|it| it.1);
        steps.flat_map(|step| self.operands(step)).copied().chain(passed)
    }
}
