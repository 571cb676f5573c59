//! Jumps, branches and traps. A block's parameters are registers that its predecessors set.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, BlockArg, BlockCall, JumpTable, TrapCode, Value};
use opsmith_core::Label;
use opsmith_regalloc_glue::Virtual as Reg;
use rustc_hash::FxHashSet;

use super::{Disposition, Kind, Lowering, Machine};
use crate::error::Error;

/// The most block parameters for which a quadratic search is acceptable.
const SHORT_LIST: usize = 16;

/// One move of an edge's parallel move.
#[derive(Clone, Copy)]
pub(super) struct Move {
    kind: Kind,
    to: Reg,
    from: Reg,
}

impl<M: Machine> Lowering<'_, M> {
    pub(super) fn jump(&mut self, call: BlockCall) {
        self.jump_with(call, &[]);
    }

    /// `produced` has the results or the payload of a `try_call`.
    pub(super) fn jump_with(&mut self, call: BlockCall, produced: &[Reg]) {
        let label = self.pass_arguments(call, produced);
        self.builder.plain_jump(label);
    }

    /// Sets the parameters of a block, and returns its label.
    fn pass_arguments(&mut self, call: BlockCall, produced: &[Reg]) -> Label {
        let (dfg, plan) = (&self.function.dfg, self.plan);
        let block = call.block(&dfg.value_lists);
        let pairs = dfg.block_params(block).iter().zip(call.args(&dfg.value_lists));
        let mut moves = std::mem::take(&mut self.tables.moves);
        for (&parameter, argument) in pairs.filter(|&(&parameter, _)| plan.is_passed(parameter)) {
            let from = match argument {
                BlockArg::Value(value) => self.register_of(value),
                BlockArg::TryCallRet(index) | BlockArg::TryCallExn(index) => produced[index as usize],
            };
            let to = self.register_of(parameter);
            moves.extend((to != from).then(|| Move { kind: plan.facts(parameter).ty.into(), to, from }));
        }
        // This is a parallel move, so a source that an earlier move overwrites is first copied to a temporary.
        let mut overwritten = FxHashSet::default();
        for index in 0..moves.len() {
            let Move { kind, to, from } = moves[index];
            if moves[..index.min(SHORT_LIST)].iter().any(|earlier| earlier.to == from) || overwritten.contains(&from) {
                moves[index].from = self.fresh(kind);
                self.copy(kind, moves[index].from, from);
            }
            overwritten.extend((index >= SHORT_LIST).then_some(to));
        }
        moves.drain(..).for_each(|Move { kind, to, from }| self.copy(kind, to, from));
        self.tables.moves = moves;
        self.label_of(block)
    }

    fn label_of(&self, block: Block) -> Label {
        self.tables.labels[self.plan.block(block).destination.index()]
    }

    pub(super) fn branch(&mut self, condition: Value, [then, otherwise]: [BlockCall; 2]) {
        self.lower_block_arguments();
        for (when, again, other) in [(true, then, otherwise), (false, otherwise, then)] {
            if self.can_pass_before(again) && self.direct_label(other).is_some() {
                let label = self.pass_arguments(again, &[]);
                M::branch_on(self, condition, when, label);
                return self.jump(other);
            }
        }
        // An edge with moves needs a block of its own, so the conditional branch takes the edge without any, if there
        // is one.
        let (when, first, second) = match (self.direct_label(then), self.direct_label(otherwise)) {
            (None, Some(_)) => (false, otherwise, then),
            _ => (true, then, otherwise),
        };
        let (label, edge) = self.edge_label(first);
        M::branch_on(self, condition, when, label);
        self.jump(second);
        self.edges(edge);
    }

    /// Whether `call` is a back edge to the current block, and that block's parameters are dead at the branch. Its
    /// moves can then run before the branch, so that the loop stays one block.
    fn can_pass_before(&self, call: BlockCall) -> bool {
        let (dfg, plan, registers) = (&self.function.dfg, self.plan, &self.tables.registers);
        if call.block(&dfg.value_lists) != self.block.block {
            return false;
        }
        let parameters = dfg.block_params(self.block.block);
        let passed = || parameters.iter().filter(|&&parameter| plan.is_passed(parameter));
        // A conversion that needs no instruction leaves its result in its operand's register.
        let is_shared = |result: Value| {
            let own = registers[result.index()];
            plan.facts(result).is_live_out && own.is_some() && passed().any(|it| registers[it.index()] == own)
        };
        parameters.len() <= SHORT_LIST
            && !passed().any(|&parameter| plan.facts(parameter).is_live_out)
            && !plan.steps[self.block.steps.clone()]
                .iter()
                .flat_map(|it| dfg.inst_results(it.inst))
                .any(|&it| is_shared(it))
    }

    pub(super) fn jump_table(&mut self, index: Value, table: JumpTable) -> Result<(), Error> {
        self.lower_block_arguments();
        let index = self.register_of(index);
        let index = M::extend(self, false, I32, index);
        let calls = self.function.dfg.jump_tables[table].all_branches();
        let (labels, edges): (Vec<_>, Vec<_>) = calls.iter().map(|&call| self.edge_label(call)).unzip();
        self.builder.jump_table(index, &labels[1..], labels[0])?;
        self.edges(edges.into_iter().flatten());
        Ok(())
    }

    /// Lowers the block arguments that have sunk to this branch. They have to be computed before the paths part.
    pub(super) fn lower_block_arguments(&mut self) {
        let plan = self.plan;
        for (_, value) in plan.arguments(self.block).filter(|it| plan.facts(it.1).disposition == Disposition::Sink) {
            self.register_of(value);
        }
    }

    /// The label of the target, if the edge needs no moves.
    fn direct_label(&self, call: BlockCall) -> Option<Label> {
        let (dfg, plan) = (&self.function.dfg, self.plan);
        let block = call.block(&dfg.value_lists);
        let is_idle = |(&parameter, argument): (&Value, BlockArg)| {
            !plan.is_passed(parameter) || argument.as_value().is_some_and(|it| plan.facts(it).original == parameter)
        };
        dfg.block_params(block).iter().zip(call.args(&dfg.value_lists)).all(is_idle).then(|| self.label_of(block))
    }

    /// The label to branch to for `call`. If the edge has moves, it also returns the new block for
    /// [`edges`](Self::edges) to fill.
    fn edge_label(&mut self, call: BlockCall) -> (Label, Option<(Label, BlockCall)>) {
        let label = self.direct_label(call);
        let edge = label.is_none().then(|| (self.builder.label(), call));
        (label.or(edge.map(|edge| edge.0)).expect("it is one or the other"), edge)
    }

    fn edges(&mut self, edges: impl IntoIterator<Item = (Label, BlockCall)>) {
        for (label, call) in edges {
            self.forget_constants();
            self.builder.bind(label);
            self.jump(call);
        }
    }

    pub(super) fn fault(&mut self, code: TrapCode) {
        M::fault(self, opsmith_core::TrapCode(code.as_raw()));
        self.builder.unreachable();
    }

    /// Traps with the same code share one instruction, as long as the source location stays the same.
    pub fn label_of_trap(&mut self, code: TrapCode) -> Label {
        let mut here = self.traps.iter().rev().take_while(|trap| trap.1 == self.location);
        let known = here.find(|trap| trap.0 == code).map(|trap| trap.2);
        known.unwrap_or_else(|| self.traps.push_mut((code, self.location, self.builder.label())).2)
    }
}
